"""`nmaplug review`."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import FILE, with_options
from nmaplug.cli.output import Destination, output_options
from nmaplug.spec.options import (
    Reading,
)


@click.command()
@FILE
@with_options(Reading, only=["where"])
@output_options
def review(file: Path, values: dict[str, Any], destination: Destination) -> None:
    """Run every analysis of a review file, into one folder and one appendix.

    `nmaplug init` drafts FILE from a sheet.
    """
    from nmaplug.review.running import run_review

    destination.deliver(run_review(file, **values))
