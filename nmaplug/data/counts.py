"""The counts of a 2×2 table, from its accuracy and the sizes of its groups."""

import numpy as np
import pandas as pd

from nmaplug.data.derived import marked
from nmaplug.readers.accuracy import SHARES, SIZES
from nmaplug.readers.findings import Findings
from nmaplug.readers.roles import ACCURACY_ROLES


def with_counts(tables: pd.DataFrame) -> pd.DataFrame:
    """Fill in the counts. `fitting` is how many tables would round to the accuracy given."""
    given = tables.reindex(columns=[*ACCURACY_ROLES, *SHARES, *SIZES, "n"])
    tables = tables.assign(derivation="", fitting=1.0)
    for (share, (right, wrong)), size, other in zip(
        SHARES.items(), SIZES, SIZES[::-1], strict=True
    ):
        people = given[size].fillna(given["n"] - given[other])
        correct = given[right].fillna(people - given[wrong])
        if share in tables:
            expected, step = given[share] * people, tables[f"{share}_step"]
            helps = correct.isna() & expected.notna()
            correct = correct.fillna(np.floor(expected + 0.5))
            # A spreadsheet drops trailing zeros, so 0.8 beside 0.85 stands for 0.80.
            finest = step[given[share].notna()].min()
            fitting = _within(expected, finest * people / 2, people).clip(lower=1)
            fitting = fitting.where(_within(expected, step * people / 2, people) > 0, 0)
            text = "The counts were derived from the accuracy and the sizes of the groups"
            tables = tables.assign(
                derivation=tables["derivation"].mask(helps, text),
                fitting=tables["fitting"] * fitting.where(helps, 1),
            )
        tables = tables.assign(**{right: correct, wrong: given[wrong].fillna(people - correct)})
    return marked(tables)


def _within(
    centre: "pd.Series[float]", reach: "pd.Series[float]", most: "pd.Series[float]"
) -> "pd.Series[float]":
    """How many counts lie so near."""
    highest, lowest = (
        (centre + reach + 1e-9).clip(upper=most),
        (centre - reach - 1e-9).clip(lower=0),
    )
    return highest // 1 + (-lowest) // 1 + 1


def note_rounding(tables: pd.DataFrame, findings: Findings) -> None:
    text = "Rounding leaves a choice of counts, of which the nearest was taken"
    findings.note_all("caution", text, findings.located(tables[tables["fitting"] > 1]))
    text = (
        "No count gives the accuracy that is stated, and the nearest was taken. Check the sizes in"
    )
    findings.note_all("caution", text, findings.located(tables[tables["fitting"] == 0]))
