"""How uncertain each treatment's rank is."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import InputError
from nmaplug.core.numbers import span
from nmaplug.plots import style
from nmaplug.plots.rows import Mark, RowPlot
from nmaplug.ranking.result import Ranking


def plot_ranks(ranking: Ranking) -> Figure:
    """Each rank and the interval for the true rank, under bars for the chance of each rank."""
    return rank_rows(ranking).figure()


def rank_rows(ranking: Ranking) -> RowPlot:
    if ranking.uncertainty is None:
        why = ranking.hierarchy.obstacle or "Rank with robustness=True."
        raise InputError(f"There are no rank probabilities to draw. {why}")
    rows, size = ranking.uncertainty.intervals, len(ranking.uncertainty.intervals)
    limits = ranking.fit.rank_limits(ranking.settings.better).loc[rows["treatment"]]
    rows = rows.assign(lower=limits["lower"].to_numpy(), upper=limits["upper"].to_numpy())
    chances = ranking.uncertainty.probabilities.pivot(
        index="treatment", columns="rank", values="probability"
    )
    tallest = 0.3 if size <= 10 else 0.2 if size <= 25 else 0.12
    heights = tallest * chances / chances.to_numpy().max()

    def bars(axes: Axes, page: pd.DataFrame, y: Floats) -> None:
        # One outline a treatment, which drops to its baseline between bars.
        x = (np.arange(1, size + 1)[:, None] + [-0.42, -0.42, 0.42, 0.42]).ravel()
        for base, tops in zip(y, heights.loc[page["treatment"]].to_numpy(), strict=True):
            axes.fill(x, base - np.outer(tops, [0, 1, 1, 0]).ravel(), color=style.TINT, lw=0)
        ticks = MaxNLocator(12 if size <= 12 else 6, integer=True, steps=[1, 2, 5, 10]).tick_values(
            1, size
        )
        shown = sorted({1, *(int(tick) for tick in ticks if 1 <= tick <= size)})
        axes.set_xticks(shown, [str(tick) for tick in shown])

    top = rows.iloc[0]
    return RowPlot(
        rows=rows.assign(label=rows["treatment"], estimate=rows["rank"]),
        heading="Treatment",
        columns={
            f"Rank ({ranking.scale.level} interval)": [
                f"{r.rank} ({span(str(r.lower), str(r.upper))})" for r in rows.itertuples()
            ],
        },
        axis_label="Rank (1 is best)",
        alt=(
            f"Probabilities and intervals for the ranks of {size} treatments. The interval of the "
            f"first, {top['treatment']}, runs from {top['lower']} to {top['upper']}."
        ),
        null=None,
        limits=(0.5, size + 0.5),
        marks=[Mark(marker="o")],
        spacing=tallest - 0.075,
        headroom=tallest / 2,
        decorate=bars,
    )
