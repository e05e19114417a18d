"""Bias and coverage of the default method, and of inverse variance, from rare to common events.

Four treatments have the same true effect against placebo. Each figure is over all four. A risk
difference is judged by its bias alone, as its heterogeneity here is not normal.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import nmaplug as nm
from nmaplug.data.pooling import pooled_by
from nmaplug.nma.fit import fit_native
from validation.findings import record

RUNS = 500
DRUGS = (1, 2, 3, 4)
NETWORKS = {
    "star": [(0, drug) for drug in DRUGS] * 8,
    "loops": [
        *[(0, drug) for drug in DRUGS] * 4,
        *list(combinations(DRUGS, 2)) * 2,
        *[(0, *pair) for pair in combinations(DRUGS, 2)],
    ],
}


class Events(NamedTuple):
    """The risk on placebo, the true ratio, the range of arm sizes, and the allocation ratio."""

    risk: float
    ratio: float
    sizes: tuple[int, int]
    allocation: int = 1


DESIGNS = [
    Events(0.005, 3, (100, 400)),
    Events(0.01, 3, (30, 100)),
    Events(0.01, 1, (30, 100), allocation=3),
    Events(0.02, 0.4, (50, 200)),
    Events(0.05, 0.4, (50, 200)),
    Events(0.12, 0.4, (50, 200)),
    Events(0.16, 0.4, (50, 200)),
    Events(0.20, 0.4, (50, 200)),
    Events(0.06, 3, (50, 200)),
]
"""The risks from 6% to 16% lie about the point at which the default changes its method."""


def simulated(rng, network, events, measure, tau):
    study = np.repeat(np.arange(len(network)), list(map(len, network)))
    treatment = np.concatenate(network)
    n = rng.integers(*events.sizes, len(network))[study]
    n *= np.where(treatment > 0, events.allocation, 1)
    baseline = events.risk * rng.uniform(0.5, 1.5, len(network))[study]
    effect = np.log(events.ratio) * (treatment > 0) + rng.normal(0, tau / 2**0.5, len(study))
    if measure == "OR":
        risk = expit(logit(baseline) + effect)
    else:  # For RD the factors have a mean of 1, so that the mean difference is known.
        risk = np.minimum(baseline * np.exp(effect - (measure == "RD") * tau**2 / 4), 1)
    columns = {"study": study, "treatment": treatment, "events": rng.binomial(n, risk), "n": n}
    return nm.read_trials(pd.DataFrame(columns), measure)


def performance(network, events, measure, tau, runs=RUNS):
    """The bias is on the log scale or, for RD, a share of the larger of the two risks."""
    rng, rows = np.random.default_rng(1), []
    truth, unit = np.log(events.ratio), 1.0
    if measure == "RD":
        truth, unit = events.risk * (events.ratio - 1), events.risk * max(events.ratio, 1)
    for _ in range(runs):
        trials = simulated(rng, NETWORKS[network], events, measure, tau)
        for asked in ("auto", "iv"):
            pooled, method = pooled_by(trials, asked)
            found = fit_native(pooled, method=method).against("0", None)
            covers = (found["lower"] <= truth) & (truth <= found["upper"])
            error = (found["effect"].mean() - truth) / unit
            rows.append((asked, method == "penalised", error, covers.mean()))
    means = pd.DataFrame(rows, columns=["asked", "penalised", "bias", "coverage"])
    default, plain = means.groupby("asked").mean().to_dict("records")
    return default | {
        "iv_bias": plain["bias"],
        "iv_coverage": plain["coverage"],
        "passed": abs(default["bias"]) <= 0.05 and (measure == "RD" or default["coverage"] >= 0.92),
    }


def row(case):
    measure, network, events, tau = case
    sizes = "{} to {}".format(*events.sizes) + ", 3:1" * (events.allocation > 1)
    design = {"risk": events.risk, "ratio": events.ratio, "arms": sizes, "tau": tau}
    return (
        {"measure": measure, "network": network}
        | design
        | performance(network, events, measure, tau)
    )


def main():
    with ProcessPoolExecutor(2) as pool:
        cases = product(("OR", "RR", "RD"), NETWORKS, DESIGNS, (0.0, 0.4))
        record("rare_events", list(pool.map(row, cases)))


if __name__ == "__main__":
    main()
