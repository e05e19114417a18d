"""Study-level covariates from the columns that the analysis itself does not use.

A study's number is the mean over its arms, weighted by their sizes. Its category is the one that
its arms share, and is missing if they differ. Nothing in these columns ever stops a run.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nmaplug.core.arrays import Floats, Ints
from nmaplug.data.columns import coded, plain_numbers, with_study_values, without_unit
from nmaplug.readers.cells import Cell, label_of, readings_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import spellings
from nmaplug.readers.names import BOOKKEEPING, match, numbered, split_number
from nmaplug.readers.roles import Roles, quoted, suggestion
from nmaplug.readers.stems import families
from nmaplug.readers.studies import DESCRIPTIVE
from nmaplug.spec.words import how

MOST_SET_ASIDE = 60
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|(\d\d?\W+)?{MONTH}\W+(\d\d?\W+)?\d{{2,4}}|\d{{4}}-(0\d|1[0-2]))"
    r"([ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
DATE_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%Y %m"),
    *("%d %b %Y", "%b %d %Y", "%b %Y", "%d %b %y"),
)


def study_covariates(
    rows: pd.DataFrame,
    every: pd.DataFrame,
    studies: Sequence[str],
    roles: Roles,
    mark: str | None,
    outcomes: Collection[str] = (),
) -> pd.DataFrame:
    """The covariates of `studies`.

    Args:
        rows: `row, arm, study, weight`, for each arm that is used.
        every: The same for all arms, on any of which a study's one value may stand.
        outcomes: The columns that hold outcomes. Those that are unused are named in a note.
    """
    findings = roles.findings
    study = pd.Index(studies).get_indexer(pd.Index(rows["study"])).astype(np.int64)
    weight = rows["weight"].to_numpy(np.float64)
    weight = np.where(np.bincount(study, ~(weight > 0))[study] > 0, 1.0, weight)
    covariates: dict[str, Any] = {"study": pd.Series(studies, dtype="str")}
    varying = []
    places = [zip(own["row"].tolist(), own["arm"].tolist(), strict=True) for own in (every, rows)]
    among_every = {place: k for k, place in enumerate(places[0])}
    used = np.array([among_every[place] for place in places[1]])
    study_of_every = pd.factorize(every["study"])[0]
    for name, cells in _unused_columns(every, roles, outcomes).items():
        codes, distinct = coded(with_study_values(cells, study_of_every)[used])
        is_categorical = name in findings.table.levels
        numbers = None if is_categorical else _numbers(name, distinct, mark, findings)
        if numbers is not None:
            covariates[name] = _weighted_means(study, np.append(numbers, np.nan)[codes], weight)
            continue
        labels = [label_of(cell) for cell in distinct]
        usual = spellings(np.array(labels, dtype=object)[codes[codes >= 0]])
        levels = findings.table.levels.get(name) or sorted(set(usual.values()))
        position = {level: k for k, level in enumerate(dict.fromkeys(levels))}
        level = np.array([*(position[usual[label]] for label in labels), -1])[codes]
        shared, differs = _shared_levels(study, level)
        column = pd.Categorical.from_codes(shared, pd.Index(list(position)), ordered=True)
        covariates[name] = column if findings.table.levels.get(name) else column.astype("str")
        if differs:
            varying.append(f'"{name}" ({differs})')
    findings.note_all(
        "read",
        "A covariate is missing for a study whose rows differ in its category. Columns (studies)",
        varying,
    )
    return pd.DataFrame(covariates)


def columns_named(characteristics: Iterable[str], findings: Findings) -> set[str]:
    """The columns that the user means. A stem such as smokers names smokers1 and smokers2."""
    table, names = findings.table, set()
    for wanted in characteristics:
        name = table.column_named(wanted)
        meant = [name] if name else [*numbered(wanted, table.columns).values()]
        if not meant:
            text = f'There is no column "{wanted}". {suggestion(wanted, [*table.columns])}'
            findings.faulty_option("characteristics", text)
        names.update(meant)
    return names


def _unused_columns(
    rows: pd.DataFrame, roles: Roles, outcomes: Collection[str]
) -> dict[str, NDArray[np.object_]]:
    """The cells of each arm. Columns such as age1 and age2, one for each arm, become one."""
    table, columns = roles.table, roles.findings.columns
    used = {"study"}
    for role, name in columns.items():
        if role not in DESCRIPTIVE:
            used.update([name], roles.lookalikes.get(role, []))
    analysed = [table.columns[name] for role, name in columns.items() if split_number(role)[1]]
    unused = [
        name
        for name, cells in table.columns.items()
        if name not in used
        and not (match(name) and roles.is_empty(name))  # such as the thresholds, if there are none
        and not BOOKKEEPING.fullmatch(name)
        and not any(np.array_equal(cells, other) for other in analysed)  # pairwise() adds copies
    ]
    if set_aside := [name for name in unused if name in outcomes]:
        roles.findings.note(
            "read",
            "These columns were taken for other outcomes, and so are not covariates: "
            f"{quoted(set_aside, 'and', MOST_SET_ASIDE)}. If one describes the people or the "
            f"design, keep it with {how(characteristics=['NAME'])}.",
        )
    unused = [name for name in unused if name not in outcomes]
    row, arm = rows["row"].to_numpy(), rows["arm"].to_numpy()
    arms = {split_number(role)[1] for role in columns if role.startswith("treatment")}
    cells = {}
    for stem, family in families(unused).items():
        if set(family) == arms != {""} and stem and stem not in (*used, *table.columns):
            chosen = [arm == number for number in family]
            cells[stem] = np.select(chosen, [table.columns[name][row] for name in family.values()])
            unused = [name for name in unused if name not in family.values()]
    return {name: table.columns[name][row] for name in unused} | cells


def _numbers(name: str, cells: list[Cell], mark: str | None, findings: Findings) -> Floats | None:
    """Distinct cells as numbers, if most are numbers or dates. The rest are then missing."""
    readings = readings_of(cells)
    if cells and readings.unreadable.mean() >= 0.5:
        labels = [label_of(cell) for cell in cells]
        if 2 * sum(bool(DATE.fullmatch(label)) for label in labels) > len(labels):
            return _years(name, labels, findings)
        if (readings := readings_of(without_unit(cells))).unreadable.any():
            return None
    values = plain_numbers(readings, mark)
    unread = np.isnan(values)
    findings.note_all(
        "corrected",
        f'In "{name}", values that are not plainly numbers count as missing',
        sorted(f'"{label_of(cells[k])[:60]}"' for k in np.flatnonzero(unread)),
    )
    return values


def _years(name: str, labels: list[str], findings: Findings) -> Floats:
    """Dates as years with a fraction, if only one order of day and month reads them all."""
    texts = [re.sub(r"[ T]\d\d?:\d\d.*", "", label) for label in labels]
    texts = [" ".join(re.findall(r"\d+|(?<![^\W\d])[^\W\d]{3}", text)) for text in texts]
    by_format = {f: pd.to_datetime(texts, format=f, errors="coerce") for f in DATE_FORMATS}
    years = {
        form: np.asarray(dates.year + (dates.day_of_year - 1) / (365 + dates.is_leap_year))
        for form, dates in by_format.items()
    }
    day_first, month_first = years.pop("%d %m %Y"), years.pop("%m %d %Y")
    plain = np.fmax.reduce(list(years.values()))
    readings = [np.fmax(plain, day_first), np.fmax(plain, month_first)]
    complete = [reading for reading in readings if not np.isnan(reading).any()]
    if complete and np.array_equal(complete[0], complete[-1]):
        findings.note("read", f'The dates in "{name}" were read as years with a fraction.')
        return np.asarray(complete[0], dtype=np.float64)
    findings.note(
        "caution",
        f'The dates in "{name}" count as missing, because not all can be read in just one way. '
        "To use them, write them as 2011-03-25.",
    )
    return np.full(len(labels), np.nan)


def _weighted_means(study: Ints, values: Floats, weight: Floats) -> Floats:
    """Means over the known values. A value that all arms share comes back exactly."""
    known = ~np.isnan(values)
    lowest = np.full(study.max() + 1, np.nan)
    np.fmin.at(lowest, study, values)
    excess = np.bincount(study, np.where(known, weight * (values - lowest[study]), 0))
    total = np.bincount(study, weight * known)
    means: Floats = lowest + excess / np.where(total > 0, total, 1)
    return means


def _shared_levels(study: Ints, level: Ints) -> tuple[Ints, int]:
    """Each study's one level, else -1, and the number of studies with several."""
    highest = np.full(study.max() + 1, -1)
    np.maximum.at(highest, study, level)
    differs = np.bincount(study, (level >= 0) & (level != highest[study])) > 0
    return np.where(differs, -1, highest), int(differs.sum())
