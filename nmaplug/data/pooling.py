"""The trials that a method pools. The penalised one takes all; inverse variance needs a ratio."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from nmaplug.core.errors import NothingToPoolError, Problem, listing
from nmaplug.core.graph import components
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.data.arms import without_ratio
from nmaplug.data.effects import INCREMENT
from nmaplug.data.plausibility import BINARY
from nmaplug.nma.methods import FEW_EVENTS, has_counts, method_for, sparse_studies
from nmaplug.spec.words import how


class Pooled(NamedTuple):
    trials: Trials
    method: str


def pooled_by(trials: Trials, asked: str) -> Pooled:
    """Settle the method, and note what it does with empty cells."""
    method, code = method_for(trials, asked), trials.measure.code
    if not has_counts(trials.arms, code) or (trials.as_reported and method == "iv"):
        return Pooled(trials, method)
    if any(is_empty.all() for is_empty in without_ratio(trials.arms, code).values()):
        raise _nothing_to_pool(trials, "No study has both people with events and people without.")
    if method == "iv":
        try:
            return Pooled(for_inverse_variance(trials), method)
        except NothingToPoolError:
            if asked != "auto":
                raise
    sparse = sparse_studies(trials.arms, code)
    notes = [
        Note(
            "read",
            f"In {sparse.sum()} of {len(sparse)} studies an arm has fewer than {FEW_EVENTS} events"
            f"{', or fewer people without one' * (code in ('OR', 'RD'))}. The method for rare "
            "events is used, which keeps every study and adds nothing to a zero cell.",
        ),
        *_on_corrections(trials, "To show or judge a study with a zero cell on its own"),
    ]
    return Pooled(_noted(trials, notes), "penalised")


def for_inverse_variance(trials: Trials) -> Trials:
    """Without the studies that have no ratio, and any treatments that go with them."""
    arms, code, notes = trials.arms, trials.measure.code, []
    for why, is_empty in without_ratio(arms, code).items():
        if gone := sorted(set(trials.arms.loc[is_empty, "study"])):
            text = f"Studies excluded, as they have {why}, and so no {code}: {listing(gone)}."
            notes.append(Note("excluded", text))
            arms = arms[~arms["study"].isin(gone)]
    if notes:
        present = set(arms["treatment"])
        if left := [name for name in trials.treatments if name not in present]:
            text = f"With no study left, these treatments left the analysis: {listing(left)}."
            notes.append(Note("excluded", text))

        def kept(table: pd.DataFrame) -> pd.DataFrame:
            return table[table["study"].isin(arms["study"])].reset_index(drop=True)

        trials = replace(
            trials,
            treatments=tuple(name for name in trials.treatments if name in present),
            contrasts=kept(trials.contrasts),
            arms=kept(trials.arms),
            covariates=kept(trials.covariates),
        )
        if len(components(len(present), trials.coded.first, trials.coded.second)) != 1:
            finding = "Without the studies that have no ratio, the network is disconnected."
            raise _nothing_to_pool(trials, finding, f"Keep them with {how(method='penalised')}.")
    return _noted(trials, [*notes, *_on_corrections(trials, "For a zero cell")])


def _nothing_to_pool(trials: Trials, finding: str, advice: str = "") -> NothingToPoolError:
    error = NothingToPoolError(Problem(f"{finding} {advice}".strip(), trials.source.name))
    error.finding = finding
    return error


def _on_corrections(trials: Trials, opening: str) -> list[Note]:
    arms, code = trials.arms, trials.measure.code
    is_empty = arms["events"].eq(0) | (code in BINARY and arms["events"] == arms["n"])
    if trials.as_reported or not is_empty.any():
        return []
    where = " in the variance" if code == "RD" else ""
    studies = listing(sorted(set(arms.loc[is_empty, "study"])))
    text = f"{opening}, every arm got a continuity correction of {INCREMENT}{where}: {studies}."
    return [Note("corrected", text)]


def _noted(trials: Trials, notes: list[Note]) -> Trials:
    fresh = [note for note in notes if note not in trials.notes]
    return replace(trials, notes=(*trials.notes, *fresh)) if fresh else trials
