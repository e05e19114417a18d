"""Generalised least squares on a network of contrasts (Rücker 2012; Rücker and Schwarzer 2014).

A study with k arms enters through the k×k precision matrix of its arms. That matrix is the
Laplacian of a graph whose edge weights are the study's multi-arm-adjusted inverse variances, and
the network's precision is the sum of those Laplacians. Nothing here grows with the square of the
number of studies.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from nmaplug.core.arrays import Floats, Ints
from nmaplug.core.trials import Contrasts


class Block(NamedTuple):
    """The n studies that have k arms, and so p = k(k-1)/2 pairs each."""

    rows: Ints  # (n, p) positions in the contrasts
    arms: Ints  # (n, k) treatments
    effect: Floats  # (n, p)
    variance: Floats  # (n, p)


class Fit(NamedTuple):
    """Effects of the T treatments, centred on their mean."""

    effects: Floats  # (T,)
    covariance: Floats  # (T, T)
    q: float
    precisions: list[Floats]  # (n, k, k) for each block
    residuals: list[Floats]  # (n, p) for each block


@cache
def pairs(size: int) -> tuple[Ints, Ints]:
    """Every pair of 0..size-1, in the order of the contrasts: (0,1), (0,2), ... (1,2), ..."""
    first, second = np.triu_indices(size, 1)
    return np.ascontiguousarray(first), np.ascontiguousarray(second)


def blocks_of(contrasts: Contrasts) -> list[Block]:
    """Group studies by their number of arms."""
    pair_counts = np.bincount(contrasts.study)
    starts = np.cumsum(pair_counts) - pair_counts
    blocks = []
    for count in np.unique(pair_counts):
        rows = starts[pair_counts == count, None] + np.arange(count)
        others = int(np.sqrt(2 * count))  # the first arm's pairs come first
        arms = np.hstack([contrasts.first[rows[:, :1]], contrasts.second[rows[:, :others]]])
        blocks.append(Block(rows, arms, contrasts.effect[rows], contrasts.se[rows] ** 2))
    return blocks


def centred_inverse(matrices: Floats) -> Floats:
    """The pseudo-inverse of matrices (..., k, k) with the constants as null space."""
    size = matrices.shape[-1]
    level = np.trace(matrices, axis1=-2, axis2=-1)[..., None, None] / size
    inverse: Floats = np.linalg.inv(matrices + level / size) - 1 / (level * size)
    return inverse


def centred_covariance(pair_variances: Floats, size: int) -> Floats:
    """The covariance (..., k, k) of centred values, from the variances (..., p) of their gaps."""
    first, second = pairs(size)
    gaps = np.zeros((*pair_variances.shape[:-1], size, size))
    gaps[..., first, second] = gaps[..., second, first] = pair_variances
    centring = np.eye(size) - 1 / size
    return -0.5 * centring @ gaps @ centring


def pair_variances(covariance: Floats) -> Floats:
    """The variance (p,) of the difference of every pair."""
    first, second = pairs(len(covariance))
    own = np.diag(covariance)
    return own[first] + own[second] - 2 * covariance[first, second]


def differences(values: Floats) -> Floats:
    """First minus second (..., p), for every pair of the values (..., k)."""
    first, second = pairs(values.shape[-1])
    return values.take(first, axis=-1) - values.take(second, axis=-1)


def arm_precision(block: Block, tau2: float) -> Floats:
    """Each study's Laplacian (n, k, k), when every contrast has extra variance `tau2`."""
    size = block.arms.shape[1]
    if size == 2:  # most studies; the general form below gives the same
        return np.divide([[1.0, -1.0], [-1.0, 1.0]], block.variance[..., None] + tau2)
    return centred_inverse(centred_covariance(block.variance + tau2, size))


def pair_weights(precision: Floats) -> Floats:
    """The multi-arm-adjusted inverse variances (n, p)."""
    first, second = pairs(precision.shape[-1])
    return -precision[:, first, second]


def weighted_by_arm(precision: Floats, values: Floats) -> Floats:
    """Weight values (n, p) of pairs, then credit each to its first arm and debit its second."""
    incidence = differences(np.eye(precision.shape[-1]))
    return (pair_weights(precision) * values) @ incidence.T


def add_up(blocks: list[Block], matrices: list[Floats], size: int) -> Floats:
    """Sum matrices over studies' arms into one over the T treatments."""
    total = np.zeros(size * size)
    for block, matrix in zip(blocks, matrices, strict=True):
        cells = block.arms[:, :, None] * size + block.arms[:, None, :]
        total += np.bincount(cells.ravel(), matrix.ravel(), size * size)
    return total.reshape(size, size)


def fit(blocks: list[Block], size: int, tau2: float) -> Fit:
    """Fit a connected network of `size` treatments, at a known heterogeneity."""
    precisions = [arm_precision(block, tau2) for block in blocks]
    covariance = centred_inverse(add_up(blocks, precisions, size))
    totals = np.zeros(size)
    for block, precision in zip(blocks, precisions, strict=True):
        weighted = weighted_by_arm(precision, block.effect)
        totals += np.bincount(block.arms.ravel(), weighted.ravel(), size)
    effects = covariance @ totals
    residuals = [block.effect - differences(effects[block.arms]) for block in blocks]
    return Fit(effects, covariance, q_of(precisions, residuals), precisions, residuals)


def q_of(precisions: list[Floats], residuals: list[Floats]) -> float:
    """Cochran's Q."""
    q = sum((pair_weights(p) * r**2).sum() for p, r in zip(precisions, residuals, strict=True))
    return max(float(q), 0.0)


def log_determinant(matrices: Floats) -> float:
    """Of matrices (..., k, k) with the constants as null space, summed, up to a constant."""
    return float(np.linalg.slogdet(matrices[..., 1:, 1:])[1].sum())


def adjusted_errors(contrasts: Contrasts) -> Floats:
    """Standard errors inflated so that a study's pairs can be taken as independent."""
    weights = np.empty_like(contrasts.se)
    for block in blocks_of(contrasts):
        weights[block.rows] = pair_weights(arm_precision(block, 0.0))
    with np.errstate(divide="ignore"):
        return np.reciprocal(np.sqrt(np.maximum(weights, 0.0)))
