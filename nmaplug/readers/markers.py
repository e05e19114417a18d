"""The user's own markers of a missing value, such as 999."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from nmaplug.readers.cells import Cell, each, label_key, label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import IDLE_DECIMALS
from nmaplug.readers.names import split_number
from nmaplug.readers.roles import LABEL_ROLES, Roles
from nmaplug.readers.table import Table


def without_markers(table: Table, markers: Collection[str], chosen: Mapping[str, str]) -> Table:
    """Names are spared: a study numbered 999 would else continue the one above it."""
    if not markers:
        return table
    candidates = Roles(Findings(table), chosen).candidates.items()
    spared = {
        n for role, names in candidates if split_number(role)[0] in LABEL_ROLES for n in names
    }
    keys = set(map(_key, markers))
    blanked = {
        name: np.where(each(lambda cell: _key(cell) in keys, cells), "NA", cells)
        for name, cells in table.columns.items()
        if name not in spared
    }
    return replace(table, columns=table.columns | blanked)


def _key(cell: Cell) -> str:
    label = label_of(cell).replace("−", "-")
    return label_key(
        "-" * label.startswith("-") + IDLE_DECIMALS.sub(r"\1", label.removeprefix("-"))
    )
