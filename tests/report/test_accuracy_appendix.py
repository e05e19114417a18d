import re

import numpy as np
import pytest

import nmaplug as nm
from nmaplug.report import document, write_appendix
from nmaplug.report.accuracy import context
from nmaplug.report.text import as_shown
from tests.dta import examples
from tests.report.reading import numbers_in, read

FORMATS = ("html", "docx", "pdf")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One appendix of two analyses, from saved results."""
    folder = tmp_path_factory.mktemp("accuracy")
    for name in ("stroke", "awkward"):
        nm.save(getattr(examples, name)(), folder / name)
    write_appendix([nm.load(folder / "stroke"), nm.load(folder / "awkward")], folder / "a", FORMATS)
    return folder


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Fills the templates, without saving figures or rendering."""
    monkeypatch.setattr(document, "save_figure", lambda *_: None)

    def fill(fit):
        made, values = (
            document.Document(tmp_path, "f", "s", []),
            context(fit) | {"outcome": None, "sensitivity": None, "folder": ""},
        )
        text = "".join(made.fill(f"accuracy/{n}.qmd", values) for n in ("findings", "sections"))
        kinds = "(?:fig|tbl|sec)"
        assert set(re.findall(rf"@({kinds}[\w-]+)", text)) <= set(re.findall(r"#([\w-]+)", text))
        assert not re.search(r"\bnan\b|[|=] None\b", text)
        return " ".join(as_shown(text).split())

    return fill


def rows(read_back, words):
    return next(rows[1:] for caption, rows in read_back.tables.items() if words in caption)


def limits(table, *measures, centre="mean"):
    parts = [table.loc[table["measure"] == m, [centre, "lower", "upper"]] for m in measures]
    return np.hstack(parts)


@pytest.mark.quarto
@pytest.mark.parametrize("suffix", ["html", "docx"])
def test_rendered_numbers_are_those_of_the_result(folder, suffix):
    fit, page = examples.stroke(), read(folder / f"a.{suffix}")
    both = "sensitivity", "specificity"

    def check(words, columns, expected, digits=2):
        shown = [numbers_in(" ".join(row[c] for c in columns)) for row in rows(page, words)]
        assert np.array(shown) == pytest.approx(np.asarray(expected, float), abs=0.501 / 10**digits)

    def companion(name):
        return fit.companions[fit.companions["analysis"] == name]

    check("Pooled sensitivity and specificity", [2, 3], limits(fit.accuracy, *both))
    check(
        "Pooled sensitivity and specificity",
        [4, 5],
        limits(fit.predictions, *both)[:, [1, 2, 4, 5]],
    )
    indices = limits(fit.indices, "lr_positive", "lr_negative", "dor", "youden", centre="median")
    check("Likelihood ratios", [1, 2, 3, 4], indices)
    check("Median rank", [1, 3, 5], limits(fit.ranks, *both, "youden", centre="median"))
    check("Pairwise differences", [2, 4], limits(fit.differences, *both))
    check("Expected results", [2, 3, 4, 5], limits(fit.per_1000, "tp", "fn", "fp", "tn"), 0)
    check("Predictive values", [2, 3], limits(fit.per_1000, "ppv", "npv"), 3)
    check("SDs of the random effects", [1, 2], fit.variance[["mean", "lower", "upper", "sd"]])
    check("with and without the threshold", [2, 4], limits(companion("unconstrained"), *both))
    check("comparative studies alone", [2, 4], limits(companion("comparative"), *both))
    check("specificity under each prior", [2], limits(companion("published-prior"), both[1]))
    check("Model fit", [2, 3, 4], fit.fits[["deviance", "pd", "dic"]][:4], 1)
    check("by parameter", [2, 3], fit.diagnostics[["ess_bulk", "ess_tail"]], 0)
    best = fit.net_benefit[fit.net_benefit["best"]]
    assert [row[2] for row in rows(page, "The best choice")] == list(best["label"])


@pytest.mark.quarto
@pytest.mark.parametrize("suffix", FORMATS)
def test_labels_come_out_as_typed(folder, suffix):
    text = read(folder / f"a.{suffix}").text.replace(" ", "")
    for label in ("MMSE<25", "#age $y$", *examples.awkward().tests["label"]):
        assert label.replace(" ", "") in text
    assert "⟦" not in text
    assert "?@" not in text


def test_the_first_page_and_methods_follow_the_fit(source):
    text = source(examples.stroke())
    assert "MoCA<22 is the most likely to be best, with a sensitivity of 0.82" in text
    assert "MMSE<25 at a weight of 1 or 2, from MoCA<22 at a weight of 5 or 10" in text
    assert "normal with mean 0 and SD 3. Each SD was uniform from 0 to 2." in text
    assert "onverged:" not in text
    text = source(examples.published()["sd-by-test", False])
    for words in ("SD 31.6, as in the published", "were not constrained", "had its own standard"):
        assert words in text
    assert "not refitted under other assumptions" in text


def test_what_cannot_be_assessed_says_why(source):
    text = source(examples.lone())
    assert "Ranks and differences are not assessable, because there is only one test" in text
    assert "Not assessable, because no study assessed more than one test" in text
    assert "no test has more than one threshold" in text


def test_an_unconverged_fit_is_marked_on_the_first_page_and_at_each_table(source):
    text = source(examples.dense())
    assert text.startswith("Sampling did not converge.")
    assert text.count(": Not converged: do not rely") == 8
    assert "Shown for 10 of the 53 thresholds" in text
