"""`nmaplug network`."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import FILE, with_options
from nmaplug.cli.output import Destination, output_options
from nmaplug.cli.treatments import analysed
from nmaplug.spec.options import (
    NetworkSettings,
    TrialReading,
)


@click.command()
@FILE
@with_options(NetworkSettings, TrialReading)
@output_options
def network(file: Path, values: dict[str, Any], destination: Destination) -> None:
    """Effects, consistency and P-scores of one outcome, with no MCID.

    FILE is a sheet of trials, or a netmeta fit saved as .rds.
    """
    destination.deliver(analysed(file, values, ranks=False))
