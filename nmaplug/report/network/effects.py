"""Tables of the network estimates, and of how well their sources agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nmaplug.core.numbers import count, number, p_value, percent
from nmaplug.core.scale import Scale
from nmaplug.core.text import in_blocks
from nmaplug.nma.network import Network
from nmaplug.nma.verdicts import NetworkVerdicts
from nmaplug.plots.fonts import text_width
from nmaplug.plots.style import WIDTH
from nmaplug.ranking.result import Ranking
from nmaplug.report.network.evidence import MOST_COMPARISONS, versus
from nmaplug.report.tables import FONT_SIZE, LONGEST_WORD, PADDING, Columns
from nmaplug.report.text import Markdown, bold, lines

WHOLE_LEAGUE = 24
"""The league table of a larger network holds only its `SHORT_LEAGUE` best treatments."""
SHORT_LEAGUE = 12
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

    @property
    def league_order(self) -> list[str]:
        """Best first: by ability, else by P-score. With no direction, as they were stated."""
        network, order = self.network, list(self.network.trials.treatments)
        if isinstance(network, Ranking) and not network.hierarchy.obstacle:
            order = list(network.abilities["treatment"])
        elif network.scores:
            order = list(network.metrics["treatment"])
        return order if len(order) <= WHOLE_LEAGUE else order[:SHORT_LEAGUE]

    def league(self) -> list[Columns]:
        """Rows versus columns, in blocks that are narrow enough for no number to be broken."""
        order = self.league_order
        rows = self._estimates.loc[(order, order), :]
        written = map(self._cell, rows["effect"], rows["lower"], rows["upper"])
        cells = dict(zip(rows.index, written, strict=True))
        labels = headings = order
        if self.league_is_numbered:
            headings = [f"[{k}]" for k in range(1, len(order) + 1)]
            labels = [f"{key}\xa0{name}" for key, name in zip(headings, order, strict=True)]
        limits = [f"({text})" for text in map(self.scale.limits, rows["lower"], rows["upper"])]
        words = [word for heading in headings for word in heading.split()]
        column = max(text_width(text, FONT_SIZE, bold=True) for text in limits + words) + PADDING
        first = min(2.0, max(text_width(label, FONT_SIZE) for label in labels)) + PADDING
        return [
            {"": labels}
            | {headings[k]: [cells.get((row, order[k]), "") for row in order] for k in block}
            for block in in_blocks(range(len(order)), max(1, int((WIDTH - first) / column)))
        ]

    @property
    def league_is_numbered(self) -> bool:
        """Whether the names are too long to head the columns."""
        return max(text_width(name, FONT_SIZE) for name in self.league_order) > LONGEST_WORD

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

    @property
    def listed_splits(self) -> pd.DataFrame:
        rows = self.splits
        return rows if len(rows) <= MOST_COMPARISONS else rows.nsmallest(40, "p_value")

    def split_table(self) -> Columns:
        rows = self.listed_splits
        columns: dict[str, Any] = {
            "Comparison": versus(rows),
            "Studies": map(count, rows["studies"]),
            "Direct share": map(percent, rows["direct_share"]),
        }
        for source in ("direct", "indirect", "network"):
            columns[source.capitalize()] = self.scale.intervals(rows, source)
        tests = zip(map(p_value, rows["p_value"]), rows["conflict"], strict=True)
        return columns | {"p": [bold(p) if conflict else p for p, conflict in tests]}

    @property
    def lost_with_t(self) -> list[str]:
        """The differences that are significant by Wald's intervals, but not by those from t."""
        assert self.network.t_intervals
        rows = self.network.t_intervals.estimates
        return versus(rows[rows["conclusion_changes"]])

    def metrics(self) -> Columns:
        """Each value with its rank in brackets; first places in bold."""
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
                columns[heading] = [bold(c) if c.endswith("(1)") else c for c in cells]
        return columns

    def _cell(self, effect: float, lower: float, upper: float) -> Markdown:
        parts = self.scale.value(effect), f"({self.scale.limits(lower, upper)})"
        return lines(*(map(bold, parts) if lower > 0 or upper < 0 else parts))
