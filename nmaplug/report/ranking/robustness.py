"""Tables of what it takes to change the hierarchy, and of the covariate tree."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nmaplug.core.numbers import brief, count, number, p_value, percent
from nmaplug.core.scale import Scale
from nmaplug.ranking.parts import Fragility, Tree
from nmaplug.ranking.result import Ranking
from nmaplug.report.network.evidence import versus
from nmaplug.report.tables import Columns

NO_LEADER = "no hierarchy"


@dataclass(frozen=True)
class Robustness:
    ranking: Ranking
    scale: Scale

    def mcid(self, value: float) -> str:
        """An MCID, with enough figures to tell it from the one that was chosen."""
        assert self.ranking.mcid_path
        chosen, figures = self.ranking.mcid_path.chosen, 3
        if math.isclose(value, chosen, rel_tol=1e-9) or value == self.scale.measure.null:
            return brief(value, 6)
        while figures < 9 and abs(value - chosen) < abs(chosen) * 10.0 ** (1 - figures):
            figures += 1
        return number(value, max(0, figures - math.floor(math.log10(value))))

    def tipping_table(self) -> Columns:
        assert self.ranking.mcid_path
        rows = self.ranking.mcid_path.tipping_points
        return {
            "MCID": map(self.mcid, rows["mcid"]),
            **self._comparisons(rows),
            "Becomes": _verdicts(rows, "becomes"),
            "Order changes": np.where(rows["order_changes"], "yes", "no"),
            "First from there": _leaders(rows, "leader_after"),
        }

    @property
    def _fragility(self) -> Fragility:
        assert self.ranking.fragility
        return self.ranking.fragility

    def leave_one_out(self) -> Columns:
        """The studies that matter most come first."""
        rows = self._fragility.leave_one_out
        assert rows is not None
        rows = rows.sort_values(["leader_changes", "largest_rank_shift"], ascending=False)
        columns: dict[str, Any] = {
            "Study left out": rows["study"],
            "First place": _leaders(rows, "leader"),
            "Largest shift in rank": map(count, rows["largest_rank_shift"]),
            "Share of the main analysis’s first": [
                percent(share, 1) for share in rows["leader_share"]
            ],
        }
        if rows["remark"].notna().any():
            columns["Remark"] = rows["remark"].fillna("")
        return columns

    def closest_calls(self) -> Columns:
        rows = self._fragility.closest_calls
        return {
            **self._comparisons(rows),
            self.scale.measure.code: map(self.scale.value, rows["effect"]),
            "Now": _verdicts(rows, "outcome"),
            "Would be": _verdicts(rows, "becomes"),
            "Shift, in SE": [number(shift, 3) for shift in rows["shift_in_se"]],
            "First then": _leaders(rows, "leader"),
        }

    def leaders_by(self, setting: str) -> dict[str, list[str]]:
        """For each value of a setting, who is first; nobody if there is no hierarchy."""
        rows = self._fragility.sensitivity
        groups = rows[rows["setting"] == setting].groupby("value", sort=False)
        return {str(v): list(g.loc[g["rank"].eq(1).fillna(False), "treatment"]) for v, g in groups}

    def other_leaders(self, setting: str) -> dict[str, list[str]]:
        main = set(self.ranking.hierarchy.leaders)
        return {
            v: names
            for v, names in self.leaders_by(setting).items()
            if names and set(names) != main
        }

    def sensitivity(self, setting: str) -> Columns:
        rows = self._fragility.sensitivity
        groups = rows[rows["setting"] == setting].groupby("value", sort=False)
        name = "Penalty {}" if setting == "pseudo" else "{} errors"
        return self._standings({name.format(value).capitalize(): part for value, part in groups})

    @property
    def _tree(self) -> Tree:
        assert self.ranking.tree
        return self.ranking.tree

    @property
    def leaves(self) -> list[dict[Any, Any]]:
        """The rows of the tree's leaves, each with its `path` of conditions and its `leaders`."""
        paths: dict[object, list[str]] = {}
        nodes, first = self._tree.nodes.to_dict("records"), self._tree.abilities.query("rank == 1")
        for node in nodes:
            above = paths.get(node["parent"])
            node["path"] = paths[node["node"]] = (
                [] if above is None else [*above, node["condition"]]
            )
            node["leaders"] = list(first.loc[first["node"] == node["node"], "treatment"])
        return [node for node in nodes if node["status"] != "split"]

    def instability(self) -> Columns:
        rows = self._tree.instability
        return {
            "Node": rows["node"],
            "Covariate": rows["covariate"],
            "Kind": rows["kind"],
            "Studies": map(count, rows["studies"]),
            "Statistic": [number(s) if pd.notna(s) else "not tested" for s in rows["statistic"]],
            "Asymptotic p": map(p_value, rows["p_asymptotic"]),
            "Resampled p": map(p_value, rows["p_value"]),
            "Adjusted p": map(p_value, rows["p_adjusted"]),
        }

    def subgroups(self) -> Columns:
        leaves = self._tree.abilities.groupby("node")
        return self._standings({f"Node {node}": rows for node, rows in leaves})

    def _standings(self, hierarchies: dict[str, pd.DataFrame]) -> Columns:
        order = list(self.ranking.abilities["treatment"]) or list(self.ranking.trials.treatments)
        columns: dict[str, Any] = {"Treatment": order}
        for heading, rows in hierarchies.items():
            cells = {
                row["treatment"]: f"{percent(row['share'], 1)}\xa0({row['rank']})"
                for row in rows.dropna(subset="rank").to_dict("records")
            }
            columns[heading] = list(map(cells.get, order))
        return columns

    def _comparisons(self, rows: pd.DataFrame) -> dict[str, list[Any]]:
        study = {"Study": list(rows["study"])} if self.ranking.settings.evidence == "study" else {}
        return study | {"Comparison": versus(rows)}


def _verdicts(rows: pd.DataFrame, column: str) -> list[str]:
    words = {"tie": "tie", "treatment1": "first wins", "treatment2": "second wins"}
    return list(rows[column].map(words))


def _leaders(rows: pd.DataFrame, column: str) -> list[str]:
    """Who is first, and whether that is a change."""
    leaders = zip(map(_leader, rows[column]), rows["leader_changes"], strict=True)
    return [f"{name} (a change)" if changes else name for name, changes in leaders]


def _leader(names: object) -> str:
    """Those who share first place are joined by " = ", and can be very many."""
    if not isinstance(names, str):
        return NO_LEADER
    return names if names.count(" = ") < 3 else f"shared by {names.count(' = ') + 1}"
