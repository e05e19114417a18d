"""`nmaplug check`: read a file, and say what was understood or what is wrong."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import FILE, with_options
from nmaplug.cli.output import say
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.base import options_of
from nmaplug.spec.options import Reading, TrialReading

OF_TABLES = ("positive", "test_name")


@click.command()
@FILE
@with_options(TrialReading, AccuracySettings, only=(*options_of(TrialReading), *OF_TABLES))
def check(file: Path, values: dict[str, Any]) -> None:
    """Check a file of trials or of 2×2 tables, and say how it is read."""
    from nmaplug.readers.layouts import NotTrialsError
    from nmaplug.review.checking import checked_accuracy, checked_trials

    try:
        found = checked_trials(file, TrialReading.of(values))
        idle, kind = set(OF_TABLES), "trials"
    except NotTrialsError:
        found = checked_accuracy(file, Reading.of(values), AccuracySettings.of(values))
        idle, kind = options_of(TrialReading).keys() - options_of(Reading).keys(), "2×2 tables"
    for name in sorted(values.keys() & idle):
        flag = options_of(TrialReading, AccuracySettings)[name].flag
        raise click.UsageError(f"--{flag} does not apply to {kind}.")
    say(found)
    say("\nNo problems found.")
