"""Step 2: move all pooled logits at once, while the random effects follow."""

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.core.cholesky import cholesky, solve_lower, solve_upper
from nmaplug.dta.sampler.acceptance import accepts, log_weight_ratio, set_log_weights
from nmaplug.dta.sampler.algebra import copy, dot, minus, times
from nmaplug.dta.sampler.flow import flow
from nmaplug.dta.sampler.messages import conditional, message, pass_down, pass_up
from nmaplug.dta.sampler.state import Forest, Gaussian, Indices, PooledPrior, State, Tables


@kernel
def add_precision(
    forest: Forest, cell: Indices, messages: Floats, factors: Floats, links: Floats, total: Floats
) -> None:
    """Add the data's precision for the pooled logits, with the random effects integrated out.

    A binomial's own precision is a, its column of its table's J′. What it shares with another
    takes away a'Ca within a study-test and b'Cb within a study, where b = (I − JC)a.
    """
    first = 0
    for table in range(len(cell)):
        if forest.study[table] != forest.study[first]:
            first = table
        group = forest.parent[table]
        j, c = message(messages, table)[0], conditional(factors, table)
        passed = j[0] - j[0] * c[0] * j[0], -j[0] * c[1] * j[2], j[2] - j[2] * c[2] * j[2]
        for measure in range(2):
            this, logit = 2 * table + measure, 2 * cell[table] + measure
            a = times(passed, (1.0 - measure, float(measure)))
            ca = times(conditional(factors, group), a)
            b = minus(a, times(message(messages, group)[0], ca))
            cb = times(conditional(factors, forest.parent[group]), b)
            links[this, 0], links[this, 1] = a
            links[this, 2], links[this, 3] = b
            total[logit, logit - measure] += a[0]
            total[logit, logit] += measure * a[1]
            for other in range(2 * first, this + 1):
                shared = dot(cb, (links[other, 2], links[other, 3]))
                if forest.parent[other >> 1] == group:
                    shared += dot(ca, (links[other, 0], links[other, 1]))
                total[logit, 2 * cell[other >> 1] + (other & 1)] -= shared


@kernel
def set_gaussian(
    forest: Forest, cell: Indices, prior: PooledPrior, current: State, means: Floats, out: Gaussian
) -> None:
    """Find the surrogate posterior of the pooled logits. Its centre is one Newton step away."""
    root, step = out.root, out.centre
    for i in range(len(step)):
        for j in range(i):
            root[i, j] = 0.0
        root[i, i] = prior.precision[i]
        step[i] = 0.0 if prior.sparse[i] else prior.precision[i] * (prior.mean - current.pooled[i])
    pass_down(forest, current.messages, current.factors, current.whitened, 0.0, means)
    for table in range(len(cell)):
        precision, shift = message(current.messages, table)
        gradient = minus(shift, times(precision, (means[table, 0], means[table, 1])))
        step[2 * cell[table]] += gradient[0]
        step[2 * cell[table] + 1] += gradient[1]
    add_precision(forest, cell, current.messages, current.factors, out.links, root)
    cholesky(root)
    solve_lower(root, step)
    solve_upper(root, step)
    for i in range(len(step)):
        step[i] += current.pooled[i]


@kernel
def update_pooled(
    rng: Generator,
    forest: Forest,
    tables: Tables,
    prior: PooledPrior,
    current: State,
    proposal: State,
    gaussian: Gaussian,
    length: float,
) -> bool:
    """At a `length` of 1 the flow lasts about a quarter turn, which is an independent draw."""
    set_gaussian(forest, tables.cell, prior, current, proposal.effects, gaussian)
    for i in range(len(current.pooled)):
        gaussian.velocity[i] = 0.0 if prior.sparse[i] else rng.standard_normal()
    solve_upper(gaussian.root, gaussian.velocity)
    copy(current.pooled, proposal.pooled)
    if not flow(prior, gaussian, proposal.pooled, length * (0.8 + 0.7 * rng.random())):
        return False

    pass_up(
        forest,
        tables,
        proposal.pooled,
        current.covariances,
        proposal.messages,
        proposal.log_marginal,
    )
    pass_down(forest, proposal.messages, current.factors, current.whitened, 1.0, proposal.effects)
    set_log_weights(forest, tables, proposal.pooled, proposal.effects, proposal.log_weights)
    if not accepts(rng, log_weight_ratio(current.log_weights, proposal.log_weights)):
        return False
    copy(proposal.pooled, current.pooled)
    copy(proposal.messages, current.messages)
    copy(proposal.log_marginal, current.log_marginal)
    copy(proposal.effects, current.effects)
    copy(proposal.log_weights, current.log_weights)
    return True
