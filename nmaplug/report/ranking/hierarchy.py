"""Tables of the hierarchy, and of the other rankings that it is compared with."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from nmaplug.core.numbers import (
    count,
    interval,
    percent,
    ratio_interval,
)
from nmaplug.core.scale import Scale
from nmaplug.ranking.parts import Hierarchy
from nmaplug.ranking.result import Ranking
from nmaplug.ranking.reversals import reversal_sentence
from nmaplug.report.network.evidence import versus
from nmaplug.report.tables import Columns
from nmaplug.report.text import lines

MOST_REVERSALS = 8


@dataclass(frozen=True)
class Hierarchies:
    ranking: Ranking

    @property
    def best(self) -> list[dict[Any, Any]]:
        """The rows of the abilities, best first."""
        return self.ranking.abilities.to_dict("records")

    def reversal(self, hierarchy: Hierarchy) -> str:
        pairs = self.ranking.reversals(hierarchy)
        more = f" There are {count(len(pairs))} such pairs in all." * (len(pairs) > MOST_REVERSALS)
        return reversal_sentence(pairs[:MOST_REVERSALS]) + more

    def top_by(self, metric: str) -> list[str]:
        values = self.ranking.metrics.set_index("treatment")[metric]
        return list(values.index[values >= values.max() - 1e-10])

    def abilities(self) -> Columns:
        rows, reference = self.ranking.abilities, self.ranking.settings.reference
        records, level = self._records(self.ranking.hierarchy), self.ranking.ability_level
        ratios = [
            "reference"
            if row["treatment"] == reference
            else ratio_interval(*(row[f"ratio_reference{end}"] for end in ("", "_lower", "_upper")))
            for row in self.best
        ]
        return {
            "Treatment": rows["treatment"],
            "Rank": rows["rank"],
            "Wins / ties / losses": rows["treatment"].map(records),
            f"Log-ability ({level}\xa0CI)": map(
                interval, rows["log_ability"], rows["lower"], rows["upper"]
            ),
            f"Share, % ({level}\xa0CI)": [
                interval(share, lower, upper, 1)
                for share, lower, upper in 100
                * rows[["share", "share_lower", "share_upper"]].to_numpy()
            ],
            f"Ability ratio ({level}\xa0CI)": ratios,
        }

    def leader_against_rest(self) -> Columns:
        leader, *rivals = self.ranking.abilities["treatment"]
        rows = self.ranking.hierarchy.pair_probabilities
        turned = rows.rename(
            columns={"treatment1": "treatment2", "treatment2": "treatment1"}
            | {"p_win": "p_loss", "p_loss": "p_win"}
        )
        both = pd.concat([rows, turned])
        chances = both[both["treatment1"] == leader].set_index("treatment2").loc[rivals]
        headings = {"p_win": "It is preferred", "p_tie": "Tie", "p_loss": "Rival preferred"}
        return {"Rival": rivals} | {
            heading: [percent(p, 1) for p in chances[name]] for name, heading in headings.items()
        }

    def preferences(self) -> Columns:
        rows, by_study = self.ranking.preferences, self.ranking.settings.evidence == "study"
        scale = Scale.of(self.ranking.trials) if by_study else self.ranking.scale
        verdicts = {"treatment1": "First", "tie": "Tie", "treatment2": "Second"}
        return {
            **({"Study": rows["study"]} if by_study else {}),
            "Comparison": versus(rows),
            scale.heading: scale.intervals(rows),
            "Preferred": rows["outcome"].map(verdicts),
        }

    def side_by_side(self) -> Columns:
        shown = [
            h for h in (self.ranking.hierarchy, self.ranking.other_hierarchy) if not h.obstacle
        ]
        order = shown[0].abilities["treatment"]
        columns: dict[str, Any] = {"Treatment": order}
        for hierarchy in shown:
            rows = hierarchy.abilities.set_index("treatment").loc[order]
            source = "Study results" if hierarchy.evidence == "study" else "Network estimates"
            columns[lines(f"{source}:", "rank")] = rows["rank"]
            columns[lines(f"{source}:", "share")] = [percent(share, 1) for share in rows["share"]]
        return columns

    @staticmethod
    def _records(hierarchy: Hierarchy) -> dict[str, str]:
        rows = hierarchy.preferences
        sides = ("treatment1", "treatment2")
        results = pd.concat(
            pd.DataFrame(
                {
                    "treatment": rows[side],
                    "wins": rows["outcome"] == side,
                    "ties": rows["outcome"] == "tie",
                    "losses": rows["outcome"] == other,
                }
            )
            for side, other in (sides, sides[::-1])
        )
        totals = results.groupby("treatment").sum()
        return {name: "\xa0/\xa0".join(map(count, row)) for name, *row in totals.itertuples()}
