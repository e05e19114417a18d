"""The hierarchy at each value of a regression's covariates."""

import numpy as np
import pandas as pd

from nmaplug.nma import gls
from nmaplug.nma.network import Network
from nmaplug.nma.regression import Regression
from nmaplug.ranking import davidson
from nmaplug.ranking.abilities import standings
from nmaplug.ranking.criterion import Rule
from nmaplug.ranking.outcomes import Pairs, judged
from nmaplug.ranking.parts import HierarchiesAt


def hierarchies_at(
    network: Network, regression: Regression, rule: Rule, pseudo: float
) -> HierarchiesAt:
    """A treatment whose effect is not identified at a value has no rank there."""
    treatments, quantile = network.trials.treatments, float(network.fit.quantile_at(regression.df))
    size, tables = len(treatments), []
    for at, estimates in regression.estimates_at().items():
        outcomes = judged(rule._replace(quantile=quantile).outcomes, *estimates)
        fit = davidson.fit(Pairs(*gls.pairs(size), size), outcomes, pseudo)
        table = standings(fit.log_abilities, treatments)
        limits = estimates.rank_limits(size, quantile, network.settings.better)
        places = pd.Index(treatments).get_indexer(pd.Index(table["treatment"]))
        lower, upper = np.array(limits)[:, places]
        tables.append(table.assign(at=at, lower=lower, upper=upper))
    table = pd.concat(tables, ignore_index=True)
    return HierarchiesAt(table[["at", "treatment", "rank", "share", "lower", "upper"]])
