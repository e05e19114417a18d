"""The scale on which a test's logits are linear in its threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats


@dataclass(frozen=True)
class Axis:
    """x = ± ((c / centre)^λ − 1) / (λ sd), or ± (c − centre) / sd if a threshold is 0 or less.

    Attributes:
        centre: The mean of log c, or of c, in which each study has the same total weight.
        sd: Likewise their SD.
        sign: Makes x rise as the threshold gets stricter.
        span: The lowest and the highest threshold that a study reports.
        typical: Three reported thresholds, at the quartiles, or all of them if there are few.
    """

    has_shape: bool
    centre: float
    sd: float
    sign: int
    span: tuple[float, float]
    typical: tuple[float, ...]

    @classmethod
    def of(cls, tables: pd.DataFrame, sign: str) -> "Axis":
        thresholds = tables["threshold"].to_numpy(np.float64)
        weights = 1 / tables.groupby("study")["threshold"].transform("size").to_numpy(np.float64)
        has_shape, typical = bool(thresholds.min() > 0), np.unique(thresholds)
        values = np.log(thresholds) if has_shape else thresholds
        centre = np.average(values, weights=weights)
        if len(typical) > 3:
            typical = np.quantile(
                thresholds, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf"
            )
        return cls(
            has_shape=has_shape,
            centre=float(centre),
            sd=float(np.average((values - centre) ** 2, weights=weights) ** 0.5),
            sign=1 if sign.startswith(">") else -1,
            span=(float(thresholds.min()), float(thresholds.max())),
            typical=tuple(np.unique(typical).tolist()),
        )

    def distance(self, thresholds: Floats) -> Floats:
        return np.asarray((np.log(thresholds) if self.has_shape else thresholds) - self.centre)

    def positions(self, thresholds: Floats, shape: Floats | None) -> Floats:
        """x (thresholds, 2, draws) from λ (2, draws), or (thresholds, 1, 1) if there is no λ."""
        distance = self.distance(thresholds)[:, None, None]
        if shape is not None:
            distance = np.expm1(np.minimum(shape * distance, 50)) / shape
        return distance * (self.sign / self.sd)

    def grid(self, points: int) -> Floats:
        """Thresholds that are evenly spread over the span."""
        return np.asarray((np.geomspace if self.has_shape else np.linspace)(*self.span, points))
