"""The problems and notes that gather while a table is read."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import pandas as pd

from nmaplug.core.errors import InputError, NothingToPoolError, Problem, listing
from nmaplug.core.result import Note
from nmaplug.readers.cells import Cell
from nmaplug.readers.table import Table

Kind: TypeAlias = Literal["read", "excluded", "corrected", "caution"]

MOST_NAMED = 12
STAND_INS = {
    "estimate": ("effect", "ratio", "mean"),
    "error": ("effect_se", "sd", "se", "variance", "lower"),
}


class TableError(InputError):
    """All problems of a table, and then what else deserves a look while they are mended."""

    cautions: tuple[Note, ...] = ()

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *(f"Note: {note}" for note in self.cautions)])


class _EmptyTableError(TableError, NothingToPoolError):
    pass


class _Recorded(NamedTuple):
    problem: Problem
    row: int | None = None
    study: str | None = None


class Findings:
    """Checks report here and carry on, so that the user hears of every problem at once.

    They work on frames of `rows`, which have the `row` of the table, the `study`, and `arm`: the
    number that the arm's column names end in, if any.

    Attributes:
        columns: The name of the column that has each role.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns: dict[str, str] = {}
        self._problems: list[_Recorded] = []
        self.notes = [Note("read", text) for text in table.notes]
        text = "Lines with fewer cells than the header are read as if their last cells were empty"
        self.note_all("caution", text, map(str, table.short))
        for line in table.overfull:
            message = (
                "More cells than the header has names. Put quotation marks around any text or "
                f"number that holds the separator {table.separator!r}."
            )
            self._problems.append(_Recorded(Problem(message, table.place, line, cause=message)))

    def within(self, rows: pd.DataFrame) -> Self:
        """A copy for an analysis of these `rows`, without the problems of any others."""
        own, used = copy.copy(self), {None, *rows["row"].unique().tolist()}
        own._problems = [recorded for recorded in self._problems if recorded.row in used]
        own.notes = list(self.notes)
        return own

    @property
    def faulty(self) -> set[str]:
        """The studies with a problem, which later checks pass over."""
        return {recorded.study for recorded in self._problems if recorded.study is not None}

    @property
    def unused(self) -> list[str]:
        """The columns that have no role."""
        return [name for name in self.table.columns if name not in self.columns.values()]

    def column(self, role: str, arm: str = "") -> str | None:
        """The column with a role. "estimate" and "error" stand for whichever role gives them."""
        roles = (r + k for r in STAND_INS.get(role, (role,)) for k in (arm, ""))
        return next((self.columns[r] for r in roles if r in self.columns), None)

    def cells(self, role: str, rows: pd.DataFrame) -> list[Cell]:
        return list(self.table.columns[self.columns[role]][rows["row"]])

    def problem(
        self,
        message: str,
        row: int | None = None,
        column: str | None = None,
        study: str | None = None,
        cause: str | None = None,
    ) -> None:
        table, line = self.table, None if row is None else self.table.lines[row]
        problem = Problem(message, table.place, line, column, cause=cause, unit=table.line_word)
        self._problems.append(_Recorded(problem, row, study))

    def faulty_option(self, option: str, message: str) -> None:
        self._problems.append(_Recorded(Problem(message, self.table.place, option=option)))

    def refuse(
        self, rows: pd.DataFrame, role: str, fault: str | Callable[[Any], str], remedy: str
    ) -> None:
        """Record a problem for each row. `fault` says what is wrong with it, with no full stop."""
        if rows.empty:
            return
        for row in rows.to_dict("records"):
            column = self.column(role, row.get("arm", ""))
            what = fault if isinstance(fault, str) else fault(row)
            where = f" ({subject})" if (subject := _subject(row)) else ""
            cause = remedy + (fault if isinstance(fault, str) else "")
            self.problem(f"{what}{where}. {remedy}", row["row"], column, row["study"], cause)

    def note(self, kind: Kind, text: str) -> None:
        self.notes.append(Note(kind, text))

    def note_all(self, kind: Kind, text: str, items: Iterable[str]) -> None:
        """One note on all `items`, if there are any. Exclusions and corrections name every one."""
        if names := list(dict.fromkeys(items)):
            most = None if kind in ("excluded", "corrected") else MOST_NAMED
            self.note(kind, f"{text}: {listing(names, most=most)}.")

    def note_reading(self, layout: str) -> None:
        """Say how the table is read, and which column has which role."""
        sheet = f'Sheet "{self.table.sheet}" was read' if self.table.sheet else "Read"
        roles = (
            name if name.casefold() == role else f'{role} = "{name}"'
            for role, name in self.columns.items()
        )
        self.notes.insert(0, Note("read", f"{sheet} as {layout}. Columns: {', '.join(roles)}."))

    def located(self, rows: pd.DataFrame) -> list[str]:
        """Rows as a note names them: "Cedar 2015 (Placebo, line 8)"."""
        return [
            f"{row['study']} ({', '.join([*_labels(row), self.line(row['row'])])})"
            for row in (rows.to_dict("records") if len(rows) else ())
        ]

    def line(self, row: int) -> str:
        return f"{self.table.line_word} {self.table.lines[row]}"

    def sound(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of the studies that have no problem so far."""
        return rows[~rows["study"].isin(self.faulty)] if self.faulty else rows

    def error(self, *messages: str, kind: type[TableError] = TableError) -> TableError:
        """The error for all problems so far, and for any `messages` about the whole table."""
        for message in messages:
            self.problem(message)
        problems = dict.fromkeys(recorded.problem for recorded in self._problems)
        error = kind(*sorted(problems, key=lambda p: p.line or 0))
        error.cautions = tuple(note for note in self.notes if note.kind in ("caution", "excluded"))
        return error

    def nothing_to_pool(self, finding: str, advice: str = "") -> TableError:
        """Like `error`, but a `NothingToPoolError` if there is no other problem."""
        kind = TableError if self._problems else _EmptyTableError
        error = self.error(f"{finding} {advice}".strip(), kind=kind)
        if isinstance(error, NothingToPoolError):
            error.finding = finding
        return error

    def stop_on_problems(self) -> None:
        if self._problems:
            raise self.error()


def _labels(row: dict[Any, Any]) -> list[str]:
    pair = " v ".join(row[role] for role in ("treatment1", "treatment2") if row.get(role))
    return [label for label in (pair, row.get("treatment"), row.get("test")) if label]


def _subject(row: dict[Any, Any]) -> str:
    return ", ".join(label for label in (row["study"], *_labels(row)) if label)
