"""One analysis of treatments: checked first, and carried out once its network is fitted.

The ranking's modules load numba, so they are imported only for an analysis that ranks.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nmaplug.certainty.assessment import checked_entries
from nmaplug.core.errors import InputError, Problem
from nmaplug.core.trials import Trials
from nmaplug.data.pooling import pooled_by
from nmaplug.nma.absolute import check_baselines
from nmaplug.nma.fit import Fitted
from nmaplug.nma.network import Network, analyse_network, require_direction, resolved
from nmaplug.nma.regression import RegressionPlan
from nmaplug.spec.options import NetworkSettings, RankSettings, TreeSettings
from nmaplug.spec.words import how


@dataclass(frozen=True, eq=False)
class TreatmentPlan:
    """A network meta-analysis; with `RankSettings` also a hierarchy, and perhaps a tree."""

    trials: Trials
    settings: NetworkSettings
    tree: TreeSettings
    outcome: str | None = None

    @classmethod
    def of(
        cls,
        trials: Trials,
        values: Mapping[str, Any],
        ranks: bool,
        is_fitted: bool = False,
        outcome: str | None = None,
    ) -> "TreatmentPlan":
        """Check the options against the data, so that no mistake waits for R.

        The trials of a network that `is_fitted` stay as they were pooled. In a review, the
        `outcome` picks the authors' judgements.
        """
        settings = (RankSettings if ranks else NetworkSettings).of(values)
        if not is_fitted:
            trials, method = pooled_by(trials, settings.method)
            settings = settings.replace(method=method)
        plan = cls(trials, settings, TreeSettings.of(values if ranks else {}), outcome)
        problems: list[Problem] = []
        for option, check in plan._checks():
            try:
                check()
            except InputError as error:
                said = {problem.message for problem in problems}
                fresh = (problem for problem in error.problems if problem.message not in said)
                problems += [replace(p, option=p.option or option) for p in fresh]
        if plan.tree.levels and not plan.tree.by:
            text = f"levels orders a covariate of the tree. Name it, as in {how(by=['NAME'])}."
            problems.append(Problem(text, option="levels"))
        if problems:
            raise InputError(*problems)
        shown = (*plan.tree.by, *settings.covariates)
        return replace(plan, settings=resolved(settings.replace(covariates=shown), trials))

    def _checks(self) -> Iterator[tuple[str, Callable[[], object]]]:
        trials, settings, tree = self.trials, self.settings, self.tree
        yield "better", lambda: require_direction(settings.better)
        yield "reference", lambda: trials.reference_named(settings.reference)
        yield "baseline_risk", lambda: check_baselines(settings, trials)
        yield "covariates", lambda: list(map(trials.covariate_named, settings.covariates))
        yield "regress", lambda: list(map(trials.covariate_named, settings.regress))
        if settings.regress:
            yield "effects_at", lambda: RegressionPlan(trials, settings)
        if isinstance(settings, RankSettings):
            from nmaplug.ranking.analysis import with_criterion
            from nmaplug.ranking.criterion import Criterion
            from nmaplug.ranking.tree.covariates import coded_covariates

            alone = settings.replace(
                better="higher", reference=None, covariates=(), regress=(), effects_at=()
            )
            key = "roe" if settings.roe else "mcid"
            yield key, lambda: with_criterion(alone, Criterion.of(alone), trials)
            yield "judgements", lambda: checked_entries(trials, settings, self.outcome)
            if tree.by:
                yield "by", lambda: coded_covariates(trials, tree.by, tree.levels)

    def carry_out(self, fitted: Fitted) -> Network:
        if not isinstance(self.settings, RankSettings):
            return analyse_network(self.trials, fitted, self.settings)
        from nmaplug.ranking.analysis import analyse_ranking
        from nmaplug.ranking.criterion import Criterion

        trials, settings = self.trials, self.settings
        entries = checked_entries(trials, settings, self.outcome)
        ranking = analyse_ranking(trials, fitted, Criterion.of(settings), settings, entries)
        if not self.tree.by:
            return ranking
        from nmaplug.ranking.tree.grow import grow_tree

        return replace(ranking, tree=grow_tree(ranking.study_results, self.tree))
