"""Speed and memory beside tuned JAGS and CmdStan. All times are CPU seconds, warm-up included.

Set CMDSTAN to a CmdStan folder to include it.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from nmaplug.dta.convergence import diagnose
from nmaplug.dta.design import Design
from nmaplug.dta.sampling import Plan, sample
from validation.dta.data_sets import data_file, data_set
from validation.dta.one_test import bivariate_jags, curve_jags
from validation.dta.peers import (
    Run,
    compile_stan,
    design_of,
    published_design,
    run_jags,
    run_stan,
)
from validation.dta.people import SOME, Review
from validation.dta.simulate import as_data, simulate
from validation.findings import record
from validation.timing import cost_of

ITERATIONS = {
    "mmse_moca": {"nmaplug": 40_000, "JAGS": 40_000, "CmdStan": 10_000},
    "dta_large": {"nmaplug": 10_000, "JAGS": 10_000, "CmdStan": 2000},
}
TIMES_FASTER = {"JAGS": 300, "CmdStan": 30}
ESS_WANTED = 10_000
COMMAND = [sys.executable, "-m", "nmaplug", "dta", "--positive", "below"]


@patch("nmaplug.dta.sampling.WORKERS", 1)
def run_nmaplug(design: Design, iterations: int) -> Run:
    """The main fit alone, with its convergence checks, and like JAGS on one core."""
    sample(design, Plan(100, 1, 100, 0), "Loading")
    started = time.process_time()
    fit = sample(design, Plan(iterations, 1, iterations, 1), "Timing")
    return Run(fit.draws, design.parameters, time.process_time() - started)


def without_checks(run: Run) -> Run:
    """The peers are timed with no convergence checks."""
    started = time.process_time()
    diagnose(run.draws, run.parameters)
    return run._replace(cpu_seconds=run.cpu_seconds - (time.process_time() - started))


def row(
    what: str, data: str, ours: float, peer: str, theirs: float, target: float
) -> dict[str, Any]:
    """`ratio` is above 1 where nmaplug is better."""
    ratio = ours / theirs if what.startswith("ESS") else theirs / ours
    values = {"nmaplug": ours, "peer": peer, "peer_value": theirs, "ratio": ratio}
    return {"what": what, "data": data, **values, "target": target, "passed": ratio >= target}


def efficiency(stan: Path | None) -> Iterator[dict[str, Any]]:
    for name, iterations in ITERATIONS.items():
        job = data_set(name), "below"
        # A run of two seconds is at the mercy of the machine's load, so this is the median of five.
        runs = (run_nmaplug(published_design(*job), iterations["nmaplug"]) for _ in range(5))
        checked = sorted(runs, key=lambda run: run.cpu_seconds)[2]
        ours = without_checks(checked).ess_per_second
        peers = {"JAGS": run_jags(*job, iterations=iterations["JAGS"])}
        if stan:
            peers["CmdStan"] = run_stan(stan, *job, iterations=iterations["CmdStan"])
        for peer, run in peers.items():
            yield row("ESS per second", name, ours, peer, run.ess_per_second, TIMES_FASTER[peer])
        rates = checked.ess_per_second, "JAGS", peers["JAGS"].ess_per_second
        yield row("ESS per second, with our convergence checks", name, *rates, 2)
        if name == "mmse_moca":
            yield from whole_command(peers["JAGS"])


def new_models() -> Iterator[dict[str, Any]]:
    """The simulated review has ten times FeNO's studies, with about as many tables in each."""
    rng = np.random.default_rng()
    marker = replace(
        SOME,
        cutoffs=lambda rng: rng.choice(
            np.arange(5.0, 101), min(rng.geometric(0.19), 30), replace=False
        ),
    )
    large = as_data(Review(290, {"A": marker}).tables(rng), {})
    for name, data, iterations in (
        ("feno", data_set("feno"), 8000),
        ("290 simulated studies", large, 3000),
    ):
        design = design_of(data, "above")
        ours, theirs = (run(design, iterations).ess_per_second for run in (run_nmaplug, curve_jags))
        yield row("ESS per second, curve", name, ours, "JAGS", theirs, 50)
    for name in ("mada_auditc", "mada_dementia"):
        ours = run_nmaplug(design := design_of(data_set(name)), 20_000).ess_per_second
        for model, peer, target in (
            ("bivariate", "JAGS", 100),
            ("bivariate_centred", "JAGS, centred", 2),
        ):
            theirs = bivariate_jags(design, 20_000, model).ess_per_second
            yield row("ESS per second, bivariate", name, ours, peer, theirs, target)


def many_thresholds() -> Iterator[dict[str, Any]]:
    """The default command, beside the same command with a term for each of FeNO's 53 thresholds."""
    cutoffs = iter(
        np.random.default_rng().permutation(np.linspace(5, 100, 300).round(2)).reshape(30, 10)
    )
    tables = Review(30, {"A": replace(SOME, cutoffs=lambda _: next(cutoffs))}).tables(
        np.random.default_rng()
    )
    with tempfile.TemporaryDirectory() as folder:
        tables.to_csv(dense := Path(folder, "dense.csv"), index=False)
        command = [*COMMAND[:-1], "above", "-o", str(Path(folder, "result"))]
        before = cost_of(
            *command, str(data_file("feno")), "--prior", "published", "--logit-sd", "10"
        ).seconds
        feno, many = (cost_of(*command, str(file)) for file in (data_file("feno"), dense))
    yield row("Seconds, whole command", "feno", feno.seconds, "published model", before, 4)
    yield row(
        "Seconds, whole command", "300 thresholds", many.seconds, "published model, feno", before, 1
    )
    yield row("Peak megabytes", "300 thresholds", many.megabytes, "limit", 1000, 1)


def whole_command(jags: Run) -> Iterator[dict[str, Any]]:
    """JAGS's time to the wanted ESS is scaled from its rate, and leaves out R's start-up."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, str(data_file("mmse_moca")), "-o", folder]
        seconds = sorted(cost_of(*command).seconds for _ in range(3))[1]
        ess = pd.read_csv(Path(folder, "tables", "diagnostics.csv"))["ess_bulk"].min()
    yield row("ESS of the default run", "mmse_moca", ess, "required", ESS_WANTED, 1)
    theirs = ESS_WANTED / jags.ess_per_second
    yield row("Seconds, whole command to ESS 10,000", "mmse_moca", seconds, "JAGS", theirs, 25)


def compile_seconds() -> float:
    """The first run with an empty cache, less the second."""
    command = [*COMMAND, str(data_file("mmse_moca")), "--no-companions"]
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        first, second = (cost_of(*command, env=environment).seconds for _ in range(2))
    return first - second


def peak_megabytes(studies: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        simulate(studies).counts.to_csv(file := Path(folder, "large.csv"), index=False)
        command = [*COMMAND, str(file), "--no-companions", "-o", str(Path(folder, "result"))]
        return cost_of(*command).megabytes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stan, stan_seconds = compile_stan(Path(folder)) or (None, 0.0)
        rows = [*efficiency(stan), *new_models(), *many_thresholds()]
    if stan:
        rows.append(row("Seconds to compile", "", compile_seconds(), "CmdStan", stan_seconds, 2))
    else:
        print("CMDSTAN is not set, so CmdStan was left out.")
    rows.append(
        row("Peak megabytes, main fit", "1,500 studies", peak_megabytes(1500), "limit", 1000, 1)
    )
    record("dta_benchmark", rows)


if __name__ == "__main__":
    main()
