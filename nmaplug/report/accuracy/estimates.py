"""Tables and facts about the main fit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nmaplug.core.numbers import (
    brief,
    chance,
    interval,
    number,
    percent,
    proportion_decimals,
    ratio_interval,
    span,
)
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.plots.accuracy import cells_of, proportions, shown_names
from nmaplug.report.tables import Columns
from nmaplug.report.text import lines

MOST_FEATURED = 10
"""The summary of findings has at most this many rows."""


RATIOS = {"lr_positive": "Positive likelihood ratio", "lr_negative": "Negative likelihood ratio"}
RESULTS = {"tp": "Cases found", "fn": "Cases missed", "fp": "False alarms", "tn": "Rightly cleared"}


def of_measure(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    return table[table["measure"] == measure]


def intervals(rows: pd.DataFrame, digits: int = 2, centre: str = "mean") -> list[str]:
    values = rows[[centre, "lower", "upper"]].to_numpy()
    return [interval(middle, lower, upper, digits) for middle, lower, upper in values]


def ratio_intervals(rows: pd.DataFrame) -> list[str]:
    return [ratio_interval(*row) for row in rows[["median", "lower", "upper"]].to_numpy()]


def prevalence(share: float) -> str:
    return f"{brief(100 * share)}%"


@dataclass(frozen=True)
class Estimates:
    fit: AccuracyFit

    @cached_property
    def names(self) -> dict[str, str]:
        """What to call each label, so that an extrapolation is marked."""
        return shown_names(self.fit)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The featured ones, by label."""
        cells = cells_of(self.fit).assign(studies=self.fit.studies_behind)
        return cells.query("featured").set_index("label", drop=False)

    def _of_cells(self, table: pd.DataFrame, measure: str) -> pd.DataFrame:
        return of_measure(table[table["label"].isin(self.fit.featured)], measure)

    @cached_property
    def featured(self) -> list[str]:
        """The labels that lead by some measure, then the most studied of each test, then of any."""
        tests = cells_of(self.fit).query("featured")
        busiest = tests.sort_values("studies", ascending=False, kind="stable")
        leaders = [self.leader(measure)["label"] for measure in ("youden", *MEASURES)]
        firsts = busiest.drop_duplicates("test")["label"]
        chosen = [*dict.fromkeys([*leaders, *firsts, *busiest["label"]])][:MOST_FEATURED]
        return [label for label in tests["label"] if label in chosen]

    @property
    def most_reported(self) -> str:
        """A featured label, which is an extrapolation only if all are."""
        cells = cells_of(self.fit).query("featured")
        return str(
            cells.sort_values(["extrapolated", "studies"], ascending=[True, False])["label"].iloc[0]
        )

    @property
    def is_abridged(self) -> bool:
        return len(self.featured) < len(self.cells)

    @property
    def prevalences(self) -> list[str]:
        return [prevalence(share) for share in self.fit.per_1000["prevalence"].unique()]

    @property
    def middle_prevalence(self) -> float:
        shares = self.fit.per_1000["prevalence"].unique()
        return float(shares[(len(shares) - 1) // 2])

    def leader(self, measure: str) -> dict[str, Any]:
        """The label that is most likely to be best, and what the first page says of it."""
        ranks = of_measure(self.fit.ranks, measure)
        best = ranks.iloc[int(ranks["p_best"].argmax())]
        own = self.fit.accuracy[self.fit.accuracy["label"] == best["label"]]
        return {
            "label": best["label"],
            "name": self.names[best["label"]],
            "probability": chance(best["p_best"]),
            "contenders": int((ranks["lower"] == 1).sum()),
            "studies": self.cells["studies"][best["label"]],
        } | dict(zip(MEASURES, proportions(own), strict=True))

    def new_study(self, measure: str) -> dict[str, str]:
        """Each label's prediction interval."""
        rows = self._of_cells(self.fit.predictions, measure)[["label", "mean", "lower", "upper"]]
        return {
            label: span(*(number(limit, proportion_decimals(mean)) for limit in limits))
            for label, mean, *limits in rows.to_numpy()
        }

    def pooled(self) -> Columns:
        return {
            "Test": self.cells["name"],
            "Studies": self.cells["studies"],
            **{m.capitalize(): proportions(self._of_cells(self.fit.accuracy, m)) for m in MEASURES},
            **{
                lines(m.capitalize(), "in a new study"): self.new_study(m).values()
                for m in MEASURES
            },
        }

    def every_threshold(self) -> Columns:
        cells = cells_of(self.fit)
        return {"Test": cells["name"], "Studies that report it": cells["studies"]} | {
            m.capitalize(): proportions(of_measure(self.fit.accuracy, m)) for m in MEASURES
        }

    def indices(self) -> Columns:
        headings = RATIOS | {"dor": "Diagnostic odds ratio"}
        columns: dict[str, Any] = {"Test": self.cells["name"]}
        for measure, heading in headings.items():
            columns[heading] = ratio_intervals(self._of_cells(self.fit.indices, measure))
        youden = self._of_cells(self.fit.indices, "youden")
        return columns | {"Youden’s index": intervals(youden, centre="median")}

    def ranks(self) -> Columns:
        columns: dict[str, Any] = {"Test": self.cells["name"]}
        names = {"sensitivity": "sensitivity", "specificity": "specificity", "youden": "sum"}
        for measure, name in names.items():
            rows = of_measure(self.fit.ranks, measure)
            columns[lines("Rank by", name)] = intervals(rows, digits=0, centre="median")
            columns[lines("Chance of best", name)] = rows["p_best"].map(chance)
        return columns

    def differences(self) -> Columns:
        columns = self._sides(self.fit.differences)
        for measure, adjective in zip(MEASURES, ("sensitive", "specific"), strict=True):
            rows = of_measure(self.fit.differences, measure)
            columns[lines(f"{measure.capitalize()},", "A minus B")] = intervals(rows)
            columns[lines("Chance that A is", f"more {adjective}")] = rows["p_higher"].map(chance)
        return columns

    def _sides(self, pairs: pd.DataFrame) -> dict[str, Any]:
        rows = of_measure(pairs, "sensitivity")
        return {"Test A": rows["label1"].map(self.names), "Test B": rows["label2"].map(self.names)}

    def relative(self) -> Columns:
        assert self.fit.relative is not None
        return self._sides(self.fit.relative) | {
            f"Relative {m}": ratio_intervals(of_measure(self.fit.relative, m)) for m in MEASURES
        }

    @cached_property
    def _in_typical_population(self) -> pd.DataFrame:
        return self.fit.per_1000[self.fit.per_1000["prevalence"] == self.middle_prevalence]

    def expected(self, label: str) -> dict[str, str]:
        """The results in 1,000 people at the middle prevalence, by the keys of `RESULTS`."""
        rows = self._in_typical_population
        means = rows[rows["label"] == label].set_index("measure")["mean"]
        return {measure: number(means[measure], 0) for measure in RESULTS}

    def findings(self) -> Columns:
        """The table of the first page."""
        cells, accuracy, counts = (
            rows[rows["label"].isin(self.featured)]
            for rows in (self.cells, self.fit.accuracy, self._in_typical_population)
        )
        texts = {m.capitalize(): proportions(of_measure(accuracy, m)) for m in MEASURES}
        texts |= {name: intervals(of_measure(counts, m), 0) for m, name in RESULTS.items()}
        return {"Test": cells["name"]} | {
            name: [lines(*text.split(" ", 1)) for text in own] for name, own in texts.items()
        }

    def meaning(self) -> Columns:
        """What a positive result says, and a negative one, at the middle prevalence."""
        columns: dict[str, Any] = {"Test": self.cells["name"]}
        headings = {"ppv": "Positive results", "npv": "Negative results"}
        for (ratio, name), (value, results) in zip(RATIOS.items(), headings.items(), strict=True):
            rows = self._of_cells(self._in_typical_population, value)[["mean", "lower", "upper"]]
            columns[lines(*name.split(" ", 1))] = ratio_intervals(
                self._of_cells(self.fit.indices, ratio)
            )
            columns[lines(results, "that are right")] = [
                f"{mean} ({span(lower, upper)})"
                for mean, lower, upper in rows.map(percent, digits=1).to_numpy()
            ]
        return columns

    def in_population(self, headings: dict[str, str], digits: int) -> Columns:
        """Columns of `per_1000`, by prevalence."""
        table = self.fit.per_1000[self.fit.per_1000["label"].isin(self.fit.featured)]
        names = of_measure(table, "tp")
        return {
            "Prevalence": names["prevalence"].map(prevalence),
            "Test": names["label"].map(self.names),
        } | {heading: intervals(of_measure(table, m), digits) for m, heading in headings.items()}

    @cached_property
    def winners(self) -> pd.DataFrame:
        return self._benefits[self._benefits["best"]]

    @cached_property
    def _benefits(self) -> pd.DataFrame:
        rows = self.fit.net_benefit
        return rows.assign(label=[self.names.get(label, label) for label in rows["label"]])

    def middle_choices(self) -> tuple[str, list[tuple[Any, list[float]]]]:
        """The middle prevalence, and each choice that is best there with its weights."""
        middle = self.middle_prevalence
        choices = self.winners[self.winners["prevalence"] == middle].groupby("label", sort=False)
        return prevalence(middle), [(own.iloc[0], list(own["miss_weight"])) for _, own in choices]

    def net_benefit(self) -> Columns:
        rest = self._benefits[~self._benefits["best"]]
        second = rest.loc[rest.groupby(["prevalence", "miss_weight"])["mean"].idxmax()]
        benefits = zip(intervals(self.winners, digits=1), self.winners["strategy"], strict=True)
        return {
            "Prevalence": self.winners["prevalence"].map(prevalence),
            "Weight": self.winners["miss_weight"].map(brief),
            "Best choice": self.winners["label"],
            # Without a test nothing is uncertain, so there is no interval.
            "Net benefit per 1,000": [b if how == "test" else b.split()[0] for b, how in benefits],
            "Chance of being best": self.winners["p_best"].map(chance),
            "Next best": second["label"],
        }
