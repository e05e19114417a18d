"""`nmaplug report`: render saved results."""

from pathlib import Path
from typing import Any

import click

from nmaplug.cli.options import with_options
from nmaplug.cli.output import FORMATS, Formats, say, say_findings
from nmaplug.spec.options import ReportSettings


@click.command()
@click.argument(
    "folders",
    metavar="DIR...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--to", "formats", type=Formats(), help="Formats to render.  [default: html]")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A file name such as review/supplement.docx, or a folder.  [default: DIR/appendix]",
)
@with_options(ReportSettings)
def report(
    folders: tuple[Path, ...],
    formats: tuple[str, ...] | None,
    output: Path | None,
    values: dict[str, Any],
) -> None:
    """Render saved results as an appendix.

    Each DIR holds a review or one analysis. Several make one appendix, which goes in the first. If
    you have edited the appendix's .qmd, your version is rendered.
    """
    from nmaplug.report import write_appendix
    from nmaplug.store import load
    from nmaplug.store.inputs import copy_inputs
    from nmaplug.store.publish import locked

    stem = output or folders[0] / "appendix"
    named = stem.suffix.lower().removeprefix(".")
    if named in (*FORMATS, "qmd"):
        stem = stem.with_suffix("")
    elif output:
        stem = output / "appendix"
    formats = formats or (named if named in FORMATS else "html",)
    with locked(stem.parent):
        results = [load(folder) for folder in folders]
        paths = write_appendix(results, stem, formats, **values)
        copy_inputs(zip(folders, results, strict=True), stem.parent)
    for path in paths:
        say(f"Appendix: {path.resolve()}")
    say_findings(stem)
