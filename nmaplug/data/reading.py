"""Reading a file or a data frame for one analysis."""

from typing import Any

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.trials import Trials
from nmaplug.data.accuracy import accuracy_of
from nmaplug.data.trials import trials_of
from nmaplug.readers.accuracy import accuracy_rows
from nmaplug.readers.arm_names import with_arm_names
from nmaplug.readers.compound import with_cells_split
from nmaplug.readers.loading import Data, load_table
from nmaplug.readers.markers import without_markers
from nmaplug.readers.names import checked_roles
from nmaplug.readers.pairwise import by_pairs
from nmaplug.readers.revman import from_revman
from nmaplug.readers.table import Table
from nmaplug.readers.trials import trial_rows
from nmaplug.spec.base import takes
from nmaplug.spec.options import Reading, TrialReading


@takes(TrialReading)
def read_trials(data: Data, measure: str | None = None, **options: Any) -> Trials:
    """Read and check a network of trials, in any of the layouts of docs/input.md.

    `data` is the path of a file, or a data frame. An `InputError` lists every
    problem that was found.
    """
    reading = TrialReading.parse(options | {"measure": measure})
    return trials_of(trial_rows(table_of(data, reading), reading), reading)


@takes(Reading)
def read_accuracy(data: Data, **options: Any) -> AccuracyData:
    """Read and check 2×2 tables: one row for each study, test and threshold.

    `data` is the path of a file, or a data frame. An `InputError` lists every problem that
    was found.
    """
    reading = Reading.parse(options)
    return accuracy_of(accuracy_rows(table_of(data, reading), reading), reading)


def table_of(data: Data, reading: Reading) -> Table:
    return tidied(loaded(data, reading), reading)


def loaded(data: Data, reading: Reading) -> Table:
    table = load_table(data, checked_roles(reading.columns), reading.sheet, reading.encoding)
    return with_cells_split(by_pairs(from_revman(table)))


def tidied(table: Table, reading: Reading) -> Table:
    chosen = checked_roles(reading.columns)
    table = without_markers(table, reading.missing, chosen)
    return (
        with_arm_names(table, reading.arms, chosen) if isinstance(reading, TrialReading) else table
    )
