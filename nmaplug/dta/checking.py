"""A fit against the observed tables.

Random effects can absorb any misfit of the pooled estimates, so each table is compared with what
the fit expects of a new study. If the model is right, those residuals are noise.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import betainc, expit, ndtri, stdtr

from nmaplug.core.numbers import number
from nmaplug.core.result import Note
from nmaplug.core.tables import typed_table
from nmaplug.dta.parts import MEASURES, FitCheck
from nmaplug.dta.posterior import Posterior

FEWEST_STUDIES = 5
FALSE_ALARM = 0.01
"""The chance, over all its tests, that a sound fit is called a misfit."""
NOTABLE = 0.5
"""The least mean residual, or change for one SD of the thresholds, that is called a misfit."""


def check_fit(posterior: Posterior, rng: Generator) -> FitCheck:
    residuals = _residuals(posterior, rng)
    rows = [row for _, own in residuals.groupby(["test", "measure"]) for row in _tests(own)]
    types = dict.fromkeys(["test", "measure", "pattern"], "str") | dict.fromkeys(
        ["size", "p_value"], "float64"
    )
    tests = typed_table(rows, types)
    tests["misfit"] = (tests["p_value"] * len(tests) < FALSE_ALARM) & (
        tests["size"].abs() > NOTABLE
    )
    failed = residuals.merge(tests.loc[tests["misfit"], ["test", "measure"]].drop_duplicates())
    notes = (_note(own, posterior) for _, own in failed.groupby("test"))
    return FitCheck(residuals, tests, notes=tuple(notes))


def _residuals(posterior: Posterior, rng: Generator) -> pd.DataFrame:
    counts, cells = posterior.design.counts, posterior.design.cells
    posterior = posterior.thinned(int(np.clip(100_000 // len(counts), 100, 1000)))
    chance = expit(posterior.new_study(cells, rng))[counts["cell"]]
    right, wrong = (
        counts[names].to_numpy(np.float64)[..., None] for names in (["tp", "tn"], ["fn", "fp"])
    )
    at_least = np.where(right > 0, betainc(np.maximum(right, 1), wrong + 1, chance), 1.0)
    more = np.where(wrong > 0, betainc(right + 1, np.maximum(wrong, 1), chance), 0.0)
    share_below, least = 1 - (at_least + more).mean(axis=-1) / 2, 0.5 / chance.shape[-1]
    rows = counts.loc[counts.index.repeat(len(MEASURES)), ["study", "test", "threshold", "cell"]]
    return (
        rows.assign(
            label=cells["label"].to_numpy()[rows["cell"]],
            measure=MEASURES * len(counts),
            observed=(right / (right + wrong)).ravel(),
            pooled=expit(posterior.logits(cells)).mean(axis=-1)[counts["cell"]].ravel(),
            residual=ndtri(np.clip(share_below, least, 1 - least)).ravel(),
        )
        .drop(columns="cell")
        .reset_index(drop=True)
    )


def _tests(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Regress the residuals on the thresholds' ranks, with errors clustered by study."""
    test, measure = rows[["test", "measure"]].iloc[0]
    study = pd.factorize(rows["study"])[0]
    studies, weight = study.max() + 1, 1 / np.bincount(study)[study]
    if studies < FEWEST_STUDIES:
        return
    patterns = {"level": np.ones(len(rows))}
    if rows["label"].nunique() > 1:
        rank = rows["threshold"].rank().to_numpy()
        rank = rank - np.average(rank, weights=weight)
        patterns["trend"] = rank / np.average(rank**2, weights=weight) ** 0.5
    x, y = np.array(list(patterns.values())), rows["residual"].to_numpy()
    sizes = (x * weight) @ y / studies
    for (pattern, own), size in zip(patterns.items(), sizes, strict=True):
        scores = np.bincount(study, own * weight * (y - sizes @ x))
        df = studies - len(patterns)
        se = max(np.sqrt((scores**2).sum() / (studies * df)), 1e-9)
        p_value = 2 * stdtr(df, -abs(size / se))
        yield {
            "test": test,
            "measure": measure,
            "pattern": pattern,
            "size": size,
            "p_value": p_value,
        }


def _note(rows: pd.DataFrame, posterior: Posterior) -> Note:
    thresholds = rows["threshold"]
    rows = rows[~thresholds.between(thresholds.min(), thresholds.max(), "neither")]
    worst = rows.iloc[int((rows["observed"] - rows["pooled"]).abs().argmax())]
    advice = "Check the direction and the thresholds."
    if posterior.design.settings.model == "thresholds":
        advice = "With many thresholds, use the curve model. " + advice
    return Note(
        "caution",
        f"The model does not fit the tables of {worst['test']}, so do not rely on its estimates. "
        f"For example, {worst['study']} has a {worst['measure']} of {number(worst['observed'])} "
        f"for {worst['label']}, where the pooled value is {number(worst['pooled'])}. {advice}",
    )
