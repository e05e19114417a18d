"""The estimates of a main analysis beside those of its sensitivity analyses."""

from collections.abc import Mapping

import pandas as pd

from nmaplug.core.scale import Scale
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.forest import favours
from nmaplug.plots.rows import Mark, RowPlot

MARKS = (Mark("Main analysis"), Mark("Sensitivity analysis", style.INK, "o", filled=False))


def sensitivity_rows(analyses: Mapping[str, Network]) -> RowPlot:
    """For each treatment, a row from each analysis. The first is the main one."""
    main = next(iter(analyses.values()))
    scale, better, reference = Scale.of(main.trials), main.settings.better, main.reference
    rows = pd.concat(
        network.fit.against(reference, better).assign(label=name, mark=int(network is not main))
        for name, network in analyses.items()
    )
    rows = rows.iloc[pd.factorize(rows["treatment1"])[0].argsort(kind="stable")]
    return RowPlot(
        rows=rows.rename(columns={"treatment1": "group", "effect": "estimate"}),
        heading="Treatment and analysis",
        columns={scale.heading: scale.intervals(rows)},
        axis_label=f"{scale.name} against {reference}",
        alt=(
            f"Forest plot of each treatment's {scale.measure.name} against {reference}, in the "
            "main analysis and in each sensitivity analysis."
        ),
        is_ratio=scale.measure.is_ratio,
        sides=favours(better, "the treatment", reference),
        marks=MARKS,
        spacing=0.02,
    )
