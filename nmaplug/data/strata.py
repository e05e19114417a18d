"""Rows that must not be pooled as they stand: of several outcomes or tests, or of two studies."""

import re

import pandas as pd

from nmaplug.data.columns import column_labels
from nmaplug.readers.findings import Findings
from nmaplug.readers.names import name_key
from nmaplug.readers.roles import quoted
from nmaplug.readers.stems import has_word
from nmaplug.spec.conditions import written
from nmaplug.spec.words import how

OUTCOME = re.compile(
    r"(outcome|endpoint|measure)s?(name|label|measure)?|analysisname|(target)?condition"
)
TIME_POINT = re.compile(r"timepoints?\w*|visit")
EITHER = re.compile(
    r"outcome\w+|scale|instrument|assessment|time|(time|followup)?(day|week|month|year)s?|followup"
)
"""These may only describe a study. They part the rows if they differ within one of its arms."""

OF_TABLES = {
    "test": re.compile(r"tests?|assays?|(bio)?markers?|modality|instrument|tool|questionnaire"),
    "threshold": re.compile(r"cut\w*|thresholds?"),
}
OF_QUALITY = re.compile(r"rob|bias|ac|applicability|quadas|reference|ref|prespecified|specified")


def kind_of(name: str) -> re.Pattern[str] | None:
    return next((p for p in (OUTCOME, TIME_POINT, EITHER) if p.fullmatch(name_key(name))), None)


def _unused(findings: Findings) -> list[str]:
    return [name for name in findings.table.columns if name not in findings.columns.values()]


def require_one_outcome(arms: pd.DataFrame, kept: set[str], findings: Findings) -> None:
    """Ask where an arm recurs under several values of a column, unless that is among the `kept`.

    A column of any name parts a study's rows if each of its values has a whole comparison. Doses
    have not.
    """
    recurring = arms["study"][arms.duplicated(["study", "treatment"])]
    if recurring.empty:
        return
    rows = arms[arms["study"].isin(recurring)]
    for name in sorted(set(_unused(findings)) - kept, key=lambda n: (not kind_of(n), n)):
        if not (kind_of(name) or rows["arm"].eq("").all()):
            continue
        own = rows.assign(label=column_labels(name, rows, findings.table))
        is_split = own.groupby(["study", "treatment"])["label"].transform("nunique") > 1
        if not kind_of(name):
            compared = own.groupby(["study", "label"])["treatment"].transform("nunique") > 1
            is_split &= compared.groupby(own["study"]).transform("all")
        if is_split.any():
            values = own.loc[is_split, "label"].dropna().unique()
            raise findings.error(
                f"The same arms of {own.loc[is_split, 'study'].iloc[0]} recur under several values "
                f'of "{name}": {quoted(values, "and", 8)}. Choose one, as in '
                f"{how(where=[written(name, '=', values[0])])}. If they are different people with "
                f"the same outcome, say so with {how(characteristics=[name])}."
            )


def require_tests_known(rows: pd.DataFrame, settled: set[str], findings: Findings) -> None:
    """Ask about a column that may hold the tests or thresholds, if no other does."""
    lacking = {"test": rows["test"].nunique() == 1, "threshold": rows["threshold"].isna().all()}
    for role, words in OF_TABLES.items():
        for name in _unused(findings) if lacking[role] and role not in settled else ():
            is_named = has_word(words, name) and not has_word(OF_QUALITY, name)
            if is_named and column_labels(name, rows, findings.table).nunique() > 1:
                raise findings.error(
                    f'Does "{name}" hold the {role} of each table? If so, use '
                    f"{how(columns={role: name})}. To pool all its values, use "
                    f"{how(columns={role: ''})}."
                )


def with_namesakes_settled(
    arms: pd.DataFrame, namesakes: str | None, findings: Findings
) -> pd.DataFrame:
    """Where a sheet goes study by study, a name that heads two whole comparisons may be two."""
    block = (arms["study"] != arms["study"].shift()).cumsum()
    by_study = block.groupby(arms["study"])
    is_apart = by_study.transform("nunique") > 1
    are_whole = block.duplicated(keep=False)[is_apart].all()
    if namesakes == "one" or not is_apart.any() or not are_whole:
        return arms
    if namesakes == "separate":
        text = "Rows that stand apart under one name were read as separate studies"
        findings.note_all("corrected", text, arms["study"][is_apart])
        place = by_study.rank(method="dense").astype(int).astype(str)
        return arms.assign(study=arms["study"].mask(is_apart, arms["study"] + " (" + place + ")"))
    if 2 * arms["study"][is_apart].nunique() <= arms["study"].nunique():
        findings.refuse(
            arms[block != by_study.transform("first")].drop_duplicates("study")[["row", "study"]],
            "study",
            "These rows stand apart from others with the same name",
            f"If they are another study, rename it or use {how(namesakes='separate')}. Otherwise "
            f"use {how(namesakes='one')}.",
        )
    return arms
