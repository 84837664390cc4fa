"""A batched product that NumPy before 2.2 lacks."""

from ..moments import Array


def matrix_vector(matrices: Array, vectors: Array) -> Array:
    """`(..., m, n)` times `(..., n)` gives `(..., m)`."""
    return (matrices @ vectors[..., None])[..., 0]
