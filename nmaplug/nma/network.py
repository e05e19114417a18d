"""A network meta-analysis of one outcome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from nmaplug.core.errors import InputError
from nmaplug.core.parts import Result, Shortcut, digest
from nmaplug.core.scale import Scale
from nmaplug.core.text import aligned, paragraphs, plural
from nmaplug.core.trials import Trials
from nmaplug.nma import printing
from nmaplug.nma.absolute import Absolute, absolute_effects, check_baselines
from nmaplug.nma.absolute_words import absolute_text
from nmaplug.nma.consistency import Consistency, assess_consistency
from nmaplug.nma.contributions import Contributions, assess_contributions
from nmaplug.nma.description import Description, describe
from nmaplug.nma.fit import Fitted, Heterogeneity, NetworkFit
from nmaplug.nma.regression import Regression, RegressionPlan
from nmaplug.nma.scores import Scores, score
from nmaplug.nma.small_studies import SmallStudies, assess_small_studies
from nmaplug.nma.t_intervals import TIntervals, t_intervals
from nmaplug.spec.options import NetworkSettings
from nmaplug.spec.words import how

AnySettings = TypeVar("AnySettings", bound=NetworkSettings)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network(Result):
    """The effects of treatments, the evidence behind them, and how well it agrees.

    Attributes:
        consistency: None if the fit cannot be refitted, as one from netmetabin cannot.
        inverse_variance: Beside a penalised fit, if the studies with a ratio form a network.
        scores: None if the direction of the outcome was not given.
        small_studies: None likewise, and if too few studies hold the reference.
        t_intervals: Only where τ is above 0 and has few degrees of freedom.
        contributions: None if the fit cannot be refitted.
        absolute: None without a baseline, or for an SMD without an SD.
    """

    settings: NetworkSettings
    trials: Trials
    fit: NetworkFit
    description: Description
    consistency: Consistency | None = None
    inverse_variance: NetworkFit | None = None
    scores: Scores | None = None
    small_studies: SmallStudies | None = None
    t_intervals: TIntervals | None = None
    regression: Regression | None = None
    contributions: Contributions | None = None
    absolute: Absolute | None = None

    estimates = Shortcut[pd.DataFrame]("fit")
    pscores = Shortcut[pd.DataFrame]("fit")
    heterogeneity = Shortcut[Heterogeneity]("fit")
    engine = Shortcut[str]("fit")
    engine_version = Shortcut[str]("fit")

    def bases(self) -> dict[str, str]:
        of_trials = dict.fromkeys(["fit", "inverse_variance", "description"], self.trials.digest)
        of_fit = ["consistency", "scores", "small_studies", "t_intervals", "regression"]
        of_fit += ["contributions", "absolute"]
        return of_trials | dict.fromkeys(of_fit, self.estimates_digest)

    @property
    def parts(self) -> dict[str, Any]:
        """Those that every network has room for, by name."""
        return {name: getattr(self, name) for name in ("trials", *Network.bases(self))}

    @property
    def fitted(self) -> Fitted:
        return Fitted(self.fit, self.inverse_variance)

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.trials, self.fit.level)

    @cached_property
    def unbeaten(self) -> tuple[str, ...]:
        """The treatments that no other is significantly better than, highest P-score first."""
        order = self.metrics["treatment"]
        return tuple(
            order[self.fit.rank_limits(self.settings.better)["lower"][order].to_numpy() == 1]
        )

    @property
    def estimates_digest(self) -> str:
        return digest(self.trials.digest, self.fit.digest)

    @cached_property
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

    def _summary(self) -> str:
        shown = self.scores.notes if self.scores else ()
        return paragraphs(*self._findings(), (f"Note: {n}" for n in self.notes if n not in shown))

    def _findings(self) -> list[str]:
        trials, better, reference = self.trials, self.settings.better, self.reference
        opening = [
            f"{trials.source.name}: {plural(len(trials.studies), 'study')} of "
            f"{len(trials.treatments)} treatments; {trials.measure.name}"
            + (f", {better} is better." if better else "."),
            printing.engine_line(self.fit),
            str(self.heterogeneity),
            str(self.consistency or printing.NO_CHECKS),
            printing.small_studies_line(self.small_studies, reference)
            if self.small_studies
            else "",
        ]
        columns = {heading: [*cells, ""] for heading, cells in self.effect_columns().items()}
        columns["Treatment"][-1], columns[self.scale.heading][-1] = reference, "reference"
        if self.scores:
            limits = self.fit.rank_limits(better).loc[columns["Treatment"]]
            pscores = self.metrics.set_index("treatment")[f"pscore_{self.fit.main}"]
            columns |= printing.rank_columns(limits, pscores, self.scale.level)
        verdicts = [
            *(f"Caution: {note}" for note in (self.scores.notes if self.scores else ())),
            printing.unbeaten_line(self.unbeaten, len(trials.treatments)) if better else "",
            printing.t_line(self.t_intervals, self.heterogeneity.df) if self.t_intervals else "",
        ]
        return [
            "\n".join(filter(None, opening)),
            f"{self.fit.name.capitalize()} estimates against {reference}\n{aligned(columns)}",
            "\n".join(filter(None, verdicts)),
            absolute_text(self.absolute, self.scale, reference, better) if self.absolute else "",
            printing.regression_text(self.regression, self.fit, self.scale, reference)
            if self.regression
            else "",
        ]

    def effect_columns(self) -> dict[str, list[str]]:
        """The effects against the reference, as text."""
        return printing.effect_columns(
            self.fit,
            self.scale,
            self.reference,
            self.settings.better,
            self.inverse_variance,
            self.t_intervals,
        )


def require_direction(better: str | None) -> None:
    if better is None:
        raise InputError(
            "Say whether higher or lower values of the outcome are better, as in "
            f"{how(better='higher')}. A wrong guess would reverse the ranks."
        )


def resolved(settings: AnySettings, trials: Trials) -> AnySettings:
    """The settings with the reference and the covariates as the data spell them."""
    if settings.effects_at and not settings.regress:
        raise InputError(f"effects_at needs a regression, as in {how(regress=['NAME'])}.")
    check_baselines(settings, trials)
    covariates, regress = (
        tuple(dict.fromkeys(map(trials.covariate_named, names)))
        for names in (settings.covariates, settings.regress)
    )
    reference = trials.reference_named(settings.reference)
    return settings.replace(reference=reference, covariates=covariates, regress=regress)


def analyse_network(
    trials: Trials,
    fitted: Fitted,
    settings: NetworkSettings,
    limits: tuple[float, float] | None = None,
) -> Network:
    """All that follows from a fit. The `limits` of a range of equivalence add a P-score."""
    fit, inverse_variance = fitted
    settings = resolved(NetworkSettings.of(settings.values() | fitted.options), trials)
    reference = trials.reference_named(settings.reference)
    if settings.regress:
        fit.require_refits("A regression")
    return Network(
        settings=settings,
        trials=trials,
        fit=fit,
        inverse_variance=inverse_variance,
        description=describe(trials, [*settings.covariates, *settings.regress]),
        consistency=assess_consistency(trials, fit, reference) if fit.can_refit else None,
        small_studies=assess_small_studies(trials, fit, reference) if fit.can_refit else None,
        t_intervals=t_intervals(fit),
        scores=score(fit, settings, limits) if settings.better else None,
        regression=RegressionPlan(trials, settings).fitted(fit) if settings.regress else None,
        contributions=assess_contributions(trials, fit, reference) if fit.can_refit else None,
        absolute=absolute_effects(trials, fit, settings),
    )
