"""The arrays that the kernels work on.

The random effects form a forest: study > test within a study > 2×2 table. Its nodes are numbered
tables first, then study-tests, then studies, so that children come before their parents. One
extra node, whose effect is always zero, is the parent of every study. Pooled logits are numbered
2 × cell + measure, where a cell is a test at one threshold. "Heterogeneity" means the SDs and the
angles whose cosines are the correlations.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nmaplug.core.arrays import Bools, Floats, Ints

Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares compiled code a test for negative indices at every look-up."""

TABLES, STUDY_TESTS, STUDIES = 0, 1, 2
LEVELS = 3


class Forest(NamedTuple):
    """Who is whose parent. Tables are sorted by study, then by cell."""

    starts: Indices  # (5,) the first node of each level, the extra node, and one past it
    parent: Indices  # (nodes,)
    study: Indices  # (nodes,)
    kind: Indices  # (nodes,) which covariance the node's own effect has


class Tables(NamedTuple):
    """The data, and the Gaussian surrogate exp(shift θ − precision θ² / 2) of each binomial."""

    cell: Indices  # (tables,)
    counts: Floats  # (tables, 2, 2) by measure: correct results, people
    surrogate: Floats  # (tables, 2, 2) by measure: shift, precision
    exact: bool  # False makes the surrogates the target, which only the start of warm-up does


class PooledPrior(NamedTuple):
    """The truncated normal prior of the pooled logits."""

    mean: float
    precision: Floats  # (logits,)
    order: Indices  # (constraints, 2) the first logit may not fall below the second
    sparse: Bools  # (logits,) has almost no events, and so flat surrogates


class SpreadPrior(NamedTuple):
    """The uniform priors of the heterogeneity, and the moves that update it."""

    bound: Floats  # (heterogeneity,)
    kinds: Ints  # (kinds, 3) positions of a covariance's two SDs and its angle (-1: none)
    moves: Ints  # (moves, 3) two positions (equal for a lone move), and the lowest level changed


class State(NamedTuple):
    """A state of the chain (`pooled`, `heterogeneity`, `whitened`), and all that follows."""

    pooled: Floats  # (logits,)
    heterogeneity: Floats  # (heterogeneity,)
    whitened: Floats  # (nodes, 2) whitened random effects
    covariances: Floats  # (kinds, 4) a symmetric matrix and its determinant
    messages: Floats  # (nodes + 1, 5) precision and shift from the data below the node
    log_marginal: Floats  # (3,) each level's term of the surrogate marginal log-likelihood
    factors: Floats  # (nodes, 6) conditional covariance, and its Cholesky factor
    effects: Floats  # (nodes + 1, 2) the sum of the random effects from the study down
    log_weights: Floats  # (studies,) true minus surrogate log-likelihood


class Gaussian(NamedTuple):
    """The surrogate posterior of the pooled logits, and room for a particle that moves in it."""

    root: Floats  # (logits, logits) lower Cholesky factor of the precision, diagonal inverted
    centre: Floats  # (logits,)
    velocity: Floats  # (logits,)
    kicks: Floats  # (constraints, logits) covariance × normal of each wall
    known: Bools  # (constraints,) which kicks have been computed
    links: Floats  # (2 × tables, 4) how each binomial pulls on its study-test and its study


class Tuning(NamedTuple):
    """Step sizes and proposals, which adapt during warm-up and are then frozen."""

    studies: Floats  # (studies,) Crank-Nicolson steps
    moves: Floats  # (moves,) steps of the moves of the heterogeneity
    blocks: Floats  # (2,) the length of the flow, and the share of moves that is tried
    quantiles: Floats  # (heterogeneity, bins + 1) quantiles of an approximate posterior


class Model(NamedTuple):
    forest: Forest
    tables: Tables
    pooled: PooledPrior
    heterogeneity: SpreadPrior


def empty_state(model: Model) -> State:
    _, _, first_study, nodes, _ = model.forest.starts
    return State(
        pooled=np.zeros(len(model.pooled.sparse)),
        heterogeneity=np.zeros(len(model.heterogeneity.bound)),
        whitened=np.zeros((nodes, 2)),
        covariances=np.zeros((len(model.heterogeneity.kinds), 4)),
        messages=np.zeros((nodes + 1, 5)),
        log_marginal=np.zeros(LEVELS),
        factors=np.zeros((nodes, 6)),
        effects=np.zeros((nodes + 1, 2)),
        log_weights=np.zeros(nodes - first_study),
    )


def empty_gaussian(model: Model) -> Gaussian:
    logits, walls = len(model.pooled.sparse), len(model.pooled.order)
    return Gaussian(
        root=np.zeros((logits, logits)),
        centre=np.zeros(logits),
        velocity=np.zeros(logits),
        kicks=np.zeros((walls, logits)),
        known=np.zeros(walls, dtype=bool),
        links=np.zeros((2 * len(model.tables.cell), 4)),
    )
