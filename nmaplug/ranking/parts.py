"""The parts that a ranking adds to a network."""

from dataclasses import dataclass

import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.parts import Part
from nmaplug.core.result import Summarised
from nmaplug.core.text import plural
from nmaplug.spec.options import TreeSettings


@dataclass(frozen=True, eq=False)
class Hierarchy(Part):
    """Preferences from one kind of evidence, and the Davidson model fitted to them.

    Attributes:
        preferences: `study, treatment1, treatment2, effect, se, lower, upper, outcome`.
        abilities: Best first, and empty if there is no hierarchy. Equal abilities share a rank.
            `treatment, rank`; `log_ability, se, lower, upper`; and `ability`, `share`,
            `ratio_reference` and `ratio_mean`, each with a `_lower` and an `_upper` column. On
            network evidence `se` is nominal.
        pair_probabilities: `treatment1, treatment2, p_win, p_tie, p_loss`, for `treatment1`.
        nu: The prevalence of ties; 0 if there is none.
        obstacle: Why there is no hierarchy, as a sentence. None if there is one.
        draws: How many joint draws the limits come from; 0 if they come from `se`.
    """

    evidence: str
    rule: str
    preferences: pd.DataFrame
    abilities: pd.DataFrame
    pair_probabilities: pd.DataFrame
    nu: float | None
    loglik: float | None
    obstacle: str | None
    draws: int = 0

    @property
    def wins(self) -> int:
        return int((self.preferences["outcome"] != "tie").sum())

    @property
    def leaders(self) -> tuple[str, ...]:
        return tuple(self.abilities.loc[self.abilities["rank"] == 1, "treatment"])


@dataclass(frozen=True, eq=False)
class McidPath(Part):
    """The hierarchy at every MCID. MCIDs are on the natural scale.

    Attributes:
        intervals: `mcid_from, mcid_to, treatment, rank, share`. An interval includes its start.
            The last one ends at infinity; where there is no hierarchy, rank and share are missing.
        tipping_points: `mcid, study, treatment1, treatment2, becomes, leader_before, leader_after,
            leader_changes, order_changes`, for each outcome that changes as the MCID grows.
        chosen: Where the analysis lies on the path: its MCID. An asymmetric range is stretched
            in proportion, and is indexed by its larger side.
        leader_holds: The MCIDs around `chosen` over which the leader stays the same.
        order_holds: Likewise for the whole order.
    """

    intervals: pd.DataFrame
    tipping_points: pd.DataFrame
    chosen: float
    leader_holds: tuple[float, float]
    order_holds: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Fragility(Part):
    """What it takes to change the hierarchy. `leader` joins treatments that share first place.

    Attributes:
        leave_one_out: `study, leader, leader_changes, order_changes, largest_rank_shift,
            leader_share, remark`. `leader_share` is that of the main analysis's leader; `remark`
            says if treatments are lost or no hierarchy is left. None on network evidence from a
            fit that cannot be refitted.
        closest_calls: `study, treatment1, treatment2, effect, se, outcome, becomes, shift,
            shift_in_se, leader, leader_changes`: the comparisons nearest to another outcome.
        sensitivity: `setting, value, treatment, rank, share`, where `setting` is "pseudo" or
            "multiarm" and `value` is text. Rank and share are missing where there is no hierarchy.
    """

    closest_calls: pd.DataFrame
    sensitivity: pd.DataFrame
    leave_one_out: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class RankUncertainty(Part):
    """How uncertain the ranks are.

    Attributes:
        probabilities: `treatment, rank, probability`, for the abilities.
        intervals: `treatment, rank, lower, upper, p_first`, best first. `rank` and `p_first` are
            those of the ability, and the limits those of the rank of the true effect.
    """

    probabilities: pd.DataFrame
    intervals: pd.DataFrame
    draws: int


@dataclass(frozen=True, eq=False)
class HierarchiesAt(Part):
    """The hierarchy of the regression's estimates, at each value of the covariates.

    Attributes:
        standings: `at, treatment, rank, share, lower, upper`, best first. The limits are those of
            the true effect's rank. Rank and share are missing where there is no hierarchy.
    """

    standings: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Summarised, Part):
    """Subgroups of studies with different hierarchies.

    Attributes:
        nodes: `node, parent, studies, split_covariate, split_value, condition, status, remark`,
            depth first. `condition` leads from the parent to the node, such as "age ≤ 59.9".
            `status` is "split", "no split" or "not tested"; `remark` explains, in sentences.
        instability: `node, covariate, statistic, p_value, p_adjusted, p_asymptotic, df, kind,
            studies, remark`. `p_value` and `p_adjusted` are resampled, and decide. The numbers are
            missing for a covariate that was not tested.
        abilities: `node`, then `treatment, rank, log_ability, se, lower, upper, share`, for each
            leaf that has a hierarchy.
        membership: `study, node`: the leaf of each study.
        levels: The orders that the user gave to the levels of text covariates.
        min_studies: The smallest subgroup allowed.
    """

    nodes: pd.DataFrame
    instability: pd.DataFrame
    abilities: pd.DataFrame
    membership: pd.DataFrame
    covariates: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]
    alpha: float
    resamples: int
    min_studies: int

    @property
    def settings(self) -> TreeSettings:
        return TreeSettings(self.covariates, self.levels, self.alpha, self.min_studies)

    def outline(self) -> str:
        """A line for each node, set in below its parent, and the order within each subgroup."""
        lines = [
            f"Subgroups by {listing(self.covariates)}, from study results "
            f"(resampled tests at {self.alpha:g}):"
        ]
        depth: dict[object, int] = {}
        for node in self.nodes.to_dict("records"):
            depth[node["node"]] = depth.get(node["parent"], 0) + 1
            condition = "All" if node["node"] == 1 else node["condition"]
            text = f"[{node['node']}] {condition}, {plural(node['studies'], 'study')}: "
            text += f"{node['status']}. {node['remark']}"
            indent = "  " * depth[node["node"]]
            lines.append(indent + text)
            leaf = self.abilities[self.abilities["node"] == node["node"]]
            if len(leaf) and node["node"] > 1:
                order = " > ".join(leaf.groupby("rank")["treatment"].agg(" = ".join))
                lines.append(f"{indent}    {order}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return "\n".join([self.outline(), *(f"Note: {note}" for note in self.notes)])
