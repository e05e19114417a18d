"""Tables and facts about the studies."""

from dataclasses import dataclass

import pandas as pd

from nmaplug.core.numbers import brief, count
from nmaplug.dta import AccuracyFit
from nmaplug.plots.accuracy import names_of_tests
from nmaplug.report.tables import Columns

COVARIATES_A_TABLE = 4
WORDS = {"<": "below", "<=": "at or below", ">": "above", ">=": "at or above"}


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
        tests = self.fit.tests
        return {"Test": tests["label"]} | {h: tests[c].map(count) for c, h in headings.items()}

    def by_study(self) -> Columns:
        people = self.people.sort_index(key=lambda studies: studies.str.casefold())
        rows = self.fit.observed.groupby("study")
        tests = rows["test"].unique().map(", ".join)[people.index]
        return {
            "Study": people.index,
            **({"Tests": tests} if len(self.tests) > 1 else {}),
            "2×2 tables": rows.size()[people.index].map(count),
            "With the condition": people["cases"].map(count),
            "Without the condition": people["others"].map(count),
        }

    def covariates(self) -> list[Columns]:
        """A few covariates to a table, so that each fits the page."""
        table = self.fit.data.covariates.set_index("study").dropna(axis=1, how="all")
        table = table.sort_index(key=lambda studies: studies.str.casefold())
        cells = {
            str(name): values.map(brief) if pd.api.types.is_float_dtype(values) else values
            for name, values in table.items()
        }
        names = list(cells)
        return [
            {"Study": table.index} | {n: cells[n] for n in names[k : k + COVARIATES_A_TABLE]}
            for k in range(0, len(names), COVARIATES_A_TABLE)
        ]
