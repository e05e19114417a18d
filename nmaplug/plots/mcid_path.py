"""The hierarchy as the MCID changes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import brief
from nmaplug.plots import style
from nmaplug.plots.effects import effect_axis
from nmaplug.plots.fonts import text_width, wrap
from nmaplug.ranking.parts import McidPath
from nmaplug.ranking.result import Ranking

NAMED = 6
"""How many treatments get a line style of their own."""

MOST_FAINT = 25
NO_HIERARCHY, ANOTHER = "No hierarchy", "Another treatment"


@style.house_style
def plot_mcid_path(ranking: Ranking) -> Figure:
    """Who leads at each MCID, above each treatment's share of ability."""
    path, measure = ranking.mcid_path, ranking.trials.measure
    if path is None:
        raise InputError("There is no MCID path to draw. It needs an MCID, and robustness=True.")
    shares, ranks = by_interval(path, "share"), by_interval(path, "rank")
    chosen = measure.to_analysis(path.chosen)
    starts = measure.to_analysis(shares.index.to_numpy())
    edges = np.append(starts, 1.06 * max(starts[-1], chosen) or 1.0)
    leads, named = ranks == 1, _named(shares, ranks, edges, chosen)

    bands = [(name, leads[name], style.COLOURS[k]) for k, name in enumerate(named)]
    bands += [
        (ANOTHER, leads.drop(columns=named).any(axis=1), style.GREY),
        (NO_HIERARCHY, ~leads.any(axis=1), style.RULE),
    ]
    bands = [(wrap(name, 1.6), on, colour) for name, on, colour in bands if on.any()]
    step = 0.05 + 0.13 * max(name.count("\n") + 1 for name, _, _ in bands)
    left = max(0.6, 0.12 + max(text_width(name) for name, _, _ in bands))
    labels = [wrap(name, 2.6) for name in named]
    across = 3 if max(map(text_width, labels), default=0) < 1.5 else 2
    tallest = max((label.count("\n") for label in labels), default=0)
    below = 0.55 + (0.17 + 0.13 * tallest) * np.ceil((len(labels) + 1) / across)
    width, strip = style.WIDTH - left - 0.15, step * len(bands)

    alt = (
        f"Step plot of the treatments' shares of ability for MCIDs from {brief(measure.null)} to "
        f"{brief(shares.index[-1])}. First place goes, at one MCID or another, to "
        f"{listing(leads.columns[leads.any()], most=6) or 'no treatment'}."
    )
    figure = style.new_figure(style.WIDTH, below + 2.0 + strip, alt, constrained=False)
    top = style.axes_at(figure, left, below + 1.8, width, strip)
    for row, (_, on, colour) in enumerate(bands):
        top.broken_barh(_stretches(on, edges), (row - 0.05 / step, 0.1 / step), color=colour, lw=0)
    top.set(xlim=edges[[0, -1]], ylim=(len(bands) - 0.5, -0.5), xticks=[])
    top.set_yticks(range(len(bands)), [name for name, _, _ in bands])
    top.tick_params(length=0)
    top.spines[:].set_visible(False)
    top.grid(axis="y")
    top.set_title("First place", loc="left", pad=3)

    axes = style.axes_at(figure, left, below, width, 1.5)
    keys = _draw_shares(axes, shares, edges, named)
    effect_axis(axes, edges[0], edges[-1], is_ratio=measure.is_ratio)
    axes.set_xlabel(f"MCID ({measure.name})")
    axes.set_title("Share of ability", loc="left", pad=4)
    for panel in (top, axes):
        panel.axvline(chosen, color=style.INK, lw=0.7, ls=(0, (2, 2)), zorder=0.5)
    labels += ["Other treatments"] * (len(keys) - len(labels))
    style.legend(figure, keys, labels, loc="lower center", ncols=across, handlelength=3)
    return figure


def by_interval(path: McidPath, column: str) -> pd.DataFrame:
    """A column of the path as floats, with a row for each `mcid_from` and a column a treatment."""
    rows = path.intervals
    interval, starts = pd.factorize(rows["mcid_from"])
    treatment, names = pd.factorize(rows["treatment"])
    values = np.full((len(starts), len(names)), np.nan)
    values[interval, treatment] = rows[column].to_numpy(np.float64, na_value=np.nan)
    return pd.DataFrame(values, index=starts, columns=names)


def _named(shares: pd.DataFrame, ranks: pd.DataFrame, edges: Floats, chosen: float) -> list[str]:
    """The best three at the chosen MCID, those that lead for longest, and then the next best."""
    here = ranks.iloc[np.searchsorted(edges, chosen, side="right") - 1].dropna()
    order = list(here.sort_values(kind="stable").index)
    reign = (ranks == 1).mul(np.diff(edges), axis=0).sum()
    leaders = reign[reign > 0].sort_values(ascending=False, kind="stable").index
    ranked = shares.columns[shares.notna().any()]
    return list(dict.fromkeys([*order[:3], *leaders, *order, *ranked]))[:NAMED]


def _stretches(on: "pd.Series[bool]", edges: Floats) -> list[tuple[float, float]]:
    """The start and length of each run of intervals that are `on`."""
    runs = edges[np.flatnonzero(np.diff(on.to_numpy(), prepend=False, append=False))]
    return [(start, end - start) for start, end in runs.reshape(-1, 2)]


def _draw_shares(axes: Axes, shares: pd.DataFrame, edges: Floats, named: list[str]) -> list[Line2D]:
    x = np.repeat(edges, 2)[1:-1]
    keys = []
    for k, name in enumerate(named):
        look: dict[str, Any] = {
            "color": style.COLOURS[k],
            "marker": style.MARKERS[k],
            "ms": 4.2,
            "mew": 0,
        }
        y = np.repeat(shares[name].to_numpy(), 2)
        axes.plot(x, y, color=style.COLOURS[k], zorder=3 - k / 10)
        # Markers, staggered between treatments, tell the lines apart without colour.
        at = edges[-1] * (np.arange(6) + (k + 0.5) / NAMED) / 6
        axes.plot(at, shares[name].iloc[np.searchsorted(edges, at) - 1], ls="", zorder=4, **look)
        keys.append(Line2D([], [], **look))
    others = shares.drop(columns=named).dropna(axis=1, how="all")
    if 0 < others.shape[1] <= MOST_FAINT:
        faint = np.repeat(others.to_numpy(), 2, axis=0)
        keys.append(axes.plot(x, faint, color=style.RULE, lw=0.6, zorder=1)[0])
    axes.set_ylim(0, None if keys else 1)
    axes.yaxis.set_major_formatter(lambda share, _: f"{brief(100 * share)}%")
    return keys
