"""A whole diagnostic analysis, from checked 2×2 tables to every summary."""

import warnings
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import InputError, NmaplugWarning
from nmaplug.core.trials import covariate_among
from nmaplug.dta.asymmetry import assess_asymmetry
from nmaplug.dta.cautions import cautions
from nmaplug.dta.checking import check_fit
from nmaplug.dta.choice import model_for, reason_for, thresholds_asked, with_test_name
from nmaplug.dta.companions import companion_designs, compare_fits
from nmaplug.dta.curves import summary_roc, threshold_curves
from nmaplug.dta.decisions import decide
from nmaplug.dta.design import Design
from nmaplug.dta.directions import resolve_signs
from nmaplug.dta.evidence import observe
from nmaplug.dta.influence import leave_one_out
from nmaplug.dta.parts import Sample, Sampling
from nmaplug.dta.quality import quality_of
from nmaplug.dta.regression import RegressionPlan, by_kind_of_study, design_test
from nmaplug.dta.result import AccuracyFit
from nmaplug.dta.sampler.chain import WARMUP
from nmaplug.dta.sampling import CHAINS, Plan, announce, sample, seconds_for
from nmaplug.dta.summaries import summarise
from nmaplug.readers import limits
from nmaplug.spec.accuracy import SIGNS, AccuracySettings, Priors
from nmaplug.spec.base import takes

MOST_TABLES = 20_000
MOST_SCENARIOS = 20
COMPANION_DRAWS = 1250


@takes(AccuracySettings)
def fit_dta(
    data: AccuracyData, positive: str | Mapping[str, str] | None = None, **options: Any
) -> AccuracyFit:
    """A meta-analysis of the accuracy of one test, or of a network of tests and thresholds.

    `data` come from `read_accuracy`, and `prior` may also be your own `Priors`. The same seed gives
    the same draws on any number of cores.
    """
    if not isinstance(data, AccuracyData):
        raise InputError("fit_dta takes what read_accuracy returns: fit_dta(read_accuracy(...)).")
    if isinstance(options.get("prior"), Priors):
        options = options.pop("prior").options | options
    asked = AccuracySettings.parse(options | {"positive": positive})
    return analyse_accuracy(data, resolved(asked, data))


def resolved(settings: AccuracySettings, data: AccuracyData) -> AccuracySettings:
    """The settings that a fit records. This checks them against the data, and is quick."""
    data, words = (
        with_test_name(data, settings.test_name),
        {sign: word for word, sign in SIGNS.items()},
    )
    model = model_for(settings, data.counts)
    signs = resolve_signs(data, settings.positive, settings.constrained and model != "bivariate")
    if (
        max(len(settings.prevalences), len(settings.miss_weights), len(settings.at) / 5)
        > MOST_SCENARIOS
    ):
        raise InputError(
            f"prevalence and miss_weight each take up to {MOST_SCENARIOS} values, and at "
            f"{5 * MOST_SCENARIOS}."
        )
    covariates = data.covariates_by_table.columns
    settings = settings.replace(
        model=model,
        variant=settings.variant or "common",
        prior=settings.prior or "weak",
        positive={test: words[sign] for test, sign in signs.items()},
        at=thresholds_asked(settings.at, data.counts),
        regress=tuple(
            dict.fromkeys(covariate_among(covariates, name) for name in settings.regress)
        ),
        prevalences=tuple(sorted(set(settings.prevalences))),
        miss_weights=tuple(sorted(set(settings.miss_weights))),
    )
    require_tractable(design := Design(data.counts, settings), data.source.name)
    if settings.regress:
        RegressionPlan(data, design)
    return settings


def analyse_accuracy(data: AccuracyData, settings: AccuracySettings) -> AccuracyFit:
    """Fit the model under settings that are `resolved`."""
    data, rng = with_test_name(data, settings.test_name), np.random.default_rng(settings.seed)
    design = Design(data.counts, settings)
    plan = Plan(settings.draws or default_draws(design), 2, settings.max_iterations, settings.seed)
    companions = dict(companion_designs(design)) if settings.companions else {}
    by_kind = by_kind_of_study(design) if settings.companions else None
    refit_count = len(companions) + settings.companions + bool(by_kind) + bool(settings.regress)
    iterations = WARMUP + plan.thin * plan.draws + refit_count * (WARMUP + COMPANION_DRAWS)
    announce("Sampling", seconds_for(design, iterations))

    def short(name: str) -> Plan:
        return plan._replace(
            draws=COMPANION_DRAWS, thin=1, seed=(settings.seed, zlib.crc32(name.encode()))
        )

    main = sample(design, plan, "Main fit")
    others = {
        name: sample(own, short(name), f"Companion fit, {name}") for name, own in companions.items()
    }
    posterior, refits = main.posterior, compare_fits(main, others)
    notes, check = cautions(main, others, refits.companions), check_fit(posterior, rng)
    for note in notes[: not main.converged] + check.notes:
        warnings.warn(note.text, NmaplugWarning, stacklevel=3)
    logit_sd = float(refits.fits["logit_sd"][0])
    return AccuracyFit(
        settings=settings,
        data=data,
        observations=observe(design),
        sample=Sample(
            Sampling(
                CHAINS, main.warmup, main.iterations, main.thin, logit_sd, settings.priors.sd_max
            ),
            main.converged,
            main.diagnostics,
            main.draws,
            reason=reason_for(settings.model, data.counts),
            levels=tuple(design.levels),
            notes=notes,
        ),
        summaries=summarise(posterior, main.converged, rng),
        decisions=decide(posterior),
        refits=refits,
        check=check,
        curves=threshold_curves(posterior, rng),
        summary_roc=summary_roc(posterior),
        regression=RegressionPlan(data, design).fitted(short("regression"))
        if settings.regress
        else None,
        design_test=design_test(by_kind, short("design")) if by_kind else None,
        influence=leave_one_out(main, short("influence")) if settings.companions else None,
        asymmetry=assess_asymmetry(design),
        quality=quality_of(data),
    )


def default_draws(design: Design) -> int:
    """Small data are cheap, so they get far more draws than convergence needs."""
    return int(np.clip(round(300_000 / max(len(design.counts), len(design.cells)), -2), 1000, 6000))


def require_tractable(design: Design, source: str) -> None:
    limits.require_within("test-threshold pairs", len(design.counts["cell"].unique()), source)
    most_draws = max(5000, 1_000_000 // len(design.cells))  # for summaries within a gigabyte
    if (design.settings.draws or 0) > most_draws:
        raise InputError(f"For these data, draws must be at most {most_draws:,}.")
    if len(design.counts) > MOST_TABLES:
        raise InputError(
            f"The data have {len(design.counts):,} 2×2 tables, and the limit is {MOST_TABLES:,}."
        )
    labels = design.cells["label"]
    if twice := list(labels[labels.duplicated()]):
        raise InputError(
            f'Two tests or thresholds would both be shown as "{twice[0]}". '
            "Spell the test and its threshold in one way."
        )
