"""Tables as CSV files that load back exactly, and that a spreadsheet cannot take for formulas."""

import io
import re
from typing import Any

import pandas as pd

NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
NEEDS_GUARD = re.compile(rf"'|(?!{NUMBER}\Z)(\s*[-+=@＝＋－＠]|[\t\r\n])")
"""Text that begins like a formula, or with an apostrophe, gets an apostrophe in front."""


def write_table(table: pd.DataFrame) -> tuple[bytes, list[dict[str, Any]]]:
    """A table's file, and the description of its columns that `read_table` needs."""
    columns = [_describe(name, table[name]) for name in table.columns]
    guarded = table.copy(deep=False)
    for column in columns:
        if column["type"] in ("str", "category"):
            text = table[column["name"]].astype("str")
            risky = {label: "'" + label for label in text.dropna().unique() if _is_risky(label)}
            guarded[column["name"]] = text.map(risky).fillna(text) if risky else text
    header = ["'" + name if _is_risky(name) else name for name in table.columns]
    return guarded.to_csv(index=False, header=header, lineterminator="\n").encode(), columns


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


def _is_risky(text: str) -> bool:
    return NEEDS_GUARD.match(text) is not None


def _describe(name: str, values: "pd.Series[Any]") -> dict[str, Any]:
    kind = values.dtype
    if isinstance(kind, pd.CategoricalDtype):
        levels = kind.categories.tolist()
        return {"name": name, "type": "category", "levels": levels, "ordered": kind.ordered}
    return {"name": name, "type": "str" if pd.api.types.is_string_dtype(kind) else str(kind)}
