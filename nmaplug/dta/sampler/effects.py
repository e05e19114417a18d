"""Step 1: refresh each study's whitened random effects by a Crank-Nicolson move."""

from math import sqrt

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.acceptance import TARGET_ACCEPTANCE, accepts, adapted, set_log_weights
from nmaplug.dta.sampler.algebra import MEASURES
from nmaplug.dta.sampler.messages import pass_down
from nmaplug.dta.sampler.state import Forest, State, Tables

SHORT_STEPS = 0.2
"""The share of halved steps. They free a study from a tail that its surrogates rarely reach."""


@kernel
def update_effects(
    rng: Generator,
    forest: Forest,
    tables: Tables,
    current: State,
    proposal: State,
    steps: Floats,
    learning_rate: float,
) -> None:
    """Given the other parameters, studies are independent: each is accepted alone.

    `steps` has shape (studies,), and is adapted in place.
    """
    scale = 0.5 if rng.random() < SHORT_STEPS else 1.0
    for node in range(len(current.whitened)):
        step = scale * steps[forest.study[node]]
        autocorrelation = sqrt(1 - step * step)
        for measure in range(MEASURES):
            proposal.whitened[node, measure] = (
                autocorrelation * current.whitened[node, measure] + step * rng.standard_normal()
            )
    pass_down(
        forest,
        current.messages,
        current.conditionals,
        proposal.whitened,
        proposal.effects,
        scale=1.0,
    )
    set_log_weights(forest, tables, current.pooled, proposal.effects, proposal.log_weights)

    for study in range(len(steps)):
        accepted = accepts(rng, proposal.log_weights[study] - current.log_weights[study])
        steps[study] = adapted(steps[study], accepted, TARGET_ACCEPTANCE, learning_rate)
        if accepted:
            current.log_weights[study] = proposal.log_weights[study]
    for node in range(len(current.whitened)):
        study = forest.study[node]
        if current.log_weights[study] == proposal.log_weights[study]:  # The study was accepted.
            for measure in range(MEASURES):
                current.whitened[node, measure] = proposal.whitened[node, measure]
                current.effects[node, measure] = proposal.effects[node, measure]
