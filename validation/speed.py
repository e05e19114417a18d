"""Each feature through Python, the command line and R, on fresh inputs, beside the fastest peer.

Python is timed in a running session, against the peer in a running R session. The command line and
R are timed as whole programs, start-up included, against the peer's whole script. Times are CPU
seconds, with those of child processes. For diagnostic accuracy both sides fit the main model alone,
and the peer's time is what its rate needs to reach our smallest ESS.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import nmaplug as nm
from validation.dta.one_test import bivariate_jags, curve_jags
from validation.dta.peers import compile_stan, design_of, run_jags, run_stan
from validation.dta.people import NONE, SOME, Review
from validation.dta.simulate import simulate
from validation.findings import record
from validation.peers import install_r_package, r_version_of, step_seconds
from validation.simulate import random_arms
from validation.timing import cost_of

TARGET = 2
NETWORKS = {"small": (4, 12), "large": (9, 300)}
"""Treatments and studies. With a few more treatments, `netcontrib()` alone takes minutes."""
ACCURACY_STUDIES = {"small": 8, "large": 100}


class Job(NamedTuple):
    """The same work in each interface that offers it. In the code, `file` is the input."""

    python: str
    command: str
    r: str | None


READ = "nm.read_trials(file, 'OR')"
CHECK = Job(READ, "check --measure OR", None)
REVIEW = Job("nm.run_review(file)", "review", "run_review(file)")
REVIEW_FILE = """data = "{size}.csv"
measure = "OR"
engine = "{engine}"
[[outcome]]
name = "Response"
better = "higher"
[[sensitivity]]
name = "Without the last study"
where = "study != S{last:05d}"
"""
IN_A_SESSION = """
import os, sys, time, nmaplug as nm
from nmaplug.rbridge import call, process

def seconds():
    # with those of children that have ended, and of the R that waits for more work
    in_r = sum(call.call_r("proc.time").value[:2]) if process._waiting else 0
    return time.process_time() + sum(os.times()[2:4]) + in_r

for file in sys.argv[1:]:  # the first, a small one, loads libraries and compiled code
    start = seconds()
    {}
print(seconds() - start)
"""


def keywords(options):
    """As both Python and R write them."""
    return ", ".join(f"{name} = {value!r}" for name, value in options.items())


def flags(options):
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())


def network(**options):
    options |= {"better": "higher"}
    return Job(
        f"nm.fit_network({READ}, {keywords(options)})",
        f"network --measure OR {flags(options)}",
        f"fit_network(read.csv(file), measure = 'OR', {keywords(options)})",
    )


def rank(**options):
    return Job(
        f"nm.rank({READ}, nm.Criterion(mcid=1.2, better='higher'), {keywords(options)})",
        f"rank --measure OR --mcid 1.2 --better higher {flags(options)}",
        f"rank_treatments(read.csv(file), 1.2, 'higher', measure = 'OR', {keywords(options)})",
    )


def tree(engine):
    python, command, r = rank(engine=engine)
    return Job(
        f"nm.partition({python}, ['age', 'rob'])",
        f"{command} --by age,rob",
        f"{r.removesuffix(')')}, by = c('age', 'rob'))",
    )


def dta(**options):
    return Job(
        f"nm.fit_dta(nm.read_accuracy(file), companions=False, {keywords(options)})",
        f"dta --no-companions {flags(options)}",
        f"fit_dta(read.csv(file), companions = FALSE, {keywords(options)})",
    )


def seconds_and_megabytes(job, file, small):
    """Through each interface. The result is left in `result`, beside the file."""
    folder = file.parent
    cost = cost_of(sys.executable, "-c", IN_A_SESSION.format(job.python), small, file)
    yield "Python", float(cost.printed), cost.megabytes
    saving = () if job is CHECK else ("-o", folder / "result")
    yield "command line", *cost_of("nmaplug", *job.command.split(), file, *saving)[:2]
    if job.r:
        script = f"library(nmaplug, lib.loc = '{folder}'); file <- '{file}'; result <- {job.r}"
        yield "R", *cost_of("Rscript", "-e", script)[:2]


class Peer(NamedTuple):
    """Its seconds in a running session, and as a whole script."""

    name: str
    in_session: float
    as_script: float


def rows_for(feature, size, engine, measured, peer):
    for interface, seconds, megabytes in measured:
        theirs = peer.in_session if interface == "Python" else peer.as_script
        yield {
            "feature": feature,
            "size": size,
            "engine": engine,
            "interface": interface,
            "seconds": seconds,
            "megabytes": megabytes,
            "peer": peer.name,
            "peer_seconds": theirs,
            "ratio": theirs / seconds,
            "passed": theirs / seconds >= TARGET,
        }


class Script:
    """The peers' steps in `r/workflow.R`, each timed once for all the features that need it."""

    def __init__(self, files, steps):
        self.start_up = cost_of("Rscript", "-e", "invisible()").seconds
        self.times = step_seconds([files["small"], *files.values()], steps)
        self.times.index = ["first", *files]

    def peer(self, size, steps):
        """A step that was not timed counts for nothing, and is not named."""
        times = self.times.filter(["read", *steps.split()])
        seconds = times.sum(axis=1)
        loading = self.start_up + seconds["first"] - seconds["small"]
        return Peer(", ".join(times), seconds[size], loading + seconds[size])


def networks(folder, seed, suffix="", risk=0.3):
    files = {size: folder / f"{size}{suffix}.csv" for size in NETWORKS}
    for size, shape in NETWORKS.items():
        random_arms(seed, *shape, spread=0.7, risk=risk).to_csv(files[size], index=False)
    return files


def review_files(folder, engine):
    files = {size: folder / f"{size}.toml" for size in NETWORKS}
    for size, (_, studies) in NETWORKS.items():
        files[size].write_text(REVIEW_FILE.format(size=size, engine=engine, last=studies - 1))
    return files


def treatment_rows(folder, seed):
    steps = "netconnection netmeta consistency netmetareg netcontrib sensitivity"
    if r_version_of("mtrank"):
        steps += " mtrank pltree"
    else:
        print(
            "mtrank is not installed, so the peer of the ranking and the tree does less than we do."
        )
    sheets, rare = networks(folder, seed), networks(folder, seed, "-rare", risk=0.02)
    script, rare_script = Script(sheets, steps), Script(rare, "netmeta netmetabin")

    def rows(feature, engine, job, steps, files=sheets, script=script):
        for size, file in files.items():
            measured = seconds_and_megabytes(job, file, files["small"])
            yield from rows_for(feature, size, engine, measured, script.peer(size, steps))

    yield from rows("check", None, CHECK, "netconnection")
    for engine in ("native", "auto"):
        for feature, job, more in [
            ("network", network(engine=engine), ""),
            ("regression", network(engine=engine, regress="age"), "netmetareg"),
            ("rank", rank(engine=engine), "mtrank"),
            ("certainty", rank(engine=engine, baseline_risk=0.3), "mtrank netcontrib"),
            ("tree", tree(engine), "mtrank pltree"),
        ]:
            yield from rows(feature, engine, job, f"netmeta consistency {more}")
        files = review_files(folder, engine)
        yield from rows("review", engine, REVIEW, "netmeta consistency sensitivity", files)
        job = network(engine=engine, method="penalised")
        yield from rows("rare events", engine, job, "netmeta netmetabin", rare, rare_script)


def accuracy_tables(model, studies, seed):
    if model == "published":
        return simulate(studies, tests=1 + studies // 30, thresholds=3, seed=seed).counts
    marker = {"bivariate": NONE, "curve": SOME}[model]
    return Review(studies, {"A": marker}).tables(np.random.default_rng(seed))


def peer_runs(model, data, iterations, stan):
    """Of JAGS's two bivariate models, this is the centred one, which is the faster."""
    if model != "published":
        in_jags = {"bivariate": bivariate_jags, "curve": curve_jags}[model]
        return {"JAGS": in_jags(design_of(data, "above", model=model), iterations)}
    runs = {"JAGS": run_jags(data, "below", iterations=iterations)}
    return runs | ({"CmdStan": run_stan(stan[0], data, "below")} if stan else {})


def accuracy_rows(folder, seed):
    stan = compile_stan(folder)
    start_up = {"JAGS": cost_of("Rscript", "-e", "library(rjags)").seconds, "CmdStan": 0}
    for model, job in {
        "bivariate": dta(model="bivariate"),
        "curve": dta(positive="above", model="curve"),
        "published": dta(positive="below", prior="published", logit_sd=3),
    }.items():
        for size, studies in ACCURACY_STUDIES.items():
            accuracy_tables(model, studies, seed).to_csv(
                file := folder / f"{size}.csv", index=False
            )
            measured = list(seconds_and_megabytes(job, file, folder / "small.csv"))
            ess = pd.read_csv(folder / "result" / "tables" / "diagnostics.csv")["ess_bulk"].min()
            runs = peer_runs(model, nm.read_accuracy(file), 3000 + 100_000 // studies, stan)
            seconds, name = min((ess / run.ess_per_second, name) for name, run in runs.items())
            peer = Peer(name, seconds, seconds + start_up[name])
            yield from rows_for(f"{model} model", size, None, measured, peer)


def main():
    seed = time.time_ns() % 10**6
    with tempfile.TemporaryDirectory() as scratch:
        install_r_package(folder := Path(scratch))
        rows = [*treatment_rows(folder, seed), *accuracy_rows(folder, seed)]
    record("speed", [row | {"seed": seed} for row in rows])


if __name__ == "__main__":
    main()
