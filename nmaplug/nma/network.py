"""A network meta-analysis of one outcome."""

from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from nmaplug.core.errors import InputError
from nmaplug.core.numbers import number
from nmaplug.core.parts import Result, Shortcut, digest
from nmaplug.core.scale import Scale
from nmaplug.core.text import aligned, paragraphs, plural
from nmaplug.core.trials import Trials
from nmaplug.nma.consistency import Consistency, assess_consistency
from nmaplug.nma.description import Description, describe
from nmaplug.nma.fit import Heterogeneity, NetworkFit
from nmaplug.nma.scores import Scores, score
from nmaplug.spec.options import NetworkSettings
from nmaplug.spec.words import how

AnySettings = TypeVar("AnySettings", bound=NetworkSettings)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network(Result):
    """The effects of treatments, the evidence behind them, and how well it agrees.

    Attributes:
        scores: None if the direction of the outcome was not given.
    """

    settings: NetworkSettings
    trials: Trials
    fit: NetworkFit
    description: Description
    consistency: Consistency
    scores: Scores | None = None

    estimates = Shortcut[pd.DataFrame]("fit")
    pscores = Shortcut[pd.DataFrame]("fit")
    heterogeneity = Shortcut[Heterogeneity]("fit")
    engine = Shortcut[str]("fit")
    engine_version = Shortcut[str]("fit")

    def bases(self) -> dict[str, str]:
        of_trials = dict.fromkeys(["fit", "description"], self.trials.digest)
        return of_trials | dict.fromkeys(["consistency", "scores"], self.estimates_digest)

    @property
    def estimates_digest(self) -> str:
        return digest(self.trials.digest, self.fit.digest)

    @property
    def reference(self) -> str:
        return self.trials.reference_named(self.settings.reference)

    @property
    def metrics(self) -> pd.DataFrame:
        return self._scores.metrics

    @property
    def effect_ranks(self) -> pd.DataFrame:
        return self._scores.effect_ranks

    @property
    def _scores(self) -> Scores:
        if self.scores is None:
            raise InputError(f"Ranking metrics need a direction, as in {how(better='higher')}.")
        return self.scores

    def __str__(self) -> str:
        return paragraphs(*self._findings(), (f"Note: {note}" for note in self.notes))

    def _findings(self) -> list[str]:
        trials, better = self.trials, self.settings.better
        opening = [
            f"{trials.source.name}: {plural(len(trials.studies), 'study')} of "
            f"{len(trials.treatments)} treatments; {trials.measure.name}"
            + (f", {better} is better." if better else "."),
            f"Network fitted by the {self.engine} engine, version {self.engine_version}.",
            str(self.heterogeneity),
            str(self.consistency),
        ]
        return ["\n".join(opening), self._effects_table()]

    def _effects_table(self) -> str:
        scale, rows = Scale.of(self.trials), self.fit.against(self.reference, self.settings.better)
        names = [*rows["treatment1"], self.reference]
        columns = {"Treatment": names, scale.heading: [*scale.intervals(rows), "reference"]}
        if self.heterogeneity.df:
            limits = map(scale.limits, rows["predict_lower"], rows["predict_upper"])
            columns["95% prediction"] = [*limits, ""]
        if self.scores:
            pscores = self.metrics.set_index("treatment")["pscore_random"]
            columns["P-score"] = list(map(number, pscores[names]))
        return f"Random-effects estimates against {self.reference}\n{aligned(columns)}"


def require_direction(better: str | None) -> None:
    if better is None:
        raise InputError(
            "Say whether higher or lower values of the outcome are better, as in "
            f"{how(better='higher')}. A wrong guess would reverse the ranks."
        )


def resolved(settings: AnySettings, trials: Trials) -> AnySettings:
    """The settings with the reference and the covariates as the data spell them."""
    return settings.replace(
        reference=trials.reference_named(settings.reference),
        covariates=tuple(dict.fromkeys(map(trials.covariate_named, settings.covariates))),
    )


def analyse_network(
    trials: Trials,
    fit: NetworkFit,
    settings: NetworkSettings,
    limits: tuple[float, float] | None = None,
) -> Network:
    """All that follows from a fit. The `limits` of a range of equivalence add a P-score."""
    used = settings.replace(engine=fit.engine, estimator=fit.heterogeneity.estimator)
    return Network(
        settings=NetworkSettings.of(resolved(used, trials).values()),
        trials=trials,
        fit=fit,
        description=describe(trials, settings.covariates),
        consistency=assess_consistency(trials, fit),
        scores=score(fit, settings, limits) if settings.better else None,
    )
