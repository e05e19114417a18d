"""Putting a set of files into a folder, all or none, without losing any file of the user's.

Files are written to a draft directory, and one rename of that directory commits them. They then
move into place. If the process dies on the way, readers find them in the pending directory, and the
next writer finishes the move. A lock keeps writers apart.

A ledger in the folder holds the hash of each file that nmaplug wrote. A file that is not in the
ledger, or that no longer matches it, is the user's.
"""

import hashlib
import itertools
import json
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from nmaplug.core.errors import InputError, NmaplugWarning

LEDGER = ".nmaplug-files.json"
LOCK, DRAFT, PENDING = ".nmaplug.lock", ".nmaplug-draft", ".nmaplug-pending"
OUTDATED = ".nmaplug-outdated.json"
"""In the pending directory: the files that must leave the folder before any new one enters."""
DOCUMENTS = (".html", ".docx", ".pdf")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers out of a folder, which is created if need be. Blocks may be nested."""
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder.resolve() / LOCK, is_singleton=True))
        except OSError as error:
            raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from error
        _finish(folder)
        yield


@contextmanager
def writers_kept_out(folder: Path) -> Iterator[None]:
    """For a reader, who may have no right to take the lock. Nothing in the folder changes."""
    with ExitStack() as held:
        with suppress(OSError):
            held.enter_context(FileLock(folder.resolve() / LOCK, is_singleton=True))
        yield


@contextmanager
def publishing(folder: Path, outdates: Callable[[str], bool] = lambda _: False) -> Iterator[Path]:
    """Yield an empty directory, whose files move into `folder` if the block succeeds.

    Args:
        outdates: Says, from its relative path, whether a file that nmaplug wrote earlier is out
            of date now. Such a file is removed or, if the user has changed it, renamed.
    """
    with locked(folder):
        draft = folder / DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            _commit(folder, outdates)
        except OSError as error:
            if error.errno and not error.filename:  # A write to a full disk names no file.
                error.filename = str(folder.resolve())
            raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        try:
            _finish(folder)
        except (KeyboardInterrupt, SystemExit):
            _finish(folder)
            raise


def current(folder: Path, name: str) -> bytes:
    """The committed content of a file, wherever it is on its way into the folder."""
    for place in (folder / PENDING, folder, folder / PENDING):
        with suppress(FileNotFoundError):
            return (place / name).read_bytes()
    return (folder / name).read_bytes()


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def as_written(content: bytes, digest: str) -> bytes | None:
    """The content that has this hash, or None. A checkout may have changed its line ends."""
    if sha256(content) != digest:
        content = content.replace(b"\r\n", b"\n")
    return content if sha256(content) == digest else None


def is_users(folder: Path, name: str) -> bool:
    """Whether `folder/name` exists, and the user made it or has changed it."""
    return (folder / name).exists() and not _is_ours(folder / name, ledger_of(folder).get(name))


def ledger_of(folder: Path) -> dict[str, str]:
    """With the ledgers of any appendices that were rendered in the analyses of a review."""
    entries: dict[str, str] = {}
    for path in (*folder.glob(f"analyses/*/*/{LEDGER}"), folder / LEDGER):
        with suppress(OSError, ValueError, TypeError):
            place = path.parent.relative_to(folder)
            entries |= {
                (place / k).as_posix(): v for k, v in dict(json.loads(path.read_bytes())).items()
            }
    return entries


def _is_ours(path: Path, digest: str | None) -> bool:
    return bool(digest and path.is_file() and as_written(path.read_bytes(), digest) is not None)


def _files_in(directory: Path) -> list[str]:
    paths = (path for path in directory.rglob("*") if path.is_file())
    return sorted(path.relative_to(directory).as_posix() for path in paths)


def _commit(folder: Path, outdates: Callable[[str], bool]) -> None:
    draft, ledger = folder / DRAFT, ledger_of(folder)
    written = {name: sha256((draft / name).read_bytes()) for name in _files_in(draft)}
    outdated = {name for name in ledger if outdates(name)}
    # Quarto, run by hand on an outdated source, will have made documents that no ledger lists.
    stems = [name.removesuffix(".qmd") for name in outdated if name.endswith(".qmd")]
    outdated |= {stem + suffix for stem in stems for suffix in DOCUMENTS}
    leaving = {name: ledger.get(name) for name in sorted({*outdated, *written})}
    staying = {name: digest for name, digest in ledger.items() if name not in leaving}
    (draft / LEDGER).write_text(json.dumps(staying | written, indent=1), encoding="utf-8")
    (draft / OUTDATED).write_text(json.dumps(leaving), encoding="utf-8")
    draft.rename(folder / PENDING)


def _finish(folder: Path) -> None:
    """Move committed files into place. This can be cut short, and done again, at any point."""
    pending, root = folder / PENDING, folder.resolve()
    if not pending.exists():
        return
    kept = []
    if (pending / OUTDATED).exists():
        for name, digest in json.loads((pending / OUTDATED).read_bytes()).items():
            path = folder / name
            if not (path.exists() and path.parent.resolve().is_relative_to(root)):
                continue
            if _is_ours(path, digest):
                path.unlink()
                _remove_if_empty(path.parent, folder)
            elif path.suffix != ".qmd":  # An edited source says itself which results it is of.
                kept.append(_set_aside(path))
        (pending / OUTDATED).unlink()
    for name in sorted(_files_in(pending), key=LEDGER.__eq__):
        path = folder / name
        if name != LEDGER and path.exists():
            kept.append(_set_aside(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        (pending / name).replace(path)
    shutil.rmtree(pending)
    for message in kept:
        warnings.warn(message, NmaplugWarning, stacklevel=2)


def _remove_if_empty(directory: Path, folder: Path) -> None:
    with suppress(OSError):
        while directory != folder:
            directory.rmdir()
            directory = directory.parent


def _set_aside(path: Path) -> str:
    """Rename a file of the user's, and return the message that says so."""
    names = (path.with_stem(f"{path.stem}.kept-{k}") for k in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    return (
        f"{path} is out of date now. It was not as nmaplug wrote it, so it is kept as {kept.name}."
    )
