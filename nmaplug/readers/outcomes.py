"""The outcomes that the columns of a table of trials hold, told by their names and numbers.

An outcome is an estimate with its error, such as pain_mean and pain_sd, or a count of people. The
judgement rests on the whole table, and not on the order of its rows.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.readers.layouts import CONTRAST_DATA
from nmaplug.readers.names import match, name_key, split_number
from nmaplug.readers.roles import Roles
from nmaplug.readers.stems import (
    DENOMINATORS,
    NO_COUNT,
    RESULTS,
    Split,
    has_word,
    names_characteristic,
    names_outcome,
)
from nmaplug.readers.variables import Arms, Variable

ESTIMATES = ("mean", "effect", "ratio")
MEANS = (("mean", "sd"), ("mean", "se"))
SOUND_SHARE = 0.9
"""A column is a count if this share of its numbers could be. The rest may be slips."""
NEARLY_ALL = 0.8
"""A column such as n_pain that holds this share of the people is those assessed, not a count."""


class Outcome(NamedTuple):
    """An outcome, or with the one role "" a result that is not enough to analyse.

    Attributes:
        parts: For each role, its columns by the number of the arm. The estimate comes first.
        measure: The one that the estimate's name states.
    """

    name: str
    parts: dict[str, dict[str, str]]
    measure: str | None = None

    @property
    def columns(self) -> list[str]:
        return [name for part in self.parts.values() for name in part.values()]


def find_outcomes(rows: pd.DataFrame, roles: Roles, mark: str | None) -> list[Outcome]:
    """Every outcome, whether or not the analysis uses it, in the order of the columns.

    Args:
        rows: `row, arm, study, treatment` for every arm, with `n` and `time` if they are known.
    """
    if rows.empty:
        return []
    assigned = {name: split_number(role)[0] for role, name in roles.findings.columns.items()}
    denominators = {name for name, role in assigned.items() if role in DENOMINATORS}
    labels = {name for name, role in assigned.items() if role not in RESULTS} - denominators
    variables = [
        variable
        for variable in Arms(roles.table, rows, mark).variables()
        if labels.isdisjoint(variable.columns.values())
        and _own_role(variable) in (None, *RESULTS, *DENOMINATORS)
        and not names_characteristic(variable.name)
    ]
    search = _Search(variables, rows)
    search.taken.update(v for v in variables if not denominators.isdisjoint(v.columns.values()))
    outcomes = [*search.estimates(), *search.counts(), *search.fragments()]
    position = {name: k for k, name in enumerate(roles.table.columns)}
    return sorted(outcomes, key=lambda outcome: position[outcome.columns[0]])


def _own_role(variable: Variable) -> str | None:
    """The role that the whole name has, without the number of any arm."""
    found = match(variable.name)
    return split_number(found.role)[0] if found else None


class _Search:
    """Takes variables for outcomes. Only a denominator may serve more than one."""

    def __init__(self, variables: list[Variable], rows: pd.DataFrame) -> None:
        self.variables, self.rows = variables, rows
        self.taken: set[Variable] = set()
        self.named: dict[tuple[str, str], list[Variable]] = defaultdict(list)
        for variable in variables:
            for split in variable.splits:
                self.named[split.role, name_key(split.stem)].append(variable)

    def estimates(self) -> Iterator[Outcome]:
        """Means and effects, each with an error that has the same stem. Bare stems come last."""
        for variable in sorted(self.variables, key=lambda v: v.roles.isdisjoint(ESTIMATES)):
            if variable in self.taken:
                continue
            for split, roles in _estimate_roles(variable):
                errors = {role: self._partner(variable, role, split) for role in roles[1:]}
                parts = {roles[0]: variable} | {role: e for role, e in errors.items() if e}
                if len(parts) < len(roles):
                    continue
                if roles in MEANS:
                    if not variable.differs_between_arms:
                        continue
                    parts |= self._denominator(variable, "n")
                yield self._take(split, parts)
                break

    def counts(self) -> Iterator[Outcome]:
        """Those named like n_deaths come last, for such a name is first of all a denominator."""
        for may_be_size in (False, True):
            for variable in self._free():
                if ("n" in variable.roles) == may_be_size and _may_count(variable):
                    own = self._denominator(variable, "time") | self._denominator(variable, "n")
                    if self._is_count(variable, own):
                        named = (s for s in variable.splits if s.role in ("events", "n", ""))
                        yield self._take(next(named), {"events": variable} | own)

    def fragments(self) -> Iterator[Outcome]:
        """What is plainly of an outcome, such as a mean change with no SD, or a percentage."""
        for variable in self._free():
            role = _own_role(variable)
            if role in DENOMINATORS:  # such as n12, beside event12
                number = split_number(variable.name)[1]
                is_result = bool(number) and number not in variable.arms.having
            elif role:
                is_result = not np.isnan(variable.values).all()
            else:
                is_named = names_outcome(variable.name) or "n" in variable.roles
                is_result = is_named and variable.differs_between_arms
            if is_result:
                yield Outcome(variable.name, {"": variable.columns})

    def _is_count(self, variable: Variable, own: dict[str, Variable]) -> bool:
        is_named = "events" in variable.roles or names_outcome(variable.name)
        sizes: Floats = np.full(len(self.rows), np.nan)
        if "n" in own or ("n" in self.rows and not own):
            sizes = own["n"].values if own else self.rows["n"].to_numpy(np.float64)
        elif not (is_named or own or "time" in self.rows):
            return False
        if not variable.differs_between_arms:
            return False
        is_known = ~np.isnan(variable.values)
        values, sizes = variable.values[is_known], sizes[is_known]
        is_sound = (values >= 0) & (values == np.floor(values)) & ~(values > sizes)
        is_size = "n" in variable.roles and np.mean(values >= NEARLY_ALL * sizes) > 0.5
        is_yes_or_no = values.max() <= 1 and "events" not in variable.roles
        if is_sound.mean() < SOUND_SHARE or (is_size and not own) or is_yes_or_no:
            return False
        return is_named or not variable.is_design

    def _free(self) -> Iterator[Variable]:
        return (variable for variable in self.variables if variable not in self.taken)

    def _partner(self, variable: Variable, role: str, split: Split) -> Variable | None:
        """Another variable of the same arms, whose name has this role and the same stem."""
        for other in self.named.get((role, name_key(split.stem)), ()):
            is_free = role in DENOMINATORS or other not in self.taken
            if is_free and other is not variable and other.is_of_arms == variable.is_of_arms:
                return other
        return None

    def _denominator(self, variable: Variable, role: str) -> dict[str, Variable]:
        """The outcome's own, as nAE is for rAE, if it has one."""
        partners = (self._partner(variable, role, s) for s in variable.splits if s.stem)
        return next(({role: partner} for partner in partners if partner), {})

    def _take(self, split: Split, parts: dict[str, Variable]) -> Outcome:
        self.taken.update(parts.values())
        name = split.stem if any(map(str.isalpha, split.stem)) else next(iter(parts.values())).name
        return Outcome(name, {role: part.columns for role, part in parts.items()}, split.measure)


def _estimate_roles(variable: Variable) -> Iterator[tuple[Split, tuple[str, ...]]]:
    """The roles of an estimate and its error that a name allows. A bare stem may be the first."""
    bare = "mean" if variable.is_of_arms else "effect"
    for split in variable.splits:
        for roles in (*MEANS, *CONTRAST_DATA):
            if roles[0] == (split.role or bare):
                yield split, roles


def _may_count(variable: Variable) -> bool:
    is_other = _own_role(variable) not in (None, "events") or has_word(NO_COUNT, variable.name)
    return not is_other and variable.roles.isdisjoint(["mean", "sd", "se", "time"])
