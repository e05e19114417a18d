"""The penalised fit and the regression beside their peers, and what robustness costs at scale."""

import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import nmaplug as nm
from nmaplug.datasets import published_trials
from nmaplug.nma.fit import fit_native
from nmaplug.nma.regression import RegressionPlan
from nmaplug.spec.options import NetworkSettings
from validation.findings import record
from validation.peers import run_r
from validation.simulate import random_arms
from validation.timing import cost_of, seconds_of, speed_row

UNJUDGED = {"target": None, "passed": None}
"""The targets are for the defaults. Other rows are for information."""
LARGE = [(150, 1000), (300, 1000), (100, 5000), (300, 20_000)]


def penalised(treatments, studies):
    arms = random_arms(time.time_ns(), treatments, studies, risk=0.01)
    trials = nm.read_trials(arms, "OR")
    ours = seconds_of(lambda: fit_native(replace(trials), method="penalised"), 20)
    job = f"Penalised fit, {treatments} treatments and {studies} studies"
    return speed_row(job, ours, "netmetabin()", run_r("penalised", "seconds", arms=arms), 50)


def regression(name, trials, covariate):
    """The fit beside metafor's, which is by REML; and with all its tables beside netmeta's."""
    settings = NetworkSettings(reference=trials.treatments[0], regress=(covariate,))
    plan, known = RegressionPlan(trials, settings), trials.covariates.dropna(subset=covariate)
    contrasts = trials.contrasts.merge(known[["study", covariate]])
    arguments = {"treatments": trials.treatments, "covariates": known[[covariate]], "control": {}}
    theirs = run_r("metafor", "network_fit", contrasts=contrasts, method="REML", **arguments)
    for estimator in ("DL", "REML"):
        fit = fit_native(trials, estimator)
        model = fit.model_of(trials).subset(plan.is_known)
        ours = seconds_of(partial(model.solve, random=True, design=plan.design), 20)
        found = speed_row(
            f"Regression fit, {estimator}, {name}", ours, "rma.mv()", theirs["seconds"], 50
        )
        yield found if estimator == "DL" else found | UNJUDGED
    ours = seconds_of(
        lambda: RegressionPlan(replace(trials), settings).fitted(fit_native(trials)), 20
    )
    theirs = run_r("netmeta", "regression_seconds", contrasts=contrasts, covariate=covariate)
    yield speed_row(f"Network and regression, {name}", ours, "netmeta(), netmetareg()", theirs, 50)


def robustness(folder, treatments, studies, *options, risk=0.3):
    """The ratio is that of the command without robustness to the command with it."""
    file = folder / "trials.csv"
    random_arms(time.time_ns(), treatments, studies, risk=risk).to_csv(file, index=False)
    words = ["rank", file, "-o", folder / "result", "--measure", "OR", "--mcid", "1.2"]
    command = [sys.executable, "-m", "nmaplug", *words, "--better", "higher", *options]
    without, cost = cost_of(*command, "--no-robustness"), cost_of(*command)
    job = f"rank, {treatments} treatments and {studies:,} studies {' '.join(options)}".strip()
    job += ", rare events" * (risk < 0.1)
    return speed_row(job, cost.seconds, "no robustness", without.seconds, 1 / 4, cost.megabytes)


def main():
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        rows += [penalised(5, 25), penalised(12, 100)]
        fresh = nm.read_trials(random_arms(time.time_ns(), 15, 600), "OR")
        rows += regression("antidepressants", published_trials("antidepressants"), "age_mean")
        rows += regression("600 simulated studies", fresh, "age")
        folder = Path(scratch)
        rows += [robustness(folder, *size) for size in LARGE]
        for size in (LARGE[0], LARGE[-1]):
            rows.append(robustness(folder, *size, risk=0.01))
            rows.append(robustness(folder, *size, "--evidence", "study"))
        rows[-1] |= UNJUDGED
    record("effects_speed", rows)


if __name__ == "__main__":
    main()
