"""The table of concerns behind each rating."""

from nmaplug.certainty.result import DOMAINS, rating_level, rating_words
from nmaplug.core.errors import listing
from nmaplug.core.text import plural
from nmaplug.ranking.result import Ranking

MARKS = {"draft": "", "confirmed": "†", "changed": "†", "outdated": "‡"}


def concerns_table(ranking: Ranking) -> dict[str, list[str]]:
    """Against the reference. Daggers mark the authors' own judgements."""
    assert ranking.certainty
    certainty, reference = ranking.certainty, ranking.reference
    order = list(ranking.fit.against(reference, ranking.settings.better)["treatment1"])
    cells = certainty.against(reference, certainty.reasons)
    columns = {"Treatment": order}
    for domain, name in DOMAINS.items():
        own = cells[cells["domain"] == domain].loc[order]
        columns[name.capitalize()] = (own["judgement"] + own["status"].map(MARKS)).tolist()
    ratings = certainty.against(reference).loc[order]
    return columns | {"Rating": list(map(rating_words, ratings["rating"], ratings["draft"]))}


def ratings_in_words(ranking: Ranking) -> str:
    """As in "low for 5 treatments and very low for 3 (drafts)", against the reference."""
    assert ranking.certainty
    rows = ranking.certainty.against(ranking.reference)
    amounts = rows["rating"].value_counts().sort_index(key=lambda names: names.map(rating_level))
    first, *rest = amounts.items()
    words = [f"{first[0]} for {plural(first[1], 'treatment')}" if rest else str(first[0])]
    words += [f"{rating} for {amount}" for rating, amount in rest]
    drafts = ", in draft ratings" if rows["draft"].all() else ", partly in draft ratings"
    return listing(words) + drafts * bool(rows["draft"].any())
