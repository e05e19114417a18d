"""The options that the R package hands over as JSON: the user's, and those that its data imply."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin

import click
from click.core import ParameterSource

from nmaplug.core.errors import InputError
from nmaplug.spec.base import Option, checked, unknown
from nmaplug.spec.words import value_of


def options_in(path: Path, options: Mapping[str, Option]) -> dict[str, Any]:
    """The options in a JSON object, as R writes it. A key is a keyword, or a flag's name."""
    context = click.get_current_context()
    keys = _keys_of(context.command)
    spelt = {
        name: flag
        for flag, (parameter, _) in keys.items()
        if context.get_parameter_source(name := str(parameter.name)) is ParameterSource.COMMANDLINE
    }
    values, faults = {}, []
    for key, value in _entries_in(path):
        if key not in keys:
            faults.append(unknown("option", key, keys))
            continue
        if value is None:
            continue
        parameter, negates = keys[key]
        name = str(parameter.name)
        if name in spelt:
            both = f', also as "{spelt[name]}"' * (spelt[name] != key)
            faults.append(f'The option "{key}" is given twice{both}.')
        spelt[name] = key
        try:
            if name not in options:
                words = ",".join(map(str, _listed(value)))
                values[name] = parameter.type_cast_value(context, words)
            else:
                value = options[name].checked(_shaped(options[name], value))
                values[name] = not value if negates else value
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError(*faults)
    return values


def _keys_of(command: click.Command) -> dict[str, tuple[click.Parameter, bool]]:
    """Each spelling of each option, and whether it negates, as `no_robustness` does."""
    return {
        word.removeprefix("--").replace("-", "_"): (parameter, word in parameter.secondary_opts)
        for parameter in command.params
        if isinstance(parameter, click.Option) and not parameter.hidden
        for word in (str(parameter.name), *parameter.opts, *parameter.secondary_opts)
        if len(word) > 2 or not word.startswith("-")
    }


def _entries_in(path: Path) -> tuple[tuple[str, Any], ...]:
    """Objects become tuples of pairs, since a dictionary would hide a repeated key."""
    with suppress(ValueError):
        if isinstance(entries := json.loads(path.read_bytes(), object_pairs_hook=tuple), tuple):
            return entries
    raise InputError(f"{path} does not hold a JSON object.")


def _listed(value: Any) -> list[Any]:
    """The elements of an R vector, without any names."""
    if isinstance(value, tuple):
        return [item for _, item in value]
    return value if isinstance(value, list) else [value]


def _shaped(option: Option, value: Any) -> Any:
    """In R a value is a vector of one, and any vector may have names. Only a table uses them."""

    def unnamed(vector: Any) -> Any:
        items = _listed(vector)
        return items[0] if len(items) == 1 else items

    if not any(get_origin(kind) is dict for kind in option.shapes):
        return unnamed(value)
    if not isinstance(value, tuple):  # as on the command line: "events=r"
        words = list(map(str, _listed(value)))
        return value_of(option, words) if "=" in option.metavar else value
    table: dict[str, Any] = {}
    for key, item in value:
        if not key:
            raise InputError(f"Name every element of {option.name}.")
        if table.setdefault(key, unnamed(item)) != unnamed(item):
            raise InputError(f"{option.name} is given twice for {key}.")
    return table


def with_defaults(
    values: dict[str, Any], defaults: dict[str, Any], options: Mapping[str, Option]
) -> dict[str, Any]:
    """Add what R knows about its data, wherever that applies and the user has not spoken."""
    from nmaplug.readers.cells import label_key
    from nmaplug.readers.names import checked_roles
    from nmaplug.readers.studies import OF_STUDIES

    columns = defaults.pop("columns", None) or {}
    own_columns = checked_roles(values.get("columns", {}))
    if own_columns.keys() - set(OF_STUDIES):  # The user's outcome must not compete with R's.
        columns = {role: name for role, name in columns.items() if role in OF_STUDIES or not name}

    levels, own_levels = defaults.pop("levels", None) or {}, values.get("levels", {})
    unordered = set(map(label_key, values.get("by", ()))) - set(map(label_key, own_levels))
    levels = {name: order for name, order in levels.items() if label_key(name) in unordered}

    tables = {"columns": columns | own_columns, "levels": levels | own_levels}
    merged = defaults | values | {name: table for name, table in tables.items() if table}
    return checked({name: value for name, value in merged.items() if name in options}, options)
