"""Which model suits a network of trials."""

from functools import lru_cache

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import InputError, Problem
from nmaplug.core.trials import Trials
from nmaplug.nma.model import NetworkModel
from nmaplug.nma.penalised import Arms, PenalisedModel, contrasts_of, sides_of

FEW_EVENTS = 5
SPARSE_SHARE = 0.2
"""Events are rare if this share of the studies have an arm with fewer than `FEW_EVENTS`.

In simulations, inverse variance has a bias of 0.05 on the log scale at about twice this share.
"""
PRIOR_EVENTS = 40
SIZES = {"OR": "n", "RR": "n", "RD": "n", "IRR": "time"}


def has_counts(arms: pd.DataFrame, measure: str) -> bool:
    roles = "events", SIZES.get(measure, "")
    return all(role in arms and not arms[role].hasnans for role in roles)


def sparse_studies(arms: pd.DataFrame, measure: str) -> "pd.Series[bool]":
    """By study, whether an arm has few events or, where that matters too, few people without."""
    fewest = arms["events"]
    if measure in ("OR", "RD"):
        fewest = fewest.clip(upper=arms["n"] - fewest)
    return (fewest < FEW_EVENTS).groupby(arms["study"]).any()


def are_rare(arms: pd.DataFrame, measure: str) -> bool:
    return has_counts(arms, measure) and sparse_studies(arms, measure).mean() >= SPARSE_SHARE


def method_for(trials: Trials, asked: str) -> str:
    """ "iv" or "penalised". Effects that were reported may be adjusted, so auto keeps them."""
    code = trials.measure.code
    if asked == "auto":
        return "penalised" if not trials.as_reported and are_rare(trials.arms, code) else "iv"
    if asked == "penalised" and not has_counts(trials.arms, code):
        message = (
            "The penalised method needs the events and the size of every arm, and one of the "
            "measures OR, RR, RD and IRR."
        )
        raise InputError(Problem(message, option="method"))
    return asked


@lru_cache(maxsize=2)
def model_for(
    trials: Trials, method: str, estimator: str, preset_tau2: float = 0.0
) -> NetworkModel:
    size, code = len(trials.treatments), trials.measure.code
    if method != "penalised":
        return NetworkModel(trials.coded, size, estimator, preset_tau2)
    arms = _coded_arms(trials)
    if code != "RD":
        return PenalisedModel(trials.coded, size, estimator, preset_tau2, arms=arms, measure=code)
    risk, sides = _shared_risks(arms, size), sides_of(trials.coded, arms, size)
    own, variance = arms.events / arms.size, risk * (1 - risk) / arms.size
    return NetworkModel(
        contrasts_of(trials.coded, sides, own, variance), size, estimator, preset_tau2
    )


def _coded_arms(trials: Trials) -> Arms:
    rows = trials.arms
    return Arms(
        study=pd.factorize(rows["study"])[0],
        treatment=pd.Index(trials.treatments).get_indexer(pd.Index(rows["treatment"])),
        events=rows["events"].to_numpy(np.float64),
        size=rows[SIZES[trials.measure.code]].to_numpy(np.float64),
    )


def errors_by_size(trials: Trials) -> Floats:
    """The standard error of each contrast, up to a factor, if all arms had the same risk."""
    arms = _coded_arms(trials)
    sides = sides_of(trials.coded, arms, len(trials.treatments))
    return np.asarray(np.sqrt((1 / arms.size)[sides].sum(axis=0)))


def _shared_risks(arms: Arms, size: int) -> Floats:
    """For each arm, a risk to take its variance from that hardly depends on its own events.

    A risk difference needs no penalty. Its bias comes from giving least weight to the arms that
    happened to have most events. So an arm takes the risk of its treatment in all studies of its
    design, drawn towards that in all studies by the worth of `PRIOR_EVENTS`.
    """
    events, people = (
        np.bincount(arms.treatment, x)[arms.treatment] for x in (arms.events, arms.size)
    )
    overall = (events + 0.5) / (people + 1)
    holds = np.zeros((arms.study[-1] + 1, size), bool)
    holds[arms.study, arms.treatment] = True
    design = np.unique(np.packbits(holds, axis=1), axis=0, return_inverse=True)[1]
    group = np.unique(design[arms.study] * size + arms.treatment, return_inverse=True)[1]
    events, people = (np.bincount(group, x)[group] for x in (arms.events, arms.size))
    prior_people = PRIOR_EVENTS / np.minimum(overall, 1 - overall)
    risks: Floats = (events + prior_people * overall) / (people + prior_people)
    return risks
