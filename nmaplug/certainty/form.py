"""The form in which authors confirm or change the drafts. It holds their entries so far."""

import pandas as pd

from nmaplug.certainty.assessment import whole_evidence
from nmaplug.certainty.result import Certainty
from nmaplug.core.trials import PAIR
from nmaplug.nma.network import Network

CELL = [*PAIR, "domain"]
COLUMNS = [*CELL, "draft", "judgement", "reason", "draft_reason", "evidence", "evidence_now"]


def form_of(certainty: Certainty, network: Network) -> pd.DataFrame:
    """A row for reporting bias in all comparisons, then those with the reference, then the rest.

    An entry keeps the code of the evidence that it was made on. If that has changed, the new code
    stands beside it.
    """
    cells, entries = certainty.reasons, certainty.entries
    is_other = ~cells[PAIR].eq(network.reference).any(axis=1)
    cells = cells.iloc[is_other.argsort(kind="stable")].drop(columns=["judgement", "reason"])
    domains = list(
        dict.fromkeys(["reporting", *entries.loc[entries["treatment1"].isna(), "domain"]])
    )
    whole = pd.DataFrame({"domain": domains}).assign(
        draft_reason="With no treatments, a row is for every comparison.",
        evidence=whole_evidence(network),
    )
    rows = pd.concat([whole, cells], ignore_index=True).rename(columns={"evidence": "now"})
    rows = rows.merge(entries, "left", on=CELL)
    is_changed = rows["evidence"].notna() & (rows["evidence"] != rows["now"])
    is_changed &= rows["status"].isna() | (rows["status"] == "outdated")
    return rows.assign(
        evidence=rows["evidence"].where(is_changed, rows["now"]),
        evidence_now=rows["now"].where(is_changed),
    )[COLUMNS]
