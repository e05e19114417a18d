"""From labelled 2×2 tables to the arrays of the model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats, Ints
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.sampler.state import (
    STUDIES,
    STUDY_TESTS,
    TABLES,
    Forest,
    HeterogeneityPrior,
    Model,
    PooledPrior,
    Tables,
)

SPARSE_EVENTS = 2
LEVELS = {"study": STUDIES, "study_test": STUDY_TESTS, "table": TABLES}
PRINTED_SIGNS = {"<=": "≤", ">=": "≥"}


class FixedPrior(NamedTuple):
    """`Priors` with nothing left open.

    `open_sd` is the SD of the pooled logits that the data bound on one side only, as when no error
    was observed. A wide prior would claim certainty there, so it is the last to be raised.
    """

    logit_mean: float
    logit_sd: float
    sd_max: float
    open_sd: float


class Component(NamedTuple):
    """An SD or a correlation. `test` is empty if all tests share it."""

    level: str
    measure: str
    test: str

    @property
    def parameter(self) -> str:
        name = "rho" if self.measure == "correlation" else f"sd_{self.level}_{self.measure}"
        return f"{name}[{self.test}]" if self.test else name


@dataclass(frozen=True, eq=False)
class Design:
    """One model of one set of tables.

    Attributes:
        counts: The tables, sorted by study, test and threshold, with the number of their `cell`.
        cells: `test, threshold, label`, sorted by the first two.
        components: The SDs and correlations, in the sampler's order.
        ladders: For each test under the constraint, its cells from strict to lenient.
    """

    counts: pd.DataFrame
    cells: pd.DataFrame
    components: list[Component]
    ladders: dict[str, Ints]
    variant: str

    @property
    def parameters(self) -> list[str]:
        pooled = [f"{measure}[{label}]" for label in self.cells["label"] for measure in MEASURES]
        return pooled + [component.parameter for component in self.components]

    def table_components(self, test: str) -> list[int]:
        """The positions of the two SDs and the correlation that a test's tables have."""
        return [
            i for i, c in enumerate(self.components) if c.level == "table" and c.test in ("", test)
        ]


def label_of(test: str, threshold: float, sign: str | None) -> str:
    if np.isnan(threshold):
        return test
    return f"{test}{PRINTED_SIGNS.get(sign, sign) if sign else ' at '}{threshold:.12g}"


def build_design(
    counts: pd.DataFrame, signs: dict[str, str], variant: str, constrained: bool
) -> Design:
    keys = ["test", "threshold"]
    counts = counts.assign(cell=counts.groupby(keys, dropna=False).ngroup())
    counts = counts.sort_values(["study", "cell"], ignore_index=True)
    cells = counts.drop_duplicates("cell").sort_values("cell", ignore_index=True)[keys]
    cells["label"] = [
        label_of(t, k, signs.get(t)) for t, k in zip(cells.test, cells.threshold, strict=True)
    ]

    tests = list(cells["test"].unique())
    components = [Component(level, m, "") for level in ("study", "study_test") for m in MEASURES]
    for test in tests if variant == "sd-by-test" else [""]:
        components += [Component("table", measure, test) for measure in MEASURES]
    for test in tests if variant == "rho-by-test" else [""]:
        components.append(Component("table", "correlation", test))

    ladders = {}
    for test in tests if constrained else []:
        if len(rising := np.flatnonzero(cells["test"] == test)) > 1:
            ladders[test] = rising if signs[test].startswith("<") else rising[::-1]
    return Design(counts, cells, components, ladders, variant)


def build_model(design: Design, prior: FixedPrior) -> Model:
    tp, fp, fn, tn = (design.counts[c].to_numpy(float) for c in ("tp", "fp", "fn", "tn"))
    correct, people = np.column_stack([tp, tn]), np.column_stack([tp + fn, tn + fp])
    tables = Tables(
        cell=np.array(design.counts["cell"], np.uint32),
        counts=np.stack([correct, people], axis=-1),
        surrogate_shift=np.zeros_like(correct),
        surrogate_precision=np.zeros_like(correct),
        exact=True,
    )
    heterogeneity, covariance_of_cell = heterogeneity_prior(design, prior.sd_max)
    forest = build_forest(design.counts, covariance_of_cell[tables.cell])
    return Model(forest, tables, pooled_prior(design, prior), heterogeneity)


STUDY_COVARIANCE, STUDY_TEST_COVARIANCE, FIRST_TABLE_COVARIANCE = range(3)
"""The order of the distinct covariances of the random effects."""
NO_CORRELATION = -1


def build_forest(counts: pd.DataFrame, covariance_of_table: Ints) -> Forest:
    """Nest the tables in study-tests, and those in studies. Each array lists them in that order."""
    study, test = (pd.factorize(counts[column])[0] for column in ("study", "test"))
    opens_study_test = np.append(True, (np.diff(study) != 0) | (np.diff(test) != 0))
    study_test, study_of_study_test = np.cumsum(opens_study_test) - 1, study[opens_study_test]
    study_tests, studies = len(study_of_study_test), study.max() + 1
    level_start = np.cumsum([0, len(counts), study_tests, studies, 1])
    extra_node = level_start[STUDIES] + studies

    parent = [
        level_start[STUDY_TESTS] + study_test,
        level_start[STUDIES] + study_of_study_test,
        np.full(studies, extra_node),
    ]
    covariance_index = [
        covariance_of_table,
        np.full(study_tests, STUDY_TEST_COVARIANCE),
        np.full(studies, STUDY_COVARIANCE),
    ]
    return Forest(
        level_start=level_start.astype(np.uint32),
        parent=np.concatenate(parent).astype(np.uint32),
        study=np.concatenate([study, study_of_study_test, np.arange(studies)]).astype(np.uint32),
        covariance_index=np.concatenate(covariance_index).astype(np.uint32),
    )


def pooled_prior(design: Design, prior: FixedPrior) -> PooledPrior:
    constraints = [
        (higher, lower)
        for rising in rising_logits(design)
        for higher, lower in zip(rising[1:], rising[:-1], strict=True)
    ]
    events = bounding_events(design)
    return PooledPrior(
        mean=prior.logit_mean,
        precision=1 / np.where(events == 0, prior.open_sd, prior.logit_sd) ** 2,
        constraints=np.array(constraints, np.uint32).reshape(-1, 2),
        sparse=events <= SPARSE_EVENTS,
    )


def rising_logits(design: Design) -> list[Ints]:
    """The positions of each run of pooled logits that the constraint puts in rising order."""
    sensitivity, specificity = (
        np.arange(len(design.cells) * len(MEASURES)).reshape(-1, len(MEASURES)).T
    )
    return [
        run
        for strict_to_lenient in design.ladders.values()
        for run in (sensitivity[strict_to_lenient], specificity[strict_to_lenient[::-1]])
    ]


def bounding_events(design: Design) -> Floats:
    """For each pooled logit, the fewer of the right and the wrong results that bound it."""
    totals = design.counts.groupby("cell")[["tp", "tn", "fn", "fp"]].sum()
    right = totals[["tp", "tn"]].to_numpy(np.float64).flatten()
    wrong = totals[["fn", "fp"]].to_numpy(np.float64).flatten()
    for rising in rising_logits(design):
        # A logit is held up by the events below it, and held down by the errors above it.
        right[rising] = np.cumsum(right[rising])
        wrong[rising[::-1]] = np.cumsum(wrong[rising[::-1]])
    fewer: Floats = np.minimum(right, wrong)
    return fewer


def heterogeneity_prior(design: Design, sd_max: float) -> tuple[HeterogeneityPrior, Ints]:
    """Also returns the index of the covariance that the tables of each cell have: (cells,)."""
    components = design.components
    by_cell = [design.table_components(test) for test in design.cells["test"]]
    table_covariances, table_covariance_of_cell = np.unique(by_cell, axis=0, return_inverse=True)
    covariances = [
        [*shared_sds(design, "study"), NO_CORRELATION],
        [*shared_sds(design, "study_test"), NO_CORRELATION],
        *table_covariances,
    ]
    sens_sd, spec_sd, angle = np.transpose(covariances).copy()
    moved, partner, lowest_level = np.transpose(heterogeneity_moves(design)).copy()
    upper_bound = np.array([np.pi if c.measure == "correlation" else sd_max for c in components])
    prior = HeterogeneityPrior(upper_bound, sens_sd, spec_sd, angle, moved, partner, lowest_level)
    return prior, FIRST_TABLE_COVARIANCE + table_covariance_of_cell


def shared_sds(design: Design, level: str) -> list[int]:
    """The positions of a level's two SDs, where all tests share them."""
    return [design.components.index(Component(level, measure, "")) for measure in MEASURES]


def heterogeneity_moves(design: Design) -> list[tuple[int, int, int]]:
    """The moves of one sweep, each twice: a parameter, its partner and the lowest level changed.

    Each parameter moves alone, and each shared SD is rotated with that of the level above.
    """
    moves = [(i, i, LEVELS[component.level]) for i, component in enumerate(design.components)]
    neighbours = [("study_test", "study")]
    if design.variant != "sd-by-test":
        neighbours.append(("table", "study_test"))
    for level, above in neighbours:
        pairs = zip(shared_sds(design, level), shared_sds(design, above), strict=True)
        moves += [(sd, sd_above, LEVELS[level]) for sd, sd_above in pairs]
    return moves * 2
