"""Vectors of length 2 and 2×2 matrices, as named tuples that live in registers.

Their two dimensions are the measures, sensitivity and specificity. An array holds one vector in a
row of 2 columns, and one symmetric or triangular matrix in a row of 3.
"""

from typing import NamedTuple

from nmaplug.core.arrays import Floats, kernel

MEASURES = 2
SENS, SPEC = range(MEASURES)
MATRIX_ENTRIES = 3
SENS_SENS, SENS_SPEC, SPEC_SPEC = range(MATRIX_ENTRIES)


class Vector(NamedTuple):
    sens: float
    spec: float


class Symmetric(NamedTuple):
    """The matrix [[sens, cross], [cross, spec]]."""

    sens: float
    cross: float
    spec: float


@kernel
def vector_at(vectors: Floats, row: int) -> Vector:
    return Vector(vectors[row, SENS], vectors[row, SPEC])


@kernel
def set_vector(vectors: Floats, row: int, x: Vector) -> None:
    vectors[row, SENS], vectors[row, SPEC] = x


@kernel
def matrix_at(matrices: Floats, row: int) -> Symmetric:
    return Symmetric(matrices[row, SENS_SENS], matrices[row, SENS_SPEC], matrices[row, SPEC_SPEC])


@kernel
def times(matrix: Symmetric, x: Vector) -> Vector:
    return Vector(
        matrix.sens * x.sens + matrix.cross * x.spec, matrix.cross * x.sens + matrix.spec * x.spec
    )


@kernel
def minus(x: Vector, y: Vector) -> Vector:
    return Vector(x.sens - y.sens, x.spec - y.spec)


@kernel
def dot(x: Vector, y: Vector) -> float:
    return x.sens * y.sens + x.spec * y.spec


@kernel
def cos_sin(tangent: float) -> tuple[float, float]:
    """The cosine and sine of the angle whose half has this tangent."""
    scale = 1 / (1 + tangent * tangent)
    return (1 - tangent * tangent) * scale, 2 * tangent * scale


@kernel
def copy(source: Floats, target: Floats) -> None:
    for i in range(source.size):
        target.flat[i] = source.flat[i]
