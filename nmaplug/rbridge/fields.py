"""From the fields of a netmeta object to the estimates that both engines share."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from nmaplug.core.arrays import Floats
from nmaplug.core.trials import Trials
from nmaplug.nma import gls
from nmaplug.nma.fit import Heterogeneity
from nmaplug.nma.model import Estimates
from nmaplug.nma.squares import NetworkSquares

Fields: TypeAlias = dict[str, Any]
"""The components of a netmeta object, each as a list. Matrices run column by column."""


def of_pairs(square: Sequence[float], positions: Sequence[int]) -> Floats:
    """`positions` says where each of our treatments is in netmeta's own order."""
    size = len(positions)
    values = np.array(square, np.float64).reshape(size, size, order="F")
    return values[np.ix_(positions, positions)][gls.pairs(size)]


def estimates_in(fields: Fields, positions: Sequence[int], unit: float) -> dict[str, Estimates]:
    return {
        model: Estimates(
            *(unit * of_pairs(fields[f"{x}.{model}"], positions) for x in ("TE", "seTE"))
        )
        for model in ("common", "random")
    }


def heterogeneity_in(fields: Fields, estimator: str, unit: float) -> Heterogeneity:
    tau, q, df = (float(np.array(fields[name], np.float64)[0]) for name in ("tau", "Q", "df.Q"))
    return Heterogeneity.of(estimator, unit * float(np.nan_to_num(tau)), q, int(df))


def discrepancy(trials: Trials, models: dict[str, Estimates], tau2: float) -> float:
    """How far estimates are from least squares on the trials' contrasts, in standard errors."""
    problem, gaps = NetworkSquares(trials.coded, len(trials.treatments)), []
    for name, variance in (("common", 0.0), ("random", tau2)):
        exact = Estimates.of(problem.fit(variance))
        gaps.append(np.abs(np.subtract(models[name], exact)) / exact.se)
    return float(np.nan_to_num(gaps, nan=np.inf).max())
