"""The common-effect penalised fit against brglm2, on seeded networks with many zero cells."""

import numpy as np
import pandas as pd

import nmaplug as nm
from nmaplug.nma.fit import fit_native
from validation.findings import record
from validation.peers import r_version_of, run_r
from validation.simulate import random_arms

TOLERANCE = 1e-6


def seeded_networks():
    def network(seed):
        shape = {"multiarm": 0.3, "size": (30, 200), "risk": (0.005, 0.02, 0.08)[seed // 3 % 3]}
        arms = random_arms(seed, 3 + seed % 5, 10 + seed % 7, **shape).drop(columns=["age", "rob"])
        return arms.assign(network=seed, measure=("OR", "RR", "IRR")[seed % 3])

    return pd.concat(map(network, range(27)), ignore_index=True)


def gaps():
    """For each measure, the largest difference in an effect or a standard error."""
    networks, found = seeded_networks(), {}
    theirs = pd.DataFrame(run_r("penalised", "firth", networks=networks))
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


def main():
    rows = [
        {
            "measure": measure,
            "brglm2": r_version_of("brglm2"),
            "largest_gap": gap,
            "passed": gap <= TOLERANCE,
        }
        for measure, gap in gaps().items()
    ]
    record("brglm2", rows)


if __name__ == "__main__":
    main()
