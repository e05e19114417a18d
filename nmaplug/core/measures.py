"""Effect measures. Ratios are analysed as logarithms and shown as ratios."""

from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

Z95 = 1.959963984540054
"""The normal quantile for 95% Wald limits."""

Values = TypeVar("Values")


@dataclass(frozen=True)
class Measure:
    code: str
    name: str
    is_ratio: bool

    @property
    def null(self) -> float:
        """No difference, on the natural scale."""
        return 1.0 if self.is_ratio else 0.0

    def to_analysis(self, natural: Values) -> Values:
        return cast("Values", np.log(cast("Any", natural))) if self.is_ratio else natural

    def to_natural(self, effect: Values) -> Values:
        with np.errstate(over="ignore"):
            return cast("Values", np.exp(cast("Any", effect))) if self.is_ratio else effect


MEASURES = {
    measure.code: measure
    for measure in (
        Measure("OR", "odds ratio", is_ratio=True),
        Measure("RR", "risk ratio", is_ratio=True),
        Measure("RD", "risk difference", is_ratio=False),
        Measure("MD", "mean difference", is_ratio=False),
        Measure("SMD", "standardised mean difference", is_ratio=False),
        Measure("ROM", "ratio of means", is_ratio=True),
        Measure("IRR", "incidence rate ratio", is_ratio=True),
        Measure("HR", "hazard ratio", is_ratio=True),
    )
}
