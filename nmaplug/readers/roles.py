"""Which columns of a table could have which role."""

import copy
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Self

import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.readers.cells import is_missing, label_of
from nmaplug.readers.dialects import matches
from nmaplug.readers.findings import Findings
from nmaplug.readers.names import (
    NUMBERED,
    OF_PAIRWISE,
    is_pairwise,
    measure_in,
    name_key,
    numbered,
    split_number,
)
from nmaplug.spec.words import how

STUDY_ROLES = ("study", "author", "study_id")
LABEL_ROLES = (*STUDY_ROLES, "treatment", "comparison", "test", "cohort")
ACCURACY_ROLES = ("tp", "fp", "fn", "tn")
OF_ACCURACY = (*ACCURACY_ROLES, "sensitivity", "specificity")
PAIRWISE_OUTCOMES = ({"event1", "n1"}, {"event1", "time1"}, {"mean1", "sd1"})


class Roles:
    """The user's choice of columns, and the columns recognised by name for the other roles.

    Attributes:
        chosen: The user's own choice.
        unused: The roles that the user gave to no column.
        candidates: For each role, the columns with the best name for it.
        lookalikes: For each role, all columns with a name for it.
    """

    def __init__(self, findings: Findings, chosen: Mapping[str, str]) -> None:
        self.findings, self.table = findings, findings.table
        self.chosen: dict[str, str] = {}
        for role, name in sorted(chosen.items(), key=lambda item: item[0] not in NUMBERED):
            self.chosen |= self._chosen_for(role, name)
        if not all(self.chosen.values()):
            raise findings.error()
        # Naming a stem, or no column, for a role leaves none of its arms to another outcome.
        closed = {role for role, name in chosen.items() if not name or role not in self.chosen}
        self.unused = {role for role, name in chosen.items() if not name}
        self.chosen = {role: name for role, name in self.chosen.items() if role not in self.unused}
        ranked: dict[str, dict[int, list[str]]] = {}
        of_pairwise = is_pairwise(self.table.columns)
        named = matches(self.table.headings.values(), self.chosen)
        for name, heading in self.table.headings.items():
            found = named.get(heading)
            is_open = found and closed.isdisjoint([found.role, split_number(found.role)[0]])
            if found and is_open and name not in self.chosen.values():
                is_label = split_number(found.role)[0] in LABEL_ROLES
                if not self.is_empty(name, only_blanks=is_label):
                    rank = -1 if of_pairwise and OF_PAIRWISE.fullmatch(name) else found.rank
                    ranked.setdefault(found.role, {}).setdefault(rank, []).append(name)
        self.lookalikes = {
            role: [name for names in ranks.values() for name in names]
            for role, ranks in ranked.items()
        }
        self.candidates = {role: ranks[min(ranks)] for role, ranks in ranked.items()}
        if of_pairwise and any(own <= self.table.columns.keys() for own in PAIRWISE_OUTCOMES):
            # It has an outcome of its own, so any results that it appended are of another.
            self.candidates = {
                role: names
                for role, names in self.candidates.items()
                if -1 in ranked[role]
                or role in (*STUDY_ROLES, "year", "risk_of_bias", "indirectness")
            }
        self.candidates |= {role: [name] for role, name in self.chosen.items()}

    def __contains__(self, role: str) -> bool:
        return role in self.candidates

    def within(self, rows: pd.DataFrame) -> Self:
        """A copy whose findings are those of an analysis of these `rows`."""
        own = copy.copy(self)
        own.findings = self.findings.within(rows)
        return own

    def rename(self, role: str, new: str) -> None:
        self.candidates[new] = self.candidates.pop(role)
        if role in self.chosen:
            self.chosen[new] = self.chosen.pop(role)

    def is_empty(self, name: str, *, only_blanks: bool = False) -> bool:
        cells = self.table.columns[name]
        return not any(map(label_of, cells)) if only_blanks else all(map(is_missing, cells))

    def assign(self, roles: Iterable[str], measure: str | None = None) -> None:
        """Settle the column of each role that is present, and ask where two different ones fit."""
        ties = []
        for role in filter(self.__contains__, roles):
            names = self.candidates[role]
            names = [name for name in names if measure_in(name) in (None, measure)] or names
            if len({tuple(self.table.columns[name]) for name in names}) > 1:
                ties.append(
                    f"The columns {quoted(names, 'and')} could each hold the role {role}. "
                    f"Choose one, as in {how(columns={role: names[0]})}."
                )
            self.findings.columns[role] = names[0]
        ties += [
            f'The column "{name}" was given the role {role}, which has no place beside the '
            f"columns {quoted(self.findings.columns.values(), 'and')}."
            for role, name in self.chosen.items()
            if role not in self.findings.columns
        ]
        if ties:
            raise self.findings.error(*ties)

    def lacking(self, roles: list[str]) -> str:
        """The message for roles that no column has."""
        names = [f'"{n}"{" (empty)" * self.is_empty(n)}' for n in self.table.columns]
        wanted = [
            f"{r} (or se{r[2:]}, for a standard error)" if r[:2] == "sd" else r for r in roles
        ]
        return (
            f"No column was recognised for {listing(wanted)}. Say which column it is, as in "
            f"{how(columns={roles[0]: 'NAME'})}. The columns are {listing(names, most=60)}."
        )

    def _chosen_for(self, role: str, wanted: str) -> dict[str, str]:
        """The column that the user means for a role, or the arms' columns for a stem."""
        if not wanted:
            return {}
        if name := self.table.column_named(wanted):
            return {role: name}
        stem, arm = split_number(role)
        for heading, parts in self.table.parts.items():
            if name_key(heading) == name_key(wanted):
                own = (
                    parts
                    if stem in parts
                    else dict(zip([stem, *list(parts)[1:]], parts.values(), strict=True))
                )
                return {part + arm: name for part, name in own.items()}
        names = list(self.table.columns)
        if role in NUMBERED and (arms := numbered(wanted, names)):
            return {role + k: n for k, n in arms.items() if int(k) < 3 or not self.is_empty(n)}
        text = f'There is no column "{wanted}". {suggestion(wanted, names)}'
        self.findings.faulty_option("columns", text)
        return {role: ""}


def quoted(names: Iterable[str], conjunction: str, most: int | None = None) -> str:
    return listing((f'"{name}"' for name in dict.fromkeys(names)), conjunction, most)


def suggestion(wanted: str, names: list[str]) -> str:
    """What the user may have meant by a name that is not among `names`."""
    close = get_close_matches(wanted, names, n=3)
    return f"Did you mean {quoted(close, 'or')}?" if close else f"Choose {quoted(names, 'or', 30)}."
