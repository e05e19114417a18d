"""Covariates as the columns of a regression, and the values at which effects are wanted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats
from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.numbers import brief
from nmaplug.nma.description import coded_levels
from nmaplug.spec.conditions import Condition

MOST_COLUMNS = 20

Profile: TypeAlias = dict[str, float]
"""A value for some covariates. That of a category is the position of its level."""


@dataclass(frozen=True, eq=False)
class Modifier:
    """One covariate, over the studies that have every covariate.

    Attributes:
        values: Numbers, or positions among the `levels` of a category.
    """

    name: str
    values: Floats
    levels: tuple[str, ...]

    @cached_property
    def usual(self) -> float:
        """Where it is held while another varies: at its mean, or its commonest level."""
        if self.levels:
            return float(np.bincount(self.values.astype(int)).argmax())
        return float(self._rounded(self.values.mean()))

    def _rounded(self, values: Floats | float) -> Floats:
        """To about a tenth of the SD, so that a value is easy to read and to type."""
        return np.round(values, 1 - int(np.floor(np.log10(self.unit))))

    @cached_property
    def unit(self) -> float:
        """What one unit of its columns stands for."""
        return 1.0 if self.levels else float(self.values.std())

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    def columns(self, values: Floats) -> Floats:
        """A number is standardised. Each level but the first is set against the first."""
        if self.levels:
            return np.asarray(values[:, None] == np.arange(1, len(self.levels)), np.float64)
        return (values[:, None] - self.usual) / self.unit

    @property
    def typical_values(self) -> Floats:
        """Each level, each of a few numbers, or else the quartiles."""
        distinct = np.unique(self.values)
        if self.levels or len(distinct) <= 3:
            return distinct
        quartiles = np.unique(
            self._rounded(np.quantile(self.values, [0.25, 0.5, 0.75], method="nearest"))
        )
        return quartiles if len(quartiles) > 1 else distinct[[0, -1]]

    def is_outside(self, value: float, holds: Bools) -> Bools:
        """For each treatment, whether a value lies outside its studies, which `holds` marks."""
        if self.levels:
            return np.asarray(~holds[self.values == value].any(axis=0))
        return np.asarray(
            ~(holds[self.values <= value].any(0) & holds[self.values >= value].any(0))
        )

    def described(self, value: float) -> str:
        return f"{self.name} = {self.levels[int(value)] if self.levels else brief(value, 6)}"

    def value_of(self, text: str) -> float:
        levels = [level.casefold() for level in self.levels]
        try:
            value = float(levels.index(text.casefold()) if levels else text.replace("−", "-"))
        except ValueError:
            value = np.nan
        if not np.isfinite(value):
            wanted = listing(self.levels, "or") or "a number with a decimal point"
            raise InputError(f'A value of {self.name} must be {wanted}, not "{text}".')
        return value


def modifiers_of(table: pd.DataFrame, rows: str = "studies") -> tuple[list[Modifier], Bools]:
    """A table's covariates, and the rows that have them all. Useless ones are refused."""
    is_known, count = table.notna().all(axis=1).to_numpy(), len(table)
    if 2 * is_known.sum() < count:
        gaps = (f"{name} in {gaps}" for name, gaps in table.isna().sum().items() if gaps)
        raise refusal(
            f"Only {is_known.sum()} of the {count} {rows} have a value to regress on, as there is "
            f"none for {listing(gaps)}. At least half must have."
        )
    modifiers = [_modifier(str(name), values[is_known]) for name, values in table.items()]
    if sum(modifier.width for modifier in modifiers) > MOST_COLUMNS:
        widest = max(modifiers, key=lambda modifier: modifier.width)
        raise refusal(
            f"A regression has at most {MOST_COLUMNS} numbers and levels, and {widest.name} alone "
            f"makes {widest.width}. Group its levels, or regress on fewer covariates."
        )
    return modifiers, is_known


def _modifier(name: str, values: "pd.Series[float]") -> Modifier:
    if pd.api.types.is_numeric_dtype(values):
        modifier = Modifier(name, np.asarray(values, np.float64), ())
    else:
        codes, words = coded_levels(values)
        present, places = np.unique(codes, return_inverse=True)
        modifier = Modifier(name, places.astype(np.float64), tuple(words[present]))
    if np.ptp(modifier.values) <= 1e-9 * np.abs(modifier.values).max():
        raise refusal(
            f"Every study has {modifier.described(modifier.values[0])}, so that cannot explain "
            "any difference between them."
        )
    return modifier


def refusal(message: str) -> InputError:
    return InputError(Problem(message, option="regress"))


def profiles_of(modifiers: list[Modifier], asked: Sequence[str]) -> list[Profile]:
    """Those that are asked for, or else each covariate in turn at its typical values."""
    by_name = {modifier.name.casefold(): modifier for modifier in modifiers}
    profiles = []
    for text in asked:
        profile = {}
        for condition in map(Condition.parse, text.split(";")):
            modifier = by_name.get(condition.column.casefold())
            if modifier is None or condition.operator != "=":
                raise InputError(
                    f'In "{text}", give values to the covariates of the regression, as in '
                    f'"{modifiers[0].described(modifiers[0].typical_values[0])}".'
                )
            profile[modifier.name] = modifier.value_of(condition.whole_value)
        profiles.append(profile)
    return profiles or [{m.name: value} for m in modifiers for value in m.typical_values]


def columns_at(modifiers: list[Modifier], profile: Profile) -> Floats:
    """The regression's columns at a profile, with the other covariates at their usual values."""
    return np.hstack([m.columns(np.array([profile.get(m.name, m.usual)]))[0] for m in modifiers])
