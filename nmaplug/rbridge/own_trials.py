"""The trials behind a user's own fit: the comparisons that it used, with their covariates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from nmaplug.core.errors import InputError, listing
from nmaplug.core.result import Note, Source
from nmaplug.core.trials import Trials
from nmaplug.data.trials import trials_of
from nmaplug.rbridge.fields import Fields
from nmaplug.readers.cells import cell_of, label_of
from nmaplug.readers.loading import load_table
from nmaplug.readers.names import NAMES, OF_PAIRWISE
from nmaplug.readers.pairwise import by_pairs
from nmaplug.readers.rds import RValue
from nmaplug.readers.studies import OF_STUDIES
from nmaplug.readers.trials import trial_rows
from nmaplug.spec.options import TrialReading

KEYS = ["studlab", "treat1", "treat2"]
ARMS = {"events": "event", "n": "n", "mean": "mean", "sd": "sd", "time": "time"}
"""The roles of arms' results, and the stems of netmeta's names for them."""


def trials_behind(
    fields: Fields, data: RValue | None, reading: TrialReading, source: Source
) -> Trials:
    """No column of the `data` is a result: those come from the fit's own fields."""
    # netmetabin turns a pair's arms round without its effect, so there effects come from the arms.
    from_arms = "netmetabin" in fields["class"]
    arms = {role: stem for role, stem in ARMS.items() if _has_arms(fields, stem)}
    names = [*KEYS, "TE", "seTE", *(stem + arm for stem in arms.values() for arm in "12")]
    own = pd.DataFrame({n: np.nan if from_arms and "TE" in n else fields[n] for n in names})
    given = _given_rows(data)
    table = load_table(own.join(_beside(own, given)), {}, None, None)

    used = {"treatment", *arms, *OF_STUDIES, *(() if from_arms else ("effect", "effect_se"))}
    columns = {role: "" for role in NAMES if role not in used and role != "treatment2"}
    columns["study"] = "studlab"
    if not from_arms:
        columns |= {"effect": "TE", "effect_se": "seTE"}
    reading = reading.replace(columns=columns)
    try:
        trials = trials_of(trial_rows(by_pairs(table, False), reading), reading, as_given=True)
    except InputError as error:
        raise InputError(*(replace(p, source=source.name) for p in error.problems)) from None
    _, *notes = trials.notes  # The first names the columns.
    return replace(trials, source=source, notes=(*_exclusions(own, given), *notes))


def _has_arms(fields: Fields, stem: str) -> bool:
    values = [fields.get(stem + arm) or () for arm in "12"]
    return all(len(v) == len(fields["studlab"]) and any(map(pd.notna, v)) for v in values)


def _given_rows(data: RValue | None) -> pd.DataFrame | None:
    """The data that the fit kept, where netmeta's own columns begin with a dot."""
    if data is None or any(f".{key}" not in data.parts for key in KEYS):
        return None
    return data.frame(len(data.parts[".studlab"].vector or ()))


def _pairs(rows: pd.DataFrame, prefix: str = "") -> list[tuple[str, ...]]:
    labels = ([label_of(cell_of(value)) for value in rows[prefix + key]] for key in KEYS)
    return [(study, *sorted(pair)) for study, *pair in zip(*labels, strict=True)]


def _is_in_subset(given: pd.DataFrame) -> list[bool]:
    return list(given[".subset"].eq(True)) if ".subset" in given else [True] * len(given)


def _beside(own: pd.DataFrame, given: pd.DataFrame | None) -> pd.DataFrame:
    """The user's other columns, for each comparison that was used."""
    # netmetabin(method = "Inverse") keeps its working columns in place of the user's.
    if given is None or {"non.event1", "design"} <= set(given):
        return own[[]]
    rows = zip(_pairs(given, "."), _is_in_subset(given), strict=True)
    position = {pair: k for k, (pair, is_in) in enumerate(rows) if is_in}
    given = given.reindex(list(map(position.get, _pairs(own)))).reset_index(drop=True)

    def is_netmetas(name: str) -> bool:
        """As are TE, and treat1.long beside treat1. Those that end in ".orig" are the user's."""
        stem, _, end = name.partition(".")
        return not stem or bool(OF_PAIRWISE.fullmatch(stem) and end != "orig")

    def is_copy(name: str) -> bool:
        sizes = given[name].abs() if given[name].dtype == float else given[name]
        return any(sizes.equals(own[field].abs()) for field in ("TE", "seTE"))

    # netmeta may have turned a pair round, and only the user's own labels say whose arm is whose.
    labels = {f"treat.orig{arm}": given[f"treat{arm}"] for arm in "12" if f"treat{arm}" in given}
    return given[[n for n in given.columns if not (is_netmetas(n) or is_copy(n))]].assign(**labels)


def _exclusions(own: pd.DataFrame, given: pd.DataFrame | None) -> Iterator[Note]:
    if given is None:
        text = "The fit did not keep its data, so any comparisons that it left out are not known."
        yield Note("caution", text)
        return
    used, studies = set(_pairs(own)), {pair[0] for pair in _pairs(own)}
    rows = list(zip(_pairs(given, "."), _is_in_subset(given), strict=True))
    reasons = {False: "by its subset", True: "as they give its method no estimate"}
    for was_in, reason in reasons.items():
        gone = {
            f"{pair[0]} ({pair[1]} v {pair[2]})" if pair[0] in studies else pair[0]: None
            for pair, is_in in rows
            if is_in == was_in and pair not in used
        }
        if gone:
            yield Note("excluded", f"Left out of the netmeta fit, {reason}: {listing(gone)}.")
