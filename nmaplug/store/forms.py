"""The form for the authors' judgements of certainty. It is theirs once they have changed it."""

import codecs
import itertools
import re
import warnings
from pathlib import Path

import pandas as pd

from nmaplug.certainty.form import form_of
from nmaplug.core.errors import NmaplugWarning
from nmaplug.ranking.result import Ranking
from nmaplug.review.result import Review
from nmaplug.spec.words import how
from nmaplug.store.publish import is_users
from nmaplug.store.tables import write_table

FORM = re.compile(r"judgements(\.new-\d+)?\.csv")


def form_for(result: object) -> bytes | None:
    """One for all outcomes. It begins with the mark by which Excel knows UTF-8."""
    outcomes = result.outcomes if isinstance(result, Review) else {"": result}
    forms = {
        name: form_of(own.certainty, own)
        for name, own in outcomes.items()
        if isinstance(own, Ranking) and own.certainty
    }
    if not forms:
        return None
    table = pd.concat(forms, names=["outcome"]).reset_index("outcome", drop="" in forms)
    return codecs.BOM_UTF8 + write_table(table)[0]


def name_of_form(folder: Path) -> str:
    names = (f"judgements{f'.new-{k}' if k else ''}.csv" for k in itertools.count())
    return next(name for name in names if not is_users(folder, name))


def warn_if_unused(result: object, folder: Path) -> None:
    """Authors who fill in the form may well expect a rerun to find it."""
    outcomes = result.outcomes.values() if isinstance(result, Review) else [result]
    is_named = any(isinstance(own, Ranking) and own.settings.judgements for own in outcomes)
    if not is_named and is_users(folder, "judgements.csv"):
        advice = how(judgements=(folder / "judgements.csv").as_posix())
        advice = "the key judgements in the review file" if isinstance(result, Review) else advice
        text = f"Your judgements.csv in {folder} was not used. Name it, with {advice}."
        warnings.warn(text, NmaplugWarning, stacklevel=3)
