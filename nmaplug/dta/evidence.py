"""What the studies show before any model is fitted."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from nmaplug.core.arrays import Floats, Ints
from nmaplug.dta.design import Design
from nmaplug.dta.parts import Observations


def observe(design: Design) -> Observations:
    return Observations(tests_table(design), observed_table(design), links_table(design))


def exact_limits(correct: Floats, wrong: Floats) -> tuple[Floats, Floats]:
    """The Clopper-Pearson 95% limits of a proportion."""
    lower = np.where(correct > 0, betaincinv(np.maximum(correct, 1), wrong + 1, 0.025), 0.0)
    upper = np.where(wrong > 0, betaincinv(correct + 1, np.maximum(wrong, 1), 0.975), 1.0)
    return lower, upper


def observed_table(design: Design) -> pd.DataFrame:
    """Estimates are missing where a study has nobody with, or nobody without, the condition."""
    counts = design.counts.sort_values(["cell", "study"], ignore_index=True)
    table = counts[["study", "test", "threshold", "tp", "fp", "fn", "tn"]].copy()
    table.insert(3, "label", design.cells["label"].to_numpy()[counts["cell"]])
    for measure, correct, wrong in (("sensitivity", "tp", "fn"), ("specificity", "tn", "fp")):
        table[measure] = counts[correct] / (counts[correct] + counts[wrong])
        limits = exact_limits(counts[correct].to_numpy(float), counts[wrong].to_numpy(float))
        for end, limit in zip(("lower", "upper"), limits, strict=True):
            table[f"{measure}_{end}"] = np.where(table[measure].isna(), np.nan, limit)
    return table


def tests_table(design: Design) -> pd.DataFrame:
    counts = design.counts
    cell, size = counts["cell"], len(design.cells)

    def total(values: pd.Series) -> Ints:
        return np.bincount(cell, values, size).astype(np.int64)

    return design.cells.drop(columns="featured").assign(
        studies=np.bincount(cell, minlength=size),
        comparative_studies=total(counts["study"].isin(comparative_studies(counts))),
        with_condition=total(counts["tp"] + counts["fn"]),
        without_condition=total(counts["tn"] + counts["fp"]),
    )


def links_table(design: Design) -> pd.DataFrame:
    study = pd.factorize(design.counts["study"])[0]
    reports = np.zeros((study.max() + 1, len(design.cells)))
    reports[study, design.counts["cell"]] = 1
    together = np.triu(reports.T @ reports, 1).astype(np.int64)
    first, second = np.nonzero(together)
    labels = design.cells["label"].array
    return pd.DataFrame(
        {"label1": labels[first], "label2": labels[second], "studies": together[first, second]}
    )


def comparative_studies(counts: pd.DataFrame) -> list[str]:
    """The studies of more than one test."""
    tests = counts.groupby("study")["test"].nunique()
    return list(tests.index[tests > 1])


def separable_levels(design: Design) -> list[list[str]]:
    """The levels of random effects, grouped where the data show only the sum of their variances."""
    groups: list[list[str]] = []
    for level in design.levels:
        if level in design.distinct_levels:
            groups.append([])
        groups[-1].append(level)
    return groups


def is_replicated(design: Design) -> bool:
    """Whether two studies inform one pooled estimate or curve."""
    return bool(design.counts.groupby(design.pooled_within)["study"].nunique().max() > 1)
