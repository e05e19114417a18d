"""Run four chains of any model until they have converged."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.core.progress import progress
from nmaplug.dta.arrays import build_model, crude_coefficients, tables_of
from nmaplug.dta.convergence import MIN_ESS, diagnose, has_converged, smallest_ess
from nmaplug.dta.design import Design
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.sampler.chain import WARMUP, Chain
from nmaplug.dta.sampler.surrogates import log_likelihood

CHAINS = 4
WORKERS = min(CHAINS, os.cpu_count() or 1)
BADLY_TUNED = 1.1
"""Above this R-hat, more draws are no cure: the chains warm up again and start afresh."""
BATCH_WORK = 400_000
"""Tables × iterations between two looks at the progress bar."""
LONG_SECONDS = 10
TIMED_ITERATIONS = 20


class Plan(NamedTuple):
    """The first round of sampling, and the cap on later ones. Counts are for each chain."""

    draws: int
    thin: int
    max_iterations: int
    seed: int | tuple[int, ...]


class Deviance(NamedTuple):
    """With the likelihood's constants. `pd` plugs in the posterior mean of each table's logits."""

    mean: float
    pd: float
    dic: float


class Chains:
    """Four chains of one design, which run in threads. Ctrl-C stops them within an iteration."""

    def __init__(self, design: Design, seed: int | tuple[int, ...]) -> None:
        self.design, self._interrupted = design, np.zeros(1, bool)
        model, crude = build_model(design), crude_coefficients(design)
        streams = np.random.default_rng(seed).spawn(CHAINS)
        self.members = [Chain(model, crude, rng, self._interrupted) for rng in streams]
        self.members[0].compile()

    @contextmanager
    def _running(self) -> Iterator[Callable[[Callable[[Chain], Any]], list[Any]]]:
        with ThreadPoolExecutor(WORKERS) as pool:
            try:
                yield lambda work: list(pool.map(work, self.members))
            except BaseException:
                self._interrupted[0] = True
                raise

    def warm_up(self, title: str) -> None:
        with self._running() as each, progress(f"{title}: warming up"):
            each(Chain.warm_up)

    def draw(self, draws: int, thin: int, title: str, with_studies: bool = False) -> Floats:
        """(chains, draws, values)"""
        batch, pieces = max(1, BATCH_WORK // (thin * len(self.design.counts))), []
        with self._running() as each, progress(f"{title}: sampling", draws) as advance:
            for done in range(0, draws, batch):
                size = min(batch, draws - done)
                pieces.append(np.array(each(methodcaller("draw", size, thin, with_studies))))
                advance(size)
        return np.concatenate(pieces, axis=1)

    def deviance(self) -> Deviance:
        (tables, constant, _), totals = tables_of(self.design), [c.totals for c in self.members]
        draws = sum(own.draws for own in totals)
        mean_logits = np.sum([own.logits for own in totals], axis=0) / draws
        mean = float(-2 * (sum(own.loglik for own in totals) / draws + constant))
        at_mean = -2 * (log_likelihood(tables, mean_logits) + constant)
        return Deviance(mean, mean - at_mean, 2 * mean - at_mean)


@dataclass(frozen=True, eq=False)
class Run:
    """One fitted model. Counts are for each chain.

    Attributes:
        draws: Of the design's parameters, with shape (chains, draws, parameters).
    """

    chains: Chains
    posterior: Posterior
    draws: Floats
    diagnostics: pd.DataFrame
    deviance: Deviance
    warmup: int
    thin: int

    @property
    def design(self) -> Design:
        return self.posterior.design

    @property
    def iterations(self) -> int:
        return self.thin * int(self.draws.shape[1])

    @property
    def converged(self) -> bool:
        return has_converged(self.diagnostics)


def sample(design: Design, plan: Plan, title: str) -> Run:
    """Extend the run until it converges. Longer runs are thinned more, to fix their memory."""
    chains, draws = Chains(design, plan.seed), min(plan.draws, plan.max_iterations)
    thin, kept, warmup = min(plan.thin, plan.max_iterations // draws), list[Floats](), 0
    while True:
        if not kept:
            chains.warm_up(title)
            warmup += WARMUP
        wanted, started = draws - sum(piece.shape[1] for piece in kept), time.perf_counter()
        raw = np.concatenate([*kept, chains.draw(wanted, thin, title)], axis=1)
        seconds_each = (time.perf_counter() - started) / (wanted * thin)
        posterior = Posterior(design, raw.reshape(-1, raw.shape[-1]))
        reported = np.moveaxis(posterior.reported.reshape(-1, CHAINS, draws), 0, -1)
        diagnostics = diagnose(reported, design.parameters)
        run = Run(chains, posterior, reported, diagnostics, chains.deviance(), warmup, thin)

        needed = math.ceil(1.3 * MIN_ESS / smallest_ess(diagnostics))
        factor = min(max(needed, 2), 8, plan.max_iterations // run.iterations)
        if run.converged or factor < 2:
            return run
        if diagnostics["rhat"].max() > BADLY_TUNED:
            kept, thin = [], thin * 2
        else:
            kept, thin = [raw[:, ::-factor][:, ::-1]], thin * factor
        announce(f"{title} has not converged yet. The next round", seconds_each * thin * draws)


def seconds_for(design: Design, iterations: int) -> float:
    """A rough forecast for so many iterations of each chain, from timing a few."""
    chains = Chains(design, 0)
    chains.members[0].draw(TIMED_ITERATIONS // 4, 1)
    started = time.perf_counter()
    chains.members[0].draw(TIMED_ITERATIONS, 1)
    return (time.perf_counter() - started) / TIMED_ITERATIONS * iterations * CHAINS / WORKERS


def announce(what: str, seconds: float) -> None:
    if seconds > LONG_SECONDS:
        amount = (
            f"{round(seconds, -1):.0f} seconds" if seconds < 90 else f"{seconds / 60:.0f} minutes"
        )
        print(f"{what} should take about {amount}. Ctrl-C stops it.", file=sys.stderr, flush=True)
