"""What may be said of a hierarchy. Reports choose the words."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from nmaplug.nma.verdicts import Finding, NetworkVerdicts
from nmaplug.ranking.result import Ranking


class Lead(StrEnum):
    NOT_ASSESSED = "not assessed"
    CONTRADICTED = "contradicted"
    OPEN = "open"
    RESTS_ON_SINGLE_STUDIES = "rests on single studies"
    WELL_SUPPORTED = "well supported"


class Agreement(StrEnum):
    """Of another ranking's first place with the hierarchy's."""

    SAME = "same"
    DIFFERENT = "different"
    NO_HIERARCHY = "no hierarchy"


@dataclass(frozen=True)
class RankingVerdicts(NetworkVerdicts):
    result: Ranking

    @property
    def lead(self) -> Lead:
        if self.result.reversals():
            return Lead.CONTRADICTED
        if self.result.leader is None:
            return Lead.OPEN
        fragility = self.result.fragility
        if fragility is None or fragility.leave_one_out is None:
            return Lead.NOT_ASSESSED
        is_fragile = fragility.leave_one_out["leader_changes"].any()
        return Lead.RESTS_ON_SINGLE_STUDIES if is_fragile else Lead.WELL_SUPPORTED

    def agreement(self, leaders: Collection[str]) -> Agreement:
        if not leaders:
            return Agreement.NO_HIERARCHY
        is_same = set(leaders) == set(self.result.hierarchy.leaders)
        return Agreement.SAME if is_same else Agreement.DIFFERENT

    @property
    def subgroups(self) -> Finding:
        status = self.result.tree.nodes["status"].iloc[0] if self.result.tree else None
        findings = {"split": Finding.FOUND, "no split": Finding.NOT_FOUND}
        return findings.get(str(status), Finding.NOT_ASSESSABLE)
