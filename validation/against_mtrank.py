"""Abilities against PlackettLuce and mtrank on 200 seeded networks.

Where those two are installed they run live, and `--pin` saves what they gave. Elsewhere, and in
the tests, the pinned results stand in for them.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import nmaplug as nm
from validation.findings import record
from validation.peers import r_version_of, run_r
from validation.simulate import CRITERION, random_arms

PINNED = Path(__file__).with_name("pinned")
NETWORKS = 200
PEERS = ("PlackettLuce", "mtrank")
TOLERANCES = {
    "wins": 0,
    "log_ability": 1e-6,
    "se": 1e-6,
    "nu": 1e-6,
    "loglik": 1e-6,
    # mtrank stops PlackettLuce at its default precision.
    "mtrank_log_ability": 1e-5,
    "mtrank_se": 1e-5,
    "mtrank_p_tie_explained": 1e-5,
}


def rank(arms):
    trials = nm.read_trials(arms[["study", "treatment", "events", "n"]], "OR")
    return nm.rank(trials, CRITERION, evidence="study", robustness=False)


def seeded_networks():
    """Networks of 3 to 9 treatments that have a win; mtrank stops on the others."""
    networks, seed = [], 0
    while len(networks) < NETWORKS:
        rng = np.random.default_rng(seed := seed + 1)
        size = int(rng.integers(3, 10))
        shape = {"multiarm": 0.25, "spread": rng.uniform(0.2, 1.0)}
        arms = random_arms(seed, size, size + int(rng.integers(0, 16)), **shape)
        if rank(arms).hierarchy.wins:
            networks.append(arms.drop(columns=["age", "rob"]).assign(network=seed))
    return pd.concat(networks, ignore_index=True)


def ours(arms):
    hierarchy = rank(arms).hierarchy
    table = hierarchy.abilities.set_index("treatment").sort_index()
    won = hierarchy.preferences.query("outcome != 'tie'")
    winners = won["treatment1"].where(won["outcome"] == "treatment1", won["treatment2"])
    # mtrank 0.1-1 puts log ν where equation 8 has ν. Doing so here shows that nothing else differs.
    half_gap = (table["log_ability"].iloc[0] - table["log_ability"].iloc[1]) / 2
    log_nu = np.log(hierarchy.nu) if hierarchy.nu else np.nan
    return table[["log_ability", "se"]].assign(
        wins=winners.value_counts().reindex(table.index, fill_value=0),
        nu=hierarchy.nu,
        loglik=hierarchy.loglik,
        mtrank_log_ability=table["log_ability"],
        mtrank_se=table["se"],
        mtrank_p_tie=hierarchy.pair_probabilities["p_tie"].iloc[0] if hierarchy.nu else np.nan,
        mtrank_p_tie_explained=log_nu / (2 * np.cosh(half_gap) + log_nu),
    )


def gaps(networks, theirs):
    """The largest difference in each quantity, relative above 1."""
    computed = pd.concat({seed: ours(arms) for seed, arms in networks.groupby("network")})
    theirs = theirs.set_index(["network", "treatment"]).loc[computed.index].astype(float)
    theirs["mtrank_p_tie_explained"] = theirs["mtrank_p_tie"]
    theirs = theirs[computed.columns]
    assert computed.isna().equals(theirs.isna().set_axis(computed.index))
    return ((computed - theirs.to_numpy()).abs() / np.maximum(1, theirs.abs().to_numpy())).max()


def pinned():
    versions = json.loads((PINNED / "versions.json").read_text())
    return pd.read_csv(PINNED / "networks.csv"), pd.read_csv(PINNED / "abilities.csv"), versions


def main():
    versions = {peer: r_version_of(peer) for peer in PEERS}
    if live := all(versions.values()):
        networks = seeded_networks()
        theirs = pd.DataFrame(run_r("davidson", "results", networks=networks, mcid=CRITERION.mcid))
    else:
        networks, theirs, versions = pinned()
    if live and "--pin" in sys.argv:
        PINNED.mkdir(exist_ok=True)
        networks.to_csv(PINNED / "networks.csv", index=False)
        theirs.to_csv(PINNED / "abilities.csv", index=False, float_format="%.10g")
        (PINNED / "versions.json").write_text(json.dumps(versions) + "\n")
    rows = [
        {
            "quantity": name.removeprefix("mtrank_"),
            "peer": (peer := PEERS[name.startswith("mtrank") or name == "wins"]),
            "version": versions[peer],
            "run": "live" if live else "pinned",
            "networks": networks["network"].nunique(),
            "largest_gap": gap,
            "tolerance": TOLERANCES.get(name),
            "passed": gap <= TOLERANCES[name] if name in TOLERANCES else None,
        }
        for name, gap in gaps(networks, theirs).items()
    ]
    record("mtrank", rows)


if __name__ == "__main__":
    main()
