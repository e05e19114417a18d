"""Which study each row belongs to."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nmaplug.core.arrays import Bools
from nmaplug.core.errors import listing
from nmaplug.core.trials import alphabetical
from nmaplug.readers.cells import is_missing, label_key, label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import labels_in, unified
from nmaplug.readers.names import name_key
from nmaplug.readers.roles import STUDY_ROLES, Roles, quoted
from nmaplug.spec.words import how

DESCRIPTIVE = ("year", "risk_of_bias", "indirectness", "cohort", "comparison")
"""The roles whose columns are covariates too."""
OF_STUDIES = (*STUDY_ROLES, *DESCRIPTIVE)
TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def study_rows(roles: Roles) -> pd.DataFrame:
    """`row, study` for the rows that hold data."""
    findings = roles.findings
    role = next((r for r in (*roles.chosen, *STUDY_ROLES) if r in STUDY_ROLES and r in roles), None)
    if role is not None:
        names = _study_names(role, roles)
    elif "study" in roles.unused or _is_one_row_a_study(findings):
        count = len(findings.table.lines)
        names = pd.Series([f"Study {k + 1:0{len(str(count))}}" for k in range(count)])
    else:
        advice = (
            f" If each row is a study of its own, number them with {how(columns={'study': ''})}."
        )
        raise findings.error(
            roles.lacking(["study"]) + advice * ("treatment" not in findings.columns)
        )
    rows = pd.DataFrame({"row": names.index, "study": names.to_numpy()})
    findings.refuse(rows[rows["study"] == ""], role or "", "The study has no name", "Name it.")
    if rows.empty:
        raise findings.error("No row holds the results of a study.")
    return rows


def _is_one_row_a_study(findings: Findings) -> bool:
    """So it is with room for three arms, in a BUGS array, and in 2×2 tables with no labels."""
    columns = findings.columns
    others = (findings.table.columns[name] for name in findings.unused)
    is_bare = {"tp", "sensitivity"} & columns.keys() and columns.keys().isdisjoint(
        ["test", "threshold"]
    )
    is_bare = bool(is_bare) and all(map(_tells_rows_apart, others))
    return is_bare or "treatment3" in columns or "[" in columns.get("treatment1", "")


def _tells_rows_apart(cells: "NDArray[np.object_]") -> bool:
    """A column in which no value recurs cannot be one that puts rows into the same study."""
    return "" not in cells and len(set(cells)) == len(cells)


def _study_names(role: str, roles: Roles) -> "pd.Series[str]":
    """The study of each row that holds data, indexed by the row."""
    findings = roles.findings
    parts = pd.DataFrame({r: labels_in(findings, r) for r in (role, "study_id", "year")})
    has_data = _has_data(parts[role].tolist(), findings)
    is_blank = parts[role] == ""
    if any((parts[r] == "").any() for r in parts if r in findings.columns):
        parts = parts.where(parts != "")
        names = parts[role].ffill()
        parts = parts.groupby((names != names.shift()).cumsum()).ffill().fillna("")
    parts = parts[has_data]

    labels = parts[role].tolist()
    if role == "author":
        labels = list(map(_with_year, labels, parts["year"]))
    names = pd.Series(unified(labels, "studies", findings), parts.index, dtype="str")
    uses_ids = "study_id" in roles.chosen or ("study_id" in roles and role not in roles.chosen)
    if uses_ids and role != "study_id":
        names = _told_apart(names, parts["study_id"], findings)
    text = "Empty study cells were filled down from the row above"
    findings.note_all("read", text, names[is_blank[has_data] & (names != "")])
    if "year" in findings.columns:
        years = parts["year"].where(parts["year"] != "").groupby(names).nunique()
        text = "Read as one study, though the year varies"
        findings.note_all("caution", text, years.index[years > 1])
    return names


def _has_data(studies: list[str], findings: Findings) -> Bools:
    """Which rows are not headings, footnotes, a first row of units or a last row of totals."""
    columns = {
        role: findings.table.columns[name]
        for role, name in findings.columns.items()
        if role not in OF_STUDIES
    }
    has_data: Bools = np.any([cells != "" for cells in columns.values()], axis=0)
    has_data[:1] &= not _is_help(columns, any(studies[:1]))
    for last in np.flatnonzero(has_data)[-1:].tolist():
        has_data[last] = not _is_total(last, studies, findings)
    # A study's name on a row of its own heads the rows below it.
    follows_on = has_data & (np.array(studies, dtype=object) == "")
    passed = np.flatnonzero(~has_data & ~np.append(follows_on[1:], False)).tolist()
    findings.note_all(
        "excluded",
        "Passed over, as they hold no results of a study",
        (findings.line(k) + (f' ("{studies[k][:60]}")' if studies[k] else "") for k in passed),
    )
    return has_data


def _is_help(columns: "dict[str, NDArray[np.object_]]", has_name: bool) -> bool:
    """Whether the first row gives units, or says in words what belongs in each column."""
    first = {role: cell for role, cells in columns.items() for cell in cells[:1]}
    if not has_name and not any(map(str.isdigit, "".join(map(label_of, first.values())))):
        return True
    numeric = [
        c for role, c in first.items() if not role.startswith(("treatment", "test")) and c != ""
    ]
    return len(numeric) > 1 and all(
        len(re.findall(r"[^\W\d]+", str(c))) > 1 and not is_missing(c) for c in numeric
    )


def _is_total(row: int, studies: list[str], findings: Findings) -> bool:
    """Whether a row says "Total" and names nothing else. Codes may have been summed too."""
    table = findings.table
    labelled = [n for r, n in findings.columns.items() if r.startswith(("treatment", "test"))]
    cells = [table.columns[name][row] for name in (next(iter(table.columns)), *labelled)]
    words = {label for label in map(label_of, [studies[row], *cells]) if not label.isdigit()} - {""}
    return len(words) == 1 and bool(TOTAL.fullmatch(min(words))) and words.isdisjoint(studies[:row])


def _with_year(author: str, year: str) -> str:
    return author if not author or is_missing(year) or year in author else f"{author} {year}"


def _told_apart(
    names: "pd.Series[str]", ids: "pd.Series[str]", findings: Findings
) -> "pd.Series[str]":
    """Add the identifier to a name that several studies share."""
    column = findings.columns["study_id"]
    pairs = pd.DataFrame({"name": names, "id": ids})[ids != ""].drop_duplicates()
    clashes = pairs[pairs["id"].duplicated(keep=False)]
    if name_key(column) in ("id", "uniqueid") and (ids.is_unique or not clashes.empty):
        # It numbers rows or arms, which are studies only if they have no treatment in common.
        is_apart = ids.is_unique & _without_shared_treatments(names, findings)
        pairs, clashes = pairs[is_apart[pairs.index]], clashes.iloc[:0]
    for identifier, group in clashes.groupby("id"):
        findings.problem(
            f"Study {identifier!s} has the names {quoted(group['name'], 'and', 5)}. Correct them, "
            f"or say which column names the studies, as in {how(columns={'study': column})}.",
            int(group.index[1]),
            column,
        )
    shared = alphabetical(pairs.loc[pairs["name"].duplicated(), "name"])
    if shared:
        text = f'Studies that share a name were told apart by "{column}": {listing(shared)}.'
        findings.note("corrected", text)
    return names.where(~names.isin(shared), names + " (" + ids + ")")


def _without_shared_treatments(names: "pd.Series[str]", findings: Findings) -> "pd.Series[bool]":
    """Whether each row holds a comparison, and all rows of its name have different treatments."""
    roles = [role for role in findings.columns if role.startswith("treatment")]
    if len(roles) < 2:
        return pd.Series(False, names.index)
    labels = pd.DataFrame({r: list(map(label_key, labels_in(findings, r))) for r in roles})
    arms = labels.loc[names.index].assign(name=names).melt("name")
    arms = arms[~arms["value"].map(is_missing)]
    return ~names.isin(arms.loc[arms.duplicated(["name", "value"]), "name"])
