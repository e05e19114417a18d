"""`nmaplug check`: read a file and list its problems, with no analysis."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import FILE, with_options
from nmaplug.cli.output import say
from nmaplug.spec.base import options_of
from nmaplug.spec.options import Reading, TrialReading


@click.command()
@FILE
@with_options(TrialReading)
def check(file: Path, values: dict[str, Any]) -> None:
    """Check a file of trials or of 2×2 tables, and say how it is read."""
    from nmaplug.data import read_accuracy
    from nmaplug.readers.layouts import NotTrialsError

    try:
        _check_trials(file, values)
    except NotTrialsError:
        for name in values.keys() - options_of(Reading).keys():
            flag = options_of(TrialReading)[name].flag
            raise click.UsageError(f"--{flag} does not apply to 2×2 tables.") from None
        say(read_accuracy(file, **values))
    say("No problems found.")


def _check_trials(file: Path, reading: dict[str, Any], assumed: str | None = None) -> None:
    """The checks hardly depend on the measure, so if none is given, one that fits is assumed."""
    from nmaplug.data import read_trials
    from nmaplug.data.pooling import pooled_by
    from nmaplug.readers.layouts import MeasureError

    try:
        say(pooled_by(read_trials(file, **{"measure": assumed, **reading}), "auto").trials)
    except MeasureError as error:
        if "measure" in reading:
            raise
        # As MD, reported effects are taken on whatever scale they have.
        _check_trials(file, reading, "MD" if "MD" in error.choices else error.choices[0])
    else:
        if assumed:
            say(f"Checked as {assumed}. An analysis will need --measure.")
