"""Opening a saved result."""

import base64
import io
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np

from nmaplug.core.errors import InputError, NmaplugWarning, listing
from nmaplug.core.result import Source
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.review.result import Analysis, Question, Review
from nmaplug.store import format_1
from nmaplug.store.layout import KINDS, TOGETHER, Layout
from nmaplug.store.manifest import FORMAT_VERSION, MANIFEST, Manifest, is_intact, parsed
from nmaplug.store.publish import as_written, current, ledger_of, writers_kept_out
from nmaplug.store.tables import read_table


class _ChangedError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is missing or has changed since it was saved, so its numbers cannot be "
            "trusted. Restore it, or run the analysis again."
        )


def load(folder: str | PathLike[str]) -> Network | AccuracyFit | Review:
    """Load a saved result, of any format version. Its files must be as they were saved."""
    saved = _Saved(Path(folder))
    with suppress(_ChangedError):
        return saved.result()
    with writers_kept_out(saved.root):  # It may have been saved into while it was read.
        return saved.result()


@dataclass(frozen=True)
class _Saved:
    """A result in the folder `root`, or one analysis of the review that is there."""

    root: Path
    prefix: str = ""

    def result(self, content: bytes | None = None) -> Network | AccuracyFit | Review:
        manifest = self._manifest(content)
        try:
            files = {name: self._file(name, about) for name, about in manifest["files"].items()}
            if manifest["format_version"] == 1:
                manifest = format_1.migrated(manifest, files)
            is_review = manifest["kind"] == "review"
            result = self._review(manifest, files) if is_review else _analysis(manifest, files)
            object.__setattr__(result, "identity", base64.b64decode(manifest["identity"]))
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
            raise InputError(f"{self._path(MANIFEST)} is damaged ({error!r}).") from error
        return result

    def _path(self, name: str) -> Path:
        return self.root / self.prefix / name

    def _manifest(self, content: bytes | None) -> Manifest:
        try:
            content = content or current(self.root, MANIFEST)
        except OSError:
            content = b""
        if (manifest := parsed(content)) is None:
            raise InputError(
                f"{self.root} is not a result folder: it has no {MANIFEST} from nmaplug."
            )
        if (version := manifest.get("format_version")) not in (1, FORMAT_VERSION):
            raise InputError(
                f"{self.root} has format version {version}, and this nmaplug reads up to version "
                f"{FORMAT_VERSION}. Upgrade nmaplug."
            )
        if version == 1:  # It has no checksum of its own.
            recorded = ledger_of(self.root).get(MANIFEST)
            is_sound = recorded is None or as_written(content, recorded) is not None
        else:
            is_sound = is_intact(manifest)
        if not is_sound:
            raise _ChangedError(self._path(MANIFEST))
        return manifest

    def _file(self, name: str, about: dict[str, Any]) -> Any:
        """A table, an array, or the bytes of an analysis's manifest."""
        content = None
        if self._path(name).resolve().is_relative_to(self.root.resolve()):
            with suppress(OSError):
                content = as_written(current(self.root, self.prefix + name), about["sha256"])
        if content is None:
            raise _ChangedError(self._path(name))
        if name.endswith(".npy"):
            return np.load(io.BytesIO(content), allow_pickle=False)
        return read_table(content, about["columns"]) if "columns" in about else content

    def _review(self, manifest: Manifest, files: dict[str, Any]) -> Review:
        def analysis(record: dict[str, Any]) -> Analysis:
            result: Any = None
            if folder := record["folder"]:
                result = _Saved(self.root, f"{folder}/").result(files[f"{folder}/{MANIFEST}"])
            return Analysis(record["name"], tuple(record["changes"]), record["obstacle"], result)

        values = manifest["result"]
        return Review(
            title=values["title"],
            authors=tuple(values["authors"]),
            source=msgspec.convert(manifest["input"], Source),
            questions=tuple(
                Question(question["name"], tuple(map(analysis, question["analyses"])))
                for question in values["questions"]
            ),
            together=_part(TOGETHER, values["together"], files) if "together" in values else None,
            versions=manifest["versions"],
        )


def _analysis(manifest: Manifest, files: dict[str, Any]) -> Network | AccuracyFit:
    kind, records = KINDS[manifest["kind"]], manifest["result"]
    known = {*kind.headline, *(layout.kind for layout in kind.parts.values())}
    if later := [name for name in records if name not in known]:
        text = f"A later nmaplug saved this result. This one leaves out its {listing(later)}."
        warnings.warn(text, NmaplugWarning, stacklevel=4)
    parts = {
        attribute: _part(layout, records[layout.kind], files)
        for attribute, layout in kind.parts.items()
        if layout.kind in records
    }
    settings: Any = kind.settings.of(manifest["settings"])
    return kind.result(settings=settings, versions=manifest["versions"], **parts)


def _part(layout: Layout, record: dict[str, Any], files: dict[str, Any]) -> Any:
    """The parts of a folder belong together, so each takes its basis from the result it joins."""
    if record["version"] > layout.version:
        raise InputError(f"A later nmaplug saved this result's {layout.kind}. Upgrade nmaplug.")
    tables = {name: files[record[name]] for name in layout.files if name in record}
    values = {
        name: msgspec.convert(record[name], _types_of(layout.part)[name], strict=False)
        for name in layout.attributes
        if name in record
    }
    return layout.part(**tables, **values)


_types_of: Callable[[Any], dict[str, Any]] = cache(get_type_hints)
