"""Reading rendered documents back: their text, their tables and their alt texts."""

import math
import re
import zipfile
from dataclasses import dataclass, field
from html.parser import HTMLParser
from xml.etree import ElementTree

import pypdf
from python_calamine import CalamineWorkbook

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


@dataclass
class Read:
    text: str = ""
    headings: list = field(default_factory=list)
    tables: dict = field(default_factory=dict)  # caption: rows of cells, the headings first
    alts: list = field(default_factory=list)
    pages: list = field(default_factory=list)  # of a PDF, each with its line breaks
    smallest_font: float = 0.0

    def captioned(self, words):
        """Each table whose caption holds `words`, as {first cell: {heading: cell}}."""
        return [
            {row[0]: dict(zip(rows[0], row, strict=len(row) > 1)) for row in rows[1:]}
            for caption, rows in self.tables.items()
            if words in caption
        ]

    def table(self, words):
        (table,) = self.captioned(words)
        return table


def plain(text):
    return " ".join(text.split())


def numbers_in(text):
    found = re.findall(r"−?\d[\d,]*\.?\d*", text)
    return [float(number.replace("−", "-").replace(",", "")) for number in found]


class _Html(HTMLParser):
    def __init__(self):
        super().__init__()
        self.read, self.pieces, self.starts = Read(), [], {}
        self.caption, self.rows, self.is_code = "", [], False

    def handle_starttag(self, tag, attributes):
        self.starts[tag] = len(self.pieces)
        self.is_code = tag in ("script", "style")
        if tag == "br":
            self.pieces.append(" ")
        elif tag == "img":
            self.read.alts.append(dict(attributes).get("alt"))
        elif tag == "table":
            self.rows = []
        elif tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        self.is_code = False
        inside = plain("".join(self.pieces[self.starts.get(tag, 0) :]))
        if tag in ("td", "th"):
            self.rows[-1].append(inside)
        elif tag == "figcaption":
            self.caption = inside
        elif tag == "table" and self.caption.startswith("Table"):
            self.read.tables[self.caption] = self.rows
            self.caption = ""
        elif tag in ("h1", "h2", "h3"):
            self.read.headings.append(inside)

    def handle_data(self, data):
        if not self.is_code:
            self.pieces.append(data)


def read_html(path):
    parser = _Html()
    parser.feed(path.read_text(encoding="utf-8"))
    parser.read.text = plain("".join(parser.pieces))
    return parser.read


def read_docx(path):
    def words(element):
        return plain("".join(e.text or " " for e in element.iter() if e.tag in (f"{W}t", f"{W}br")))

    with zipfile.ZipFile(path) as archive:
        body = ElementTree.fromstring(archive.read("word/document.xml")).find(f"{W}body")
    read, caption = Read(text=" ".join(map(words, body.iter(f"{W}p")))), ""
    read.alts = [e.get("descr") for e in body.iter() if e.tag.endswith("}docPr")]
    for block in body:
        if block.tag == f"{W}tbl":
            rows = block.iter(f"{W}tr")
            read.tables[caption] = [[words(cell) for cell in row.iter(f"{W}tc")] for row in rows]
        elif block.tag == f"{W}p":
            caption, style = words(block), block.find(f"{W}pPr/{W}pStyle")
            if style is not None and style.get(f"{W}val").startswith(("Heading", "Title")):
                read.headings.append(caption)
    return read


def read_pdf(path):
    sizes = []

    def measure(text, matrix, text_matrix, font, size):
        if text.strip():
            sizes.append(size * math.hypot(*matrix[2:4]) * math.hypot(*text_matrix[2:4]))

    pages = [page.extract_text(visitor_text=measure) for page in pypdf.PdfReader(path).pages]
    return Read(text=plain(" ".join(pages)), pages=pages, smallest_font=round(min(sizes), 2))


def read_xlsx(path):
    """Each sheet but the contents is a table, under its heading and caption."""
    book, read = CalamineWorkbook.from_path(path), Read()
    for name in book.sheet_names[1:]:
        cells = book.get_sheet_by_name(name).to_python()
        (heading, *_), (caption, *_), _, *rows = ([plain(cell) for cell in row] for row in cells)
        width = max(k for k, cell in enumerate(rows[0], 1) if cell)
        read.tables[f"{heading}. {caption}"] = [row[:width] for row in rows]
    read.text = " ".join(c for rows in read.tables.values() for row in rows for c in row)
    return read


def read(path):
    readers = {".html": read_html, ".docx": read_docx, ".pdf": read_pdf, ".xlsx": read_xlsx}
    return readers[path.suffix](path)
