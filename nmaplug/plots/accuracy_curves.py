"""Sensitivity and specificity against the threshold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import brief
from nmaplug.core.text import in_blocks
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.plots import style
from nmaplug.plots.accuracy import (
    STUDY_GREY,
    cells_of,
    chosen_tests,
    curved_tests,
    figure_of,
    require_fit,
)
from nmaplug.plots.fonts import wrap

TESTS_A_PAGE = 3
LOG_SCALE_FROM = 10
"""The ratio of the highest threshold to the lowest, if most lie towards the lowest."""
LEFT, GAP, UNDER, KEY = 0.5, 0.55, 0.42, 0.42


def plot_curves(fit: AccuracyFit, test: str | None = None) -> Figure:
    """Accuracy against the threshold, with the studies, of each test with a curve or of one."""
    require_fit(fit)
    if fit.curves is None:
        raise InputError(f"This figure needs the curve model, not the {fit.settings.model} model.")
    return _draw(fit, chosen_tests(test, curved_tests(fit)))


def accuracy_curve_pages(fit: AccuracyFit) -> list[Figure]:
    return [_draw(fit, tests) for tests in in_blocks(curved_tests(fit), TESTS_A_PAGE)]


@style.house_style
def _draw(fit: AccuracyFit, tests: Sequence[str]) -> Figure:
    assert fit.curves
    best = fit.curves.best_thresholds.set_index("test")
    places = (f"{brief(best['median'][test], 3)} for {test}" for test in tests)
    alt = (
        "Pooled sensitivity and specificity against the threshold, with the studies, and credible "
        f"and prediction bands. Their sum is highest at {listing(places, most=4)}."
    )
    titles = [wrap(test, style.WIDTH - LEFT - 0.2, 8.5, bold=True) for test in tests]
    width, height = (style.WIDTH - LEFT - GAP - 0.2) / 2, 1.9 if len(tests) == 1 else 1.3
    step = height + UNDER + 0.14 + 0.14 * max(title.count("\n") + 1 for title in titles)
    figure, keys = figure_of(fit, style.WIDTH, KEY + len(tests) * step, alt), dict[str, Artist]()
    for row, (test, title) in enumerate(zip(tests, titles, strict=True)):
        bottom = KEY + UNDER + (len(tests) - 1 - row) * step
        for column, measure in enumerate(MEASURES):
            axes = style.axes_at(figure, LEFT + column * (width + GAP), bottom, width, height)
            axes.set(ylim=(-0.03, 1.03), yticks=np.linspace(0, 1, 6), ylabel=measure.capitalize())
            axes.set_title("" if column else title, loc="left", y=1)
            keys |= _panel(axes, fit, test, measure)
    place = {"loc": "lower center", "ncols": 4 if len(keys) > 6 else 3, "borderaxespad": 0.1}
    style.legend(figure, [*keys.values()], [*keys], fontsize=7.5, **place)
    return figure


def _panel(axes: Axes, fit: AccuracyFit, test: str, measure: str) -> dict[str, Artist]:
    """Returns what it drew, under the names of the key."""
    assert fit.curves
    line, pooled = (
        rows[(rows["test"] == test) & (rows["measure"] == measure)]
        for rows in (fit.curves.lines, fit.accuracy)
    )
    x, keys = line["threshold"], dict[str, Artist]()
    (keys["Pooled"],) = axes.plot(x, line["mean"], color=style.BLUE, lw=1.5, zorder=4)
    keys["95% credible band"] = axes.fill_between(
        x, line["lower"], line["upper"], color=style.BLUE, alpha=0.25, lw=0, zorder=3
    )
    for end in ("predict_lower", "predict_upper"):
        (keys["95% prediction band"],) = axes.plot(
            x, line[end], color=style.BLUE, lw=0.8, ls=(0, (2, 2)), zorder=3
        )
    keys["A study"] = _studies(axes, fit.observed[fit.observed["test"] == test], measure)

    best = fit.curves.best_thresholds.set_index("test").loc[[test]].iloc[0]
    axes.axvspan(best["lower"], best["upper"], color=style.ORANGE, alpha=0.1, lw=0, zorder=0)
    keys["Best threshold (95% interval)"] = axes.axvline(
        best["median"], color=style.ORANGE, lw=0.9, ls=style.DASHES[3]
    )
    marked = pooled[pooled["label"].isin(fit.featured)]
    is_outside = marked["label"].isin(cells_of(fit).query("extrapolated")["label"])
    is_asked = any(name == test for name, _ in fit.settings.thresholds_asked)
    for name, rows, face in (
        (
            "Threshold asked for" if is_asked else "Tabulated threshold",
            marked[~is_outside],
            style.INK,
        ),
        ("Extrapolated", marked[is_outside], "white"),
    ):
        if len(rows):
            at = rows["threshold"]
            axes.vlines(at, rows["lower"], rows["upper"], color=style.INK, lw=0.9, zorder=5)
            (keys[name],) = axes.plot(at, rows["mean"], "D", color=style.INK, mfc=face, zorder=6)
    _threshold_axis(axes, pooled["threshold"])
    return keys


def _studies(axes: Axes, tables: pd.DataFrame, measure: str) -> Artist:
    tables = tables.dropna(subset=measure)
    paths = [own[["threshold", measure]].to_numpy() for _, own in tables.groupby("study")]
    opacity, is_crowded = min(1.0, 6 / max(len(paths), 1) ** 0.5), len(tables) > 1000
    look: dict[str, Any] = {"alpha": opacity, "zorder": 2, "rasterized": is_crowded}
    axes.add_collection(LineCollection(paths, color=STUDY_GREY, lw=0.45, **look))
    size = 1.2 if is_crowded else 2.2 if len(tables) > 60 else 3.2
    return axes.plot(
        tables["threshold"], tables[measure], "o", color=style.GREY, ms=size, mew=0, **look
    )[0]


def _threshold_axis(axes: Axes, thresholds: "pd.Series[float]") -> None:
    low, high = thresholds.min(), thresholds.max()
    is_log = low > 0 and high / low >= LOG_SCALE_FROM and thresholds.median() < 0.4 * high
    if is_log:
        axes.set_xscale("log")
        axes.minorticks_off()
        locator = LogLocator(subs=(1, 2, 5) if high / low < 200 else (1,), numticks=6)
        ticks, margin = locator.tick_values(low, high), (high / low) ** 0.03
        limits = low / margin, high * margin
    else:
        is_whole = bool((thresholds % 1 == 0).all())
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10], integer=is_whole).tick_values(low, high)
        limits = low - 0.03 * (high - low), high + 0.03 * (high - low)
    shown = [round(tick, 12) for tick in ticks if limits[0] <= tick <= limits[1]]
    axes.set_xticks(shown, [brief(tick, 6) for tick in shown])
    axes.set(xlim=limits, xlabel="Threshold" + " (log scale)" * bool(is_log))
