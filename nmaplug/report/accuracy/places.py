"""Where each figure goes. The supplement has those that are long, or only show that all is well."""

from nmaplug.dta import AccuracyFit
from nmaplug.dta.verdicts import AccuracyVerdicts
from nmaplug.plots.accuracy import PANELS_A_PAGE, head_to_head, network_of_tests
from nmaplug.plots.roc import TOGETHER
from nmaplug.plots.summary_roc import tests_with_roc
from nmaplug.plots.threshold_curves import laddered_tests
from nmaplug.report.accuracy.checks import Checks
from nmaplug.report.accuracy.evidence import StudyTables

MOST_PANELS, MOST_ROWS = 3, 30
"""A figure with more of either is long."""
MOST_DRAWN = 300
"""A figure with more rows than this gives way to its listing."""


def places_of_figures(fit: AccuracyFit) -> dict[str, str]:
    """For each figure that the fit can give, one of "findings", "results" and "supplement"."""
    evidence, verdicts = StudyTables(fit), AccuracyVerdicts(fit)
    tests, summarised = evidence.tests, tests_with_roc(fit)
    lights = evidence.rows_of_judgements if fit.quality else 0
    tables, pairs = evidence.tables_in_forest, head_to_head(fit)
    funnels = len(fit.asymmetry.tests) if fit.asymmetry else 0
    is_alone = len(fit.featured) == 1 and summarised
    exists_and_is_printed: dict[str, tuple[object, object]] = {
        "network": (len(tests) > 1, pairs and len(network_of_tests(fit)[0]) > 2),
        "quadas-summary": (fit.quality, True),
        "quadas": (0 < lights <= MOST_DRAWN, lights <= MOST_ROWS),
        "forest": (0 < tables <= MOST_DRAWN, tables == len(fit.observed) <= MOST_ROWS),
        "thresholds": (evidence.has_ladders and len(summarised) < len(tests), False),
        "roc": (not (fit.is_one_curve or is_alone), len(tests) <= PANELS_A_PAGE),
        "accuracy-curves": (evidence.curved, len(evidence.curved) <= MOST_PANELS),
        "sroc": (summarised, len(summarised) <= MOST_PANELS),
        "linked": (pairs, len(pairs) <= MOST_PANELS),
        "covariates": (fit.regression, True),
        "influence": (Checks(fit).largest_influence, verdicts.influential_studies),
        "deeks": (funnels, funnels <= MOST_PANELS),
        "check": (fit.check, verdicts.misfit_tests),
        "curves": (laddered_tests(fit), False),
        "traces": (True, False),
    }
    places = {
        name: "results" if is_printed else "supplement"
        for name, (exists, is_printed) in exists_and_is_printed.items()
        if exists
    }
    key = "sroc" if is_alone else "roc" if len(fit.featured) <= TOGETHER else "pooled"
    return places | {"accuracy-curves" if fit.is_one_curve else key: "findings"}
