"""Step 4: update how accuracy changes with the threshold: curves, or the spread of coefficients."""

from math import inf, log

from numpy.random import Generator

from nmaplug.core.arrays import kernel
from nmaplug.dta.sampler.acceptance import (
    TARGET_ACCEPTANCE,
    accepts,
    adapted,
    draw_shift,
    log_prior,
    shift_quantile,
)
from nmaplug.dta.sampler.algebra import copy
from nmaplug.dta.sampler.coefficients import accept_locations, prior_sd
from nmaplug.dta.sampler.likelihood import set_log_marginals
from nmaplug.dta.sampler.locations import copy_positions, follow_slopes, set_positions
from nmaplug.dta.sampler.model import NONE, RESCALING, RESHAPING, Model
from nmaplug.dta.sampler.state import State, Tuning


@kernel
def log_density(model: Model, current: State, state: State) -> float:
    """A state's surrogate marginal likelihood, times the part of the prior that has spreads."""
    prior, total = model.coefficient_prior, set_log_marginals(model, current.covariances, state)
    for i in range(len(prior.spread)):
        if prior.spread[i] != NONE:
            sd = prior_sd(prior, state.hyper, i)
            total -= log(sd) + (state.coefficients[i] / sd) ** 2 / 2
    return total


@kernel
def set_hyperparameter(model: Model, move: int, value: float, state: State) -> float:
    """Change it, and what goes with it. Returns the log of the Jacobian."""
    moved, log_jacobian = model.moves.moved[move], 0.0
    factor, state.hyper[moved] = value / state.hyper[moved], value
    if model.moves.reach[move] == RESHAPING:
        set_positions(model, state.hyper, state.positions)
    elif model.moves.reach[move] == RESCALING:
        for i in range(len(state.coefficients)):
            if model.coefficient_prior.spread[i] == moved:
                state.coefficients[i] *= factor
                log_jacobian += log(factor)
    return log_jacobian


@kernel
def update_thresholds(
    rng: Generator,
    model: Model,
    sweep: int,
    current: State,
    proposal: State,
    tuning: Tuning,
    learning_rate: float,
) -> bool:
    """One sweep under the surrogates, forwards or backwards, which is then accepted as a whole.

    A lone move has only that last test. Returns False only if the sweep is refused there.
    """
    first, end = model.moves.sweep_start[sweep], model.moves.sweep_start[sweep + 1]
    copy(current.hyper, proposal.hyper)
    copy(current.coefficients, proposal.coefficients)
    copy_positions(current.positions, proposal.positions)
    density, backwards = log_density(model, current, current), rng.random() < 0.5
    has_moved, is_followed, untested = False, False, 0.0
    for i in range(first, end):
        move = first + end - 1 - i if backwards else i
        moved, prior = model.moves.moved[move], model.hyper_prior
        old, shift = (
            proposal.hyper[moved],
            draw_shift(rng, tuning.sweeps[sweep] * tuning.moves[move]),
        )
        new, log_ratio = shift_quantile(tuning.quantiles[moved], old, shift)
        log_ratio += log_prior(prior, moved, new) - log_prior(prior, moved, old)
        if log_ratio == -inf:
            continue
        log_ratio += set_hyperparameter(model, move, new, proposal)
        follow_slopes(model, proposal, current.whitened_slopes, current.covariances, proposal)
        new_density = log_density(model, current, proposal)
        log_ratio += new_density - density
        if end - first == 1:
            has_moved, is_followed, untested = True, True, log_ratio
            break
        is_followed = accepts(rng, log_ratio)
        tuning.moves[move] = adapted(
            tuning.moves[move], is_followed, TARGET_ACCEPTANCE, learning_rate
        )
        if is_followed:
            density, has_moved = new_density, True
        else:
            set_hyperparameter(model, move, old, proposal)

    if not has_moved:
        return True
    if not is_followed:
        follow_slopes(model, proposal, current.whitened_slopes, current.covariances, proposal)
    if not accept_locations(rng, model, proposal, current, proposal, untested):
        return False
    copy(proposal.hyper, current.hyper)
    copy_positions(proposal.positions, current.positions)
    copy(proposal.slopes.slope, current.slopes.slope)
    copy(proposal.slopes.log_span, current.slopes.log_span)
    copy(proposal.slopes.log_marginal, current.slopes.log_marginal)
    return True
