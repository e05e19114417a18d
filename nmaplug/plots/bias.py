"""The studies' risk of bias."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nmaplug.certainty.grades import GRADES, grade_of, require_known_grades
from nmaplug.core.errors import InputError
from nmaplug.core.trials import Trials
from nmaplug.nma.description import as_words
from nmaplug.nma.network import Network
from nmaplug.plots.shares import grade_bars
from nmaplug.ranking.result import Ranking


def stated_grades(result: Network | Trials) -> Mapping[str, str]:
    return result.settings.grades if isinstance(result, Ranking) else {}


def has_known_grades(trials: Trials, stated: Mapping[str, str]) -> bool:
    try:
        require_known_grades(trials, stated)
    except InputError:
        return False
    return True


def bias_of(result: Network | Trials) -> "pd.Series[float] | None":
    """Each study's position in `GRADES`. None without codes, or if their meaning is not known."""
    trials, stated = result.trials if isinstance(result, Network) else result, stated_grades(result)
    if not (trials.risk_of_bias and has_known_grades(trials, stated)):
        return None
    codes = as_words(trials.covariates.set_index("study")[trials.risk_of_bias])
    grades = {code: grade_of(code, stated) for code in codes.dropna().unique()}
    return codes.map(grades).astype("float64")


def plot_bias(groups: Mapping[str, "pd.Series[float]"]) -> Figure:
    """A bar for each group of studies, from their grades."""
    kinds = len(GRADES) + 1
    counts = np.array(
        [np.bincount(own.fillna(kinds - 1).astype(int), minlength=kinds) for own in groups.values()]
    )
    names = [f"{name} ({len(own)})" for name, own in groups.items()]
    alt = (
        f"Bar plot of the studies' risk of bias. In the first bar, {names[0]}, it is low in "
        f"{counts[0, 0]}, moderate or unclear in {counts[0, 1]}, and high in {counts[0, 2]}."
    )
    return grade_bars(names, counts / counts.sum(axis=1, keepdims=True), "Share of studies", alt)
