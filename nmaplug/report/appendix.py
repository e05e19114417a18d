"""The appendix: one or more analyses, each in its own sections.

An analysis of each kind has a module here with a function `context(result)`, and a folder of
templates that are filled with that context, with `outcome` (the user's name for it, or None), and
with its `folder` and `sensitivity` analyses in a review:

    findings.qmd    a few plain paragraphs for the first page, with no headings
    sections.qmd    everything else but the references, under `#` and `##` headings

Labels such as `@fig-network` need only be unique within a kind.
"""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from nmaplug.core.errors import DependencyError, InputError
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.report.command import command_for
from nmaplug.report.findings import FindingsTable
from nmaplug.report.findings_file import findings_document, findings_path
from nmaplug.report.outcomes import outcomes_context
from nmaplug.report.sensitivity import Sensitivity
from nmaplug.report.writing import write_document
from nmaplug.review.result import Review
from nmaplug.spec.options import ReportSettings
from nmaplug.store.layout import kind_of
from nmaplug.store.manifest import MANIFEST
from nmaplug.store.saving import Saveable, folders_of, identity_of, save

ONE_TEST = "diagnostic accuracy"


@dataclasses.dataclass(frozen=True)
class Analysis:
    """One result, as appendix.qmd sees it. `prefix` keeps the labels of several apart."""

    kind: str
    name: str
    prefix: str
    context: Mapping[str, object]


def write_appendix(
    results: Sequence[Saveable], stem: Path, formats: Sequence[str], **options: Any
) -> list[Path]:
    """Write `stem.qmd`, `stem.format` for each format, and figures in `figures/` beside them.

    Where there are treatments, the summary of findings goes in a Word file of its own too.

    Args:
        options: Those of `ReportSettings`. A review brings its own title, authors and outcomes.

    Returns:
        The rendered files, in the order of `formats`.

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
        kind = kind_of(result)
        if settings.outcomes:
            own["outcome"] = settings.outcomes[place - 1].strip() or None
        context = import_module(f"nmaplug.report.{kind}").context(result) | own
        prefix = f"part{place}-" if len(shown) > 1 else ""
        name = own["outcome"] or f"Analysis {place}: {_subject(result)}"
        analyses.append(Analysis(kind, name, prefix, context))

    reviews = [result for result in results if isinstance(result, Review)]
    subjects = dict.fromkeys(_subject(result) for result, _ in shown)
    networks = " and ".join(subject for subject in subjects if subject != ONE_TEST)
    kinds = [f"network meta-analysis of {networks}"] * bool(networks)
    kinds += [f"meta-analysis of {ONE_TEST}"] * (ONE_TEST in subjects)
    titles = [(settings.title or "").strip(), *(review.title for review in reviews)]
    styles = Path(settings.reference_doc) if settings.reference_doc else None
    outcomes = [(result, own["outcome"]) for result, own in shown if isinstance(result, Network)]
    tables = [
        FindingsTable(result, name or (f"Outcome {k}" if len(outcomes) > 1 else None))
        for k, (result, name) in enumerate(outcomes, 1)
    ]
    title = next(filter(None, titles), "")
    beside = {findings_path(stem).name: findings_document(tables, title, styles)} if tables else {}
    try:
        return write_document(
            Path(settings.template) if settings.template else "appendix.qmd",
            {
                "analyses": analyses,
                "across": [
                    outcomes_context(review)
                    for review in reviews
                    if len(review.outcomes) > 1 or review.together
                ],
                "results": [result for result, _ in shown],
                "reviews": [(review.source, command_for(review)) for review in reviews],
            },
            stem,
            formats,
            title=title or f"Appendix: {' and '.join(kinds)}",
            beside=beside,
            authors=settings.authors or (reviews[0].authors if reviews else ()),
            reference_doc=styles,
            fingerprint=hashlib.sha256(b"\0".join(map(identity_of, results))).hexdigest()[:16],
        )
    except DependencyError as error:
        if (stem.parent / MANIFEST).exists():
            raise
        folder = stem.with_name(f"{stem.name}.results")
        for place, whole in enumerate(results, 1):
            save(whole, folder / str(place))
        raise DependencyError(f"{error}\nEvery table is also saved as CSV, in {folder}.") from error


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
