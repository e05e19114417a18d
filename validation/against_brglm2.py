"""The common-effect penalised fit against brglm2, on seeded networks with many zero cells.

Where brglm2 is installed it runs live, and `--pin` saves what it gave. Elsewhere, and in the tests,
the pinned results stand in for it.
"""

import sys

import numpy as np
import pandas as pd

import nmaplug as nm
from nmaplug.nma.fit import fit_native
from validation.against_mtrank import PINNED
from validation.findings import record
from validation.peers import r_version_of, run_r
from validation.simulate import random_arms

NETWORKS, RESULTS = PINNED / "rare_networks.csv", PINNED / "brglm2.csv"
TOLERANCE = 1e-6


def seeded_networks():
    def network(seed):
        shape = {"multiarm": 0.3, "size": (30, 200), "risk": (0.005, 0.02, 0.08)[seed // 3 % 3]}
        arms = random_arms(seed, 3 + seed % 5, 10 + seed % 7, **shape).drop(columns=["age", "rob"])
        return arms.assign(network=seed, measure=("OR", "RR", "IRR")[seed % 3])

    return pd.concat(map(network, range(27)), ignore_index=True)


def gaps(networks, theirs):
    """For each measure, the largest difference in an effect or a standard error."""
    found = {}
    for (seed, measure), arms in networks.groupby(["network", "measure"]):
        arms = arms[["study", "treatment", "events", "n"]]
        trials = nm.read_trials(
            arms.rename(columns={"n": "time"} if measure == "IRR" else {}), measure
        )
        ours = fit_native(trials, method="penalised").both_ways("common")
        ours = ours.xs(trials.treatments[0], level="treatment2").sort_index()[["effect", "se"]]
        own = theirs.loc[theirs["network"] == seed, ["effect", "se"]]
        found[measure, seed] = np.abs(ours.to_numpy() - own.to_numpy()).max()
    return pd.Series(found).groupby(level=0).max()


def pinned():
    return pd.read_csv(NETWORKS), pd.read_csv(RESULTS)


def main():
    if version := r_version_of("brglm2"):
        networks = seeded_networks()
        theirs = pd.DataFrame(run_r("penalised", "firth", networks=networks))
        theirs = theirs[["network", "effect", "se"]].assign(version=version)
        if "--pin" in sys.argv:
            networks.to_csv(NETWORKS, index=False)
            theirs.to_csv(RESULTS, index=False, float_format="%.10g")
    else:
        networks, theirs = pinned()
    run = {"brglm2": theirs["version"][0], "run": "live" if version else "pinned"}
    rows = [
        {"measure": measure, **run, "largest_gap": gap, "passed": gap <= TOLERANCE}
        for measure, gap in gaps(networks, theirs).items()
    ]
    record("brglm2", rows)


if __name__ == "__main__":
    main()
