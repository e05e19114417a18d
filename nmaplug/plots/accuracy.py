"""What the figures of diagnostic accuracy share."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, TypeVar

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import proportion
from nmaplug.core.text import in_blocks, plural
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.verdicts import AccuracyVerdicts
from nmaplug.plots import style
from nmaplug.plots.fonts import text_width, wrap

BANNER = 0.22
"""The height, in inches, that a figure gains for the warning that a fit cannot be relied on."""

PANELS_A_PAGE = 12
KEY_WIDTH, KEY_HEIGHT = 1.6, 0.36
"""In inches: a key stands beside one or two panels, and below more."""

LEVELS = {"study": "between studies", "study_test": "between tests", "table": "between tables"}
ROLES = {
    "shape": "Shape of the curve",
    "spread": "Spread of thresholds",
    "slope": "Slope",
    "sd_slope": "SD of log slopes",
}
MOST_NODES = 30
EXTRAPOLATED = " (extrapolated)"
STUDY_GREY = "#9aa5b1"

Item = TypeVar("Item")


def require_fit(fit: object) -> None:
    if not isinstance(fit, AccuracyFit):
        raise InputError(f"This figure needs the result of fit_dta, not a {type(fit).__name__}.")


def warning_of(fit: AccuracyFit) -> str:
    """Why the estimates cannot be relied on, or nothing if they can."""
    is_misfit = bool(AccuracyVerdicts(fit).misfit_tests)
    faults = ["not converged"] * (not fit.converged) + ["the model does not fit"] * is_misfit
    return f"{', and '.join(faults).capitalize()}: do not rely on these estimates." * bool(faults)


def figure_of(fit: AccuracyFit, width: float, height: float, alt: str) -> Figure:
    """An empty figure for `style.axes_at`, with any warning on top."""
    if not (warning := warning_of(fit)):
        return style.new_figure(width, height, alt, constrained=False)
    figure = style.new_figure(width, height + BANNER, f"{warning} {alt}", constrained=False)
    middle = 1 - BANNER / 2 / (height + BANNER)
    size = min(8, 8 * (width - 0.1) / text_width(warning, 8, bold=True))
    look = {"ha": "center", "va": "center", "color": style.ORANGE, "weight": "bold", "size": size}
    figure.text(0.5, middle, warning, look)
    return figure


def panels(
    fit: AccuracyFit,
    titles: Sequence[str],
    alt: str,
    labels: tuple[str, str],
    *,
    has_key: bool = True,
    largest: tuple[float, float] = (2.6, 2.6),
) -> tuple[Figure, list[Axes]]:
    """A grid of panels with a shared vertical axis, and room for `add_key`.

    Panels are at most `largest` inches across and up, and never taller than they are wide.
    """
    count = len(titles)
    columns = 3 if count in (5, 6) else min(count, 4)
    rows = math.ceil(count / columns)
    left, gap, under = 0.5, 0.24, 0.42
    right, below = (KEY_WIDTH * has_key, 0) if count <= 2 else (0, KEY_HEIGHT * has_key)
    across = min((style.WIDTH - left - right - 0.12 - gap * (columns - 1)) / columns, largest[0])
    up = min(across, largest[1])
    texts = [wrap(title, across / 1.1, 8.5) for title in titles]
    step = up + under + 0.12 + 0.14 * max(text.count("\n") + 1 for text in texts)
    width = left + columns * (across + gap) - gap + 0.12 + right
    figure = figure_of(fit, width, rows * step + below, alt)

    made = []
    for place, text in enumerate(texts):
        row, column = divmod(place, columns)
        bottom = below + under + (rows - 1 - row) * step
        axes = style.axes_at(figure, left + column * (across + gap), bottom, across, up)
        axes.set(xlabel=labels[0], ylabel="" if column else labels[1])
        axes.set_title(text, y=1)  # With a place given, matplotlib need not measure the ticks.
        axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.2, 0.4, 0.6, 0.8, 1])
        axes.tick_params(labelleft=not column, labelsize=7 if columns > 2 else 8)
        made.append(axes)
    return figure, made


def add_key(figure: Figure, keys: Mapping[str, Artist]) -> None:
    """Fill the room that `panels` left."""
    place: dict[str, Any] = {"loc": "lower center", "ncols": 3 if len(keys) > 5 else len(keys)}
    if len(figure.axes) <= 2:
        corner = figure.get_figwidth() - KEY_WIDTH, figure.axes[0].bbox.y1 / figure.dpi
        place = {"loc": "upper left", "bbox_to_anchor": corner}
        place["bbox_transform"] = figure.dpi_scale_trans
    style.legend(figure, [*keys.values()], [*keys], fontsize=7.5, borderaxespad=0.1, **place)


def in_pages(tests: Sequence[Item]) -> list[Sequence[Item]]:
    """Split tests into pages of about equal length."""
    return in_blocks(tests, PANELS_A_PAGE)


def proportions(rows: pd.DataFrame) -> list[str]:
    """Posterior means of proportions with their intervals, as text."""
    values = rows[["mean", "lower", "upper"]].to_numpy()
    return [proportion(mean, lower, upper) for mean, lower, upper in values]


def names_of_tests(fit: AccuracyFit) -> list[str]:
    return list(fit.tests["test"].unique())


def chosen_tests(test: str | None, among: Sequence[str]) -> Sequence[str]:
    """The test that the user names, or else all."""
    if test is not None and test not in among:
        raise InputError(f"test must be {listing(among, 'or', most=20)}, not {test!r}.")
    return among if test is None else [test]


def curved_tests(fit: AccuracyFit) -> list[str]:
    return list(fit.curves.best_thresholds["test"]) if fit.curves else []


def cells_of(fit: AccuracyFit) -> pd.DataFrame:
    """`fit.tests` with `featured`, and the `name` to show, which marks an extrapolation."""
    tests = fit.tests.assign(extrapolated=fit.tests.get("extrapolated", False))
    return tests.assign(
        name=tests["label"].mask(tests["extrapolated"], tests["label"] + EXTRAPOLATED),
        featured=tests["label"].isin(fit.featured),
    )


def shown_names(fit: AccuracyFit) -> dict[str, str]:
    return dict(cells_of(fit)[["label", "name"]].to_numpy())


def parameter_names(fit: AccuracyFit) -> list[str]:
    """Each parameter in words, in the order of `fit.diagnostics`."""
    shown = shown_names(fit)
    names = {f"{m}[{label}]": f"{shown[label]}, {m}" for label in fit.featured for m in MEASURES}
    components = fit.variance[["parameter", "level", "measure", "test"]].fillna("")
    for parameter, level, measure, test in components.to_numpy():
        is_rho = measure == "correlation"
        name = f"Correlation {LEVELS[level]}" if is_rho else f"SD {LEVELS[level]}, {measure}"
        names[parameter] = f"{name}, {test}" if test else name
    for test in ["", *names_of_tests(fit)]:
        key, end = (f"[{test}]", f", {test}") if test else ("", "")
        for role, name in ROLES.items():
            names |= {f"{role}_{m}{key}": f"{name}, {m}{end}" for m in MEASURES}
    return [names[parameter] for parameter in fit.diagnostics["parameter"]]


def head_to_head(fit: AccuracyFit) -> dict[tuple[str, str], list[str]]:
    """The studies of each pair of tests that has any."""
    studies = {str(t): set(own) for t, own in fit.observed.groupby("test")["study"]}
    pairs = combinations(names_of_tests(fit), 2)
    return {(a, b): sorted(both) for a, b in pairs if (both := studies[a] & studies[b])}


def joins_thresholds(fit: AccuracyFit) -> bool:
    """Whether the graph has a node for each threshold, and not only for each test."""
    return fit.curves is None and len(fit.tests) <= MOST_NODES


def network_of_tests(
    fit: AccuracyFit,
) -> tuple[list[str], list[float], list[tuple[int, int, int]], str]:
    """The arguments of `draw_network`. An edge is a pair that some study gave the same people."""
    if joins_thresholds(fit):
        sizes = dict(fit.tests[["label", "studies"]].to_numpy())
        links = {(a, b): n for a, b, n in fit.links[["label1", "label2", "studies"]].to_numpy()}
    else:
        sizes = fit.observed.groupby("test", sort=False)["study"].nunique().to_dict()
        links = {pair: len(studies) for pair, studies in head_to_head(fit).items()}
    place, tests = {name: k for k, name in enumerate(sizes)}, len(names_of_tests(fit))
    busiest = max(sizes, key=sizes.__getitem__)
    alt = (
        f"{'Network graph' if tests > 1 else 'Graph'} of {plural(tests, 'test')}"
        f"{f' at {len(sizes)} thresholds' * (len(sizes) > tests)}, with "
        f"{plural(len(links), 'pair')} studied together. None is in more studies than "
        f"{busiest}, with {sizes[busiest]}."
    )
    edges = [(place[a], place[b], studies) for (a, b), studies in links.items()]
    return list(place), list(sizes.values()), edges, alt
