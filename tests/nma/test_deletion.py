import numpy as np
import pytest

import nmaplug as nm
from nmaplug.nma.deletion import without_each_study
from nmaplug.nma.fit import fit_native
from validation.simulate import random_arms


def largest_gap(arms, estimator, method, every=1):
    """Between the estimates without a study and those of a fresh analysis, in standard errors."""
    trials, gaps = nm.read_trials(arms, "OR"), {}
    model = fit_native(trials, estimator, method).model_of(trials)
    for studies, estimates, df in without_each_study(model):
        for k in np.flatnonzero(studies % every == 0):
            fewer = nm.read_trials(arms, "OR", exclude=[trials.studies[studies[k]]])
            fresh = fit_native(fewer, estimator, method)
            assert df[k] == fresh.heterogeneity.df
            gap = np.abs(np.array(estimates)[:, k] - fresh.arrays()) / fresh.arrays().se
            gaps[studies[k]] = gap.max()
    assert sorted(gaps) == list(range(0, len(trials.studies), every))
    return max(gaps.values())


@pytest.mark.parametrize("estimator", ["DL", "REML", "ML"])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_downdate_equals_a_refit_with_tau_estimated_afresh(estimator, seed):
    assert largest_gap(random_arms(seed, 5, 36, multiarm=0.4), estimator, "iv") < 1e-6


def test_a_small_penalised_network_is_refitted():
    assert largest_gap(random_arms(1, 4, 24, multiarm=0.3, risk=0.01), "DL", "penalised") < 1e-6


def test_a_large_penalised_network_keeps_its_working_values_at_little_cost():
    arms = random_arms(1, 5, 160, multiarm=0.3, risk=0.01)
    assert largest_gap(arms, "DL", "penalised", every=4) < 0.05
