"""How possible effect modifiers are spread over the comparisons."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmaplug.core.errors import listing
from nmaplug.core.text import plural
from nmaplug.nma.description import coded_levels
from nmaplug.plots import style
from nmaplug.plots.effects import effect_axis
from nmaplug.plots.fonts import shortened, text_width
from nmaplug.plots.shares import draw_shares

ROW, SIZE, GAP, ABOVE, KEY_LINE = 0.15, 7, 0.22, 0.22, 0.135
FILLS = [
    (style.TINT, ""),
    ("#f2a872", "////"),
    ("#f0e442", "\\\\\\"),
    (style.BLUE, ""),
    ("#8fd3bd", "xxxx"),
]
OTHERS, NOT_REPORTED = ("#cccccc", "||||"), ("white", "")


@style.house_style
def plot_modifiers(
    studies: Mapping[tuple[str, str], list[str]], covariates: pd.DataFrame
) -> Figure:
    """A row for each comparison, with its `studies`, and a panel for each covariate."""
    labels = [
        f"{' v '.join(shortened(name, 1.2, SIZE) for name in pair)} ({len(own)})"
        for pair, own in studies.items()
    ]
    left = 0.12 + max(text_width(label, SIZE) for label in labels)
    panel = min(2.6, (style.WIDTH - left) / covariates.shape[1])
    is_number = covariates.dtypes.map(pd.api.types.is_numeric_dtype)
    levels = max(covariates.loc[:, ~is_number].nunique(dropna=False), default=0)
    below, depth = 0.28 + KEY_LINE * min(levels, len(FILLS) + 2), ROW * len(labels)
    alt = (
        f"The spread of {listing(map(str, covariates))} among the studies of "
        f"{plural(len(labels), 'direct comparison')}."
    )
    width = left + panel * covariates.shape[1]
    figure = style.new_figure(width, ABOVE + depth + below, alt, constrained=False)
    for y, label in enumerate(labels):
        at = left - 0.08, below + depth - ROW * (y + 0.5)
        figure.text(
            *at, label, size=SIZE, ha="right", va="center", transform=figure.dpi_scale_trans
        )
    for place, (name, values) in enumerate(covariates.items()):
        axes = style.axes_at(figure, left + place * panel, below, panel - GAP, depth)
        axes.set_title(shortened(str(name), panel - GAP, 8, bold=True), size=8, pad=3)
        axes.tick_params(labelsize=SIZE)
        draw = _draw_numbers if is_number[str(name)] else _draw_levels
        draw(axes, values, list(studies.values()), panel - GAP)
    return figure


def _draw_numbers(axes: Axes, values: pd.Series, groups: list[list[str]], _: float) -> None:
    rows = pd.concat(
        [values[own].set_axis([y] * len(own)) for y, own in enumerate(groups)]
    ).dropna()
    medians = rows.groupby(level=0).median()
    axes.hlines(range(len(groups)), 0, 1, style.SHADE, lw=0.5, transform=axes.get_yaxis_transform())
    axes.axvline(values.median(), color=style.GREY, lw=0.6, ls=(0, (2, 2)))
    dot: dict[str, Any] = {
        "color": style.BLUE,
        "ms": 3,
        "mew": 0,
        "alpha": 0.45,
        "rasterized": len(rows) > 1000,
    }
    axes.plot(rows.to_numpy(), rows.index, "o", **dot)
    axes.plot(medians.to_numpy(), medians.index, "|", color=style.INK, ms=7, mew=1.1)
    margin = 0.06 * (values.max() - values.min())
    effect_axis(axes, values.min() - margin, values.max() + margin, is_ratio=False)
    axes.set(ylim=(len(groups) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)


def _draw_levels(axes: Axes, values: pd.Series, groups: list[list[str]], width: float) -> None:
    codes, names = coded_levels(values)
    level = pd.Series(codes, values.index)
    counts = np.array([np.bincount(level[own], minlength=len(names)) for own in groups])
    named = min(len(names) - 1, len(FILLS))
    counts = np.column_stack([counts[:, :named], counts[:, named:-1].sum(axis=1), counts[:, -1]])
    fills = [*FILLS[:named], OTHERS, NOT_REPORTED]
    keys = draw_shares(axes, counts / counts.sum(axis=1, keepdims=True), fills)
    words = [
        shortened(name, width - 0.1, SIZE) for name in (*names[:named], "Other", "Not reported")
    ]
    shown = np.flatnonzero(counts.any(axis=0))
    axes.set_xticks([0, 1], ["0%", "100%"])
    for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=True):
        label.set(ha=side)
    style.legend(
        axes,
        [keys[k] for k in shown],
        [words[k] for k in shown],
        loc="upper left",
        bbox_to_anchor=(0, -0.22 / (ROW * len(groups))),
        fontsize=SIZE,
        borderpad=0,
        borderaxespad=0,
        labelspacing=0.3,
        handlelength=1.4,
        handletextpad=0.4,
    )
