"""The network estimates without each study in turn, with τ² estimated afresh.

At a given τ², taking out a study with the Laplacian L is a small downdate. If P is the covariance
of the effects, Pₐ its columns for the study's arms, Pₐₐ their rows too, and b the study's weighted
residuals, then with M = (I − L Pₐₐ)⁻¹

    the effects lose Pₐ M b,    P gains Pₐ M L Pₐ′,    and Q loses its own part and b′ Pₐₐ M b.

That gives each study's τ². The whole network's P and effects are smooth in τ², so they are
interpolated there from a few fits. A study is left out by refitting if the network would fall
apart, or if τ² would move far.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from nmaplug.core.arrays import Floats, Ints
from nmaplug.nma import gls
from nmaplug.nma.heterogeneity import deviance, q_slope
from nmaplug.nma.model import Estimates, NetworkModel
from nmaplug.nma.squares import NetworkSquares

NODES = 8
REACH = 0.25
"""How far τ² may move, as a share of the smallest total variance. Errors are then below 1e-6."""
BRIDGE = 1e-6
"""If the determinant of I − L Pₐₐ is smaller, nothing else links the study's treatments."""
CELLS_AT_ONCE = 100_000


class Omissions(NamedTuple):
    """Estimates (B, pairs) without each of B studies; NaN for pairs that are no longer linked."""

    studies: Ints
    estimates: Estimates
    df: Ints


class Downdate(NamedTuple):
    """For the n studies of a block."""

    inverse: Floats  # (n, k, k) M
    weighted: Floats  # (n, k) b
    determinant: Floats  # (n,) of M⁻¹


def without_each_study(model: NetworkModel) -> Iterator[Omissions]:
    count = int(model.contrasts.study[-1]) + 1
    is_done = np.zeros(count, bool)
    for omissions in _downdated(model) if model.can_downdate else ():
        is_done[omissions.studies] = True
        yield omissions
    for study in np.flatnonzero(~is_done):
        effect, se = squares = np.full((2, model.size, model.size), np.nan)
        df = 0
        for treatments, part in model.connected_parts(np.arange(count) != study):
            first, second = (treatments[side] for side in gls.pairs(part.size))
            effect[first, second], se[first, second] = part.random.estimates
            df += part.random.problem.df
        estimates = Estimates(*squares[:, None, *gls.pairs(model.size)])
        yield Omissions(np.array([study]), estimates, np.array([df]))


def _downdated(model: NetworkModel) -> Iterator[Omissions]:
    problem, tau2, _ = model.random
    reach = REACH * (tau2 + min(block.variance.min() for block in problem.blocks))
    low, high = max(0.0, tau2 - reach), tau2 + reach
    nodes = chebyshev.chebpts1(NODES)
    fits = [problem.fit(low + (high - low) * (node + 1) / 2) for node in nodes]
    to_coefficients = np.linalg.inv(chebyshev.chebvander(nodes, NODES - 1))
    effects = np.array([fit.effects for fit in fits])
    covariances = np.array([fit.covariance for fit in fits])
    variances = np.array([gls.pair_variances(fit.covariance) for fit in fits])

    if model.estimator == "preset":
        own_tau2 = [np.full(len(block.arms), tau2) for block in problem.blocks]
    elif model.estimator == "DL":
        own_tau2 = list(_moment_estimates(problem))
    else:
        values = [_deviances(problem, fit, model.estimator == "REML") for fit in fits]
        lowest = (
            _lowest(to_coefficients @ np.array(v), low == 0) for v in zip(*values, strict=True)
        )
        own_tau2 = [low + (high - low) * (x + 1) / 2 for x in lowest]

    batch = max(1, CELLS_AT_ONCE // variances.shape[1])
    downdates = _downdates(problem, fits[0])
    for block, own, downdate in zip(problem.blocks, own_tau2, downdates, strict=True):
        df = problem.df - (block.arms.shape[1] - 1)
        usable = np.flatnonzero((downdate.determinant > BRIDGE) & (low <= own) & (own <= high))
        for chosen in np.split(usable, range(batch, len(usable), batch)) if df > 0 else ():
            part, at = gls.Block._make(x[chosen] for x in block), own[chosen]
            weights = (
                chebyshev.chebvander(2 * (at - low) / (high - low) - 1, NODES - 1) @ to_coefficients
            )
            columns = np.einsum("bn,nbkt->bkt", weights, covariances[:, part.arms])
            estimates = _without(part, at, weights @ effects, columns, weights @ variances)
            yield Omissions(
                problem.contrasts.study[part.rows[:, 0]], estimates, np.full(len(at), df)
            )


def _without(
    block: gls.Block, tau2: Floats, effects: Floats, columns: Floats, variances: Floats
) -> Estimates:
    """From the whole network's effects (B, T), Pₐ′ (B, k, T) and pair variances at each τ²."""
    precision = gls.arm_precision(block._replace(variance=block.variance + tau2[:, None]), 0.0)
    residual = block.effect - gls.differences(np.take_along_axis(effects, block.arms, axis=1))
    own = np.take_along_axis(columns, block.arms[:, None, :], axis=2)
    inverse, weighted, _ = _downdate(precision, own, residual)
    effects = effects - np.einsum("bkt,bkl,bl->bt", columns, inverse, weighted)
    values, vectors = np.linalg.eigh(inverse @ precision)  # symmetric, and of rank k − 1
    roots = (vectors * np.sqrt(np.abs(values))[:, None, :]).mT[:, 1:] @ columns
    for root in np.moveaxis(roots, 1, 0):
        variances += gls.differences(root) ** 2
    return Estimates(gls.differences(effects), np.sqrt(variances))


def _downdate(precision: Floats, covariance: Floats, residual: Floats) -> Downdate:
    matrix = np.eye(precision.shape[-1]) - precision @ covariance
    determinant = np.linalg.det(matrix)
    matrix[determinant <= BRIDGE] = np.eye(precision.shape[-1])
    return Downdate(np.linalg.inv(matrix), gls.weighted_by_arm(precision, residual), determinant)


def _downdates(problem: NetworkSquares, fit: gls.Fit) -> list[Downdate]:
    return list(map(_downdate, fit.precisions, problem.of_arms(fit.covariance), fit.residuals))


def _q_losses(problem: NetworkSquares, fit: gls.Fit) -> Iterator[tuple[Floats, Downdate]]:
    by_block = (
        fit.precisions,
        fit.residuals,
        problem.of_arms(fit.covariance),
        _downdates(problem, fit),
    )
    for precision, residual, covariance, downdate in zip(*by_block, strict=True):
        inverse, weighted, _ = downdate
        through_fit = np.einsum("nk,nkl,nl->n", weighted, covariance @ inverse, weighted)
        yield (gls.pair_weights(precision) * residual**2).sum(axis=1) + through_fit, downdate


def _moment_estimates(problem: NetworkSquares) -> Iterator[Floats]:
    """DerSimonian and Laird's τ² without each study, block by block."""
    fit = problem.fit(0.0)
    slope = q_slope(problem, fit, restricted=True)
    spread = fit.covariance @ problem.add_up([p @ p for p in fit.precisions]) @ fit.covariance
    by_block = fit.precisions, problem.of_arms(fit.covariance), problem.of_arms(spread)
    for precision, own, own_spread, (loss, downdate) in zip(
        *by_block, _q_losses(problem, fit), strict=True
    ):
        gain = downdate.inverse @ precision
        kept = (own + own @ gain @ own) @ precision @ precision
        own_slope = slope - np.einsum("nii->n", precision + gain @ own_spread - kept) / 2
        excess = fit.q - loss - (problem.df - (precision.shape[-1] - 1))
        yield np.maximum(excess, 0) / np.where(own_slope > 0, own_slope, np.nan)


def _deviances(problem: NetworkSquares, fit: gls.Fit, restricted: bool) -> list[Floats]:
    whole, values = deviance(problem, fit, restricted), []
    for precision, (loss, downdate) in zip(fit.precisions, _q_losses(problem, fit), strict=True):
        value = whole - loss + np.linalg.slogdet(precision[:, 1:, 1:])[1]
        values.append(value + restricted * np.log(np.maximum(downdate.determinant, BRIDGE)))
    return values


def _lowest(coefficients: Floats, may_end_low: bool) -> Floats:
    """Where in −1 to 1 each of some Chebyshev series (degree, n) is lowest; NaN if beyond it."""
    slope = chebyshev.chebder(coefficients)
    low, high = np.full((2, slope.shape[1]), [[-1.0], [1.0]])
    rises_throughout = chebyshev.chebval(-1.0, slope) >= 0
    is_within = ~rises_throughout & (chebyshev.chebval(1.0, slope) > 0)
    for _ in range(40):
        middle = (low + high) / 2
        rises = chebyshev.chebval(middle, slope, tensor=False) > 0
        low, high = np.where(rises, low, middle), np.where(rises, middle, high)
    return np.where(is_within | (rises_throughout & may_end_low), low, np.nan)
