"""The hierarchy at every MCID.

As the range of equivalence widens, a comparison is a preference over one interval of MCIDs. It
ends when the range swallows the effect. Under the strict rule it starts at no difference or never;
under the relaxed rule it starts once the far limit of the range clears the confidence interval.
Between those points nothing changes, so one fit an interval gives the path exactly. A large
network has very many intervals; scores then give the ranks in all, and only a sample is fitted.
"""

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.measures import Measure
from nmaplug.core.result import Note
from nmaplug.ranking.abilities import leader_names, ranks, standings
from nmaplug.ranking.criterion import ROUNDING, RangeRule
from nmaplug.ranking.outcomes import Outcomes, named
from nmaplug.ranking.parts import McidPath
from nmaplug.ranking.preferences import Preferences

MOST_ROWS = 2_000_000
INTERVALS_AT_ONCE = 2000


def trace_path(preferences: Preferences, rule: RangeRule, measure: Measure) -> McidPath | None:
    """The path, or None if its table would have more than `MOST_ROWS` rows."""
    start, end = _preferred_between(preferences.effect, preferences.se, rule)
    ever = start < end
    points = np.unique(np.concatenate([[0.0], start[ever], end[ever & np.isfinite(end)]]))
    points = points[np.diff(points, prepend=-1.0) > ROUNDING * points]
    is_sampled = preferences.is_ordered_by_scores and len(points) > preferences.affordable_fits
    if not is_sampled and len(points) * preferences.pairs.size > MOST_ROWS:
        return None

    def interval_at(mcid: Floats) -> Floats:
        return np.where(np.isinf(mcid), np.inf, np.searchsorted(points, mcid, side="right") - 1)

    opens, closes = interval_at(start), np.where(ever, interval_at(end), 0)
    winner = (np.sign(preferences.effect) * rule.sign).astype(np.int8)

    chosen = max(rule.high, -rule.low)
    here = int(interval_at(np.array(chosen / (1 - ROUNDING))))
    shown = np.arange(len(points))

    def fitted() -> Floats:
        def outcomes_of(intervals: slice) -> Outcomes:
            return winner * ((opens <= shown[intervals, None]) & (shown[intervals, None] < closes))

        return preferences.refit(outcomes_of, len(shown), "Tracing the MCID path").log_abilities

    if is_sampled:
        rank = _ranks_by_scores(preferences, winner, opens, closes, len(points))
        shown = _sample(_changes(rank == 1), here, preferences.affordable_fits)
    log_abilities = fitted()
    if not is_sampled:
        rank = np.nan_to_num(ranks(log_abilities))
    leader_changes, order_changes = _changes(rank == 1), _changes(rank)

    edges = measure.to_natural(np.append(points, np.inf))
    intervals = standings(log_abilities, preferences.treatments)
    intervals.insert(0, "mcid_from", np.repeat(edges[shown], preferences.pairs.size))
    intervals.insert(1, "mcid_to", np.repeat(edges[shown + 1], preferences.pairs.size))

    events = np.column_stack([opens, closes])
    row, is_end = np.nonzero((opens < closes)[:, None] & (events > 0) & np.isfinite(events))
    at = events[row, is_end].astype(np.int64)
    leaders = pd.Index(leader_names(rank, preferences.treatments), dtype="str")
    tipping = preferences.labels.iloc[row].assign(
        becomes=named(winner[row] * (is_end == 0)),
        leader_before=leaders[at - 1],
        leader_after=leaders[at],
        leader_changes=leader_changes[at],
        order_changes=order_changes[at],
    )
    tipping.insert(0, "mcid", edges[at])

    sampling = (
        f"The MCID path has {len(points):,} intervals, and shares are given in {len(shown):,} of "
        "them. Its tipping points, and the MCIDs over which the order holds, are exact."
    )
    return McidPath(
        intervals=intervals,
        tipping_points=tipping.sort_values("mcid", kind="stable", ignore_index=True),
        chosen=float(measure.to_natural(chosen)),
        leader_holds=_holds(edges, leader_changes, here),
        order_holds=_holds(edges, order_changes, here),
        notes=(Note("read", sampling),) * is_sampled,
    )


def _ranks_by_scores(
    preferences: Preferences, winner: Outcomes, opens: Floats, closes: Floats, count: int
) -> Floats:
    """The ranks in each of `count` intervals; 0 where every comparison is a tie."""
    first, second, size, _ = preferences.pairs
    steps, ever = np.zeros((count + 1, size + 1), np.int32), opens < closes
    for ends, sign in ((opens, 1), (closes, -1)):
        at = np.minimum(ends[ever], count).astype(np.int64)
        np.add.at(steps, (at, first[ever]), sign * winner[ever])
        np.add.at(steps, (at, second[ever]), -sign * winner[ever])
        np.add.at(steps[:, size], at, sign)
    totals = steps.cumsum(axis=0, out=steps)[:-1]
    blocks = np.split(totals, range(INTERVALS_AT_ONCE, count, INTERVALS_AT_ONCE))
    return np.vstack(
        [(ranks(b[:, :-1].astype(float)) * (b[:, -1:] > 0)).astype(np.float32) for b in blocks]
    )


def _sample(leader_changes: Bools, here: int, count: int) -> Ints:
    """The chosen interval, some where the leader changes, and others spread over the path."""
    changes = np.flatnonzero(leader_changes)
    nearest = changes[np.argsort(np.abs(changes - here), kind="stable")[: count // 2]]
    spread = np.linspace(0, len(leader_changes) - 1, count - len(nearest) - 1).round()
    return np.unique([here, *nearest, *spread]).astype(np.int64)


def _preferred_between(effect: Floats, se: Floats, rule: RangeRule) -> tuple[Floats, Floats]:
    """The MCIDs, on the analysis scale, from and to which each comparison is a preference."""
    larger = max(rule.high, -rule.low)
    up, down = (rule.high / larger, abs(rule.low) / larger) if larger else (1.0, 1.0)
    near, far = np.where(effect > 0, up, down), np.where(effect > 0, down, up)
    size = np.abs(effect)
    overlap = rule.quantile * se - size  # how far the interval reaches past the null
    with np.errstate(divide="ignore", invalid="ignore"):
        cleared = overlap / far if rule.name == "relaxed" else np.inf
        return np.where(overlap < 0, 0.0, cleared), np.where(size > 0, size / near, 0.0)


def _changes(rows: Floats | Bools) -> Bools:
    """Whether each row differs from the one before."""
    return np.append(False, (rows[1:] != rows[:-1]).any(axis=1))


def _holds(edges: Floats, changes: Bools, here: int) -> tuple[float, float]:
    """The stretch around interval `here` with no change."""
    breaks = np.concatenate([[0], np.flatnonzero(changes), [len(changes)]])
    return float(edges[breaks[breaks <= here].max()]), float(edges[breaks[breaks > here].min()])
