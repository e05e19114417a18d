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
from nmaplug.dta.parts import MEASURES, Decisions, Observations, Refits, Sample, Sampling, Summaries
from nmaplug.spec.options import AccuracySettings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AccuracyFit(Result):
    """The accuracy of tests at their thresholds. Each table of a part is an attribute here too."""

    settings: AccuracySettings
    data: AccuracyData
    observations: Observations
    sample: Sample
    summaries: Summaries
    decisions: Decisions
    refits: Refits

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
    per_1000 = Shortcut[pd.DataFrame]("decisions")
    net_benefit = Shortcut[pd.DataFrame]("decisions")
    fits = Shortcut[pd.DataFrame]("refits")
    companions = Shortcut[pd.DataFrame]("refits")

    def bases(self) -> dict[str, str]:
        of_data = dict.fromkeys(["observations", "sample"], self.data.digest)
        return of_data | dict.fromkeys(["summaries", "decisions", "refits"], digest(self.draws))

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
        pooled = 2 * len(self.tests)
        variables = {
            measure: (("chain", "draw", "label"), self.draws[:, :, i:pooled:2])
            for i, measure in enumerate(MEASURES)
        }
        others = {
            name: (("chain", "draw"), self.posterior[name]) for name in self.variance.parameter
        }
        coords = {"chain": range(chains), "draw": range(draws), "label": list(self.tests["label"])}
        posterior = xarray.Dataset(variables | others, coords, {"converged": int(self.converged)})
        return xarray.DataTree.from_dict({"posterior": posterior})

    def __str__(self) -> str:
        return paragraphs(
            printing.opening_lines(self.data, self.settings, self.sample, self.refits),
            printing.accuracy_lines(self.tests, self.accuracy, self.companions),
            printing.leader_lines(self.ranks) if len(self.tests) > 1 else [],
            printing.benefit_lines(self.net_benefit, self.settings),
            printing.note_lines(self.notes),
        )
