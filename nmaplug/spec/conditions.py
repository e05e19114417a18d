"""The conditions of `where`. They are parsed, and never evaluated as code."""

import csv
import re
from typing import NamedTuple

from nmaplug.core.errors import InputError

SPELLINGS = {"==": "=", "≠": "!=", "<>": "!=", "≤": "<=", "=<": "<=", "≥": ">=", "=>": ">="}
FORM = re.compile(
    r"""\s*(?P<column>"[^"]+"|'[^']+'|[^=!<>≤≥≠]+?)\s*"""
    r"(?P<operator>==|!=|<>|<=|>=|=<|=>|[=<>≤≥≠])\s*(?P<value>\S.*)",
    re.DOTALL,
)
LONGEST = 10_000


class Condition(NamedTuple):
    """`COLUMN OP VALUE`, where the operator is =, !=, <, <=, > or >=."""

    column: str
    operator: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        parts = FORM.fullmatch(" ".join(text.split())) if len(text) <= LONGEST else None
        if parts is None:
            raise InputError(
                f'"{text[:100]}" is not a condition. Write a column, then =, !=, <, <=, > or >=, '
                'then a value, as in "week <= 12" or "rob != high, unclear".'
            )
        operator = SPELLINGS.get(parts["operator"], parts["operator"])
        return cls(_unquoted(parts["column"]), operator, parts["value"])

    @property
    def whole_value(self) -> str:
        return _unquoted(self.value)

    @property
    def values(self) -> list[str]:
        """The value, read as several with commas between them."""
        (row,) = csv.reader([self.value], skipinitialspace=True)
        return [_unquoted(value.strip()) for value in row if value.strip()]

    def __str__(self) -> str:
        return " ".join(self)


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""'([^']*)'|"([^"]*)\"""", text)
    return (quoted[1] or quoted[2] or "") if quoted else text


def written(column: str, operator: str, value: str) -> str:
    """A condition on one value, with quotation marks where the text would else be misread."""
    if re.search(r"""[=!<>≤≥≠]|^["']""", column):
        column = _quoted(column)
    if re.search(r"""[,=!<>≤≥≠]|^["']""", value):
        value = _quoted(value)
    return str(Condition(column, operator, value))


def _quoted(text: str) -> str:
    """Text with both kinds of mark has no quoted form, but a value is first sought as it stands."""
    return next((mark + text + mark for mark in "'\"" if mark not in text), text)
