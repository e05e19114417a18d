"""The bubble plot of a meta-regression."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmaplug.core.errors import InputError, listing
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.effects import effect_ticks
from nmaplug.plots.fonts import wrap

WIDTH, HEIGHT = 5.4, 2.7
LARGEST_BUBBLE = 130


@style.house_style
def plot_regression(result: Network, covariate: str | None = None) -> Figure:
    """Study effects against the reference along a covariate, by default the first, with the fit.

    Each effect is moved to the average treatment and to the other covariates' usual values. The
    area of a bubble follows its weight.
    """
    regression, scale = result.regression, result.scale
    if regression is None:
        raise InputError("There is no regression to draw. Name its covariates with regress.")
    names = list(regression.tests["covariate"])
    name = result.trials.covariate_named(covariate or names[0])
    if name not in names:
        raise InputError(f"The regression is on {listing(names)}, and not on {name}.")
    points, line = (
        rows[rows["covariate"] == name] for rows in (regression.points, regression.lines)
    )

    alt = f"Bubble plot of the {scale.measure.name} against {result.reference}, along {name}."
    figure = style.new_figure(WIDTH, HEIGHT, alt)
    axes = figure.add_subplot()
    x = points["value"].to_numpy()
    if line["level"].notna().any():
        x = x + _draw_levels(axes, line, points)
    else:
        axes.fill_between(line["value"], line["lower"], line["upper"], color=style.SHADE, lw=0)
        axes.plot(line["value"], line["effect"], color=style.INK, lw=1.2, zorder=3)
    weight = 1 / (points["se"] ** 2 + regression.tau_after**2)
    area = LARGEST_BUBBLE * min(1.0, 60 / max(len(x), 1)) ** 0.5 * weight / weight.max()
    axes.scatter(
        x, points["effect"], area, fc="none", ec=style.BLUE, lw=0.6, rasterized=len(x) > 1000
    )
    axes.axhline(0, color=style.GREY, lw=0.6, zorder=1)
    axes.set_yticks(*effect_ticks(*axes.get_ylim(), 1.3 * HEIGHT, is_ratio=scale.measure.is_ratio))
    axes.set_xlabel(wrap(name, WIDTH - 1))
    axes.set_ylabel(wrap(f"{scale.name} against {result.reference}", HEIGHT - 0.6))
    return figure


def _draw_levels(axes: Axes, line: pd.DataFrame, points: pd.DataFrame) -> np.ndarray:
    """Draw each level's estimate, and return offsets that spread the bubbles beside it."""
    at = line["value"] + 0.3
    axes.vlines(at, line["lower"], line["upper"], color=style.INK, lw=1.2, zorder=3)
    axes.plot(at, line["effect"], "D", color=style.INK, ms=4.5, zorder=3)
    room = (WIDTH - 1) / len(line) - 0.1
    axes.set_xticks(line["value"], [wrap(level, room) for level in line["level"]])
    axes.set_xlim(-0.6, len(line) - 0.4)
    return np.asarray(0.45 * (points.groupby("value").cumcount() * 0.618 % 1) - 0.3)
