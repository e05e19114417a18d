"""The numbers in the columns that an analysis uses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats
from nmaplug.readers.cells import Cell, Readings, each, is_missing, label_of, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.names import split_number
from nmaplug.readers.roles import ACCURACY_ROLES
from nmaplug.spec.words import how

MARKS = ("point", "comma")
WHOLE = ("n", "diseased", "healthy", *ACCURACY_ROLES)
SHARES = ("level", "percent", "proportion", "sensitivity", "specificity")
LARGEST = 1e30
"""Numbers beyond this, or nearer to 0 than its inverse, would overflow in the analysis."""


class Numbers(NamedTuple):
    """The values of each role, NaN where missing, and the decimal mark if it is known."""

    values: dict[str, Floats]
    mark: str | None


def read_numbers(
    cells: Mapping[str, list[Cell]],
    rows: pd.DataFrame,
    decimal: str | None,
    findings: Findings,
    spare: Mapping[str, Sequence[str]],
) -> Numbers:
    """Read the `cells` of each role, one for each of the `rows`, under one decimal mark.

    Each role in `spare` serves only to fill the gaps of others, and its faults count only there.
    """
    roles = sorted(cells, key=spare.__contains__)
    readings = {role: readings_of(_without_percent_sign(role, cells[role])) for role in roles}
    telling = {role: reading for role, reading in readings.items() if role not in spare}
    mark = decimal or _decimal_mark(telling, findings.table.separator)
    values: dict[str, Floats] = {}
    for role, reading in readings.items():
        value = reading.under(mark)
        size = np.abs(value)
        faults = {
            "is not a number": (
                reading.unreadable & ~np.array(each(is_missing, cells[role])),
                "Write the number alone. If it is not known, leave the cell empty, or name the "
                f"marker, as in {how(missing=['MARKER'])}.",
            ),
            "can be read in two ways": (
                _in_doubt(reading, mark, role) & (decimal is None),
                f"If a point in it marks decimals, or a comma thousands, use {how(decimal='point')}"
                f". Otherwise use {how(decimal='comma')}.",
            ),
            "is too large or too small to compute with": (
                (size > LARGEST) | ((size > 0) & (size < 1 / LARGEST)),
                "Check it, or use other units.",
            ),
        }
        gaps = (np.isnan(values[other]) for other in spare.get(role, ()) if other in values)
        is_used = np.any([np.full(len(value), role not in spare), *gaps], axis=0)
        for fault, (is_faulty, remedy) in faults.items():
            if (wrong := is_faulty & is_used).any():
                texts = [
                    f'"{label_of(cells[role][k])[:60]}" {fault}' for k in np.flatnonzero(wrong)
                ]
                findings.refuse(rows[wrong].assign(text=texts), role, lambda r: r["text"], remedy)
            value[is_faulty] = np.nan
        values[role] = value
    return Numbers({role: values[role] for role in cells}, mark)


def _without_percent_sign(role: str, cells: list[Cell]) -> list[Cell]:
    if split_number(role)[0] not in SHARES:
        return cells
    return each(lambda cell: label_of(cell).removesuffix("%").strip(), cells)


def _in_doubt(reading: Readings, mark: str | None, role: str) -> Bools:
    """Cells such as 1.375, unless the mark is known and their own column does not speak against it.

    It does if the other reading is nearer to its plain numbers. With none, only counts may be
    in thousands.
    """
    if mark is None or not reading.ambiguous.any() or split_number(role)[0] in WHOLE:
        return reading.ambiguous & (mark is None)
    own, other = (np.abs(reading.under(m)) for m in (mark, MARKS[mark == "point"]))
    plain = own[~reading.ambiguous & (own > 0)]
    if not len(plain):
        return reading.ambiguous & (own > other) & (split_number(role)[0] not in ("events", "time"))
    is_nearer: Bools = (own > other) != (np.median(plain) > np.sqrt(own * other))
    return reading.ambiguous & is_nearer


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
