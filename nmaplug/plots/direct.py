"""Each direct comparison: its studies, and what they give when pooled."""

import pandas as pd

from nmaplug.core.measures import Z95
from nmaplug.core.text import plural
from nmaplug.core.trials import PAIR
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.forest import favours
from nmaplug.plots.rows import Mark, RowPlot

MOST_RESULTS = 3000
"""More would fill over 80 pages."""
MARKS = (
    Mark("Study", style.GREY),
    Mark("Pooled direct estimate", style.BLUE, "D"),
    Mark("Network estimate", style.ORANGE, "o", filled=False),
)


def direct_rows(network: Network) -> RowPlot:
    """A fit that cannot be refitted has no pooled direct estimates."""
    scale, studies = network.scale, network.trials.contrasts
    reach = Z95 * studies["se"]
    parts = [
        studies.assign(
            label=studies["study"], lower=studies["effect"] - reach, upper=studies["effect"] + reach
        ).assign(mark=0)
    ]
    if network.consistency:
        splits = network.consistency.splits
        splits = splits[splits["model"] == network.fit.main]
        ends = {"direct": "effect", "direct_lower": "lower", "direct_upper": "upper"}
        parts.append(splits.rename(columns=ends).assign(label=MARKS[1].name, mark=1))
    compared = network.description.comparisons[PAIR]
    parts.append(compared.merge(network.fit.rows()).assign(label=MARKS[2].name, mark=2))
    rows = compared.merge(pd.concat(parts))
    return RowPlot(
        rows=rows.assign(
            estimate=rows["effect"], group=rows["treatment1"] + " versus " + rows["treatment2"]
        ),
        heading="Comparison and study",
        columns={scale.measure.code + " (CI)": scale.intervals(rows)},
        axis_label=scale.name,
        alt=f"Forest plots of the studies in {plural(len(compared), 'direct comparison')}.",
        is_ratio=scale.measure.is_ratio,
        sides=favours(network.settings.better, "first", "second"),
        marks=MARKS,
        spacing=0.015,
    )
