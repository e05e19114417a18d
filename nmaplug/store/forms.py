"""The form for the authors' judgements of certainty. It is theirs once they change or name it."""

import codecs
import itertools
import re
import warnings
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from nmaplug.certainty.form import form_of
from nmaplug.core.errors import NmaplugWarning
from nmaplug.ranking.result import Ranking
from nmaplug.review.result import Review
from nmaplug.spec.words import how
from nmaplug.store.publish import is_users
from nmaplug.store.tables import write_table

FIRST = "judgements.csv"
FORM = re.compile(r"judgements(\.new-\d+)?\.csv")


class Forms:
    """Those in the folder that a result is being saved into."""

    def __init__(self, result: object, folder: Path) -> None:
        self._folder, self._is_review = folder, isinstance(result, Review)
        outcomes = result.outcomes if isinstance(result, Review) else {"": result}
        self._rankings = {name: own for name, own in outcomes.items() if isinstance(own, Ranking)}
        self._named = {own.settings.judgements for own in self._rankings.values()} - {None}

    def is_spare(self, name: str) -> bool:
        is_in_use = name in self._named and (self._folder / name).exists()
        return bool(FORM.fullmatch(name)) and not (is_in_use or is_users(self._folder, name))

    def write(self, put: Callable[[str, bytes], None]) -> None:
        """One for all outcomes. It begins with the mark by which Excel knows UTF-8."""
        forms = {name: form_of(r.certainty, r) for name, r in self._rankings.items() if r.certainty}
        if not forms:
            return
        table = pd.concat(forms, names=["outcome"]).reset_index("outcome", drop=not self._is_review)
        names = (f"judgements.new-{k}.csv" if k else FIRST for k in itertools.count())
        put(next(filter(self.is_spare, names)), codecs.BOM_UTF8 + write_table(table)[0])
        if not self._named and is_users(self._folder, FIRST):
            option = how(judgements=(self._folder / FIRST).as_posix())
            advice = "the key judgements in the review file" if self._is_review else option
            text = f"Your {FIRST} in {self._folder} was not used. Name it, with {advice}."
            warnings.warn(text, NmaplugWarning, stacklevel=4)
