"""`nmaplug rank`."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nmaplug.cli.output import deliver, output_options
from nmaplug.cli.reading import trial_options
from nmaplug.core.errors import InputError, listing

if TYPE_CHECKING:
    from nmaplug.nma.network import Network

NETMETA_FITS = (".rds", ".json")


def _choice(*words: str) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def _comma_separated(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name for row in csv.reader(given) for name in row if name.strip()]


def _levels(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    parts = [text.partition("=") for text in given]
    if not all(name and levels for name, _, levels in parts):
        raise click.BadParameter("write COVARIATE=A,B,C, such as rob=low,moderate,high.")
    return {name: next(csv.reader([levels])) for name, _, levels in parts}


@click.command()
@click.option("--mcid", type=float, help="Minimal clinically important difference, such as 1.2.")
@click.option(
    "--roe", type=(float, float), metavar="LOW HIGH", help="A range of equivalence, for --mcid."
)
@click.option("--better", type=_choice("higher", "lower"), help="Which outcomes are better.")
@trial_options
@click.option(
    "--evidence",
    type=_choice("network", "study"),
    default="network",
    show_default=True,
    help="Take preferences from the network estimates, or from each study.",
)
@click.option(
    "--rule",
    type=_choice("strict", "relaxed"),
    help="[default: strict for studies, relaxed for network estimates]",
)
@click.option(
    "--multiarm",
    type=_choice("raw", "adjusted"),
    default="raw",
    show_default=True,
    help="The standard errors that multi-arm studies are judged by.",
)
@click.option("--pseudo", default=0.5, show_default=True, help="The penalty; 0 for none.")
@click.option(
    "--engine",
    type=_choice("auto", "netmeta", "native"),
    help="What fits the network.  [default: auto, which is netmeta where R has it]",
)
@click.option(
    "--estimator", type=_choice("DL", "REML", "ML"), help="Of the heterogeneity.  [default: DL]"
)
@click.option("--reference", metavar="TREATMENT", help="For forest plots and ability ratios.")
@click.option(
    "--by",
    metavar="A,B",
    multiple=True,
    callback=_comma_separated,
    help="Look for subgroups by these covariates.",
)
@click.option(
    "--levels",
    metavar="COVARIATE=A,B,C",
    multiple=True,
    callback=_levels,
    help="The order of a text covariate's levels, for --by. Repeatable.",
)
@click.option(
    "--covariates",
    metavar="A,B",
    multiple=True,
    callback=_comma_separated,
    help="Tabulate these covariates by comparison.",
)
@click.option(
    "--robustness/--no-robustness",
    default=True,
    help="The MCID path, fragility and rank uncertainty.  [default: on]",
)
@output_options
def rank(
    file: Path,
    reading: dict[str, Any],
    by: list[str],
    levels: dict[str, list[str]],
    covariates: list[str],
    robustness: bool,
    output: Path | None,
    formats: tuple[str, ...] | None,
    **options: Any,
) -> None:
    """Rank the treatments in FILE: a sheet of trials, or a netmeta fit saved as .rds."""
    from nmaplug import api
    from nmaplug.ranking.analysis import settle
    from nmaplug.ranking.criterion import Criterion
    from nmaplug.readers import read_trials

    criterion = Criterion(**{key: options.pop(key) for key in ("mcid", "roe", "better", "rule")})
    fitting = {key: value for key in ("engine", "estimator") if (value := options.pop(key))}
    if file.suffix.lower() in NETMETA_FITS:
        network = _own_fit(file, reading | fitting)
    else:
        trials = read_trials(file, **reading)
        # A faulty option need not wait for R.
        settle(trials, criterion, **options)
        for name in [*by, *covariates]:
            trials.covariate_named(name)
        network = api.fit_network(trials, **fitting)
    ranking = api.rank(
        network, criterion, covariates=[*by, *covariates], robustness=robustness, **options
    )
    if by or levels:
        ranking = replace(ranking, tree=api.partition(ranking, by, levels=levels))
    deliver(ranking, output, formats)


def _own_fit(file: Path, options: dict[str, Any]) -> "Network":
    from nmaplug import api

    given = {name: value for name, value in options.items() if value}
    if idle := sorted(set(given) - {"measure", "order"}):
        raise InputError(
            f"A netmeta fit is used as it is, so these options do not apply: {listing(idle)}."
        )
    return api.from_netmeta(file, **given)
