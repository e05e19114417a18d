"""Every option, declared once: here or, for diagnostic accuracy, in `accuracy`.

The flags of the commands, the keys of the review file, the keywords in Python and R, the manifest,
the command that repeats an analysis and the tables of docs/options.md all follow from these.
"""

import math
from typing import Annotated

from msgspec import field

from nmaplug.core.measures import MEASURES
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.base import DEFAULT_SEED, SEED, Names, Option, Settings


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
    sheet: Annotated[
        str | None,
        Option("A workbook's sheet, or an R file's data frame, if several hold data.", "NAME"),
    ] = None
    where: Annotated[
        Names, Option('Use only the rows that meet a condition, such as "week <= 12".', "CONDITION")
    ] = ()
    exclude: Annotated[Names, Option("Leave a study out, unchecked.", "STUDY")] = ()
    missing: Annotated[
        Names, Option("Further markers of a missing value, such as 999.", "A,B")
    ] = ()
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
    arms: Annotated[
        Names,
        Option("The experimental and the control treatment, where arms have no names.", "A,B"),
    ] = ()
    match_case: Annotated[
        bool, Option("Keep apart treatments whose names differ only in case, as CBT and cBT do.")
    ] = False
    merge: Annotated[
        dict[str, str],
        Option("Count one treatment as another, and pool arms that become the same.", "OLD NEW"),
    ] = field(default_factory=dict)
    merge_arms: Annotated[
        bool, Option("Pool the arms of a study that have the same treatment.")
    ] = False
    tolerance: Annotated[
        float,
        Option(
            "By how much a multi-arm study's effects may miss adding up, on the analysis scale, "
            "if that is more than their rounding.",
            within=(0, math.inf),
        ),
    ] = 0.0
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
    namesakes: Annotated[
        str | None,
        Option(
            "Whether rows that share a study's name, but stand apart, are one study.",
            choices=("one", "separate"),
        ),
    ] = None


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
    baseline_risk: Annotated[
        tuple[float, ...],
        Option(
            "A risk with the reference, as a proportion such as 0.4, for absolute effects. By "
            "default the median of its arms.",
            "P",
        ),
    ] = ()
    baseline_rate: Annotated[
        tuple[float, ...],
        Option("Likewise a rate, in events a unit of person-time, for IRR.", "RATE"),
    ] = ()
    baseline_mean: Annotated[
        tuple[float, ...], Option("Likewise a mean, for ROM. MD takes one too.", "MEAN")
    ] = ()
    typical_sd: Annotated[
        float | None, Option("An SD on a familiar scale, to re-express an SMD in its units.")
    ] = None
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
    certainty: Annotated[bool, Option("Also draft the certainty of the evidence.")] = True
    judgements: Annotated[
        str | None,
        Option(
            "The authors' judgements of certainty: a filled-in form, or CINeMA's report.", "FILE"
        ),
    ] = None
    grades: Annotated[
        dict[str, str],
        Option(
            "What a code for the risk of bias or for indirectness means.",
            "CODE=LEVEL",
            flag="grade",
            choices=("low", "moderate", "high"),
        ),
    ] = field(default_factory=dict)
    grade_by: Annotated[
        str,
        Option(
            "How the studies' risk of bias and indirectness make a comparison's, by what each "
            "contributes.",
            choices=("average", "majority", "highest"),
        ),
    ] = "average"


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
    supplement: Annotated[
        bool, Option("Also write a supplement, with a forest plot of every direct comparison.")
    ] = False


OF_FIT = ("method", "interval", "engine", "estimator")
"""The options that a network which is fitted already has no use for."""
GROUPS = (TrialReading, RankSettings, TreeSettings, AccuracySettings, ReportSettings)
