"""Whether the sources of evidence in a network agree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from nmaplug.core.arrays import Floats, Ints
from nmaplug.core.numbers import p_equals
from nmaplug.core.parts import Part
from nmaplug.core.text import AS_TYPED
from nmaplug.core.trials import Trials
from nmaplug.nma import gls
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.squares import NetworkSquares

LEAST_INDIRECT = 5e-4
"""A smaller share of indirect evidence counts as none, as in netmeta's `netsplit`."""


@dataclass(frozen=True, eq=False)
class Consistency(Part):
    """Checks of inconsistency and small-study effects. What is not assessable is missing.

    Attributes:
        q_decomposition: `source, q, df, p_value`. The sources are "total", "within designs",
            "between designs" and "design by treatment"; the last is the random-effects test
            between designs, at the heterogeneity `tau_within` (Higgins et al. 2012).
        splits: `model, treatment1, treatment2, studies, direct_share, p_value`, and each of
            `direct`, `indirect`, `network` and `difference` (direct minus indirect) with its `_se`,
            `_lower` and `_upper`; one row a model and directly compared pair.
        funnel: `study, treatment1, treatment2, centred_effect, se`: each effect less the
            common-effect direct estimate of its pair. A pair is read against the reference if it
            holds that, and otherwise in the stated order of treatments.
    """

    q_decomposition: pd.DataFrame
    tau_within: float | None
    splits: pd.DataFrame
    funnel: pd.DataFrame

    @property
    def design_test(self) -> dict[Any, Any] | None:
        """The design-by-treatment test; None where it is not assessable."""
        rows = self.q_decomposition
        (test,) = rows[rows["source"] == "design by treatment"].to_dict("records")
        return test if test["df"] else None

    def __str__(self) -> str:
        if (test := self.design_test) is None:
            return "Inconsistency is not assessable: no loop has studies of different designs."
        return (
            f"Inconsistency: Q = {test['q']:.1f} on {test['df']} df, "
            f"{p_equals(test['p_value']).translate(AS_TYPED)} (design by treatment)."
        )


def assess_consistency(trials: Trials, fit: NetworkFit, reference: str) -> Consistency:
    model, size = fit.model_of(trials), len(trials.treatments)
    common, random = model.common.problem.contrasts, model.random.problem.contrasts
    position = np.zeros((size, size), np.int64)
    position[gls.pairs(size)] = np.arange(size * (size - 1) // 2)
    compared, pair = np.unique(position[common.first, common.second], return_inverse=True)

    direct = {
        "common": _pooled(pair, common.effect, common.se**2),
        "random": _pooled(pair, random.effect, random.se**2 + fit.heterogeneity.tau2),
    }
    splits = [_split(fit.rows(m).iloc[compared], np.bincount(pair), *direct[m]) for m in direct]
    funnel = trials.contrasts[["study", "treatment1", "treatment2"]].assign(
        centred_effect=common.effect - direct["common"][0][pair], se=common.se
    )
    decomposition, tau_within = _decompose(model.common.problem)
    splits_table = pd.concat(splits, ignore_index=True)
    return Consistency(decomposition, tau_within, splits_table, against(funnel, reference))


def against(funnel: pd.DataFrame, reference: str) -> pd.DataFrame:
    """The funnel with the reference second in each pair that holds it."""
    first, second, turn = (
        funnel["treatment1"],
        funnel["treatment2"],
        funnel["treatment1"] == reference,
    )
    return funnel.assign(
        treatment1=first.mask(turn, second),
        treatment2=second.mask(turn, first),
        centred_effect=funnel["centred_effect"].mask(turn, -funnel["centred_effect"]),
    )


def _pooled(group: Ints, effect: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The inverse-variance mean of each group, and its variance."""
    pooled_variance = 1.0 / np.bincount(group, 1 / variance)
    return np.bincount(group, effect / variance) * pooled_variance, pooled_variance


def _split(rows: pd.DataFrame, studies: Ints, direct: Floats, variance: Floats) -> pd.DataFrame:
    """Indirect estimates by back-calculation (Dias et al. 2010; König et al. 2013)."""
    effect, se = rows["effect"].to_numpy(), rows["se"].to_numpy()
    quantile = (rows["upper"].to_numpy() - effect) / se
    direct_share = np.minimum(se**2 / variance, 1.0)
    rest = np.where(1 - direct_share > LEAST_INDIRECT, 1 - direct_share, np.nan)
    indirect, indirect_se = (effect - direct_share * direct) / rest, se / np.sqrt(rest)
    gap, gap_se = direct - indirect, np.sqrt(variance + indirect_se**2)

    table = {name: rows[name].to_numpy() for name in ("model", "treatment1", "treatment2")}
    table |= {"studies": studies, "direct_share": direct_share}
    for name, value, error in [
        ("direct", direct, np.sqrt(variance)),
        ("indirect", indirect, indirect_se),
        ("network", effect, se),
        ("difference", gap, gap_se),
    ]:
        table |= {name: value, f"{name}_se": error}
        table |= {
            f"{name}_lower": value - quantile * error,
            f"{name}_upper": value + quantile * error,
        }
    return pd.DataFrame(table | {"p_value": 2 * ndtr(-np.abs(gap) / gap_se)})


def _decompose(problem: NetworkSquares) -> tuple[pd.DataFrame, float | None]:
    """Split Q within and between designs (Krahn et al. 2013)."""
    blocks, total, df_total = problem.blocks, problem.fit(0.0).q, problem.df
    within, df_within, slope = _within_designs(blocks, 0.0)
    tau2 = max(0.0, (within - df_within) / slope) if df_within else 0.0
    interaction = problem.fit(tau2).q - _within_designs(blocks, tau2)[0]

    df = np.array([df_total, df_within, df_total - df_within, df_total - df_within])
    q = np.where(df > 0, np.maximum([total, within, total - within, interaction], 0), np.nan)
    sources = ["total", "within designs", "between designs", "design by treatment"]
    table = pd.DataFrame({"source": sources, "q": q, "df": df, "p_value": chdtrc(df, q)})
    return table, tau2**0.5 if df_within else None


def _within_designs(blocks: list[gls.Block], tau2: float) -> tuple[float, int, float]:
    """Q when each set of arms has effects of its own; its df; and its expected slope in τ²."""
    q, df, slope = 0.0, 0, 0.0
    for block in blocks:
        designs, design = np.unique(block.arms, axis=0, return_inverse=True)
        size = designs.shape[1]
        precision = gls.arm_precision(block, tau2)
        pooled, totals = np.zeros((len(designs), size, size)), np.zeros(designs.shape)
        np.add.at(pooled, design, precision)
        np.add.at(totals, design, gls.weighted_by_arm(precision, block.effect))
        covariance = gls.centred_inverse(pooled)
        fitted = gls.differences(np.einsum("dij,dj->di", covariance, totals))[design]

        q += (gls.pair_weights(precision) * (block.effect - fitted) ** 2).sum()
        df += (len(design) - len(designs)) * (size - 1)
        kept = precision - precision @ covariance[design] @ precision
        slope += np.einsum("nii->", kept) / 2
    return float(q), df, float(slope)
