"""The summary-of-findings table of one outcome, as text for the appendix and for Word."""

import string
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmaplug.certainty.result import DOMAINS, NOT_ASSESSED, rating_symbols
from nmaplug.core import numbers
from nmaplug.core.text import plural
from nmaplug.nma.absolute_words import AbsoluteWords
from nmaplug.nma.network import Network
from nmaplug.ranking.result import Ranking
from nmaplug.report.text import Markdown, lines
from nmaplug.review.findings import findings_of

Row = Mapping[Any, Any]

LETTERS = [*string.ascii_lowercase, *map("".join, product(string.ascii_lowercase, repeat=3))]
MOST_SHOWN = 40
"""An appendix shows the table for so many treatments. The Word file has all."""
IN_GENERAL = {
    "bias": "Much of the evidence is from studies that are not at low risk of bias.",
    "indirectness": "Much of the evidence is from studies that do not match the question.",
    "incoherence": "Direct and indirect evidence disagree, or cannot be shown to agree.",
}
"""The drafts' own reasons give numbers here, and would each need a letter."""


class Cell(NamedTuple):
    lines: tuple[str, ...]
    marks: str = ""


class FindingsTable:
    """`columns` hold the cells under each heading, and `notes` the reasons by their letters."""

    def __init__(self, network: Network, outcome: str | None, most: int | None = None) -> None:
        self.network, self.outcome = network, outcome
        self._words = AbsoluteWords(network.absolute, network.scale) if network.absolute else None
        self._certainty = network.certainty if isinstance(network, Ranking) else None
        self._letters: dict[str, str] = {}
        rows = findings_of(network)
        treatments = rows["treatment"].unique()
        self.left_out = len(treatments[most:]) if most else 0
        self._rows = rows[rows["treatment"].isin(treatments[:most])].to_dict("records")
        # A further baseline gets a row that holds only the absolute effects.
        cells = [
            dict(self._absolute(row) if is_further else self._cells(row))
            for row, is_further in zip(self._rows, rows["treatment"].duplicated(), strict=False)
        ]
        self.columns = {name: [row.get(name, Cell(("",))) for row in cells] for name in cells[0]}
        self.notes = {letter: text for text, letter in self._letters.items()}

    @property
    def markdown(self) -> dict[str, list[Markdown]]:
        def written(cell: Cell) -> Markdown:
            return Markdown(f"{lines(*cell.lines)}{f'^{cell.marks}^' if cell.marks else ''}")

        return {heading: list(map(written, cells)) for heading, cells in self.columns.items()}

    @property
    def explanation(self) -> str:
        """How to read it, in sentences."""
        network, scale = self.network, self.network.scale
        said = [
            f"Network estimates against {network.reference}, from "
            f"{plural(len(network.trials.studies), 'study')}, with {scale.level} confidence "
            f"intervals. {scale.measure.code} is the {scale.measure.name}."
        ]
        if network.settings.better:
            said.append(f"{network.settings.better.capitalize()} values are better.")
        if self._words:
            said.append(self._words.baseline(network.reference))
        if network.settings.typical_sd:
            said.append(f"The difference is for an SD of {network.settings.typical_sd:g}.")
        if isinstance(network, Ranking) and network.settings.roe:
            low, high = (numbers.brief(limit, 3) for limit in network.settings.roe)
            said.append(f"Effects from {low} to {high} count as little or no difference.")
        if network.scores:
            has_hierarchy = isinstance(network, Ranking) and not network.hierarchy.obstacle
            said.append(
                f"Ranks are by the {'hierarchy' if has_hierarchy else 'P-score'}, and in brackets "
                "are those that the true effect may have."
            )
        if self._certainty is None:
            said.append("Certainty was not rated.")
        elif any(row["draft"] for row in self._rows):
            said.append("A draft rating, and the statement from it, await the authors' judgement.")
        return " ".join(filter(None, said))

    def _absolute(self, row: Row) -> Iterator[tuple[str, Cell]]:
        if (words := self._words) is None:
            return
        unit = words.unit and ", " + words.unit.replace("per 1,000", "per\xa01,000")
        quantity, has_baseline = (
            words.absolute.quantity.capitalize(),
            words.absolute.origin != "none",
        )
        if has_baseline:
            yield f"{quantity} without{unit}", Cell((words.amount(row["baseline"]),))
            yield f"{quantity} with{unit}", Cell((words.value(row),))
        if has_baseline or self.network.settings.typical_sd:
            yield f"Difference{unit}", Cell((words.difference(row),))

    def _cells(self, row: Row) -> Iterator[tuple[str, Cell]]:
        scale = self.network.scale
        yield "Treatment, and direct evidence", Cell((row["treatment"], *_direct(row)))
        yield scale.heading, Cell((scale.interval(row["effect"], row["lower"], row["upper"]),))
        yield from self._absolute(row)
        if self._certainty:
            rating = rating_symbols(row["rating"]), row["rating"].capitalize()
            marks = ",".join(sorted(self._marks(row["treatment"]), key=LETTERS.index))
            yield "Certainty", Cell((*rating, *["(draft)"] * row["draft"]), marks)
        if not pd.isna(row["rank"]):
            limits = numbers.span(str(row["rank_lower"]), str(row["rank_upper"]))
            yield "Rank", Cell((f"{row['rank']} ({limits})",))
        yield "What it means", Cell((row["statement"],))

    def _marks(self, treatment: str) -> Iterator[str]:
        assert self._certainty
        reasons = self._certainty.reasons
        pair = [treatment, self.network.reference]
        for cell in reasons[
            reasons["treatment1"].isin(pair) & reasons["treatment2"].isin(pair)
        ].to_dict("records"):
            if text := _note(cell):
                yield self._letters.setdefault(text, LETTERS[len(self._letters)])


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
