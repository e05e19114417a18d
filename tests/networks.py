"""Small networks and shortcuts that many tests use."""

from functools import cache

import numpy as np
import pandas as pd

import nmaplug as nm
from nmaplug.datasets import published_trials
from validation.simulate import random_arms

HIGHER = nm.Criterion(mcid=1.2, better="higher")
LOWER = nm.Criterion(mcid=1.2, better="lower")


def random_trials(seed, treatments=5, studies=20, measure="OR", **shape):
    return nm.read_trials(random_arms(seed, treatments, studies, **shape), measure)


@cache
def published(name):
    return nm.rank(
        published_trials(name), HIGHER if name == "antidepressants" else LOWER, evidence="study"
    )


def trials_with(*results, **covariates):
    """One two-arm study for each result, written as "A>B" or "A=B"."""
    rows = [
        (f"S{k:03d}", *result.replace("=", ">").split(">"), float(">" in result), 0.1)
        for k, result in enumerate(results)
    ]
    frame = pd.DataFrame(rows, columns=["studlab", "treat1", "treat2", "TE", "seTE"])
    return nm.read_trials(frame.assign(**covariates), "OR")


def continuous_arms(seed, unit=1.0, treatments=4, studies=9):
    arms, rng = random_arms(seed, treatments, studies, multiarm=0.5), np.random.default_rng(seed)
    mean, sd = rng.normal(10, 1, len(arms)), rng.uniform(2, 4, len(arms))
    return arms[["study", "treatment", "n"]].assign(mean=unit * mean, sd=unit * sd)


def tables_of(result, prefix=""):
    """Every table in a result, by its path."""
    found = {}
    for name in getattr(result, "__dataclass_fields__", ()):
        part = getattr(result, name)
        found |= {prefix + name: part} if isinstance(part, pd.DataFrame) else {}
        found |= {} if isinstance(part, pd.DataFrame) else tables_of(part, f"{prefix}{name}.")
    return found
