"""Step 3: update the SDs and angles with the random effects integrated out."""

from math import log

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.acceptance import accepts, adapted, log_weight_ratio, set_log_weights
from nmaplug.dta.sampler.algebra import Pair, copy, cos_sin
from nmaplug.dta.sampler.messages import (
    factorise,
    integrate_level,
    pass_down,
    pass_up,
    set_covariances,
)
from nmaplug.dta.sampler.state import LEVELS, Forest, SpreadPrior, State, Tables, Tuning

BINS = 256


@kernel
def shift_quantile(quantiles: Floats, value: float, shift: float) -> Pair:
    """Move a value by `shift` on a circle of quantiles. Also returns the log of the Jacobian."""
    old, stride = 0, BINS >> 1
    while stride:
        old += stride * (quantiles[old + stride] <= value)
        stride >>= 1
    old_width = quantiles[old + 1] - quantiles[old]
    place = old + (value - quantiles[old]) / old_width + BINS * (1 + shift)
    new = int(place) % BINS
    new_width = quantiles[new + 1] - quantiles[new]
    return quantiles[new] + (place - int(place)) * new_width, log(new_width / old_width)


@kernel
def rotate_sds(first: float, second: float, tangent: float) -> Pair:
    """Rotate two SDs, which keeps the sum of their variances and has a Jacobian of 1."""
    cosine, sine = cos_sin(tangent)
    return abs(cosine * first + sine * second), abs(cosine * second - sine * first)


@kernel
def collapsed_move(
    rng: Generator,
    forest: Forest,
    prior: SpreadPrior,
    quantiles: Floats,
    move: int,
    step: float,
    current: State,
    proposal: State,
) -> bool:
    """One Metropolis move of `proposal.heterogeneity` under the surrogate marginal likelihood.

    The messages and log_marginal in `current` follow the sweep; those in `proposal` are scratch.
    Only the levels from the lowest one that changes upwards are integrated again.
    """
    i, j, lowest = prior.moves[move, 0], prior.moves[move, 1], prior.moves[move, 2]
    heterogeneity, shift = proposal.heterogeneity, step * (rng.random() - 0.5)
    old = heterogeneity[i], heterogeneity[j]
    if i == j:
        heterogeneity[i], log_ratio = shift_quantile(quantiles[i], old[0], shift)
    else:
        (heterogeneity[i], heterogeneity[j]), log_ratio = rotate_sds(old[0], old[1], 2 * shift), 0.0

    if 0 < heterogeneity[i] < prior.bound[i] and 0 < heterogeneity[j] < prior.bound[j]:
        set_covariances(prior.kinds, heterogeneity, proposal.covariances)
        for level in range(lowest, LEVELS):
            source = current.messages if level == lowest else proposal.messages
            proposal.log_marginal[level] = integrate_level(
                forest, level, proposal.covariances, source, proposal.messages
            )
            log_ratio += proposal.log_marginal[level] - current.log_marginal[level]
        if accepts(rng, log_ratio):
            changed = forest.starts[lowest + 1]
            copy(proposal.messages[changed:], current.messages[changed:])
            copy(proposal.log_marginal[lowest:], current.log_marginal[lowest:])
            return True
    heterogeneity[i], heterogeneity[j] = old
    return False


@kernel
def update_heterogeneity(
    rng: Generator,
    forest: Forest,
    tables: Tables,
    prior: SpreadPrior,
    current: State,
    proposal: State,
    tuning: Tuning,
    rate: float,
) -> bool:
    """Sweep forwards or backwards at random, which is reversible, and then accept the whole."""
    copy(current.heterogeneity, proposal.heterogeneity)
    moves, backwards = len(prior.moves), rng.random() < 0.5
    for turn_number in range(moves):
        move = moves - 1 - turn_number if backwards else turn_number
        if rng.random() < tuning.blocks[1]:
            step = tuning.moves[move]
            accepted = collapsed_move(
                rng, forest, prior, tuning.quantiles, move, step, current, proposal
            )
            tuning.moves[move] = adapted(step, accepted, 0.4, rate)

    set_covariances(prior.kinds, proposal.heterogeneity, proposal.covariances)
    factorise(forest, proposal.covariances, current.messages, proposal.factors)
    pass_down(forest, current.messages, proposal.factors, current.whitened, 1.0, proposal.effects)
    set_log_weights(forest, tables, current.pooled, proposal.effects, proposal.log_weights)
    if not accepts(rng, log_weight_ratio(current.log_weights, proposal.log_weights)):
        pass_up(
            forest,
            tables,
            current.pooled,
            current.covariances,
            current.messages,
            current.log_marginal,
        )
        return False
    copy(proposal.heterogeneity, current.heterogeneity)
    copy(proposal.covariances, current.covariances)
    copy(proposal.factors, current.factors)
    copy(proposal.effects, current.effects)
    copy(proposal.log_weights, current.log_weights)
    return True
