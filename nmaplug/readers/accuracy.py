"""Reading 2×2 tables from studies of diagnostic accuracy."""

import re
from typing import NamedTuple

import pandas as pd

from nmaplug.readers.cells import Cell, is_missing, label_key, label_of, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import labels_in, unified
from nmaplug.readers.names import checked_roles
from nmaplug.readers.numbers import read_numbers
from nmaplug.readers.roles import ACCURACY_ROLES, STUDY_ROLES, Roles
from nmaplug.readers.studies import study_rows
from nmaplug.readers.table import Table
from nmaplug.spec.options import Reading

UNNAMED_TEST = "Index test"
SIGNS = {"<=": "<=", "=<": "<=", "≤": "<=", "⩽": "<=", "≦": "<=", "<": "<", "＜": "<"}
SIGNS |= {">=": ">=", "=>": ">=", "≥": ">=", "⩾": ">=", "≧": ">=", ">": ">", "＞": ">"}
SIGN = "|".join(SIGNS)
NUMBER = r"[-−+]?[.,]?\d(?:[\d.,]| (?=\d))*(?:[eE][-+]?\d+)?"
IN_LABEL = re.compile(rf"(.*?)[ (]*({SIGN}) ?({NUMBER}) ?([^\d<>≤≥)][^<>≤≥)]*)?\)?")
IN_COLUMN = re.compile(rf"()({SIGN})? ?({NUMBER}) ?((?:%|[^\W\d]|(?(2)/|$)).*)?")


class Cutoff(NamedTuple):
    """The parts of a label such as "FeNO >= 30 ppb"."""

    test: str
    sign: str
    number: Cell
    unit: str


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
    return AccuracyRows(rows.assign(**numbers.values), roles, numbers.mark)


def _cutoff(cell: Cell, pattern: re.Pattern[str]) -> Cutoff | None:
    parts = pattern.fullmatch(label_of(cell)[:300]) if isinstance(cell, str) else None
    if parts is None:
        return None
    return Cutoff(parts[1], SIGNS.get(parts[2], ""), parts[3], label_key(parts[4] or ""))


def _with_tests(rows: pd.DataFrame, findings: Findings) -> tuple[pd.DataFrame, list[Cell]]:
    """Add `test, sign, unit`, and give the thresholds' cells, from a column or from the labels."""
    labels = labels_in(findings, "test")
    has_column = "threshold" in findings.columns
    column = findings.table.columns[findings.columns["threshold"]] if has_column else None
    cutoffs, clashes = [], []
    for row in rows["row"]:
        label, cell = labels[row], "" if column is None else column[row]
        own = _cutoff(cell, IN_COLUMN) or Cutoff("", "", "" if is_missing(cell) else cell, "")
        labelled = _cutoff(label, IN_LABEL)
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
