"""An axis of treatment effects."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from nmaplug.core import numbers
from nmaplug.core.arrays import Floats

# Ratios worth a tick, from fine to coarse. Each is used together with its reciprocal.
RATIO_TICKS: tuple[list[float], ...] = (
    [1, 1.02, 1.04, 1.06, 1.08, 1.1, 1.12],
    [1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6],
    [1, 1.25, 1.5, 2, 2.5, 3, 4],
    [1, 1.5, 2, 3, 5, 10],
    [1, 2, 5, 10, 20, 50, 100],
    *([10.0 ** (step * k) for k in range(7)] for step in (1, 2, 4, 10, 50)),
)


def effect_axis(axes: Axes, low: float, high: float, *, is_ratio: bool) -> None:
    """Run the x axis from `low` to `high`. Ratios are plotted as logs and labelled as ratios."""
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    axes.set_xticks(*effect_ticks(low, high, inches, is_ratio=is_ratio))
    axes.set_xlim(low, high)


def effect_ticks(
    low: float, high: float, inches: float, *, is_ratio: bool
) -> tuple[Floats, list[str]]:
    """The places and labels of as many ticks as fit side by side along an axis of this length."""
    if is_ratio:
        least_gap = (high - low) * 0.36 / inches
        for ratios in RATIO_TICKS:
            logs = np.log(ratios)
            if np.diff(logs).min() >= least_gap and logs[-1] >= 0.8 * max(-low, high):
                break
        shown = sorted({*ratios, *(float(f"{1 / ratio:.2g}") for ratio in ratios)})
        ticks = np.log(shown)
        powers = (numbers.power_of_ten(round(math.log10(ratio))) for ratio in shown)
        labels = list(powers if max(-low, high) > math.log(1e4) else map(numbers.brief, shown))
    else:
        room = 0.3 + 0.06 * len(numbers.brief(-max(-low, high), 2))
        locator = MaxNLocator(max(2, int(inches / room)), steps=[1, 2, 5, 10])
        ticks = np.round(locator.tick_values(low, high), 14)
        labels = [numbers.brief(tick) for tick in ticks]
    inside = np.flatnonzero((ticks >= low) & (ticks <= high))
    return ticks[inside], [labels[k] for k in inside]
