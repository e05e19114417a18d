"""Names for arms that have none: from the user, or from a column of "A versus B"."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nmaplug.readers.cells import Cell, each, label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.roles import Roles
from nmaplug.readers.table import Table
from nmaplug.spec.words import how

VERSUS = re.compile(r" (?:versus|vs?\.?|compared (?:with|to)) ", re.IGNORECASE)
SIDES = ("treatment1", "treatment2")


def naming_advice() -> str:
    return (
        f'If a column names them as "A versus B", use {how(columns={"comparison": "NAME"})}. If '
        "every row compares the same two treatments, name the first and the second with "
        f"{how(arms=['A', 'B'])}."
    )


def with_arm_names(table: Table, arms: tuple[str, ...], chosen: Mapping[str, str]) -> Table:
    roles = Roles(findings := Findings(table), chosen)
    has_names = any(role in roles for role in ("treatment", *SIDES))
    is_by_column = "comparison" in roles.chosen or ("comparison" in roles and not has_names)
    if not (arms or is_by_column):
        return table
    own = [roles.candidates.get(side, [side])[0] for side in SIDES]
    blank = np.full(len(table.lines), "", dtype=object)
    names = np.column_stack([table.columns.get(name, blank) for name in own])
    if is_by_column:
        sides = np.array(each(_sides, table.columns[roles.candidates["comparison"][0]]), object)
        names = np.where(sides != "", sides, names)
    is_unnamed = (names == "").all(axis=1)
    if arms and (len(set(arms)) != 2 or "treatment" in roles or not is_unnamed.any()):
        text = "The option arms takes two names, and is for rows whose two arms have none."
        findings.faulty_option("arms", text)
        raise findings.error()
    names[is_unnamed] = arms or ""
    return replace(
        table,
        columns=table.columns | dict(zip(own, names.T, strict=True)),
        headings=dict(zip(own, own, strict=True)) | table.headings,
    )


def _sides(cell: Cell) -> list[str]:
    sides = VERSUS.split(label_of(cell))
    return sides if len(sides) == 2 else ["", ""]
