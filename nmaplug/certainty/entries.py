"""The authors' own judgements, from their form or from CINeMA's report. Neither is ever written."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from nmaplug.certainty.domains import Row
from nmaplug.certainty.result import AT_MOST, CONCERNS, DOMAINS, NOT_ASSESSED, RATINGS
from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.trials import PAIR, Trials
from nmaplug.nma.contributions import estimates_assessed
from nmaplug.readers.cells import label_key, label_of
from nmaplug.readers.loading import load_table
from nmaplug.readers.names import name_key
from nmaplug.readers.roles import suggestion

COLUMNS = [*PAIR, "domain", "judgement", "reason", "evidence"]
STUDIES = "studies: "
"""CINeMA's report says of the evidence only how many studies compare a pair directly."""
CONFIRMS = re.compile(r"confirm(ed)?|agreed?|ok")
NAMED = {name_key(name): key for key, words in DOMAINS.items() for name in (key, words)}
NAMED |= {"riskofbias": "bias", "rating": "rating", "confidencerating": "rating"}
OF_REPORTING = {"low risk": "none", "undetected": "none", "suspected": "some", "high risk": "major"}
OF_DOMAINS = {name: name for name in (*CONCERNS, NOT_ASSESSED)} | {"no": "none"}
OF_RATINGS = {bound + name: bound + name for bound in ("", AT_MOST) for name in RATINGS}


class Judgements:
    """A file of judgements. Rows with no judgement in them are passed over.

    Attributes:
        outcomes: Those that its rows name.
    """

    def __init__(self, path: Path) -> None:
        table = load_table(
            path, {name: name for name in (*COLUMNS, "comparison", "incoherence")}, None, None
        )
        self._place = table.place
        if table.overfull:
            raise self._error("More cells than the header has names.", table.overfull[0])
        cells = {
            name_key(name): [label_of(c).removeprefix("'") for c in own]
            for name, own in table.columns.items()
        }
        rows = pd.DataFrame(cells, dtype=object).assign(line=table.lines)
        if {"comparison", "confidencerating"} <= cells.keys():
            rows = _from_cinema(rows)
        elif lacking := [name for name in COLUMNS[:4] if name not in rows]:
            raise self._error(f"A file of judgements needs the columns {listing(lacking)}.")
        spare = ["outcome", "comparison", "draft", *COLUMNS]
        rows = rows.assign(**{name: "" for name in spare if name not in rows})
        self._rows = rows[(rows["judgement"] != "") | (rows["reason"] != "")]
        self.outcomes = [name for name in self._rows["outcome"].unique() if name]

    @property
    def has_unnamed_outcome(self) -> bool:
        return bool((self._rows["outcome"] == "").any())

    def entries(self, trials: Trials, reference: str, outcome: str | None = None) -> pd.DataFrame:
        """The `COLUMNS` of those for one analysis. With no treatments, one is for every pair."""
        if outcome is None and len(self.outcomes) > 1:
            message = f"This holds several outcomes: {listing(self.outcomes)}. Use it in a review."
            raise self._error(message)
        own = self._rows["outcome"].map(label_key).isin(["", label_key(outcome or "")])
        names = trials.treatments
        pairs = {
            (names[a], names[b])
            for a, b in zip(*estimates_assessed(trials, reference), strict=True)
        }
        found, problems = dict[tuple[str, ...], tuple[str, ...]](), list[Problem]()
        for row in self._rows[own | (outcome is None)].to_dict("records"):
            try:
                cell = *_pair_in(row, names, pairs), _domain_in(row)
                entry = _judgement_in(row, cell[-1]), row["reason"], row["evidence"]
                if found.setdefault(cell, entry)[0] != entry[0]:
                    raise InputError("An earlier row gives another judgement of the same.")
            except InputError as error:
                problems.append(
                    Problem(
                        str(error), self._place, row["line"], option="judgements", cause=str(error)
                    )
                )
        if problems:
            raise InputError(*problems)
        return entry_table([(*cell, *entry) for cell, entry in sorted(found.items())])

    def _error(self, message: str, line: int | None = None) -> InputError:
        return InputError(Problem(message, self._place, line, option="judgements"))


def entry_table(rows: list[tuple[str, ...]] | None = None) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS, dtype="str").replace("", None)


def _from_cinema(report: pd.DataFrame) -> pd.DataFrame:
    """Its one reason names the domains for which a comparison was rated down."""
    domains = [name for name in report if name in NAMED]
    counted = report.get("numberofstudies", pd.Series("", report.index))
    given = report.get("reasonsfordowngrading", pd.Series("", report.index))
    why = given.map(lambda text: listing(re.findall(r'[^][",]*\w', text)).lower())
    report = report.assign(why=why, evidence=(STUDIES + counted).where(counted != "", ""))
    rows = report.melt(["line", "comparison", "why", "evidence"], domains, "domain", "judgement")
    has_reason = (rows["domain"] == "confidencerating") & (rows["why"] != "")
    reason = ("Rated down in CINeMA for " + rows["why"] + ".").where(
        has_reason, "Judged in CINeMA."
    )
    return rows.assign(reason=reason)[rows["judgement"] != ""]


def _readings(row: Row) -> Iterator[tuple[str, str]]:
    """CINeMA writes A:B, and a name may hold a colon too."""
    text = row["comparison"]
    yield from ((text[:k], text[k + 1 :]) for k, sign in enumerate(text) if sign == ":")
    yield text or row["treatment1"], row["treatment2"]


def _pair_in(row: Row, names: tuple[str, ...], pairs: set[tuple[str, str]]) -> tuple[str, str]:
    """In the stated order of treatments."""
    readings = list(_readings(row))
    if readings == [("", "")]:
        return "", ""
    known = {label_key(name): name for name in names}
    for reading in readings:
        first, second = (n if n in names else known.get(label_key(n), "") for n in reading)
        for pair in pairs & {(first, second), (second, first)}:
            return pair
    if strange := [name for name in readings[0] if label_key(name) not in known]:
        raise InputError(
            f'There is no treatment "{strange[0]}". {suggestion(strange[0], [*names])}'
        )
    raise InputError(f"There is no comparison of {' with '.join(readings[0])} to judge.")


def _domain_in(row: Row) -> str:
    if name_key(row["domain"]) not in NAMED:
        choices = listing([*DOMAINS, "rating"], "or")
        raise InputError(f'There is no domain "{row["domain"]}". Choose {choices}.')
    return NAMED[name_key(row["domain"])]


def _judgement_in(row: Row, domain: str) -> str:
    text = row["judgement"].casefold()
    text = row["draft"].casefold() if CONFIRMS.fullmatch(text) and row["draft"] else text
    known = (
        OF_RATINGS
        if domain == "rating"
        else OF_DOMAINS | (OF_REPORTING if domain == "reporting" else {})
    )
    if (key := re.sub(r" concerns?$", "", text)) not in known:
        choices = listing(RATINGS if domain == "rating" else (*CONCERNS, NOT_ASSESSED), "or")
        fault = (
            f'"{row["judgement"]}" is no judgement of this' if text else "A reason has no judgement"
        )
        raise InputError(f"{fault}. Write {choices}.")
    return known[key]
