"""Draws of a model's parameters, and the accuracy that follows from them.

In every array here, the last axis runs over the draws.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from nmaplug.core.arrays import Floats
from nmaplug.dta.design import Design
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.sampler.model import SHAPE_SHIFT

FALLS_OR_RISES = np.array([[-1.0], [1.0]])
"""What sensitivity and specificity do as a threshold gets stricter."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """`raw` (draws, parameters) holds the sampler's coefficients, and then its hyperparameters."""

    design: Design
    raw: Floats

    @cached_property
    def coefficients(self) -> Floats:
        """(terms, 2, draws)"""
        own = self.raw[:, : -len(self.design.hyperparameters)]
        return np.ascontiguousarray(own.T).reshape(-1, len(MEASURES), len(own))

    @property
    def covariate_slopes(self) -> Floats:
        """(covariates, 2, draws)"""
        return self.coefficients[len(self.coefficients) - self.design.covariates.shape[1] :]

    @cached_property
    def hyper(self) -> Floats:
        """(hyperparameters, draws), on their natural scales."""
        values = self.raw[:, -len(self.design.hyperparameters) :].T.copy()
        for row, (role, measure, _) in zip(values, self.design.hyperparameters, strict=True):
            if measure == "correlation":
                row[:] = np.cos(row)
            elif role in ("slope", "shape"):
                row[:] = row**2 if role == "slope" else row - SHAPE_SHIFT
        return values

    def of_test(self, role: str, test: str) -> Floats:
        """The hyperparameters (2, draws) with this role that apply to a test."""
        return self.hyper.take(np.array([self.design.position(role, m, test) for m in MEASURES]), 0)

    def intercepts(self, cells: pd.DataFrame) -> Floats:
        """Pooled logits (cells, 2, draws), but for a curve those at its central threshold."""
        weights = self.design.terms_of(cells)
        return np.tensordot(weights, self.coefficients[: weights.shape[1]], 1)

    def logits(self, cells: pd.DataFrame, slope_factors: Floats | float = 1.0) -> Floats:
        """Pooled logits (cells, 2, draws). Along a curve, a cell may have any threshold."""
        logits = self.intercepts(cells)
        for test, axis in self.design.axes.items():
            own = (cells["test"] == test).to_numpy()
            shapes = self.of_test("shape", test) if axis.has_shape else None
            x = axis.positions(cells["threshold"].to_numpy()[own], shapes)
            logits[own] += x * (FALLS_OR_RISES * self.of_test("slope", test) * slope_factors)
        return logits

    def heterogeneity(self, test: str) -> Floats:
        """The SDs of a test's logits between studies, and their correlation: (3, draws).

        They are totals over the levels and, along a curve, those at its central threshold.
        """
        variances, covariance = np.zeros((2, len(self.raw))), np.zeros(len(self.raw))
        for level in self.design.levels:
            sds, rho = self.of_test(level, test), self.design.position(level, "correlation", test)
            variances += sds**2
            covariance += 0 if rho is None else sds.prod(axis=0) * self.hyper[rho]
        sds = np.sqrt(variances)
        return np.vstack([sds, np.clip(covariance / sds.prod(axis=0), -1, 1)])

    def new_study(self, cells: pd.DataFrame, rng: Generator) -> Floats:
        """The true logits (cells, 2, draws) of a new study."""
        first, second, *of_slopes = rng.standard_normal((4, len(self.raw)))
        factors = np.exp(self.of_test("sd_slope", "") * of_slopes) if self.design.axes else 1.0
        logits = self.logits(cells, factors)
        for test, own in cells.groupby("test").indices.items():
            sd_sens, sd_spec, rho = self.heterogeneity(str(test))
            logits[own] += [sd_sens * first, sd_spec * (rho * first + np.sqrt(1 - rho**2) * second)]
        return logits

    @property
    def reported(self) -> Floats:
        """The draws (parameters, draws) of `Design.parameters`."""
        pooled, slopes = expit(self.logits(self.design.featured)), self.covariate_slopes
        return np.vstack([*pooled, self.hyper, *slopes])

    def thinned(self, most: int) -> "Posterior":
        return Posterior(self.design, self.raw[:: -(-len(self.raw) // most)])
