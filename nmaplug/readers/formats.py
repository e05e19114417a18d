"""What kind of file this is, told by its content and never by its name."""

import re
from typing import Literal, TypeAlias

from nmaplug.core.errors import InputError, Problem
from nmaplug.readers.archives import ZIP, opened_archive

Format: TypeAlias = Literal["workbook", "Stata", "R", "RevMan 5", "RevMan Web", "text"]

BEGINNINGS: dict[Format, bytes] = {
    "workbook": rb"\xd0\xcf\x11\xe0",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\x00\x01]",
    "R": rb"\x1f\x8b|BZh\d|\xfd7zXZ|RD[XAB][23]\r?\n|X\n\0|A\r?\n[23]\r?\n",
    "RevMan 5": rb"(?s)(\xef\xbb\xbf)?<.*<COCHRANE_REVIEW\b|<COCHRANE_REVIEW\b",
}
OTHERS = {
    "a PDF": rb"%PDF",
    "an SPSS file": rb"\$FL[23]",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "a Parquet or Feather file": rb"PAR1|ARROW1|FEA1",
    "a database": rb"SQLite format|\0\x01\0\0Standard (Jet|ACE)",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a document in rich text": rb"\{\\rtf",
    "a web page, or other XML": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)",
    "JSON": rb"""\s*(\[\s*)?\{\s*"[^"]*"\s*:""",
    "an archive": rb"Rar!|7z\xbc\xaf",
}
OTHER_ARCHIVES = {
    "word/": "a Word document",
    "ppt/": "a PowerPoint presentation",
    "Index/": "a file from Apple Numbers",
    "xl/": "a binary Excel workbook (.xlsb)",
    "content.xml": "an OpenDocument file, but no spreadsheet",
    "": "a zip archive, but no workbook or RevMan data package",
}


def format_of(content: bytes, source: str) -> Format:
    if content.startswith(ZIP):
        return _of_archive(content, source)
    start = content[:2000]
    for kind, pattern in BEGINNINGS.items():
        if re.match(pattern, start):
            return kind
    for what, pattern in OTHERS.items():
        if re.match(pattern, start):
            raise _not_read(what, source)
    return "text"


def _of_archive(content: bytes, source: str) -> Format:
    with opened_archive(content, source) as archive:
        names = archive.namelist()
        is_ods = "mimetype" in names and b"spreadsheet" in archive.read("mimetype")
    if is_ods or "xl/workbook.xml" in names:
        return "workbook"
    if any(name.endswith("data-rows.csv") for name in names):
        return "RevMan Web"
    kinds = (w for start, w in OTHER_ARCHIVES.items() if any(n.startswith(start) for n in names))
    raise _not_read(next(kinds, "an empty archive"), source)


def _not_read(what: str, source: str) -> InputError:
    return InputError(Problem(f"This is {what}. Save the table as CSV or as .xlsx.", source))
