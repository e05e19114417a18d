"""From a file or a data frame to a table."""

import hashlib
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.cells import Cell, cell_of, label_of
from nmaplug.readers.formats import format_of
from nmaplug.readers.header import best_score, find_header
from nmaplug.readers.limits import LIMITS, require_within
from nmaplug.readers.revman_files import package_frame, review_frame
from nmaplug.readers.table import FRAME, Table
from nmaplug.readers.text import Row, decode, text_rows
from nmaplug.readers.workbook import sheet_names, sheet_rows
from nmaplug.spec.words import how

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def load_table(
    data: Data, chosen: Mapping[str, str], sheet: str | None, encoding: str | None
) -> Table:
    """The columns that are `chosen` help to find the header, and the sheet."""
    if isinstance(data, pd.DataFrame):
        rows = _frame_rows(data, table := Table(FRAME, ""))
        table.sha256 = hashlib.sha256(ascii(rows).encode()).hexdigest()
    elif isinstance(data, str | os.PathLike):
        content, name = content_of(Path(data).expanduser()), label_of(Path(data).name)
        table = Table(name, hashlib.sha256(content).hexdigest())
        rows = _file_rows(content, table, chosen, sheet, encoding)
    else:
        raise InputError(f"Give a file's path or a pandas DataFrame, not {type(data).__name__}.")
    if sheet is not None and table.sheet is None:
        raise InputError(Problem("This is not a workbook, so it has no sheets.", table.name))
    require_within("rows", len(rows) - 1, table.place)
    rows = [row for row in rows if not _is_blank(row[1])]
    if not rows or len(rows) <= (header := find_header(rows, chosen)).end:
        raise InputError(Problem("There are no rows of data.", table.place))
    if header.end > 1:
        lines = " and ".join(f"{table.line_word} {n}" for n, _ in rows[header.start : header.end])
        table.notes.append(f"The header is on {lines}.")
    _fill(table, header.names, rows[header.end :])
    return table


def sheets_of(path: Path) -> list[str]:
    """The sheets of a workbook that are not hidden, or the named data frames of an R file."""
    content, name = content_of(path), label_of(path.name)
    match format_of(content, name):
        case "workbook":
            return sheet_names(content, name)
        case "R":
            from nmaplug.readers.frames import r_frames

            return [*r_frames(content, name)]
    return []


def content_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LIMITS["MB"] * 10**6 + 1)
    except OSError as error:
        message = f"The file cannot be opened: {error.strerror}."
        raise InputError(Problem(message, str(path))) from None
    require_within("MB", len(content) / 1e6, label_of(path.name))
    return content


def _file_rows(
    content: bytes, table: Table, chosen: Mapping[str, str], sheet: str | None, encoding: str | None
) -> list[Row]:
    name, score = table.name, partial(best_score, chosen=chosen)
    match format_of(content, name):
        case "workbook":
            rows, table.sheet = sheet_rows(content, sheet, score, name)
            return rows
        case "R":
            from nmaplug.readers.frames import r_frame

            frame, table.sheet = r_frame(content, sheet, name)
            return _frame_rows(frame, table)
        case "Stata":
            from nmaplug.readers.frames import stata_frame

            return _frame_rows(stata_frame(content, name), table)
        case "RevMan 5":
            return _frame_rows(review_frame(content, name), table)
        case "RevMan Web":
            return _frame_rows(package_frame(content, name), table)
    text, found = decode(content, encoding, name)
    if found == "cp1252" and not encoding:
        table.notes.append(
            "The file is not UTF-8, and was read as Western European (Windows-1252). If names "
            f"look wrong, give its encoding, as in {how(encoding='cp1251')}."
        )
    rows, table.separator = text_rows(text, score, name)
    return rows


def _frame_rows(frame: pd.DataFrame, table: Table) -> list[Row]:
    require_within("rows", len(frame), table.place)
    require_within("cells", frame.size, table.place)
    if levels := [n for n in frame.index.names if n is not None and n not in frame.columns]:
        frame = frame.reset_index(levels, allow_duplicates=True)
    table.line_word = "row"
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            order = [label_of(cell_of(level)) for level in dtype.categories]
            table.levels[label_of(cell_of(name))] = order if dtype.ordered else None
    values = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    return [(line, [cell_of(value) for value in row]) for line, row in enumerate(values)]


def _is_blank(cells: list[Cell]) -> bool:
    return not any(not isinstance(cell, str) or cell.strip() for cell in cells)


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
    for position, heading in headings.items():
        table.add(heading, grid[:, position])
