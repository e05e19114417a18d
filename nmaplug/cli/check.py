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
        say(checked_trials(file, TrialReading.of(values)))
    except NotTrialsError:
        _refuse(values.keys() - {*options_of(Reading), *OF_TABLES}, "2×2 tables")
        say(checked_accuracy(file, Reading.of(values), AccuracySettings.of(values)))
    else:
        _refuse(values.keys() & OF_TABLES, "trials")
    say("\nNo problems found.")


def _refuse(idle: set[str], kind: str) -> None:
    for name in sorted(idle):
        flag = options_of(TrialReading, AccuracySettings)[name].flag
        raise click.UsageError(f"--{flag} does not apply to {kind}.")
