"""Every statistic that netmeta also computes, on metadat's networks and on seeded random ones."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

import nmaplug as nm
from nmaplug.datasets import metadat
from nmaplug.nma import gls
from validation.findings import record
from validation.peers import r_version_of, run_r
from validation.simulate import random_arms

TOLERANCE = 1e-8
SIMULATED = {"rank probabilities": 0.0125, "SUCRA against P-score": 0.006}
"""About 4.5 Monte Carlo errors. R draws 50,000 times from netmeta's covariance, and we 100,000."""
PEER_AT_FAULT = "netmeta's own SUCRA against P-score"
"""The two are equal in theory. `rankogram()` draws effects as if they were independent."""

# Each data set's measure, and its columns by role. "{}" stands for the number of an arm.
METADAT = {
    "baker2009": ("OR", "study=id treatment=treatment events=exac n=total"),
    "dogliotti2014": ("OR", "study=study treatment=treatment events=stroke n=total"),
    "dong2013": ("RR", "study=id treatment=treatment events=death n=randomized"),
    "franchini2012": ("SMD", "study=Study treatment=Treatment{} mean=y{} sd=sd{} n=n{}"),
    "gurusamy2011": ("OR", "study=study treatment=treatment events=death n=n"),
    "hasselblad1998": ("OR", "study=study treatment=trt events=xi n=ni"),
    "linde2015": ("OR", "study=id treatment=treatment{} events=resp{} n=n{}"),
    "linde2016": ("OR", "study=id treatment1=treat1 treatment2=treat2 effect=lnOR se=selnOR"),
    "lopez2019": ("MD", "study=study treatment=treatment mean=diff sd=se n=n"),
    "pagliaro1992": ("RD", "study=study treatment=trt events=xi n=ni"),
    "senn2013": ("MD", "study=study treatment=treatment mean=mi sd=sdi n=ni"),
    "stowe2010": ("MD", "study=study treatment=t{} mean=y{} sd=sd{} n=n{}"),
    "woods2010": ("OR", "study=author treatment=treatment events=r n=N"),
}
RANDOM = {
    "multi-arm": {"treatments": 5, "studies": 14, "multiarm": 0.6},
    "zero cells": {"treatments": 4, "studies": 18, "multiarm": 0.4, "risk": 0.05, "size": (15, 60)},
    "sparse": {"treatments": 9, "studies": 11},
}


def metadat_rows(name):
    """One of metadat's networks, as one row an arm or a pair."""
    data, roles = metadat(f"dat.{name}"), dict(w.split("=") for w in METADAT[name][1].split())
    arms = (1, 2, 3) if "{}" in METADAT[name][1] else (1,)
    rows = pd.concat(pd.DataFrame({r: data[c.format(k)] for r, c in roles.items()}) for k in arms)
    rows = rows.dropna().reset_index(drop=True)
    rows["study"] = rows["study"].convert_dtypes().astype(str)
    if name == "lopez2019":  # arms come with standard errors, and a treatment may have two
        rows = rows.assign(sd=rows["sd"] * np.sqrt(rows["n"]))
        rows = rows.drop_duplicates(["study", "treatment"])
    return rows[rows.duplicated("study", keep=False)] if "treatment" in rows else rows


def gaps(rows, measure):
    """The largest difference from stock netmeta in each statistic."""
    trials = nm.read_trials(rows, measure)
    if "effect" in rows:
        # Rounded multi-arm effects do not add up. We close that gap and netmeta keeps it, which
        # moves results by as much as the rounding, so both start from the closed effects.
        rows = trials.contrasts
    criterion = nm.Criterion(roe=[trials.measure.null] * 2, better="higher")
    ranking = nm.rank(trials, criterion, method="iv")
    theirs = run_r(
        "netmeta",
        "statistics",
        rows=rows,
        measure=measure,
        treatments=ranking.trials.treatments,
        reference=ranking.reference,
    )
    return {
        name: largest_gap(ours, np.array(other, float))
        for name, (ours, other) in side_by_side(ranking, theirs).items()
    }


def largest_gap(ours, theirs):
    """Relative above 1. A value that only one side has is infinitely far off."""
    ours = np.array(ours, float)
    if ours.shape != theirs.shape or (np.isnan(ours) != np.isnan(theirs)).any():
        return np.inf
    return np.nan_to_num(np.abs(ours - theirs) / np.maximum(1, np.abs(theirs))).max(initial=0)


def side_by_side(ranking, theirs):
    network, names = ranking.network, list(ranking.trials.treatments)
    upper = gls.pairs(len(names))
    matrix = {name: np.array(values, float)[upper] for name, values in theirs["matrices"].items()}
    spread, splits = network.heterogeneity, ranking.consistency.splits
    random = network.estimates.query("model == 'random'")
    drawn = ranking.effect_ranks.pivot(index="treatment", columns="rank", values="probability")
    sucra = ranking.metrics.set_index("treatment").loc[names, "sucra"]
    pscore = [random for _, random in theirs["pscores"]]
    decomposition = pd.DataFrame(theirs["decomposition"])
    assessable = decomposition["df"] > 0

    league = np.full((len(names), len(names)), np.nan)
    league[upper[::-1]] = random["effect"]
    direct = splits.query("model == 'random'")
    cells = [direct[side].map(names.index) for side in ("treatment1", "treatment2")]
    league[tuple(cells)] = direct["direct"]

    columns = ["direct_share", "direct", "direct_se", "indirect", "indirect_se", "p_value"]
    split = pd.concat({m: pd.DataFrame(t).set_index("pair") for m, t in theirs["splits"].items()})
    keys = zip(splits["model"], splits["treatment1"] + ":" + splits["treatment2"], strict=True)
    return {
        "study effects": (
            ranking.trials.contrasts[["effect", "se"]],
            in_our_order(pd.DataFrame(theirs["contrasts"]), ranking.trials),
        ),
        "adjusted errors": (
            np.sort(gls.adjusted_errors(ranking.trials.coded)),
            theirs["adjusted_se"],
        ),
        "common effects": (
            network.fit.arrays("common"),
            [matrix["TE.common"], matrix["seTE.common"]],
        ),
        "random effects": (
            network.fit.arrays("random"),
            [matrix["TE.random"], matrix["seTE.random"]],
        ),
        "heterogeneity": (
            [spread.tau, spread.q, spread.df, spread.p_value, spread.i2],
            theirs["heterogeneity"],
        ),
        "prediction intervals": (
            random[["predict_lower", "predict_upper"]].T,
            [matrix["lower.predict"], matrix["upper.predict"]],
        ),
        "P-scores": (network.pscores[["common", "random"]], theirs["pscores"]),
        "rank probabilities": (drawn.loc[names], theirs["rank_probabilities"]),
        "SUCRA against P-score": (sucra, pscore),
        PEER_AT_FAULT: (theirs["rankogram_sucra"], pscore),
        "decomposition of Q": (
            ranking.consistency.q_decomposition.query("df > 0")[["q", "df", "p_value"]],
            decomposition.loc[assessable, ["Q", "df", "pval"]],
        ),
        "league table": (league, theirs["league"]),
        "direct and indirect": (splits[columns], split.loc[list(keys), columns]),
        "funnel": (np.sort(ranking.consistency.funnel["centred_effect"]), theirs["funnel"]),
    }


def in_our_order(contrasts, trials):
    keys = ["study", "treatment1", "treatment2"]
    flipped = contrasts.rename(columns={"treatment1": "treatment2", "treatment2": "treatment1"})
    both = pd.concat([contrasts, flipped.assign(effect=-flipped["effect"])])
    return trials.contrasts[keys].merge(both, how="left", on=keys)[["effect", "se"]]


def verdict(statistic, gap):
    tolerance = SIMULATED.get(statistic, TOLERANCE)
    return {"tolerance": tolerance, "passed": gap <= tolerance}


def main():
    networks = {name: (metadat_rows(name), METADAT[name][0]) for name in METADAT}
    for kind, shape in RANDOM.items():
        for seed in range(9):
            arms = random_arms(seed, **shape).drop(columns=["age", "rob"])
            networks[f"{kind} {seed}"] = arms, ("OR", "RR", "RD")[seed % 3]
    with ThreadPoolExecutor(2) as pool:
        found = pd.DataFrame(pool.map(lambda n: gaps(*n), networks.values()), index=list(networks))
    rows = [
        {
            "statistic": name,
            "netmeta": r_version_of("netmeta"),
            "networks": len(values),
            "largest_gap": values.max(),
            "at": values.idxmax(),
        }
        | ({} if name == PEER_AT_FAULT else verdict(name, values.max()))
        for name, values in found.items()
    ]
    record("netmeta", rows)


if __name__ == "__main__":
    main()
