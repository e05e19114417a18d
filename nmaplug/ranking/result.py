"""A network meta-analysis with a hierarchy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from nmaplug.certainty.printing import certainty_text
from nmaplug.certainty.result import Certainty
from nmaplug.core.parts import Shortcut, digest
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.network import Network
from nmaplug.ranking import printing
from nmaplug.ranking.parts import (
    Fragility,
    HierarchiesAt,
    Hierarchy,
    McidPath,
    RankUncertainty,
    Tree,
)
from nmaplug.ranking.reversals import reversal_sentence, reversals
from nmaplug.spec.options import NetworkSettings, RankSettings


class StudyResults(NamedTuple):
    """All that a tree is grown from. `outcomes` are those of the trials' contrasts, in words.

    The `fit` only says how a subgroup is pooled, to check its hierarchy against.
    """

    trials: Trials
    outcomes: "pd.Series[str]"
    settings: RankSettings
    fit: NetworkFit

    @property
    def digest(self) -> str:
        criterion = self.settings.better, self.settings.roe, self.settings.pseudo
        return digest(self.trials.digest, self.outcomes.to_frame(), *criterion)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Network):
    """A network, its hierarchy, and how firm that is.

    Attributes:
        hierarchy: From the chosen kind of evidence.
        other_hierarchy: From the other kind, under that kind's default rule unless one was given.
        mcid_path: None under a user's own criterion, or if robustness was not asked for.
        fragility: None if there is no hierarchy, or if robustness was not asked for.
        uncertainty: Likewise.
        hierarchies_at: Where there is a regression.
        certainty: Where there is a range of equivalence, unless it was not asked for.
    """

    settings: RankSettings
    hierarchy: Hierarchy
    other_hierarchy: Hierarchy
    mcid_path: McidPath | None = None
    fragility: Fragility | None = None
    uncertainty: RankUncertainty | None = None
    hierarchies_at: HierarchiesAt | None = None
    tree: Tree | None = None
    certainty: Certainty | None = None

    preferences = Shortcut[pd.DataFrame]("hierarchy")
    abilities = Shortcut[pd.DataFrame]("hierarchy")

    def bases(self) -> dict[str, str]:
        estimates = self.estimates_digest
        judged = digest(estimates, self.preferences["outcome"].to_frame(), self.settings.pseudo)
        return (
            super().bases()
            | dict.fromkeys(
                ["hierarchy", "other_hierarchy", "hierarchies_at", "certainty"], estimates
            )
            | dict.fromkeys(["mcid_path", "fragility", "uncertainty"], judged)
            | {"tree": self.study_results.digest}
        )

    @property
    def study_results(self) -> StudyResults:
        outcomes = self.hierarchy_from("study").preferences["outcome"]
        return StudyResults(self.trials, outcomes, self.settings, self.fit)

    def hierarchy_from(self, evidence: str) -> Hierarchy:
        return self.hierarchy if self.hierarchy.evidence == evidence else self.other_hierarchy

    @cached_property
    def network(self) -> Network:
        """The network meta-analysis without the hierarchy."""
        settings = NetworkSettings.of(self.settings.values())
        return Network(settings=settings, versions=self.versions, **self.parts)

    def reversals(self, hierarchy: Hierarchy | None = None) -> list[tuple[str, str]]:
        """Each significantly better treatment with one that a hierarchy ranks above it."""
        names, fit = self.trials.treatments, self.fit
        rank = (hierarchy or self.hierarchy).abilities.set_index("treatment")["rank"].reindex(names)
        return reversals(
            names, rank.to_numpy(float), fit.arrays(), fit.quantile, self.settings.better
        )

    @property
    def reversal(self) -> str:
        """Any reversals of the main hierarchy, in a sentence."""
        return reversal_sentence(self.reversals())

    @property
    def leader(self) -> str | None:
        """The treatment in first place, if it is significantly better than every other."""
        is_separated = len(self.unbeaten) == 1 and self.hierarchy.leaders == self.unbeaten
        return self.unbeaten[0] if is_separated else None

    @property
    def options(self) -> dict[str, Any]:
        """The options that ask for this ranking, without what follows from them."""
        values = self.settings.values()
        if self.settings.mcid is not None:
            del values["roe"]
        if self.other_hierarchy.rule != self.hierarchy.rule:  # each kind of evidence had its own
            del values["rule"]
        return values

    def _findings(self) -> list[str]:
        hierarchy, at_values = self.hierarchy, self.hierarchies_at
        order = self.fit.against(self.reference, self.settings.better)["treatment1"].tolist()
        lines = [printing.preferences_line(hierarchy, self.settings)]
        if hierarchy.obstacle:
            verdict = f"There is no hierarchy. {hierarchy.obstacle}"
        else:
            lines.append(printing.hierarchy_table(hierarchy, self.ability_level))
            verdict = self.reversal or printing.leader_text(
                hierarchy, self.leader, self.mcid_path, self.fragility
            )
        return [
            *super()._findings(),
            certainty_text(self.certainty, self.reference, order) if self.certainty else "",
            "\n".join(lines),
            verdict,
            printing.orders_at(at_values) if at_values else "",
            self.tree.outline() if self.tree else "",
        ]

    @property
    def ability_level(self) -> str:
        """The confidence of the abilities' limits, as text."""
        if self.hierarchy.draws:
            return self.scale.level
        return "nominal 95%" if self.hierarchy.evidence == "network" else "95%"
