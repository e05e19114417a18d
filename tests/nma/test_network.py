import numpy as np
import pytest
from numpy.testing import assert_allclose

import nmaplug as nm
from tests.networks import HIGHER, continuous_arms, published, random_trials, trials_with
from validation.against_netmeta import PEER_AT_FAULT, RANDOM, gaps, metadat_rows, verdict
from validation.peers import run_r
from validation.simulate import random_arms


@pytest.mark.r
@pytest.mark.parametrize("kind", [*RANDOM, "franchini2012"])
def test_every_shared_statistic_equals_stock_netmetas(kind):
    if kind in RANDOM:
        found = gaps(random_arms(0, **RANDOM[kind]).drop(columns=["age", "rob"]), "OR")
    else:
        found = gaps(metadat_rows(kind), "SMD")
    del found[PEER_AT_FAULT]
    assert {name: gap for name, gap in found.items() if not verdict(name, gap)["passed"]} == {}


@pytest.mark.r
@pytest.mark.parametrize("estimator", ["REML", "ML"])
def test_likelihood_estimates_equal_metafors_with_the_full_covariance(estimator):
    trials = nm.read_trials(continuous_arms(1, studies=14), "MD")
    network = nm.fit_network(trials, engine="native", estimator=estimator)
    theirs = run_r(
        "metafor",
        "network_fit",
        contrasts=trials.contrasts,
        treatments=trials.treatments,
        method=estimator,
    )
    assert theirs["tau"] > 0.1
    assert network.heterogeneity.tau == pytest.approx(theirs["tau"], abs=1e-6)
    assert_allclose(
        np.array(network.fit.arrays("random"))[:, :3], [theirs["effect"], theirs["se"]], atol=1e-6
    )


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "tau"), [("antidepressants", 0.178640), ("antihypertensives", 0.126812)]
)
def test_heterogeneity_of_the_published_networks(name, tau):
    assert published(name).network.heterogeneity.tau == pytest.approx(tau, abs=1e-6)


@pytest.mark.parametrize("estimator", ["DL", "REML", "ML"])
@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_results_do_not_depend_on_units(unit, estimator):
    def ranked(scale):
        network = nm.fit_network(
            nm.read_trials(continuous_arms(2, scale), "MD"), engine="native", estimator=estimator
        )
        return nm.rank(network, nm.Criterion(mcid=0.3 * scale, better="higher"), evidence="study")

    plain, scaled = ranked(1.0), ranked(unit)
    assert plain.network.heterogeneity.tau > 0
    assert_allclose(
        np.array(scaled.network.fit.arrays("random")) / unit,
        plain.network.fit.arrays("random"),
        rtol=1e-9,
    )
    assert_allclose(scaled.abilities["share"], plain.abilities["share"], rtol=1e-9)
    assert_allclose(scaled.metrics.iloc[:, 1:], plain.metrics.iloc[:, 1:], atol=1e-9)
    assert_allclose(scaled.consistency.q_decomposition["q"], plain.consistency.q_decomposition["q"])
    assert_allclose(
        scaled.mcid_path.tipping_points["mcid"] / unit, plain.mcid_path.tipping_points["mcid"]
    )


def test_a_star_has_no_heterogeneity_or_inconsistency_to_assess():
    ranking = nm.rank(trials_with("A>B", "A=C", "A>D"), HIGHER)
    assert ranking.network.heterogeneity.tau is None
    assert ranking.network.estimates["predict_lower"].isna().all()
    assert ranking.consistency.q_decomposition["p_value"].isna().all()
    assert ranking.consistency.splits["indirect"].isna().all()
    assert "not assessable" in str(ranking)


def test_rank_probabilities_are_a_distribution_over_ranks_and_over_treatments():
    ranking = nm.rank(random_trials(3), HIGHER, robustness=False)
    for margin in ("treatment", "rank"):
        assert_allclose(ranking.effect_ranks.groupby(margin)["probability"].sum(), 1)
    assert_allclose(ranking.metrics["sucra"], ranking.metrics["pscore_random"], atol=0.005)
