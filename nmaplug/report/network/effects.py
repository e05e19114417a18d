"""Tables of the network estimates, and of how well their sources agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nmaplug.core.numbers import count, number, p_value, percent
from nmaplug.core.scale import Scale
from nmaplug.nma.network import Network
from nmaplug.nma.verdicts import NetworkVerdicts
from nmaplug.ranking.result import Ranking
from nmaplug.report.network.evidence import versus
from nmaplug.report.tables import Columns
from nmaplug.report.text import lines

METRICS = {
    "pscore_random": lines("P-score,", "random"),
    "pscore_common": lines("P-score,", "common"),
    "pscore_mcid": lines("P-score", "with MCID"),
    "preta": "PReTA",
    "p_best": "P(best)",
    "sucra": "SUCRA",
}


@dataclass(frozen=True)
class EffectTables:
    network: Network
    scale: Scale

    @cached_property
    def _estimates(self) -> pd.DataFrame:
        return self.network.fit.both_ways()

    def between(self, first: str, second: str) -> dict[Any, Any]:
        """The estimate of `first` versus `second`, and whom it favours."""
        row: dict[Any, Any] = self._estimates.loc[[(first, second)]].to_dict("records")[0]
        better = self.network.settings.better
        for_first = (row["effect"] > 0) == (better == "higher")
        return row | {
            "text": self.scale.interval(row["effect"], row["lower"], row["upper"]),
            "favours": (first if for_first else second) if row["effect"] and better else None,
            "is_clear": row["lower"] > 0 or row["upper"] < 0,
        }

    def every_pair(self) -> Columns:
        rows = self.network.fit.rows()
        columns = {"Comparison": versus(rows), self.scale.heading: self.scale.intervals(rows)}
        if rows["predict_lower"].notna().any():
            limits = map(self.scale.limits, rows["predict_lower"], rows["predict_upper"])
            columns["Prediction interval"] = list(limits)
        return columns

    def both_models(self) -> Columns:
        reference = self.network.reference
        pairs = [(name, reference) for name in self.network.trials.treatments if name != reference]
        fit, with_t = self.network.fit, self.network.t_intervals
        fits = {"Random effects": (fit, "random"), "Common effect": (fit, "common")}
        if with_t:
            fits["Random effects, with t"] = fit.with_intervals("t", fit.level), "random"
        if self.network.inverse_variance:
            fits["Inverse variance, random effects"] = self.network.inverse_variance, "random"
        return {"Treatment": [name for name, _ in pairs]} | {
            heading: self.scale.intervals(own.both_ways(model).reindex(pairs))
            for heading, (own, model) in fits.items()
            if len(own.rows(model))
        }

    @property
    def design_test(self) -> dict[Any, Any] | None:
        return self.network.consistency.design_test if self.network.consistency else None

    def decomposition(self) -> Columns:
        assert self.network.consistency
        rows = self.network.consistency.q_decomposition
        return {
            "Source": rows["source"].str.capitalize().str.replace(" by ", "-by-"),
            "Q": [number(q) if pd.notna(q) else "not assessable" for q in rows["q"]],
            "Degrees of freedom": map(count, rows["df"]),
            "p": map(p_value, rows["p_value"]),
        }

    @cached_property
    def splits(self) -> pd.DataFrame:
        return NetworkVerdicts(self.network).splits

    @property
    def conflicts(self) -> list[str]:
        return versus(self.splits[self.splits["conflict"]].sort_values("p_value"))

    def split_table(self) -> Columns:
        rows = self.splits
        columns: dict[str, Any] = {
            "Comparison": versus(rows),
            "Studies": map(count, rows["studies"]),
            "Direct share": map(percent, rows["direct_share"]),
        }
        for source in ("direct", "indirect", "network"):
            columns[source.capitalize()] = self.scale.intervals(rows, source)
        return columns | {"p": map(p_value, rows["p_value"])}

    @property
    def lost_with_t(self) -> list[str]:
        """The differences that are significant by Wald's intervals, but not by those from t."""
        assert self.network.t_intervals
        rows = self.network.t_intervals.estimates
        return versus(rows[rows["conclusion_changes"]])

    def metrics(self) -> Columns:
        """Each value with its rank in brackets."""
        network, rows = self.network, self.network.metrics
        headings = {name: text for name, text in METRICS.items() if name != "pscore_mcid"}
        if isinstance(network, Ranking):
            headings = METRICS
            if network.hierarchy.obstacle is None:
                rows = network.abilities[["treatment", "share"]].merge(rows)
                headings = {"share": lines("Share of", "ability")} | METRICS
        columns: dict[str, Any] = {"Treatment": rows["treatment"]}
        for name, heading in headings.items():
            if rows[name].notna().all():
                places = rows[name].round(10).rank(method="min", ascending=False)
                cells = [
                    f"{number(v)}\xa0({k:.0f})" for v, k in zip(rows[name], places, strict=True)
                ]
                columns[heading] = cells
        return columns
