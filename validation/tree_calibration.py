"""How often the covariate tree splits, with no true subgroups and with planted ones.

Each run simulates the trials of a design afresh, arm by arm, and grows the tree on two covariates.
Without a planted effect, every study has the same true effects, up to heterogeneity.
"""

import numpy as np
import pandas as pd

import nmaplug as nm
from nmaplug.ranking.outcomes import named
from nmaplug.ranking.result import StudyResults
from nmaplug.ranking.tree.grow import grow_tree
from nmaplug.spec.options import TreeSettings
from validation.findings import record
from validation.simulate import CRITERION, Design, designs

NULL_RUNS, POWER_RUNS = 2000, 400
LIMITS = (0.02, 0.065)
PLANTED_ODDS_RATIOS = (1.5, 3.0)


def thirds(values):
    return pd.qcut(values, 3, labels=["a", "b", "c"]).astype(str)


def unrelated(design, rng):
    count = len(design.baseline)
    return {"x": rng.normal(size=count), "y": thirds(rng.normal(size=count))}


def tied_to_treatments(design, rng):
    """Like a year: each treatment has a launch, and a study soon follows its newest one."""
    launch = rng.normal(size=len(design.effects))
    newest = pd.Series(launch[design.treatment]).groupby(design.study).max().to_numpy()
    x, y = newest + rng.normal(0, 0.3, (2, len(newest)))
    return {"x": x, "y": thirds(y)}


def tied_to_size(design, rng):
    size = np.log(np.bincount(design.study, design.n))
    x, y = size + rng.normal(0, size.std(), (2, len(size)))
    return {"x": x, "y": thirds(y)}


def real_year_and_bias(design, rng):
    known = design.trials.covariates
    return {"x": known["pub_year"], "y": known["OverallRoB"]}


def splitting_rate(design: Design, covariates_of, runs, odds_ratio=1.0):
    """The share of runs in which the root splits. The planted effect favours the most studied
    treatment, by `odds_ratio`, in the studies where x is positive."""
    rng = np.random.default_rng(1)
    template = nm.rank(design.trials, CRITERION, evidence="study", robustness=False)
    rule = CRITERION.for_evidence("study", design.trials.measure)
    favoured = design.treatment == np.bincount(design.treatment).argmax()
    splits = 0
    for seed in range(runs):
        covariates = covariates_of(design, rng)
        shift = np.log(odds_ratio) * favoured * (np.asarray(covariates["x"]) > 0)[design.study]
        trials = design.rerun(rng, shift, **covariates)
        outcomes = pd.Series(named(rule.outcomes(trials.coded.effect, trials.coded.se)))
        results = StudyResults(trials, outcomes, template.settings.replace(seed=seed), template.fit)
        splits += len(grow_tree(results, TreeSettings(by=("x", "y"))).nodes) > 1
    return splits / runs


def main():
    rows = []
    for name, design in designs().items():
        kinds = [unrelated, tied_to_treatments, tied_to_size]
        for kind in kinds + [real_year_and_bias] * (name == "antidepressants"):
            rate = splitting_rate(design, kind, NULL_RUNS)
            passed = LIMITS[0] <= rate <= LIMITS[1]
            rows.append((name, kind.__name__.replace("_", " "), 1.0, NULL_RUNS, rate, passed))
        for odds_ratio in PLANTED_ODDS_RATIOS:
            rate = splitting_rate(design, unrelated, POWER_RUNS, odds_ratio)
            rows.append((name, "unrelated", odds_ratio, POWER_RUNS, rate, None))
    columns = ["design", "covariates", "planted_odds_ratio", "runs", "split_rate", "passed"]
    record("tree_calibration", pd.DataFrame(rows, columns=columns))


if __name__ == "__main__":
    main()
