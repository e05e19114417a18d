"""The result of a whole review."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nmaplug.core.errors import InputError
from nmaplug.core.parts import Result
from nmaplug.core.result import Note, Source
from nmaplug.core.tables import stacked, typed_table
from nmaplug.core.text import aligned, in_blocks, paragraphs
from nmaplug.dta.result import AccuracyFit
from nmaplug.dta.verdicts import AccuracyVerdicts
from nmaplug.nma.network import Network
from nmaplug.ranking.result import Ranking
from nmaplug.review.comparison import Comparison, compare, estimates_beside, studies_of
from nmaplug.review.findings import FINDINGS, findings_of
from nmaplug.review.together import Together
from nmaplug.review.together_words import together_text
from nmaplug.spec.base import unknown
from nmaplug.spec.review import MAIN

EFFECTS = dict.fromkeys(["treatment1", "treatment2"], "str")
EFFECTS |= dict.fromkeys(["effect", "se", "lower", "upper"], "float64")
ACCURACY = {"test": "str", "threshold": "float64", "measure": "str"}
ACCURACY |= dict.fromkeys(["mean", "median", "lower", "upper"], "float64")
ACCURACY |= {"label": "str", "converged": "bool"}
FLAGS = dict.fromkeys(["extrapolated", "misfit"], "bool")
"""Of `accuracy`, in a review that has a diagnostic question."""
ANALYSES = {
    **dict.fromkeys(["outcome", "analysis"], "str"),
    "studies": "Int64",
    **dict.fromkeys(["measure", "reference", "method", "engine"], "str"),
    "tau": "float64",
    **dict.fromkeys(["leader", "unbeaten", "obstacle"], "str"),
}
SENSITIVITY_ACROSS = 2


@dataclass(frozen=True, eq=False)
class Analysis:
    """The main analysis of a question, or a sensitivity analysis.

    Attributes:
        changes: The keys that a sensitivity analysis sets, as the review file writes them.
        obstacle: Why it has no result, as a sentence.
    """

    name: str
    changes: tuple[str, ...]
    obstacle: str | None
    result: Network | AccuracyFit | None


@dataclass(frozen=True, eq=False)
class Question:
    """An outcome or a diagnostic question. Its first analysis is the main one."""

    name: str
    analyses: tuple[Analysis, ...]

    @property
    def main(self) -> Network | AccuracyFit:
        assert self.analyses[0].result is not None
        return self.analyses[0].result

    @property
    def sensitivity(self) -> tuple[Analysis, ...]:
        return self.analyses[1:]

    def comparison(self, analysis: Analysis) -> Comparison:
        if analysis.result is None:
            return Comparison(("It cannot be carried out.", str(analysis.obstacle)), ())
        return compare(self.main, analysis.result)

    def estimate_tables(self, across: int = SENSITIVITY_ACROSS) -> list[dict[str, list[str]]]:
        """The main estimates beside those of a few sensitivity analyses at a time, as text."""
        fitted = [(a.name, a.result) for a in self.sensitivity if a.result is not None]
        tables = []
        for block in in_blocks(fitted, across):
            names, results = zip(("Main analysis", self.main), *block, strict=True)
            labels, columns = estimates_beside(results)
            headings = map(_heading, names, results)
            first = "Treatment" if isinstance(self.main, Network) else "Test"
            tables.append({first: labels} | dict(zip(headings, columns, strict=True)))
        return tables

    def __str__(self) -> str:
        blocks = [f"{self.name}\n{'=' * min(len(self.name), 100)}\n{self.main}"]
        for analysis in self.sensitivity:
            comparison = self.comparison(analysis)
            lines = [f"Sensitivity analysis: {analysis.name}", " ".join(comparison.findings)]
            blocks.append("\n".join([*lines, *(f"Note: {note}" for note in comparison.notes)]))
        return paragraphs(*blocks, *map(aligned, self.estimate_tables()))


def _heading(name: str, result: Network | AccuracyFit) -> str:
    if isinstance(result, Network):
        return f"{name} ({result.trials.measure.code})"
    faults = ["not converged"] * (not result.converged)
    faults += ["does not fit"] * bool(AccuracyVerdicts(result).misfit_tests)
    return f"{name} ({'; '.join(['mean', *faults])})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Review(Result):
    """Every analysis of a review file.

    `review["Response"]` is an outcome's main analysis, and `review["Response", "Low risk"]` one of
    its sensitivity analyses.

    Attributes:
        source: The review file.
        together: None unless two outcomes have an MCID, or one has a weight.
    """

    title: str | None
    authors: tuple[str, ...]
    source: Source
    questions: tuple[Question, ...]
    together: Together | None = None

    def __getitem__(self, key: str | tuple[str, str]) -> Network | AccuracyFit:
        outcome, name = (key, MAIN) if isinstance(key, str) else key
        questions = {question.name: question for question in self.questions}
        if outcome not in questions:
            raise InputError(unknown("outcome", str(outcome), questions))
        analyses = {analysis.name: analysis for analysis in questions[outcome].analyses}
        if name not in analyses:
            raise InputError(unknown("analysis", name, analyses))
        if (result := analyses[name].result) is None:
            raise InputError(f'"{name}" has no result for {outcome}. {analyses[name].obstacle}')
        return result

    def __iter__(self) -> Iterator[str]:
        return (question.name for question in self.questions)

    @property
    def converged(self) -> bool:
        return all(r.converged for _, _, r in self._results() if isinstance(r, AccuracyFit))

    @property
    def notes(self) -> tuple[Note, ...]:
        own = self.together.notes if self.together else ()
        return own + tuple(
            Note(note.kind, f"{outcome}, {name}: {note}")
            for outcome, name, result in self._results()
            for note in result.notes
        )

    @property
    def outcomes(self) -> dict[str, Network]:
        """The main analysis of each outcome of treatments."""
        return {q.name: q.main for q in self.questions if isinstance(q.main, Network)}

    @property
    def overall(self) -> pd.DataFrame | None:
        """The hierarchy over all outcomes, if they have weights."""
        return self.together.overall if self.together else None

    @cached_property
    def summary_of_findings(self) -> pd.DataFrame:
        """Each treatment against the reference, in the main analysis of each outcome."""
        tables = {(name, MAIN): findings_of(result) for name, result in self.outcomes.items()}
        return _by_analysis(tables, FINDINGS).drop(columns="analysis")

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The random-effects estimates of every pair, in every analysis of treatments."""
        tables = {(o, a): r.fit.rows() for o, a, r in self._results() if isinstance(r, Network)}
        return _by_analysis(tables, EFFECTS)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """Pooled sensitivity and specificity, in every diagnostic analysis."""
        tables = {(o, a): _flagged(r) for o, a, r in self._results() if isinstance(r, AccuracyFit)}
        return _by_analysis(tables, ACCURACY | FLAGS if tables else ACCURACY)

    @cached_property
    def analyses(self) -> pd.DataFrame:
        """One row for each analysis, with its size, its method and which treatments lead."""
        rows = []
        for question in self.questions:
            for analysis in question.analyses:
                row: dict[str, Any] = {"outcome": question.name, "analysis": analysis.name}
                if (result := analysis.result) is not None:
                    row["studies"] = len(studies_of(result))
                if isinstance(result, Network):
                    row |= {"measure": result.trials.measure.code, "reference": result.reference}
                    row |= {"engine": result.engine, "tau": result.heterogeneity.tau}
                    row |= {"method": result.fit.method, "unbeaten": "; ".join(result.unbeaten)}
                    row["leader"] = result.leader if isinstance(result, Ranking) else None
                rows.append(row | {"obstacle": analysis.obstacle})
        return typed_table(rows, ANALYSES)

    def _results(self) -> Iterator[tuple[str, str, Network | AccuracyFit]]:
        for question in self.questions:
            for analysis in question.analyses:
                if analysis.result is not None:
                    yield question.name, analysis.name, analysis.result

    def _summary(self) -> str:
        return paragraphs(
            self.title or "",
            *map(str, self.questions),
            together_text(self.together) if self.together else "",
        )


def _flagged(fit: AccuracyFit) -> pd.DataFrame:
    return fit.accuracy.assign(
        extrapolated=fit.accuracy.get("extrapolated", False),
        misfit=bool(AccuracyVerdicts(fit).misfit_tests),
    )


def _by_analysis(
    tables: dict[tuple[str, str], pd.DataFrame], columns: dict[str, str]
) -> pd.DataFrame:
    keys = dict.fromkeys(["outcome", "analysis"], "str")
    if not tables:
        return typed_table([], keys | columns)
    return stacked({key: table[list(columns)] for key, table in tables.items()}, *keys)
