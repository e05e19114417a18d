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
from nmaplug.store.layout import KINDS, REVIEW_TABLES, kind_of
from nmaplug.store.manifest import FORMAT, FORMAT_VERSION, MANIFEST, Manifest, parsed, plain, sealed
from nmaplug.store.publish import current, locked, publishing, sha256
from nmaplug.store.tables import write_table

Saveable: TypeAlias = Network | AccuracyFit | Review

OF_RESULT = re.compile(r"(tables|arrays)/[^/]+|analyses/.+")
OF_APPENDIX = re.compile(r"figures/[^/]+|appendix\..+")


def save(result: Saveable, folder: str | PathLike[str]) -> Path:
    """Save a result, in place of any earlier one and of that result's appendix.

    However the save is interrupted, the folder opens as the earlier result or as this one. Files
    that nmaplug did not write, or that have been changed since, are never removed.
    """
    folder, identity = Path(folder), identity_of(result)
    earlier_manifest(folder)
    with locked(folder):
        is_same = (earlier_manifest(folder) or {}).get("identity") == _as_text(identity)

        def outdates(name: str) -> bool:
            return bool(OF_RESULT.fullmatch(name) or (OF_APPENDIX.fullmatch(name) and not is_same))

        with publishing(folder, outdates) as draft:
            _write(result, draft, identity)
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
    if result.identity is not None:
        return result.identity
    if isinstance(result, Review):
        record = _review_record(result, lambda _, analysis: identity_of(analysis).hex())
        del record["input"]  # a comment in the file changes no result
    else:
        record = _record(result, lambda _, table: digest(table))
    return bytes.fromhex(digest(record, result.versions))


def _write(result: Saveable, folder: Path, identity: bytes) -> bytes:
    """Write a result's files, and return its manifest."""
    files: dict[str, dict[str, Any]] = {}

    def put(path: str, content: bytes, **about: Any) -> str:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
        files[path] = {"sha256": sha256(content), **about}
        return path

    def put_table(name: str, table: Any) -> str:
        if isinstance(table, pd.DataFrame):
            content, columns = write_table(table)
            return put(f"tables/{name}.csv", content, columns=columns)
        np.save(buffer := io.BytesIO(), table, allow_pickle=False)
        return put(f"arrays/{name}.npy", buffer.getvalue())

    def put_analysis(path: str, analysis: Network | AccuracyFit) -> str:
        manifest = _write(analysis, folder / path, identity_of(analysis))
        files[f"{path}/{MANIFEST}"] = {"sha256": sha256(manifest)}
        return path

    if isinstance(result, Review):
        record = _review_record(result, put_analysis)
        tables = {name: getattr(result, name) for name in REVIEW_TABLES}
        tables["analyses"] = result.analyses.assign(folder=pd.array(folders_of(result), "str"))
        for name, table in tables.items():
            put_table(name, table)
    else:
        record = _record(result, put_table)
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, **record}
    manifest |= {"notes": plain(result.notes), "versions": result.versions, "summary": str(result)}
    content = sealed(manifest | {"files": files, "identity": _as_text(identity)})
    put(MANIFEST, content)
    return content


def _record(result: Network | AccuracyFit, put: Callable[[str, Any], str]) -> Manifest:
    """`put` takes each table with its name, and returns what stands for it in the record."""
    kind = KINDS[kind_of(result)]
    parts = {name: plain(getattr(result, name)) for name in kind.headline}
    for attribute, layout in kind.parts.items():
        if (part := getattr(result, attribute)) is not None:
            basis = part.source.sha256 if hasattr(part, "source") else part.basis
            tables = {name: getattr(part, name) for name in layout.files}
            parts[layout.kind] = (
                {"version": layout.version, "basis": basis}
                | {name: plain(getattr(part, name)) for name in layout.attributes}
                | {
                    n: put(layout.files[n], table)
                    for n, table in tables.items()
                    if table is not None
                }
            )
    return {
        "kind": kind_of(result),
        "input": plain(getattr(result, next(iter(kind.parts))).source),
        "settings": plain(result.settings.values()),
        "seed": result.settings.seed,
        "result": parts,
    }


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


def _as_text(identity: bytes) -> str:
    return base64.b64encode(identity).decode()
