"""Allowing for clustering by a design effect (Cochrane Handbook, section 23.1)."""

import pandas as pd

from nmaplug.readers.roles import Roles
from nmaplug.spec.words import how


def with_design_effects(arms: pd.DataFrame, is_reported: bool, roles: Roles) -> pd.DataFrame:
    """Add `design_effect`: 1 + (cluster size − 1) ICC in a cluster trial, and else 1."""
    findings = roles.findings
    if {"icc", "clusters", "cluster_size"}.isdisjoint(arms.columns):
        return arms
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
