"""Checked 2×2 tables from studies of diagnostic accuracy."""

from dataclasses import dataclass

import pandas as pd

from nmaplug.core.parts import digest
from nmaplug.core.result import Note, Source, Summarised
from nmaplug.core.text import plural


@dataclass(frozen=True, eq=False, repr=False)
class AccuracyData(Summarised):
    """Studies as `read_accuracy` returns them. No table depends on the row order of the input.

    Attributes:
        counts: `study, test, threshold, tp, fp, fn, tn`, sorted by the first three. `threshold`
            is a float, and is missing throughout for a test that has none.
        signs: For each test whose labels said so, what counts as positive: <, <=, > or >=.
        covariates: `study`, then one column a covariate; one row a study.
        table_covariates: Those that differ within a study, with a row for each of the `counts`.
    """

    counts: pd.DataFrame
    signs: dict[str, str]
    covariates: pd.DataFrame
    source: Source
    notes: tuple[Note, ...]
    table_covariates: pd.DataFrame | None = None

    @property
    def covariates_by_table(self) -> pd.DataFrame:
        """Every covariate, with a row for each of the `counts`."""
        of_studies = self.counts[["study"]].merge(self.covariates, "left", on="study")
        return pd.concat([of_studies.drop(columns="study"), self.table_covariates], axis=1)

    @property
    def digest(self) -> str:
        return digest(self.counts, sorted(self.signs.items()))

    def __str__(self) -> str:
        studies, tests = self.counts[["study", "test"]].nunique()
        size = (
            f"{self.source.name}: {plural(studies, 'study')}, "
            f"{plural(tests, 'test')}, {plural(len(self.counts), 'two-by-two table')}."
        )
        return "\n".join([size, *(f"Note: {note}" for note in self.notes)])
