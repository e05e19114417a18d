"""Ranking metrics of normally distributed effects. Higher is better throughout."""

import numpy as np
from scipy.special import ndtr

from nmaplug.core.arrays import Floats
from nmaplug.nma.gls import pairs

CELLS_AT_ONCE = 20_000
"""Few enough to stay in the cache, and for BLAS to start no threads in a small network."""


def pscores(effect: Floats, se: Floats, size: int, low: float = 0.0, high: float = 0.0) -> Floats:
    """Mean certainty of beating another treatment (Rücker and Schwarzer 2015).

    `effect` and `se` are those of every pair. With a range of equivalence, the first of a pair
    must be ahead by more than `high`, or the second by more than `-low` (Mavridis et al. 2020).
    """
    first, second = pairs(size)
    as_first = np.bincount(first, ndtr((effect - high) / se), size)
    as_second = np.bincount(second, ndtr((low - effect) / se), size)
    return (as_first + as_second) / np.float64(size - 1)


def preta(centred: Floats, covariance: Floats) -> Floats:
    """Probability of beating a treatment of average effect (Nikolakopoulou et al. 2021)."""
    return ndtr(centred / np.sqrt(np.diag(covariance)))


def normal_draws(
    centred: Floats, covariance: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Joint draws (count, T) of centred values, each shifted so that the first value is exact.

    The shift alters no difference. It leaves a full-rank covariance, whose Cholesky factor is
    unique, so that a seed gives the same draws on every machine and engine.
    """
    gaps = covariance[1:, 1:] - covariance[1:, :1] - covariance[:1, 1:] + covariance[0, 0]
    draws = np.tile(centred, (count, 1))
    draws[:, 1:] += rng.standard_normal((count, len(gaps))) @ np.linalg.cholesky(gaps).T
    return draws


def rank_probabilities(
    centred: Floats, covariance: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """The probability (treatment, rank) of each rank, from `count` joint draws."""
    size = len(centred)
    tally = np.zeros(size * size)
    batch = CELLS_AT_ONCE // size
    for done in range(0, count, batch):
        order = np.argsort(-normal_draws(centred, covariance, min(batch, count - done), rng))
        tally += np.bincount((order * size + np.arange(size)).ravel(), minlength=size * size)
    return tally.reshape(size, size) / count


def sucra(probabilities: Floats) -> Floats:
    """Surface under the cumulative ranking curve (Salanti et al. 2011)."""
    surface: Floats = probabilities.cumsum(axis=1)[:, :-1].mean(axis=1)
    return surface
