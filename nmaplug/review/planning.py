"""Reading the data of every analysis in a review, and checking its options against them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import InputError, NothingToPoolError
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.data.accuracy import accuracy_of
from nmaplug.data.pooling import pooled_by
from nmaplug.data.reading import loaded, tidied
from nmaplug.data.trials import trials_of
from nmaplug.nma.network import require_direction
from nmaplug.readers.accuracy import AccuracyRows, accuracy_rows
from nmaplug.readers.cells import label_key
from nmaplug.readers.names import numbered
from nmaplug.readers.studies import OF_STUDIES
from nmaplug.readers.table import Table
from nmaplug.readers.trials import TrialRows, trial_rows
from nmaplug.review.across import require_judgements_placed, require_one_scale, require_weights
from nmaplug.review.treatments import TreatmentPlan
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.base import options_of
from nmaplug.spec.options import Reading, TrialReading
from nmaplug.spec.review import CRITERIA, Input, Request, ReviewFile
from nmaplug.spec.words import speaking

REGRESSION = ("regress", "effects_at")


class AccuracyPlan(NamedTuple):
    data: AccuracyData
    settings: AccuracySettings
    asked_at: tuple[str, ...]


Plan: TypeAlias = TreatmentPlan | AccuracyPlan | str
"""What an analysis will do or, for a sensitivity analysis, why nothing can be done."""


@dataclass(eq=False)
class Job:
    question: str
    request: Request
    rows: TrialRows | AccuracyRows | None = None
    plan: Plan = ""


def plan_review(file: ReviewFile) -> list[Job]:
    """Every analysis, ready to run. All mistakes in the file and in the data are raised here."""
    jobs = [Job(name, request) for name, requests in file.requests.items() for request in requests]
    sheets = _Sheets(file)
    with speaking("review file"):
        for job in jobs:
            _require_keys(job.request, file)
            if job.request.in_doubt.isdisjoint(options_of(Input, TrialReading)):
                with _faults_of(job, file):
                    job.rows = sheets.rows(job.request)
        for job in jobs:
            main = next(other for other in jobs if other.question == job.question)
            with _faults_of(job, file):
                try:
                    job.plan = _plan(job, main.plan, sheets)
                except NothingToPoolError as error:
                    if job.request.is_main:
                        raise
                    job.plan = error.finding
        read = ((job.request, job.rows.measure) for job in jobs if isinstance(job.rows, TrialRows))
        require_one_scale(read, file)
        require_weights(file)
        require_judgements_placed(file)
    file.stop_on_faults()
    return jobs


@contextmanager
def _faults_of(job: Job, file: ReviewFile) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        for problem in error.causes:
            if problem.option not in job.request.in_doubt:
                file.fault(job.request.place, problem.option or "data", str(problem))


def _require_keys(request: Request, file: ReviewFile) -> None:
    values, in_doubt = request.values, request.in_doubt
    if request.kind == "outcome" and "better" not in in_doubt:
        try:
            require_direction(values.get("better"))
        except InputError as error:
            file.fault(request.place, "better", str(error))
    if "by" in request.layers[-1].values and {*values, *in_doubt}.isdisjoint(CRITERIA):
        file.fault(request.place, "by", "Subgroups differ in their hierarchy, which needs an mcid.")


class _Sheets:
    """Loads each sheet once, and types its rows once for each way of reading it."""

    def __init__(self, file: ReviewFile) -> None:
        self.path = file.path
        self._tables: dict[object, Table] = {}
        self._rows: dict[object, TrialRows | AccuracyRows] = {}

    def rows(self, request: Request) -> TrialRows | AccuracyRows:
        values = request.values
        if "data" not in values:
            raise InputError('Name the sheet, as in data = "extraction.xlsx".')
        path = self.path(values["data"])
        reading = TrialReading.of(values)
        sheet = path, reading.sheet, reading.encoding
        typing = reading.measure, reading.decimal, reading.missing, reading.arms, reading.match_case
        key = sheet, request.kind, tuple(reading.columns.items()), typing
        if key not in self._rows:
            table = self._tables.get(sheet)
            if table is None or not _has_columns(table, reading):
                table = loaded(path, reading)
                self._tables.setdefault(sheet, table)
            read: Callable[..., Any] = trial_rows if request.kind == "outcome" else accuracy_rows
            self._rows[key] = read(tidied(table, reading), reading)
        return self._rows[key]

    def outcome_columns(self, table: Table) -> set[str]:
        """The columns that some analysis of a sheet takes its results from."""
        return {
            name
            for rows in self._rows.values()
            if (rows.roles.table.sha256, rows.roles.table.sheet) == (table.sha256, table.sheet)
            for role, name in rows.roles.findings.columns.items()
            if role not in OF_STUDIES
        }


def _has_columns(table: Table, reading: Reading) -> bool:
    """The columns that are named help to find a header, so another may lie elsewhere."""
    names = filter(None, reading.columns.values())
    return all(table.column_named(name) or numbered(name, table.columns) for name in names)


def _plan(job: Job, main: Plan, sheets: _Sheets) -> Plan:
    values, rows, is_main = job.request.values, job.rows, job.request.is_main
    if isinstance(rows, TrialRows):
        others = sheets.outcome_columns(rows.roles.table)
        trials = trials_of(rows, TrialReading.of(values), others)
        ranks = not values.keys().isdisjoint(CRITERIA)
        if "judgements" in values:
            values = values | {"judgements": str(sheets.path(values["judgements"]))}
        if is_main:
            return TreatmentPlan.of(trials, values, ranks, outcome=job.question)
        return _beside(main, trials, job.request, ranks) if isinstance(main, TreatmentPlan) else ""
    if isinstance(rows, AccuracyRows):
        from nmaplug.dta.fit import resolved

        data = accuracy_of(rows, Reading.of(values))
        if isinstance(main, AccuracyPlan) and not is_main:
            values = _like_main(values, data, main)
        return AccuracyPlan(data, resolved(AccuracySettings.of(values), data), values.get("at", ()))
    return ""


def _beside(main: TreatmentPlan, trials: Trials, request: Request, ranks: bool) -> Plan:
    """A sensitivity analysis. It goes on without a regression that its studies cannot support."""
    values = request.values
    pooled = pooled_by(trials, values.get("method", "auto")).trials
    reference = _reference_in(pooled, str(main.settings.reference), values.get("merge", {}))
    if reference is None:
        return f"No study of the reference, {main.settings.reference}, is left."
    engine = values.get("engine", "auto")
    values = values | {"reference": reference, "engine": "native" if engine == "auto" else engine}
    try:
        return TreatmentPlan.of(trials, values, ranks)
    except InputError as error:
        at_fault = {problem.option for problem in error.problems}
        if not at_fault <= set(REGRESSION) - request.changes.keys():
            raise
        note = Note("caution", f"There is no regression. {error.problems[0].message}")
    without = {key: value for key, value in values.items() if key not in REGRESSION}
    return TreatmentPlan.of(replace(trials, notes=(*trials.notes, note)), without, ranks)


def _like_main(values: dict[str, Any], data: AccuracyData, main: AccuracyPlan) -> dict[str, Any]:
    """Drop the directions of tests that are gone, and report curves as the main analysis does."""
    from nmaplug.dta.choice import with_test_name
    from nmaplug.dta.design import Design

    thresholds = (
        with_test_name(data, values.get("test_name")).counts.groupby("test")["threshold"].nunique()
    )
    if isinstance(positive := values.get("positive"), dict):
        values = values | {"positive": {t: way for t, way in positive.items() if t in thresholds}}
    if main.settings.model != "curve" or values.get("at", ()) != main.asked_at:
        return values
    counts = with_test_name(main.data, main.settings.test_name).counts
    at = Design(counts, main.settings).on(counts).settings.at
    keeps_curves = values.get("model", "auto") in ("auto", "curve") and values.keys().isdisjoint(
        ["prior", "variant", "constrained"]
    )
    return values | {
        "at": [
            text for text in at if keeps_curves and thresholds.get(text.rpartition("=")[0], 0) > 1
        ]
    }


def _reference_in(trials: Trials, reference: str, merge: dict[str, str]) -> str | None:
    """The main analysis's reference, or the treatment that it has been merged into."""
    renamed = {label_key(old): new for old, new in merge.items()}
    key = label_key(renamed.get(label_key(reference), reference))
    alike = [name for name in trials.treatments if label_key(name) == key]
    return reference if reference in alike else next(iter(alike), None)
