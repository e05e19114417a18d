"""The results of a ranking analysis. docs/results.md says where each table is stored."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd

from nmaplug.core.result import Note, Source, Summarised, stored_as
from nmaplug.core.trials import Trials
from nmaplug.nma.consistency import Consistency
from nmaplug.nma.description import Description
from nmaplug.nma.network import Network

Evidence: TypeAlias = Literal["study", "network"]


@dataclass(frozen=True)
class Settings:
    """The choices behind a ranking.

    Attributes:
        mcid: On the natural scale (a ratio is above 1). None if the range was given as such.
        roe: The range of equivalence on the natural scale. None under a user's own criterion.
        rule: "strict", "relaxed", or "custom" for a user's own criterion.
        pseudo: The wins, and the losses, that each treatment gets against a fictitious one.
        reference: The treatment that forest plots and ability ratios are drawn against.
    """

    better: Literal["higher", "lower"]
    mcid: float | None
    roe: tuple[float, float] | None
    rule: str
    evidence: Evidence
    multiarm: Literal["raw", "adjusted"]
    pseudo: float
    reference: str
    seed: int


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Preferences from one kind of evidence, and the Davidson model fitted to them.

    Attributes:
        preferences: `study, treatment1, treatment2, effect, se, lower, upper, outcome`.
        abilities: Best first, and empty if there is no hierarchy. Equal abilities share a rank.
            `treatment, rank`; `log_ability, se, lower, upper`; and `ability`, `share`,
            `ratio_reference` and `ratio_mean`, each with a `_lower` and an `_upper` column.
        pair_probabilities: `treatment1, treatment2, p_win, p_tie, p_loss`, for `treatment1`.
        nu: The prevalence of ties; 0 if there is none.
        obstacle: Why there is no hierarchy, as a sentence. None if there is one.
    """

    evidence: Evidence
    rule: str
    preferences: pd.DataFrame
    abilities: pd.DataFrame
    pair_probabilities: pd.DataFrame
    nu: float | None
    loglik: float | None
    obstacle: str | None

    @property
    def wins(self) -> int:
        return int((self.preferences["outcome"] != "tie").sum())

    @property
    def leaders(self) -> tuple[str, ...]:
        return tuple(self.abilities.loc[self.abilities["rank"] == 1, "treatment"])


@dataclass(frozen=True, eq=False)
class McidPath:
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

    intervals: pd.DataFrame = field(metadata=stored_as("mcid_path"))
    tipping_points: pd.DataFrame
    chosen: float
    leader_holds: tuple[float, float]
    order_holds: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Fragility:
    """What it takes to change the hierarchy. `leader` joins treatments that share first place.

    Attributes:
        leave_one_out: `study, leader, leader_changes, order_changes, largest_rank_shift,
            leader_share, remark`. `leader_share` is that of the main analysis's leader; `remark`
            says if treatments are lost or no hierarchy is left.
        closest_calls: `study, treatment1, treatment2, effect, se, outcome, becomes, shift,
            shift_in_se, leader, leader_changes`: the comparisons nearest to another outcome.
        sensitivity: `setting, value, treatment, rank, share`, where `setting` is "pseudo" or
            "multiarm" and `value` is text. Rank and share are missing where there is no hierarchy.
    """

    leave_one_out: pd.DataFrame
    closest_calls: pd.DataFrame
    sensitivity: pd.DataFrame


@dataclass(frozen=True, eq=False)
class RankUncertainty:
    """How uncertain the ranks of the abilities are.

    Attributes:
        probabilities: `treatment, rank, probability`.
        intervals: `treatment, rank, lower, upper, p_first`, best first, with 95% limits.
    """

    probabilities: pd.DataFrame = field(metadata=stored_as("rank_probabilities"))
    intervals: pd.DataFrame = field(metadata=stored_as("rank_intervals"))
    draws: int


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Summarised):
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
        source: With `settings`, identifies the ranking that was partitioned.
    """

    nodes: pd.DataFrame = field(metadata=stored_as("tree"))
    instability: pd.DataFrame
    abilities: pd.DataFrame = field(metadata=stored_as("leaf_abilities"))
    membership: pd.DataFrame = field(metadata=stored_as("leaf_studies"))
    covariates: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]
    alpha: float
    resamples: int
    min_studies: int
    settings: Settings
    source: Source
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        from nmaplug.ranking.summary import summarise_tree

        return summarise_tree(self)


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Summarised):
    """A whole ranking analysis: all that the result folder and the appendix show.

    Attributes:
        hierarchy: From the chosen kind of evidence.
        other_hierarchy: From the other kind, under that kind's default rule unless one was given.
        metrics: `treatment, pscore_random, pscore_common, pscore_mcid, preta, p_best, sucra`.
        effect_ranks: `treatment, rank, probability`, from the random-effects estimates.
        mcid_path: None under a user's own criterion, or if robustness was not asked for.
        fragility: None if there is no hierarchy, or if robustness was not asked for.
        uncertainty: Likewise.
        remarks: The notes that the ranking adds to those on the data and the network.
    """

    settings: Settings
    network: Network
    description: Description
    consistency: Consistency
    hierarchy: Hierarchy
    other_hierarchy: Hierarchy = field(metadata=stored_as("other_"))
    metrics: pd.DataFrame
    effect_ranks: pd.DataFrame
    mcid_path: McidPath | None
    fragility: Fragility | None
    uncertainty: RankUncertainty | None
    tree: Tree | None
    remarks: tuple[Note, ...]
    versions: dict[str, str]

    @property
    def trials(self) -> Trials:
        return self.network.trials

    @property
    def preferences(self) -> pd.DataFrame:
        return self.hierarchy.preferences

    @property
    def abilities(self) -> pd.DataFrame:
        return self.hierarchy.abilities

    def hierarchy_from(self, evidence: Evidence) -> Hierarchy:
        return self.hierarchy if self.hierarchy.evidence == evidence else self.other_hierarchy

    @property
    def notes(self) -> tuple[Note, ...]:
        """Every note, from reading the data to growing the tree."""
        on_tree = self.tree.notes if self.tree else ()
        return (*self.trials.notes, *self.network.notes, *self.remarks, *on_tree)

    def __str__(self) -> str:
        from nmaplug.ranking.summary import summarise_ranking

        return summarise_ranking(self)
