"""Run four chains until they have converged, under a prior that the data do not strain."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import methodcaller
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, gammaln

from nmaplug.core.arrays import Floats
from nmaplug.core.progress import progress
from nmaplug.dta.convergence import MIN_ESS, diagnose, has_converged, smallest_ess
from nmaplug.dta.design import Design, FixedPrior, build_model, pooled_prior
from nmaplug.dta.parts import Sampling
from nmaplug.dta.sampler.chain import WARMUP, Chain, Totals, log_likelihood
from nmaplug.spec.options import Priors

LOGIT_SDS = (3.0, 10.0)
SD_BOUNDS = (2.0, 5.0, 10.0)
"""The weak prior starts with the first of each, and takes the next while the data strain it."""
CHAINS = 4
MOST_PRIOR_SHIFT = 0.75
"""In standard errors. Shifted this far, a 95% interval covers the truth 88% of the time."""
BADLY_TUNED = 1.1
"""Above this R-hat, more draws are no cure: the chains warm up again and start afresh."""
BATCH_WORK = 100_000
"""Tables × iterations between two looks at the progress bar and at Ctrl-C."""


class Plan(NamedTuple):
    """The first round of sampling, and the cap on later ones. Counts are for each chain."""

    draws: int
    thin: int
    max_iterations: int
    seed: int | tuple[int, ...]


class Deviance(NamedTuple):
    """With the binomial constants. `pd` plugs in the posterior mean of each table's logits."""

    mean: float
    pd: float
    dic: float


@dataclass(frozen=True, eq=False)
class Posterior:
    """One fitted model.

    Attributes:
        logits: The pooled logits, with shape (cells, 2, draws of all chains).
        draws: Sensitivities, specificities, SDs and correlations: (chains, draws, parameters).
    """

    design: Design
    prior: FixedPrior
    sampling: Sampling
    logits: Floats
    draws: Floats
    deviance: Deviance
    diagnostics: pd.DataFrame

    @property
    def converged(self) -> bool:
        return has_converged(self.diagnostics)

    @property
    def spread(self) -> Floats:
        """The SDs and correlations, with shape (components, draws of all chains)."""
        components = len(self.design.components)
        return self.draws[..., -components:].reshape(-1, components).T

    @property
    def prior_conflicts(self) -> bool:
        """Whether the priors of the pooled logits together pull all studies to one side.

        Each prior is weak, but their slopes add up, and only the mean of the studies' effects
        resists: it gives way by the summed slope times its variance.
        """
        precision = pooled_prior(self.design, self.prior).precision.reshape(-1, 2, 1)
        slope = (precision * (self.logits - self.prior.logit_mean)).sum(axis=0)
        spread, tests = self.spread, self.design.cells["test"].unique()
        own = np.mean([spread[self.design.table_components(t)[:2]] ** 2 for t in tests], axis=0)
        variance = spread[:2] ** 2 + spread[2:4] ** 2 + own
        shift = (slope * np.sqrt(variance / self.design.counts["study"].nunique())).mean(axis=1)
        return bool(abs(shift).max() > MOST_PRIOR_SHIFT)

    @property
    def truncated_sds(self) -> list[str]:
        """The SDs that the bound cuts off.

        Their posterior has more than 5% in the top tenth of the range, and twice as much there
        as in the bottom tenth: an SD that the data say nothing about is flat, and not truncated.
        """
        share = self.spread / self.prior.sd_max
        top, bottom = (share > 0.9).mean(axis=1), (share < 0.1).mean(axis=1)
        cut_off = top > np.maximum(0.05, 2 * bottom)
        components = zip(self.design.components, cut_off, strict=True)
        return [c.parameter for c, cut in components if cut and c.measure != "correlation"]


def sample_posterior(
    design: Design, priors: Priors | FixedPrior, plan: Plan, title: str
) -> Posterior:
    """Where `priors` leave it open, start again under a wider prior if the data strain this one."""
    if isinstance(priors, FixedPrior):
        logit_sds = [(priors.logit_sd, priors.open_sd)]
    elif priors.logit_sd is None:
        weak, wide = LOGIT_SDS
        logit_sds = [(weak, weak), (wide, weak), (wide, wide)]
    else:
        logit_sds = [(float(priors.logit_sd), float(priors.logit_sd))]
    bounds = list(SD_BOUNDS) if priors.sd_max is None else [float(priors.sd_max)]
    while True:
        logit_sd, open_sd = logit_sds[0]
        prior = FixedPrior(float(priors.logit_mean), logit_sd, bounds[0], open_sd)
        for posterior in lengthening_runs(design, prior, plan, title):
            if posterior.converged or (posterior.prior_conflicts and logit_sds[1:]):
                break
        # A prior that conflicts with the data inflates the SDs, so it is dealt with first.
        if posterior.prior_conflicts and logit_sds[1:]:
            del logit_sds[0]
        elif posterior.truncated_sds and bounds[1:]:
            del bounds[0]
        else:
            return posterior


def lengthening_runs(
    design: Design, prior: FixedPrior, plan: Plan, title: str
) -> Iterator[Posterior]:
    """Yield the posterior after each extension. Longer runs are thinned more, to fix memory."""
    model = build_model(design, prior)
    chains = [Chain(model, rng) for rng in np.random.default_rng(plan.seed).spawn(CHAINS)]
    chains[0].compile()
    draws = min(plan.draws, plan.max_iterations)
    thin = min(plan.thin, plan.max_iterations // draws)
    kept, warmup = np.empty((CHAINS, 0, len(design.parameters))), 0

    with ThreadPoolExecutor(min(CHAINS, os.cpu_count() or 1)) as pool:
        while True:
            if not kept.size:
                with progress(f"{title}: warming up"):
                    list(pool.map(Chain.warm_up, chains))
                warmup += WARMUP
            batch = max(1, BATCH_WORK // (thin * len(design.counts)))
            with progress(f"{title}: sampling", draws - kept.shape[1]) as advance:
                pieces = [kept]
                for done in range(kept.shape[1], draws, batch):
                    size = min(batch, draws - done)
                    pieces.append(np.array([*pool.map(methodcaller("draw", size, thin), chains)]))
                    advance(size)
            kept = np.concatenate(pieces, axis=1)
            sampling = Sampling(CHAINS, warmup, draws * thin, thin, prior.logit_sd, prior.sd_max)
            deviance = deviance_of(model.tables.counts, [chain.totals for chain in chains])
            yield (posterior := assemble(design, prior, sampling, kept, deviance))

            wanted = math.ceil(1.3 * MIN_ESS / smallest_ess(posterior.diagnostics))
            factor = min(max(wanted, 2), 8, plan.max_iterations // sampling.iterations)
            if factor < 2:
                return
            if posterior.diagnostics["rhat"].max() > BADLY_TUNED:
                kept, thin = kept[:, :0], thin * 2
            else:
                kept, thin = kept[:, ::-factor][:, ::-1], thin * factor


def assemble(
    design: Design, prior: FixedPrior, sampling: Sampling, raw: Floats, deviance: Deviance
) -> Posterior:
    """Turn the sampler's logits and angles into the parameters that are reported."""
    pooled = 2 * len(design.cells)
    logits = np.ascontiguousarray(raw[..., :pooled].reshape(-1, pooled).T).reshape(
        pooled // 2, 2, -1
    )
    angles = [pooled + i for i, c in enumerate(design.components) if c.measure == "correlation"]
    draws = raw.copy()
    draws[..., :pooled], draws[..., angles] = expit(raw[..., :pooled]), np.cos(raw[..., angles])
    diagnostics = diagnose(draws, design.parameters)
    return Posterior(design, prior, sampling, logits, draws, deviance, diagnostics)


def deviance_of(counts: Floats, totals: list[Totals]) -> Deviance:
    correct, people = np.moveaxis(counts, -1, 0)
    constant = (gammaln(people + 1) - gammaln(correct + 1) - gammaln(people - correct + 1)).sum()
    draws = sum(chain.draws for chain in totals)
    mean_logits = np.sum([chain.logits for chain in totals], axis=0) / draws
    mean = float(-2 * (sum(chain.loglik for chain in totals) / draws + constant))
    at_mean = float(-2 * (log_likelihood(counts, mean_logits) + constant))
    return Deviance(mean, mean - at_mean, 2 * mean - at_mean)
