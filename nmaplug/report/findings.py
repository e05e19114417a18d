"""The summary-of-findings table, as text for the appendix and for Word."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmaplug.certainty.result import DOMAINS, NOT_ASSESSED, rating_symbols, rating_words
from nmaplug.core import numbers
from nmaplug.core.text import plural
from nmaplug.nma.absolute_words import AbsoluteWords
from nmaplug.nma.network import Network
from nmaplug.ranking.result import Ranking
from nmaplug.report.tables import across
from nmaplug.report.text import Markdown, bold, escape, lines
from nmaplug.review.findings import findings_of

Row = Mapping[Any, Any]

LETTERS = [*string.ascii_lowercase, *map("".join, product(string.ascii_lowercase, repeat=3))]
MOST_SHOWN = 40
"""An appendix shows the table for so many treatments. The Word file has all."""
HEADINGS = {
    "treatment": "Treatment, and direct evidence",
    "effect": "Effect (CI)",
    "without": "Without the treatment",
    "with": "With the treatment",
    "difference": "Difference",
    "certainty": "Certainty",
    "rank": "Rank",
    "meaning": "What it means",
}
IN_GENERAL = {
    "bias": "Much of the evidence is from studies that are not at low risk of bias.",
    "indirectness": "Much of the evidence is from studies that do not match the question.",
    "incoherence": "Direct and indirect evidence disagree, or cannot be shown to agree.",
}
"""The drafts' own reasons give numbers here, and would each need a letter."""


class Cell(NamedTuple):
    lines: tuple[str, ...]
    marks: str = ""

    @property
    def markdown(self) -> Markdown:
        return Markdown(f"{lines(*self.lines)} {self.marks}".strip())


EMPTY = Cell(("",))


class FindingsTable:
    """One outcome's `rows`, each with its cells by role, and the `headings` of those roles.

    Args:
        most: Asks for the compact table of an appendix. Of a larger network, that shows only so
            many treatments, and those that are significantly worse.
        letters: Of the notes so far, by their text. Tables that are shown as one share them.
    """

    def __init__(
        self,
        network: Network,
        outcome: str | None,
        most: int | None = None,
        letters: dict[str, str] | None = None,
    ) -> None:
        self.network, self.outcome = network, outcome
        self._words = AbsoluteWords(network.absolute, network.scale) if network.absolute else None
        self._certainty = network.certainty if isinstance(network, Ranking) else None
        self._is_compact = most is not None
        self._letters = {} if letters is None else letters
        rows = findings_of(network)
        treatments = rows["treatment"].unique()
        is_worse = (rows["direction"] == "worse") & (rows["lower"] * rows["upper"] > 0)
        rows = rows[rows["treatment"].isin(treatments[:most]) | is_worse]
        self.left_out = len(treatments) - rows["treatment"].nunique()
        self.has_drafts = bool(rows["draft"].any())
        self.has_baselines = bool(rows["treatment"].duplicated().any())
        # A further baseline gets a row that holds only the absolute effects.
        self.rows = [
            dict(self._absolute(row) if is_further else self._cells(row))
            for row, is_further in zip(
                rows.to_dict("records"), rows["treatment"].duplicated(), strict=True
            )
        ]

    @property
    def headings(self) -> dict[str, str]:
        own = {"effect": self.network.scale.heading}
        if words := self._words:
            unit = words.unit and ", " + words.unit.replace("per 1,000", "per\xa01,000")
            quantity = words.absolute.quantity.capitalize()
            own |= {role: f"{quantity} {role}{unit}" for role in ("without", "with")}
            own |= {"difference": f"Difference{unit}"}
        return {
            role: own.get(role, name) for role, name in HEADINGS.items() if role in self.rows[0]
        }

    @property
    def columns(self) -> dict[str, list[Cell]]:
        return {
            heading: [row.get(role, EMPTY) for row in self.rows]
            for role, heading in self.headings.items()
        }

    @property
    def notes(self) -> dict[str, str]:
        return {letter: text for text, letter in self._letters.items()}

    @property
    def particulars(self) -> str:
        """What holds for this outcome, in sentences."""
        network, scale = self.network, self.network.scale
        better = f"; {network.settings.better} is better" * bool(network.settings.better)
        said = [
            f"{scale.name} ({scale.level} CI) against {network.reference}, from a network of "
            f"{plural(len(network.trials.studies), 'study')}{better}."
        ]
        if self._words:
            said.append(self._words.baseline(network.reference))
        if network.settings.typical_sd:
            said.append(f"The difference is for an SD of {network.settings.typical_sd:g}.")
        if isinstance(network, Ranking) and network.settings.roe:
            low, high = (numbers.brief(limit, 3) for limit in network.settings.roe)
            said.append(f"Effects from {numbers.span(low, high)} count as little or no difference.")
        if network.scores and (not isinstance(network, Ranking) or network.hierarchy.obstacle):
            said.append("Ranks are by the P-score.")
        if self._certainty is None:
            said.append("Certainty was not rated.")
        if self.left_out:
            said.append(
                f"The other {plural(self.left_out, 'treatment')} are in the Word file of this "
                "table."
            )
        return " ".join(filter(None, said))

    @property
    def explanation(self) -> str:
        return f"{self.particulars} {how_to_read([self])}"

    def _estimate(self, text: str) -> Cell:
        """A compact table has the interval under the value."""
        return Cell(tuple(text.split(" ", 1)) if self._is_compact else (text,))

    def _absolute(self, row: Row) -> Iterator[tuple[str, Cell]]:
        if (words := self._words) is None:
            return
        has_baseline = words.absolute.origin != "none"
        if has_baseline:
            yield "without", Cell((words.amount(row["baseline"]),))
            yield "with", self._estimate(words.value(row))
        if has_baseline or self.network.settings.typical_sd:
            yield "difference", self._estimate(words.difference(row))

    def _cells(self, row: Row) -> Iterator[tuple[str, Cell]]:
        effect = self.network.scale.interval(row["effect"], row["lower"], row["upper"])
        yield "treatment", Cell((row["treatment"], *_direct(row)))
        yield "effect", self._estimate(effect)
        yield from self._absolute(row)
        if self._certainty:
            words = rating_words(row["rating"], row["draft"])
            words = words.replace(" (draft)", "*") if self._is_compact else words
            marks = ",".join(sorted(self._marks(row["treatment"]), key=LETTERS.index))
            yield "certainty", Cell((words, rating_symbols(row["rating"])), marks)
        if not pd.isna(row["rank"]):
            limits = numbers.span(str(row["rank_lower"]), str(row["rank_upper"]))
            yield "rank", self._estimate(f"{row['rank']} ({limits})")
        against = rf" (than|from) {re.escape(row['reference'])}\.$"
        statement = re.sub(against, ".", row["statement"]) if self._is_compact else row["statement"]
        yield "meaning", Cell((statement,))

    @cached_property
    def _reasons(self) -> dict[str, list[Row]]:
        assert self._certainty
        rows = self._certainty.against(self.network.reference, self._certainty.reasons)
        reasons: dict[str, list[Row]] = {}
        for treatment, cell in zip(rows.index, rows.to_dict("records"), strict=True):
            reasons.setdefault(treatment, []).append(cell)
        return reasons

    def _marks(self, treatment: str) -> Iterator[str]:
        for text in filter(None, map(_note, self._reasons[treatment])):
            yield self._letters.setdefault(text, LETTERS[len(self._letters)])


def how_to_read(tables: Sequence[FindingsTable], mark: str = "") -> str:
    said = ["CI, confidence interval."]
    if any("rank" in table.headings for table in tables):
        said.append(
            "After a rank, in brackets, are those that the true effect may have. Treatments that "
            "differ too little to matter may share a rank."
        )
    if any(table.has_drafts for table in tables):
        said.append(
            f"{mark}A draft rating, and the statement from it, await the authors' judgement."
        )
    return " ".join(said)


def as_one_table(tables: Sequence[FindingsTable]) -> dict[str, list[Markdown]]:
    """Each outcome under a row that runs across the table. One baseline needs no column."""
    columns = {}
    for role, general in HEADINGS.items():
        headings = {table.headings[role] for table in tables if role in table.headings}
        if not headings or (role == "without" and not any(t.has_baselines for t in tables)):
            continue
        cells = []
        for table in tables:
            name = f"{bold(f'{table.outcome}.')} " if table.outcome else ""
            opening = across(Markdown(f"{name}{escape(table.particulars)}"))
            cells.append(opening if role == "treatment" else Markdown())
            cells += [row.get(role, EMPTY).markdown for row in table.rows]
        columns[headings.pop() if len(headings) == 1 else general] = cells
    return columns


def _direct(row: Row) -> list[str]:
    if not row["studies"]:
        return ["Indirect only"]
    text = plural(row["studies"], "study").replace(" ", "\xa0")
    if np.isnan(row["participants"]):
        return [text]
    return [f"{text}, n\xa0=\xa0{numbers.count(round(row['participants']))}"]


def _note(cell: Row) -> str:
    """Nothing for a draft that finds no concern."""
    is_own = cell["reason"] != cell["draft_reason"]
    reason: str = cell["reason"] if isinstance(cell["reason"], str) else "No reason was given."
    stale = " The evidence has changed since the authors judged this." * (
        cell["status"] == "outdated"
    )
    if cell["domain"] == "rating":
        return f"The authors' rating. {reason if is_own else ''}{stale}" if is_own or stale else ""
    name, concern = DOMAINS[cell["domain"]], cell["judgement"]
    if concern == NOT_ASSESSED and not is_own:
        return f"{name.capitalize()} was not assessed, so the certainty may be lower."
    if concern == "none" and not (stale or (is_own and cell["status"] == "changed")):
        return ""
    opening = {"none": "No concerns about", NOT_ASSESSED: "No assessment of"}.get(
        concern, f"{concern.capitalize()} concerns about"
    )
    reason = reason if is_own else IN_GENERAL.get(cell["domain"], reason)
    return f"{opening} {name}{', in the authors’ judgement' * is_own}. {reason}{stale}"
