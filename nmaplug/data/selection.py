"""Which rows an analysis uses: those that meet `where`, less the studies in `exclude`."""

import operator
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Ints
from nmaplug.core.errors import InputError, listing
from nmaplug.core.result import Source
from nmaplug.core.text import plural
from nmaplug.core.trials import alphabetical
from nmaplug.data.columns import Cells, coded, plain_numbers, with_study_values, without_unit
from nmaplug.readers.cells import Cell, cell_of, is_missing, label_key, label_of, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import named
from nmaplug.readers.limits import require_within
from nmaplug.readers.names import name_key, numbered
from nmaplug.readers.roles import Roles, suggestion
from nmaplug.readers.table import Table
from nmaplug.spec.conditions import Condition
from nmaplug.spec.options import Reading

ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
AS_READ = ("study", "treatment", "test", "threshold", "derived")
"""The roles whose values are tidied, filled down or taken from labels as they are read."""


class Failures(NamedTuple):
    """For each row. One that neither fails, lacks a value nor lacks a number meets a condition."""

    fails: Bools
    lacks_value: Bools
    lacks_number: Bools


def source_of(table: Table, reading: Reading) -> Source:
    options = {k: list(v) if isinstance(v, tuple) else v for k, v in reading.chosen().items()}
    return Source(table.name, table.sha256, options, is_table=True)


def selected(
    rows: pd.DataFrame, roles: Roles, reading: Reading, mark: str | None, whole_rows: bool = False
) -> tuple[pd.DataFrame, Roles]:
    """The rows to use, and roles whose findings are about those alone.

    Args:
        rows: `row, arm, study`, for each arm of each row of the table.
        whole_rows: Whether the arms of a row stay or go together.
    """
    roles, failures = roles.within(rows), {}
    excluded = named("exclude", reading.exclude, rows["study"].unique(), roles.findings)
    is_understood = True
    for text in reading.where:
        try:
            condition = Condition.parse(text)
            failures[condition] = _judge(condition, rows, roles.findings, mark)
        except InputError as error:
            roles.findings.faulty_option("where", str(error))
            is_understood = False
    if not is_understood:  # Which rows count is not known, and so nor are their problems.
        raise roles.findings.within(rows.iloc[:0]).error()

    def spread(flags: Bools) -> Bools:
        return np.isin(rows["row"], rows["row"][flags]) if whole_rows else flags

    kept = ~rows["study"].isin(excluded).to_numpy()
    notes = [("Excluded on request", list(alphabetical(excluded)))]
    for condition, failure in failures.items():
        before, kept = rows[kept], kept & ~spread(failure.fails)
        notes.append(_left_out(f'do not meet "{condition}"', before, rows[kept]))
    for condition, failure in failures.items():
        before, kept = rows[kept], kept & ~spread(failure.lacks_value)
        notes.append(_left_out(f'have no value for "{condition}"', before, rows[kept]))

    roles = roles.within(rows[kept])
    for text, studies in notes:
        roles.findings.note_all("excluded", text, studies)
    for condition, failure in failures.items():
        roles.findings.refuse(
            rows[kept & failure.lacks_number].drop_duplicates("row")[["row", "study"]],
            "",
            f'The condition "{condition}" needs a number here',
            "Write the number alone, or list the values that are meant, with = or !=.",
        )
    if not kept.any():
        raise roles.findings.nothing_to_pool("No study is left.")
    require_within("studies", rows["study"][kept].nunique(), roles.table.place)
    return rows[kept].reset_index(drop=True), roles


def _left_out(why: str, before: pd.DataFrame, after: pd.DataFrame) -> tuple[str, list[str]]:
    """The opening of a note on the rows that are in `before` alone, and what it lists."""
    gone = before[~before.index.isin(after.index)]
    whole = alphabetical(set(gone["study"].unique()) - set(after["study"].unique()))
    partly = gone["study"].nunique() - len(whole)
    count = plural(len(gone), "row" if gone["arm"].eq("").all() else "arm")
    items = [f"the whole of {listing(whole)}"] * bool(whole)
    items += [f"part of {plural(partly, 'other study' if whole else 'study')}"] * bool(partly)
    return f"Left out, as they {why}", [f"{count}, making up {', and '.join(items)}"] * bool(items)


def _judge(
    condition: Condition, rows: pd.DataFrame, findings: Findings, mark: str | None
) -> Failures:
    codes, cells, is_as_read = _values(condition.column, rows, findings)
    numbers = plain_numbers(readings_of(without_unit(cells)), mark)
    no_number = np.zeros(len(cells), bool)
    if condition.operator in ORDERS:
        (limit,) = readings_of(without_unit([condition.whole_value])).under("point")
        if np.isnan(limit):
            raise InputError(
                f'In "{condition}", {condition.operator} must be followed by a number.'
            )
        no_number = np.isnan(numbers)
        if no_number.all():
            raise InputError(f'In "{condition}", the column holds no numbers. Use = or !=.')
        fails = ~ORDERS[condition.operator](numbers, limit) & ~no_number
    else:
        keys = np.array([label_key(label_of(cell)) for cell in cells], dtype=object)

        def spelt(value: str) -> Bools:
            """Labels that are still apart after reading were kept so on request."""
            is_exact = np.array([is_as_read and cell == value for cell in cells], dtype=bool)
            return is_exact if is_exact.any() else keys == label_key(value)

        by_text = spelt(condition.whole_value)
        is_named = by_text.copy()
        for value in [] if by_text.any() else condition.values or [condition.value]:
            matches = spelt(value) | (numbers == readings_of([value]).point)
            if not matches.any():
                raise InputError(_no_such_value(condition, value, cells))
            is_named |= matches
        fails = is_named == (condition.operator == "!=")
    return Failures(np.append(fails, False)[codes], codes < 0, np.append(no_number, False)[codes])


def _no_such_value(condition: Condition, value: str, cells: list[Cell]) -> str:
    if is_missing(value):
        return f'In "{condition}", "{value}" is a missing value. Rows with one meet no condition.'
    labels = list(alphabetical(label_of(cell)[:100] for cell in cells))
    advice = suggestion(value, labels) if labels else "The column is empty."
    return f'In "{condition}", no row has the value "{value}". {advice}'


def _values(wanted: str, rows: pd.DataFrame, findings: Findings) -> tuple[Ints, list[Cell], bool]:
    """Each row's position among a column's distinct values, or -1; those values; and whether
    they are a role's, as it was read."""
    table = findings.table
    name = table.column_named(wanted)
    for role in filter(rows.__contains__, AS_READ):
        if name == findings.columns.get(role) if name else name_key(wanted) == role:
            codes, distinct = pd.factorize(rows[role].replace("", None))
            return codes, list(map(cell_of, distinct)), True
    cells: Cells = np.full(len(rows), "", dtype=object)
    if name:
        cells = table.columns[name][rows["row"]]
    elif rows["arm"].ne("").all() and (arms := numbered(wanted, table.columns)):
        for arm, own in arms.items():
            cells = np.where(rows["arm"] == arm, table.columns[own][rows["row"]], cells)
    else:
        raise InputError(f'There is no column "{wanted}". {suggestion(wanted, [*table.columns])}')
    return *coded(with_study_values(cells, pd.factorize(rows["study"])[0])), False
