"""Simulation-based calibration (Talts et al. 2018) of every model.

A truth is drawn from the prior, data from the truth, and then 99 draws from the posterior. If the
sampler is exact, the truth's rank among them is uniform. Small groups and the wide prior make
zero cells common. A control, fitted under a prior that did not make the data, must be caught.
"""

from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import log_expit
from scipy.stats import chisquare

from nmaplug.dta.arrays import build_model, crude_coefficients
from nmaplug.dta.design import Design
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.sampler.chain import Chain
from nmaplug.spec.accuracy import VARIANTS, AccuracySettings
from validation.dta.priors import Case, Truth
from validation.findings import record

STUDIES, REPLICATES = 8, 500
DRAWS, THIN, BINS = 99, 20, 10
FALSE_ALARM = 0.002
"""The chance that a model fails though the sampler is exact, over all of its quantities."""

THREE = {"A": [5.0, 10.0, 20.0, 25.0, 60.0], "B": [1.0, 2.0], "C": [np.nan]}
LEVELS = ("study", "study_test", "table")
CASES = {
    "bivariate": Case({"model": "bivariate"}, {"C": THREE["C"]}, LEVELS[:1]),
    "bivariate network, with a covariate": Case(
        {"model": "bivariate"}, {"B": [1.0], "C": THREE["C"]}, LEVELS[:2], True
    ),
    "curve": Case({"model": "curve"}, {"A": THREE["A"]}, LEVELS[:1]),
    "curve network, with a covariate": Case(
        {"model": "curve"}, THREE | {"B": [-1.0, 0.0, 2.0]}, LEVELS[:2], True
    ),
    "thresholds": Case({"model": "thresholds"}, THREE, LEVELS),
    "thresholds, sd-by-test, unconstrained": Case(
        {"model": "thresholds", "variant": "sd-by-test", "constrained": False}, THREE, LEVELS
    ),
} | {
    f"published, {variant}{', unconstrained' * (not constrained)}": Case(
        {
            "model": "thresholds",
            "logit_sd": 3.0,
            "sd_max": 2.0,
            "variant": variant,
            "constrained": constrained,
        },
        THREE,
        LEVELS,
    )
    for variant in VARIANTS
    for constrained in (True, False)
}
CONTROL = "curve, under a wrong prior"


def layout(rng: Generator, thresholds: dict[str, list[float]]) -> pd.DataFrame:
    """The first study reports every test and threshold, and the others some."""
    rows = []
    for study in range(STUDIES):
        for test in rng.permutation(list(thresholds))[: rng.geometric(0.6) if study else None]:
            chosen = rng.permutation(thresholds[test])[: rng.geometric(0.5) if study else None]
            rows += [(f"S{study}", str(test), threshold) for threshold in chosen]
    return pd.DataFrame(sorted(rows), columns=["study", "test", "threshold"])


def replicate(case: Case, rng: Generator, **wrong: float) -> tuple[dict[str, int], float]:
    """Each quantity's rank, and the share of tables with a zero cell."""
    rows = layout(rng, case.thresholds)
    truth, x = Truth(case, rows, rng), rng.normal(0, 0.5, STUDIES)[pd.factorize(rows["study"])[0]]
    counts = truth.tables(x)
    positive = {test: "below" if test == "B" else "above" for test in case.thresholds}
    settings = AccuracySettings(positive=positive, **case.options, **wrong)
    design = Design(counts, settings, pd.DataFrame({"x": x} if case.has_covariate else {}))
    chain = Chain(build_model(design), crude_coefficients(design), rng, np.zeros(1, bool))
    chain.warm_up()
    posterior, cells = Posterior(design, chain.draw(DRAWS, THIN)), design.cells

    true_logits = np.array(
        [truth.logits(*cell) for cell in cells[["test", "threshold"]].to_numpy()]
    )
    logits = np.dstack([true_logits, posterior.logits(cells)])
    values = {
        f"{m}[{label}]": own
        for label, pair in zip(cells["label"], logits, strict=True)
        for m, own in zip(("sensitivity", "specificity"), pair, strict=True)
    }
    others = 2 * len(design.featured)
    for name, draws in zip(design.parameters[others:], posterior.reported[others:], strict=True):
        values[name] = np.append(truth.values[name], draws)
    # A sampler that ignored the data would pass on the parameters, but not on this.
    own, tables = logits[design.counts["cell"]], design.counts
    terms = {"tp": own[:, 0], "fn": -own[:, 0], "tn": own[:, 1], "fp": -own[:, 1]}
    values["fit to the data"] = sum(
        tables[name].to_numpy() @ log_expit(terms[name]) for name in terms
    )
    ranks = {name: (own[1:] < own[0]).sum() for name, own in values.items()}
    return ranks, (counts[list(terms)] == 0).any(axis=1).mean()


def calibrate(name: str, replicates: int = REPLICATES) -> dict[str, Any]:
    case, wrong = (CASES["curve"], {"logit_sd": 1.0}) if name == CONTROL else (CASES[name], {})
    rng = np.random.default_rng([*CASES, CONTROL].index(name))
    ranks, zero_cells = zip(
        *(replicate(case, rng, **wrong) for _ in range(replicates)), strict=True
    )
    bins = pd.DataFrame(ranks) * BINS // (DRAWS + 1)
    p_values = bins.apply(lambda own: chisquare(np.bincount(own, minlength=BINS)).pvalue)
    p_adjusted = min(1.0, p_values.min() * len(p_values))
    return {
        "model": name,
        "replicates": replicates,
        "tables_with_zero_cell": np.mean(zero_cells),
        "quantities": len(p_values),
        "coverage_80": ((bins > 0) & (bins < BINS - 1)).mean(axis=None),
        "worst_quantity": p_values.idxmin(),
        "p_adjusted": p_adjusted,
        "passed": (p_adjusted < FALSE_ALARM) == (name == CONTROL),
    }


def main() -> None:
    with ProcessPoolExecutor(2) as pool:
        record("dta_calibration", list(pool.map(calibrate, [*CASES, CONTROL])))


if __name__ == "__main__":
    main()
