"""The public verbs. They only compose the layers below, and load numba only to rank."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from nmaplug.certainty.assessment import checked_entries
from nmaplug.certainty.entries import entry_table
from nmaplug.core.errors import InputError, NmaplugWarning
from nmaplug.core.trials import Trials
from nmaplug.data.pooling import pooled_by
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.description import describe
from nmaplug.nma.fit import Fitted
from nmaplug.nma.network import AnySettings, Network, analyse_network, resolved
from nmaplug.ranking.criterion import Criterion
from nmaplug.ranking.parts import Tree
from nmaplug.ranking.result import Ranking
from nmaplug.review.engines import fit_one
from nmaplug.review.result import Review
from nmaplug.spec.base import checked, options_of, takes
from nmaplug.spec.options import (
    OF_FIT,
    NetworkSettings,
    RankSettings,
    ReportSettings,
    TreeSettings,
    TrialReading,
)

Whole: TypeAlias = Network | AccuracyFit | Review
Results: TypeAlias = Whole | Sequence[Whole | Tree]

OF_CRITERION = ("better", "mcid", "roe", "rule")


@takes(NetworkSettings)
def fit_network(trials: Trials, **options: Any) -> Network:
    """An ordinary network meta-analysis: effects, consistency and, with `better`, P-scores."""
    _require(trials, Trials, "fit_network() takes the result of read_trials()")
    trials, settings = _ready(trials, NetworkSettings.parse(options))
    return analyse_network(trials, fit_one(trials, settings), settings)


@takes(NetworkSettings, but=OF_FIT)
def from_netmeta(
    fit: Any,
    *,
    measure: str | None = None,
    order: Sequence[str] = (),
    characteristics: Sequence[str] = (),
    **options: Any,
) -> Network:
    """Take a fit from R's `netmeta()` or `netmetabin()`, with its model, limits and reference.

    Args:
        fit: An rpy2 object, or the path of an `.rds` file, which is read without R.
        measure: Needed only if the fit names none.
        order: The order in which pairs of treatments are read; alphabetical by default.
        characteristics: Columns of its data that stay covariates, though they look like outcomes.
    """
    from nmaplug.rbridge.own_fit import read_own_fit

    _refuse(options, OF_FIT, "A netmeta fit is used as it is")
    reading = {"measure": measure, "order": order, "characteristics": characteristics}
    settings, own = NetworkSettings.parse(options), read_own_fit(fit, TrialReading.parse(reading))
    settings = settings.replace(reference=settings.reference or own.reference)
    return analyse_network(own.trials, Fitted(own.fit), settings)


@takes(RankSettings, but=OF_CRITERION)
def rank(data: Trials | Network, criterion: Criterion, **options: Any) -> Ranking:
    """Rank treatments by their abilities in the Davidson model.

    `data` are trials, which are fitted natively unless `engine` says otherwise, or a network,
    whose other settings are then the defaults.
    """
    from nmaplug.ranking.analysis import analyse_ranking, with_criterion

    _require(data, Trials | Network, "rank() takes the result of read_trials() or fit_network()")
    _require(criterion, Criterion, 'Give a criterion, such as Criterion(mcid=1.2, better="higher")')
    _refuse(options, OF_CRITERION, "The criterion is given as a whole")
    values = checked(options, options_of(RankSettings))
    if isinstance(data, Trials):
        trials, settings = _ready(data, RankSettings.of({"engine": "native"} | values))
        settings = with_criterion(settings, criterion, trials)
        entries = checked_entries(trials, settings)
        return analyse_ranking(trials, fit_one(trials, settings), criterion, settings, entries)
    _refuse(options, OF_FIT, "The network is fitted already")
    settings = RankSettings.of(NetworkSettings.of(data.settings.values()).values() | values)
    entries = checked_entries(data.trials, settings)
    return analyse_ranking(data.trials, data.fitted, criterion, settings, entries)


@takes(TreeSettings)
def partition(ranking: Ranking, by: str | Sequence[str], **options: Any) -> Tree:
    """Look for subgroups of studies with different hierarchies, by the studies' own results."""
    from nmaplug.ranking.tree.grow import grow_tree

    _require(ranking, Ranking, "partition() takes the result of rank()")
    ranking.fit.require_refits("A search for subgroups")
    return grow_tree(ranking.study_results, TreeSettings.parse(options | {"by": by}))


@takes(ReportSettings)
def write_report(
    results: Results,
    path: str | PathLike[str],
    *,
    formats: str | Sequence[str] = (),
    **options: Any,
) -> list[Path]:
    """Render one appendix, and return the documents' paths.

    Args:
        results: A review, or networks, rankings and diagnostic fits. A network or a tree joins
            the ranking of the same data.
        path: Such as "appendix.docx". The `.qmd` and the figures are written beside it.
        formats: Any of "html", "docx" and "pdf", besides the one that `path` ends in.
    """
    from nmaplug.report import write_appendix

    path = Path(path)
    wanted = [path.suffix[1:].lower()] if path.suffix else []
    wanted += [formats] if isinstance(formats, str) else formats
    return write_appendix(_wholes(results), path.with_suffix(""), wanted or ["html"], **options)


def save(results: Results, folder: str | PathLike[str]) -> Path:
    """Save a review or one analysis. A network and a tree join the ranking of the same data.

    It replaces any earlier result in the folder, and that result's appendix.
    """
    from nmaplug import store

    wholes = _wholes(results)
    if len(wholes) != 1:
        raise InputError("A folder holds one analysis or review. Save each in a folder of its own.")
    return store.save(wholes[0], folder)


def _ready(trials: Trials, settings: AnySettings) -> tuple[Trials, AnySettings]:
    trials, method = pooled_by(trials, settings.method)
    return trials, resolved(settings.replace(method=method), trials)


def _wholes(results: Results) -> list[Whole]:
    """Fold each network and tree into the rankings that it belongs to."""
    given: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
    for result in given:
        _require(result, Whole | Tree, "Expected a review, a network, a ranking, a tree or a fit")
    ranked = {result.trials.digest for result in given if isinstance(result, Ranking)}
    networks = {
        r.trials.digest: r for r in given if type(r) is Network and r.trials.digest in ranked
    }
    trees = {result.basis: result for result in given if isinstance(result, Tree)}
    wholes, attached = [], set()
    for result in given:
        if isinstance(result, Ranking):
            result = _with_network(result, networks.get(result.trials.digest, result))
            if (basis := result.study_results.digest) in trees:
                result = _with_tree(result, trees[basis])
                attached.add(basis)
        elif isinstance(result, Tree) or result in networks.values():
            continue
        wholes.append(result)
    if attached != trees.keys():
        raise InputError(
            "A tree is shown with the ranking of the same data, measure and settings, and none "
            "was given."
        )
    return wholes


def _with_network(ranking: Ranking, network: Network) -> Ranking:
    """The ranking as it is, or made afresh from the network's estimates if they are others."""
    if ranking.fit.digest == network.fit.digest:
        return ranking
    new, old = network.fit.arrays(), ranking.fit.arrays()
    is_close = np.allclose(np.subtract(new, old) / old.se, 0, atol=1e-6)
    if ranking.settings.rule == "custom":
        if is_close:
            return ranking
        raise InputError("This network is not the one that was ranked. Pass it to rank().")
    if not is_close:
        text = "This network is not the one that was ranked, so the ranking is made afresh from it."
        warnings.warn(text, NmaplugWarning, stacklevel=4)
    from nmaplug.ranking.analysis import analyse_ranking

    settings = RankSettings.of(ranking.options)
    settings = settings.replace(certainty=ranking.certainty is not None)
    entries = ranking.certainty.entries if ranking.certainty else entry_table()
    afresh = analyse_ranking(
        ranking.trials, network.fitted, Criterion.of(settings), settings, entries
    )
    return replace(afresh, tree=ranking.tree)


def _with_tree(ranking: Ranking, tree: Tree) -> Ranking:
    shown = [*ranking.description.covariates, *tree.covariates]
    return replace(ranking, tree=tree, description=describe(ranking.trials, shown))


def _refuse(options: dict[str, Any], names: Sequence[str], reason: str) -> None:
    if given := [name for name in names if options.get(name) is not None]:
        raise InputError(f"{reason}, so {given[0]} does not apply.")


def _require(value: object, kind: Any, expectation: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{expectation}, not a {type(value).__name__}.")
