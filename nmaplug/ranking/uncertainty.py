"""Probabilities and intervals for the ranks of the abilities.

Studies are independent, so their abilities are drawn from the normal approximation to the fit.
Network estimates are not. There the effects are drawn jointly, judged afresh, and refitted.
"""

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats, Ints
from nmaplug.nma import gls
from nmaplug.nma.metrics import normal_draws
from nmaplug.nma.model import Estimates
from nmaplug.ranking import davidson
from nmaplug.ranking.abilities import EQUAL, ranks
from nmaplug.ranking.outcomes import Outcomes
from nmaplug.ranking.parts import RankUncertainty
from nmaplug.ranking.preferences import Preferences

DRAWS = {"study": 10_000, "network": 2_000}
TAIL = 0.025


def assess_uncertainty(preferences: Preferences, seed: int) -> RankUncertainty:
    size, count = preferences.pairs.size, DRAWS[preferences.evidence]
    draws = ability_draws(preferences, count, np.random.default_rng(seed))
    probabilities = rank_probabilities(draws)
    rank = ranks(preferences.fit.log_abilities[0]).astype(np.int64)
    lower, upper = rank_limits(draws, probabilities)

    order = np.argsort(rank, kind="stable")
    treatments = np.array(preferences.treatments, dtype=object)[order]
    return RankUncertainty(
        probabilities=pd.DataFrame(
            {
                "treatment": np.repeat(treatments, size),
                "rank": np.tile(np.arange(1, size + 1), size),
                "probability": probabilities[order].ravel(),
            }
        ),
        intervals=pd.DataFrame(
            {
                "treatment": treatments,
                "rank": rank[order],
                "lower": np.minimum(lower, rank)[order],
                "upper": np.maximum(upper, rank)[order],
                "p_first": probabilities[order, 0],
            }
        ),
        draws=count,
    )


def ability_draws(preferences: Preferences, count: int, rng: np.random.Generator) -> Floats:
    """Log-abilities (count, T). In a draw with no hierarchy, all are equal."""
    pairs, fit = preferences.pairs, preferences.fit
    if preferences.evidence == "study":
        covariance = davidson.covariance(pairs, preferences.outcome, fit.parameters[0])
        return normal_draws(fit.log_abilities[0], covariance, count, rng)

    # Effects are drawn with higher as better, so that reversing the outcome changes no draw.
    sign = preferences.rule.sign
    oriented = Estimates(sign * preferences.effect, preferences.se)
    effects = sign * normal_draws(*oriented.centred(pairs.size), count, rng)

    def outcomes_of(draws: slice) -> Outcomes:
        return preferences.rule.outcomes(gls.differences(effects[draws]), preferences.se)

    return np.nan_to_num(preferences.refit(outcomes_of, count, "Drawing ranks").log_abilities)


def rank_probabilities(draws: Floats) -> Floats:
    """(treatment, rank). Equal abilities split the ranks that they cover evenly."""
    count, size = draws.shape
    best, worst = ranks(draws).astype(np.int64), size + 1 - ranks(-draws).astype(np.int64)
    weight = (1 / (worst - best + 1) / count).ravel()
    row = np.arange(size) * (size + 1)
    steps = np.bincount((row + best - 1).ravel(), weight, size * (size + 1))
    steps -= np.bincount((row + worst).ravel(), weight, size * (size + 1))
    running: Floats = steps.reshape(size, size + 1).cumsum(axis=1)[:, :-1]
    return np.abs(running).round(12)  # sums that cancel leave rounding errors


def rank_limits(draws: Floats, probabilities: Floats) -> tuple[Ints, Ints]:
    """95% limits: a treatment ranks below only those that are surely abler, and the reverse.

    Quantiles of the drawn ranks alone cover too seldom when many abilities are alike, because some
    treatment is then well placed by luck. The limits include those quantiles.
    """
    size = draws.shape[1]
    behind = np.array([(draws > draws[:, [t]] + EQUAL).mean(axis=0) for t in range(size)])
    surely = behind > 1 - TAIL
    cumulative = probabilities.cumsum(axis=1)
    lower = 1 + np.minimum(surely.sum(axis=1), (cumulative < TAIL).sum(axis=1))
    upper = np.maximum(size - surely.sum(axis=0), 1 + (cumulative < 1 - TAIL).sum(axis=1))
    return lower, upper
