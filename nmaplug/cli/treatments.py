"""What `nmaplug network` and `nmaplug rank` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmaplug.core.errors import InputError, listing
from nmaplug.spec.base import options_of
from nmaplug.spec.options import OF_FIT, TrialReading

if TYPE_CHECKING:
    from nmaplug.nma.network import Network


def analysed(file: Path, values: dict[str, Any], ranks: bool) -> "Network":
    from nmaplug.data import read_trials
    from nmaplug.readers.frames import NetmetaFitError
    from nmaplug.review.engines import fit_one
    from nmaplug.review.treatments import TreatmentPlan

    try:
        trials = read_trials(file, **TrialReading.of(values).chosen())
    except NetmetaFitError:
        return _of_own_fit(file, values, ranks)
    plan = TreatmentPlan.of(trials, values, ranks)
    return plan.carry_out(fit_one(plan.trials, plan.settings))


def _of_own_fit(file: Path, values: dict[str, Any], ranks: bool) -> "Network":
    from nmaplug.nma.fit import Fitted
    from nmaplug.rbridge.own_fit import read_own_fit
    from nmaplug.review.treatments import TreatmentPlan

    idle = {*options_of(TrialReading), *OF_FIT} - {"measure", "order", "characteristics"}
    if given := sorted(idle & values.keys()):
        raise InputError(
            f"A netmeta fit is used as it is, so these options do not apply: {listing(given)}."
        )
    trials, fit, reference = read_own_fit(file, TrialReading.of(values))
    if values.get("by"):
        fit.require_refits("A search for subgroups")
    plan = TreatmentPlan.of(trials, {"reference": reference} | values, ranks, is_fitted=True)
    return plan.carry_out(Fitted(fit))
