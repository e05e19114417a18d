"""Contributions beside netmeta's `netcontrib(method = "randomwalk")`, on seeded networks."""

import pandas as pd

import nmaplug as nm
from validation.findings import record
from validation.peers import run_r
from validation.simulate import random_arms

TOLERANCE = 1e-8


def gap_to_netcontrib(trials):
    def pair(*sides):
        return ":".join(sorted(sides))

    rows = nm.fit_network(trials, engine="native", method="iv").contributions.comparisons
    ours = {(pair(a, b), pair(c, d)): share for a, b, c, d, share in rows.to_numpy()}
    theirs = pd.DataFrame(run_r("netmeta", "contributions", contrasts=trials.contrasts))
    gaps = [
        abs(ours.pop((pair(*estimate.split(":")), pair(*direct.split(":"))), 0) - share)
        for estimate, direct, share in theirs.to_numpy()
    ]
    return max([*gaps, *ours.values()])


def main():
    rows = []
    for seed in range(12):
        treatments, studies = 4 + seed % 5, 8 + 3 * seed
        trials = nm.read_trials(random_arms(seed, treatments, studies, multiarm=0.4), "OR")
        gap = gap_to_netcontrib(trials)
        size = {"treatments": treatments, "studies": studies, "comparisons": len(trials.contrasts)}
        rows.append(size | {"largest_gap": gap, "passed": gap < TOLERANCE})
    record("contributions", rows)


if __name__ == "__main__":
    main()
