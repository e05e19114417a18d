"""The numbers in the columns that an analysis uses."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.readers.cells import Cell, Readings, each, is_missing, label_of, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.names import split_number
from nmaplug.readers.roles import ACCURACY_ROLES
from nmaplug.spec.words import how

MARKS = ("point", "comma")
WHOLE = ("n", *ACCURACY_ROLES)
LARGEST = 1e30
"""Numbers beyond this, or nearer to 0 than its inverse, would overflow in the analysis."""


class Numbers(NamedTuple):
    """The values of each role, NaN where missing, and the decimal mark if it is known."""

    values: dict[str, Floats]
    mark: str | None


def read_numbers(
    cells: Mapping[str, list[Cell]], rows: pd.DataFrame, decimal: str | None, findings: Findings
) -> Numbers:
    """Read the `cells` of each role, one for each of the `rows`, under one decimal mark."""
    readings = {role: readings_of(column) for role, column in cells.items()}
    mark = decimal or _decimal_mark(readings, findings.table.separator)
    values = {}
    for role, reading in readings.items():
        value = reading.under(mark)
        size = np.abs(value)
        faults = {
            "is not a number": (
                reading.unreadable & ~np.array(each(is_missing, cells[role])),
                "Write the number alone, or leave the cell empty.",
            ),
            "can be read in two ways": (
                reading.ambiguous & (mark is None),
                f"State the decimal mark, point or comma, as in {how(decimal='point')}.",
            ),
            "is too large or too small to compute with": (
                (size > LARGEST) | ((size > 0) & (size < 1 / LARGEST)),
                "Check it, or use other units.",
            ),
        }
        for fault, (wrong, remedy) in faults.items():
            if wrong.any():
                texts = [
                    f'"{label_of(cells[role][k])[:60]}" {fault}' for k in np.flatnonzero(wrong)
                ]
                findings.refuse(rows[wrong].assign(text=texts), role, lambda r: r["text"], remedy)
                value[wrong] = np.nan
        values[role] = value
    return Numbers(values, mark)


def _decimal_mark(readings: Mapping[str, Readings], separator: str | None) -> str | None:
    """The mark that the numbers prove, else the point where the kind of file implies it."""
    proven, has_doubtful_comma = set(), False
    for role, reading in readings.items():
        proven |= reading.marks_shown
        has_doubtful_comma |= bool((reading.point > reading.comma).any())
        if split_number(role)[0] in WHOLE:
            # A count of 1,234 is in thousands. So is 1,000, unless all counts have three zeros.
            small = np.minimum(reading.point, reading.comma)
            in_thousands = (small > np.floor(small)) | (reading.point == reading.comma).any()
            for mark in MARKS:
                if (in_thousands & (reading.under(mark) > small)).any():
                    proven.add(mark)
    if not proven and separator in (",", "BUGS", None) and not has_doubtful_comma:
        return "point"
    return proven.pop() if len(proven) == 1 else None
