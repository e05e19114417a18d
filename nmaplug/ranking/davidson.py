"""The Davidson model, fitted by Newton's method to one set of preferences or to a batch.

Equations 7 to 9 of Evrenoglou et al. (2024): X wins, Y wins, or they tie, with probabilities
proportional to ψx, ψy and ν·sqrt(ψx·ψy). The parameters are T log-abilities, then log ν. With no
tie, log ν is -∞, which is the Bradley-Terry model.

The penalty gives each treatment `pseudo` wins and `pseudo` losses against a fictitious treatment
of ability 1 (Turner et al. 2020).
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from nmaplug.core.arrays import Bools, Floats, Ints, compiled
from nmaplug.core.cholesky import cholesky, solve_lower, solve_upper
from nmaplug.ranking.existence import EXISTS, compared, status
from nmaplug.ranking.outcomes import ABSENT, FIRST, TIE, Outcomes, Pairs

MOST_STEPS = 2000
LONGEST_STEP = 1.75
"""A Newton step that moves no log-odds further than this is sure to raise the likelihood."""
LAST_STEP = 1e-6
"""Convergence is quadratic, so the error after a step this short is about its square."""
RIDGE = 1e-10
"""Keeps steps finite where a poor start leaves no information. It does not move the estimate."""


class Fits(NamedTuple):
    """B fits. Without a penalty, the numbers are NaN where `status` is not `EXISTS`."""

    parameters: Floats  # (B, T + 1), NaN for a treatment that is in no comparison
    loglik: Floats  # (B,) of the real comparisons, without their weights
    status: Ints  # (B,) see `existence`

    @property
    def log_abilities(self) -> Floats:
        """(B, T), centred; NaN throughout where there is no hierarchy."""
        centred = np.full_like(self.parameters[:, :-1], np.nan)
        values = self.parameters[self.status == EXISTS, :-1]
        centred[self.status == EXISTS] = values - np.nanmean(values, axis=1, keepdims=True)
        return centred


def fit(pairs: Pairs, outcomes: Outcomes, pseudo: float, start: Floats | None = None) -> Fits:
    """Fit outcomes shaped (M,) or (B, M). `start` holds similar parameters, for all or for each."""
    batch = np.ascontiguousarray(np.atleast_2d(outcomes))
    shape = len(batch), pairs.size + 1
    starts = np.full(shape, np.nan if start is None else start)
    fits = Fits(
        np.full(shape, np.nan),
        np.full(len(batch), np.nan),
        np.empty(len(batch), np.int64),
    )
    _fit_each(pairs, batch, float(pseudo), starts, fits)
    return fits


def covariance(pairs: Pairs, outcome: Outcomes, parameters: Floats) -> Floats:
    """Of the centred log-abilities of the compared treatments, from the real comparisons alone."""
    size = pairs.size
    gradient, information = np.zeros(size + 1), np.zeros((size + 1, size + 1))
    _add_comparisons(pairs, outcome, parameters, gradient, information)
    free = np.flatnonzero(np.isfinite(parameters))[1:]  # the first treatment is the baseline
    full = np.zeros_like(information)
    full[np.ix_(free, free)] = np.linalg.inv(information[np.ix_(free, free)])
    present = np.flatnonzero(np.isfinite(parameters[:-1]))
    centring = np.eye(len(present)) - 1 / len(present)
    return centring @ full[np.ix_(present, present)] @ centring


def probabilities(gap: Floats, nu: float) -> tuple[Floats, Floats, Floats]:
    """Win, tie and loss for a treatment whose log-ability is ahead by `gap`."""
    ahead, behind = np.exp(gap / 2), np.exp(-gap / 2)
    total = ahead + behind + nu
    return ahead / total, nu / total, behind / total


@compiled
def _add_comparisons(
    pairs: Pairs, outcome: Outcomes, parameters: Floats, gradient: Floats, information: Floats
) -> None:
    """Add the real comparisons' score and Fisher information."""
    last = pairs.size
    root, nu = np.exp(parameters / 2), exp(parameters[last])
    for m in range(len(outcome)):
        if outcome[m] == ABSENT:
            continue
        x, y = pairs.first[m], pairs.second[m]
        share = 1 / (root[x] ** 2 + root[y] ** 2 + nu * root[x] * root[y])
        lead, tie = (root[x] ** 2 - root[y] ** 2) * share, nu * root[x] * root[y] * share
        weight = pairs.weights[m] if len(pairs.weights) else 1.0
        surprise = weight * (outcome[m] - lead) / 2  # An outcome is 1, 0 or -1, with mean `lead`.
        spread, cross = weight * (1 - tie - lead**2) / 4, weight * lead * tie / 2
        gradient[x] += surprise
        gradient[y] -= surprise
        gradient[last] += weight * ((outcome[m] == TIE) - tie)
        information[x, x] += spread
        information[y, y] += spread
        information[x, y] -= spread
        information[y, x] -= spread
        information[last, x] -= cross
        information[last, y] += cross
        information[last, last] += weight * tie * (1 - tie)
    for t in range(last):
        information[t, last] = information[last, t]


@compiled
def _add_penalty(
    present: Bools, pseudo: float, parameters: Floats, gradient: Floats, information: Floats
) -> None:
    """Add the fictitious comparisons, to the lower triangle, and pin what the data leave free."""
    last = len(present)
    nu = exp(parameters[last])
    for t in range(last):
        if not present[t]:
            information[t, t] = 1.0
        elif pseudo == 0:
            for u in range(t + 1):  # the plain likelihood ignores a common shift
                information[t, u] += present[u]
        else:
            root = exp(parameters[t] / 2)
            lead, tie = (root - 1 / root) / (root + 1 / root + nu), nu / (root + 1 / root + nu)
            gradient[t] -= pseudo * lead
            gradient[last] -= 2 * pseudo * tie
            information[t, t] += pseudo * (1 - tie - lead**2) / 2
            information[last, t] -= pseudo * lead * tie
            information[last, last] += 2 * pseudo * tie * (1 - tie)
    if nu == 0:
        information[last, last] = 1.0


@compiled
def _maximise(
    pairs: Pairs, outcome: Outcomes, pseudo: float, start: Floats, parameters: Floats
) -> None:
    """Write the estimate of one data set into `parameters`."""
    last, present = pairs.size, compared(pairs, outcome)
    ties = wins = 0
    for code in outcome:
        ties += code == TIE
        wins += abs(code) == FIRST
    for t in range(last + 1):
        parameters[t] = start[t] if np.isfinite(start[t]) else 0.0
    if ties == 0 or not np.isfinite(start[last]):
        parameters[last] = log(2 * ties / (wins + 2 * pseudo * last))

    step, information = np.empty(last + 1), np.empty((last + 1, last + 1))
    for _ in range(MOST_STEPS):
        step.fill(0.0)
        information.fill(0.0)
        _add_comparisons(pairs, outcome, parameters, step, information)
        _add_penalty(present, pseudo, parameters, step, information)
        for t in range(last + 1):
            information[t, t] += RIDGE
        cholesky(information)
        solve_lower(information, step)
        solve_upper(information, step)
        low = high = 0.0
        for t in range(last):
            low, high = min(low, step[t]), max(high, step[t])
        length = max(high - low, (high - low) / 2 + abs(step[last]))
        for t in range(last + 1):
            parameters[t] += step[t] * min(1.0, LONGEST_STEP / length)
        if length < LAST_STEP and not np.isnan(step[0]):
            for t in range(last):
                parameters[t] = parameters[t] if present[t] else np.nan
            return
    raise ArithmeticError("The Davidson fit did not converge.")


@compiled
def _log_likelihood(pairs: Pairs, outcome: Outcomes, parameters: Floats) -> float:
    root, nu = np.exp(parameters / 2), exp(parameters[pairs.size])
    total, product = 0.0, 1.0
    for m in range(len(outcome)):
        if outcome[m] != ABSENT:
            odds = root[pairs.first[m]] / root[pairs.second[m]]
            seen = nu if outcome[m] == TIE else odds if outcome[m] == FIRST else 1 / odds
            product *= seen / (odds + 1 / odds + nu)
            if product < 1e-100:  # logarithms are slow, so take one only now and then
                total, product = total + log(product), 1.0
    return total + log(product)


@compiled
def _fit_each(pairs: Pairs, outcomes: Outcomes, pseudo: float, starts: Floats, fits: Fits) -> None:
    for b in range(len(outcomes)):
        fits.status[b] = status(pairs, outcomes[b], pseudo > 0)
        if pseudo > 0 or fits.status[b] == EXISTS:
            _maximise(pairs, outcomes[b], pseudo, starts[b], fits.parameters[b])
            fits.loglik[b] = _log_likelihood(pairs, outcomes[b], fits.parameters[b])
