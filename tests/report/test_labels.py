"""Users' text comes out as typed."""

import html
import io
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmaplug.report import write_document
from nmaplug.report.text import as_shown, escape
from nmaplug.report.workbook import Sheet, workbook
from tests.report import examples
from tests.report.examples import AWKWARD
from tests.report.reading import plain, read

FROM_CASE_07 = ("NA", "None", "β-blocker, 5 mg | *bid*", "A:B + C")


@given(st.text(st.characters(exclude_categories=["C", "Zl", "Zp"])))
def test_escaping_loses_nothing_and_leaves_no_markup(text):
    escaped = str(escape(text))
    assert as_shown(escaped) == text
    assert not set(escaped) & set("\\`*{}[]<>#$@|&~^\"'!")


def test_plain_labels_stay_readable_in_the_source():
    assert (
        escape("Hale 2010 (CL3-045): 2.5 mg/day, age_mean")
        == "Hale 2010 (CL3-045): 2.5 mg/day, age_mean"
    )


@pytest.mark.quarto
@pytest.mark.parametrize("suffix", ["html", "docx"])
def test_cells_captions_headings_and_alt_texts(awkward_folder, suffix):
    report = read(awkward_folder / f"appendix.{suffix}")
    cells = list(report.table("Summary of findings"))
    for label in {*AWKWARD, *FROM_CASE_07} - {"{{< env HOME >}}", examples.case(7).reference}:
        assert any(cell.startswith(f"{label} ") for cell in cells)
    assert "Each treatment against {{< env HOME >}}, most" in report.text
    league = next(rows for caption, rows in report.tables.items() if "League table" in caption)
    assert {"A|B", "$x$", "@ref", "#panic()"} <= {row[k] for k, row in enumerate(league)}
    assert report.headings[0] == " ".join(AWKWARD)
    for words in ("<b>Pain</b> @ 1 | #2", "1. `Sleep`"):
        assert any(heading.endswith(words) for heading in report.headings)
    assert any("against {{< env HOME >}}, from" in alt for alt in report.alts)
    assert 'O\'Neil "Jr" and {{< env HOME >}}' in report.text
    assert f"{Path.home()}" not in report.text
    assert "⟦" not in report.text.replace("⟦3c⟧", "")


@pytest.mark.quarto
def test_the_workbook_holds_text_and_no_formula(awkward_folder):
    book = read(awkward_folder / "appendix-tables.xlsx")
    first, second = book.captioned("Evidence by treatment")
    assert (set(first), set(second)) == (set(AWKWARD), set(FROM_CASE_07))
    assert "#age $y$" in next(iter(book.captioned("Included studies")[0].values()))
    assert book.captioned("(<b>Pain</b> @ 1 | #2)")
    folded = html.unescape((awkward_folder / "appendix.html").read_text(encoding="utf-8"))
    assert all(f"<td>{label}" in folded for label in AWKWARD)
    assert "<!--covered" not in folded

    cells = ["=1+1", "+A1", "@SUM(A1)", "007", "1e5", "https://example.org", "{=A1}"]
    sheet = Sheet("S1", "=T", "=S", "=C", [("=H",), *zip(cells), ("<r><t>a</t></r>",)])
    with zipfile.ZipFile(io.BytesIO(workbook("=Title", [sheet]))) as archive:
        pages = b"".join(archive.read(f"xl/worksheets/sheet{k}.xml") for k in (1, 2))
        assert all(f">{cell}<".encode() in archive.read("xl/sharedStrings.xml") for cell in cells)
        assert b"<r>" not in archive.read("xl/sharedStrings.xml")
    assert b"<f" not in pages


@pytest.mark.quarto
def test_pdf(awkward_folder):
    text = read(awkward_folder / "appendix.pdf").text.replace(" ", "")
    for label in (*AWKWARD, *FROM_CASE_07):
        assert text.count(label.replace(" ", "")) >= 1
    assert "Eachtreatmentagainst{{<envHOME>}}" in text
    assert f"{Path.home()}" not in text
    assert "⟦" not in text.replace("⟦3c⟧", "")


@pytest.mark.quarto
def test_figures(awkward_folder):
    """Matplotlib writes each string that it draws as a comment, with its hyphens set apart."""
    for name in ("network", "abilities", "ranks"):
        drawing = (awkward_folder / "figures" / f"part1-{name}.svg").read_text(encoding="utf-8")
        drawn = {html.unescape(text) for text in re.findall("<!-- (.*?) -->", drawing)}
        assert {label.replace("--", "- -") for label in AWKWARD} <= drawn


@pytest.mark.quarto
def test_text_at_the_start_of_a_paragraph_is_not_markup(tmp_path):
    labels = ["1. a", "iv) b", "(c) d", "- e", "+ f", "= g", "# h", "> i", "---", "::: j", "% k"]
    labels += [
        "/ l: m",
        "a // b /* c",
        "x -5 ... y",
        "[a](b)",
        "www.a.org http://a.b",
        "&amp;",
        "Table: n",
        ": o",
        "p_q_r __s__ _t_",
    ]
    template = tmp_path / "own.qmd"
    template.write_text("{% for label in labels %}\n{{ label }}\n\n{% endfor %}")
    paths = write_document(
        template, {"labels": labels}, tmp_path / "out", ["docx", "pdf"], title="T"
    )
    for path in paths:
        assert " ".join(labels) in plain(read(path).text)
