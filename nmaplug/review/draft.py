"""The sections of a review file, drafted from what its data are seen to hold.

Each is tried on the data, so that what would stop the review is known from the start.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.text import plural
from nmaplug.core.trials import CONTROLS
from nmaplug.data.accuracy import accuracy_of
from nmaplug.data.reading import table_of
from nmaplug.data.selection import selected
from nmaplug.data.trials import trials_of
from nmaplug.readers.accuracy import AccuracyRows, accuracy_rows
from nmaplug.readers.cells import label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import MeasureError, NotTrialsError
from nmaplug.readers.loading import sheets_of
from nmaplug.readers.names import checked_roles, match
from nmaplug.readers.table import Table
from nmaplug.readers.trials import TrialRows
from nmaplug.review.draft_columns import Way, measured, ways_to_read
from nmaplug.review.draft_rows import Sensitivity, Subset, subsets_of, without_bias
from nmaplug.spec.options import TrialReading
from nmaplug.spec.words import speaking


@dataclass
class Section:
    """An [[outcome]] or an [[accuracy]].

    Attributes:
        values: Its keys, other than its name.
        findings: Those of reading its columns.
        size: How many studies it has, in words, if they can be read.
        problems: What would stop its analysis, apart from the keys that are left to the user.
    """

    kind: str
    name: str
    values: dict[str, Any]
    findings: Findings
    sensitivity: Sensitivity | None
    size: str = ""
    problems: tuple[Problem, ...] = ()


@dataclass
class Draft:
    """`shared` are the keys for all sections. `passed_over` is why sheets or outcomes have none."""

    shared: dict[str, Any]
    sections: list[Section] = field(default_factory=list)
    passed_over: list[Problem] = field(default_factory=list)


def draft_review(path: Path, reading: TrialReading) -> Draft:
    """Draft a section for each outcome in each sheet. If there is none, the error says why."""
    draft = Draft(reading.replace(columns={}, measure=None).chosen())
    sheets = [] if reading.sheet else sheets_of(path)
    for sheet in sheets if len(sheets) > 1 else [None]:
        own = reading.replace(sheet=sheet or reading.sheet)
        try:
            sections = list(_sections(table_of(path, own), own, draft.passed_over))
        except InputError as error:
            draft.passed_over += error.causes
            continue
        for section in sections:
            section.values = {"sheet": sheet} | section.values
        draft.sections += sections
    if not draft.sections:
        raise InputError(*draft.passed_over or [Problem("No row holds a result.", path.name)])
    measures = {section.values.get("measure") for section in draft.sections}
    if reading.measure and reading.measure not in measures:
        found = listing(sorted(filter(None, measures))) or "2×2 tables"
        raise InputError(
            f"No outcome can have the measure {reading.measure}. The data give {found}."
        )
    _name_distinctly(draft.sections)
    return draft


def _sections(table: Table, reading: TrialReading, passed_over: list[Problem]) -> Iterator[Section]:
    try:
        ways, failures = ways_to_read(table, reading)
    except NotTrialsError:
        tests = accuracy_rows(table, reading)
        for subset in _subsets(tests.tables.assign(arm=""), tests, reading):
            yield _accuracy(tests, subset, reading)
        return
    passed_over += [problem for error in failures for problem in error.causes]
    outcomes = [
        (way, subset)
        for way in ways
        for subset in _subsets(way.rows.arms, way.rows, reading)
        if not subset.where or subset.rows[way.rows.layout.outcome[0]].notna().any()
    ]
    sharing = Counter(subset.where for _, subset in outcomes)
    for way, subset in outcomes:
        # A lone column called "events" says nothing of what was counted.
        is_telling = sharing[subset.where] > 1 or not (match(way.name) or subset.words)
        yield _outcome(way if is_telling else way._replace(name=""), subset, reading)


def _subsets(
    every: pd.DataFrame, read: TrialRows | AccuracyRows, reading: TrialReading
) -> list[Subset]:
    rows, roles = selected(every, read.roles, reading, read.mark)
    return subsets_of(rows, roles.findings)


def _section(kind: str, name: str, subset: Subset, findings: Findings, **values: Any) -> Section:
    name = ", ".join(filter(None, [name, *subset.words]))
    sensitivity = without_bias(subset.rows, findings)
    return Section(kind, name, {"where": subset.where} | values, findings, sensitivity)


def _outcome(way: Way, subset: Subset, reading: TrialReading) -> Section:
    findings = way.rows.roles.findings
    section = _section(
        "outcome", way.name, subset, findings, columns=way.columns, measure=way.measure
    )
    try:
        with speaking("review file"):
            trials = trials_of(way.rows, reading.replace(where=(*reading.where, *subset.where)))
    except InputError as error:
        if (
            isinstance(error, MeasureError)
            and not reading.measure
            and way.measure not in error.choices
        ):
            return _outcome(
                measured(way, error.choices[0], reading),
                subset,
                reading.replace(measure=error.choices[0]),
            )
        section.problems = error.causes if way.measure else ()  # else the measure may be at fault
        treatments = [reading.merge.get(name, name) for name in subset.rows["treatment"].unique()]
    else:
        treatments = list(trials.treatments)
        section.size = f"{plural(len(trials.studies), 'study')}, {len(treatments)} treatments"
    controls = (name for usual in CONTROLS for name in treatments if name.casefold() == usual)
    section.values["reference"] = next(controls, None)
    return section


def _accuracy(tests: AccuracyRows, subset: Subset, reading: TrialReading) -> Section:
    columns = checked_roles(reading.columns)
    section = _section("accuracy", "", subset, tests.roles.findings, columns=columns)
    try:
        with speaking("review file"):
            where = (*reading.where, *subset.where)
            counts = accuracy_of(tests, reading.replace(where=where)).counts
    except InputError as error:
        section.problems = error.causes
    else:
        section.size = ", ".join(plural(counts[what].nunique(), what) for what in ("study", "test"))
    return section


def _name_distinctly(sections: list[Section]) -> None:
    """Names begin with the sheet's if there are several sheets, and are as a review spells them."""
    has_sheets = len({section.values["sheet"] for section in sections}) > 1
    taken = set()
    for section in sections:
        words = [section.values["sheet"] if has_sheets else "", section.name]
        name = ", ".join(filter(None, words))
        name = label_of("".join(filter(str.isprintable, name))) or section.kind.capitalize()
        names = (name if k == 1 else f"{name} ({k})" for k in count(1))
        section.name = next(name for name in names if name.casefold() not in taken)
        taken.add(section.name.casefold())
