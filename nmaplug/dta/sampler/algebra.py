"""Vectors of length 2 and symmetric 2×2 matrices, as tuples that live in registers."""

from typing import TypeAlias

from nmaplug.core.arrays import Floats, kernel

Pair: TypeAlias = tuple[float, float]
"""(sensitivity, specificity)"""
Symmetric: TypeAlias = tuple[float, float, float]
"""The entries 11, 12 and 22."""


@kernel
def times(matrix: Symmetric, x: Pair) -> Pair:
    return matrix[0] * x[0] + matrix[1] * x[1], matrix[1] * x[0] + matrix[2] * x[1]


@kernel
def minus(x: Pair, y: Pair) -> Pair:
    return x[0] - y[0], x[1] - y[1]


@kernel
def dot(x: Pair, y: Pair) -> float:
    return x[0] * y[0] + x[1] * y[1]


@kernel
def cos_sin(tangent: float) -> Pair:
    """The cosine and sine of the angle whose half has this tangent."""
    scale = 1 / (1 + tangent * tangent)
    return (1 - tangent * tangent) * scale, 2 * tangent * scale


@kernel
def copy(source: Floats, target: Floats) -> None:
    for i in range(source.size):
        target.flat[i] = source.flat[i]
