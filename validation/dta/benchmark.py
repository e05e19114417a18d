"""Speed and memory beside tuned JAGS and CmdStan. All times are CPU seconds, warm-up included.

Set CMDSTAN to a CmdStan folder to include it.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.dta.posterior import Plan, sample_posterior
from nmaplug.spec.options import AccuracySettings, Priors
from validation.dta.data_sets import data_file, data_set
from validation.dta.peers import (
    FIXED_WEAK,
    Run,
    compile_stan,
    design_of,
    run_jags,
    run_stan,
)
from validation.dta.simulate import simulate
from validation.findings import record
from validation.peers import cost_of

ITERATIONS = {
    "mmse_moca": {"nmaplug": 40_000, "JAGS": 40_000, "CmdStan": 10_000},
    "dta_large": {"nmaplug": 10_000, "JAGS": 10_000, "CmdStan": 2000},
}
TIMES_FASTER = {"JAGS": 200, "CmdStan": 30}
ESS_WANTED = 10_000
COMMAND = [sys.executable, "-m", "nmaplug", "dta", "--positive", "below"]


def run_nmaplug(
    data: AccuracyData,
    positive: str | None = None,
    *,
    priors: Priors = FIXED_WEAK,
    iterations: int = 10_000,
) -> Run:
    """The main fit alone, with its convergence checks, as the counterpart of `run_jags`."""
    design = design_of(data, positive)
    sample_posterior(design, priors, Plan(100, 1, 100, 0), "Loading")
    started = time.process_time()
    fit = sample_posterior(
        design, priors, Plan(iterations // 2, 2, AccuracySettings().max_iterations, 1), "Timing"
    )
    return Run(fit.draws, design.parameters, time.process_time() - started)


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
        ours = run_nmaplug(*job, iterations=iterations["nmaplug"]).ess_per_second
        peers = {"JAGS": run_jags(*job, iterations=iterations["JAGS"])}
        if stan:
            peers["CmdStan"] = run_stan(stan, *job, iterations=iterations["CmdStan"])
        for peer, run in peers.items():
            yield row("ESS per second", name, ours, peer, run.ess_per_second, TIMES_FASTER[peer])
        if name == "mmse_moca":
            yield from whole_command(peers["JAGS"])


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
        command = [*COMMAND, str(file), "-o", str(Path(folder, "result"))]
        return cost_of(*command).megabytes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stan, stan_seconds = compile_stan(Path(folder)) or (None, 0.0)
        rows = list(efficiency(stan))
    if stan:
        rows.append(row("Seconds to compile", "", compile_seconds(), "CmdStan", stan_seconds, 2))
    else:
        print("CMDSTAN is not set, so CmdStan was left out.")
    rows.append(row("Peak megabytes", "1,500 studies", peak_megabytes(1500), "limit", 1000, 1))
    record("dta_benchmark", rows)


if __name__ == "__main__":
    main()
