"""The drafts and the authors' entries together."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from nmaplug.certainty.cinema import cinema_input
from nmaplug.certainty.domains import Draft, Drafts, Row
from nmaplug.certainty.entries import STUDIES, Judgements, entry_table
from nmaplug.certainty.grades import require_known_grades
from nmaplug.certainty.result import (
    AT_MOST,
    CONCERNS,
    DOMAINS,
    NOT_ASSESSED,
    RATINGS,
    Certainty,
)
from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.parts import digest
from nmaplug.core.result import Note
from nmaplug.core.trials import PAIR, Trials
from nmaplug.nma.contributions import estimates_assessed
from nmaplug.nma.network import Network
from nmaplug.spec.options import RankSettings

REASONS = [*PAIR, "domain", "judgement", "reason", "status", "draft", "draft_reason", "evidence"]
EVERY_PAIR = ("", "")


def checked_entries(
    trials: Trials, settings: RankSettings, outcome: str | None = None
) -> pd.DataFrame:
    """The authors' entries for an analysis. This checks the studies' grades too, and is quick."""
    if settings.certainty:
        require_known_grades(trials, settings.grades)
    if settings.judgements is None:
        return entry_table()
    if not settings.certainty:
        raise InputError(Problem("Judgements are of certainty, which is off.", option="judgements"))
    reference = trials.reference_named(settings.reference)
    return Judgements(Path(settings.judgements).expanduser()).entries(trials, reference, outcome)


def assess_certainty(
    network: Network, settings: RankSettings, limits: tuple[float, float], entries: pd.DataFrame
) -> Certainty:
    names, drafts = network.trials.treatments, Drafts(network, settings, limits)
    sides = estimates_assessed(network.trials, network.reference)
    pairs = {(names[first], names[second]) for first, second in zip(*sides, strict=True)}
    rows = network.fit.rows()
    rows = rows[
        [pair in pairs for pair in zip(*(rows[side].tolist() for side in PAIR), strict=True)]
    ]
    judged = _Judged(network, entries)
    cells = [cell for row in rows.to_dict("records") for cell in judged.cells(row, drafts.of(row))]
    reasons = pd.DataFrame(cells, columns=REASONS, dtype="str")

    step = len(DOMAINS) + 1
    by_domain = {domain: reasons["judgement"].array[k::step] for k, domain in enumerate(DOMAINS)}
    ratings = reasons.iloc[step - 1 :: step].reset_index(drop=True)
    ratings = ratings[PAIR].assign(
        rating=ratings["judgement"],
        draft=ratings["status"].isin(["draft", "outdated"]),
        **by_domain,
    )
    cinema = cinema_input(network.trials, settings.grades)
    return Certainty(ratings, reasons, entries, cinema, notes=tuple(_cautions(reasons)))


def whole_evidence(network: Network) -> str:
    """The code for a judgement of every comparison at once."""
    rows = network.fit.rows()
    return _code(sorted(map("{:.3g} {:.3g}".format, rows["effect"].abs().round(9), rows["se"])))


def _code(*evidence: object) -> str:
    """It begins with a letter that keeps a spreadsheet from taking it for a number."""
    return f"x{digest(*evidence)[:8]}"


class _Judged:
    """Lays the authors' entries over the drafts."""

    def __init__(self, network: Network, entries: pd.DataFrame) -> None:
        rows = entries.fillna("").to_dict("records")
        self._entries = {(row["treatment1"], row["treatment2"], row["domain"]): row for row in rows}
        self._whole = whole_evidence(network) if rows else ""
        direct = network.description.comparisons.to_dict("records") if rows else []
        self._studies = {(row["treatment1"], row["treatment2"]): row["studies"] for row in direct}

    def cells(self, row: Row, drafts: dict[str, Draft]) -> Iterator[tuple[Any, ...]]:
        """The `REASONS` of one estimate. Its rating follows the domains as they are judged."""
        pair, concerns = (row["treatment1"], row["treatment2"]), {}
        estimate = f"{abs(round(row['effect'], 9)):.3g} {row['se']:.3g}"
        for domain, draft in drafts.items():
            cell = self._cell(pair, domain, draft, _code(estimate, *draft))
            concerns[domain] = cell[REASONS.index("judgement")]
            yield cell
        yield self._cell(pair, "rating", _rating(concerns), _code(estimate, *drafts.values()))

    def _cell(self, pair: tuple[str, str], domain: str, draft: Draft, code: str) -> tuple[Any, ...]:
        own = self._entries.get((*pair, domain))
        if (entry := own or self._entries.get((*EVERY_PAIR, domain))) is None:
            return *pair, domain, *draft, "draft", *draft, code
        current = (code, f"{STUDIES}{self._studies.get(pair, 0)}") if own else (self._whole,)
        is_same = entry["judgement"] in (draft.concern, draft.concern.removeprefix(AT_MOST))
        status = "confirmed" if is_same else "changed"
        status = status if entry["evidence"] in ("", *current) else "outdated"
        reason = entry["reason"] or (draft.reason if is_same else None)
        return *pair, domain, entry["judgement"], reason, status, *draft, code


def _rating(concerns: dict[str, str]) -> Draft:
    """From high, one level down for each "some" and two for each "major"."""
    having = {
        own: [DOMAINS[d] for d, c in concerns.items() if c == own]
        for own in (*CONCERNS, NOT_ASSESSED)
    }
    level = min(len(having["some"]) + 2 * len(having["major"]), len(RATINGS) - 1)
    openings = {
        "major": "Major concerns about",
        "some": "Some concerns about",
        NOT_ASSESSED: "Not assessed:",
    }
    said = (
        f"{opening} {listing(having[own])}." for own, opening in openings.items() if having[own]
    )
    is_bound = having[NOT_ASSESSED] and level < len(RATINGS) - 1
    return Draft(
        AT_MOST * bool(is_bound) + RATINGS[level], " ".join(said) or "No domain raises concerns."
    )


def _cautions(reasons: pd.DataFrame) -> Iterator[Note]:
    faults = {
        "were made on evidence that has changed since, and must be checked": reasons["status"]
        == "outdated",
        "change the draft, and give no reason": reasons["reason"].isna(),
    }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            rows = reasons[is_faulty]
            cells = rows["treatment1"] + " v " + rows["treatment2"] + " (" + rows["domain"] + ")"
            text = f"These of the authors' judgements {fault}: {listing(cells, most=8)}."
            yield Note("caution", text)
