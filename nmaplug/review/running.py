"""Running a review file."""

import sys
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from nmaplug.core.errors import NmaplugWarning
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.ranking.result import Ranking
from nmaplug.review.engines import fitting, goes_to_r
from nmaplug.review.planning import AccuracyPlan, Job, plan_review
from nmaplug.review.result import Analysis, Question, Review
from nmaplug.review.together import assess_together
from nmaplug.review.treatments import TreatmentPlan
from nmaplug.spec.options import Reading
from nmaplug.spec.review import ReviewFile
from nmaplug.spec.words import toml


def run_review(
    path: str | PathLike[str], *, where: str | Sequence[str] = (), progress: bool = True
) -> Review:
    """Run every outcome, diagnostic question and sensitivity analysis of a review file.

    docs/review.md describes the file. Its mistakes, and those in the data, are raised together as
    an `InputError` before any slow work. The conditions in `where` apply to every analysis. With
    `progress`, each analysis is announced on standard error.
    """
    file = ReviewFile(Path(path).expanduser(), Reading.parse({"where": where}).where)
    jobs = plan_review(file)
    plans = {job: job.plan for job in jobs if isinstance(job.plan, TreatmentPlan)}
    waiting = {job for job, plan in plans.items() if goes_to_r(plan.trials, plan.settings)}

    results: dict[Job, Network | AccuracyFit] = {}
    with fitting([(plan.trials, plan.settings) for plan in plans.values()]) as fit_of:
        for count, job in enumerate(sorted(jobs, key=waiting.__contains__), 1):
            if progress:
                line = f"[{count}/{len(jobs)}] {job.question}: {job.request.name}"
                print(line, file=sys.stderr, flush=True)
            if job in plans:
                results[job] = plans[job].carry_out(fit_of(list(plans).index(job)))
            elif isinstance(job.plan, AccuracyPlan):
                results[job] = _accuracy(job.plan, f"{job.question}, {job.request.name}")

    def analysis(job: Job) -> Analysis:
        changes = tuple(f"{key} = {toml(value)}" for key, value in job.request.changes.items())
        obstacle = job.plan if isinstance(job.plan, str) else None
        return Analysis(job.request.name, changes, obstacle, results.get(job))

    mains = {
        job: own for job, own in results.items() if job.request.is_main and isinstance(own, Network)
    }
    outcomes = {job.question: mains[job] for job in jobs if job in mains}
    weights = {
        job.question: job.request.values["weight"]
        for job in jobs
        if isinstance(mains.get(job), Ranking) and "weight" in job.request.values
    }
    return Review(
        together=assess_together(outcomes, weights),
        title=file.top.values.get("title"),
        authors=file.top.values.get("authors", ()),
        source=file.source,
        questions=tuple(
            Question(name, tuple(analysis(job) for job in jobs if job.question == name))
            for name in file.requests
        ),
    )


def _accuracy(plan: AccuracyPlan, name: str) -> AccuracyFit:
    """Its warnings name the analysis."""
    from nmaplug.dta.fit import analyse_accuracy

    with warnings.catch_warnings(record=True, action="always", category=NmaplugWarning) as raised:
        fit = analyse_accuracy(plan.data, plan.settings)
    for warning in raised or ():
        warnings.warn(f"{name}: {warning.message}", warning.category, stacklevel=3)
    return fit
