"""`nmaplug dta`: meta-analysis of diagnostic accuracy."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import FILE, with_options
from nmaplug.cli.output import Destination, output_options
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.options import Reading


@click.command()
@FILE
@with_options(AccuracySettings, Reading)
@output_options
def dta(file: Path, values: dict[str, Any], destination: Destination) -> None:
    """Pool the accuracy of a diagnostic test, or compare several, at their thresholds.

    FILE has one 2×2 table a row: study, test, threshold, tp, fp, fn, tn. If sampling does not
    converge, the exit status is 1. A model that does not fit the tables gives a warning.
    """
    from nmaplug.data import read_accuracy
    from nmaplug.dta import fit_dta

    data = read_accuracy(file, **Reading.of(values).chosen())
    destination.deliver(fit_dta(data, **AccuracySettings.of(values).chosen()))
