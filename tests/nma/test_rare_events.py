import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nmaplug as nm
from nmaplug.datasets import published_trials
from nmaplug.nma.fit import fit_native
from tests.networks import LOWER, continuous_arms, random_trials, tables_of
from validation import against_brglm2, rare_events
from validation.simulate import random_arms


def network_of(arms, measure="OR", **options):
    return nm.fit_network(nm.read_trials(arms, measure), engine="native", **options)


def rare_arms(seed=1, studies=24):
    return random_arms(seed, 4, studies, multiarm=0.3, risk=0.01)


@pytest.mark.r
def test_the_common_effect_fit_equals_brglm2():
    gaps = against_brglm2.gaps()
    assert set(gaps.index) == {"OR", "RR", "IRR"}
    assert gaps.max() < 1e-6


@pytest.mark.parametrize("measure", ["OR", "RR", "RD"])
def test_the_default_mends_the_bias_of_inverse_variance(measure):
    found = rare_events.performance("loops", rare_events.DESIGNS[1], measure, 0.4, runs=60)
    assert found["penalised"] == 1
    assert abs(found["bias"]) < abs(found["iv_bias"]) / 3
    assert found["coverage"] > 0.9


@pytest.mark.shared
@pytest.mark.parametrize("name", ["antidepressants", "antihypertensives"])
def test_the_papers_networks_stay_with_inverse_variance(name):
    assert nm.fit_network(published_trials(name), engine="native").fit.method == "iv"


def test_a_study_without_events_stays_in_the_penalised_model_alone():
    arms = rare_arms()
    empty = set(arms.groupby("study")["events"].sum().loc[lambda total: total == 0].index)
    network, plain = network_of(arms), network_of(arms, method="iv")
    assert empty
    assert set(network.trials.studies) - set(plain.trials.studies) == empty
    assert (network.fit.method, network.settings.method) == ("penalised", "penalised")
    pd.testing.assert_frame_equal(network.inverse_variance.estimates, plain.estimates)
    assert "Inverse variance" in str(network)


def test_checks_and_ranks_come_from_the_model_that_was_fitted():
    ranking = nm.rank(nm.read_trials(rare_arms(), "OR"), LOWER)
    splits = ranking.consistency.splits.merge(
        ranking.estimates, on=["model", "treatment1", "treatment2"]
    )
    assert_allclose(splits["network"], splits["effect"])
    assert_allclose(ranking.preferences["effect"], ranking.fit.arrays().effect)
    assert ranking.consistency.q_decomposition["q"][0] == pytest.approx(ranking.heterogeneity.q)
    assert (
        np.abs(ranking.fit.arrays().effect - ranking.inverse_variance.arrays().effect).max() > 0.1
    )


@pytest.mark.parametrize("model", ["common", "random"])
def test_least_squares_on_the_working_contrasts_gives_the_estimates(model):
    arms = random_arms(5, 4, 30, multiarm=0.3, risk=0.03, size=(40, 2000))
    fit = network_of(arms, method="penalised").fit
    rows = fit.working.query("model == @model").drop(columns="model")
    trials = nm.read_trials(rows.rename(columns={"effect": "TE", "se": "seTE"}), "OR")
    assert fit.heterogeneity.tau > 0
    if model == "random":  # The random-effects values give their own τ back.
        assert fit_native(trials).heterogeneity.tau == pytest.approx(fit.heterogeneity.tau)
    assert_allclose(fit_native(trials).arrays(model), fit.arrays(model), atol=1e-7)


def test_counting_those_without_the_event_reverses_an_odds_ratio():
    arms = rare_arms()
    one, other = network_of(arms), network_of(arms.assign(events=arms["n"] - arms["events"]))
    assert other.fit.method == "penalised"
    assert_allclose(other.fit.arrays(), [[-1], [1]] * np.array(one.fit.arrays()), atol=1e-7)


@pytest.mark.parametrize("measure", ["OR", "RR", "RD"])
def test_a_treatment_without_any_event_has_a_finite_estimate(measure):
    arms = rare_arms()
    arms.loc[arms["treatment"] == "T001", "events"] = 0
    rows = network_of(arms, measure).fit.against("T001", None)
    assert np.isfinite(rows[["effect", "se"]]).all(axis=None)
    assert (rows["effect"] > 0).all()


def test_the_fit_converges_where_tau_swings_between_zero_and_more():
    events = "1300150001010800040000201700020210070102020012071022120220010212"
    sizes = [57, 58, 91, 60, 44, 80, 63, 36, 78, 55, 45, 97, 85, 54, 47, 35]
    sizes += [38, 96, 52, 92, 86, 30, 69, 91, 36, 95, 97, 50, 66, 76, 68, 34]
    arms = {
        "study": np.arange(64) // 2,
        "treatment": np.ravel(rare_events.NETWORKS["star"]),
        "events": list(map(int, events)),
        "n": np.outer(sizes, [1, 3]).ravel(),
    }
    assert 0 < network_of(pd.DataFrame(arms)).heterogeneity.tau2 < 0.047


def test_reported_effects_and_means_are_never_penalised():
    trials = random_trials(1, risk=0.01)
    reported = trials.contrasts.rename(columns={"effect": "TE", "se": "seTE"})
    assert network_of(reported).fit.method == "iv"
    with pytest.raises(nm.InputError, match="needs the events and the size of every arm"):
        network_of(continuous_arms(1), "MD", method="penalised")


def test_with_no_event_at_all_there_is_nothing_to_pool():
    with pytest.raises(nm.InputError, match="No study has both people with events"):
        network_of(rare_arms().assign(events=0))


def test_a_penalised_ranking_is_saved_whole(tmp_path):
    ranking = nm.rank(nm.read_trials(rare_arms(), "OR"), LOWER, regress="age")
    loaded = nm.load(nm.save(ranking, tmp_path))
    assert str(loaded) == str(ranking)
    assert tables_of(loaded).keys() == tables_of(ranking).keys()
    pd.testing.assert_frame_equal(loaded.fit.working, ranking.fit.working)
