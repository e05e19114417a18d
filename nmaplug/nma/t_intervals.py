"""Intervals from t, shown beside Wald's where τ rests on few degrees of freedom."""

from dataclasses import dataclass

import pandas as pd

from nmaplug.core.parts import Part
from nmaplug.nma.fit import NetworkFit

FEW_DF = 10
"""With fewer degrees of freedom, τ is too uncertain for Wald intervals to keep their coverage."""


@dataclass(frozen=True, eq=False)
class TIntervals(Part):
    """The random-effects estimates with limits from t, on the degrees of freedom of Q.

    Attributes:
        estimates: `treatment1, treatment2, effect, se, lower, upper, conclusion_changes`. The last
            marks an interval that includes no difference, where Wald's does not.
    """

    estimates: pd.DataFrame


def t_intervals(fit: NetworkFit) -> TIntervals | None:
    """None unless the intervals are Wald's, and rest on a τ above 0 from few degrees of freedom."""
    heterogeneity = fit.heterogeneity
    is_estimated = fit.main == "random" and heterogeneity.estimator != "preset"
    if not (
        is_estimated and fit.interval == "wald" and heterogeneity.tau and heterogeneity.df < FEW_DF
    ):
        return None
    wald, rows = fit.rows(), fit.with_intervals("t", fit.level).rows()
    changes = (wald["lower"] * wald["upper"] > 0) & (rows["lower"] * rows["upper"] <= 0)
    table = rows[["treatment1", "treatment2", "effect", "se", "lower", "upper"]]
    return TIntervals(table.assign(conclusion_changes=changes).reset_index(drop=True))
