import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog, minimize

import nmaplug as nm
from nmaplug.datasets import published_trials
from nmaplug.ranking import davidson, existence
from nmaplug.ranking.outcomes import ABSENT, Pairs
from tests.networks import HIGHER, published, random_trials, trials_with
from tests.paths import REFERENCE
from validation import against_mtrank


@pytest.mark.shared
@pytest.mark.parametrize(
    ("network", "mcid", "better"),
    [
        ("antidepressants", 1.2, "higher"),
        ("antihypertensives", 1.2, "lower"),
        ("antihypertensives", 1.25, "lower"),
    ],
)
def test_published_networks_match_plackettluce(network, mcid, better):
    reference = pd.read_csv(REFERENCE / "ranking_plackettluce.csv")
    reference = reference[(reference["network"] == network) & (reference["mcid"] == mcid)]
    hierarchy = nm.rank(
        published_trials(network), nm.Criterion(mcid=mcid, better=better), evidence="study"
    ).hierarchy
    ours = hierarchy.abilities.set_index("treatment").loc[reference["treatment"]]
    columns = ["log_ability", "se", "share"]
    assert_allclose(ours[columns], reference[columns], rtol=0, atol=1e-6)
    totals = [hierarchy.nu, hierarchy.loglik, hierarchy.wins, len(hierarchy.preferences)]
    assert_allclose(
        totals, reference[["nu", "loglik", "wins", "comparisons"]].iloc[0], rtol=0, atol=1e-6
    )


def test_200_networks_match_the_pinned_results_of_plackettluce_and_mtrank():
    networks, theirs, _ = against_mtrank.pinned()
    gaps = against_mtrank.gaps(networks, theirs)
    assert networks["network"].nunique() == 200
    assert [
        name for name, most in against_mtrank.TOLERANCES.items() if not gaps[name] <= most
    ] == []


@pytest.mark.shared
@pytest.mark.parametrize(("name", "nu"), [("antidepressants", 35.12), ("antihypertensives", 14.68)])
def test_the_plain_estimate_exists_for_the_published_networks(name, nu):
    ranking = published(name)
    criterion = nm.Criterion(mcid=1.2, better=ranking.settings.better)
    assert nm.rank(
        ranking.trials, criterion, evidence="study", pseudo=0
    ).hierarchy.nu == pytest.approx(nu, abs=0.005)


def test_the_plain_estimate_maximises_equation_9():
    ranking = nm.rank(random_trials(5, studies=60, spread=0.15), HIGHER, evidence="study", pseudo=0)
    coded, outcome = ranking.trials.coded, ranking.preferences["outcome"].to_numpy()

    def deviance(free):
        psi, nu = np.exp(np.append(0, free[:-1])), np.exp(free[-1])
        x, y = psi[coded.first], psi[coded.second]
        tie = nu * np.sqrt(x * y)
        seen = np.select([outcome == "treatment1", outcome == "treatment2"], [x, y], tie)
        return -np.log(seen / (x + y + tie)).sum()

    best = minimize(deviance, np.zeros(5), method="BFGS", jac="3-point", options={"gtol": 1e-8})
    theta = np.append(0, best.x[:-1])
    ours = ranking.abilities.set_index("treatment").loc[list(ranking.trials.treatments)]
    assert_allclose(ours["log_ability"], theta - theta.mean(), atol=1e-6)
    assert ranking.hierarchy.loglik == pytest.approx(-best.fun)


def has_endless_ascent(pairs, outcome):
    """Whether some direction raises the likelihood for ever, by linear programming."""
    unit, gains = np.eye(pairs.size + 1), []
    for x, y, code in zip(pairs.first, pairs.second, outcome, strict=True):
        logits = {1: unit[x], -1: unit[y], 0: (unit[x] + unit[y]) / 2 + unit[-1]}
        gains += [logits[code] - logits[other] for other in logits if other or 0 in outcome]
    gains = np.array(gains)
    return linprog(-gains.sum(axis=0), -gains, np.zeros(len(gains)), bounds=(-1, 1)).fun < -1e-7


@pytest.mark.parametrize("seed", range(4))
def test_existence_agrees_with_linear_programming(seed):
    rng, seen = np.random.default_rng(seed), set()
    first, second = np.array(
        [(0, 1), (1, 2), (2, 3), *rng.choice(list(itertools.combinations(range(4), 2)), 3)]
    ).T.copy()
    pairs = Pairs(first, second, 4)
    for outcome in rng.integers(-1, 2, (80, 6)).astype(np.int8):
        status = existence.status(pairs, outcome, False)
        assert (status != existence.EXISTS) == has_endless_ascent(pairs, outcome)
        seen.add(status)
    assert seen >= {existence.EXISTS, existence.SEPARATED, existence.LADDER}


@given(
    st.lists(
        st.lists(st.sampled_from([-1, 0, 1, ABSENT]), min_size=8, max_size=8),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from([0, 1e-4, 0.5, 1e3]),
)
def test_a_batch_equals_its_fits_one_by_one_from_any_start(outcomes, pseudo):
    pairs = Pairs(np.array([0, 0, 0, 1, 1, 2, 3, 0]), np.array([1, 2, 3, 2, 3, 3, 4, 1]), 5)
    outcomes = np.array(outcomes, np.int8)
    batch = davidson.fit(pairs, outcomes, pseudo, start=np.array([4.0, -3, 0, 2, -4, 3]))
    for outcome, log_abilities in zip(outcomes, batch.log_abilities, strict=True):
        assert_allclose(
            davidson.fit(pairs, outcome, pseudo).log_abilities[0], log_abilities, atol=1e-7
        )


def test_with_no_tie_the_model_is_bradley_terry():
    ranking = nm.rank(trials_with("A>B", "A>B", "A>B", "B>A"), HIGHER, evidence="study", pseudo=0)
    assert ranking.hierarchy.nu == 0
    assert_allclose(ranking.abilities["share"], [0.75, 0.25])
    # The share's limits are then those of a binomial proportion, on the logit scale.
    logit = np.log(3) + np.array([-1, 1]) * 1.959963985 * np.sqrt(1 / 3 + 1)
    assert_allclose(
        ranking.abilities.loc[0, ["share_lower", "share_upper"]].astype(float),
        1 / (1 + np.exp(-logit)),
    )


def test_an_infinite_plain_estimate_names_the_treatments_at_fault():
    trials = trials_with("A>B", "A>C", "B=C", "B>C", "C>B")
    plain = nm.rank(trials, HIGHER, evidence="study", pseudo=0)
    assert plain.abilities.empty
    assert (
        "all that links A to the other treatments is wins, over B and C" in plain.hierarchy.obstacle
    )
    assert "The penalty decides the scale" in str(nm.rank(trials, HIGHER, evidence="study"))
    assert "all that links A and B to" in str(
        nm.rank(trials_with("A>P", "B>P", "C=P"), HIGHER, evidence="study")
    )


def test_scales_and_pair_probabilities_follow_from_the_abilities():
    ranking = nm.rank(random_trials(1), HIGHER, evidence="study", reference=" t002")
    table, nu = ranking.abilities.set_index("treatment"), ranking.hierarchy.nu
    psi = table["ability"]
    assert table["log_ability"].sum() == pytest.approx(0, abs=1e-12)
    assert_allclose(table["share"], psi / psi.sum())
    assert_allclose(table["ratio_mean"], psi / psi.mean())
    assert_allclose(table["ratio_reference"], psi / psi["T002"])
    assert table.loc["T002", "ratio_reference_upper"] == 1
    for row in ranking.hierarchy.pair_probabilities.itertuples():
        x, y = psi[row.treatment1], psi[row.treatment2]
        weights = np.array([x, nu * np.sqrt(x * y), y])
        assert_allclose([row.p_win, row.p_tie, row.p_loss], weights / weights.sum())


def test_equal_abilities_share_a_rank():
    ranking = nm.rank(trials_with("A>C", "B>C", "A=B"), HIGHER, evidence="study")
    assert list(ranking.abilities["rank"]) == [1, 1, 3]
    assert "under this criterion, A and B share first place" in str(ranking)
