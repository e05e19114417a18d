import math
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import nmaplug as nm
from nmaplug.report import write_appendix
from nmaplug.report.accuracy import context
from nmaplug.report.accuracy.places import places_of_figures
from nmaplug.report.document import Document
from nmaplug.report.text import as_shown
from tests.dta import examples
from tests.paths import DATA, SHARED
from tests.report import reading
from tests.report.reading import numbers_in, plain

FORMATS = ("html", "docx", "pdf")
MEDIANS = ["median", "lower", "upper"]

read = cache(reading.read)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One appendix of four analyses, from saved results."""
    folder = tmp_path_factory.mktemp("accuracy")
    names = "stroke", "awkward", "marker", "appraised"
    for name in names:
        nm.save(getattr(examples, name)(), folder / name)
    write_appendix([nm.load(folder / name) for name in names], folder / "a", FORMATS)
    return folder


def filled(fit, *names):
    """The document that these templates make, and its text, with no figure saved."""
    made = Document("f", "s", [])
    values = context(fit) | {"outcome": None, "sensitivity": None, "folder": ""}
    return made, "".join(made.fill(f"accuracy/{name}.qmd", values) for name in names)


def tables_of(folder, suffix):
    """Those of the document, then those of the workbook."""
    return read(folder / f"a.{suffix}").tables | read(folder / "a-tables.xlsx").tables


def rows(tables, words, place=0):
    return [rows[1:] for caption, rows in tables.items() if words in caption][place]


def limits(table, *measures, centre="mean"):
    parts = [table.loc[table["measure"] == m, [centre, "lower", "upper"]] for m in measures]
    return np.hstack(parts)


@pytest.mark.quarto
@pytest.mark.parametrize("suffix", ["html", "docx"])
def test_rendered_numbers_are_those_of_the_result(folder, suffix):
    fit, page = examples.stroke(), tables_of(folder, suffix)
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
    check("What a result means", [1, 3], indices[:, :6])
    check("Median rank", [1, 3, 5], limits(fit.ranks, *both, "youden", centre="median"))
    check("Differences between pairs", [2, 4], limits(fit.differences, *both))
    check("Expected results", [2, 3, 4, 5], limits(fit.per_1000, "tp", "fn", "fp", "tn"), 0)
    check("Predictive values", [2, 3], limits(fit.per_1000, "ppv", "npv"), 3)
    check("SDs of the random effects", [1, 2], fit.variance[["mean", "lower", "upper", "sd"]])
    for column, name in enumerate(fit.fits["analysis"][1:], 2):
        check(
            "under other assumptions",
            [column, column + len(fit.fits)],
            limits(companion(name), *both),
        )
    moves = [fit.influence.leave_one_out, *map(companion, fit.fits["analysis"][1:])]
    shown = [numbers_in(row[1])[0] for row in rows(page, "The largest change")]
    assert shown == pytest.approx([own["shift"].abs().max() for own in moves], abs=0.01)
    observed = fit.observed.sort_values("study", key=lambda s: s.str.casefold(), kind="stable")
    check("Every 2×2 table", [3, 4, 5, 6], observed[["tp", "fp", "fn", "tn"]], 0)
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
    check("What a result means", [2, 4], 100 * limits(middle, "ppv", "npv"), 1)

    fit = examples.marker()
    check("at every threshold", [2, 3], limits(fit.accuracy, *both))
    check("highest sum", [3, 4], fit.curves.best_thresholds[list(both)])
    check("highest sum", [2], fit.curves.best_thresholds[MEDIANS].map(lambda c: float(f"{c:.3g}")))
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
def test_each_headline_number_is_that_of_its_table(folder, suffix):
    text, tables = read(folder / f"a.{suffix}").text, tables_of(folder, "docx")
    text = text[: text.index("We fitted")].replace("95% credible interval ", "").replace(" ", "")

    def row(words, analysis, name):
        return next(row for row in rows(tables, words, analysis) if row[0] == name)

    def assert_said(sentence):
        assert sentence.replace(" ", "") in text

    for analysis, name in [(0, "MoCA<22"), (2, "T1<4"), (3, "M")]:
        _, _, _, _, missed, alarms, _ = (
            c.split()[0] for c in row("Summary of findings", analysis, name)
        )
        assert_said(f"{name} would miss about {missed} cases and raise {alarms} false alarms")
        new = row("prediction intervals for a new study", analysis, name)
        assert_said(f"{name} could lie anywhere from {new[4]}, and its specificity from {new[5]}")

    best = row("Summary of findings", 0, "MoCA<22")
    assert_said(f"be best, with a sensitivity of {best[1]} and a specificity of {best[2]}")
    assert_said(f"MoCA<22 is best is {row('Median rank', 0, 'MoCA<22')[6]}")
    largest = max(numbers_in(own[1])[0] for own in rows(tables, "The largest change"))
    assert_said(f"an assumption moves the estimates by up to {largest:.2f}")
    _, _, threshold, sensitivity, specificity = row("highest sum", 0, "T1")
    assert_said(
        f"threshold is {threshold}, with a sensitivity of {sensitivity} and a specificity of "
        f"{specificity}"
    )
    pooled = row("Summary of findings", 3, "M")
    assert_said(f"sensitivity of M is {pooled[1]} and its specificity is {pooled[2]}")


@pytest.mark.shared
@pytest.mark.quarto
def test_the_feno_review_is_short_and_legible(tmp_path):
    fit = nm.fit_dta(nm.read_accuracy(SHARED / "data" / "feno.csv"), "above")
    (path,) = write_appendix([fit], tmp_path / "appendix", ["pdf"])
    pdf = read(path)
    assert len(pdf.pages) <= 12
    assert pdf.smallest_font >= 6
    for words in ("the best threshold is", "at each threshold", "Summary of findings"):
        assert words in " ".join(pdf.pages[0].split())
    source = as_shown(path.with_suffix(".qmd").read_text(encoding="utf-8"))
    ranges = Counter(map(plain, re.findall(r"[−\d.,%]*[\d%]\xa0to\xa0[−\d.,%]*[\d%]", source)))
    lines = "\n".join(plain(line) for page in pdf.pages for line in page.splitlines())
    assert len(ranges) > 30
    assert [whole for whole, times in ranges.items() if lines.count(whole) < times] == []
    assert len(rows(read(tmp_path / "appendix-tables.xlsx").tables, "Every 2×2 table")) == 150


@pytest.mark.parametrize("example", ["stroke", "marker", "appraised"])
def test_each_figure_is_in_one_place(example):
    fit = getattr(examples, example)()
    drawn = {
        path.removeprefix("f/"): place
        for place in ("findings", "results", "supplement")
        for path in filled(fit, place)[0].drawings
    }
    assert drawn == places_of_figures(fit)
    assert list(drawn.values()).count("findings") == 1


@pytest.mark.quarto
@pytest.mark.parametrize("suffix", FORMATS)
def test_labels_come_out_as_typed(folder, suffix):
    text = read(folder / f"a.{suffix}").text.replace(" ", "")
    for label in ("MMSE<25", *examples.awkward().tests["label"]):
        assert label.replace(" ", "") in text
    assert "#age $y$" in read(folder / "a-tables.xlsx").text
    assert "⟦" not in text
    assert "?@" not in text


def test_the_first_page_and_methods_follow_the_fit(text_of):
    text = text_of(examples.stroke())
    assert "MoCA<22 is the most likely to be best, with a sensitivity of 0.82" in text
    assert "because no test has more than three thresholds" in text
    assert "with an expected range of 4 whatever their number" in text
    assert "half-t with 10 degrees of freedom and scale 0.866" in text
    assert "A correlation was uniform from −1 to 1" in text
    assert "Case-control studies distort them" in text
    for words in ("onverged:", "does not fit", "et benefit", "Which to use"):
        assert words not in text
    text = text_of(examples.published()["sd-by-test", False])
    for words in (
        "SD 31.6, independently, as in the published",
        "were not constrained",
        "had its own SDs",
        "Only the two effects of a table",
        "uniform from 0 to 2",
        "cosine",
    ):
        assert words in text
    assert "not refitted under other assumptions" in text


def test_a_curve_has_its_own_methods_and_marks_every_extrapolation(text_of):
    text = text_of(examples.marker())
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


def test_a_best_threshold_that_could_be_anywhere_is_not_named(text_of):
    fit = examples.marker()
    anywhere = fit.curves.best_thresholds.assign(lower=1.0, upper=12.0)
    text = text_of(replace(fit, curves=replace(fit.curves, best_thresholds=anywhere)))
    assert "The data do not show which threshold is best" in text
    assert "the best threshold is" not in text


def test_judgements_and_covariates_have_their_sections(text_of):
    text = text_of(examples.appraised())
    assert "high in some domain in 3 of the 12 studies judged" in text
    assert "pooled over different thresholds" in text
    assert "accuracy differs with site" in text
    assert "| 19 | Risk of bias and applicability | Section 00 |" in text
    sheets = filled(examples.appraised(), "evidence")[0].sheets
    assert list(sheets["sheet-characteristics"].rows[0]) == ["Study", "site"]
    assert [row[1] for row in sheets["sheet-quadas"].rows].count("high") == 3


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
def test_an_unreliable_fit_is_marked_first_and_at_each_table(text_of, example, opening, warning):
    text = text_of(getattr(examples, example)())
    assert text.partition("{#summary .unnumbered} ")[2].startswith(opening)
    for name in ("findings", "pooled", "meaning", "heterogeneity"):
        caption = text[: text.index(f"{{#tbl-{name} ")].rpartition("| : ")[2]
        assert caption.startswith(warning)
        assert "do not rely on these estimates" in caption
    for sheet in filled(getattr(examples, example)(), "decisions")[0].sheets.values():
        assert sheet.caption.startswith(warning)


def test_a_large_network_of_curves_is_abridged_on_the_first_page_alone():
    fit = examples.many_curves()
    made, text = filled(fit, "findings", "evidence", "estimates")
    assert f"for 10 of the {len(fit.featured)} combinations of test and threshold" in text
    assert list(made.drawings) == ["f/pooled", "f/network", "f/quadas-summary"]
    for measure in ("youden", "sensitivity", "specificity"):
        ranks = fit.ranks[fit.ranks["measure"] == measure].set_index("label")
        assert f"| {ranks['p_best'].idxmax()} |" in as_shown(text).partition("{#tbl-findings")[0]
    sheets = made.sheets
    assert len(sheets["sheet-tables"].rows) == 1 + len(fit.observed)
    assert len(sheets["sheet-pooled"].rows) == 1 + len(fit.featured)
    assert len(sheets["sheet-differences"].rows) == 1 + math.comb(len(fit.featured), 2)


def test_a_folder_of_format_1_is_described_as_it_was_fitted(text_of):
    text = text_of(nm.load(DATA / "format-1" / "accuracy"))
    for words in ("Only the two effects of a table", "uniform from 0 to 2", "highest net benefit"):
        assert words in text
    assert "Check of fit" not in text
