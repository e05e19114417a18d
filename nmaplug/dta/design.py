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
    Model,
    PooledPrior,
    SpreadPrior,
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
    counts = np.column_stack([tp, tp + fn, tn, tn + fp]).reshape(-1, 2, 2)
    cell = np.array(design.counts["cell"], np.uint32)
    tables = Tables(cell, counts, surrogate=np.zeros_like(counts), exact=True)
    heterogeneity, table_kinds = heterogeneity_prior(design, prior.sd_max)
    forest = build_forest(design.counts, table_kinds[tables.cell])
    return Model(forest, tables, pooled_prior(design, prior), heterogeneity)


def build_forest(counts: pd.DataFrame, table_kinds: Ints) -> Forest:
    """Studies have the covariance of kind 0, and study-tests that of kind 1."""
    study, test = (pd.factorize(counts[column])[0] for column in ("study", "test"))
    opens_group = np.append(True, (np.diff(study) != 0) | (np.diff(test) != 0))
    group, group_study = np.cumsum(opens_group) - 1, study[opens_group]
    groups, studies = len(group_study), study[-1] + 1
    starts = np.cumsum([0, len(counts), groups, studies, 1])
    arrays = (
        starts,
        np.concatenate([starts[1] + group, starts[2] + group_study, np.full(studies, starts[3])]),
        np.concatenate([study, group_study, np.arange(studies)]),
        np.concatenate([table_kinds, np.ones(groups), np.zeros(studies)]),
    )
    return Forest(*(array.astype(np.uint32) for array in arrays))


def pooled_prior(design: Design, prior: FixedPrior) -> PooledPrior:
    order = [
        pair
        for rising in rising_logits(design)
        for pair in zip(rising[1:], rising[:-1], strict=True)
    ]
    events = bounding_events(design)
    return PooledPrior(
        mean=prior.logit_mean,
        precision=1 / np.where(events == 0, prior.open_sd, prior.logit_sd) ** 2,
        order=np.array(order, np.uint32).reshape(-1, 2),
        sparse=events <= SPARSE_EVENTS,
    )


def rising_logits(design: Design) -> list[Ints]:
    """The positions of each run of pooled logits that the constraint puts in rising order."""
    return [run for cells in design.ladders.values() for run in (2 * cells, 2 * cells[::-1] + 1)]


def bounding_events(design: Design) -> Floats:
    """For each pooled logit, the fewer of the right and the wrong results that bound it."""
    totals = design.counts.groupby("cell")[["tp", "tn", "fn", "fp"]].sum().to_numpy(np.float64)
    right, wrong = totals[:, :2].flatten(), totals[:, 2:].flatten()
    for rising in rising_logits(design):
        # A logit is held up by the events below it, and held down by the errors above it.
        right[rising] = np.cumsum(right[rising])
        wrong[rising[::-1]] = np.cumsum(wrong[rising[::-1]])
    fewer: Floats = np.minimum(right, wrong)
    return fewer


def heterogeneity_prior(design: Design, sd_max: float) -> tuple[SpreadPrior, Ints]:
    """Also returns the kind of covariance that the tables of each cell have."""
    components = design.components
    by_cell = [design.table_components(test) for test in design.cells["test"]]
    table_kinds, kind_of_cell = np.unique(by_cell, axis=0, return_inverse=True)

    moves = [(i, i, LEVELS[component.level]) for i, component in enumerate(components)]
    moves += [(2, 0, STUDY_TESTS), (3, 1, STUDY_TESTS)]
    if design.variant != "sd-by-test":
        moves += [(4, 2, TABLES), (5, 3, TABLES)]
    prior = SpreadPrior(
        bound=np.array([np.pi if c.measure == "correlation" else sd_max for c in components]),
        kinds=np.vstack([[0, 1, -1], [2, 3, -1], table_kinds]),
        moves=np.array(moves * 2),
    )
    return prior, 2 + kind_of_cell
