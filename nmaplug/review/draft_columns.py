"""For a draft of a review: the ways to read a table of trials, one for each of its outcomes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nmaplug.core.errors import InputError
from nmaplug.data.covariates import columns_named
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import ARM_ROLES, MeasureError, NotTrialsError
from nmaplug.readers.names import checked_roles, match, numbered, split_number
from nmaplug.readers.outcomes import Outcome
from nmaplug.readers.roles import Roles, quoted
from nmaplug.readers.stems import DENOMINATORS, RESULTS, families
from nmaplug.readers.table import Table
from nmaplug.readers.trials import TrialRows, outcomes_in, trial_rows
from nmaplug.spec.options import TrialReading
from nmaplug.spec.words import how


class Way(NamedTuple):
    """One outcome's columns, and the table as they read it.

    Attributes:
        columns: Those that must be named for it.
        measure: None for reported effects, if nothing says what they are.
    """

    name: str
    columns: dict[str, str]
    measure: str | None
    rows: TrialRows


def ways_to_read(table: Table, reading: TrialReading) -> tuple[list[Way], list[InputError]]:
    """The outcomes that can be read, of which there is at least one, and why others cannot."""
    chosen, ways, failures = checked_roles(reading.columns), [], []
    try:
        ways.append(_way("", chosen, reading.measure, table, reading))
    except InputError as error:
        if isinstance(error, NotTrialsError) or _has_role(chosen, RESULTS):
            raise
        refusal = error
    roles = Roles(Findings(table), chosen)
    outcomes = outcomes_in(roles, reading.decimal)
    kept = columns_named(reading.characteristics, roles.findings)
    used = [
        table.columns[name] for way in ways for name in way.rows.roles.findings.columns.values()
    ]
    for outcome in outcomes:
        if any(np.array_equal(table.columns[outcome.columns[0]], cells) for cells in used):
            ways[0] = ways[0]._replace(name=ways[0].name or outcome.name)
        elif "" not in outcome.parts and kept.isdisjoint(outcome.columns):
            columns = _columns_of(outcome, chosen, roles)
            measure = outcome.measure or reading.measure
            try:
                ways.append(_way(outcome.name, columns, measure, table, reading))
            except InputError as error:
                failures.append(error)
    if not ways:
        has_ties = any(len(names) > 1 for names in roles.candidates.values())
        raise next(iter(failures), refusal if has_ties else _no_outcome(roles))
    return ways, failures


def _no_outcome(roles: Roles) -> InputError:
    return roles.findings.error(
        "No outcome was recognised. Name the columns of one, as in "
        f"{how(columns={'events': 'NAME', 'n': 'NAME'})}. Means need the roles mean, sd and n, and "
        "reported effects need effect and effect_se, or ratio, lower and upper. The columns are "
        f"{quoted(roles.table.columns, 'and', 60)}."
    )


def _way(
    name: str, columns: dict[str, str], wanted: str | None, table: Table, reading: TrialReading
) -> Way:
    """Read under the `wanted` measure if the columns allow it, else under their usual one."""

    def read(measure: str | None) -> TrialRows:
        return trial_rows(table, reading.replace(columns=columns, measure=measure))

    try:
        rows = read(None)
    except MeasureError as error:
        if wanted in error.choices:
            return Way(name, columns, wanted, read(wanted))
        rows = read(error.choices[0])
        if "IRR" in error.choices and "events" in rows.layout.outcome and _has_person_time(rows):
            rows = read("IRR")
        return Way(name, columns, rows.measure.code if rows.layout.kind == "arms" else None, rows)
    return Way(name, columns, rows.measure.code, rows)


def measured(way: Way, measure: str, reading: TrialReading) -> Way:
    """The same columns, under a measure that their rows turn out to call for."""
    return _way(way.name, way.columns, measure, way.rows.roles.table, reading)


def _has_person_time(rows: TrialRows) -> bool:
    """Beside the size of an arm, a column that is only called "time" may well be a visit."""
    role, roles = "time" + rows.layout.arms[0], rows.roles
    found = match(roles.candidates[role][0]) if role in roles else None
    is_plain = found is not None and found.rank == 0 and not _has_role(roles.chosen, ("n",))
    return is_plain or role in roles.chosen


def _has_role(columns: Mapping[str, str], roles: tuple[str, ...]) -> bool:
    return any(name and split_number(role)[0] in roles for role, name in columns.items())


def _columns_of(outcome: Outcome, chosen: dict[str, str], roles: Roles) -> dict[str, str]:
    """The option `columns` for an outcome. It keeps the user's other choices."""
    table = roles.table
    replaced = (*RESULTS, *(role for role in DENOMINATORS if role in outcome.parts))
    columns = {r: name for r, name in chosen.items() if split_number(r)[0] not in replaced}
    for role, part in outcome.parts.items():
        if "" not in part:  # A stem, or else an empty name, keeps other columns from other arms.
            (stem,) = families(part.values())
            fits = numbered(stem, table.columns) == part and not table.column_named(stem)
            part = {"": stem} if fits else {"": ""} | part
        columns |= {role + number: name for number, name in part.items()}

    # A layout also takes these if it finds them, but here they would be another outcome's.
    extras = {"events": (), "mean": ("se",)}.get(
        next(iter(outcome.parts)),
        (*ARM_ROLES, "lower", "upper", "baseline_se", "baseline_variance"),
    )
    found = {split_number(role)[0] for role in roles.candidates}
    return columns | {r: "" for r in extras if r in found and r not in (*outcome.parts, "n")}
