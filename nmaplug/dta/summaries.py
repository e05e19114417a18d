"""Tidy summaries of a posterior. In every array here, the last axis runs over the draws."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, log_expit

from nmaplug.core.arrays import Floats
from nmaplug.dta.design import LEVELS
from nmaplug.dta.evidence import is_replicated, separable_levels
from nmaplug.dta.parts import MEASURES, Summaries
from nmaplug.dta.posterior import Posterior

QUANTILES = {"median": 0.5, "lower": 0.025, "upper": 0.975}
OUTLINE_POINTS = 73
HETEROGENEITY = ("sd_sensitivity", "sd_specificity", "correlation")


def summarise(posterior: Posterior, converged: bool, rng: Generator) -> Summaries:
    cells, featured = posterior.design.cells, posterior.design.featured
    logits, new_study = posterior.logits(cells), posterior.new_study(cells, rng)
    chosen = cells["featured"].to_numpy()
    accuracy = accuracy_table(cells, logits)
    return Summaries(
        accuracy=accuracy.assign(
            converged=converged, extrapolated=cells["extrapolated"].repeat(2).array
        ),
        predictions=accuracy_table(cells, new_study),
        regions=regions_table(featured, logits[chosen], new_study[chosen]),
        ranks=ranks_table(featured, logits[chosen]),
        differences=differences_table(featured, logits[chosen]),
        indices=indices_table(cells, logits),
        variance=variance_table(posterior),
        heterogeneity=heterogeneity_table(posterior),
        relative=relative_table(featured, logits[chosen]),
    )


def describe(draws: Floats) -> dict[str, Floats]:
    """The mean, median and 95% limits of each quantity, flattened."""
    ordered = np.sort(draws.reshape(-1, draws.shape[-1]))
    places = {name: round(q * (draws.shape[-1] - 1)) for name, q in QUANTILES.items()}
    return {"mean": ordered.mean(axis=1)} | {
        name: ordered[:, i].copy() for name, i in places.items()
    }


def by_cell(cells: pd.DataFrame, measures: Mapping[str, Floats]) -> pd.DataFrame:
    """One row for each cell and measure, from arrays with shape (cells, draws)."""
    rows = cells.loc[cells.index.repeat(len(measures)), ["test", "threshold", "label"]].reset_index(
        drop=True
    )
    summary = describe(np.stack(list(measures.values()), axis=1))
    return rows.assign(measure=list(measures) * len(cells), **summary)


def accuracy_table(cells: pd.DataFrame, logits: Floats) -> pd.DataFrame:
    table = by_cell(cells, {m: expit(logits[:, i]) for i, m in enumerate(MEASURES)})
    return table[["test", "threshold", "measure", "mean", *QUANTILES, "label"]]


def compared_measures(logits: Floats) -> dict[str, Floats]:
    sensitivity, specificity = expit(logits[:, 0]), expit(logits[:, 1])
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "youden": sensitivity + specificity - 1,
    }


def indices_table(cells: pd.DataFrame, logits: Floats) -> pd.DataFrame:
    """Ratios are formed from logarithms, so an accuracy that rounds to 1 divides by no zero."""
    sensitivity, specificity = logits[:, 0], logits[:, 1]
    logarithms = {
        "lr_positive": log_expit(sensitivity) - log_expit(-specificity),
        "lr_negative": log_expit(-sensitivity) - log_expit(specificity),
        "dor": sensitivity + specificity,
    }
    ratios = {name: np.exp(np.minimum(value, 600)) for name, value in logarithms.items()}
    return by_cell(cells, ratios | {"youden": compared_measures(logits)["youden"]})


def ranks_table(cells: pd.DataFrame, logits: Floats) -> pd.DataFrame:
    """Rank 1 is best. Accuracies are ranked by their logits, which never round to a tie."""
    scores = compared_measures(logits) | {m: logits[:, i] for i, m in enumerate(MEASURES)}
    ranks = {m: (-x).argsort(axis=0).argsort(axis=0).astype(float) + 1 for m, x in scores.items()}
    p_best = np.column_stack([(rank == 1).mean(axis=1) for rank in ranks.values()])
    table = by_cell(cells, ranks).assign(p_best=p_best.ravel())
    return table.astype(dict.fromkeys(QUANTILES, np.int64))


def pairs_table(
    cells: pd.DataFrame,
    measures: Mapping[str, Floats],
    compare: Callable[[Floats, Floats], Floats],
    groups: "pd.Series[Any]",
) -> pd.DataFrame:
    """Each pair of cells in different `groups` once: the later against the earlier."""
    values, labels = np.stack(list(measures.values()), axis=1), cells["label"].array
    starts, parts = np.searchsorted(groups, groups), []
    for later, start in enumerate(starts):
        earlier = values[:start]
        p_higher = (values[later] > earlier).mean(axis=-1).ravel()
        parts.append(describe(compare(values[later], earlier)) | {"p_higher": p_higher})
    first, second = np.repeat(
        np.nonzero(np.arange(len(cells)) < starts[:, None]), len(measures), axis=1
    )
    names = pd.Series(np.resize(list(measures), len(first)), dtype="str")
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return pd.DataFrame(
        {"label1": labels[first], "label2": labels[second], "measure": names, **columns}
    )


def differences_table(cells: pd.DataFrame, logits: Floats) -> pd.DataFrame:
    return pairs_table(cells, compared_measures(logits), np.subtract, cells.index.to_series())


def relative_table(cells: pd.DataFrame, logits: Floats) -> pd.DataFrame:
    accuracy = {m: np.exp(log_expit(logits[:, i]).clip(-600)) for i, m in enumerate(MEASURES)}
    return pairs_table(cells, accuracy, np.divide, cells["test"])


def variance_table(posterior: Posterior) -> pd.DataFrame:
    """`identified` is false where the design leaves a component to its prior."""
    design = posterior.design
    own = [h for h in design.hyperparameters if h.role in LEVELS]
    draws, table = (
        posterior.hyper[: len(own)],
        pd.DataFrame(own, columns=["level", "measure", "test"]),
    )
    table["test"] = table["test"].where(table["test"] != "")
    table.insert(0, "parameter", [h.name for h in own])
    alone = [group[0] for group in separable_levels(design) if len(group) == 1]
    identified = table["level"].isin(alone) & is_replicated(design)
    return table.assign(**describe(draws), sd=draws.std(axis=1, ddof=1), identified=identified)


def heterogeneity_table(posterior: Posterior) -> pd.DataFrame:
    tests = posterior.design.tests
    summary = describe(np.array([posterior.heterogeneity(test) for test in tests]))
    rows = {"test": np.repeat(tests, len(HETEROGENEITY)), "parameter": HETEROGENEITY * len(tests)}
    return pd.DataFrame(rows | {name: summary[name] for name in QUANTILES})


def outline(logits: Floats) -> Floats:
    """The ellipse of the draws' covariance that holds 95% of them, as accuracies (2, points)."""
    centre = logits.mean(axis=1, keepdims=True)
    root = np.linalg.cholesky(np.cov(logits) + 1e-12 * np.eye(2))
    radius = np.quantile(np.hypot(*(np.linalg.inv(root) @ (logits - centre))), 0.95)
    angles = np.linspace(0, 2 * np.pi, OUTLINE_POINTS)
    return np.asarray(expit(centre + radius * root @ np.array([np.cos(angles), np.sin(angles)])))


def regions_table(cells: pd.DataFrame, credible: Floats, prediction: Floats) -> pd.DataFrame:
    points = np.hstack([outline(logits) for logits in (*credible, *prediction)])
    return pd.DataFrame(
        {
            "label": np.tile(np.repeat(cells["label"].to_numpy(), OUTLINE_POINTS), 2),
            "region": np.repeat(["credible", "prediction"], len(cells) * OUTLINE_POINTS),
            "sensitivity": points[0],
            "specificity": points[1],
        }
    )
