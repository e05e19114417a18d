"""A diagnostic analysis as text, for a terminal or a notebook."""

import textwrap
from collections.abc import Iterable

import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.numbers import chance, number, proportion
from nmaplug.core.result import Note
from nmaplug.core.text import aligned, plural
from nmaplug.dta.parts import MEASURES, Refits, Sample
from nmaplug.spec.options import AccuracySettings

WIDTH = 100


def estimates(table: pd.DataFrame, measure: str) -> list[str]:
    rows = table.loc[table["measure"] == measure, ["mean", "lower", "upper"]].to_numpy()
    return [proportion(*row) for row in rows]


def accuracy_lines(
    tests: pd.DataFrame, accuracy: pd.DataFrame, companions: pd.DataFrame
) -> list[str]:
    columns = {"Test": list(tests["label"]), "Studies": list(map(str, tests["studies"]))}
    columns |= {measure.capitalize(): estimates(accuracy, measure) for measure in MEASURES}
    unconstrained = companions[companions["analysis"] == "unconstrained"]
    if len(unconstrained):
        pairs = unconstrained["mean"].to_numpy().reshape(-1, 2)
        mark = "" if unconstrained["converged"].all() else " (not converged)"
        columns[f"Unconstrained{mark}"] = [", ".join(map(number, pair)) for pair in pairs]
    return ["Pooled accuracy: posterior mean (95% credible interval)", aligned(columns)]


def leader_lines(ranks: pd.DataFrame) -> list[str]:
    names = {"sensitivity": "sensitivity", "specificity": "specificity", "youden": "Youden's index"}
    leaders = ranks.sort_values("p_best", kind="stable").groupby("measure").last()
    return [
        f"Most likely best {name}: {leaders['label'][measure]} "
        f"(probability {chance(leaders['p_best'][measure])})"
        for measure, name in names.items()
    ]


def benefit_lines(net_benefit: pd.DataFrame, settings: AccuracySettings) -> list[str]:
    best = net_benefit[net_benefit["best"]]
    columns = {"Weight": [f"{weight:g}" for weight in settings.miss_weights]}
    for prevalence in settings.prevalences:
        labels = best.loc[best["prevalence"] == prevalence, "label"]
        columns[f"Prevalence {100 * prevalence:g}%"] = list(labels)
    return ["Highest net benefit, by the weight of a missed case in false alarms", aligned(columns)]


def opening_lines(
    data: AccuracyData, settings: AccuracySettings, sample: Sample, refits: Refits
) -> list[str]:
    main, counts = refits.fits.iloc[0], data.counts
    constraint = "with" if main["constrained"] else "no"
    return [
        f"{data.source.name}: {plural(len(counts), 'two-by-two table')} of "
        f"{plural(counts['test'].nunique(), 'test')} from "
        f"{plural(main['studies'], 'study')}.",
        f"Model: {settings.variant}, {constraint} threshold constraints, "
        f"{settings.priors.name} prior. DIC {main['dic']:.1f}.",
        f"{'Converged' if sample.converged else 'NOT CONVERGED'}: "
        f"R-hat at most {main['rhat']:.3f}, "
        f"effective sample size at least {sample.diagnostics['ess_bulk'].min():,.0f} (bulk) and "
        f"{sample.diagnostics['ess_tail'].min():,.0f} (tail).",
    ]


def note_lines(notes: Iterable[Note]) -> list[str]:
    return [textwrap.fill(f"Note: {note}", WIDTH, subsequent_indent="  ") for note in notes]
