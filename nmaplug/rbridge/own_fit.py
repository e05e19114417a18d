"""A user's own netmeta fit, taken as it is."""

import json
import math
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from nmaplug.core.errors import InputError, Problem
from nmaplug.core.measures import measure_named
from nmaplug.core.result import Note, Source
from nmaplug.core.trials import Trials
from nmaplug.data import read_trials
from nmaplug.nma.fit import Heterogeneity, NetworkFit, assemble
from nmaplug.nma.heterogeneity import ESTIMATORS
from nmaplug.nma.model import NetworkModel
from nmaplug.rbridge.call import call_r, save_rds
from nmaplug.rbridge.fields import Fields, discrepancy, estimates_in, heterogeneity_in

ROLES = ("studlab", "treat1", "treat2", "TE", "seTE", "n1", "n2", "event1", "event2")
NOT_COVARIATES = re.compile(r"\..*|(treat|TE|seTE|n|n\.orig|event|incr|mean|sd|time)[12]?|studlab")


def read_own_fit(fit: Any, measure: str | None, order: Sequence[str]) -> tuple[Trials, NetworkFit]:
    name, fields = _fields_of(fit)

    def refuse(message: str) -> InputError:
        return InputError(Problem(message, name))

    kind = next(iter(fields.get("class", ())), "something else")
    if kind != "netmeta" or "TE.common" not in fields:
        raise refuse(f"expected a fit from netmeta(), version 2.5 or later, but found: {kind}.")
    stated = next(iter(fields.get("sm", ())), None)
    if measure and stated and measure_named(measure) != measure_named(stated):
        raise refuse(f"the fit's measure is {stated}, not {measure}.")

    columns = {"study": "studlab", "effect": "TE", "se": "seTE"}
    trials = read_trials(_contrasts(fields), stated or measure, columns=columns, order=order)
    digest = sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
    trials = replace(
        trials,
        as_reported=True,
        source=Source(name, digest, {"order": list(order)} if order else {}),
    )
    theirs = [" ".join(label.split()) for label in fields["trts"]]
    if sorted(theirs) != sorted(trials.treatments):
        raise refuse("some treatments differ only in case or spaces. Make them one, and refit.")

    models = estimates_in(fields, [theirs.index(t) for t in trials.treatments], unit=1.0)
    estimator = "preset" if fields.get("tau.preset") else fields["method.tau"][0]
    heterogeneity = heterogeneity_in(fields, estimator, unit=1.0)
    if discrepancy(trials, models, heterogeneity.tau2) > 0.01:
        raise refuse(
            "the fit's estimates do not follow from its contrasts, as happens when netmeta works "
            "in very large or very small units. Give nmaplug the data instead of the fit."
        )
    as_it_is = Note("read", "The network estimates are those of the netmeta fit, as it is.")
    notes = [as_it_is, *_doubts_about_tau(trials, heterogeneity)]
    version = fields["version"][0]
    return trials, assemble(trials, "netmeta", version, models, heterogeneity, notes=notes)


def _fields_of(fit: Any) -> tuple[str, Fields]:
    """From an rpy2 object, an `.rds` file, or the JSON that the R package exports."""
    if isinstance(fit, str | PathLike):
        path = Path(fit)
        if not path.is_file():
            raise InputError(Problem("there is no such file.", str(path)))
        if path.suffix.lower() != ".json":
            return path.name, call_r("read_fit", path=str(path.resolve())).value
        try:
            return path.name, dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError) as error:
            raise InputError(Problem("this is not an exported netmeta fit.", path.name)) from error
    if not hasattr(fit, "__sexp__"):
        raise InputError(
            f"Give a netmeta fit as an rpy2 object or an .rds file, not a {type(fit).__name__}. "
            "If an rpy2 converter has turned it into a Python object, fetch it without one."
        )
    with tempfile.TemporaryDirectory() as scratch:
        save_rds(fit, Path(scratch, "fit.rds"))
        return "netmeta fit", _fields_of(Path(scratch, "fit.rds"))[1]


def _contrasts(fields: Fields) -> pd.DataFrame:
    """The rows that netmeta was given, with their covariates if it kept them."""
    if not fields.get("data"):
        return pd.DataFrame({role: fields[role] for role in ROLES if fields.get(role)})
    rows = len(fields["data"][".studlab"])
    data = pd.DataFrame({name: v for name, v in fields["data"].items() if len(v) == rows})
    if ".subset" in data:
        data = data[data[".subset"] == 1]
    roles = {f".{role}": role for role in ROLES if f".{role}" in data}
    covariates = [name for name in data if not NOT_COVARIATES.fullmatch(str(name))]
    return data[[*roles, *covariates]].rename(columns=roles)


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
