"""The arrays that a chain changes. `model` explains the numbering."""

from typing import NamedTuple

import numpy as np

from nmaplug.core.arrays import Bools, Floats
from nmaplug.dta.sampler.algebra import MATRIX_ENTRIES, MEASURES
from nmaplug.dta.sampler.model import Model


class Covariances(NamedTuple):
    """The distinct prior covariances V of the random effects."""

    matrix: Floats  # (covariances, 3)
    determinant: Floats  # (covariances,)


class Positions(NamedTuple):
    """The thresholds on the scale on which logits are linear."""

    x: Floats  # (thresholds, 2)
    centre: Floats  # (leaves, 2) the weighted mean over a leaf's tables
    log_width: Floats  # (leaves, 2) the log of their weighted SD


class Slopes(NamedTuple):
    """Each leaf's own slopes."""

    slope: Floats  # (leaves, 2) negative for sensitivity
    log_span: Floats  # (leaves, 2) the log of the slope's size times the width
    log_marginal: Floats  # (leaves, 2) of the span's surrogate, with the slope integrated out


class Messages(NamedTuple):
    """The surrogate likelihood exp(h'x − x'Jx / 2) of the data below each node."""

    precision: Floats  # (nodes + 1, 3) J
    shift: Floats  # (nodes + 1, 2) h
    log_marginal: Floats  # (levels,) each level's term of the marginal log-likelihood


class Conditionals(NamedTuple):
    """The covariance of each node's own effect, given its parent's and the data."""

    covariance: Floats  # (nodes + 1, 3) C
    cholesky: Floats  # (nodes, 3) the lower triangular L, where LL' = C


class State(NamedTuple):
    """A state of the chain, which is the first four fields, and all that follows from it."""

    coefficients: Floats  # (coefficients,)
    hyper: Floats  # (hyperparameters,)
    whitened: Floats  # (nodes, 2) random effects, standard normal under the surrogates
    whitened_slopes: Floats  # (leaves, 2) likewise
    covariances: Covariances
    positions: Positions
    slopes: Slopes
    locations: Floats  # (leaves, 2)
    messages: Messages
    conditionals: Conditionals
    effects: Floats  # (nodes + 1, 2) the sum of the random effects from the study down
    log_weights: Floats  # (studies,) true minus surrogate log-likelihood
    log_marginals: Floats  # (studies,) under the surrogates; set only where they are needed


class CoefficientGaussian(NamedTuple):
    """The surrogate posterior of the coefficients before truncation, with precision Q."""

    cholesky: Floats  # (coefficients, coefficients) lower Cholesky factor of Q, diagonal inverted
    mean: Floats  # (coefficients,)


class Particle(NamedTuple):
    """Working space for the Hamiltonian flow. A constraint is a wall f'β ≥ 0."""

    velocity: Floats  # (coefficients,)
    reflections: Floats  # (constraints, coefficients) Q⁻¹f, along which a wall changes the velocity
    has_reflection: Bools  # (constraints,) which of those have been computed


class CrossPrecisions(NamedTuple):
    """Minus the mixed second derivative of the surrogate log-likelihood, for each leaf's logit.

    One derivative is in the logit's location, and the other in a random effect above it. The
    effects below that one are integrated out.
    """

    parent: Floats  # (logits, 2)
    grandparent: Floats  # (logits, 2)


class Workspace(NamedTuple):
    """What the update of the coefficients overwrites, because kernels cannot allocate."""

    gaussian: CoefficientGaussian
    particle: Particle
    cross_precisions: CrossPrecisions


class Tuning(NamedTuple):
    """Step sizes and proposals, which adapt during warm-up and are then frozen."""

    studies: Floats  # (studies,) Crank-Nicolson steps
    duration: Floats  # (1,) of the flow
    moves: Floats  # (moves,) the step of each
    sweeps: Floats  # (sweeps,) a factor on the steps of a sweep's moves
    quantiles: Floats  # (hyperparameters, bins + 1) of an approximate posterior


def empty_state(model: Model) -> State:
    nodes, covariances = len(model.forest.study), len(model.hyper_prior.angle)
    studies, sloped = int(model.forest.study[-1]) + 1, len(model.curves.root_slope)

    def vectors(count: int) -> Floats:
        return np.zeros((count, MEASURES))

    def matrices(count: int) -> Floats:
        return np.zeros((count, MATRIX_ENTRIES))

    levels = len(model.forest.level_start) - 2
    return State(
        coefficients=np.zeros(len(model.coefficient_prior.mean)),
        hyper=np.zeros(len(model.hyper_prior.upper_bound)),
        whitened=vectors(nodes),
        whitened_slopes=vectors(sloped),
        covariances=Covariances(matrices(covariances), np.zeros(covariances)),
        positions=Positions(vectors(len(model.curves.scale)), vectors(sloped), vectors(sloped)),
        slopes=Slopes(vectors(sloped), vectors(sloped), vectors(sloped)),
        locations=vectors(len(model.terms.term)),
        messages=Messages(matrices(nodes + 1), vectors(nodes + 1), np.zeros(levels)),
        conditionals=Conditionals(matrices(nodes + 1), matrices(nodes)),
        effects=vectors(nodes + 1),
        log_weights=np.zeros(studies),
        log_marginals=np.zeros(studies),
    )


def empty_workspace(model: Model) -> Workspace:
    size, constraints = len(model.coefficient_prior.mean), len(model.coefficient_prior.constraints)
    logits = MEASURES * len(model.terms.term)
    return Workspace(
        CoefficientGaussian(cholesky=np.zeros((size, size)), mean=np.zeros(size)),
        Particle(np.zeros(size), np.zeros((constraints, size)), np.zeros(constraints, dtype=bool)),
        CrossPrecisions(np.zeros((logits, MEASURES)), np.zeros((logits, MEASURES))),
    )
