"""Which model suits the data, and whether the options do."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.numbers import brief
from nmaplug.dta.design import MOST_PLAIN_THRESHOLDS
from nmaplug.readers.cells import label_key, label_of
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.words import how


def _refusal(message: str, option: str) -> InputError:
    return InputError(Problem(message, option=option))


def suited_model(counts: pd.DataFrame) -> tuple[str, str]:
    """With the reason, as a clause."""
    thresholds = counts.groupby("test")["threshold"].nunique()
    if thresholds.max() > MOST_PLAIN_THRESHOLDS:
        return "curve", f"{thresholds.idxmax()} has {thresholds.max()} thresholds"
    if thresholds.max() > 1:
        return "thresholds", "no test has more than three thresholds"
    if len(thresholds) > 1:
        return "thresholds", "there are several tests, and none has several thresholds"
    return "bivariate", "there is one test, with one threshold or none"


def reason_for(model: str, counts: pd.DataFrame) -> str:
    suited, reason = suited_model(counts)
    return reason if model == suited else "the options ask for it"


def model_for(settings: AccuracySettings, counts: pd.DataFrame) -> str:
    model = settings.model
    if model == "auto":
        asks_for_owens = settings.prior or settings.variant or not settings.constrained
        model = (
            "thresholds" if asks_for_owens else "curve" if settings.at else suited_model(counts)[0]
        )
    if model != "thresholds" and (settings.prior == "published" or not settings.constrained):
        option = "prior" if settings.constrained else "constrained"
        raise _refusal(
            f"This {option} option is for the thresholds model, and not the {model} model.", option
        )
    if settings.at and model != "curve":
        raise _refusal(
            f"Only the curve model has an accuracy at any threshold, and not the {model} model.",
            "at",
        )
    if model == "curve" and counts.groupby("test")["threshold"].nunique().max() < 2:
        raise _refusal(
            "A curve needs a test with two or more thresholds.", "at" if settings.at else "model"
        )
    if model == "bivariate" and (repeats := counts.duplicated(["study", "test"])).any():
        studies = listing(dict.fromkeys(counts["study"][repeats]), most=4)
        threshold = brief(counts["threshold"].mode()[0], 12)
        raise _refusal(
            "The bivariate model takes one table for each study and test, but there are several "
            f"in {studies}. "
            "Use the curve model, or choose some, as in "
            f"{how(where=[f'threshold = {threshold}'])}.",
            "model",
        )
    return model


def with_test_name(data: AccuracyData, name: str | None) -> AccuracyData:
    """The data, with their one test under this name."""
    if name is None:
        return data
    tests, name = list(data.counts["test"].unique()), label_of(name)
    if len(tests) > 1 or not name:
        raise _refusal(
            f"Give a name, and only to a single test. The data have {listing(tests, most=6)}.",
            "test_name",
        )
    signs = dict.fromkeys([name], *data.signs.values()) if data.signs else {}
    return replace(data, counts=data.counts.assign(test=name), signs=signs)


def thresholds_asked(at: tuple[str, ...], counts: pd.DataFrame) -> tuple[str, ...]:
    """Each as TEST=THRESHOLD. A bare number is for the tests whose thresholds span it."""
    spans = counts.groupby("test")["threshold"].agg(["min", "max"]).query("min < max")
    asked = []
    for text in at:
        name, _, digits = text.rpartition("=")
        threshold = float(pd.to_numeric(digits.strip().replace("−", "-"), errors="coerce"))
        if not np.isfinite(threshold):
            raise _refusal(
                f'A threshold must be a number with a decimal point, not "{digits}".', "at"
            )
        tests = [
            test for test in spans.index if not name or label_key(test) == label_key(label_of(name))
        ]
        if not name and len(tests) > 1:
            tests = list(spans.index[(spans["min"] <= threshold) & (threshold <= spans["max"])])
        if not tests:
            example = how(at=[f"{spans.index[0]}={digits.strip()}"])
            raise _refusal(
                f'Say which test "{text}" is for, as in {example}. Those with a curve are '
                f"{listing(spans.index, most=12)}.",
                "at",
            )
        for test in tests:
            low, high = spans.loc[test]
            if threshold <= 0 < low:
                raise _refusal(
                    f"The thresholds of {test} run from {low:g} to {high:g}, so its curve has none "
                    f"at {threshold:g}.",
                    "at",
                )
            asked.append(f"{test}={threshold:.12g}")
    return tuple(dict.fromkeys(asked))
