"""The certainty of each network estimate, and the words for it."""

from dataclasses import dataclass

import pandas as pd

from nmaplug.core.parts import Part
from nmaplug.core.trials import PAIR

DOMAINS = {
    "bias": "within-study bias",
    "reporting": "reporting bias",
    "indirectness": "indirectness",
    "imprecision": "imprecision",
    "heterogeneity": "heterogeneity",
    "incoherence": "incoherence",
}
CONCERNS = ("none", "some", "major")
"""Each takes as many levels off the rating as its position."""
NOT_ASSESSED = "not assessed"
RATINGS = ("high", "moderate", "low", "very low")
AT_MOST = "at most "


@dataclass(frozen=True, eq=False)
class Certainty(Part):
    """Drafts, and the authors' judgements where they have given any.

    Attributes:
        ratings: `treatment1, treatment2, rating, draft`, and a column for each domain. A rating
            is a `draft` until the authors have given it, on the evidence as it now stands.
        reasons: `treatment1, treatment2, domain, judgement, reason, status, draft, draft_reason,
            evidence`, for each domain and for the "rating". The `status` is "draft", "confirmed",
            "changed", or "outdated" if the evidence has changed since the authors judged it.
            `evidence` is a code that changes with it.
        entries: The authors' own, as they were read.
        cinema: The studies, as CINeMA takes them.
    """

    ratings: pd.DataFrame
    reasons: pd.DataFrame
    entries: pd.DataFrame
    cinema: pd.DataFrame

    def against(self, reference: str, table: pd.DataFrame | None = None) -> pd.DataFrame:
        """The ratings, or another table's rows, of each other treatment against the reference."""
        rows = self.ratings if table is None else table
        first, second = (rows[side] for side in PAIR)
        other = first.where(second == reference, second).rename("treatment")
        return rows.set_index(other)[((first == reference) | (second == reference)).to_numpy()]


def rating_words(rating: str, is_draft: bool) -> str:
    return rating.capitalize() + " (draft)" * bool(is_draft)


def rating_level(rating: str) -> int:
    """From 0 for high to 3 for very low."""
    return RATINGS.index(rating.removeprefix(AT_MOST))


def rating_symbols(rating: str) -> str:
    """GRADE's four circles."""
    level = rating_level(rating)
    return "⊕" * (len(RATINGS) - level) + "◯" * level
