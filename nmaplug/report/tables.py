"""Tables as Markdown, with column widths that fit the page."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.core.numbers import MISSING
from nmaplug.plots.fonts import text_width
from nmaplug.plots.style import WIDTH
from nmaplug.report.text import LINE_BREAK, Markdown, as_shown, escape

Columns: TypeAlias = Mapping[str, Iterable[object]] | pd.DataFrame
"""Cells under their headings. Cells and headings are escaped unless they are `Markdown`."""


FONT_SIZE = 7.5
PADDING = 0.16
"""In inches: the margins of a cell, and room for widths being whole percentages."""
LONGEST_WORD = 1.5
ACROSS = "]{.across}"
NUMERIC = re.compile(r"(?:[-+−–<>≤≥=×∞%.,;/()\d\s⁻⁰¹²³⁴-⁹†‡]|to|of|NR|n\s=|reference|not \w+)*")


def markdown_table(columns: Columns) -> tuple[str, list[int]]:
    """A pipe table, and its columns' widths in percent. Columns of numbers are set to the right."""
    cells = [
        [escape(heading), *(escape(MISSING if is_missing(v) else v) for v in values)]
        for heading, values in columns.items()
    ]
    measured = [[cell for cell in column if not cell.endswith(ACROSS)] for column in cells]
    numeric = [is_numeric(map(as_shown, column[1:])) for column in measured]
    rules = [":--", *("--:" if right else ":--" for right in numeric[1:])]
    heading, *body = zip(*cells, strict=True)
    text = "\n".join(f"| {' | '.join(row)} |" for row in (heading, rules, *body))
    edges = np.round(100 * np.cumsum([0, *_shares(measured)]))
    return text, [int(width) for width in np.diff(edges)]


def across(text: object) -> Markdown:
    """The first cell of a row that runs across the table. Leave the row's other cells empty."""
    return Markdown(f"[{escape(text)}{ACROSS}")


def is_numeric(cells: Iterable[str]) -> bool:
    return all(map(NUMERIC.fullmatch, cells))


def is_missing(value: object) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and np.isnan(value))


def _shares(columns: list[list[Markdown]]) -> Floats:
    """Meet the columns' needs in turn, for as long as there is room."""
    needs = np.array([_needs(column) for column in columns]).T + PADDING
    widths: Floats = needs[0]
    for wanted in needs[1:]:
        spare = WIDTH - widths.sum()
        if spare <= 0:
            break
        # The columns that lack least are filled first, so that few columns wrap.
        lacking = np.maximum(wanted - widths, 0)
        ordered = np.sort(lacking)
        caps = (spare - np.cumsum(ordered) + ordered) / np.arange(len(ordered), 0, -1)
        widths = widths + np.minimum(lacking, caps.max())
    return widths / np.float64(widths.sum())


def _needs(column: list[Markdown]) -> tuple[float, ...]:
    """Inches for a column's longest word, its cells on two lines and on one, and its heading."""
    heading = as_shown(column[0]), True
    cells = {(line, "**" in cell) for cell in column[1:] for line in as_shown(cell).split("\n")}
    words = {(word, bold) for text, bold in (heading, *cells) for word in re.split("[ \n]", text)}

    def widest(texts: Iterable[tuple[str, bool]]) -> float:
        return max((text_width(text, FONT_SIZE, bold) for text, bold in texts), default=0)

    longest = widest(cells)
    halved = longest if any(LINE_BREAK in cell for cell in column[1:]) else longest / 2 + 0.1
    return min(widest(words), LONGEST_WORD), min(halved, longest), longest, widest([heading])
