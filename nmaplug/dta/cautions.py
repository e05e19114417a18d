"""What a reader must know about a fit, as notes."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.graph import components
from nmaplug.core.result import Note
from nmaplug.core.trials import alphabetical
from nmaplug.dta.arrays import tables_of
from nmaplug.dta.convergence import MAX_RHAT, MIN_ESS, smallest_ess
from nmaplug.dta.design import LEVELS, Design
from nmaplug.dta.directions import contradictions, trends_against
from nmaplug.dta.evidence import is_replicated, separable_levels
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.sampling import Run
from nmaplug.dta.verdicts import NOTABLE_SHIFT
from nmaplug.spec.words import how

FEW_STUDIES = 4
UNIDENTIFIED = {
    ("study", "study_test"): "No study has two tests, so the SDs between studies and between "
    "tests within a study",
    ("study_test", "table"): "No study has two thresholds of one test, so the SDs between tests "
    "within a study and between tables",
    ("study", "study_test", "table"): "Every study has a single 2×2 table, so the three SDs of "
    "each measure",
}


def cautions(main: Run, others: dict[str, Run], shifts: pd.DataFrame) -> tuple[Note, ...]:
    design, settings = main.design, main.design.settings
    against = list(contradictions(design.counts, settings.signs))
    if design.axes or (design.ordered_cells and settings.constrained):
        against += trends_against(design.counts, settings.signs)
    texts = (
        *on_convergence(main, others),
        *(sentence for sentence, _ in against),
        *on_shifts(shifts),
        *on_bound(main),
        *on_identification(design),
        *on_thresholds(design),
        *on_links(design.counts),
    )
    return tuple(Note("caution", text) for text in texts)


def on_convergence(main: Run, others: dict[str, Run]) -> Iterator[str]:
    if not main.converged:
        yield (
            f"Sampling did not converge within the cap: after {main.iterations:,} "
            f"iterations a chain, the largest R-hat is {main.diagnostics['rhat'].max():.3f} (below "
            f"{MAX_RHAT} is needed) and the smallest effective sample size is "
            f"{smallest_ess(main.diagnostics):,.0f} ({MIN_ESS:,} is needed). Do not rely on these "
            "results; raise the cap, as in "
            f"{how(max_iterations=5 * main.design.settings.max_iterations)}."
        )
    if failed := [name for name, fit in others.items() if not fit.converged]:
        yield f"These companion fits did not converge within the cap: {listing(failed)}."


def on_shifts(shifts: pd.DataFrame) -> Iterator[str]:
    causes = {
        "unconstrained": "Without the threshold constraint",
        "published-prior": "Under the published prior",
        "weak-prior": "Under the weak prior",
        "wider-prior": "Under wider priors",
    }
    for analysis, cause in causes.items():
        own = shifts[(shifts["analysis"] == analysis) & (shifts["shift"].abs() > NOTABLE_SHIFT)]
        if len(own):
            worst = own.iloc[int(own["shift"].abs().argmax())]
            count = "1 estimate moves" if len(own) == 1 else f"{len(own)} estimates move"
            yield (
                f"{cause}, {count} by more than {NOTABLE_SHIFT}. The {worst['measure']} of "
                f"{worst['label']} moves most, from {worst['mean'] - worst['shift']:.2f} to "
                f"{worst['mean']:.2f}."
            )


def on_bound(main: Run) -> Iterator[str]:
    if names := truncated_sds(main.posterior):
        yield (
            f"The prior bound of {main.design.settings.priors.sd_max:g} cuts off "
            f"{listing(names, most=4)}, so "
            f"the intervals may be too narrow. Raise it, as in {how(sd_max=5)}."
        )


def truncated_sds(posterior: Posterior) -> list[str]:
    """Those with over 5% in the top tenth of a uniform prior, and twice as much as in the bottom.

    An SD that the data say nothing about is flat, and not truncated.
    """
    share = posterior.hyper / (posterior.design.settings.priors.sd_max or np.inf)
    is_cut = (share > 0.9).mean(axis=1) > np.maximum(0.05, 2 * (share < 0.1).mean(axis=1))
    cut = compress(posterior.design.hyperparameters, is_cut)
    return [own.name for own in cut if own.role in LEVELS and own.measure != "correlation"]


def on_thresholds(design: Design) -> Iterator[str]:
    if split := tables_of(design)[2]:
        yield (
            "Some tables of these studies cannot come from the same people, and were taken as "
            "separate samples that share the study's effects: "
            f"{listing(alphabetical(split), most=12)}."
        )
    for test, labels in design.cells[design.cells["extrapolated"]].groupby("test")["label"]:
        low, high = design.axes[str(test)].span
        yield (
            f"The studies' thresholds run from {low:g} to {high:g}, so the accuracy of "
            f"{listing(labels)} is an extrapolation."
        )
    thresholds = design.counts.groupby("cell")["threshold"].nunique()
    if pooled := list(design.cells["test"][thresholds.index[thresholds > 1]]):
        yield (
            f"The accuracy of {listing(pooled)} is pooled over different thresholds, and belongs "
            "to none of them."
        )


def on_identification(design: Design) -> Iterator[str]:
    if not is_replicated(design):
        yield (
            "No test has been studied twice at one threshold, so the variance components are not "
            "identified. They come from the prior, and so does much of each interval's width."
        )
        return
    if (studies := design.counts["study"].nunique()) < FEW_STUDIES:
        yield (
            f"With only {studies} studies, the heterogeneity comes largely from its prior, and so "
            "does much of each interval's width."
        )
    for group in separable_levels(design):
        if len(group) > 1:
            yield (
                f"{UNIDENTIFIED[tuple(group)]} are not separately identified. Pooled accuracy "
                "and predictions need only the sum of their variances."
            )


def on_links(counts: pd.DataFrame) -> Iterator[str]:
    test, names = pd.factorize(counts["test"], sort=True)
    study = len(names) + pd.factorize(counts["study"])[0]
    parts = components(int(study.max()) + 1, test, study)
    if len(parts) > 1:
        groups = [listing(names[part[part < len(names)]], most=4) for part in parts]
        yield (
            f"No study links these groups of tests: {'; '.join(groups)}. Comparisons between "
            "them rest on different people, and may reflect the studies as much as the tests."
        )
