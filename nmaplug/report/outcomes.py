"""What the template on all the outcomes of a review is filled with."""

from nmaplug.core.errors import listing
from nmaplug.plots.outcomes import outcome_pages
from nmaplug.review.result import Review
from nmaplug.review.together_words import on_dominance, on_weights


def outcomes_context(review: Review) -> dict[str, object]:
    context: dict[str, object] = {
        "review": review,
        "together": review.together,
        "outcome_pages": outcome_pages,
    }
    if (together := review.together) is None:
        return context
    dominating = together.dominance.groupby("treatment2")["treatment1"]
    dominated = {name: listing(others, most=12) for name, others in dominating}
    return context | {
        "dominance": on_dominance(together),
        "dominated": dominated,
        "weights": on_weights(together),
    }
