"""Checks of a review file that concern several of its outcomes at once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from nmaplug.certainty.entries import Judgements
from nmaplug.core.errors import InputError, listing
from nmaplug.core.measures import Measure
from nmaplug.readers.cells import label_key
from nmaplug.spec.base import unknown
from nmaplug.spec.review import CRITERIA, Request, ReviewFile


def require_one_scale(measures: Iterable[tuple[Request, Measure]], file: ReviewFile) -> None:
    """An MCID may serve several ratios, but not both a ratio and a difference."""
    first_use: dict[str, Measure] = {}
    for request, other in measures:
        if origin := request.origin(*CRITERIA):
            one = first_use.setdefault(origin.place, other)
            if one != other and not (one.is_ratio and other.is_ratio):
                text = f"The MCID is for the {one.name}. Give one for the {other.name} here."
                file.fault(request.place, "mcid", text)


def require_weights(file: ReviewFile) -> None:
    """Weights have no default, so every outcome with an MCID has one, or none has."""
    outcomes = [request for request in _outcomes(file).values() if not request.in_doubt]
    ranked = [request for request in outcomes if request.origin(*CRITERIA)]
    for request in outcomes:
        if request.origin("weight") is request.layers[-1] and request not in ranked:
            file.fault(request.place, "weight", "An outcome needs an mcid to be weighed.")
    weights = [request.values["weight"] for request in ranked if "weight" in request.values]
    for request in ranked if weights else ():
        if "weight" not in request.values:
            text = "Other outcomes have a weight. Give this one too; 0 leaves it out."
            file.fault(request.place, "weight", text)
        elif not any(weights):
            file.fault(request.place, "weight", "Some outcome's weight must be above 0.")


def require_judgements_placed(file: ReviewFile) -> None:
    """Every entry must be for just one outcome, which is rated and takes that file."""
    users: dict[Path, dict[str, Request]] = defaultdict(dict)
    for name, request in _outcomes(file).items():
        if "judgements" in request.values and request.origin(*CRITERIA):
            users[file.path(request.values["judgements"])][name] = request
        elif request.origin("judgements") is request.layers[-1] and not request.in_doubt:
            file.fault(request.place, "judgements", "Certainty needs an mcid.")
    if "judgements" in file.top.values and not users:
        file.fault(file.top.place, "judgements", "Certainty needs an outcome with an mcid.")
    for path, requests in users.items():
        with suppress(InputError):  # Each outcome reports that the file cannot be read.
            for fault in _misplaced(Judgements(path), requests):
                origin = next(iter(requests.values())).origin("judgements") or file.top
                file.fault(origin.place, "judgements", f"{path.name}: {fault}")


def _outcomes(file: ReviewFile) -> dict[str, Request]:
    return {name: own[0] for name, own in file.requests.items() if own[0].kind == "outcome"}


def _misplaced(judgements: Judgements, outcomes: Mapping[str, Request]) -> list[str]:
    known = set(map(label_key, outcomes))
    faults = [
        unknown("rated outcome", name, outcomes)
        for name in judgements.outcomes
        if label_key(name) not in known
    ]
    if judgements.has_unnamed_outcome and len(outcomes) > 1:
        faults.append(
            f"Some rows name no outcome, and could be for {listing(outcomes, 'or')}. Give them a "
            "column outcome, or name the file in the section of the outcome that it is for."
        )
    return faults
