"""Bars that are divided into shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from nmaplug.core.arrays import Floats
from nmaplug.plots import style
from nmaplug.plots.fonts import shortened, text_width
from nmaplug.plots.quadas_lights import LIGHTS

GRADE_NAMES = ("Low", "Moderate or unclear", "High", "Not given")
GRADE_FILLS = [(light.colour, light.hatch) for light in LIGHTS.values()]
ROW, BELOW, SIZE = 0.16, 0.62, 7.5


def draw_shares(axes: Axes, shares: Floats, fills: Sequence[tuple[str, str]]) -> list[Patch]:
    """A bar for each row of `shares`, from the top. A fill is a colour and a hatch."""
    ends, keys = np.column_stack([np.zeros(len(shares)), shares.cumsum(axis=1)]), []
    for k, (colour, hatch) in enumerate(fills[: shares.shape[1]]):
        boxes = [
            [(start, y - 0.36), (end, y - 0.36), (end, y + 0.36), (start, y + 0.36)]
            for y, (start, end) in enumerate(ends[:, k : k + 2])
            if end > start
        ]
        look: dict[str, Any] = {
            "facecolor": colour,
            "hatch": hatch,
            "edgecolor": style.INK,
            "linewidth": 0.3,
        }
        axes.add_collection(PolyCollection(boxes, **look))
        keys.append(Patch(**look))
    axes.set(xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    return keys


@style.house_style
def grade_bars(names: Sequence[str], shares: Floats, axis_label: str, alt: str) -> Figure:
    """`shares` has a row for each name, and a column for each of the `GRADE_NAMES`."""
    labels = [shortened(name, 2.4, SIZE) for name in names]
    left, depth = 0.15 + max(text_width(label, SIZE) for label in labels), ROW * len(names)
    figure = style.new_figure(left + 3.9, depth + BELOW + 0.03, alt, constrained=False)
    axes = style.axes_at(figure, left, BELOW, 3.65, depth)
    keys = dict(zip(GRADE_NAMES, draw_shares(axes, shares, GRADE_FILLS), strict=True))
    if not shares[:, -1].any():
        keys.popitem()
    for y, label in enumerate(labels):
        axes.text(-0.015, y, label, size=SIZE, ha="right", va="center")
    axes.set_xticks(np.linspace(0, 1, 5), ["0%", "25%", "50%", "75%", "100%"])
    axes.set_xlabel(shortened(axis_label, 3.9, 8))
    place = {"loc": "lower right", "ncols": len(keys), "borderaxespad": 0.1, "columnspacing": 1}
    style.legend(figure, [*keys.values()], [*keys], fontsize=SIZE, **place)
    return figure
