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
from nmaplug.nma.heterogeneity import degrees_of_freedom, estimate_tau2


class Estimates(NamedTuple):
    """Network estimates of every pair of treatments, in the order of `gls.pairs`."""

    effect: Floats
    se: Floats

    @classmethod
    def of(cls, fit: gls.Fit) -> "Estimates":
        return cls(gls.differences(fit.effects), np.sqrt(gls.pair_variances(fit.covariance)))

    def centred(self, size: int) -> tuple[Floats, Floats]:
        """Each treatment's effect against the mean of all, and the covariance of those."""
        first, second = gls.pairs(size)
        totals = np.bincount(first, self.effect, size) - np.bincount(second, self.effect, size)
        return totals / np.float64(size), gls.centred_covariance(self.se**2, size)


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """The inverse-variance model of a connected network of `size` treatments.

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
    def blocks(self) -> list[gls.Block]:
        return gls.blocks_of(self.contrasts)

    @property
    def df(self) -> int:
        return degrees_of_freedom(self.blocks, self.size)

    @cached_property
    def tau2(self) -> float:
        if self.estimator == "preset":
            return self.preset_tau2
        return estimate_tau2(self.blocks, self.size, self.estimator)

    def q(self, tau2: float = 0.0) -> float:
        """Cochran's Q, when every contrast has the extra variance `tau2`."""
        return gls.fit(self.blocks, self.size, tau2).q

    def estimates(self, tau2: float | None = None) -> Estimates:
        """At a given heterogeneity, or else at the model's own."""
        return Estimates.of(gls.fit(self.blocks, self.size, self.tau2 if tau2 is None else tau2))

    @cached_property
    def _replicated(self) -> Bools:
        """For each contrast, whether another study compares the same pair."""
        pair = self.contrasts.first * self.size + self.contrasts.second
        return np.asarray(np.bincount(pair)[pair] > 1)

    def without(self, study: int) -> Iterator[tuple[Ints, Self]]:
        """The treatments and the model of each connected part that a study's omission leaves."""
        all_, kept = self.contrasts, self.contrasts.study != study
        parts = [np.arange(self.size)]
        if not self._replicated[~kept].all():
            parts = components(self.size, all_.first[kept], all_.second[kept])
        for part in parts:
            if len(part) == 1:
                return
            rows = kept & np.isin(all_.first, part)
            contrasts = Contrasts(
                study=np.unique(all_.study[rows], return_inverse=True)[1],
                first=np.searchsorted(part, all_.first[rows]),
                second=np.searchsorted(part, all_.second[rows]),
                effect=all_.effect[rows],
                se=all_.se[rows],
            )
            yield part, replace(self, contrasts=contrasts, size=len(part))
