"""The netmeta engine: `meta::pairwise`, `netmeta` and `netrank`.

R sees no label of the user's. It matches names by prefix, sorts them by locale and splits them at
colons, so studies and treatments go as ids of equal length, whose order is ours.
"""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from nmaplug.core.errors import NmaplugWarning, RError
from nmaplug.core.progress import progress
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import NetworkFit, assemble
from nmaplug.nma.model import NetworkModel
from nmaplug.rbridge.call import Reply, Request
from nmaplug.rbridge.fields import discrepancy, estimates_in, heterogeneity_in

PAIRWISE_NAMES = {"events": "event", "n": "n", "mean": "mean", "sd": "sd", "time": "time"}
ARM_COLUMNS = {
    **dict.fromkeys(("OR", "RR", "RD"), ("events", "n")),
    **dict.fromkeys(("MD", "SMD", "ROM"), ("mean", "sd", "n")),
    "IRR": ("events", "time"),
}


def expected_seconds(trials: Trials) -> float:
    """Roughly how long netmeta takes: it pools each compared pair, and inverts dense matrices."""
    coded, size = trials.coded, len(trials.treatments)
    compared = len(np.unique(coded.first * size + coded.second))
    return 3 + compared / 10 + (len(coded.se) / 400) ** 3 + (size / 25) ** 4


def request_for(trials: Trials, estimator: str) -> Request:
    coded = trials.coded
    arguments: dict[str, Any] = {
        "study": _ids("s", coded.study),
        "treat1": _ids("t", coded.first),
        "treat2": _ids("t", coded.second),
        "effect": coded.effect.tolist(),
        "se": coded.se.tolist(),
        "measure": trials.measure.code,
        "unit": _unit(trials),
    }
    if trials.from_arms:
        arguments["arms"] = _arms(trials)
    if estimator != "DL":
        # netmeta's own likelihood estimates ignore or mishandle multi-arm studies.
        arguments["tau"] = NetworkModel.of(trials, estimator).random.tau2 ** 0.5
    return "fit_network", arguments


def fit_from(reply: Callable[[], Reply], trials: Trials, estimator: str) -> NetworkFit:
    """Wait for the reply to `request_for`, and check it against least squares."""
    try:
        with progress("Fitting the network in R's netmeta"):
            fields, cautions = reply()
    except RError as error:
        raise RError(_with_labels(str(error), trials)) from None

    notes = [Note("caution", f"R warned: {_with_labels(text, trials)}") for text in cautions]
    for note in notes:
        warnings.warn(note.text, NmaplugWarning, stacklevel=3)
    positions = [fields["trts"].index(name) for name in _ids("t", range(len(trials.treatments)))]
    models = estimates_in(fields, positions, _unit(trials))
    heterogeneity = heterogeneity_in(fields, estimator, _unit(trials))
    if discrepancy(trials, models, heterogeneity.tau2) > 1e-6:
        raise RError("netmeta lost precision or comparisons here; the native engine does not.")
    scores = {model: np.take(fields[f"pscore_{model}"], positions) for model in models}
    return assemble(trials, "netmeta", fields["version"][0], models, heterogeneity, scores, notes)


def _unit(trials: Trials) -> float:
    return float(np.median(trials.coded.se))


def _ids(letter: str, positions: Any) -> list[str]:
    return [f"{letter}{position:06d}" for position in positions]


def _with_labels(message: str, trials: Trials) -> str:
    labels = {"s": trials.studies, "t": trials.treatments}
    return re.sub(r"\b([st])(\d{6})\b", lambda id_: labels[id_[1]][int(id_[2])], message)


def _arms(trials: Trials) -> dict[str, list[Any]]:
    """The arguments of `pairwise()` that hold the data."""
    arms = trials.arms
    return {
        "studlab": _ids("s", map(trials.studies.index, arms["study"])),
        "treat": _ids("t", map(trials.treatments.index, arms["treatment"])),
        **{
            PAIRWISE_NAMES[column]: arms[column].astype(float).tolist()
            for column in ARM_COLUMNS[trials.measure.code]
        },
    }
