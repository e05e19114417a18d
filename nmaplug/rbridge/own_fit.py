"""A user's own fit from netmeta or netmetabin, taken as it is. Reading one needs no R."""

import math
import tempfile
from dataclasses import replace
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nmaplug.core.errors import InputError, Problem
from nmaplug.core.measures import MEASURES
from nmaplug.core.result import Note, Source
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import OF_NETMETABIN, Heterogeneity, NetworkFit, assemble
from nmaplug.nma.heterogeneity import ESTIMATORS
from nmaplug.nma.model import NetworkModel
from nmaplug.rbridge.call import save_rds
from nmaplug.rbridge.fields import Fields, discrepancy, estimates_in, heterogeneity_in, of_pairs
from nmaplug.rbridge.own_trials import KEYS, trials_behind
from nmaplug.readers.cells import label_of
from nmaplug.readers.loading import content_of
from nmaplug.readers.rds import RValue, read_rds
from nmaplug.spec.options import TrialReading
from nmaplug.spec.words import how

SQUARES = [f"{x}.{model}" for x in ("TE", "seTE", "upper") for model in ("common", "random")]
SETTINGS = ["level.ma", "level.predict", "random", "method.tau", "tau", "Q", "df.Q", "version"]
NEEDED = [*KEYS, "TE", "seTE", "trts", *SQUARES, *SETTINGS]
FROM_R = "If this is a netmeta fit, pass it from R, which sends only what is needed."
GIVE_DATA = "Give nmaplug the data instead of the fit."


class OwnFit(NamedTuple):
    trials: Trials
    fit: NetworkFit
    reference: str | None


class _UnusableError(Exception):
    """What is wrong with a fit, without its name."""


def read_own_fit(fit: Any, reading: TrialReading) -> OwnFit:
    """From an `.rds` file or an rpy2 object."""
    name, content = _saved(fit)
    saved = read_rds(content, name, FROM_R)
    source = Source(name, sha256(content).hexdigest(), _options_of(reading))
    try:
        fields = _fields_of(saved)
        reading = reading.replace(measure=_measure(fields, reading.measure))
        trials = trials_behind(fields, saved.parts.get("data"), reading, source)
        own = replace(_fit_of(fields, trials), stated_better=_stated_better(fields, saved))
    except _UnusableError as error:
        raise InputError(Problem(str(error), name)) from None
    reference = label_of(_one(fields, "reference.group") or "")
    return OwnFit(trials, own, reference if reference in trials.treatments else None)


def _saved(fit: Any) -> tuple[str, bytes]:
    if isinstance(fit, str | PathLike):
        return label_of(Path(fit).name), content_of(Path(fit).expanduser())
    if not hasattr(fit, "__sexp__"):
        raise InputError(
            f"Give a netmeta fit as an rpy2 object or an .rds file, not a {type(fit).__name__}. "
            "If an rpy2 converter has turned it into a Python object, fetch it without one."
        )
    with tempfile.TemporaryDirectory() as scratch:
        save_rds(fit, path := Path(scratch, "fit.rds"))
        return "netmeta fit", path.read_bytes()


def _options_of(reading: TrialReading) -> dict[str, Any]:
    return {name: list(v) for name, v in reading.replace(measure=None).chosen().items()}


def _fields_of(saved: RValue) -> Fields:
    kind = next(iter(saved.classes), "an object with no class")
    if kind not in ("netmeta", "netmetabin"):
        raise _UnusableError(f"Expected a fit from netmeta() or netmetabin(), but found: {kind}.")
    parts = saved.parts.items()
    fields: Fields = {n: part.vector for n, part in parts if n in SQUARES or not part.is_matrix}
    size, rows = (len(fields.get(name) or ()) for name in ("trts", "studlab"))
    lengths = dict.fromkeys(SQUARES, size**2) | dict.fromkeys(SETTINGS, 1) | {"trts": size}
    if kind == "netmetabin":  # Its own effects are not used, and may be of rows that it left out.
        lengths |= {name: len(fields.get(name) or ()) for name in ("TE", "seTE")}
    for name in NEEDED:
        if not fields.get(name) or len(fields[name]) != lengths.get(name, rows):
            raise _UnusableError(
                f"The fit has no sound {name}. Fit it again, with netmeta 2.5 or later."
            )
    return fields | {"class": saved.classes}


def _one(fields: Fields, name: str) -> Any:
    return next(iter(fields.get(name) or ()), None)


def _measure(fields: Fields, asked: str | None) -> str:
    stated = str(_one(fields, "sm") or "").upper()
    if stated and stated not in MEASURES:
        raise _UnusableError(f"The fit's measure is {stated}, which nmaplug does not have.")
    if asked and stated and asked != stated:
        raise _UnusableError(f"The fit's measure is {stated}, not {asked}.")
    if not (stated or asked):
        raise _UnusableError(f"The fit names no measure. Give it, as in {how(measure='OR')}.")
    return stated or str(asked)


def _stated_better(fields: Fields, saved: RValue) -> str | None:
    """Every fit has "desirable" by default, so that counts only if the call asks for it."""
    if _one(fields, "small.values") in ("undesirable", "bad"):
        return "higher"
    call = saved.parts.get("call")
    return "lower" if call and "small.values" in call.parts else None


def _fit_of(fields: Fields, trials: Trials) -> NetworkFit:
    theirs = list(map(label_of, fields["trts"]))
    has_every_study = len(trials.studies) == len(set(fields["studlab"]))
    if sorted(theirs) != sorted(trials.treatments) or not has_every_study:
        raise _UnusableError(
            "Some treatments or studies differ only in case or spaces. Mend the names, and refit."
        )
    positions = [theirs.index(name) for name in trials.treatments]
    is_binary = "netmetabin" in fields["class"]
    fit = (_binary_fit if is_binary else _inverse_variance_fit)(fields, trials, positions)

    main = "random" if _one(fields, "random") and len(fit.rows("random")) else "common"
    is_t = main == "random" and _one(fields, "method.random.ci") == "t-dist"
    fit = replace(fit, main=main).with_intervals("t" if is_t else "wald", _one(fields, "level.ma"))
    gaps = fit.rows()["upper"] - of_pairs(fields[f"upper.{main}"], positions)
    if (gaps.abs() > 1e-6 * fit.rows()["se"]).any():
        raise _UnusableError(
            f"The fit's confidence limits are neither Wald's nor those from t. {GIVE_DATA}"
        )
    text = (
        f"The network estimates are those of the netmeta fit, from its {fit.name} model, with "
        f"its {100 * fit.level:.4g}% limits."
    )
    doubts = _doubts_about_tau(trials, fit.heterogeneity)
    return replace(fit, notes=(Note("read", text), *fit.notes, *doubts))


def _inverse_variance_fit(fields: Fields, trials: Trials, positions: list[int]) -> NetworkFit:
    models = estimates_in(fields, positions, unit=1.0)
    estimator = "preset" if fields.get("tau.preset") else _one(fields, "method.tau")
    heterogeneity = heterogeneity_in(fields, estimator, unit=1.0)
    if discrepancy(trials, models, heterogeneity.tau2) > 0.01:
        cause = (
            "with correlated arms"
            if any(fields.get("correlated") or ())
            else "when netmeta works in very large or very small units"
        )
        raise _UnusableError(
            f"The fit's estimates do not follow from its contrasts, as happens {cause}. {GIVE_DATA}"
        )
    version, level = _one(fields, "version"), _one(fields, "level.predict")
    return assemble(trials, "netmeta", version, models, heterogeneity, predict_level=level)


def _binary_fit(fields: Fields, trials: Trials, positions: list[int]) -> NetworkFit:
    method, models = str(_one(fields, "method")).lower(), estimates_in(fields, positions, unit=1.0)
    if method not in OF_NETMETABIN:
        raise _UnusableError(f"The method {method.upper()} is not known here. {GIVE_DATA}")
    if method != "lrp":
        del models["random"]
    if not all(np.isfinite(own).all() and (own.se > 0).all() for own in models.values()):
        raise _UnusableError(f"The fit lacks an estimate for some pairs. {GIVE_DATA}")
    heterogeneity = Heterogeneity("none", None, math.nan, 0, None, None)
    fit = assemble(trials, "netmeta", _one(fields, "version"), models, heterogeneity)
    if method == "lrp":
        inflation = float((models["random"].se[0] / models["common"].se[0]) ** 2)
        fit = replace(fit, dispersion=inflation)
    elif _one(fields, "cc.pooled"):
        text = (
            f"Where a treatment had no events, or only events, in all studies of a design, "
            f"netmetabin added {_one(fields, 'incr'):g} to each cell of those studies."
        )
        fit = replace(fit, notes=(Note("corrected", text),))
    return replace(fit, method=method)


def _doubts_about_tau(trials: Trials, heterogeneity: Heterogeneity) -> list[Note]:
    estimator, tau = heterogeneity.estimator, heterogeneity.tau
    if estimator not in ESTIMATORS or tau is None:
        return []
    exact = NetworkModel.of(trials, estimator).random.tau2 ** 0.5
    if math.isclose(tau, exact, rel_tol=1e-3, abs_tol=0.02 * trials.coded.se.min()):
        return []
    text = (
        f"The fit has τ = {tau:.4g}, but its estimator gives {exact:.4g} when the covariance "
        "within multi-arm studies is kept. Give nmaplug the data to use that."
    )
    return [Note("caution", text)]
