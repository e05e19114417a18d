"""The tables and figures of the two papers, recomputed and set beside what was printed."""

from collections.abc import Sequence
from pathlib import Path

from nmaplug.core.errors import InputError
from nmaplug.report import write_document
from nmaplug.reproduce import accuracy, ranking
from nmaplug.store.manifest import MANIFEST


def write_reproduction(folder: Path, formats: Sequence[str]) -> list[Path]:
    if (folder / MANIFEST).exists():
        raise InputError(f"{folder} holds a result with its own appendix. Use another folder.")
    context = {"ranking": ranking.context(), "accuracy": accuracy.context()}
    title = "The published analyses, recomputed by nmaplug"
    return write_document("reproduce.qmd", context, folder / "appendix", formats, title=title)
