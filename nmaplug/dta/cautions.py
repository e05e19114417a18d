"""What a reader must know about a fit, as notes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.graph import components
from nmaplug.core.result import Note
from nmaplug.dta.convergence import MAX_RHAT, MIN_ESS, smallest_ess
from nmaplug.dta.directions import contradictions
from nmaplug.dta.evidence import is_replicated, separable_levels
from nmaplug.dta.posterior import LOGIT_SDS, SD_BOUNDS, Posterior
from nmaplug.spec.options import AccuracySettings, Priors

NOTABLE_SHIFT = 0.05
UNIDENTIFIED = {
    ("study", "study_test"): "No study has two tests, so the SDs between studies and between "
    "tests within a study",
    ("study_test", "table"): "No study has two thresholds of one test, so the SDs between tests "
    "within a study and between tables",
    ("study", "study_test", "table"): "Every study has a single 2×2 table, so the three SDs of "
    "each measure",
}


def cautions(
    main: Posterior, others: dict[str, Posterior], shifts: pd.DataFrame, settings: AccuracySettings
) -> tuple[Note, ...]:
    texts = (
        *on_convergence(main, others),
        *(sentence for sentence, _ in contradictions(main.design.counts, settings.signs)),
        *on_direction(main, others.get("unconstrained")),
        *on_shifts(shifts),
        *on_prior(main, settings.priors),
        *on_identification(main.design.counts),
        *on_links(main.design.counts),
    )
    return tuple(Note("caution", text) for text in texts)


def on_convergence(main: Posterior, others: dict[str, Posterior]) -> Iterator[str]:
    if not main.converged:
        yield (
            f"Sampling did not converge within the cap: after {main.sampling.iterations:,} "
            f"iterations a chain, the largest R-hat is {main.diagnostics['rhat'].max():.3f} (below "
            f"{MAX_RHAT} is needed) and the smallest effective sample size is "
            f"{smallest_ess(main.diagnostics):,.0f} ({MIN_ESS:,} is needed). Do not rely on these "
            "results; raise --max-iterations."
        )
    if failed := [name for name, fit in others.items() if not fit.converged]:
        yield f"These companion fits did not converge within the cap: {listing(failed)}."


def on_direction(main: Posterior, unconstrained: Posterior | None) -> Iterator[str]:
    """Across studies too, more people should test positive as the threshold gets more lenient."""
    if unconstrained is None:
        return
    studies = np.bincount(main.design.counts["cell"])
    for test, ladder in main.design.ladders.items():
        positivity = unconstrained.logits[ladder, 0] - unconstrained.logits[ladder, 1]
        steps = np.arange(len(ladder))
        trend = studies[ladder] * (steps - np.average(steps, weights=studies[ladder]))
        if (reversal := (trend @ positivity < 0).mean()) > 0.95:
            yield (
                f"Check the direction of {test}. Without the constraint, fewer people test "
                "positive at the thresholds that were said to be more lenient (probability "
                f"{min(reversal, 0.99):.2f} or more), so the constraint works against the data."
            )


def on_shifts(shifts: pd.DataFrame) -> Iterator[str]:
    causes = {
        "unconstrained": "Without the threshold constraint",
        "published-prior": "Under the published prior",
        "weak-prior": "Under the weak prior",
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


def on_prior(main: Posterior, asked: Priors) -> Iterator[str]:
    logit_sd, bound = main.prior.logit_sd, main.prior.sd_max
    if asked.logit_sd is None and logit_sd > LOGIT_SDS[0]:
        yield (
            f"With an SD of {LOGIT_SDS[0]:g}, the priors of the pooled logits together dragged "
            f"the estimates away from the studies, so their SD was raised to {logit_sd:g}."
        )
    if asked.logit_sd is None and main.prior.open_sd > LOGIT_SDS[0]:
        yield (
            "So many estimates rest on no observed error that their prior was raised too. Such an "
            "estimate is near 1, but its interval is too narrow to rely on."
        )
    if asked.sd_max is None and bound > SD_BOUNDS[0]:
        yield (
            f"An SD of the random effects pressed against its prior bound of {SD_BOUNDS[0]:g}, "
            f"which would have narrowed the intervals, so the bound was raised to {bound:g}."
        )
    if main.prior_conflicts:
        yield (
            f"With an SD of {logit_sd:.3g}, the priors of the pooled logits together drag the "
            "estimates away from the studies. Unless that is meant, raise it with --logit-sd."
        )
    if main.truncated_sds:
        yield (
            f"The prior bound of {bound:g} cuts off {listing(main.truncated_sds, most=4)}, so the "
            "intervals may be too narrow. Raise it with --sd-max."
        )


def on_identification(counts: pd.DataFrame) -> Iterator[str]:
    if not is_replicated(counts):
        yield (
            "No test has been studied twice at one threshold, so the variance components are not "
            "identified. They come from the prior, and so does much of each interval's width."
        )
        return
    for group in separable_levels(counts):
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
