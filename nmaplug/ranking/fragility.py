"""What it takes to change a hierarchy: one study less, one closer call, or another setting."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nmaplug.nma.network import Network
from nmaplug.ranking import davidson
from nmaplug.ranking.abilities import ranks, standings
from nmaplug.ranking.criterion import RangeRule
from nmaplug.ranking.omissions import leadership, leave_one_out
from nmaplug.ranking.outcomes import TIE, named
from nmaplug.ranking.parts import Fragility
from nmaplug.ranking.preferences import Preferences, preferences_from

CLOSEST = 10
PENALTIES = (0.0, 0.1, 0.25, 0.5, 1.0, 2.0)


def assess_fragility(preferences: Preferences, network: Network) -> Fragility:
    can_omit = preferences.evidence == "study" or network.fit.can_refit
    return Fragility(
        leave_one_out=leave_one_out(preferences, network) if can_omit else None,
        closest_calls=_closest_calls(preferences),
        sensitivity=_sensitivity(preferences, network),
    )


def _closest_calls(preferences: Preferences) -> pd.DataFrame:
    """The effects that are fewest standard errors from another outcome, and what would follow."""
    rule, outcome = preferences.rule, preferences.outcome
    shift, becomes = np.full(len(outcome), np.nan), outcome
    if isinstance(rule, RangeRule):  # a user's own function does not say where its limits are
        down, up = (limit - preferences.effect for limit in rule.thresholds(preferences.se))
        rises = np.abs(up) < np.abs(down)
        shift = np.where(rises, up, down)
        becomes = np.where(outcome == TIE, np.where(rises, 1, -1) * rule.sign, TIE).astype(np.int8)
    rows = np.flatnonzero(np.isfinite(shift))
    distance = np.abs(shift[rows]) / preferences.se[rows]
    nearest = np.argsort(distance.round(9), kind="stable")[:CLOSEST]
    rows = rows[nearest]

    flipped = np.where(np.arange(len(outcome)) == rows[:, None], becomes, outcome)
    rank = ranks(davidson.fit(preferences.pairs, flipped, preferences.pseudo).log_abilities)
    table = preferences.table.iloc[rows].drop(columns=["lower", "upper"]).reset_index(drop=True)
    return table.assign(
        becomes=named(becomes[rows]),
        shift=shift[rows],
        shift_in_se=distance[nearest],
        **leadership(rank, preferences),
    )


def _sensitivity(preferences: Preferences, network: Network) -> pd.DataFrame:
    variants = {
        ("pseudo", f"{pseudo:g}"): replace(preferences, pseudo=pseudo)
        for pseudo in sorted({*PENALTIES, preferences.pseudo})
    }
    if preferences.evidence == "study" and len(preferences.se) > len(network.trials.studies):
        for errors in ("raw", "adjusted"):
            variants["multiarm", errors] = preferences_from(
                network.trials, network.fit, "study", preferences.rule, errors, preferences.pseudo
            )
    log_abilities = np.vstack([variant.fit.log_abilities for variant in variants.values()])
    table = standings(log_abilities, preferences.treatments)
    settings = np.repeat(list(variants), preferences.pairs.size, axis=0)
    table.insert(0, "setting", settings[:, 0])
    table.insert(1, "value", settings[:, 1])
    return table
