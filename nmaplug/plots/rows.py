"""Figures with one row an estimate: a label, a point with its interval, and columns of text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.arrays import Floats
from nmaplug.plots import style
from nmaplug.plots.effects import effect_axis
from nmaplug.plots.fonts import text_width, wrap

SIZE, LINE = 7.5, 0.125
"""The size of the text in points, and the height of a line of it in inches."""

MARGIN, GAP, LEAST_AXIS = 0.04, 0.16, 2.2
APART = 0.06
"""Inches between the intervals of one row."""


class Mark(NamedTuple):
    """How a kind of row is drawn, and what the key calls it."""

    name: str = ""
    colour: str = style.BLUE
    marker: str = "s"
    filled: bool = True

    def options(self, **changes: Any) -> dict[str, Any]:
        face = self.colour if self.filled else "white"
        usual = {"color": self.colour, "marker": self.marker, "mfc": face, "mew": 0.8, "ms": 3.8}
        return usual | changes


@dataclass(frozen=True, eq=False)
class RowPlot:
    """A forest plot, which can be drawn whole or in pages.

    Attributes:
        rows: `label, estimate, lower, upper`, and if wanted `group` (a heading over consecutive
            rows), `mark` (a position in `marks`), and `outer_lower` and `outer_upper` (a pale
            bar behind the interval). Ratios are given as logarithms.
        beside: Further tables of `estimate, lower, upper`, with the same rows. They are drawn
            under the first, with the marks after the first.
        columns: Text to the right of the plot, under its headings; one entry a row.
        limits: Of the axis. By default it fits the rows and the band.
        band: A shaded range.
        spacing: Inches between rows; and `headroom`, above the first.
        sides: What lies to the left and to the right of the null.
        decorate: Draws more, given the axes, a page's rows and their positions in inches from the
            top. It may also set the ticks.
    """

    rows: pd.DataFrame
    heading: str
    columns: Mapping[str, Sequence[str]]
    axis_label: str
    alt: str
    is_ratio: bool = False
    null: float | None = 0.0
    limits: tuple[float, float] | None = None
    band: tuple[float, float] | None = None
    sides: tuple[str, str] | None = None
    marks: Sequence[Mark] = field(default=(Mark(),))
    beside: Sequence[pd.DataFrame] = ()
    spacing: float = 0.05
    headroom: float = 0.0
    decorate: Callable[[Axes, pd.DataFrame, Floats], None] | None = None

    def figure(self) -> Figure:
        return self._draw(self._laid_out, self.alt)

    def pages(self, most: int | None = None) -> list[Figure]:
        """The rows in figures that fit a page each; or the first `most` of those."""
        parts = [part for _, part in self._laid_out.groupby(self.page_numbers)]
        return [
            self._draw(part, self.alt + f" Part {k} of {len(parts)}." * (len(parts) > 1))
            for k, part in enumerate(parts[:most], 1)
        ]

    @cached_property
    def page_numbers(self) -> "pd.Series[float]":
        rows = self._laid_out
        # A group that runs over gets its heading again, for which each page leaves room.
        room = style.PAGE_HEIGHT - self._above - self._below - 0.5
        heights = rows["height"] + rows["group_height"] * _starts_group(rows)
        return _by_group(heights, rows, room) if "group" in self.rows else _evenly(heights, room)

    @cached_property
    def _widths(self) -> tuple[float, float, list[float]]:
        """Of the labels, the axis and each column of text."""
        columns = [
            GAP + max(text_width(name, SIZE, bold=True), *(text_width(c, SIZE) for c in cells))
            for name, cells in self.columns.items()
        ]
        room = style.WIDTH - 2 * MARGIN - sum(columns) - GAP
        widest = max(
            text_width(label, SIZE, label == self.heading)
            for label in [self.heading, *self.rows["label"]]
        )
        labels = min(widest + 0.1 * ("group" in self.rows) + 0.01, max(room - LEAST_AXIS, 1.0))
        return labels, max(room - labels, 1.0), columns

    @cached_property
    def _laid_out(self) -> pd.DataFrame:
        rows = self.rows.reset_index(drop=True)
        rows = rows.assign(group=rows.get("group", ""), mark=rows.get("mark", 0))
        room = self._widths[0] - 0.1 * ("group" in self.rows)
        rows["text"] = [wrap(label, room, SIZE) for label in rows["label"]]
        rows["group"] = [wrap(group, style.WIDTH - 0.2, SIZE, bold=True) for group in rows["group"]]
        heights = LINE * (rows["text"].str.count("\n") + 1)
        rows["height"] = heights.clip(lower=APART * (len(self.beside) + 1.5)) + self.spacing
        rows["group_height"] = LINE * (rows["group"].str.count("\n") + 1) + 0.05
        return rows

    @cached_property
    def _limits(self) -> tuple[float, float]:
        """Wide enough for every estimate, but not for the odd very wide interval."""
        if self.limits:
            return self.limits
        rows = pd.concat([self.rows, *self.beside])
        lower, upper = (rows.get(f"outer_{end}", rows[end]) for end in ("lower", "upper"))
        reach = (1.25 if len(rows) <= 60 else 0.25) * (upper - lower).median()
        fixed = [*(self.band or ()), *([] if self.null is None else [self.null])]
        low = min([max(lower.min(), rows["estimate"].min() - reach), *fixed])
        high = max([min(upper.max(), rows["estimate"].max() + reach), *fixed])
        margin = 0.05 * (high - low) or 1.0
        return low - margin, high + margin

    @cached_property
    def _axis_label(self) -> str:
        labels, axis, columns = self._widths
        return wrap(self.axis_label, axis + 2 * min(labels, sum(columns)), SIZE)

    @cached_property
    def _sides(self) -> list[str]:
        room = self._widths[1] / 2 + 0.5
        texts = (f"← {self.sides[0]}", f"{self.sides[1]} →") if self.sides else ()
        return [wrap(text, room, SIZE) for text in texts]

    @cached_property
    def _key(self) -> tuple[list[str], int, float]:
        """The marks' names, how many go side by side, and the height of them all."""
        if len(self.marks) == 1:
            return [], 0, 0.0
        names = [wrap(mark.name, style.WIDTH - 1, SIZE) for mark in self.marks]
        if sum(text_width(name, SIZE) + 0.55 for name in names) <= style.WIDTH:
            return names, len(names), 0.22
        return names, 1, 0.06 + sum(0.16 + LINE * name.count("\n") for name in names)

    @property
    def _above(self) -> float:
        return 0.14 + LINE * max(name.count("\n") + 1 for name in ["", *self.columns])

    @property
    def _below(self) -> float:
        sides = max((LINE * text.count("\n") + 0.17 for text in self._sides), default=0)
        return 0.42 + LINE * self._axis_label.count("\n") + sides + self._key[2]

    @style.house_style
    def _draw(self, rows: pd.DataFrame, alt: str) -> Figure:
        headed = _starts_group(rows)
        ends = (rows["height"] + rows["group_height"] * headed).cumsum().to_numpy() + self.headroom
        y, depth = ends - rows["height"].to_numpy() / 2, ends[-1] + 0.05
        label_width, axis_width, widths = self._widths
        left = MARGIN + label_width + GAP
        width = left + axis_width + sum(widths) + MARGIN
        figure = style.new_figure(width, self._above + depth + self._below, alt, constrained=False)
        axes = style.axes_at(figure, left, self._below, axis_width, depth)
        axes.set(ylim=(depth, 0), yticks=[])
        axes.spines["left"].set_visible(False)
        effect_axis(axes, *self._limits, is_ratio=self.is_ratio)

        def write(x: float, down: float, text: str, **options: object) -> None:
            options = {"size": SIZE, "va": "center", "transform": figure.dpi_scale_trans} | options
            figure.text(x, self._below + depth - down, text, options)

        write(MARGIN, -0.07, self.heading, weight="bold", va="bottom")
        for down, text, group in zip(y, rows["text"], rows["group"], strict=True):
            write(MARGIN + 0.1 * bool(group), down, text)
        for down, group in zip((ends - rows["height"])[headed], rows["group"][headed], strict=True):
            paper = {"color": "white", "pad": 0.4} if text_width(group) > left - GAP else None
            write(MARGIN, down, group, weight="bold", va="bottom", bbox=paper)
        edges = left + axis_width + np.cumsum(widths)
        for edge, (name, cells) in zip(edges, self.columns.items(), strict=True):
            write(edge, -0.07, name, weight="bold", ha="right", va="bottom")
            for down, row in zip(y, rows.index, strict=True):
                write(edge, down, cells[row], ha="right")
        rule = [MARGIN, width - MARGIN], [self._below + depth + 0.02] * 2
        figure.add_artist(Line2D(*rule, color=style.GREY, lw=0.6, transform=figure.dpi_scale_trans))

        write(left + axis_width / 2, depth + 0.24, self._axis_label, ha="center", va="top")
        under = depth + 0.41 + LINE * self._axis_label.count("\n")
        if self._sides:
            low, high = self._limits
            null = left + axis_width * ((self.null or 0) - low) / (high - low)
            room = [text_width(text, SIZE) + 0.12 for text in self._sides]
            null = min(max(null, room[0]), width - room[1])
            for text, shift, side in zip(
                self._sides, (-0.08, 0.08), ("right", "left"), strict=True
            ):
                write(null + shift, under, text, ha=side, va="top", color=style.GREY)
        self._plot(axes, rows, y)
        if len(self.marks) > 1:
            keys = [Line2D([], [], lw=0.9, **mark.options()) for mark in self.marks]
            names, across, _ = self._key
            place = {"loc": "lower center", "ncols": across, "borderaxespad": 0.1}
            style.legend(figure, keys, names, fontsize=SIZE, **place)
        return figure

    def _plot(self, axes: Axes, rows: pd.DataFrame, y: Floats) -> None:
        if self.band:
            axes.axvspan(*self.band, color=style.SHADE, lw=0, zorder=0)
        if self.null is not None:
            axes.axvline(self.null, color=style.GREY, lw=0.6, zorder=1)
        if "outer_lower" in rows:
            axes.hlines(
                y, rows["outer_lower"], rows["outer_upper"], color=style.TINT, lw=5, zorder=0
            )
        if self.decorate:
            self.decorate(axes, rows, y)
        top = y - APART * len(self.beside) / 2
        for kind, own in rows.groupby("mark"):
            self._intervals(axes, own, top[(rows["mark"] == kind).to_numpy()], own["mark"].iloc[0])
        for kind, table in enumerate(self.beside, 1):
            self._intervals(axes, table.iloc[rows.index], top + APART * kind, kind)

    def _intervals(self, axes: Axes, rows: pd.DataFrame, y: Floats, kind: int) -> None:
        (low, high), mark = self._limits, self.marks[kind]
        lower, upper = rows["lower"].clip(low, high), rows["upper"].clip(low, high)
        axes.hlines(y, lower, upper, color=mark.colour, lw=1)
        axes.plot(rows["estimate"], y, ls="", zorder=3, **mark.options())
        for end, arrow, cut in ((low, "<", rows["lower"] < low), (high, ">", rows["upper"] > high)):
            if cut.any():
                tips = np.full(cut.sum(), end), y[cut.to_numpy()]
                axes.plot(*tips, arrow, color=mark.colour, ms=3, clip_on=False)


def _starts_group(rows: pd.DataFrame) -> "pd.Series[bool]":
    return (rows["group"] != rows["group"].shift()) & (rows["group"] != "")


def _evenly(heights: "pd.Series[float]", room: float) -> "pd.Series[float]":
    """Each row's page, for as few pages as will do, all about equally long."""
    ends = heights.cumsum()
    total = float(ends.iloc[-1])
    return (ends - 1e-9) * float(np.ceil(total / room)) // total


def _by_group(heights: "pd.Series[float]", rows: pd.DataFrame, room: float) -> "pd.Series[float]":
    """Each row's page. Only a group that is longer than a page is broken."""
    pages, page, used = [], 0.0, 0.0
    for _, own in heights.groupby(_starts_group(rows).cumsum()):
        page, used = (page + 1, 0) if used + own.sum() > room else (page, used)
        pages.append(page + _evenly(own, room))
        page = pages[-1].iloc[-1]
        used += own[pages[-1] == page].sum()
    return pd.concat(pages)
