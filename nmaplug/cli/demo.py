"""`nmaplug demo`."""

import shutil
from pathlib import Path

import click

from nmaplug.cli.output import Destination, say
from nmaplug.core.errors import DependencyError


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="nmaplug-demo",
    show_default=True,
    help="Where the review's sheet and file, and the two result folders, go.",
)
def demo(output: Path) -> None:
    """Run a real review and a diagnostic analysis, with their appendices. Needs no network."""
    import nmaplug as nm
    from nmaplug import datasets

    formats = ("html",) if shutil.which("quarto") else ()
    Destination(output / "review", formats).deliver(nm.run_review(_review_file(output)))

    say("\nMMSE and MoCA for cognitive impairment after stroke (Owen et al. 2018)\n")
    studies = nm.read_accuracy(datasets.example_path("mmse_moca"))
    Destination(output / "accuracy", formats).deliver(nm.fit_dta(studies, positive="below"))
    if not formats:
        say("\nQuarto is not here, so no appendix was rendered. See `nmaplug doctor`.")


def _review_file(folder: Path) -> Path:
    """Write the review and its sheet. Those already there may have been edited, and are kept."""
    from nmaplug import datasets

    try:
        sheet = datasets.metadat("dat.linde2015").convert_dtypes().to_csv(index=False).encode()
        review, sheet_name = datasets.DATA / "primary_care.toml", "primary_care.csv"
        say("The trials are those of Linde et al. (2015), from R's metadat package.\n")
    except DependencyError:
        review, sheet_name = datasets.EXAMPLE_REVIEW, datasets.EXAMPLE_SHEET.name
        sheet = datasets.EXAMPLE_SHEET.read_bytes()
        say("R is not here, so the trials are simulated ones.\n")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {review.name: review.read_bytes(), sheet_name: sheet}.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(content)
    return folder / review.name
