"""Absolute effects: each estimate against the reference, applied to a baseline."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.parts import Part
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import NetworkFit
from nmaplug.spec.options import NetworkSettings

OPTIONS = {
    "baseline_risk": ("OR", "RR", "RD", "HR"),
    "baseline_rate": ("IRR",),
    "baseline_mean": ("ROM", "MD"),
    "typical_sd": ("SMD",),
}
MOST_BASELINES = 5


@dataclass(frozen=True, eq=False)
class Absolute(Part):
    """What to expect with each treatment.

    Attributes:
        effects: `treatment, baseline`; `risk, lower, upper`, which are of the `quantity`; their
            `difference` from the baseline, with `_lower` and `_upper`; and for a risk whose
            interval excludes no difference, the number needed to treat, `nnt`, with its limits.
        quantity: "risk", "rate" or "mean".
        origin: Of the baseline: "given"; the "median" of the reference's arms or, if that is 0,
            those arms "pooled"; or "none", for a difference in means.
    """

    effects: pd.DataFrame
    quantity: str
    origin: str

    @property
    def beside_estimates(self) -> pd.DataFrame:
        """The effects, with the limits of the risk named apart from those of an estimate."""
        return self.effects.rename(columns={"lower": "risk_lower", "upper": "risk_upper"})


def check_baselines(settings: NetworkSettings, trials: Trials) -> None:
    code = trials.measure.code
    for option, measures in OPTIONS.items():
        given = getattr(settings, option)
        values = [] if given is None else np.atleast_1d(given).tolist()
        if values and code not in measures:
            fitting = next(name for name, own in OPTIONS.items() if code in own)
            fault = f"{option} is for {listing(measures)}. For {code}, give {fitting}."
        elif len(values) > MOST_BASELINES:
            fault = f"{option} takes up to {MOST_BASELINES} values."
        elif option == "baseline_risk" and (wrong := [p for p in values if not 0 < p < 1]):
            fault = f"A baseline risk is a proportion between 0 and 1, not {wrong[0]:g}."
            fault += f" For {wrong[0]:g}%, give {wrong[0] / 100:g}." * (1 <= wrong[0] < 100)
        elif option != "baseline_mean" and min(values, default=1) <= 0:
            fault = f"{option} must be above 0."
        else:
            continue
        raise InputError(Problem(fault, option=option))


def absolute_effects(trials: Trials, fit: NetworkFit, settings: NetworkSettings) -> Absolute | None:
    """None where neither the user nor the arms give what the measure needs."""
    code, reference = trials.measure.code, trials.reference_named(settings.reference)
    option = next(name for name, measures in OPTIONS.items() if code in measures)
    if code == "SMD" and settings.typical_sd is None:
        return None
    given = () if code == "SMD" else sorted(set(getattr(settings, option)))
    baselines, origin = (given, "given") if given else _of_reference_arms(trials, reference)
    if origin == "none" and code not in ("MD", "SMD"):
        return None

    rows = fit.against(reference, settings.better)
    effect = np.repeat(rows[["effect", "lower", "upper"]].to_numpy(), len(baselines), axis=0)
    baseline = np.tile(baselines, len(rows))[:, None]
    value = _applied(effect * (settings.typical_sd or 1), baseline, code)
    quantity = option.removeprefix("baseline_").replace("typical_sd", "mean")
    is_capped = quantity == "risk" and bool(((value < 0) | (value > 1)).any())
    value = value.clip(0, 1) if quantity == "risk" else value
    difference = effect * (settings.typical_sd or 1) if origin == "none" else value - baseline
    for limits in (value[:, 1:], difference[:, 1:]):  # A negative mean turns them round.
        limits.sort(axis=1)
    is_clear = (quantity == "risk") & (difference[:, [1]] * difference[:, [2]] > 0)
    needed = 1 / np.abs(np.where(is_clear, difference, np.nan))
    needed[:, 1:].sort(axis=1)

    table = pd.DataFrame(
        np.hstack([baseline, value, difference, needed]),
        columns=[
            *("baseline", "risk", "lower", "upper"),
            *(name + end for name in ("difference", "nnt") for end in ("", "_lower", "_upper")),
        ],
    )
    table.insert(0, "treatment", rows["treatment1"].to_numpy().repeat(len(baselines)))
    text = (
        f"At this baseline the {trials.measure.name} gives risks beyond 0 to 1, which are capped."
    )
    return Absolute(table, quantity, origin, notes=(Note("caution", text),) * is_capped)


def _of_reference_arms(trials: Trials, reference: str) -> tuple[list[float], str]:
    """Means on one scale may still be changes in some studies, so a difference gets no baseline."""
    code = trials.measure.code
    roles = {"IRR": ["events", "time"], "ROM": ["mean"]}.get(code, ["events", "n"])
    if code in ("MD", "SMD") or not set(roles) <= set(trials.arms):
        return [np.nan], "none"
    arms = trials.arms[roles].to_numpy()[trials.arms["treatment"] == reference]
    arms = arms[~np.isnan(arms).any(axis=1)]
    if not arms[:, 0].any():
        return [np.nan], "none"
    median = float(np.median(arms[:, 0] if code == "ROM" else arms[:, 0] / arms[:, 1]))
    if code != "ROM" and (median == 0 or (median == 1 and code != "IRR")):
        return [float(arms[:, 0].sum() / arms[:, 1].sum())], "pooled"
    return [median], "median"


def _applied(effect: Floats, baseline: Floats, measure: str) -> Floats:
    with np.errstate(over="ignore"):
        match measure:
            case "OR":
                return np.asarray(expit(logit(baseline) + effect))
            case "HR":
                return 1 - (1 - baseline) ** np.exp(effect)
            case "RR" | "IRR" | "ROM":
                return baseline * np.exp(effect)
    return baseline + effect
