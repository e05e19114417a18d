"""A study's thresholds side by side, as in C_1, tp_1, fp_1, C_2, ..., made one row each."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nmaplug.readers.cells import each, is_missing
from nmaplug.readers.names import match, name_key, numbered, split_number
from nmaplug.readers.roles import OF_ACCURACY
from nmaplug.readers.table import Table

ROLES = ("threshold", *OF_ACCURACY)


def stacked(table: Table, chosen: Mapping[str, str]) -> Table:
    """Any table without numbered thresholds comes back as it is."""
    stems: dict[str, str] = {}
    for name in table.columns:
        stem, number = split_number(name_key(name))
        found = match("threshold" if stem == "c" else stem)
        if number and found and found.role in ROLES:
            stems[found.role] = stem
    stems |= {role: stem for role, stem in chosen.items() if role in ROLES}
    families = {role: own for role, stem in stems.items() if (own := numbered(stem, table.columns))}
    if "threshold" not in families or len(families) < 3:
        return table
    numbers = sorted({number for own in families.values() for number in own}, key=int)
    blank = np.full(len(table.lines), "", dtype=object)
    cells = {
        chosen.get(role) or role: np.column_stack(
            [table.columns[own[k]] if k in own else blank for k in numbers]
        )
        for role, own in families.items()
    }
    is_given = np.any(
        [np.reshape(each(is_missing, own.flat), own.shape) == 0 for own in cells.values()], axis=0
    )
    is_given[:, 0] = True
    rows = np.nonzero(is_given)[0]
    gone = {name for own in families.values() for name in own.values()}
    columns = {name: own[rows] for name, own in table.columns.items() if name not in gone}
    long = replace(
        table,
        columns=columns,
        headings={name: table.headings[name] for name in columns},
        lines=[table.lines[row] for row in rows],
        notes=[*table.notes, "A row holds a study's thresholds side by side."],
    )
    for name, grid in cells.items():
        long.add(name, grid[is_given])
    return long
