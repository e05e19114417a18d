"""What may be said of a network. Reports choose the words."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from nmaplug.nma.network import Network
from nmaplug.nma.small_studies import FEW_STUDIES

ALPHA = 0.05


class Finding(StrEnum):
    FOUND = "found"
    NOT_FOUND = "not found"
    NOT_ASSESSABLE = "not assessable"
    NOT_ASSESSED = "not assessed"


class Funnel(StrEnum):
    INFORMATIVE = "informative"
    FEW_STUDIES = "few studies"
    NOT_ASSESSABLE = "not assessable"
    NOT_ASSESSED = "not assessed"


class Conclusion(StrEnum):
    """What a confidence interval says of one treatment against another."""

    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "not clearly different"


@dataclass(frozen=True)
class NetworkVerdicts:
    result: Network

    @property
    def inconsistency(self) -> Finding:
        if self.result.consistency is None:
            return Finding.NOT_ASSESSED
        test = self.result.consistency.design_test
        if test is None:
            return Finding.NOT_ASSESSABLE
        return Finding.FOUND if test["p_value"] < ALPHA else Finding.NOT_FOUND

    @property
    def splits(self) -> pd.DataFrame:
        """The comparisons with direct and indirect evidence, and which `conflict`."""
        assert self.result.consistency
        rows = self.result.consistency.splits
        rows = rows[(rows["model"] == self.result.fit.main) & rows["indirect"].notna()]
        return rows.assign(conflict=rows["p_value"] < ALPHA)

    @property
    def conflicts_by_chance(self) -> int:
        """About how many of the `splits` chance would set in conflict; 0 if under one."""
        expected = ALPHA * len(self.splits)
        return round(expected) if expected >= 1 else 0

    @property
    def funnel(self) -> Funnel:
        if self.result.consistency is None:
            return Funnel.NOT_ASSESSED
        if (self.result.description.comparisons["studies"] == 1).all():
            return Funnel.NOT_ASSESSABLE
        is_few = len(self.result.trials.studies) < FEW_STUDIES
        return Funnel.FEW_STUDIES if is_few else Funnel.INFORMATIVE

    @property
    def small_study_effects(self) -> Finding:
        if self.result.small_studies is None:
            return Finding.NOT_ASSESSABLE if self.result.fit.can_refit else Finding.NOT_ASSESSED
        is_found = self.result.small_studies.test["p_value"].iloc[0] < ALPHA
        return Finding.FOUND if is_found else Finding.NOT_FOUND

    @property
    def small_studies_favour_the_reference(self) -> bool:
        assert self.result.small_studies
        is_higher = self.result.small_studies.test["estimate"].iloc[0] > 0
        return bool(is_higher == (self.result.settings.better == "lower"))

    @property
    def effect_modifiers(self) -> dict[str, Finding]:
        """For each covariate of the regression, whether the effects vary with it."""
        assert self.result.regression
        tests = self.result.regression.tests.set_index("covariate")["p_value"]
        return {str(c): Finding.FOUND if p < ALPHA else Finding.NOT_FOUND for c, p in tests.items()}

    @property
    def conclusions(self) -> dict[str, Conclusion]:
        """Of each treatment against the reference, most favourable first. Needs a direction."""
        better = self.result.settings.better
        rows = self.result.fit.against(self.result.reference, better)
        high, low = Conclusion.BETTER, Conclusion.WORSE
        high, low = (high, low) if better == "higher" else (low, high)
        return {
            name: high if lower > 0 else low if upper < 0 else Conclusion.UNCLEAR
            for name, lower, upper in rows[["treatment1", "lower", "upper"]].to_numpy()
        }

    def treatments_that_are(self, conclusion: str) -> list[str]:
        return [name for name, own in self.conclusions.items() if own == Conclusion(conclusion)]
