"""Rankings and trees as plain text, for a terminal or a notebook."""

import math
from collections.abc import Sequence

import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.text import aligned, plural
from nmaplug.ranking.result import Ranking, Tree


def summarise_ranking(ranking: Ranking) -> str:
    hierarchy, network = ranking.hierarchy, ranking.network
    trials, settings = ranking.trials, ranking.settings
    if settings.roe is None or settings.rule == "custom":
        criterion = "your own criterion"
    else:
        criterion = f"range of equivalence {settings.roe[0]:.4g} to {settings.roe[1]:.4g}"
        criterion += f", {settings.rule} rule"
    evidence = "study results" if settings.evidence == "study" else "network estimates"
    opening = [
        f"{trials.source.name}: {plural(len(trials.studies), 'study')} of "
        f"{len(trials.treatments)} treatments; {trials.measure.name}, {settings.better} is better.",
        f"Network fitted by the {network.engine} engine, version {network.engine_version}.",
        str(network.heterogeneity),
        f"Preferences from {evidence} ({criterion}): {plural(hierarchy.wins, 'win')} in "
        f"{plural(len(hierarchy.preferences), 'comparison')}.",
    ]
    parts = [
        "\n".join(opening),
        _table(ranking),
        firmness(ranking),
        summarise_tree(ranking.tree, with_notes=False) if ranking.tree else "",
        "\n".join(f"Note: {note}" for note in ranking.notes),
    ]
    return "\n\n".join(part for part in parts if part)


def _table(ranking: Ranking) -> str:
    metrics = ranking.metrics.set_index("treatment")
    columns: dict[str, Sequence[object]] = {"Treatment": list(metrics.index)}
    if ranking.hierarchy.obstacle is None:
        rows = ranking.abilities
        metrics = metrics.loc[rows["treatment"]]
        columns = {"Treatment": list(rows["treatment"]), "Rank": list(rows["rank"])}
        if ranking.uncertainty:
            limits = ranking.uncertainty.intervals
            columns["95% ranks"] = [f"{r.lower} to {r.upper}" for r in limits.itertuples()]
        columns["Share"] = _decimals(rows["share"], 3)
        columns["Log-ability (SE)"] = [
            f"{r.log_ability:z.2f} ({r.se:.2f})" for r in rows.itertuples()
        ]
    columns["P-score"] = _decimals(metrics["pscore_random"], 2)
    columns["P(best)"] = _decimals(metrics["p_best"], 2)
    return aligned(columns)


def _decimals(values: "pd.Series[float]", places: int) -> list[str]:
    return [f"{value:.{places}f}" for value in values]


def firmness(ranking: Ranking) -> str:
    """Who leads, and how firmly, in a sentence or two."""
    hierarchy, size = ranking.hierarchy, len(ranking.trials.treatments)
    if hierarchy.obstacle:
        return f"There is no hierarchy. {hierarchy.obstacle}"
    leaders = hierarchy.leaders
    alone = len(leaders) == 1
    text = (
        f"The leader is {leaders[0]}" if alone else f"First place is shared by {listing(leaders)}"
    )
    if ranking.uncertainty and alone:
        top = ranking.uncertainty.intervals.iloc[0]
        worst = f"could be as low as {top['upper']} of {size}"
        text += (
            f": it is first with probability {top['p_first']:.0%}, and its rank "
            f"{worst if top['upper'] > 1 else 'is 1 with 95% confidence'}"
        )
    clauses = []
    if ranking.mcid_path:
        low, high = ranking.mcid_path.leader_holds
        end = "upwards" if math.isinf(high) else f"to {high:.4g}"
        clauses.append(f"holds for MCIDs from {low:.4g} {end}")
    if ranking.fragility:
        changes = ranking.fragility.leave_one_out["leader_changes"]
        clauses.append(
            f"is lost in {changes.sum()} of {len(changes)} analyses that leave out one study"
            if changes.any()
            else "survives leaving out any one study"
        )
    return f"{text}." + (f" That lead {', and '.join(clauses)}." if clauses else "")


def summarise_tree(tree: Tree, with_notes: bool = True) -> str:
    lines = [
        f"Subgroups by {listing(tree.covariates)}, from study results "
        f"(resampled tests at {tree.alpha:g}):"
    ]
    depth: dict[object, int] = {}
    for node in tree.nodes.to_dict("records"):
        depth[node["node"]] = depth.get(node["parent"], 0) + 1
        condition = "All" if node["node"] == 1 else node["condition"]
        text = f"[{node['node']}] {condition}, {plural(node['studies'], 'study')}: "
        text += f"{node['status']}. {node['remark']}"
        indent = "  " * depth[node["node"]]
        lines.append(indent + text)
        leaf = tree.abilities[tree.abilities["node"] == node["node"]]
        if len(leaf) and node["node"] > 1:
            order = " > ".join(leaf.groupby("rank")["treatment"].agg(" = ".join))
            lines.append(f"{indent}    {order}")
    notes = (f"Note: {note}" for note in tree.notes if with_notes)
    return "\n".join([*lines, *notes])
