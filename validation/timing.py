"""Timing in CPU seconds, and the row that sets a time beside a peer's."""

import statistics
import subprocess
import sys
import time
from typing import NamedTuple

# A process starts with its parent's peak memory, so commands are started by this small one.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print("\\n", usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""


class Cost(NamedTuple):
    """The CPU time of a command with its children, their peak memory, and what they printed."""

    seconds: float
    megabytes: float
    printed: str


def cost_of(*command, **options):
    run = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *command], capture_output=True, text=True, **options
    )
    if run.returncode:
        raise RuntimeError(f"{command} failed:\n{run.stderr[-2000:]}")
    printed, seconds, peak = f"> {run.stdout}".rsplit(maxsplit=2)
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3), printed[2:])


def median_cost(*command, repeats=5, **options):
    cost_of(*command, **options)  # A first run compiles, and fills the disk's cache.
    return statistics.median_low(cost_of(*command, **options) for _ in range(repeats))


def seconds_of(function, repeats):
    """The mean, after a first call that loads compiled code."""
    function()
    start = time.process_time()
    for _ in range(repeats):
        function()
    return (time.process_time() - start) / repeats


def speed_row(job, ours, peer, theirs, target, megabytes=None):
    return {
        "job": job,
        "seconds": ours,
        "peer": peer,
        "peer_seconds": theirs,
        "ratio": theirs / ours,
        "target": target,
        "megabytes": megabytes,
        "passed": theirs / ours >= target and (megabytes or 0) < 1000,
    }
