"""The estimates of a network, from either engine, and the native engine."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtrit

from nmaplug.core.arrays import Bools, Floats
from nmaplug.core.measures import Z95
from nmaplug.core.parts import Part, digest
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.core.versions import __version__
from nmaplug.nma import gls
from nmaplug.nma.heterogeneity import ESTIMATORS
from nmaplug.nma.metrics import pscores
from nmaplug.nma.model import Estimates, NetworkModel


@dataclass(frozen=True)
class Heterogeneity:
    """Cochran's Q and what follows from it. With `df` 0, `tau`, `p_value` and `i2` are None.

    Attributes:
        estimator: "DL", "REML", "ML", or "preset" for a user's netmeta fit with a given τ.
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
        estimates: `model, treatment1, treatment2, effect, se, lower, upper, predict_lower,
            predict_upper`, for every pair in the stated order. Prediction limits are missing for
            the common-effect model, and where heterogeneity is not assessable.
        pscores: `treatment, common, random`, if higher is better; otherwise one minus these.
    """

    engine: str
    engine_version: str
    estimates: pd.DataFrame
    pscores: pd.DataFrame
    heterogeneity: Heterogeneity

    @cached_property
    def digest(self) -> str:
        return digest(self.estimates[["effect", "se"]].to_numpy())

    def model_of(self, trials: Trials) -> NetworkModel:
        """The model that gave these estimates, for refitting."""
        return NetworkModel.of(trials, self.heterogeneity.estimator, self.heterogeneity.tau2)

    def rows(self, model: str = "random") -> pd.DataFrame:
        """The "common" or the "random" estimates."""
        return self._by_model[model]

    @cached_property
    def _by_model(self) -> dict[str, pd.DataFrame]:
        rows = self.estimates
        return {model: rows[rows["model"] == model] for model in ("common", "random")}

    def arrays(self, model: str = "random") -> Estimates:
        rows = self.rows(model)
        return Estimates(rows["effect"].to_numpy(np.float64), rows["se"].to_numpy(np.float64))

    def both_ways(self, model: str = "random") -> pd.DataFrame:
        """The estimates of every ordered pair, indexed by `treatment1` and `treatment2`."""
        rows = self.rows(model)
        both = pd.concat([rows, _turned(rows, np.ones(len(rows), bool))])
        return both.set_index(["treatment1", "treatment2"])

    def against(self, reference: str, better: str | None) -> pd.DataFrame:
        """Each other treatment's random-effects estimate, most favourable first."""
        rows = self.rows()
        is_first, is_second = (
            rows[side].to_numpy() == reference for side in ("treatment1", "treatment2")
        )
        rows = _turned(rows[is_first | is_second], is_first[is_first | is_second])
        effect = rows["effect"].to_numpy()
        return rows.take(np.argsort(effect if better == "lower" else -effect, kind="stable"))


def _turned(rows: pd.DataFrame, which: Bools) -> pd.DataFrame:
    """The estimates with some of them read the other way round."""
    columns = {name: values.to_numpy() for name, values in rows.items()}
    opposites = {"treatment1": columns["treatment2"], "treatment2": columns["treatment1"]}
    for one, other in (("effect",) * 2, ("lower", "upper"), ("predict_lower", "predict_upper")):
        opposites |= {one: -columns[other], other: -columns[one]}
    turned = {name: np.where(which, values, columns[name]) for name, values in opposites.items()}
    return pd.DataFrame(columns | turned)


def fit_native(trials: Trials, estimator: str = "DL") -> NetworkFit:
    """Fit both models in NumPy."""
    model = NetworkModel.of(trials, estimator)
    heterogeneity = Heterogeneity.of(estimator, model.tau2**0.5, model.q(), model.df)
    models = {"common": model.estimates(0.0), "random": model.estimates()}
    return assemble(trials, "native", __version__, models, heterogeneity)


def assemble(
    trials: Trials,
    engine: str,
    version: str,
    models: dict[str, Estimates],
    heterogeneity: Heterogeneity,
    scores: dict[str, Floats] | None = None,
    notes: Iterable[Note] = (),
) -> NetworkFit:
    """A fit from an engine's "common" and "random" estimates, and any P-scores of its own."""
    size = len(trials.treatments)
    scores = scores or {name: pscores(*model, size) for name, model in models.items()}
    return NetworkFit(
        engine=engine,
        engine_version=version,
        estimates=_estimate_table(trials, models, heterogeneity),
        pscores=pd.DataFrame({"treatment": trials.treatments, **scores}),
        heterogeneity=heterogeneity,
        notes=tuple(notes),
        basis=trials.digest,
    )


def _estimate_table(
    trials: Trials, models: dict[str, Estimates], heterogeneity: Heterogeneity
) -> pd.DataFrame:
    """Label the estimates, and add their limits."""
    common, random = models["common"], models["random"]
    effect, se = np.hstack([common, random])
    # Prediction limits use t on the degrees of freedom of Q, as in netmeta.
    spread = np.append(np.full_like(common.se, np.nan), np.sqrt(random.se**2 + heterogeneity.tau2))
    reach = stdtrit(heterogeneity.df, 0.975) * spread
    first, second = np.array(trials.treatments, dtype=object)[
        np.tile(gls.pairs(len(trials.treatments)), 2)
    ]
    return pd.DataFrame(
        {
            "model": np.repeat(["common", "random"], len(common.se)),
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
