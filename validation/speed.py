"""Each feature through Python, the command line and R, on fresh inputs, beside the fastest peer.

Python is timed in a running session, against the peer in a running R session. The command line and
R are timed as whole programs, start-up included, against the peer's whole script. Times are CPU
seconds. For diagnostic accuracy, the peer's time is what its rate needs to reach our smallest ESS.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import nmaplug as nm
from validation.dta.peers import compile_stan, run_jags, run_stan
from validation.dta.simulate import simulate
from validation.findings import record
from validation.peers import SCRIPTS, cost_of, r_version_of
from validation.simulate import random_arms

TARGET = 2
NETWORKS = {"small": (4, 12), "typical": (12, 60), "large": (30, 600)}  # treatments, studies
REVIEWS = {"small": (8, 1, 2), "typical": (25, 3, 3), "large": (250, 6, 4)}  # and tests, thresholds

READ = "nm.read_trials(file, 'OR')"
RANK = f"nm.rank({READ}, nm.Criterion(mcid=1.2, better='higher'))"
COMMAND = "rank --measure OR --mcid 1.2 --better higher --engine native"
IN_R = "rank_treatments(read.csv(file), 1.2, 'higher', measure = 'OR'{})"
# Each feature through Python, the command line and R. Reading and the network fit are steps of
# the ranking, which only Python offers on their own.
FEATURES = {
    "read": (READ, None, None),
    "network": (f"nm.fit_network({READ}, engine='native')", None, None),
    "rank": (RANK, COMMAND, IN_R.format("")),
    "tree": (
        f"nm.partition({RANK}, ['age', 'rob'])",
        f"{COMMAND} --by age,rob",
        IN_R.format(", by = c('age', 'rob')"),
    ),
    "dta": (
        "nm.fit_dta(nm.read_accuracy(file), positive='below', prior='published', logit_sd=3)",
        "dta --positive below --prior published --logit-sd 3",
        "fit_dta(read.csv(file), 'below', prior = 'published', logit_sd = 3)",
    ),
}
IN_A_SESSION = """
import sys, time, nmaplug as nm
for file in sys.argv[1:]:  # the first, a small one, loads libraries and compiled code
    start = time.process_time()
    {}
print(time.process_time() - start)
"""


def ours(feature, file, small, folder):
    """Seconds and megabytes through each interface."""
    python, words, r = FEATURES[feature]
    cost = cost_of(sys.executable, "-c", IN_A_SESSION.format(python), small, file)
    yield "Python", float(cost.printed), cost.megabytes
    if words:
        yield "command line", *cost_of("nmaplug", *words.split(), file, "-o", folder / "result")[:2]
        script = f"library(nmaplug, lib.loc = '{folder}'); file <- '{file}'; result <- {r}"
        yield "R", *cost_of("Rscript", "-e", script)[:2]


def rows_for(feature, size, measured, peer, in_session, as_script, megabytes=None):
    for interface, seconds, peak in measured:
        theirs = in_session if interface == "Python" else as_script
        yield {
            "feature": feature,
            "size": size,
            "interface": interface,
            "seconds": seconds,
            "megabytes": peak,
            "peer": peer,
            "peer_seconds": theirs,
            "peer_megabytes": megabytes,
            "ratio": theirs / seconds,
            "passed": theirs / seconds >= TARGET,
        }


def ranking_rows(folder, seed):
    peers = {"read": "pairwise", "network": "netmeta"}
    if r_version_of("mtrank"):
        peers |= {"rank": "netmeta, mtrank", "tree": "netmeta, mtrank, pltree"}
    else:
        print("mtrank is not installed, so the rows of the ranking and the tree are left out.")
    for size, shape in NETWORKS.items():
        file = folder / f"{size}.csv"
        random_arms(seed, *shape, spread=0.7).to_csv(file, index=False)
        for feature, peer in peers.items():
            cost = cost_of("Rscript", SCRIPTS / "workflow.R", feature, file)
            measured = ours(feature, file, folder / "small.csv", folder)
            times = float(cost.printed), cost.seconds, cost.megabytes
            yield from rows_for(feature, size, measured, peer, *times)


def accuracy_rows(folder, seed):
    stan = compile_stan(folder)
    for size, shape in REVIEWS.items():
        file = folder / f"{size}-review.csv"
        simulate(*shape, seed=seed).counts.to_csv(file, index=False)
        measured = list(ours("dta", file, folder / "small-review.csv", folder))
        ess = pd.read_csv(folder / "result" / "tables" / "diagnostics.csv")["ess_bulk"].min()
        job = nm.read_accuracy(file), "below"
        rates = {"JAGS": run_jags(*job, iterations=50_000 // shape[0] + 1000).ess_per_second}
        if stan:
            rates["CmdStan"] = run_stan(stan[0], *job).ess_per_second
        peer = max(rates, key=rates.get)
        yield from rows_for("dta", size, measured, peer, ess / rates[peer], ess / rates[peer])


def main():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for both sides
    seed = time.time_ns() % 10**6
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(__file__).parents[1] / "r"
        subprocess.run(
            ["R", "CMD", "INSTALL", "-l", scratch, package], capture_output=True, check=True
        )
        rows = [*ranking_rows(Path(scratch), seed), *accuracy_rows(Path(scratch), seed)]
    record("speed", [row | {"seed": seed} for row in rows])


if __name__ == "__main__":
    main()
