import re
from dataclasses import replace

import numpy as np
import pytest

import nmaplug as nm
from nmaplug.report import document, write_appendix
from nmaplug.report.accuracy import context
from nmaplug.report.text import as_shown
from tests.dta import examples
from tests.paths import DATA
from tests.report.reading import numbers_in, read

FORMATS = ("html", "docx", "pdf")
MEDIANS = ["median", "lower", "upper"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One appendix of four analyses, from saved results."""
    folder = tmp_path_factory.mktemp("accuracy")
    names = "stroke", "awkward", "marker", "appraised"
    for name in names:
        nm.save(getattr(examples, name)(), folder / name)
    write_appendix([nm.load(folder / name) for name in names], folder / "a", FORMATS)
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
    check("Convergence of each fit", [3], fit.fits[["ess"]], 0)
    check("Relative sensitivity", [2, 3], limits(fit.relative, *both, centre="median"))
    check("Total heterogeneity", [1, 2, 3], [fit.heterogeneity[MEDIANS][:3].to_numpy().ravel()])
    check(
        "in studies of one test alone",
        [1, 2],
        np.exp(limits(fit.design_test.shifts, *both, centre="estimate")),
    )
    middle = fit.per_1000[fit.per_1000["prevalence"] == fit.per_1000["prevalence"].median()]
    check("Summary of findings", [1, 2], limits(fit.accuracy, *both))
    check("Summary of findings", [3, 4, 5, 6], limits(middle, "tp", "fn", "fp", "tn"), 0)

    fit = examples.marker()
    check("highest Youden", [3, 4], fit.curves.best_thresholds[list(both)])
    check(
        "highest Youden", [2], fit.curves.best_thresholds[MEDIANS].map(lambda c: float(f"{c:.3g}"))
    )
    check(
        "A curve draws on",
        [2, 3],
        limits(fit.accuracy[fit.accuracy["label"].isin(fit.featured)], *both),
    )
    best = fit.net_benefit[fit.net_benefit["best"]]
    shown = [row[2].removesuffix(" (extrapolated)") for row in rows(page, "The best choice")]
    assert shown == list(best["label"])

    fit = examples.appraised()
    check(
        "The factor on the odds",
        [2, 3],
        np.exp(limits(fit.regression.slopes, *both, centre="estimate")),
    )
    medians = fit.summary_roc.parameters.set_index("parameter")["median"]
    revman = {name: numbers_in(text)[0] for name, text in rows(page, "RevMan asks for")}
    expected = {
        "E(logitSe)": medians["logit_sensitivity"],
        "Var(logitSp)": medians["variance_specificity"],
        "Cov(logits)": medians["covariance"],
        "Cov(Es)": medians["covariance_of_means"],
        "SE(E(logitSp))": medians["se_logit_specificity"],
        "Lambda": medians["hsroc_lambda"],
        "Var(threshold)": medians["hsroc_variance_threshold"],
        "Studies": 12,
    }
    assert {name: revman[name] for name in expected} == pytest.approx(expected, abs=0.501e-4)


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
    assert "because no test has more than three thresholds" in text
    assert "with an expected range of 4 whatever their number" in text
    assert "half-t with 10 degrees of freedom and scale 0.866" in text
    assert "A correlation was uniform from −1 to 1" in text
    assert "Case-control studies distort them" in text
    for words in ("onverged:", "does not fit", "et benefit", "Which to use"):
        assert words not in text
    text = source(examples.published()["sd-by-test", False])
    for words in (
        "SD 31.6, independently, as in the published",
        "were not constrained",
        "had its own standard",
        "Only the two effects of a table",
        "uniform from 0 to 2",
        "cosine",
    ):
        assert words in text
    assert "not refitted under other assumptions" in text


def test_a_curve_has_its_own_methods_and_marks_every_extrapolation(source):
    text = source(examples.marker())
    for words in (
        "because T1 has 12 thresholds",
        "Box and Cox",
        "half-normal with scale 1.2",
        "the best threshold is",
        "at a weight of 3",
    ):
        assert words in text
    text = text.replace("T1<20 is an extrapolation", "")
    assert text.count("T1<20") == text.count("T1<20 (extrapolated)") > 5


def test_a_best_threshold_that_could_be_anywhere_is_not_named(source):
    fit = examples.marker()
    anywhere = fit.curves.best_thresholds.assign(lower=1.0, upper=12.0)
    text = source(replace(fit, curves=replace(fit.curves, best_thresholds=anywhere)))
    assert "The data do not show which threshold is best" in text
    assert "the best threshold is" not in text


def test_judgements_and_covariates_have_their_sections(source):
    text = source(examples.appraised())
    assert "high in some domain in 3 of the 12 studies judged" in text
    assert "pooled over different thresholds" in text
    assert "accuracy differs with site" in text
    assert "| 19 | Risk of bias and applicability | Section 00 |" in text
    assert "rob_PS" not in text


@pytest.mark.parametrize("example", ["lone", "marker", "appraised"])
def test_one_test_is_no_network_and_has_no_empty_sections(text_of, example):
    text = text_of(getattr(examples, example)()).lower()
    assert 'title: "appendix: meta-analysis of diagnostic accuracy"' in text
    body = text[: text.index("# references")]
    for words in ("network", "not applicable", "not assessable", "ranks and differences"):
        assert words not in body


@pytest.mark.parametrize(
    ("example", "opening", "warning"),
    [
        ("dense", "Sampling did not converge.", "Not converged"),
        ("misfit", "The model does not fit the observed tables of M.", "The model does not fit"),
    ],
)
def test_an_unreliable_fit_is_marked_first_and_at_each_table(source, example, opening, warning):
    text = source(getattr(examples, example)())
    assert text.startswith(opening)
    for name in ("findings", "pooled", "indices", "population", "predictive", "heterogeneity"):
        caption = text[: text.index(f"{{#tbl-{name} ")].rpartition("| : ")[2]
        assert caption.startswith(warning)
        assert "do not rely on these estimates" in caption


def test_a_large_network_of_curves_points_to_its_tables(source):
    fit = examples.many_curves()
    text = source(fit)
    assert (
        f"of the {len(fit.featured)} combinations of test and threshold: the most studied" in text
    )
    assert f"All {len(fit.observed):,} are in tables/observed.csv" in text


def test_a_folder_of_format_1_is_described_as_it_was_fitted(source):
    text = source(nm.load(DATA / "format-1" / "accuracy"))
    for words in ("Only the two effects of a table", "uniform from 0 to 2", "highest net benefit"):
        assert words in text
    assert "Check of fit" not in text
