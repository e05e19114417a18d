"""The four steps of an iteration, compiled as one function."""

import hashlib
from collections.abc import Callable
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from nmaplug.core import cholesky
from nmaplug.core.arrays import Floats, compiled
from nmaplug.dta.sampler.acceptance import TARGET_ACCEPTANCE, adapted, set_log_weights
from nmaplug.dta.sampler.algebra import copy
from nmaplug.dta.sampler.effects import update_effects
from nmaplug.dta.sampler.heterogeneity import update_heterogeneity
from nmaplug.dta.sampler.messages import pass_down, pass_up, set_conditionals, set_covariances
from nmaplug.dta.sampler.pooled import update_pooled
from nmaplug.dta.sampler.sparse import update_sparse
from nmaplug.dta.sampler.state import FLOW_DURATION, SHARE_OF_MOVES, Model, State, Tuning, Workspace

TARGET_FLOW_ACCEPTANCE = 0.45
LEARNING_DELAY = 10
"""The learning rate of the step sizes is 1 / √(draw + LEARNING_DELAY)."""


class Record(NamedTuple):
    """The kept draws of one call."""

    pooled: Floats  # (draws, logits)
    heterogeneity: Floats  # (draws, parameters)
    effects: Floats  # (draws, tables, 2)


def build_advance(sources: str) -> Callable[..., str]:
    """numba's cache watches this file and this closure, but not the kernels' files.

    So the closure holds a digest of those, and machine code can never outlive its source.
    """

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
    ) -> str:
        """Fill `record` with every `thin`-th state."""
        forest, tables, blocks = model.forest, model.tables, tuning.blocks
        pooled, effects, messages = current.pooled, current.effects, current.messages
        set_covariances(model.heterogeneity, current.heterogeneity, current.covariances)
        pass_up(forest, tables, pooled, current.covariances, messages, current.log_marginal)
        set_conditionals(forest, current.covariances, messages, current.conditionals)
        pass_down(forest, messages, current.conditionals, current.whitened, effects, scale=1.0)
        set_log_weights(forest, tables, pooled, effects, current.log_weights)

        for draw in range(len(record.pooled)):
            learning_rate = 1 / sqrt(draw + LEARNING_DELAY) if adapting else 0.0
            for _ in range(thin):
                update_effects(
                    rng, forest, tables, current, proposal, tuning.studies, learning_rate
                )

                duration = blocks[FLOW_DURATION]
                accepted = update_pooled(
                    rng, forest, tables, model.pooled, current, proposal, work, duration
                )
                blocks[FLOW_DURATION] = adapted(
                    duration, accepted, TARGET_FLOW_ACCEPTANCE, learning_rate
                )

                accepted = update_heterogeneity(
                    rng,
                    forest,
                    tables,
                    model.heterogeneity,
                    current,
                    proposal,
                    tuning,
                    learning_rate,
                )
                share = blocks[SHARE_OF_MOVES]
                blocks[SHARE_OF_MOVES] = adapted(share, accepted, TARGET_ACCEPTANCE, learning_rate)

                if update_sparse(rng, tables, model.pooled, effects, pooled):
                    set_log_weights(forest, tables, pooled, effects, current.log_weights)
            copy(pooled, record.pooled[draw])
            copy(current.heterogeneity, record.heterogeneity[draw])
            copy(effects[: len(tables.cell)], record.effects[draw])
        return sources

    return compiled(advance)


def digest_of_sources() -> str:
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(cholesky.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


advance = build_advance(digest_of_sources())
