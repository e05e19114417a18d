"""The choice of a model, and the bivariate and curve models against peers and known truths."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.special import expit, logit

import nmaplug as nm
from tests.dta.examples import MMSE_MOCA, QUICK, tables
from tests.networks import tables_of
from tests.paths import CASES, REFERENCE, SHARED
from validation.dta import against_glmer, agreement, calibration
from validation.dta.one_test import curve_jags
from validation.dta.peers import design_of
from validation.dta.people import REVIEWS, Review


def review(name, seed=1, **changes):
    own = Review(**vars(REVIEWS[name]) | changes)
    return nm.read_accuracy(own.tables(np.random.default_rng(seed)))


def own_cutoffs():
    return nm.read_accuracy(CASES / "23_dta_own_cutoffs.csv")


@cache
def curve():
    return nm.fit_dta(review("1 to 16 cut-offs, slopes vary"), "above", at=[25, 33.5, 200], **QUICK)


@pytest.mark.parametrize(
    ("cells", "options", "model", "levels"),
    [
        ([("A", None)], {}, "bivariate", 1),
        ([("A", 1)], {}, "bivariate", 1),
        ([("A", 1)], {"prior": "weak"}, "thresholds", 1),
        ([("A", 1)], {"prior": "published"}, "thresholds", 3),
        ([("A", 1), ("B", None)], {}, "thresholds", 2),
        ([("A", 1), ("A", 2), ("A", 3)], {}, "thresholds", 2),
        ([("A", 1), ("A", 2)], {"at": 1.5}, "curve", 1),
        ([*(("A", k) for k in range(4)), ("B", None)], {}, "curve", 2),
        ([("A", k) for k in range(4)], {"variant": "common"}, "thresholds", 2),
        ([("A", k) for k in range(4)], {"constrained": False}, "thresholds", 2),
    ],
)
def test_the_model_and_its_levels_follow_the_data(cells, options, model, levels):
    rows = [
        (f"S{i}", t, k, 20 + (k or 0), 5 + (k or 0), 9 - (k or 0), 40 - (k or 0))
        for i in range(4)
        for t, k in cells
    ]
    design = design_of(
        tables(rows),
        "below",
        **options | {"at": tuple(map(str, [options["at"]] if "at" in options else []))},
    )
    assert (design.settings.model, len(design.levels)) == (model, levels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bivariate"}, "one table for each study and test"),
        ({"model": "curve", "prior": "published"}, "for the thresholds model"),
        ({"model": "thresholds", "at": 25}, "Only the curve model"),
        ({"at": 40}, "Say which test"),
        ({"at": "ACE=80"}, "Those with a curve are MMSE and MoCA"),
        ({"at": "MMSE=2,5"}, "must be a number"),
        ({"at": "MMSE=0"}, "has none at 0"),
        ({"test_name": "Screen"}, "only to a single test"),
    ],
)
def test_options_that_do_not_suit_the_data_are_refused(options, message):
    with pytest.raises(nm.InputError, match=message):
        nm.fit_dta(nm.read_accuracy(MMSE_MOCA), "below", **options)


def test_a_single_test_can_be_named_and_needs_no_study_column():
    counts = review("one test with no cut-off").counts[["tp", "fp", "fn", "tn"]]
    fit = nm.fit_dta(nm.read_accuracy(counts), test_name="Ultrasound", **QUICK)
    assert (fit.featured, fit.tests["studies"].item()) == (["Ultrasound"], 15)
    assert "bivariate, as there is one test" in str(fit)
    with pytest.raises(nm.InputError, match="two or more thresholds"):
        nm.fit_dta(fit.data, model="curve")


@pytest.mark.parametrize("model", ["auto", "thresholds"])
def test_with_a_cut_off_for_each_study_the_outer_intervals_hold_the_truth(model):
    fit = nm.fit_dta(own_cutoffs(), "above", model=model, **QUICK)
    x, rows = np.log(fit.tests["threshold"].to_numpy() / 25), fit.accuracy
    truth = expit(np.column_stack([0.5 - 1.8 * x, 1.3 + 2.2 * x])).ravel()
    assert ((rows["lower"] < truth) & (truth < rows["upper"])).iloc[[0, 1, -2, -1]].all()
    assert rows["mean"].to_numpy() == pytest.approx(truth, abs=0.06)
    assert fit.check.is_passed


def test_the_published_prior_on_those_data_is_called_a_misfit():
    with pytest.warns(nm.NmaplugWarning, match="does not fit the tables"):
        fit = nm.fit_dta(own_cutoffs(), "above", prior="published", **QUICK)
    assert not fit.check.is_passed
    assert "THE MODEL DOES NOT FIT" in str(fit)


@pytest.mark.shared
def test_feno_agrees_with_a_long_run_of_jags_under_slightly_other_priors():
    reference = pd.read_csv(REFERENCE / "curve_feno.csv").query("studies == 'all'")
    data = nm.read_accuracy(SHARED / "data" / "feno.csv")
    both = nm.fit_dta(data, "above", companions=False).accuracy.merge(
        reference, on=["threshold", "measure"]
    )
    assert len(both) == 20
    for name in ("median", "lower", "upper"):
        assert both[f"{name}_x"].to_numpy() == pytest.approx(both[f"{name}_y"], abs=0.012)


@pytest.mark.r
def test_the_curve_model_is_within_monte_carlo_error_of_live_jags():
    data = review("1 to 16 cut-offs, slopes vary", studies=5, people=(20, 40))
    ours, theirs = (
        nm.fit_dta(data, "above", companions=False),
        curve_jags(design_of(data, "above"), 6000),
    )
    (mean, error), (other, other_error) = (
        agreement.statistics(r.draws)["mean"] for r in (ours, theirs)
    )
    assert (abs(mean - other) < 4 * np.hypot(error, other_error)).all()
    assert np.hypot(error, other_error)[:6].max() < 0.01, "the comparison would be too blunt"


@pytest.mark.r
@pytest.mark.shared
@pytest.mark.parametrize("name", ["mada_auditc", "mada_dementia"])
def test_the_bivariate_model_agrees_with_glmer(name):
    rows = list(
        against_glmer.without_covariates(nm.read_accuracy(SHARED / "files" / f"{name}.csv"))
    )
    assert [row["passed"] for row in rows] == [True] * 5


@pytest.mark.parametrize("name", ["curve network, with a covariate", "thresholds"])
def test_a_short_calibration(name):
    assert calibration.calibrate(name, 80)["passed"]


@pytest.mark.parametrize("name", ["one test with no cut-off", "the same 12 cut-offs"])
def test_groups_of_30000_converge(name):
    assert nm.fit_dta(review(name, people=(30_000, 30_001)), "above", companions=False).converged


def test_accuracy_at_any_threshold_lies_on_the_curve_and_extrapolation_is_marked():
    fit = curve()
    assert fit.featured == ["A>25", "A>33.5", "A>200"]
    assert list(fit.accuracy.query("extrapolated")["label"]) == ["A>200"] * 2
    assert "A>200 is an extrapolation" in " ".join(str(fit).split())
    line = fit.curves.lines.query("measure == 'sensitivity'")
    at = fit.accuracy.set_index(["label", "measure"])["mean"]["A>33.5", "sensitivity"]
    assert np.interp(33.5, line["threshold"], line["mean"]) == pytest.approx(at, abs=0.001)


def test_the_best_threshold_and_the_area_are_those_of_the_true_marker():
    def accuracy(x):
        return expit(0.5 - 1.8 * x), expit(1.3 + 2.2 * x)

    grid = np.linspace(-1, 1, 2001)
    best = curve().curves.best_thresholds.iloc[0]
    assert best["lower"] < 25 * np.exp(grid[sum(accuracy(grid)).argmax()]) < best["upper"] < 35
    area = quad(lambda p: accuracy((logit(p) - 1.3) / 2.2)[0], 0, 1)[0]
    auc = curve().summary_roc.parameters.set_index("parameter").loc["auc"]
    assert auc["lower"] < area < auc["upper"] < auc["lower"] + 0.12


def test_the_units_and_the_direction_of_a_marker_change_nothing():
    counts = curve().data.counts
    other = nm.read_accuracy(counts.assign(threshold=1000 / counts["threshold"]))
    rows = nm.fit_dta(other, "below", at=40, **QUICK).accuracy.query("threshold == 40")
    same = curve().accuracy.query("threshold == 25")
    assert rows["mean"].to_numpy() == pytest.approx(same["mean"], abs=0.005)


def test_tables_of_other_people_are_separate_samples():
    counts = curve().data.counts.copy()
    counts.loc[counts.index[counts.duplicated("study")][0], "fn"] += 7
    fit = nm.fit_dta(nm.read_accuracy(counts), "above", **QUICK)
    assert "separate samples" in " ".join(note.text for note in fit.notes)


def test_the_hsroc_parameters_give_back_the_summary_point_and_curve():
    fit = nm.fit_dta(review("one test with no cut-off", studies=150), **QUICK)
    own = fit.summary_roc.parameters.set_index("parameter")["median"]
    accuracy, threshold, shape = (own[f"hsroc_{name}"] for name in ("lambda", "theta", "beta"))
    point = np.exp([-shape / 2, shape / 2]) * [threshold + accuracy / 2, accuracy / 2 - threshold]
    assert point == pytest.approx(logit(fit.accuracy["median"]), abs=0.01)
    line = fit.summary_roc.lines
    expected = expit(accuracy * np.exp(-shape / 2) - np.exp(-shape) * logit(line["specificity"]))
    assert line["median"].to_numpy() == pytest.approx(expected, abs=0.005)
    assert own["correlation"] == pytest.approx(-0.6, abs=0.2)


def test_a_curve_is_saved_whole(tmp_path):
    loaded = nm.load(nm.save(curve(), tmp_path))
    assert (str(loaded), loaded.settings) == (str(curve()), curve().settings)
    for path, table in tables_of(curve()).items():
        pd.testing.assert_frame_equal(tables_of(loaded)[path], table, obj=path)
