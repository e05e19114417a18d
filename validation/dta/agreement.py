"""Agreement with live JAGS, in Monte Carlo errors that ArviZ estimates for both sides."""

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from nmaplug.core.arrays import Floats
from nmaplug.dta import fit_dta
from validation.dta.data_sets import DIRECTIONS, data_set
from validation.dta.one_test import bivariate_jags, curve_jags
from validation.dta.peers import FIXED_WEAK, design_of, run_jags
from validation.findings import record

JAGS_ITERATIONS = {"hpv": 60_000, "iqcode": 100_000, "feno": 25_000, "mada_auditc": 100_000}
ONE_TEST = {"feno": curve_jags, "mada_auditc": bivariate_jags}
TOLERANCE = 4.0
QUANTILES = {"lower": 0.025, "median": 0.5, "upper": 0.975}


def statistics(draws: Floats) -> dict[str, tuple[Floats, Floats]]:
    """Each statistic of each parameter with its Monte Carlo error."""
    by_parameter = np.moveaxis(draws, -1, 0)
    found = {"mean": (draws.mean(axis=(0, 1)), array_stats.mcse(by_parameter, method="mean"))}
    for name, q in QUANTILES.items():
        error = array_stats.mcse(by_parameter, method="quantile", prob=q)
        found[name] = np.quantile(draws, q, axis=(0, 1)), error
    return found


def compare(name: str) -> pd.DataFrame:
    data, positive = data_set(name), DIRECTIONS[name]
    if name in ONE_TEST:
        fit = fit_dta(data, positive, draws=15_000, companions=False)
        jags = ONE_TEST[name](design_of(data, positive), JAGS_ITERATIONS[name])
    else:
        fit = fit_dta(
            data, positive, model="thresholds", prior=FIXED_WEAK, draws=20_000, companions=False
        )
        jags = run_jags(data, positive, iterations=JAGS_ITERATIONS[name])
    theirs, rows = statistics(jags.draws), []
    for statistic, (ours, error) in statistics(fit.draws).items():
        gaps = ours - theirs[statistic][0]
        errors = abs(gaps) / np.hypot(error, theirs[statistic][1])
        rows.append(
            {
                "data": name,
                "model": fit.settings.model,
                "statistic": statistic,
                "parameters": len(ours),
                "jags_smallest_ess": jags.smallest_ess,
                "largest_gap_in_accuracy": abs(gaps[: 2 * len(fit.featured)]).max(),
                "worst_parameter": jags.parameters[errors.argmax()],
                "worst_in_mc_errors": errors.max(),
                "passed": errors.max() < TOLERANCE,
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    record("dta_agreement", pd.concat([compare(name) for name in JAGS_ITERATIONS]))


if __name__ == "__main__":
    main()
