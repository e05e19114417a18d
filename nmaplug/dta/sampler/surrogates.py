"""Fitting the surrogates and the proposals to a chain's draws so far."""

import numpy as np

from nmaplug.core.arrays import Floats
from nmaplug.dta.sampler.acceptance import BINS
from nmaplug.dta.sampler.algebra import MEASURES
from nmaplug.dta.sampler.locations import LEAST_VARIANCE
from nmaplug.dta.sampler.model import Model, Tables


def gaps_of(tables: Tables, logits: Floats) -> Floats:
    """How far each logit (..., tables, 2) lies above its neighbour's; 1 if nobody is between."""
    neighbours = logits[..., tables.neighbour, np.arange(MEASURES)]
    return np.where(tables.between > 0, np.maximum(logits - neighbours, 1e-12), 1.0)


def log_likelihood(tables: Tables, logits: Floats) -> float:
    """Without constants, at the tables' own logits (tables, 2)."""
    binomials = tables.correct * logits - tables.people * np.logaddexp(0, logits)
    return float((binomials + tables.between * np.log(-np.expm1(-gaps_of(tables, logits)))).sum())


def fit_surrogates(model: Model, logits: Floats) -> None:
    """Match each leaf's mean score and information over draws of shape (draws, tables, 2)."""
    tables, surrogates, has_curves = model.tables, model.surrogates, len(model.curves.scale) > 0
    first = model.curves.first_table[:-1].astype(int) if has_curves else np.arange(logits.shape[1])
    leaf = np.searchsorted(first, np.arange(logits.shape[1]), side="right") - 1

    def by_leaf(values: Floats) -> Floats:
        return np.add.reduceat(values, first, axis=-2) if has_curves else values

    probability = (1 + np.tanh(logits / 2)) / 2
    score = tables.correct - tables.people * probability
    information = tables.people * probability * (1 - probability) + 1e-9
    weight = information.mean(axis=0)
    precision = by_leaf(weight).copy()
    weight /= precision[leaf]
    centre = by_leaf(weight * logits)
    # A zero cell's likelihood has a flat side, which matters more the further its logit roams.
    correct, people = by_leaf(tables.correct), by_leaf(tables.people)
    has_zero = (correct == 0) | (correct == people)
    precision[has_zero] *= 0.9 / (1 + centre.var(axis=0)[has_zero] / 3)
    is_used = ~model.coefficient_prior.sparse.reshape(-1, MEASURES)[model.terms.term[:, 0]]
    surrogates.weight[:] = weight
    surrogates.precision[:] = is_used * precision
    surrogates.shift[:] = is_used * (by_leaf(score.mean(axis=0)) + precision * centre.mean(axis=0))
    if not has_curves:
        return

    offset, gap = logits - centre[:, leaf], gaps_of(tables, logits)
    log_span = np.log(by_leaf(weight * offset**2) + LEAST_VARIANCE) / 2
    pull = gap / np.expm1(np.minimum(gap, 50))
    score = by_leaf((score * offset + tables.between * pull).mean(axis=0))
    precision = by_leaf(
        (information * offset**2 + tables.between * pull * (pull + gap)).mean(axis=0)
    )
    precision /= 1 + log_span.var(axis=0) / 3  # As a slope falls, its log-likelihood straightens.
    is_used &= (np.diff(model.curves.first_table) > 1)[:, None] & (precision > 0)
    surrogates.span_precision[:] = is_used * precision
    surrogates.span_shift[:] = is_used * (score + precision * log_span.mean(axis=0))


def fit_quantiles(draws: Floats, bound: float) -> Floats:
    """The BINS + 1 quantiles of a kernel density of the draws (draws,), from 0 to `bound`.

    The kernel is Student's t on 3 degrees of freedom, reflected at the ends of a window round the
    draws. Its heavy tails and a uniform share of 1% leave no value out of reach.
    """
    sd = max(float(draws.std()), 1e-4)
    low, high = max(0.0, draws.min() - 8 * sd), min(bound, draws.max() + 8 * sd)
    places = ((draws - low) * (BINS / (high - low))).astype(int)
    counts = np.bincount(places, minlength=BINS)[:BINS]
    bandwidth = max(0.5 * sd * BINS / (high - low), 0.5)
    t_kernel = (1 + (np.arange(-BINS, BINS + 1) / bandwidth) ** 2 / 3) ** -2
    density = np.convolve(np.concatenate([counts[::-1], counts, counts[::-1]]), t_kernel, "valid")
    edges = np.concatenate([[0], np.linspace(low, high, BINS + 1), [bound]])
    cumulative = np.cumsum([0, 0, *density, 0]) * (0.99 / density.sum()) + 0.01 * edges / bound
    return np.asarray(np.interp(np.linspace(0, cumulative[-1], BINS + 1), cumulative, edges))
