"""The public verbs. They only compose the layers below."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from nmaplug.core.errors import DependencyError, InputError, RError, require_choice
from nmaplug.core.result import DEFAULT_SEED, Note
from nmaplug.core.trials import Trials
from nmaplug.nma.heterogeneity import ESTIMATORS
from nmaplug.nma.network import Network, fit_native
from nmaplug.ranking.analysis import analyse, settle
from nmaplug.ranking.criterion import Criterion
from nmaplug.ranking.joining import join
from nmaplug.ranking.result import Evidence, Ranking, Tree
from nmaplug.rbridge.engine import expected_seconds, fit_netmeta

if TYPE_CHECKING:
    from nmaplug.dta import AccuracyFit

    Result: TypeAlias = Ranking | Network | Tree | AccuracyFit

PATIENCE_SECONDS = 60


def fit_network(trials: Trials, *, engine: str = "auto", estimator: str = "DL") -> Network:
    """Fit the common-effect and random-effects network models.

    Args:
        engine: "netmeta" (R, through rpy2) or "native". "auto" takes netmeta where R has it,
            unless the network would keep it for more than about a minute.
        estimator: Of the heterogeneity: "DL" (DerSimonian-Laird), "REML" or "ML".
    """
    _require(trials, Trials, "fit_network() takes the result of read_trials()")
    require_choice("The engine", engine, ("auto", "netmeta", "native"))
    estimator = str(estimator).upper()
    require_choice("The estimator", estimator, ESTIMATORS)
    if engine == "netmeta":
        return fit_netmeta(trials, estimator)
    notes: tuple[Note, ...] = ()
    if engine == "auto" and expected_seconds(trials) < PATIENCE_SECONDS:
        try:
            return fit_netmeta(trials, estimator)
        except DependencyError:
            pass
        except RError as error:
            notes = (Note("caution", f"The native engine stood in for netmeta. {error}"),)
    return replace(fit_native(trials, estimator), notes=notes)


def from_netmeta(fit: Any, *, measure: str | None = None, order: Sequence[str] = ()) -> Network:
    """Take a fit from R's `netmeta()` as it is, with no refit.

    Args:
        fit: An rpy2 object, or the path of an `.rds` file.
        measure: Needed only if the fit names none.
        order: The order in which pairs of treatments are read; alphabetical by default.
    """
    from nmaplug.rbridge.own_fit import read_own_fit

    return read_own_fit(fit, measure, order)


def rank(
    data: Trials | Network,
    criterion: Criterion,
    *,
    evidence: Evidence = "network",
    multiarm: str = "raw",
    pseudo: float = 0.5,
    reference: str | None = None,
    covariates: Sequence[str] = (),
    robustness: bool = True,
    seed: int = DEFAULT_SEED,
) -> Ranking:
    """Rank treatments by their abilities in the Davidson model.

    Args:
        data: Trials, whose network is then fitted natively, or a fitted network.
        evidence: Take preferences from the "network" estimates, or from each "study".
        multiarm: Judge multi-arm studies by their "raw" or their "adjusted" standard errors.
        pseudo: The penalty. 0 gives the plain maximum-likelihood estimate, where that exists.
        reference: For ability ratios and forest plots. By default a placebo or control, else the
            treatment in most comparisons.
        covariates: To tabulate by comparison, for judging transitivity.
        robustness: Also give the MCID path, fragility and rank uncertainty.
    """
    _require(data, Trials | Network, "rank() takes the result of read_trials() or fit_network()")
    trials = data if isinstance(data, Trials) else data.trials
    settings = settle(trials, criterion, evidence, multiarm, pseudo, reference, seed)
    network = fit_native(data) if isinstance(data, Trials) else data
    return analyse(network, criterion, settings, _names(covariates), robustness)


def partition(
    ranking: Ranking,
    by: str | Sequence[str],
    *,
    levels: Mapping[str, Sequence[str]] | None = None,
    alpha: float = 0.05,
    min_studies: int | None = None,
) -> Tree:
    """Look for subgroups of studies with different hierarchies.

    Args:
        by: Covariates.
        levels: The order of the levels of any text covariates that have one.
        alpha: The chance of splitting a node that has no subgroups.
        min_studies: The smallest subgroup. By default the number of treatments, and at least 5.
    """
    from nmaplug.ranking.tree.grow import grow_tree

    _require(ranking, Ranking, "partition() takes the result of rank()")
    return grow_tree(ranking, _names(by), levels or {}, alpha, min_studies)


def write_report(
    results: "Result | Sequence[Result]",
    path: str | PathLike[str],
    *,
    formats: str | Sequence[str] = (),
    **options: Any,
) -> list[Path]:
    """Render one appendix, and return the documents' paths.

    Args:
        results: Rankings and diagnostic fits. A network or a tree joins the ranking of its data.
        path: Such as "appendix.docx". The `.qmd` and the figures are written beside it.
        formats: Any of "html", "docx" and "pdf", besides the one that `path` ends in.
        options: `title`, `authors`, `outcomes`, `reference_doc` and `template`.
    """
    from nmaplug.report import write_appendix

    path = Path(path)
    wanted = [path.suffix[1:].lower()] if path.suffix else []
    wanted = list(dict.fromkeys([*wanted, *_names(formats)])) or ["html"]
    return write_appendix(_analyses(results), path.with_suffix(""), wanted, **options)


def save(results: "Result | Sequence[Result]", folder: str | PathLike[str]) -> Path:
    """Save one analysis: a diagnostic fit, or a ranking with any network and tree of its data.

    It replaces any earlier result in the folder, and that result's appendix.
    """
    from nmaplug.results import save as save_folder

    analyses = _analyses(results)
    if len(analyses) != 1:
        raise InputError("A folder holds one analysis. Save each in a folder of its own.")
    return save_folder(analyses[0], folder)


def _analyses(results: "Result | Sequence[Result]") -> "list[Ranking | AccuracyFit]":
    """Fold each network and tree into the rankings that it belongs to."""
    from nmaplug.dta import AccuracyFit

    given = list(results) if isinstance(results, list | tuple) else [results]
    analyses = [result for result in given if isinstance(result, Ranking | AccuracyFit)]
    for part in sorted(given, key=lambda result: isinstance(result, Tree)):
        if isinstance(part, Ranking | AccuracyFit):
            continue
        _require(part, Network | Tree, "Expected a ranking, a network, a tree or a diagnostic fit")
        assert isinstance(part, Network | Tree)
        joined = [join(a, part) if isinstance(a, Ranking) else None for a in analyses]
        if not any(joined):
            raise InputError(
                f"A {type(part).__name__.lower()} is shown with the ranking of the same data and "
                "settings, and none was given."
            )
        analyses = [new or old for new, old in zip(joined, analyses, strict=True)]
    return analyses


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _require(value: object, kind: Any, expectation: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{expectation}, not a {type(value).__name__}.")
