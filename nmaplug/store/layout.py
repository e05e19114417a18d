"""Format version 2: the parts of each kind of result, and what is stored of each.

Only what is named here is saved, so a result's classes can change freely. A new part, table or
value needs no new format version: a folder that lacks it loads with the attribute's default. Raise
a part's `version` if an earlier release would misread it.
"""

from typing import Any, NamedTuple

from nmaplug.certainty.result import Certainty
from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.trials import Trials
from nmaplug.dta import parts as dta
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.absolute import Absolute
from nmaplug.nma.consistency import Consistency
from nmaplug.nma.contributions import Contributions
from nmaplug.nma.description import Description
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.network import Network
from nmaplug.nma.regression import Regression
from nmaplug.nma.scores import Scores
from nmaplug.nma.small_studies import SmallStudies
from nmaplug.nma.t_intervals import TIntervals
from nmaplug.ranking.parts import (
    Fragility,
    HierarchiesAt,
    Hierarchy,
    McidPath,
    RankUncertainty,
    Tree,
)
from nmaplug.ranking.result import Ranking
from nmaplug.review.together import Together
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.base import Settings
from nmaplug.spec.options import NetworkSettings, RankSettings


class Layout(NamedTuple):
    """How one part is stored.

    Attributes:
        kind: Its name in the manifest.
        tables: Its data frames and arrays, as "attribute" or "attribute:file name".
        values: Its other attributes, which go in the manifest. So do its notes.
    """

    kind: str
    part: type[Any]
    tables: str
    values: str = ""
    version: int = 1

    @property
    def files(self) -> dict[str, str]:
        entries = (entry.partition(":") for entry in self.tables.split())
        return {attribute: name or attribute for attribute, _, name in entries}

    @property
    def attributes(self) -> list[str]:
        return [*self.values.split(), "notes"]


class Kind(NamedTuple):
    """One kind of result. `parts` are by attribute, and begin with the data.

    Attributes:
        headline: Values that follow from the parts, which the manifest gives for other programs.
    """

    result: type[Network | AccuracyFit]
    settings: type[Settings]
    parts: dict[str, Layout]
    headline: tuple[str, ...] = ()


OF_FITS = (
    "engine engine_version heterogeneity method main interval level predict_level dispersion "
    "stated_better"
)
OF_NETWORKS = {
    "trials": Layout(
        "trials",
        Trials,
        "contrasts arms covariates",
        "measure treatments from_arms as_reported risk_of_bias indirectness source",
    ),
    "fit": Layout(
        "network",
        NetworkFit,
        "estimates:network pscores:pscores_if_higher_is_better working:working_contrasts",
        OF_FITS,
    ),
    "inverse_variance": Layout(
        "inverse_variance", NetworkFit, "estimates:iv_network pscores:iv_pscores working", OF_FITS
    ),
    "description": Layout(
        "description",
        Description,
        "treatments:evidence_by_treatment comparisons:evidence_by_comparison "
        "numeric:numeric_covariates categorical:categorical_covariates levels:covariate_levels",
        "covariates",
    ),
    "consistency": Layout(
        "consistency", Consistency, "q_decomposition splits funnel", "tau_within"
    ),
    "scores": Layout("scores", Scores, "metrics effect_ranks"),
    "small_studies": Layout("small_studies", SmallStudies, "test:small_study_test"),
    "t_intervals": Layout("t_intervals", TIntervals, "estimates:t_intervals"),
    "regression": Layout(
        "regression",
        Regression,
        "slopes:regression tests:regression_tests effects:regression_effects "
        "points:regression_points lines:regression_lines",
        "held studies df tau_before tau_after",
    ),
    "contributions": Layout(
        "contributions",
        Contributions,
        "studies:contributions comparisons:comparison_contributions levels:level_contributions",
    ),
    "absolute": Layout("absolute", Absolute, "effects:absolute", "quantity origin"),
}
OF_RANKINGS = {
    "hierarchy": Layout(
        "hierarchy",
        Hierarchy,
        "preferences abilities pair_probabilities",
        "evidence rule nu loglik obstacle draws",
    ),
    "other_hierarchy": Layout(
        "other_hierarchy",
        Hierarchy,
        "preferences:other_preferences abilities:other_abilities "
        "pair_probabilities:other_pair_probabilities",
        "evidence rule nu loglik obstacle draws",
    ),
    "mcid_path": Layout(
        "mcid_path",
        McidPath,
        "intervals:mcid_path tipping_points",
        "chosen leader_holds order_holds",
    ),
    "fragility": Layout("fragility", Fragility, "leave_one_out closest_calls sensitivity"),
    "uncertainty": Layout(
        "uncertainty",
        RankUncertainty,
        "probabilities:rank_probabilities intervals:rank_intervals",
        "draws",
    ),
    "hierarchies_at": Layout("hierarchies_at", HierarchiesAt, "standings:regression_ranks"),
    "tree": Layout(
        "tree",
        Tree,
        "nodes:tree instability abilities:leaf_abilities membership:leaf_studies",
        "covariates levels alpha resamples min_studies",
    ),
    "certainty": Layout(
        "certainty",
        Certainty,
        "ratings:certainty reasons:certainty_reasons entries:authors_judgements "
        "cinema:cinema_input",
    ),
}
OF_ACCURACY = {
    "data": Layout("data", AccuracyData, "counts covariates table_covariates", "signs source"),
    "observations": Layout("observations", dta.Observations, "tests observed links"),
    "sample": Layout("sample", dta.Sample, "diagnostics draws", "sampling converged reason levels"),
    "summaries": Layout(
        "summaries",
        dta.Summaries,
        "accuracy predictions regions ranks differences indices variance heterogeneity relative",
    ),
    "decisions": Layout("decisions", dta.Decisions, "per_1000 net_benefit"),
    "refits": Layout("refits", dta.Refits, "fits companions:companion_accuracy"),
    "check": Layout("check", dta.FitCheck, "residuals tests:fit_check"),
    "curves": Layout("curves", dta.ThresholdCurves, "lines:curves best_thresholds"),
    "summary_roc": Layout("summary_roc", dta.SummaryRoc, "lines:sroc parameters"),
    "regression": Layout(
        "regression",
        dta.Regression,
        "slopes:regression tests:regression_tests accuracy:regression_accuracy "
        "heterogeneity:regression_heterogeneity",
        "studies converged",
    ),
    "design_test": Layout(
        "design_test", dta.DesignTest, "shifts:design_shifts", "p_value converged"
    ),
    "influence": Layout("influence", dta.Influence, "leave_one_out"),
    "asymmetry": Layout("asymmetry", dta.Asymmetry, "tests:deeks points:deeks_points"),
    "quality": Layout("quality", dta.Quality, "judgements:quadas"),
}
KINDS = {
    "network": Kind(Network, NetworkSettings, OF_NETWORKS),
    "ranking": Kind(Ranking, RankSettings, OF_NETWORKS | OF_RANKINGS, ("leader", "reversal")),
    "accuracy": Kind(AccuracyFit, AccuracySettings, OF_ACCURACY, ("converged", "sampling")),
}
REVIEW_TABLES = ("analyses", "effects", "accuracy", "summary_of_findings")
TOGETHER = Layout(
    "together", Together, "dominance overall weight_ranges", "outcomes undominated weights"
)


def kind_of(result: Network | AccuracyFit) -> str:
    return next(name for name, kind in KINDS.items() if type(result) is kind.result)
