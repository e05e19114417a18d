"""Figures with a pooled sensitivity and a pooled specificity in each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from nmaplug.core.errors import listing
from nmaplug.core.numbers import brief
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.plots import style
from nmaplug.plots.accuracy import BANNER, figure_of, proportions, shown_names
from nmaplug.plots.fonts import text_width, wrap

SIZE, LINE, LEADING = 7, 0.113, 0.035
ABOVE, BELOW, MARGIN, GAP, WIDEST_NAME = 0.24, 0.26, 0.04, 0.12, 1.7


@dataclass(frozen=True, eq=False)
class PairedRows:
    """Can be drawn whole or in pages.

    Attributes:
        table: `group, name, measure, mean, lower, upper, is_main`, with each sensitivity followed
            by its specificity. A line marks the main estimate through the rows of its group.
            A first group without a name has no heading.
    """

    fit: AccuracyFit
    table: pd.DataFrame
    heading: str
    alt: str

    def figure(self) -> Figure:
        return self._draw(self._rows)

    def pages(self) -> list[Figure]:
        room = style.PAGE_HEIGHT - ABOVE - BELOW - BANNER - 0.8
        ends = _heights(self._rows).cumsum()
        count = np.ceil(ends.iloc[-1] / room)
        page = (ends - 1e-9) * count // ends.iloc[-1]
        return [self._draw(rows) for _, rows in self._rows.groupby(page)]

    @cached_property
    def _name_width(self) -> float:
        names = (text_width(name, SIZE, bold=True) for name in [self.heading, *self.table["name"]])
        return min(max(names) + 0.01, WIDEST_NAME)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        rows = self.table[["group", "name", "is_main"]].iloc[::2].reset_index(drop=True)
        rows["name"] = [wrap(name, self._name_width, SIZE) for name in rows["name"]]
        rows["group"] = [wrap(group, style.WIDTH - 0.2, SIZE, bold=True) for group in rows["group"]]
        return rows

    @style.house_style
    def _draw(self, rows: pd.DataFrame) -> Figure:
        ends, own_height = _heights(rows).cumsum(), _text_heights(rows["name"])
        rows, depth = rows.assign(y=ends - own_height / 2), ends.iloc[-1] + 0.05
        figure = figure_of(self.fit, style.WIDTH, ABOVE + depth + BELOW, self.alt)

        def write(x: float, down: float, text: str, **options: object) -> None:
            options = {"size": SIZE, "va": "center", "transform": figure.dpi_scale_trans} | options
            figure.text(x, BELOW + depth - down, text, options)

        write(MARGIN, -0.1, self.heading, weight="bold")
        headed = _starts_group(rows)
        for down, group in zip((ends - own_height)[headed], rows["group"][headed], strict=True):
            write(MARGIN, down, group, weight="bold", va="bottom")
        colours = rows["is_main"].map({True: style.BLUE, False: style.INK})
        for down, name, colour in zip(rows["y"], rows["name"], colours, strict=True):
            write(MARGIN + GAP, down, name, color=colour)

        start = MARGIN + GAP + self._name_width
        half = (style.WIDTH - GAP - start) / 2
        for side, measure in enumerate(MEASURES):
            whole = self.table.iloc[side::2].reset_index(drop=True)
            texts, left = proportions(whole), start + side * half + GAP
            room = max(text_width(text, SIZE) for text in texts) + GAP
            write(left, -0.1, f"{measure.capitalize()} (95% interval)", weight="bold")
            for row, down, colour in zip(rows.index, rows["y"], colours, strict=True):
                write(left, down, texts[row], color=colour)
            axes = style.axes_at(figure, left + room, BELOW, half - room - GAP, depth)
            axes.set(ylim=(depth, 0), yticks=[])
            _plot(axes, whole, rows["y"])
        rule = [MARGIN, style.WIDTH - MARGIN], [BELOW + depth] * 2
        figure.add_artist(Line2D(*rule, color=style.GREY, lw=0.6, transform=figure.dpi_scale_trans))
        return figure


def pooled_rows(fit: AccuracyFit, labels: Sequence[str]) -> PairedRows:
    """The main estimates of some labels."""
    rows = fit.accuracy[fit.accuracy["label"].isin(labels)]
    rows = rows.assign(group="", name=rows["label"].map(shown_names(fit)), is_main=False)
    alt = f"Pooled sensitivity and specificity of {listing(rows['name'].unique(), most=4)}."
    return PairedRows(fit, rows, "Test", alt)


def _starts_group(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows["group"] != rows["group"].shift(fill_value="")


def _text_heights(texts: "pd.Series[str]") -> "pd.Series[float]":
    return LINE * (texts.str.count("\n") + 1) + LEADING


def _heights(rows: pd.DataFrame) -> "pd.Series[float]":
    headings = (_text_heights(rows["group"]) + 0.04).where(_starts_group(rows), 0.0)
    return _text_heights(rows["name"]) + headings


def _plot(axes: Axes, whole: pd.DataFrame, y: "pd.Series[float]") -> None:
    """The rows of `whole` that have a position `y`, on an axis that suits them all."""
    low, high = whole["lower"].min(), whole["upper"].max()
    margin = 0.05 * (high - low)
    steps = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
    ticks = [round(tick, 12) for tick in steps if low - margin <= tick <= high + margin]
    ticks = ticks[:: 2 if len(ticks) > 3 and high - low < 0.2 else 1]
    axes.set_xticks(ticks, [brief(tick) for tick in ticks], size=SIZE)
    axes.set_xlim(low - margin, high + margin)
    axes.spines["left"].set_visible(False)
    rows = whole.loc[y.index].assign(y=y)
    for group, mean in whole.loc[whole["is_main"], ["group", "mean"]].to_numpy():
        if len(own := rows["y"][rows["group"] == group]):
            axes.vlines(mean, own.min(), own.max() + LINE / 2, color=style.TINT, lw=0.9, zorder=0)
    for is_main, colour, marker in ((False, style.INK, "s"), (True, style.BLUE, "D")):
        part = rows[rows["is_main"] == is_main]
        axes.hlines(part["y"], part["lower"], part["upper"], color=colour, lw=0.7)
        axes.plot(part["mean"], part["y"], marker, color=colour, ms=2.8)
