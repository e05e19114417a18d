"""Refits under other assumptions, each of which differs from the main fit in one respect."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from nmaplug.core.tables import stacked
from nmaplug.dta.cautions import truncated_sds
from nmaplug.dta.convergence import smallest_ess
from nmaplug.dta.design import MOST_PLAIN_THRESHOLDS, Design
from nmaplug.dta.directions import undirected_tests
from nmaplug.dta.evidence import comparative_studies
from nmaplug.dta.parts import Refits
from nmaplug.dta.priors import LOGIT_SD
from nmaplug.dta.sampling import Run
from nmaplug.dta.summaries import accuracy_table
from nmaplug.spec.accuracy import PRIORS, VARIANTS

WIDER = 2.5


def companion_designs(main: Design) -> Iterator[tuple[str, Design]]:
    """The name and the design of each companion that the data allow."""
    tables, settings = main.tables, main.settings

    def changed(**options: Any) -> Design:
        return Design(tables, settings.replace(**options))

    if main.ordered_cells and not undirected_tests(tables, settings.signs):
        yield (
            "unconstrained" if settings.constrained else "constrained",
            changed(constrained=not settings.constrained),
        )
    if len(main.tests) > 1 and not main.axes:
        yield from ((name, changed(variant=name)) for name in VARIANTS if name != settings.variant)
    comparative = tables[tables["study"].isin(comparative_studies(tables))]
    if 0 < len(comparative) < len(tables):
        yield "comparative", main.on(comparative)
    suits_published = settings.model == "thresholds" and all(
        len(cells) <= MOST_PLAIN_THRESHOLDS for cells in main.ordered_cells.values()
    )
    for name, priors in PRIORS.items():
        if priors != settings.priors and (name == "weak" or suits_published):
            yield f"{name}-prior", changed(prior=name, logit_mean=0.0, logit_sd=None, sd_max=None)
    if not (bound := settings.priors.sd_max):
        yield "wider-prior", replace(main, width=WIDER)
    elif (wider := min(WIDER * bound, 20.0)) > bound:
        yield "wider-bound", changed(sd_max=wider)


def compare_fits(main: Run, others: dict[str, Run]) -> Refits:
    fits = pd.DataFrame([fit_row(*fit) for fit in {"main": main, **others}.items()])
    return Refits(fits.astype({"sd_max": "float64"}), companion_accuracy(main, others))


def fit_row(analysis: str, run: Run) -> dict[str, Any]:
    """One row of the table `fits`."""
    design, settings, deviance = run.design, run.design.settings, run.deviance
    return {
        "analysis": analysis,
        "variant": settings.variant,
        "constrained": bool(design.ordered_cells) and settings.constrained,
        "studies": design.counts["study"].nunique(),
        "logit_mean": settings.logit_mean,
        "logit_sd": settings.priors.logit_sd or design.width * LOGIT_SD,
        "sd_max": settings.priors.sd_max,
        "pressed": bool(truncated_sds(run.posterior)),
        "deviance": deviance.mean,
        "pd": deviance.pd,
        "dic": deviance.dic,
        "iterations": run.iterations,
        "rhat": run.diagnostics["rhat"].max(),
        "ess": smallest_ess(run.diagnostics),
        "converged": run.converged,
    }


def companion_accuracy(main: Run, fits: dict[str, Run]) -> pd.DataFrame:
    """Each companion's pooled accuracy. `shift` is its mean minus that of the main fit."""
    tables = {}
    for name, fit in {"main": main, **fits}.items():
        cells = fit.design.featured[
            fit.design.featured["label"].isin(main.design.featured["label"])
        ]
        tables[name] = accuracy_table(cells, fit.posterior.logits(cells)).assign(
            converged=fit.converged
        )
    table = stacked(tables, "analysis")
    table["shift"] = table["mean"] - table.groupby(["label", "measure"])["mean"].transform("first")
    return table[table["analysis"] != "main"].reset_index(drop=True)
