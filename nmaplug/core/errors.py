"""The errors that nmaplug raises on purpose. Anything else is a bug."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

PROBLEMS_SHOWN = 200


@dataclass(frozen=True)
class Problem:
    """One fault in the input: where it is, what it is, and what to do about it.

    `option` is the one at fault, if the fault is not in the data.
    """

    message: str
    source: str | None = None
    line: int | None = None
    column: str | None = None
    option: str | None = None

    def __str__(self) -> str:
        place = [
            self.source,
            None if self.line is None else f"line {self.line}",
            None if self.column is None else f'column "{self.column}"',
        ]
        where = ", ".join(part for part in place if part)
        return f"{where}: {self.message}" if where else self.message


class NmaplugError(Exception):
    """Base class. The message is complete and can be shown to a user as it is."""


class InputError(NmaplugError, ValueError):
    """The data or the options are at fault. `problems` lists every fault that was found."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)

    def __str__(self) -> str:
        count = len(self.problems)
        if count == 1:
            return str(self.problems[0])
        lines = [f"{count} problems:", *(f"  {p}" for p in self.problems[:PROBLEMS_SHOWN])]
        if count > PROBLEMS_SHOWN:
            lines.append(f"  ... and {count - PROBLEMS_SHOWN} more")
        return "\n".join(lines)


class NothingToPoolError(InputError):
    """The rows that are used are sound, but they are too few, or form no one network."""

    finding = ""
    """The same without its place and remedy, for a report."""


class DependencyError(NmaplugError):
    """A program or data set that this step needs is missing or failed."""


class RError(NmaplugError):
    """R stopped with an error."""


class NmaplugWarning(UserWarning):
    """Something that the user should know, though the work went on."""


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {listing(choices, 'or')}, not {value!r}.")


def listing(items: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """Join items as in a sentence: "A, B and C". Well past `most` items, count the rest."""
    words = list(items)
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"
