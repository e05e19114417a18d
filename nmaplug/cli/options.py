"""The flags of a command, from the declarations of `spec.options`."""

import functools
import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeAlias, get_origin

import click

from nmaplug.core.errors import InputError
from nmaplug.spec.base import Option, Settings, checked, options_of, unknown
from nmaplug.spec.words import value_of

Command: TypeAlias = Callable[..., None]

FILE = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


def with_options(
    *groups: type[Settings], only: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the groups' flags. It receives `values`: those that were given, checked."""
    options = {n: option for n, option in options_of(*groups).items() if not only or n in only}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(options_file: Path | None, **arguments: Any) -> None:
            given = {name: _given(option, arguments.pop(name)) for name, option in options.items()}
            if options_file:
                _add_from(options_file, given, arguments)
            command(values=checked(given, options), **arguments)

        decorated: Command = click.option(
            "--options-file", type=click.Path(dir_okay=False, path_type=Path), hidden=True
        )(gathered)
        for option in reversed(options.values()):
            decorated = _flag(option)(decorated)
        return decorated

    return decorate


def _is_repeatable(option: Option) -> bool:
    return any(
        get_origin(kind) is dict or ... in getattr(kind, "__args__", ()) for kind in option.shapes
    )


def _flag(option: Option) -> Callable[[Command], Command]:
    flag, text, default = f"--{option.flag}", option.help, option.default
    if isinstance(default, bool):
        flags = f"{flag}/--no-{option.flag}" if default else flag
        text += "  [default: on]" * default
        return click.option(flags, option.name, is_flag=True, default=None, help=text)
    if option.choices and option.metavar:
        text += f" One of {', '.join(option.choices)}."
    if _is_repeatable(option) and not option.metavar.startswith("A,B"):
        text += " Repeatable."
    if default not in (None, (), {}):
        shown = ", ".join(map("{:g}".format, default)) if isinstance(default, tuple) else default
        text += f"  [default: {shown}]"
    usual = "|".join(option.choices) or ("TEXT" if str in option.shapes else "NUMBER")
    return click.option(
        flag,
        option.name,
        metavar=option.metavar or usual,
        nargs=len(option.metavar.split()) or 1,
        multiple=_is_repeatable(option),
        help=text,
    )


def _given(option: Option, words: Any) -> Any:
    if not _is_repeatable(option):
        return words
    return value_of(option, words) if words else None


def _add_from(path: Path, given: dict[str, Any], arguments: dict[str, Any]) -> None:
    """Take options from a JSON object, as R writes it. A key is a keyword, or a flag's name."""
    context = click.get_current_context()
    by_key: dict[str, tuple[click.Parameter, bool]] = {}
    for parameter in context.command.params:
        if isinstance(parameter, click.Option) and not parameter.hidden:
            names = dict.fromkeys((str(parameter.name), *parameter.opts), False)
            names |= dict.fromkeys(parameter.secondary_opts, True)
            for name, negates in names.items():
                by_key[name.lstrip("-").replace("-", "_")] = parameter, negates
    values = json.loads(path.read_bytes())
    if strangers := [key for key in values if key not in by_key]:
        raise InputError(*(unknown("option", key, by_key) for key in strangers))
    for key, value in values.items():
        parameter, negates = by_key[key]
        if value is None:
            continue
        if parameter.name in given:
            given[str(parameter.name)] = not value if negates else value
        else:
            word = ",".join(value) if isinstance(value, list) else value
            arguments[str(parameter.name)] = parameter.type_cast_value(context, word)
