"""Tables as CSV files that load back exactly, and that a spreadsheet cannot take for formulas."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd

ROWS_AT_ONCE = 50_000
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
NEEDS_GUARD = re.compile(rf"'|(?!{NUMBER}\Z)(\s*[-+=@＝＋－＠]|[\t\r\n])")
"""Text that begins like a formula, or with an apostrophe, gets an apostrophe in front."""


def write_table(table: pd.DataFrame) -> tuple[bytes, list[dict[str, Any]]]:
    """A table's file, and the description of its columns that `read_table` needs."""
    series = dict(table.items())
    columns = [_describe(str(name), values) for name, values in series.items()]
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(_guarded(column["name"]) for column in columns)
    for start in range(0, len(table), ROWS_AT_ONCE):
        cells = (_cells(values.array[start : start + ROWS_AT_ONCE]) for values in series.values())
        writer.writerows(zip(*cells, strict=True))
    return text.getvalue().encode(), columns


def read_table(content: bytes, columns: list[dict[str, Any]]) -> pd.DataFrame:
    types = {c["name"]: "str" if c["type"] == "category" else c["type"] for c in columns}
    table = pd.read_csv(
        io.BytesIO(content),
        header=0,
        names=list(types),
        dtype={name: "str" if kind == "float64" else kind for name, kind in types.items()},
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    )
    for column in columns:
        name = column["name"]
        if types[name] == "float64":  # pandas' own parser can miss the last bit; Python's does not
            table[name] = table[name].astype(object).astype("float64")
        if types[name] == "str":
            table[name] = table[name].str.removeprefix("'")
        if column["type"] == "category":
            levels = pd.Categorical(
                table[name], list(map(str, column["levels"])), column["ordered"]
            )
            table[name] = levels.rename_categories(column["levels"])
    return table


def _cells(values: Any) -> list[Any]:
    cells = np.where(values.isna(), np.array(None), values.astype(object)).tolist()
    if values.dtype.kind != "O":
        return list(cells)
    guarded = {label: _guarded(str(label)) for label in set(cells) - {None}}
    return list(map(guarded.get, cells))


def _guarded(text: str) -> str:
    return f"'{text}" if NEEDS_GUARD.match(text) else text


def _describe(name: str, values: "pd.Series[Any]") -> dict[str, Any]:
    kind = values.dtype
    if isinstance(kind, pd.CategoricalDtype):
        levels = kind.categories.tolist()
        return {"name": name, "type": "category", "levels": levels, "ordered": kind.ordered}
    return {"name": name, "type": "str" if pd.api.types.is_string_dtype(kind) else str(kind)}
