"""The network graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.arrays import Floats
from nmaplug.core.text import plural
from nmaplug.core.trials import Trials
from nmaplug.dta import AccuracyFit
from nmaplug.nma.description import describe
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.accuracy import network_of_tests
from nmaplug.plots.bias import bias_of
from nmaplug.plots.fonts import text_width, wrap

NUMBERED_EDGES = 16
"""With more edges than this, a key replaces the number on each."""

EDGE = "#8493a3"
BY_BIAS = {
    "Low risk of bias": ("#009e73", None),
    "Moderate or unclear": ("#d9a400", (7, 2)),
    "High": (style.ORANGE, (2, 2)),
    "Not given": (EDGE, (7, 2, 2, 2)),
}
"""The colour of an edge, and its dashes in points."""


def plot_network(result: Network | Trials | AccuracyFit) -> Figure:
    """Which treatments, or tests, were compared directly, and in how many studies.

    The area of a circle follows the participants or, if they are not known, the studies. Lines
    between treatments show the average risk of bias of their studies, if that is known.
    """
    if isinstance(result, AccuracyFit):
        return draw_network(*network_of_tests(result))
    described = result.description if isinstance(result, Network) else describe(result)
    nodes, pairs = described.treatments, described.comparisons
    place = {name: k for k, name in enumerate(nodes["treatment"])}
    edges = zip(
        pairs["treatment1"].map(place),
        pairs["treatment2"].map(place),
        pairs["studies"],
        strict=True,
    )
    sizes = nodes["studies" if nodes["participants"].isna().any() else "participants"]
    busiest = nodes.iloc[int(nodes["studies"].argmax())]
    alt = (
        f"Network graph of {len(nodes)} treatments, joined by "
        f"{plural(len(pairs), 'direct comparison')}. No treatment is in more studies than "
        f"{busiest['treatment']}, with {busiest['studies']}."
    )
    return draw_network(list(place), list(sizes), list(edges), alt, edge_bias(result))


def edge_bias(result: Network | Trials) -> list[int] | None:
    """For each direct comparison, a position in `BY_BIAS`. A tie goes to the worse."""
    trials = result.trials if isinstance(result, Network) else result
    grades = bias_of(result)
    if grades is None:
        return None
    coded = trials.coded
    means = grades[trials.contrasts["study"]].groupby([coded.first, coded.second]).mean()
    return list((means + 0.5).fillna(len(BY_BIAS) - 1).astype(int))


@style.house_style
def draw_network(
    labels: Sequence[str],
    sizes: Sequence[float],
    edges: Sequence[tuple[int, int, int]],
    alt: str,
    bias: Sequence[int] | None = None,
) -> Figure:
    """Nodes in a ring, with areas by `sizes`. An edge is two positions and a number of studies."""
    count = len(labels)
    font = 8 if count <= 20 else 7.5 if count <= 60 else 6.5
    widest = min(max(text_width(label, font) for label in labels), 1.9 if count <= 60 else 2.2)
    texts = [wrap(label, widest, font) for label in labels]
    heights = np.array([(text.count("\n") + 1) * font / 72 * 1.2 for text in texts])
    largest = float(np.clip(2.2 / count, 0.045, 0.17))
    radii = largest * np.sqrt(np.maximum(np.divide(sizes, max(sizes)), 0.03))
    radius = min(0.6 + 0.065 * count, style.WIDTH / 2 - widest - largest - 0.12)
    x, y = _ring(radius, np.maximum(heights, 2 * radii) + 0.02)

    numbered = len(edges) <= NUMBERED_EDGES
    reach = max(radius + largest + widest + 0.12, 2.7 if bias else 1.7)
    top = max(y + np.where(x == 0, radii + heights + 0.06, np.maximum(heights / 2, radii))) + 0.08
    bottom = min(y - np.maximum(heights / 2, radii)) - 0.08 - 0.2 * (bool(bias) + (not numbered))
    figure = style.new_figure(2 * reach, top - bottom, alt, constrained=False)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-reach, reach), ylim=(bottom, top))
    axes.set_axis_off()

    if edges:
        first, second, studies = np.array(edges).T
        points = np.column_stack([x, y])
        ends = np.stack([points[first], points[second]], axis=1)
        thickest = min(5.0, 0.9 * studies.max(), 60 / np.sqrt(len(edges)))
        widths = np.maximum(thickest * studies / studies.max(), min(0.4, thickest / 5))
        opacity = min(1.0, 10 / np.sqrt(len(edges)))
        lines = LineCollection(list(ends), lw=widths, color=EDGE, alpha=opacity)
        axes.add_collection(lines)
        if bias:
            _show_bias(figure, lines, bias, widths)
        if numbered:
            _number_edges(axes, ends, studies)
        else:
            _key(figure, studies, widths, 0.2 * bool(bias))
    axes.scatter(x, y, (144 * radii) ** 2, color=style.BLUE, edgecolor="white", lw=0.6, zorder=3)
    for across, up, size, text in zip(x, y, radii + 0.06, texts, strict=True):
        if across == 0:
            axes.text(0, up + size, text, size=font, ha="center", va="bottom")
        else:
            side = "left" if across > 0 else "right"
            axes.text(across + np.sign(across) * size, up, text, size=font, ha=side, va="center")
    return figure


def _ring(radius: float, heights: Floats) -> tuple[Floats, Floats]:
    """Places on a circle, clockwise from the top, stretched until each has its height clear."""
    count = len(heights)
    order = np.arange(count)
    odd = count % 2
    angles = 2 * np.pi * (order + (0 if odd else 0.5)) / count
    level = np.minimum(order, count - order - (0 if odd else 1))
    tallest = np.zeros(level.max() + 1)
    np.maximum.at(tallest, level, heights)
    drops = np.maximum(
        -np.diff(radius * np.cos(angles[: len(tallest)])), (tallest[:-1] + tallest[1:]) / 2
    )
    depths = np.concatenate([[0], np.cumsum(drops)])
    # Stretching alone would make the ring pointed, so widen it towards an ellipse.
    cosines = np.interp(depths, depths[[0, -1]], np.cos(angles[[0, len(depths) - 1]]))[level]
    widths = (np.abs(np.sin(angles)) + np.sqrt(1 - cosines**2)) / 2
    return radius * np.sign(np.sin(angles)) * widths, -depths[level]


def _number_edges(axes: Axes, ends: Floats, studies: Floats) -> None:
    """Write each number near the middle of its edge, clear of other edges and numbers."""
    start, along = ends[:, 0], ends[:, 1] - ends[:, 0]
    steps = np.linspace(0, 1, 60)[:, None, None]
    taken = np.empty((0, 2))
    for edge, amount in enumerate(studies):
        others = np.delete(start + steps * along, edge, axis=1).reshape(-1, 2)
        spots = (
            start[edge] + np.array([[0.5], [0.42], [0.58], [0.34], [0.66], [0.27]]) * along[edge]
        )
        gaps = np.linalg.norm(spots[:, None] - np.vstack([others, taken]), axis=2)
        spot = spots[np.argmax(gaps.min(axis=1, initial=0.16))]
        taken = np.vstack([taken, spot])
        paper = {"boxstyle": "round,pad=0.18", "fc": "white", "ec": EDGE, "lw": 0.5}
        axes.text(spot[0], spot[1], str(amount), size=7, ha="center", va="center", bbox=paper)


def _show_bias(figure: Figure, lines: LineCollection, bias: Sequence[int], widths: Floats) -> None:
    def dashed(dashes: tuple[int, ...] | None, width: float) -> Any:
        """Matplotlib multiplies the dashes by the width."""
        return (0, tuple(dash / width for dash in dashes)) if dashes else "-"

    colours, dashes = zip(*BY_BIAS.values(), strict=True)
    lines.set_color([colours[k] for k in bias])
    lines.set_linestyle([dashed(dashes[k], w) for k, w in zip(bias, widths, strict=True)])
    shown = range(max(3, *(k + 1 for k in bias)))
    keys = [Line2D([], [], lw=1.6, color=colours[k], ls=dashed(dashes[k], 1.6)) for k in shown]
    place = {"loc": "lower center", "ncols": len(keys), "borderaxespad": 0.1, "columnspacing": 1.2}
    style.legend(figure, keys, [*BY_BIAS][: len(keys)], fontsize=7.5, handlelength=2.6, **place)


def _key(figure: Figure, studies: Floats, widths: Floats, above: float) -> None:
    amounts, first = np.unique(studies, return_index=True)
    shown = sorted({0, len(amounts) // 2, len(amounts) - 1})
    lines = [Line2D([], [], lw=widths[first[k]], color=EDGE, solid_capstyle="butt") for k in shown]
    names = [plural(amounts[k], "study") for k in shown]
    place = {"loc": "lower center", "bbox_to_anchor": (0.5, above / figure.get_figheight())}
    style.legend(figure, lines, names, ncols=3, fontsize=7.5, borderaxespad=0.1, **place)
