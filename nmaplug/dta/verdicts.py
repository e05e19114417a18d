"""What may be said of a diagnostic fit. Reports choose the words."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from nmaplug.dta.result import AccuracyFit
from nmaplug.spec.accuracy import VARIANTS

NOTABLE_DIC = 5


class Lead(StrEnum):
    ALONE = "alone"
    OPEN = "open"
    WELL_SUPPORTED = "well supported"


class ModelChoice(StrEnum):
    ALONE = "alone"
    ADEQUATE = "adequate"
    OUTDONE = "outdone"


@dataclass(frozen=True)
class AccuracyVerdicts:
    fit: AccuracyFit

    @property
    def contenders(self) -> int:
        """The labels whose rank interval by Youden's index includes first place."""
        ranks = self.fit.ranks
        return int(((ranks["measure"] == "youden") & (ranks["lower"] == 1)).sum())

    @property
    def lead(self) -> Lead:
        if len(self.fit.tests) == 1:
            return Lead.ALONE
        return Lead.OPEN if self.contenders > 1 else Lead.WELL_SUPPORTED

    @property
    def models(self) -> pd.DataFrame:
        """The fits that differ from the main one in structure alone."""
        fits = self.fit.fits
        return fits[fits["analysis"].isin(["main", "constrained", "unconstrained", *VARIANTS])]

    @property
    def dic_gain(self) -> float:
        """How far the lowest DIC lies below that of the main fit."""
        return float(self.models["dic"].iloc[0] - self.models["dic"].min())

    @property
    def model_choice(self) -> ModelChoice:
        if len(self.models) == 1:
            return ModelChoice.ALONE
        return ModelChoice.OUTDONE if self.dic_gain > NOTABLE_DIC else ModelChoice.ADEQUATE

    @property
    def has_estimates_without_errors(self) -> bool:
        """Whether some label has an empty cell in all its tables."""
        totals = self.fit.observed.groupby("label")[["tp", "fp", "fn", "tn"]].sum()
        return bool((totals == 0).any(axis=None))
