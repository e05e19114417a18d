"""Each table against a direct computation from the draws."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from arviz_stats import ess
from matplotlib.path import Path
from scipy.special import expit, logit
from scipy.stats import binomtest

import nmaplug as nm
from tests.dta import examples
from tests.networks import tables_of

LABELS = ["MMSE<25", "MMSE<27", "MoCA<22", "MoCA<26"]


@cache
def decided():
    """The same draws as `examples.stroke`."""
    options = {"prevalence": 0.2, "miss_weight": [1, 10], "companions": False}
    return nm.fit_dta(examples.stroke().data, "below", **options)


def pair(label):
    draws = examples.stroke().posterior
    return draws[f"sensitivity[{label}]"].ravel(), draws[f"specificity[{label}]"].ravel()


def assert_summarises(table, draws, **keys):
    (row,) = table[(table[list(keys)] == pd.Series(keys)).all(axis=1)].itertuples()
    expected = [draws.mean(), *np.quantile(draws, [0.5, 0.025, 0.975], method="nearest")]
    assert [row.mean, row.median, row.lower, row.upper] == pytest.approx(expected, rel=1e-9)
    return row


@pytest.mark.parametrize("label", LABELS)
def test_accuracy_indices_and_results_per_1000(label):
    fit, (se, sp) = decided(), pair(label)
    for measure, draws in {"sensitivity": se, "specificity": sp}.items():
        assert_summarises(fit.accuracy, draws, label=label, measure=measure)
    indices = {"lr_positive": se / (1 - sp), "lr_negative": (1 - se) / sp, "youden": se + sp - 1}
    indices["dor"] = indices["lr_positive"] / indices["lr_negative"]
    for measure, draws in indices.items():
        assert_summarises(fit.indices, draws, label=label, measure=measure)
    people = {"tp": 200 * se, "fn": 200 * (1 - se), "fp": 800 * (1 - sp), "tn": 800 * sp}
    people["ppv"] = expit(logit(0.2) + np.log(indices["lr_positive"]))
    people["npv"] = 1 - expit(logit(0.2) + np.log(indices["lr_negative"]))
    for measure, draws in people.items():
        assert_summarises(fit.per_1000, draws, label=label, measure=measure, prevalence=0.2)


def test_differences_are_the_first_label_minus_the_second():
    gaps = pair("MoCA<22")[1] - pair("MMSE<25")[1]
    keys = {"label1": "MoCA<22", "label2": "MMSE<25", "measure": "specificity"}
    row = assert_summarises(examples.stroke().differences, gaps, **keys)
    assert row.p_higher == (gaps > 0).mean()
    assert len(examples.stroke().differences) == 6 * 3


def test_relative_accuracy_compares_different_tests():
    keys = {"label1": "MoCA<22", "label2": "MMSE<25", "measure": "sensitivity"}
    assert_summarises(examples.stroke().relative, pair("MoCA<22")[0] / pair("MMSE<25")[0], **keys)
    assert len(examples.stroke().relative) == 4 * 2


def test_without_weights_no_test_is_advised_and_prevalences_are_the_studies():
    fit = examples.stroke()
    assert fit.net_benefit.empty
    assert "net benefit" not in str(fit)
    assert list(fit.per_1000["prevalence"].unique()) == [0.21, 0.39, 0.52]


def test_total_heterogeneity_adds_up_the_levels():
    draws, levels = examples.stroke().posterior, ("study", "study_test", "table")
    sens, spec = (
        np.array([draws[f"sd_{level}_{m}"] for level in levels])
        for m in ("sensitivity", "specificity")
    )
    rho = np.array([draws[name] for name in ("rho_study", "rho_study_test", "rho")])
    totals = [np.sqrt((sds**2).sum(axis=0)) for sds in (sens, spec)]
    expected = np.median(
        [*totals, (sens * spec * rho).sum(axis=0) / np.prod(totals, axis=0)], axis=(1, 2)
    )
    assert examples.stroke().heterogeneity["median"][:3].to_numpy() == pytest.approx(
        expected, abs=1e-3
    )


def test_ranks_by_youden():
    youden = np.array([sum(pair(label)) for label in LABELS])
    for label, own in zip(LABELS, youden, strict=True):
        ranks = (youden >= own).sum(axis=0)
        row = assert_summarises(examples.stroke().ranks, ranks, label=label, measure="youden")
        assert row.p_best == (ranks == 1).mean()


def test_net_benefit_is_that_of_a_decision_curve():
    table = decided().net_benefit.query("prevalence == 0.2 and miss_weight == 10")
    threshold_probability = 1 / 11
    odds = threshold_probability / (1 - threshold_probability)
    benefits = {label: 200 * pair(label)[0] - 800 * (1 - pair(label)[1]) * odds for label in LABELS}
    benefits["Treat everyone"] = np.full(24_000, 200 - 800 * odds)
    benefits["Treat no one"] = np.zeros(24_000)
    top = np.max(list(benefits.values()), axis=0)
    for label, draws in benefits.items():
        row = assert_summarises(table, draws, label=label)
        assert row.p_best == pytest.approx((draws == top).mean())
        assert row.best == (draws.mean() == max(b.mean() for b in benefits.values()))


@pytest.mark.parametrize("variant", ["common", "sd-by-test"])
def test_predictions_and_regions_hold_95_percent(variant):
    fit, rng = examples.published()[variant, True], np.random.default_rng(0)
    draws = {name.removesuffix("[MoCA]"): x.ravel() for name, x in fit.posterior.items()}
    first, second = rng.normal(size=(2, len(draws["rho"])))
    own = first, draws["rho"] * first + np.sqrt(1 - draws["rho"] ** 2) * second
    points = {"credible": [], "prediction": []}
    for measure, noise in zip(("sensitivity", "specificity"), own, strict=True):
        pooled = draws[f"{measure}[MoCA<22]"]
        new = rng.normal(logit(pooled), draws[f"sd_study_{measure}"])
        new = rng.normal(new, draws[f"sd_study_test_{measure}"])
        new = expit(new + draws[f"sd_table_{measure}"] * noise)
        row = fit.predictions.set_index(["label", "measure"]).loc["MoCA<22", measure]
        assert [(new < row.lower).mean(), (new > row.upper).mean()] == pytest.approx(
            [0.025] * 2, abs=0.004
        )
        points["credible"].append(pooled)
        points["prediction"].append(new)
    for region, outline in fit.regions.query("label == 'MoCA<22'").groupby("region"):
        path = Path(outline[["sensitivity", "specificity"]])
        assert path.contains_points(np.transpose(points[region])).mean() == pytest.approx(
            0.95, abs=0.006
        )


def test_study_intervals_are_exact():
    for row in examples.stroke().observed.itertuples():
        limits = binomtest(row.tp, row.tp + row.fn).proportion_ci()
        assert (row.sensitivity_lower, row.sensitivity_upper) == pytest.approx(limits)
        limits = binomtest(row.tn, row.tn + row.fp).proportion_ci()
        assert (row.specificity_lower, row.specificity_upper) == pytest.approx(limits)


def test_counts_of_studies_are_the_papers():
    fit = examples.stroke()
    assert list(fit.tests["studies"]) == [12, 5, 6, 4]
    assert fit.links.set_index(["label1", "label2"])["studies"]["MMSE<25", "MoCA<26"] == 3


def test_arviz_reads_the_draws():
    fit = examples.stroke()
    theirs = ess(fit.to_arviz())["specificity"].sel(label="MoCA<22")
    ours = fit.diagnostics.set_index("parameter")["ess_bulk"]["specificity[MoCA<22]"]
    assert float(theirs) == pytest.approx(ours)


@pytest.mark.parametrize("name", ["stroke", "lone", "awkward"])
def test_a_saved_fit_comes_back_the_same(name, tmp_path):
    fit = getattr(examples, name)()
    nm.save(fit, tmp_path)
    loaded = nm.load(tmp_path)
    assert (loaded.settings, loaded.sampling, str(loaded)) == (fit.settings, fit.sampling, str(fit))
    for path, table in tables_of(fit).items():
        pd.testing.assert_frame_equal(tables_of(loaded)[path], table, obj=path)
    assert np.array_equal(loaded.draws, fit.draws)
