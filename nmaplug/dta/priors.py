"""The priors of a design, as the sampler takes them."""

import numpy as np
from scipy.special import ndtri

from nmaplug.core.arrays import Floats, Ints
from nmaplug.dta.design import LEVELS, Design
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.sampler.model import (
    NONE,
    NORMAL,
    SHAPE_SHIFT,
    SINE,
    STUDENT,
    UNIFORM,
    CoefficientPrior,
    HyperPrior,
)

LOGIT_SD = 3.0
TOTAL_SD_SCALE = 1.5
"""The scale of the half-t prior of an SD, if there is one level. More levels share its square."""
LARGEST_SD = 20.0
EXPECTED_RANGE = 4.0
"""Of a test's pooled logits over its thresholds, however many those are."""
HALF_NORMAL_SCALES = {"spread": (np.pi / 2) ** 0.5, "slope": 1.2, "sd_slope": 0.5}
"""A spread has the mean 1. A slope's prior is on its square root, which favours flat curves."""
SPARSE_EVENTS = 2


def coefficient_prior(design: Design) -> CoefficientPrior:
    settings, own = design.settings, design.own_terms
    terms = own + len(design.centred_tests) + design.has_common_term
    shape = terms + design.covariates.shape[1], len(MEASURES)
    mean, sd, spread = (
        np.zeros(shape),
        np.full(shape, design.width * LOGIT_SD),
        np.full(shape, NONE),
    )
    sd[:terms] = (settings.priors.logit_sd or sd[0]) / (1 + design.has_common_term) ** 0.5
    mean[terms - 1 if design.has_common_term else 0 : terms] = settings.logit_mean
    for test in design.centred_tests:
        cells = design.ordered_cells[test]
        normal_range = -2 * ndtri(0.625 / (len(cells) + 0.25))  # by Blom's approximation
        mean[cells], sd[cells] = 0.0, design.width * EXPECTED_RANGE / normal_range
        spread[cells] = [position_of(design, "spread", measure, test) for measure in MEASURES]

    runs = rising_coefficients(design)
    constraints = [pair for run in runs for pair in zip(run[1:], run[:-1], strict=True)]
    sparse = np.zeros(shape, bool)
    sparse[:own] = bounding_events(design, runs).reshape(own, -1) <= SPARSE_EVENTS
    for centre, test in enumerate(design.centred_tests, own):
        sparse[centre] = sparse[design.ordered_cells[test]].all(axis=0)
    if design.has_common_term:
        sparse[terms - 1] = sparse[:own].all(axis=0)
    walls = np.array(constraints, np.uint32).reshape(-1, 2)
    return CoefficientPrior(mean.ravel(), sd.ravel(), spread.ravel(), walls, sparse.ravel())


def position_of(design: Design, role: str, measure: str = "", test: str = "") -> int:
    return NONE if (position := design.position(role, measure, test)) is None else position


def rising_coefficients(design: Design) -> list[Ints]:
    """The positions of each run of coefficients that the constraint puts in rising order."""
    ordered_cells = design.ordered_cells.values() if design.settings.constrained else ()
    return [run for cells in ordered_cells for run in (2 * cells, 2 * cells[::-1] + 1)]


def bounding_events(design: Design, runs: list[Ints]) -> Floats:
    """For each logit of a cell or a curve, the fewer of the right and wrong results behind it."""
    totals = design.counts.groupby(design.pooled_within)[["tp", "tn", "fn", "fp"]].sum()
    right = totals[["tp", "tn"]].to_numpy(np.float64).flatten()
    wrong = totals[["fn", "fp"]].to_numpy(np.float64).flatten()
    for rising in runs:
        # A logit is held up by the events below it, and held down by the errors above it.
        right[rising] = np.cumsum(right[rising])
        wrong[rising[::-1]] = np.cumsum(wrong[rising[::-1]])
    fewer: Floats = np.minimum(right, wrong)
    return fewer


def hyper_prior(design: Design, covariances: Ints) -> HyperPrior:
    """`covariances` (n, 3) holds the positions of the two SDs and the angle of each."""
    sd_max, width, rows = design.settings.priors.sd_max, design.width, []
    for role, measure, _ in design.hyperparameters:
        if measure == "correlation":
            rows.append((np.pi, UNIFORM if design.settings.is_published_model else SINE, 0.0, 1.0))
        elif role in LEVELS and sd_max:
            rows.append((sd_max, UNIFORM, 0.0, 1.0))
        elif role in LEVELS:
            rows.append(
                (LARGEST_SD, STUDENT, 0.0, width * TOTAL_SD_SCALE / len(design.levels) ** 0.5)
            )
        elif role == "shape":
            rows.append((2 * SHAPE_SHIFT, NORMAL, SHAPE_SHIFT, 1.0))
        else:
            scale = HALF_NORMAL_SCALES[role] * (width**0.5 if role == "slope" else 1)
            rows.append((6 * scale, NORMAL, 0.0, scale))
    bound, family, centre, scale = np.transpose(rows).copy()
    return HyperPrior(bound, family.astype(np.int64), centre, scale, *covariances.T.copy())
