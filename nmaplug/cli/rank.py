"""`nmaplug rank`."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import FILE, with_options
from nmaplug.cli.output import Destination, output_options
from nmaplug.cli.treatments import analysed
from nmaplug.spec.options import (
    RankSettings,
    TreeSettings,
    TrialReading,
)


@click.command()
@FILE
@with_options(RankSettings, TrialReading, TreeSettings)
@output_options
def rank(file: Path, values: dict[str, Any], destination: Destination) -> None:
    """Rank the treatments of one outcome, given its MCID.

    FILE is a sheet of trials, or a netmeta fit saved as .rds.
    """
    destination.deliver(analysed(file, values, ranks=True))
