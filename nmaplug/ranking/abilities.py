"""Abilities on each scale of section 2.3.3, their ranks, and the tables that show them."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from nmaplug.core.arrays import Floats
from nmaplug.core.measures import Z95
from nmaplug.nma import gls
from nmaplug.ranking import davidson
from nmaplug.ranking.existence import obstacle
from nmaplug.ranking.parts import Hierarchy
from nmaplug.ranking.preferences import Preferences

EQUAL = 1e-8
"""Log-abilities this close differ only by rounding, and share a rank."""
SCALES = ("ability", "share", "ratio_reference", "ratio_mean")


def ranks(log_abilities: Floats) -> Floats:
    """One plus the number of abler treatments, along the last axis. NaN stays NaN."""
    order = np.argsort(-log_abilities, axis=-1)
    descending = np.take_along_axis(log_abilities, order, axis=-1)
    drops = np.diff(descending, axis=-1, prepend=np.inf) < -EQUAL
    in_order = np.maximum.accumulate(drops * np.arange(1.0, order.shape[-1] + 1), axis=-1)
    result = np.empty_like(log_abilities)
    np.put_along_axis(result, order, np.where(np.isnan(descending), np.nan, in_order), axis=-1)
    return result


def shares(log_abilities: Floats) -> Floats:
    """Abilities that sum to 1 along the last axis. NaN stays NaN."""
    ability = np.exp(log_abilities)
    total = np.nansum(ability, axis=-1, keepdims=True)
    return ability / np.where(total > 0, total, np.nan)


def leader_names(rank: Floats, treatments: Sequence[str]) -> list[str | None]:
    """For each row of ranks (B, T), those in first place; None where there is no hierarchy."""
    patterns, pattern = np.unique(np.packbits(rank == 1, axis=1), axis=0, return_inverse=True)
    names = [
        " = ".join(compress(treatments, row)) or None for row in np.unpackbits(patterns, axis=1)
    ]
    return [names[k] for k in pattern]


def standings(log_abilities: Floats, treatments: Sequence[str]) -> pd.DataFrame:
    """`treatment, rank, share` for each row of log-abilities (B, T) in turn, best first."""
    rank = ranks(log_abilities)
    order = np.argsort(rank, axis=1, kind="stable")
    return pd.DataFrame(
        {
            "treatment": pd.Index(list(treatments), dtype="str").take(order.ravel()),
            "rank": pd.Series(np.take_along_axis(rank, order, axis=1).ravel()).astype("Int64"),
            "share": np.take_along_axis(shares(log_abilities), order, axis=1).ravel(),
        }
    )


def ability_table(
    treatments: Sequence[str],
    log_ability: Floats,
    covariance: Floats,
    reference: int,
    draws: Floats | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Every scale with its limits, best first.

    They are Wald's, on the log or a share's logit, or else the quantiles of `draws` (B, T).
    """
    size, own = len(treatments), np.eye(len(treatments))
    others = softmax(np.where(own == 1, -np.inf, log_ability), axis=1)

    def with_limits(of: Callable[[Floats], Floats], gradient: Floats) -> Floats:
        value = of(log_ability[None])[0]
        if draws is None:
            reach = Z95 * np.sqrt(((gradient @ covariance) * gradient).sum(axis=1))
            return np.array([value, value - reach, value + reach])
        lower, upper = np.quantile(of(draws), [(1 - level) / 2, (1 + level) / 2], axis=0)
        return np.array([value, np.minimum(lower, value), np.maximum(upper, value)])

    centred = with_limits(lambda x: x, own)
    share = expit(with_limits(lambda x: x - np.log(np.exp(x) @ (1 - own)), own - others))
    versus = with_limits(lambda x: x - x[:, [reference]], own - own[reference])
    with np.errstate(over="ignore"):
        scales = np.exp(centred), share, np.exp(versus), size * share

    table = {
        "treatment": pd.Index(list(treatments), dtype="str"),
        "rank": ranks(log_ability).astype(np.int64),
        "log_ability": log_ability,
        "se": np.sqrt(np.diag(covariance)),
        "lower": centred[1],
        "upper": centred[2],
    }
    for name, (value, lower, upper) in zip(SCALES, scales, strict=True):
        table |= {name: value, f"{name}_lower": lower, f"{name}_upper": upper}
    return pd.DataFrame(table).sort_values("rank", kind="stable", ignore_index=True)


def no_abilities() -> pd.DataFrame:
    """The columns of `ability_table`, with no row."""
    return ability_table(["", ""], np.zeros(2), np.eye(2), 0).iloc[:0]


def hierarchy_of(
    preferences: Preferences, reference: str, draws: Floats | None = None, level: float = 0.95
) -> Hierarchy:
    """Limits come from `draws` of the log-abilities, if there are any."""
    treatments, pairs, fit = preferences.treatments, preferences.pairs, preferences.fit
    log_ability, nu = fit.log_abilities[0], float(np.exp(fit.parameters[0, -1]))
    reason = obstacle(pairs, preferences.outcome, treatments, preferences.pseudo > 0)

    first, second = (np.array(treatments, dtype=object)[side] for side in gls.pairs(pairs.size))
    win, tie, loss = davidson.probabilities(gls.differences(log_ability), nu)
    chances = pd.DataFrame(
        {"treatment1": first, "treatment2": second, "p_win": win, "p_tie": tie, "p_loss": loss}
    )
    shown = preferences.evidence, preferences.rule.name, preferences.table
    if reason:
        return Hierarchy(*shown, no_abilities(), chances.iloc[:0], None, None, reason)
    covariance = davidson.covariance(pairs, preferences.outcome, fit.parameters[0])
    abilities = ability_table(
        treatments, log_ability, covariance, treatments.index(reference), draws, level
    )
    count = 0 if draws is None else len(draws)
    return Hierarchy(*shown, abilities, chances, nu, float(fit.loglik[0]), None, count)
