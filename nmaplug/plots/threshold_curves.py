"""Pooled accuracy along the thresholds, with and without the constraint."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import add_key, in_pages, panels

LEAST_THRESHOLDS = 3


def _other_fit(fit: AccuracyFit) -> pd.DataFrame:
    return fit.companions[fit.companions["analysis"].isin(["constrained", "unconstrained"])]


def laddered_tests(fit: AccuracyFit) -> list[str]:
    """Those that were fitted both ways, and have enough thresholds for a curve."""
    thresholds = _other_fit(fit).groupby("test")["threshold"].nunique()
    return list(thresholds.index[thresholds >= LEAST_THRESHOLDS])


def curve_pages(fit: AccuracyFit) -> list[Figure]:
    other = _other_fit(fit)
    bound, free = (fit.accuracy, other) if fit.settings.constrained else (other, fit.accuracy)
    return [_draw(fit, page, bound, free) for page in in_pages(laddered_tests(fit))]


@style.house_style
def _draw(
    fit: AccuracyFit, tests: Sequence[str], bound: pd.DataFrame, free: pd.DataFrame
) -> Figure:
    alt = "Pooled sensitivity and specificity by threshold, with and without the constraint."
    figure, grid = panels(fit, tests, alt, ("Threshold", "Pooled accuracy"))
    keys: dict[str, Line2D] = {}
    for test, axes in zip(tests, grid, strict=True):
        for kind, measure in enumerate(("sensitivity", "specificity")):
            line, points = (
                t[(t["test"] == test) & (t["measure"] == measure)] for t in (bound, free)
            )
            colour, x = style.COLOURS[kind], line["threshold"]
            axes.fill_between(x, line["lower"], line["upper"], color=colour, alpha=0.15, lw=0)
            (keys[f"{measure.capitalize()}, ordered"],) = axes.plot(
                x, line["mean"], color=colour, ls=style.DASHES[kind]
            )
            (keys[f"{measure.capitalize()}, free"],) = axes.plot(
                x, points["mean"], style.MARKERS[kind], color=colour, mfc="white", ms=3, mew=0.7
            )
        whole = bool((x % 1 == 0).all())
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole))
    add_key(figure, keys)
    return figure
