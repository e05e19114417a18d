"""What the templates of a network meta-analysis are filled with."""

from functools import partial

from nmaplug.core.scale import Scale
from nmaplug.nma.heterogeneity import ESTIMATORS
from nmaplug.nma.methods import FEW_EVENTS, SPARSE_SHARE
from nmaplug.nma.network import Network
from nmaplug.nma.printing import prediction_level
from nmaplug.nma.verdicts import NetworkVerdicts
from nmaplug.plots.bubbles import plot_regression
from nmaplug.plots.contributions import contributing_roles, plot_contributions
from nmaplug.plots.direct import MOST_RESULTS, direct_rows
from nmaplug.plots.forest import forest_rows
from nmaplug.plots.funnel import plot_funnel
from nmaplug.plots.network import edge_bias, plot_network
from nmaplug.plots.preferences import MOST_ROWS
from nmaplug.plots.ranks import rank_rows
from nmaplug.plots.splits import MOST_SPLITS, split_rows
from nmaplug.report.command import command_for
from nmaplug.report.network.effects import EffectTables
from nmaplug.report.network.evidence import TrialTables
from nmaplug.report.network.league import League
from nmaplug.report.network.regression import RegressionTables

SHORT_FOREST = 30
"""With more treatments, the forest plot would crowd the findings out of their two pages."""
DRAWINGS = (
    direct_rows,
    edge_bias,
    forest_rows,
    plot_contributions,
    plot_funnel,
    plot_network,
    plot_regression,
    rank_rows,
    split_rows,
)


def context(network: Network) -> dict[str, object]:
    """Tables and figures are made only if a template asks for them."""
    scale, plain = network.scale, network.inverse_variance or network.fit
    engine = {"netmeta": plain.engine_version} if plain.engine == "netmeta" else {}
    return {
        "result": network,
        "trials": network.trials,
        "settings": network.settings,
        "hierarchy": None,
        "heterogeneity": network.heterogeneity,
        "verdicts": NetworkVerdicts(network),
        "scale": scale,
        "prediction_level": prediction_level(network.fit),
        "evidence": TrialTables(network, Scale.of(network.trials)),
        "effects": EffectTables(network, scale),
        "modifiers": RegressionTables(network),
        "league_table": partial(League, network),
        "certainty": None,
        "contributing_roles": partial(contributing_roles, network),
        "few_events": FEW_EVENTS,
        "sparse_share": SPARSE_SHARE,
        "command": command_for(network),
        "versions": network.versions | engine,
        "estimators": ESTIMATORS,
        "has_short_forest": len(network.trials.treatments) <= SHORT_FOREST,
        "most_rows": MOST_ROWS,
        "most_results": MOST_RESULTS,
        "most_splits": MOST_SPLITS,
    } | {draw.__name__: draw for draw in DRAWINGS}
