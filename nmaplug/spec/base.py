"""How an option is declared, and how a user's value for it is checked."""

import inspect
import math
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Self, TypeAlias, TypeVar, get_args, get_origin

import msgspec

from nmaplug.core.errors import InputError, listing

Names: TypeAlias = tuple[str, ...]
Function = TypeVar("Function", bound=Callable[..., Any])

KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


@dataclass(frozen=True)
class Option:
    """What a field of `Settings` is annotated with. Its name, type and default are the field's.

    Attributes:
        metavar: How the command line writes a value. "A,B" separates a list by commas, and
            "KEY=VALUE" or "KEY VALUE" gives one entry of a table.
        flag: The command line's name for it, if that is not the keyword with "-" for "_".
        choices: The words that it takes, in any letter case.
        within: The least and the greatest number that it takes.
    """

    help: str
    metavar: str = ""
    flag: str = ""
    choices: tuple[str, ...] = ()
    within: tuple[float, float] = (-math.inf, math.inf)
    name: str = ""
    attribute: str = ""
    type: Any = None
    default: Any = None

    @property
    def shapes(self) -> tuple[Any, ...]:
        """The types that a value may have."""
        kinds = get_args(self.type) if isinstance(self.type, UnionType) else (self.type,)
        return tuple(kind for kind in kinds if kind is not NoneType)

    def typed(self, value: Any) -> Any:
        """A value in the declared type. A lone name is a list of one, and a code is a name."""
        kind = self._shape_of(value)
        return msgspec.convert(self._tidied(value, kind), kind, strict=False)

    def checked(self, value: Any) -> Any:
        kind = self._shape_of(value)
        try:
            typed = self.typed(value)
            wrong = [item for item in _items(typed) if not self._allows(item)]
        except msgspec.ValidationError:
            wrong = [value]
        else:
            if not wrong:
                return typed
            kind = type(wrong[0])
        meaning = "" if self.choices else f" {self.help}"
        raise InputError(f"{self.name} must be {self._described(kind)}, not {wrong[0]!r}.{meaning}")

    def _shape_of(self, value: Any) -> Any:
        is_table = isinstance(value, Mapping)
        return next((k for k in self.shapes if (get_origin(k) is dict) == is_table), self.shapes[0])

    def _tidied(self, value: Any, kind: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, Mapping):
            inner = get_args(kind)[1] if get_origin(kind) is dict else None
            return {str(k): self._tidied("" if v is None else v, inner) for k, v in value.items()}
        if get_origin(kind) is tuple:
            is_lone = isinstance(value, str) or not isinstance(value, Iterable)
            return [self._tidied(v, get_args(kind)[0]) for v in ([value] if is_lone else value)]
        if (
            kind is str
            and isinstance(value, str | int | float | PathLike)
            and type(value) is not bool
        ):
            spellings = {choice.casefold(): choice for choice in self.choices}
            return spellings.get(str(value).strip().casefold(), str(value))
        return value

    def _allows(self, item: Any) -> bool:
        if isinstance(item, str):
            return not self.choices or item in self.choices
        return bool(abs(item) < math.inf and self.within[0] <= item <= self.within[1])

    def _described(self, kind: Any) -> str:
        parts = get_args(kind)
        if get_origin(kind) is dict:
            return f"a table or dictionary from names to {self._described(parts[1])}"
        if get_origin(kind) is tuple:
            count = "a list" if parts[-1] is ... else "two values"
            return f"{count}, each {self._described(parts[0])}"
        least, most = self.within
        if math.isfinite(most):
            return f"{KINDS[kind].replace('finite ', '')} from {least:,.10g} to {most:,.10g}"
        if math.isfinite(least):
            return f"{KINDS[kind]}, {least:,.10g} or more"
        return listing(self.choices, "or") or KINDS[kind]


DEFAULT_SEED = 20240613
SEED = Option("The seed of every simulation.", within=(0, math.inf))


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict | tuple):
        parts = value.values() if isinstance(value, dict) else value
        return [item for part in parts for item in _items(part)]
    return [value]


class Settings(msgspec.Struct, frozen=True):
    """A group of options. Each field is `name: Annotated[type, Option(...)] = default`."""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """From a user's values, which are checked."""
        return cls.of(checked(given, options_of(cls)))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From checked or stored values. Those of other groups are passed over."""
        own = ((option, values.get(name)) for name, option in options_of(cls).items())
        return cls(**{o.attribute: o.typed(value) for o, value in own if value is not None})

    def values(self) -> dict[str, Any]:
        """Every value, by its keyword."""
        return {name: getattr(self, o.attribute) for name, o in options_of(type(self)).items()}

    def chosen(self) -> dict[str, Any]:
        """The values that are not at their defaults."""
        options = options_of(type(self))
        return {name: v for name, v in self.values().items() if v != options[name].default}

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)


@cache
def options_of(*groups: type[Settings]) -> Mapping[str, Option]:
    """The options of some groups, by keyword."""
    options = {}
    for group in groups:
        for field in msgspec.structs.fields(group):
            kind, option = get_args(field.type)
            options[field.encode_name] = replace(
                option,
                name=field.encode_name,
                attribute=field.name,
                type=kind,
                default=getattr(group(), field.name),
                flag=option.flag or field.encode_name.replace("_", "-"),
            )
    return options


def checked(given: Mapping[str, Any], options: Mapping[str, Option]) -> dict[str, Any]:
    """The values in their declared types. None is no value. All faults are raised together."""
    values, faults = {}, []
    for name, value in given.items():
        if name not in options:
            faults.append(unknown("option", name, options))
        elif value is not None:
            try:
                values[name] = options[name].checked(value)
            except InputError as error:
                faults.append(str(error))
    if faults:
        raise InputError(*faults)
    return values


def unknown(what: str, name: str, known: Collection[str]) -> str:
    """The message for a name that is not `known`, with the nearest that is."""
    spellings = {word.casefold(): word for word in known}
    close = get_close_matches(name.casefold(), spellings, n=1)
    advice = f'Did you mean "{spellings[close[0]]}"?' if close else f"Choose from {listing(known)}."
    return f'There is no {what} "{name}". {advice}'


def takes(group: type[Settings], *, but: Collection[str] = ()) -> Callable[[Function], Function]:
    """Show a group's options in the signature and docstring of a function with `**options`."""

    def described(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        options = [o for name, o in options_of(group).items() if name not in but]
        keywords = [
            inspect.Parameter(o.name, inspect.Parameter.KEYWORD_ONLY, default=o.default)
            for o in options
            if o.name not in signature.parameters
        ]
        function.__dict__["__signature__"] = signature.replace(parameters=[*own, *keywords])
        entries = (
            textwrap.fill(_entry(o), 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for o in options
        )
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *entries])
        return function

    return described


def _entry(option: Option) -> str:
    choices = f" One of {listing(map(repr, option.choices), 'or')}." if option.choices else ""
    return f"{option.name}: {option.help}{choices}"
