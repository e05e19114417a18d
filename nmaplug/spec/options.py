"""Every option, declared once.

The flags of the commands, the keys of the review file, the keywords in Python and R, the manifest,
the command that repeats an analysis and the tables of docs/options.md all follow from these.
"""

import math
from dataclasses import asdict, dataclass
from typing import Annotated, TypeAlias

from msgspec import field

from nmaplug.core.measures import MEASURES
from nmaplug.spec.base import Option, Settings

Names: TypeAlias = tuple[str, ...]

DEFAULT_SEED = 20240613
SEED = Option("The seed of every simulation.", within=(0, math.inf))
SIGNS = {"below": "<", "above": ">", "at-or-below": "<=", "at-or-above": ">="}
VARIANTS = ("common", "rho-by-test", "sd-by-test")


class Reading(Settings, frozen=True):
    """How any sheet is read, and which of its rows are used."""

    columns: Annotated[
        dict[str, str],
        Option(
            "The column that has a role, such as events=Responders. A stem such as resp names "
            "resp1, resp2 and resp3. An empty name leaves the role unused.",
            "ROLE=NAME",
            flag="column",
        ),
    ] = field(default_factory=dict)
    sheet: Annotated[str | None, Option("A workbook's sheet, if several hold data.", "NAME")] = None
    where: Annotated[
        Names, Option('Use only the rows that meet a condition, such as "week <= 12".', "CONDITION")
    ] = ()
    exclude: Annotated[Names, Option("Leave a study out, unchecked.", "STUDY")] = ()
    decimal: Annotated[
        str | None,
        Option(
            "The decimal mark, if no number in the file settles what 1,234 means.",
            choices=("point", "comma"),
        ),
    ] = None
    encoding: Annotated[
        str | None, Option("That of text which is neither Unicode nor Windows-1252.", "NAME")
    ] = None


class TrialReading(Reading, frozen=True):
    """How a sheet of trials becomes one network."""

    measure: Annotated[
        str | None,
        Option("The effect measure. Needed unless the columns settle it.", choices=tuple(MEASURES)),
    ] = None
    merge: Annotated[
        dict[str, str],
        Option("Count one treatment as another, and pool arms that become the same.", "OLD NEW"),
    ] = field(default_factory=dict)
    merge_arms: Annotated[
        bool, Option("Pool the arms of a study that have the same treatment.")
    ] = False
    component: Annotated[
        str | None,
        Option("Keep the part of a disconnected network that holds this treatment.", "TREATMENT"),
    ] = None
    order: Annotated[
        Names,
        Option("The order in which pairs are read. Other treatments follow alphabetically.", "A,B"),
    ] = ()
    characteristics: Annotated[
        Names, Option("Columns that stay covariates, though they look like outcomes.", "A,B")
    ] = ()


class NetworkSettings(Settings, frozen=True):
    """A network meta-analysis. In a result, these hold what was used."""

    better: Annotated[
        str | None,
        Option("Which values of the outcome are better.", choices=("higher", "lower")),
    ] = None
    reference: Annotated[
        str | None,
        Option(
            "The treatment that effects are shown against. By default Placebo or Control, else "
            "the most compared.",
            "TREATMENT",
        ),
    ] = None
    method: Annotated[
        str,
        Option(
            "How studies are pooled: by inverse variance, or by penalised likelihood, which is "
            "unbiased for rare events. auto chooses by the numbers of events.",
            choices=("auto", "iv", "penalised"),
        ),
    ] = "auto"
    interval: Annotated[
        str,
        Option(
            "Whether random-effects intervals and tests use the normal distribution, or t on the "
            "degrees of freedom of Q.",
            choices=("wald", "t"),
        ),
    ] = "wald"
    engine: Annotated[
        str,
        Option(
            "What fits the network. auto is R's netmeta, unless that is missing or would take "
            "over a minute.",
            choices=("auto", "netmeta", "native"),
        ),
    ] = "auto"
    estimator: Annotated[
        str, Option("The estimator of the heterogeneity.", choices=("DL", "REML", "ML"))
    ] = "DL"
    covariates: Annotated[
        Names,
        Option(
            "Covariates to tabulate by comparison. The risk of bias always is, and so are the "
            "rest if there are few.",
            "A,B",
        ),
    ] = ()
    regress: Annotated[
        Names, Option("Covariates that may modify the effects against the reference.", "A,B")
    ] = ()
    slopes: Annotated[
        str,
        Option(
            "Whether a covariate has one slope for all treatments, or one for each.",
            choices=("common", "each"),
        ),
    ] = "common"
    effects_at: Annotated[
        Names,
        Option(
            'Where to give the effects of a regression, such as "age = 60" or "age = 60; rob = '
            'low". By default at the quartiles of a number, and at each level of a category.',
            "VALUES",
        ),
    ] = ()
    seed: Annotated[int, SEED] = DEFAULT_SEED


class RankSettings(NetworkSettings, frozen=True):
    """A hierarchy. In a result, `roe` is the range used, and `rule` may be "custom"."""

    mcid: Annotated[
        float | None,
        Option("The minimal clinically important difference, on the natural scale, such as 1.2."),
    ] = None
    roe: Annotated[
        tuple[float, float] | None,
        Option("A range of equivalence, in place of an MCID.", "LOW HIGH"),
    ] = None
    evidence: Annotated[
        str,
        Option(
            "Take preferences from the network estimates, or from each study.",
            choices=("network", "study"),
        ),
    ] = "network"
    rule: Annotated[
        str | None,
        Option(
            "What a preference needs. By default relaxed for network estimates, and strict for "
            "studies.",
            choices=("strict", "relaxed"),
        ),
    ] = None
    multiarm: Annotated[
        str,
        Option(
            "The standard errors that the results of multi-arm studies are judged by.",
            choices=("raw", "adjusted"),
        ),
    ] = "raw"
    pseudo: Annotated[
        float, Option("The penalty of the Davidson model; 0 for none.", within=(0, 1000))
    ] = 0.5
    robustness: Annotated[
        bool, Option("Also give the MCID path, fragility and rank uncertainty.")
    ] = True


class TreeSettings(Settings, frozen=True):
    """A search for subgroups of studies with different hierarchies."""

    by: Annotated[Names, Option("Look for subgroups by these covariates.", "A,B")] = ()
    levels: Annotated[
        dict[str, Names],
        Option("The order of the levels of a text covariate that has one.", "COVARIATE=A,B"),
    ] = field(default_factory=dict)
    alpha: Annotated[
        float,
        Option("The chance of splitting a group that has no subgroups.", within=(0.001, 0.5)),
    ] = 0.05
    min_studies: Annotated[
        int | None,
        Option(
            "The smallest subgroup. By default the number of treatments, and at least 5.",
            within=(2, math.inf),
        ),
    ] = None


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
    constrained: Annotated[
        bool, Option("Make each test's accuracy monotone in its threshold.", flag="constraints")
    ] = True
    variant: Annotated[
        str, Option("Whether each test has its own correlation, or its own SDs.", choices=VARIANTS)
    ] = "common"
    prior: Annotated[
        str,
        Option(
            "Pooled logits have a prior SD of 3, which widens if it conflicts with the data "
            "(weak), or a variance of 1,000 (published).",
            choices=("weak", "published"),
        ),
    ] = "weak"
    logit_mean: Annotated[
        float, Option("The prior mean of the pooled logits.", within=(-10, 10))
    ] = 0.0
    logit_sd: Annotated[
        float | None, Option("A fixed prior SD of the pooled logits.", within=(0.01, 100))
    ] = None
    sd_max: Annotated[
        float | None, Option("A fixed bound on the SDs of the random effects.", within=(0.01, 20))
    ] = None
    prevalences: Annotated[
        tuple[float, ...],
        Option("A proportion, for results per 1,000 and net benefit.", within=(1e-6, 0.999)),
    ] = field(default=(0.05, 0.2, 0.5), name="prevalence")
    miss_weights: Annotated[
        tuple[float, ...],
        Option("How many false alarms are as bad as one missed case.", within=(0.001, 1e6)),
    ] = field(default=(1.0, 2.0, 5.0, 10.0, 20.0), name="miss_weight")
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
        bool, Option("Also refit under other models and priors, and on the comparative studies.")
    ] = True
    seed: Annotated[int, SEED] = DEFAULT_SEED

    @property
    def priors(self) -> "Priors":
        named = PRIORS[self.prior]
        return Priors(self.logit_mean, self.logit_sd or named.logit_sd, self.sd_max or named.sd_max)

    @property
    def signs(self) -> dict[str, str]:
        """For each test that `positive` names, what counts as positive: <, <=, > or >=."""
        by_test = self.positive if isinstance(self.positive, dict) else {}
        return {test: SIGNS[direction] for test, direction in by_test.items()}


class ReportSettings(Settings, frozen=True):
    """How an appendix is headed and styled."""

    title: Annotated[str | None, Option("The title of the appendix.")] = None
    authors: Annotated[Names, Option("An author.", "NAME", flag="author")] = ()
    outcomes: Annotated[
        Names, Option("The name of each result's outcome, in order.", "NAME", flag="outcome")
    ] = ()
    reference_doc: Annotated[
        str | None, Option("A Word file whose styles, page, header and footer to use.", "FILE")
    ] = None
    template: Annotated[
        str | None, Option("Your own template, in place of appendix.qmd.", "FILE")
    ] = None


OF_FIT = ("method", "interval", "engine", "estimator")
"""The options that a network which is fitted already has no use for."""
GROUPS = (TrialReading, RankSettings, TreeSettings, AccuracySettings, ReportSettings)


@dataclass(frozen=True)
class Priors:
    """Priors of the diagnostic model. The defaults are the weak prior.

    Attributes:
        logit_mean: Each pooled logit sensitivity and specificity is normal with this mean,
        logit_sd: and with this standard deviation. With None it is 3, and is raised to 10 if
            the priors of many thresholds together pull all the estimates one way.
        sd_max: Each SD of a random effect is uniform from 0 to this bound. With None the bound
            is 2, and is raised to 5 and then 10 if it truncates the posterior of an SD.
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
