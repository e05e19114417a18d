"""Truths from each model's prior, and tables from those, written apart from the sampler."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, ndtri

from nmaplug.core.arrays import Floats

MEASURES = ("sensitivity", "specificity")
NESTING = {
    "study": ["study"],
    "study_test": ["study", "test"],
    "table": ["study", "test", "threshold"],
}


class Case(NamedTuple):
    """A model and its tests' thresholds. Test B is positive below them, and the others above."""

    options: dict[str, object]
    thresholds: dict[str, list[float]]
    levels: tuple[str, ...]
    has_covariate: bool = False


class Truth:
    """`values` has each parameter by name, and `logits` gives those of a test at a threshold."""

    def __init__(self, case: Case, rows: pd.DataFrame, rng: Generator) -> None:
        self.case, self.rows, self.rng, self.values = case, rows, rng, dict[str, float]()
        self.is_published = "sd_max" in case.options
        self.has_curves = case.options["model"] == "curve"
        self.positions: dict[str, Callable[[float], Floats]] = {}
        self.pooled: dict[str, Floats] = {}
        shared = 0.0 if self.is_published or len(case.thresholds) == 1 else 0.5
        common = rng.normal(0, 3 * shared**0.5, 2)
        for test, thresholds in case.thresholds.items():
            self.pooled[test] = rng.normal(
                common, 3 * (1 - shared) ** 0.5, (len(thresholds) if self.is_published else 1, 2)
            )
            if len(thresholds) > 1:
                (self._draw_curve if self.has_curves else self._draw_steps)(
                    test, np.array(thresholds)
                )

    def _pair(self, name: str, test: str, values: Floats) -> Floats:
        """Keep a pair of parameters, unless they were drawn already, and return it."""
        names = [f"{name}_{m}" + f"[{test}]" * bool(test) for m in MEASURES]
        return np.array(list(map(self.values.setdefault, names, values)))

    def _draw_steps(self, test: str, thresholds: Floats) -> None:
        count = len(thresholds)
        if not self.is_published:
            spread = (
                self._pair("spread", test, abs(self.rng.normal(0, (np.pi / 2) ** 0.5, 2)))
                if count > 3
                else 1
            )
            sd = spread * 2 / ndtri((count - 0.375) / (count + 0.25))
            self.pooled[test] = self.pooled[test] + self.rng.normal(0, sd, (count, 2))
        if self.case.options.get("constrained", True):
            way = np.array([1, -1]) * (1 if test == "B" else -1)
            self.pooled[test] = way * np.sort(way * self.pooled[test], axis=0)

    def _draw_curve(self, test: str, thresholds: Floats) -> None:
        own = self.rows[self.rows["test"] == test]
        weights = 1 / own.groupby("study")["threshold"].transform("size")
        scale = np.log if thresholds.min() > 0 else np.asarray
        centre = np.average(scale(own["threshold"]), weights=weights)
        sd = np.average((scale(own["threshold"]) - centre) ** 2, weights=weights) ** 0.5 * (
            -1 if test == "B" else 1
        )
        self._pair("slope", test, self.rng.normal(0, 1.2, 2) ** 2)
        self._pair("sd_slope", "", abs(self.rng.normal(0, 0.5, 2)))
        if scale is np.log:
            shape = self._pair("shape", test, self.rng.normal(size=2))
            self.positions[test] = lambda c: ((c / np.exp(centre)) ** shape - 1) / (shape * sd)
        else:
            self.positions[test] = lambda c: (c - centre) / sd

    def logits(self, test: str, threshold: float, factors: Floats | float = 1.0) -> Floats:
        if test in self.positions:
            slopes = self._pair("slope", test, np.zeros(2)) * factors * [-1, 1]
            return self.pooled[test][0] + slopes * self.positions[test](threshold)
        return self.pooled[test][
            0 if len(self.pooled[test]) == 1 else self.case.thresholds[test].index(threshold)
        ]

    def _effect(self, level: str, test: str) -> Floats:
        rng, levels = self.rng, self.case.levels
        variant = self.case.options.get("variant") if level == levels[-1] else None
        sds = (
            rng.uniform(0, 2, 2)
            if self.is_published
            else abs(rng.standard_t(10, 2)) * 1.5 / len(levels) ** 0.5
        )
        sds = self._pair(f"sd_{level}", test * (variant == "sd-by-test"), sds.clip(max=19))
        name = ("rho" if level == "table" else f"rho_{level}") + f"[{test}]" * (
            variant == "rho-by-test"
        )
        rho = 0.0
        if level == "table" or not self.is_published:
            rho = self.values.setdefault(
                name, np.cos(rng.uniform(0, np.pi)) if self.is_published else rng.uniform(-1, 1)
            )
        first, second = rng.standard_normal(2)
        return sds * [first, rho * first + np.sqrt(1 - rho**2) * second]

    def tables(self, covariate: Floats) -> pd.DataFrame:
        """Along a curve, a study's tables of one test count the same people."""
        rng, rows = self.rng, self.rows
        slope = rng.normal(0, 3, 2) * self.case.has_covariate
        self.values |= {f"{m}[x]": own for m, own in zip(MEASURES, slope, strict=True)}
        shifts = np.outer(covariate, slope)
        for level in self.case.levels:
            for own in rows.groupby(NESTING[level], dropna=False).indices.values():
                shifts[own] += self._effect(level, rows["test"][own[0]])
        correct, people = np.zeros((2, len(rows), 2), int)
        for own in rows.groupby(
            NESTING["study_test" if self.has_curves else "table"], dropna=False
        ).indices.values():
            people[own] = size = rng.integers(8, 60, 2)
            factors = (
                np.exp(self._pair("sd_slope", "", np.zeros(2)) * rng.standard_normal(2))
                if self.has_curves
                else 1.0
            )
            chance = expit(
                [
                    self.logits(t, c, factors)
                    for t, c in rows.loc[own, ["test", "threshold"]].to_numpy()
                ]
                + shifts[own]
            )
            for m in range(2):
                correct[own, m] = (rng.random(size[m]) < chance[:, m, None]).sum(axis=1)
        wrong = people - correct
        return rows.assign(tp=correct[:, 0], fp=wrong[:, 1], fn=wrong[:, 0], tn=correct[:, 1])
