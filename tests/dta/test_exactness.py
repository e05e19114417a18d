"""The posterior against the paper, long runs of JAGS, and brute force."""

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy.special import expit, log_expit

import nmaplug as nm
from nmaplug.spec.accuracy import VARIANTS
from tests.dta import examples
from tests.paths import REFERENCE

MODELS = [(variant, constrained) for variant in VARIANTS for constrained in (False, True)]
SPELLING = {
    "sensitivity": "sens",
    "specificity": "spec",
    "study_test": "studytest",
    "table": "obs",
}


def jags(name, variant, constrained):
    table = pd.read_csv(REFERENCE / name)
    model = (table["variant"] == variant.replace("-", "_")) & (table["constrained"] == constrained)
    return table[model & (table["engine"] == "jags")]


@pytest.mark.parametrize("model", MODELS)
def test_every_parameter_is_within_monte_carlo_error_of_jags(model):
    fit, reference = examples.published()[model], jags("dta_posterior.csv", *model)
    names = fit.diagnostics["parameter"].replace(SPELLING, regex=True)
    reference, draws = reference.set_index("quantity").loc[names], np.moveaxis(fit.draws, -1, 0)
    ours = {"mean": (draws.mean(axis=(1, 2)), array_stats.mcse(draws, method="mean"))}
    for stat, q in {"q025": 0.025, "q50": 0.5, "q975": 0.975}.items():
        error = array_stats.mcse(draws, method="quantile", prob=q)
        ours[stat] = np.quantile(draws, q, axis=(1, 2)), error
    for stat, (value, error) in ours.items():
        errors = (value - reference[stat]) / np.hypot(error, reference[f"mcse_{stat}"])
        assert errors.abs().max() < 4, (stat, errors.abs().idxmax())


@pytest.mark.parametrize("model", MODELS)
def test_dic_is_that_of_jags(model):
    ours, theirs = examples.published()[model].fits.iloc[0], jags("dta_dic.csv", *model).iloc[0]
    # Our own error is at most that of JAGS, whose effective sample size is the smaller.
    error = np.sqrt(2) * theirs["Dbar_mcse"]
    assert ours["deviance"] == pytest.approx(theirs["Dbar"], abs=4 * error)
    assert ours["dic"] == pytest.approx(theirs["DIC"], abs=8 * error)


@pytest.mark.parametrize(
    "counts",
    [[(7, 0, 0, 6), (7, 0, 0, 6)], [(4, 0, 5, 8), (9, 4, 0, 4)], [(4, 3, 4, 5), (4, 3, 4, 5)]],
    ids=["no errors", "two zero cells", "pressed against the constraint"],
)
def test_small_counts_agree_with_importance_sampling_from_the_prior(counts):
    rng, size = np.random.default_rng(0), 400_000
    pooled = np.sort(rng.normal(0, 3, (size, 2, 2)), axis=1)
    pooled[:, :, 1] = pooled[:, ::-1, 1]
    sds, rho = rng.uniform(0, 2, (3, size, 1, 2)), np.cos(rng.uniform(0, np.pi, (size, 1)))
    own = rng.normal(size=(size, 2, 2))
    own[..., 1] = rho * own[..., 0] + np.sqrt(1 - rho**2) * own[..., 1]
    logits = pooled + (sds[:2] * rng.normal(size=(2, size, 1, 2))).sum(axis=0) + sds[2] * own
    right, wrong = np.array(counts)[:, [0, 3]], np.array(counts)[:, [2, 1]]
    weights = np.exp((right * log_expit(logits) + wrong * log_expit(-logits)).sum(axis=(1, 2)))
    weights /= weights.sum()
    values = np.hstack([expit(pooled).reshape(size, 4), *sds[:, :, 0], rho])
    expected = weights @ values
    error = np.sqrt(weights**2 @ (values - expected) ** 2)

    data = examples.tables([("Alder", "Score", k, *row) for k, row in enumerate(counts)])
    fit = nm.fit_dta(data, "below", prior=nm.Priors(0, 3, 2), companions=False)
    draws = np.moveaxis(fit.draws, -1, 0)
    combined = np.hypot(error, array_stats.mcse(draws, method="mean"))
    assert (abs(draws.mean(axis=(1, 2)) - expected) < 4 * combined).all()
    assert combined[:4].max() < 0.015, "the comparison would be too blunt"
