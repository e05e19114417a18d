"""Contributions beside `netcontrib()`; and what they, certainty and absolute effects add."""

import sys
import tempfile
import time
from pathlib import Path

from nmaplug.datasets import published_path, published_trials
from nmaplug.nma.contributions import assess_contributions
from nmaplug.nma.fit import fit_native
from validation.findings import record
from validation.peers import run_r
from validation.simulate import random_arms
from validation.timing import cost_of, seconds_of, speed_row

WITHOUT = """
import gc
gc.set_threshold(200_000)
from nmaplug.cli.main import main
from nmaplug.nma import network
network.assess_contributions = network.absolute_effects = lambda *_: None
main()
"""
"""The command, with the two parts that have no switch left out."""


def beside_netcontrib():
    trials = published_trials("antidepressants")
    fit = fit_native(trials)
    ours = seconds_of(lambda: assess_contributions(trials, fit, trials.treatments[0]), 20)
    theirs = run_r("netmeta", "contribution_seconds", contrasts=trials.contrasts)
    return speed_row("Contributions, antidepressants", ours, "netcontrib()", theirs, 5000)


def added(name, file, folder, most, runs):
    """The ratio is that of the command without all this to the command with it."""
    words = ["rank", file, "-o", folder / "result", "--measure", "OR", "--mcid", "1.2"]
    words += ["--better", "higher", "--engine", "native"]
    commands = [["-m", "nmaplug", *words], ["-c", WITHOUT, *words, "--no-certainty"]]
    costs = [[cost_of(sys.executable, *command) for command in commands] for _ in range(runs)]
    cost, without = map(min, zip(*costs, strict=True))
    return speed_row(
        f"rank, {name}", cost.seconds, "without", without.seconds, 1 / most, cost.megabytes
    )


def additions(folder):
    yield added("antidepressants", published_path("antidepressants"), folder, 1.2, 7)
    for treatments, studies in ((40, 300), (150, 1000), (300, 300), (300, 20_000)):
        random_arms(time.time_ns(), treatments, studies).to_csv(file := folder / "trials.csv")
        yield added(f"{treatments} treatments and {studies:,} studies", file, folder, 2, 2)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        record("certainty_speed", [*additions(Path(scratch)), beside_netcontrib()])


if __name__ == "__main__":
    main()
