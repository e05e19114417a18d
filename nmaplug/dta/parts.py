"""The parts of a diagnostic analysis. docs/results.md lists each table's columns.

A test at one threshold has a `label`, such as "MMSE<25". `lower` and `upper` are 95% limits.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.core.parts import Part

MEASURES = ("sensitivity", "specificity")


@dataclass(frozen=True, eq=False)
class Observations(Part):
    """What the studies show before any model is fitted.

    Attributes:
        tests: One row a label, with its numbers of studies and of people.
        observed: Each 2×2 table with its sensitivity and specificity, and exact intervals.
        links: How many studies report each pair of labels.
    """

    tests: pd.DataFrame
    observed: pd.DataFrame
    links: pd.DataFrame


@dataclass(frozen=True)
class Sampling:
    """How the main fit was sampled. Counts are for each chain.

    Attributes:
        iterations: After warm-up. Every `thin`-th was kept.
        logit_sd: The prior SD of the pooled logits.
        sd_max: The bound of the SDs' prior, if that is uniform.
    """

    chains: int
    warmup: int
    iterations: int
    thin: int
    logit_sd: float
    sd_max: float | None


@dataclass(frozen=True, eq=False)
class Sample(Part):
    """The posterior of the main fit.

    Attributes:
        converged: Whether every parameter met the convergence criteria.
        diagnostics: R-hat and effective sample sizes.
        draws: Shape (chains, draws, parameters), in the order of `diagnostics`.
        reason: Why this model was fitted, as a clause.
        levels: Those of the random effects, from the study down.
    """

    sampling: Sampling
    converged: bool
    diagnostics: pd.DataFrame
    draws: Floats
    reason: str = "it was asked for"
    levels: tuple[str, ...] = ("study", "study_test", "table")


@dataclass(frozen=True, eq=False)
class Summaries(Part):
    """Summaries of the posterior. Along a curve, only a few thresholds are compared.

    Attributes:
        accuracy: Pooled sensitivity and specificity.
        predictions: Sensitivity and specificity in a new study.
        regions: Outlines of the 95% credible and prediction regions in ROC space.
        ranks: Ranks, and the probability of being best.
        differences: Pairwise differences, `label1` minus `label2`.
        indices: Likelihood ratios, diagnostic odds ratio and Youden's index.
        variance: The SDs and correlations of the random effects.
        heterogeneity: Their totals between studies, by test.
        relative: Ratios of the sensitivities and of the specificities of different tests.
    """

    accuracy: pd.DataFrame
    predictions: pd.DataFrame
    regions: pd.DataFrame
    ranks: pd.DataFrame
    differences: pd.DataFrame
    indices: pd.DataFrame
    variance: pd.DataFrame
    heterogeneity: pd.DataFrame | None = None
    relative: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class ThresholdCurves(Part):
    """For each test with a curve, within the thresholds that its studies report.

    Attributes:
        lines: Pooled accuracy on a grid of thresholds, with the limits for a new study.
        best_thresholds: Where Youden's index is highest, and the accuracy there.
    """

    lines: pd.DataFrame
    best_thresholds: pd.DataFrame

    @property
    def without_best_threshold(self) -> list[str]:
        """The tests whose interval for it covers every threshold that the studies report."""
        best = self.best_thresholds.set_index("test")
        ends = self.lines.groupby("test")["threshold"].agg(["min", "max"])
        is_whole = np.isclose(best[["lower", "upper"]], ends.loc[best.index], atol=0).all(axis=1)
        return list(best.index[is_whole])


@dataclass(frozen=True, eq=False)
class SummaryRoc(Part):
    """For each test that has a curve, or else a single threshold or none.

    Attributes:
        lines: Sensitivity on a grid of specificities, within the range of the studies.
        parameters: The area under the whole curve; and the parameters of a threshold curve, or
            those of the bivariate and the HSROC model.
    """

    lines: pd.DataFrame
    parameters: pd.DataFrame


@dataclass(frozen=True, eq=False)
class FitCheck(Part):
    """The observed tables against what the fit expects of a new study. Its notes name any misfit.

    Attributes:
        residuals: For each table and measure, the normal score of its count.
        tests: Whether a test's residuals lie to one side, or have a trend along its thresholds.
    """

    residuals: pd.DataFrame
    tests: pd.DataFrame

    @property
    def is_passed(self) -> bool:
        return not self.tests["misfit"].any()


@dataclass(frozen=True, eq=False)
class Regression(Part):
    """The main model with covariates on both logits.

    Attributes:
        slopes: The change in each logit for one unit of a number, or from a category's first level.
        tests: For all the slopes of each covariate.
        accuracy: Pooled accuracy at each level, or at the quartiles of a number.
        heterogeneity: What is left of it.
    """

    slopes: pd.DataFrame
    tests: pd.DataFrame
    accuracy: pd.DataFrame
    heterogeneity: pd.DataFrame
    studies: int
    converged: bool


@dataclass(frozen=True, eq=False)
class DesignTest(Part):
    """Whether studies of a single test agree with the comparative studies.

    Attributes:
        shifts: For each test with both kinds, how far its logits are higher in the former.
        p_value: For the hypothesis that the shifts are equal, so that comparisons are unaffected;
            with one such test, that they are zero.
    """

    shifts: pd.DataFrame
    p_value: float
    converged: bool


@dataclass(frozen=True, eq=False)
class Influence(Part):
    """`leave_one_out` has the pooled accuracy without each study, and its `shift`."""

    leave_one_out: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Asymmetry(Part):
    """Deeks' test of each test that has ten studies, and the `points` of its funnel plot."""

    tests: pd.DataFrame
    points: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Quality(Part):
    """The QUADAS-2 `judgements` that the sheet gives, by study and test."""

    judgements: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Decisions(Part):
    """What the tests would do in a population.

    Attributes:
        per_1000: Results in 1,000 people tested, and predictive values.
        net_benefit: Net benefit by prevalence and by the weight of a missed case. It has no rows
            unless weights were given.
    """

    per_1000: pd.DataFrame
    net_benefit: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Refits(Part):
    """The main fit beside its companions.

    Attributes:
        fits: Each fit's DIC and convergence.
        companions: Pooled sensitivity and specificity in each companion fit.
    """

    fits: pd.DataFrame
    companions: pd.DataFrame
