"""A whole diagnostic analysis, from checked 2×2 tables to every summary."""

import warnings
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import InputError, NmaplugWarning
from nmaplug.dta.cautions import cautions
from nmaplug.dta.companions import companion_models, compare_fits
from nmaplug.dta.decisions import decide
from nmaplug.dta.design import Design, build_design
from nmaplug.dta.directions import resolve_signs
from nmaplug.dta.evidence import observe
from nmaplug.dta.parts import Sample
from nmaplug.dta.posterior import Plan, sample_posterior
from nmaplug.dta.result import AccuracyFit
from nmaplug.dta.summaries import summarise
from nmaplug.readers import limits
from nmaplug.spec.base import takes
from nmaplug.spec.options import SIGNS, AccuracySettings, Priors

MOST_TABLES = 20_000
MOST_SCENARIOS = 20
COMPANION_DRAWS = 1250


@takes(AccuracySettings)
def fit_dta(
    data: AccuracyData, positive: str | Mapping[str, str] | None = None, **options: Any
) -> AccuracyFit:
    """Fit the network meta-analysis of diagnostic accuracy of Owen et al. (2018).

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
    words = {sign: word for word, sign in SIGNS.items()}
    signs = resolve_signs(data, settings.positive, settings.constrained)
    design = build_design(data.counts, signs, settings.variant, settings.constrained)
    require_tractable(design, data.source.name)
    most_draws = max(5000, 1_000_000 // len(design.cells))  # for summaries within a gigabyte
    if (settings.draws or 0) > most_draws:
        raise InputError(f"For these data, draws must be at most {most_draws:,}.")
    if not all(
        1 <= len(v) <= MOST_SCENARIOS for v in (settings.prevalences, settings.miss_weights)
    ):
        raise InputError(f"prevalence and miss_weight each take 1 to {MOST_SCENARIOS} values.")
    return settings.replace(
        positive={test: words[sign] for test, sign in signs.items()},
        prevalences=tuple(sorted(set(settings.prevalences))),
        miss_weights=tuple(sorted(set(settings.miss_weights))),
    )


def analyse_accuracy(data: AccuracyData, settings: AccuracySettings) -> AccuracyFit:
    """Fit the model under settings that are `resolved`."""
    design = build_design(data.counts, settings.signs, settings.variant, settings.constrained)
    plan = Plan(settings.draws or default_draws(design), 2, settings.max_iterations, settings.seed)
    main = sample_posterior(design, settings.priors, plan, "Main fit")
    others = {}
    for name, other, priors in companion_models(main, settings) if settings.companions else ():
        own_seed = (settings.seed, zlib.crc32(name.encode()))
        short = plan._replace(draws=COMPANION_DRAWS, thin=1, seed=own_seed)
        others[name] = sample_posterior(other, priors, short, f"Companion fit, {name}")

    refits = compare_fits(main, others)
    notes = cautions(main, others, refits.companions, settings)
    if not main.converged:
        warnings.warn(notes[0].text, NmaplugWarning, stacklevel=3)
    return AccuracyFit(
        settings=settings,
        data=data,
        observations=observe(design),
        sample=Sample(main.sampling, main.converged, main.diagnostics, main.draws, notes=notes),
        summaries=summarise(main, settings.seed),
        decisions=decide(design.cells, main.logits, settings),
        refits=refits,
    )


def default_draws(design: Design) -> int:
    """Small data are cheap, so they get far more draws than convergence needs."""
    return int(np.clip(round(300_000 / len(design.counts), -2), 1000, 6000))


def require_tractable(design: Design, source: str) -> None:
    limits.require_within("test-threshold pairs", len(design.cells), source)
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
