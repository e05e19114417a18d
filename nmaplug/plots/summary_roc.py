"""The summary ROC curve of each test, among its studies."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import number
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import add_key, chosen_tests, in_pages, panels, require_fit
from nmaplug.plots.roc import (
    AXIS_LABELS,
    REGIONS_A_PANEL,
    draw_estimates,
    join_thresholds,
    pooled_points,
    region_key,
    roc_space,
    study_points,
    threshold_key,
)


def plot_summary_roc(fit: AccuracyFit, test: str | None = None) -> Figure:
    """The curve within the studies' range, with the pooled points and their regions."""
    require_fit(fit)
    if fit.summary_roc is None:
        raise InputError(
            "This fit has no summary ROC curve. That needs the curve model, or a test with one "
            "pooled estimate from two or more studies. Try plot_roc."
        )
    return _draw(fit, chosen_tests(test, tests_with_roc(fit)))


def tests_with_roc(fit: AccuracyFit) -> list[str]:
    return list(fit.summary_roc.lines["test"].unique()) if fit.summary_roc else []


def summary_roc_pages(fit: AccuracyFit) -> list[Figure]:
    return [_draw(fit, tests) for tests in in_pages(tests_with_roc(fit))]


@style.house_style
def _draw(fit: AccuracyFit, tests: Sequence[str]) -> Figure:
    assert fit.summary_roc
    areas = fit.summary_roc.parameters.query("parameter == 'auc'").set_index("test")["median"]
    alt = (
        "Summary ROC curve with the studies, and pooled points with their regions. The area under "
        f"the curve is {listing((f'{number(areas[t])} for {t}' for t in tests), most=4)}."
    )
    figure, grid = panels(fit, tests, alt, AXIS_LABELS)
    studies, pooled, keys = study_points(fit), pooled_points(fit), dict[str, Artist]()
    for test, axes in zip(tests, grid, strict=True):
        roc_space(axes)
        line, own, cells = (t[t["test"] == test] for t in (fit.summary_roc.lines, studies, pooled))
        x, people = 1 - line["specificity"], own[["tp", "fp", "fn", "tn"]].sum(axis=1)
        (keys["Summary curve"],) = axes.plot(x, line["mean"], color=style.INK, lw=1.2, zorder=3)
        keys["95% credible band"] = axes.fill_between(
            x, line["lower"], line["upper"], color=style.INK, alpha=0.1, lw=0
        )
        opacity = min(1.0, 7 / max(len(own), 1) ** 0.5)
        join_thresholds(axes, own, lw=0.4, alpha=opacity)
        largest = (90 if len(tests) <= 2 else 36 if len(tests) <= 6 else 16) * opacity**2
        sizes = (largest * people / people.max()).clip(lower=2)
        circles = axes.scatter(own["x"], own["y"], sizes, fc="none", ec=style.GREY, lw=0.5)
        circles.set(alpha=max(opacity, 0.3), rasterized=len(own) > 1000)

        shown = cells.nlargest(REGIONS_A_PANEL, "studies").sort_index()
        points = draw_estimates(axes, fit, shown)
        if shown["threshold"].notna().all():
            threshold_key(axes, points, shown)
        else:
            keys["Pooled"] = points[0]
    keys["A study"] = Line2D([], [], marker="o", color=style.GREY, mfc="none", mew=0.5, ls="")
    add_key(figure, keys | region_key())
    return figure
