"""A draft as a commented review file, and as a summary for the terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from nmaplug.core.errors import listing
from nmaplug.core.measures import MEASURES
from nmaplug.core.text import paragraphs, plural
from nmaplug.readers.cells import label_of
from nmaplug.readers.roles import quoted
from nmaplug.review.draft import Draft, Section
from nmaplug.review.draft_rows import Sensitivity
from nmaplug.spec.words import toml

PROBLEMS_SHOWN = 3

OPENING = """\
# A review file, drafted by nmaplug init. Check each section against your protocol, rename it, or
# delete it. A line that begins with # is not read: to use one, remove that # and set its value.
# title = "The title of the review\""""
BETTER = '# better = "higher"  # or "lower": which values of this outcome are better? Needed.'
MCID = (
    "# mcid = NUMBER  # The least {} that matters to patients. It adds a hierarchy and certainty."
)
MEASURE = '# measure = "CODE"  # What the reported effects are: {}. Needed.'
POSITIVE = (
    '# positive = "below"  # or "above": which side of a threshold is a positive result? Needed\n'
    "# for a test with several thresholds, unless labels such as MMSE<25 say so."
)
ANOTHER = """\
# [[outcome]]
# name = "Another outcome"
# columns = { events = "COLUMN", n = "COLUMN" }  # or mean, sd and n
# measure = "OR\""""


def review_text(draft: Draft, data: str) -> str:
    """The review file. `data` is the path of the sheet, from the file's folder."""
    blocks = [
        [OPENING, *_keys({"data": data} | draft.shared)],
        *map(_section, draft.sections),
        *_sensitivity_analyses(draft.sections),
        _remainder(draft),
    ]
    return paragraphs(*blocks) + "\n"


def summary(draft: Draft) -> str:
    """What was found, and what is left for the user to settle."""
    found = []
    for section in draft.sections:
        facts = ", ".join(filter(None, [section.values.get("measure"), section.size]))
        found.append(f"  [[{section.kind}]] {section.name}" + (f": {facts}" if facts else ""))
        fresh = [line for line in _problems(section) if f"    {line}" not in found]
        found += (
            f"    {line}" for line in fresh or ["To mend: as above."] * bool(section.problems)
        )
    for analysis in filter(None, dict.fromkeys(section.sensitivity for section in draft.sections)):
        state = "commented out, until you say which level is high" if analysis.unranked else ""
        found.append(f"  [[sensitivity]] {analysis.name}: {state or listing(analysis.where)}")
    return paragraphs(["Found:", *found], (f"Passed over: {why}" for why in draft.passed_over))


def keys_to_set(draft: Draft) -> list[str]:
    """Those that a draft never guesses."""
    outcomes = [section for section in draft.sections if section.kind == "outcome"]
    is_wanted = {
        "better": bool(outcomes),
        "measure": not all(section.values["measure"] for section in outcomes),
        "positive": len(outcomes) < len(draft.sections),
    }
    return [key for key, wanted in is_wanted.items() if wanted]


def _keys(values: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {toml(value)}" for key, value in values.items() if value]


def _comment(text: str) -> str:
    """Text that may hold users' labels, none of which can end the comment."""
    return textwrap.fill(label_of(text), 100, initial_indent="# ", subsequent_indent="# ")


def _problems(section: Section) -> list[str]:
    lines = [f"To mend: {problem}" for problem in section.problems[:PROBLEMS_SHOWN]]
    if more := len(section.problems[PROBLEMS_SHOWN:]):
        lines.append(f"And {plural(more, 'more problem')}, which nmaplug review lists.")
    return lines


def _section(section: Section) -> Iterator[str]:
    yield f"[[{section.kind}]]"
    yield from _keys({"name": section.name} | section.values)
    if section.kind == "accuracy":
        yield POSITIVE
    elif code := section.values["measure"]:
        yield from (BETTER, MCID.format(MEASURES[code].name))
    else:
        yield from (MEASURE.format(listing(MEASURES, "or")), BETTER, MCID.format("effect"))
    yield _comment(section.findings.notes[0].text)
    yield from map(_comment, _problems(section))


def _sensitivity_analyses(sections: list[Section]) -> Iterator[list[str]]:
    """Each names the sections that it is for, unless they are all, and of one kind."""
    scopes: dict[Sensitivity, list[Section]] = defaultdict(list)
    for section in sections:
        if section.sensitivity:
            scopes[section.sensitivity].append(section)
    for analysis, scope in scopes.items():
        is_for_all = len(scope) == len(sections) and len({s.kind for s in scope}) == 1
        has_namesake = sum(other.name == analysis.name for other in scopes) > 1
        values = {
            "name": f"{analysis.name} ({scope[0].name})" if has_namesake else analysis.name,
            "where": analysis.where,
            "outcomes": [] if is_for_all else [section.name for section in scope],
        }
        lines = ["[[sensitivity]]", *_keys(values)]
        if analysis.unranked:
            levels = quoted(analysis.unranked, "and", 10)
            advice = f"The levels of the risk of bias are {levels}. In where, name the high one."
            lines = [_comment(advice), *(f"# {line}" for line in lines)]
        yield lines


def _remainder(draft: Draft) -> Iterator[str]:
    """What has no section, and how to give it one."""
    yield from (_comment(f"Passed over: {why}") for why in draft.passed_over)
    read = [section.findings for section in draft.sections if section.kind == "outcome"]
    used = {(f.table.sheet, name) for f in read for name in f.columns.values()}
    if unused := [n for f in read for n in f.table.columns if (f.table.sheet, n) not in used]:
        names = quoted(unused, "and", 60)
        yield _comment(f"The other columns are {names}. If some hold an outcome, add it like this:")
        yield ANOTHER
