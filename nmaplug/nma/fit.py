"""The estimates of a network, from either engine, and the native engine."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri, stdtrit

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.errors import InputError
from nmaplug.core.measures import Z95
from nmaplug.core.parts import Part, digest
from nmaplug.core.result import Note
from nmaplug.core.tables import stacked
from nmaplug.core.trials import Trials
from nmaplug.core.versions import __version__
from nmaplug.nma import gls
from nmaplug.nma.heterogeneity import ESTIMATORS
from nmaplug.nma.methods import model_for
from nmaplug.nma.metrics import pscores
from nmaplug.nma.model import Estimates, NetworkModel

OF_NETMETABIN = {
    "mh": "the Mantel-Haenszel method",
    "nch": "the non-central hypergeometric model",
    "lrp": "its penalised logistic regression",
}


@dataclass(frozen=True)
class Heterogeneity:
    """Cochran's Q and what follows from it. With `df` 0, `tau`, `p_value` and `i2` are None.

    Attributes:
        estimator: "DL", "REML" or "ML". For a user's own fit also "preset", with a given τ, and
            "none", from a method that has neither τ nor Q.
        i2: A proportion.
    """

    estimator: str
    tau: float | None
    q: float
    df: int
    p_value: float | None
    i2: float | None

    @classmethod
    def of(cls, estimator: str, tau: float, q: float, df: int) -> "Heterogeneity":
        if df == 0:
            return cls(estimator, tau if estimator == "preset" else None, 0.0, 0, None, None)
        return cls(estimator, tau, q, df, float(chdtrc(df, q)), 1 - df / max(q, df))

    @property
    def tau2(self) -> float:
        return (self.tau or 0.0) ** 2

    def __str__(self) -> str:
        if self.estimator == "none":
            return "Heterogeneity is not assessed: the method gives neither τ nor Q."
        if self.i2 is None:
            return "Heterogeneity is not assessable: no comparison has evidence to spare."
        return (
            f"Heterogeneity: τ = {self.tau:.3g} ({ESTIMATORS.get(self.estimator, 'preset')}), "
            f"I² = {self.i2:.0%}, Q = {self.q:.1f} on {self.df} df."
        )


@dataclass(frozen=True, eq=False)
class NetworkFit(Part):
    """Common-effect and random-effects network estimates.

    Attributes:
        engine: "native" or "netmeta".
        method: "iv" or "penalised"; for a user's own fit, also one of `OF_NETMETABIN`.
        main: The model that findings come from: "random", unless a user's own fit says "common".
        interval: "wald" or "t", for the random-effects limits, whose confidence is `level`.
        predict_level: That of the prediction limits.
        dispersion: For "lrp", the factor by which the random-effects variances are inflated.
        stated_better: The direction that a user's own fit was given, if any.
        working: For the penalised method, `model, study, treatment1, treatment2, effect, se`: the
            contrasts on which least squares gives each model's estimates.
        estimates: `model, treatment1, treatment2, effect, se, lower, upper, predict_lower,
            predict_upper`, for every pair in the stated order. Prediction limits are missing for
            the common-effect model, and where heterogeneity is not assessable. "mh" and "nch"
            have no random-effects rows.
        pscores: `treatment, common, random`, if higher is better; otherwise one minus these.
    """

    engine: str
    engine_version: str
    estimates: pd.DataFrame
    pscores: pd.DataFrame
    heterogeneity: Heterogeneity
    method: str = "iv"
    main: str = "random"
    interval: str = "wald"
    level: float = 0.95
    predict_level: float = 0.95
    dispersion: float | None = None
    stated_better: str | None = None
    working: pd.DataFrame | None = None

    @cached_property
    def digest(self) -> str:
        return digest(self.estimates[["effect", "se", "lower"]].to_numpy(), self.main)

    @property
    def can_refit(self) -> bool:
        return self.method not in OF_NETMETABIN

    def require_refits(self, what: str) -> None:
        if not self.can_refit:
            raise InputError(
                f"{what} needs the network refitted, and only netmetabin() fits "
                f"{OF_NETMETABIN[self.method]}. Give nmaplug the data instead of the fit: it has "
                "a method for rare events too."
            )

    def model_of(self, trials: Trials) -> NetworkModel:
        """The model that gave these estimates, for refitting."""
        self.require_refits("This")
        if self.main == "common":
            return model_for(trials, self.method, "preset")
        if (estimator := self.heterogeneity.estimator) == "preset":
            return model_for(trials, self.method, estimator, self.heterogeneity.tau2)
        return model_for(trials, self.method, estimator)

    @property
    def name(self) -> str:
        return "random-effects" if self.main == "random" else "common-effect"

    @property
    def quantile(self) -> float:
        """The half-width of the main model's intervals, in standard errors."""
        return float(self.quantile_at(self.heterogeneity.df))

    def quantile_at(self, df: int | Ints) -> Floats:
        """With no degrees of freedom there is no t, and intervals are Wald's."""
        tail, is_t = (1 + self.level) / 2, self.interval == "t" and self.main == "random"
        return np.where(is_t & (df > 0), stdtrit(np.maximum(df, 1), tail), ndtri(tail))

    def with_intervals(self, interval: str, level: float = 0.95) -> "NetworkFit":
        """The same fit with other confidence limits."""
        if (interval, level) == (self.interval, self.level):
            return self
        other, rows = replace(self, interval=interval, level=level), self.estimates
        is_main = rows["model"] == self.main
        reach = rows["se"] * np.where(is_main, other.quantile, other.quantile_at(0))
        return replace(
            other, estimates=rows.assign(lower=rows["effect"] - reach, upper=rows["effect"] + reach)
        )

    def rank_limits(self, better: str | None) -> pd.DataFrame:
        """The `lower` and `upper` limit of the rank of each true effect, by treatment."""
        lower, upper = self.arrays().rank_limits(len(self.pscores), self.quantile, better)
        return pd.DataFrame({"lower": lower, "upper": upper}, self.pscores["treatment"])

    def rows(self, model: str | None = None) -> pd.DataFrame:
        """The "common" or the "random" estimates; by default the main ones."""
        return self._by_model[model or self.main]

    @cached_property
    def _by_model(self) -> dict[str, pd.DataFrame]:
        rows = self.estimates
        return {model: rows[rows["model"] == model] for model in ("common", "random")}

    def arrays(self, model: str | None = None) -> Estimates:
        rows = self.rows(model)
        return Estimates(rows["effect"].to_numpy(np.float64), rows["se"].to_numpy(np.float64))

    def both_ways(self, model: str | None = None) -> pd.DataFrame:
        """The estimates of every ordered pair, indexed by `treatment1` and `treatment2`."""
        rows = self.rows(model)
        both = pd.concat([rows, turned(rows, np.ones(len(rows), bool))])
        return both.set_index(["treatment1", "treatment2"])

    def against(self, reference: str, better: str | None) -> pd.DataFrame:
        """Each other treatment's estimate, most favourable first."""
        rows = self.rows()
        is_first, is_second = (
            rows[side].to_numpy() == reference for side in ("treatment1", "treatment2")
        )
        rows = turned(rows[is_first | is_second], is_first[is_first | is_second])
        effect = rows["effect"].to_numpy()
        return rows.take(np.argsort(effect if better == "lower" else -effect, kind="stable"))


def turned(rows: pd.DataFrame, which: Bools) -> pd.DataFrame:
    """Estimates with some of them read the other way round."""
    columns = {name: values.to_numpy() for name, values in rows.items()}
    opposites = {"treatment1": columns["treatment2"], "treatment2": columns["treatment1"]}
    for one, other in (("effect",) * 2, ("lower", "upper"), ("predict_lower", "predict_upper")):
        if one in columns:
            opposites |= {one: -columns[other], other: -columns[one]}
    changed = {name: np.where(which, values, columns[name]) for name, values in opposites.items()}
    return pd.DataFrame(columns | changed)


def fit_native(trials: Trials, estimator: str = "DL", method: str = "iv") -> NetworkFit:
    """Fit both models in NumPy."""
    model = model_for(trials, method, estimator)
    common, random = model.common, model.random
    heterogeneity = Heterogeneity.of(estimator, random.tau2**0.5, common.fit.q, common.problem.df)
    models = {"common": common.estimates, "random": random.estimates}
    fit = assemble(trials, "native", __version__, models, heterogeneity)
    if method == "iv":
        return fit
    working = {
        name: trials.contrasts.assign(
            effect=own.problem.contrasts.effect, se=own.problem.contrasts.se
        )
        for name, own in (("common", common), ("random", random))
    }
    return replace(fit, method=method, working=stacked(working, "model"))


class Fitted(NamedTuple):
    """A network's fit and, beside a penalised one, any fit by inverse variance."""

    fit: NetworkFit
    inverse_variance: NetworkFit | None = None

    @property
    def options(self) -> dict[str, str]:
        """The options that ask for these fits."""
        fit = self.fit
        return {
            "engine": (self.inverse_variance or fit).engine,
            "estimator": fit.heterogeneity.estimator,
            "method": fit.method,
            "interval": fit.interval,
        }


def assemble(
    trials: Trials,
    engine: str,
    version: str,
    models: dict[str, Estimates],
    heterogeneity: Heterogeneity,
    scores: dict[str, Floats] | None = None,
    notes: Iterable[Note] = (),
    predict_level: float = 0.95,
) -> NetworkFit:
    """A fit from an engine's "common" and any "random" estimates, and any P-scores of its own."""
    size = len(trials.treatments)
    scores = scores or {name: pscores(*model, size) for name, model in models.items()}
    return NetworkFit(
        engine=engine,
        engine_version=version,
        estimates=_estimate_table(trials, models, heterogeneity, predict_level),
        pscores=pd.DataFrame(
            {"treatment": trials.treatments, "common": np.nan, "random": np.nan, **scores}
        ),
        predict_level=predict_level,
        heterogeneity=heterogeneity,
        notes=tuple(notes),
        basis=trials.digest,
    )


def _estimate_table(
    trials: Trials, models: dict[str, Estimates], heterogeneity: Heterogeneity, predict_level: float
) -> pd.DataFrame:
    """Label the estimates, and add their limits."""
    effect, se = np.hstack(list(models.values()))
    model = np.repeat(list(models), len(models["common"].se))
    # Prediction limits use t on the degrees of freedom of Q, as in netmeta.
    spread = np.where(model == "random", np.sqrt(se**2 + heterogeneity.tau2), np.nan)
    reach = stdtrit(heterogeneity.df, (1 + predict_level) / 2) * spread
    first, second = np.array(trials.treatments, dtype=object)[
        np.tile(gls.pairs(len(trials.treatments)), len(models))
    ]
    return pd.DataFrame(
        {
            "model": model,
            "treatment1": first,
            "treatment2": second,
            "effect": effect,
            "se": se,
            "lower": effect - Z95 * se,
            "upper": effect + Z95 * se,
            "predict_lower": effect - reach,
            "predict_upper": effect + reach,
        }
    )
