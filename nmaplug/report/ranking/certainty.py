"""The table of concerns behind each rating."""

from nmaplug.certainty.result import DOMAINS, rating_words
from nmaplug.ranking.result import Ranking
from nmaplug.report.findings import MOST_SHOWN

MARKS = {"draft": "", "confirmed": "†", "changed": "†", "outdated": "‡"}


def concerns_table(ranking: Ranking) -> dict[str, list[str]]:
    """Against the reference. Daggers mark the authors' own judgements."""
    assert ranking.certainty
    certainty, reference = ranking.certainty, ranking.reference
    order = ranking.fit.against(reference, ranking.settings.better)["treatment1"].tolist()[
        :MOST_SHOWN
    ]
    cells = certainty.against(reference, certainty.reasons)
    columns = {"Treatment": order}
    for domain, name in DOMAINS.items():
        own = cells[cells["domain"] == domain].loc[order]
        columns[name.capitalize()] = (own["judgement"] + own["status"].map(MARKS)).tolist()
    ratings = certainty.against(reference).loc[order]
    return columns | {"Rating": list(map(rating_words, ratings["rating"], ratings["draft"]))}
