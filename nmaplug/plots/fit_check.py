"""Observed against pooled accuracy."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.errors import InputError, listing
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.verdicts import AccuracyVerdicts
from nmaplug.plots import style
from nmaplug.plots.accuracy import (
    add_key,
    chosen_tests,
    in_pages,
    names_of_tests,
    panels,
    require_fit,
)
from nmaplug.plots.roc import roc_space
from nmaplug.plots.rows import Mark

MARKS = (Mark("Sensitivity", marker="o"), Mark("Specificity", style.ORANGE, "s", filled=False))


def plot_fit_check(fit: AccuracyFit, test: str | None = None) -> Figure:
    """Each table's accuracy against the pooled value. A sound fit scatters about the diagonal."""
    require_fit(fit)
    if fit.check is None:
        raise InputError("This result was saved without a check of fit. Run the analysis again.")
    return _draw(fit, chosen_tests(test, names_of_tests(fit)))


def fit_check_pages(fit: AccuracyFit) -> list[Figure]:
    return [_draw(fit, tests) for tests in in_pages(names_of_tests(fit))]


@style.house_style
def _draw(fit: AccuracyFit, tests: Sequence[str]) -> Figure:
    assert fit.check
    failed = [test for test in AccuracyVerdicts(fit).misfit_tests if test in tests]
    alt = (
        "Each table's observed sensitivity and specificity against the pooled values, for "
        f"{listing(tests, most=4)}."
    ) + (f" Those of {listing(failed, most=4)} depart from the diagonal." if failed else "")
    titles = [test + " (misfit)" * (test in failed) for test in tests]
    figure, grid = panels(fit, titles, alt, ("Pooled", "Observed"), largest=(2.2, 2.2))
    for test, axes in zip(tests, grid, strict=True):
        roc_space(axes)
        rows = fit.check.residuals[fit.check.residuals["test"] == test]
        size = 3.4 if len(rows) <= 100 else 2.4 if len(rows) <= 500 else 1.4
        for measure, mark in zip(MEASURES, MARKS, strict=True):
            own = rows[rows["measure"] == measure]
            look = mark.options(ms=size, mew=0.5, alpha=0.75, ls="", rasterized=len(rows) > 1000)
            axes.plot(own["pooled"], own["observed"], **look)
        axes.plot([0, 1], [0, 1], color=style.INK, lw=0.6)
    add_key(figure, {mark.name: Line2D([], [], **mark.options(ls="")) for mark in MARKS})
    return figure
