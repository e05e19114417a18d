"""One name for several groups of people: the cohorts of a study, or studies that share it."""

import pandas as pd

from nmaplug.data.columns import column_labels
from nmaplug.readers.findings import Findings
from nmaplug.spec.words import how


def with_cohorts(
    rows: pd.DataFrame, findings: Findings, among: "pd.Series[bool] | bool" = True
) -> pd.DataFrame:
    """Make each group of people a study of its own, where a study has several."""
    if "cohort" not in findings.columns:
        return rows
    labels = column_labels(findings.columns["cohort"], rows, findings.table).fillna("other")
    is_split = (labels.groupby(rows["study"]).transform("nunique") > 1) & among
    text = f'By "{findings.columns["cohort"]}", separate groups of people were made studies in'
    findings.note_all("corrected", text, rows["study"][is_split])
    return rows.assign(
        study=rows["study"].mask(is_split, rows["study"] + " (" + labels.astype(str) + ")")
    )


def with_namesakes_settled(
    arms: pd.DataFrame, namesakes: str | None, findings: Findings
) -> pd.DataFrame:
    """Where a sheet goes study by study, a name that heads two whole comparisons may be two."""
    block = (arms["study"] != arms["study"].shift()).cumsum()
    if block.iloc[-1] == arms["study"].nunique():
        return arms
    by_study = block.groupby(arms["study"])
    is_apart = by_study.transform("nunique") > 1
    are_whole = block.duplicated(keep=False)[is_apart].all()
    if namesakes == "one" or not are_whole:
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
