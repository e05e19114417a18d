"""The four steps of an iteration, compiled as one function."""

import hashlib
from collections.abc import Callable
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from nmaplug.core import cholesky
from nmaplug.core.arrays import Floats, compiled
from nmaplug.dta.sampler.acceptance import adapted, set_log_weights
from nmaplug.dta.sampler.algebra import copy
from nmaplug.dta.sampler.effects import update_effects
from nmaplug.dta.sampler.heterogeneity import update_heterogeneity
from nmaplug.dta.sampler.messages import factorise, pass_down, pass_up, set_covariances
from nmaplug.dta.sampler.pooled import update_pooled
from nmaplug.dta.sampler.sparse import update_sparse
from nmaplug.dta.sampler.state import Gaussian, Model, State, Tuning


class Record(NamedTuple):
    """The kept draws of one call."""

    pooled: Floats  # (draws, logits)
    heterogeneity: Floats  # (draws, heterogeneity)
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
        gaussian: Gaussian,
        tuning: Tuning,
        record: Record,
        thin: int,
        adapting: bool,
    ) -> str:
        """Fill `record` with every `thin`-th state."""
        forest, tables, blocks = model.forest, model.tables, tuning.blocks
        set_covariances(model.heterogeneity.kinds, current.heterogeneity, current.covariances)
        pass_up(
            forest,
            tables,
            current.pooled,
            current.covariances,
            current.messages,
            current.log_marginal,
        )
        factorise(forest, current.covariances, current.messages, current.factors)
        pass_down(forest, current.messages, current.factors, current.whitened, 1.0, current.effects)
        set_log_weights(forest, tables, current.pooled, current.effects, current.log_weights)

        for draw in range(len(record.pooled)):
            rate = 1 / sqrt(draw + 10) if adapting else 0.0
            for _ in range(thin):
                update_effects(rng, forest, tables, current, proposal, tuning.studies, rate)
                moved = update_pooled(
                    rng, forest, tables, model.pooled, current, proposal, gaussian, blocks[0]
                )
                blocks[0] = adapted(blocks[0], moved, 0.45, rate)
                moved = update_heterogeneity(
                    rng, forest, tables, model.heterogeneity, current, proposal, tuning, rate
                )
                blocks[1] = adapted(blocks[1], moved, 0.4, rate)
                if update_sparse(rng, tables, model.pooled, current.effects, current.pooled):
                    set_log_weights(
                        forest, tables, current.pooled, current.effects, current.log_weights
                    )
            copy(current.pooled, record.pooled[draw])
            copy(current.heterogeneity, record.heterogeneity[draw])
            copy(current.effects[: len(tables.cell)], record.effects[draw])
        return sources

    return compiled(advance)


def digest_of_sources() -> str:
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(cholesky.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


advance = build_advance(digest_of_sources())
