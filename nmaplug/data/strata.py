"""Rows of several outcomes or time points, which must not be pooled as they stand."""

import re
from collections.abc import Iterable

import pandas as pd

from nmaplug.core.trials import alphabetical
from nmaplug.data.columns import column_labels
from nmaplug.readers.findings import Findings
from nmaplug.readers.names import name_key
from nmaplug.readers.roles import quoted
from nmaplug.spec.conditions import Condition, written
from nmaplug.spec.words import how

OUTCOME = re.compile(
    r"(outcome|endpoint|measure)s?(name|label|measure)?|analysisname|(target)?condition"
)
TIME_POINT = re.compile(r"timepoints?\w*|visit")
EITHER = re.compile(
    r"outcome\w+|subgroup|scale|instrument|assessment|time|(time|followup)?(day|week|month|year)s?|followup"
)
"""These may only describe a study. They part the rows if they differ within one of its arms."""

ONLY_OUTCOME = re.compile(
    r"(outcome|endpoint)s?(name|label)?|analysisname|target(condition|disease)"
)
"""Rows that differ in these are never pooled unasked, even if they are of different studies."""

RECLASSED = 0.1
"""If this share of the people change groups between two tables, that is no slip of the pen."""


def kind_of(name: str) -> re.Pattern[str] | None:
    return next((p for p in (OUTCOME, TIME_POINT, EITHER) if p.fullmatch(name_key(name))), None)


def require_one_outcome(
    arms: pd.DataFrame, result: str, kept: set[str], where: Iterable[str], findings: Findings
) -> None:
    """Ask where rows with a `result` differ in their outcome, unless that is among the `kept`."""
    require_one_question(arms[arms[result].notna()], kept, where, findings)
    _require_arms_once(arms, kept, findings)


def require_one_question(
    rows: pd.DataFrame, kept: set[str], where: Iterable[str], findings: Findings
) -> None:
    """A condition that lists several outcomes pools them on purpose."""
    conditions = (own for own in map(Condition.parse, where) if own.operator == "=")
    settled = kept | {findings.table.column_named(own.column) for own in conditions}
    for name in findings.unused if len(rows) else ():
        if ONLY_OUTCOME.fullmatch(name_key(name)) and name not in settled:
            values = alphabetical(column_labels(name, rows, findings.table).dropna())
            if len(values) > 1:
                raise findings.error(
                    f'The rows are of several outcomes, by "{name}": {quoted(values, "and", 8)}. '
                    f"Choose one, as in {how(where=[written(name, '=', values[0])])}. If several "
                    "are names for the same outcome, list them there, with commas between."
                )


def _require_arms_once(arms: pd.DataFrame, kept: set[str], findings: Findings) -> None:
    """Ask where an arm recurs under several values of a column.

    A column of any name parts a study's rows if each of its values has a whole comparison, in
    most studies where arms recur. Doses have not.
    """
    recurring = arms["study"][arms.duplicated(["study", "treatment"])]
    if recurring.empty:
        return
    rows = arms[arms["study"].isin(recurring)]
    for name in sorted(set(findings.unused) - kept, key=lambda n: (not kind_of(n), n)):
        if not (kind_of(name) or rows["arm"].eq("").all()):
            continue
        own = rows.assign(label=column_labels(name, rows, findings.table))
        is_split = own.groupby(["study", "treatment"])["label"].transform("nunique") > 1
        if not kind_of(name):
            compared = own.groupby(["study", "label"])["treatment"].transform("nunique") > 1
            is_split &= compared.groupby(own["study"]).transform("all")
            is_split &= 2 * own["study"][is_split].nunique() >= recurring.nunique()
        if is_split.any():
            values = alphabetical(own.loc[is_split, "label"].dropna())
            raise findings.error(
                f"The same arms of {own.loc[is_split, 'study'].iloc[0]} recur under several values "
                f'of "{name}": {quoted(values, "and", 8)}. Choose one, as in '
                f"{how(where=[written(name, '=', values[0])])}. If they are different people with "
                f"the same outcome, say so with {how(columns={'cohort': name})}."
            )


def require_one_condition(tables: pd.DataFrame, findings: Findings) -> None:
    """One test's tables of the same people must agree, roughly, on who has the condition."""
    diseased, keys = tables["tp"] + tables["fn"], [tables["study"], tables["test"]]
    people = diseased + tables["fp"] + tables["tn"]

    def spread(sizes: "pd.Series[float]") -> "pd.Series[float]":
        return sizes.groupby(keys).transform("max") - sizes.groupby(keys).transform("min")

    are_same_people = spread(people) < RECLASSED / 2 * people
    rows = tables[are_same_people & (spread(diseased) > spread(people) + RECLASSED * people)]
    if rows.empty:
        return
    labels = {name: column_labels(name, rows, findings.table) for name in findings.unused}
    varying = [n for n, own in labels.items() if own.groupby(rows["study"]).nunique().min() > 1]
    name = min(varying, key=lambda name: labels[name].nunique(), default=None)
    choice = "COLUMN = VALUE" if name is None else written(name, "=", min(labels[name].dropna()))
    findings.refuse(
        rows.drop_duplicates("study"),
        "tp",
        "Tables of the same people disagree on how many have the condition",
        "Correct the counts or, if they are for different conditions or reference standards, "
        f"choose one, as in {how(where=[choice])}.",
    )
