"""The studies' risk of bias and indirectness as low, moderate or high."""

import re
from collections.abc import Mapping

from nmaplug.core.errors import InputError, Problem
from nmaplug.core.trials import Trials
from nmaplug.nma.contributions import GRADED, MOST_LEVELS
from nmaplug.nma.description import coded_levels
from nmaplug.readers.cells import label_key
from nmaplug.readers.roles import quoted
from nmaplug.spec.words import how

GRADES = ("low", "moderate", "high")
CODES = (
    re.compile(r"1|l|low|no concerns?"),
    re.compile(r"2|m|u|moderate|medium|unclear|some( concerns?)?"),
    re.compile(r"3|h|(very )?high|serious|critical|major( concerns?)?"),
)
"""An S could be "some concerns" or "serious", so it is asked about."""
FILLER_WORDS = re.compile(r"\b(risk|of bias|indirectness)\b|[_.]")


def grade_of(code: str, stated: Mapping[str, str]) -> int | None:
    """A position in `GRADES`, or None for a code that is not known."""
    for own, grade in stated.items():
        if label_key(own) == label_key(code):
            return GRADES.index(grade)
    words = " ".join(FILLER_WORDS.sub(" ", code.casefold().replace("_", " ")).split())
    return next((k for k, pattern in enumerate(CODES) if pattern.fullmatch(words)), None)


def require_known_grades(trials: Trials, stated: Mapping[str, str]) -> None:
    """Beside a code that is not known, a number may be on another scale, such as 0 to 2."""
    problems = []
    for role in GRADED:
        name = getattr(trials, role)
        codes = [*filter(None, coded_levels(trials.covariates[name])[1])] if name else []
        unknown = [code for code in codes if grade_of(code, stated) is None]
        if any(code[:1].isdigit() and grade_of(code, {}) is None for code in codes):
            own = set(map(label_key, stated))
            unknown = [
                code
                for code in codes
                if label_key(code) not in own and (code[:1].isdigit() or code in unknown)
            ]
        if unknown or len(codes) >= MOST_LEVELS:
            unknown = unknown or codes
            message = (
                f"It is not known what {quoted(unknown, 'and', 8)} "
                f"{'mean' if len(unknown) > 1 else 'means'} here. Say whether each is low, "
                f"moderate or high, as in {how(grades={unknown[0]: 'moderate'})}, or set the "
                f"column aside with {how(columns={role: ''})}."
            )
            problems.append(Problem(message, trials.source.name, column=name, option="grades"))
    if problems:
        raise InputError(*problems)
