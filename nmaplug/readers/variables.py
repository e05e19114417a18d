"""The columns of a table of trials as numbers for each arm, and the patterns in those numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats, Ints
from nmaplug.readers.cells import readings_of
from nmaplug.readers.names import BOOKKEEPING
from nmaplug.readers.stems import OF_CONTRASTS, Split, families, splits
from nmaplug.readers.table import Table


class Arms:
    """Every arm of a table. Several `rows` may give the same one, as in pairs or at two visits."""

    def __init__(self, table: Table, rows: pd.DataFrame, mark: str | None) -> None:
        self.table, self.mark = table, mark
        self.row = rows["row"].to_numpy()
        self.having = {k: np.asarray(rows["arm"] == k) for k in sorted(rows["arm"].unique())}
        study, treatment = (pd.factorize(rows[label])[0] for label in ("study", "treatment"))
        distinct, self.arm = np.unique(study * len(rows) + treatment, return_inverse=True)
        self.study, self.treatment = np.divmod(distinct, len(rows))

    def variables(self) -> Iterator["Variable"]:
        """One for each column; but columns such as loss1 and loss2, one for each arm, make one."""
        names = [name for name in self.table.columns if not BOOKKEEPING.fullmatch(name)]
        of_arms: set[str] = set()
        for stem, family in families(names).items() if "" not in self.having else ():
            # A first arm has no effect, so the numbers in TE1 and TE2 are those of outcomes.
            is_effect = any(s.role in OF_CONTRASTS and not s.stem for s in splits(stem))
            if stem and {"1", "2"} <= family.keys() and not is_effect:
                columns = {number: name for number, name in family.items() if number}
                of_arms.update(columns.values())
                yield Variable(stem, columns, self)
        yield from (Variable(name, {"": name}, self) for name in names if name not in of_arms)


@dataclass(eq=False)
class Variable:
    """`columns` are by the number of the arm, or by "" if one column serves the whole row."""

    name: str
    columns: dict[str, str]
    arms: Arms

    @cached_property
    def splits(self) -> list[Split]:
        return splits(self.name)

    @property
    def roles(self) -> set[str]:
        """Those that whole words of its name have."""
        return {split.role for split in self.splits if split.role and not split.is_joined}

    @property
    def is_of_arms(self) -> bool:
        return ("" in self.columns) == ("" in self.arms.having)

    @cached_property
    def values(self) -> Floats:
        """One for each of the rows of the arms; NaN where the cell holds no number."""
        arms, cells = self.arms, np.full(len(self.arms.row), "", dtype=object)
        for number, having in arms.having.items():
            if name := self.columns.get(number, self.columns.get("")):
                cells[having] = arms.table.columns[name][arms.row[having]]
        codes, distinct = pd.factorize(cells)
        values = readings_of(distinct).under(arms.mark)
        return np.where(np.abs(values) < 1e100, values, np.nan)[codes]

    @cached_property
    def by_arm(self) -> Floats:
        return _ranges(self.arms.arm, self.values)[1]

    @property
    def differs_between_arms(self) -> bool:
        """Whether it does in half of the studies, passing over those with only zeros."""
        if not self.is_of_arms:
            return False
        least, most, count = _ranges(self.arms.study, self.by_arm)
        differs = (least < most)[(count > 1) & ((least != 0) | (most != 0))]
        return bool(differs.any() and differs.mean() >= 0.5)

    @property
    def is_design(self) -> bool:
        """Whether it follows from the treatment, as a dose may, or numbers the arms or rows."""
        known = self.values[~np.isnan(self.values)]
        least, most, _ = _ranges(self.arms.treatment, self.by_arm)
        first, last, count = _ranges(self.arms.study, self.by_arm)
        return bool(
            not (least < most).any()
            or (last - first + 1 == count)[count > 0].all()
            or (np.diff(np.sort(known)) == 1).all()
        )


def _ranges(group: Ints, values: Floats) -> tuple[Floats, Floats, Floats]:
    """The least, the greatest and the number of the known values in each group."""
    least, most = np.full((2, group.max() + 1), np.nan)
    np.fmin.at(least, group, values)
    np.fmax.at(most, group, values)
    return least, most, np.bincount(group, ~np.isnan(values)).astype(np.float64)
