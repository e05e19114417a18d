"""The kernels, run as Python, against dense linear algebra."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import multinomial, multivariate_normal

from nmaplug.dta.arrays import build_model, crude_coefficients, tables_of
from nmaplug.dta.design import LEVELS
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.sampler.acceptance import BINS, shift_quantile
from nmaplug.dta.sampler.chain import Chain
from nmaplug.dta.sampler.coefficients import prior_sd, set_gaussian
from nmaplug.dta.sampler.flow import flow, time_to_wall
from nmaplug.dta.sampler.iteration import follow
from nmaplug.dta.sampler.likelihood import set_log_marginals
from nmaplug.dta.sampler.messages import pass_down
from nmaplug.dta.sampler.model import CoefficientPrior
from nmaplug.dta.sampler.state import CoefficientGaussian, Particle, empty_state, empty_workspace
from validation.dta.peers import design_of
from validation.dta.people import SOME, Review
from validation.dta.simulate import as_data, simulate

MODELS = {
    "published": ((3, 3), {"prior": "published"}),
    "published, SDs by test": ((3, 3), {"prior": "published", "variant": "sd-by-test"}),
    "three levels, with spreads": ((2, 5), {"variant": "rho-by-test"}),
    "two levels": ((3, 1), {}),
    "one level": ((1, 1), {}),
}


class Case:
    """A random state, and the same Gaussian model written out as one covariance matrix."""

    def __init__(self, name, seed=0):
        (rng, fixed), (shape, options) = map(np.random.default_rng, (seed, 99)), MODELS[name]
        design = design_of(simulate(6, *shape), **options)
        design = replace(
            design, covariates=pd.DataFrame({"x": fixed.normal(size=len(design.tables))})
        )
        self.model = model = build_model(design)
        model.coefficient_prior.sparse[:] = False
        counts = design.counts
        self.precision = fixed.uniform(0.5, 9, 2 * len(counts))
        self.centre = fixed.normal(size=2 * len(counts))
        model.surrogates.shift[:] = (self.precision * self.centre).reshape(-1, 2)
        model.surrogates.precision[:] = self.precision.reshape(-1, 2)

        self.current = current = empty_state(model)
        current.coefficients[:] = rng.normal(size=len(current.coefficients))
        current.hyper[:] = rng.uniform(0.1, 1.9, len(current.hyper))
        follow(model, current)

        value = dict(zip(design.hyperparameters, current.hyper, strict=True))
        self.effects = np.zeros((2 * len(counts),) * 2)
        for level in design.levels:
            for rows in counts.groupby(LEVELS[level]).indices.values():
                sens_sd, spec_sd, angle = (
                    value.get(
                        (level, m, counts["test"].iloc[rows[0]]),
                        value.get((level, m, ""), np.pi / 2),
                    )
                    for m in ("sensitivity", "specificity", "correlation")
                )
                covariance, own = (
                    sens_sd * spec_sd * np.cos(angle),
                    np.isin(range(len(counts)), rows),
                )
                self.effects += np.kron(
                    np.outer(own, own), [[sens_sd**2, covariance], [covariance, spec_sd**2]]
                )
        self.marginal = self.effects + np.diag(1 / self.precision)
        terms = [design.terms_of(design.cells)[counts["cell"]], design.covariates.loc[counts.index]]
        self.design = np.kron(np.hstack(terms), np.eye(2))
        self.residual = self.centre - self.design @ current.coefficients

    def table_effects(self, whitened):
        current = self.current
        pass_down(
            self.model.forest,
            current.messages,
            current.conditionals,
            whitened,
            current.effects,
            1.0,
        )
        return current.effects[: len(self.centre) // 2].flatten()


@pytest.mark.parametrize("name", MODELS)
def test_message_passing_gives_the_marginal_likelihood(name):
    cases = Case(name, 1), Case(name, 2)
    dense = [multivariate_normal(cov=case.marginal).logpdf(case.residual) for case in cases]
    passed = [
        set_log_marginals(case.model, case.current.covariances, case.current) for case in cases
    ]
    assert passed[0] - passed[1] == pytest.approx(dense[0] - dense[1], abs=1e-9)


@pytest.mark.parametrize("name", MODELS)
def test_white_noise_gives_the_conditional_distribution_of_the_effects(name):
    case = Case(name)
    gain, shape = case.effects @ np.linalg.inv(case.marginal), case.current.whitened.shape
    mean = case.table_effects(np.zeros(shape))
    root = np.array([case.table_effects(e.reshape(shape)) - mean for e in np.eye(2 * shape[0])])
    assert mean == pytest.approx(gain @ case.residual, abs=1e-10)
    assert root.T @ root == pytest.approx(case.effects - gain @ case.effects, abs=1e-10)


@pytest.mark.parametrize("name", MODELS)
def test_the_coefficients_gaussian_is_generalised_least_squares(name):
    case = Case(name)
    model, work, prior = case.model, empty_workspace(case.model), case.model.coefficient_prior
    prior.mean[:] = 0.5
    set_gaussian(model, case.current, np.zeros_like(case.current.effects), work)
    own = np.array([prior_sd(prior, case.current.hyper, i) for i in range(len(prior.sd))]) ** -2
    found, weighted = work.gaussian, case.design.T @ np.linalg.inv(case.marginal)
    precision = weighted @ case.design + np.diag(own)
    root = np.tril(found.cholesky, -1) + np.diag(1 / np.diag(found.cholesky))
    assert root @ root.T == pytest.approx(precision, abs=1e-10)
    assert found.mean == pytest.approx(
        np.linalg.solve(precision, weighted @ case.centre + 0.5 * own)
    )


@pytest.mark.parametrize("positive", ["above", "below"])
def test_along_a_curve_the_likelihood_is_multinomial(positive):
    tables = Review(4, {"A": SOME}).tables(np.random.default_rng(1))
    if positive == "below":
        tables["threshold"] = 1 / tables["threshold"]
    design = design_of(as_data(tables.sort_values(["study", "threshold"]), {}), positive)
    chain = Chain(
        build_model(design), crude_coefficients(design), np.random.default_rng(1), np.zeros(1, bool)
    )
    chain.warm_up()
    assert Posterior(design, chain.draw(1, 1)).hyper.shape == (9, 1)
    expected, counts = 0.0, design.counts
    for rows in counts.groupby("study").indices.values():
        for m, (right, wrong) in enumerate((("tp", "fn"), ("tn", "fp"))):
            order = rows[np.argsort(chain.totals.logits[rows, m])]
            people = (counts[right] + counts[wrong]).iloc[rows[0]]
            bins = np.diff([0, *counts[right].iloc[order], people])
            expected += multinomial.logpmf(
                bins, people, np.diff([0, *expit(chain.totals.logits[order, m]), 1])
            )
    assert chain.totals.loglik + tables_of(design)[1] == pytest.approx(expected, abs=1e-8)


@given(st.floats(0.01, 3), st.floats(-3, 3), st.floats(-3, 3))
def test_time_to_wall_is_the_first_crossing(gap, speed, central):
    angles = np.linspace(0, 3, 3001)
    gaps = central + (gap - central) * np.cos(angles) + speed * np.sin(angles)
    found = 2 * np.arctan(time_to_wall(gap, speed, central))
    assert (gaps[angles < found] > -1e-9).all()
    if found < 3:
        at_wall = central + (gap - central) * np.cos(found) + speed * np.sin(found)
        assert at_wall == pytest.approx(0, abs=1e-7)


def test_flow_keeps_order_and_energy_and_runs_backwards():
    rng, size = np.random.default_rng(3), 6
    root = np.tril(rng.normal(size=(size, size)), -1) + np.diag(rng.uniform(1, 2, size))
    stored = np.tril(root, -1) + np.diag(1 / np.diag(root))
    order = np.array([(i + 1, i) for i in range(size - 1)], np.uint32)
    prior = CoefficientPrior(
        np.zeros(size), np.ones(size), np.full(size, -1), order, np.zeros(size, bool)
    )
    gaussian = CoefficientGaussian(cholesky=stored, mean=-np.arange(size) / 5)
    particle = Particle(rng.normal(size=size), np.zeros((size - 1, size)), np.zeros(size - 1, bool))

    def energy(position):
        return sum(((x @ root) ** 2).sum() for x in (position - gaussian.mean, particle.velocity))

    start = np.sort(rng.normal(size=size))
    position, before = start.copy(), energy(start)
    assert flow(prior, gaussian, particle, position, 1.2)
    assert particle.has_reflection.sum() > 2, "it should have met several walls"
    assert (np.diff(position) >= 0).all()
    assert energy(position) == pytest.approx(before)
    particle.velocity[:] *= -1
    flow(prior, gaussian, particle, position, 1.2)
    assert position == pytest.approx(start, abs=1e-7)


@given(st.floats(0.01, 1.99), st.floats(-0.5, 0.5))
def test_a_quantile_shift_is_undone_by_its_opposite(value, shift):
    quantiles = 2 * np.linspace(0, 1, BINS + 1) ** 1.7
    moved, _ = shift_quantile(quantiles, value, shift)
    assert shift_quantile(quantiles, moved, -shift)[0] == pytest.approx(value, abs=1e-9)


def test_a_quantile_shift_reports_its_jacobian():
    quantiles = 2 * np.linspace(0, 1, BINS + 1) ** 1.7
    (moved, log_jacobian), (beside, _) = (
        shift_quantile(quantiles, x, 0.3) for x in (0.4, 0.4 + 1e-7)
    )
    assert np.exp(log_jacobian) == pytest.approx((beside - moved) / 1e-7, rel=1e-5)
