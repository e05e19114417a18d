"""The estimates of a main analysis beside those of its sensitivity analyses."""

from collections.abc import Mapping

from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.fonts import wrap
from nmaplug.plots.forest import favours
from nmaplug.plots.rows import SIZE, Mark, RowPlot

MARKS = (
    Mark("Main analysis"),
    Mark(colour=style.INK, marker="o", filled=False),
    Mark(colour=style.ORANGE, marker="D", filled=False),
    Mark(colour=style.COLOURS[2], marker="^"),
    Mark(colour=style.COLOURS[3], marker="v"),
)
MOST_COLUMNS = 3


def sensitivity_rows(main: Network, others: Mapping[str, Network]) -> RowPlot:
    """A row for each treatment of the main analysis, with an interval from each analysis."""
    scale, better, reference = main.scale, main.settings.better, main.reference
    first, *rest = (
        network.fit.against(reference, better).set_index("treatment1")
        for network in (main, *others.values())
    )
    tables = [rows.reindex(first.index) for rows in (first, *rest)]
    names = [MARKS[0].name, *others]
    cells = {
        wrap(n, 1.1, SIZE, True): scale.intervals(t) for n, t in zip(names, tables, strict=True)
    }
    first, *rest = (rows.rename(columns={"effect": "estimate"}) for rows in tables)
    return RowPlot(
        rows=first.assign(label=first.index),
        beside=rest,
        heading="Treatment",
        columns=cells if len(cells) == len(names) <= MOST_COLUMNS else {},
        axis_label=f"{scale.name} against {reference}",
        alt=(
            f"Forest plot of each treatment's {scale.measure.name} against {reference}, in the "
            "main analysis and in each sensitivity analysis."
        ),
        is_ratio=scale.measure.is_ratio,
        sides=favours(better, "the treatment", reference),
        marks=[mark._replace(name=name) for mark, name in zip(MARKS, names, strict=False)],
    )
