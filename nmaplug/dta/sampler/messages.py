"""Gaussian message passing over the forest of random effects.

Under the surrogates, the data below a node have the likelihood exp(h'x − x'Jx / 2) in the node's
summed effect x. The precision J and the shift h are its message. The node's own effect has the
prior covariance V.
"""

from math import cos, log, sqrt

from nmaplug.core.arrays import Floats, Ints, kernel
from nmaplug.dta.sampler.algebra import Pair, Symmetric, dot, minus, times
from nmaplug.dta.sampler.state import LEVELS, Forest, Tables


@kernel
def message(messages: Floats, node: int) -> tuple[Symmetric, Pair]:
    m = messages
    return (m[node, 0], m[node, 1], m[node, 2]), (m[node, 3], m[node, 4])


@kernel
def conditional(factors: Floats, node: int) -> Symmetric:
    return factors[node, 0], factors[node, 1], factors[node, 2]


@kernel
def set_covariances(kinds: Ints, heterogeneity: Floats, covariances: Floats) -> None:
    for kind in range(len(kinds)):
        first, second, angle = (
            heterogeneity[kinds[kind, 0]],
            heterogeneity[kinds[kind, 1]],
            kinds[kind, 2],
        )
        rho = cos(heterogeneity[angle]) if angle >= 0 else 0.0
        covariances[kind, 0] = first * first
        covariances[kind, 1] = first * second * rho
        covariances[kind, 2] = second * second
        covariances[kind, 3] = (first * second) * (first * second) * (1 - rho * rho)


@kernel
def combine(j: Symmetric, covariances: Floats, kind: int) -> tuple[Symmetric, Symmetric, float]:
    """C = (V⁻¹ + J)⁻¹, J′ = (J⁻¹ + V)⁻¹ and D = |I + VJ|, also where V or J is singular."""
    v = covariances[kind, 0], covariances[kind, 1], covariances[kind, 2]
    det_v, det_j = covariances[kind, 3], j[0] * j[2] - j[1] * j[1]
    d = 1 + v[0] * j[0] + 2 * v[1] * j[1] + v[2] * j[2] + det_v * det_j
    r = 1 / d
    c = (v[0] + det_v * j[2]) * r, (v[1] - det_v * j[1]) * r, (v[2] + det_v * j[0]) * r
    passed = (j[0] + det_j * v[2]) * r, (j[1] - det_j * v[1]) * r, (j[2] + det_j * v[0]) * r
    return c, passed, d


@kernel
def integrate_level(
    forest: Forest, level: int, covariances: Floats, source: Floats, target: Floats
) -> float:
    """Integrate out one level's effects, and sum its messages into the level above in `target`.

    Returns the level's term of the marginal log-likelihood, Σ (h'Ch − log D) / 2.
    """
    for node in range(forest.starts[level + 1], forest.starts[level + 2]):
        for entry in range(5):
            target[node, entry] = 0.0
    quadratic, determinant = 0.0, 1.0
    for node in range(forest.starts[level], forest.starts[level + 1]):
        precision, shift = message(source, node)
        covariance, passed, d = combine(precision, covariances, forest.kind[node])
        mean = times(covariance, shift)
        quadratic += dot(mean, shift)
        determinant *= d  # One logarithm for many nodes.
        if determinant > 1e200:
            quadratic, determinant = quadratic - log(determinant), 1.0
        rest, parent = minus(shift, times(precision, mean)), forest.parent[node]
        target[parent, 0] += passed[0]
        target[parent, 1] += passed[1]
        target[parent, 2] += passed[2]
        target[parent, 3] += rest[0]
        target[parent, 4] += rest[1]
    return (quadratic - log(determinant)) / 2


@kernel
def pass_up(
    forest: Forest,
    tables: Tables,
    pooled: Floats,
    covariances: Floats,
    messages: Floats,
    log_marginal: Floats,
) -> None:
    """Set every message, and each level's log_marginal."""
    for table in range(len(tables.cell)):
        messages[table, 1] = 0.0
        for measure in range(2):
            shift = tables.surrogate[table, measure, 0]
            precision = tables.surrogate[table, measure, 1]
            logit = pooled[2 * tables.cell[table] + measure]
            messages[table, 2 * measure] = precision
            messages[table, 3 + measure] = shift - precision * logit
    for level in range(LEVELS):
        log_marginal[level] = integrate_level(forest, level, covariances, messages, messages)


@kernel
def factorise(forest: Forest, covariances: Floats, messages: Floats, factors: Floats) -> None:
    """Set C, each effect's covariance given its parent and the data, and C's Cholesky factor."""
    for node in range(len(factors)):
        kind = forest.kind[node]
        c, _, d = combine(message(messages, node)[0], covariances, kind)
        root = sqrt(c[0])
        factors[node, 0], factors[node, 1], factors[node, 2] = c
        factors[node, 3] = root
        factors[node, 4] = c[1] / root
        factors[node, 5] = sqrt(covariances[kind, 3] / d) / root


@kernel
def pass_down(
    forest: Forest,
    messages: Floats,
    factors: Floats,
    whitened: Floats,
    scale: float,
    effects: Floats,
) -> None:
    """Set x = parent + C(h − J parent) + scale × L whitened. A scale of 0 gives the means."""
    for node in range(len(factors) - 1, -1, -1):
        precision, shift = message(messages, node)
        above = effects[forest.parent[node], 0], effects[forest.parent[node], 1]
        own = times(conditional(factors, node), minus(shift, times(precision, above)))
        first, second = scale * whitened[node, 0], scale * whitened[node, 1]
        effects[node, 0] = above[0] + own[0] + factors[node, 3] * first
        effects[node, 1] = above[1] + own[1] + factors[node, 4] * first + factors[node, 5] * second
