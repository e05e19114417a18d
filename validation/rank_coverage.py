"""How often the 95% rank intervals hold the ranks of the true effects, and how wide they are."""

from dataclasses import replace

import numpy as np

from nmaplug.nma.fit import fit_native
from nmaplug.ranking.abilities import ranks
from validation.findings import record
from validation.simulate import designs

RUNS = 2000
SPREADS = (1.0, 0.3, 0.05)
"""Shrinking the true effects makes treatments alike, which is the hard case for ranks."""
WIDEST = {"antihypertensives": 1.5}
"""The most that the intervals of the real trials may span, on average."""


def coverage(design):
    rng, truth = np.random.default_rng(1), ranks(design.effects)
    limits = np.array([fit_native(design.rerun(rng)).rank_limits("higher") for _ in range(RUNS)])
    covered = (limits[..., 0] <= truth) & (truth <= limits[..., 1])
    return {
        "treatments": len(truth),
        "coverage": covered.mean(),
        "worst_treatment": covered.mean(axis=0).min(),
        "width_in_reruns": np.diff(limits).mean(),
    }


def main():
    rows = []
    for name, design in designs().items():
        width = np.diff(fit_native(design.trials).rank_limits("higher")).mean()
        for spread in SPREADS:
            found = coverage(replace(design, effects=spread * design.effects))
            passed = found["coverage"] >= 0.95 and width <= WIDEST.get(name, np.inf)
            row = {"design": name, "width_in_the_data": width, "spread": spread}
            rows.append(row | found | {"passed": passed})
    record("rank_coverage", rows)


if __name__ == "__main__":
    main()
