"""A hierarchy as plain text, for a terminal or a notebook."""

import math

from nmaplug.core.errors import listing
from nmaplug.core.numbers import interval
from nmaplug.core.text import aligned, plural
from nmaplug.ranking.parts import Fragility, HierarchiesAt, Hierarchy, McidPath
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


def hierarchy_table(hierarchy: Hierarchy, level: str) -> str:
    rows = hierarchy.abilities
    shares = 100 * rows[["share", "share_lower", "share_upper"]].to_numpy()
    return aligned(
        {
            "Treatment": list(rows["treatment"]),
            "Rank": list(rows["rank"]),
            f"Share of ability, % ({level} CI)": [
                interval(share, lower, upper, 1) for share, lower, upper in shares
            ],
        }
    )


def orders_at(hierarchies: HierarchiesAt) -> str:
    lines = ["The hierarchy at each value of the regression:"]
    for at, rows in hierarchies.standings.groupby("at", sort=False):
        order = " > ".join(rows.dropna().groupby("rank")["treatment"].agg(" = ".join))
        lines.append(f"  {at}: {order or 'none'}")
    return "\n".join(lines)


def leader_text(
    hierarchy: Hierarchy, leader: str | None, path: McidPath | None, fragility: Fragility | None
) -> str:
    """Whether there is a leader, and how firm first place is, in a sentence or two."""
    first = listing(hierarchy.leaders, most=8)
    text = (
        f"The leader is {leader}."
        if leader
        else f"No leader: under this criterion, {first} share first place."
        if len(hierarchy.leaders) > 1
        else f"No leader: the evidence does not separate first place ({first}) from the rest."
    )
    clauses = []
    if path:
        low, high = path.leader_holds
        end = "upwards" if math.isinf(high) else f"to {high:.4g}"
        clauses.append(f"holds for MCIDs from {low:.4g} {end}")
    if fragility and fragility.leave_one_out is not None:
        changes = fragility.leave_one_out["leader_changes"]
        clauses.append(
            f"changes in {changes.sum()} of {len(changes)} analyses that leave out one study"
            if changes.any()
            else "survives leaving out any one study"
        )
    return text + (f" First place {', and '.join(clauses)}." if clauses else "")
