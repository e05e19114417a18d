import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nmaplug as nm
from tests.networks import HIGHER, random_trials


def small_network():
    """A against P is significant by Wald's interval, but not by t on 2 degrees of freedom."""
    rows = [("S1", "A", 0.3), ("S2", "A", 0.9), ("S3", "A", 0.6), ("S4", "B", 0.1)]
    pairs = pd.DataFrame(rows, columns=["studlab", "treat1", "TE"]).assign(treat2="P", seTE=0.15)
    return nm.read_trials(pairs, "OR")


def test_t_limits_are_those_on_the_degrees_of_freedom_of_q():
    wald, t = (nm.fit_network(small_network(), engine="native", interval=i) for i in ("wald", "t"))
    rows = t.fit.rows("random")
    assert_allclose(
        rows[["lower", "upper"]].T, stats.t.interval(0.95, 2, rows["effect"], rows["se"])
    )
    pd.testing.assert_frame_equal(t.fit.rows("common"), wald.fit.rows("common"))
    assert_allclose(wald.t_intervals.estimates["lower"], rows["lower"])
    assert t.t_intervals is None


def test_a_small_network_names_what_t_intervals_would_change():
    network = nm.fit_network(small_network(), engine="native", better="higher")
    changed = network.t_intervals.estimates.query("conclusion_changes")
    assert changed[["treatment1", "treatment2"]].to_numpy().tolist() == [["A", "P"]]
    assert "no longer significant: A v P" in str(network)
    assert nm.fit_network(random_trials(1, studies=40), engine="native").t_intervals is None


def test_preferences_and_rank_intervals_follow_the_intervals():
    criterion = nm.Criterion(mcid=1.2, better="higher", rule="strict")
    wald, t = (nm.rank(small_network(), criterion, interval=i) for i in ("wald", "t"))
    assert (wald.hierarchy.wins, t.hierarchy.wins) == (1, 0)
    assert list(wald.fit.rank_limits("higher").loc["P"]) == [2, 3]
    assert list(t.fit.rank_limits("higher").loc["P"]) == [1, 3]


@pytest.mark.parametrize("seed", range(3))
def test_a_rank_interval_counts_the_significantly_better_and_worse(seed):
    ranking = nm.rank(random_trials(seed, 8, 60), HIGHER)
    pairs = ranking.fit.both_ways()
    worse, better = ((s.groupby(level=0).sum()) for s in (pairs["lower"] > 0, pairs["upper"] < 0))
    intervals = ranking.uncertainty.intervals.set_index("treatment").sort_index()
    assert np.array_equal(intervals[["lower", "upper"]].T, [1 + better, 8 - worse])
    assert set(ranking.unbeaten) == set(better.index[better == 0])
    assert ranking.leader == next(iter(worse.index[worse == 7]), None)
