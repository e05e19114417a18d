"""Contributions, beside netmeta and beside a list of every path."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.nma import contributions
from tests.readers.tables import long_table
from validation.contributions import gap_to_netcontrib

PAIR = ["treatment1", "treatment2"]


def network_of(table, measure="OR", **options):
    return nm.fit_network(nm.read_trials(table, measure), engine="native", **options)


@pytest.mark.r
def test_they_equal_netcontrib_with_multi_arm_trials():
    trials = nm.read_trials(long_table(3, "MD", studies=12, treatments=6), "MD")
    assert trials.arms["study"].value_counts().max() > 2
    assert gap_to_netcontrib(trials) < 1e-8


@pytest.mark.parametrize("method", ["iv", "penalised"])
def test_they_equal_the_shares_of_every_path_under_the_fitted_model(method):
    network = network_of(long_table(5, "OR", studies=10), method=method)
    # The estimates' own covariance gives the weights of the comparisons, whatever the model.
    covariance = network.fit.arrays().centred(5)[1]
    weights, potential = -np.linalg.pinv(covariance, 1e-10), covariance[0] - covariance[3]
    flow = np.where(weights > 1e-8, weights, 0) * np.maximum(potential[:, None] - potential, 0)
    expected, walks = Counter(), [([0], 1.0)]
    for path, chance in walks:
        if path[-1] == 3:
            for step in pairwise(path):
                expected[tuple("ABCDE"[k] for k in sorted(step))] += chance / (len(path) - 1)
        else:
            out = flow[path[-1]]
            walks += [
                ([*path, k], chance * out[k] / out.sum()) for k in np.flatnonzero(out > 1e-12)
            ]
    rows = network.contributions.comparisons.query("treatment1 == 'A' and treatment2 == 'D'")
    assert rows.set_index(["direct1", "direct2"])["share"].to_dict() == pytest.approx(
        dict(expected)
    )
    assert network.contributions.studies.groupby(PAIR)["share"].sum().tolist() == pytest.approx(
        [1] * 10
    )


def test_studies_share_a_chain_by_their_weights():
    table = pd.DataFrame({"study": [*"STUV"], "treat1": [*"AABC"], "treat2": [*"BBCD"], "MD": 0.0})
    rows = network_of(table.assign(se=[1, 2, 5, 1]), "MD").contributions.studies
    shares = rows.query("treatment1 == 'A' and treatment2 == 'C'").set_index("study")["share"]
    assert shares.to_dict() == pytest.approx({"S": 0.4, "T": 0.1, "U": 0.5})


def test_a_very_large_network_keeps_the_reference_and_the_largest(monkeypatch):
    trials = nm.read_trials(long_table(1, "OR", studies=30).assign(rob="high"), "OR")
    monkeypatch.setattr(contributions, "MOST_ROWS", 40)
    ranking = nm.rank(trials, nm.Criterion(mcid=1.2, better="higher"), reference="C")
    assert len(ranking.contributions.studies) == 40
    assert ranking.contributions.levels["share"].tolist() == pytest.approx([1] * 4)
    assert ranking.certainty.ratings[PAIR].eq("C").any(axis=1).tolist() == [True] * 4
    assert "only for the comparisons with C" in str(ranking)
