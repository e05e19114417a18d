"""QUADAS-2 judgements, from the columns that hold them."""

import re

import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import listing
from nmaplug.core.numbers import brief
from nmaplug.core.result import Note
from nmaplug.dta.parts import Quality
from nmaplug.readers.names import name_key

ASPECTS = {"risk of bias": "rob|riskofbias|bias", "applicability": "ac|applicability(concerns?)?"}
DOMAINS = {
    "patient selection": "ps|(patient|participant)selection",
    "index test": "it|indextests?",
    "reference standard": "rs|referencestandard",
    "flow and timing": "ft|flow(and)?timing",
}
JUDGEMENTS = ("low", "unclear", "high")
"""From best to worst."""
WORD = re.compile(r"(l|u|h)(ow|nclear|igh)?(risk\w*|concerns?)?")
METADTA_NAME = re.compile(r"(rob|ac)(ps|it|rs|ft)")
METADTA_CODES = {"1": "low", "2": "high", "3": "unclear"}
"""Other sheets number them otherwise, so numbers are read only under MetaDTA's names."""


def quality_of(data: AccuracyData) -> Quality | None:
    """Where a study's tables of one test differ, the worst judgement counts."""
    covariates, tables, notes = data.covariates_by_table, [], []
    for aspect, of_aspect in ASPECTS.items():
        for domain, of_domain in DOMAINS.items():
            pattern = f"(quadas2?)?(({of_aspect})({of_domain})|({of_domain})({of_aspect}))"
            for name in [name for name in covariates if re.fullmatch(pattern, name_key(str(name)))][
                :1
            ]:
                codes = (
                    covariates[name].dropna().map(lambda v: v if isinstance(v, str) else brief(v))
                )
                judgement = codes.astype(str).map(
                    lambda code, name=name: _judgement(code, str(name))
                )
                if unknown := list(dict.fromkeys(codes[judgement.isna()])):
                    text = (
                        f'"{name}" holds {listing(unknown, most=4)}, which the QUADAS-2 figures '
                        "show as missing. Write low, high or unclear."
                    )
                    notes.append(Note("caution", text))
                ordered = pd.Categorical(
                    judgement.reindex(data.counts.index), JUDGEMENTS, ordered=True
                )
                rows = data.counts[["study", "test"]].assign(
                    aspect=aspect, domain=domain, judgement=ordered
                )
                tables.append(rows.groupby(list(rows)[:-1], sort=False, as_index=False).max())
    if not tables:
        return None
    return Quality(
        pd.concat(tables, ignore_index=True).astype({"judgement": "str"}), notes=tuple(notes)
    )


def _judgement(code: str, column: str) -> str | None:
    if word := WORD.fullmatch(name_key(code)):
        return next(judgement for judgement in JUDGEMENTS if judgement[0] == word[1])
    return METADTA_CODES.get(code) if METADTA_NAME.fullmatch(name_key(column)) else None
