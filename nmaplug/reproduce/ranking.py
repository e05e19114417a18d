"""Evrenoglou et al. (2024): Tables 1 and 2, Figures 2 to 5, and the numbers in the text."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nmaplug import api, datasets
from nmaplug.core.errors import DependencyError, NmaplugWarning
from nmaplug.core.measures import Z95
from nmaplug.core.numbers import number
from nmaplug.core.trials import Trials
from nmaplug.plots.abilities import plot_abilities
from nmaplug.plots.forest import plot_forest
from nmaplug.plots.network import plot_network
from nmaplug.ranking.criterion import Criterion
from nmaplug.ranking.result import Ranking
from nmaplug.report.text import bold

TOLERANCE = 0.01
HEADINGS = {
    "pscore_random": "P-score, random",
    "pscore_common": "P-score, common",
    "pscore_mcid": "P-score with MCID",
    "preta": "PReTA",
    "p_best": "P(best)",
    "share": "Share of ability",
}
CRITERIA = {
    "antidepressants": Criterion(mcid=1.2, better="higher"),
    "antihypertensives": Criterion(roe=(0.83, 1.2), better="lower"),
}
COVARIATES = {
    "age_mean": "mean age",
    "OverallRoB": "risk of bias",
    "weeks": "duration",
    "pub_year": "publication year",
}


def context() -> dict[str, Any]:
    """For each network, what its template shows; or else how to get its data."""
    parts: dict[str, Any] = {"tolerance": TOLERANCE, "plot_forest": plot_forest}
    parts |= {"plot_network": plot_network, "plot_abilities": plot_abilities}
    details = {"antidepressants": _antidepressants, "antihypertensives": _antihypertensives}
    for name, criterion in CRITERIA.items():
        try:
            trials = datasets.published_trials(name)
        except DependencyError as error:
            warnings.warn(f"The {name} are left out. {error}", NmaplugWarning, stacklevel=2)
            parts[name] = {"missing": str(error)}
            continue
        ranking = api.rank(trials, criterion, evidence="study")
        cells = compared_cells(name, ranking)
        parts[name] = {
            "missing": None,
            "ranking": ranking,
            "table": _side_by_side(cells),
            "cells": len(cells),
            "differing": int(cells["differs"].sum()),
            "largest_agreeing": cells.loc[~cells["differs"], "gap"].max(),
            "metrics": ranking.metrics.set_index("treatment"),
            "errors": ranking.fit.arrays().se,
            **details[name](ranking),
        }
    return parts


def compared_cells(network: str, ranking: Ranking) -> pd.DataFrame:
    """`treatment, metric, printed, computed, gap, differs`, in the order of the printed table."""
    table = pd.read_csv(datasets.DATA / "ranking_published.csv")
    printed = table[table["network"] == network].set_index("treatment")[list(HEADINGS)]
    computed = ranking.metrics.merge(ranking.abilities, on="treatment").set_index("treatment")
    cells = printed.reset_index().melt("treatment", var_name="metric", value_name="printed")
    cells["computed"] = computed.loc[printed.index, list(HEADINGS)].to_numpy().ravel(order="F")
    cells["gap"] = (cells["computed"] - cells["printed"]).abs()
    return cells.assign(differs=cells["gap"] > TOLERANCE)


def with_paper_covariates(trials: Trials) -> Trials:
    """The paper's five covariates. The response rate over all arms stands in for baseline risk."""
    totals = trials.arms.groupby("study")[["events", "n"]].sum().loc[list(trials.studies)]
    covariates = trials.covariates[["study", *COVARIATES]].rename(columns=COVARIATES)
    covariates["pooled response rate"] = (totals["events"] / totals["n"]).to_numpy()
    return replace(trials, covariates=covariates, risk_of_bias=COVARIATES["OverallRoB"])


def _side_by_side(cells: pd.DataFrame) -> dict[str, list[str]]:
    columns = {"Treatment": list(cells["treatment"].unique())}
    for metric, heading in HEADINGS.items():
        rows = cells.loc[cells["metric"] == metric, ["printed", "computed", "differs"]]
        columns[heading] = [
            (bold if differs else str)(f"{number(printed)} ({number(computed, 3)})")
            for printed, computed, differs in rows.itertuples(index=False)
        ]
    return columns


def _shares(ranking: Ranking) -> "pd.Series[float]":
    return ranking.abilities.set_index("treatment")["share"]


def _antidepressants(ranking: Ranking) -> dict[str, Any]:
    trials, criterion = with_paper_covariates(ranking.trials), CRITERIA["antidepressants"]
    adjusted = api.rank(trials, criterion, evidence="study", multiarm="adjusted", robustness=False)
    as_printed = api.rank(
        trials, Criterion(roe=(0.85, 1.2), better="higher"), evidence="study", robustness=False
    )
    chances = ranking.hierarchy.pair_probabilities.set_index(["treatment1", "treatment2"])
    direct = trials.contrasts.query("treatment2 == 'vortioxetine'").iloc[0]
    nu = ranking.hierarchy.nu or 0.0
    main = api.rank(trials, criterion, evidence="study", robustness=False)
    return {
        "shares": _shares(ranking),
        "adjusted": adjusted,
        "adjusted_shares": _shares(adjusted),
        "changed_by_range": (as_printed.preferences != main.preferences)["outcome"].sum(),
        "plain_nu": api.rank(
            trials, criterion, evidence="study", pseudo=0, robustness=False
        ).hierarchy.nu,
        "tie": chances.loc[("bupropion", "escitalopram"), "p_tie"],
        "largest_tie": nu / (2 + nu),
        "direct": np.exp(direct["effect"] + np.array([0, -Z95, Z95]) * direct["se"]),
        "tree": api.partition(main, list(trials.covariates.columns[1:])),
    }


def _antihypertensives(ranking: Ranking) -> dict[str, Any]:
    exact = api.rank(ranking.trials, Criterion(mcid=1.2, better="lower"), evidence="study")
    assert exact.mcid_path is not None
    points = exact.mcid_path.tipping_points
    return {
        "shares": _shares(ranking),
        "exact": exact,
        "exact_shares": _shares(exact),
        "tipping": points[points["mcid"] > 1.2].iloc[0],
    }
