"""From the rows of a table of trials, in any layout, to one row for each arm of each of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.measures import Measure
from nmaplug.readers.arm_names import naming_advice
from nmaplug.readers.cells import each, is_missing
from nmaplug.readers.doubts import settle_doubts
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import labels_in, unified
from nmaplug.readers.layouts import Layout, choose_layout
from nmaplug.readers.names import SUMMARIES, checked_roles, split_number
from nmaplug.readers.numbers import read_numbers
from nmaplug.readers.outcomes import Outcome, find_outcomes
from nmaplug.readers.roles import STUDY_ROLES, Roles
from nmaplug.readers.shares import with_share
from nmaplug.readers.stems import DENOMINATORS
from nmaplug.readers.studies import OF_STUDIES, study_rows
from nmaplug.readers.table import Table
from nmaplug.readers.totals import without_totals
from nmaplug.spec.options import TrialReading


class TrialRows(NamedTuple):
    """A whole table of trials, as one outcome's columns read it.

    Attributes:
        arms: `row, arm, study, treatment` and the numbers, whose roles lose the number of the arm.
        mark: The decimal mark, if it is known.
        outcomes: All that the table's columns are seen to hold, this one among them.
    """

    arms: pd.DataFrame
    layout: Layout
    measure: Measure
    roles: Roles
    mark: str | None
    outcomes: list[Outcome]


def trial_rows(table: Table, reading: TrialReading) -> TrialRows:
    findings = Findings(table)
    roles = Roles(findings, checked_roles(reading.columns))
    layout, measure = choose_layout(roles, reading.measure)
    findings.note_reading(layout.description)
    arms, mark = _typed_arms(roles, layout, reading.decimal, reading.match_case)
    return TrialRows(arms, layout, measure, roles, mark, find_outcomes(arms, roles, mark))


def outcomes_in(roles: Roles, decimal: str | None) -> list[Outcome]:
    """The outcomes of a table, when none has been chosen. It needs only studies and treatments."""
    settle_doubts(roles)
    numbers = {k for stem, k in map(split_number, roles.candidates) if stem == "treatment" and k}
    arms = tuple(sorted(numbers, key=int)) if {"1", "2"} <= numbers else ("",)
    if "treatment" + arms[0] not in roles:
        study = [] if any(role in roles for role in STUDY_ROLES) else ["study"]
        raise roles.findings.error(roles.lacking([*study, "treatment"]))
    known = (*OF_STUDIES, *(role + arm for role in ("treatment", *DENOMINATORS) for arm in arms))
    roles.findings.columns |= {role: roles.candidates[role][0] for role in known if role in roles}
    rows, mark = _typed_arms(roles, Layout("arms", arms, (), (), ()), decimal)
    return find_outcomes(rows, roles, mark)


def _typed_arms(
    roles: Roles, layout: Layout, decimal: str | None, match_case: bool = False
) -> tuple[pd.DataFrame, str | None]:
    findings, rows = roles.findings, study_rows(roles)
    cells = {role: findings.cells(role, rows) for role in _numeric_roles(findings)}
    spare = {role: gaps for role in cells if (gaps := _gaps_filled_by(role, layout)) is not None}
    numbers = read_numbers(cells, rows, decimal, findings, spare)
    rows = rows.assign(**numbers.values)
    for role in cells:
        stem, arm = split_number(role)
        if stem in ("percent", "proportion"):
            lacks = rows.reindex(columns=["events" + arm]).isna().all(axis=1)
            rows = with_share(rows, role, lacks, roles).drop(columns=f"{role}_step")
    return _arm_rows(without_totals(rows, findings), layout, findings, match_case), numbers.mark


def _gaps_filled_by(role: str, layout: Layout) -> list[str] | None:
    """None for a role that is needed. A p-value such as <0.05 gives nothing, and is no fault."""
    stem, arm = split_number(role)
    if stem == "p_value":
        return []
    is_spare = stem in (*SUMMARIES, "percent", "proportion", "follow_up")
    if layout.kind != "arms" or role in layout.needs or not is_spare:
        return None
    return [result + arm for result in layout.outcome[:2]]


def _numeric_roles(findings: Findings) -> list[str]:
    return [r for r in findings.columns if r not in OF_STUDIES and not r.startswith("treatment")]


def _arm_rows(
    rows: pd.DataFrame, layout: Layout, findings: Findings, match_case: bool
) -> pd.DataFrame:
    numbers = _numeric_roles(findings)
    shared = rows.drop(columns=[role for role in numbers if split_number(role)[1]])
    parts = []
    for arm in layout.arms:
        own = {stem: rows[stem + arm] for stem, k in map(split_number, numbers) if k == arm}
        labels = np.array(labels_in(findings, f"treatment{arm}"), dtype=object)[rows["row"]]
        part = shared.assign(arm=arm, treatment=pd.Series(labels, rows.index, dtype=object), **own)
        if arm not in ("", "1") and layout.kind != "pairs":  # room for an arm that may not exist
            part = part[part[list(own)].notna().any(axis=1) | ~np.array(each(is_missing, labels))]
        parts.append(part)
    arms = pd.concat(parts).sort_values("row", kind="stable", ignore_index=True)
    arms["treatment"] = unified(arms["treatment"].tolist(), "treatments", findings, match_case)

    if (arms["treatment"] == "").any():
        _refuse_unnamed(arms, layout, findings)
    if "arm_count" in rows:
        counted = rows.assign(found=rows["row"].map(arms["row"].value_counts()))
        findings.refuse(
            counted[rows["arm_count"].notna() & (rows["arm_count"] != counted["found"])],
            "arm_count",
            lambda row: f"{row['arm_count']:g} arms are announced, but {row['found']} are given",
            "Correct the one that is wrong.",
        )
    return arms


def _refuse_unnamed(arms: pd.DataFrame, layout: Layout, findings: Findings) -> None:
    is_unnamed, advice = arms["treatment"] == "", findings.table.na_advice
    if layout.kind == "arms" and layout.arms == ("",) and layout.outcome:
        results = [role for role in _numeric_roles(findings) if role != "n"]
        is_unnamed &= arms[results].notna().any(axis=1)  # An arm with none is excluded later.
    are_both = is_unnamed.groupby(arms["row"]).transform("all") & (len(layout.arms) == 2)
    fault = "The treatment has no name"
    findings.refuse(arms[is_unnamed & ~are_both], "treatment", fault, f"Name it.{advice}")
    fault, remedy = "The arms have no names", f"Name them.{advice} {naming_advice()}"
    findings.refuse(arms[are_both].drop_duplicates("row"), "treatment", fault, remedy)
