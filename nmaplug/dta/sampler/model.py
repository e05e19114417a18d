"""The arrays that describe a model and its data.

The random effects form a forest of up to three levels: study > test within a study > 2×2 table.
Nodes are numbered from the lowest level up, so that children come before their parents. One extra
node, the root, has no effect and is the parent of every study.

A leaf is a node of the lowest level, and has a logit for each measure. It holds one table or, under
threshold curves, all the tables of one study and test. Its location is that logit without the
random effects: a weighted sum of terms, each of which has a coefficient for each measure.
`flat_index` numbers the coefficients. All other parameters are hyperparameters, which lie between 0
and a bound. A last axis of 2 or 3 is a vector or a matrix over the measures, as in `algebra`.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nmaplug.core.arrays import Bools, Floats, Ints, kernel
from nmaplug.dta.sampler.algebra import MEASURES

Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares compiled code a test for negative indices at every look-up."""

NONE = -1
"""In place of the position of a hyperparameter."""
HIGHER, LOWER = range(2)
"""The columns of `CoefficientPrior.constraints`."""
UNIFORM, NORMAL, STUDENT, SINE = range(4)
"""The families of `HyperPrior`. Under the last, an angle's cosine is uniform."""
STUDENT_DF = 10
SHAPE_SHIFT = 6.0
"""What is added to a Box-Cox parameter to make it a positive hyperparameter."""
PLAIN, RESHAPING, RESCALING = range(3)
"""A move of the locations may also change the thresholds' positions, or scale some coefficients."""


@kernel
def flat_index(row: int, measure: int) -> int:
    """The number of a term's coefficient, or of a leaf's logit."""
    return MEASURES * row + measure


@kernel
def row_and_measure(index: int) -> tuple[int, int]:
    """The inverse of `flat_index`."""
    return index // MEASURES, index % MEASURES


class Forest(NamedTuple):
    """The nesting of the random effects. Leaves are sorted by study, then by test."""

    level_start: Indices  # (levels + 2,) the first node of each level, the root, and one past it
    parent: Indices  # (nodes + 1,)
    study: Indices  # (nodes,)
    covariance_index: Indices  # (nodes,) which of the `Covariances` the node's own effect has


class Terms(NamedTuple):
    """The terms in each leaf's location. The first is its own cell or curve."""

    term: Indices  # (leaves, width)
    weight: Floats  # (leaves, width)


class Tables(NamedTuple):
    """The likelihood, as a binomial for each table and measure, times a term for each gap.

    A multinomial over thresholds has that form. With logits a > b at neighbouring thresholds, the
    chance of lying between them is expit(a) expit(−b) (1 − exp(b − a)).
    """

    correct: Floats  # (tables, 2)
    people: Floats  # (tables, 2)
    between: Floats  # (tables, 2) the people between this table's threshold and its neighbour's
    neighbour: Indices  # (tables, 2) the table with the next lower logit, or this one itself


class Curves(NamedTuple):
    """How logits change with the threshold. Without curves, every array is empty."""

    first_table: Indices  # (leaves + 1,)
    threshold: Indices  # (tables,)
    distance: Floats  # (thresholds,) from the test's central one, as a log ratio if it has a shape
    scale: Floats  # (thresholds,) takes a distance to a position, which rises with strictness
    shape: Ints  # (thresholds, 2) the hyperparameter for the Box-Cox transformation, or NONE
    root_slope: Ints  # (leaves, 2) that for the square root of the pooled slope, or NONE
    slope_sd: Ints  # (2,) that for the SD of the studies' log slopes


class Surrogates(NamedTuple):
    """Gaussian stand-ins exp(shift θ − precision θ² / 2) for each leaf's likelihood.

    One is in the leaf's logit. Under curves that is the weighted mean of its tables' logits, and a
    second is in the log of their weighted SD, the span. The likelihood almost factorises in these.
    """

    shift: Floats  # (leaves, 2)
    precision: Floats  # (leaves, 2)
    span_shift: Floats  # (leaves, 2)
    span_precision: Floats  # (leaves, 2)
    weight: Floats  # (tables, 2)
    exact: bool  # False makes the surrogates the target, which only the start of warm-up does


class CoefficientPrior(NamedTuple):
    """Independent normal priors, truncated by the constraints."""

    mean: Floats  # (coefficients,)
    sd: Floats  # (coefficients,)
    spread: Ints  # (coefficients,) the hyperparameter that multiplies the SD, or NONE
    constraints: Indices  # (constraints, 2) the HIGHER coefficient may not fall below the LOWER
    sparse: Bools  # (coefficients,) has almost no events, and so flat surrogates


class HyperPrior(NamedTuple):
    """The priors of the hyperparameters, and which of them make each covariance."""

    upper_bound: Floats  # (hyperparameters,)
    family: Ints  # (hyperparameters,)
    centre: Floats  # (hyperparameters,)
    scale: Floats  # (hyperparameters,)
    sens_sd: Ints  # (covariances,) the one that is the SD of logit sensitivity
    spec_sd: Ints  # (covariances,) likewise for specificity
    angle: Ints  # (covariances,) the one whose cosine is the correlation, or NONE


class Moves(NamedTuple):
    """Metropolis moves, in sweeps. The first sweep changes covariances, and the rest locations."""

    sweep_start: Ints  # (sweeps + 1,)
    moved: Ints  # (moves,) the hyperparameter that a move changes
    partner: Ints  # (moves,) the SD that it is rotated with, or itself if it moves alone
    reach: Ints  # (moves,) the lowest level that changes; or PLAIN, RESHAPING or RESCALING


class Model(NamedTuple):
    forest: Forest
    terms: Terms
    tables: Tables
    curves: Curves
    surrogates: Surrogates
    coefficient_prior: CoefficientPrior
    hyper_prior: HyperPrior
    moves: Moves
