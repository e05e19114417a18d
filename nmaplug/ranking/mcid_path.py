"""The hierarchy at every MCID.

As the range of equivalence widens, a comparison is a preference over one interval of MCIDs. It
ends when the range swallows the effect. Under the strict rule it starts at no difference or never;
under the relaxed rule it starts once the far limit of the range clears the confidence interval.
Between those points nothing changes, so one fit an interval gives the path exactly.
"""

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats
from nmaplug.core.measures import Z95, Measure
from nmaplug.ranking.abilities import leader_names, ranks, standings
from nmaplug.ranking.criterion import ROUNDING, RangeRule
from nmaplug.ranking.outcomes import Outcomes, named
from nmaplug.ranking.parts import McidPath
from nmaplug.ranking.preferences import Preferences

MOST_ROWS = 5_000_000


def trace_path(preferences: Preferences, rule: RangeRule, measure: Measure) -> McidPath | None:
    """The path, or None if its table would have more than `MOST_ROWS` rows."""
    start, end = _preferred_between(preferences.effect, preferences.se, rule)
    ever = start < end
    points = np.unique(np.concatenate([[0.0], start[ever], end[ever & np.isfinite(end)]]))
    points = points[np.diff(points, prepend=-1.0) > ROUNDING * points]
    if len(points) * preferences.pairs.size > MOST_ROWS:
        return None

    def interval_at(mcid: Floats) -> Floats:
        return np.where(np.isinf(mcid), np.inf, np.searchsorted(points, mcid, side="right") - 1)

    opens, closes = interval_at(start), np.where(ever, interval_at(end), 0)
    winner = (np.sign(preferences.effect) * rule.sign).astype(np.int8)

    def outcomes_of(intervals: slice) -> Outcomes:
        at = np.arange(len(points))[intervals, None]
        return winner * ((opens <= at) & (at < closes))

    log_abilities = preferences.refit(
        outcomes_of, len(points), "Tracing the MCID path"
    ).log_abilities
    rank = np.nan_to_num(ranks(log_abilities))
    leader_changes = _changes(rank == 1)
    order_changes = _changes(rank)

    edges = measure.to_natural(np.append(points, np.inf))
    intervals = standings(log_abilities, preferences.treatments)
    intervals.insert(0, "mcid_from", np.repeat(edges[:-1], preferences.pairs.size))
    intervals.insert(1, "mcid_to", np.repeat(edges[1:], preferences.pairs.size))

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

    chosen = max(rule.high, -rule.low)
    here = int(interval_at(np.array(chosen / (1 - ROUNDING))))
    return McidPath(
        intervals=intervals,
        tipping_points=tipping.sort_values("mcid", kind="stable", ignore_index=True),
        chosen=float(measure.to_natural(chosen)),
        leader_holds=_holds(edges, leader_changes, here),
        order_holds=_holds(edges, order_changes, here),
    )


def _preferred_between(effect: Floats, se: Floats, rule: RangeRule) -> tuple[Floats, Floats]:
    """The MCIDs, on the analysis scale, from and to which each comparison is a preference."""
    larger = max(rule.high, -rule.low)
    up, down = (rule.high / larger, abs(rule.low) / larger) if larger else (1.0, 1.0)
    near, far = np.where(effect > 0, up, down), np.where(effect > 0, down, up)
    size = np.abs(effect)
    overlap = Z95 * se - size  # how far the interval reaches past the null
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
