"""The errors that nmaplug raises on purpose. Anything else is a bug."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

PROBLEMS_SHOWN = 200


@dataclass(frozen=True)
class Problem:
    """One fault in the input: where it is, what it is, and what to do about it.

    Attributes:
        option: The one at fault, if the fault is not in the data.
        cause: Problems of one column that share this are reported together.
        unit: What `line` counts: "line", or "row" in a data frame.
    """

    message: str
    source: str | None = None
    line: int | None = None
    column: str | None = None
    option: str | None = None
    cause: str | None = field(default=None, compare=False)
    unit: str = "line"

    def __str__(self) -> str:
        place = [
            self.source,
            None if self.line is None else f"{self.unit} {self.line}",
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

    @property
    def causes(self) -> tuple[Problem, ...]:
        """The first problem of each cause, which also gives the lines of the others."""
        groups: dict[object, list[Problem]] = {}
        for p in self.problems:
            groups.setdefault((p.source, p.column, p.cause) if p.cause else p, []).append(p)
        return tuple(map(_together, groups.values()))

    def __str__(self) -> str:
        causes = self.causes
        if len(causes) == 1:
            return str(causes[0])
        lines = [f"{len(causes)} problems:", *(f"  {p}" for p in causes[:PROBLEMS_SHOWN])]
        if len(causes) > PROBLEMS_SHOWN:
            lines.append(f"  ... and {len(causes) - PROBLEMS_SHOWN} more")
        return "\n".join(lines)


def _together(problems: list[Problem]) -> Problem:
    first = problems[0]
    lines = [str(line) for line in dict.fromkeys(p.line for p in problems) if line != first.line]
    if not lines:
        return first
    others = f"{first.unit}{'s' * (len(lines) > 1)} {listing(lines, most=PROBLEMS_SHOWN)}"
    return replace(first, message=f"{first.message} Likewise on {others}.")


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
