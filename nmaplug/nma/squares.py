"""Least-squares problems on contrasts: the network itself, and its regression on covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nmaplug.core.arrays import Bools, Floats
from nmaplug.core.trials import Contrasts
from nmaplug.nma import gls

NEGLIGIBLE = 1e-9
"""A share of the information that cannot be told from none."""


@dataclass(frozen=True, eq=False)
class NetworkSquares:
    """A connected network, with an effect for each of `size` treatments."""

    contrasts: Contrasts
    size: int

    @cached_property
    def blocks(self) -> list[gls.Block]:
        return gls.blocks_of(self.contrasts)

    @property
    def parameters(self) -> int:
        return self.size - 1

    @property
    def df(self) -> int:
        return sum(block.arms.size - len(block.arms) for block in self.blocks) - self.parameters

    def fit(self, tau2: float) -> gls.Fit:
        return gls.fit(self.blocks, self.size, tau2)

    def add_up(self, matrices: list[Floats]) -> Floats:
        """Sum matrices (n, k, k) over studies' arms into one over the parameters."""
        return gls.add_up(self.blocks, matrices, self.size)

    def of_arms(self, matrix: Floats) -> list[Floats]:
        """What a covariance of the parameters implies for each study's arms, as (n, k, k)."""
        return [matrix[block.arms[:, :, None], block.arms[:, None, :]] for block in self.blocks]

    def log_determinant(self, covariance: Floats) -> float:
        return gls.log_determinant(covariance)


@dataclass(frozen=True, eq=False)
class Design:
    """How covariates enter the network. There are C of them, T treatments and P coefficients.

    Attributes:
        features: (studies, 1 + C): a column of ones, and then each study's covariates.
        coding: ((1 + C)·T, P): each treatment's effect, and then its slope on each covariate, as
            combinations of the coefficients.
    """

    features: Floats
    coding: Floats


@dataclass(frozen=True, eq=False)
class RegressionSquares(NetworkSquares):
    """Effects that vary with covariates. It is fitted in the directions that the data identify."""

    design: Design

    @cached_property
    def identified(self) -> Floats:
        """An orthonormal basis (P, rank) of those directions. It does not depend on weights."""
        unweighted = [
            np.broadcast_to(np.eye(k) - 1 / k, (n, k, k))
            for n, k in (block.arms.shape for block in self.blocks)
        ]
        coding = self.design.coding
        values, vectors = np.linalg.eigh(coding.T @ self._by_treatment(unweighted) @ coding)
        return vectors[:, values > NEGLIGIBLE * values[-1]]

    def is_identified(self, combinations: Floats) -> Bools:
        """Whether the data identify each row (..., P) of weights on the coefficients."""
        rest = combinations - combinations @ self.identified @ self.identified.T
        return np.asarray(np.abs(rest).max(axis=-1) < NEGLIGIBLE**0.5)

    @property
    def parameters(self) -> int:
        return int(self.identified.shape[1])

    def fit(self, tau2: float) -> gls.Fit:
        """Its `effects` are the coordinates of the coefficients in `identified`."""
        precisions = [gls.arm_precision(block, tau2) for block in self.blocks]
        covariance = np.linalg.inv(self.add_up(precisions))
        totals = np.zeros(len(self._coding))
        for block, (places, x), precision in zip(self.blocks, self._rows, precisions, strict=True):
            weighted = gls.weighted_by_arm(precision, block.effect)[:, None] * x[..., None]
            totals += np.bincount(places.ravel(), weighted.ravel(), len(totals))
        coordinates = covariance @ (totals @ self._coding)
        values = self._coding @ coordinates
        residuals = [
            block.effect - gls.differences(np.einsum("nc,nck->nk", x, values[places]))
            for block, (places, x) in zip(self.blocks, self._rows, strict=True)
        ]
        return gls.Fit(
            coordinates, covariance, gls.q_of(precisions, residuals), precisions, residuals
        )

    def add_up(self, matrices: list[Floats]) -> Floats:
        return self._coding.T @ self._by_treatment(matrices) @ self._coding

    def of_arms(self, matrix: Floats) -> list[Floats]:
        whole = self._coding @ matrix @ self._coding.T
        return [
            np.einsum(
                "nc,nd,nckdl->nkl", x, x, whole[places[..., None, None], places[:, None, None]]
            )
            for places, x in self._rows
        ]

    def log_determinant(self, covariance: Floats) -> float:
        return float(np.linalg.slogdet(covariance)[1])

    @cached_property
    def _coding(self) -> Floats:
        return self.design.coding @ self.identified

    @cached_property
    def _rows(self) -> list[tuple[np.ndarray, Floats]]:
        """For each block, its arms' places (n, 1 + C, k) in the coding, and its features."""
        offsets = self.size * np.arange(self.design.features.shape[1])[:, None]
        return [
            (
                block.arms[:, None] + offsets,
                self.design.features[self.contrasts.study[block.rows[:, 0]]],
            )
            for block in self.blocks
        ]

    def _by_treatment(self, matrices: list[Floats]) -> Floats:
        """Sum matrices (n, k, k), times each two features, over the rows of the coding."""
        size = len(self.design.coding)
        total = np.zeros(size * size)
        for (places, x), matrix in zip(self._rows, matrices, strict=True):
            spread = x[:, :, None, None] * matrix[:, None]  # (n, 1 + C, k, k)
            for column in range(x.shape[1]):
                cells = places[..., None] * size + places[:, column, None, None]
                total += np.bincount(cells.ravel(), (spread.T * x[:, column]).T.ravel(), len(total))
        return total.reshape(size, size)
