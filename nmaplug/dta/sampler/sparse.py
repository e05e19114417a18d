"""Step 4: slice-sample each pooled logit that has almost no events (Neal 2003).

Such a posterior is steep on one side and flat on the other, unlike any Gaussian. Its surrogates are
flat, so no message depends on it, and the random effects stay where they are while it moves.
"""

from math import log, sqrt

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.acceptance import binomial_loglik
from nmaplug.dta.sampler.state import (
    CORRECT,
    HIGHER,
    LOWER,
    PEOPLE,
    PooledPrior,
    Tables,
    row_and_measure,
)

FIRST_BRACKET = 4.0
"""The width of the first bracket, in prior SDs."""
NARROWEST_BRACKET = 1e-12


@kernel
def log_density(
    tables: Tables, prior: PooledPrior, effects: Floats, logit: int, value: float
) -> float:
    """The true conditional log density of one pooled logit, up to a constant."""
    cell, measure = row_and_measure(logit)
    counts = tables.counts
    total: float = -prior.precision[logit] * (value - prior.mean) * (value - prior.mean) / 2
    for table in range(len(tables.cell)):
        if tables.cell[table] == cell:
            correct, people = counts[table, measure, CORRECT], counts[table, measure, PEOPLE]
            total += binomial_loglik(value + effects[table, measure], correct, people)
    return total


@kernel
def slice_sample(
    rng: Generator, tables: Tables, prior: PooledPrior, effects: Floats, pooled: Floats, logit: int
) -> None:
    """Update `pooled[logit]` within its constraints, by shrinking a bracket round it."""
    old, width = pooled[logit], FIRST_BRACKET / sqrt(prior.precision[logit])
    left = old - width * rng.random()
    right = left + width
    for i in range(len(prior.constraints)):
        high, low = prior.constraints[i, HIGHER], prior.constraints[i, LOWER]
        if high == logit:
            left = max(left, pooled[low])
        if low == logit:
            right = min(right, pooled[high])

    height = log_density(tables, prior, effects, logit, old) + log(1 - rng.random())
    while right - left > NARROWEST_BRACKET:
        value = left + (right - left) * rng.random()
        if log_density(tables, prior, effects, logit, value) >= height:
            pooled[logit] = value
            return
        left, right = (value, right) if value < old else (left, value)


@kernel
def update_sparse(
    rng: Generator, tables: Tables, prior: PooledPrior, effects: Floats, pooled: Floats
) -> bool:
    """Returns whether there was anything to update.

    Shapes: `effects` (nodes + 1, 2), `pooled` (logits,).
    """
    moved = False
    for logit in range(len(pooled)):
        if prior.sparse[logit]:
            slice_sample(rng, tables, prior, effects, pooled, logit)
            moved = True
    return moved
