"""What makes the chain exact: moves are accepted on the true minus the surrogate likelihood."""

from math import exp, log

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.state import Forest, Tables


@kernel
def binomial(logit: float, correct: float, people: float) -> float:
    """The binomial log-likelihood without its constant."""
    return correct * logit - people * (max(logit, 0.0) + log(1 + exp(-abs(logit))))


@kernel
def set_log_weights(
    forest: Forest, tables: Tables, pooled: Floats, effects: Floats, log_weights: Floats
) -> None:
    """Set each study's true minus surrogate log-likelihood."""
    counts, surrogate = tables.counts, tables.surrogate
    for study in range(len(log_weights)):
        log_weights[study] = 0.0
    if not tables.exact:
        return
    for table in range(len(tables.cell)):
        for measure in range(2):
            logit = pooled[2 * tables.cell[table] + measure] + effects[table, measure]
            true = binomial(logit, counts[table, measure, 0], counts[table, measure, 1])
            slope = surrogate[table, measure, 0] - surrogate[table, measure, 1] * logit / 2
            log_weights[forest.study[table]] += true - slope * logit


@kernel
def log_weight_ratio(old: Floats, new: Floats) -> float:
    gain = 0.0
    for study in range(len(old)):
        gain += new[study] - old[study]
    return gain


@kernel
def accepts(rng: Generator, log_ratio: float) -> bool:
    """The Metropolis test. A ratio that is not a number is refused."""
    return log_ratio >= 0 or rng.random() < exp(log_ratio)


@kernel
def adapted(step: float, accepted: bool, aim: float, rate: float) -> float:
    """Nudge a step, which stays at most 1, towards the acceptance rate `aim`."""
    return min(1.0, step * (1 + rate * (accepted - aim)))
