"""RevMan's analyses as one row a comparison, with the analysis as the `outcome`.

RevMan writes 0 in every cell that an analysis has no use for, and gives arms default labels.
"""

import re
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nmaplug.core.measures import MEASURES
from nmaplug.readers.cells import Cell, each, is_missing, label_of, readings_of
from nmaplug.readers.names import measure_in, name_key
from nmaplug.readers.table import Table

Columns: TypeAlias = "dict[str, pd.Series[Any]]"

ARMS = {"1": "Experimental", "2": "Control"}
NO_NAME = re.compile(r"(experimental|treatment|intervention|active)(group|arm)?|")
ZEROS = (0, "0", "0.0", "0,0")
SWAP = "Swap event and non-event"

NUMBERING = ["Comparison Number", "Outcome Number", "Subgroup Number"]
OF_VERSION_5 = {
    "Name": "Study",
    "Year of study": "Study year",
    "Effect Estimate": "Mean",
    "Effect Measure": "Effect measure",
    **{f"Group Label {k}": f"{arm} group label" for k, arm in ARMS.items()},
    **{
        f"{old} {k}": f"{arm} {new}"
        for k, arm in ARMS.items()
        for old, new in {"Events": "cases", "Mean": "mean", "SD": "SD", "Total": "N"}.items()
    },
}


def from_revman(table: Table) -> Table:
    """Any other table comes back as it is."""
    is_version_5 = {*NUMBERING[:2], "Name"} <= table.columns.keys()
    if not (is_version_5 or {"Analysis name", "Experimental N"} <= table.columns.keys()):
        return table
    given = pd.DataFrame(table.columns, dtype=object)
    given = _studies_of_version_5(given) if is_version_5 else given
    is_swapped = _cells(given, SWAP).map(label_of).str.lower().isin(["yes", "true"])
    labels, effects = _labels(given), _effects(given)
    is_reported = pd.DataFrame(effects, given.index).ne("").any(axis=1)
    columns = labels | _results(given, labels, is_reported, is_swapped) | effects
    kept = {n: own.to_numpy(object) for n, own in columns.items() if not all(map(is_missing, own))}
    notes = ['The table is RevMan\'s, and its analyses are the column "outcome".']
    notes += ["Events and non-events were swapped where RevMan swaps them."] * any(is_swapped)
    return replace(
        table,
        columns=kept,
        headings={name: name for name in kept},
        lines=[table.lines[row] for row in given.index],
        notes=[*table.notes, *notes],
    )


def _cells(given: pd.DataFrame, *names: str) -> "pd.Series[Any]":
    """For each row, the first of these columns that it fills."""
    cells = pd.Series("", given.index, dtype=object)
    for name in filter(given.__contains__, names):
        cells = cells.mask(cells == "", given[name])
    return cells


def _numbers(given: pd.DataFrame, name: str) -> "pd.Series[float]":
    readings = readings_of(_cells(given, name))
    mark = "comma" if readings.marks_shown == {"comma"} else "point"
    return pd.Series(readings.under(mark), given.index)


def _labels(given: pd.DataFrame) -> Columns:
    arms = {
        f"treatment{k}": _cells(given, f"{arm} intervention", f"{arm} group label")
        for k, arm in ARMS.items()
    }
    is_default = arms["treatment1"].map(lambda c: bool(NO_NAME.fullmatch(name_key(label_of(c)))))
    return {
        "study": _cells(given, "Study"),
        "year": _cells(given, "Study year"),
        "outcome": _cells(given, "Analysis name"),
        "analysis group": _cells(given, "Analysis group name", "Analysis group"),
        "subgroup": _cells(given, "Subgroup"),
    } | {role: names.mask(is_default, "") for role, names in arms.items()}


def _results(
    given: pd.DataFrame,
    labels: Columns,
    is_reported: "pd.Series[bool]",
    is_swapped: "pd.Series[bool]",
) -> Columns:
    """An analysis is of counts unless it has reported effects, or means."""
    analysis = [labels["analysis group"], labels["outcome"]]
    has_mean = ~_cells(given, "Experimental mean").isin(["", *ZEROS])
    has_mean |= _numbers(given, "Experimental SD") > 0
    of_means = has_mean.groupby(analysis).transform("any")
    of_counts = ~of_means & ~is_reported.groupby(analysis).transform("any")
    columns: Columns = {}
    for k, arm in ARMS.items():
        events, mean, sd, n = (_cells(given, f"{arm} {x}") for x in ("cases", "mean", "SD", "N"))
        others = _numbers(given, f"{arm} N") - _numbers(given, f"{arm} cases")
        events, is_given = events.mask(is_swapped & others.notna(), others), ~n.isin(ZEROS)
        columns |= {
            f"events{k}": events.where(is_given & of_counts, ""),
            f"mean{k}": mean.where(is_given & of_means, ""),
            f"sd{k}": sd.where(is_given & of_means & ~sd.isin(ZEROS), ""),
            f"n{k}": n.where(is_given, ""),
        }
    return columns


def _effects(given: pd.DataFrame) -> Columns:
    """Reported effects, in a pair of columns for each measure, as a file may hold several."""
    variance, error = (_numbers(given, n).where(lambda x: x > 0) for n in ("Variance", "GIV SE"))
    effect = _numbers(given, "GIV Mean").where(error.notna(), _numbers(given, "O-E") / variance)
    error = error.fillna(variance**-0.5).where(effect.notna())
    names = pd.Series(each(_column_for, _cells(given, "Effect measure")), given.index)
    # RevMan shows the ratio whose logarithm it holds. If it shows the same, the scale is in doubt.
    is_shown = (_numbers(given, "Mean") - effect).abs() < 1e-4
    names = names.mask(is_shown & names.str.startswith("log"), "effect")
    columns = {}
    for name in names[error.notna()].unique():
        is_own = (names == name) & error.notna()
        columns[name] = effect.astype(object).where(is_own, "")
        columns["se" if name == "effect" else f"se {name}"] = error.astype(object).where(is_own, "")
    return columns


def _column_for(measure: Cell) -> str:
    code = measure_in(re.sub(r"(?i)^peto", "", label_of(measure)))
    return "effect" if code is None else "log " * MEASURES[code].is_ratio + code


def _studies_of_version_5(given: pd.DataFrame) -> pd.DataFrame:
    """Its export heads each comparison, outcome and subgroup with a row of names and totals."""
    numbers = pd.DataFrame({name: _numbers(given, name) for name in NUMBERING}).fillna(0)
    keys, given = [numbers[name] for name in NUMBERING], given.rename(columns=OF_VERSION_5)
    is_first = ~numbers.duplicated()

    def inherited(name: str, depth: int) -> "pd.Series[Any]":
        return _cells(given, name).groupby(keys[:depth]).transform("first")

    own = ["Data Type", "Effect measure", SWAP, *(f"{arm} group label" for arm in ARMS.values())]
    given = given.assign(**{name: inherited(name, 2) for name in own})
    # A ratio stands beside the error of its logarithm, and then lies off the middle of its limits.
    shown, ends = _numbers(given, "Mean"), _numbers(given, "CI Start") + _numbers(given, "CI End")
    is_ratio = given["Effect measure"].map(_column_for).str.startswith("log")
    is_ratio &= ~((ends - 2 * shown).abs() < 1e-6)
    columns = {
        "Analysis group name": inherited("Study", 1),
        "Analysis name": inherited("Study", 2),
        "Subgroup": inherited("Study", 3).where(keys[2] > 0, ""),
        "GIV Mean": shown.mask(is_ratio, shown.where(shown > 0).map(np.log)),
        "GIV SE": _numbers(given, "SE").where(given["Data Type"] == "IV"),
        "Variance": _numbers(given, "Var").where(given["Data Type"] == "IPD"),
    }
    return given.assign(**columns)[~is_first & (keys[1] > 0)]
