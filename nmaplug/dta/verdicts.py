"""What may be said of a diagnostic fit. Reports choose the words."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from nmaplug.dta.result import AccuracyFit
from nmaplug.spec.accuracy import VARIANTS

NOTABLE_SHIFT = 0.05

NOTABLE_DIC = 5
ALPHA = 0.05
DEEKS_ALPHA = 0.1
"""Higher, as is usual for a test of so little power."""


class Agreement(StrEnum):
    """Of the fit with the observed tables."""

    UNCHECKED = "unchecked"
    TOO_FEW_STUDIES = "too few studies"
    PASSED = "passed"
    MISFIT = "misfit"


class Signal(StrEnum):
    """Against a hypothesis of no difference."""

    UNCONVERGED = "unconverged"
    CLEAR = "clear"
    UNCLEAR = "unclear"

    @classmethod
    def of(cls, p_value: float, converged: bool = True, alpha: float = ALPHA) -> "Signal":
        if not converged:
            return cls.UNCONVERGED
        return cls.CLEAR if p_value < alpha else cls.UNCLEAR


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
    def misfit_tests(self) -> list[str]:
        check = self.fit.check
        return list(check.tests.loc[check.tests["misfit"], "test"].unique()) if check else []

    @property
    def unchecked_tests(self) -> list[str]:
        """Those with too few studies for the check of fit."""
        checked = set(self.fit.check.tests["test"]) if self.fit.check else set()
        return [test for test in self.fit.tests["test"].unique() if test not in checked]

    @property
    def agreement(self) -> Agreement:
        if self.fit.check is None:
            return Agreement.UNCHECKED
        if self.fit.check.tests.empty:
            return Agreement.TOO_FEW_STUDIES
        return Agreement.PASSED if self.fit.check.is_passed else Agreement.MISFIT

    @property
    def tests_without_best_threshold(self) -> list[str]:
        return self.fit.curves.without_best_threshold if self.fit.curves else []

    @property
    def covariates(self) -> dict[str, Signal]:
        """Whether each covariate of the regression modifies accuracy."""
        if (regression := self.fit.regression) is None:
            return {}
        rows = regression.tests[["covariate", "p_value"]].to_numpy()
        return {name: Signal.of(p_value, regression.converged) for name, p_value in rows}

    @property
    def kind_of_study(self) -> Signal | None:
        """Whether studies of a single test disagree with the comparative ones."""
        test = self.fit.design_test
        return Signal.of(test.p_value, test.converged) if test else None

    @property
    def asymmetric_tests(self) -> list[str]:
        if self.fit.asymmetry is None:
            return []
        tests = self.fit.asymmetry.tests
        return list(tests.loc[tests["p_value"] < DEEKS_ALPHA, "test"])

    @property
    def influential_studies(self) -> list[str]:
        """Those without which an estimate moves notably."""
        if self.fit.influence is None:
            return []
        rows = self.fit.influence.leave_one_out
        return list(rows.loc[rows["shift"].abs() > NOTABLE_SHIFT, "study"].unique())

    @property
    def contenders(self) -> int:
        """The labels whose rank interval by Youden's index includes first place."""
        ranks = self.fit.ranks
        return int(((ranks["measure"] == "youden") & (ranks["lower"] == 1)).sum())

    @property
    def lead(self) -> Lead:
        if len(self.fit.featured) == 1 or self.fit.is_one_curve:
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
