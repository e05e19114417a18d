"""Step 2: move all coefficients at once, while the random effects follow."""

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.core.cholesky import cholesky, solve_lower, solve_upper
from nmaplug.dta.sampler.acceptance import accepts, log_weight_ratio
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
from nmaplug.dta.sampler.likelihood import set_log_weights
from nmaplug.dta.sampler.locations import set_locations
from nmaplug.dta.sampler.messages import copy_messages, pass_down, pass_up
from nmaplug.dta.sampler.model import (
    NONE,
    CoefficientPrior,
    Model,
    Terms,
    flat_index,
    row_and_measure,
)
from nmaplug.dta.sampler.state import Conditionals, CrossPrecisions, Messages, State, Workspace

SHORTEST_FLOW, FLOW_JITTER = 0.8, 0.7
"""The tuned duration is multiplied by a uniform number with this minimum and this range."""


@kernel
def prior_sd(prior: CoefficientPrior, hyper: Floats, i: int) -> float:
    return float(prior.sd[i] * (1.0 if prior.spread[i] == NONE else hyper[prior.spread[i]]))


@kernel
def leaf_precision(messages: Messages, conditionals: Conditionals, leaf: int) -> Symmetric:
    """J′ = J − JCJ, a leaf's precision with its own effect integrated out. Its J is diagonal."""
    precision = matrix_at(messages.precision, leaf)
    covariance = matrix_at(conditionals.covariance, leaf)
    return Symmetric(
        precision.sens - precision.sens * covariance.sens * precision.sens,
        -precision.sens * covariance.cross * precision.spec,
        precision.spec - precision.spec * covariance.spec * precision.spec,
    )


@kernel
def add_to_terms(terms: Terms, one: int, other: int, value: float, matrix: Floats) -> None:
    """Share out what two logits have in common among each two of their coefficients."""
    (leaf, measure), (other_leaf, other_measure) = row_and_measure(one), row_and_measure(other)
    if terms.term.shape[1] == 1:  # The loops below would cost more than all else in this step.
        row, column = terms.term[leaf, 0], terms.term[other_leaf, 0]
        matrix[flat_index(row, measure), flat_index(column, other_measure)] += value
        return
    for j in range(terms.term.shape[1]):
        row, share = flat_index(terms.term[leaf, j], measure), value * terms.weight[leaf, j]
        for k in range(terms.term.shape[1]):
            column = flat_index(terms.term[other_leaf, k], other_measure)
            matrix[row, column] += share * terms.weight[other_leaf, k]


@kernel
def set_data_precision(
    model: Model, state: State, cross: CrossPrecisions, precision: Floats
) -> None:
    """Set the lower triangle to the coefficients' precision, with the effects integrated out.

    This is a Schur complement. A logit's cross-precision with its parent's effect is a, its column
    of its leaf's J′. With its grandparent's effect it is b = (I − JC)a. Integrating out those
    effects subtracts a'Ca for each two logits under a parent, and b'Cb for each two under a
    grandparent. The root has C = 0, so this holds with fewer levels too.
    """
    forest, messages, covariance = model.forest, state.messages, state.conditionals.covariance
    for i in range(precision.size):
        precision.flat[i] = 0.0
    first_of_study = 0
    for leaf in range(len(state.locations)):
        if forest.study[leaf] != forest.study[first_of_study]:
            first_of_study = leaf
        parent = forest.parent[leaf]
        own_precision = leaf_precision(messages, state.conditionals, leaf)
        for measure in range(MEASURES):
            logit = flat_index(leaf, measure)
            # A slope is how far the effect's conditional mean falls as the logit rises: Ca or Cb.
            parent_cross = times(own_precision, Vector(1.0 - measure, float(measure)))
            parent_slope = times(matrix_at(covariance, parent), parent_cross)
            absorbed = times(matrix_at(messages.precision, parent), parent_slope)
            upper_cross = minus(parent_cross, absorbed)
            upper_slope = times(matrix_at(covariance, forest.parent[parent]), upper_cross)
            set_vector(cross.parent, logit, parent_cross)
            set_vector(cross.grandparent, logit, upper_cross)
            for other in range(flat_index(first_of_study, SENS), logit + 1):
                other_leaf, other_measure = row_and_measure(other)
                value = -dot(upper_slope, vector_at(cross.grandparent, other))
                if forest.parent[other_leaf] == parent:
                    value -= dot(parent_slope, vector_at(cross.parent, other))
                if other_leaf == leaf:
                    value += parent_cross.spec if other_measure == SPEC else parent_cross.sens
                add_to_terms(
                    model.terms, logit, other, value / 2 if other == logit else value, precision
                )
    for i in range(len(precision)):  # Each pair was taken once, so add the transpose.
        for j in range(i + 1):
            precision[i, j] += precision[j, i]


@kernel
def set_gaussian(model: Model, current: State, mean_effects: Floats, work: Workspace) -> None:
    """Set `work.gaussian` to the coefficients' surrogate posterior, by one Newton step.

    `mean_effects` (nodes + 1, 2) is overwritten.
    """
    prior, (index, weight), messages = model.coefficient_prior, model.terms, current.messages
    # In place, the precision becomes its Cholesky factor, and the gradient becomes the mean.
    precision, gradient = work.gaussian
    set_data_precision(model, current, work.cross_precisions, precision)
    for i in range(len(gradient)):
        own = 1 / prior_sd(prior, current.hyper, i) ** 2
        precision[i, i] += own
        gradient[i] = 0.0 if prior.sparse[i] else own * (prior.mean[i] - current.coefficients[i])
    pass_down(model.forest, messages, current.conditionals, current.whitened, mean_effects, 0.0)
    for leaf in range(len(index)):
        fitted = times(matrix_at(messages.precision, leaf), vector_at(mean_effects, leaf))
        score = minus(vector_at(messages.shift, leaf), fitted)
        for j in range(index.shape[1]):
            gradient[flat_index(index[leaf, j], SENS)] += weight[leaf, j] * score.sens
            gradient[flat_index(index[leaf, j], SPEC)] += weight[leaf, j] * score.spec
    cholesky(precision)
    solve_lower(precision, gradient)
    solve_upper(precision, gradient)
    for i in range(len(gradient)):
        gradient[i] += current.coefficients[i]


@kernel
def accept_locations(
    rng: Generator, model: Model, curved: State, current: State, proposal: State, log_ratio: float
) -> bool:
    """Test the proposal's coefficients, locations and messages, under the curves of `curved`.

    `log_ratio` is any part of the acceptance ratio that has not been tested yet.
    """
    effects, log_weights = proposal.effects, proposal.log_weights
    pass_down(model.forest, proposal.messages, current.conditionals, current.whitened, effects, 1.0)
    set_log_weights(
        model, curved.positions, curved.slopes, proposal.locations, effects, log_weights
    )
    if not accepts(rng, log_ratio + log_weight_ratio(current.log_weights, log_weights)):
        return False
    copy(proposal.coefficients, current.coefficients)
    copy(proposal.locations, current.locations)
    copy_messages(proposal.messages, current.messages)
    copy(effects, current.effects)
    copy(log_weights, current.log_weights)
    return True


@kernel
def update_coefficients(
    rng: Generator, model: Model, current: State, proposal: State, work: Workspace, duration: float
) -> bool:
    """At a `duration` of 1 the flow lasts about a quarter turn, which is an independent draw."""
    prior, gaussian, particle = model.coefficient_prior, work.gaussian, work.particle
    set_gaussian(model, current, proposal.effects, work)
    for i in range(len(current.coefficients)):
        particle.velocity[i] = 0.0 if prior.sparse[i] else rng.standard_normal()
    solve_upper(gaussian.cholesky, particle.velocity)
    copy(current.coefficients, proposal.coefficients)
    jittered = duration * (SHORTEST_FLOW + FLOW_JITTER * rng.random())
    if not flow(prior, gaussian, particle, proposal.coefficients, jittered):
        return False
    set_locations(
        model, proposal.coefficients, current.positions, current.slopes, proposal.locations
    )
    pass_up(
        model.forest, model.surrogates, proposal.locations, current.covariances, proposal.messages
    )
    return accept_locations(rng, model, current, current, proposal, 0.0)
