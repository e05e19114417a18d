"""The options of a diagnostic analysis, and its priors."""

import math
from dataclasses import asdict, dataclass
from typing import Annotated

from msgspec import field

from nmaplug.spec.base import DEFAULT_SEED, SEED, Names, Option, Settings

SIGNS = {"below": "<", "above": ">", "at-or-below": "<=", "at-or-above": ">="}
VARIANTS = ("common", "rho-by-test", "sd-by-test")


class AccuracySettings(Settings, frozen=True):
    """A diagnostic analysis. In a result, `positive` names each test whose direction is known."""

    positive: Annotated[
        str | dict[str, str] | None,
        Option(
            "Which side of the threshold is positive, for all tests or test by test. Labels such "
            "as MMSE<25 make it unnecessary.",
            "[TEST=]DIRECTION",
            choices=tuple(SIGNS),
        ),
    ] = None
    model: Annotated[
        str,
        Option(
            "auto takes bivariate for one test at one threshold, curve if a test has four or more "
            "thresholds, and otherwise thresholds.",
            choices=("auto", "bivariate", "thresholds", "curve"),
        ),
    ] = "auto"
    at: Annotated[
        Names,
        Option(
            "Give a curve's accuracy here. With several tests, write TEST=THRESHOLD.", "THRESHOLD"
        ),
    ] = ()
    regress: Annotated[
        Names, Option("Covariates that may modify sensitivity and specificity.", "A,B")
    ] = ()
    test_name: Annotated[str | None, Option("What to call a single test.", "NAME")] = None
    constrained: Annotated[
        bool, Option("Make each test's accuracy monotone in its threshold.", flag="constraints")
    ] = True
    variant: Annotated[
        str | None,
        Option("Whether each test has its own correlation, or its own SDs.", choices=VARIANTS),
    ] = None
    prior: Annotated[
        str | None,
        Option(
            "The default priors, or the model of Owen et al. (2018) exactly.",
            choices=("weak", "published"),
        ),
    ] = None
    logit_mean: Annotated[
        float, Option("The prior mean of the pooled logits.", within=(-10, 10))
    ] = 0.0
    logit_sd: Annotated[
        float | None, Option("The prior SD of the pooled logits; by default 3.", within=(0.01, 100))
    ] = None
    sd_max: Annotated[
        float | None,
        Option(
            "Give the SDs of the random effects a uniform prior, up to this.", within=(0.01, 20)
        ),
    ] = None
    prevalences: Annotated[
        tuple[float, ...],
        Option(
            "A proportion, for results per 1,000. By default the studies' quartiles.",
            within=(1e-6, 0.999),
        ),
    ] = field(default=(), name="prevalence")
    miss_weights: Annotated[
        tuple[float, ...],
        Option(
            "For net benefit, how many false alarms are as bad as one missed case.",
            within=(0.001, 1e6),
        ),
    ] = field(default=(), name="miss_weight")
    draws: Annotated[
        int | None,
        Option(
            "The draws to keep from each of four chains. By default 1,000 to 6,000, the more the "
            "smaller the data.",
            within=(500, 100_000),
        ),
    ] = None
    max_iterations: Annotated[
        int,
        Option("The cap on each chain, which runs on until it converges.", within=(100, 10**9)),
    ] = 200_000
    companions: Annotated[
        bool, Option("Also refit under other models and priors, and without each study.")
    ] = True
    seed: Annotated[int, SEED] = DEFAULT_SEED

    @property
    def priors(self) -> "Priors":
        named = PRIORS[self.prior or "weak"]
        return Priors(self.logit_mean, self.logit_sd or named.logit_sd, self.sd_max or named.sd_max)

    @property
    def is_published_model(self) -> bool:
        """With both priors fixed, the thresholds model has the structure of Owen et al. (2018)."""
        return self.model == "thresholds" and bool(self.priors.logit_sd and self.priors.sd_max)

    @property
    def thresholds_asked(self) -> list[tuple[str, float]]:
        """Once `at` is resolved, its tests and thresholds."""
        parts = (text.rpartition("=") for text in self.at)
        return [(test, float(threshold)) for test, _, threshold in parts]

    @property
    def signs(self) -> dict[str, str]:
        """For each test that `positive` names, what counts as positive: <, <=, > or >=."""
        by_test = self.positive if isinstance(self.positive, dict) else {}
        return {test: SIGNS[direction] for test, direction in by_test.items()}


@dataclass(frozen=True)
class Priors:
    """Priors of the diagnostic models. The defaults are the weak prior.

    With both `logit_sd` and `sd_max`, the thresholds model is the published one under these priors.

    Attributes:
        logit_mean: Each test's pooled logit sensitivity and specificity is normal with this mean,
        logit_sd: and with this standard deviation; by default 3.
        sd_max: Each SD of a random effect is uniform from 0 to this bound; by default half-t.
    """

    logit_mean: float = 0.0
    logit_sd: float | None = None
    sd_max: float | None = None

    def __post_init__(self) -> None:
        AccuracySettings.parse(asdict(self))

    @property
    def name(self) -> str:
        return next((name for name, priors in PRIORS.items() if priors == self), "custom")

    @property
    def options(self) -> dict[str, object]:
        """The options that ask for these priors."""
        return asdict(self) if self.name == "custom" else {"prior": self.name}


PRIORS = {"weak": Priors(), "published": Priors(logit_sd=math.sqrt(1000), sd_max=2.0)}
