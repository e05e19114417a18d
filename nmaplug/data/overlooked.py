"""Columns with no role that could change the numbers. Each is asked about."""

import re

import pandas as pd

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.measures import Measure
from nmaplug.core.trials import alphabetical
from nmaplug.data.columns import column_labels
from nmaplug.readers.cells import each, label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import Layout, MeasureError
from nmaplug.readers.names import match, measure_in, name_key
from nmaplug.readers.roles import Roles, quoted
from nmaplug.readers.stems import WORD, has_word
from nmaplug.spec.conditions import written
from nmaplug.spec.words import how

OF_TABLES = {
    "test": re.compile(r"tests?|assays?|(bio)?markers?|modality|instrument|tool|questionnaire"),
    "threshold": re.compile(r"cut\w*|thresholds?"),
}
OF_QUALITY = re.compile(r"rob|bias|ac|applicability|quadas|reference|ref|prespecified|specified")
LIMIT = re.compile(r"interval|limits?|low(er)?|high|upper")
SCALE = re.compile(r"scale|instrument")
OF_TRIALS = {"icc": re.compile(r"icc|intracluster"), "level": re.compile(r"confidence|conf")}


def require_tests_known(rows: pd.DataFrame, settled: set[str], findings: Findings) -> None:
    """Ask about a column that may hold the tests or thresholds, if no other does."""
    lacking = {"test": rows["test"].nunique() == 1, "threshold": rows["threshold"].isna().all()}
    for role, words in OF_TABLES.items():
        for name in findings.unused if lacking[role] and role not in settled else ():
            is_named = has_word(words, name) and not has_word(OF_QUALITY, name)
            if is_named and column_labels(name, rows, findings.table).nunique() > 1:
                raise findings.error(
                    f'Does "{name}" hold the {role} of each table? If so, use '
                    f"{how(columns={role: name})}. To pool all its values, use "
                    f"{how(columns={role: ''})}."
                )


def require_one_measure(
    rows: pd.DataFrame, layout: Layout, measure: Measure, kept: set[str], findings: Findings
) -> None:
    """Refuse reported effects that a column of measures, such as OR and HR, says are of another."""
    rows, stated = rows[rows[layout.outcome[0]].notna()].drop_duplicates("row"), {}
    for name in set(findings.unused) - kept if len(rows) else ():
        cells = findings.table.columns[name][rows["row"]]
        if any(isinstance(cell, str) and measure_in(cell[:40]) for cell in set(cells[:100])):
            stated[name] = pd.Series(
                each(lambda cell: measure_in(label_of(cell)), cells), rows.index
            )
    codes = pd.DataFrame(stated, rows.index).sort_index(axis=1)
    is_other = codes.notna().any(axis=1) & ~codes.eq(measure.code).any(axis=1)
    if is_other.any():
        name = str(codes[is_other].notna().any().idxmax())
        found = alphabetical(codes[name].dropna())
        label = label_of(
            findings.table.columns[name][rows["row"][is_other & codes[name].notna()].iloc[0]]
        )
        message = (
            f'By "{name}", the effects are {listing(found)}, but the measure is {measure.code}. '
            f"Choose that measure, or leave the others out, as in "
            f"{how(where=[written(name, '!=', label)])}. To pool them as they are, use "
            f"{how(characteristics=[name])}."
        )
        problem = Problem(message, findings.table.place)
        raise MeasureError(problem).allowing(*found) if len(found) == 1 else InputError(problem)


def require_one_scale(arms: pd.DataFrame, kept: set[str], findings: Findings) -> None:
    """A mean difference needs one scale. That of pain_mean is in "scale", or in pain_scale."""
    arms = arms[arms["mean"].notna()]
    column = findings.column("mean", arms["arm"].iloc[0]) if len(arms) else None
    for name in findings.unused if column else ():
        is_own = bool(match(str(column)) or SCALE.fullmatch(name_key(name)))
        is_own = is_own or WORD.findall(name)[:1] == WORD.findall(str(column))[:1]
        if is_own and has_word(SCALE, name) and name not in kept:
            scales = alphabetical(column_labels(name, arms, findings.table).dropna())
            if len(scales) > 1:
                message = (
                    f'By "{name}", the means are on different scales: {quoted(scales, "and", 6)}. '
                    f"Use {how(measure='SMD')}, or choose a scale, as in "
                    f"{how(where=[written(name, '=', scales[0])])}. If these means do share one, "
                    f"say so with {how(characteristics=[name])}."
                )
                raise MeasureError(Problem(message, findings.table.place)).allowing("SMD")


def require_adjustments_known(rows: pd.DataFrame, kept: set[str], roles: Roles) -> None:
    """Ask about a column that may hold an ICC, or the level of the limits."""
    findings = roles.findings
    for role, words in OF_TRIALS.items():
        is_open = role not in {*roles.unused, *findings.columns} and (
            role == "icc" or "lower" in rows
        )
        for name in findings.unused if is_open else ():
            is_named = has_word(words, name) and not has_word(LIMIT, name)
            cells = set(findings.table.columns[name][rows["row"]]) if is_named else set()
            if name not in kept and any(re.search(r"[1-9]", label_of(cell)) for cell in cells):
                what = "the ICC of cluster trials" if role == "icc" else "the level of the limits"
                raise findings.error(
                    f'Does "{name}" hold {what}? If so, use {how(columns={role: name})}. If '
                    f"not, or if the numbers already allow for it, use {how(columns={role: ''})}."
                )
