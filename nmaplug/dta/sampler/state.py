"""The arrays that the kernels work on.

The random effects form a forest: study > test within a study > 2×2 table. Its nodes are numbered
tables first, then study-tests, then studies, so that children come before their parents. One
extra node, whose effect is always zero, is the parent of every study.

A cell is a test at one threshold, and has a pooled logit for each measure. A table has a binomial
for each measure. `flat_index` numbers both. The heterogeneity parameters are the SDs, and the
angles whose cosines are the correlations. A last axis of 2 or 3 is a vector or a matrix over the
measures, as `algebra` lays them out.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nmaplug.core.arrays import Bools, Floats, Ints, kernel
from nmaplug.dta.sampler.algebra import MATRIX_ENTRIES, MEASURES

Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares compiled code a test for negative indices at every look-up."""

LEVELS = 3
TABLES, STUDY_TESTS, STUDIES = range(LEVELS)
CORRECT, PEOPLE = range(2)
"""The last axis of `Tables.counts`."""
HIGHER, LOWER = range(2)
"""The columns of `PooledPrior.constraints`."""
FLOW_DURATION, SHARE_OF_MOVES = range(2)
"""The entries of `Tuning.blocks`."""


@kernel
def flat_index(row: int, measure: int) -> int:
    """The number of a cell's pooled logit, or of a table's binomial."""
    return MEASURES * row + measure


@kernel
def row_and_measure(index: int) -> tuple[int, int]:
    """The inverse of `flat_index`."""
    return index // MEASURES, index % MEASURES


class Forest(NamedTuple):
    """The nesting of the random effects. Tables are sorted by study, then by cell."""

    level_start: Indices  # (5,) the first node of each level, the extra node, and one past it
    parent: Indices  # (nodes,)
    study: Indices  # (nodes,)
    covariance_index: Indices  # (nodes,) which of the `Covariances` the node's own effect has


class Tables(NamedTuple):
    """The data, and the Gaussian surrogate exp(shift θ − precision θ² / 2) of each binomial."""

    cell: Indices  # (tables,)
    counts: Floats  # (tables, 2, 2) by measure: CORRECT results, PEOPLE
    surrogate_shift: Floats  # (tables, 2)
    surrogate_precision: Floats  # (tables, 2)
    exact: bool  # False makes the surrogates the target, which only the start of warm-up does


class PooledPrior(NamedTuple):
    """The truncated normal prior of the pooled logits."""

    mean: float
    precision: Floats  # (logits,)
    constraints: Indices  # (constraints, 2) the HIGHER logit may not fall below the LOWER
    sparse: Bools  # (logits,) has almost no events, and so flat surrogates


class HeterogeneityPrior(NamedTuple):
    """The uniform priors of the heterogeneity, the covariances it makes, and its moves.

    Parameters are given by their positions in `State.heterogeneity`.
    """

    upper_bound: Floats  # (parameters,)
    sens_sd: Ints  # (covariances,) the parameter that is the SD of logit sensitivity
    spec_sd: Ints  # (covariances,) likewise for specificity
    angle: Ints  # (covariances,) likewise for the correlation, or negative if there is none
    moved: Ints  # (moves,) the parameter that a move changes
    partner: Ints  # (moves,) the SD that it is rotated with, or itself if it moves alone
    lowest_level: Ints  # (moves,) the lowest level whose covariance changes


class Model(NamedTuple):
    forest: Forest
    tables: Tables
    pooled: PooledPrior
    heterogeneity: HeterogeneityPrior


class Covariances(NamedTuple):
    """The distinct prior covariances V of the random effects."""

    matrix: Floats  # (covariances, 3)
    determinant: Floats  # (covariances,)


class Messages(NamedTuple):
    """The surrogate likelihood exp(h'x − x'Jx / 2) of the data below each node."""

    precision: Floats  # (nodes + 1, 3) J
    shift: Floats  # (nodes + 1, 2) h


class Conditionals(NamedTuple):
    """The covariance of each node's own effect, given its parent's and the data."""

    covariance: Floats  # (nodes, 3) C
    cholesky: Floats  # (nodes, 3) the lower triangular L, where LL' = C


class State(NamedTuple):
    """A state of the chain, which is the first three fields, and all that follows from it."""

    pooled: Floats  # (logits,)
    heterogeneity: Floats  # (parameters,)
    whitened: Floats  # (nodes, 2) random effects, standard normal under the surrogates
    covariances: Covariances
    messages: Messages
    log_marginal: Floats  # (levels,) each level's term of the surrogate marginal log-likelihood
    conditionals: Conditionals
    effects: Floats  # (nodes + 1, 2) the sum of the random effects from the study down
    log_weights: Floats  # (studies,) true minus surrogate log-likelihood


class PooledGaussian(NamedTuple):
    """The surrogate posterior of the pooled logits before truncation, with precision Q."""

    cholesky: Floats  # (logits, logits) lower Cholesky factor of Q, diagonal inverted
    mean: Floats  # (logits,)


class Particle(NamedTuple):
    """Working space for the Hamiltonian flow. A constraint is a wall f'β ≥ 0."""

    velocity: Floats  # (logits,)
    reflections: Floats  # (constraints, logits) Q⁻¹f, along which a wall changes the velocity
    has_reflection: Bools  # (constraints,) which of those have been computed


class CrossPrecisions(NamedTuple):
    """Minus the mixed second derivative of the surrogate log-likelihood, for each binomial.

    One derivative is in the binomial's pooled logit, and the other in a random effect above it.
    The effects below that one are integrated out.
    """

    study_test: Floats  # (binomials, 2)
    study: Floats  # (binomials, 2)


class Workspace(NamedTuple):
    """What the update of the pooled logits overwrites, because kernels cannot allocate."""

    gaussian: PooledGaussian
    particle: Particle
    cross_precisions: CrossPrecisions


class Tuning(NamedTuple):
    """Step sizes and proposals, which adapt during warm-up and are then frozen."""

    studies: Floats  # (studies,) Crank-Nicolson steps
    moves: Floats  # (moves,) steps of the moves of the heterogeneity
    blocks: Floats  # (2,) the FLOW_DURATION, and the SHARE_OF_MOVES that a sweep tries
    quantiles: Floats  # (parameters, bins + 1) of an approximate posterior of the heterogeneity


def empty_state(model: Model) -> State:
    nodes, covariances = len(model.forest.parent), len(model.heterogeneity.angle)
    return State(
        pooled=np.zeros(len(model.pooled.precision)),
        heterogeneity=np.zeros(len(model.heterogeneity.upper_bound)),
        whitened=np.zeros((nodes, MEASURES)),
        covariances=Covariances(np.zeros((covariances, MATRIX_ENTRIES)), np.zeros(covariances)),
        messages=Messages(np.zeros((nodes + 1, MATRIX_ENTRIES)), np.zeros((nodes + 1, MEASURES))),
        log_marginal=np.zeros(LEVELS),
        conditionals=Conditionals(
            np.zeros((nodes, MATRIX_ENTRIES)), np.zeros((nodes, MATRIX_ENTRIES))
        ),
        effects=np.zeros((nodes + 1, MEASURES)),
        log_weights=np.zeros(nodes - model.forest.level_start[STUDIES]),
    )


def empty_workspace(model: Model) -> Workspace:
    logits, constraints = len(model.pooled.precision), len(model.pooled.constraints)
    binomials = MEASURES * len(model.tables.cell)
    return Workspace(
        PooledGaussian(cholesky=np.zeros((logits, logits)), mean=np.zeros(logits)),
        Particle(
            velocity=np.zeros(logits),
            reflections=np.zeros((constraints, logits)),
            has_reflection=np.zeros(constraints, dtype=bool),
        ),
        CrossPrecisions(np.zeros((binomials, MEASURES)), np.zeros((binomials, MEASURES))),
    )
