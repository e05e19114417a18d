"""How often the meta-regression and the test of small-study effects find something at the 5% level.

A planted odds ratio multiplies every effect against the reference, which is the most studied
treatment, in a random half of the studies. It is the one that the tree's simulation plants.
"""

import numpy as np

from nmaplug.nma.fit import fit_native
from nmaplug.nma.regression import RegressionPlan
from nmaplug.nma.small_studies import assess_small_studies
from nmaplug.spec.options import NetworkSettings
from validation.findings import record
from validation.simulate import designs

RUNS = 1000
SIZE = (0.03, 0.07)


def rejection_rates(design, odds_ratio=1.0, runs=RUNS):
    """For a number that splits the studies in two, for those halves, and for the standard error."""
    rng, place = np.random.default_rng(1), np.bincount(design.treatment).argmax()
    reference, p_values = design.trials.treatments[place], []
    for _ in range(runs):
        x = rng.normal(size=len(design.baseline))
        shift = np.log(odds_ratio) * (design.treatment == place) * (x > 0)[design.study]
        trials = design.rerun(rng, shift, x=x, half=np.where(x > np.median(x), "upper", "lower"))
        fit = fit_native(trials)
        plans = (
            RegressionPlan(trials, NetworkSettings(reference=reference, regress=(name,)))
            for name in ("x", "half")
        )
        tests = [plan.fitted(fit).tests for plan in plans]
        if small_studies := assess_small_studies(trials, fit, reference):
            tests.append(small_studies.test)
        p_values.append([test["p_value"].item() for test in tests])
    rates = (np.array(p_values) < 0.05).mean(axis=0)
    return dict(zip(["number", "category", "small_studies"], rates, strict=False))


def main():
    rows = []
    for name, design in designs().items():
        rates = rejection_rates(design)
        is_sound = all(SIZE[0] <= rates[test] <= SIZE[1] for test in ("number", "category"))
        rows.append({"design": name, "planted_odds_ratio": 1, **rates, "passed": is_sound})
        for ratio in (1.5, 3):
            rates = rejection_rates(design, ratio, RUNS // 4) | {"small_studies": None}
            is_target = (name, ratio) == ("antidepressants", 3)
            passed = min(rates["number"], rates["category"]) >= 0.9 if is_target else None
            rows.append({"design": name, "planted_odds_ratio": ratio, **rates, "passed": passed})
    record("modifiers", rows)


if __name__ == "__main__":
    main()
