"""Saving a result."""

import base64
import io
import re
import unicodedata
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nmaplug.core.errors import InputError
from nmaplug.core.parts import digest
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.review.result import Review
from nmaplug.store.forms import Forms
from nmaplug.store.inputs import is_outdated_input, source_of
from nmaplug.store.layout import KINDS, REVIEW_TABLES, TOGETHER, Layout, kind_of
from nmaplug.store.manifest import FORMAT, FORMAT_VERSION, MANIFEST, Manifest, parsed, plain, sealed
from nmaplug.store.publish import current, locked, publishing, sha256
from nmaplug.store.tables import write_table

Saveable: TypeAlias = Network | AccuracyFit | Review

OF_RESULT = re.compile(r"(tables|arrays)/[^/]+|analyses/.+")
OF_APPENDIX = re.compile(
    r"figures/(appendix-supplement/)?[^/]+|appendix(-tables|-supplement)?\..+"
    r"|summary-of-findings\.docx"
)


def save(result: Saveable, folder: str | PathLike[str], kept_input: bytes | None = None) -> Path:
    """Save a result, in place of any earlier one and of that result's appendix.

    However the save is interrupted, the folder opens as the earlier result or as this one. Files
    that nmaplug did not write, or that have been changed since, are never removed.

    Args:
        kept_input: The content of the source of a result from `with_kept_input`.
    """
    folder = Path(folder)
    earlier_manifest(folder)
    with locked(folder):
        earlier, forms = earlier_manifest(folder) or {}, Forms(result, folder)

        def outdates(name: str) -> bool:
            is_other = earlier.get("identity") != manifest["identity"]
            is_its_own = OF_APPENDIX.fullmatch(name) or is_outdated_input(name, result)
            return bool(
                OF_RESULT.fullmatch(name) or forms.is_spare(name) or (is_other and is_its_own)
            )

        def put(name: str, content: bytes) -> None:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)

        with publishing(folder, outdates) as draft:
            manifest = _write(result, put)
            put(MANIFEST, sealed(manifest))
            forms.write(put)
            if kept_input is not None:
                put(source_of(result).name, kept_input)
    return folder


def earlier_manifest(folder: Path) -> Manifest | None:
    """That of the result in a folder, if any. A manifest of something else is refused."""
    try:
        manifest = parsed(current(folder, MANIFEST))
    except (FileNotFoundError, NotADirectoryError):
        return None
    if manifest is None:
        raise InputError(f"{folder} holds a {MANIFEST} that is not nmaplug's. Use another folder.")
    return manifest


def identity_of(result: Saveable) -> bytes:
    """What tells a result from any other. It never changes once the result has been saved."""
    return result.identity or base64.b64decode(_write(result, lambda *_: None)["identity"])


def _write(result: Saveable, put: Callable[[str, bytes], None]) -> Manifest:
    """`put` each of a result's files by its path, but for the manifest, which is returned."""
    files: dict[str, dict[str, Any]] = {}
    contents: list[str] = []

    def put_table(name: str, table: Any) -> str:
        if isinstance(table, pd.DataFrame):
            path, (content, columns) = f"tables/{name}.csv", write_table(table)
            files[path] = {"sha256": sha256(content), "columns": columns}
        else:
            np.save(buffer := io.BytesIO(), table, allow_pickle=False)
            path, content = f"arrays/{name}.npy", buffer.getvalue()
            files[path] = {"sha256": sha256(content)}
        put(path, content)
        contents.append(files[path]["sha256"])
        return path

    def put_analysis(folder: str, analysis: Network | AccuracyFit) -> str:
        manifest = _write(analysis, lambda name, content: put(f"{folder}/{name}", content))
        put(path := f"{folder}/{MANIFEST}", content := sealed(manifest))
        files[path] = {"sha256": sha256(content)}
        contents.append(manifest["identity"])
        return folder

    if isinstance(result, Review):
        record = _review_record(result, put_analysis)
        if result.together:
            record["result"][TOGETHER.kind] = _part_record(result.together, TOGETHER, put_table)
        tables = {name: getattr(result, name) for name in REVIEW_TABLES}
        tables["analyses"] = result.analyses.assign(folder=pd.array(folders_of(result), "str"))
        for name, table in tables.items():
            put_table(name, table)
    else:
        record = _record(result, put_table)
    # The input of a review is its file, where a comment can change and leave the result as it is.
    own = digest(record | {"input": None}, contents, result.versions)
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **record,
        "notes": plain(result.notes),
        "versions": result.versions,
        "summary": str(result),
        "files": files,
        "identity": base64.b64encode(result.identity or bytes.fromhex(own)).decode(),
    }


def _record(result: Network | AccuracyFit, put: Callable[[str, Any], str]) -> Manifest:
    """`put` takes each table with its name, and returns what stands for it in the record."""
    kind = KINDS[kind_of(result)]
    parts = {name: plain(getattr(result, name)) for name in kind.headline}
    for attribute, layout in kind.parts.items():
        if (part := getattr(result, attribute)) is not None:
            parts[layout.kind] = _part_record(part, layout, put)
    return {
        "kind": kind_of(result),
        "input": plain(getattr(result, next(iter(kind.parts))).source),
        "settings": plain(result.settings.values()),
        "seed": result.settings.seed,
        "result": parts,
    }


def _part_record(part: Any, layout: Layout, put: Callable[[str, Any], str]) -> Manifest:
    basis = part.source.sha256 if hasattr(part, "source") else part.basis
    tables = {name: getattr(part, name) for name in layout.files}
    return (
        {"version": layout.version, "basis": basis}
        | {name: plain(getattr(part, name)) for name in layout.attributes}
        | {n: put(layout.files[n], table) for n, table in tables.items() if table is not None}
    )


def _review_record(review: Review, put: Callable[[str, Network | AccuracyFit], str]) -> Manifest:
    folders, questions = iter(folders_of(review)), []
    for question in review.questions:
        analyses = [
            {"name": a.name, "changes": list(a.changes), "obstacle": a.obstacle}
            | {"folder": put(folder, a.result) if folder and a.result else None}
            for a, folder in zip(question.analyses, folders, strict=False)
        ]
        questions.append({"name": question.name, "analyses": analyses})
    values = {"title": review.title, "authors": list(review.authors)}
    return {
        "kind": "review",
        "input": plain(review.source),
        "result": values | {"questions": questions},
    }


def folders_of(review: Review) -> list[str | None]:
    """Where each analysis of a review is saved, in turn. One with no result has no folder."""
    return [
        f"analyses/{_slug(k, question.name)}/{_slug(j, analysis.name) if j else 'main'}"
        if analysis.result is not None
        else None
        for k, question in enumerate(review.questions, 1)
        for j, analysis in enumerate(question.analyses)
    ]


def _slug(number: int, name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join([str(number), *re.findall(r"[a-z0-9]+", letters)])[:40].rstrip("-")
