"""Rows that only add up others. The sums decide, as an arm or a trial may be called "Total"."""

import re

import numpy as np
import pandas as pd

from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import labels_in
from nmaplug.readers.names import split_number
from nmaplug.readers.roles import ACCURACY_ROLES

SUM = re.compile(
    r"((grand|sub)[- ]?)?(totals?|sum|overall|all|pooled|combined|gesamt|summe|totaal|totale)\b.*",
    re.IGNORECASE,
)
TELLING = 3
"""The sums of so many rows do not match another's by chance, whatever that is called."""


def without_totals(rows: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """`rows` have `row, study` and the numbers of each role."""
    roles = [
        role for role in rows if split_number(str(role))[0] in ("events", "n", *ACCURACY_ROLES)
    ]
    if not roles:
        return rows
    counts = np.nan_to_num(np.column_stack([rows[role] for role in roles]))
    arm = np.array(labels_in(findings, "treatment"), dtype=object)[rows["row"]]
    words = {label for label in {*arm, *rows["study"].unique()} if SUM.fullmatch(label)}
    is_named = rows["study"].isin(words).to_numpy() | pd.Series(arm).isin(words).to_numpy()

    everything = counts[~is_named].sum(axis=0)
    is_total = (2 * counts == everything).all(axis=1) & ~is_named
    is_total &= len(roles) > 1 and (~is_named).sum() > TELLING
    if is_named.any():
        running, start = np.vstack([0 * counts[:1], counts.cumsum(axis=0)]), 0
        by_study = rows[roles].fillna(0).groupby(rows["study"])
        others, size = by_study.transform("sum").to_numpy() - counts, by_study.transform("size")
        is_total |= is_named & (counts == others).all(axis=1) & (size > 2).to_numpy()
        opening = np.arange(len(rows)) - by_study.cumcount().to_numpy()
        for k in np.flatnonzero(is_named).tolist():
            above = (running[k] - running[j] for j in (start, max(start, opening[k])) if k - j > 1)
            sums = [*above, *[everything] * bool((~is_named).sum() > 1)]
            is_total[k] |= any((counts[k] == own).all() for own in sums)
            start = k + 1 if is_total[k] else start
    is_total &= counts.any(axis=1)
    if not is_total.any():
        return rows

    findings.refuse(
        rows[pd.Series(arm).isin(words.intersection(arm[is_total])).to_numpy() & ~is_total],
        "treatment",
        "Other rows of this name add up their study's arms, but this one does not",
        "Correct the numbers, or remove the row.",
    )
    text = "Passed over, as they add up other rows"
    findings.note_all("excluded", text, findings.located(rows[is_total]))
    return rows.drop(index=rows.index[is_total]).reset_index(drop=True)
