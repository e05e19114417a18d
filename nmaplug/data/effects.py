"""Effects of each pair of arms within a study, as R's `meta::pairwise` defines them.

Arrays have one entry an arm. `study` numbers the studies from 0, and keeps their arms together.
Each function returns the effect of the first arm against the second, and its variance, for the
pairs of `arm_pairs(study)`.
"""

import numpy as np

from nmaplug.core.arrays import Bools, Floats, Ints

INCREMENT = 0.5
"""The continuity correction, which goes to every arm of a study with an empty cell."""


def arm_pairs(study: Ints) -> tuple[Ints, Ints]:
    """Positions of every pair of arms within a study: (0,1), (0,2), ... (1,2), ..."""
    arm = np.arange(len(study))
    later_arms = np.cumsum(np.bincount(study))[study] - arm - 1
    first = np.repeat(arm, later_arms)
    earlier_pairs = np.repeat(np.cumsum(later_arms) - later_arms, later_arms)
    return first, first + 1 + np.arange(len(first)) - earlier_pairs


def study_total(study: Ints, values: Floats | Bools) -> Floats:
    """For each arm, the sum over the arms of its study."""
    return np.bincount(study, values).astype(np.float64)[study]


def increments(study: Ints, events: Floats, n: Floats | None = None) -> Floats:
    """The correction of each arm: for no events or, if `n` is given, for nothing but events."""
    empty = events == 0 if n is None else (events == 0) | (events == n)
    return np.where(study_total(study, empty) > 0, INCREMENT, 0.0)


def differences(study: Ints, estimate: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Differences between independent estimates of arms, such as means."""
    first, second = arm_pairs(study)
    return estimate[first] - estimate[second], variance[first] + variance[second]


def log_odds_ratios(study: Ints, events: Floats, n: Floats) -> tuple[Floats, Floats]:
    added = increments(study, events, n)
    yes, no = events + added, n - events + added
    return differences(study, np.log(yes / no), 1 / yes + 1 / no)


def log_risk_ratios(
    study: Ints, events: Floats, n: Floats, keep_variance: Bools
) -> tuple[Floats, Floats]:
    """An arm with nothing but events has no variance, except against another such arm.

    The arms marked in `keep_variance` have that variance against every arm.
    """
    added = increments(study, events, n)
    yes, total, full = events + added, n + added, events == n
    effect, variance = differences(study, np.log(yes / total), 1 / yes - 1 / total)
    first, second = arm_pairs(study)
    if_full = full * (1 / n - 1 / total)
    for arm, other in ((first, second), (second, first)):
        variance += if_full[arm] * (full[other] | keep_variance[arm])
    return effect, variance


def risk_differences(study: Ints, events: Floats, n: Floats) -> tuple[Floats, Floats]:
    """The correction enters the variance only."""
    added = increments(study, events, n)
    variance = (events + added) * (n - events + added) / (n + 2 * added) ** 3
    return differences(study, events / n, variance)


def log_rate_ratios(study: Ints, events: Floats, time: Floats) -> tuple[Floats, Floats]:
    count = events + increments(study, events)
    return differences(study, np.log(count / time), 1 / count)


def log_hazard_ratios(
    study: Ints, events: Floats, n: Floats, time: Floats
) -> tuple[Floats, Floats]:
    """By the complementary log-log, for a constant hazard over each arm's follow-up."""
    added = increments(study, events, n)
    total = n + 2 * added
    risk = (events + added) / total
    hazard = -np.log1p(-risk)
    return differences(study, np.log(hazard * n / time), risk / (total * (1 - risk) * hazard**2))


def log_ratios_of_means(study: Ints, mean: Floats, se: Floats) -> tuple[Floats, Floats]:
    """By the delta method (Friedrich et al. 2008). The means of a study must share a sign."""
    return differences(study, np.log(np.abs(mean)), (se / mean) ** 2)


def standardised_differences(
    study: Ints, mean: Floats, sd: Floats, n: Floats
) -> tuple[Floats, Floats]:
    """Cohen's d, on the SD pooled over all arms of the study (Crippa and Orsini 2016)."""
    pooled = np.sqrt(study_total(study, (n - 1) * sd**2) / study_total(study, n - 1))
    first, _ = arm_pairs(study)
    difference, variance = differences(study, mean, 1 / n)
    effect = difference / pooled[first]
    return effect, variance + effect**2 / (2 * study_total(study, n)[first])
