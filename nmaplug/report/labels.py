"""The labels of figures, tables, sections and sheets, in a document of several analyses."""

import re
from collections.abc import Mapping

LABEL = re.compile(r"(?<=[@#])(fig|tbl|sec|sheet)-(?=\w)")
DEFINED = re.compile(r"\{#((?:fig|tbl|sec)-[\w-]+)")
MENTIONED = re.compile(r"@((?:fig|tbl|sec|sheet)-[\w-]*\w)")
PREFIX = re.compile(r"(?<=-)part\d+-")


def prefixed(source: str, prefix: str) -> str:
    return LABEL.sub(rf"\g<0>{prefix}", source)


def resolved(source: str, sheets: Mapping[str, str]) -> str:
    """Give sheets their numbers. What an analysis mentions but lacks is one that all share."""
    known = {*DEFINED.findall(source), *sheets}

    def mention(match: re.Match[str]) -> str:
        label = match[1] if match[1] in known else PREFIX.sub("", match[1], count=1)
        return f"Table\xa0{sheets[label]}" if label in sheets else f"@{label}"

    return MENTIONED.sub(mention, source)
