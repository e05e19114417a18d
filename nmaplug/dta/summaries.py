"""Tidy summaries of a posterior. In every array here, the last axis runs over the draws."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, log_expit

from nmaplug.core.arrays import Floats
from nmaplug.dta.evidence import is_replicated, separable_levels
from nmaplug.dta.parts import MEASURES, Summaries
from nmaplug.dta.posterior import Posterior

QUANTILES = {"median": 0.5, "lower": 0.025, "upper": 0.975}
OUTLINE_POINTS = 73


def summarise(posterior: Posterior, seed: int) -> Summaries:
    cells, logits = posterior.design.cells, posterior.logits
    new_study = new_study_logits(posterior, np.random.default_rng(seed))
    return Summaries(
        accuracy=accuracy_table(cells, logits).assign(converged=posterior.converged),
        predictions=accuracy_table(cells, new_study),
        regions=regions_table(cells, logits, new_study),
        ranks=ranks_table(cells, logits),
        differences=differences_table(cells, logits),
        indices=indices_table(cells, logits),
        variance=variance_table(posterior),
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
    rows = cells.loc[cells.index.repeat(len(measures))].reset_index(drop=True)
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


def differences_table(cells: pd.DataFrame, logits: Floats) -> pd.DataFrame:
    """Each pair once: the later label minus the earlier."""
    measures = compared_measures(logits)
    values = np.stack(list(measures.values()), axis=1)
    parts = []
    for later in range(len(cells)):
        gaps = values[later] - values[:later]
        parts.append(describe(gaps) | {"p_higher": (gaps > 0).mean(axis=-1).ravel()})
    first, second = np.repeat(np.tril_indices(len(cells), -1), len(measures), axis=1)
    labels = cells["label"].array
    names = pd.Series(np.resize(list(measures), len(first)), dtype="str")
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return pd.DataFrame(
        {"label1": labels[first], "label2": labels[second], "measure": names, **columns}
    )


def variance_table(posterior: Posterior) -> pd.DataFrame:
    """`identified` is false where the design leaves a component to its prior."""
    design, spread = posterior.design, posterior.spread
    alone = [group[0] for group in separable_levels(design.counts) if len(group) == 1]
    table = pd.DataFrame(design.components)
    table["test"] = table["test"].where(table["test"] != "")
    table.insert(0, "parameter", [component.parameter for component in design.components])
    identified = table["level"].isin(alone) & is_replicated(design.counts)
    return table.assign(**describe(spread), sd=spread.std(axis=1, ddof=1), identified=identified)


def new_study_logits(posterior: Posterior, rng: Generator) -> Floats:
    """For each draw, the pooled logits plus fresh random effects at all three levels."""
    design, spread = posterior.design, posterior.spread
    shared, (first, second) = rng.standard_normal((2, 2, spread.shape[1]))
    logits: Floats = posterior.logits + np.hypot(spread[:2], spread[2:4]) * shared
    for cell, test in enumerate(design.cells["test"]):
        sd_sensitivity, sd_specificity, rho = spread[design.table_components(test)]
        logits[cell, 0] += sd_sensitivity * first
        logits[cell, 1] += sd_specificity * (rho * first + np.sqrt(1 - rho**2) * second)
    return logits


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
