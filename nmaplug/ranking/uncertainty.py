"""Draws of the abilities, and the probabilities of their ranks.

Studies are independent, so their abilities are drawn from the normal approximation to the fit.
Network estimates are not. There the effects are drawn jointly, judged afresh, and refitted.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.nma import gls
from nmaplug.nma.metrics import normal_draws
from nmaplug.nma.model import Estimates
from nmaplug.ranking import davidson
from nmaplug.ranking.abilities import ranks
from nmaplug.ranking.outcomes import Outcomes
from nmaplug.ranking.parts import RankUncertainty
from nmaplug.ranking.preferences import Preferences

STUDY_DRAWS = 10_000
LEAST_PENALTY = 1e-4


def assess_uncertainty(
    preferences: Preferences, draws: Floats, limits: pd.DataFrame
) -> RankUncertainty:
    """`limits` are those of the ranks of the true effects."""
    (count, size), probabilities = draws.shape, rank_probabilities(draws)
    rank = ranks(preferences.fit.log_abilities[0]).astype(np.int64)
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
                "lower": limits["lower"].to_numpy()[order],
                "upper": limits["upper"].to_numpy()[order],
                "p_first": probabilities[order, 0],
            }
        ),
        draws=count,
    )


def ability_draws(preferences: Preferences, seed: int) -> Floats:
    """Log-abilities (B, T). In a draw with no hierarchy, all are equal."""
    pairs, fit, rng = preferences.pairs, preferences.fit, np.random.default_rng(seed)
    if preferences.evidence == "study":
        covariance = davidson.covariance(pairs, preferences.outcome, fit.parameters[0])
        return normal_draws(fit.log_abilities[0], covariance, STUDY_DRAWS, rng)

    # Effects are drawn with higher as better, so that reversing the outcome changes no draw.
    sign, count = preferences.rule.sign, int(np.clip(5_000_000 // pairs.size**2, 250, 2000))
    oriented = Estimates(sign * preferences.effect, preferences.se)
    effects = sign * normal_draws(*oriented.centred(pairs.size), count, rng)

    def outcomes_of(draws: slice) -> Outcomes:
        return preferences.rule.outcomes(gls.differences(effects[draws]), preferences.se)

    # Without a penalty many draws would be infinite, and so have no order.
    finite = replace(preferences, pseudo=preferences.pseudo or LEAST_PENALTY)
    return np.nan_to_num(finite.refit(outcomes_of, count, "Drawing abilities").log_abilities)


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
