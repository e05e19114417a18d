"""One model of one set of tables: its terms, its random effects and what is reported of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats, Ints
from nmaplug.dta.axis import Axis
from nmaplug.dta.parts import MEASURES
from nmaplug.spec.accuracy import AccuracySettings

PRINTED_SIGNS = {"<=": "≤", ">=": "≥"}
KEYS = ["test", "threshold"]
LEVELS = {"study": ["study"], "study_test": ["study", "test"], "table": ["study", "cell"]}
"""The levels of random effects, with the columns that tell their nodes apart."""
MOST_PLAIN_THRESHOLDS = 3


class Hyperparameter(NamedTuple):
    """`test` is empty if all tests share it.

    Attributes:
        role: One of the `LEVELS`, for an SD or a correlation; or "spread", "slope", "sd_slope" or
            "shape".
    """

    role: str
    measure: str
    test: str = ""

    @property
    def name(self) -> str:
        if self.measure == "correlation":
            name = "rho" if self.role == "table" else f"rho_{self.role}"
        else:
            name = "_".join(filter(None, ["sd" * (self.role in LEVELS), self.role, self.measure]))
        return f"{name}[{self.test}]" if self.test else name


def label_of(test: str, threshold: float, sign: str | None) -> str:
    if np.isnan(threshold):
        return test
    return f"{test}{PRINTED_SIGNS.get(sign, sign) if sign else ' at '}{threshold:.12g}"


@dataclass(frozen=True, eq=False)
class Design:
    """A cell is a test at a threshold, as results report it.

    Attributes:
        tables: The 2×2 tables, in any order.
        settings: They must be resolved.
        covariates: Standardised columns for a regression, with the index of the `tables`.
        width: A factor on the scales of the default priors.
    """

    tables: pd.DataFrame
    settings: AccuracySettings
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    width: float = 1.0

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`test, threshold, label, featured, extrapolated`, sorted by the first two.

        Tests are compared at the `featured` cells: along a curve, a few or those asked for.
        """
        asked = [(t, c) for t, c in self.settings.thresholds_asked if t in self.axes]
        pairs = sorted({*self._keys.fillna(np.inf).itertuples(index=False), *asked})
        cells = pd.DataFrame(pairs, columns=KEYS).replace({"threshold": np.inf}, np.nan)
        rows, signs = [], self.settings.signs
        for test, threshold in cells.itertuples(index=False):
            featured, extrapolated = True, False
            if axis := self.axes.get(test):
                featured = threshold in ([c for t, c in asked if t == test] or axis.typical)
                extrapolated = not axis.span[0] <= threshold <= axis.span[1]
            rows.append((label_of(test, threshold, signs.get(test)), featured, extrapolated))
        return cells.join(pd.DataFrame(rows, columns=["label", "featured", "extrapolated"]))

    @cached_property
    def featured(self) -> pd.DataFrame:
        return self.cells[self.cells["featured"]].reset_index(drop=True)

    @cached_property
    def _keys(self) -> pd.DataFrame:
        """The cell of each table. The bivariate model pools a test's thresholds."""
        keys = self.tables[KEYS]
        if self.settings.model != "bivariate":
            return keys
        is_pooled = keys.groupby("test")["threshold"].transform("nunique") > 1
        return keys.assign(threshold=keys["threshold"].mask(is_pooled))

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The tables, with their own index and the number of their `cell`, by study and cell."""
        cell = self._keys.merge(self.cells[KEYS].reset_index(), "left", on=KEYS)["index"]
        return self.tables.assign(cell=cell.to_numpy()).sort_values(["study", "cell"])

    @cached_property
    def tests(self) -> list[str]:
        return sorted(self.tables["test"].unique())

    @cached_property
    def axes(self) -> dict[str, Axis]:
        """For each test that has a curve."""
        signs = self.settings.signs
        return {
            str(test): Axis.of(tables, signs[str(test)])
            for test, tables in (
                self.tables.groupby("test") if self.settings.model == "curve" else ()
            )
            if tables["threshold"].nunique() > 1
        }

    @cached_property
    def ordered_cells(self) -> dict[str, Ints]:
        """For each test whose thresholds have a term each, its cells from strict to lenient.

        That order is arbitrary where the direction is unknown, as it may be without constraints.
        """
        by_test = self.cells.groupby("test").indices if self.settings.model == "thresholds" else {}
        return {
            str(test): np.asarray(
                cells[:: -1 if self.settings.signs.get(str(test), "<")[0] == ">" else 1]
            )
            for test, cells in by_test.items()
            if len(cells) > 1
        }

    @cached_property
    def centred_tests(self) -> list[str]:
        """Those whose cells' terms are deviations from a term for the test as a whole."""
        return [] if self.settings.is_published_model else list(self.ordered_cells)

    @property
    def has_common_term(self) -> bool:
        """A term under all tests keeps their weak priors from adding up to a strong one."""
        return len(self.tests) > 1 and not self.settings.is_published_model

    @property
    def pooled_within(self) -> str:
        """The column of the `counts` whose tables inform one pooled estimate, or one curve."""
        return "test" if self.axes else "cell"

    @property
    def own_terms(self) -> int:
        """How many are for a cell or a curve. Centres, the common term and covariates follow."""
        return len(self.tests) if self.axes else len(self.cells)

    def terms_of(self, cells: pd.DataFrame) -> Floats:
        """The weights (cells, terms) of all terms but the covariates, in some of the `cells`."""
        test, label = (cells[[name]].to_numpy() for name in ("test", "label"))
        own = test == self.tests if self.axes else label == self.cells["label"].to_numpy()
        centres, common = (
            test == np.array(self.centred_tests, object),
            np.ones((len(cells), int(self.has_common_term))),
        )
        return np.hstack([own, centres, common], dtype=np.float64)

    @cached_property
    def levels(self) -> list[str]:
        """The levels of random effects: in the published model all, else those that differ."""
        return list(LEVELS) if self.settings.is_published_model else self.distinct_levels

    @cached_property
    def distinct_levels(self) -> list[str]:
        nodes = {level: len(self.counts.drop_duplicates(keys)) for level, keys in LEVELS.items()}
        names = list(LEVELS)[: 2 if self.axes else 3]
        return [name for k, name in enumerate(names) if k == 0 or nodes[name] > nodes[names[k - 1]]]

    @cached_property
    def hyperparameters(self) -> list[Hyperparameter]:
        variant, lowest, found = self.settings.variant, self.levels[-1], []
        for level in self.levels:
            for test in self.tests if (level, variant) == (lowest, "sd-by-test") else [""]:
                found += [Hyperparameter(level, measure, test) for measure in MEASURES]
            if level == lowest or not self.settings.is_published_model:
                tests = self.tests if (level, variant) == (lowest, "rho-by-test") else [""]
                found += [Hyperparameter(level, "correlation", test) for test in tests]
        for test in self.centred_tests:
            if len(self.ordered_cells[test]) > MOST_PLAIN_THRESHOLDS:
                found += [Hyperparameter("spread", measure, test) for measure in MEASURES]
        for test, axis in self.axes.items():
            found += [Hyperparameter("slope", measure, test) for measure in MEASURES]
            found += [
                Hyperparameter("shape", measure, test) for measure in MEASURES
            ] * axis.has_shape
        return found + [Hyperparameter("sd_slope", measure) for measure in MEASURES if self.axes]

    def on(self, tables: pd.DataFrame) -> "Design":
        """The same model of other tables, with curves reported at the same thresholds."""
        curved = self.featured[self.featured["test"].isin(self.axes)]
        at = tuple(
            f"{test}={threshold!r}" for test, threshold in curved[KEYS].itertuples(index=False)
        )
        return Design(tables, self.settings.replace(at=at))

    def position(self, role: str, measure: str = "", test: str = "") -> int | None:
        """That of a test's own hyperparameter, or else of the one that tests share, if any."""
        return self._positions.get((role, measure, test), self._positions.get((role, measure, "")))

    @cached_property
    def _positions(self) -> dict[tuple[str, str, str], int]:
        return {key: i for i, key in enumerate(self.hyperparameters)}

    @property
    def parameters(self) -> list[str]:
        """Those whose draws are kept, and must converge."""
        pooled = [f"{m}[{label}]" for label in self.featured["label"] for m in MEASURES]
        slopes = [f"{m}[{name}]" for name in self.covariates.columns for m in MEASURES]
        return pooled + [own.name for own in self.hyperparameters] + slopes
