"""A network meta-analysis with a hierarchy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from nmaplug.core.parts import Shortcut, digest
from nmaplug.core.trials import Trials
from nmaplug.nma.network import Network
from nmaplug.ranking import printing
from nmaplug.ranking.parts import Fragility, Hierarchy, McidPath, RankUncertainty, Tree
from nmaplug.spec.options import NetworkSettings, RankSettings


class StudyResults(NamedTuple):
    """All that a tree is grown from. `outcomes` are those of the trials' contrasts, in words."""

    trials: Trials
    outcomes: "pd.Series[str]"
    settings: RankSettings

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
    """

    settings: RankSettings
    hierarchy: Hierarchy
    other_hierarchy: Hierarchy
    mcid_path: McidPath | None = None
    fragility: Fragility | None = None
    uncertainty: RankUncertainty | None = None
    tree: Tree | None = None

    preferences = Shortcut[pd.DataFrame]("hierarchy")
    abilities = Shortcut[pd.DataFrame]("hierarchy")

    def bases(self) -> dict[str, str]:
        estimates = self.estimates_digest
        judged = digest(estimates, self.preferences["outcome"].to_frame(), self.settings.pseudo)
        return (
            super().bases()
            | dict.fromkeys(["hierarchy", "other_hierarchy"], estimates)
            | dict.fromkeys(["mcid_path", "fragility", "uncertainty"], judged)
            | {"tree": self.study_results.digest}
        )

    @property
    def study_results(self) -> StudyResults:
        outcomes = self.hierarchy_from("study").preferences["outcome"]
        return StudyResults(self.trials, outcomes, self.settings)

    def hierarchy_from(self, evidence: str) -> Hierarchy:
        return self.hierarchy if self.hierarchy.evidence == evidence else self.other_hierarchy

    @cached_property
    def network(self) -> Network:
        """The network meta-analysis without the hierarchy."""
        return Network(
            settings=NetworkSettings.of(self.settings.values()),
            trials=self.trials,
            fit=self.fit,
            description=self.description,
            consistency=self.consistency,
            scores=self.scores,
            versions=self.versions,
        )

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
        hierarchy, uncertainty = self.hierarchy, self.uncertainty
        lines = [printing.preferences_line(hierarchy, self.settings)]
        if hierarchy.obstacle is None:
            lines.append(printing.hierarchy_table(hierarchy, uncertainty, self.metrics))
        return [
            *super()._findings(),
            "\n".join(lines),
            printing.firmness(hierarchy, uncertainty, self.mcid_path, self.fragility),
            self.tree.outline() if self.tree else "",
        ]
