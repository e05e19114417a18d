"""Several outcomes together: which treatments dominate, and a hierarchy under weights.

Each outcome judges every pair by its network estimate, under its own MCID and direction. The
outcomes' correlation is not known, so nothing here has an interval.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import listing
from nmaplug.core.parts import Part
from nmaplug.core.result import Note
from nmaplug.core.tables import typed_table
from nmaplug.core.trials import alphabetical
from nmaplug.nma import gls
from nmaplug.nma.network import Network
from nmaplug.ranking.outcomes import NAMES, Pairs
from nmaplug.ranking.result import Ranking
from nmaplug.readers.labels import spellings

EQUAL = 1e-9


@dataclass(frozen=True, eq=False)
class Together(Part):
    """A treatment that one of the outcomes lacks takes no part, and is named in a note.

    Attributes:
        outcomes: Those with an MCID.
        dominance: `treatment1, treatment2, outcomes`: the first wins on those, and loses on none.
        undominated: The treatments that no other dominates.
        weights: They sum to 1. Without any, there are no further tables.
        overall: `treatment, rank, share`, from one Davidson fit to all weighted preferences.
        weight_ranges: `outcome, lower, upper, leader`: the leader at each weight of one outcome,
            while the others keep their proportions.
    """

    outcomes: tuple[str, ...]
    dominance: pd.DataFrame
    undominated: tuple[str, ...]
    weights: dict[str, float]
    overall: pd.DataFrame | None = None
    weight_ranges: pd.DataFrame | None = None


def assess_together(
    networks: Mapping[str, Network], weights: Mapping[str, float]
) -> Together | None:
    """`weights` are for all the outcomes that are ranked, or for none."""
    rankings = {name: own for name, own in networks.items() if isinstance(own, Ranking)}
    if len(rankings) < 2 and not weights:
        return None
    names, outcomes, notes = _preferences(rankings, "the comparison of outcomes")
    first, second = (np.array(names, dtype=object)[side] for side in gls.pairs(len(names)))
    wins, losses = (outcomes > 0).any(axis=0), (outcomes < 0).any(axis=0)
    rows = sorted(
        (*((a, b) if won else (b, a)), "; ".join(alphabetical(compress(rankings, own))))
        for a, b, won, own in compress(
            zip(first, second, wins, outcomes.T, strict=True), wins != losses
        )
    )
    dominance = pd.DataFrame(rows, columns=["treatment1", "treatment2", "outcomes"], dtype="str")
    undominated = tuple(name for name in names if name not in set(dominance["treatment2"]))
    if unranked := [name for name in networks if name not in rankings]:
        notes.append(
            Note("caution", f"With no MCID, these outcomes take no part: {listing(unranked)}.")
        )
    shares = {name: weight / sum(weights.values()) for name, weight in weights.items()}
    overall, ranges, further = _weighted(rankings, shares) if shares else (None, None, [])
    # An outcome with no weight keeps no treatment out of the hierarchy, so that may have others.
    notes += [note for note in further if note.kind != "excluded" or 0 in shares.values()]
    return Together(
        tuple(rankings), dominance, undominated, shares, overall, ranges, notes=tuple(notes)
    )


def _preferences(
    rankings: Mapping[str, Ranking], use: str
) -> tuple[tuple[str, ...], Floats, list[Note]]:
    """The treatments that all outcomes have, each outcome's preferences among them, and a note."""
    every = [ranking.trials.treatments for ranking in rankings.values()]
    keeps_case = any(len({*map(str.casefold, own)}) < len(own) for own in every)
    usual = spellings((name for own in every for name in own), keeps_case)
    having = {
        outcome: {usual[name] for name in own} for outcome, own in zip(rankings, every, strict=True)
    }
    names = alphabetical(set.intersection(*having.values()))
    codes = {words: code for code, words in NAMES.items()}
    outcomes = []
    for ranking, own in zip(rankings.values(), every, strict=True):
        matrix = np.zeros((len(own), len(own)))
        matrix[gls.pairs(len(own))] = (
            ranking.hierarchy_from("network").preferences["outcome"].map(codes)
        )
        place = pd.Index([usual[name] for name in own]).get_indexer(pd.Index(names))
        outcomes.append((matrix - matrix.T)[np.ix_(place, place)][gls.pairs(len(names))])
    lacking = [
        f"{name} (not in "
        f"{listing(alphabetical(o for o, own in having.items() if name not in own))})"
        for name in alphabetical(usual.values())
        if name not in names
    ]
    notes = [Note("excluded", f"Left out of {use}: {listing(lacking)}.")] * bool(lacking)
    return names, np.array(outcomes), notes


def _weighted(
    rankings: Mapping[str, Ranking], shares: Mapping[str, float]
) -> tuple[pd.DataFrame | None, pd.DataFrame | None, list[Note]]:
    from nmaplug.ranking import davidson
    from nmaplug.ranking.abilities import standings
    from nmaplug.ranking.existence import obstacle

    counted = {name: ranking for name, ranking in rankings.items() if shares[name]}
    names, outcomes, notes = _preferences(counted, "the overall hierarchy")
    if len(names) < 2:
        return (
            None,
            None,
            [
                Note(
                    "caution",
                    "There is no overall hierarchy, as no two treatments have every outcome.",
                )
            ],
        )
    weights, size = np.array([shares[name] for name in counted]), len(names)
    first, second = gls.pairs(size)
    pairs = Pairs(
        np.tile(first, len(weights)),
        np.tile(second, len(weights)),
        size,
        weights.repeat(len(first)),
    )
    codes = outcomes.ravel().astype(np.int8)
    pseudo = float(weights @ [ranking.settings.pseudo for ranking in counted.values()])
    if reason := obstacle(pairs, codes, names, pseudo > 0):
        return None, None, [*notes, Note("caution", f"There is no overall hierarchy. {reason}")]
    overall = standings(davidson.fit(pairs, codes, pseudo).log_abilities, names)

    # Every pair meets equally often, so abilities are in the order of wins less losses.
    scores = np.array(
        [np.bincount(first, own, size) - np.bincount(second, own, size) for own in outcomes]
    )
    rows = []
    for k, outcome in enumerate(counted) if len(counted) > 1 else ():
        others = np.delete(weights, k) @ np.delete(scores, k, axis=0) / np.delete(weights, k).sum()
        rows += [
            (outcome, low, high, " = ".join(compress(names, leads)))
            for low, high, leads in _leaders(others, scores[k])
        ]
    types = {"outcome": "str", "lower": "float64", "upper": "float64", "leader": "str"}
    return overall, typed_table(rows, types), notes


def _leaders(start: Floats, end: Floats) -> Iterator[tuple[float, float, np.ndarray]]:
    """Which scores are highest on each stretch, as all move evenly from `start` to `end`."""
    slope, at = end - start, 0.0
    while at < 1 - EQUAL:
        score = start + at * slope
        leads = score > score.max() - EQUAL
        leads &= slope > slope[leads].max() - EQUAL
        gains = slope > slope[leads].max() + EQUAL
        waits = (score.max() - score[gains]) / (slope[gains] - slope[leads].max())
        until = float(min(at + waits.min(initial=1), 1))
        yield at, 1.0 if until > 1 - EQUAL else until, leads
        at = until
