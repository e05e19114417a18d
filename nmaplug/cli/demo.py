"""`nmaplug demo`."""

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
    help="Where the two result folders go.",
)
def demo(output: Path) -> None:
    """Run both analyses on real data, and render their appendices. Needs no network."""
    import shutil

    import nmaplug as nm
    from nmaplug import datasets

    formats = ("html",) if shutil.which("quarto") else ()
    output.mkdir(parents=True, exist_ok=True)
    try:
        arms = datasets.metadat("dat.baker2009")
    except DependencyError:
        say("R is not here, so the trials are simulated ones.\n")
        trials = nm.read_trials(datasets.example_path("simulated_trials"), "OR")
        criterion = nm.Criterion(mcid=1.2, better="higher")
    else:
        say("Inhaled treatments and exacerbations of COPD (Baker et al. 2009)\n")
        columns = {"study": "study", "treatment": "treatment", "exac": "events", "total": "n"}
        file = output / "copd_trials.csv"
        if not file.exists():
            arms[list(columns)].rename(columns=columns).convert_dtypes().to_csv(file, index=False)
        trials = nm.read_trials(file, "OR")
        criterion = nm.Criterion(mcid=1.2, better="lower")
    ranking = nm.rank(nm.fit_network(trials), criterion)
    Destination(output / "ranking", formats).deliver(ranking)

    say("\nMMSE and MoCA for cognitive impairment after stroke (Owen et al. 2018)\n")
    studies = nm.read_accuracy(datasets.example_path("mmse_moca"))
    Destination(output / "accuracy", formats).deliver(nm.fit_dta(studies, positive="below"))
    if not formats:
        say("\nQuarto is not here, so no appendix was rendered. See `nmaplug doctor`.")
