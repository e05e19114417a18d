"""Estimators of τ², the between-study variance of every contrast.

Two contrasts of one study that share an arm have covariance τ²/2, so each arm has variance τ²/2.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from nmaplug.nma import gls
from nmaplug.nma.squares import NetworkSquares

ESTIMATORS = {
    "DL": "DerSimonian-Laird",
    "REML": "restricted maximum likelihood",
    "ML": "maximum likelihood",
}


def estimate_tau2(problem: NetworkSquares, estimator: str) -> float:
    """τ², which is taken as 0 where there are no degrees of freedom to estimate it."""
    if problem.df == 0:
        return 0.0
    if estimator == "DL":
        common = problem.fit(0.0)
        return max(0.0, (common.q - problem.df) / q_slope(problem, common, restricted=True))
    return _most_likely(problem, restricted=estimator == "REML")


def q_slope(problem: NetworkSquares, fit: gls.Fit, restricted: bool) -> float:
    """How fast the expected Q grows with τ²; if `restricted`, less what the fit absorbs."""
    slope = sum(np.trace(p, axis1=1, axis2=2).sum() for p in fit.precisions)
    if restricted:
        slope -= (fit.covariance * problem.add_up([p @ p for p in fit.precisions])).sum()
    return float(slope) / 2


def deviance(problem: NetworkSquares, fit: gls.Fit, restricted: bool) -> float:
    value = fit.q - sum(map(gls.log_determinant, fit.precisions))
    return value - problem.log_determinant(fit.covariance) if restricted else value


def _most_likely(problem: NetworkSquares, restricted: bool) -> float:
    """Maximise the likelihood. It can have several peaks, so bracket each on a grid."""
    from scipy.optimize import brentq

    @cache
    def score(tau2: float) -> float:
        fit = problem.fit(tau2)
        weighted = map(gls.weighted_by_arm, fit.precisions, fit.residuals)
        return float(sum((w**2).sum() for w in weighted)) / 2 - q_slope(problem, fit, restricted)

    smallest = min(block.variance.min() for block in problem.blocks) / 10
    misfit = sum((r**2).sum() for r in problem.fit(0.0).residuals)
    largest = 4 * (misfit + max(block.variance.max() for block in problem.blocks))
    grid = [0.0, *np.geomspace(smallest, largest, 2 + int(np.log(largest / smallest)))]
    peaks = [
        float(brentq(score, low, high, xtol=smallest * 1e-13))
        for (low, rising), (high, falling) in pairwise((t, score(t)) for t in grid)
        if rising > 0 >= falling
    ]
    peaks += [0.0] * (score(0.0) <= 0 or not peaks)
    if len(peaks) == 1:
        return peaks[0]
    return min(peaks, key=lambda tau2: deviance(problem, problem.fit(tau2), restricted))
