"""The true likelihood, and its ratio to the surrogates, which is what makes the chain exact."""

from math import exp, expm1, log

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.algebra import MEASURES, dot, matrix_at, times, vector_at
from nmaplug.dta.sampler.messages import integrate_effect
from nmaplug.dta.sampler.model import Model, Surrogates
from nmaplug.dta.sampler.state import Covariances, Positions, Slopes, State


@kernel
def binomial_loglik(logit: float, correct: float, people: float) -> float:
    """The binomial log-likelihood without its constant."""
    return correct * logit - people * (max(logit, 0.0) + log(1 + exp(-abs(logit))))


@kernel
def leaf_loglik(
    model: Model, positions: Positions, slopes: Slopes, leaf: int, measure: int, logit: float
) -> float:
    tables, curves, x = model.tables, model.curves, positions.x
    if not len(x):
        return binomial_loglik(logit, tables.correct[leaf, measure], tables.people[leaf, measure])
    slope, total = slopes.slope[leaf, measure], 0.0
    intercept = logit - slope * positions.centre[leaf, measure]
    for table in range(curves.first_table[leaf], curves.first_table[leaf + 1]):
        here = x[curves.threshold[table], measure]
        people, between = tables.people[table, measure], tables.between[table, measure]
        if people > 0:
            total += binomial_loglik(
                intercept + slope * here, tables.correct[table, measure], people
            )
        if between > 0:
            there = x[curves.threshold[tables.neighbour[table, measure]], measure]
            total += between * log(-expm1(slope * (there - here)))
    return total


@kernel
def surrogate_loglik(
    surrogates: Surrogates, slopes: Slopes, leaf: int, measure: int, logit: float
) -> float:
    total = (
        surrogates.shift[leaf, measure] - surrogates.precision[leaf, measure] * logit / 2
    ) * logit
    if len(slopes.log_span):
        log_span, precision = (
            slopes.log_span[leaf, measure],
            surrogates.span_precision[leaf, measure],
        )
        total += (surrogates.span_shift[leaf, measure] - precision * log_span / 2) * log_span
    return float(total)


@kernel
def set_log_weights(
    model: Model,
    positions: Positions,
    slopes: Slopes,
    locations: Floats,
    effects: Floats,
    log_weights: Floats,
) -> None:
    """Set each study's log importance weight: its true minus its surrogate log-likelihood."""
    for study in range(len(log_weights)):
        log_weights[study] = 0.0
    if not model.surrogates.exact:
        return
    for leaf in range(len(locations)):
        for measure in range(MEASURES):
            logit = locations[leaf, measure] + effects[leaf, measure]
            true = leaf_loglik(model, positions, slopes, leaf, measure, logit)
            surrogate = surrogate_loglik(model.surrogates, slopes, leaf, measure, logit)
            log_weights[model.forest.study[leaf]] += true - surrogate


@kernel
def set_log_marginals(model: Model, covariances: Covariances, state: State) -> float:
    """Set each study's surrogate log-likelihood with its effects integrated out, and sum them."""
    forest, surrogates, messages = model.forest, model.surrogates, state.messages
    log_marginals = state.log_marginals
    for study in range(len(log_marginals)):
        log_marginals[study] = 0.0
    for leaf in range(len(state.locations)):
        for measure in range(MEASURES):
            shifts = surrogates.shift[leaf, measure] + messages.shift[leaf, measure]
            log_marginals[forest.study[leaf]] += shifts * state.locations[leaf, measure] / 2
            if len(state.slopes.log_marginal):
                log_marginals[forest.study[leaf]] += state.slopes.log_marginal[leaf, measure]
    for node in range(len(forest.study)):
        precision, shift = matrix_at(messages.precision, node), vector_at(messages.shift, node)
        covariance, _, determinant = integrate_effect(
            precision, covariances, forest.covariance_index[node]
        )
        log_marginals[forest.study[node]] += (
            dot(times(covariance, shift), shift) - log(determinant)
        ) / 2
    total = 0.0
    for study in range(len(log_marginals)):
        total += log_marginals[study]
    return total
