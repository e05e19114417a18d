"""Diagnostic accuracy in ROC space: the studies, and the pooled estimates with their regions."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.errors import listing
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import (
    STUDY_GREY,
    add_key,
    cells_of,
    figure_of,
    in_pages,
    names_of_tests,
    panels,
    require_fit,
)
from nmaplug.plots.fonts import text_width, wrap

AXIS_LABELS = ("1 − specificity", "Sensitivity")
TOGETHER = 6
"""Up to this many tests and thresholds share one panel. More get a panel a test."""
REGIONS_A_PANEL = 3
REGION_STYLES: dict[str, dict[str, Any]] = {
    "credible": {"lw": 1.0},
    "prediction": {"lw": 0.8, "ls": (0, (2, 2))},
}


def plot_roc(fit: AccuracyFit) -> Figure:
    """Pooled sensitivity and specificity with 95% credible and prediction regions."""
    require_fit(fit)
    return _together(fit) if len(fit.featured) <= TOGETHER else _by_test(fit, names_of_tests(fit))


def roc_pages(fit: AccuracyFit) -> list[Figure]:
    if len(fit.featured) <= TOGETHER:
        return [_together(fit)]
    return [_by_test(fit, tests) for tests in in_pages(names_of_tests(fit))]


def plot_thresholds(fit: AccuracyFit) -> Figure:
    """Each study's own sensitivity and specificity, joined across its thresholds."""
    require_fit(fit)
    return _studies(fit, names_of_tests(fit))


def threshold_pages(fit: AccuracyFit, tests: Sequence[str] | None = None) -> list[Figure]:
    return [_studies(fit, page) for page in in_pages(tests or names_of_tests(fit))]


def roc_space(axes: Axes) -> None:
    ticks = [0, 0.2, 0.4, 0.6, 0.8, 1]
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=ticks, yticks=ticks)
    axes.plot([0, 1], [0, 1], color=style.RULE, lw=0.6, zorder=0)


def pooled_points(fit: AccuracyFit) -> pd.DataFrame:
    """The featured cells, with their places `x` and `y`."""
    means = fit.accuracy["mean"].to_numpy()
    return cells_of(fit).assign(x=1 - means[1::2], y=means[::2]).query("featured")


def study_points(fit: AccuracyFit) -> pd.DataFrame:
    """The observed tables that have a place, `x` and `y`."""
    rows = fit.observed.assign(x=1 - fit.observed["specificity"], y=fit.observed["sensitivity"])
    return rows.dropna(subset=["x", "y"])


def join_thresholds(axes: Axes, tables: pd.DataFrame, **look: Any) -> None:
    """A line through the points of each study, from tables of one test."""
    joined = tables[tables["study"].duplicated(keep=False)]
    paths = [study[["x", "y"]].to_numpy() for _, study in joined.groupby("study")]
    axes.add_collection(LineCollection(paths, color=STUDY_GREY, zorder=1, **look))


def _mark(kind: int) -> dict[str, Any]:
    return {"color": style.COLOURS[kind], "marker": style.MARKERS[kind], "ls": ""}


def draw_estimates(axes: Axes, fit: AccuracyFit, pooled: pd.DataFrame) -> list[Line2D]:
    """Points with their regions. Returns the points, for a key."""
    points = []
    for kind, (label, x, y) in enumerate(pooled[["label", "x", "y"]].to_numpy()):
        colour = style.COLOURS[kind]
        for region, outline in fit.regions[fit.regions["label"] == label].groupby("region"):
            path = 1 - outline["specificity"], outline["sensitivity"]
            axes.plot(*path, color=colour, **REGION_STYLES[str(region)])
            if region == "credible":
                axes.fill(*path, color=colour, alpha=0.13, lw=0)
            elif len(pooled) > 1:  # In greyscale, only the marker says whose outline it is.
                axes.plot(*path, markevery=(0.1, 0.3), ms=3, mfc="white", mew=0.6, **_mark(kind))
        points += axes.plot(x, y, ms=6, mec="white", mew=0.6, zorder=4, **_mark(kind))
    return points


def region_key() -> dict[str, Artist]:
    return {
        f"95% {region} region": Line2D([], [], color=style.GREY, **options)
        for region, options in REGION_STYLES.items()
    }


def _roc_alt(pooled: pd.DataFrame) -> str:
    nearest = pooled.iloc[int((pooled["y"] - pooled["x"]).argmax())]
    return (
        "Pooled sensitivity against 1 minus specificity, with credible and prediction regions. "
        f"{nearest['name']} lies furthest above the diagonal, with a sensitivity of "
        f"{nearest['y']:.2f} and a specificity of {1 - nearest['x']:.2f}."
    )


@style.house_style
def _together(fit: AccuracyFit) -> Figure:
    pooled, side = pooled_points(fit), 2.5
    keys = region_key() | {"A study": Line2D([], [], marker="o", color=STUDY_GREY, ms=3, ls="")}
    names = [*(wrap(label, 2.5) for label in pooled["name"]), *keys]
    width = 0.5 + side + 0.6 + max(map(text_width, names))
    figure = figure_of(fit, width, side + 0.55, _roc_alt(pooled))
    axes = style.axes_at(figure, 0.5, 0.45, side, side)
    axes.set(xlabel=AXIS_LABELS[0], ylabel=AXIS_LABELS[1])
    roc_space(axes)
    studies = study_points(fit)
    for kind, label in enumerate(pooled["label"]):
        own, marker = studies[studies["label"] == label], style.MARKERS[kind]
        axes.scatter(
            own["x"], own["y"], 9, color=style.COLOURS[kind], alpha=0.4, marker=marker, lw=0
        )
    marks = [*draw_estimates(axes, fit, pooled), *keys.values()]
    style.legend(axes, marks, names, loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


@style.house_style
def _by_test(fit: AccuracyFit, tests: Sequence[str]) -> Figure:
    pooled, studies = pooled_points(fit), study_points(fit)
    alt = _roc_alt(pooled[pooled["test"].isin(tests)])
    figure, grid = panels(fit, tests, alt, AXIS_LABELS)
    for test, axes in zip(tests, grid, strict=True):
        roc_space(axes)
        own, others = pooled[pooled["test"] == test], pooled[pooled["test"] != test]
        tables = studies[studies["label"].isin(own["label"])]
        axes.scatter(tables["x"], tables["y"], 5, color=style.TINT, lw=0, zorder=0.5)
        axes.plot(others["x"], others["y"], "+", color=style.GREY, ms=3.5, mew=0.6, zorder=1)
        axes.plot(own["x"], own["y"], ".-", color=style.INK, ms=3, lw=0.6, zorder=3)
        shown = own.nlargest(REGIONS_A_PANEL, "studies").sort_index()
        points = draw_estimates(axes, fit, shown)
        if own["threshold"].notna().all():
            threshold_key(axes, points, shown)

    keys = region_key()
    keys["A study"] = Line2D([], [], marker="o", color=style.TINT, ms=2.5, mew=0, ls="")
    if len(pooled) > pooled["test"].nunique():
        keys["Thresholds"] = Line2D([], [], marker=".", color=style.INK, ms=3, lw=0.6)
    if pooled["test"].nunique() > 1:
        keys["Other tests"] = Line2D([], [], marker="+", color=style.GREY, ms=3.5, mew=0.6, ls="")
    add_key(figure, keys)
    return figure


def threshold_key(axes: Axes, marks: Sequence[Line2D], cells: pd.DataFrame) -> None:
    pairs = cells[["name", "test"]].to_numpy()
    names = [label.removeprefix(test).strip() for label, test in pairs]
    tight = {"handletextpad": 0.1, "labelspacing": 0.25, "borderaxespad": 0.1}
    style.legend(axes, marks, names, loc="lower right", fontsize=7.5, **tight)


@style.house_style
def _studies(fit: AccuracyFit, tests: Sequence[str]) -> Figure:
    alt = (
        f"Sensitivity against 1 minus specificity in each study of {listing(tests, most=4)}. "
        "Lines join the thresholds of one study."
    )
    figure, grid = panels(fit, tests, alt, AXIS_LABELS, has_key=False)
    observed, reported = study_points(fit), cells_of(fit).query("studies > 0")
    for test, axes in zip(tests, grid, strict=True):
        roc_space(axes)
        own, cells = observed[observed["test"] == test], reported[reported["test"] == test]
        join_thresholds(axes, own, lw=0.6)
        if len(cells) > TOGETHER:
            _shaded_points(axes, own)
            continue
        points, size = [], 4.5 if len(tests) <= 4 else 3.2
        for kind, label in enumerate(cells["label"]):
            at = own[own["label"] == label]
            points += axes.plot(at["x"], at["y"], ms=size, mec="white", mew=0.3, **_mark(kind))
        if cells["threshold"].notna().all():
            threshold_key(axes, points, cells)
    return figure


def _shaded_points(axes: Axes, tables: pd.DataFrame) -> None:
    """Too many thresholds for a marker each: shade them in five bands of about equal size."""
    thresholds = tables["threshold"].drop_duplicates()
    edges = thresholds.quantile([0, 0.2, 0.4, 0.6, 0.8, 1], interpolation="nearest").to_numpy()
    dots = axes.scatter(tables["x"], tables["y"], 14, tables["threshold"], lw=0.3, ec=style.INK)
    dots.set(cmap="cividis", norm=BoundaryNorm(edges, 256))
    key = axes.figure.colorbar(dots, axes.inset_axes((0.82, 0.05, 0.04, 0.4)), format="%g")
    key.ax.tick_params(labelsize=7, length=0)
    key.ax.yaxis.set_label_position("left")
    key.set_label("Threshold", size=7.5)
