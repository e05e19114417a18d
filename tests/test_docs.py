"""The examples in the manual run, page by page, in an empty folder, and its links work."""

import os
import re
import runpy
import shlex
import subprocess

import pandas as pd
import pytest
from click.testing import CliRunner

from nmaplug.cli import main
from nmaplug.spec.base import options_of
from nmaplug.spec.options import GROUPS
from tests.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|bash|r)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples_of(page):
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "bash":
            lines = code.replace("\\\n", " ").splitlines()
            yield from (("nmaplug", line) for line in lines if line.startswith("nmaplug "))
        else:
            yield language, code


def with_needs(page):
    examples = list(examples_of(page))
    needs = ["quarto"] * any("report" in code for _, code in examples)
    needs += ["r"] * any(language == "r" for language, _ in examples)
    return pytest.param(examples, id=page.name, marks=[getattr(pytest.mark, n) for n in needs])


@pytest.mark.parametrize("examples", [with_needs(page) for page in PAGES if any(examples_of(page))])
def test_examples_run(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = {}
    for language, code in examples:
        if language == "python":
            exec(code, session)
        elif language == "nmaplug":
            done = CliRunner().invoke(main, shlex.split(code, comments=True)[1:])
            assert done.exit_code == 0, f"{code}\n{done.output}"
        else:
            subprocess.run(["R", "CMD", "INSTALL", "-l", tmp_path, ROOT / "r"], check=True)
            (tmp_path / "example.R").write_text(code, encoding="utf-8")
            subprocess.run(["Rscript", "example.R"], env=os.environ | {"R_LIBS": "."}, check=True)


def test_the_readme_leads_from_its_sheet_to_a_summary_of_findings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readme = PAGES[0].read_text(encoding="utf-8")
    sheet = re.search(r"(^\|.*\n)+", readme, re.MULTILINE)[0]
    header, _, *rows = (re.findall(r"\| *([^|]+?) *(?=\|)", line) for line in sheet.splitlines())
    pd.DataFrame(rows, columns=header).to_excel("extraction.xlsx", index=False)
    init, review = (
        shlex.split(line, comments=True)
        for line in re.findall(r"^python3 run.py nmaplug (.*)", readme, re.MULTILINE)
    )

    assert CliRunner().invoke(main, init).exit_code == 0
    file = tmp_path / "review.toml"
    draft = file.read_text(encoding="utf-8")
    file.write_text('engine = "native"\n' + draft.replace("# better", "better"), encoding="utf-8")
    # docs/review.md runs the same command with the rendering, which is slow.
    done = CliRunner().invoke(main, review[: review.index("--report")])

    assert done.exit_code == 0, done.output
    findings = pd.read_csv("results/tables/summary_of_findings.csv")
    assert set(findings["outcome"]) == {"responders", "dropouts"}


def test_the_readme_lists_every_page():
    manual = PAGES[0].read_text(encoding="utf-8").split("## Manual")[1]
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", manual)) == {page.name for page in PAGES[1:]}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), anchor


def test_the_options_page_is_that_of_the_declarations():
    script = runpy.run_path(str(ROOT / "docs" / "make_options.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"]()
    assert options_of(*script["SECTIONS"]) == options_of(*GROUPS)
