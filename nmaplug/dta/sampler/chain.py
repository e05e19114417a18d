"""One chain: its dispersed start, its warm-up and its draws."""

import sys
from dataclasses import dataclass

import numpy as np
from numba.core import event
from numpy.random import Generator

from nmaplug.core.arrays import Floats
from nmaplug.dta.sampler.algebra import MEASURES
from nmaplug.dta.sampler.heterogeneity import BINS
from nmaplug.dta.sampler.iteration import Record, advance
from nmaplug.dta.sampler.state import (
    CORRECT,
    HIGHER,
    LOWER,
    PEOPLE,
    Model,
    Tuning,
    empty_state,
    empty_workspace,
)

SURROGATE_STAGE = 50
"""Iterations at the start of warm-up that target the surrogate posterior."""
FITTING_STAGES = (50, 100, 300)
"""Iterations of warm-up, after each stage of which the surrogates are fitted again."""
LAST_STAGE = 100
WARMUP = SURROGATE_STAGE + sum(FITTING_STAGES) + LAST_STAGE


@dataclass
class Totals:
    """Sums over a chain's draws, for the DIC."""

    logits: Floats  # (tables, 2) the tables' own logits
    loglik: float = 0.0  # without the binomial constants
    draws: int = 0


def log_likelihood(counts: Floats, logits: Floats) -> float:
    """The binomial log-likelihood, without constants, summed over logits (..., tables, 2)."""
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    return float((counts[..., CORRECT] * logits - counts[..., PEOPLE] * softplus).sum())


def fit_surrogates(model: Model, logits: Floats) -> None:
    """Match each binomial's mean slope and curvature over draws of shape (draws, tables, 2)."""
    tables = model.tables
    correct, people = tables.counts[..., CORRECT], tables.counts[..., PEOPLE]
    probability = (1 + np.tanh(logits / 2)) / 2
    precision = people * (probability * (1 - probability)).mean(axis=0)
    # A zero cell's likelihood has a flat side, which matters more the further its logit roams.
    zero_cell = (correct == 0) | (correct == people)
    precision[zero_cell] *= 0.9 / (1 + logits.var(axis=0)[zero_cell] / 3)
    shift = correct - people * probability.mean(axis=0) + precision * logits.mean(axis=0)
    sparse = model.pooled.sparse.reshape(-1, MEASURES)[tables.cell]
    tables.surrogate_shift[:] = np.where(sparse, 0, shift)
    tables.surrogate_precision[:] = np.where(sparse, 0, precision)


def fit_quantiles(draws: Floats, bound: float) -> Floats:
    """The BINS + 1 quantiles of a kernel density of the draws (draws,), from 0 to `bound`.

    The kernel is Student's t on 3 degrees of freedom, reflected at both ends. Its heavy tails and
    a uniform share of 1% leave no value out of reach.
    """
    edges = np.linspace(0, bound, BINS + 1)
    counts = np.bincount((draws * (BINS / bound)).astype(int), minlength=BINS)[:BINS]
    bandwidth = max(0.5 * draws.std() * BINS / bound, 0.5)
    t_kernel = (1 + (np.arange(-BINS, BINS + 1) / bandwidth) ** 2 / 3) ** -2
    density = np.convolve(np.concatenate([counts[::-1], counts, counts[::-1]]), t_kernel, "valid")
    cumulative = np.concatenate([[0], np.cumsum(0.99 * density / density.sum() + 0.01 / BINS)])
    return np.asarray(np.interp(np.linspace(0, cumulative[-1], BINS + 1), cumulative, edges))


def dispersed_start(rng: Generator, model: Model) -> tuple[Floats, Floats]:
    """Pooled logits scattered round the crude ones but in order, and scattered SDs and angles."""
    tables, constraints = model.tables, model.pooled.constraints
    cells = len(model.pooled.precision) // MEASURES
    counts_by_cell = np.zeros((cells, *tables.counts.shape[1:]))
    np.add.at(counts_by_cell, tables.cell, tables.counts)
    pooled = rng.normal(crude_logits(counts_by_cell).ravel(), 1.0)
    while violated := [pair for pair in constraints if pooled[pair[HIGHER]] < pooled[pair[LOWER]]]:
        for pair in violated:
            pooled[pair[LOWER]], pooled[pair[HIGHER]] = np.sort(pooled[pair])
    bound = model.heterogeneity.upper_bound
    return pooled, rng.uniform(0.05 * bound, 0.95 * bound)


def crude_logits(counts: Floats) -> Floats:
    """Empirical logits (..., 2) of counts (..., 2, 2), with a continuity correction of 0.5."""
    correct, people = counts[..., CORRECT], counts[..., PEOPLE]
    return np.asarray(np.log((correct + 0.5) / (people - correct + 0.5)))


class CompilationNotice(event.Listener):  # type: ignore[misc]
    printed = False

    def on_start(self, _: object) -> None:
        if not self.printed:
            print("Compiling the sampler. This takes a few seconds, once.", file=sys.stderr)
        self.printed = True

    def on_end(self, _: object) -> None:
        pass


class Chain:
    """Owns its random numbers and its tuning, so its draws do not depend on any other chain."""

    def __init__(self, model: Model, rng: Generator) -> None:
        own_tables = model.tables._replace(
            surrogate_shift=np.zeros_like(model.tables.surrogate_shift),
            surrogate_precision=np.zeros_like(model.tables.surrogate_precision),
        )
        self.model, self.rng = model._replace(tables=own_tables), rng
        self.current, self.proposal = empty_state(model), empty_state(model)
        self.work = empty_workspace(model)
        self.tuning = Tuning(
            studies=np.ones(len(self.current.log_weights)),
            moves=np.ones(len(model.heterogeneity.moved)),
            blocks=np.ones(2),
            quantiles=np.outer(model.heterogeneity.upper_bound, np.linspace(0, 1, BINS + 1)),
        )
        self.totals = Totals(np.zeros((len(model.tables.cell), MEASURES)))
        self.current.pooled[:], self.current.heterogeneity[:] = dispersed_start(rng, model)
        fit_surrogates(self.model, crude_logits(model.tables.counts)[None])

    def compile(self) -> None:
        """Load the machine code, or make it and say so."""
        with event.install_listener("numba:compile", CompilationNotice()):
            self._advance(0, thin=1, adapting=False)

    def warm_up(self) -> None:
        """Tune the chain, and forget any earlier draws."""
        # Far from the posterior of a large review, the exact test refuses all but tiny moves.
        exact = self.model
        self.model = exact._replace(tables=exact.tables._replace(exact=False))
        self._advance(SURROGATE_STAGE, thin=1, adapting=True)
        self.model, self.totals = exact, Totals(np.zeros_like(self.totals.logits))

        for iterations in FITTING_STAGES:
            record, logits = self._advance(iterations, thin=1, adapting=True)
            after_burn_in = slice(iterations // 4, None)
            fit_surrogates(self.model, logits[after_burn_in])
        for i, bound in enumerate(self.model.heterogeneity.upper_bound):
            self.tuning.quantiles[i] = fit_quantiles(record.heterogeneity[after_burn_in, i], bound)
        self.tuning.moves[:] = 1
        self._advance(LAST_STAGE, thin=1, adapting=True)

    def draw(self, draws: int, thin: int) -> Floats:
        """The pooled logits and then the heterogeneity, one row a draw."""
        record, logits = self._advance(draws, thin, adapting=False)
        self.totals.logits += logits.sum(axis=0)
        self.totals.loglik += log_likelihood(self.model.tables.counts, logits)
        self.totals.draws += draws
        return np.hstack([record.pooled, record.heterogeneity])

    def _advance(self, draws: int, thin: int, adapting: bool) -> tuple[Record, Floats]:
        """Returns the record, and each table's own logits with shape (draws, tables, 2)."""
        current, cell = self.current, self.model.tables.cell
        record = Record(
            pooled=np.empty((draws, len(current.pooled))),
            heterogeneity=np.empty((draws, len(current.heterogeneity))),
            effects=np.empty((draws, len(cell), MEASURES)),
        )
        advance(
            self.rng,
            self.model,
            current,
            self.proposal,
            self.work,
            self.tuning,
            record,
            thin,
            adapting,
        )
        pooled_by_cell = record.pooled.reshape(draws, len(current.pooled) // MEASURES, MEASURES)
        return record, record.effects + pooled_by_cell[:, cell]
