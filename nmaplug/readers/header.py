"""Where a table's header is: on the first row near the top that names enough roles, or on two."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate, zip_longest
from typing import NamedTuple

from nmaplug.readers.cells import Cell, label_of, readings_of
from nmaplug.readers.compound import compound_in
from nmaplug.readers.dialects import matches
from nmaplug.readers.limits import LIMITS
from nmaplug.readers.names import match, name_key, split_number
from nmaplug.readers.text import HEADER_WITHIN, Row

ROLES_OF_A_HEADER = 4


class Header(NamedTuple):
    """`start` and `end` are positions among the rows. `score` counts the roles that are named."""

    names: list[Cell]
    start: int
    end: int
    score: int


def find_header(rows: list[Row], chosen: Mapping[str, str]) -> Header:
    headers = _candidates(rows, chosen)
    enough = min(max(header.score for header in headers), ROLES_OF_A_HEADER)
    return next(header for header in headers if header.score >= enough or enough < 2)


def best_score(rows: list[Row], chosen: Mapping[str, str]) -> int:
    return max((header.score for header in _candidates(rows, chosen)), default=0)


def _candidates(rows: list[Row], chosen: Mapping[str, str]) -> list[Header]:
    """One for each row, down to the first that is plainly a header."""
    tops, headers = [cells for _, cells in rows[:HEADER_WITHIN]], []
    below = _score(tops[0], chosen) if tops else 0
    for k, cells in enumerate(tops):
        own, below = below, _score(tops[k + 1], chosen) if k + 1 < len(tops) else 0
        if below and (names := _joined(cells, tops[k + 1], own)):
            headers.append(Header(names, k, k + 2, max(_score(names, chosen), own, below)))
        else:
            headers.append(Header(cells, k, k + 1, own))
        if headers[-1].score >= ROLES_OF_A_HEADER:
            break
    return headers


def _score(cells: Iterable[Cell], chosen: Mapping[str, str]) -> int:
    names = list(dict.fromkeys(c for c in cells if isinstance(c, str)))[: LIMITS["columns"]]
    stated = {name_key(name): role for role, name in chosen.items() if name}
    found = matches(names)

    def role_of(name: str) -> object:
        stem, number = split_number(key := name_key(name))
        own = (stated[stem], number) if stem in stated else found.get(name)
        return stated.get(key) or own or (compound_in(name) and name)

    return len(set(map(role_of, names)) - {None})


def _joined(above: list[Cell], below: list[Cell], score_above: int) -> list[Cell] | None:
    """The names of two rows, where the upper one groups names that recur, or fills gaps."""
    width = LIMITS["columns"] + 1
    pairs = zip_longest(map(label_of, above[:width]), map(label_of, below[:width]), fillvalue="")
    upper, lower = zip(*pairs, strict=True)
    if sum(map(bool, upper)) < 2 or not readings_of(lower).unreadable.all():
        return None
    groups: Iterable[str] = accumulate(upper, lambda left, own: own or left)
    counts = Counter(lower)
    names = [
        f"{group} {name}".strip() if name and counts[name] > 1 else name or own
        for group, own, name in zip(groups, upper, lower, strict=True)
    ]
    recurring = [
        n
        for n, own in zip(names, lower, strict=True)
        if counts[own] > 1 and (match(own) or compound_in(own))
    ]
    are_told_apart = recurring and len(set(recurring)) == len(recurring)
    fills_gap = any(match(own) and not name for own, name in zip(upper, lower, strict=True))
    is_beneath = sum(map(bool, map(match, lower))) > 1 and _score(names, {}) > score_above
    return [*names] if are_told_apart or (fills_gap and is_beneath) else None
