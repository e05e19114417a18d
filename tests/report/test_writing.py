"""Edited sources, users' templates and styles, and what is left when Quarto fails."""

import os
import select
import subprocess
import zipfile

import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.report import quarto, write_appendix
from tests.report import examples
from tests.report.reading import read

BRIEF = """\
# Leader {#sec-leader}

{% set context = analyses[0].context %}
{{ context.hierarchy.leaders | listed }} leads.

{% call figure("network", context.plot_network(results[0])) %}A network.{% endcall %}
{% call table("counts", context.evidence.by_treatment()) %}Counts.{% endcall %}
"""


@pytest.fixture
def write(tmp_path):
    """Write a short appendix, from a user's own template, in the folder `out`."""
    (tmp_path / "brief.qmd").write_text(BRIEF)

    def written(case=12, formats=(), name="appendix", **options):
        options = {"template": tmp_path / "brief.qmd"} | options
        return write_appendix([examples.case(case)], tmp_path / "out" / name, formats, **options)

    return written


def edit(path):
    path.write_text(path.read_text(encoding="utf-8") + "\nOur own remark.\n", encoding="utf-8")
    return path.read_bytes()


@pytest.mark.quarto
def test_an_edited_source_is_kept_and_rendered(tmp_path):
    folder, template = tmp_path / "out", tmp_path / "brief.qmd"
    template.write_text(BRIEF)
    (tmp_path / "_quarto.yml").write_text("project:\n  type: website\n")
    nm.save(examples.case(12), folder)
    write_appendix([examples.case(12)], folder / "appendix", [], template=template)
    edited = edit(folder / "appendix.qmd")

    outcome = CliRunner().invoke(main, ["report", str(folder), "--template", str(template)])
    assert outcome.exit_code == 0, outcome.output
    assert "your version is rendered" in outcome.output
    assert (folder / "appendix.qmd").read_bytes() == edited
    assert "Our own remark." in read(folder / "appendix.html").text


@pytest.mark.quarto
def test_an_edited_source_never_meets_other_results(write, tmp_path):
    write(12)
    source = tmp_path / "out" / "appendix.qmd"
    edited = edit(source)
    with pytest.warns(nm.NmaplugWarning, match="not made from these results.*appendix.new-1.qmd"):
        (page,) = write(7, ["html"])
    assert source.read_bytes() == edited
    assert "Our own remark." not in read(page).text
    assert "A:B + C" in read(page).text

    command = ["quarto", "render", source.name, "--to", "docx"]
    by_hand = subprocess.run(command, cwd=source.parent, capture_output=True, check=False)
    assert by_hand.returncode
    assert b"made from other results" in by_hand.stderr


def test_an_unedited_source_is_replaced_and_old_figures_go(write, tmp_path):
    write(12, template=None)
    (tmp_path / "out" / "figures" / "mine.png").write_text("mine")
    write(7, title="Second")
    assert "Second" in (tmp_path / "out" / "appendix.qmd").read_text(encoding="utf-8")
    names = {path.name for path in (tmp_path / "out" / "figures").iterdir()}
    assert names == {"network.svg", "network.png", "mine.png"}


def test_an_edited_source_keeps_its_figures(write, tmp_path):
    write(template=None)
    edit(tmp_path / "out" / "appendix.qmd")
    (tmp_path / "out" / "figures" / "network.svg").write_text("retouched")
    with pytest.warns(nm.NmaplugWarning, match="your version is rendered"):
        write()
    assert (tmp_path / "out" / "figures" / "network.svg").read_text() == "retouched"
    assert (tmp_path / "out" / "figures" / "forest.svg").is_file()


def test_appendices_in_one_folder_keep_their_own_figures(write, tmp_path):
    for case, name in [(12, "appendix"), (7, "pain 1"), (16, "pain-1")]:
        write(case, name=name)
    drawings = {path.read_bytes() for path in (tmp_path / "out").rglob("network.svg")}
    assert len(drawings) == 3


def test_without_quarto_everything_else_is_there(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(nm.DependencyError, match=r"(?s)Install Quarto.*saved as CSV"):
        write(formats=["docx"])
    for name in ("appendix.qmd", "figures/network.png", "appendix.results/1/tables/abilities.csv"):
        assert (tmp_path / "out" / name).is_file()


@pytest.mark.quarto
def test_when_quarto_fails_its_complaint_is_passed_on(write, tmp_path):
    (tmp_path / "brief.qmd").write_text("```{=typst}\n#no-such-thing\n```\n")
    with pytest.raises(nm.DependencyError, match=r"(?s)Quarto failed.*unknown variable"):
        write(formats=["pdf"])
    assert not list((tmp_path / "out").glob("_*"))


@pytest.mark.quarto
def test_a_reference_document_gives_its_styles(write, tmp_path):
    theirs = tmp_path / "journal.docx"
    command = ["quarto", "pandoc", "-o", theirs, "--print-default-data-file", "reference.docx"]
    subprocess.run(command, check=True)
    (path,) = write(formats=["docx"], reference_doc=theirs)
    with zipfile.ZipFile(path) as archive:
        styles = archive.read("word/styles.xml").decode()
    assert 'w:asciiTheme="minorHAnsi"' in styles
    assert 'w:ascii="Arial"' not in styles
    assert styles.count('w:styleId="TableText"') == 1
    assert "Placebo" in read(path).table("Counts")


@pytest.mark.parametrize(
    ("template", "message"),
    [("a\n{% if %}", "brief.qmd, line 2"), ("{{ nothing }}", "'nothing' is undefined")],
)
def test_a_faulty_template_is_named(write, tmp_path, template, message):
    (tmp_path / "brief.qmd").write_text(template)
    with pytest.raises(nm.InputError, match=message):
        write()
    assert not list((tmp_path / "out").glob("[!.]*"))


def test_faulty_options(write, tmp_path):
    with pytest.raises(nm.InputError, match="not a Word file"):
        write(reference_doc=tmp_path / "brief.qmd")
    with pytest.raises(nm.InputError, match="one outcome for each result"):
        write(outcomes=["Pain", "Sleep"])
    with pytest.raises(nm.InputError, match="html, docx or pdf"):
        write(formats=["odt"])


@pytest.mark.quarto
def test_the_command_joins_results_under_the_name_given(tmp_path):
    folders = [str(nm.save(examples.case(k), tmp_path / str(k))) for k in (12, 16)]
    options = ["--title", "Our review", "--author", "A", "--outcome", "Pain", "--outcome", "Sleep"]
    path = tmp_path / "for the journal" / "supplement v1.2.docx"
    outcome = CliRunner().invoke(main, ["report", *folders, *options, "-o", str(path)])
    assert outcome.exit_code == 0, outcome.output
    report = read(path)
    assert {"Our review", "3. Pain", "4. Sleep"} <= set(report.headings)
    assert "Heterogeneity is not assessable" in report.text
    assert "There is no hierarchy" in report.text


@pytest.mark.quarto
def test_a_template_of_whole_analyses_with_references_of_its_own(tmp_path):
    (tmp_path / "references.toml").write_text('ours = "Our protocol. *Trials*. 2020."')
    (tmp_path / "own.qmd").write_text(
        'See {{ cite("ours") }}.\n\n{% for a in analyses %}\n'
        '{{ part(a.kind ~ "/findings.qmd", a.context, a.prefix) }}\n\n'
        '{{ part(a.kind ~ "/sections.qmd", a.context, a.prefix) }}\n'
        "{% endfor %}\n\n# References {.unnumbered}\n\n{{ references() }}\n"
    )
    results = [examples.case(12), examples.case(17)]
    (path,) = write_appendix(results, tmp_path / "a", ["docx"], template=tmp_path / "own.qmd")
    report = read(path)
    assert "See [1]." in report.text
    assert "1. Our protocol. Trials. 2020." in " ".join(report.text.split())
    assert report.text.count("Davidson RR") == 1
    assert len(report.captioned("League table")) == 2
    assert "?@" not in report.text


def test_the_supplement_is_asked_for_and_goes_with_its_result(tmp_path):
    folder = nm.save(examples.case(12), tmp_path / "out")
    write_appendix([examples.case(12)], folder / "appendix", [], supplement=True)
    drawing = (folder / "figures" / "appendix-supplement" / "direct.svg").read_text("utf-8")
    contrasts = examples.case(12).trials.contrasts
    assert all(f"<!-- {study} -->" in drawing for study in contrasts["study"])
    assert drawing.count("<!-- Pooled direct estimate -->") == len(contrasts) + 1
    nm.save(examples.case(16), folder)
    assert not [*folder.glob("appendix*"), *folder.glob("figures/*")]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Quarto is a shell script")
def test_quarto_and_what_it_started_end_with_an_interrupted_report(tmp_path, monkeypatch):
    """The child holds a pipe open, which gives its end of file only when the child has ended."""
    os.mkfifo(pipe := tmp_path / "pipe")
    (tmp_path / "quarto").write_text(f"#!/bin/sh\nsleep 100 > {pipe} &\nwait\n")
    (tmp_path / "quarto").chmod(0o755)
    (tmp_path / "a.qmd").write_text("Text.")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    ends = []

    def interrupt():
        ends.append(pipe.open())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quarto.render(tmp_path / "a.qmd", tmp_path / "a", ["html"], interrupt)
    with ends[0] as end:
        assert select.select([end], [], [], 20)[0]
    assert not list(tmp_path.glob("_*"))
