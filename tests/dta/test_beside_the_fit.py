"""Covariates, leaving out each study, Deeks' test and QUADAS-2."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import nmaplug as nm
from nmaplug.dta import influence
from tests.dta.examples import QUICK, stroke
from tests.paths import SHARED
from validation.dta import against_glmer
from validation.dta.people import REVIEWS


def two_tests(studies=30, comparative=lambda study: True, gain=lambda row: 0.0):
    """`gain` is added to a table's logit sensitivity."""
    rng = np.random.default_rng(1)
    pairs = [
        (s, t) for s in range(studies) for t in "AB" if comparative(s) or t == "AB"[s // 2 % 2]
    ]
    rows = pd.DataFrame(pairs, columns=["study", "test"])
    rows["reader"] = rng.choice(["expert", "novice"], len(rows))
    rows["age"] = rng.uniform(30, 70, studies).round()[rows["study"]]
    logits = 1 + rng.normal(0, 0.3, (studies, 2))[rows["study"]]
    logits[:, 0] += rows.apply(gain, axis=1)
    tp, tn = rng.binomial(150, expit(logits)).T
    return rows.assign(tp=tp, fp=150 - tn, fn=150 - tp, tn=tn)


def test_a_covariate_by_table_is_kept_by_table_and_its_effect_is_found():
    data = nm.read_accuracy(two_tests(gain=lambda row: -0.8 * (row["reader"] == "novice")))
    assert (list(data.table_covariates), list(data.covariates)) == (["reader"], ["study", "age"])
    regression = nm.fit_dta(data, regress=["READER", "age"], **QUICK).regression
    truth, slopes = np.array([-0.8, 0, 0, 0]), regression.slopes
    assert (abs(slopes["estimate"] - truth) < 3 * slopes["se"]).all()
    assert list(regression.tests["p_value"] < 0.01) == [True, False]
    levels = regression.accuracy.query(
        "covariate == 'reader' and measure == 'sensitivity' and test == 'A'"
    )
    assert levels["mean"].to_numpy() == pytest.approx(expit([1, 0.2]), abs=0.04)


@pytest.mark.r
@pytest.mark.shared
def test_slopes_agree_with_glmer():
    data = nm.read_accuracy(SHARED / "files" / "metadta_qa_cov.csv")
    assert [row["passed"] for row in against_glmer.with_covariate(data, "IQCODE")] == [True] * 2


@pytest.mark.parametrize(
    ("x", "studies", "message"),
    [
        (lambda rows: 3, 30, "Every study has x = 3"),
        (lambda rows: rows["test"].str.lower() + "s", 30, "cannot be told apart"),
        (lambda rows: rows["age"].where(rows["study"] < 5), 30, "Only 10 of the 60 tables"),
        (
            lambda rows: np.where(rows["study"] == 0, "rare", "usual"),
            30,
            "Only one study has x = rare",
        ),
        (lambda rows: rows["age"], 5, "needs at least 6 studies"),
    ],
)
def test_a_useless_covariate_gets_a_message(x, studies, message):
    with pytest.raises(nm.InputError, match=message):
        nm.fit_dta(nm.read_accuracy(two_tests(studies).assign(x=x)), regress="x")


@pytest.mark.parametrize("bias", [0.0, 1.0])
def test_other_studies_that_flatter_one_test_are_found(bias):
    rows = two_tests(
        40, lambda s: s % 2, lambda row: bias * (row["test"] == "B" and row["study"] % 2 == 0)
    )
    found = nm.fit_dta(nm.read_accuracy(rows), draws=500).design_test
    assert (found.p_value < 0.01) == bool(bias)
    assert found.shifts["estimate"].to_numpy() == pytest.approx([0, 0, bias, 0], abs=0.35)


@pytest.mark.parametrize("refits", [0, 8])
@pytest.mark.parametrize("name", ["one test with no cut-off", "the same 12 cut-offs"])
def test_leaving_out_a_study_equals_excluding_it(name, refits, monkeypatch):
    monkeypatch.setattr(influence, "MOST_REFITS", refits)
    monkeypatch.setattr(influence, "LEAST_EFFECTIVE", 10**6 if refits else 0)
    counts = (
        REVIEWS[name]
        .tables(np.random.default_rng(2))
        .query("study < 'S008' and not threshold > 20")
    )
    options = {"positive": "above", "draws": 4000}
    table = nm.fit_dta(nm.read_accuracy(counts), **options).influence.leave_one_out
    sound = table[table["effective_draws"] > 400]
    worst = sound["study"][sound["shift"].abs().idxmax()]
    fresh = nm.fit_dta(nm.read_accuracy(counts, exclude=[worst]), companions=False, **options)
    both = table[table["study"] == worst].merge(fresh.accuracy, on=["label", "measure"])
    assert both["shift"].abs().max() > 0.012
    assert both["mean_x"].to_numpy() == pytest.approx(both["mean_y"], abs=0.006)
    assert both["lower_x"].to_numpy() == pytest.approx(both["lower_y"], abs=0.025)


def test_an_estimate_that_rests_on_one_study_is_lost_with_it():
    rows = two_tests(6).query("test == 'A' or study == 2")
    table = nm.fit_dta(nm.read_accuracy(rows), draws=500).influence.leave_one_out
    assert set(table.query("test == 'B'")["study"]) == {"0", "1", "3", "4", "5"}


def test_deeks_test_is_the_weighted_regression():
    asymmetry = stroke().asymmetry
    (test,), rows = asymmetry.tests.itertuples(), stroke().observed.query("test == 'MMSE'")
    rows = rows.sort_values("threshold").drop_duplicates("study")
    cases, others = rows["tp"] + rows["fn"], rows["fp"] + rows["tn"]
    cells = rows[["tp", "tn", "fp", "fn"]]
    y = np.log(cells.add(0.5 * (cells == 0).any(axis=1), axis=0)) @ [1, 1, -1, -1]
    weights = (4 * cases * others / (cases + others)).to_numpy()
    x = np.column_stack([np.ones(len(y)), weights**-0.5])
    covariance = np.linalg.inv(x.T * weights @ x)
    line = covariance @ (x.T * weights) @ y
    se = np.sqrt(weights @ (y - x @ line) ** 2 / (len(y) - 2) * covariance[1, 1])
    assert [test.intercept, test.slope, test.se] == pytest.approx([*line, se])


def test_quadas_is_read_by_study_and_test_and_numbers_only_under_metadtas_names():
    rows = two_tests(3).assign(rob_PS=[1, 1, 2, 2, 3, 3], rob_IT=["Low", "High risk"] * 3)
    rows["Applicability: index test"] = [2, 2, "unclear", "unclear", None, None]
    quality = nm.fit_dta(nm.read_accuracy(rows), **QUICK).quality
    judgements = quality.judgements.fillna("").groupby(["aspect", "domain"])["judgement"].agg(list)
    assert judgements.to_dict() == {
        ("risk of bias", "patient selection"): ["low", "low", "high", "high", "unclear", "unclear"],
        ("risk of bias", "index test"): ["low", "high"] * 3,
        ("applicability", "index test"): ["", "", "unclear", "unclear", "", ""],
    }
    assert "Write low, high or unclear" in quality.notes[0].text
