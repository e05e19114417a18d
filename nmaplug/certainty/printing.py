"""Certainty on the terminal."""

from collections.abc import Sequence

from nmaplug.certainty.result import DOMAINS, NOT_ASSESSED, Certainty, rating_words
from nmaplug.core.errors import listing
from nmaplug.core.text import aligned


def certainty_text(certainty: Certainty, reference: str, order: Sequence[str]) -> str:
    rows = certainty.against(reference).loc[list(order)]
    unassessed = [domain for domain in DOMAINS if (rows[domain] == NOT_ASSESSED).all()]
    columns = {
        "Treatment": list(order),
        "Rating": list(map(rating_words, rows["rating"], rows["draft"])),
    }
    columns |= {d.capitalize(): rows[d].tolist() for d in DOMAINS if d not in unassessed}
    lines = [f"Certainty against {reference}, and the concerns behind it", aligned(columns)]
    if unassessed:
        lines.append(f"Not assessed: {listing(DOMAINS[domain] for domain in unassessed)}.")
    if rows["draft"].any():
        lines.append(
            "To confirm or change the drafts, fill in the result folder's judgements.csv, and "
            "give it as the option judgements."
        )
    return "\n".join(lines)
