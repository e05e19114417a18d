"""Cells that hold several numbers, under a heading that says what they are: "Mean (SD)", "n/N"."""

import re
import unicodedata
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from nmaplug.core.errors import listing
from nmaplug.readers.cells import Cell, each, is_missing, label_of
from nmaplug.readers.names import match
from nmaplug.readers.table import Table

NUMBER = r"([-−–+]?(?:\d+(?:[.,·]\d+)*|[.,·]\d+)%?|(?i:nr|na|n/a|\?|\*))"
TO = r"(?: ?to ?| ?; ?|[-–—]| [-–—] |, |,(?=[-−]?\d*\.))"
"""A comma with no space, or a dash with one only before it, could belong to a number."""
ASIDE = re.compile(rf"{NUMBER}(?: ?[(\[] ?±? ?| ?(?:±|\+/?-) ?){NUMBER} ?[)\]]?")
INTERVAL = re.compile(rf"{NUMBER},? ?[(\[] ?{NUMBER}{TO}{NUMBER} ?[)\]]")
LIMITS = re.compile(rf"[(\[]? ?{NUMBER}{TO}{NUMBER} ?[)\]]?")
FRACTION = re.compile(rf"{NUMBER} ?(?:/|of) ?{NUMBER}(?: ?\([\d.,]+ ?%?\))?")
BRACKETS = str.maketrans("（）［］／", "()[]/")

LEVEL = r"(?P<level>\d\d(?:\.\d)?)? ?%? ?(?:CI|confidence interval)"
RATIO = r"(?:log|ln)? ?(?:OR|RR|HR|IRR|ROM|(?:odds|risk|hazard|rate) ratio)"
EFFECT = rf"{RATIO}|S?MD|RD|effect(?: size)?|estimate|diff"
KINDS = [
    ("mean", "SD|standard deviation", {ASIDE: ["SD"]}),
    ("mean", "SEM?|standard error", {ASIDE: ["SE"]}),
    (EFFECT, "SE|standard error", {ASIDE: ["SE"]}),
    (f"mean|{EFFECT}", LEVEL, {INTERVAL: ["lower", "upper"]}),
    ("median", "IQR|Q1[-–, ]+Q3|interquartile range", {INTERVAL: ["Q1", "Q3"], ASIDE: ["IQR"]}),
    ("median", "range|min[-–, ]+max", {INTERVAL: ["min", "max"]}),
]
"""A heading's first word, its words in brackets, and the further parts of each form of cell."""
BEFORE, AFTER = r"(?P<before>(?:.*[\W_])??)", r"(?P<after>(?:[\W_].*|\d\d?)?)"
HEADINGS = [
    (
        re.compile(
            rf"{BEFORE}(?P<first>{first})[ ,]*(?:[(\[]|±|\+/?-) ?(?:{rest}) ?[)\]]?{AFTER}", re.I
        ),
        forms,
    )
    for first, rest, forms in KINDS
]
OF_COUNTS = re.compile(rf"{BEFORE}(?:n|r|events?) ?/ ?(?:n|total)(?: ?\(%\))?{AFTER}", re.I)
OF_PERCENTAGES = re.compile(r"(?P<before>.*\w.*[\W_])n ?\(%\)(?P<after>\W*)")
OF_LIMITS = re.compile(rf"(?P<before>){LEVEL}(?P<after>)", re.I)


class Compound(NamedTuple):
    """For each form of cell, the words for its numbers; and the name of each word's column."""

    forms: dict[re.Pattern[str], list[str]]
    names: dict[str, str]


def compound_in(heading: str) -> Compound | None:
    heading = unicodedata.normalize("NFKC", heading[:101]).strip()
    if len(heading) > 100 or not re.search(r"[(\[±+/]|CI|interval", heading):
        return None
    forms: dict[re.Pattern[str], list[str]]
    for pattern, further in HEADINGS:
        if found := pattern.fullmatch(heading):
            forms = {form: [found["first"], *words] for form, words in further.items()}
            return _compound(found, forms)
    others = {OF_COUNTS: {FRACTION: ["events", "n"]}, OF_PERCENTAGES: {ASIDE: ["events", "%"]}}
    for pattern, forms in (others | {OF_LIMITS: {LIMITS: ["lower", "upper"]}}).items():
        if found := pattern.fullmatch(heading):
            return _compound(found, forms)
    return None


def _compound(found: re.Match[str], forms: dict[re.Pattern[str], list[str]]) -> Compound:
    level = found.groupdict().get("level")
    ends = dict.fromkeys(["lower", "upper"], f" {level}%" if level not in (None, "95") else "")
    before, after = (found[side].strip(" ,:()[]_") for side in ("before", "after"))
    if (own := match(before)) and own.role == "events":  # as in "Events, n/N"
        before = ""
    words = (word for parts in forms.values() for word in parts)
    return Compound(forms, {w: f"{before} {w}{ends.get(w, '')} {after}".strip() for w in words})


def with_cells_split(table: Table) -> Table:
    """A cell of no known form stays whole in the first part, and is refused if that is used."""
    compounds = {name: compound_in(heading) for name, heading in table.headings.items()}
    if not any(compounds.values()):
        return table
    split = replace(table, columns={}, headings={}, parts={})
    plain = {name for name, compound in compounds.items() if not compound}
    split.columns = dict.fromkeys(plain, np.empty(0, object))  # These keep their names.
    order = []
    for name, compound in compounds.items():
        cells = table.columns[name]
        parts = each(partial(_parts_of, compound=compound), cells) if compound else []
        if not compound or not any(len(own) > 1 for own in parts):
            split.columns[name], split.headings[name] = cells, table.headings[name]
            order.append(name)
            continue
        split.parts[name] = {}
        for word, heading in compound.names.items():
            column = np.array([own.get(word, "") for own in parts], dtype=object)
            if not all(map(is_missing, column)):
                order.append(split.add(heading, column))
                if role := match(word):
                    split.parts[name][role.role] = order[-1]
    headings = listing(f'"{heading}"' for heading in split.parts)
    notes = [f"Cells with several numbers were split in {headings}."]
    columns = {name: split.columns[name] for name in order}
    return replace(split, columns=columns, notes=table.notes + notes * bool(split.parts))


def _parts_of(cell: Cell, compound: Compound) -> dict[str, Cell]:
    text = label_of(cell).translate(BRACKETS)
    for form, words in compound.forms.items():
        if len(text) < 100 and (found := form.fullmatch(text)):
            return dict(zip(words, found.groups(), strict=True))
    return {next(iter(compound.names)): cell}
