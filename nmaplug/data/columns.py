"""Columns that describe studies, for covariates and for conditions."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nmaplug.core.arrays import Floats, Ints
from nmaplug.readers.cells import Cell, Readings, is_missing, label_key, label_of
from nmaplug.readers.table import Table

Cells: TypeAlias = NDArray[np.object_]

WITH_UNIT = re.compile(r"(.*\d) ?(%|[^\W\d]+)")


def coded(cells: Cells) -> tuple[Ints, list[Cell]]:
    """The distinct cells that are not missing, and each cell's position among them, or -1."""
    codes, distinct = pd.factorize(cells)
    known = np.array([not is_missing(cell) for cell in distinct])
    return np.where(known, np.cumsum(known) - 1, -1)[codes], distinct[known].tolist()


def with_study_values(cells: Cells, study: Ints) -> Cells:
    """Fill the gaps of each study that has one value, as when only its first row gives it."""
    codes, distinct = coded(cells)
    if not distinct or (codes >= 0).all():
        return cells
    highest = np.full(study.max() + 1, -1)
    np.maximum.at(highest, study, codes)
    highest[study[(codes >= 0) & (codes != highest[study])]] = -1
    is_filled = (codes < 0) & (highest[study] >= 0)
    return np.where(is_filled, np.array(distinct, dtype=object)[highest[study]], cells)


def without_unit(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Cells such as "12 weeks" as "12", if they all have the same unit."""
    parts = [WITH_UNIT.fullmatch(label_of(cell)) for cell in cells]
    units = {part and part[2].casefold().removesuffix("s") for part in parts}
    return [part[1] for part in parts if part] if len(units) == 1 and all(parts) else cells


def plain_numbers(readings: Readings, mark: str | None) -> Floats:
    """Values under the column's own decimal mark, else the table's; NaN where there is doubt."""
    shown = readings.marks_shown
    mark = shown.pop() if len(shown) == 1 else mark
    values = readings.under(mark)
    is_plain = (np.abs(values) < 1e100) & ~(readings.ambiguous & (mark is None))
    return np.where(is_plain, values, np.nan)


def column_labels(name: str, rows: pd.DataFrame, table: Table) -> "pd.Series[str]":
    """A column as conditions see it: one spelling for each value, and NaN where there is none."""
    cells = table.columns[name][rows["row"]]
    codes, distinct = coded(with_study_values(cells, pd.factorize(rows["study"])[0]))
    first: dict[str, str] = {}
    labels = [first.setdefault(label_key(label), label) for label in map(label_of, distinct)]
    return pd.Series(codes, rows.index).map(dict(enumerate(labels)))
