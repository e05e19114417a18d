"""Paired comparisons without labels, as the ranking kernels take them."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nmaplug.core.arrays import Floats, Ints

Outcomes: TypeAlias = NDArray[np.int8]
"""One code a comparison, shaped (M,), or (B, M) for a batch of data sets."""

FIRST, TIE, SECOND = 1, 0, -1
ABSENT = 2
"""Leaves a comparison out of one data set of a batch."""

NAMES = {FIRST: "treatment1", TIE: "tie", SECOND: "treatment2"}


class Pairs(NamedTuple):
    """M comparisons among `size` treatments. With no `weights`, each counts once."""

    first: Ints
    second: Ints
    size: int
    weights: Floats = np.empty(0)


def judged(rule: Callable[[Floats, Floats], Outcomes], effect: Floats, se: Floats) -> Outcomes:
    """The outcomes of estimates, of which any that are NaN are absent."""
    is_absent = np.isnan(effect)
    if not is_absent.any():
        return rule(effect, se)
    outcomes = rule(np.where(is_absent, 0.0, effect), np.where(is_absent, 1.0, se))
    return np.where(is_absent, np.int8(ABSENT), outcomes)


def named(outcomes: Outcomes) -> NDArray[np.str_]:
    return np.array([NAMES[SECOND], NAMES[TIE], NAMES[FIRST]])[outcomes + 1]
