"""The parts of a diagnostic analysis. docs/accuracy-methods.md lists each table's columns.

A test at one threshold has a `label`, such as "MMSE<25". `lower` and `upper` are 95% limits.
"""

from dataclasses import dataclass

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
        logit_sd: The prior SD of the pooled logits that was used in the end.
        sd_max: Likewise the bound on the SDs.
    """

    chains: int
    warmup: int
    iterations: int
    thin: int
    logit_sd: float
    sd_max: float


@dataclass(frozen=True, eq=False)
class Sample(Part):
    """The posterior of the main fit.

    Attributes:
        converged: Whether every parameter met the convergence criteria.
        diagnostics: R-hat and effective sample sizes.
        draws: Shape (chains, draws, parameters), in the order of `diagnostics`.
    """

    sampling: Sampling
    converged: bool
    diagnostics: pd.DataFrame
    draws: Floats


@dataclass(frozen=True, eq=False)
class Summaries(Part):
    """Summaries of the posterior.

    Attributes:
        accuracy: Pooled sensitivity and specificity.
        predictions: Sensitivity and specificity in a new study.
        regions: Outlines of the 95% credible and prediction regions in ROC space.
        ranks: Ranks, and the probability of being best.
        differences: Pairwise differences, `label1` minus `label2`.
        indices: Likelihood ratios, diagnostic odds ratio and Youden's index.
        variance: The SDs and correlations of the random effects.
    """

    accuracy: pd.DataFrame
    predictions: pd.DataFrame
    regions: pd.DataFrame
    ranks: pd.DataFrame
    differences: pd.DataFrame
    indices: pd.DataFrame
    variance: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Decisions(Part):
    """What the tests would do in a population.

    Attributes:
        per_1000: Results in 1,000 people tested, and predictive values.
        net_benefit: Net benefit by prevalence and by the weight of a missed case.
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
