"""Whether the pairs of a multi-arm study can come from one study.

Each function takes contrasts with every pair of every study, oriented and sorted.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.trials import Contrasts
from nmaplug.data.treatments import study_codes
from nmaplug.nma import gls
from nmaplug.readers.findings import Findings
from nmaplug.spec.words import how

NEGLIGIBLE = 0.1
"""A gap of this share of a study's smallest standard error does not matter, whatever its cause."""

PRECISION = 1e-9
"""A share of a variance or of an error that cannot be told from zero."""


def with_impossible_errors(contrasts: pd.DataFrame) -> list[str]:
    """The studies whose standard errors do not leave every arm a positive variance."""
    return [
        study
        for block, _ in _blocks(contrasts)
        for study in contrasts["study"].iloc[block.rows[~_is_possible(block), 0]]
    ]


def refuse_impossible_errors(contrasts: pd.DataFrame, remedy: str, findings: Findings) -> None:
    for block, labels in _blocks(contrasts):
        if not (wrong := ~_is_possible(block)).any():
            continue
        variances, arms = _arm_variances(block)[wrong], block.arms[wrong]
        faults = [
            f"The standard errors imply a variance of {own.min():.2g} for the arm {labels[arm]}"
            if own.min() <= PRECISION * own.max()
            else "The standard errors cannot come from independent arms"
            for own, arm in zip(variances, arms[range(len(arms)), variances.argmin(1)], strict=True)
        ]
        rows = contrasts[["row", "study"]].iloc[block.rows[wrong, 0]].assign(fault=faults)
        findings.refuse(rows, "error", lambda row: row["fault"].replace(" -", " −", 1), remedy)


def made_additive(contrasts: pd.DataFrame, tolerance: float, findings: Findings) -> pd.DataFrame:
    """Close the gaps by which A v C differs from A v B plus B v C, or refuse them.

    A gap may be as large as the `slack` that rounding leaves in its three effects. It is closed
    by weighted least squares, which leaves the study's common-effect evidence as it is.
    """
    effect, closed = contrasts["effect"].to_numpy(np.float64, copy=True), []
    for block, _ in _blocks(contrasts):
        first, second = gls.pairs(block.arms.shape[1])
        slack = contrasts["slack"].to_numpy(np.float64)[block.rows]
        # The first arm's pairs come first; each pair makes a triangle with two of them.
        to_first, its_slack = (np.pad(x, ((0, 0), (1, 0))) for x in (block.effect, slack))
        gaps = np.abs(block.effect + to_first[:, first] - to_first[:, second])
        smallest_se = np.sqrt(block.variance.min(axis=1, keepdims=True))
        allowed = np.maximum(
            slack + its_slack[:, first] + its_slack[:, second], NEGLIGIBLE * smallest_se
        )
        too_wide = (gaps > np.maximum(allowed, tolerance)).any(axis=1)
        studies = contrasts[["row", "study"]].iloc[block.rows[:, 0]].assign(gap=gaps.max(axis=1))
        findings.refuse(
            studies[too_wide],
            "estimate",
            lambda row: (
                f"The effects miss adding up by {row['gap']:.2g}, more than rounding explains"
            ),
            "A v B plus B v C must equal A v C. Check the signs, or give the arms' own results. If "
            f"they are as reported, accept a gap of up to 0.1, say, with {how(tolerance=0.1)}.",
        )
        mend = (gaps > PRECISION * smallest_se).any(axis=1) & ~too_wide & _is_possible(block)
        mended = gls.Block._make(part[mend] for part in block)
        precision = gls.arm_precision(mended, 0.0)
        totals = gls.weighted_by_arm(precision, mended.effect)[..., None]
        effect[mended.rows] = gls.differences((gls.centred_inverse(precision) @ totals)[..., 0])
        closed += [f"{row['study']} ({row['gap']:.2g})" for row in studies[mend].to_dict("records")]
    within = "the tolerance" if tolerance else "rounding"
    text = f"Multi-arm effects that miss adding up by no more than {within} were made to add up"
    findings.note_all("corrected", text, sorted(closed))
    return contrasts.assign(effect=effect)


def merged_arms(effect: Floats, variance: Floats, group: Ints) -> tuple[Floats, Floats]:
    """One study's effects and variances, once the arms in each `group` share one mean."""
    membership = np.eye(group.max() + 1)[group]
    precision = gls.centred_inverse(gls.centred_covariance(variance, len(group)))
    covariance = gls.centred_inverse(membership.T @ precision @ membership)
    totals = gls.weighted_by_arm(precision[None], effect[None])[0] @ membership
    return gls.differences(covariance @ totals), gls.pair_variances(covariance)


def _blocks(contrasts: pd.DataFrame) -> Iterator[tuple[gls.Block, list[str]]]:
    """The multi-arm studies by their number of arms, and the names of the coded treatments."""
    codes, labels = pd.factorize(pd.concat([contrasts["treatment1"], contrasts["treatment2"]]))
    first, second = np.split(codes.astype(np.int64), 2)
    effect, se = (contrasts[column].to_numpy(np.float64) for column in ("effect", "se"))
    for block in gls.blocks_of(Contrasts(study_codes(contrasts), first, second, effect, se)):
        if block.arms.shape[1] > 2:
            yield block, list(labels)


def _arm_variances(block: gls.Block) -> Floats:
    """The variances (n, k) of arms whose sums are nearest to the variances of the pairs."""
    size = block.arms.shape[1]
    own_pairs = block.variance @ np.abs(gls.differences(np.eye(size))).T
    all_pairs = block.variance.sum(axis=1, keepdims=True)
    variances: Floats = (own_pairs - all_pairs / (size - 1)) / (size - 2)
    return variances


def _is_possible(block: gls.Block) -> Bools:
    """Whether every arm has a positive variance, and every pair a positive weight."""
    least = PRECISION * block.variance.max(axis=1)
    covariance = gls.centred_covariance(block.variance, block.arms.shape[1])
    possible: Bools = _arm_variances(block).min(axis=1) > least
    possible &= np.linalg.eigvalsh(covariance)[:, 1] > least
    possible[possible] = gls.pair_weights(gls.centred_inverse(covariance[possible])).min(1) > 0
    return possible
