"""What a single cell means, as a label or as a number."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats

Cell: TypeAlias = str | float
"""Text as it was typed, or a number that a workbook or data frame stored. Empty is ""."""

Result = TypeVar("Result")

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "nr", "n.r.", "not reported"}
    | {"not available", "missing", ".", "-", "--", "–", "—", "?", "*"}
)
INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
LOOSE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
SIMPLE = re.compile(r"-?(\d+|0\.\d+|\d+\.(\d\d?|\d{4,}))", re.ASCII)
NUMBER = re.compile(
    r"[+-]?(?=\.?\d)([1-9]\d{0,2}([, '’]\d{3})+|\d*)(\.\d*)?([eE][+-]?\d{1,3})?", re.ASCII
)
SWAP_MARKS = str.maketrans(".,", ",.")
AS_ASCII = str.maketrans("−–‐－＋·．，０１２３４５６７８９", "----+..,0123456789")
GROUPING = str.maketrans("", "", ", '’")


def cell_of(value: object) -> Cell:
    """A value of a workbook or data frame as a cell."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else float(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    return value.isoformat()[:10] if isinstance(value, date) else str(value)


def each(function: Callable[[Cell], Result], cells: Iterable[Cell]) -> list[Result]:
    """Map a function over cells, calling it once for each distinct one."""
    cells = list(cells)
    results = {cell: function(cell) for cell in set(cells)}
    return [results[cell] for cell in cells]


def label_of(cell: Cell) -> str:
    """Text on one line, with no stray spaces or invisible characters."""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    visible = cell if cell.isprintable() else INVISIBLE.sub("", cell)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def label_key(label: str, match_case: bool = False) -> str:
    """Equal for labels that differ only in case, spaces, character width or a final full stop."""
    plain = unicodedata.normalize("NFKC", label_of(label))
    return LOOSE_SPACE.sub("", plain if match_case else plain.casefold()).removesuffix(".")


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and label_of(cell).casefold() in MISSING


class Readings(NamedTuple):
    """The values of cells if the decimal mark is a point, and if it is a comma; NaN if none."""

    point: Floats
    comma: Floats

    @property
    def unreadable(self) -> Bools:
        return np.isnan(self.point) & np.isnan(self.comma)

    @property
    def ambiguous(self) -> Bools:
        """Such as 1,234 and 1.234."""
        return (self.point < self.comma) | (self.point > self.comma)

    @property
    def marks_shown(self) -> set[str]:
        """The decimal marks that some cell proves, as 0,5 or 1,234.5 does."""
        by_point, by_comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        proofs = {"point": by_point & ~by_comma, "comma": by_comma & ~by_point}
        return {mark for mark, proof in proofs.items() if proof.any()}

    def under(self, mark: str | None) -> Floats:
        """Each cell's only value or, where it has two, that under the decimal `mark`."""
        first, second = (self.comma, self.point) if mark == "comma" else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)


def readings_of(cells: Iterable[Cell]) -> Readings:
    both = np.array(each(_both_values, cells), dtype=np.float64).reshape(-1, 2)
    return Readings(both[:, 0], both[:, 1])


def last_digit(cell: Cell) -> float:
    """The unit of a number's last written digit: 0.01 for -0.40."""
    digits = re.search(r"(?:[.,](\d+))?(?:[eE]([+-]?\d{1,2}))?$", label_of(cell))
    decimals, exponent = digits.groups("") if digits else ("", "")
    return 10.0 ** (int(exponent or 0) - len(decimals))


def _both_values(cell: Cell) -> tuple[float, float]:
    if not isinstance(cell, str):
        return cell, cell
    if SIMPLE.fullmatch(cell):  # most cells; the general form below gives the same
        return float(cell), math.nan if "." in cell else float(cell)
    text = label_of(cell).translate(AS_ASCII)
    return _value(text), _value(text.translate(SWAP_MARKS))


def _value(text: str) -> float:
    return float(text.translate(GROUPING)) if NUMBER.fullmatch(text) else math.nan
