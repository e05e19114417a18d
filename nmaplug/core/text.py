"""Pieces of summaries and tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from rich.cells import cell_len

Item = TypeVar("Item")

AS_TYPED = str.maketrans("\xa0−", " -")
"""For a terminal, where numbers are searched for and copied."""


def plural(amount: float, one: str, many: str | None = None) -> str:
    """As in "1 study" and "2 studies". A count that is not whole keeps one decimal."""
    many = many or (f"{one[:-1]}ies" if one.endswith("y") else f"{one}s")
    return f"{amount:,.1f}".removesuffix(".0") + f" {one if amount == 1 else many}"


def in_blocks(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Items for as few tables or pages as take `most` each, shared out evenly."""
    count = -(-len(items) // most)
    return [items[len(items) * k // count : len(items) * (k + 1) // count] for k in range(count)]


def aligned(columns: Mapping[str, Sequence[object]]) -> str:
    """A table with its first column flush left and the others flush right."""
    padded = []
    for position, (heading, values) in enumerate(columns.items()):
        cells = [str(cell).translate(AS_TYPED) for cell in (heading, *values)]
        width = max(map(cell_len, cells))
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        padded.append([g + c if position else c + g for c, g in zip(cells, gaps, strict=True)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def paragraphs(*blocks: str | Iterable[str]) -> str:
    """Blocks of lines, with an empty line between those that have any."""
    texts = (block if isinstance(block, str) else "\n".join(block) for block in blocks)
    return "\n\n".join(filter(None, texts))
