"""The default hierarchy agrees with the pooled estimates."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nmaplug as nm
from tests.networks import HIGHER, random_trials
from tests.paths import CASES


def reversals(ranking):
    """The pairs whose significantly better treatment is ranked below the other."""
    rank = ranking.abilities.set_index("treatment")["rank"]
    sign = 1 if ranking.settings.better == "higher" else -1
    clear = ranking.network.estimates.query("model == 'random' and (lower > 0 or upper < 0)")
    lead = clear["treatment2"].map(rank) - clear["treatment1"].map(rank)
    return clear[sign * clear["effect"] * lead < 0]


@given(
    seed=st.integers(0, 10_000),
    treatments=st.integers(3, 9),
    spare=st.integers(0, 30),
    mcid=st.floats(1.0, 2.0),
    better=st.sampled_from(["higher", "lower"]),
    pseudo=st.sampled_from([0.1, 0.5, 2.0]),
)
def test_no_treatment_is_above_a_significantly_better_one(
    seed, treatments, spare, mcid, better, pseudo
):
    trials = random_trials(seed, treatments, treatments + spare, size=(30, 2000), multiarm=0.2)
    criterion = nm.Criterion(mcid=mcid, better=better)
    assert reversals(nm.rank(trials, criterion, pseudo=pseudo, robustness=False)).empty


def test_large_trials_do_not_buy_first_place():
    trials = nm.read_trials(CASES / "22_large_against_small_trials.csv", "OR")
    assert nm.rank(trials, HIGHER).hierarchy.leaders == ("Bexatide",)
    assert not reversals(nm.rank(trials, HIGHER, evidence="study")).empty


@pytest.mark.r
def test_a_drug_that_raises_mortality_ranks_below_placebo():
    arms = nm.datasets.metadat("dat.dong2013")
    trials = nm.read_trials(arms, "OR", columns={"events": "death", "n": "randomized"})
    ranking = nm.rank(trials, nm.Criterion(mcid=1.2, better="lower"), robustness=False)
    rank = ranking.abilities.set_index("treatment")["rank"]
    assert rank["TIO-SMI"] > rank["Placebo"]
