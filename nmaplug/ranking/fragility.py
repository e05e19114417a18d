"""What it takes to change a hierarchy: one study less, one closer call, or another setting."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats
from nmaplug.core.errors import listing
from nmaplug.nma import gls
from nmaplug.nma.model import NetworkModel
from nmaplug.nma.network import Network
from nmaplug.ranking import davidson, existence
from nmaplug.ranking.abilities import leader_names, ranks, shares, standings
from nmaplug.ranking.criterion import RangeRule, Rule
from nmaplug.ranking.outcomes import ABSENT, TIE, Outcomes, named
from nmaplug.ranking.parts import Fragility
from nmaplug.ranking.preferences import Preferences, preferences_from

CLOSEST = 10
PENALTIES = (0.0, 0.1, 0.25, 0.5, 1.0, 2.0)
OBSTACLES = {
    existence.ONLY_TIES: "Only ties are left.",
    existence.DISCONNECTED: "The network falls apart.",
    existence.SEPARATED: "The plain estimate is infinite.",
    existence.LADDER: "The plain estimate is infinite.",
}


def assess_fragility(preferences: Preferences, network: Network) -> Fragility:
    return Fragility(
        leave_one_out=_leave_one_out(preferences, network),
        closest_calls=_closest_calls(preferences),
        sensitivity=_sensitivity(preferences, network),
    )


def _leave_one_out(preferences: Preferences, network: Network) -> pd.DataFrame:
    trials, main = network.trials, preferences.fit.log_abilities[0]
    studies, model = np.arange(len(trials.studies)), network.fit.model_of(trials)

    def outcomes_of(omitted: slice) -> Outcomes:
        if preferences.evidence == "network":
            return np.array(
                [_refitted_without(s, model, preferences.rule) for s in studies[omitted]]
            )
        return np.where(trials.coded.study == studies[omitted, None], ABSENT, preferences.outcome)

    fits = preferences.refit(outcomes_of, len(studies), "Leaving out each study")
    log_abilities = fits.log_abilities
    rank = ranks(log_abilities)
    # Treatments that leave with a study do not shift the others: compare ranks without them.
    shift = np.fmax.reduce(np.abs(rank - ranks(np.where(np.isnan(rank), np.nan, main))), axis=1)

    def remark(status: int, lost: Bools) -> str | None:
        gone = listing(compress(trials.treatments, lost)) if not status else ""
        return OBSTACLES.get(status) or (f"No other study includes {gone}." if gone else None)

    return pd.DataFrame(
        {
            "study": trials.studies,
            **_leadership(rank, preferences),
            "order_changes": shift != 0,
            "largest_rank_shift": pd.array(shift, dtype="Int64"),
            "leader_share": shares(log_abilities)[:, np.argmin(ranks(main))],
            "remark": pd.Series(list(map(remark, fits.status, np.isnan(rank))), dtype="str"),
        }
    )


def _refitted_without(study: int, model: NetworkModel, rule: Rule) -> Outcomes:
    """Outcomes of the network estimates when a study is left out, with τ estimated afresh.

    If the network falls apart, only pairs within its parts are judged.
    """
    outcome = np.full((model.size, model.size), ABSENT, np.int8)
    for treatments, part in model.without(study):
        first, second = gls.pairs(part.size)
        outcome[treatments[first], treatments[second]] = rule.outcomes(*part.estimates())
    return outcome[gls.pairs(model.size)]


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
        **_leadership(rank, preferences),
    )


def _leadership(rank: Floats, preferences: Preferences) -> dict[str, pd.Series]:
    leads = ranks(preferences.fit.log_abilities) == 1
    return {
        "leader": pd.Series(leader_names(rank, preferences.treatments), dtype="str"),
        "leader_changes": pd.Series(((rank == 1) != leads).any(axis=1)),
    }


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
