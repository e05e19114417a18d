"""Word output: the reference document that gives it its styles, and some last corrections."""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from nmaplug.core.errors import InputError

BODY, STYLES = "word/document.xml", "word/styles.xml"
UPRIGHT = b'<w:sectPr><w:pgSz w:w="11906" w:h="16838" w:orient="portrait"/></w:sectPr>'
"""What the filter puts before a landscape page."""
STYLE = re.compile(r'<w:style [^>]*w:styleId="([^"]+)".*?</w:style>', re.DOTALL)
NAME = re.compile(r'<w:name w:val="([^"]+)"')


def reference_document(parts: Path, users: Path | None) -> bytes:
    """The house document, zipped from `parts`; or the user's, plus the styles that it lacks."""
    files = _files_in(parts)
    if users is not None:
        house = files[STYLES].decode()
        try:
            files = _unzipped(users)
            files[STYLES] = _with_styles(files[STYLES].decode(), house).encode()
        except OSError as error:
            raise InputError(f"Cannot read {users}: {error.strerror}.") from error
        except (zipfile.BadZipFile, KeyError, UnicodeDecodeError) as error:
            raise InputError(f"{users} is not a Word file. Save it from Word as .docx.") from error
    return _zipped(files)


def own_document(parts: Path, fill: Callable[[str], str], reference: bytes) -> bytes:
    """A Word file zipped from `parts`, with its body filled, and a reference document's styles."""
    files, styles = _files_in(parts), _unzipped(io.BytesIO(reference))[STYLES]
    return _zipped(files | {BODY: fill(files[BODY].decode()).encode(), STYLES: styles})


def finished(document: bytes) -> bytes:
    """Keep rows of tables whole, and give every upright section the last one's page and footer."""
    files = _unzipped(io.BytesIO(document))
    # LibreOffice ignores a style that keeps rows whole.
    body = files[BODY].replace(b"<w:tr><w:tc>", b"<w:tr><w:trPr><w:cantSplit/></w:trPr><w:tc>")
    last = body[body.rfind(b"<w:sectPr") : body.rfind(b"</w:body>")]
    files[BODY] = body.replace(UPRIGHT, last)
    return _zipped(files)


def _files_in(parts: Path) -> dict[str, bytes]:
    return {p.relative_to(parts).as_posix(): p.read_bytes() for p in sorted(parts.rglob("*.*"))}


def _unzipped(path: Path | io.BytesIO) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(document := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return document.getvalue()


def _with_styles(theirs: str, house: str) -> str:
    identifiers = set(STYLE.findall(theirs))
    names = {name.casefold() for name in NAME.findall(theirs)}
    lacking = "".join(
        style[0]
        for style in STYLE.finditer(house)
        if style[1] not in identifiers and NAME.findall(style[0])[0].casefold() not in names
    )
    return theirs.replace("</w:styles>", f"{lacking}</w:styles>")
