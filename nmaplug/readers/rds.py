"""R's `.rds` and `.rda` files as plain values. They are only parsed, so nothing in them is run."""

import bz2
import gzip
import io
import lzma
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO, Any

import numpy as np
import pandas as pd
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType, parse_data

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.limits import LIMITS

PACKINGS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
SERIALISED = (b"X\n", b"A\n", b"A\r\n", b"B\n")
WORKSPACE = re.compile(rb"RD[XAB][23]\r?\n")
"""What `save()` writes before a list of its objects."""
NUMBERS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)
TEXT_MARKS = (b"\0\4\0\x09", b"\0\0\x80\x09", b"\0\0\0\x09\xff\xff\xff\xff")
"""What begins a piece of ASCII, UTF-8 or missing text. Each takes far longer than a number."""
MOST_TEXTS = 2_000_000


@dataclass(frozen=True, eq=False)
class RValue:
    """An R object. `encoding` is that of the session which saved it."""

    parsed: RObject
    encoding: str

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        return self._tagged(self.parsed.attributes)

    @property
    def classes(self) -> list[str]:
        return list(self.attributes["class"].vector or ()) if "class" in self.attributes else []

    @property
    def is_matrix(self) -> bool:
        return "dim" in self.attributes and len(self.attributes["dim"].vector or ()) > 1

    @cached_property
    def parts(self) -> dict[str, "RValue"]:
        """The named elements of a list, or the named arguments of a call."""
        if self.parsed.info.type is not RObjectType.VEC or "names" not in self.attributes:
            return self._tagged(self.parsed)
        names = self.attributes["names"].vector or ()
        return dict(zip(names, map(self._inner, self.parsed.value), strict=False))

    @property
    def vector(self) -> list[Any] | None:
        """Text, with None for NA, or floats. A matrix runs by column. None for anything else."""
        kind, values = self.parsed.info.type, self.parsed.value
        if kind is RObjectType.STR:
            return list(map(self._text, values))
        if kind not in NUMBERS:
            return None
        return list(np.ma.filled(np.ma.array(values, np.float64), np.nan).tolist())

    def frame(self, rows: int) -> pd.DataFrame:
        """Those columns of a data frame that are plain vectors of this length."""
        vectors = ((name, part, part.vector) for name, part in self.parts.items())
        return pd.DataFrame(
            {name: part._column(v) for name, part, v in vectors if v and len(v) == rows}
        )

    def _column(self, values: list[Any]) -> Any:
        if "factor" in self.classes:
            labels = dict(enumerate(self.attributes["levels"].vector or (), 1))
            levels = [label for label in dict.fromkeys(labels.values()) if label is not None]
            return pd.Categorical(list(map(labels.get, values)), levels, "ordered" in self.classes)
        if self.parsed.info.type is RObjectType.LGL:
            return pd.Series(list(map({0: False, 1: True}.get, values)), dtype=object)
        if "Date" in self.classes or "POSIXct" in self.classes:
            unit: Any = "D" if "Date" in self.classes else "s"
            return pd.to_datetime(values, unit=unit, errors="coerce")
        return values

    def _inner(self, parsed: RObject) -> "RValue":
        return RValue(parsed.referenced_object or parsed, self.encoding)

    def _tagged(self, node: RObject | None) -> dict[str, "RValue"]:
        found = {}
        while node and node.info.type in (RObjectType.LIST, RObjectType.LANG):
            tag, (head, node) = node.tag, node.value
            if tag:
                found[str(self._text(self._inner(tag).parsed.value))] = self._inner(head)
        return found

    def _text(self, piece: RObject) -> str | None:
        if piece.value is None:
            return None
        own = "latin-1" if piece.info.gp & CharFlags.LATIN1 else self.encoding
        if not piece.info.gp & CharFlags.UTF8:
            with suppress(LookupError, UnicodeDecodeError):
                return str(piece.value, own)
        return str(piece.value, "utf-8", "replace")


def read_rds(content: bytes, name: str, remedy: str) -> RValue:
    """Parse the bytes of a file. `remedy` is for one that is too large, or holds too much else."""
    try:
        content = _unpacked(content)
        if opening := WORKSPACE.match(content):
            content = content[opening.end() :]
        if content.startswith(SERIALISED):
            constructors = {kind: partial(_expanded, kind) for kind in DEFAULT_ALTREP_MAP}
            with warnings.catch_warnings(action="ignore"):
                found = parse_data(content, altrep_constructor_dict=constructors, extension=".rds")
            return RValue(found.object, found.extra.encoding or "utf-8")
        fault = (
            "This is not a file from R's saveRDS() or save(). If it is a packed table, unpack it."
        )
    except _TooLargeError as error:
        fault = f"More than {error}, which is the limit. {remedy}"
    except Exception as error:  # On damaged bytes, the unpackers and the parser fail in many ways.
        fault = (
            "The file is damaged, or holds something that cannot be read, such as R code "
            f"({type(error).__name__}: {str(error)[:100]}). {remedy}"
        )
    raise InputError(Problem(fault, name))


class _TooLargeError(Exception):
    pass


def _require_within(what: str, count: float) -> None:
    if count > (most := LIMITS.get(what, MOST_TEXTS)):
        raise _TooLargeError(f"{most:,} {what}")


def _unpacked(content: bytes) -> bytes:
    for start, unpacking in PACKINGS.items():
        if content.startswith(start):
            content = unpacking(io.BytesIO(content)).read(LIMITS["MB when unpacked"] * 10**6 + 1)
            break
    _require_within("MB when unpacked", len(content) / 1e6)
    _require_within("pieces of text", sum(map(content.count, TEXT_MARKS)))
    return content


def _expanded(kind: bytes, state: RObject) -> Any:
    """R saves 1:n as its length and start, and the result of as.character() as the numbers."""
    if kind.startswith(b"compact"):
        _require_within("cells", state.value[0])
    if kind != b"deferred_string":
        return DEFAULT_ALTREP_MAP[kind](state)
    numbers = state.value[0].value
    _require_within("pieces of text", len(numbers))
    is_missing = np.ma.filled(numbers != numbers, True)
    state.value[0].value = np.where(is_missing, 0, np.ma.getdata(numbers))
    info, pieces = DEFAULT_ALTREP_MAP[kind](state)
    for position in np.flatnonzero(is_missing):
        pieces[position].value = None
    return info, pieces
