"""A hierarchy claims no more than the pooled estimates hold."""

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.ranking.preferences import Preferences
from tests.networks import HIGHER, random_trials, trials_with
from tests.paths import CASES


def large_against_small():
    return nm.read_trials(CASES / "22_large_against_small_trials.csv", "OR")


def test_a_reversal_on_study_evidence_is_named_and_leaves_no_leader():
    ranking = nm.rank(large_against_small(), HIGHER, evidence="study")
    assert (ranking.hierarchy.leaders, ranking.leader) == (("Axolin",), None)
    assert ranking.reversals() == [("Bexatide", "Axolin")]
    assert "Bexatide is significantly better than Axolin" in str(ranking)
    assert "survives" not in str(ranking)
    default = nm.rank(large_against_small(), HIGHER)
    assert (default.leader, default.reversals()) == ("Bexatide", [])
    assert default.reversals(default.other_hierarchy) == ranking.reversals()


def test_a_reversal_in_a_leaf_is_named_with_it():
    arms = pd.read_csv(CASES / "22_large_against_small_trials.csv").assign(site="north")
    trials = nm.read_trials(arms.assign(site=np.arange(len(arms)) // 2 % 2), "OR")
    tree = nm.partition(nm.rank(trials, HIGHER, evidence="study"), "site")
    assert "Bexatide is significantly better than Axolin" in tree.outline()


def test_first_place_is_no_leader_unless_it_beats_every_other():
    ranking = nm.rank(trials_with("A>P", "A>P", "B>P", "B=P"), HIGHER)
    assert (ranking.hierarchy.leaders, ranking.leader) == (("A",), None)
    assert "Nothing is significantly better than A or B" in str(ranking)


@pytest.mark.parametrize("seed", range(4))
def test_ordering_by_scores_gives_what_fitting_everything_gives(seed, monkeypatch):
    trials = random_trials(seed, 9, 40, spread=0.3)
    whole = nm.rank(trials, HIGHER)
    monkeypatch.setattr(Preferences, "affordable_fits", 4)
    quick = nm.rank(trials, HIGHER)

    pd.testing.assert_frame_equal(quick.mcid_path.tipping_points, whole.mcid_path.tipping_points)
    assert quick.mcid_path.order_holds == whole.mcid_path.order_holds
    sampled = quick.mcid_path.intervals
    assert len(sampled) <= 4 * 9 < len(whole.mcid_path.intervals)
    same = whole.mcid_path.intervals.query("mcid_from in @sampled.mcid_from")
    pd.testing.assert_frame_equal(sampled, same.reset_index(drop=True))

    ours, theirs = quick.fragility.leave_one_out, whole.fragility.leave_one_out
    assert ours["leader_share"].isna().any()
    pd.testing.assert_frame_equal(ours.fillna({"leader_share": theirs["leader_share"]}), theirs)
