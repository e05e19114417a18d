"""Tables of heterogeneity, of curves, and of the parameters that RevMan asks for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nmaplug.core.numbers import brief, interval, number, span
from nmaplug.dta import AccuracyFit
from nmaplug.dta.parts import MEASURES
from nmaplug.plots.accuracy import curved_tests
from nmaplug.report.accuracy.estimates import intervals
from nmaplug.report.tables import Columns

REVMAN = {
    "logit_sensitivity": "E(logitSe)",
    "logit_specificity": "E(logitSp)",
    "variance_sensitivity": "Var(logitSe)",
    "variance_specificity": "Var(logitSp)",
    "covariance": "Cov(logits)",
    "correlation": "Corr(logits)",
    "se_logit_sensitivity": "SE(E(logitSe))",
    "se_logit_specificity": "SE(E(logitSp))",
    "covariance_of_means": "Cov(Es)",
    "hsroc_lambda": "Lambda",
    "hsroc_theta": "Theta",
    "hsroc_beta": "beta",
    "hsroc_variance_accuracy": "Var(accuracy)",
    "hsroc_variance_threshold": "Var(threshold)",
}
HETEROGENEITY = {
    "sd_sensitivity": "SD of logit sensitivity",
    "sd_specificity": "SD of logit specificity",
    "correlation": "Correlation",
}


@dataclass(frozen=True)
class Parameters:
    fit: AccuracyFit

    @cached_property
    def areas(self) -> dict[str, str]:
        """Under the summary ROC curve of each test that has one."""
        if self.fit.summary_roc is None:
            return {}
        rows = self.fit.summary_roc.parameters.query("parameter == 'auc'")
        return dict(zip(rows["test"], intervals(rows, centre="median"), strict=True))

    @cached_property
    def best_thresholds(self) -> list[dict[str, Any]]:
        rows = self.fit.curves.best_thresholds.to_dict("records") if self.fit.curves else []
        return [
            {
                "test": row["test"],
                "threshold": f"{brief(row['median'], 3)} "
                f"({span(brief(row['lower'], 3), brief(row['upper'], 3))})",
                "at_edge": row["at_edge"],
                **{measure: number(row[measure]) for measure in MEASURES},
            }
            for row in rows
        ]

    @property
    def linear_curves(self) -> list[str]:
        """The tests whose thresholds are not transformed, as one is 0 or less."""
        known = set(self.fit.diagnostics["parameter"])
        return [t for t in curved_tests(self.fit) if f"shape_sensitivity[{t}]" not in known]

    def best(self) -> Columns:
        rows = pd.DataFrame(self.best_thresholds)
        reported = self.fit.observed.groupby("test")["threshold"].agg(["min", "max"])
        ends = reported.loc[rows["test"]].to_numpy()
        return {
            "Test": rows["test"],
            "Thresholds reported": [span(brief(low, 6), brief(high, 6)) for low, high in ends],
            "Best threshold": rows["threshold"].mask(rows["at_edge"], rows["threshold"] + "‡"),
            **{measure.capitalize(): rows[measure] for measure in MEASURES},
        }

    def revman(self) -> Columns:
        """Empty if no test has them: those with a threshold curve do not."""
        tests = [test for test in self.areas if test not in curved_tests(self.fit)]
        if not (tests and self.fit.summary_roc):
            return {}
        parameters = self.fit.summary_roc.parameters.set_index("parameter")
        studies = self.fit.observed.groupby("test")["study"].nunique()

        def column(test: str) -> list[str]:
            rows = parameters[parameters["test"] == test].loc[
                list(REVMAN), ["median", "lower", "upper"]
            ]
            texts = (
                number(value, 4) + ("" if pd.isna(low) else f" ({span(number(low), number(high))})")
                for value, low, high in rows.to_numpy()
            )
            return [*texts, str(studies[test])]

        return {"RevMan parameter": [*REVMAN.values(), "Studies"]} | {t: column(t) for t in tests}

    def heterogeneity(self, table: pd.DataFrame) -> Columns:
        """One row serves for all tests if they are alike."""
        texts = [interval(*row) for row in table[["median", "lower", "upper"]].to_numpy()]
        rows = table.assign(text=texts).pivot(index="test", columns="parameter", values="text")
        if len(rows) > 1 and len(rows.drop_duplicates()) == 1:
            rows = rows[:1].set_axis(["Every test"])
        return {"Test": rows.index} | {name: rows[key] for key, name in HETEROGENEITY.items()}
