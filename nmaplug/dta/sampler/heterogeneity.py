"""Step 3: update the SDs and angles with the random effects integrated out."""

from math import inf

from numpy.random import Generator

from nmaplug.core.arrays import kernel
from nmaplug.dta.sampler.acceptance import (
    TARGET_ACCEPTANCE,
    accepts,
    adapted,
    draw_shift,
    log_prior,
    log_weight_ratio,
    shift_quantile,
)
from nmaplug.dta.sampler.algebra import copy, cos_sin
from nmaplug.dta.sampler.likelihood import set_log_weights
from nmaplug.dta.sampler.messages import (
    integrate_level,
    pass_down,
    pass_up,
    set_conditionals,
    set_covariances,
)
from nmaplug.dta.sampler.model import Model
from nmaplug.dta.sampler.state import State, Tuning


@kernel
def rotate_sds(first: float, second: float, tangent: float) -> tuple[float, float]:
    """Rotate two SDs, which keeps the sum of their variances and has a Jacobian of 1."""
    cosine, sine = cos_sin(tangent)
    return abs(cosine * first + sine * second), abs(cosine * second - sine * first)


@kernel
def collapsed_move(
    rng: Generator, model: Model, tuning: Tuning, move: int, current: State, proposal: State
) -> bool:
    """One Metropolis move of `proposal.hyper` under the surrogate marginal likelihood.

    The messages in `current` follow the sweep; those in `proposal` are scratch. Only the levels
    from the lowest one that changes upwards are integrated again.
    """
    forest, prior, moves, hyper = model.forest, model.hyper_prior, model.moves, proposal.hyper
    moved, partner, lowest = moves.moved[move], moves.partner[move], moves.reach[move]
    shift = draw_shift(rng, tuning.sweeps[0] * tuning.moves[move])
    old_value, old_partner = hyper[moved], hyper[partner]
    if moved == partner:
        hyper[moved], log_ratio = shift_quantile(tuning.quantiles[moved], old_value, shift)
    else:
        hyper[moved], hyper[partner] = rotate_sds(old_value, old_partner, shift)
        log_ratio = log_prior(prior, partner, hyper[partner]) - log_prior(
            prior, partner, old_partner
        )
    log_ratio += log_prior(prior, moved, hyper[moved]) - log_prior(prior, moved, old_value)

    if log_ratio > -inf:
        old, new = current.messages, proposal.messages
        set_covariances(prior, hyper, proposal.covariances)
        for level in range(lowest, len(new.log_marginal)):
            source = old if level == lowest else new
            new.log_marginal[level] = integrate_level(
                forest, level, proposal.covariances, source, new
            )
            log_ratio += new.log_marginal[level] - old.log_marginal[level]
        if accepts(rng, log_ratio):
            changed = forest.level_start[lowest + 1]
            copy(new.precision[changed:], old.precision[changed:])
            copy(new.shift[changed:], old.shift[changed:])
            copy(new.log_marginal[lowest:], old.log_marginal[lowest:])
            return True
    hyper[moved], hyper[partner] = old_value, old_partner
    return False


@kernel
def update_heterogeneity(
    rng: Generator,
    model: Model,
    current: State,
    proposal: State,
    tuning: Tuning,
    learning_rate: float,
) -> bool:
    """Sweep forwards or backwards at random, which is reversible, and then accept the whole."""
    copy(current.hyper, proposal.hyper)
    moves, backwards = model.moves.sweep_start[1], rng.random() < 0.5
    for i in range(moves):
        move = moves - 1 - i if backwards else i
        accepted = collapsed_move(rng, model, tuning, move, current, proposal)
        tuning.moves[move] = adapted(tuning.moves[move], accepted, TARGET_ACCEPTANCE, learning_rate)

    forest, messages, effects = model.forest, current.messages, proposal.effects
    set_covariances(model.hyper_prior, proposal.hyper, proposal.covariances)
    set_conditionals(forest, proposal.covariances, messages, proposal.conditionals)
    pass_down(forest, messages, proposal.conditionals, current.whitened, effects, 1.0)
    set_log_weights(
        model, current.positions, current.slopes, current.locations, effects, proposal.log_weights
    )
    if not accepts(rng, log_weight_ratio(current.log_weights, proposal.log_weights)):
        pass_up(forest, model.surrogates, current.locations, current.covariances, messages)
        return False
    copy(proposal.hyper, current.hyper)
    copy(proposal.covariances.matrix, current.covariances.matrix)
    copy(proposal.covariances.determinant, current.covariances.determinant)
    copy(proposal.conditionals.covariance, current.conditionals.covariance)
    copy(proposal.conditionals.cholesky, current.conditionals.cholesky)
    copy(effects, current.effects)
    copy(proposal.log_weights, current.log_weights)
    return True
