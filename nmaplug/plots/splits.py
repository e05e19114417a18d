"""Direct against indirect evidence."""

from nmaplug.core.numbers import p_value
from nmaplug.core.text import plural
from nmaplug.nma.network import Network
from nmaplug.nma.verdicts import NetworkVerdicts
from nmaplug.plots import style
from nmaplug.plots.forest import favours
from nmaplug.plots.rows import Mark, RowPlot

MOST_SPLITS = 16
MARKS = (Mark("Direct"), Mark("Indirect", style.ORANGE, "o", filled=False))


def split_rows(network: Network) -> RowPlot:
    """The comparisons whose two kinds of evidence disagree most, in that order."""
    scale, rows = network.scale, NetworkVerdicts(network).splits.nsmallest(MOST_SPLITS, "p_value")
    direct, indirect = (
        rows.assign(estimate=rows[kind], lower=rows[f"{kind}_lower"], upper=rows[f"{kind}_upper"])
        for kind in ("direct", "indirect")
    )
    tests = zip(rows["p_value"], rows["conflict"], strict=True)
    return RowPlot(
        rows=direct.assign(label=rows["treatment1"] + " v " + rows["treatment2"]),
        beside=[indirect],
        heading="Comparison",
        columns={
            "Direct": scale.intervals(rows, "direct"),
            "Indirect": scale.intervals(rows, "indirect"),
            "p": ["* " * conflict + p_value(p) for p, conflict in tests],
        },
        axis_label=f"{scale.name} ({scale.level} CI)",
        alt=(
            f"Forest plot of direct and indirect estimates for {plural(len(rows), 'comparison')}. "
            f"They disagree in {rows['conflict'].sum()}."
        ),
        is_ratio=scale.measure.is_ratio,
        sides=favours(network.settings.better, "first", "second"),
        marks=MARKS,
    )
