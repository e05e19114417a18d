"""The network model with treatment-by-covariate interactions against the reference, on arrays.

The effect of treatment t against the reference is θ[t] + Σ β[t, c] x[c], where either each
treatment has slopes of its own, or all but the reference share them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, fdtrc

from nmaplug.core.arrays import Bools, Floats
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.model import NetworkModel, Solution
from nmaplug.nma.squares import Design, RegressionSquares


def design_of(covariates: Floats, size: int, reference: int, common: bool) -> Design:
    """For standardised covariates (studies, C). Effects come first among the coefficients."""
    each = np.delete(np.eye(size), reference, axis=1)
    slopes = each.sum(axis=1, keepdims=True) if common else each
    width, columns = slopes.shape[1], covariates.shape[1]
    coding = np.zeros(((1 + columns) * size, size - 1 + columns * width))
    coding[:size, : size - 1] = each
    coding[size:, size - 1 :] = np.kron(np.eye(columns), slopes)
    return Design(np.column_stack([np.ones(len(covariates)), covariates]), coding)


@dataclass(frozen=True, eq=False)
class Interactions:
    """The regression under the model and the kind of intervals of a network's `fit`."""

    model: NetworkModel
    design: Design
    fit: NetworkFit

    @cached_property
    def solution(self) -> Solution:
        return self.model.solve(random=True, design=self.design)

    @cached_property
    def squares(self) -> RegressionSquares:
        return RegressionSquares(self.model.contrasts, self.model.size, self.design)

    @property
    def quantile(self) -> float:
        return float(self.fit.quantile_at(self.squares.df))

    def effects_at(self, covariates: Floats) -> Floats:
        """The weights (T, P) that give each treatment's effect against the reference there."""
        by_feature = self.design.coding.reshape(-1, self.model.size, self.design.coding.shape[1])
        return np.tensordot(np.append(1.0, covariates), by_feature, 1)

    def joint(self, weights: Floats) -> tuple[Floats, Floats, Bools]:
        """For weights (n, P): the estimates, their covariance, and which the data identify."""
        coordinates, fit = weights @ self.squares.identified, self.solution.fit
        covariance = coordinates @ fit.covariance @ coordinates.T
        return coordinates @ fit.effects, covariance, self.squares.is_identified(weights)

    def estimates(self, weights: Floats, unit: float = 1.0) -> dict[str, Floats]:
        """`estimate, se, lower, upper, p_value` for weights (n, P), per `unit`; NaN if unknown."""
        values, covariance, is_identified = self.joint(weights)
        values, se = np.where(is_identified, [values, np.sqrt(np.diag(covariance))], np.nan) / unit
        reach = self.quantile * se
        limits = {"lower": values - reach, "upper": values + reach}
        return {"estimate": values, "se": se, **limits, "p_value": self._p((values / se) ** 2, 1)}

    def test(self, weights: Floats) -> dict[str, float]:
        """Wald's test that all those of the slopes which are identified are zero."""
        values, covariance, _ = self.joint(weights[self.squares.is_identified(weights)])
        statistic, df = float(values @ np.linalg.solve(covariance, values)), len(values)
        return {"statistic": statistic, "df": df, "p_value": float(self._p(statistic, df))}

    def _p(self, statistic: Floats | float, df: int) -> Floats:
        if self.fit.interval == "t" and self.squares.df:
            return np.asarray(fdtrc(df, self.squares.df, statistic / df))
        return np.asarray(chdtrc(df, statistic))
