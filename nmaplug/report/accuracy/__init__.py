"""What the templates of a diagnostic analysis are filled with."""

from nmaplug.dta import AccuracyFit
from nmaplug.dta.convergence import MAX_RHAT, MIN_ESS
from nmaplug.dta.verdicts import NOTABLE_DIC, AccuracyVerdicts
from nmaplug.plots.network import plot_network
from nmaplug.plots.paired_forest import paired_forest_pages
from nmaplug.plots.roc import REGIONS_A_PANEL, TOGETHER, roc_pages, threshold_pages
from nmaplug.plots.threshold_curves import curve_pages
from nmaplug.plots.traces import MOST_TRACES, plot_traces
from nmaplug.report.accuracy.checks import Checks
from nmaplug.report.accuracy.estimates import Estimates
from nmaplug.report.accuracy.evidence import StudyTables
from nmaplug.report.command import command_for

DRAWINGS = (curve_pages, paired_forest_pages, plot_network, plot_traces, roc_pages, threshold_pages)


def context(fit: AccuracyFit) -> dict[str, object]:
    """Tables and figures are made only if a template asks for them."""
    return {
        "fit": fit,
        "settings": fit.settings,
        "evidence": StudyTables(fit),
        "estimates": Estimates(fit),
        "checks": Checks(fit),
        "verdicts": AccuracyVerdicts(fit),
        "notable_dic": NOTABLE_DIC,
        "command": command_for(fit),
        "max_rhat": MAX_RHAT,
        "min_ess": MIN_ESS,
        "most_traces": MOST_TRACES,
        "one_panel": len(fit.tests) <= TOGETHER,
        "regions_a_panel": REGIONS_A_PANEL,
    } | {draw.__name__: draw for draw in DRAWINGS}
