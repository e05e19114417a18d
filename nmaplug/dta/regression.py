"""Covariates on both logits: the user's, and whether a study is comparative."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.arrays import Floats
from nmaplug.core.errors import listing
from nmaplug.core.result import Note
from nmaplug.core.tables import stacked
from nmaplug.core.text import plural
from nmaplug.core.trials import alphabetical
from nmaplug.dta.design import Design
from nmaplug.dta.evidence import comparative_studies
from nmaplug.dta.parts import MEASURES, DesignTest, Regression
from nmaplug.dta.sampling import Plan, sample
from nmaplug.dta.summaries import accuracy_table, describe, heterogeneity_table
from nmaplug.nma.modifiers import Modifier, columns_at, modifiers_of, profiles_of, refusal

STUDIES_A_SLOPE = 3
FEWEST_IN_A_LEVEL = 2


class RegressionPlan:
    """A regression that the data can support. Making one is quick, and refuses any other."""

    def __init__(self, data: AccuracyData, main: Design) -> None:
        settings = main.settings
        self.modifiers, is_known = modifiers_of(
            data.covariates_by_table[list(settings.regress)], "tables"
        )
        tables, self.lacking = data.counts[is_known], alphabetical(data.counts["study"][~is_known])
        columns = np.hstack([m.columns(m.values) for m in self.modifiers])
        names = [
            f"{m.name}: {level}" if level else m.name
            for m in self.modifiers
            for level in m.levels[1:] or [""]
        ]
        self.design = replace(
            main.on(tables), covariates=pd.DataFrame(columns, tables.index, names)
        )
        for modifier in self.modifiers:
            self._require_replication(modifier)

        studies, needed = tables["study"].nunique(), STUDIES_A_SLOPE * (1 + len(names))
        if studies < needed:
            raise refusal(
                f"A regression on {listing(settings.regress)} needs at least {needed} studies, and "
                f"{studies} have a value."
            )
        group = self.design.counts[self.design.pooled_within]
        within = self.design.covariates - self.design.covariates.groupby(group).transform("mean")
        if np.linalg.matrix_rank(within.to_numpy(), tol=1e-8) < len(names):
            raise refusal(
                f"The effect of {listing(settings.regress)} cannot be told apart from those of the "
                "tests and thresholds, or of one another. It must vary among studies of the same "
                "test" + (" and threshold." if self.design.ordered_cells else ".")
            )

    def _require_replication(self, modifier: Modifier) -> None:
        tables = self.design.tables.assign(value=modifier.values)
        if self.design.axes and tables.groupby(["study", "test"])["value"].nunique().max() > 1:
            raise refusal(
                f"{modifier.name} differs between the thresholds of one study and test, which the "
                "curve model takes as one group of people."
            )
        studies = tables.groupby("value")["study"].nunique()
        if modifier.levels and (
            rare := [modifier.levels[int(k)] for k in studies.index[studies < FEWEST_IN_A_LEVEL]]
        ):
            raise refusal(
                f"Only one study has {modifier.name} = {listing(rare, 'or', 6)}. Each level needs "
                f"{FEWEST_IN_A_LEVEL}, so group the levels or leave those studies out."
            )

    def fitted(self, plan: Plan) -> Regression:
        run = sample(self.design, plan, "Regression")
        posterior, cells = run.posterior, self.design.featured
        ends = np.cumsum([modifier.width for modifier in self.modifiers])[:-1]
        slopes, tests, accuracy = [], [], {}
        for modifier, draws in zip(
            self.modifiers, np.split(posterior.covariate_slopes, ends), strict=True
        ):
            table = _slopes_table(
                "level", list(modifier.levels[1:]) or [None], draws / modifier.unit
            )
            slopes.append(table.assign(covariate=modifier.name)[["covariate", *table]])
            tests.append({"covariate": modifier.name, **_wald(draws)})
        by_name, usual = {m.name: m for m in self.modifiers}, posterior.logits(cells)
        for profile in profiles_of(self.modifiers, ()):
            shift = np.tensordot(columns_at(self.modifiers, profile), posterior.covariate_slopes, 1)
            ((name, value),) = profile.items()
            accuracy[name, by_name[name].described(value)] = accuracy_table(cells, usual + shift)
        texts = [
            "The regression leaves out the tables with a missing covariate, in "
            f"{plural(len(self.lacking), 'study')}: {listing(self.lacking, most=12)}."
        ] * bool(self.lacking)
        texts += ["The regression did not converge within the cap."] * (not run.converged)
        return Regression(
            slopes=pd.concat(slopes, ignore_index=True),
            tests=pd.DataFrame(tests),
            accuracy=stacked(accuracy, "covariate", "at"),
            heterogeneity=heterogeneity_table(posterior),
            studies=self.design.tables["study"].nunique(),
            converged=run.converged,
            notes=tuple(Note("caution", text) for text in texts),
        )


def by_kind_of_study(main: Design) -> Design | None:
    """With a shift for each test in the studies of it alone. None if no test allows one."""
    counts = main.counts
    is_alone = ~counts["study"].isin(comparative_studies(counts))
    has_both = is_alone.groupby(counts[main.pooled_within]).transform("nunique") > 1
    columns = {
        test: is_alone & (counts["test"] == test) for test in sorted(set(counts["test"][has_both]))
    }
    return replace(main, covariates=pd.DataFrame(columns, dtype=np.float64)) if columns else None


def design_test(design: Design, plan: Plan) -> DesignTest:
    run = sample(design, plan, "Comparative against other studies")
    draws = run.posterior.covariate_slopes
    test = _wald(draws[1:] - draws[0] if len(draws) > 1 else draws)
    return DesignTest(
        _slopes_table("test", list(design.covariates), draws), test["p_value"], run.converged
    )


def _slopes_table(heading: str, names: list[object], draws: Floats) -> pd.DataFrame:
    """From draws (names, 2, draws). The p-value is twice the posterior's smaller tail."""
    summary, above = describe(draws), (draws > 0).mean(axis=-1).ravel()
    return pd.DataFrame(
        {
            heading: pd.Series(names, dtype="str").repeat(len(MEASURES)).array,
            "measure": MEASURES * len(names),
            "estimate": summary["mean"],
            "se": draws.std(axis=-1).ravel(),
            "lower": summary["lower"],
            "upper": summary["upper"],
            "p_value": np.maximum(2 * np.minimum(above, 1 - above), 1 / draws.shape[-1]),
        }
    )


def _wald(draws: Floats) -> dict[str, float]:
    """That all of some slopes are zero, from their posterior mean and covariance."""
    flat = draws.reshape(-1, draws.shape[-1])
    statistic = float(flat.mean(axis=1) @ np.linalg.solve(np.cov(flat), flat.mean(axis=1)))
    return {"statistic": statistic, "df": len(flat), "p_value": float(chdtrc(len(flat), statistic))}
