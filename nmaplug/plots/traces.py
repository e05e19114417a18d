"""Trace plots of the chains."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import count
from nmaplug.core.text import plural
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import figure_of, parameter_names, require_fit
from nmaplug.plots.fonts import wrap

MOST_TRACES, POINTS, COLUMNS = 15, 250, 3


def plot_traces(fit: AccuracyFit, parameters: Sequence[str] | None = None) -> Figure:
    """The chains of the named parameters, or of the 15 with the smallest effective sample size."""
    require_fit(fit)
    known = list(fit.diagnostics["parameter"])
    if parameters is None:
        return slowest_traces(fit, MOST_TRACES)
    wanted = [parameters] if isinstance(parameters, str) else list(parameters)
    if not wanted or not set(wanted) <= set(known):
        raise InputError(f"parameters must be among {listing(known, most=20)}, not {wanted}.")
    return _draw(fit, [known.index(name) for name in wanted])


def slowest_traces(fit: AccuracyFit, most: int) -> Figure:
    return _draw(fit, sorted(fit.diagnostics.nsmallest(most, "ess_bulk").index))


@style.house_style
def _draw(fit: AccuracyFit, chosen: list[int]) -> Figure:
    names, (chains, draws, _) = parameter_names(fit), fit.draws.shape
    across, gutter, height = style.WIDTH / COLUMNS, 0.45, 0.75
    titles = [wrap(names[i], across - gutter - 0.1, 7.5) for i in chosen]
    step = height + 0.2 + 0.125 * max(title.count("\n") + 1 for title in titles)
    rows, columns = math.ceil(len(chosen) / COLUMNS), min(len(chosen), COLUMNS)
    alt = (
        f"Traces of {chains} chains for {plural(len(chosen), 'parameter')}. The largest R-hat "
        f"among them is {fit.diagnostics['rhat'].to_numpy()[chosen].max():.3f}."
    )
    figure = figure_of(fit, columns * across, rows * step + 0.35, alt)

    shown = np.arange(0, draws, math.ceil(draws / POINTS))
    for place, (parameter, title) in enumerate(zip(chosen, titles, strict=True)):
        row, column = divmod(place, COLUMNS)
        corner = column * across + gutter, 0.42 + (rows - 1 - row) * step
        axes = style.axes_at(figure, *corner, across - gutter - 0.2, height)
        axes.plot(shown * fit.sampling.thin, fit.draws[:, shown, parameter].T, lw=0.35, alpha=0.8)
        axes.set_title(title, size=7.5, weight="normal", loc="left", pad=3, y=1)
        axes.set_xlim(0, fit.sampling.iterations)
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        lowest = place + COLUMNS >= len(chosen)
        ticks = [0, fit.sampling.iterations] if lowest else []
        axes.set_xticks(ticks, [count(tick) for tick in ticks])
        axes.set_xlabel("Iteration" if lowest else "", size=7.5)
        axes.tick_params(labelsize=7)
    return figure
