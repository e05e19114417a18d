"""From the coefficients and the curves to each leaf's location."""

from math import exp, expm1, log, sqrt

from nmaplug.core.arrays import Floats, kernel
from nmaplug.dta.sampler.algebra import MEASURES, SENS, copy
from nmaplug.dta.sampler.messages import pass_up
from nmaplug.dta.sampler.model import NONE, SHAPE_SHIFT, Model, flat_index
from nmaplug.dta.sampler.state import Covariances, Positions, Slopes, State

LEAST_VARIANCE = 1e-12
"""Gives a leaf with one threshold a finite log width. Its span has a flat surrogate."""


@kernel
def set_positions(model: Model, hyper: Floats, positions: Positions) -> None:
    """Transform the thresholds, and find each leaf's centre and width."""
    curves, weight, x = model.curves, model.surrogates.weight, positions.x
    for k in range(len(x)):
        for measure in range(MEASURES):
            own, distance = curves.shape[k, measure], curves.distance[k]
            shape = 0.0 if own == NONE else hyper[own] - SHAPE_SHIFT
            x[k, measure] = curves.scale[k] * (
                expm1(shape * distance) / shape if shape else distance
            )
    for leaf in range(len(positions.centre)):
        first, end = curves.first_table[leaf], curves.first_table[leaf + 1]
        for measure in range(MEASURES):
            centre, variance = 0.0, LEAST_VARIANCE
            for table in range(first, end):
                centre += weight[table, measure] * x[curves.threshold[table], measure]
            for table in range(first, end):
                variance += (
                    weight[table, measure] * (x[curves.threshold[table], measure] - centre) ** 2
                )
            positions.centre[leaf, measure] = centre
            positions.log_width[leaf, measure] = log(variance) / 2


@kernel
def copy_positions(source: Positions, target: Positions) -> None:
    copy(source.x, target.x)
    copy(source.centre, target.centre)
    copy(source.log_width, target.log_width)


@kernel
def set_slopes(
    model: Model, hyper: Floats, positions: Positions, whitened: Floats, slopes: Slopes
) -> None:
    """Place each log slope in its Gaussian conditional, given the pooled one and the surrogate."""
    curves, surrogates = model.curves, model.surrogates
    for leaf in range(len(whitened)):
        for measure in range(MEASURES):
            if curves.root_slope[leaf, measure] == NONE:
                continue
            pooled = hyper[curves.root_slope[leaf, measure]] ** 2
            variance = hyper[curves.slope_sd[measure]] ** 2
            shift = surrogates.span_shift[leaf, measure]
            precision = surrogates.span_precision[leaf, measure]
            own = sqrt(variance) * whitened[leaf, measure]
            if precision > 0:
                expected = log(pooled) + positions.log_width[leaf, measure]
                score, gain = shift - precision * expected, 1 + precision * variance
                own = own / sqrt(gain) + variance * score / gain
                slopes.log_span[leaf, measure] = expected + own
                slopes.log_marginal[leaf, measure] = (
                    (shift + score) * expected + variance * score * score / gain - log(gain)
                ) / 2
            slopes.slope[leaf, measure] = (-pooled if measure == SENS else pooled) * exp(own)


@kernel
def set_locations(
    model: Model, coefficients: Floats, positions: Positions, slopes: Slopes, locations: Floats
) -> None:
    index, weight = model.terms
    for leaf in range(len(locations)):
        for measure in range(MEASURES):
            total = 0.0
            for j in range(index.shape[1]):
                total += weight[leaf, j] * coefficients[flat_index(index[leaf, j], measure)]
            locations[leaf, measure] = total
    for leaf in range(len(slopes.slope)):
        for measure in range(MEASURES):
            locations[leaf, measure] += (
                slopes.slope[leaf, measure] * positions.centre[leaf, measure]
            )


@kernel
def follow_slopes(
    model: Model, given: State, whitened: Floats, covariances: Covariances, state: State
) -> None:
    """Set the slopes, locations and messages of a `state`, from the parameters of one `given`."""
    set_slopes(model, given.hyper, given.positions, whitened, state.slopes)
    set_locations(model, given.coefficients, given.positions, state.slopes, state.locations)
    pass_up(model.forest, model.surrogates, state.locations, covariances, state.messages)
