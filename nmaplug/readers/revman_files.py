"""RevMan's files as rows of studies, under the column names of RevMan Web."""

import re
from collections.abc import Iterator
from typing import TypeAlias
from xml.etree import ElementTree

import pandas as pd

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.archives import opened_archive
from nmaplug.readers.limits import require_within

Record: TypeAlias = dict[str, str]

OF_STUDY = {
    "EVENTS_1": "Experimental cases",
    "MEAN_1": "Experimental mean",
    "SD_1": "Experimental SD",
    "TOTAL_1": "Experimental N",
    "EVENTS_2": "Control cases",
    "MEAN_2": "Control mean",
    "SD_2": "Control SD",
    "TOTAL_2": "Control N",
    "EFFECT_SIZE": "Mean",
}
OF_KIND = {
    "DICH": OF_STUDY,
    "CONT": OF_STUDY,
    "IV": OF_STUDY | {"ESTIMATE": "GIV Mean", "SE": "GIV SE"},
    "IPD": OF_STUDY | {"O_E": "O-E", "VAR": "Variance"},
    "TEST": {count: count for count in ("TP", "FP", "FN", "TN")},
}
ANALYSIS = ["Analysis group", "Analysis number"]
SETTINGS = [
    "Analysis group name",
    "Experimental intervention",
    "Control intervention",
    "Experimental group label",
    "Control group label",
    "Effect measure",
    "Swap event and non-event",
]


def review_frame(content: bytes, source: str) -> pd.DataFrame:
    """From an `.rm5` file. RevMan declares no entities, which could make a small file swell."""
    require_within("cells", content.count(b"<") + content.count(b'="'), source)
    try:
        if b"<!DOCTYPE" in content or b"\0" in content:
            raise ElementTree.ParseError("it has a document type")
        review = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        message = f"The RevMan file cannot be read: {error}. Save it again in RevMan."
        raise InputError(Problem(message, source)) from None
    studies = {
        study.get("ID"): {"Study": study.get("NAME", ""), "Study year": study.get("YEAR", "")}
        for study in review.iter("STUDY")
    }
    return pd.DataFrame(
        studies.get(row.get("STUDY_ID"), {"Study": _name_in(row.get("STUDY_ID", ""))})
        | context
        | {name: row.get(key, "") for key, name in OF_KIND[row.tag.removesuffix("_DATA")].items()}
        for context, row in _rows_of(review)
    )


def _rows_of(review: ElementTree.Element) -> Iterator[tuple[Record, ElementTree.Element]]:
    for test in review.iterfind("ANALYSES_AND_DATA/TESTS/TEST"):
        yield from (({"Test": _text(test, "NAME")}, row) for row in test.iterfind("TEST_DATA"))
    for comparison in review.iterfind("ANALYSES_AND_DATA/COMPARISON"):
        group = _text(comparison, "NAME")
        for outcome in comparison:
            if (kind := outcome.tag.removesuffix("_OUTCOME")) not in OF_KIND:
                continue
            context = {
                "Analysis group name": group,
                "Analysis name": _text(outcome, "NAME"),
                "Experimental group label": _text(outcome, "GROUP_LABEL_1"),
                "Control group label": _text(outcome, "GROUP_LABEL_2"),
                "Effect measure": outcome.get("EFFECT_MEASURE") or _text(outcome, "EFFECT_MEASURE"),
                "Swap event and non-event": outcome.get("SWAP_EVENTS", ""),
            }
            for part in (outcome, *outcome.iterfind(f"{kind}_SUBGROUP")):
                own = context | {"Subgroup": "" if part is outcome else _text(part, "NAME")}
                yield from ((own, row) for row in part.iterfind(f"{kind}_DATA"))


def _text(element: ElementTree.Element, tag: str) -> str:
    child = element.find(tag)
    return "" if child is None else "".join(child.itertext())


def _name_in(identifier: str) -> str:
    """STD-MRC_x002d_1-1974 stands for "MRC-1 1974"."""
    spaced = identifier.removeprefix("STD-").replace("-", " ")
    return re.sub(r"_x([0-9a-f]{4})_", lambda code: chr(int(code[1], 16)), spaced)


def package_frame(content: bytes, source: str) -> pd.DataFrame:
    """From RevMan Web's data package: each row of data, with the settings of its analysis."""
    with opened_archive(content, source) as archive:

        def table(ending: str) -> pd.DataFrame:
            names = [n for n in archive.namelist() if n.endswith(ending) and "/._" not in n]
            if len(names) != 1:
                return pd.DataFrame(columns=ANALYSIS, dtype="str")
            require_within("cells", archive.read(names[0]).count(b","), source)
            return pd.read_csv(archive.open(names[0]), dtype="str", keep_default_na=False)

        rows, settings = table("data-rows.csv"), table("overall-estimates-and-settings.csv")
    if not set(ANALYSIS) <= {*rows} & {*settings}:
        return rows
    settings = settings.reindex(columns=[*ANALYSIS, *(n for n in SETTINGS if n not in rows)])
    return rows.merge(settings.drop_duplicates(ANALYSIS), "left", on=ANALYSIS)
