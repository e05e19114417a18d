"""The kernels, run as Python, against dense linear algebra."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal

from nmaplug.dta.design import FixedPrior, build_design, build_model
from nmaplug.dta.sampler import messages
from nmaplug.dta.sampler.flow import flow, time_to_wall
from nmaplug.dta.sampler.heterogeneity import BINS, shift_quantile
from nmaplug.dta.sampler.pooled import set_pooled_gaussian
from nmaplug.dta.sampler.state import (
    Particle,
    PooledGaussian,
    PooledPrior,
    empty_state,
    empty_workspace,
)
from nmaplug.spec.options import VARIANTS
from validation.dta.simulate import simulate


class Case:
    """A random state, and the same Gaussian model written out as one covariance matrix."""

    def __init__(self, variant, seed=0):
        rng, data = np.random.default_rng(seed), simulate(6, tests=3, thresholds=3)
        design = build_design(data.counts, data.signs, variant, True)
        self.model = model = build_model(design, FixedPrior(0.5, 3.0, 2.0, 3.0))
        model.pooled.sparse[:] = False
        counts, fixed = design.counts, np.random.default_rng(99)
        self.precision = fixed.uniform(0.5, 9, 2 * len(counts))
        self.centre = fixed.normal(size=2 * len(counts))
        model.tables.surrogate_shift[:] = (self.precision * self.centre).reshape(-1, 2)
        model.tables.surrogate_precision[:] = self.precision.reshape(-1, 2)

        self.current = current = empty_state(model)
        current.pooled[:] = fixed.normal(size=len(current.pooled))
        current.heterogeneity[:] = rng.uniform(0.1, 1.9, len(current.heterogeneity))
        forest = model.forest
        messages.set_covariances(model.heterogeneity, current.heterogeneity, current.covariances)
        messages.pass_up(
            forest,
            model.tables,
            current.pooled,
            current.covariances,
            current.messages,
            current.log_marginal,
        )
        messages.set_conditionals(
            forest, current.covariances, current.messages, current.conditionals
        )

        value = dict(
            zip((c.parameter for c in design.components), current.heterogeneity, strict=True)
        )
        blocks = []
        for test in counts["test"]:
            names = "sd_table_sensitivity", "sd_table_specificity", "rho"
            sens_sd, spec_sd, angle = (value.get(f"{n}[{test}]", value.get(n)) for n in names)
            covariance = sens_sd * spec_sd * np.cos(angle)
            blocks.append([[sens_sd**2, covariance], [covariance, spec_sd**2]])
        study_sds, study_test_sds = (
            np.array([value[f"sd_{level}_sensitivity"], value[f"sd_{level}_specificity"]])
            for level in ("study", "study_test")
        )
        study, test = (np.equal.outer(*[counts[c].to_numpy()] * 2) for c in ("study", "test"))
        self.effects = (
            block_diag(*blocks)
            + np.kron(study, np.diag(study_sds**2))
            + np.kron(study & test, np.diag(study_test_sds**2))
        )
        self.marginal = self.effects + np.diag(1 / self.precision)
        self.design = np.kron(np.eye(len(design.cells))[counts["cell"]], np.eye(2))
        self.residual = self.centre - self.design @ current.pooled

    def table_effects(self, whitened):
        current = self.current
        messages.pass_down(
            self.model.forest,
            current.messages,
            current.conditionals,
            whitened,
            current.effects,
            scale=1.0,
        )
        return current.effects[: len(self.centre) // 2].flatten()


@pytest.mark.parametrize("variant", VARIANTS)
def test_message_passing_gives_the_marginal_likelihood(variant):
    cases = Case(variant, 1), Case(variant, 2)
    dense = [multivariate_normal(cov=case.marginal).logpdf(case.residual) for case in cases]
    passed = [case.current.log_marginal.sum() for case in cases]
    assert passed[0] - passed[1] == pytest.approx(dense[0] - dense[1], abs=1e-9)


@pytest.mark.parametrize("variant", VARIANTS)
def test_white_noise_gives_the_conditional_distribution_of_the_effects(variant):
    case = Case(variant)
    gain, shape = case.effects @ np.linalg.inv(case.marginal), case.current.whitened.shape
    mean = case.table_effects(np.zeros(shape))
    root = np.array([case.table_effects(e.reshape(shape)) - mean for e in np.eye(2 * shape[0])])
    assert mean == pytest.approx(gain @ case.residual, abs=1e-10)
    assert root.T @ root == pytest.approx(case.effects - gain @ case.effects, abs=1e-10)


@pytest.mark.parametrize("variant", VARIANTS)
def test_pooled_gaussian_is_generalised_least_squares(variant):
    case = Case(variant)
    model, work = case.model, empty_workspace(case.model)
    means = np.zeros_like(case.current.effects)
    set_pooled_gaussian(model.forest, model.tables.cell, model.pooled, case.current, means, work)
    found = work.gaussian
    weighted = case.design.T @ np.linalg.inv(case.marginal)
    precision = weighted @ case.design + np.eye(len(weighted)) / 9
    root = np.tril(found.cholesky, -1) + np.diag(1 / np.diag(found.cholesky))
    assert root @ root.T == pytest.approx(precision, abs=1e-10)
    assert found.mean == pytest.approx(np.linalg.solve(precision, weighted @ case.centre + 0.5 / 9))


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
    prior = PooledPrior(0.0, np.ones(size), order, np.zeros(size, bool))
    gaussian = PooledGaussian(cholesky=stored, mean=-np.arange(size) / 5)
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
