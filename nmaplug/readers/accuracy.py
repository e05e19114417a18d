"""Reading 2×2 tables from studies of diagnostic accuracy."""

from itertools import permutations
from typing import NamedTuple

import pandas as pd

from nmaplug.readers.cells import Cell, is_missing, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import labels_in, unified
from nmaplug.readers.names import checked_roles
from nmaplug.readers.numbers import read_numbers
from nmaplug.readers.roles import ACCURACY_ROLES, STUDY_ROLES, Roles, quoted
from nmaplug.readers.shares import with_share
from nmaplug.readers.stacking import stacked
from nmaplug.readers.studies import study_rows
from nmaplug.readers.table import Table
from nmaplug.readers.thresholds import IN_COLUMN, IN_LABEL, Cutoff, cutoff_in
from nmaplug.readers.totals import without_totals
from nmaplug.spec.options import Reading
from nmaplug.spec.words import how

UNNAMED_TEST = "Index test"
SHARES = {"sensitivity": ["tp", "fn"], "specificity": ["tn", "fp"]}
SIZES = ("diseased", "healthy")
"""For the people with and without the condition: their accuracy, its counts, and their number."""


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
    chosen = checked_roles(reading.columns)
    roles = Roles(findings := Findings(stacked(table, chosen)), chosen)
    given = _roles_of_counts(roles, reading.decimal)
    roles.assign([*STUDY_ROLES, "year", "cohort", "test", "threshold", *given, "risk_of_bias"])
    findings.note_reading("2×2 tables")

    rows, thresholds = _with_tests(study_rows(roles), findings)
    cells = {role: findings.cells(role, rows) for role in given if role in roles}
    is_whole = all(role in roles for role in ACCURACY_ROLES)
    spare = {role: ACCURACY_ROLES for role in cells if is_whole and role not in ACCURACY_ROLES}
    numbers = read_numbers(
        cells | {"threshold": thresholds}, rows, reading.decimal, findings, spare
    )
    rows = rows.assign(**numbers.values)
    for role, counts in SHARES.items():
        if role in rows:
            rows = with_share(rows, role, rows.reindex(columns=counts).isna().all(axis=1), roles)
    return AccuracyRows(without_totals(rows, findings), roles, numbers.mark)


def _roles_of_counts(roles: Roles, decimal: str | None) -> list[str]:
    """The four counts, and what can stand in for any that are lacking."""
    if "tp" in roles and "fp" in roles and all(r not in roles for r in ("fn", "tn", *SIZES)):
        _settle_groups(roles, decimal)
    has_size = {
        size: size in roles or ("n" in roles and any(s in roles for s in SIZES)) for size in SIZES
    }
    for (share, counts), size in zip(SHARES.items(), SIZES, strict=True):
        known = sum(role in roles for role in counts)
        if known < 2 and not (has_size[size] and (known or share in roles)):
            raise roles.findings.error(
                roles.lacking([role for role in ACCURACY_ROLES if role not in roles])
                + " Counts can also follow from the roles sensitivity, specificity, diseased and "
                "healthy."
            )
    if not any(has_size.values()):
        return [*ACCURACY_ROLES]
    return [*ACCURACY_ROLES, *SHARES, *SIZES, *["n"] * (not all(size in roles for size in SIZES))]


def _settle_groups(roles: Roles, decimal: str | None) -> None:
    """Of N1 and N2, which has the condition? No group is smaller than its positives."""
    names = [roles.candidates[role][0] for role in ("n0", "n1", "n2") if role in roles]
    if len(names) != 2:
        return
    columns = roles.table.columns
    tp, fp = (readings_of(columns[roles.candidates[r][0]]).under(decimal) for r in ("tp", "fp"))
    sizes = {name: readings_of(columns[name]).under(decimal) for name in names}
    possible = [
        (one, other)
        for one, other in permutations(names)
        if not ((tp > sizes[one]) | (fp > sizes[other])).any()
    ]
    if len(possible) != 1:
        raise roles.findings.error(
            f"Which of {quoted(names, 'and')} counts the people with the condition? Say so, as in "
            f"{how(columns=dict(zip(SIZES, names, strict=True)))}."
        )
    roles.candidates |= {size: [name] for size, name in zip(SIZES, possible[0], strict=True)}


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
