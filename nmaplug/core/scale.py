"""Treatment effects as readers see them, on the natural scale."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from nmaplug.core import numbers
from nmaplug.core.measures import Measure
from nmaplug.core.trials import Trials


@dataclass(frozen=True)
class Scale:
    """Writes effects, which are held on the analysis scale."""

    measure: Measure
    digits: int
    level: str = "95%"

    @classmethod
    def of(cls, trials: Trials, level: float = 0.95) -> "Scale":
        digits = numbers.decimals_for(trials.contrasts["se"])
        return cls(trials.measure, 2 if trials.measure.is_ratio else digits, f"{100 * level:.4g}%")

    @property
    def name(self) -> str:
        return self.measure.name.capitalize()

    @property
    def heading(self) -> str:
        return f"{self.measure.code} ({self.level}\xa0CI)"

    @property
    def error_name(self) -> str:
        return f"Standard error of the {'log ' * self.measure.is_ratio}{self.measure.name}"

    def value(self, effect: float) -> str:
        write = numbers.ratio if self.measure.is_ratio else numbers.number
        return write(self.measure.to_natural(effect), self.digits)

    def limits(self, lower: float, upper: float) -> str:
        if math.isnan(lower):
            return numbers.MISSING
        return numbers.span(self.value(lower), self.value(upper))

    def interval(self, effect: float, lower: float, upper: float) -> str:
        if math.isnan(effect):
            return numbers.MISSING
        return f"{self.value(effect)} ({self.limits(lower, upper)})"

    def slope(self, estimate: float, lower: float, upper: float) -> str:
        """Like `interval`, with as many decimals as its own width needs."""
        if math.isnan(estimate):
            return numbers.MISSING
        digits = numbers.decimals_for([(upper - lower) / 4])
        digits = max(digits, 2) if self.measure.is_ratio else digits
        return replace(self, digits=digits).interval(estimate, lower, upper)

    def intervals(self, rows: pd.DataFrame, name: str = "effect") -> list[str]:
        """The column `name` with its limits: `lower` and `upper`, or `name_lower` and so on."""
        prefix = "" if name == "effect" else f"{name}_"
        return list(map(self.interval, rows[name], rows[f"{prefix}lower"], rows[f"{prefix}upper"]))
