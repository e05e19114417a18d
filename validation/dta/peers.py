"""The published model in JAGS and in CmdStan, each written to run as fast as we could make it."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy.special import expit

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.arrays import Floats
from nmaplug.dta.design import Design
from nmaplug.dta.fit import resolved
from nmaplug.spec.accuracy import AccuracySettings, Priors
from validation.timing import cost_of

HERE = Path(__file__).parent
CHAINS = 4
FIXED_WEAK = Priors(logit_sd=3.0, sd_max=2.0)
"""The published model, with a prior on the logits under which the peers mix better."""


class Run(NamedTuple):
    """Draws with shape (chains, draws, parameters), named and scaled as in `AccuracyFit`."""

    draws: Floats
    parameters: list[str]
    cpu_seconds: float

    @property
    def smallest_ess(self) -> float:
        return float(array_stats.ess(np.moveaxis(self.draws, -1, 0), method="bulk").min())

    @property
    def ess_per_second(self) -> float:
        return self.smallest_ess / self.cpu_seconds


def design_of(data: AccuracyData, positive: str | None = None, **options: Any) -> Design:
    return Design(data.counts, resolved(AccuracySettings(positive=positive, **options), data))


def published_design(data: AccuracyData, positive: str | None) -> Design:
    return design_of(data, positive, model="thresholds", **asdict(FIXED_WEAK))


def peer_data(design: Design) -> dict[str, Any]:
    """Numbered from 1, and built without the sampler's own arrays."""
    counts = design.counts
    study, group = counts.groupby("study").ngroup(), counts.groupby(["study", "test"]).ngroup()
    rising = [
        r for cells in design.ordered_cells.values() for r in (2 * cells + 1, 2 * cells[::-1] + 2)
    ]
    high = [int(logit) for run in rising for logit in run[1:]]
    return {
        "tables": len(counts),
        "groups": int(group.max()) + 1,
        "studies": int(study.max()) + 1,
        "logits": 2 * len(design.cells),
        "walls": len(high),
        "cell": (counts["cell"] + 1).tolist(),
        "group": (group + 1).tolist(),
        "study": (study + 1).tolist(),
        "correct": counts[["tp", "tn"]].to_numpy().tolist(),
        "people": np.column_stack([counts.tp + counts.fn, counts.tn + counts.fp]).tolist(),
        "high": high,
        "low": [int(logit) for run in rising for logit in run[:-1]],
        **asdict(FIXED_WEAK),
    }


def as_run(design: Design, draws: Floats, cpu_seconds: float) -> Run:
    logits = 2 * len(design.cells)
    reported = np.concatenate([expit(draws[..., :logits]), draws[..., logits:]], axis=-1)
    return Run(reported, design.parameters, cpu_seconds)


def r_value(value: Any) -> str:
    array = np.asarray(value)
    vector = f"c({', '.join(map(repr, array.ravel().tolist()))})"
    return f"matrix({vector}, ncol = 2, byrow = TRUE)" if array.ndim == 2 else vector


def run_jags(data: AccuracyData, positive: str | None, iterations: int) -> Run:
    """Fit the constrained model by four chains of JAGS, non-centred and with its glm module.

    R's start-up is not timed.
    """
    design = published_design(data, positive)
    values = peer_data(design)
    one_for_all = np.ones(values["tables"], int)  # The tests share their SDs and correlation.
    values |= {"sd_of": one_for_all, "sds": 1, "rho_of": one_for_all, "rhos": 1}
    values["in_order"] = [1] * values["walls"]
    start = np.zeros(values["logits"])
    for high, low in zip(values["high"], values["low"], strict=True):
        start[high - 1] = start[low - 1] + 0.05

    monitors = "beta tau omega sigma_by_row rho"
    draws, seconds = jags("model", values, {"beta": start}, monitors, iterations)
    return as_run(design, draws, seconds)


def jags(
    model: str,
    data: dict[str, Any],
    start: dict[str, Any],
    monitors: str,
    iterations: int,
    warmup: int = 1000,
) -> tuple[Floats, float]:
    """The draws (chains, iterations, values) of a model's monitors, and the CPU seconds."""

    def listed(values: dict[str, Any]) -> str:
        return ", ".join(f"{k} = {r_value(v)}" for k, v in values.items() if np.size(v))

    job = (
        f"data <- list({listed(data)})\nstart <- list({listed(start)})\nmonitors <- "
        f"{r_value(monitors.split())}\n"
        f"chains <- {CHAINS}; iterations <- {iterations}; warmup <- {warmup}\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.R").write_text(job)
        command = ["Rscript", str(HERE / "jags.R"), str(HERE / f"{model}.jags"), folder]
        seconds = float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return np.fromfile(Path(folder, "draws.bin")).reshape(CHAINS, iterations, -1), seconds


def compile_stan(folder: Path) -> tuple[Path, float] | None:
    """The compiled model and its CPU seconds, or None if CMDSTAN names no installation."""
    if not (cmdstan := os.environ.get("CMDSTAN")):
        return None
    program = Path(shutil.copy(HERE / "model.stan", folder)).with_suffix("")
    return program, cost_of("make", "STANCFLAGS=--O1", program, cwd=cmdstan).seconds


def run_stan(
    program: Path, data: AccuracyData, positive: str | None, iterations: int = 1000
) -> Run:
    """Fit the constrained common model by four chains of NUTS.

    Writing every random effect to disk is no part of sampling, but CmdStan cannot be told to
    leave them out; six significant figures keep that cost down.
    """
    design = published_design(data, positive)
    values = peer_data(design)
    values["free"] = sorted(set(range(1, values["logits"] + 1)) - set(values["high"]))
    columns = [f"beta.{i + 1}" for i in range(values["logits"])]
    columns += [f"{name}.{m}" for name in ("tau", "omega", "sigma") for m in (1, 2)] + ["rho"]
    chains, seconds = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data.json").write_text(json.dumps(values))
        for chain in range(CHAINS):
            arguments = (
                f"sample num_samples={iterations} num_warmup=500 id={chain + 1} "
                "random seed=1 data file=data.json output file=draws.csv refresh=0 sig_figs=6"
            )
            seconds += cost_of(program, *arguments.split(), cwd=folder).seconds
            table = pd.read_csv(Path(folder, "draws.csv"), comment="#", usecols=columns)
            chains.append(table[columns].to_numpy())
    return as_run(design, np.array(chains), seconds)
