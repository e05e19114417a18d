"""How uncertain each treatment's rank is."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import InputError
from nmaplug.core.numbers import number, span
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.rows import Mark, RowPlot
from nmaplug.ranking.result import Ranking
from nmaplug.review.findings import ranks_of


def plot_ranks(result: Network) -> Figure:
    """Each rank and the interval for the true rank, under any bars for the chance of each rank.

    Ranks are by the hierarchy of a ranking, and otherwise by the P-score.
    """
    return rank_rows(result).figure()


def rank_rows(network: Network) -> RowPlot:
    metrics = network.metrics.set_index("treatment")
    if isinstance(network, Ranking) and network.hierarchy.obstacle:
        raise InputError(f"There are no ranks to draw. {network.hierarchy.obstacle}")
    rows = pd.DataFrame(ranks_of(network)).sort_values("rank", kind="stable")
    rows = rows.astype(int).set_axis(["estimate", "lower", "upper"], axis=1)
    size, top = len(rows), rows.iloc[0]
    tallest = 0.17 if size <= 25 else 0.12
    uncertainty = network.uncertainty if isinstance(network, Ranking) else None

    def bars(axes: Axes, page: pd.DataFrame, y: Floats) -> None:
        locator = MaxNLocator(12 if size <= 12 else 6, integer=True, steps=[1, 2, 5, 10])
        shown = sorted({1, *(int(k) for k in locator.tick_values(1, size) if 1 <= k <= size)})
        axes.set_xticks(shown, [str(tick) for tick in shown])
        if uncertainty is None:
            return
        chances = uncertainty.probabilities.pivot(
            index="treatment", columns="rank", values="probability"
        )
        heights = tallest * chances / chances.to_numpy().max()
        # One outline a treatment, which drops to its baseline between bars.
        x = (np.arange(1, size + 1)[:, None] + [-0.42, -0.42, 0.42, 0.42]).ravel()
        for base, tops in zip(y, heights.loc[page["label"]].to_numpy(), strict=True):
            axes.fill(x, base - np.outer(tops, [0, 1, 1, 0]).ravel(), color=style.TINT, lw=0)

    return RowPlot(
        rows=rows.assign(label=rows.index),
        heading="Treatment",
        columns={
            f"Rank ({network.scale.level} interval)": [
                f"{rank} ({span(str(lower), str(upper))})" for rank, lower, upper in rows.to_numpy()
            ],
            "P-score": list(map(number, metrics.loc[rows.index, f"pscore_{network.fit.main}"])),
        },
        axis_label="Rank (1 is best)",
        alt=(
            f"Ranks of {size} treatments, with their intervals. That of the first, {top.name}, "
            f"runs from {top['lower']} to {top['upper']}."
        ),
        null=None,
        limits=(0.5, size + 0.5),
        marks=[Mark(marker="o")],
        spacing=max(tallest - 0.11, 0.04),
        headroom=tallest / 2,
        decorate=bars,
    )
