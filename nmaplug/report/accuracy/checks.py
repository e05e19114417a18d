"""Tables and facts about variance components, companion fits and convergence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nmaplug.core.numbers import count, number, p_value, ratio_interval, span
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.verdicts import NOTABLE_SHIFT, AccuracyVerdicts
from nmaplug.plots.accuracy import cells_of, parameter_names, proportions, shown_names
from nmaplug.report.accuracy.estimates import intervals, of_measure
from nmaplug.report.tables import Columns
from nmaplug.report.text import lines

NAMES = {
    "main": "Main analysis",
    "constrained": "Thresholds kept in order",
    "unconstrained": "Thresholds not kept in order",
    "common": "Common SDs and correlation",
    "rho-by-test": "A correlation for each test",
    "sd-by-test": "SDs for each test",
    "comparative": "Comparative studies alone",
    "weak-prior": "Default priors",
    "published-prior": "Published model",
    "wider-prior": "Wider priors",
    "wider-bound": "Wider bound on the SDs",
}
UNCONVERGED = " (not converged)"
PRIOR_ANALYSES = ("weak-prior", "published-prior", "wider-prior", "wider-bound")


def _odds_ratios(slopes: pd.DataFrame) -> dict[str, list[str]]:
    columns = ["estimate", "lower", "upper"]
    ratios = {m: np.exp(of_measure(slopes, m)[columns].to_numpy().clip(max=600)) for m in MEASURES}
    return {f"Odds ratio, {m}": [ratio_interval(*row) for row in ratios[m]] for m in MEASURES}


@dataclass(frozen=True)
class Checks:
    fit: AccuracyFit

    @property
    def fits(self) -> dict[str, Any]:
        """Each row of `fit.fits`, by the name of its analysis."""
        return {str(row.analysis): row for row in self.fit.fits.itertuples()}

    @property
    def other_constraint(self) -> str | None:
        return next((name for name in ("constrained", "unconstrained") if name in self.fits), None)

    @property
    def other_priors(self) -> dict[str, str]:
        return {name: NAMES[name] for name in PRIOR_ANALYSES if name in self.fits}

    def largest_shift(self, *analyses: str) -> dict[str, Any]:
        """The estimate that these companions move furthest."""
        return self._furthest(self.fit.companions[self.fit.companions["analysis"].isin(analyses)])

    @property
    def largest_influence(self) -> dict[str, Any] | None:
        """The estimate that leaving out one study moves furthest."""
        if self.fit.influence is None or self.fit.influence.leave_one_out.empty:
            return None
        return self._furthest(self.fit.influence.leave_one_out.assign(converged=True))

    @cached_property
    def shifts(self) -> dict[str, dict[str, Any]]:
        """The estimate that moves furthest in each further analysis, by its name in words."""
        left_out = (
            {"Leaving out one study": self.largest_influence} if self.largest_influence else {}
        )
        return left_out | {
            NAMES[name]: self.largest_shift(name)
            for name in self.fit.companions["analysis"].unique()
        }

    @property
    def largest_of_all(self) -> dict[str, Any]:
        return max(self.shifts.values(), key=lambda shift: shift["change"])

    def robustness(self) -> Columns:
        shifts = self.shifts.values()
        return {
            "Analysis": [
                name + UNCONVERGED * (not s["converged"]) for name, s in self.shifts.items()
            ],
            "Largest change": [number(s["change"]) if s["matters"] else "<0.01" for s in shifts],
            "Estimate that moves most": [
                f"{s['measure'].capitalize()} of {s['label']}, from {span(s['before'], s['after'])}"
                + f", without {s['study']}" * bool(s["study"])
                if s["matters"]
                else None
                for s in shifts
            ],
        }

    def _furthest(self, rows: pd.DataFrame) -> dict[str, Any]:
        worst = rows.iloc[int(rows["shift"].abs().argmax())]
        change = abs(worst["shift"])
        matters = change >= 0.01
        return {
            "size": f"up to {number(change)}" if matters else "less than 0.01",
            "change": change,
            "matters": matters,
            "is_notable": change > NOTABLE_SHIFT,
            "label": shown_names(self.fit)[worst["label"]],
            "study": worst.get("study"),
            "measure": worst["measure"],
            "before": number(worst["mean"] - worst["shift"], 3),
            "after": number(worst["mean"], 3),
            "converged": bool(rows["converged"].all()),
        }

    def side_by_side(self) -> Columns:
        return self.beside({name: NAMES[name] for name in self.fits}, *MEASURES)

    def beside(self, headings: Mapping[str, str], *measures: str) -> Columns:
        """Pooled accuracy in the analyses that `headings` names; "main" is the main fit."""
        rows = pd.concat([self.fit.accuracy.assign(analysis="main"), self.fit.companions])
        cells = cells_of(self.fit).query("featured")
        labels = cells["label"]
        columns: dict[str, Any] = {"Test": cells["name"]}
        for measure in measures:
            for analysis, heading in headings.items():
                own = of_measure(rows[rows["analysis"] == analysis], measure)
                above = [f"{measure.capitalize()},"] if len(measures) > 1 else []
                mark = "" if self.fits[analysis].converged else UNCONVERGED
                title = lines(*above, heading + mark)
                columns[title] = proportions(own.set_index("label").reindex(labels))
        return columns

    @property
    def models(self) -> pd.DataFrame:
        return AccuracyVerdicts(self.fit).models

    @property
    def dic_gain(self) -> float:
        return AccuracyVerdicts(self.fit).dic_gain

    def dic(self) -> Columns:
        models = self.models.round({"dic": 1})
        marks = [" (main)" if name == "main" else "" for name in models["analysis"]]
        failed = models["converged"].map({True: "", False: UNCONVERGED})
        return {
            "Variant": models["variant"].map(NAMES) + marks + failed,
            "Thresholds kept in order": models["constrained"].map({True: "Yes", False: "No"}),
            "Mean deviance": [number(value, 1) for value in models["deviance"]],
            "pD": [number(value, 1) for value in models["pd"]],
            "DIC": [number(value, 1) for value in models["dic"]],
            "Against main": [number(value, 1) for value in models["dic"] - models["dic"].iloc[0]],
        }

    def variance(self) -> Columns:
        rows = self.fit.variance
        names = dict(zip(self.fit.diagnostics["parameter"], parameter_names(self.fit), strict=True))
        return {
            "Component": rows["parameter"].map(names),
            "Mean (95% CrI)": intervals(rows),
            "Posterior SD": rows["sd"].map(number),
            "Identified by the design": rows["identified"].map({True: "Yes", False: "No"}),
        }

    def misfits(self) -> Columns:
        assert self.fit.check
        rows = self.fit.check.tests.query("misfit")
        patterns = {"level": "To one side", "trend": "A trend along the thresholds"}
        return {
            "Test": rows["test"],
            "Measure": rows["measure"].str.capitalize(),
            "Residuals": rows["pattern"].map(patterns),
            "Size": rows["size"].map(number),
            "p": rows["p_value"].map(p_value),
        }

    def slopes(self) -> Columns:
        assert self.fit.regression
        rows = self.fit.regression.slopes
        first = of_measure(rows, "sensitivity")
        tests = self.fit.regression.tests.set_index("covariate")["p_value"].map(p_value)
        return {
            "Covariate": first["covariate"],
            "Change": first["level"].fillna("One unit more"),
            **_odds_ratios(rows),
            "p, both together": first["covariate"]
            .map(tests)
            .mask(first["covariate"].duplicated(), ""),
        }

    def design_shifts(self) -> Columns:
        assert self.fit.design_test
        rows = self.fit.design_test.shifts
        return {"Test": of_measure(rows, "sensitivity")["test"], **_odds_ratios(rows)}

    def convergence(self) -> Columns:
        fits = self.fit.fits
        return {
            "Fit": fits["analysis"].map(NAMES),
            "Iterations a chain": fits["iterations"].map(count),
            "Largest R-hat": [number(value, 3) for value in fits["rhat"]],
            "Smallest ESS": [number(value, 0) for value in fits["ess"]],
            "Converged": fits["converged"].map({True: "Yes", False: "No"}),
        }

    def diagnostics(self) -> pd.DataFrame:
        rows = self.fit.diagnostics.assign(name=parameter_names(self.fit))
        return pd.DataFrame(
            {
                "Parameter": rows["name"],
                "R-hat": [number(value, 3) for value in rows["rhat"]],
                "Bulk ESS": [number(value, 0) for value in rows["ess_bulk"]],
                "Tail ESS": [number(value, 0) for value in rows["ess_tail"]],
            }
        )
