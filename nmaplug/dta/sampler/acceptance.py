"""Metropolis proposals for a hyperparameter, their test, and the tuning of their steps."""

from math import copysign, exp, inf, log, sin

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.model import NORMAL, SINE, STUDENT_DF, UNIFORM, HyperPrior

TARGET_ACCEPTANCE = 0.4
BINS = 256
"""A power of 2, which the bisection in `shift_quantile` needs."""


@kernel
def draw_shift(rng: Generator, step: float) -> float:
    """Up to half the `step`, either way. Short shifts would be accepted but gain little."""
    shift = rng.random() - 0.5
    return step * (shift + copysign(0.5, shift)) / 2


@kernel
def shift_quantile(quantiles: Floats, value: float, shift: float) -> tuple[float, float]:
    """Add `shift`, modulo 1, to a value's cumulative probability under `quantiles` (BINS + 1,).

    Returns the new value and the log of the Jacobian.
    """
    old_bin, stride = 0, BINS // 2
    while stride:
        old_bin += stride * (quantiles[old_bin + stride] <= value)
        stride //= 2
    old_width = quantiles[old_bin + 1] - quantiles[old_bin]
    position = old_bin + (value - quantiles[old_bin]) / old_width + BINS * (1 + shift)
    new_bin = int(position) % BINS
    new_width = quantiles[new_bin + 1] - quantiles[new_bin]
    return quantiles[new_bin] + (position - int(position)) * new_width, log(new_width / old_width)


@kernel
def log_prior(prior: HyperPrior, i: int, value: float) -> float:
    """The log density of one hyperparameter, up to a constant."""
    if not 0 < value < prior.upper_bound[i]:
        return -inf
    if prior.family[i] == UNIFORM:
        return 0.0
    if prior.family[i] == SINE:
        return log(sin(value))
    square: float = ((value - prior.centre[i]) / prior.scale[i]) ** 2
    if prior.family[i] == NORMAL:
        return -square / 2
    return -(STUDENT_DF + 1) / 2 * log(1 + square / STUDENT_DF)


@kernel
def log_weight_ratio(current: Floats, proposed: Floats) -> float:
    """The log acceptance ratio of a move of all studies, from log weights of shape (studies,)."""
    log_ratio = 0.0
    for study in range(len(current)):
        log_ratio += proposed[study] - current[study]
    return log_ratio


@kernel
def accepts(rng: Generator, log_ratio: float) -> bool:
    """The Metropolis test. A ratio that is not a number is refused."""
    return log_ratio >= 0 or rng.random() < exp(log_ratio)


@kernel
def adapted(step: float, accepted: bool, target: float, learning_rate: float) -> float:
    """Nudge a step, which stays at most 1, towards a `target` acceptance rate."""
    return min(1.0, step * (1 + learning_rate * (accepted - target)))
