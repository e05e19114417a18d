"""Step 3: update the SDs and angles with the random effects integrated out."""

from math import log

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.acceptance import (
    TARGET_ACCEPTANCE,
    accepts,
    adapted,
    log_weight_ratio,
    set_log_weights,
)
from nmaplug.dta.sampler.algebra import copy, cos_sin
from nmaplug.dta.sampler.messages import (
    integrate_level,
    pass_down,
    pass_up,
    set_conditionals,
    set_covariances,
)
from nmaplug.dta.sampler.state import (
    LEVELS,
    SHARE_OF_MOVES,
    Forest,
    HeterogeneityPrior,
    State,
    Tables,
    Tuning,
)

BINS = 256
"""A power of 2, which the bisection in `shift_quantile` needs."""


@kernel
def shift_quantile(quantiles: Floats, value: float, shift: float) -> tuple[float, float]:
    """Add `shift`, modulo 1, to a value's cumulative probability under `quantiles` (BINS + 1,).

    Returns the new value and the log of the Jacobian.
    """
    old_bin, stride = 0, BINS // 2
    while stride:
        old_bin += stride * (quantiles[old_bin + stride] <= value)
        stride //= 2
    old_width = quantiles[old_bin + 1] - quantiles[old_bin]
    position = old_bin + (value - quantiles[old_bin]) / old_width + BINS * (1 + shift)
    new_bin = int(position) % BINS
    new_width = quantiles[new_bin + 1] - quantiles[new_bin]
    return quantiles[new_bin] + (position - int(position)) * new_width, log(new_width / old_width)


@kernel
def rotate_sds(first: float, second: float, tangent: float) -> tuple[float, float]:
    """Rotate two SDs, which keeps the sum of their variances and has a Jacobian of 1."""
    cosine, sine = cos_sin(tangent)
    return abs(cosine * first + sine * second), abs(cosine * second - sine * first)


@kernel
def collapsed_move(
    rng: Generator,
    forest: Forest,
    prior: HeterogeneityPrior,
    tuning: Tuning,
    move: int,
    current: State,
    proposal: State,
) -> bool:
    """One Metropolis move of `proposal.heterogeneity` under the surrogate marginal likelihood.

    The messages and the marginal likelihood in `current` follow the sweep; those in `proposal` are
    scratch. Only the levels from the lowest one that changes upwards are integrated again.
    """
    moved, partner, lowest = prior.moved[move], prior.partner[move], prior.lowest_level[move]
    values, bound = proposal.heterogeneity, prior.upper_bound
    shift = tuning.moves[move] * (rng.random() - 0.5)
    old_value, old_partner = values[moved], values[partner]
    if moved == partner:
        values[moved], log_ratio = shift_quantile(tuning.quantiles[moved], old_value, shift)
    else:
        values[moved], values[partner] = rotate_sds(old_value, old_partner, 2 * shift)
        log_ratio = 0.0

    if 0 < values[moved] < bound[moved] and 0 < values[partner] < bound[partner]:
        set_covariances(prior, values, proposal.covariances)
        for level in range(lowest, LEVELS):
            source = current.messages if level == lowest else proposal.messages
            proposal.log_marginal[level] = integrate_level(
                forest, level, proposal.covariances, source, proposal.messages
            )
            log_ratio += proposal.log_marginal[level] - current.log_marginal[level]
        if accepts(rng, log_ratio):
            changed = forest.level_start[lowest + 1]
            copy(proposal.messages.precision[changed:], current.messages.precision[changed:])
            copy(proposal.messages.shift[changed:], current.messages.shift[changed:])
            copy(proposal.log_marginal[lowest:], current.log_marginal[lowest:])
            return True
    values[moved], values[partner] = old_value, old_partner
    return False


@kernel
def update_heterogeneity(
    rng: Generator,
    forest: Forest,
    tables: Tables,
    prior: HeterogeneityPrior,
    current: State,
    proposal: State,
    tuning: Tuning,
    learning_rate: float,
) -> bool:
    """Sweep forwards or backwards at random, which is reversible, and then accept the whole."""
    copy(current.heterogeneity, proposal.heterogeneity)
    moves, backwards = len(prior.moved), rng.random() < 0.5
    for i in range(moves):
        move = moves - 1 - i if backwards else i
        if rng.random() < tuning.blocks[SHARE_OF_MOVES]:
            accepted = collapsed_move(rng, forest, prior, tuning, move, current, proposal)
            step = tuning.moves[move]
            tuning.moves[move] = adapted(step, accepted, TARGET_ACCEPTANCE, learning_rate)

    messages = current.messages
    set_covariances(prior, proposal.heterogeneity, proposal.covariances)
    set_conditionals(forest, proposal.covariances, messages, proposal.conditionals)
    pass_down(
        forest, messages, proposal.conditionals, current.whitened, proposal.effects, scale=1.0
    )
    set_log_weights(forest, tables, current.pooled, proposal.effects, proposal.log_weights)
    if not accepts(rng, log_weight_ratio(current.log_weights, proposal.log_weights)):
        pass_up(forest, tables, current.pooled, current.covariances, messages, current.log_marginal)
        return False
    copy(proposal.heterogeneity, current.heterogeneity)
    copy(proposal.covariances.matrix, current.covariances.matrix)
    copy(proposal.covariances.determinant, current.covariances.determinant)
    copy(proposal.conditionals.covariance, current.conditionals.covariance)
    copy(proposal.conditionals.cholesky, current.conditionals.cholesky)
    copy(proposal.effects, current.effects)
    copy(proposal.log_weights, current.log_weights)
    return True
