"""Opens a workbook in a process of its own, as a damaged one can make calamine abort.

This file is run as a script, so that it starts without loading the package.
"""

import io
import pickle
import sys
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum


def sheets(content: bytes, whole: str | None, top: int, most_cells: int) -> dict[str, Any]:
    """The `top` rows of each sheet, and all those of the `whole` one or of the only one shown."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    shown = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
    found = {}
    for name in book.sheet_names:
        is_whole = name == whole or shown == {name}
        found[name] = {"is_shown": name in shown, "is_whole": is_whole}
        if name == whole or (name in shown and whole is None):
            sheet = book.get_sheet_by_name(name)
            cells = sheet.height * sheet.width
            fits = 0 < cells <= most_cells
            own: dict[str, Any] = {
                "cells": cells,
                "start": sheet.start or (0, 0),
                "merged": sheet.merged_cell_ranges or [],
                "values": sheet.to_python(nrows=None if is_whole else top) if fits else [],
            }
            found[name] |= own
    return found


if __name__ == "__main__":
    pickle.dump(sheets(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
