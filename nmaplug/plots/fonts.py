"""The fonts of figures and documents, and how much room text takes in them."""

import logging
import re
import sys
import unicodedata
import warnings
from functools import cache
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

from nmaplug.core.errors import NmaplugWarning

ENVIRONMENT_FONTS = Path(sys.prefix) / "fonts"
FONT_FOLDERS = (ENVIRONMENT_FONTS, Path(get_data_path(), "fonts", "ttf"))
"""Where there are fonts that the system may not know of."""

# The first installed family of each group is used, for the characters that earlier groups lack.
GROUPS = (
    ("Arial", "Liberation Sans"),
    ("DejaVu Sans",),
    ("Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "Hiragino Sans GB"),
    ("Malgun Gothic", "Apple SD Gothic Neo"),
    ("Arial Unicode MS", "Droid Sans Fallback", "WenQuanYi Zen Hei"),
)

# Some of these have no bold. Their regular weight serves, and matplotlib need not say so.
logging.getLogger(font_manager.__name__).addFilter(lambda log: "font weight" not in str(log.msg))


@cache
def families() -> tuple[str, ...]:
    """The installed families to draw with, in order of preference."""
    manager = font_manager.fontManager
    # Matplotlib's list of fonts is shared between environments, and may predate this one.
    known = {font.fname for font in manager.ttflist}
    for path in ENVIRONMENT_FONTS.glob("NotoSansCJKjp*"):
        if str(path) not in known:
            manager.addfont(path)
    installed = {font.name for font in manager.ttflist}
    choices = (filter(_loads, filter(installed.__contains__, group)) for group in GROUPS)
    return tuple(filter(None, (next(names, None) for names in choices)))


def _loads(family: str) -> bool:
    """Another environment may have listed a font that this one's FreeType cannot read."""
    try:
        _face(family, bold=False)
    except RuntimeError:
        return False
    return True


@cache
def _face(family: str, bold: bool) -> FT2Font:
    wanted = font_manager.FontProperties(
        family=[family], style="normal", weight="bold" if bold else "normal", stretch="normal"
    )
    face = FT2Font(font_manager.findfont(wanted))
    face.set_size(100, 72)
    return face


@cache
def _advance(character: str, bold: bool = False) -> float | None:
    """The width of a character in ems; None if no font has it."""
    for face in (_face(family, bold) for family in families()):
        if face.get_char_index(ord(character)):
            return face.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 6553600
    return None


def text_width(text: str, size: float = 8, bold: bool = False) -> float:
    """The width in inches of the longest line of `text`, at `size` points."""
    advances = ([_advance(character, bold) for character in line] for line in text.split("\n"))
    return max(sum(1 if em is None else em for em in line) for line in advances) * size / 72


def wrap(text: str, width: float, size: float = 8, bold: bool = False) -> str:
    """Break `text` into lines of at most `width` inches. Nothing is left out."""
    if text_width(text, size, bold) <= width:
        return text
    lines = [""]
    for word in re.findall(r"[^ /-]*[ /-]|[^ /-]+", text.replace("\n", " ")):
        for piece in [word] if text_width(word.rstrip(), size, bold) <= width else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), size, bold) > width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def shortened(text: str, width: float, size: float = 8, bold: bool = False) -> str:
    """`text` within `width` inches, with its middle left out if need be."""
    short, kept = text, min(len(text), 120)
    while text_width(short, size, bold) > width and kept > 3:
        kept -= 1
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return short


def can_draw(text: str) -> bool:
    """Whether the fonts in use have every visible character of `text`."""
    return all(_advance(c) is not None or unicodedata.category(c) in ("Cc", "Cf") for c in text)


def warn_of_missing_characters(text: str, where: str) -> None:
    """Characters that no font has are drawn as empty boxes, which the user must hear of."""
    if missing := [c for c in sorted(set(text)) if not can_draw(c)]:
        warnings.warn(
            f"None of the fonts in use has {' '.join(missing[:12])}, so {where} may show boxes "
            "instead. For Chinese, Japanese or Korean, install Noto Sans CJK (conda-forge: "
            "font-ttf-noto-cjk); for other scripts, Arial Unicode MS. Then delete the fontlist "
            "file in matplotlib's cache folder.",
            NmaplugWarning,
            stacklevel=2,
        )
