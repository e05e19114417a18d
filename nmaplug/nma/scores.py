"""The established ranking metrics, from the network estimates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmaplug.core.parts import Part
from nmaplug.core.result import Note
from nmaplug.nma import metrics
from nmaplug.nma.fit import NetworkFit
from nmaplug.spec.options import NetworkSettings

DRAWS = 100_000
"""Gives a rank probability a Monte Carlo error of at most 0.0016."""


@dataclass(frozen=True, eq=False)
class Scores(Part):
    """Ranking metrics, highest P-score first.

    Attributes:
        metrics: `treatment, pscore_random, pscore_common, pscore_mcid, preta, p_best, sucra`.
            `pscore_mcid` is missing unless there is a range of equivalence. It and the columns
            after it are from the fit's main model.
        effect_ranks: `treatment, rank, probability`, from the main model.
    """

    metrics: pd.DataFrame
    effect_ranks: pd.DataFrame


def score(fit: NetworkFit, settings: NetworkSettings, limits: tuple[float, float] | None) -> Scores:
    """`limits` are those of the range of equivalence, on the analysis scale."""
    size, main = len(fit.pscores), fit.arrays()
    sign = 1 if settings.better == "higher" else -1
    centred, covariance = main.centred(size)
    rng = np.random.default_rng(settings.seed)
    probabilities = metrics.rank_probabilities(sign * centred, covariance, DRAWS, rng)

    with_mcid = np.full(size, np.nan)
    if limits:
        low, high = sorted(sign * limit for limit in limits)
        with_mcid = metrics.pscores(sign * main.effect, main.se, size, low, high)

    pscores = fit.pscores[["random", "common"]].to_numpy()
    pscores = pscores if sign > 0 else 1 - pscores
    table = pd.DataFrame(
        {
            "treatment": fit.pscores["treatment"],
            "pscore_random": pscores[:, 0],
            "pscore_common": pscores[:, 1],
            "pscore_mcid": with_mcid,
            "preta": metrics.preta(sign * centred, covariance),
            "p_best": probabilities[:, 0],
            "sucra": metrics.sucra(probabilities),
        }
    )
    order = np.argsort(-pscores[:, int(fit.main == "common")].round(10), kind="stable")
    table = table.iloc[order].reset_index(drop=True)
    ranks = pd.DataFrame(
        {
            "treatment": table["treatment"].array.repeat(size),
            "rank": np.tile(np.arange(1, size + 1), size),
            "probability": probabilities[order].ravel(),
        }
    )
    return Scores(table, ranks, notes=_against_the_fit(fit.stated_better, settings.better))


def _against_the_fit(stated: str | None, better: str | None) -> tuple[Note, ...]:
    if stated in (None, better):
        return ()
    text = (
        f'The netmeta fit has small.values = "{"un" * (stated == "higher")}desirable", so that '
        f"{stated} values are better, but here {better} values are. If the fit is right, every "
        "rank is reversed."
    )
    return (Note("caution", text),)
