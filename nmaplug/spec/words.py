"""Options as users write them: the words of a command line, keywords, and keys of a review file."""

import csv
import io
import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, TypeAlias

from nmaplug.core.errors import InputError
from nmaplug.spec.base import Option, options_of
from nmaplug.spec.options import GROUPS

Interface: TypeAlias = Literal["Python", "command line", "R", "review file"]

_INTERFACE: ContextVar[Interface] = ContextVar("interface", default="Python")


def option_words(values: Mapping[str, Any]) -> list[str]:
    """The command-line words, unquoted, that give options these values."""
    options = options_of(*GROUPS)
    return [word for name, value in values.items() for word in _words(options[name], value)]


def _words(option: Option, value: Any) -> list[str]:
    flag = f"--{option.flag}"
    if isinstance(value, bool):
        return [] if value == option.default else [flag if value else f"--no-{option.flag}"]
    if value is None or (isinstance(value, dict | tuple | list) and not value):
        return []

    def word(part: Any) -> str:
        return _with_commas(part) if "," in option.metavar else str(part)

    uses: Sequence[Sequence[str]]
    if isinstance(value, dict):
        pairs = [(key, word(part)) for key, part in value.items()]
        uses = [("=".join(pair),) if "=" in option.metavar else pair for pair in pairs]
    elif isinstance(value, tuple | list) and "," not in option.metavar:
        uses = [tuple(map(str, value))] if " " in option.metavar else [(str(v),) for v in value]
    else:
        uses = [(word(value),)]
    return [text for use in uses for text in (flag, *use)]


def value_of(option: Option, uses: Sequence[Any]) -> Any:
    """The value of a repeatable option, from the words that followed each use of its flag."""

    def value(word: str) -> Any:
        return _split(word) if "," in option.metavar else word

    if " " in option.metavar:
        pairs = list(uses)
    elif option.metavar.startswith("["):
        pairs = [(use.rpartition("=")[0].strip(), use.rpartition("=")[2]) for use in uses]
    elif "=" in option.metavar:
        pairs = [use.split("=", 1) for use in uses]
        if wrong := [pair[0] for pair in pairs if len(pair) == 1]:
            raise InputError(f"Write --{option.flag} {option.metavar}, not {wrong[0]!r}.")
    else:
        return [name for use in uses for name in _split(use)] if "," in option.metavar else uses

    table: dict[str, Any] = {}
    for key, word in pairs:
        if table.setdefault(key, value(word)) != value(word):
            raise InputError(f"--{option.flag} is given twice{f' for {key}' if key else ''}.")
    if "" in table and len(table) > 1:
        raise InputError(f"Give --{option.flag} once for all, or once for each by name.")
    return table.get("", table)


def _with_commas(names: Iterable[str]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow(names)
    return line.getvalue()


def _split(word: str) -> list[str]:
    return [name for row in csv.reader(word.splitlines()) for name in row if name.strip()]


def toml(value: Any) -> str:
    """A value as a review file writes it."""
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml(key) for key in value)
        entries = (f"{key} = {toml(part)}" for key, part in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _in_r(value: Any) -> str:
    if isinstance(value, Mapping):
        keys = (k if re.fullmatch(r"[a-z]\w*", k, re.ASCII) else toml(k) for k in value)
        entries = (f"{k} = {_in_r(part)}" for k, part in zip(keys, value.values(), strict=True))
        return f"list({', '.join(entries)})"
    if isinstance(value, tuple | list):
        return _in_r(value[0]) if len(value) == 1 else f"c({', '.join(map(_in_r, value))})"
    return str(value).upper() if isinstance(value, bool) else toml(value)


def how(**values: Any) -> str:
    """How to give options through the interface in use, for a message."""
    interface = _INTERFACE.get()
    if interface == "command line":
        return shlex.join(option_words(values))
    if interface == "Python":
        return ", ".join(f"{name}={value!r}" for name, value in values.items())
    written = _in_r if interface == "R" else toml
    return ", ".join(f"{name} = {written(value)}" for name, value in values.items())


def which(command: str, function: str, section: str) -> str:
    """How to ask for a kind of analysis through the interface in use."""
    ways = {"command line": f"nmaplug {command}", "review file": section}
    return ways.get(_INTERFACE.get(), f"{function}()")


@contextmanager
def speaking(interface: Interface) -> Iterator[None]:
    """Within this, messages give their advice in the syntax of that interface."""
    token = _INTERFACE.set(interface)
    try:
        yield
    finally:
        _INTERFACE.reset(token)
