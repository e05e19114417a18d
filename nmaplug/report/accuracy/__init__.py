"""What the templates of a diagnostic analysis are filled with."""

from nmaplug.dta import AccuracyFit, checking, priors
from nmaplug.dta.companions import WIDER
from nmaplug.dta.convergence import MAX_RHAT, MIN_ESS
from nmaplug.dta.design import MOST_PLAIN_THRESHOLDS
from nmaplug.dta.sampler.model import STUDENT_DF
from nmaplug.dta.verdicts import DEEKS_ALPHA, NOTABLE_DIC, NOTABLE_SHIFT, AccuracyVerdicts
from nmaplug.plots.accuracy import joins_thresholds, warning_of
from nmaplug.plots.accuracy_curves import accuracy_curve_pages
from nmaplug.plots.covariate_levels import covariate_rows
from nmaplug.plots.deeks import deeks_pages
from nmaplug.plots.fit_check import fit_check_pages
from nmaplug.plots.leave_one_out import leave_one_out_rows
from nmaplug.plots.linked_roc import MOST_PAIRS, plot_linked_roc
from nmaplug.plots.network import plot_network
from nmaplug.plots.paired_forest import paired_forest_pages
from nmaplug.plots.paired_rows import pooled_rows
from nmaplug.plots.quadas_bars import plot_quadas_summary
from nmaplug.plots.quadas_lights import quadas_pages
from nmaplug.plots.roc import REGIONS_A_PANEL, roc_pages, threshold_pages
from nmaplug.plots.summary_roc import summary_roc_pages
from nmaplug.plots.threshold_curves import curve_pages
from nmaplug.plots.traces import MOST_TRACES, plot_traces, slowest_traces
from nmaplug.report.accuracy.checks import Checks
from nmaplug.report.accuracy.estimates import RESULTS, Estimates
from nmaplug.report.accuracy.evidence import StudyTables
from nmaplug.report.accuracy.parameters import Parameters
from nmaplug.report.accuracy.places import places_of_figures
from nmaplug.report.command import command_for

DRAWINGS = (
    accuracy_curve_pages,
    covariate_rows,
    curve_pages,
    deeks_pages,
    fit_check_pages,
    leave_one_out_rows,
    paired_forest_pages,
    plot_linked_roc,
    plot_network,
    plot_quadas_summary,
    plot_traces,
    quadas_pages,
    pooled_rows,
    roc_pages,
    slowest_traces,
    summary_roc_pages,
    threshold_pages,
)
MOST_PRINTED = 20
"""A table of results with more rows goes to the workbook."""


def context(fit: AccuracyFit) -> dict[str, object]:
    """Tables and figures are made only if a template asks for them."""
    return {
        "fit": fit,
        "settings": fit.settings,
        "evidence": StudyTables(fit),
        "estimates": Estimates(fit),
        "parameters": Parameters(fit),
        "checks": Checks(fit),
        "verdicts": AccuracyVerdicts(fit),
        "unreliable": warning_of(fit),
        "places": places_of_figures(fit),
        "command": command_for(fit),
        "versions": fit.versions,
        "priors": priors,
        "student_df": STUDENT_DF,
        "checking": checking,
        "results_of_testing": RESULTS,
        "wider": WIDER,
        "notable_dic": NOTABLE_DIC,
        "notable_shift": NOTABLE_SHIFT,
        "deeks_alpha": DEEKS_ALPHA,
        "max_rhat": MAX_RHAT,
        "min_ess": MIN_ESS,
        "most_printed": MOST_PRINTED,
        "most_pairs": MOST_PAIRS,
        "most_plain_thresholds": MOST_PLAIN_THRESHOLDS,
        "most_traces": MOST_TRACES,
        "joins_thresholds": joins_thresholds(fit),
        "regions_a_panel": REGIONS_A_PANEL,
    } | {draw.__name__: draw for draw in DRAWINGS}
