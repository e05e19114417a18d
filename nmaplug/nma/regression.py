"""Network meta-regression: whether effects vary with covariates, and what they are at a value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats
from nmaplug.core.errors import listing
from nmaplug.core.parts import Part
from nmaplug.core.result import Note
from nmaplug.core.text import plural
from nmaplug.core.trials import Trials
from nmaplug.nma import gls
from nmaplug.nma.fit import NetworkFit, turned
from nmaplug.nma.interactions import Interactions, design_of
from nmaplug.nma.methods import model_for
from nmaplug.nma.model import Estimates
from nmaplug.nma.modifiers import Modifier, Profile, columns_at, modifiers_of, profiles_of, refusal
from nmaplug.nma.squares import RegressionSquares
from nmaplug.spec.options import NetworkSettings

MOST_COEFFICIENTS = 1500
LINE_POINTS = 25


@dataclass(frozen=True, eq=False)
class Regression(Part):
    """A regression of the effects against the reference. What the data do not identify is missing.

    Attributes:
        slopes: `covariate, level, term, estimate, se, lower, upper, p_value`: the change in effect
            for one unit of a number, or from a category's first level to `level`. `term` is
            "common", or the treatment whose own slope it is.
        tests: `covariate, statistic, df, p_value`, for all the slopes of each covariate.
        effects: `at, treatment1, treatment2, effect, se, lower, upper, extrapolated`, for every
            pair at some values of the covariates. `extrapolated` marks a value outside the
            studies of either treatment.
        points: `covariate, study, treatment, value, level, effect, se`: each effect against the
            reference, moved to the average treatment and the other covariates' usual values.
        lines: `covariate, value, level, effect, lower, upper`: what is fitted to those points.
        held: The usual value of each covariate, at which it is held while another varies.
        tau_before: Without the covariates, in the same `studies`.
    """

    slopes: pd.DataFrame
    tests: pd.DataFrame
    effects: pd.DataFrame
    points: pd.DataFrame
    lines: pd.DataFrame
    held: tuple[str, ...]
    studies: int
    df: int
    tau_before: float
    tau_after: float

    def estimates_at(self) -> dict[str, Estimates]:
        return {
            str(at): Estimates(rows["effect"].to_numpy(), rows["se"].to_numpy())
            for at, rows in self.effects.groupby("at", sort=False)
        }

    def against(self, reference: str) -> pd.DataFrame:
        """The effects of each other treatment, as `treatment1`, against the reference."""
        rows = self.effects
        rows = rows[(rows["treatment1"] == reference) | (rows["treatment2"] == reference)]
        return turned(rows, rows["treatment1"].to_numpy() == reference)


class RegressionPlan:
    """A regression that the data can support. Making one is quick, and refuses any other."""

    def __init__(self, trials: Trials, settings: NetworkSettings) -> None:
        self.trials, self.names = trials, np.array(trials.treatments, dtype=object)
        self.reference = trials.treatments.index(trials.reference_named(settings.reference))
        names = dict.fromkeys(map(trials.covariate_named, settings.regress))
        self.modifiers, self.is_known = modifiers_of(trials.covariates[list(names)])
        self.profiles = profiles_of(self.modifiers, settings.effects_at)
        self.is_common = settings.slopes == "common"
        columns = np.hstack([m.columns(m.values) for m in self.modifiers])
        if not self.is_common and len(self.names) * (1 + columns.shape[1]) > MOST_COEFFICIENTS:
            raise refusal(f"That is over {MOST_COEFFICIENTS:,} slopes. Use one for all treatments.")
        self.design = design_of(columns, len(self.names), self.reference, self.is_common)
        self.contrasts = model_for(trials, "iv", "DL").subset(self.is_known).contrasts

        squares = RegressionSquares(self.contrasts, len(self.names), self.design)
        for modifier, weights in self._slopes():
            if not squares.is_identified(weights).any():
                others = " and the other covariates" * (len(self.modifiers) > 1)
                raise refusal(
                    f"The effect of {modifier.name} cannot be told apart from those of the "
                    f"treatments{others}. It must vary among studies that make the same "
                    f"comparison with {self.names[self.reference]}, directly or around a loop."
                )

    def _slopes(self) -> Iterator[tuple[Modifier, Floats]]:
        """Each covariate, with the weights (slopes, P) that pick its slopes."""
        picks = np.eye(self.design.coding.shape[1])[len(self.names) - 1 :]
        each = len(picks) // sum(modifier.width for modifier in self.modifiers)
        ends = np.cumsum([each * modifier.width for modifier in self.modifiers])
        return zip(self.modifiers, np.split(picks, ends[:-1]), strict=True)

    def fitted(self, fit: NetworkFit) -> Regression:
        model = fit.model_of(self.trials).subset(self.is_known)
        found = Interactions(model, self.design, fit)
        bare = design_of(self.design.features[:, :0], model.size, self.reference, True)
        slopes = pd.concat(
            [self._slope_rows(found, *own) for own in self._slopes()], ignore_index=True
        )
        tests = [{"covariate": m.name} | found.test(weights) for m, weights in self._slopes()]
        effects = pd.concat([self._effects(found, p) for p in self.profiles], ignore_index=True)
        points, lines = zip(*(self._bubbles(found, m) for m in self.modifiers), strict=True)
        return Regression(
            slopes=slopes,
            tests=pd.DataFrame(tests),
            effects=effects.drop_duplicates(["at", "treatment1", "treatment2"], ignore_index=True),
            points=pd.concat(points, ignore_index=True),
            lines=pd.concat(lines, ignore_index=True),
            held=tuple(m.described(m.usual) for m in self.modifiers),
            studies=int(self.is_known.sum()),
            df=found.squares.df,
            tau_before=model.solve(random=True, design=bare).tau2 ** 0.5,
            tau_after=found.solution.tau2**0.5,
            notes=tuple(Note("caution", text) for text in self._cautions(slopes, found.squares.df)),
        )

    def _slope_rows(self, found: Interactions, modifier: Modifier, weights: Floats) -> pd.DataFrame:
        terms = ["common"] if self.is_common else list(np.delete(self.names, self.reference))
        levels = [level for level in modifier.levels[1:] or [None] for _ in terms]
        labels = {"level": pd.Series(levels, dtype="str"), "term": terms * modifier.width}
        numbers = found.estimates(weights, modifier.unit)
        return pd.DataFrame({"covariate": modifier.name, **labels, **numbers})

    @cached_property
    def _holds(self) -> Bools:
        """Whether each study holds each treatment."""
        holds, coded = np.zeros((self.is_known.sum(), len(self.names)), bool), self.contrasts
        holds[coded.study, coded.first] = holds[coded.study, coded.second] = True
        return holds

    def _effects(self, found: Interactions, profile: Profile) -> pd.DataFrame:
        weights = found.effects_at(columns_at(self.modifiers, profile))
        values, covariance, is_identified = found.joint(weights)
        first, second = gls.pairs(len(self.names))
        effect, se = np.where(
            is_identified[first] & is_identified[second],
            [gls.differences(values), np.sqrt(np.abs(gls.pair_variances(covariance)))],
            np.nan,
        )
        named = [m for m in self.modifiers if m.name in profile]
        outside = np.any(
            [m.is_outside(profile.get(m.name, m.usual), self._holds) for m in self.modifiers],
            axis=0,
        )
        return pd.DataFrame(
            {
                "at": "; ".join(m.described(profile[m.name]) for m in named),
                "treatment1": self.names[first],
                "treatment2": self.names[second],
                "effect": effect,
                "se": se,
                "lower": effect - found.quantile * se,
                "upper": effect + found.quantile * se,
                "extrapolated": outside[first] | outside[second],
            }
        )

    def _bubbles(
        self, found: Interactions, modifier: Modifier
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Residuals, added to the fit for the average of the treatments that meet the reference."""
        problem, _, fit = found.solution
        residual = np.empty_like(problem.contrasts.effect)
        for block, own in zip(problem.blocks, fit.residuals, strict=True):
            residual[block.rows] = own
        study, first, second, _, se = problem.contrasts
        rows = np.flatnonzero((first == self.reference) | (second == self.reference))
        treatment = first[rows] + second[rows] - self.reference

        grid = np.linspace(modifier.values.min(), modifier.values.max(), LINE_POINTS)
        grid = modifier.typical_values if modifier.levels else grid
        weights = np.array(
            [found.effects_at(columns_at(self.modifiers, {modifier.name: x})) for x in grid]
        )
        shares = np.bincount(treatment, minlength=len(self.names))
        is_identified = found.squares.is_identified(weights).all(axis=0)
        shares = shares * is_identified if shares[is_identified].any() else shares
        line = found.estimates(shares @ weights / max(shares.sum(), 1))

        def placed(values: Floats) -> dict[str, object]:
            levels = [modifier.levels[int(x)] if modifier.levels else None for x in values]
            return {"value": values, "level": pd.Series(levels, dtype="str")}

        values = modifier.values[study[rows]]
        on_line = np.interp(values, grid, line["estimate"])
        studies = np.array(self.trials.studies, dtype=object)[self.is_known]
        points = {
            "study": studies[study[rows]],
            "treatment": self.names[treatment],
            **placed(values),
        }
        points["effect"] = (
            on_line + np.where(second[rows] == self.reference, 1, -1) * residual[rows]
        )
        fitted = {"effect": line["estimate"], "lower": line["lower"], "upper": line["upper"]}
        return (
            pd.DataFrame({"covariate": modifier.name, **points, "se": se[rows]}),
            pd.DataFrame({"covariate": modifier.name, **placed(grid), **fitted}),
        )

    def _cautions(self, slopes: pd.DataFrame, df: int) -> Iterator[str]:
        if lacking := list(compress(self.trials.studies, ~self.is_known)):
            yield (
                f"The regression leaves out {plural(len(lacking), 'study')} with a missing "
                f"covariate: {listing(lacking, most=12)}."
            )
        for name, rows in slopes[slopes["estimate"].isna()].groupby("covariate", sort=False):
            terms = dict.fromkeys(rows["level" if self.is_common else "term"])
            yield f"The data do not identify the slope on {name} for {listing(terms, 'or', 12)}."
        if df == 0:
            yield "The regression leaves no degrees of freedom, so its τ is taken as 0."
