"""Which side of its threshold is positive, for each test."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import InputError, listing
from nmaplug.spec.accuracy import SIGNS
from nmaplug.spec.words import how

SIDES = {"<": "below", ">": "above"}
BEYOND_CHANCE = 3.0
"""In standard errors."""
DOUBTFUL, PLAIN = 0.025, 0.0005
"""One-sided p-values of a trend across studies."""


class Shown(NamedTuple):
    """A direction that studies show. It is `plain` if all agree, or if it is beyond chance."""

    direction: str
    studies: list[str]
    plain: bool


def side(sign: str) -> str:
    return SIDES[sign[0]]


def undirected_tests(counts: pd.DataFrame, signs: Mapping[str, str]) -> list[str]:
    """Tests with several thresholds, whose order of leniency is not known."""
    thresholds = counts.groupby("test")["threshold"].nunique()
    return [str(test) for test in thresholds.index[thresholds > 1] if test not in signs]


def resolve_signs(
    data: AccuracyData, positive: str | Mapping[str, str] | None, constrained: bool
) -> dict[str, str]:
    """Join what the user said to what the labels say, and check both against the counts."""
    with_thresholds = list(data.counts.dropna(subset="threshold")["test"].unique())
    signs = dict(data.signs)
    for test, direction in stated_directions(data, positive).items():
        if test in with_thresholds:
            labelled = signs.setdefault(test, SIGNS[direction])
            if side(labelled) != side(SIGNS[direction]):
                raise InputError(
                    f'The labels of {test} have the sign "{labelled}", so it is positive '
                    f"{side(labelled)} its threshold, not {direction}. Correct the labels, or "
                    f"give a direction for other tests alone: {how(positive={'TEST': 'below'})}."
                )

    against = [
        *contradictions(data.counts, signs),
        *(trends_against(data.counts, signs) if constrained else ()),
    ]
    if refusals := [sentence for sentence, plain in against if plain]:
        raise InputError(*refusals)
    if constrained and (unknown := undirected_tests(data.counts, signs)):
        shown = shown_directions(data.counts)
        hints = [f"{shown[test].direction} for {test}" for test in unknown if test in shown]
        raise InputError(
            f"Is a result positive below or above the threshold of {listing(unknown, most=6)}? "
            f"Say so for all tests, as in {how(positive='below')}, or test by test, as in "
            f"{how(positive={'TEST': 'above'})}, or write labels such as MMSE<25."
            + (f" The counts suggest {listing(hints, most=6)}." if hints else "")
        )
    return dict(sorted(signs.items()))


def stated_directions(
    data: AccuracyData, positive: str | Mapping[str, str] | None
) -> dict[str, str]:
    tests = list(data.counts["test"].unique())
    if positive is None:
        return {}
    stated = dict(positive) if isinstance(positive, Mapping) else dict.fromkeys(tests, positive)
    for test in stated:
        if test not in tests:
            raise InputError(
                f'A direction was given for "{test}", which is not a test in the data. '
                f"The tests are {listing(tests, most=20)}."
            )
    return stated


def shown_directions(counts: pd.DataFrame) -> dict[str, Shown]:
    """The direction that most studies of a test show between their outermost thresholds.

    In one group of people a more lenient threshold can only add positives, with and without the
    condition. Where group sizes differ between the two tables, the change must be beyond chance.
    """
    groups = counts.groupby(["study", "test"])[["tp", "fp", "fn", "tn"]]
    low, high = groups.first()[groups.size() > 1], groups.last()[groups.size() > 1]
    positives = [table[["tp", "fp"]].to_numpy(float) for table in (low, high)]
    people = [p + t[["fn", "tn"]].to_numpy() for p, t in zip(positives, (low, high), strict=True)]
    sizes = [np.maximum(n, 1) for n in people]
    change = positives[1] / sizes[1] - positives[0] / sizes[0]
    z = change.sum(axis=1) / np.sqrt((0.25 / sizes[0] + 0.25 / sizes[1]).sum(axis=1))
    clear = (people[0] == people[1]).all(axis=1) | (abs(z) > BEYOND_CHANCE)
    votes = np.sign(z) * (clear & (change.prod(axis=1) >= 0))

    shown = {}
    for test, own in pd.DataFrame({"z": z, "vote": votes}, low.index).groupby("test"):
        if majority := np.sign(own["vote"].sum()):
            agree = own["vote"] == majority
            plain = agree.all() or majority * own["z"].sum() > BEYOND_CHANCE * np.sqrt(len(own))
            studies = list(own.index.get_level_values("study")[agree])
            shown[str(test)] = Shown("below" if majority > 0 else "above", studies, bool(plain))
    return shown


def contradictions(counts: pd.DataFrame, signs: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """A sentence on each test whose studies go against its direction, and whether plainly."""
    for test, (direction, studies, plain) in shown_directions(counts).items():
        if test in signs and direction != side(signs[test]):
            sentence = (
                f"{test} is said to be positive {side(signs[test])} its threshold, but in "
                f"{listing(studies, most=3)}, {'more' if direction == 'below' else 'fewer'} people "
                f"test positive as the threshold rises, as if it were positive {direction}. Check "
                "the direction, and that the columns for positive and negative results are not "
                "swapped."
            )
            yield sentence, plain


def trends_against(counts: pd.DataFrame, signs: Mapping[str, str]) -> Iterator[tuple[str, bool]]:
    """The same across studies, for each test whose direction no single study shows."""
    for test in sorted(signs.keys() - shown_directions(counts).keys()):
        own = counts[counts["test"] == test]
        positivity = np.log(
            (own["tp"] + 0.5) / (own["fn"] + 0.5) * (own["fp"] + 0.5) / (own["tn"] + 0.5)
        )
        means = (
            pd.DataFrame({"x": own["threshold"].rank(), "y": positivity})
            .groupby(own["study"])
            .mean()
        )
        if len(means) < 5 or (means.nunique() == 1).any():
            continue
        said, df = side(signs[test]), len(means) - 2
        r = means["x"].corr(means["y"]) * (1 if said == "below" else -1)
        if (p_value := stdtr(df, r * np.sqrt(df / max(1 - r**2, 1e-12)))) < DOUBTFUL:
            sentence = (
                f"Check the direction of {test}. It is said to be positive {said} its threshold, "
                "but fewer people test positive in the studies whose thresholds would then be more "
                f"lenient. If it is right, pool over the thresholds with {how(model='bivariate')}."
            )
            yield sentence, bool(p_value < PLAIN)
