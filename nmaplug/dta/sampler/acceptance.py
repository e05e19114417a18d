"""What makes the chain exact: moves are accepted on the ratio of true to surrogate likelihood."""

from math import exp, log

from numpy.random import Generator

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.algebra import MEASURES
from nmaplug.dta.sampler.state import CORRECT, PEOPLE, Forest, Tables, flat_index

TARGET_ACCEPTANCE = 0.4


@kernel
def binomial_loglik(logit: float, correct: float, people: float) -> float:
    """The binomial log-likelihood without its constant."""
    return correct * logit - people * (max(logit, 0.0) + log(1 + exp(-abs(logit))))


@kernel
def set_log_weights(
    forest: Forest, tables: Tables, pooled: Floats, effects: Floats, log_weights: Floats
) -> None:
    """Set each study's log importance weight: its true minus its surrogate log-likelihood.

    Shapes: `pooled` (logits,), `effects` (nodes + 1, 2), `log_weights` (studies,).
    """
    counts, shift, precision = tables.counts, tables.surrogate_shift, tables.surrogate_precision
    for study in range(len(log_weights)):
        log_weights[study] = 0.0
    if not tables.exact:
        return
    for table in range(len(tables.cell)):
        for measure in range(MEASURES):
            logit = pooled[flat_index(tables.cell[table], measure)] + effects[table, measure]
            correct, people = counts[table, measure, CORRECT], counts[table, measure, PEOPLE]
            true = binomial_loglik(logit, correct, people)
            surrogate = (shift[table, measure] - precision[table, measure] * logit / 2) * logit
            log_weights[forest.study[table]] += true - surrogate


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
