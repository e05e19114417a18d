"""Studies that compare each arm with one baseline, and the pairs that follow from that."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.trials import PAIR, alphabetical
from nmaplug.data import effects
from nmaplug.data.arms import paired
from nmaplug.data.treatments import ARM, Treatments, study_codes
from nmaplug.readers.findings import Findings
from nmaplug.spec.words import how


def arms_of(pairs: pd.DataFrame) -> pd.DataFrame:
    """`row, study, treatment`, and the number of `pairs` that each arm is in."""
    sides = [pairs[["row", "study", side]].rename(columns={side: "treatment"}) for side in PAIR]
    arms = pd.concat(sides, ignore_index=True)
    return arms.assign(pairs=arms.groupby(ARM)["row"].transform("size")).drop_duplicates(ARM)


def told_apart(arms: pd.DataFrame, treatments: Treatments) -> tuple[pd.DataFrame, Treatments]:
    """Give a study's arms of one treatment names of their own, until they are merged."""
    twin = arms.groupby(ARM).cumcount()
    names = arms["treatment"].where(twin == 0, arms["treatment"] + "\t" + twin.astype(str))
    merged = dict(zip(names, arms["treatment"].map(treatments.merged), strict=True))
    return arms.assign(treatment=names), replace(treatments, merged=merged)


def against_baselines(arms: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Pair each arm with its study's baseline: the first of a row, or the one with no effect."""
    is_null = arms["effect"].isna() | ((arms["effect"] == 0) & arms["se"].isna())
    is_baseline = (arms["arm"] == "1") | ((arms["arm"] == "") & is_null)
    count = is_baseline.groupby(arms["study"]).transform("sum")
    findings.refuse(
        findings.sound(arms.assign(count=count)[count != 1]).drop_duplicates("study"),
        "estimate",
        lambda row: f"The study has {row['count']} baseline arms, not one",
        "Leave the effect empty for the baseline arm, and for no other. If these are the arms' own "
        f"means, say so with {how(columns={'mean': 'NAME'})}.",
    )
    baselines = arms[is_baseline & (count == 1)].set_index("study")
    pairs = arms[~is_baseline & (count == 1)].rename(columns={"treatment": "treatment1"})
    alone = baselines.index.difference(pd.Index(pairs["study"]))
    findings.note_all("excluded", "Studies excluded, as they have a single arm to use", alone)
    errors = ["baseline_se", "baseline_variance"]
    stated, own = (rows.reindex(columns=errors) for rows in (baselines, pairs))
    stated["baseline_se"] = stated["baseline_se"].fillna(baselines["se"])
    return pairs.assign(
        treatment2=pairs["study"].map(baselines["treatment"]),
        **{role: own[role].fillna(pairs["study"].map(stated[role])) for role in errors},
    )


def lacking_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
    """The arms of the studies that lack a pair, and how many `others` each has beside it."""
    arms = arms_of(pairs)
    arms = arms.assign(others=arms.groupby("study")["row"].transform("size") - 1)
    return arms[(arms["pairs"] < arms["others"]).groupby(arms["study"]).transform("any")]


def completed(pairs: pd.DataFrame, results: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Derive the missing pairs of studies that compare each arm with one baseline only."""
    arms = lacking_pairs(pairs)
    if arms.empty:
        return pairs
    is_partial = pairs["study"].isin(arms["study"])
    hubs = arms[arms["pairs"] == arms["others"]]
    hubs = hubs[hubs["study"].map(pairs["study"].value_counts()) == hubs["others"]]
    _refuse_gaps(pairs[is_partial & ~pairs["study"].isin(hubs["study"])], findings)

    spokes = pairs.merge(hubs[ARM].rename(columns={"treatment": "baseline"}))
    is_first = spokes["treatment2"] == spokes["baseline"]
    spokes = spokes.assign(
        treatment=spokes["treatment1"].where(is_first, spokes["treatment2"]),
        effect=spokes["effect"].where(is_first, -spokes["effect"]),
    )
    spokes = spokes.assign(shared=_baseline_variances(spokes, results, findings))
    spokes = findings.sound(spokes.assign(variance=spokes["se"] ** 2 - spokes["shared"]))
    baselines = spokes.drop_duplicates("study")
    baselines = baselines.assign(
        treatment=lambda b: b["baseline"], effect=0.0, variance=lambda b: b["shared"]
    )
    arms = pd.concat([baselines, spokes]).sort_values("study", kind="stable")
    estimate, variance = (arms[column].to_numpy(np.float64) for column in ("effect", "variance"))
    derived = paired(arms, *effects.differences(study_codes(arms), estimate, variance))
    return pd.concat([pairs[~is_partial], derived.assign(slack=0.0)], ignore_index=True)


def _refuse_gaps(pairs: pd.DataFrame, findings: Findings) -> None:
    for _, rows in pairs.groupby("study"):
        given = set(zip(rows["treatment1"], rows["treatment2"], strict=True))
        every = combinations(alphabetical(name for pair in given for name in pair), 2)
        lacking = listing((" v ".join(pair) for pair in every if pair not in given), most=6)
        findings.refuse(
            rows[["row", "study"]].nsmallest(1, "row"),
            "study",
            f"The study lacks {lacking}",
            "Give every pair of its arms, or each arm against one baseline. Give different "
            "studies different names.",
        )


def _baseline_variances(
    spokes: pd.DataFrame, results: pd.DataFrame, findings: Findings
) -> "pd.Series[float]":
    """The variance that a study's contrasts share: as stated, or else from the arms' sizes."""
    given = spokes.reindex(columns=["baseline_variance", "baseline_se"])
    stated = given["baseline_variance"].fillna(given["baseline_se"] * given["baseline_se"].abs())
    by_study = stated.groupby(spokes["study"])
    stated = by_study.transform("min")
    sizes = results.reindex(columns=[*ARM, "n"]).set_index(ARM)["n"]
    own, baseline = (
        sizes.reindex(pd.MultiIndex.from_frame(spokes[["study", column]])).to_numpy()
        for column in ("treatment", "baseline")
    )
    # If every patient adds the same variance, the baseline's share of a contrast's is this.
    by_size = (spokes["se"] ** 2 * own / (own + baseline)).groupby(spokes["study"])
    shared = stated.fillna(by_size.transform("mean", skipna=False))

    role = "baseline_variance" if findings.column("baseline_variance") else "baseline_se"
    studies = spokes[["row", "study", "baseline"]].assign(shared=shared)
    findings.refuse(
        studies[shared.isna()].drop_duplicates("study"),
        role,
        lambda row: f"Only contrasts with {row['baseline']} are given, and they are correlated",
        "Add that baseline arm's standard error (a column baseline_se, or on the arm's own row), "
        "the arm sizes (n1 and n2, or n), or the remaining pairs.",
    )
    findings.refuse(
        studies[stated < by_study.transform("max")].drop_duplicates("study"),
        role,
        "The rows disagree on the baseline arm's error",
        "Give it once.",
    )
    findings.refuse(
        studies[(shared <= 0) | (shared >= spokes["se"] ** 2)],
        role,
        lambda row: f"The baseline arm's variance, {row['shared']:.2g}, is out of range",
        "It must lie between 0 and the variance of each contrast. Check it, or give the arms' "
        "own results.",
    )
    sound = findings.sound(spokes.assign(stated=stated.notna()))
    text = "Pairs that were not given were derived from the baseline arm's"
    findings.note_all("corrected", f"{text} error", sound.loc[sound["stated"], "study"])
    text += " size, which is approximate"
    findings.note_all("corrected", text, sound.loc[~sound["stated"], "study"])
    return shared
