"""Deeks' funnel plot."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import brief, p_equals
from nmaplug.dta import AccuracyFit
from nmaplug.dta.asymmetry import FEWEST_STUDIES
from nmaplug.plots import style
from nmaplug.plots.accuracy import chosen_tests, in_pages, panels, require_fit
from nmaplug.plots.effects import effect_axis


def plot_deeks(fit: AccuracyFit, test: str | None = None) -> Figure:
    """Each study's diagnostic odds ratio against its effective size, with the regression line."""
    require_fit(fit)
    if fit.asymmetry is None:
        raise InputError(f"Deeks' test needs {FEWEST_STUDIES} studies of a test, of unequal sizes.")
    return _draw(fit, chosen_tests(test, list(fit.asymmetry.tests["test"])))


def deeks_pages(fit: AccuracyFit) -> list[Figure]:
    tests = list(fit.asymmetry.tests["test"]) if fit.asymmetry else []
    return [_draw(fit, page) for page in in_pages(tests)]


@style.house_style
def _draw(fit: AccuracyFit, tests: Sequence[str]) -> Figure:
    assert fit.asymmetry
    lines, points = fit.asymmetry.tests.set_index("test"), fit.asymmetry.points
    titles = [f"{test} ({p_equals(lines['p_value'][test])})" for test in tests]
    alt = f"Deeks' funnel plot, with the smallest studies at the bottom: {listing(titles, most=4)}."
    labels = "Diagnostic odds ratio", "1 / √(effective size)"
    figure, grid = panels(fit, titles, alt, labels, has_key=False, largest=(3.6, 1.6))
    depth = 1.08 * points["effective_size"].min() ** -0.5
    steps = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, depth)
    ticks = [round(tick, 12) for tick in steps if tick <= depth]
    for test, axes in zip(tests, grid, strict=True):
        own = points[points["test"] == test]
        x, y = own["log_dor"].to_numpy(), own["effective_size"].to_numpy() ** -0.5
        axes.plot(x, y, "o", color=style.BLUE, ms=3.4 if len(own) <= 60 else 2, mew=0, alpha=0.8)
        ends = np.array([0, y.max()])
        line = lines["intercept"][test] + lines["slope"][test] * ends
        axes.plot(line, ends, color=style.INK, lw=0.9, ls=style.DASHES[1])
        effect_axis(axes, min(x.min(), 0) - 0.3, max(x.max(), line[0], 0) + 0.5, is_ratio=True)
        axes.set_yticks(ticks, [brief(tick) for tick in ticks])
        axes.set_ylim(depth, 0)
    return figure
