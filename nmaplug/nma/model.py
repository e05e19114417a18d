"""The network model without labels. Whatever refits a network asks it, and never `gls` itself."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.graph import components
from nmaplug.core.trials import Contrasts, Trials
from nmaplug.nma import gls
from nmaplug.nma.heterogeneity import estimate_tau2
from nmaplug.nma.squares import Design, NetworkSquares, RegressionSquares


class Estimates(NamedTuple):
    """Network estimates of every pair of treatments, in the order of `gls.pairs`."""

    effect: Floats
    se: Floats

    @classmethod
    def of(cls, fit: gls.Fit) -> "Estimates":
        return cls(gls.differences(fit.effects), np.sqrt(gls.pair_variances(fit.covariance)))

    def rank_limits(self, size: int, quantile: float, better: str | None) -> tuple[Ints, Ints]:
        """The best and the worst rank that each true effect can have, by the pairs' intervals.

        A treatment ranks below those that are significantly better, and above those that are
        significantly worse. A pair with no estimate orders nothing.
        """
        first, second = gls.pairs(size)
        z = self.effect / self.se * (-1 if better == "lower" else 1)
        beats = np.append(first[z > quantile], second[z < -quantile])
        beaten = np.append(second[z > quantile], first[z < -quantile])
        return 1 + np.bincount(beaten, minlength=size), size - np.bincount(beats, minlength=size)

    def centred(self, size: int) -> tuple[Floats, Floats]:
        """Each treatment's effect against the mean of all, and the covariance of those."""
        first, second = gls.pairs(size)
        totals = np.bincount(first, self.effect, size) - np.bincount(second, self.effect, size)
        return totals / np.float64(size), gls.centred_covariance(self.se**2, size)


class Solution(NamedTuple):
    """A least-squares problem, and its fit at the heterogeneity `tau2`."""

    problem: NetworkSquares
    tau2: float
    fit: gls.Fit

    @property
    def estimates(self) -> Estimates:
        return Estimates.of(self.fit)


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """The inverse-variance model of a network of `size` treatments.

    Every model ends in least squares on some contrasts, and all that follows from a model is
    computed from its `Solution`. Here those contrasts are the studies' own.

    Attributes:
        estimator: Of τ²: "DL", "REML" or "ML"; or "preset", which takes `preset_tau2`.
    """

    contrasts: Contrasts
    size: int
    estimator: str = "DL"
    preset_tau2: float = 0.0

    @classmethod
    def of(cls, trials: Trials, estimator: str = "DL", preset_tau2: float = 0.0) -> Self:
        return cls(trials.coded, len(trials.treatments), estimator, preset_tau2)

    @cached_property
    def common(self) -> Solution:
        return self.solve(random=False)

    @cached_property
    def random(self) -> Solution:
        return self.solve(random=True)

    @property
    def can_downdate(self) -> bool:
        """Whether a study may be taken out of the solution, in place of a refit without it."""
        return True

    def solve(self, random: bool, design: Design | None = None) -> Solution:
        """The common-effect or the random-effects fit, with covariates if there is a `design`."""
        problem = self._problem(self.contrasts, design)
        tau2 = self._tau2(problem) if random else 0.0
        return Solution(problem, tau2, problem.fit(tau2))

    def subset(self, studies: Bools, treatments: Ints | None = None) -> Self:
        """The model of some studies. They must hold just the `treatments`, if those are given."""
        treatments = np.arange(self.size) if treatments is None else treatments
        study, first, second, effect, se = self.contrasts.rows(studies[self.contrasts.study])
        sides = np.searchsorted(treatments, first), np.searchsorted(treatments, second)
        contrasts = Contrasts((np.cumsum(studies) - 1)[study], *sides, effect, se)
        return replace(self, contrasts=contrasts, size=len(treatments))

    def connected_parts(self, studies: Bools) -> Iterator[tuple[Ints, Self]]:
        """The treatments and the model of each network that some studies form."""
        study, first, second, _, _ = self.contrasts.rows(studies[self.contrasts.study])
        for part in components(self.size, first, second):
            if len(part) > 1:
                own = np.bincount(study, np.isin(first, part), len(studies)) > 0
                yield part, self.subset(own, part)

    def _problem(self, contrasts: Contrasts, design: Design | None) -> NetworkSquares:
        if design is None:
            return NetworkSquares(contrasts, self.size)
        return RegressionSquares(contrasts, self.size, design)

    def _tau2(self, problem: NetworkSquares) -> float:
        is_preset = self.estimator == "preset"
        return self.preset_tau2 if is_preset else estimate_tau2(problem, self.estimator)
