"""The appendices of real reviews, as an editor gets them."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug import datasets
from nmaplug.report import write_appendix
from nmaplug.report.text import as_shown
from tests.report.reading import numbers_in, plain, read

pytestmark = pytest.mark.quarto
FORMATS = ("html", "docx", "pdf")
NUMBER = re.compile(r"−?\d+[.,]\d+(?:\xa0to\xa0−?\d+[.,]\d+)?")


def checked_pages(path, most):
    pdf = read(path)
    assert len(pdf.pages) <= most
    assert pdf.smallest_font >= 6
    assert not re.search(r"⟦|\?@|@(fig|tbl|sec|sheet)-|\bnan\b|None\b(?! were)", pdf.text)
    source = as_shown(path.with_suffix(".qmd").read_text(encoding="utf-8"))
    written = Counter(NUMBER.findall(re.sub(r"(?s)^---.*?\n---|\{[^}]*\}", "", source)))
    on_one_line = Counter(NUMBER.findall("\n".join(pdf.pages).replace(" to ", "\xa0to\xa0")))
    assert written.total() > 300
    assert not written - on_one_line
    return pdf


@pytest.fixture(scope="module")
def primary_care(tmp_path_factory):
    """Three outcomes, one of them with rare events, and a sensitivity analysis."""
    folder = tmp_path_factory.mktemp("care")
    datasets.metadat("dat.linde2015").to_csv(folder / "primary_care.csv", index=False)
    text = (datasets.DATA / "primary_care.toml").read_text(encoding="utf-8")
    (folder / "review.toml").write_text(f'engine = "native"\n{text}', encoding="utf-8")
    out = nm.save(nm.run_review(folder / "review.toml"), folder / "out")
    write_appendix([nm.load(out)], out / "appendix", FORMATS)
    return out


@pytest.mark.r
def test_three_outcomes(primary_care):
    pdf = checked_pages(primary_care / "appendix.pdf", 30)
    assert pdf.pages[2].startswith("Contents")
    findings = pd.read_csv(primary_care / "tables" / "summary_of_findings.csv")
    harms = findings[(findings["direction"] == "worse") & (findings["lower"] > 0)]
    assert len(harms) == 5
    for suffix in FORMATS:
        report = read(primary_care / f"appendix.{suffix}")
        opening = plain(pdf.pages[0]) if suffix == "pdf" else report.text
        for row in harms.itertuples():
            ratio, lower, upper = np.exp([row.effect, row.lower, row.upper])
            assert f"{row.treatment} (OR {ratio:.2f}, CI {lower:.2f} to {upper:.2f})" in plain(
                opening
            )
        check_sentences(plain(report.text), primary_care, findings)
        if suffix != "pdf":
            check_table(report, findings)


def check_sentences(text, folder, findings):
    for (outcome, rows), main in zip(
        findings.groupby("outcome", sort=False), sorted(folder.glob("analyses/*/main")), strict=True
    ):
        said = re.search(
            rf"{outcome} \((\d+) studies of 9 treatments, ([\d,]+) part(.*?)Section", text
        )
        arms, splits = (pd.read_csv(main / "tables" / f"{name}.csv") for name in ("arms", "splits"))
        assert numbers_in(f"{said[1]} {said[2]}") == [arms["study"].nunique(), arms["n"].sum()]
        tests = splits.loc[splits["model"] == "random", "p_value"].dropna()
        assert f"disagree in {(tests < 0.05).sum()} of the {len(tests)} comparisons" in said[3]
        total = pd.read_csv(main / "tables" / "q_decomposition.csv").iloc[0]
        assert f"(I²) is {1 - total['df'] / total['q']:.0%}" in said[3]
        better = rows[(rows["direction"] == "better") & (rows["lower"] * rows["upper"] > 0)]
        if 0 < len(better) < len(rows):
            named = re.search(r"better than Placebo: (.*?)\.", said[3])[1]
            assert re.split(", | and ", named) == list(better["treatment"])


def check_table(report, findings):
    (rows,) = [rows for caption, rows in report.tables.items() if "Summary of findings" in caption]
    rows = [row for row in rows[1:] if len(row) > 1]
    for (name, effect, risk, _, rating, rank, _), row in zip(
        rows, findings.itertuples(), strict=True
    ):
        assert name.startswith(row.treatment)
        expected = np.exp([row.effect, row.lower, row.upper])
        assert numbers_in(effect) == pytest.approx(expected, abs=0.00501)
        expected = 1000 * np.array([row.risk, row.risk_lower, row.risk_upper])
        assert numbers_in(risk) == pytest.approx(expected, abs=0.501)
        assert rating.lower().startswith(f"{row.rating}*")
        assert numbers_in(rank) == [row.rank, row.rank_lower, row.rank_upper]


@pytest.mark.shared
def test_the_antidepressants(tmp_path):
    trials = nm.read_trials(datasets.published_path("antidepressants"), "OR")
    ranking = nm.rank(trials, nm.Criterion(mcid=1.2, better="higher"), covariates=["age_mean"])
    (path,) = write_appendix([ranking], tmp_path / "appendix", ["pdf"])
    pdf = checked_pages(path, 20)
    (league,) = [page for page in pdf.pages if "League table" in page]
    assert all(name in league for name in trials.treatments)
    assert len(re.findall(r"[\d.]+\sto\s[\d.]+", league)) == 153 + 70
