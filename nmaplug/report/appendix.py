"""The appendix: findings, methods and studies once, then each analysis, then technical notes.

An analysis of each kind has a module here with a function `context(result)`. Its templates are
filled with that context, with `outcome` (the user's name for it, or None), and with its `folder`
and `sensitivity` analyses in a review. overview.qmd and body.qmd set them in order.
"""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from nmaplug.core.errors import DependencyError, InputError
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.report.document import Analysis
from nmaplug.report.findings import FindingsTable
from nmaplug.report.findings_file import findings_document, findings_path
from nmaplug.report.overview import overview
from nmaplug.report.sensitivity import Sensitivity
from nmaplug.report.writing import write_document
from nmaplug.review.result import Review
from nmaplug.spec.options import ReportSettings
from nmaplug.store.layout import kind_of
from nmaplug.store.manifest import MANIFEST
from nmaplug.store.saving import Saveable, folders_of, identity_of, save

ONE_TEST = "diagnostic accuracy"


def write_appendix(
    results: Sequence[Saveable], stem: Path, formats: Sequence[str], **options: Any
) -> list[Path]:
    """Write `stem.qmd`, `stem.format` for each format, and figures in `figures/` beside them.

    Long listings go in `stem-tables.xlsx`. Where there are treatments, the summary of findings
    goes in a Word file of its own too.

    Args:
        options: Those of `ReportSettings`. A review brings its own title, authors and outcomes.

    Returns:
        The rendered files, in the order of `formats`, and then those of any supplement.

    Raises:
        DependencyError: Quarto is missing or failed. Tables, figures and source are in place.
    """
    settings = ReportSettings.parse(options)
    shown = [entry for result in results for entry in _entries(result)]
    if not shown:
        raise InputError("An appendix needs at least one result.")
    if settings.outcomes and len(settings.outcomes) != len(shown):
        raise InputError(
            f"Name one outcome for each result, in the same order: there are {len(shown)} "
            f"results and {len(settings.outcomes)} names."
        )
    analyses = []
    for place, (result, own) in enumerate(shown, 1):
        if settings.outcomes:
            own["outcome"] = settings.outcomes[place - 1].strip() or None
        name = own["outcome"] or f"Analysis {place} ({_subject(result)})"
        own["name"] = name if len(shown) > 1 else None
        own["is_only_outcome"] = sum(isinstance(r, Network) for r, _ in shown) == 1
        analyses.append(_analysis(result, name, f"part{place}-" * (len(shown) > 1), own))
    reviews = [result for result in results if isinstance(result, Review)]
    context = overview(analyses, reviews) | {
        "results": [result for result, _ in shown],
        "has_supplement": settings.supplement,
    }

    titles = [(settings.title or "").strip(), *(review.title for review in reviews)]
    title, subject = next(filter(None, titles), ""), _subject_of_all([r for r, _ in shown])
    styles = Path(settings.reference_doc) if settings.reference_doc else None
    outcomes = [(result, own["outcome"]) for result, own in shown if isinstance(result, Network)]
    tables = [
        FindingsTable(result, name or (f"Outcome {k}" if len(outcomes) > 1 else None))
        for k, (result, name) in enumerate(outcomes, 1)
    ]
    beside = {findings_path(stem).name: findings_document(tables, title, styles)} if tables else {}
    write = partial(
        write_document,
        context=context,
        formats=formats,
        authors=settings.authors or (reviews[0].authors if reviews else ()),
        reference_doc=styles,
        fingerprint=hashlib.sha256(b"\0".join(map(identity_of, results))).hexdigest()[:16],
    )
    try:
        template = Path(settings.template) if settings.template else "appendix.qmd"
        paths = write(template, stem=stem, title=title or f"Appendix: {subject}", beside=beside)
    except DependencyError as error:
        if (stem.parent / MANIFEST).exists():
            raise
        folder = stem.with_name(f"{stem.name}.results")
        for place, whole in enumerate(results, 1):
            save(whole, folder / str(place))
        raise DependencyError(f"{error}\nEvery table is also saved as CSV, in {folder}.") from error
    if settings.supplement:
        stem = stem.with_name(f"{stem.name}-supplement")
        paths += write("supplement.qmd", stem=stem, title=f"Supplement: {title or subject}")
    return paths


def _analysis(
    result: Network | AccuracyFit, name: str, prefix: str, own: dict[str, Any]
) -> Analysis:
    """Its context also holds all that overview.qmd and body.qmd need to show it alone."""
    kind = kind_of(result)
    context = import_module(f"nmaplug.report.{kind}").context(result) | own | {"mixed": False}
    context |= overview([Analysis(kind, name, "", context | {"is_only_outcome": True})], [])
    return Analysis(kind, name, prefix, context)


def _subject_of_all(results: Sequence[Network | AccuracyFit]) -> str:
    subjects = dict.fromkeys(map(_subject, results))
    networks = " and ".join(subject for subject in subjects if subject != ONE_TEST)
    kinds = [f"network meta-analysis of {networks}"] * bool(networks)
    return " and ".join(kinds + [f"meta-analysis of {ONE_TEST}"] * (ONE_TEST in subjects))


def _subject(result: Network | AccuracyFit) -> str:
    if isinstance(result, Network):
        return "treatments"
    return "diagnostic tests" if result.tests["test"].nunique() > 1 else ONE_TEST


def _entries(result: Saveable) -> Iterator[tuple[Network | AccuracyFit, dict[str, Any]]]:
    """Each main analysis, with what its templates know of its place in a review."""
    if not isinstance(result, Review):
        yield result, {"outcome": None, "sensitivity": None, "folder": ""}
        return
    folders = iter(folders_of(result))
    for question in result.questions:
        main, *others = (next(folders) for _ in question.analyses)
        sensitivity = Sensitivity(question, others) if others else None
        yield (
            question.main,
            {"outcome": question.name, "sensitivity": sensitivity, "folder": f"{main}/"},
        )
