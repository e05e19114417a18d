"""The rows of one sheet of a workbook, from Excel or in OpenDocument."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.readers.archives import Merged, Prepared, prepared
from nmaplug.readers.cells import cell_of, label_key
from nmaplug.readers.limits import LIMITS, require_within
from nmaplug.readers.text import HEADER_WITHIN, ROLES_OF_A_TABLE, Row
from nmaplug.spec.words import how

OPENER = Path(__file__).with_name("workbook_process.py")


class _Sheet(NamedTuple):
    is_shown: bool
    is_whole: bool
    cells: int = 0
    start: tuple[int, int] = (0, 0)
    merged: Sequence[Merged] = ()
    values: Sequence[list[Any]] = ()


def sheet_rows(
    content: bytes, sheet: str | None, score: Callable[[list[Row]], int], source: str
) -> tuple[list[Row], str]:
    """The rows and the name of the chosen sheet, or else of the only one that holds data."""
    book = prepared(content, source)
    sheets = _opened(book, sheet, source)
    name = _only_sheet(sheets, score, source) if sheet is None else named(sheet, sheets, source)
    if not (sheets[name].is_whole and sheet in (None, name)):
        sheets = _opened(book, name, source)
    return _rows(sheets[name], source), name


def sheet_names(content: bytes, source: str) -> list[str]:
    sheets = _opened(prepared(content, source), "", source)
    return [name for name, sheet in sheets.items() if sheet.is_shown]


def _opened(book: Prepared, whole: str | None, source: str) -> dict[str, _Sheet]:
    request = pickle.dumps((book.content, whole, HEADER_WITHIN, LIMITS["cells"]))
    done = subprocess.run([sys.executable, "-P", OPENER], input=request, capture_output=True)
    if done.returncode:
        message = (
            "The workbook cannot be opened. It may be damaged, or have a password. Save it again "
            "as .xlsx or as CSV."
        )
        raise InputError(Problem(message, source))
    sheets = {name: _Sheet(**parts) for name, parts in pickle.loads(done.stdout).items()}
    for name, merged in zip(sheets, book.merged, strict=False):
        sheets[name] = sheets[name]._replace(merged=merged)
    return sheets


def _rows(sheet: _Sheet, source: str) -> list[Row]:
    require_within("cells", sheet.cells, source)
    values, (above, beside) = sheet.values, sheet.start
    merged = [(r - above, c - beside, end - above) for (r, c), (end, _) in sheet.merged]
    merged = [
        (r, c, end) for r, c, end in merged if 0 <= r < len(values) and 0 <= c < len(values[0])
    ]
    require_within("cells", sum(min(end, len(values)) - top for top, _, end in merged), source)
    for top, column, end in merged:  # A merged cell holds for all its rows.
        for row in values[top + 1 : end + 1]:
            row[column] = values[top][column]
    return [(line, [cell_of(v) for v in row]) for line, row in enumerate(values, above + 1)]


def named(sheet: str, names: dict[str, Any], source: str) -> str:
    for name in names:
        if label_key(name) == label_key(sheet) and (name == sheet or sheet not in names):
            return name
    message = f'There is no sheet "{sheet}". The sheets are {listing(names)}.'
    raise InputError(Problem(message, source))


def _only_sheet(sheets: dict[str, _Sheet], score: Callable[[list[Row]], int], source: str) -> str:
    shown = [name for name, sheet in sheets.items() if sheet.is_shown]
    if len(shown) == 1:
        return shown[0]
    fitting = [name for name in shown if score(_rows(sheets[name], source)) >= ROLES_OF_A_TABLE]
    return only_one(fitting or shown, source)


def only_one(names: list[str], source: str) -> str:
    if len(names) == 1:
        return names[0]
    message = f"Choose the sheet to read, {listing(names, 'or')}, with {how(sheet='NAME')}."
    raise InputError(Problem(message, source))
