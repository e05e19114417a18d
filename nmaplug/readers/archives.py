"""Zip archives, and the checks on a workbook's before it is opened."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.limits import require_within

Merged: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first and of the last cell of a range, from 0."""

ZIP = b"PK\x03\x04"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)

FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,18})["'][^<>]*(?<!/)>""")
SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*>\s*<[\w:]+>(\d{1,18})<""")
ERROR_CELL = re.compile(rb""" t=["']e["']""")

ODS_ELEMENT = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
ODS_COUNT = re.compile(rb"""number-(\w+-\w+)\s*=\s*["']\+?(\d+)""")
ODS_SPACES = re.compile(rb"""text:c\s*=\s*["']\+?(\d+)""")
ODS_ERROR_CELL = b' office:string-value=""'


class Prepared(NamedTuple):
    """A workbook that is safe to open and, if calamine does not report them, its merged cells."""

    content: bytes
    merged: Sequence[list[Merged]] = ()


@contextmanager
def opened_archive(content: bytes, source: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_within("MB when unpacked", _size(archive) / 1e6, source)
            yield archive
    except InputError:
        raise
    except DAMAGE:
        message = "The file cannot be opened. It may be damaged, or have a password. Save it again."
        raise InputError(Problem(message, source)) from None


def prepared(content: bytes, source: str) -> Prepared:
    """Refuse a workbook that would swell when opened, and make its errors text.

    It can swell by compression, by a far-off cell (a sheet is held as a full rectangle), or by
    many cells that share one long text. calamine would give an empty cell for #REF! and the like,
    which would pass for missing.
    """
    if not content.startswith(ZIP):
        return Prepared(content)
    with opened_archive(content, source) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
        if "content.xml" in parts:
            sheets = parts["content.xml"]
            merged = _merged_in_ods(sheets, source)
            return Prepared(
                _zipped(parts | {"content.xml": sheets.replace(ODS_ERROR_CELL, b"")}), merged
            )
        _require_modest_xlsx(parts, _size(archive), source)
    mended = {n: ERROR_CELL.sub(b' t="str"', p) for n, p in parts.items() if b"sheetData" in p}
    return Prepared(content if mended.items() <= parts.items() else _zipped(parts | mended))


def _size(archive: zipfile.ZipFile) -> int:
    return sum(part.file_size for part in archive.infolist())


def _zipped(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return copy.getvalue()


def _require_modest_xlsx(parts: dict[str, bytes], size: int, source: str) -> None:
    shared = b"".join(part for n, part in parts.items() if n.lower() == "xl/sharedstrings.xml")
    lengths = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si[ />]", shared)[1:])))
    for part in parts.values():
        if b"sheetData" in part:
            require_within("cells", _area(part), source)
            size += sum(lengths.get(int(text[1]), 0) for text in SHARED_TEXT.finditer(part))
            require_within("MB when unpacked", size / 1e6, source)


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


def _merged_in_ods(sheets: bytes, source: str) -> list[list[Merged]]:
    """The merged cells of each sheet. On the way, check what its repeated cells will come to."""
    merged: list[list[Merged]] = [[]]
    row = rows = column = width = area = earlier = copies = position = size = 0
    for element in ODS_ELEMENT.finditer(sheets):
        if copies > 1:  # of the cell that has just ended
            text = sheets[position : element.start()]
            size += copies * (len(text) + sum(map(int, ODS_SPACES.findall(text))))
        attributes, position, copies = element[2] or b"", element.start(), 0
        counts = {name: int(count) for name, count in ODS_COUNT.findall(attributes)}
        if element[1] == b"table":
            merged.append([])
            row, rows, width, earlier = 0, 0, 0, area
        elif element[1] == b"table-row":
            row, rows, column = row + rows, counts.get(b"rows-repeated", 1), 0
        else:
            if (span := counts.get(b"rows-spanned", 1)) > 1:
                merged[-1].append(((row, column), (row + span - 1, column)))
            column += (columns := counts.get(b"columns-repeated", 1))
            if b"value" in attributes:
                width, copies = max(width, column), rows * columns
                area = earlier + width * (row + rows)
    size += copies * (len(sheets) - position) + sum(map(int, ODS_SPACES.findall(sheets)))
    require_within("cells", area, source)
    require_within("MB when unpacked", size / 1e6, source)
    return merged[1:]
