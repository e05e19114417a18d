"""`nmaplug report` on the antidepressants, against Quarto alone on a PDF of one line.

Each is a fresh process, and its CPU time includes that of its children. The runs take turns.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nmaplug.datasets import published_path
from validation.findings import record

RUNS, TARGET = 7, 5
NMAPLUG = [sys.executable, "-m", "nmaplug"]
ANALYSIS = (
    "--measure OR --mcid 1.2 --better higher --engine native --by age_mean,weeks "
    "--covariates pub_year -o result"
)
FORMATS = {"pdf": "PDF", "docx": "Word", "html": "HTML"}


def seconds(command, folder):
    """Of CPU, and on the clock."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    clock, after = time.perf_counter() - start, os.times()
    return sum(after[2:4]) - sum(before[2:4]), clock


def main():
    commands = {suffix: [*NMAPLUG, "report", "result", "--to", suffix] for suffix in FORMATS}
    commands["one line"] = ["quarto", "render", "line.qmd", "--to", "typst"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "line.qmd").write_text("One line.\n", encoding="utf-8")
        seconds([*NMAPLUG, "rank", published_path("antidepressants"), *ANALYSIS.split()], folder)
        runs = [{n: seconds(c, folder) for n, c in commands.items()} for _ in range(RUNS)]
    medians = {
        name: [statistics.median(run[name][kind] for run in runs) for kind in (0, 1)]
        for name in commands
    }
    line_cpu, line_clock = medians.pop("one line")
    rows = [
        {
            "format": FORMATS[suffix],
            "cpu_seconds": cpu,
            "clock_seconds": clock,
            "one_line_cpu_seconds": line_cpu,
            "one_line_clock_seconds": line_clock,
            "cpu_ratio": cpu / line_cpu,
            "clock_ratio": clock / line_clock,
            "target": TARGET,
            "passed": max(cpu / line_cpu, clock / line_clock) <= TARGET,
        }
        for suffix, (cpu, clock) in medians.items()
    ]
    record("appendix_speed", rows)


if __name__ == "__main__":
    main()
