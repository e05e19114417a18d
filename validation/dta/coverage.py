"""Whether the default prior's 95% intervals hold a known truth where a fixed weak prior fails.

Many thresholds in few studies drag the estimates, and great heterogeneity presses on the bound.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmaplug.dta.posterior import Plan, sample_posterior
from nmaplug.spec.options import Priors
from validation.dta.peers import FIXED_WEAK, design_of
from validation.dta.simulate import Truth, as_data, draw_counts
from validation.findings import record

REPLICATES = 40
LEAST_COVERAGE = 0.9
PLAN = Plan(draws=400, thin=1, max_iterations=400, seed=1)


class Scenario(NamedTuple):
    studies: int
    thresholds: int
    mean_logit: float
    study_sd: float


SCENARIOS = {
    "ordinary": Scenario(15, 3, 1.5, 0.7),
    "dense thresholds": Scenario(25, 30, 1.5, 1.0),
    "few studies, high accuracy": Scenario(8, 12, 3.0, 1.0),
    "great heterogeneity": Scenario(20, 2, 0.5, 4.0),
}


def errors(scenario: Scenario, priors: Priors, seed: int) -> tuple[float, float]:
    """The mean error of the pooled logits, and the share of intervals that hold the truth."""
    rng, (studies, thresholds, level, sd) = np.random.default_rng(seed), scenario
    logits = level + np.outer(np.linspace(-1.5, 1.5, thresholds), [1, -1])
    pooled, ones = {("A", k + 1.0): pair for k, pair in enumerate(logits)}, np.ones(2)
    truth = Truth(pooled, sd * ones, 0.3 * ones, {"A": 0.15 * ones}, {"A": -0.5})
    reported = [range(thresholds)] + [rng.permutation(thresholds)[:5] for _ in range(studies - 1)]
    rows = [(f"S{s:02}", "A", k + 1.0) for s, own in enumerate(reported) for k in sorted(own)]
    layout = pd.DataFrame(rows, columns=["study", "test", "threshold"])
    data = as_data(draw_counts(rng, layout, truth, (40, 200)), {"A": "<"})
    draws = sample_posterior(design_of(data, None), priors, PLAN, "Coverage").logits
    lower, upper = np.quantile(draws, [0.025, 0.975], axis=-1)
    return (draws.mean(axis=-1) - logits).mean(), ((lower < logits) & (logits < upper)).mean()


def judge(name: str) -> dict[str, Any]:
    row: dict[str, Any] = {"scenario": name, **SCENARIOS[name]._asdict(), "replicates": REPLICATES}
    for label, priors in (("fixed", FIXED_WEAK), ("default", Priors())):
        found = [errors(SCENARIOS[name], priors, seed) for seed in range(REPLICATES)]
        row[f"bias_{label}"], row[f"coverage_{label}"] = np.mean(found, axis=0)
    return row | {"passed": row["coverage_default"] >= LEAST_COVERAGE}


def main() -> None:
    record("dta_coverage", [judge(name) for name in SCENARIOS])


if __name__ == "__main__":
    main()
