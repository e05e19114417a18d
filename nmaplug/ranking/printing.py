"""A hierarchy as plain text, for a terminal or a notebook."""

import math
from collections.abc import Sequence

import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.numbers import chance, number, percent, span
from nmaplug.core.text import aligned, plural
from nmaplug.ranking.parts import Fragility, Hierarchy, McidPath, RankUncertainty
from nmaplug.spec.options import RankSettings


def preferences_line(hierarchy: Hierarchy, settings: RankSettings) -> str:
    if settings.roe is None or settings.rule == "custom":
        criterion = "your own criterion"
    else:
        criterion = f"range of equivalence {settings.roe[0]:.4g} to {settings.roe[1]:.4g}"
        criterion += f", {settings.rule} rule"
    evidence = "study results" if settings.evidence == "study" else "network estimates"
    return (
        f"Preferences from {evidence} ({criterion}): {plural(hierarchy.wins, 'win')} in "
        f"{plural(len(hierarchy.preferences), 'comparison')}."
    )


def hierarchy_table(
    hierarchy: Hierarchy, uncertainty: RankUncertainty | None, metrics: pd.DataFrame
) -> str:
    rows = hierarchy.abilities
    columns: dict[str, Sequence[object]] = {
        "Treatment": list(rows["treatment"]),
        "Rank": list(rows["rank"]),
    }
    if uncertainty:
        limits = uncertainty.intervals.itertuples()
        columns["95% ranks"] = [span(str(row.lower), str(row.upper)) for row in limits]
    columns["Share"] = [percent(share, 1) for share in rows["share"]]
    columns["Log-ability (SE)"] = [
        f"{number(row.log_ability)} ({number(row.se)})" for row in rows.itertuples()
    ]
    best = metrics.set_index("treatment")["p_best"]
    return aligned(columns | {"P(best)": list(map(chance, best[rows["treatment"]]))})


def firmness(
    hierarchy: Hierarchy,
    uncertainty: RankUncertainty | None,
    path: McidPath | None,
    fragility: Fragility | None,
) -> str:
    """Who leads, and how firmly, in a sentence or two."""
    if hierarchy.obstacle:
        return f"There is no hierarchy. {hierarchy.obstacle}"
    leaders = hierarchy.leaders
    alone = len(leaders) == 1
    text = (
        f"The leader is {leaders[0]}" if alone else f"First place is shared by {listing(leaders)}"
    )
    if uncertainty and alone:
        top = uncertainty.intervals.iloc[0]
        worst = f"could be as low as {top['upper']} of {len(hierarchy.abilities)}"
        text += (
            f": it is first with probability {chance(top['p_first'])}, and its rank "
            f"{worst if top['upper'] > 1 else 'is 1 with 95% confidence'}"
        )
    clauses = []
    if path:
        low, high = path.leader_holds
        end = "upwards" if math.isinf(high) else f"to {high:.4g}"
        clauses.append(f"holds for MCIDs from {low:.4g} {end}")
    if fragility:
        changes = fragility.leave_one_out["leader_changes"]
        clauses.append(
            f"is lost in {changes.sum()} of {len(changes)} analyses that leave out one study"
            if changes.any()
            else "survives leaving out any one study"
        )
    return f"{text}." + (f" That lead {', and '.join(clauses)}." if clauses else "")
