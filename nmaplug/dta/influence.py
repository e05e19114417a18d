"""Pooled accuracy without each study.

Draws of the whole fit, each weighted by the inverse of a study's likelihood, are draws without that
study. Its effects are first integrated out under the surrogates, which keeps those weights even.
Where they are still uneven, the model is refitted.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from nmaplug.core.arrays import Floats
from nmaplug.dta.parts import Influence
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.sampling import Plan, Run, sample
from nmaplug.dta.summaries import accuracy_table

LEAST_DRAWS, BATCHES = 1000, 40
FEWEST_STUDIES, MOST_STUDIES = 3, 2000
MOST_ESTIMATES = 50_000
"""Studies × labels."""
LEAST_EFFECTIVE = 200
MOST_REFITS = 8


def leave_one_out(main: Run, plan: Plan) -> Influence | None:
    plan = plan._replace(max_iterations=min(plan.draws, plan.max_iterations))
    design, cells = main.design, main.design.featured
    studies = design.counts["study"].unique()
    if not FEWEST_STUDIES <= len(studies) <= min(MOST_STUDIES, MOST_ESTIMATES / len(cells)):
        return None
    draws, thin = max(LEAST_DRAWS, plan.draws), max(1, main.thin // 2)
    raw = np.vstack(list(main.chains.draw(draws, thin, "Leaving out each study", True)))
    accuracy = expit(Posterior(design, raw[:, : -len(studies)]).logits(cells)).reshape(-1, len(raw))
    weights = softmax(-raw[:, -len(studies) :].T, axis=1)
    effective = _effective_draws(accuracy, weights)

    whole = accuracy_table(cells, main.posterior.logits(cells))
    table = whole[["test", "threshold", "label", "measure"]].iloc[
        np.tile(whole.index, len(studies))
    ]
    table.insert(0, "study", np.repeat(studies, len(whole)))
    shift = weights @ accuracy.T - accuracy.mean(axis=1)
    lower, upper = np.stack([_limits(own, weights) for own in accuracy], axis=-1)
    table = table.assign(
        mean=(whole["mean"].to_numpy() + shift).clip(0, 1).ravel(),
        lower=lower.ravel(),
        upper=upper.ravel(),
        effective_draws=np.repeat(effective, len(whole)),
    ).set_index(["study", "label", "measure"])

    for k in np.argsort(effective, kind="stable")[
        : min(MOST_REFITS, (effective < LEAST_EFFECTIVE).sum())
    ]:
        run = sample(
            design.on(design.tables[design.tables["study"] != studies[k]]),
            plan,
            f"Without {studies[k]}",
        )
        own = accuracy_table(run.design.featured, run.posterior.logits(run.design.featured))
        own = own.assign(study=studies[k], effective_draws=run.diagnostics["ess_bulk"].min())
        table.update(
            own.set_index(table.index.names)[["mean", "lower", "upper", "effective_draws"]]
        )

    table = table.reset_index()
    table["shift"] = table["mean"] - np.tile(whole["mean"], len(studies))
    return Influence(table[_has_other_studies(table, main)].reset_index(drop=True))


def _effective_draws(draws: Floats, weights: Floats) -> Floats:
    """For each row of weights, the least among the estimates, by batch means of their shifts.

    A chain that lingers on a heavy draw has fewer than its weights alone would suggest.
    """
    means, plain = weights @ draws.T, (draws - draws.mean(axis=1, keepdims=True)) / draws.shape[1]
    errors = np.zeros_like(means)
    for batch in np.array_split(np.arange(draws.shape[1]), BATCHES):
        own = weights[:, batch]
        weighted = own @ draws[:, batch].T - own.sum(axis=1)[:, None] * means
        errors += (weighted - plain[:, batch].sum(axis=1)) ** 2
    by_batches = ((weights @ draws.T**2 - means**2) / errors).min(axis=1)
    return np.asarray(np.minimum(by_batches, 1 / (weights**2).sum(axis=1)))


def _limits(draws: Floats, weights: Floats) -> Floats:
    """The 95% limits (2, studies) of draws under each row of weights."""
    order = draws.argsort()
    cumulative = weights[:, order].cumsum(axis=1)
    return np.asarray(
        draws[order][[(cumulative >= share).argmax(axis=1) for share in (0.025, 0.975)]]
    )


def _has_other_studies(table: pd.DataFrame, main: Run) -> "pd.Series[bool]":
    """An estimate that rests on one study alone is lost with it."""
    design = main.design
    key = "test" if design.axes else "label"
    studies = design.counts.assign(
        label=design.cells["label"].to_numpy()[design.counts["cell"]]
    ).groupby(key)["study"]
    only = studies.first().where(studies.nunique() == 1)
    return table["study"] != table[key].map(only)
