"""The ranking's speed on the published and the planted data, beside the peers, in CPU time."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nmaplug as nm
from nmaplug.datasets import published_path, published_trials
from nmaplug.ranking import davidson
from nmaplug.ranking.preferences import preferences_from
from validation.findings import record
from validation.peers import r_version_of, run_r, stock_netmeta_seconds
from validation.simulate import CRITERION, Design, random_arms
from validation.timing import median_cost, seconds_of, speed_row

PLANTED = Path(__file__).parents[1] / "tests" / "data" / "planted_subgroups.csv"
BATCH = 2000


def rank_command(file, engine, folder, repeats):
    options = f"--measure OR --mcid 1.2 --better higher --engine {engine}".split()
    command = [sys.executable, "-m", "nmaplug", "rank", file, *options, "-o", folder]
    return median_cost(*command, repeats=repeats)


def beside_netmeta(folder):
    trials, stock = published_trials("antidepressants"), stock_netmeta_seconds()
    fit = seconds_of(lambda: nm.fit_network(trials, engine="native"), 200)
    yield speed_row("Native network fit", fit, "netmeta()", stock, 1000)
    random_arms(time.time_ns(), 100, 5000).to_csv(large := folder / "large.csv", index=False)
    for job, file, engine, target in [
        ("rank command, native", published_path("antidepressants"), "native", 10),
        ("rank command, through netmeta", published_path("antidepressants"), "netmeta", 2),
        ("rank command, native, 100 treatments and 5,000 studies", large, "native", 1),
    ]:
        cost = rank_command(file, engine, folder / "result", 5 if target == 10 else 3)
        yield speed_row(job, cost.seconds, "netmeta()", stock, target, cost.megabytes)


def beside_plackettluce():
    ranking = nm.rank(published_trials("antidepressants"), CRITERION, evidence="study")
    rule = CRITERION.for_evidence("study", ranking.trials.measure)
    preferences = preferences_from(ranking.trials, ranking.fit, "study", rule, "raw", 0.5)
    pairs, outcome = preferences.pairs, preferences.outcome
    theirs = run_r("davidson", "fit_seconds", preferences=ranking.preferences, repeats=200)

    def with_errors():
        davidson.covariance(pairs, outcome, davidson.fit(pairs, outcome, 0.5).parameters[0])

    yield speed_row("One Davidson fit", seconds_of(with_errors, 2000), "PlackettLuce()", theirs, 20)
    design, rng = Design.of(ranking.trials), np.random.default_rng()
    batch = np.array([rule.outcomes(*design.rerun(rng).coded[-2:]) for _ in range(BATCH)])
    each = seconds_of(lambda: davidson.fit(pairs, batch, 0.5), 5) / BATCH
    yield speed_row("A Davidson fit in a batch of 2,000", each, "PlackettLuce()", theirs, 100)

    planted = nm.rank(nm.read_trials(PLANTED, "OR"), CRITERION, evidence="study")
    covariates = planted.trials.covariates
    ours = seconds_of(lambda: nm.partition(planted, list(covariates.columns[1:])), 10)
    theirs = run_r(
        "davidson", "tree_seconds", preferences=planted.preferences, covariates=covariates
    )
    yield speed_row("The planted tree, with resampled p-values", ours, "pltree()", theirs, 10)


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = list(beside_netmeta(Path(folder)))
        if r_version_of("PlackettLuce"):
            rows += beside_plackettluce()
        else:
            print("PlackettLuce is not installed, so its rows are left out.")
    record("speed_targets", rows)


if __name__ == "__main__":
    main()
