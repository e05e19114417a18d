"""Reading and checking take time in proportion to the input, up to the limits.

Each layout is read at 2,000 and at 20,000 studies. It passes if the larger costs at most 1.5 times
as much for each study. Input past a limit passes if it is refused sooner than the largest is read.
Everyday sheets must be read ten times faster than by R's `pairwise()` and `netconnection()`.
"""

import gc
import os
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import nmaplug as nm
from nmaplug.readers.limits import LIMITS
from tests.readers.tables import sheet_xml, write_workbook
from validation.findings import record
from validation.peers import step_seconds
from validation.simulate import random_arms

SIZES = (2_000, LIMITS["studies"])
TOLERATED_GROWTH = 1.5
EVERYDAY = [(4, 12), (12, 60), (30, 600)]  # treatments, studies


def layouts(studies):
    """The same network of 300 treatments in each layout, and other kinds of input as large."""
    rng = np.random.default_rng(studies)
    long = random_arms(1, LIMITS["treatments"], studies)
    arms = long.assign(arm=long.groupby("study").cumcount() + 1)
    wide = arms.pivot(index="study", columns="arm", values=["treatment", "events", "n"])
    wide.columns = [f"{role}{arm}" for role, arm in wide.columns]
    pairs = nm.read_trials(long, "OR").contrasts.rename(columns={"effect": "TE"})
    is_first = pairs["treatment1"] == pairs.groupby("study")["treatment1"].transform("first")
    shared = pairs.groupby("study")["se"].transform("min") / 2
    extras = {f"x{k}": rng.normal(size=len(long)).round(2) for k in range(45)}
    fractions = long["events"].astype(int).astype(str) + "/" + long["n"].astype(int).astype(str)
    tests = list(combinations(range(25), 2))
    counts = pd.DataFrame(rng.integers(1, 99, (3 * studies, 2)), columns=["tp", "fp"])
    counts = counts.assign(fn=100 - counts["tp"], tn=200 - counts["fp"])
    labels = [f"T{tests[k % 300][0]}<{tests[k % 300][1]}" for k in counts.index]
    return {
        "long": long,
        "long, 50 columns": long.assign(**extras),
        "long, Excel": long,
        "long, every row faulty": long.assign(events="?!"),
        "long, n/N in one cell": long[["study", "treatment"]].assign(**{"n/N": fractions}),
        "long, Stata": long,
        "wide": wide.reset_index(),
        "pairs, rounded": pairs.round({"TE": 2}),
        "pairs with a baseline": pairs.assign(baseline_se=shared)[is_first],
        "2×2 tables": counts.assign(study=counts.index // 3, test=labels),
    }


def saved(name, table, folder):
    if "Excel" in name:
        rows = [list(table.columns), *table.to_numpy().tolist()]
        return write_workbook(folder / "data.xlsx", {"Data": sheet_xml(rows)})
    if "Stata" in name:
        table.to_stata(folder / "data.dta", write_index=False)
        return folder / "data.dta"
    table.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


def timed(name, path):
    """The least CPU time of three readings, with any child process, and whether it was refused."""
    gc.freeze()  # The collector need not search the benchmark's own tables.
    times, refused = [], False
    for _ in range(3):
        start = sum(os.times()[2:4]) + time.process_time()
        try:
            nm.read_accuracy(path) if "2×2" in name else nm.read_trials(path, "OR")
        except nm.InputError:
            refused = True
        times.append(sum(os.times()[2:4]) + time.process_time() - start)
    return {"mb": path.stat().st_size / 1e6, "cpu_seconds": min(times), "refused": refused}


def past_limits(folder):
    path = folder / "large.csv"
    header = "study,treatment,events,n\n"
    for what, rows in {
        "studies": "".join(f"S{k},A,1,9\nS{k},B,1,9\n" for k in range(LIMITS["studies"] + 1)),
        "rows": "S,A,1,9\n" * 10**7,
        "MB": "S,A,1,9\n" * 13 * 10**6,
    }.items():
        path.write_text(header + rows)
        yield f"too many {what}", path


def beside_pairwise(folder):
    for treatments, studies in EVERYDAY:
        path = saved("long", random_arms(studies, treatments, studies), folder)
        found = min((timed("long", path) for _ in range(3)), key=lambda own: own["cpu_seconds"])
        theirs = step_seconds([path] * 4, "netconnection").sum(axis=1).min()
        ratio = theirs / found["cpu_seconds"]
        name = {"input": "long, beside pairwise()", "studies": studies}
        yield name | found | {"times_faster": ratio, "passed": ratio >= 10}


def main():
    rows, smaller = [], {}
    with tempfile.TemporaryDirectory() as scratch:
        for studies in SIZES:
            for name, table in layouts(studies).items():
                found = timed(name, saved(name, table, Path(scratch)))
                each = found["cpu_seconds"] / studies
                growth = each / smaller.setdefault(name, each)
                passed = growth <= TOLERATED_GROWTH and found["refused"] == ("faulty" in name)
                rows.append(
                    {"input": name, "studies": studies, **found, "growth": growth, "passed": passed}
                )
        rows += beside_pairwise(Path(scratch))
        longest = max(row["cpu_seconds"] for row in rows)
        for name, path in past_limits(Path(scratch)):
            found = timed(name, path)
            rows.append(
                {
                    "input": name,
                    **found,
                    "passed": found["refused"] and found["cpu_seconds"] < longest,
                }
            )
    record("reading", rows)


if __name__ == "__main__":
    main()
