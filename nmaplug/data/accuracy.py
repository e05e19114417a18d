"""From typed rows to the checked 2×2 tables of one diagnostic question."""

from collections import defaultdict

import numpy as np
import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import listing
from nmaplug.core.trials import alphabetical
from nmaplug.data.counts import note_rounding, with_counts
from nmaplug.data.covariates import study_covariates
from nmaplug.data.derived import note_derived
from nmaplug.data.groups import with_cohorts
from nmaplug.data.overlooked import require_tests_known
from nmaplug.data.selection import selected, source_of
from nmaplug.data.strata import require_one_condition, require_one_question
from nmaplug.readers.accuracy import AccuracyRows
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import note_lookalikes
from nmaplug.readers.limits import require_within
from nmaplug.readers.names import checked_roles, name_key
from nmaplug.readers.roles import ACCURACY_ROLES, Roles
from nmaplug.spec.options import Reading
from nmaplug.spec.words import how

COUNTS = list(ACCURACY_ROLES)
KEYS = ["study", "test", "threshold"]


def accuracy_of(given: AccuracyRows, reading: Reading) -> AccuracyData:
    every = with_counts(given.tables).assign(arm="")
    rows, roles = selected(every, given.roles, reading, given.mark)
    findings, table = roles.findings, roles.table
    require_within("test-threshold pairs", len(rows[KEYS[1:]].drop_duplicates()), table.place)
    require_tests_known(rows, {*checked_roles(reading.columns), *findings.columns}, findings)
    require_one_question(rows, set(), reading.where, findings)
    rows = with_cohorts(rows, findings, _has_cohorts(rows, roles))
    note_lookalikes(rows["test"], "tests", findings)
    note_derived(rows, findings)
    note_rounding(rows, findings)
    _check_counts(rows, findings)
    require_one_condition(findings.sound(rows), findings)
    rows = _with_thresholds(findings.sound(rows), findings)
    signs = _check_tests(rows, findings)
    rows = _sorted(_informative(findings.sound(rows), findings))
    _note_group_sizes(rows, findings)
    _note_impossible_steps(rows, signs, findings)
    findings.stop_on_problems()
    if rows.empty:
        raise findings.nothing_to_pool("No study has a whole 2×2 table.")

    each_alone = rows.assign(study=rows.index.astype(str), weight=1.0)
    by_table = study_covariates(each_alone, every, list(each_alone["study"]), roles, given.mark)
    by_study = by_table.assign(study=rows["study"].astype("str")).groupby("study", sort=False)
    varying = [name for name, kinds in by_study.nunique(dropna=False).max().items() if kinds > 1]
    types = {"study": "str", "test": "str"} | dict.fromkeys(COUNTS, "int64")
    return AccuracyData(
        counts=rows[KEYS + COUNTS].astype(types),
        signs={test: signs[test] for test in alphabetical(rows["test"]) if test in signs},
        covariates=by_study.head(1).drop(columns=varying).reset_index(drop=True),
        table_covariates=by_table[varying] if varying else None,
        source=source_of(table, reading),
        notes=tuple(findings.notes),
    )


def _has_cohorts(rows: pd.DataFrame, roles: Roles) -> "pd.Series[bool] | bool":
    """A result id may only count rows. It parts a study that repeats a table in other sizes."""
    name = roles.findings.columns.get("cohort", "cohort")
    if "cohort" in roles.chosen or name_key(name) == "cohort":
        return True
    sizes = rows.assign(diseased=rows["tp"] + rows["fn"], healthy=rows["fp"] + rows["tn"])
    are_others = sizes.duplicated(KEYS) & ~sizes.duplicated([*KEYS, "diseased", "healthy"])
    return rows["study"].isin(rows["study"][are_others])


def _with_thresholds(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    has_threshold = rows["threshold"].notna()
    lacks = has_threshold.groupby(rows["test"]).transform("any") & ~has_threshold
    text = "Excluded, as they have no threshold, though other tables of their test have one"
    findings.note_all("excluded", text, findings.located(rows[lacks]))
    return rows[~lacks]


def _check_counts(rows: pd.DataFrame, findings: Findings) -> None:
    for role in COUNTS:
        count = rows[role]
        findings.refuse(
            rows.assign(count=count)[(count < 0) | (count % 1 > 0) | (count > 1e9)],
            role,
            lambda row: f"{row['count']:g} is not a count of people",
            "Give the whole number, with no continuity correction.",
        )


def _check_tests(rows: pd.DataFrame, findings: Findings) -> dict[str, str]:
    """Check that the rows of each test go together, and return the tests' signs."""
    role = "threshold" if "threshold" in findings.columns else "test"
    for part, remedy in {
        "sign": "Write the thresholds of a test with one sign: for whole scores, ≤24 is <25.",
        "unit": "Write the thresholds of a test in one unit.",
    }.items():
        stated = rows[rows[part] != ""]
        first = stated.groupby("test")[part].transform("first")
        findings.refuse(
            stated.assign(own=stated[part], first=first)[stated[part] != first],
            role,
            lambda row: f'"{row["own"]}" here, but "{row["first"]}" earlier for this test',
            remedy,
        )
    earliest = rows.groupby(KEYS, dropna=False)["row"].transform("first")
    findings.refuse(
        rows.assign(earliest=earliest)[rows["row"] != earliest],
        "test",
        lambda row: f"The same study, test and threshold as on {findings.line(row['earliest'])}",
        f"Remove a repeat, or choose among the rows with {how(where=['COLUMN = VALUE'])}. If they "
        "are separate groups of people, name the column that tells them apart with "
        f"{how(columns={'cohort': 'NAME'})}.",
    )
    signed = rows[rows["sign"] != ""]
    return dict(zip(signed["test"], signed["sign"], strict=True))


def _informative(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    reasons = {
        "a count is missing": rows[COUNTS].isna().any(axis=1),
        "everyone or no one has the condition": (rows["tp"] + rows["fn"] == 0)
        | (rows["fp"] + rows["tn"] == 0),
    }
    for reason, unusable in reasons.items():
        findings.note_all("excluded", f"Excluded, as {reason}", findings.located(rows[unusable]))
    return rows[~pd.DataFrame(reasons).any(axis=1)]


def _sorted(rows: pd.DataFrame) -> pd.DataFrame:
    places = [pd.Categorical(rows[key], alphabetical(rows[key])).codes for key in ("test", "study")]
    return rows.iloc[np.lexsort([rows["threshold"].to_numpy(), *places])].reset_index(drop=True)


def _note_group_sizes(rows: pd.DataFrame, findings: Findings) -> None:
    groups = {"with": rows["tp"] + rows["fn"], "without": rows["fp"] + rows["tn"]}
    differences = defaultdict(list)
    for word, sizes in groups.items():
        span = sizes.groupby(rows["study"], sort=False).agg(["max", "min"])
        for study, most, least in span[span["max"] > span["min"]].itertuples():
            differences[study].append(f"{most:.0f} v {least:.0f} {word} the condition")
    findings.note_all(
        "caution",
        "Group sizes differ between the rows of a study",
        (f"{study} ({listing(differences[study])})" for study in alphabetical(differences)),
    )


def _note_impossible_steps(rows: pd.DataFrame, signs: dict[str, str], findings: Findings) -> None:
    """In one group of people, positives only rise, or only fall, with the threshold."""
    step = rows[COUNTS].groupby([rows["study"], rows["test"]]).diff()
    same_people = (step["tp"] + step["fn"] == 0) & (step["fp"] + step["tn"] == 0)
    moves = pd.DataFrame(
        {
            "rise": same_people & ((step["tp"] > 0) | (step["fp"] > 0)),
            "fall": same_people & ((step["tp"] < 0) | (step["fp"] < 0)),
        }
    )
    expected = rows["test"].map(lambda test: signs.get(test, " ")[0])
    earlier = moves.groupby([rows["study"], rows["test"]]).cummax()
    impossible = moves["rise"] & ((expected == ">") | ((expected == " ") & earlier["fall"]))
    impossible |= moves["fall"] & ((expected == "<") | ((expected == " ") & earlier["rise"]))
    findings.note_all(
        "caution",
        "Check these counts, which cannot come from one group of people: from one threshold to "
        "the next, true and false positives move in opposite directions, or the wrong way",
        findings.located(rows[impossible]),
    )
