"""The bivariate and the curve model of one test, in JAGS and in lme4."""

import numpy as np
import pandas as pd
from scipy.special import expit

from nmaplug.dta.design import Design
from validation.dta.peers import Run, as_run, jags
from validation.peers import run_r


def bivariate_jags(design: Design, iterations: int, model: str = "bivariate_centred") -> Run:
    counts = design.counts
    data = {
        "studies": len(counts),
        "correct": counts[["tp", "tn"]].to_numpy(),
        "people": np.column_stack([counts.tp + counts.fn, counts.tn + counts.fp]),
    }
    return as_run(design, *jags(model, data, {}, "alpha sigma rho", iterations))


def curve_jags(design: Design, iterations: int, warmup: int = 1000) -> Run:
    """A table follows the one before it with the same study and group size."""
    counts = design.counts.reset_index(drop=True)
    threshold, values = pd.factorize(np.log(counts["threshold"]), sort=True)
    weights = 1 / counts.groupby("study")["tp"].transform("size")
    centre = np.average(values[threshold], weights=weights)
    spread = np.average((values[threshold] - centre) ** 2, weights=weights) ** 0.5
    earlier, among = [], []
    for positive, negative in (("tp", "fn"), ("fp", "tn")):
        people = counts[positive] + counts[negative]
        before = counts.assign(row=counts.index + 1).groupby(["study", people]).shift()
        earlier.append(before["row"].fillna(0))
        among.append(before[positive].fillna(people))
    data = {
        "tables": len(counts),
        "studies": counts["study"].nunique(),
        "thresholds": len(values),
        "study": pd.factorize(counts["study"])[0] + 1,
        "threshold": threshold + 1,
        "distance": values - centre,
        "spread": spread,
        "positive": counts[["tp", "fp"]].to_numpy(),
        "earlier": np.transpose(earlier),
        "among": np.transpose(among),
    }
    start = {"lambda": [0.1, 0.1], "root": [1.0, 1.0], "v": [0.2, 0.2]}
    draws, seconds = jags(
        "curve", data, start, "alpha sigma rho slope lambda v", iterations, warmup
    )
    alpha, slope, shape = draws[..., :2], draws[..., 5:7] * [-1, 1], draws[..., 7:9]
    pooled = [
        expit(alpha + slope * np.expm1(shape * (np.log(c) - centre)) / (shape * spread))
        for c in design.featured["threshold"]
    ]
    return Run(np.concatenate([*pooled, draws[..., 2:]], axis=-1), design.parameters, seconds)


def glmer(counts: pd.DataFrame, covariate: list[float] | None = None) -> pd.DataFrame:
    """`estimate` and `se` of the two logits and of any two slopes; then the SDs and correlation."""
    return pd.DataFrame(run_r("bivariate", "fit", counts=counts, covariate=covariate), dtype=float)
