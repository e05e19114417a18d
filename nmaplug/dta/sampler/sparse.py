"""Step 5: slice-sample each coefficient that has almost no events (Neal 2003).

Such a posterior is steep on one side and flat on the other, unlike any Gaussian. Its surrogates are
flat, so no message depends on it, and the random effects stay where they are while it moves.
"""

from math import log

from numpy.random import Generator

from nmaplug.core.arrays import kernel
from nmaplug.dta.sampler.coefficients import prior_sd
from nmaplug.dta.sampler.likelihood import leaf_loglik
from nmaplug.dta.sampler.locations import set_locations
from nmaplug.dta.sampler.model import HIGHER, LOWER, Model, Terms, row_and_measure
from nmaplug.dta.sampler.state import State

FIRST_BRACKET = 4.0
"""The width of the first bracket, in prior SDs."""
NARROWEST_BRACKET = 1e-12


@kernel
def weight_of(terms: Terms, leaf: int, term: int) -> float:
    weight = 0.0
    for j in range(terms.term.shape[1]):
        weight += terms.weight[leaf, j] * (terms.term[leaf, j] == term)
    return weight


@kernel
def log_density(model: Model, state: State, i: int, value: float) -> float:
    """The true conditional log density of coefficient `i`, up to a constant."""
    (term, measure), prior = row_and_measure(i), model.coefficient_prior
    total: float = -(((value - prior.mean[i]) / prior_sd(prior, state.hyper, i)) ** 2) / 2
    for leaf in range(len(state.locations)):
        weight = weight_of(model.terms, leaf, term)
        if weight:
            logit = state.locations[leaf, measure] + state.effects[leaf, measure]
            logit += weight * (value - state.coefficients[i])
            total += leaf_loglik(model, state.positions, state.slopes, leaf, measure, logit)
    return total


@kernel
def slice_sample(rng: Generator, model: Model, state: State, i: int) -> None:
    """Update coefficient `i` within its constraints, by shrinking a bracket round it."""
    prior, coefficients = model.coefficient_prior, state.coefficients
    old, width = coefficients[i], FIRST_BRACKET * prior_sd(prior, state.hyper, i)
    left = old - width * rng.random()
    right = left + width
    for wall in range(len(prior.constraints)):
        high, low = prior.constraints[wall, HIGHER], prior.constraints[wall, LOWER]
        if high == i:
            left = max(left, coefficients[low])
        if low == i:
            right = min(right, coefficients[high])

    height = log_density(model, state, i, old) + log(1 - rng.random())
    while right - left > NARROWEST_BRACKET:
        value = left + (right - left) * rng.random()
        if log_density(model, state, i, value) >= height:
            coefficients[i] = value
            set_locations(model, coefficients, state.positions, state.slopes, state.locations)
            return
        left, right = (value, right) if value < old else (left, value)


@kernel
def update_sparse(rng: Generator, model: Model, state: State) -> bool:
    """Returns whether there was anything to update, and so whether the log weights are stale."""
    moved = False
    for i in range(len(state.coefficients)):
        if model.coefficient_prior.sparse[i]:
            slice_sample(rng, model, state, i)
            moved = True
    return moved
