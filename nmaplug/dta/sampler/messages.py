"""Gaussian message passing over the forest of random effects.

Under the surrogates, the data below a node have the likelihood exp(h'x − x'Jx / 2) in the node's
summed effect x. The precision J and the shift h are its message. The node's own effect has the
prior covariance V, and the covariance C given its parent and the data. The equations are under
"Messages" in docs/sampler.md.
"""

from math import cos, log, sqrt

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.algebra import (
    MATRIX_ENTRIES,
    MEASURES,
    SENS,
    SENS_SENS,
    SENS_SPEC,
    SPEC,
    SPEC_SPEC,
    Symmetric,
    copy,
    dot,
    matrix_at,
    minus,
    times,
    vector_at,
)
from nmaplug.dta.sampler.model import NONE, Forest, HyperPrior, Surrogates
from nmaplug.dta.sampler.state import Conditionals, Covariances, Messages

NEAR_OVERFLOW = 1e200


@kernel
def set_covariances(prior: HyperPrior, hyper: Floats, covariances: Covariances) -> None:
    """Set each V and |V| from the SDs and angles."""
    angle, rho = NONE, 0.0
    for i in range(len(prior.angle)):
        sens_sd, spec_sd = hyper[prior.sens_sd[i]], hyper[prior.spec_sd[i]]
        if prior.angle[i] != angle:  # Levels often share one.
            angle = prior.angle[i]
            rho = 0.0 if angle == NONE else cos(hyper[angle])
        covariances.matrix[i, SENS_SENS] = sens_sd * sens_sd
        covariances.matrix[i, SENS_SPEC] = sens_sd * spec_sd * rho
        covariances.matrix[i, SPEC_SPEC] = spec_sd * spec_sd
        covariances.determinant[i] = (sens_sd * spec_sd) * (sens_sd * spec_sd) * (1 - rho * rho)


@kernel
def integrate_effect(
    precision: Symmetric, covariances: Covariances, index: int
) -> tuple[Symmetric, Symmetric, float]:
    """Combine a message's precision J with the prior covariance V that has this index.

    Returns the conditional covariance C = (V⁻¹ + J)⁻¹, the marginal precision J′ = (J⁻¹ + V)⁻¹ and
    the determinant D = |I + VJ|. Nothing is inverted, so V or J may be singular.
    """
    prior, prior_det = matrix_at(covariances.matrix, index), covariances.determinant[index]
    precision_det = precision.sens * precision.spec - precision.cross * precision.cross
    determinant = (
        1
        + prior.sens * precision.sens
        + 2 * prior.cross * precision.cross
        + prior.spec * precision.spec
        + prior_det * precision_det
    )
    scale = 1 / determinant
    conditional_covariance = Symmetric(
        (prior.sens + prior_det * precision.spec) * scale,
        (prior.cross - prior_det * precision.cross) * scale,
        (prior.spec + prior_det * precision.sens) * scale,
    )
    marginal_precision = Symmetric(
        (precision.sens + precision_det * prior.spec) * scale,
        (precision.cross - precision_det * prior.cross) * scale,
        (precision.spec + precision_det * prior.sens) * scale,
    )
    return conditional_covariance, marginal_precision, determinant


@kernel
def integrate_level(
    forest: Forest, level: int, covariances: Covariances, source: Messages, target: Messages
) -> float:
    """Integrate out one level's effects, and sum its messages into the level above in `target`.

    Returns the level's term of the marginal log-likelihood, Σ (h'Ch − log D) / 2.
    """
    level_above = level + 1
    for parent in range(forest.level_start[level_above], forest.level_start[level_above + 1]):
        for entry in range(MATRIX_ENTRIES):
            target.precision[parent, entry] = 0.0
        for measure in range(MEASURES):
            target.shift[parent, measure] = 0.0
    total, determinants = 0.0, 1.0
    for node in range(forest.level_start[level], forest.level_start[level_above]):
        precision, shift = matrix_at(source.precision, node), vector_at(source.shift, node)
        covariance, marginal_precision, determinant = integrate_effect(
            precision, covariances, forest.covariance_index[node]
        )
        mean = times(covariance, shift)
        total += dot(mean, shift)
        determinants *= determinant  # One logarithm for many nodes.
        if determinants > NEAR_OVERFLOW:
            total, determinants = total - log(determinants), 1.0
        marginal_shift, parent = minus(shift, times(precision, mean)), forest.parent[node]
        target.precision[parent, SENS_SENS] += marginal_precision.sens
        target.precision[parent, SENS_SPEC] += marginal_precision.cross
        target.precision[parent, SPEC_SPEC] += marginal_precision.spec
        target.shift[parent, SENS] += marginal_shift.sens
        target.shift[parent, SPEC] += marginal_shift.spec
    return (total - log(determinants)) / 2


@kernel
def pass_up(
    forest: Forest,
    surrogates: Surrogates,
    locations: Floats,
    covariances: Covariances,
    messages: Messages,
) -> None:
    """Set every message, and each level's term of the marginal log-likelihood."""
    for leaf in range(len(locations)):
        messages.precision[leaf, SENS_SPEC] = 0.0
        for measure in range(MEASURES):
            shift, precision = surrogates.shift[leaf, measure], surrogates.precision[leaf, measure]
            messages.precision[leaf, SENS_SENS if measure == SENS else SPEC_SPEC] = precision
            messages.shift[leaf, measure] = shift - precision * locations[leaf, measure]
    for level in range(len(messages.log_marginal)):
        messages.log_marginal[level] = integrate_level(
            forest, level, covariances, messages, messages
        )


@kernel
def copy_messages(source: Messages, target: Messages) -> None:
    copy(source.precision, target.precision)
    copy(source.shift, target.shift)
    copy(source.log_marginal, target.log_marginal)


@kernel
def set_conditionals(
    forest: Forest, covariances: Covariances, messages: Messages, conditionals: Conditionals
) -> None:
    """Set each node's C, and its Cholesky factor by way of |C| = |V| / D."""
    for node in range(len(forest.study)):
        index = forest.covariance_index[node]
        precision = matrix_at(messages.precision, node)
        covariance, _, determinant = integrate_effect(precision, covariances, index)
        sens_sd = sqrt(covariance.sens)
        conditionals.covariance[node, SENS_SENS] = covariance.sens
        conditionals.covariance[node, SENS_SPEC] = covariance.cross
        conditionals.covariance[node, SPEC_SPEC] = covariance.spec
        conditionals.cholesky[node, SENS_SENS] = sens_sd
        conditionals.cholesky[node, SENS_SPEC] = covariance.cross / sens_sd
        covariance_det = covariances.determinant[index] / determinant
        conditionals.cholesky[node, SPEC_SPEC] = sqrt(covariance_det) / sens_sd


@kernel
def pass_down(
    forest: Forest,
    messages: Messages,
    conditionals: Conditionals,
    whitened: Floats,
    effects: Floats,
    scale: float,
) -> None:
    """Set x = parent + C(h − J parent) + scale × Le. A scale of 0 gives the conditional means.

    Shapes: `whitened`, which is e, (nodes, 2); `effects`, which is x, (nodes + 1, 2).
    """
    cholesky = conditionals.cholesky
    for node in range(len(forest.study) - 1, -1, -1):
        precision, shift = matrix_at(messages.precision, node), vector_at(messages.shift, node)
        parent = vector_at(effects, forest.parent[node])
        covariance = matrix_at(conditionals.covariance, node)
        mean = times(covariance, minus(shift, times(precision, parent)))
        sens_noise, spec_noise = scale * whitened[node, SENS], scale * whitened[node, SPEC]
        effects[node, SENS] = parent.sens + mean.sens + cholesky[node, SENS_SENS] * sens_noise
        effects[node, SPEC] = (
            parent.spec
            + mean.spec
            + cholesky[node, SENS_SPEC] * sens_noise
            + cholesky[node, SPEC_SPEC] * spec_noise
        )
