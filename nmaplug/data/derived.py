"""What an arm does not report, from what it does (Cochrane Handbook, sections 6.5.2 and 23.1)."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from nmaplug.readers.findings import Findings
from nmaplug.readers.names import SUMMARIES
from nmaplug.readers.roles import Roles
from nmaplug.spec.words import how


def with_derived(arms: pd.DataFrame) -> pd.DataFrame:
    """Fill in means and SDs. `derived` is "yes" or "no", and `derivation` says from what."""
    arms = arms.assign(derivation="")
    if "mean" in arms and "n" in arms and not set(SUMMARIES).isdisjoint(arms):
        arms = _with_means_and_sds(arms)
    is_derived = (arms["derivation"] != "") | (arms.get("icc", 0) > 0)
    return arms.assign(derived=np.where(is_derived, "yes", "no"))


def _with_means_and_sds(arms: pd.DataFrame) -> pd.DataFrame:
    """From a median, by the formulas of Wan et al. (2014)."""
    given = arms.reindex(columns=["mean", "sd", "se", *SUMMARIES])
    mean, sd, median = given["mean"], given["sd"], given["median"]
    n = arms["n"].where(arms["n"] > 1)

    def limits(low: str, high: str, centre: "pd.Series[float]") -> list["pd.Series[float]"]:
        are_in_order = (given[low] < given[high]) & ~(centre < given[low]) & ~(centre > given[high])
        return [given[name].where(are_in_order) for name in (low, high)]

    lower, upper = limits("lower", "upper", mean)
    first, third = limits("lower_quartile", "upper_quartile", median)
    least, most = limits("minimum", "maximum", median)
    ways = {
        "confidence limits": (mean, (upper - lower) * n**0.5 / (2 * stdtrit(n - 1, 0.975))),
        "quartiles": (
            (first + median + third) / 3,
            (third - first) / (2 * ndtri((0.75 * n - 0.125) / (n + 0.25))),
        ),
        "range": (
            (least + 2 * median + most) / 4,
            (most - least) / (2 * ndtri((n - 0.375) / (n + 0.25))),
        ),
    }
    derivation = arms["derivation"]
    for source, (own_mean, own_sd) in ways.items():
        new_mean, new_sd = mean.fillna(own_mean), sd.fillna(own_sd.where(given["se"].isna()))
        is_whole = new_mean.notna() & (new_sd.notna() | given["se"].notna())
        helps = is_whole & (mean.isna() | (sd.isna() & given["se"].isna()))
        mean, sd = mean.mask(helps, new_mean), sd.mask(helps, new_sd)
        derivation = derivation.mask(helps, source)
    return arms.assign(mean=mean, sd=sd, derivation=derivation)


def note_derived(arms: pd.DataFrame, findings: Findings) -> None:
    for source, own in arms[arms["derivation"] != ""].groupby("derivation"):
        findings.note_all(
            "corrected",
            f'The mean or SD was derived from the {source!s} (the condition "derived = no" leaves '
            "these out)",
            findings.located(own),
        )


def with_design_effects(arms: pd.DataFrame, is_reported: bool, roles: Roles) -> pd.DataFrame:
    """Add `design_effect`: 1 + (cluster size − 1) ICC in a cluster trial, and else 1."""
    findings = roles.findings
    given = arms.reindex(columns=["icc", "clusters", "cluster_size", "n"])
    icc = given["icc"]
    if not (icc > 0).any() and not (given[["clusters", "cluster_size"]] > 1).any(axis=None):
        return arms
    if is_reported and "icc" not in roles.chosen:
        if (icc > 0).any():
            name = findings.columns["icc"]
            raise findings.error(
                f"Do the effects allow for clustering? If so, use {how(columns={'icc': ''})}. If "
                f"not, widen their errors with {how(columns={'icc': name})}."
            )
        return arms
    # One column of clusters counts those of all the people in its row.
    is_of_rows = "clusters" in findings.columns
    people = given["n"].groupby(arms["row"]).transform("sum") if is_of_rows else given["n"]
    size = given["cluster_size"].fillna(people.where(people > 0) / given["clusters"])
    faults = {
        "An ICC lies between 0 and 1": (icc < 0) | (icc > 1),
        "An ICC needs the number of clusters, or their size": (icc > 0) & ~size.between(1, 1e9),
        "A cluster trial needs an ICC": icc.isna() & (size > 1),
    }
    for fault, wrong in faults.items():
        remedy = "Give an ICC of 0 if the numbers already allow for clustering."
        findings.refuse(arms[wrong], "icc", fault, remedy)
    effect = (1 + (size - 1) * icc).where((icc > 0) & size.between(1, 1e9), 1.0)
    places = findings.located(arms[effect > 1])
    findings.note_all(
        "corrected",
        "For clustering, these got a design effect of 1 + (cluster size − 1) × ICC",
        (f"{own:.3g} in {place}" for own, place in zip(effect[effect > 1], places, strict=True)),
    )
    return arms.assign(design_effect=effect)


def effective(arms: pd.DataFrame) -> pd.DataFrame:
    """Arms of the size that they would have had without clustering."""
    factor = arms["design_effect"]
    scaled = {role: arms[role] / factor for role in ("events", "n", "time") if role in arms}
    return arms.assign(**scaled, **{"se": arms["se"] * factor**0.5} if "se" in arms else {})
