"""The summary of findings as a Word file of its own. It needs no Quarto."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from nmaplug.report.document import TEMPLATES
from nmaplug.report.findings import FindingsTable
from nmaplug.report.tables import markdown_table
from nmaplug.report.text import INVISIBLE
from nmaplug.report.word import own_document, reference_document


def findings_path(stem: Path) -> Path:
    """Beside the appendix that has this stem."""
    prefix = "" if stem.name == "appendix" else f"{stem.name}-"
    return stem.with_name(f"{prefix}summary-of-findings.docx")


def findings_document(tables: Sequence[FindingsTable], title: str, styles: Path | None) -> bytes:
    """`styles` is the user's own Word file, if there is one."""
    with_widths = [(table, _widths(table)) for table in tables]

    def fill(source: str) -> str:
        template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
        return INVISIBLE.sub(" ", template.render(title=title, tables=with_widths, zip=zip))

    return own_document(
        TEMPLATES / "findings", fill, reference_document(TEMPLATES / "word", styles)
    )


def _widths(table: FindingsTable) -> list[int]:
    columns = {name: [cell.markdown for cell in cells] for name, cells in table.columns.items()}
    return markdown_table(columns)[1]
