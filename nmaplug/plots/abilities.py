"""The abilities, which give the hierarchy."""

import numpy as np
from matplotlib.figure import Figure

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import percent, ratio_interval
from nmaplug.plots.rows import RowPlot
from nmaplug.ranking.result import Ranking
from nmaplug.ranking.reversals import reversal_sentence


def plot_abilities(ranking: Ranking) -> Figure:
    """Each treatment's ability as a ratio to the mean ability, with its interval, best first."""
    return ability_rows(ranking).figure()


def ability_rows(ranking: Ranking) -> RowPlot:
    if ranking.hierarchy.obstacle:
        raise InputError(f"There is no hierarchy to draw. {ranking.hierarchy.obstacle}")
    rows = ranking.abilities
    ratios = rows[["ratio_mean", "ratio_mean_lower", "ratio_mean_upper"]].to_numpy()
    estimate, lower, upper = np.log(np.maximum(ratios, 1e-300)).T
    reversal = reversal_sentence(ranking.reversals()[:4])
    return RowPlot(
        rows=rows.assign(label=rows["treatment"], estimate=estimate, lower=lower, upper=upper),
        heading="Treatment",
        columns={
            f"Ratio ({ranking.ability_level} CI)": [ratio_interval(*row) for row in ratios],
            "Share": [percent(share, 1) for share in rows["share"]],
            "Rank": [str(rank) for rank in rows["rank"]],
        },
        axis_label=". ".join(filter(None, ["Ability, as a ratio to the mean", reversal])),
        alt=(
            f"Forest plot of the abilities of {len(rows)} treatments, from "
            f"{listing(ranking.hierarchy.leaders, most=5)} down to {rows['treatment'].iloc[-1]}."
        ),
        is_ratio=True,
        sides=("Less often preferred", "More often preferred"),
    )
