"""A diagnostic analysis as text, for a terminal or a notebook."""

import textwrap
from collections.abc import Iterable

import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import listing
from nmaplug.core.numbers import brief, chance, interval, number, p_equals, proportion
from nmaplug.core.result import Note
from nmaplug.core.text import AS_TYPED, aligned, plural
from nmaplug.dta.parts import (
    MEASURES,
    Asymmetry,
    DesignTest,
    FitCheck,
    Influence,
    Refits,
    Regression,
    Sample,
    SummaryRoc,
    ThresholdCurves,
)
from nmaplug.spec.accuracy import AccuracySettings

WIDTH = 100
RESULTS = {"tp": "Cases found", "fn": "Cases missed", "fp": "False alarms", "tn": "Rightly cleared"}


def estimates(table: pd.DataFrame, measure: str) -> list[str]:
    rows = table.loc[table["measure"] == measure, ["mean", "lower", "upper"]].to_numpy()
    return [proportion(*row) for row in rows]


def accuracy_lines(
    tests: pd.DataFrame, accuracy: pd.DataFrame, companions: pd.DataFrame
) -> list[str]:
    shown = tests[tests["label"].isin(accuracy["label"])]
    is_outside = shown.get("extrapolated", pd.Series(False, shown.index))
    columns = {"Test": list(shown["label"] + is_outside.map({True: "†", False: ""}))}
    columns |= {"Studies": list(map(str, shown["studies"]))}
    columns |= {measure.capitalize(): estimates(accuracy, measure) for measure in MEASURES}
    unconstrained = companions[companions["analysis"] == "unconstrained"]
    if len(unconstrained):
        pairs = unconstrained["mean"].to_numpy().reshape(-1, 2)
        mark = "" if unconstrained["converged"].all() else " (not converged)"
        columns[f"Unconstrained{mark}"] = [", ".join(map(number, pair)) for pair in pairs]
    lines = ["Pooled accuracy: posterior mean (95% credible interval)", aligned(columns)]
    lines += ["† Outside the thresholds that the studies report."] * bool(is_outside.any())
    if len(shown) < len(tests):
        lines.append(
            f"A curve draws on all its studies. The table `accuracy` has all {len(tests)} "
            "thresholds."
        )
    return lines


def medians(rows: pd.DataFrame) -> list[str]:
    return [interval(*row) for row in rows[["median", "lower", "upper"]].itertuples(index=False)]


def heterogeneity_lines(heterogeneity: pd.DataFrame | None) -> list[str]:
    if heterogeneity is None:
        return []
    by_test = {str(test): medians(rows) for test, rows in heterogeneity.groupby("test", sort=False)}
    is_shared = len(set(map(tuple, by_test.values()))) == 1
    return [
        f"Between studies{'' if is_shared else f' of {test}'}, the SD of logit sensitivity is "
        f"{sens}, that of logit specificity {spec}, and their correlation {rho}."
        for test, (sens, spec, rho) in list(by_test.items())[: 1 if is_shared else None]
    ]


def curve_lines(curves: ThresholdCurves | None, roc: SummaryRoc | None) -> list[str]:
    lines = []
    for row in curves.best_thresholds.to_dict("records") if curves else ():
        if curves and row["test"] in curves.without_best_threshold:
            lines.append(f"The studies do not show which threshold of {row['test']} is best.")
            continue
        best, lower, upper = (brief(row[name], 3) for name in ("median", "lower", "upper"))
        lines.append(
            f"Youden's index of {row['test']} is highest at {best} ({lower} to {upper}), with a "
            f"sensitivity of {number(row['sensitivity'])} and a specificity of "
            f"{number(row['specificity'])}."
            + " It may be higher beyond the thresholds that the studies report."
            * row["at_edge"]
        )
    if roc:
        areas = roc.parameters[roc.parameters["parameter"] == "auc"]
        by_test = (
            f"{test} {area}" for test, area in zip(areas["test"], medians(areas), strict=True)
        )
        lines.append(f"Area under the summary ROC curve: {listing(by_test, most=8)}.")
    return lines


def population_lines(per_1000: pd.DataFrame, settings: AccuracySettings) -> list[str]:
    prevalences = per_1000["prevalence"].unique()
    middle = prevalences[(len(prevalences) - 1) // 2]
    rows = per_1000[per_1000["prevalence"] == middle]
    columns = {"Test": list(rows["label"].unique())}
    for measure, heading in RESULTS.items():
        own = rows.loc[rows["measure"] == measure, ["mean", "lower", "upper"]]
        columns[heading] = [
            interval(mean, lower, upper, 0) for mean, lower, upper in own.to_numpy()
        ]
    origin = "" if settings.prevalences else ", as in a typical study"
    return [f"In 1,000 people, at a prevalence of {brief(100 * middle)}%{origin}", aligned(columns)]


def _p_values(tests: pd.DataFrame, key: str) -> str:
    return "; ".join(f"{name}, {p_equals(p)}" for name, p in tests[[key, "p_value"]].to_numpy())


def regression_lines(regression: Regression | None) -> list[str]:
    if regression is None:
        return []
    tests = _p_values(regression.tests, "covariate")
    accuracy = regression.accuracy
    first = accuracy[accuracy["measure"] == MEASURES[0]]
    columns = {"Test": list(first["label"]), "At": list(first["at"])}
    columns |= {measure.capitalize(): estimates(accuracy, measure) for measure in MEASURES}
    opening = f"Regression, in {plural(regression.studies, 'study')}: {tests}."
    return [opening.translate(AS_TYPED), aligned(columns)]


def check_lines(
    influence: Influence | None, design_test: DesignTest | None, asymmetry: Asymmetry | None
) -> list[str]:
    lines = []
    if influence:
        row = influence.leave_one_out.iloc[int(influence.leave_one_out["shift"].abs().argmax())]
        lines.append(
            f"Leaving out one study moves an estimate by at most {number(abs(row['shift']))} "
            f"({row['study']}; the {row['measure']} of {row['label']})."
        )
    if design_test:
        lines.append(f"Comparative against other studies: {p_equals(design_test.p_value)}.")
    if asymmetry:
        tests = _p_values(asymmetry.tests, "test")
        lines.append(f"Deeks' test of funnel asymmetry: {tests}.")
    return [line.translate(AS_TYPED) for line in lines]


def leader_lines(ranks: pd.DataFrame) -> list[str]:
    names = {"sensitivity": "sensitivity", "specificity": "specificity", "youden": "Youden's index"}
    leaders = ranks.sort_values("p_best", kind="stable").groupby("measure").last()
    return [
        f"Most likely best {name}: {leaders['label'][measure]} "
        f"(probability {chance(leaders['p_best'][measure])})"
        for measure, name in names.items()
    ]


def benefit_lines(net_benefit: pd.DataFrame) -> list[str]:
    best = net_benefit[net_benefit["best"]]
    columns = {"Weight": [f"{weight:g}" for weight in best["miss_weight"].unique()]}
    for prevalence in best["prevalence"].unique():
        labels = best.loc[best["prevalence"] == prevalence, "label"]
        columns[f"Prevalence {100 * prevalence:g}%"] = list(labels)
    heading = "Highest net benefit, by the weight of a missed case in false alarms"
    return [heading, aligned(columns)] if len(best) else []


def opening_lines(
    data: AccuracyData,
    settings: AccuracySettings,
    sample: Sample,
    refits: Refits,
    check: FitCheck | None,
) -> list[str]:
    main, counts, model = refits.fits.iloc[0], data.counts, [settings.model]
    model += [str(settings.variant)] * (settings.variant != "common")
    model += ["no constraints"] * (not settings.constrained)
    model += [f"{settings.priors.name} prior"] * (settings.priors.name != "weak")
    return [
        f"{data.source.name}: {plural(len(counts), 'two-by-two table')} of "
        f"{plural(counts['test'].nunique(), 'test')} from {plural(main['studies'], 'study')}.",
        f"Model: {', '.join(model)}, as {sample.reason}. DIC {main['dic']:.1f}.",
        f"{'Converged' if sample.converged else 'NOT CONVERGED'}: "
        f"R-hat at most {main['rhat']:.3f}, "
        f"effective sample size at least {sample.diagnostics['ess_bulk'].min():,.0f} (bulk) and "
        f"{sample.diagnostics['ess_tail'].min():,.0f} (tail).",
        *["THE MODEL DOES NOT FIT THE OBSERVED TABLES. See the notes."]
        * bool(check and not check.is_passed),
    ]


def note_lines(notes: Iterable[Note]) -> list[str]:
    return [textwrap.fill(f"Note: {note}", WIDTH, subsequent_indent="  ") for note in notes]
