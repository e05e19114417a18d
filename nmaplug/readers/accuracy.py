"""Reading 2×2 tables from studies of diagnostic accuracy."""

from typing import NamedTuple

import pandas as pd

from nmaplug.readers.cells import Cell, is_missing, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import labels_in, unified
from nmaplug.readers.names import checked_roles
from nmaplug.readers.numbers import read_numbers
from nmaplug.readers.roles import ACCURACY_ROLES, STUDY_ROLES, Roles
from nmaplug.readers.studies import study_rows
from nmaplug.readers.table import Table
from nmaplug.readers.thresholds import IN_COLUMN, IN_LABEL, Cutoff, cutoff_in
from nmaplug.readers.totals import without_totals
from nmaplug.spec.options import Reading

UNNAMED_TEST = "Index test"


class AccuracyRows(NamedTuple):
    """A whole table of 2×2 tables.

    Attributes:
        tables: `row, study, test, sign, unit, threshold` and the counts.
        mark: The decimal mark, if it is known.
    """

    tables: pd.DataFrame
    roles: Roles
    mark: str | None


def accuracy_rows(table: Table, reading: Reading) -> AccuracyRows:
    findings = Findings(table)
    roles = Roles(findings, checked_roles(reading.columns))
    if lacking := [role for role in ACCURACY_ROLES if role not in roles]:
        raise findings.error(roles.lacking(lacking))
    roles.assign([*STUDY_ROLES, "year", "test", "threshold", *ACCURACY_ROLES, "risk_of_bias"])
    findings.note_reading("2×2 tables")

    rows, thresholds = _with_tests(study_rows(roles), findings)
    cells = {role: findings.cells(role, rows) for role in ACCURACY_ROLES}
    numbers = read_numbers(cells | {"threshold": thresholds}, rows, reading.decimal, findings)
    return AccuracyRows(
        without_totals(rows.assign(**numbers.values), findings), roles, numbers.mark
    )


def _with_tests(rows: pd.DataFrame, findings: Findings) -> tuple[pd.DataFrame, list[Cell]]:
    """Add `test, sign, unit`, and give the thresholds' cells, from a column or from the labels."""
    labels = labels_in(findings, "test")
    has_column = "threshold" in findings.columns
    column = findings.table.columns[findings.columns["threshold"]] if has_column else None
    cutoffs, clashes = [], []
    for row in rows["row"]:
        label, cell = labels[row], "" if column is None else column[row]
        own = cutoff_in(cell, IN_COLUMN) or Cutoff("", "", "" if is_missing(cell) else cell, "")
        labelled = cutoff_in(label, IN_LABEL)
        cutoffs.append(labelled or own._replace(test=label))
        clashes.append(bool(labelled and own.number != "" and not _agree(labelled, own)))
    tests, signs, thresholds, units = (list(part) for part in zip(*cutoffs, strict=True))
    tests = [
        test or (UNNAMED_TEST if sign or "test" not in findings.columns else "")
        for test, sign in zip(tests, signs, strict=True)
    ]
    rows = rows.assign(test=unified(tests, "tests", findings), sign=signs, unit=units)
    findings.refuse(rows[rows["test"] == ""], "test", "The test has no name", "Name it.")
    fault = "The threshold differs from that in the test's name"
    findings.refuse(rows[clashes], "threshold", fault, "Give it in one place.")
    return rows, thresholds


def _agree(labelled: Cutoff, own: Cutoff) -> bool:
    first, second = readings_of([labelled.number, own.number]).under(None)
    return bool(first == second) and own.sign in ("", labelled.sign)
