"""The five steps of an iteration, compiled as one function."""

from math import sqrt
from typing import NamedTuple

from numpy.random import Generator

from nmaplug.core.arrays import Bools, Floats, compiled, kernel
from nmaplug.dta.sampler.acceptance import adapted
from nmaplug.dta.sampler.algebra import MEASURES, copy
from nmaplug.dta.sampler.coefficients import update_coefficients
from nmaplug.dta.sampler.effects import update_effects
from nmaplug.dta.sampler.heterogeneity import update_heterogeneity
from nmaplug.dta.sampler.likelihood import set_log_marginals, set_log_weights, surrogate_loglik
from nmaplug.dta.sampler.locations import follow_slopes, set_positions
from nmaplug.dta.sampler.messages import pass_down, set_conditionals, set_covariances
from nmaplug.dta.sampler.model import Model
from nmaplug.dta.sampler.sparse import update_sparse
from nmaplug.dta.sampler.state import State, Tuning, Workspace
from nmaplug.dta.sampler.thresholds import update_thresholds

TARGET_FLOW_ACCEPTANCE = 0.45
TARGET_SWEEP_ACCEPTANCE = 0.5
LEARNING_DELAY = 10
"""The learning rate of the step sizes is 1 / √(draw + LEARNING_DELAY)."""


class Record(NamedTuple):
    """The kept draws of one call."""

    coefficients: Floats  # (draws, coefficients)
    hyper: Floats  # (draws, hyperparameters)
    loglik: Floats  # (draws,) without its constants
    logits: Floats  # (batches, tables, 2) each table's own, summed over the draws in each batch
    studies: Floats  # (draws or 0, studies) the log-likelihood of each, given its whitened effects


@kernel
def follow(model: Model, state: State) -> None:
    """Set all that follows from a state's parameters."""
    forest, messages, effects = model.forest, state.messages, state.effects
    set_covariances(model.hyper_prior, state.hyper, state.covariances)
    set_positions(model, state.hyper, state.positions)
    follow_slopes(model, state, state.whitened_slopes, state.covariances, state)
    set_conditionals(forest, state.covariances, messages, state.conditionals)
    pass_down(forest, messages, state.conditionals, state.whitened, effects, 1.0)
    set_log_weights(
        model, state.positions, state.slopes, state.locations, effects, state.log_weights
    )


@kernel
def keep(model: Model, state: State, record: Record, draw: int) -> None:
    copy(state.coefficients, record.coefficients[draw])
    copy(state.hyper, record.hyper[draw])
    curves, positions, logits = (
        model.curves,
        state.positions,
        record.logits[draw % len(record.logits)],
    )
    loglik = 0.0
    for leaf in range(len(state.locations)):
        for measure in range(MEASURES):
            logit = state.locations[leaf, measure] + state.effects[leaf, measure]
            loglik += surrogate_loglik(model.surrogates, state.slopes, leaf, measure, logit)
            if not len(positions.x):
                logits[leaf, measure] += logit
                continue
            for table in range(curves.first_table[leaf], curves.first_table[leaf + 1]):
                distance = (
                    positions.x[curves.threshold[table], measure] - positions.centre[leaf, measure]
                )
                logits[table, measure] += logit + state.slopes.slope[leaf, measure] * distance
    if len(record.studies):
        set_log_marginals(model, state.covariances, state)
    for study in range(len(state.log_weights)):
        loglik += state.log_weights[study]
        if len(record.studies):
            record.studies[draw, study] = state.log_marginals[study] + state.log_weights[study]
    record.loglik[draw] = loglik


@compiled
def advance(
    rng: Generator,
    model: Model,
    current: State,
    proposal: State,
    work: Workspace,
    tuning: Tuning,
    record: Record,
    thin: int,
    adapting: bool,
    interrupted: Bools,
) -> None:
    """Fill `record` with every `thin`-th state, unless another thread sets `interrupted`."""
    duration, sweeps = tuning.duration, tuning.sweeps
    for iteration in range(thin * len(record.loglik)):
        if interrupted[0]:
            break
        rate = 1 / sqrt(iteration + LEARNING_DELAY) if adapting else 0.0
        if iteration == 0 or update_sparse(rng, model, current):
            follow(model, current)
        update_effects(rng, model, current, proposal, tuning.studies, rate)
        accepted = update_coefficients(rng, model, current, proposal, work, duration[0])
        duration[0] = adapted(duration[0], accepted, TARGET_FLOW_ACCEPTANCE, rate)
        for sweep in range(len(sweeps)):
            if sweep == 0:
                accepted = update_heterogeneity(rng, model, current, proposal, tuning, rate)
            else:
                accepted = update_thresholds(rng, model, sweep, current, proposal, tuning, rate)
            sweeps[sweep] = adapted(sweeps[sweep], accepted, TARGET_SWEEP_ACCEPTANCE, rate)
        if (iteration + 1) % thin == 0:
            keep(model, current, record, iteration // thin)
