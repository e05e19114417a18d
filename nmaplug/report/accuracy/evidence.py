"""Tables and facts about the studies."""

import re
from dataclasses import dataclass

import pandas as pd

from nmaplug.core.numbers import MISSING, brief, count, interval, span
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.quality import ASPECTS, DOMAINS
from nmaplug.plots.accuracy import curved_tests, names_of_tests
from nmaplug.plots.paired_forest import COUNTS, forest_cells
from nmaplug.plots.quadas_lights import light_rows
from nmaplug.readers.names import name_key
from nmaplug.report.tables import Columns

_ASPECT, _DOMAIN = ("|".join(patterns.values()) for patterns in (ASPECTS, DOMAINS))
QUADAS_COLUMN = re.compile(f"(quadas2?)?(({_ASPECT})({_DOMAIN})|({_DOMAIN})({_ASPECT}))")
WORDS = {"<": "below", "<=": "at or below", ">": "above", ">=": "at or above"}


def _range_of(thresholds: "pd.Series[float]") -> str:
    if thresholds.isna().all():
        return MISSING
    low, high = brief(thresholds.min(), 6), brief(thresholds.max(), 6)
    return low if low == high else span(low, high)


@dataclass(frozen=True)
class StudyTables:
    fit: AccuracyFit

    @property
    def tests(self) -> list[str]:
        return names_of_tests(self.fit)

    @property
    def studies(self) -> int:
        return self.fit.observed["study"].nunique()

    @property
    def comparative_studies(self) -> int:
        return int((self.fit.observed.groupby("study")["test"].nunique() > 1).sum())

    @property
    def has_ladders(self) -> bool:
        """Whether some test has several thresholds."""
        return len(self.fit.tests) > len(self.tests)

    @property
    def curved(self) -> list[str]:
        return curved_tests(self.fit)

    @property
    def thresholds(self) -> "pd.Series[int]":
        """How many the studies report, by test."""
        return self.fit.observed.groupby("test")["threshold"].nunique()

    @property
    def pooled_over_thresholds(self) -> list[str]:
        rows = self.fit.observed
        return list(
            rows["test"][rows.groupby("label")["threshold"].transform("nunique") > 1].unique()
        )

    @property
    def tables_in_forest(self) -> int:
        return int(forest_cells(self.fit)["studies"].sum())

    @property
    def rows_of_judgements(self) -> int:
        return len(light_rows(self.fit))

    @property
    def high_risk_studies(self) -> int:
        """Those with a high risk of bias in some domain, of those that were judged."""
        return self._risks.query("judgement == 'high'")["study"].nunique()

    @property
    def judged_studies(self) -> int:
        return self._risks["study"].nunique() if self.fit.quality else 0

    @property
    def _risks(self) -> pd.DataFrame:
        assert self.fit.quality
        return self.fit.quality.judgements.query("aspect == 'risk of bias'").dropna(
            subset="judgement"
        )

    @property
    def people(self) -> pd.DataFrame:
        """By study, the largest groups in any of its tables."""
        rows = self.fit.observed
        groups = {"cases": rows["tp"] + rows["fn"], "others": rows["tn"] + rows["fp"]}
        return pd.DataFrame(groups).groupby(rows["study"]).max()

    @property
    def directions(self) -> dict[str, list[str]]:
        """The tests that are positive in each direction."""
        signs = self.fit.settings.signs
        tests = {words: [t for t in signs if signs[t] == sign] for sign, words in WORDS.items()}
        return {words: names for words, names in tests.items() if names}

    def by_test(self) -> Columns:
        headings = {
            "studies": "Studies",
            "comparative_studies": "Comparative studies",
            "with_condition": "With the condition",
            "without_condition": "Without the condition",
        }
        if len(self.tests) == 1:
            del headings["comparative_studies"]
        tests = self._by_curve() if self.curved else self.fit.tests
        return {"Test": tests["label"]} | {h: tests[c].map(count) for c, h in headings.items()}

    def _by_curve(self) -> pd.DataFrame:
        """As `fit.tests`, with a row for each test and the largest groups of each study."""
        rows = self.fit.observed
        rows = rows.assign(
            with_condition=rows["tp"] + rows["fn"], without_condition=rows["tn"] + rows["fp"]
        )
        rows["comparative_studies"] = rows.groupby("study")["test"].transform("nunique") > 1
        columns = ["studies", "comparative_studies", "with_condition", "without_condition"]
        by_study = rows.assign(studies=1).groupby(["test", "study"])[columns].max()
        return by_study.groupby("test").sum().rename_axis("label").reset_index()

    def by_study(self) -> Columns:
        people = self.people.sort_index(key=lambda studies: studies.str.casefold())
        rows = self.fit.observed.groupby("study")
        tests = rows["test"].unique().map(", ".join)[people.index]
        has_ranges = len(self.tests) == 1 and self.thresholds.max() > 1
        ranges = rows["threshold"].agg(_range_of)
        return {
            "Study": people.index,
            **({"Tests": tests} if len(self.tests) > 1 else {}),
            **({"Thresholds": ranges[people.index]} if has_ranges else {}),
            "2×2 tables": rows.size()[people.index].map(count),
            "With the condition": people["cases"].map(count),
            "Without the condition": people["others"].map(count),
        }

    def tables(self) -> Columns:
        rows = self.fit.observed.sort_values("study", key=lambda s: s.str.casefold(), kind="stable")
        limits = {m: rows[[m, f"{m}_lower", f"{m}_upper"]].to_numpy() for m in MEASURES}
        return {
            "Study": rows["study"],
            "Test": rows["test"],
            "Threshold": [brief(threshold, 6) for threshold in rows["threshold"]],
            **{cell.upper(): rows[cell].map(count) for cell in COUNTS},
            **{m.capitalize(): [interval(*row) for row in limits[m]] for m in MEASURES},
        }

    def judgements(self) -> Columns:
        table = light_rows(self.fit)
        return {"Study": table.index} | {
            f"{aspect.capitalize()}: {domain}": values
            for (aspect, domain), values in zip(
                table.columns.to_numpy(), table.to_numpy().T, strict=True
            )
        }

    def covariates(self) -> Columns:
        """Empty if the data have none but the QUADAS-2 judgements."""
        table = self.fit.data.covariates.set_index("study").dropna(axis=1, how="all")
        table = table.sort_index(key=lambda studies: studies.str.casefold())
        cells = {
            str(name): values.map(brief) if pd.api.types.is_float_dtype(values) else values
            for name, values in table.items()
            if not (self.fit.quality and QUADAS_COLUMN.fullmatch(name_key(str(name))))
        }
        return {"Study": table.index} | cells if cells else {}
