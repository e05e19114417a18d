"""Preferences: the criterion applied to study results or to network estimates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats, Ints
from nmaplug.core.progress import progress
from nmaplug.core.trials import Trials
from nmaplug.nma import gls
from nmaplug.nma.fit import NetworkFit
from nmaplug.ranking import davidson
from nmaplug.ranking.criterion import Rule
from nmaplug.ranking.outcomes import ABSENT, Outcomes, Pairs, named

MANY_TREATMENTS = 40
FITS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Preferences:
    """Comparisons with all that it takes to judge them and to fit the Davidson model.

    Attributes:
        labels: `study, treatment1, treatment2`. The study of a network estimate is "network".
    """

    evidence: str
    treatments: tuple[str, ...]
    labels: pd.DataFrame
    pairs: Pairs
    effect: Floats
    se: Floats
    rule: Rule
    pseudo: float

    @cached_property
    def outcome(self) -> Outcomes:
        return self.rule.outcomes(self.effect, self.se)

    @cached_property
    def fit(self) -> davidson.Fits:
        return davidson.fit(self.pairs, self.outcome, self.pseudo)

    @property
    def table(self) -> pd.DataFrame:
        return self.labels.assign(
            effect=self.effect,
            se=self.se,
            lower=self.effect - self.rule.quantile * self.se,
            upper=self.effect + self.rule.quantile * self.se,
            outcome=named(self.outcome),
        )

    @property
    def is_ordered_by_scores(self) -> bool:
        """Where every pair meets once, abilities are in the order of wins less losses."""
        return self.evidence == "network" and self.pseudo > 0

    @property
    def affordable_fits(self) -> int:
        """How many refits to make where they add only shares, and scores give the ranks."""
        return max(100, min(400_000_000 // self.pairs.size**3, 100_000 // self.pairs.size))

    def scores(self, rows: Ints, outcomes: Outcomes) -> Floats:
        """Each treatment's wins less its losses, in some of the comparisons."""
        first, second, size, _ = self.pairs
        gains = np.bincount(first[rows], outcomes, size) - np.bincount(second[rows], outcomes, size)
        return gains.astype(np.float64)

    def _starts(self, batch: Outcomes, similar: Floats) -> Floats:
        """A similar fit's parameters; in a large network, dealt out in the order of the scores."""
        if not self.is_ordered_by_scores or self.pairs.size < MANY_TREATMENTS:
            return similar
        starts, every = np.tile(similar, (len(batch), 1)), np.arange(batch.shape[1])
        for start, outcomes in zip(starts, batch * (batch != ABSENT), strict=True):
            start[np.argsort(self.scores(every, outcomes))] = np.sort(similar[:-1])
        return starts

    def refit(
        self, outcomes_of: Callable[[slice], Outcomes], count: int, task: str
    ) -> davidson.Fits:
        """Fit `count` other sets of outcomes, which are made a few at a time to spare memory."""

        def batches() -> Iterator[davidson.Fits]:
            start = self.fit.parameters[0]
            with progress(task, count) as advance:
                for done in range(0, count, FITS_AT_ONCE):
                    batch = outcomes_of(slice(done, min(done + FITS_AT_ONCE, count)))
                    fits = davidson.fit(self.pairs, batch, self.pseudo, self._starts(batch, start))
                    start = fits.parameters[-1]
                    advance(len(batch))
                    yield fits

        return davidson.Fits(*map(np.concatenate, zip(*batches(), strict=True)))


def preferences_from(
    trials: Trials, fit: NetworkFit, evidence: str, rule: Rule, multiarm: str, pseudo: float
) -> Preferences:
    """From every pair of arms in every study, or every pair of network estimates."""
    size, columns = len(trials.treatments), ["study", "treatment1", "treatment2"]
    if evidence == "study":
        coded = trials.coded
        labels, pairs = trials.contrasts[columns], Pairs(coded.first, coded.second, size)
        effect, se = coded.effect, coded.se if multiarm == "raw" else gls.adjusted_errors(coded)
    else:
        labels = fit.rows().assign(study="network")[columns].reset_index(drop=True)
        pairs = Pairs(*gls.pairs(size), size)
        (effect, se), rule = fit.arrays(), rule._replace(quantile=fit.quantile)
    return Preferences(evidence, trials.treatments, labels, pairs, effect, se, rule, pseudo)
