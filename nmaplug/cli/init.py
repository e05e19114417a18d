"""`nmaplug init`."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import with_options
from nmaplug.cli.output import say
from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.spec.options import TrialReading

PATH = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=PATH, required=False)
@click.option(
    "-o", "--output", type=PATH, default="review.toml", show_default=True, help="The file to write."
)
@with_options(TrialReading)
def init(data: Path | None, output: Path, values: dict[str, Any]) -> None:
    """Draft a review file from a sheet. With no DATA, write an example to run.

    No file is ever overwritten, and `better`, `mcid` and `positive` are left for you to set.
    """
    if data:
        _draft(data.expanduser(), output, TrialReading.of(values))
    elif values:
        raise click.UsageError("These options say how to read a sheet. Name it, as DATA.")
    else:
        _example(output)
    say(f"  {shlex.join(['nmaplug', 'review', output.as_posix(), '-o', 'results'])}")


def _draft(data: Path, output: Path, reading: TrialReading) -> None:
    from nmaplug.review.draft import draft_review
    from nmaplug.review.draft_text import keys_to_set, review_text, summary

    draft = draft_review(data, reading)
    _create({output: review_text(draft, _relative(data, output.parent)).encode()})
    say(summary(draft))
    say(f"\nWrote {output}. Check its sections, and set {listing(keys_to_set(draft))}. Then run:")


def _example(output: Path) -> None:
    from nmaplug.datasets import EXAMPLE_REVIEW, EXAMPLE_SHEET

    sheet = output.with_name(EXAMPLE_SHEET.name)
    if sheet == output:
        raise InputError(f"{sheet.name} is the example's sheet. Give the review another name.")
    _create({output: EXAMPLE_REVIEW.read_bytes(), sheet: EXAMPLE_SHEET.read_bytes()})
    say(f"Wrote {output}, an example, and its invented trials in {sheet}.")
    say("For your own sheet, use nmaplug init DATA. To try the example, run:")


def _relative(data: Path, folder: Path) -> str:
    path = data.parent.resolve() / data.name
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def _create(files: Mapping[Path, bytes]) -> None:
    """Write new files: none of them, if one is there already."""
    message = "This file exists, and is never overwritten. Move it, or write elsewhere with -o."
    if taken := [Problem(message, str(path)) for path in files if os.path.lexists(path)]:
        raise InputError(*taken)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
