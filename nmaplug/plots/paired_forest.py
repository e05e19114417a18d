"""Each 2×2 table with its sensitivity and specificity, side by side."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import brief, count, interval
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.plots import style
from nmaplug.plots.accuracy import (
    BANNER,
    cells_of,
    chosen_tests,
    figure_of,
    names_of_tests,
    proportions,
    require_fit,
)
from nmaplug.plots.fonts import text_width, wrap

SIZE, LINE, LEADING = 7, 0.113, 0.024
"""The size of the text in points; the height of a line and the space between rows, in inches."""
ABOVE, BELOW, MARGIN, GAP = 0.24, 0.26, 0.04, 0.1
COUNTS = ("tp", "fp", "fn", "tn")
LEAST_AXIS = 0.8
ROWS_A_PAGE = 48
TALLEST = 200
"""The height in inches past which a figure is too large to be drawn."""


def plot_paired_forest(
    fit: AccuracyFit, test: str | None = None, *, every_threshold: bool = False
) -> Figure:
    """The studies with exact 95% intervals, and the pooled estimates, of all tests or of one.

    A curve is shown at its featured thresholds, unless all fit on a page or are asked for.
    """
    require_fit(fit)
    rows = _rows(fit, cells_of(fit) if every_threshold else forest_cells(fit))
    rows = rows[rows["test"].isin(chosen_tests(test, names_of_tests(fit)))]
    if rows["height"].sum() > TALLEST:
        raise InputError(
            f"{len(rows):,} rows are too many for one figure. Name one test, or write the "
            "appendix, which continues the figure over pages."
        )
    return _draw(fit, rows)


def forest_cells(fit: AccuracyFit) -> pd.DataFrame:
    cells = cells_of(fit)
    return cells[cells["featured"] | (len(fit.observed) + 2 * len(cells) <= ROWS_A_PAGE)]


def paired_forest_pages(fit: AccuracyFit) -> list[Figure]:
    """Pages of about equal length. They break between groups, unless a group is long."""
    rows = _rows(fit, forest_cells(fit))
    room = style.PAGE_HEIGHT - ABOVE - BELOW - BANNER - 0.3
    total = rows["height"].sum()
    aim = min(room, total / math.ceil(total / room) + 0.6)
    # A heading stays with its first two rows, and the pooled estimate with the last two.
    groups = rows.groupby("label")
    may_break = (groups.cumcount() > 2) & (groups.cumcount(ascending=False) > 1)
    blocks = rows.groupby((may_break | (rows["kind"] == "heading")).cumsum())
    headings = rows[rows["kind"] == "heading"].set_index("label", drop=False)
    pages: list[list[pd.DataFrame]] = []
    used = math.inf
    for _, block in blocks:
        if used + block["height"].sum() > aim:
            pages.append([])
            used = 0
            if block["kind"].iloc[0] != "heading":
                again = headings.loc[[block["label"].iloc[0]]]
                pages[-1].append(again.assign(text=again["text"] + ", continued"))
        pages[-1].append(block)
        used += block["height"].sum()
    return [_draw(fit, pd.concat(page)) for page in pages]


def _count_widths(fit: AccuracyFit) -> list[float]:
    return [GAP + max(text_width(count(fit.observed[c].max()), SIZE), 0.15) for c in COUNTS]


def _estimate_widths(fit: AccuracyFit) -> list[float]:
    """For each measure, the room from the column before it to its axis."""
    texts = (proportions(fit.accuracy[fit.accuracy["measure"] == m]) for m in MEASURES)
    return [2 * GAP + max(text_width(text, SIZE) for text in own) for own in texts]


def _study_names(fit: AccuracyFit) -> "pd.Series[str]":
    """With a study's threshold, where the estimate is pooled over different ones."""
    rows = fit.observed
    is_pooled = rows.groupby("label")["threshold"].transform("nunique") > 1
    return rows["study"].mask(is_pooled, rows["study"] + ", at " + rows["threshold"].map(brief))


def _name_width(fit: AccuracyFit) -> float:
    """The same on every page: what the longest name needs, if that leaves room for the axes."""
    room = style.WIDTH - sum(_count_widths(fit) + _estimate_widths(fit)) - 2 * (LEAST_AXIS + GAP)
    longest = max(text_width(study, SIZE) for study in _study_names(fit).unique())
    return max(min(longest + 0.01, room), 0.5)


def _rows(fit: AccuracyFit, cells: pd.DataFrame) -> pd.DataFrame:
    """For each label a heading, its studies and its pooled estimate."""
    room = _name_width(fit)
    studies = fit.observed.assign(study=_study_names(fit))
    studies = studies[studies["label"].isin(cells["label"])]
    studies = studies.sort_values("study", key=lambda s: s.str.casefold(), kind="stable")
    accuracy = fit.accuracy[fit.accuracy["label"].isin(cells["label"])]
    studies = studies.assign(kind="study", text=[wrap(s, room, SIZE) for s in studies["study"]])
    cells = cells[["test", "label", "name"]]
    headings = cells.assign(kind="heading", text=[wrap(s, 2.4, SIZE) for s in cells["name"]])
    pooled = cells.assign(kind="pooled", text="Pooled")
    for measure in MEASURES:
        columns = [measure, f"{measure}_lower", f"{measure}_upper"]
        own = accuracy.loc[accuracy["measure"] == measure, ["mean", "lower", "upper"]]
        pooled[columns] = own.to_numpy()
        pooled[f"{measure}_text"] = proportions(own)
        studies[f"{measure}_text"] = [interval(*row) for row in studies[columns].to_numpy()]
    place = {label: k for k, label in enumerate(cells["label"])}
    rows = pd.concat([headings, studies, pooled])
    rows = rows.sort_values("label", key=lambda s: s.map(place), kind="stable", ignore_index=True)
    extra = LEADING + 0.05 * (rows["kind"] == "heading")
    return rows.assign(height=LINE * (rows["text"].str.count("\n") + 1) + extra)


@style.house_style
def _draw(fit: AccuracyFit, rows: pd.DataFrame) -> Figure:
    lines = rows["text"].str.count("\n") + 1
    rows = rows.assign(y=rows["height"].cumsum() - (LINE * lines + LEADING) / 2)
    depth = rows["height"].sum() + 0.05
    studies, estimated = rows[rows["kind"] == "study"], rows[rows["kind"] != "heading"]
    alt = (
        f"Paired forest plot of the sensitivity and specificity of "
        f"{listing(rows['name'].dropna().unique(), most=4)}: each study, and the pooled estimate."
    )
    figure = figure_of(fit, style.WIDTH, ABOVE + depth + BELOW, alt)

    def write(x: float, down: float, text: str, **options: object) -> None:
        options = {"size": SIZE, "va": "center", "transform": figure.dpi_scale_trans} | options
        figure.text(x, BELOW + depth - down, text, options)

    weights = {"heading": "bold", "study": "normal", "pooled": "bold"}
    write(MARGIN, -0.1, "Study", weight="bold")
    for kind, down, text in rows[["kind", "y", "text"]].to_numpy():
        colour = style.BLUE if kind == "pooled" else style.INK
        write(MARGIN + GAP * (kind != "heading"), down, text, weight=weights[kind], color=colour)
    edge = MARGIN + GAP + _name_width(fit)
    for name, width in zip(COUNTS, _count_widths(fit), strict=True):
        edge += width
        write(edge, -0.1, name.upper(), weight="bold", ha="right")
        for down, value in studies[["y", name]].to_numpy():
            write(edge, down, count(value), ha="right")

    widths = _estimate_widths(fit)
    axis_width = (style.WIDTH - MARGIN - edge - sum(widths)) / 2
    for measure, width in zip(MEASURES, widths, strict=True):
        values = estimated[["kind", "y", measure, f"{measure}_lower", f"{measure}_upper"]]
        write(edge + 1.5 * GAP, -0.1, f"{measure.capitalize()} (95% interval)", weight="bold")
        for kind, down, text in estimated[["kind", "y", f"{measure}_text"]].to_numpy():
            colour = style.BLUE if kind == "pooled" else style.INK
            write(edge + 1.5 * GAP, down, text, color=colour)
        axes = style.axes_at(figure, edge + width, BELOW, axis_width, depth)
        edge += width + axis_width
        axes.set(xlim=(-0.04, 1.04), ylim=(depth, 0), yticks=[])
        _plot(axes, values)
    rule = [MARGIN, style.WIDTH - MARGIN], [BELOW + depth] * 2
    figure.add_artist(Line2D(*rule, color=style.GREY, lw=0.6, transform=figure.dpi_scale_trans))
    return figure


def _plot(axes: Axes, values: pd.DataFrame) -> None:
    """`values` holds the kind of row, its position, the estimate and its two limits."""
    axes.spines["left"].set_visible(False)
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"], size=SIZE)
    axes.grid(axis="x")
    y, estimate, lower, upper = values[values["kind"] == "study"].iloc[:, 1:].to_numpy(float).T
    axes.hlines(y, lower, upper, color=style.INK, lw=0.7)
    axes.plot(estimate, y, "s", color=style.INK, ms=2.6)
    y, estimate, lower, upper = values[values["kind"] == "pooled"].iloc[:, 1:].to_numpy(float).T
    corners = [(lower, y), (estimate, y - 0.045), (upper, y), (estimate, y + 0.045)]
    axes.add_collection(
        PolyCollection(list(np.transpose(corners, (2, 0, 1))), color=style.BLUE, lw=0.4)
    )
