"""Tables from R's `pairwise()`, which appends the user's own columns to those that it makes.

From one row a study, it repeats that whole row beside each pair. There `age2` is of the study's
second arm, and not of the pair's second treatment.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmaplug.core.arrays import Bools, Ints
from nmaplug.readers.cells import each, is_missing, label_of
from nmaplug.readers.names import OF_PAIRWISE, is_pairwise, match, split_number
from nmaplug.readers.stems import families
from nmaplug.readers.table import Table

STEMS = ("treat", "event", "n", "mean", "sd", "time")


class _Arms(NamedTuple):
    """Appended columns that name the treatments, and which of them is each side of each pair."""

    treatments: dict[str, str]
    sides: tuple[Ints, Ints]


def by_pairs(table: Table, in_order: bool = True) -> Table:
    """The table with the appended columns of arms made those of each pair's own two.

    Args:
        in_order: Whether to take such columns as they stand, if none names the treatments.
    """
    if not is_pairwise(table.columns):
        return table
    columns, appended = dict(table.columns), _families_of_arms(table)
    layouts = [found for family in appended if (found := _arms_of_pairs(table, family))]
    layouts.sort(key=lambda layout: -len(layout.treatments))
    for family in appended:
        layout = next((own for own in layouts if _follows(table, family, own.treatments)), None)
        if layout or not (layouts or in_order):
            for name in family.values():
                del columns[name]
        if layout:
            cells = _cells(table, family, layout.treatments)
            for number, arm in zip("12", layout.sides, strict=True):
                columns[family[number]] = cells[arm, np.arange(len(arm))]
    as_given = {name for name in columns if columns[name] is table.columns[name]}
    spare = {*filter(_is_of_a_study_row, columns), *_copies(table, as_given)}
    names = [name for name in table.columns if name in columns and name not in spare]
    return replace(
        table,
        columns={name: columns[name] for name in names},
        headings={name: table.headings[name] for name in names},
        levels={name: levels for name, levels in table.levels.items() if name in as_given},
    )


def _families_of_arms(table: Table) -> list[dict[str, str]]:
    """Appended columns by their numbers. A name that `pairwise()` needs gets the end ".orig"."""
    names = {
        re.sub(r"(?<=\d)\.orig$", "", name): name
        for name in table.columns
        if not OF_PAIRWISE.fullmatch(name)
    }
    return [
        {number: names[name] for number, name in family.items() if number}
        for stem, family in families(names).items()
        if stem and {"1", "2"} <= family.keys()
    ]


def _labels(table: Table, name: str) -> NDArray[np.object_]:
    return np.array(each(label_of, table.columns[name]), dtype=object)


def _gaps(table: Table, name: str) -> Bools:
    return np.array(each(is_missing, table.columns[name]))


def _arms_of_pairs(table: Table, family: dict[str, str]) -> _Arms | None:
    labels = np.array([_labels(table, name) for name in family.values()])
    sides = [labels == _labels(table, side) for side in ("treat1", "treat2")]
    if not all(side.any(axis=0).all() for side in sides):
        return None
    first = sides[0].argmax(axis=0)
    # Two arms may have the same treatment.
    is_other = np.arange(len(family))[:, None] != first
    return _Arms(family, (first, (sides[1] & is_other).argmax(axis=0)))


def _follows(table: Table, family: dict[str, str], treatments: dict[str, str]) -> bool:
    """Whether columns are of the same arms as the `treatments`.

    Those of a study's row do not vary within it, unlike any that were added to the pairs later.
    And a third is empty where there is no third arm, unlike the last of three items on a scale.
    """
    if not family.keys() <= treatments.keys():
        return False
    if not _varies_within_studies(table, treatments) and _varies_within_studies(table, family):
        return False
    return all(
        (_gaps(table, name) | (_labels(table, name) == "0"))[_gaps(table, treatments[k])].all()
        for k, name in family.items()
    )


def _varies_within_studies(table: Table, family: dict[str, str]) -> bool:
    studies = _labels(table, "studlab")
    rows = zip(studies, *(_labels(table, name) for name in family.values()), strict=True)
    return len(set(rows)) > len(set(studies))


def _cells(table: Table, family: dict[str, str], treatments: dict[str, str]) -> NDArray[np.object_]:
    empty = np.full(len(table.lines), "", dtype=object)
    return np.array([table.columns[family[k]] if k in family else empty for k in treatments])


def _is_of_a_study_row(name: str) -> bool:
    """Whether a column counts a study's arms, or is of a third arm."""
    stem, number = split_number(found.role) if (found := match(name)) else ("", "")
    return stem == "arm_count" or number not in ("", "1", "2")


def _copies(table: Table, names: set[str]) -> Iterator[str]:
    """Columns such as drugA and drugB, which hold one arm's treatment or result in every study."""
    own: dict[str, set[tuple[str, str]]] = defaultdict(set)
    studies = _labels(table, "studlab")
    for name in table.columns:
        if OF_PAIRWISE.fullmatch(name) and name[:-1] in STEMS:
            own[name[:-1]].update(zip(studies, _labels(table, name), strict=True))
    for name in names:
        if match(name) or split_number(name)[1]:
            continue
        is_known = ~_gaps(table, name)
        given = set(zip(studies[is_known], _labels(table, name)[is_known], strict=True))
        # Single digits can agree with those of the arms by chance.
        is_telling = any(len(label) > 1 or label.isalpha() for _, label in given)
        if is_telling and any(given <= values for values in own.values()):
            yield name
