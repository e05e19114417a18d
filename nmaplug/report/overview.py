"""What the templates of the whole appendix are filled with, across its analyses."""

from collections.abc import Sequence
from typing import Any

from nmaplug.report.command import command_for
from nmaplug.report.document import Analysis
from nmaplug.report.network.outcomes import Outcomes
from nmaplug.report.record import Record
from nmaplug.review.result import Review


def overview(analyses: Sequence[Analysis], reviews: Sequence[Review]) -> dict[str, Any]:
    of_treatments = [analysis for analysis in analyses if analysis.kind != "accuracy"]
    return {
        "analyses": analyses,
        "outcomes": Outcomes(of_treatments, reviews) if of_treatments else None,
        "questions": [analysis for analysis in analyses if analysis.kind == "accuracy"],
        "record": Record(analyses),
        "reviews": [(review.source, command_for(review)) for review in reviews],
    }
