"""The covariate tree, with the top of the hierarchy in each leaf."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import p_equals, percent
from nmaplug.core.text import plural
from nmaplug.plots import style
from nmaplug.plots.fonts import text_width, wrap
from nmaplug.ranking.parts import Tree
from nmaplug.ranking.result import Ranking

LINE, GAP, BOX = 0.15, 0.16, 2.0
"""In inches: a line of text, the gap between nodes, and the width of a node."""


@style.house_style
def plot_tree(tree: Tree | Ranking) -> Figure:
    """Each subgroup below the group that it was split from. Leaves show their leaders' shares."""
    grown = tree.tree if isinstance(tree, Ranking) else tree
    if grown is None:
        raise InputError("This ranking has no tree. Draw the result of partition().")
    nodes = grown.nodes.to_dict("records")
    depth: dict[object, int] = {}
    for node in nodes:
        depth[node["node"]] = depth.get(node["parent"], -1) + 1
    indent = min(0.3, 1.2 / max(1, *depth.values()))
    leaves = sum(node["status"] != "split" for node in nodes)
    leaders = grown.abilities.groupby("node").head(6 if leaves <= 5 else 3)
    names_at = 0.2 + indent * max(depth.values()) + BOX + 0.15
    room = min(2.0, max((text_width(name) for name in leaders["treatment"]), default=0) + 0.22)

    split_by = grown.nodes["split_covariate"].dropna().unique()
    alt = f"Tree with {plural(leaves, 'leaf', 'leaves')}" + (
        f", split by {listing(split_by)}." if len(split_by) else ": the studies were not split."
    )
    figure = style.new_figure(style.WIDTH, 1, alt, constrained=False)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, style.WIDTH))
    axes.set_axis_off()
    y, foot = 0.05, {}
    for node in nodes:
        x, is_leaf = 0.05 + indent * depth[node["node"]], node["status"] != "split"
        height = _draw_node(axes, x, y, *_words(grown, node), is_leaf)
        foot[node["node"]] = x + indent / 2, y + height
        if node["parent"] in foot:
            stem, start = foot[node["parent"]]
            middle = y + height / 2
            axes.plot([stem, stem, x], [start, middle, middle], color=style.GREY, lw=0.8)
        if is_leaf:
            rows = leaders[leaders["node"] == node["node"]]
            height = max(height, _draw_leaders(axes, rows, names_at, y, room))
        y += height + GAP
    figure.set_size_inches(style.WIDTH, y - GAP + 0.05)
    axes.set_ylim(y - GAP + 0.05, 0)
    return figure


def _words(tree: Tree, node: dict[Any, Any]) -> tuple[str, str]:
    condition = "All studies" if node["node"] == 1 else node["condition"]
    verdict = node["status"].capitalize()
    if node["status"] == "split":
        tests = tree.instability.set_index(["node", "covariate"])["p_adjusted"]
        p = p_equals(tests[node["node"], node["split_covariate"]])
        verdict = f"Split by {node['split_covariate']} (adjusted {p})"
    size = f"Node {node['node']}, {plural(node['studies'], 'study')}"
    return wrap(condition, BOX - 0.16, bold=True), f"{size}\n{wrap(verdict, BOX - 0.16, 7.5)}"


def _draw_node(axes: Axes, x: float, y: float, title: str, detail: str, is_leaf: bool) -> float:
    title_height = 0.135 * (title.count("\n") + 1)
    height = title_height + 0.125 * (detail.count("\n") + 1) + 0.14
    fill = style.SHADE if is_leaf else "white"
    axes.add_patch(Rectangle((x, y), BOX, height, fc=fill, ec=style.GREY, lw=0.7))
    axes.text(x + 0.08, y + 0.07, title, va="top", weight="bold")
    axes.text(x + 0.08, y + 0.09 + title_height, detail, va="top", size=7.5)
    return height


def _draw_leaders(axes: Axes, rows: pd.DataFrame, x: float, top: float, room: float) -> float:
    if rows.empty:
        axes.text(x, top + 0.07, "No hierarchy", va="top", color=style.GREY)
    y, longest = top, style.WIDTH - x - room - 0.55
    for row in rows.to_dict("records"):
        name = wrap(row["treatment"], room - 0.21)
        height = LINE * (name.count("\n") + 1)
        middle, length = y + height / 2, longest * row["share"]
        axes.text(x, middle, str(row["rank"]), va="center", color=style.GREY)
        axes.text(x + 0.17, middle, name, va="center")
        fill = style.BLUE if row["rank"] == 1 else style.TINT
        axes.add_patch(Rectangle((x + room + 0.05, middle - 0.05), length, 0.1, fc=fill, lw=0))
        axes.text(x + room + 0.1 + length, middle, percent(row["share"]), va="center", size=7.5)
        y += height
    return y - top
