"""Input that has no lasting file, as from R, and so is kept with its result."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nmaplug.core.result import Source
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.review.result import Review
from nmaplug.store.publish import as_written, current, publishing

FOLDER = "input/"


def source_of(result: Network | AccuracyFit | Review) -> Source:
    if isinstance(result, Review):
        return result.source
    return result.trials.source if isinstance(result, Network) else result.data.source


def with_kept_input(result: Network | AccuracyFit) -> Network | AccuracyFit:
    """The result with its source named as it will be kept. Several can share one folder."""
    source = source_of(result)
    file = Path(source.name)
    kept = replace(source, name=f"{FOLDER}{file.stem}-{source.sha256[:8]}{file.suffix}")
    if isinstance(result, Network):
        return replace(result, trials=replace(result.trials, source=kept))
    return replace(result, data=replace(result.data, source=kept))


def is_outdated_input(name: str, result: Network | AccuracyFit | Review) -> bool:
    """Never the file that the result was read from, as when its command is repeated."""
    return name.startswith(FOLDER) and Path(name).name != Path(source_of(result).name).name


def copy_inputs(saved: Iterable[tuple[Path, Network | AccuracyFit | Review]], to: Path) -> None:
    """Put the kept inputs of results beside their appendix, as their folders may be temporary."""
    for folder, result in saved:
        source, content = source_of(result), None
        if source.name == FOLDER + Path(source.name).name and not to.samefile(folder):
            with suppress(OSError):
                content = as_written(current(folder, source.name), source.sha256)
        if content is not None:
            with publishing(to) as draft:
                (draft / FOLDER).mkdir()
                (draft / source.name).write_bytes(content)
