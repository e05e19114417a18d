"""What a sensitivity analysis changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.numbers import MISSING, number, proportion
from nmaplug.core.result import Note
from nmaplug.core.scale import Scale
from nmaplug.core.text import plural
from nmaplug.core.trials import alphabetical
from nmaplug.dta.result import AccuracyFit
from nmaplug.dta.verdicts import AccuracyVerdicts
from nmaplug.nma.network import Network
from nmaplug.nma.printing import unbeaten_line
from nmaplug.nma.verdicts import NetworkVerdicts


@dataclass(frozen=True)
class Comparison:
    """A sensitivity analysis beside the main one.

    Attributes:
        findings: What changes, or that nothing does, in sentences.
        notes: The exclusions and cautions of a kind that the main analysis does not have.
    """

    findings: tuple[str, ...]
    notes: tuple[Note, ...]


def compare(main: Network | AccuracyFit, other: Network | AccuracyFit) -> Comparison:
    findings = [_on_studies(set(studies_of(main)), set(studies_of(other)))]
    if isinstance(main, Network) and isinstance(other, Network):
        findings += _on_losses(main.trials.treatments, other.trials.treatments)
        findings += [
            *_on_method(main, other),
            _on_conclusions(main, other),
            *_on_leaders(main, other),
        ]
    elif isinstance(main, AccuracyFit) and isinstance(other, AccuracyFit):
        findings += _on_losses(main.featured, other.tests["label"])
        findings += _on_accuracy(main, other)
    said = {note.text.partition(":")[0] for note in main.notes}
    fresh = (note for note in other.notes if note.text.partition(":")[0] not in said)
    return Comparison(tuple(findings), tuple(note for note in fresh if note.kind != "read"))


def studies_of(result: Network | AccuracyFit) -> tuple[str, ...]:
    if isinstance(result, Network):
        return result.trials.studies
    return tuple(result.data.counts["study"].unique())


def estimates_beside(results: Sequence[Network | AccuracyFit]) -> tuple[list[str], list[list[str]]]:
    """Labels of rows, in the order of the first result, and each result's estimates as text.

    Of a curve, only the thresholds that some result features are shown.
    """
    columns = []
    featured = {label for r in results if isinstance(r, AccuracyFit) for label in r.featured}
    for result in results:
        if isinstance(result, Network):
            rows = result.fit.against(result.reference, result.settings.better)
            labels, cells = rows["treatment1"], Scale.of(result.trials).intervals(rows)
        else:
            rows = result.accuracy[result.accuracy["label"].isin(featured)]
            labels = rows["label"] + ", " + rows["measure"]
            texts = map(proportion, rows["mean"], rows["lower"], rows["upper"])
            cells = [
                text + _mark(result, label)
                for text, label in zip(texts, rows["label"], strict=True)
            ]
        columns.append(dict(zip(labels, cells, strict=True)))
    order = list(dict.fromkeys(label for column in columns for label in column))
    return order, [[column.get(label, MISSING) for label in order] for column in columns]


def _mark(fit: AccuracyFit, label: str) -> str:
    is_outside = (fit.tests["label"] == label) & fit.tests.get("extrapolated", False)
    return ", extrapolated" if is_outside.any() else ""


def _on_studies(main: set[str], other: set[str]) -> str:
    if main == other:
        return f"It has the same {plural(len(main), 'study')}."
    text = f"It has {len(main & other)} of the main analysis's {plural(len(main), 'study')}"
    added = alphabetical(other - main)
    return f"{text}, and also {listing(added, most=6)}." if added else f"{text}."


def _on_losses(main: Iterable[str], other: Iterable[str]) -> list[str]:
    lost = alphabetical(set(main) - set(other))
    return [f"It has no estimate for {listing(lost, 'or', most=6)}."] if lost else []


def _on_conclusions(main: Network, other: Network) -> str:
    before, after = NetworkVerdicts(main).conclusions, NetworkVerdicts(other).conclusions
    changes = [
        f"{name} goes from {before[name]} to {after[name]}"
        for name in before
        if after.get(name, before[name]) != before[name]
    ]
    if before.keys().isdisjoint(after):
        return "It has no treatment in common with the main analysis but the reference."
    found = listing(changes, most=6) or "no conclusion changes"
    return f"By the 95% intervals against {other.reference}, {found}."


def _on_leaders(main: Network, other: Network) -> list[str]:
    before, after = main.unbeaten, other.unbeaten
    if set(before) == set(after):
        names = listing(after, "or", most=8)
        return [f"As in the main analysis, nothing is significantly better than {names}."]
    return [unbeaten_line(after, len(other.trials.treatments))]


def _on_method(main: Network, other: Network) -> list[str]:
    names = {"iv": "inverse variance", "penalised": "the method for rare events"}
    return [f"It uses {names[other.fit.method]}."] * (main.fit.method != other.fit.method)


def _on_accuracy(main: AccuracyFit, other: AccuracyFit) -> list[str]:
    both = pd.merge(main.accuracy, other.accuracy, on=["label", "measure"], suffixes=("", "_after"))
    both = both[both["label"].isin([*main.featured, *other.featured])]
    findings = [] if other.converged else ["It did not converge, and must not be relied on."]
    if failed := AccuracyVerdicts(other).misfit_tests:
        findings.append(
            f"Its model does not fit the tables of {listing(failed, most=6)}, and must not be "
            "relied on."
        )
    if len(both):
        most = both.iloc[int((both["mean_after"] - both["mean"]).abs().argmax())]
        mark = _mark(main, most["label"]) or _mark(other, most["label"])
        findings.append(
            f"The {most['measure']} of {most['label']} moves most, from {number(most['mean'])} to "
            f"{number(most['mean_after'])}{mark}."
        )
    return findings
