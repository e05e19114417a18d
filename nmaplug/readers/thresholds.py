"""A threshold as people write it: in a cell of its own, or at the end of a test's name."""

import re
from typing import NamedTuple

from nmaplug.readers.cells import Cell, label_key, label_of

SIGNS = {"<=": "<=", "=<": "<=", "≤": "<=", "⩽": "<=", "≦": "<=", "<": "<", "＜": "<"}
SIGNS |= {">=": ">=", "=>": ">=", "≥": ">=", "⩾": ">=", "≧": ">=", ">": ">", "＞": ">"}
SIGN = "|".join(SIGNS)
NUMBER = r"[-−+]?[.,]?\d(?:[\d.,]*\d)?(?: \d{3})*(?:[eE][-+]?\d+)?"
UNIT = (
    r"(?i:%|[^\W\d]{1,6} ?/ ?[\w./²]+|[mcnµμ]?(?:m|g|l|mol|s|v)[23²³]?|points?|pts?|pp[bm]|k?pa|"
    r"mm ?hg|[ika]?u|units?|sec(?:ond)?s?|min(?:ute)?s?|h(?:ours?)?|(?:day|week|month|year)s?|"
    r"errors?|items?|sds?|db|bpm|hu|fl|°[cf]?)\.?"
)
"""Any other words after a number may change its meaning, as in "10th percentile" or "1 May"."""
IN_LABEL = re.compile(rf"(.*?)[ (]*({SIGN}) ?(?:1:)?({NUMBER}) ?({UNIT}|/\d+)?\)?")
IN_COLUMN = re.compile(rf"()({SIGN})? ?(?:1:)?({NUMBER}) ?({UNIT}|(?(2)/\d+|$))?")
"""A titre such as 1:40 counts as its dilution."""


class Cutoff(NamedTuple):
    """The parts of a label such as "FeNO >= 30 ppb"."""

    test: str
    sign: str
    number: Cell
    unit: str


def cutoff_in(cell: Cell, pattern: re.Pattern[str]) -> Cutoff | None:
    """None also for a sign within an aside, as in "MRI (age >65)"."""
    parts = pattern.fullmatch(label_of(cell)[:300]) if isinstance(cell, str) else None
    if parts is None or parts[1].count("(") > parts[1].count(")"):
        return None
    return Cutoff(parts[1], SIGNS.get(parts[2], ""), parts[3], label_key(parts[4] or ""))
