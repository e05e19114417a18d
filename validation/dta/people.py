"""Reviews of simulated people, each with a value of a marker that is positive above its cut-off."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import logit, ndtr

from nmaplug.core.arrays import Floats

CENTRE = 25.0
PROBIT_SCALE = 1.7
SIGNS = np.array([1, -1])
"""The logits of a positive result, with and without the condition, to those of a correct one."""


@dataclass(frozen=True)
class Marker:
    """In a typical study, a log marker is log 25 + (intercept + noise) / slope, in each group.

    The noise is logistic, or else normal. `cutoffs` draws those that a study reports, and gives
    NaN for a test that is only ever positive or negative.
    """

    cutoffs: Callable[[Generator], Floats]
    intercepts: tuple[float, float] = (0.5, -1.3)
    slopes: tuple[float, float] = (1.8, 2.2)
    sd_slopes: float = 0.0
    is_normal: bool = False

    def logits(
        self, cutoff: float, effects: Floats | float = 0.0, factors: Floats | float = 1.0
    ) -> Floats:
        """The true logit sensitivity and specificity, with the last axis over the two."""
        distance = 0.0 if np.isnan(cutoff) else np.log(cutoff / CENTRE)
        positive = np.add(self.intercepts, effects) - np.multiply(self.slopes, factors) * distance
        return SIGNS * (logit(ndtr(positive / PROBIT_SCALE)) if self.is_normal else positive)

    def factors(self, rng: Generator, *shape: int) -> Floats:
        return np.exp(rng.normal(0, self.sd_slopes, (*shape, 2)))

    def positives(
        self, rng: Generator, cutoffs: Floats, effects: Floats, people: Floats
    ) -> list[Floats]:
        """In each group, how many people lie above each cut-off."""
        counts = []
        for intercept, slope, size in zip(
            self.intercepts + effects, self.slopes * self.factors(rng), people, strict=True
        ):
            noise = rng.normal(0, PROBIT_SCALE, size) if self.is_normal else rng.logistic(size=size)
            values = CENTRE * np.exp(np.minimum((intercept + noise) / slope, 500))
            counts.append((values[:, None] > np.nan_to_num(cutoffs, nan=CENTRE)).sum(axis=0))
        return counts


@dataclass(frozen=True)
class Review:
    """Studies' effects have an SD of 0.7 in each group and, as thresholds vary, go together."""

    studies: int
    markers: dict[str, Marker]
    people: tuple[int, int] = (30, 200)
    model: str = "auto"

    def effects(self, rng: Generator, *shape: int) -> Floats:
        """For each of the tests: (*shape, tests, 2). In a network, half the variance is shared."""
        covariance = 0.7**2 / 2 * np.array([[1, 0.6], [0.6, 1]])
        shared, own = (
            rng.multivariate_normal([0, 0], covariance, (*shape, k)) for k in (1, len(self.markers))
        )
        return shared + own

    def tables(self, rng: Generator) -> pd.DataFrame:
        rows, names = [], list(self.markers)
        for study in range(self.studies):
            people, effects = rng.integers(*self.people, 2), self.effects(rng)
            for k, name in enumerate(names):
                if k == study % len(names) or rng.random() < 0.35:
                    cutoffs = self.markers[name].cutoffs(rng)
                    positives = self.markers[name].positives(rng, cutoffs, effects[k], people)
                    for cutoff, tp, fp in zip(cutoffs, *positives, strict=True):
                        rows.append(
                            (f"S{study:03}", name, cutoff, tp, fp, people[0] - tp, people[1] - fp)
                        )
        columns = ["study", "test", "threshold", "tp", "fp", "fn", "tn"]
        return pd.DataFrame(rows, columns=columns).sort_values(columns[:3], ignore_index=True)


GRID = np.array([8, 10, 12, 15, 18, 20, 22, 25, 28, 30, 35, 40, 45, 50, 60, 70.0])
OWN = Marker(lambda rng: rng.integers(20, 36, 1).astype(float))
SOME = Marker(lambda rng: rng.choice(GRID, rng.integers(1, 17), replace=False), sd_slopes=0.25)
SAME = Marker(lambda _: GRID[2:14])
TWO = Marker(lambda rng: rng.choice([20.0, 30.0], rng.integers(1, 3), replace=False), (1.0, -1.0))
NONE = Marker(lambda _: np.array([np.nan]), (1.2, -2.0))

REVIEWS = {
    "one cut-off each": Review(20, {"A": OWN}),
    "1 to 16 cut-offs, slopes vary": Review(15, {"A": SOME}),
    "the same 12 cut-offs": Review(10, {"A": SAME}),
    "1 to 16 cut-offs, log-normal": Review(15, {"A": replace(SOME, is_normal=True)}),
    "the same 12 cut-offs, log-normal": Review(10, {"A": replace(SAME, is_normal=True)}),
    "one cut-off each, which hardly matters": Review(20, {"A": replace(OWN, slopes=(0.2, 0.2))}),
    "network of many, two and no cut-offs": Review(24, {"A": SOME, "B": TWO, "C": NONE}),
    "network of two and no cut-offs": Review(20, {"B": TWO, "C": NONE}),
    "one test with no cut-off": Review(15, {"C": NONE}),
    "one cut-off each, thresholds model": Review(20, {"A": OWN}, model="thresholds"),
}
