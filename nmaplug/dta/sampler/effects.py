"""Step 1: refresh each study's whitened random effects by a Crank-Nicolson move."""

from math import inf, sqrt

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.acceptance import TARGET_ACCEPTANCE, accepts, adapted
from nmaplug.dta.sampler.algebra import MEASURES, set_vector, vector_at
from nmaplug.dta.sampler.likelihood import set_log_marginals, set_log_weights
from nmaplug.dta.sampler.locations import follow_slopes
from nmaplug.dta.sampler.messages import pass_down
from nmaplug.dta.sampler.model import Indices, Model
from nmaplug.dta.sampler.state import State

REFUSED = -inf
SHORT_STEPS = 0.2
"""The share of halved steps. They free a study from a tail that its surrogates rarely reach."""


@kernel
def refresh(
    rng: Generator, study: Indices, steps: Floats, scale: float, old: Floats, new: Floats
) -> None:
    for row in range(len(old)):
        step = scale * steps[study[row]]
        autocorrelation = sqrt(1 - step * step)
        for measure in range(MEASURES):
            new[row, measure] = autocorrelation * old[row, measure] + step * rng.standard_normal()


@kernel
def keep_accepted(study: Indices, log_weights: Floats, old: Floats, new: Floats) -> None:
    for row in range(len(old)):
        if log_weights[study[row]] != REFUSED:
            set_vector(old, row, vector_at(new, row))


@kernel
def update_effects(
    rng: Generator,
    model: Model,
    current: State,
    proposal: State,
    steps: Floats,
    learning_rate: float,
) -> None:
    """Given the other parameters, studies are independent: each is accepted alone.

    New slopes move a study's locations, so then its marginal likelihood counts too. `steps` has
    shape (studies,), and is adapted in place.
    """
    forest, has_curves = model.forest, len(current.whitened_slopes) > 0
    scale = 0.5 if rng.random() < SHORT_STEPS else 1.0
    refresh(rng, forest.study, steps, scale, current.whitened, proposal.whitened)
    refresh(rng, forest.study, steps, scale, current.whitened_slopes, proposal.whitened_slopes)
    slopes, locations, messages = current.slopes, current.locations, current.messages
    if has_curves:
        set_log_marginals(model, current.covariances, current)
        follow_slopes(model, current, proposal.whitened_slopes, current.covariances, proposal)
        set_log_marginals(model, current.covariances, proposal)
        slopes, locations, messages = proposal.slopes, proposal.locations, proposal.messages
    pass_down(forest, messages, current.conditionals, proposal.whitened, proposal.effects, 1.0)
    set_log_weights(
        model, current.positions, slopes, locations, proposal.effects, proposal.log_weights
    )

    for study in range(len(steps)):
        log_ratio = proposal.log_weights[study] - current.log_weights[study]
        if has_curves:
            log_ratio += proposal.log_marginals[study] - current.log_marginals[study]
        accepted = accepts(rng, log_ratio)
        steps[study] = adapted(steps[study], accepted, TARGET_ACCEPTANCE, learning_rate)
        if accepted:
            current.log_weights[study] = proposal.log_weights[study]
        else:
            proposal.log_weights[study] = REFUSED
    keep_accepted(forest.study, proposal.log_weights, current.whitened, proposal.whitened)
    keep_accepted(forest.study, proposal.log_weights, current.effects[:-1], proposal.effects)
    if has_curves:
        keep_accepted(
            forest.study, proposal.log_weights, current.whitened_slopes, proposal.whitened_slopes
        )
        follow_slopes(model, current, current.whitened_slopes, current.covariances, current)
