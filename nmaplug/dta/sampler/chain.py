"""One chain: its dispersed start, its warm-up and its draws."""

import sys
from dataclasses import dataclass

import numpy as np
from numba.core import event
from numpy.random import Generator

from nmaplug.core.arrays import Floats
from nmaplug.dta.sampler.heterogeneity import BINS
from nmaplug.dta.sampler.iteration import Record, advance
from nmaplug.dta.sampler.state import Model, Tuning, empty_gaussian, empty_state

APPROACH = 50
FITTING_STAGES = (50, 100, 300)
"""Iterations of warm-up, after each stage of which the surrogates are fitted again."""
LAST_STAGE = 100
WARMUP = APPROACH + sum(FITTING_STAGES) + LAST_STAGE


@dataclass
class Totals:
    """Sums over a chain's draws, for the DIC."""

    logits: Floats  # (tables, 2) the tables' own logits
    loglik: float = 0.0  # without the binomial constants
    draws: int = 0


def log_likelihood(counts: Floats, logits: Floats) -> float:
    """The binomial log-likelihood, without constants, summed over logits (..., tables, 2)."""
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
    return float((counts[..., 0] * logits - counts[..., 1] * softplus).sum())


def fit_surrogates(model: Model, logits: Floats) -> None:
    """Match each binomial's mean slope and curvature over draws of shape (draws, tables, 2)."""
    correct, people = np.moveaxis(model.tables.counts, -1, 0)
    chance = (1 + np.tanh(logits / 2)) / 2
    precision = people * (chance * (1 - chance)).mean(axis=0)
    # A zero cell's likelihood has a flat side, which matters more the further its logit roams.
    zero_cell = (correct == 0) | (correct == people)
    precision[zero_cell] *= 0.9 / (1 + logits.var(axis=0)[zero_cell] / 3)
    shift = correct - people * chance.mean(axis=0) + precision * logits.mean(axis=0)
    model.tables.surrogate[:] = np.stack([shift, precision], axis=-1)
    model.tables.surrogate[model.pooled.sparse.reshape(-1, 2)[model.tables.cell]] = 0


def fit_quantiles(draws: Floats, bound: float) -> Floats:
    """Quantiles of a heavy-tailed smooth of the draws, which leaves no value out of reach."""
    edges = np.linspace(0, bound, BINS + 1)
    counts = np.bincount((draws * (BINS / bound)).astype(int), minlength=BINS)[:BINS]
    width = max(0.5 * draws.std() * BINS / bound, 0.5)
    smoother = (1 + (np.arange(-BINS, BINS + 1) / width) ** 2 / 3) ** -2
    density = np.convolve(np.concatenate([counts[::-1], counts, counts[::-1]]), smoother, "valid")
    cumulative = np.concatenate([[0], np.cumsum(0.99 * density / density.sum() + 0.01 / BINS)])
    return np.asarray(np.interp(np.linspace(0, cumulative[-1], BINS + 1), cumulative, edges))


def dispersed_start(rng: Generator, model: Model) -> tuple[Floats, Floats]:
    """Pooled logits scattered round the crude ones and put in order, and scattered SDs and angles."""
    totals = np.zeros((len(model.pooled.sparse) // 2, 2, 2))
    np.add.at(totals, model.tables.cell, model.tables.counts)
    pooled = rng.normal(crude_logits(totals).ravel(), 1.0)
    while wrong := [pair for pair in model.pooled.order if pooled[pair[0]] < pooled[pair[1]]]:
        for pair in wrong:
            pooled[pair] = np.sort(pooled[pair])[::-1]
    return pooled, rng.uniform(0.05 * model.heterogeneity.bound, 0.95 * model.heterogeneity.bound)


def crude_logits(counts: Floats) -> Floats:
    return np.asarray(np.log((counts[..., 0] + 0.5) / (counts[..., 1] - counts[..., 0] + 0.5)))


class Announcement(event.Listener):  # type: ignore[misc]
    made = False

    def on_start(self, _: object) -> None:
        if not self.made:
            print("Compiling the sampler. This takes a few seconds, once.", file=sys.stderr)
        self.made = True

    def on_end(self, _: object) -> None:
        pass


class Chain:
    """Owns its random numbers and its tuning, so its draws do not depend on any other chain."""

    def __init__(self, model: Model, rng: Generator) -> None:
        own_tables = model.tables._replace(surrogate=np.zeros_like(model.tables.counts))
        self.model, self.rng = model._replace(tables=own_tables), rng
        self.current, self.proposal = empty_state(model), empty_state(model)
        self.gaussian = empty_gaussian(model)
        self.tuning = Tuning(
            studies=np.ones(len(self.current.log_weights)),
            moves=np.ones(len(model.heterogeneity.moves)),
            blocks=np.ones(2),
            quantiles=np.outer(model.heterogeneity.bound, np.linspace(0, 1, BINS + 1)),
        )
        self.totals = Totals(np.zeros((len(model.tables.cell), 2)))
        self.current.pooled[:], self.current.heterogeneity[:] = dispersed_start(rng, model)
        fit_surrogates(self.model, crude_logits(model.tables.counts)[None])

    def compile(self) -> None:
        """Load the machine code, or make it and say so."""
        with event.install_listener("numba:compile", Announcement()):
            self._advance(0, thin=1, adapting=False)

    def warm_up(self) -> None:
        """Tune the chain, and forget any earlier draws."""
        # Far from the posterior of a large review, the exact test refuses all but tiny moves.
        exact = self.model
        self.model = exact._replace(tables=exact.tables._replace(exact=False))
        self._advance(APPROACH, thin=1, adapting=True)
        self.model, self.totals = exact, Totals(np.zeros_like(self.totals.logits))

        for iterations in FITTING_STAGES:
            record, logits = self._advance(iterations, thin=1, adapting=True)
            settled = slice(iterations // 4, None)
            fit_surrogates(self.model, logits[settled])
        for i, bound in enumerate(self.model.heterogeneity.bound):
            self.tuning.quantiles[i] = fit_quantiles(record.heterogeneity[settled, i], bound)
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
            effects=np.empty((draws, len(cell), 2)),
        )
        advance(
            self.rng,
            self.model,
            current,
            self.proposal,
            self.gaussian,
            self.tuning,
            record,
            thin,
            adapting,
        )
        return record, record.effects + record.pooled.reshape(draws, len(current.pooled) // 2, 2)[
            :, cell
        ]
