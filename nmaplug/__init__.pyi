from . import datasets
from .api import fit_network, from_netmeta, partition, rank, save, write_report
from .core.accuracy import AccuracyData
from .core.errors import DependencyError, InputError, NmaplugError, NmaplugWarning, RError
from .core.trials import Trials
from .core.versions import __version__
from .data import read_accuracy, read_trials
from .dta import AccuracyFit, fit_dta
from .nma.network import Network
from .plots.abilities import plot_abilities
from .plots.accuracy_curves import plot_curves
from .plots.bubbles import plot_regression
from .plots.contributions import plot_contributions
from .plots.covariate_levels import plot_covariates
from .plots.deeks import plot_deeks
from .plots.fit_check import plot_fit_check
from .plots.forest import plot_forest
from .plots.funnel import plot_funnel
from .plots.leave_one_out import plot_leave_one_out
from .plots.linked_roc import plot_linked_roc
from .plots.mcid_path import plot_mcid_path
from .plots.network import plot_network
from .plots.outcomes import plot_outcomes
from .plots.paired_forest import plot_paired_forest
from .plots.preferences import plot_preferences
from .plots.quadas_bars import plot_quadas_summary
from .plots.quadas_lights import plot_quadas
from .plots.ranks import plot_ranks
from .plots.roc import plot_roc, plot_thresholds
from .plots.summary_roc import plot_summary_roc
from .plots.traces import plot_traces
from .plots.tree import plot_tree
from .ranking.criterion import Criterion
from .ranking.parts import Tree
from .ranking.result import Ranking
from .review.result import Review
from .review.running import run_review
from .spec.accuracy import Priors
from .store import load

__all__ = [
    "AccuracyData",
    "AccuracyFit",
    "Criterion",
    "DependencyError",
    "InputError",
    "Network",
    "NmaplugError",
    "NmaplugWarning",
    "Priors",
    "RError",
    "Ranking",
    "Review",
    "Tree",
    "Trials",
    "__version__",
    "datasets",
    "fit_dta",
    "fit_network",
    "from_netmeta",
    "load",
    "partition",
    "plot_abilities",
    "plot_contributions",
    "plot_covariates",
    "plot_curves",
    "plot_deeks",
    "plot_fit_check",
    "plot_forest",
    "plot_funnel",
    "plot_leave_one_out",
    "plot_linked_roc",
    "plot_mcid_path",
    "plot_network",
    "plot_outcomes",
    "plot_paired_forest",
    "plot_preferences",
    "plot_quadas",
    "plot_quadas_summary",
    "plot_ranks",
    "plot_regression",
    "plot_roc",
    "plot_summary_roc",
    "plot_thresholds",
    "plot_traces",
    "plot_tree",
    "rank",
    "read_accuracy",
    "read_trials",
    "run_review",
    "save",
    "write_report",
]
