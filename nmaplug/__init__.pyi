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
from .plots.bubbles import plot_regression
from .plots.forest import plot_forest
from .plots.funnel import plot_funnel
from .plots.mcid_path import plot_mcid_path
from .plots.network import plot_network
from .plots.paired_forest import plot_paired_forest
from .plots.preferences import plot_preferences
from .plots.ranks import plot_ranks
from .plots.roc import plot_roc, plot_thresholds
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
    "plot_forest",
    "plot_funnel",
    "plot_mcid_path",
    "plot_network",
    "plot_paired_forest",
    "plot_preferences",
    "plot_ranks",
    "plot_regression",
    "plot_roc",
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
