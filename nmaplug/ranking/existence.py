"""Whether preferences define a hierarchy, decided before any fit.

With the penalty, the comparisons must be connected and hold at least one win. Without it, the
estimate is finite under two more conditions. Every treatment must lead to every other through wins
and ties (Ford 1957, with a tie counting both ways). And some cycle must hold more wins than ties:
otherwise the treatments fit on a ladder with winners a rung or more above losers and tied ones
within a rung, and stretching that ladder while raising ν increases the likelihood for ever.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from nmaplug.core.arrays import Bools, Floats, compiled
from nmaplug.core.errors import listing
from nmaplug.core.graph import components
from nmaplug.ranking.outcomes import ABSENT, FIRST, SECOND, TIE, Outcomes, Pairs

EXISTS, ONLY_TIES, DISCONNECTED, SEPARATED, LADDER = range(5)
OPEN_ENDED = "The preferences give an order, but not how far apart the treatments are"


@compiled
def compared(pairs: Pairs, outcome: Outcomes) -> Bools:
    """Which treatments take part in some comparison."""
    present = np.zeros(pairs.size, np.bool_)
    for m in range(len(outcome)):
        if outcome[m] != ABSENT:
            present[pairs.first[m]] = present[pairs.second[m]] = True
    return present


@compiled
def _distances(pairs: Pairs, outcome: Outcomes, down: float, up: float, level: float) -> Floats:
    """Bellman-Ford distances from the first compared treatment; NaN after a negative cycle.

    A step from winner to loser costs `down`, the reverse `up`, and a step along a tie `level`.
    """
    distance = np.full(pairs.size, np.inf)
    distance[np.argmax(compared(pairs, outcome))] = 0.0
    for _ in range(pairs.size + 1):
        settled = True
        for m in range(len(outcome)):
            if outcome[m] == ABSENT:
                continue
            x, y = pairs.first[m], pairs.second[m]
            if outcome[m] == SECOND:
                x, y = y, x
            there, back = (level, level) if outcome[m] == TIE else (down, up)
            if distance[x] + there < distance[y]:
                distance[y], settled = distance[x] + there, False
            if distance[y] + back < distance[x]:
                distance[x], settled = distance[y] + back, False
        if settled:
            return distance
    return np.full(pairs.size, np.nan)


@compiled
def _reaches_all(pairs: Pairs, outcome: Outcomes, down: float, up: float) -> bool:
    present, distance = compared(pairs, outcome), _distances(pairs, outcome, down, up, 0.0)
    for t in range(pairs.size):  # noqa: SIM110
        if present[t] and distance[t] > 0:
            return False
    return True


@compiled
def status(pairs: Pairs, outcome: Outcomes, penalised: bool) -> int:
    """`EXISTS`, or what stands in the way of a hierarchy of the compared treatments."""
    wins = 0
    for code in outcome:
        wins += abs(code) == FIRST
    if wins == 0:
        return ONLY_TIES
    if not _reaches_all(pairs, outcome, 0.0, 0.0):
        return DISCONNECTED
    if penalised:
        return EXISTS
    if not (
        _reaches_all(pairs, outcome, 0.0, np.inf) and _reaches_all(pairs, outcome, np.inf, 0.0)
    ):
        return SEPARATED
    return EXISTS if np.isnan(_distances(pairs, outcome, -1.0, np.inf, 1.0)[0]) else LADDER


def obstacle(pairs: Pairs, outcome: Outcomes, names: Sequence[str], penalised: bool) -> str | None:
    """Why there is no hierarchy, naming the treatments at fault; None if there is one."""

    def named(chosen: Bools) -> str:
        return listing(compress(names, chosen), most=12)

    found, present = status(pairs, outcome, penalised), compared(pairs, outcome)
    if found == ONLY_TIES:
        return "Every comparison is a tie under this criterion."
    if found == DISCONNECTED:
        used = outcome != ABSENT
        groups = components(pairs.size, pairs.first[used], pairs.second[used])
        parts = (named(np.isin(np.arange(pairs.size), g)) for g in groups if len(g) > 1)
        return f"No comparison links these groups of treatments: {'; '.join(parts)}."
    if found == SEPARATED:
        # Nothing leads into those that the first treatment does not reach, nor those that reach it.
        top = present & (_distances(pairs, outcome, 0.0, np.inf, 0.0) > 0)
        wider = top | (_distances(pairs, outcome, np.inf, 0.0, 0.0) == 0)
        top = top if (wider == present).all() else wider
        crossing = (outcome != ABSENT) & (top[pairs.first] != top[pairs.second])
        bottom = compared(pairs, np.where(crossing, outcome, ABSENT)) & ~top
        return (
            f"{OPEN_ENDED}: all that links {named(top)} to the other "
            f"treatments is wins, over {named(bottom)}."
        )
    if found == LADDER:
        rung = _distances(pairs, outcome, -1.0, np.inf, 1.0)
        return (
            f"{OPEN_ENDED}: no win or tie limits the lead of "
            f"{named(rung == rung[present].max())} over {named(rung == rung[present].min())}."
        )
    return None
