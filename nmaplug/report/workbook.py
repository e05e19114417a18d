"""Long listings: the sheets of one Excel workbook, which HTML also shows folded away."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape

import xlsxwriter

from nmaplug.core.numbers import MISSING
from nmaplug.report.tables import Columns, is_missing, is_numeric
from nmaplug.report.text import INVISIBLE, Markdown, as_shown

MOST_FOLDED = 3000
"""HTML leaves a listing with more cells than this to the workbook."""
WIDEST = 60
UNFIT_FOR_A_TAB = re.compile(r"[^\w ,.-]")


@dataclass(frozen=True)
class Sheet:
    """A listing as plain text. The first of its `rows` holds the headings."""

    number: str
    title: str
    subject: str
    caption: str
    rows: list[tuple[str, ...]]

    @property
    def tab(self) -> str:
        return UNFIT_FOR_A_TAB.sub(" ", f"{self.number} {self.title}")[:31].strip()

    @property
    def heading(self) -> str:
        return f"Table {self.number}. {self.title}" + f" ({self.subject})" * bool(self.subject)


def plain_rows(columns: Columns) -> list[tuple[str, ...]]:
    cells = ([plain(heading), *map(plain, values)] for heading, values in columns.items())
    return list(zip(*cells, strict=True))


def plain(value: object) -> str:
    if isinstance(value, Markdown):
        return as_shown(value)
    return MISSING if is_missing(value) else INVISIBLE.sub(" ", str(value))


def workbook(title: str, sheets: Sequence[Sheet]) -> bytes:
    """A list of contents, and then a sheet a table. Every cell is text, and none is a formula."""
    book = xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # The same tables give the same bytes.
    big = book.add_format({"bold": True, "font_size": 12})
    prose = book.add_format({"text_wrap": True, "valign": "top"})
    looks = {
        (is_heading, is_number): book.add_format(
            {"text_wrap": True, "valign": "top", "align": "right" if is_number else "left"}
            | {"bold": is_heading, "bottom": int(is_heading)}
        )
        for is_heading in (True, False)
        for is_number in (True, False)
    }
    contents = book.add_worksheet("Contents")
    contents.write_string(0, 0, _inert(plain(title)), big)
    contents.set_column(1, 2, 35)
    for place, sheet in enumerate(sheets, 2):
        contents.write_url(place, 0, f"internal:'{sheet.tab}'!A1", string=sheet.number)
        contents.write_string(place, 1, sheet.title)
        contents.write_string(place, 2, _inert(sheet.subject))

        page, columns = book.add_worksheet(sheet.tab), list(zip(*sheet.rows, strict=True))
        page.write_string(0, 0, sheet.heading, big)
        page.merge_range(1, 0, 1, max(len(columns) - 1, 5), "", prose)
        page.write_string(1, 0, _inert(sheet.caption), prose)
        page.set_row(1, 15 * (1 + len(sheet.caption) // 80))
        for across, cells in enumerate(columns):
            is_number = across > 0 and is_numeric(cells[1:])
            page.set_column(across, across, _width(cells))
            for down, cell in enumerate(cells):
                page.write_string(down + 3, across, _inert(cell), looks[down == 0, is_number])
        page.freeze_panes(4, 1)
        page.fit_to_pages(1, 0)
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    book.close()
    return file.getvalue()


def _inert(text: str) -> str:
    """XlsxWriter would take text that lies within <r> and </r> for its own markup."""
    return f"{text} " if text.startswith("<r>") else text


def _width(cells: Iterable[str]) -> int:
    return min(WIDEST, 2 + max(len(line) for cell in cells for line in cell.split("\n")))


def folded(sheet: Sheet) -> str:
    """The listing as HTML, closed until it is asked for."""
    headings, *rows = sheet.rows
    body = "<p>This table is too long to show here. It is in the workbook.</p>"
    if len(rows) * len(headings) <= MOST_FOLDED:
        sides = [
            ' align="right"' * (k > 0 and is_numeric(row[k] for row in rows))
            for k in range(len(headings))
        ]

        def line(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(map(f"<{tag}{{}}>{{}}".format, sides, map(_html, cells)))

        lines = "".join(line("td", row) for row in rows)
        body = f"<div><table><thead>{line('th', headings)}<tbody>{lines}</table></div>"
    summary, caption = _html(sheet.heading), _html(sheet.caption)
    return f'<details class="listing"><summary>{summary}</summary><p>{caption}</p>{body}</details>'


def _html(text: str) -> str:
    return escape(text).replace("⟦", "&#x27e6;").replace("\n", "<br>")
