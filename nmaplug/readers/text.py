"""The rows of a text file: delimited, or a BUGS array."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeAlias

from charset_normalizer import from_bytes

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.cells import Cell
from nmaplug.readers.limits import require_within
from nmaplug.spec.words import how

Row: TypeAlias = tuple[int, list[Cell]]
"""A line's number and its cells."""

HEADER_WITHIN = 50
"""The header is looked for in this many rows from the top."""

ROLES_OF_A_TABLE = 3
"""Rows that name this many roles are taken to hold data."""

FIRST_THAT_FITS: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252"],
    "preemptive_behaviour": False,
    "threshold": 1,
    "chunk_size": 1,
}
"""A few accented names are too little to judge by, so an encoding need only decode the bytes."""

SEPARATORS = ",;\t| "
BUGS_HEADER = re.compile(r"^[ \t]*\w+\[,?\d*\][ \t]+\w+\[.*", re.MULTILINE)


def decode(content: bytes, encoding: str | None, source: str) -> tuple[str, str]:
    """The text of a file, and the encoding that it was read in."""
    try:
        if encoding:
            return content.decode(encoding), encoding
        found = from_bytes(content, **FIRST_THAT_FITS).best()
    except (LookupError, ValueError):
        raise InputError(Problem(f'The file cannot be read as "{encoding}".', source)) from None
    if found is None or str(found)[:1000].count("\0") > 10:
        message = (
            "This is neither an Excel workbook nor text in a common encoding. Save the table as "
            f"CSV UTF-8, or name its encoding, as in {how(encoding='cp1251')}."
        )
        raise InputError(Problem(message, source))
    return str(found), found.encoding


def text_rows(text: str, score: Callable[[list[Row]], int], source: str) -> tuple[list[Row], str]:
    """Rows, split by the separator under which the top of the file has the best `score`."""
    last_filled = len(text.rstrip(SEPARATORS + "\r\n"))  # Excel may add a million empty rows
    text = (
        text[:last_filled].removeprefix("\ufeff")
        + re.split("[\r\n]", text[last_filled:], maxsplit=1)[0]
    )
    require_within("rows", max(text.count("\n"), text.count("\r")), source)
    top = text[:100_000]
    if BUGS_HEADER.search(top):
        require_within("cells", text.count(" ") + text.count("\t"), source)
        return _bugs_rows(text, source), "BUGS"

    def merit(separator: str) -> tuple[int, int]:
        """Spaces also part the words of a name, so they separate only where nothing else does."""
        rows = list(islice(_delimited(top, separator, source, strict=False), HEADER_WITHIN))
        if separator == " ":
            return min(score(rows), ROLES_OF_A_TABLE), -1
        return score(rows), top.count(separator)

    separator = max((s for s in SEPARATORS if s == "," or s in top), key=merit)
    require_within("cells", text.count(separator), source)
    return list(_delimited(text, separator, source, strict=True)), separator


def _lines(text: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")


def _delimited(text: str, separator: str, source: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [*cells]
            line = reader.line_num + 1
    except csv.Error:
        message = (
            "A quotation mark is left open, text follows one that closes a cell, or a cell is "
            'extremely long. Write a quotation mark inside a quoted cell as "".'
        )
        raise InputError(Problem(message, source, line)) from None


def _bugs_rows(text: str, source: str) -> list[Row]:
    """Rows split at spaces. Their comments are the studies' names, if they tell them apart."""
    rows: list[Row] = []
    comments, problems = [], []
    for line, content in enumerate(_lines(text), start=1):
        values, _, comment = content.partition("#")
        cells = values.split()
        if cells == ["END"] or not (cells if rows else BUGS_HEADER.match(content)):
            continue
        if rows and len(cells) != len(rows[0][1]):
            message = f"{len(cells)} values under {len(rows[0][1])} names. Write NA for a gap."
            problems.append(Problem(message, source, line, cause="gap"))
        rows.append((line, [*cells]))
        comments.append(" ".join(comment.split()))
    if problems:
        raise InputError(*problems)
    names = comments[1:]
    if all(names) and len(set(names)) == len(names):
        for (_, row), name in zip(rows, ["study", *names], strict=False):
            row.append(name)
    return rows
