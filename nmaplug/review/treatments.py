"""One analysis of treatments: checked first, and carried out once its network is fitted.

The ranking's modules load numba, so they are imported only for an analysis that ranks.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nmaplug.core.errors import InputError, Problem
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.network import Network, analyse_network, require_direction, resolved
from nmaplug.spec.options import NetworkSettings, RankSettings, TreeSettings
from nmaplug.spec.words import how


@dataclass(frozen=True, eq=False)
class TreatmentPlan:
    """A network meta-analysis; with `RankSettings` also a hierarchy, and perhaps a tree."""

    trials: Trials
    settings: NetworkSettings
    tree: TreeSettings

    @classmethod
    def of(cls, trials: Trials, values: Mapping[str, Any], ranks: bool) -> "TreatmentPlan":
        """Check the options against the data, so that no mistake waits for R."""
        settings = (RankSettings if ranks else NetworkSettings).of(values)
        plan = cls(trials, settings, TreeSettings.of(values if ranks else {}))
        problems = []
        for option, check in plan._checks():
            try:
                check()
            except InputError as error:
                problems += [replace(problem, option=option) for problem in error.problems]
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
        yield "covariates", lambda: list(map(trials.covariate_named, settings.covariates))
        if isinstance(settings, RankSettings):
            from nmaplug.ranking.analysis import with_criterion
            from nmaplug.ranking.criterion import Criterion
            from nmaplug.ranking.tree.covariates import coded_covariates

            alone = settings.replace(better="higher", reference=None, covariates=())
            key = "roe" if settings.roe else "mcid"
            yield key, lambda: with_criterion(alone, Criterion.of(alone), trials)
            if tree.by:
                yield "by", lambda: coded_covariates(trials, tree.by, tree.levels)

    def carry_out(self, fit: NetworkFit) -> Network:
        if not isinstance(self.settings, RankSettings):
            return analyse_network(self.trials, fit, self.settings)
        from nmaplug.ranking.analysis import analyse_ranking
        from nmaplug.ranking.criterion import Criterion

        ranking = analyse_ranking(self.trials, fit, Criterion.of(self.settings), self.settings)
        if not self.tree.by:
            return ranking
        from nmaplug.ranking.tree.grow import grow_tree

        return replace(ranking, tree=grow_tree(ranking.study_results, self.tree))
