"""The model for rare events: Firth's penalised likelihood, with an intercept for each study.

The common-effect fit is that of Evrenoglou et al. (2022), found by iterated least squares on each
arm's working value. Heterogeneity enters by penalised quasi-likelihood: τ² is estimated from the
working values, and the iteration goes on with τ²/2 added to each arm's variance.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.errors import InputError
from nmaplug.core.trials import Contrasts
from nmaplug.nma import gls
from nmaplug.nma.model import NetworkModel, Solution
from nmaplug.nma.squares import Design
from nmaplug.spec.words import how

MOST_STEPS = 500
LAST_STEP = 1e-9
REMEMBERED_STEPS = 6
MOST_REFITTED = 150
"""With more studies, one has so little effect on the others' working values that those are kept."""


class Arms(NamedTuple):
    """Counts, sorted by study and then by treatment. `size` is people, or time at risk for IRR."""

    study: Ints
    treatment: Ints
    events: Floats
    size: Floats


class Working(NamedTuple):
    """Each arm's linearised value, without the penalty; and what a leverage of 1 adds to it."""

    value: Floats
    variance: Floats
    penalty: Floats


@dataclass(frozen=True, eq=False)
class PenalisedModel(NetworkModel):
    """For the `measure` OR, RR or IRR. Of its `contrasts`, only the labels are used."""

    arms: Arms = field(kw_only=True)
    measure: str = field(kw_only=True)

    @property
    def can_downdate(self) -> bool:
        return bool(self.arms.study[-1] >= MOST_REFITTED)

    def subset(self, studies: Bools, treatments: Ints | None = None) -> Self:
        study, treatment, events, size = Arms._make(x[studies[self.arms.study]] for x in self.arms)
        treatment = treatment if treatments is None else np.searchsorted(treatments, treatment)
        arms = Arms((np.cumsum(studies) - 1)[study], treatment, events, size)
        return replace(super().subset(studies, treatments), arms=arms)

    def solve(self, random: bool, design: Design | None = None) -> Solution:
        """Iterate on the arms' linear predictors and leverages, with Anderson's acceleration."""
        risk = (self.arms.events + 0.5) / (self.arms.size + (self.measure != "IRR"))
        predictor = logit(risk) if self.measure == "OR" else np.log(risk)
        state = np.array([predictor, np.full_like(predictor, 0.5)])
        history: list[tuple[Floats, Floats]] = []
        damping = 0.7
        for _ in range(MOST_STEPS):
            solution, following = self._iterate(state[0], state[1], random, design)
            step = following - state
            length = np.abs(step).max()
            if length < LAST_STEP:
                return solution
            if history and length > min(0.5, 3 * np.abs(history[-1][1]).max()):
                history, damping = [], 0.9 * damping  # The extrapolation failed, so start afresh.
            elif length < 0.5:
                history = [*history[-REMEMBERED_STEPS:], (state, step)]
            state = _extrapolated(history) if history else state + step * min(damping, 1 / length)
        raise InputError(
            f"The penalised model does not converge on these data. Use {how(method='iv')}."
        )

    def _iterate(
        self, predictor: Floats, leverage: Floats, random: bool, design: Design | None
    ) -> tuple[Solution, Floats]:
        """One step of least squares, and the predictors and leverages (2, arms) that it gives."""
        value, variance, penalty = self._working(predictor)
        value = value + leverage * penalty
        problem = self._problem(contrasts_of(self.contrasts, self._sides, value, variance), design)
        tau2 = self._tau2(problem) if random else 0.0
        fit = problem.fit(tau2)

        following = np.empty((2, len(value)))
        by_block = problem.blocks, fit.precisions, fit.residuals, problem.of_arms(fit.covariance)
        for block, precision, residual, covariance in zip(*by_block, strict=True):
            others = block.rows[:, : block.arms.shape[1] - 1]  # the first arm's pairs come first
            arms = np.hstack([self._sides[0, block.rows[:, :1]], self._sides[1, others]])
            # The predictor includes the arm's own random effect, so only sampling error is left.
            error = variance[arms] * gls.weighted_by_arm(precision, residual)
            unfitted = np.einsum("nii->ni", precision - precision @ covariance @ precision)
            following[:, arms] = value[arms] - error, 1 - unfitted * (variance[arms] + tau2 / 2)
        return Solution(problem, tau2, fit), following

    def _working(self, predictor: Floats) -> Working:
        events, size = self.arms.events, self.arms.size
        if self.measure == "OR":
            risk = expit(predictor)
            weight = size * risk * expit(-predictor)
            return Working(
                predictor + (events - size * risk) / weight, 1 / weight, (0.5 - risk) / weight
            )
        expected = size * np.exp(predictor)
        variance = 1 / expected
        if self.measure == "RR":  # The log link can fit a risk of 1, which would have no variance.
            variance *= np.maximum(1 - np.exp(predictor), 0.25 / size)
        return Working(predictor + events / expected - 1, variance, variance / 2)

    @cached_property
    def _sides(self) -> Ints:
        return sides_of(self.contrasts, self.arms, self.size)


def sides_of(contrasts: Contrasts, arms: Arms, size: int) -> Ints:
    """The positions (2, contrasts) of each contrast's two arms."""
    wanted = contrasts.study * size + np.array([contrasts.first, contrasts.second])
    return np.asarray(np.searchsorted(arms.study * size + arms.treatment, wanted))


def contrasts_of(labels: Contrasts, sides: Ints, value: Floats, variance: Floats) -> Contrasts:
    first, second = sides
    se = np.sqrt(variance[first] + variance[second])
    return labels._replace(effect=value[first] - value[second], se=se)


def _extrapolated(history: list[tuple[Floats, Floats]]) -> Floats:
    """The mixture of recent states whose steps most nearly cancel, moved on by its step."""
    states, steps = (
        np.array(part).reshape(len(history), -1) for part in zip(*history, strict=True)
    )
    weights = np.linalg.lstsq((steps[-1] - steps[:-1]).T, steps[-1], rcond=1e-10)[0]
    following = states + steps
    jump = -weights @ (following[-1] - following[:-1])
    mixed: Floats = following[-1] + jump / max(1.0, 2 * np.abs(jump).max())
    return mixed.reshape(history[0][0].shape)
