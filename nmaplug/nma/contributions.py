"""What each study, and each direct comparison, contributes to the network estimates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from nmaplug.core.arrays import Floats, Ints
from nmaplug.core.parts import Part
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.nma import gls
from nmaplug.nma.description import coded_levels
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.flows import comparison_shares

MOST_ROWS = 250_000
MOST_LEVELS = 50
NO_SHARE = 1e-13
"""A share below this is rounding error."""
GRADED = ("risk_of_bias", "indirectness")


@dataclass(frozen=True, eq=False)
class Contributions(Part):
    """Shares that sum to 1 for each estimate, which is `treatment1, treatment2`. None is 0.

    Attributes:
        studies: `study, share`.
        comparisons: `direct1, direct2, share`.
        levels: `role, level, share`: the studies at each level of the "risk_of_bias" and of
            "indirectness". `level` is missing for those that have none.
    """

    studies: pd.DataFrame
    comparisons: pd.DataFrame
    levels: pd.DataFrame


def estimates_assessed(trials: Trials, reference: str) -> tuple[Ints, Ints]:
    """Every pair of treatments or, in a very large network, those with the reference."""
    first, second = gls.pairs(len(trials.treatments))
    if len(first) * len(trials.studies) <= MOST_ROWS:
        return first, second
    holds = (first == (place := trials.treatments.index(reference))) | (second == place)
    return first[holds], second[holds]


def assess_contributions(trials: Trials, fit: NetworkFit, reference: str) -> Contributions:
    """By the fitted model's weights, which allow for heterogeneity and multi-arm studies."""
    solution, size = fit.model_of(trials).random, len(trials.treatments)
    blocks, precisions = solution.problem.blocks, solution.fit.precisions
    study, first, second, _, _ = solution.problem.contrasts
    weight = np.empty(len(study))
    for block, precision in zip(blocks, precisions, strict=True):
        weight[block.rows] = gls.pair_weights(precision)
    compared, pair = np.unique(first * size + second, return_inverse=True)
    part = csr_array((weight / np.bincount(pair, weight)[pair], (pair, study)))

    estimates, direct = estimates_assessed(trials, reference), np.divmod(compared, size)
    by_comparison = comparison_shares(gls.add_up(blocks, precisions, size), estimates, direct)
    by_study = by_comparison @ part

    names = np.array(trials.treatments, dtype=object)
    sides = {"treatment1": names[estimates[0]], "treatment2": names[estimates[1]]}
    levels, by_level = _by_level(trials, by_study)
    return Contributions(
        _long(sides, {"study": np.array(trials.studies, dtype=object)}, by_study),
        _long(sides, {"direct1": names[direct[0]], "direct2": names[direct[1]]}, by_comparison),
        _long(sides, levels, by_level),
        notes=_cautions(size, max(by_study.size, by_comparison.size), len(by_study), reference),
    )


def _by_level(trials: Trials, by_study: Floats) -> tuple[dict[str, np.ndarray], Floats]:
    roles, labels, shares = [], [], [by_study[:, :0]]
    for role in GRADED:
        if name := getattr(trials, role):
            codes, levels = coded_levels(trials.covariates[name])
            if len(levels) <= MOST_LEVELS:
                roles += [role] * len(levels)
                labels += [*levels]
                shares.append(by_study @ np.eye(len(levels))[codes])
    return {"role": np.array(roles, object), "level": np.array(labels, object)}, np.hstack(shares)


def _long(
    rows: dict[str, np.ndarray], columns: dict[str, np.ndarray], shares: Floats
) -> pd.DataFrame:
    """One row a share. Of too many, each estimate keeps its largest."""
    least: Floats | float = NO_SHARE
    if (most := MOST_ROWS // len(shares)) < shares.shape[1]:
        least = np.maximum(np.partition(shares, -most - 1, axis=1)[:, [-most - 1]], NO_SHARE)
    row, column = np.nonzero(shares > least)
    labels = {name: pd.array(own, "str").take(row) for name, own in rows.items()}
    labels |= {name: pd.array(own, "str").take(column) for name, own in columns.items()}
    return pd.DataFrame(labels).assign(share=shares[row, column])


def _cautions(size: int, shares: int, estimates: int, reference: str) -> tuple[Note, ...]:
    texts = {
        f"In a network this large, contributions and certainty are only for the comparisons with "
        f"{reference}.": estimates < size * (size - 1) // 2,
        f"The tables of contributions list at most the largest {MOST_ROWS // estimates:,} of each "
        "estimate. All count towards its certainty.": shares > MOST_ROWS,
    }
    return tuple(Note("caution", text) for text, applies in texts.items() if applies)
