"""The appendix of a network without an MCID, and of a whole review."""

import html
import re
import shutil

import numpy as np
import pytest

import nmaplug as nm
from nmaplug.datasets import example_path
from nmaplug.report import write_appendix
from tests.networks import random_trials, trials_with
from tests.report.examples import AWKWARD
from tests.report.reading import read
from tests.review.examples import LOW_RISK, OUTCOMES, review_of


@pytest.mark.parametrize("better", ["higher", "lower", None])
def test_a_network_is_reported_with_no_word_of_a_hierarchy(text_of, better):
    text = text_of(
        nm.fit_network(trials_with("A>P", "A>P", "P>B", "C=P"), engine="native", better=better)
    )
    assert not re.search("[Aa]bilities|Davidson|range of equivalence", text)
    assert ("P-score" in text, "favour the earlier" in text) == (bool(better), bool(better))
    if better:
        best, worst = "AB" if better == "higher" else "BA"
        assert f"One treatment is significantly better than P: {best}." in text
        assert f"One treatment is significantly worse than P: {worst} (" in text


def test_a_large_network_leaves_no_harm_out_of_its_findings(text_of):
    network = nm.fit_network(random_trials(1, 50, 500), engine="native", better="higher")
    findings = text_of(network).partition("# Methods")[0]
    harms, table = findings.split("| Treatment, and direct")
    rows = network.fit.against(network.reference, "higher")
    assert (rows["upper"][40:] < 0).any()
    for name in rows.loc[rows["upper"] < 0, "treatment1"]:
        assert name in harms.partition("Harms and worse")[2]
        assert name in table


def test_a_review_shows_each_sensitivity_analysis_beside_its_main_one(text_of, tmp_path):
    shutil.copy(example_path("mmse_moca"), tmp_path / "tests.csv")
    others = """
        [[accuracy]]\nname = "Screening"\ndata = "tests.csv"\npositive = "below"\ncompanions = false
        [[sensitivity]]\nname = "Nothing left"\nwhere = "age > 99"  # a private remark
        [[sensitivity]]\nname = "Vague prior"\nprior = "published"
        """
    review = review_of(tmp_path, 'title = "Our review"\n' + OUTCOMES + LOW_RISK + others)
    text, book = text_of(review), read(tmp_path / "appendix-tables.xlsx").text
    for analysis in ("main", "Without high risk of bias"):
        row = (
            review.effects.set_index("analysis").query("outcome == 'Dropout'").loc[analysis].iloc[0]
        )
        ratio, lower, upper = np.exp(row[["effect", "lower", "upper"]].astype(float))
        assert (row["treatment1"], row["treatment2"]) == ("T000", "T001")
        assert f"{ratio:.2f} ({lower:.2f} to {upper:.2f})" in book
    assert text.count("It cannot be carried out. No study is left.") == 3
    assert "moves most" in text
    assert "analyses/3-pain/1-without-high-risk-of-bias" in book
    assert "nmaplug review review.toml" in text
    assert 'title: "Our review"' in text
    assert "private" not in text


@pytest.mark.quarto
def test_names_in_a_review_stay_text(tmp_path):
    name = " ".join(AWKWARD)
    text = OUTCOMES[: OUTCOMES.index("mcid")].replace('"Response"', f"'''../{name}'''")
    review = review_of(
        tmp_path, text + LOW_RISK.replace('"Without high risk of bias"', f"'''={name}'''")
    )
    folder = nm.save(review, tmp_path / "out")
    (page,) = write_appendix([nm.load(folder)], folder / "appendix", ["html"])
    assert len(list(folder.glob("analyses/*/*/manifest.json"))) == 2
    assert f"'={name}" in (folder / "tables" / "effects.csv").read_text(encoding="utf-8")
    shown = html.unescape(re.sub(r"<[^>]+>", "", page.read_text(encoding="utf-8")))
    assert f"../{name}" in shown
    assert f"={name}" in shown
