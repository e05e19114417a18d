"""Spellings of the names of studies, treatments and tests."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from nmaplug.core.trials import alphabetical
from nmaplug.readers.cells import each, is_missing, label_key, label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.roles import suggestion
from nmaplug.spec.words import how

IDLE_DECIMALS = re.compile(r"^(\d+)\.0+$")
"""Programs write the code 3 as 3.0 in a column that has gaps."""


def labels_in(findings: Findings, role: str) -> list[str]:
    """The labels in the column that has a role; all blank if there is none."""
    if role not in findings.columns:
        return [""] * len(findings.table.lines)
    cells = findings.table.columns[findings.columns[role]]
    return each(lambda cell: IDLE_DECIMALS.sub(r"\1", label_of(cell)), cells)


def spellings(labels: Iterable[str], match_case: bool = False) -> dict[str, str]:
    """For each label, the commonest of the spellings that share its key."""
    counts = Counter(labels)
    keys = {label: label_key(label, match_case) for label in counts}

    def merit(label: str) -> tuple[int, int, str]:
        plain = label.isascii(), label[-1:] != ".", label[:1].isupper(), not label.isupper()
        return counts[label], sum(plain), label

    usual = {keys[label]: label for label in sorted(counts, key=merit)}
    return {label: usual[key] for label, key in keys.items()}


def unified(
    labels: list[str], what: str, findings: Findings, match_case: bool = False
) -> list[str]:
    """Labels with one spelling each, and a note of what was changed."""
    usual = spellings(labels, match_case)
    by_case = any(label_key(old, True) != label_key(new, True) for old, new in usual.items())
    escape = f" ({how(match_case=True)} keeps them apart)" * (by_case and what == "treatments")
    findings.note_all(
        "corrected",
        f"Names of {what} that differ only in case, spaces or a full stop were read as one{escape}",
        (f'"{label}" as "{usual[label]}"' for label in sorted(usual) if label != usual[label]),
    )
    findings.note_all(
        "caution",
        f"Read as names of {what}, not as missing values",
        (f'"{label}"' for label in sorted(usual) if label and is_missing(label)),
    )
    return [usual[label] for label in labels]


def note_lookalikes(labels: Iterable[str], what: str, findings: Findings) -> None:
    """Point out labels that differ only in punctuation, or by one slip within a long word."""
    alike = defaultdict(list)
    for label in alphabetical(labels):
        text = label.casefold()[:100]
        slips = [
            k for w in re.finditer(r"[^\W\d]{7,}", text) for k in range(w.start(), w.end() - 1)
        ]
        forms = {text, *(text[:k] + text[k + 1 :] for k in slips)}
        for form in {re.sub(r"[-_.,'’()\s](?!\d|$)", "", form) for form in forms}:
            alike[form].append(label)
    findings.note_all(
        "caution",
        f"These names are read as different {what}, though they look alike",
        sorted(" / ".join(group) for group in alike.values() if len(group) > 1),
    )


def named(
    option: str, wanted: Iterable[str], labels: Iterable[str], findings: Findings
) -> list[str]:
    """The labels that the user means by the names in an option. An unknown name is a problem."""
    if not (wanted := list(wanted)):
        return []
    labels = alphabetical(labels)
    known = {label_key(label): label for label in labels}
    for name in wanted:
        if label_key(name) not in known:
            what = "study" if option == "exclude" else "treatment"
            advice = suggestion(name, [*known.values()])
            findings.faulty_option(option, f'There is no {what} "{name}". {advice}')
    wanted = [name for name in wanted if label_key(name) in known]
    return [name if name in labels else known[label_key(name)] for name in wanted]
