import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nmaplug as nm
from nmaplug.ranking.uncertainty import rank_probabilities
from tests.networks import HIGHER, published, random_trials, trials_with
from validation.simulate import random_arms


def on_path(ranking, mcid):
    rows = ranking.mcid_path.intervals
    return (
        rows[(rows["mcid_from"] <= mcid) & (mcid < rows["mcid_to"])].dropna().set_index("treatment")
    )


@pytest.mark.parametrize("evidence", ["study", "network"])
@pytest.mark.parametrize("rule", ["strict", "relaxed"])
@pytest.mark.parametrize("skew", [1.0, 0.4])
def test_the_path_equals_a_fresh_fit_at_random_mcids(evidence, rule, skew):
    trials = random_trials(6, 6, 25, multiarm=0.3)

    def ranked(mcid, **options):
        criterion = nm.Criterion(roe=(mcid**-skew, mcid), better="lower", rule=rule)
        return nm.rank(trials, criterion, evidence=evidence, **options)

    ranking = ranked(1.2)
    for mcid in [1.2, *np.exp(np.random.default_rng(0).exponential(0.4, 8))]:
        fresh = ranked(mcid, robustness=False).abilities.set_index("treatment")
        assert on_path(ranking, mcid)["rank"].to_dict() == fresh["rank"].to_dict()
        assert_allclose(on_path(ranking, mcid)["share"], fresh["share"], atol=1e-9)


def test_the_leader_and_the_order_hold_exactly_over_their_ranges():
    trials = random_trials(8, 6, 40, spread=0.2)
    ranking = nm.rank(trials, nm.Criterion(mcid=1.6, better="higher"), evidence="study")

    def at(mcid):
        return nm.rank(
            trials, nm.Criterion(mcid=mcid, better="higher"), evidence="study", robustness=False
        ).hierarchy

    def order(hierarchy):
        return hierarchy.abilities.set_index("treatment")["rank"].to_dict()

    path = ranking.mcid_path
    for view, (low, high) in ((lambda h: h.leaders, path.leader_holds), (order, path.order_holds)):
        assert view(at(low * 1.00001)) == view(at(high / 1.00001)) == view(ranking.hierarchy)
        assert view(at(high * 1.00001)) != view(ranking.hierarchy)
        assert low == 1 or view(at(low / 1.00001)) != view(ranking.hierarchy)


@pytest.mark.shared
def test_the_antihypertensives_tip_at_peace():
    ranking = published("antihypertensives")
    point = ranking.mcid_path.tipping_points.query("mcid > 1.2").iloc[0]
    assert (point["study"], point["becomes"]) == ("PEACE", "tie")
    assert point["mcid"] == pytest.approx(1.20035, abs=5e-6)
    shares = [on_path(ranking, mcid).loc["ARB", "share"] for mcid in (1.2003, 1.2004)]
    assert shares == pytest.approx([0.731, 0.814], abs=5e-4)


@pytest.mark.parametrize("evidence", ["study", "network"])
def test_leaving_out_a_study_equals_excluding_it(evidence):
    arms = random_arms(3, 6, 11, multiarm=0.3, spread=0.6)
    ranking = nm.rank(nm.read_trials(arms, "OR"), HIGHER, evidence=evidence)
    leader = ranking.hierarchy.leaders[0]
    for row in ranking.fragility.leave_one_out.itertuples():
        if row.remark == "The network falls apart.":
            with pytest.raises(nm.InputError):
                nm.read_trials(arms, "OR", exclude=[row.study])
            continue
        fewer = nm.read_trials(arms, "OR", exclude=[row.study])
        fresh = nm.rank(fewer, HIGHER, evidence=evidence, robustness=False)
        assert row.leader == " = ".join(fresh.hierarchy.leaders)
        share = fresh.abilities.set_index("treatment")["share"].get(leader, np.nan)
        assert row.leader_share == pytest.approx(share, nan_ok=True)


def test_leaving_out_says_what_is_lost():
    table = nm.rank(
        trials_with("A>B", "B=C", "B=C", "C=D", "D=E"), HIGHER, evidence="study"
    ).fragility.leave_one_out
    assert list(table["remark"].fillna("")) == [
        *("Only ties are left.", "", "", "The network falls apart."),
        "No other study includes E.",
    ]
    assert list(table["leader_changes"]) == [True, False, False, True, False]


def test_each_closest_call_turns_at_its_shift():
    trials = random_trials(2, multiarm=0)
    for call in (
        nm.rank(trials, HIGHER, evidence="study").fragility.closest_calls.head(4).itertuples()
    ):
        moved = trials.contrasts["study"] == call.study
        for factor, expected in ((0.999, call.outcome), (1.001, call.becomes)):
            rows = trials.contrasts.assign(
                effect=trials.contrasts["effect"] + moved * factor * call.shift
            )
            rows = rows.rename(columns={"effect": "TE", "se": "seTE"})
            fresh = nm.rank(nm.read_trials(rows, "OR"), HIGHER, evidence="study", robustness=False)
            assert fresh.preferences.loc[moved, "outcome"].item() == expected
        assert call.leader == " = ".join(fresh.hierarchy.leaders)


def test_sensitivity_equals_a_fresh_fit_under_each_setting():
    trials = random_trials(4, multiarm=0.6)
    table = nm.rank(trials, HIGHER, evidence="study").fragility.sensitivity
    for (setting, value), rows in table.groupby(["setting", "value"]):
        option = {setting: float(value) if setting == "pseudo" else value}
        fresh = nm.rank(trials, HIGHER, evidence="study", robustness=False, **option).abilities
        assert_allclose(rows["share"].dropna(), fresh["share"])
    assert set(table["setting"]) == {"pseudo", "multiarm"}


def test_tied_draws_split_their_ranks():
    probabilities = rank_probabilities(np.array([[1.0, 1.0, 0.0], [0.0, 0.0, 0.0]]))
    assert_allclose(probabilities * 12, [[5, 5, 2], [5, 5, 2], [2, 2, 8]])


@pytest.mark.shared
def test_vortioxetines_rank_is_wide_open():
    intervals = published("antidepressants").uncertainty.intervals.set_index("treatment")
    assert tuple(intervals.loc["vortioxetine", ["lower", "upper"]]) == (1, 16)


def test_ample_evidence_settles_the_ranks():
    results = ["A>B"] * 30 + ["B>C"] * 30 + ["A=B", "B=C", "B>A", "C>B"] * 3
    intervals = nm.rank(trials_with(*results), HIGHER, evidence="study").uncertainty.intervals
    assert list(intervals["lower"]) == list(intervals["upper"]) == [1, 2, 3]


def test_network_ranks_allow_for_correlated_estimates():
    """One imprecise study links X to eight alike treatments: that is one result, not eight."""
    rows = [(f"S{k}", "A", other, 0.0, 0.02) for k, other in enumerate("BCDEFGH")]
    pairs = pd.DataFrame(
        [*rows, ("S9", "X", "A", 0.6, 0.35)], columns=["studlab", "treat1", "treat2", "TE", "seTE"]
    )
    ranking = nm.rank(nm.read_trials(pairs, "OR"), HIGHER, evidence="network")
    assert ranking.hierarchy.wins == 8
    best = ranking.abilities.iloc[0]
    assert best["lower"] <= 0 < best["log_ability"] - 1.96 * best["se"]
    # X wins every comparison in about 60% of draws, and ties them all in most others.
    assert ranking.uncertainty.intervals.loc[0, "p_first"] == pytest.approx(0.65, abs=0.05)
    assert ranking.uncertainty.intervals.loc[0, "upper"] == 9
