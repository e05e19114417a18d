"""Step 2: move all pooled logits at once, while the random effects follow."""

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.core.cholesky import cholesky, solve_lower, solve_upper
from nmaplug.dta.sampler.acceptance import accepts, log_weight_ratio, set_log_weights
from nmaplug.dta.sampler.algebra import (
    MEASURES,
    SENS,
    SPEC,
    Symmetric,
    Vector,
    copy,
    dot,
    matrix_at,
    minus,
    set_vector,
    times,
    vector_at,
)
from nmaplug.dta.sampler.flow import flow
from nmaplug.dta.sampler.messages import pass_down, pass_up
from nmaplug.dta.sampler.state import (
    Conditionals,
    CrossPrecisions,
    Forest,
    Indices,
    Messages,
    PooledPrior,
    State,
    Tables,
    Workspace,
    flat_index,
    row_and_measure,
)

SHORTEST_FLOW, FLOW_JITTER = 0.8, 0.7
"""The tuned duration is multiplied by a uniform number with this minimum and this range."""


@kernel
def table_precision(messages: Messages, conditionals: Conditionals, table: int) -> Symmetric:
    """J′ = J − JCJ, a table's precision with its own effect integrated out. Its J is diagonal."""
    precision = matrix_at(messages.precision, table)
    covariance = matrix_at(conditionals.covariance, table)
    return Symmetric(
        precision.sens - precision.sens * covariance.sens * precision.sens,
        -precision.sens * covariance.cross * precision.spec,
        precision.spec - precision.spec * covariance.spec * precision.spec,
    )


@kernel
def add_data_precision(
    forest: Forest,
    cell: Indices,
    messages: Messages,
    conditionals: Conditionals,
    cross: CrossPrecisions,
    precision: Floats,
) -> None:
    """Add the data's precision for the pooled logits, with the random effects integrated out.

    This is a Schur complement. A binomial's cross-precision with its study-test's effect is a, its
    column of its table's J′. With its study's effect it is b = (I − JC)a. Integrating out those
    effects subtracts a'Ca for each two binomials of a study-test, and b'Cb for each two of a study.

    Shapes: `cell` (tables,); `precision` (logits, logits), whose lower triangle is added to.
    """
    covariance, first_of_study = conditionals.covariance, 0
    for table in range(len(cell)):
        if forest.study[table] != forest.study[first_of_study]:
            first_of_study = table
        study_test = forest.parent[table]
        study = forest.parent[study_test]
        own_precision = table_precision(messages, conditionals, table)
        for measure in range(MEASURES):
            binomial, logit = flat_index(table, measure), flat_index(cell[table], measure)
            unit = Vector(1.0 - measure, float(measure))
            # A slope is how far the effect's conditional mean falls as the logit rises: Ca or Cb.
            study_test_cross = times(own_precision, unit)
            study_test_slope = times(matrix_at(covariance, study_test), study_test_cross)
            absorbed = times(matrix_at(messages.precision, study_test), study_test_slope)
            study_cross = minus(study_test_cross, absorbed)
            study_slope = times(matrix_at(covariance, study), study_cross)
            set_vector(cross.study_test, binomial, study_test_cross)
            set_vector(cross.study, binomial, study_cross)

            precision[logit, flat_index(cell[table], SENS)] += study_test_cross.sens
            if measure == SPEC:
                precision[logit, logit] += study_test_cross.spec
            for other in range(flat_index(first_of_study, SENS), binomial + 1):
                other_table, other_measure = row_and_measure(other)
                shared = dot(study_slope, vector_at(cross.study, other))
                if forest.parent[other_table] == study_test:
                    shared += dot(study_test_slope, vector_at(cross.study_test, other))
                precision[logit, flat_index(cell[other_table], other_measure)] -= shared


@kernel
def set_pooled_gaussian(
    forest: Forest,
    cell: Indices,
    prior: PooledPrior,
    current: State,
    mean_effects: Floats,
    work: Workspace,
) -> None:
    """Set `work.gaussian` to the pooled logits' surrogate posterior, by one Newton step.

    Shapes: `cell` (tables,); `mean_effects` (nodes + 1, 2), which is overwritten.
    """
    messages, conditionals, gaussian = current.messages, current.conditionals, work.gaussian
    # In place, the precision becomes its Cholesky factor, and the gradient becomes the mean.
    precision, gradient = gaussian.cholesky, gaussian.mean
    for i in range(len(gradient)):
        for j in range(i):
            precision[i, j] = 0.0
        precision[i, i] = prior.precision[i]
        prior_score = prior.precision[i] * (prior.mean - current.pooled[i])
        gradient[i] = 0.0 if prior.sparse[i] else prior_score
    pass_down(forest, messages, conditionals, current.whitened, mean_effects, scale=0.0)
    for table in range(len(cell)):
        fitted = times(matrix_at(messages.precision, table), vector_at(mean_effects, table))
        score = minus(vector_at(messages.shift, table), fitted)
        gradient[flat_index(cell[table], SENS)] += score.sens
        gradient[flat_index(cell[table], SPEC)] += score.spec
    add_data_precision(forest, cell, messages, conditionals, work.cross_precisions, precision)
    cholesky(precision)
    solve_lower(gaussian.cholesky, gradient)
    solve_upper(gaussian.cholesky, gradient)
    for i in range(len(gaussian.mean)):
        gaussian.mean[i] += current.pooled[i]


@kernel
def update_pooled(
    rng: Generator,
    forest: Forest,
    tables: Tables,
    prior: PooledPrior,
    current: State,
    proposal: State,
    work: Workspace,
    duration: float,
) -> bool:
    """At a `duration` of 1 the flow lasts about a quarter turn, which is an independent draw."""
    gaussian, particle = work.gaussian, work.particle
    set_pooled_gaussian(forest, tables.cell, prior, current, proposal.effects, work)
    for i in range(len(current.pooled)):
        particle.velocity[i] = 0.0 if prior.sparse[i] else rng.standard_normal()
    solve_upper(gaussian.cholesky, particle.velocity)
    copy(current.pooled, proposal.pooled)
    jittered = duration * (SHORTEST_FLOW + FLOW_JITTER * rng.random())
    if not flow(prior, gaussian, particle, proposal.pooled, jittered):
        return False

    pass_up(
        forest,
        tables,
        proposal.pooled,
        current.covariances,
        proposal.messages,
        proposal.log_marginal,
    )
    pass_down(
        forest,
        proposal.messages,
        current.conditionals,
        current.whitened,
        proposal.effects,
        scale=1.0,
    )
    set_log_weights(forest, tables, proposal.pooled, proposal.effects, proposal.log_weights)
    if not accepts(rng, log_weight_ratio(current.log_weights, proposal.log_weights)):
        return False
    copy(proposal.pooled, current.pooled)
    copy(proposal.messages.precision, current.messages.precision)
    copy(proposal.messages.shift, current.messages.shift)
    copy(proposal.log_marginal, current.log_marginal)
    copy(proposal.effects, current.effects)
    copy(proposal.log_weights, current.log_weights)
    return True
