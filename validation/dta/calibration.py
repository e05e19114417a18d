"""Simulation-based calibration (Talts et al. 2018) of every variant, with and without constraints.

A truth is drawn from the prior, data from the truth, and then 99 draws from the posterior. If the
sampler is exact, the truth's rank among them is uniform. Small groups and the wide prior make
zero cells common. A control, fitted under a prior that did not make the data, must be caught.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import log_expit
from scipy.stats import chisquare

from nmaplug.core.arrays import Floats
from nmaplug.dta.design import Design, FixedPrior, build_design, build_model
from nmaplug.dta.sampler.chain import Chain
from nmaplug.spec.options import VARIANTS
from validation.dta.simulate import Truth, draw_counts, layout
from validation.findings import record

THRESHOLDS = {"A": 5, "B": 2, "C": 1}
SIGNS = {"A": "<", "B": ">", "C": "<"}
LOGIT_SD, SD_MAX = 3.0, 2.0
DRAWS, THIN, BINS = 99, 20, 10
FALSE_ALARM = 0.002
"""The chance that a model fails though the sampler is exact, over all of its quantities."""


def draw_truth(rng: Generator, variant: str, constrained: bool) -> Truth:
    pooled = {}
    for test, thresholds in THRESHOLDS.items():
        logits = rng.normal(0, LOGIT_SD, (thresholds, 2))
        if constrained:
            way = np.array([1, -1] if SIGNS[test] == "<" else [-1, 1])
            logits = way * np.sort(way * logits, axis=0)
        pooled |= {(test, k + 1.0): pair for k, pair in enumerate(logits)}
    sds = rng.uniform(0, SD_MAX, (len(THRESHOLDS) + 2, 2))
    rhos = np.cos(rng.uniform(0, np.pi, len(THRESHOLDS)))
    table_sd = {test: sds[2 + i * (variant == "sd-by-test")] for i, test in enumerate(THRESHOLDS)}
    rho = {test: rhos[i * (variant == "rho-by-test")] for i, test in enumerate(THRESHOLDS)}
    return Truth(pooled, sds[0], sds[1], table_sd, rho)


def in_sampler_order(truth: Truth, design: Design) -> Floats:
    values = [logit for cell in sorted(truth.pooled) for logit in truth.pooled[cell]]
    for level, measure, test in design.components:
        sds = {"study": truth.study_sd, "study_test": truth.study_test_sd}
        pair = sds.get(level, truth.table_sd[test or "A"])
        angle = np.arccos(truth.rho[test or "A"])
        values.append({"sensitivity": pair[0], "specificity": pair[1]}.get(measure, angle))
    return np.array(values)


def with_fit_to_data(draws: Floats, design: Design) -> Floats:
    """Append a quantity that depends on the data: a sampler that ignored them would fail on it."""
    counts = design.counts
    first, second = draws[:, 2 * counts["cell"]], draws[:, 2 * counts["cell"] + 1]
    terms = {"tp": first, "fn": -first, "tn": second, "fp": -second}
    fit = sum(log_expit(logits) @ counts[name].to_numpy() for name, logits in terms.items())
    return np.column_stack([draws, fit])


def calibrate(
    variant: str, constrained: bool, replicates: int, seed: int, fitted_sd: float = LOGIT_SD
) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    ranks, zero_cells = [], []
    for _ in range(replicates):
        truth = draw_truth(rng, variant, constrained)
        counts = draw_counts(rng, layout(rng, 8, THRESHOLDS), truth, (8, 60))
        design = build_design(counts, SIGNS, variant, constrained)
        chain = Chain(build_model(design, FixedPrior(0.0, fitted_sd, SD_MAX, fitted_sd)), rng)
        chain.warm_up()
        values = np.vstack([in_sampler_order(truth, design), chain.draw(DRAWS, THIN)])
        values = with_fit_to_data(values, design)
        ranks.append((values[1:] < values[0]).sum(axis=0))
        zero_cells.append((counts[["tp", "fp", "fn", "tn"]] == 0).any(axis=1).mean())

    bins = np.array(ranks).T * BINS // (DRAWS + 1)
    p_values = np.array([chisquare(np.bincount(own, minlength=BINS)).pvalue for own in bins])
    return {
        "variant": variant,
        "constrained": constrained,
        "replicates": replicates,
        "tables_with_zero_cell": np.mean(zero_cells),
        "quantities": len(p_values),
        "coverage_80": ((bins > 0) & (bins < BINS - 1)).mean(),
        "worst_quantity": [*design.parameters, "fit to the data"][p_values.argmin()],
        "p_adjusted": min(1.0, p_values.min() * len(p_values)),
    }


def main() -> None:
    models = list(product(VARIANTS, (True, False)))
    rows = [calibrate(*model, replicates=500, seed=seed) for seed, model in enumerate(models)]
    rows.append(calibrate("common", True, replicates=500, seed=len(models), fitted_sd=2.0))
    findings = pd.DataFrame(rows).assign(control=[False] * len(models) + [True])
    findings["passed"] = (findings["p_adjusted"] < FALSE_ALARM) == findings["control"]
    record("dta_calibration", findings)


if __name__ == "__main__":
    main()
