"""Two ways in which result tables are put together."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def typed_table(rows: list[Any], types: Mapping[str, str]) -> pd.DataFrame:
    """From tuples or dictionaries. It has these columns and types even if it has no rows."""
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def stacked(tables: Mapping[Any, pd.DataFrame], *keys: str) -> pd.DataFrame:
    """One table below another, with their `keys` as the first columns."""
    table: pd.DataFrame = pd.concat(tables, names=list(keys))
    return table.reset_index(list(keys)).reset_index(drop=True)
