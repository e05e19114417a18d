"""The flags of a command, from the declarations of `spec.options`."""

import functools
import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeAlias, get_origin

import click

from nmaplug.cli.from_r import options_in, with_defaults
from nmaplug.spec.base import Option, Settings, checked, options_of
from nmaplug.spec.words import speaking, value_of

Command: TypeAlias = Callable[..., None]

FILE_PATH = click.Path(dir_okay=False, path_type=Path)
FILE = click.argument("file", type=FILE_PATH)


def with_options(
    *groups: type[Settings], only: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the groups' flags. It receives `values`: those that were given, checked."""
    options = {n: option for n, option in options_of(*groups).items() if not only or n in only}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathered(
            options_file: Path | None, defaults_file: Path | None, **arguments: Any
        ) -> None:
            given = {name: _given(option, arguments.pop(name)) for name, option in options.items()}
            for name, value in options_in(options_file, options).items() if options_file else ():
                (given if name in options else arguments)[name] = value
            values = checked(given, options)
            if defaults_file:
                values = with_defaults(values, json.loads(defaults_file.read_bytes()), options)
            with speaking("R" if options_file else "command line"):
                command(values=values, **arguments)

        decorated: Command = gathered
        for flag in ("--options-file", "--defaults-file"):
            decorated = click.option(flag, type=FILE_PATH, hidden=True)(decorated)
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
