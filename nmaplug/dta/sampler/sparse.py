"""Step 4: slice-sample each pooled logit that has almost no events (Neal 2003).

Such a posterior is a cliff beside a plateau, which no Gaussian resembles. Its surrogates are flat,
so no message depends on it, and the random effects stay where they are while it moves.
"""

from math import log, sqrt

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.acceptance import binomial
from nmaplug.dta.sampler.state import PooledPrior, Tables

WINDOW = 4.0
"""The width of the first bracket, in prior SDs."""


@kernel
def log_density(
    tables: Tables, prior: PooledPrior, effects: Floats, logit: int, value: float
) -> float:
    """The true conditional log density of one pooled logit, up to a constant."""
    measure, counts = logit & 1, tables.counts
    total: float = -prior.precision[logit] * (value - prior.mean) * (value - prior.mean) / 2
    for table in range(len(tables.cell)):
        if tables.cell[table] == logit >> 1:
            own = value + effects[table, measure]
            total += binomial(own, counts[table, measure, 0], counts[table, measure, 1])
    return total


@kernel
def slice_sample(
    rng: Generator, tables: Tables, prior: PooledPrior, effects: Floats, pooled: Floats, logit: int
) -> None:
    old, width = pooled[logit], WINDOW / sqrt(prior.precision[logit])
    left = old - width * rng.random()
    right = left + width
    for wall in range(len(prior.order)):
        high, low = prior.order[wall, 0], prior.order[wall, 1]
        if high == logit:
            left = max(left, pooled[low])
        if low == logit:
            right = min(right, pooled[high])

    height = log_density(tables, prior, effects, logit, old) + log(1 - rng.random())
    while right - left > 1e-12:
        value = left + (right - left) * rng.random()
        if log_density(tables, prior, effects, logit, value) >= height:
            pooled[logit] = value
            return
        left, right = (value, right) if value < old else (left, value)


@kernel
def update_sparse(
    rng: Generator, tables: Tables, prior: PooledPrior, effects: Floats, pooled: Floats
) -> bool:
    """Returns whether there was anything to update."""
    moved = False
    for logit in range(len(pooled)):
        if prior.sparse[logit]:
            slice_sample(rng, tables, prior, effects, pooled, logit)
            moved = True
    return moved
