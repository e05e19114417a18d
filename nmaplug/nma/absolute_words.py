"""Absolute effects as text, for the terminal and for the summary of findings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nmaplug.core import numbers
from nmaplug.core.scale import Scale
from nmaplug.core.text import aligned
from nmaplug.nma.absolute import Absolute

UNITS = {"risk": "per 1,000", "rate": "per 1,000 units of person-time", "mean": ""}
ORIGINS = {
    "given": "as the authors gave it",
    "median": "the median of its arms",
    "pooled": "that of its arms together, as most have no events or nothing else",
}


@dataclass(frozen=True)
class AbsoluteWords:
    """Each method takes one row of `beside_estimates`."""

    absolute: Absolute
    scale: Scale

    @property
    def unit(self) -> str:
        return UNITS[self.absolute.quantity]

    @cached_property
    def _digits(self) -> int:
        rows = self.absolute.effects
        if not self.unit:
            return numbers.decimals_for((rows["difference_upper"] - rows["difference_lower"]) / 4)
        return max(0, -math.floor(math.log10(1000 * rows["baseline"].min())) + 1)

    def amount(self, value: float) -> str:
        return numbers.number(value * (1000 if self.unit else 1), self._digits)

    def value(self, row: Mapping[Any, Any]) -> str:
        if math.isnan(row["risk"]):
            return numbers.MISSING
        limits = numbers.span(self.amount(row["risk_lower"]), self.amount(row["risk_upper"]))
        return f"{self.amount(row['risk'])} ({limits})"

    def difference(self, row: Mapping[Any, Any]) -> str:
        lower, upper = row["difference_lower"], row["difference_upper"]
        if lower * upper > 0:
            nearer, further = sorted([lower, upper], key=abs)
            ends = f"{self.amount(abs(nearer))}\xa0to {self._change(further)}"
        else:
            ends = f"{self._change(lower)} to {self._change(upper)}"
        return f"{self._change(row['difference'])} ({ends})"

    def _change(self, value: float) -> str:
        down, up = ("fewer", "more") if self.unit else ("lower", "higher")
        return f"{self.amount(abs(value))}\xa0{down if value < 0 else up}"

    def needed(self, row: Mapping[Any, Any], better: str | None) -> str:
        """Rounded up, as is the custom."""
        if math.isnan(row["nnt"]):
            return numbers.MISSING
        value, *limits = (
            numbers.count(math.ceil(row[f"nnt{end}"] - 1e-9)) for end in ("", "_lower", "_upper")
        )
        aim = "benefit" if (row["difference"] > 0) == (better == "higher") else "harm"
        return f"{value} ({numbers.span(*limits)})" + f" to {aim}" * bool(better)

    def baseline(self, reference: str) -> str:
        """Where the baseline comes from, as a sentence; or nothing, if there is none."""
        absolute = self.absolute
        if absolute.origin == "none":
            return ""
        values = " or ".join(map(self.amount, absolute.effects["baseline"].unique()))
        amount = f"{values} {self.unit}".strip()
        return f"The {absolute.quantity} with {reference} is {amount}, {ORIGINS[absolute.origin]}."


def absolute_text(absolute: Absolute, scale: Scale, reference: str, better: str | None) -> str:
    """Nothing for a mean difference with no baseline, which is its own absolute effect."""
    if absolute.origin == "none" and scale.measure.code == "MD":
        return ""
    words, rows = AbsoluteWords(absolute, scale), absolute.beside_estimates.to_dict("records")
    columns = {"Treatment": [row["treatment"] for row in rows]}
    if absolute.effects["baseline"].nunique() > 1:
        columns["Baseline"] = [words.amount(row["baseline"]) for row in rows]
    if absolute.origin != "none":
        columns[absolute.quantity.capitalize()] = list(map(words.value, rows))
    columns["Difference"] = list(map(words.difference, rows))
    if absolute.effects["nnt"].notna().any():
        columns["NNT"] = [words.needed(row, better) for row in rows]
    opening = words.baseline(reference) or "The SMD is multiplied by the typical SD."
    return f"Absolute effects. {opening}\n{aligned(columns)}"
