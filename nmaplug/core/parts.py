"""A result is made of parts, each of which knows what it was computed from."""

import hashlib
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from nmaplug.core.errors import InputError
from nmaplug.core.result import Note, Summarised
from nmaplug.core.versions import software_versions

Value = TypeVar("Value")


def digest(*contents: object) -> str:
    """A hash of tables, arrays and plain values."""
    hashed = hashlib.sha256()
    for content in contents:
        if isinstance(content, pd.DataFrame):
            columns = {name: values.to_numpy() for name, values in content.items()}
            content = digest(list(columns), *columns.values())
        if isinstance(content, np.ndarray) and content.dtype == object:
            content = content.tolist()
        is_array = isinstance(content, np.ndarray)
        hashed.update(np.asarray(content).tobytes() if is_array else ascii(content).encode())
    return hashed.hexdigest()


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """Tables and values that are computed together. `store.layout` says how each is saved.

    Attributes:
        basis: The digest of what it was computed from. If it is empty, the first result that the
            part joins fills it in.
    """

    notes: tuple[Note, ...] = ()
    basis: str = field(default="", repr=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Summarised):
    """What can be saved and reported. It refuses a part that was computed from something else.

    Attributes:
        identity: For a result that was loaded, what tells it from others in an edited appendix.
    """

    versions: dict[str, str] = field(default_factory=software_versions)
    identity: bytes | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        for name, basis in self.bases().items():
            part = getattr(self, name)
            if part is not None and not part.basis:
                object.__setattr__(self, name, replace(part, basis=basis))
            elif part is not None and part.basis != basis:
                raise InputError(
                    f"This {name.replace('_', ' ')} comes from other data, another measure or "
                    "other settings than the rest of the result. Compute it from this result."
                )

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        """Kept, as a result is printed, saved, and printed again within its review."""
        return self._summary()

    def _summary(self) -> str:
        raise NotImplementedError

    def bases(self) -> dict[str, str]:
        """For each part, the digest of what it must have been computed from."""
        return {}

    @property
    def notes(self) -> tuple[Note, ...]:
        """Every note, from reading the data to the last part."""
        parts = (getattr(self, part.name) for part in fields(self))
        return tuple(note for part in parts for note in getattr(part, "notes", ()))


class Shortcut(Generic[Value]):
    """An attribute of a result that stands for the one of the same name in a part."""

    def __init__(self, part: str) -> None:
        self._part = part

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: Any, owner: type) -> Value:
        found: Any = self if result is None else getattr(getattr(result, self._part), self._name)
        return found  # type: ignore[no-any-return]
