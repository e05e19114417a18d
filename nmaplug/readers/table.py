"""A file or data frame as named columns of cells, with the line that each row came from."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.cells import Cell, cell_of, label_of
from nmaplug.readers.limits import LIMITS, require_within
from nmaplug.readers.names import header_score, name_key
from nmaplug.readers.text import HEADER_WITHIN, Row, decode, text_rows
from nmaplug.readers.workbook import XLS, XLSX, sheet_names, sheet_rows
from nmaplug.spec.words import how

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame
FRAME = "data frame"
ROLES_OF_A_HEADER = 4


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

    @property
    def place(self) -> str:
        return f'{self.name}, sheet "{self.sheet}"' if self.sheet else self.name

    @property
    def na_advice(self) -> str:
        advice = ' To keep a name such as "NA", give pandas.read_csv keep_default_na=False.'
        return advice if self.name == FRAME else ""

    @property
    def line_word(self) -> str:
        return "row" if self.name == FRAME else "line"

    def column_named(self, wanted: str) -> str | None:
        """The one column that the user means, whatever its case and punctuation."""
        if label_of(wanted) in self.columns:
            return label_of(wanted)
        alike = [name for name in self.columns if name_key(name) == name_key(wanted)]
        return alike[0] if len(alike) == 1 else None


def load_table(
    data: Data, chosen: Mapping[str, str], sheet: str | None, encoding: str | None
) -> Table:
    """Load the table, whose header is the first row near the top that names enough roles."""
    if isinstance(data, pd.DataFrame):
        table, rows = _from_frame(data)
    elif isinstance(data, str | os.PathLike):
        table, rows = _from_file(Path(data).expanduser(), chosen, sheet, encoding)
    else:
        raise InputError(f"Give a file's path or a pandas DataFrame, not {type(data).__name__}.")
    if sheet is not None and table.sheet is None:
        raise InputError(Problem("This is not a workbook, so it has no sheets.", table.name))
    require_within("rows", len(rows) - 1, table.place)
    rows = [row for row in rows if not _is_blank(row[1])]
    scores = _scores(rows, chosen)
    enough = min(max(scores, default=0), ROLES_OF_A_HEADER)
    header = next(k for k, score in enumerate(scores) if score >= enough) if enough > 1 else 0
    if len(rows) < header + 2:
        raise InputError(Problem("There are no rows of data.", table.place))
    if header:
        table.notes.append(f"The header is on {table.line_word} {rows[header][0]}.")
    _fill(table, rows[header][1], rows[header + 1 :])
    return table


def sheets_of(path: Path) -> list[str]:
    """The sheets of a workbook that are not hidden. Any other file has none."""
    content = content_of(path)
    return sheet_names(content, label_of(path.name)) if content.startswith((XLSX, XLS)) else []


def _scores(rows: list[Row], chosen: Mapping[str, str]) -> list[int]:
    tops = (cells[: LIMITS["columns"]] for _, cells in rows[:HEADER_WITHIN])
    return [header_score({c for c in cells if isinstance(c, str)}, chosen) for cells in tops]


def _is_blank(cells: list[Cell]) -> bool:
    return not any(not isinstance(cell, str) or cell.strip() for cell in cells)


def content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LIMITS["MB"] * 10**6 + 1)
    except OSError as error:
        message = f"The file cannot be opened: {error.strerror}."
        raise InputError(Problem(message, str(path))) from None
    require_within("MB", len(content) / 1e6, label_of(path.name))
    return content


def _from_file(
    path: Path, chosen: Mapping[str, str], sheet: str | None, encoding: str | None
) -> tuple[Table, list[Row]]:
    content, name = content_of(path), label_of(path.name)
    table = Table(name, hashlib.sha256(content).hexdigest())

    def score(top: list[Row]) -> int:
        return max(_scores(top, chosen), default=0)

    if content.startswith((XLSX, XLS)):
        rows, table.sheet = sheet_rows(content, sheet, score, name)
        return table, rows
    text, found = decode(content, encoding, name)
    if found == "cp1252" and not encoding:
        table.notes.append(
            "The file is not UTF-8, and was read as Western European (Windows-1252). If names "
            f"look wrong, give its encoding, as in {how(encoding='cp1251')}."
        )
    rows, table.separator = text_rows(text, score, name)
    return table, rows


def _from_frame(frame: pd.DataFrame) -> tuple[Table, list[Row]]:
    require_within("rows", len(frame), FRAME)
    require_within("cells", frame.size, FRAME)
    if levels := [n for n in frame.index.names if n is not None and n not in frame.columns]:
        frame = frame.reset_index(levels, allow_duplicates=True)
    values = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    rows = [(line, [cell_of(value) for value in row]) for line, row in enumerate(values)]
    table = Table(FRAME, hashlib.sha256(ascii(rows).encode()).hexdigest())
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            order = [label_of(cell_of(level)) for level in dtype.categories]
            table.levels[label_of(cell_of(name))] = order if dtype.ordered else None
    return table, rows


def _fill(table: Table, header: list[Cell], rows: list[Row]) -> None:
    """Put the cells under their names. Columns without a name are dropped."""
    headings = {k: name for k, cell in enumerate(header) if (name := label_of(cell))}
    width = max(headings, default=0) + 1
    require_within("columns", width, table.place)
    require_within("cells", width * len(rows), table.place)
    kept = []
    for line, cells in rows:
        if table.separator and len(cells) > len(header) and not _is_blank(cells[width:]):
            table.overfull.append(line)
        else:
            table.lines.append(line)
            kept.append(cells if len(cells) == width else [*cells, *[""] * width][:width])
    table.short = [line for line, cells in rows if 1 < len(cells) < width]
    grid = np.array(kept, dtype=object).reshape(-1, width)
    seen: Counter[str] = Counter()
    for position, heading in headings.items():
        name = heading
        while name in table.columns:
            seen[heading] += 1
            name = f"{heading} ({seen[heading] + 1})"
        table.columns[name], table.headings[name] = grid[:, position], heading
