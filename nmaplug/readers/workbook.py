"""The rows of one sheet of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.readers.cells import cell_of, label_key
from nmaplug.readers.limits import require_within
from nmaplug.readers.text import HEADER_WITHIN, Row
from nmaplug.spec.words import how

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
"""How the two kinds of workbook begin."""

DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,18})["'][^<>]*(?<!/)>""")
SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*>\s*<[\w:]+>(\d{1,18})<""")
ERROR_CELL = re.compile(rb""" t=["']e["'](?=[^<>]*>)""")
LOOKS_LIKE_DATA = 3
"""A sheet that names this many roles is taken to hold data."""


def sheet_rows(
    content: bytes, sheet: str | None, score: Callable[[list[Row]], int], source: str
) -> tuple[list[Row], str]:
    """The rows and the name of the chosen sheet, or else of the only one that holds data."""
    with _opened(content, source) as book:
        name = _only_sheet(book, score, source) if sheet is None else _named(book, sheet, source)
        return _rows(book, name, source), name


def sheet_names(content: bytes, source: str) -> list[str]:
    with _opened(content, source) as book:
        return _shown(book)


@contextmanager
def _opened(content: bytes, source: str) -> Iterator[CalamineWorkbook]:
    try:
        if content.startswith(XLSX):
            _require_modest(content, source)
            content = _with_errors_as_text(content)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except BaseException as error:
        # On a damaged .xls file, calamine's Rust code panics, with a class that cannot be imported.
        is_damage = isinstance(error, DAMAGE) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError) or not is_damage:
            raise
        message = (
            "The workbook cannot be opened. It may be damaged, or have a password. Save it again "
            "as .xlsx or as CSV."
        )
        raise InputError(Problem(message, source)) from None


def _rows(book: CalamineWorkbook, name: str, source: str, most: int | None = None) -> list[Row]:
    sheet = book.get_sheet_by_name(name)
    require_within("cells", sheet.height * sheet.width, source)
    first_line = sheet.start[0] + 1 if sheet.start else 1
    values, (above, beside) = sheet.to_python(nrows=most), sheet.start or (0, 0)
    merged = [
        (r - above, c - beside, end - above) for (r, c), (end, _) in sheet.merged_cell_ranges or ()
    ]
    require_within("cells", sum(min(end, len(values)) - top for top, _, end in merged), source)
    for top, column, end in merged:  # A merged cell holds for all its rows.
        for row in values[top + 1 : end + 1] if top >= 0 and 0 <= column < sheet.width else ():
            row[column] = values[top][column]
    return [(line, [cell_of(v) for v in row]) for line, row in enumerate(values, first_line)]


def _named(book: CalamineWorkbook, sheet: str, source: str) -> str:
    for name in book.sheet_names:
        if label_key(name) == label_key(sheet) and (name == sheet or sheet not in book.sheet_names):
            return name
    message = f'There is no sheet "{sheet}". The sheets are {listing(book.sheet_names)}.'
    raise InputError(Problem(message, source))


def _shown(book: CalamineWorkbook) -> list[str]:
    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def _only_sheet(book: CalamineWorkbook, score: Callable[[list[Row]], int], source: str) -> str:
    shown = _shown(book)
    if len(shown) == 1:
        return shown[0]
    scores = {name: score(_rows(book, name, source, HEADER_WITHIN)) for name in shown}
    fitting = [name for name in shown if scores[name] >= LOOKS_LIKE_DATA] or shown
    if len(fitting) == 1:
        return fitting[0]
    message = f"Choose the sheet to read, {listing(fitting, 'or')}, with {how(sheet='NAME')}."
    raise InputError(Problem(message, source))


def _require_modest(content: bytes, source: str) -> None:
    """Refuse a workbook that would swell when opened.

    It can do so by compression, by a far-off cell (a sheet is held as a full rectangle), or by
    many cells that point to one long text.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names:
            raise InputError(
                Problem("This is not an .xlsx file. Save it as one, or as CSV.", source)
            )
        size = sum(part.file_size for part in archive.infolist())
        require_within("MB when unpacked", size / 1e6, source)
        shared = b"".join(archive.read(n) for n in names if n.lower() == "xl/sharedstrings.xml")
        lengths = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si[ />]", shared)[1:])))
        for name in names:
            part = archive.read(name)
            if b"sheetData" in part:
                require_within("cells", _area(part), source)
                size += sum(lengths.get(int(text[1]), 0) for text in SHARED_TEXT.finditer(part))
                require_within("MB when unpacked", size / 1e6, source)


def _with_errors_as_text(content: bytes) -> bytes:
    """calamine would give an empty cell for #REF! and the like, which would pass for missing."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    if not any(ERROR_CELL.search(part) for part in parts.values()):
        return content
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, ERROR_CELL.sub(rb' t="str"', part))
    return copy.getvalue()


def _area(sheet: bytes) -> int:
    """The number of cells from A1 to the last row and column that hold something."""
    columns, rows = {b"A"}, {b"1"}
    for cell in FILLED_CELL.finditer(sheet):
        columns.add(cell[1])
        rows.add(cell[2])
    width: int = max(
        sum((letter - 64) * 26**place for place, letter in enumerate(column.upper()[:-9:-1]))
        for column in columns
    )
    return width * max(map(int, rows))
