"""Refits under other assumptions, each of which differs from the main fit in one respect."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from nmaplug.dta.convergence import smallest_ess
from nmaplug.dta.design import Design, FixedPrior, build_design
from nmaplug.dta.directions import undirected_tests
from nmaplug.dta.evidence import comparative_studies
from nmaplug.dta.parts import Refits
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.summaries import accuracy_table
from nmaplug.spec.options import PRIORS, VARIANTS, AccuracySettings, Priors

WIDER = 2.5


def companion_models(
    main: Posterior, settings: AccuracySettings
) -> Iterator[tuple[str, Design, Priors | FixedPrior]]:
    """The name, design and priors of each companion that the data allow."""
    counts, signs = main.design.counts, settings.signs
    variant, constrained = settings.variant, settings.constrained

    if not undirected_tests(counts, signs):
        other = build_design(counts, signs, variant, not constrained)
        if other.ladders or main.design.ladders:
            yield "unconstrained" if constrained else "constrained", other, main.prior
    if counts["test"].nunique() > 1:
        for name in (name for name in VARIANTS if name != variant):
            yield name, build_design(counts, signs, name, constrained), main.prior
    comparative = counts[counts["study"].isin(comparative_studies(counts))]
    if 0 < len(comparative) < len(counts):
        yield "comparative", build_design(comparative, signs, variant, constrained), settings.priors
    for name, priors in PRIORS.items():
        if priors != settings.priors:
            yield f"{name}-prior", main.design, priors
    if (wider := min(WIDER * main.prior.sd_max, 20.0)) > main.prior.sd_max:
        yield "wider-bound", main.design, main.prior._replace(sd_max=wider)


def compare_fits(main: Posterior, others: dict[str, Posterior]) -> Refits:
    fits = pd.DataFrame([fit_row(*fit) for fit in {"main": main, **others}.items()])
    return Refits(fits, companion_accuracy(main, others))


def fit_row(analysis: str, posterior: Posterior) -> dict[str, Any]:
    """One row of the table `fits`."""
    design, deviance = posterior.design, posterior.deviance
    return {
        "analysis": analysis,
        "variant": design.variant,
        "constrained": bool(design.ladders),
        "studies": design.counts["study"].nunique(),
        **posterior.prior._asdict(),
        "pressed": bool(posterior.truncated_sds),
        "deviance": deviance.mean,
        "pd": deviance.pd,
        "dic": deviance.dic,
        "iterations": posterior.sampling.iterations,
        "rhat": posterior.diagnostics["rhat"].max(),
        "ess": smallest_ess(posterior.diagnostics),
        "converged": posterior.converged,
    }


def companion_accuracy(main: Posterior, fits: dict[str, Posterior]) -> pd.DataFrame:
    """Each companion's pooled accuracy. `shift` is its mean minus that of the main fit."""
    keys = ["label", "measure"]
    tables = {
        name: accuracy_table(fit.design.cells, fit.logits).assign(converged=fit.converged)
        for name, fit in {"main": main, **fits}.items()
    }
    table = pd.concat(tables, names=["analysis"]).reset_index("analysis")
    table["shift"] = table["mean"] - table.groupby(keys)["mean"].transform("first")
    return table[table["analysis"] != "main"].reset_index(drop=True)
