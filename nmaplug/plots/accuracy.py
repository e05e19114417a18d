"""What the figures of diagnostic accuracy share."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmaplug.core.errors import InputError
from nmaplug.core.numbers import proportion
from nmaplug.core.text import in_blocks, plural
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.fonts import wrap

BANNER = 0.22
"""The height, in inches, that a figure gains for the warning that sampling did not converge."""

PANELS_A_PAGE = 12
LEVELS = {"study": "between studies", "study_test": "between tests", "table": "between tables"}


def require_fit(fit: object) -> None:
    if not isinstance(fit, AccuracyFit):
        raise InputError(f"This figure needs the result of fit_dta, not a {type(fit).__name__}.")


def figure_of(fit: AccuracyFit, width: float, height: float, alt: str) -> Figure:
    """An empty figure for `style.axes_at`, with a warning on top if sampling did not converge."""
    if fit.converged:
        return style.new_figure(width, height, alt, constrained=False)
    warning = "Not converged: do not rely on these estimates."
    figure = style.new_figure(width, height + BANNER, f"{warning} {alt}", constrained=False)
    middle = 1 - BANNER / 2 / (height + BANNER)
    figure.text(0.5, middle, warning, ha="center", va="center", color=style.ORANGE, weight="bold")
    return figure


def panels(
    fit: AccuracyFit, titles: Sequence[str], alt: str, labels: tuple[str, str], below: float = 0.0
) -> tuple[Figure, list[Axes]]:
    """A grid of square panels with a shared vertical axis, and `below` inches left for a key."""
    count = len(titles)
    columns = 2 if count == 4 else min(count, 3 if count <= 6 else 4)
    rows = math.ceil(count / columns)
    left, gap, under = 0.5, 0.24, 0.45
    side = min((style.WIDTH - left - 0.12 - gap * (columns - 1)) / columns, 3.8)
    texts = [wrap(title, side / 1.1, 8.5) for title in titles]
    step = side + under + 0.12 + 0.14 * max(text.count("\n") + 1 for text in texts)
    width = left + columns * (side + gap) - gap + 0.12
    figure = figure_of(fit, width, rows * step + below, alt)

    made = []
    for place, text in enumerate(texts):
        row, column = divmod(place, columns)
        bottom = below + under + (rows - 1 - row) * step
        axes = style.axes_at(figure, left + column * (side + gap), bottom, side, side)
        axes.set(title=text, xlabel=labels[0], ylabel="" if column else labels[1])
        axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.2, 0.4, 0.6, 0.8, 1])
        axes.tick_params(labelleft=not column, labelsize=7 if columns > 2 else 8)
        made.append(axes)
    return figure, made


def in_pages(tests: Sequence[str]) -> list[Sequence[str]]:
    """Split tests into pages of about equal length."""
    return in_blocks(tests, PANELS_A_PAGE)


def proportions(rows: pd.DataFrame) -> list[str]:
    """Posterior means of proportions with their intervals, as text."""
    values = rows[["mean", "lower", "upper"]].to_numpy()
    return [proportion(mean, lower, upper) for mean, lower, upper in values]


def names_of_tests(fit: AccuracyFit) -> list[str]:
    return list(fit.tests["test"].unique())


def parameter_names(fit: AccuracyFit) -> list[str]:
    """Each parameter in words, in the order of `fit.diagnostics`."""
    names = [f"{label}, {m}" for label, m in fit.accuracy[["label", "measure"]].to_numpy()]
    for level, measure, test in fit.variance[["level", "measure", "test"]].fillna("").to_numpy():
        name = "Correlation" if measure == "correlation" else f"SD {LEVELS[level]}, {measure}"
        names.append(f"{name}, {test}" if test else name)
    return names


def network_of_tests(
    fit: AccuracyFit,
) -> tuple[list[str], list[float], list[tuple[int, int, int]], str]:
    """The arguments of `draw_network`. An edge is a pair that some study gave the same people."""
    tests, links = fit.tests, fit.links
    place = {label: k for k, label in enumerate(tests["label"])}
    ends = links["label1"].map(place), links["label2"].map(place)
    busiest = tests.iloc[int(tests["studies"].argmax())]
    alt = (
        f"Network graph of {plural(len(tests), 'test and threshold', 'tests and thresholds')}, "
        f"with {plural(len(links), 'pair')} studied together. None is in more studies than "
        f"{busiest['label']}, with {busiest['studies']}."
    )
    return list(place), list(tests["studies"]), list(zip(*ends, links["studies"], strict=True)), alt
