import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nmaplug as nm
from tests.networks import HIGHER, continuous_arms
from validation.modifiers import rejection_rates
from validation.peers import run_r
from validation.simulate import Design, random_arms


def modified_arms(studies=40):
    """Means that rise with age, and with a high risk of bias, on all treatments but T000."""
    arms = continuous_arms(3, studies=studies)
    arms[["age", "rob"]] = random_arms(3, 4, studies, multiarm=0.5)[["age", "rob"]]
    gain = 0.08 * (arms["age"] - 55) + 1.5 * (arms["rob"] == "high")
    return arms.assign(mean=arms["mean"] + gain * (arms["treatment"] != "T000"))


def network_of(arms, regress="age", **options):
    trials = nm.read_trials(arms, "MD")
    return nm.fit_network(trials, engine="native", reference="T000", regress=regress, **options)


@pytest.mark.r
@pytest.mark.parametrize(
    ("estimator", "slopes"),
    [("REML", "common"), ("ML", "common"), ("REML", "each"), ("DL", "each")],
)
def test_the_regression_equals_metafors_with_the_full_covariance(estimator, slopes):
    at = ["age = 0; rob = high"]
    network = network_of(
        modified_arms(), ["age", "rob"], estimator=estimator, slopes=slopes, effects_at=at
    )
    trials, ours = network.trials, network.regression
    first = ({*trials.covariates["rob"]} - {*ours.slopes["level"]}).pop()
    levels = ours.slopes["level"].dropna().unique()
    columns = {level: 1.0 * (trials.covariates["rob"] == level) for level in levels}
    theirs = run_r(
        "metafor",
        "network_fit",
        contrasts=trials.contrasts,
        treatments=trials.treatments,
        method=estimator.replace("DL", "REML"),
        covariates=pd.DataFrame({"age": trials.covariates["age"], **columns}),
        common=slopes == "common",
        tau2=ours.tau_after**2 if estimator == "DL" else None,
    )
    assert len(trials.contrasts) > len(trials.studies)
    assert theirs["tau"] > 0.1
    assert ours.tau_after == pytest.approx(theirs["tau"], abs=1e-6)
    effect, se, covariance = (np.array(theirs[name]) for name in ("effect", "se", "covariance"))
    assert_allclose(ours.slopes[["estimate", "se"]].T, [effect[3:], se[3:]], atol=1e-6)

    of_rob = np.flatnonzero(ours.slopes["covariate"] == "rob") + 3
    wald = effect[of_rob] @ np.linalg.solve(covariance[np.ix_(of_rob, of_rob)], effect[of_rob])
    assert ours.tests["statistic"][1] == pytest.approx(wald, rel=1e-6)
    own = ours.slopes["term"].isin(["common", "T001"]) & (ours.slopes["level"] == "high")
    weights = np.append([-1.0, 0, 0], own)
    assert first == "high" or own.sum() == 1
    row = ours.against("T000").iloc[0]
    expected = [weights @ effect, (weights @ covariance @ weights) ** 0.5]
    assert_allclose(row[["effect", "se"]].astype(float), expected, atol=1e-6)


def test_the_moment_estimate_of_tau_is_the_textbooks():
    """For two treatments: (Q − df) / tr(P), with P the weights less what the fit absorbs."""
    arms = modified_arms(60).query("treatment in ['T000', 'T001']")
    network = network_of(arms[arms.duplicated("study", keep=False)])
    y, weights = network.trials.coded.effect, np.diag(network.trials.coded.se**-2)
    x = np.column_stack([np.ones(len(y)), network.trials.covariates["age"]])
    p = weights - weights @ x @ np.linalg.solve(x.T @ weights @ x, x.T @ weights)
    assert network.regression.tau_after**2 == pytest.approx((y @ p @ y - len(y) + 2) / np.trace(p))


def test_a_planted_modifier_is_found_and_explains_heterogeneity():
    regression = network_of(modified_arms(80), ["age", "rob"]).regression
    slope = regression.slopes.iloc[0]
    assert (slope["term"], slope["lower"] < 0.08 < slope["upper"]) == ("common", True)
    assert (regression.tests["p_value"] < 0.01).all()
    assert regression.tau_after < regression.tau_before


def test_the_tests_keep_their_level():
    design = Design.of(nm.read_trials(random_arms(1, 5, 60), "OR"))
    assert max(rejection_rates(design, runs=100).values()) <= 0.11
    assert rejection_rates(design, 3, runs=20)["category"] == 1


def test_units_and_origin_of_a_covariate_change_no_test():
    arms = modified_arms()
    one, other = (
        network_of(a).regression for a in (arms, arms.assign(age=2e9 + 1e6 * arms["age"]))
    )
    pd.testing.assert_frame_equal(one.tests, other.tests)
    assert_allclose(one.slopes["estimate"], 1e6 * other.slopes["estimate"])


def test_t_intervals_use_the_regressions_degrees_of_freedom():
    regression = network_of(modified_arms(12), interval="t").regression
    slope = regression.slopes.iloc[0]
    t = stats.t(regression.df)
    assert slope["upper"] == pytest.approx(slope["estimate"] + t.ppf(0.975) * slope["se"])
    assert slope["p_value"] == pytest.approx(2 * t.sf(abs(slope["estimate"] / slope["se"])))


def test_the_hierarchy_turns_with_the_covariate_and_extrapolation_is_marked():
    trials = nm.read_trials(modified_arms(80), "MD")
    at = ["age = 0", "age = 55", "age = 100"]
    criterion = nm.Criterion(mcid=0.5, better="higher")
    ranking = nm.rank(trials, criterion, reference="T000", regress="age", effects_at=at)
    control = ranking.hierarchies_at.standings.query("treatment == 'T000'").set_index("at")
    assert (control["rank"]["age = 0"], control["rank"]["age = 100"]) == (1, 4)
    outside = ranking.regression.effects.groupby("at")["extrapolated"].mean()
    assert list(outside[at]) == [1, 0, 1]


def test_a_slope_that_the_data_do_not_identify_is_named_and_has_no_number():
    arms = modified_arms()
    lone = arms.head(2).assign(study="Lone", treatment=["T000", "New"])
    network = network_of(pd.concat([arms, lone]), slopes="each")
    assert list(network.regression.slopes.query("estimate.isna()")["term"]) == ["New"]
    effects = network.regression.against("T000")
    assert list(effects["effect"].isna()) == list(effects["treatment1"] == "New")
    assert "do not identify the slope on age for New" in str(network)


def test_studies_without_a_value_are_left_out_and_named():
    arms = modified_arms()
    gaps = arms.assign(age=arms["age"].mask(arms["study"] == "S00020"))
    with_gap, without = network_of(gaps), network_of(arms.query("study != 'S00020'"))
    pd.testing.assert_frame_equal(with_gap.regression.slopes, without.regression.slopes)
    assert "leaves out 1 study with a missing covariate: S00020" in str(with_gap)


@pytest.mark.parametrize(
    ("age_of", "options", "message"),
    [
        (lambda arms: 50, {}, "Every study has age = 50"),
        (lambda arms: arms["age"].where(arms["study"] < "S00010"), {}, "Only 10 of the 40 studies"),
        (lambda arms: arms["study"], {}, "age alone makes 39"),
        (lambda arms: arms["age"], {"regress": "height"}, "height"),
        (lambda arms: arms["age"], {"effects_at": "age = old"}, "must be a number"),
        (lambda arms: arms["age"], {"effects_at": "rob = low"}, "covariates of the regression"),
        (lambda arms: arms["age"], {"regress": [], "effects_at": "age = 3"}, "needs a regression"),
    ],
)
def test_a_useless_covariate_gets_a_message(age_of, options, message):
    with pytest.raises(nm.InputError, match=message):
        network_of(modified_arms().assign(age=age_of), **options)


def test_a_covariate_that_goes_with_the_treatments_gets_a_message():
    rows = [(f"S{k}", "AB"[k % 2], "T000", 0.1 * k, 0.2, 40 + k % 2) for k in range(10)]
    pairs = pd.DataFrame(rows, columns=["studlab", "treat1", "treat2", "TE", "seTE", "age"])
    with pytest.raises(nm.InputError, match="cannot be told apart from those of the treatments"):
        network_of(pairs)


def small_studies_find_more():
    """Placebo lies between the drugs in the alphabet, which would hide the asymmetry."""
    rng, se = np.random.default_rng(1), np.linspace(0.1, 0.8, 30)
    effect = 0.2 + 2 * se + rng.normal(0, se)
    columns = {"treat1": ["Axolin", "Zerane"] * 15, "treat2": "Placebo", "TE": effect, "seTE": se}
    return nm.read_trials(pd.DataFrame(columns).reset_index(names="studlab"), "OR")


def test_small_study_effects_are_read_against_the_reference():
    ranking = nm.rank(small_studies_find_more(), HIGHER)
    test, funnel = ranking.small_studies.test.iloc[0], ranking.consistency.funnel
    assert test["lower"] < 2 < test["upper"]
    assert test["p_value"] < 0.001
    assert set(funnel["treatment2"]) == {"Placebo"}
    assert funnel["centred_effect"].corr(funnel["se"]) > 0.5
