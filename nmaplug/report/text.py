"""Users' text in a Quarto source.

Neither backslashes nor entities stop Quarto from reading text as markup or as a shortcode. So each
character that could mean something is written as a token of its code point, `MMSE<25` as
`MMSE⟦3c⟧25`, and the filter support/filter.lua turns tokens back once Quarto has done its work.
Letters, digits and harmless punctuation stay as they are, which keeps the source readable.
"""

import re
import shlex
from collections.abc import Iterable

from markupsafe import Markup

from nmaplug.core.errors import listing

Markdown = Markup
"""Text that is Quarto source already. Join it with f-strings: its own `+` escapes as for HTML."""

LINE_BREAK = "⟦a⟧"

UNSAFE = re.compile(
    r"""[!"#$&'*<>@\[\\\]^`{|}~⟦⟧]"""
    r"|(?<=-)-|(?<=\.)\.|(?<= ) "  # dashes, ellipses and runs of spaces
    r"|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])"  # an underscore, unless it is inside a word
    r"|(?<![\w)]):|:(?=\S)"  # fences, definitions and addresses
    r"|(?:^|(?<=^ ))[-+=%(]"  # the start of a list, or the underline of a heading
)
NUMBERED = re.compile(r"^( ?(?:\d+|[A-Za-z]|[ivxlcdmIVXLCDM]+))([.)])(?= |$)")
INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def escape(value: object) -> Markdown:
    """`value` as text that comes out as typed. `Markdown` passes unchanged."""
    if isinstance(value, Markdown):
        return value
    text = UNSAFE.sub(lambda match: _token(match[0]), INVISIBLE.sub(" ", str(value)))
    return Markdown(NUMBERED.sub(lambda match: match[1] + _token(match[2]), text))


def _token(character: str) -> str:
    return f"⟦{ord(character):x}⟧"


def bold(value: object) -> Markdown:
    return Markdown(f"**{escape(value)}**")


def code(value: object) -> Markdown:
    return Markdown(f"`{escape(value)}`")


def lines(*values: object) -> Markdown:
    """Values on lines of their own, within a cell or a paragraph."""
    return Markdown(LINE_BREAK.join(map(escape, values)))


def joined(values: Iterable[object], separator: str = "") -> Markdown:
    """Values with the markup `separator` between them."""
    return Markdown(separator.join(map(escape, values)))


def listed(values: Iterable[object], conjunction: str = "and", most: int | None = None) -> Markdown:
    """As in "A, B and C". Past `most` values, the rest are counted."""
    return Markdown(listing(map(escape, values), conjunction, most))


def shell_lines(command: str, width: int = 84) -> Markdown:
    """A shell command over several lines, broken only before options."""
    options: list[list[str]] = []
    for word in shlex.split(command):
        if word.startswith("--") or not options:
            options.append([])
        options[-1].append(word)
    rows = [shlex.join(options[0])]
    for option in map(shlex.join, options[1:]):
        if len(f"{rows[-1]} {option}") > width:
            rows[-1] += " \\"
            rows.append(" ")
        rows[-1] += f" {option}"
    return lines(*rows)


def as_shown(source: str) -> str:
    """Roughly what an escaped cell will show, for measuring it."""
    plain = re.sub(r"@(?:fig|tbl|sec)-[\w-]+", "Section\xa000", source)
    return re.sub(r"⟦([0-9a-f]+)⟧", lambda m: chr(int(m[1], 16)), re.sub(r"[*`^]", "", plain))
