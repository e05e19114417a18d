"""From a design to the sampler's arrays."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import gammaln

from nmaplug.core.arrays import Floats, Ints
from nmaplug.dta.design import LEVELS, Design
from nmaplug.dta.parts import MEASURES
from nmaplug.dta.priors import coefficient_prior, hyper_prior, position_of
from nmaplug.dta.sampler.model import (
    PLAIN,
    RESCALING,
    RESHAPING,
    Curves,
    Forest,
    Indices,
    Model,
    Moves,
    Surrogates,
    Tables,
    Terms,
)
from nmaplug.dta.sampler.surrogates import fit_surrogates


def build_model(design: Design) -> Model:
    """With surrogates at the crude logits."""
    counts = design.counts
    leaves = counts.drop_duplicates(LEVELS["study_test" if design.axes else "table"])
    forest, covariances = _forest(design, leaves)
    flat = np.zeros((4, len(leaves), len(MEASURES)))
    model = Model(
        forest=forest,
        terms=_terms(design, leaves),
        tables=tables_of(design)[0],
        curves=_curves(design, leaves),
        surrogates=Surrogates(flat[0], flat[1], flat[2], flat[3], np.zeros((len(counts), 2)), True),
        coefficient_prior=coefficient_prior(design),
        hyper_prior=hyper_prior(design, covariances),
        moves=_moves(design),
    )
    fit_surrogates(model, crude_logits(counts)[None])
    return model


def crude_logits(counts: pd.DataFrame) -> Floats:
    """Empirical logits (rows, 2), with a continuity correction of 0.5."""
    right, wrong = (counts[names].to_numpy(np.float64) for names in (["tp", "tn"], ["fn", "fp"]))
    return np.asarray(np.log((right + 0.5) / (wrong + 0.5)))


def crude_coefficients(design: Design) -> Floats:
    totals = design.counts.groupby(design.pooled_within)[["tp", "fp", "fn", "tn"]].sum()
    own, centres = crude_logits(totals), []
    common = [own.mean(axis=0)] * design.has_common_term
    own -= sum(common)
    for test in design.centred_tests:
        centres.append(own[design.ordered_cells[test]].mean(axis=0))
        own[design.ordered_cells[test]] -= centres[-1]
    return np.append(np.vstack([own, *centres, *common]), np.zeros(2 * design.covariates.shape[1]))


def _indices(values: object) -> Indices:
    return np.array(values, np.uint32)


def _forest(design: Design, leaves: pd.DataFrame) -> tuple[Forest, Ints]:
    """Also returns the hyperparameters (covariances, 3) of each distinct covariance."""
    levels = design.levels[::-1]
    node_of_leaf = [
        leaves.groupby(LEVELS[level], sort=False).ngroup().to_numpy() for level in levels
    ]
    first_leaf = [np.unique(nodes, return_index=True)[1] for nodes in node_of_leaf]
    level_start = np.cumsum([0, *map(len, first_leaf), 1])
    above = [*node_of_leaf[1:], np.zeros(len(leaves), int)]
    parents = (level_start[k + 1] + above[k][first] for k, first in enumerate(first_leaf))
    test, made_of = pd.Index(design.tests).get_indexer(pd.Index(leaves["test"])), []
    for level, first in zip(levels, first_leaf, strict=True):
        names = (*MEASURES, "correlation")
        by_test = [[position_of(design, level, name, t) for name in names] for t in design.tests]
        made_of.append(np.array(by_test)[test[first]])
    covariances, covariance_index = np.unique(np.vstack(made_of), axis=0, return_inverse=True)
    forest = Forest(
        level_start=_indices(level_start),
        parent=_indices(np.concatenate([*parents, level_start[-2:-1]])),
        study=_indices(np.concatenate([node_of_leaf[-1][first] for first in first_leaf])),
        covariance_index=_indices(covariance_index),
    )
    return forest, covariances


def _terms(design: Design, leaves: pd.DataFrame) -> Terms:
    weights = design.terms_of(design.cells)
    used = np.argsort(-weights, axis=1, kind="stable")[:, : int(weights.sum(axis=1).max())]
    index, weight = ([x[leaves["cell"]]] for x in (used, np.take_along_axis(weights, used, 1)))
    for term, (_, values) in enumerate(design.covariates.items(), weights.shape[1]):
        index.append(np.full(len(leaves), term))
        weight.append(values[leaves.index].to_numpy(np.float64))
    return Terms(_indices(np.column_stack(index)), np.column_stack(weight))


def tables_of(design: Design) -> tuple[Tables, float, set[str]]:
    """Also returns the log-likelihood's constant, and the studies that hold separate samples.

    Under curves, a group's counts at a test's thresholds are one multinomial if they can be.
    """
    counts = design.counts
    correct = counts[["tp", "tn"]].to_numpy(np.float64)
    people = correct + counts[["fn", "fp"]].to_numpy()
    neighbour, split = np.tile(np.arange(len(counts))[:, None], len(MEASURES)), set()
    studies, tests = counts["study"].to_numpy(), counts["test"].to_numpy()
    for rows in counts.groupby(LEVELS["study_test"]).indices.values():
        if axis := design.axes.get(tests[rows[0]]):
            for measure, falling in enumerate((rows[:: axis.sign], rows[:: -axis.sign])):
                samples = _samples(list(falling), correct[:, measure], people[:, measure])
                for sample in samples:
                    neighbour[sample[:-1], measure] = sample[1:]
                split |= {studies[rows[0]]} if len(samples) > 1 else set()

    has_next, measures = neighbour != np.arange(len(counts))[:, None], np.arange(len(MEASURES))
    right = correct - has_next * correct[neighbour, measures]
    wrong, has_earlier = people - correct, np.zeros_like(has_next)
    row, measure = np.nonzero(has_next)
    wrong[neighbour[row, measure], measure] = right[row, measure]
    has_earlier[neighbour[row, measure], measure] = True
    constant = (
        ~has_earlier * (gammaln(people + 1) - gammaln(wrong + 1)) - gammaln(right + 1)
    ).sum()
    return (
        Tables(right, right + wrong, has_next * right, _indices(neighbour)),
        float(constant),
        split,
    )


def _samples(rows: list[int], correct: Floats, people: Floats) -> list[list[int]]:
    """A table joins the first sample of its size in which the correct results go on falling."""
    samples: list[list[int]] = []
    for row in rows:
        fitting = (
            s for s in samples if people[s[-1]] == people[row] and correct[s[-1]] >= correct[row]
        )
        if sample := next(fitting, None):
            sample.append(row)
        else:
            samples.append([row])
    return samples


def _curves(design: Design, leaves: pd.DataFrame) -> Curves:
    cells, counts, leaves = (
        rows if design.axes else rows.iloc[:0] for rows in (design.cells, design.counts, leaves)
    )
    distance, scale = np.zeros((2, len(cells)))
    for test, axis in design.axes.items():
        own = (cells["test"] == test).to_numpy()
        distance[own], scale[own] = (
            axis.distance(cells["threshold"].to_numpy()[own]),
            axis.sign / axis.sd,
        )

    def positions_of(role: str, tests: "pd.Series[str]") -> Ints:
        found = [position_of(design, role, m, test) for test in tests for m in MEASURES]
        return np.array(found, np.int64).reshape(-1, len(MEASURES))

    return Curves(
        first_table=_indices([*counts.index.get_indexer(leaves.index), len(counts)]),
        threshold=_indices(counts["cell"]),
        distance=distance,
        scale=scale,
        shape=positions_of("shape", cells["test"]),
        root_slope=positions_of("slope", leaves["test"]),
        slope_sd=np.array([position_of(design, "sd_slope", measure) for measure in MEASURES]),
    )


def _moves(design: Design) -> Moves:
    """List the moves of each sweep.

    Each SD and angle moves alone, and each shared SD is rotated with that between studies. Those
    mix worst and are cheapest to move, so they move again.

    Slopes and their SDs then make one sweep. The surrogates know little of shapes, and spreads
    move coefficients that have none, so each of those is a sweep of its own.
    """
    height = {level: k for k, level in enumerate(design.levels[::-1])}
    numbered = list(enumerate(design.hyperparameters))
    covariances = [(i, i, height[own.role]) for i, own in numbered if own.role in LEVELS]
    top, *lower = design.levels
    for level, measure in product(lower, MEASURES):
        if (shared := design.position(level, measure)) is not None:
            covariances.append((shared, position_of(design, top, measure), height[level]))
    covariances += covariances[:2]
    sweeps = [covariances, [(i, i, PLAIN) for i, own in numbered if "slope" in own.role]]
    sweeps += [[(i, i, RESHAPING)] for i, own in numbered if own.role == "shape"]
    sweeps += [
        [(i, i, PLAIN), (i, i, RESCALING)] * 2 for i, own in numbered if own.role == "spread"
    ]
    sweeps = list(filter(None, sweeps))
    return Moves(np.cumsum([0, *map(len, sweeps)]), *np.vstack(sweeps).T.copy())
