"""The default analysis of each real data set and of fresh simulated ones, judged by ArviZ."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from arviz_stats.base import array_stats

from nmaplug.core.accuracy import AccuracyData
from nmaplug.dta import fit_dta
from validation.dta.data_sets import DIRECTIONS, data_set
from validation.dta.people import REVIEWS
from validation.dta.simulate import as_data, simulate
from validation.findings import record


def judge(name: str, data: AccuracyData, positive: str | None = None) -> dict[str, Any]:
    started = time.process_time()
    fit = fit_dta(data, positive)
    seconds = time.process_time() - started
    draws = np.moveaxis(fit.draws, -1, 0)
    rhat = array_stats.rhat(draws).max()
    bulk = array_stats.ess(draws, method="bulk").min()
    tail = array_stats.ess(draws, method="tail", prob=(0.05, 0.95)).min()
    return {
        "data": name,
        "model": fit.settings.model,
        "tables": len(data.counts),
        "test_thresholds": len(fit.tests),
        "iterations": fit.sampling.iterations,
        "rhat": rhat,
        "ess_bulk": bulk,
        "ess_tail": tail,
        "fits": len(fit.fits),
        "cpu_seconds": seconds,
        "passed": rhat < 1.01 and min(bulk, tail) >= 1000 and fit.fits["converged"].all(),
    }


def main() -> None:
    fit_dta(simulate(3, tests=1), companions=False)  # Compile before anything is timed.
    rows = [judge(name, data_set(name), positive) for name, positive in DIRECTIONS.items()]
    rows.append(judge("simulated, SD 3", simulate(30, tests=2, thresholds=3, sd=3.0)))
    rows.append(judge("simulated, 10 tests", simulate(60, tests=10, thresholds=3)))
    rng = np.random.default_rng(1)
    for name in (
        "one test with no cut-off",
        "one cut-off each",
        "1 to 16 cut-offs, slopes vary",
        "network of many, two and no cut-offs",
        "network of two and no cut-offs",
    ):
        tables = replace(REVIEWS[name], people=(30_000, 30_001)).tables(rng)
        rows.append(judge(f"groups of 30,000, {name}", as_data(tables, {}), "above"))
    record("dta_convergence", rows)


if __name__ == "__main__":
    main()
