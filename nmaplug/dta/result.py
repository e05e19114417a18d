"""A whole diagnostic analysis."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.arrays import Floats
from nmaplug.core.errors import DependencyError
from nmaplug.core.parts import Result, Shortcut, digest
from nmaplug.core.text import paragraphs
from nmaplug.dta import printing
from nmaplug.dta.parts import (
    MEASURES,
    Asymmetry,
    Decisions,
    DesignTest,
    FitCheck,
    Influence,
    Observations,
    Quality,
    Refits,
    Regression,
    Sample,
    Sampling,
    Summaries,
    SummaryRoc,
    ThresholdCurves,
)
from nmaplug.spec.accuracy import AccuracySettings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AccuracyFit(Result):
    """The accuracy of tests at their thresholds. The main tables are attributes here too.

    A part that the data or the options do not call for is None.
    """

    settings: AccuracySettings
    data: AccuracyData
    observations: Observations
    sample: Sample
    summaries: Summaries
    decisions: Decisions
    refits: Refits
    check: FitCheck | None = None
    curves: ThresholdCurves | None = None
    summary_roc: SummaryRoc | None = None
    regression: Regression | None = None
    design_test: DesignTest | None = None
    influence: Influence | None = None
    asymmetry: Asymmetry | None = None
    quality: Quality | None = None

    sampling = Shortcut[Sampling]("sample")
    converged = Shortcut[bool]("sample")
    draws = Shortcut[Floats]("sample")
    tests = Shortcut[pd.DataFrame]("observations")
    observed = Shortcut[pd.DataFrame]("observations")
    links = Shortcut[pd.DataFrame]("observations")
    diagnostics = Shortcut[pd.DataFrame]("sample")
    accuracy = Shortcut[pd.DataFrame]("summaries")
    predictions = Shortcut[pd.DataFrame]("summaries")
    regions = Shortcut[pd.DataFrame]("summaries")
    ranks = Shortcut[pd.DataFrame]("summaries")
    differences = Shortcut[pd.DataFrame]("summaries")
    indices = Shortcut[pd.DataFrame]("summaries")
    variance = Shortcut[pd.DataFrame]("summaries")
    heterogeneity = Shortcut[pd.DataFrame | None]("summaries")
    relative = Shortcut[pd.DataFrame | None]("summaries")
    per_1000 = Shortcut[pd.DataFrame]("decisions")
    net_benefit = Shortcut[pd.DataFrame]("decisions")
    fits = Shortcut[pd.DataFrame]("refits")
    companions = Shortcut[pd.DataFrame]("refits")

    def bases(self) -> dict[str, str]:
        of_data = ["observations", "sample", "asymmetry", "quality", "regression", "design_test"]
        of_draws = [
            "summaries",
            "decisions",
            "refits",
            "check",
            "curves",
            "summary_roc",
            "influence",
        ]
        return dict.fromkeys(of_data, self.data.digest) | dict.fromkeys(
            of_draws, digest(self.draws)
        )

    @property
    def featured(self) -> list[str]:
        """The labels that are compared, and whose draws are kept: along a curve, only a few."""
        return list(self.ranks["label"].unique())

    @property
    def studies_behind(self) -> "pd.Series[int]":
        """For each row of `tests`. A curve draws on all the studies of its test."""
        names = self.tests["test"]
        curved = set(self.curves.best_thresholds["test"]) if self.curves else set()
        of_test = names.map(self.observed.groupby("test")["study"].nunique())
        return self.tests["studies"].mask(names.isin(curved), of_test)

    @property
    def posterior(self) -> dict[str, Floats]:
        """The draws of each parameter, with shape (chains, draws)."""
        names = self.diagnostics["parameter"]
        return {name: self.draws[:, :, i] for i, name in enumerate(names)}

    def to_arviz(self) -> Any:
        """The draws as an `xarray.DataTree`, which ArviZ's functions take."""
        try:
            xarray = import_module("xarray")
        except ImportError as error:
            raise DependencyError("to_arviz needs ArviZ: pip install arviz") from error
        chains, draws, _ = self.draws.shape
        pooled = 2 * len(self.featured)
        variables = {
            measure: (("chain", "draw", "label"), self.draws[:, :, i:pooled:2])
            for i, measure in enumerate(MEASURES)
        }
        others = {
            name: (("chain", "draw"), self.posterior[name])
            for name in self.diagnostics["parameter"][pooled:]
        }
        coords = {"chain": range(chains), "draw": range(draws), "label": self.featured}
        posterior = xarray.Dataset(variables | others, coords, {"converged": int(self.converged)})
        return xarray.DataTree.from_dict({"posterior": posterior})

    def _summary(self) -> str:
        is_shown = self.accuracy["label"].isin(self.featured)
        tests = self.tests.assign(studies=self.studies_behind)
        return paragraphs(
            printing.opening_lines(self.data, self.settings, self.sample, self.refits, self.check),
            printing.accuracy_lines(tests, self.accuracy[is_shown], self.companions),
            printing.heterogeneity_lines(self.heterogeneity),
            printing.curve_lines(self.curves, self.summary_roc),
            printing.leader_lines(self.ranks)
            if len(self.featured) > 1 and not self.is_one_curve
            else [],
            printing.population_lines(self.per_1000, self.settings),
            printing.benefit_lines(self.net_benefit),
            printing.regression_lines(self.regression),
            printing.check_lines(self.influence, self.design_test, self.asymmetry),
            printing.note_lines(self.notes),
        )

    @property
    def is_one_curve(self) -> bool:
        """Then its best threshold says more than ranks of a few thresholds would."""
        return self.curves is not None and self.tests["test"].nunique() == 1
