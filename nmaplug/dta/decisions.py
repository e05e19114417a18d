"""What the tests would do in a population: results per 1,000 people, and net benefit."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from nmaplug.core.arrays import Floats
from nmaplug.dta.parts import Decisions
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.summaries import by_cell, describe

WITHOUT_A_TEST = {"all": "Treat everyone", "none": "Treat no one"}


def decide(posterior: Posterior) -> Decisions:
    design = posterior.design
    cells, logits, settings = design.featured, posterior.logits(design.featured), design.settings
    prevalences = settings.prevalences or prevalence_quartiles(design.counts)
    benefit = net_benefit_table(cells, logits, prevalences, settings.miss_weights or [1.0])
    return Decisions(
        per_1000_table(cells, logits, prevalences),
        benefit if settings.miss_weights else benefit[:0],
    )


def prevalence_quartiles(counts: pd.DataFrame) -> list[float]:
    """Those of the studies, to two significant figures."""
    groups = {"cases": counts["tp"] + counts["fn"], "others": counts["tn"] + counts["fp"]}
    people = pd.DataFrame(groups).groupby(counts["study"]).max()
    quartiles = np.quantile(people["cases"] / people.sum(axis=1), [0.25, 0.5, 0.75])
    return sorted({min(float(f"{share:.2g}"), 0.99) for share in quartiles})


def per_1000_table(
    cells: pd.DataFrame, logits: Floats, prevalences: Sequence[float]
) -> pd.DataFrame:
    right, wrong = expit(logits), expit(-logits)
    tables = []
    for prevalence in prevalences:
        cases, others = 1000 * prevalence, 1000 * (1 - prevalence)
        tp, fn = cases * right[:, 0], cases * wrong[:, 0]
        tn, fp = others * right[:, 1], others * wrong[:, 1]
        counts = {"tp": tp, "fn": fn, "fp": fp, "tn": tn}
        table = by_cell(cells, counts | {"ppv": tp / (tp + fp), "npv": tn / (tn + fn)})
        table.insert(0, "prevalence", prevalence)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def net_benefit_table(
    cells: pd.DataFrame, logits: Floats, prevalences: Sequence[float], weights: Sequence[float]
) -> pd.DataFrame:
    """Cases found, less false alarms divided by the weight of a missed case, per 1,000 people.

    Treating everyone and treating no one compete with the tests. `best` has the highest mean.
    """
    always, never = np.ones((1, logits.shape[-1])), np.zeros((1, logits.shape[-1]))
    found = np.vstack([expit(logits[:, 0]), always, never])
    alarmed = np.vstack([expit(-logits[:, 1]), always, never])
    strategies = {
        "strategy": ["test"] * len(cells) + list(WITHOUT_A_TEST),
        "label": [*cells["label"], *WITHOUT_A_TEST.values()],
    }
    tables = []
    for prevalence, weight in product(prevalences, weights):
        benefit = 1000 * (prevalence * found - (1 - prevalence) / weight * alarmed)
        summary = describe(benefit)
        wins = np.bincount(benefit.argmax(axis=0), minlength=len(benefit))
        best = np.arange(len(benefit)) == summary["mean"].argmax()
        scenario = {"prevalence": prevalence, "miss_weight": weight}
        verdict = {"p_best": wins / wins.sum(), "best": best}
        tables.append(pd.DataFrame({**scenario, **strategies, **summary, **verdict}))
    return pd.concat(tables, ignore_index=True)
