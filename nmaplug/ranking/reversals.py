"""Pairs that a hierarchy orders against a significant pooled difference."""

from collections.abc import Sequence

import numpy as np

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import listing
from nmaplug.nma import gls
from nmaplug.nma.model import Estimates


def reversals(
    treatments: Sequence[str], rank: Floats, pooled: Estimates, quantile: float, better: str | None
) -> list[tuple[str, str]]:
    """Each significantly better treatment with one that is ranked above it, clearest first."""
    first, second = gls.pairs(len(treatments))
    z = pooled.effect / pooled.se * (-1 if better == "lower" else 1)
    winner, loser = np.where(z > 0, [first, second], [second, first])
    wrong = np.flatnonzero((np.abs(z) > quantile) & (rank[winner] > rank[loser]))
    wrong = wrong[np.argsort(-np.abs(z[wrong]).round(9), kind="stable")]
    return [(treatments[winner[k]], treatments[loser[k]]) for k in wrong]


def reversal_sentence(pairs: Sequence[tuple[str, str]]) -> str:
    """Empty if there are none."""
    below: dict[str, list[str]] = {}
    for winner, loser in pairs:
        below.setdefault(winner, []).append(loser)
    clauses = [
        f"{winner} is significantly better than {listing(losers)}"
        for winner, losers in below.items()
    ]
    return f"This order goes against the pooled estimates, by which {'; '.join(clauses)}." * bool(
        clauses
    )
