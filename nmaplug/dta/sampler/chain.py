"""One chain: its dispersed start, its warm-up and its draws."""

import sys
from dataclasses import dataclass

import numpy as np
from numba.core import event
from numpy.random import Generator

from nmaplug.core.arrays import Bools, Floats
from nmaplug.dta.sampler.acceptance import BINS
from nmaplug.dta.sampler.algebra import MEASURES
from nmaplug.dta.sampler.iteration import Record, advance
from nmaplug.dta.sampler.model import HIGHER, LOWER, NORMAL, STUDENT, Model, Surrogates
from nmaplug.dta.sampler.state import Tuning, empty_state, empty_workspace
from nmaplug.dta.sampler.surrogates import fit_quantiles, fit_surrogates

SURROGATE_STAGE = 50
"""Iterations at the start of warm-up that target the surrogate posterior."""
FITTING_STAGES = (50, 100, 300)
"""Iterations of warm-up, after each stage of which the surrogates are fitted again."""
LAST_STAGE = 100
WARMUP = SURROGATE_STAGE + sum(FITTING_STAGES) + LAST_STAGE
FITTING_DRAWS = 100


@dataclass
class Totals:
    """Sums over a chain's draws, for the DIC."""

    logits: Floats  # (tables, 2) the tables' own logits
    loglik: float = 0.0  # without its constants
    draws: int = 0


def dispersed_start(rng: Generator, model: Model, crude: Floats) -> tuple[Floats, Floats]:
    """Coefficients scattered round crude ones but in order, and scattered hyperparameters."""
    coefficients, constraints = rng.normal(crude, 1.0), model.coefficient_prior.constraints
    while violated := [p for p in constraints if coefficients[p[HIGHER]] < coefficients[p[LOWER]]]:
        for pair in violated:
            coefficients[pair[LOWER]], coefficients[pair[HIGHER]] = np.sort(coefficients[pair])
    prior = model.hyper_prior
    has_scale = np.isin(prior.family, [NORMAL, STUDENT])
    low = np.where(has_scale, np.maximum(prior.centre - prior.scale, 0), 0)
    high = np.where(has_scale, prior.centre + 1.5 * prior.scale, prior.upper_bound)
    return coefficients, low + (high - low) * rng.uniform(0.05, 0.95, len(low))


class CompilationNotice(event.Listener):  # type: ignore[misc]
    printed = False

    def on_start(self, _: object) -> None:
        if not self.printed:
            print("Compiling the sampler. This takes a few seconds, once.", file=sys.stderr)
        self.printed = True

    def on_end(self, _: object) -> None:
        pass


class Chain:
    """Owns its random numbers and its tuning, so its draws do not depend on any other chain.

    Args:
        model: Its surrogates must be fitted to the crude logits.
        crude: Rough values of the coefficients.
        interrupted: Stops the chain once its one entry is set.
    """

    def __init__(self, model: Model, crude: Floats, rng: Generator, interrupted: Bools) -> None:
        own = Surrogates._make([*map(np.copy, model.surrogates[:-1]), True])
        self.model, self.rng, self.interrupted = model._replace(surrogates=own), rng, interrupted
        self.current, self.proposal = empty_state(model), empty_state(model)
        self.work = empty_workspace(model)
        self.tuning = Tuning(
            studies=np.ones(len(self.current.log_weights)),
            duration=np.ones(1),
            moves=np.ones(len(model.moves.moved)),
            sweeps=np.ones(len(model.moves.sweep_start) - 1),
            quantiles=np.outer(model.hyper_prior.upper_bound, np.linspace(0, 1, BINS + 1)),
        )
        self.totals = Totals(np.zeros_like(model.tables.correct))
        self.current.coefficients[:], self.current.hyper[:] = dispersed_start(rng, model, crude)

    def compile(self) -> None:
        """Load the machine code, or make it and say so."""
        with event.install_listener("numba:compile", CompilationNotice()):
            self._advance(0)

    def warm_up(self) -> None:
        """Tune the chain, and forget any earlier draws."""
        # Far from the posterior of a large review, the exact test refuses all but tiny moves.
        exact, tuning = self.model, self.tuning
        self.model = exact._replace(surrogates=exact.surrogates._replace(exact=False))
        self._advance(SURROGATE_STAGE, adapting=True)
        self.model, self.totals = exact, Totals(np.zeros_like(self.totals.logits))

        for iterations in FITTING_STAGES:
            record, burn_in = self._advance(iterations, adapting=True), iterations // 4
            fit_surrogates(self.model, record.logits[burn_in :: -(-iterations // FITTING_DRAWS)])
        for i, bound in enumerate(self.model.hyper_prior.upper_bound):
            tuning.quantiles[i] = fit_quantiles(record.hyper[burn_in:, i], bound)
        tuning.moves[:] = tuning.sweeps[:] = 1
        self._advance(LAST_STAGE, adapting=True)

    def draw(self, draws: int, thin: int, with_studies: bool = False) -> Floats:
        """One row a draw: the coefficients, the hyperparameters, and any studies' likelihoods."""
        record = self._advance(draws, thin, with_studies=with_studies)
        self.totals.logits += record.logits[0]
        self.totals.loglik += record.loglik.sum()
        self.totals.draws += draws
        return np.hstack([record.coefficients, record.hyper, *[record.studies] * with_studies])

    def _advance(
        self, draws: int, thin: int = 1, adapting: bool = False, with_studies: bool = False
    ) -> Record:
        current = self.current
        record = Record(
            coefficients=np.empty((draws, len(current.coefficients))),
            hyper=np.empty((draws, len(current.hyper))),
            loglik=np.empty(draws),
            logits=np.zeros((draws if adapting else 1, len(self.totals.logits), MEASURES)),
            studies=np.empty((draws * with_studies, len(current.log_weights))),
        )
        chain = self.rng, self.model, current, self.proposal, self.work, self.tuning
        advance(*chain, record, thin, adapting, self.interrupted)
        if self.interrupted[0]:
            raise KeyboardInterrupt
        return record
