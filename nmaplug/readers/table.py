"""Named columns of cells, with the line that each row came from."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from nmaplug.readers.cells import label_of
from nmaplug.readers.names import name_key

FRAME = "data frame"


@dataclass
class Table:
    """Rows are numbered from 0, and `lines` says where each stands in the user's file.

    Attributes:
        columns: The cells under each name. A name that repeats gets a suffix.
        headings: For each of those names, the name as the user wrote it.
        separator: That of a text file, or "BUGS" for an array; None for anything else.
        levels: For a data frame's categorical columns, their order, or None if they have none.
        notes: What had to be done to get at the table, in sentences.
        overfull: The lines with more cells than the header, which are not among the rows.
        short: The lines with several cells, but fewer than the header.
        line_word: "row" where the file has no lines to go by.
        parts: For a heading such as "Mean (SD)", the columns that it became, by their roles.
    """

    name: str
    sha256: str
    sheet: str | None = None
    separator: str | None = None
    columns: dict[str, NDArray[np.object_]] = field(default_factory=dict)
    headings: dict[str, str] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    levels: dict[str, list[str] | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    overfull: list[int] = field(default_factory=list)
    short: list[int] = field(default_factory=list)
    line_word: str = "line"
    parts: dict[str, dict[str, str]] = field(default_factory=dict)
    _repeats: Counter[str] = field(default_factory=Counter)

    @property
    def place(self) -> str:
        return f'{self.name}, sheet "{self.sheet}"' if self.sheet else self.name

    @property
    def na_advice(self) -> str:
        advice = ' To keep a name such as "NA", give pandas.read_csv keep_default_na=False.'
        return advice if self.name == FRAME else ""

    def column_named(self, wanted: str) -> str | None:
        """The one column that the user means, whatever its case and punctuation."""
        if label_of(wanted) in self.columns:
            return label_of(wanted)
        alike = [name for name in self.columns if name_key(name) == name_key(wanted)]
        return alike[0] if len(alike) == 1 else None

    def add(self, heading: str, cells: NDArray[np.object_]) -> str:
        """Add a column, and return the name that it gets."""
        name = heading
        while name in self.columns:
            self._repeats[heading] += 1
            name = f"{heading} ({self._repeats[heading] + 1})"
        self.columns[name], self.headings[name] = cells, heading
        return name
