"""Running the peers, unchanged, each in an R process of its own."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd

from nmaplug.datasets import published_trials
from validation.timing import cost_of

SCRIPTS = Path(__file__).with_name("r")


def run_r(script, function, **arguments):
    """Call a function of `r/<script>.R`. Arguments and the result cross as JSON."""
    plain = {
        name: value.astype(object).where(value.notna(), None).to_dict("list")
        if isinstance(value, pd.DataFrame)
        else value
        for name, value in arguments.items()
    }
    with tempfile.TemporaryDirectory() as scratch:
        request, reply = Path(scratch, "request.json"), Path(scratch, "reply.json")
        request.write_text(json.dumps(plain))
        command = ["Rscript", SCRIPTS / "call.R", SCRIPTS / f"{script}.R", function, request, reply]
        run = subprocess.run(command, capture_output=True, text=True, cwd=scratch, check=False)
        if run.returncode:
            raise RuntimeError(f"{script}.R failed:\n{run.stderr[-2000:]}")
        return json.loads(reply.read_bytes())


def step_seconds(files, steps):
    """The CPU seconds of reading and of other steps of `r/workflow.R`; a row for each file."""
    chosen = ["read", *steps.split()]
    return pd.DataFrame(
        run_r("workflow", "step_seconds", files=list(map(str, files)), chosen=chosen)
    )


def install_r_package(library):
    cost_of("R", "CMD", "INSTALL", "-l", library, Path(__file__).parents[1] / "r")


@cache
def r_version_of(package):
    """The installed version of an R package, or None."""
    code = f'cat(format(packageVersion("{package}")))'
    return subprocess.run(["Rscript", "-e", code], capture_output=True, text=True).stdout or None


@cache
def stock_netmeta_seconds():
    """The CPU time of one `netmeta()` call on the antidepressants, without R's start-up."""
    return run_r("netmeta", "seconds", contrasts=published_trials("antidepressants").contrasts)
