"""Whether the default analysis finds a known truth, in reviews of simulated people.

Coverage is that of the 95% intervals of sensitivity and specificity, at every reported cut-off, and
the worst of either at a test's lowest or highest. The bias is the largest mean error at a test's
lowest, middle or highest cut-off. Prediction regions are judged by 200 new studies' true accuracy.
"""

from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.path import Path
from scipy.special import expit

from nmaplug.core.errors import InputError
from nmaplug.dta.checking import check_fit
from nmaplug.dta.sampling import Plan, sample
from nmaplug.dta.summaries import accuracy_table, outline
from validation.dta.peers import design_of
from validation.dta.people import REVIEWS, Review
from validation.dta.simulate import as_data
from validation.findings import record

RUNS = 200
NEW_STUDIES = 200
PLAN = Plan(draws=500, thin=1, max_iterations=500, seed=1)
"""Shorter than a real run, which adds a little noise to the limits."""


def errors(review: Review, seed: int) -> pd.DataFrame | None:
    """One row for each cell and measure; None if the counts seem to contradict the direction."""
    rng = np.random.default_rng(seed)
    try:
        design = design_of(as_data(review.tables(rng), {}), "above", model=review.model)
    except InputError:
        return None
    run, cells = sample(design, PLAN, "Coverage"), design.cells
    rows = accuracy_table(cells, run.posterior.logits(cells))
    truth = expit(
        [review.markers[t].logits(c) for t, c in cells[["test", "threshold"]].to_numpy()]
    ).ravel()
    place = cells.groupby("test").cumcount().repeat(2).to_numpy()
    last = (rows.groupby("test")["label"].transform("nunique") - 1).to_numpy()

    held, names = [], list(review.markers)
    for cell, logits in zip(
        design.featured.itertuples(), run.posterior.new_study(design.featured, rng), strict=True
    ):
        marker, effects = (
            review.markers[cell.test],
            review.effects(rng, NEW_STUDIES)[:, names.index(cell.test)],
        )
        new = expit(marker.logits(cell.threshold, effects, marker.factors(rng, NEW_STUDIES)))
        held.append(Path(outline(logits).T).contains_points(new).mean())
    return rows.assign(
        error=rows["mean"] - truth,
        covers=(rows["lower"] <= truth) & (truth <= rows["upper"]),
        place=np.select(
            [place == 0, place == last, place == last // 2], ["lowest", "highest", "middle"], ""
        ),
        held=np.mean(held),
        misfit=not check_fit(run.posterior, rng).is_passed,
        model=design.settings.model,
    )


def judge(name: str, runs: int = RUNS) -> dict[str, Any]:
    found = [rows for seed in range(runs) if (rows := errors(REVIEWS[name], seed)) is not None]
    rows, first = pd.concat(found), pd.concat(own[:1] for own in found)
    outer = rows[rows["place"].isin(["lowest", "highest"])]
    row = {
        "review": name,
        "model": first["model"].mode()[0],
        "runs": len(found),
        "coverage": rows["covers"].mean(),
        "at_the_outer_cut_offs": outer.groupby(["test", "place", "measure"])["covers"].mean().min(),
        "bias": rows.query("place != ''")
        .groupby(["test", "place", "measure"])["error"]
        .mean()
        .abs()
        .max(),
        "new_studies_held": first["held"].mean(),
        "called_a_misfit": first["misfit"].mean(),
    }
    is_sound = (
        row["coverage"] >= 0.92 and row["at_the_outer_cut_offs"] >= 0.85 and row["bias"] <= 0.04
    )
    return row | {"passed": is_sound and 0.92 <= row["new_studies_held"] <= 0.98}


def main() -> None:
    with ProcessPoolExecutor(2) as pool:
        record("dta_coverage", list(pool.map(judge, REVIEWS)))


if __name__ == "__main__":
    main()
