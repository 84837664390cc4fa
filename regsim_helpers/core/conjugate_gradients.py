"""Many symmetric linear systems at once, given only a way to multiply by their matrices."""

from collections.abc import Callable

import numpy as np

from .moments import Array

# Along a direction with less curvature than this, a matrix whose eigenvalues are at most 1 is singular.
FLAT = 1e-13


def conjugate_gradients(multiply: Callable[[Array], Array], targets: Array, enough: Array) -> Array:
    """The shortest solution of each system, a column of `targets`, once its misfit is below `enough`.

    The matrices' eigenvalues must lie between 0 and 1.
    """
    solution, misfit, direction = np.zeros_like(targets), targets.copy("K"), targets.copy("K")
    squares = _dots(misfit, misfit)
    unsolved = squares > enough**2
    # Exact arithmetic would need one step an unknown at most.
    for _ in range(10 * len(targets) + 20):
        if not unsolved.any():
            break
        product = multiply(direction)
        curvature = _dots(direction, product)
        unsolved &= curvature > FLAT * _dots(direction, direction)
        step = np.divide(squares, curvature, out=np.zeros_like(squares), where=unsolved)
        solution += step * direction
        misfit -= step * product
        before, squares = squares, _dots(misfit, misfit)
        unsolved &= squares > enough**2
        direction *= np.divide(squares, before, out=np.zeros_like(squares), where=unsolved)
        direction += misfit
    return solution


def _dots(left: Array, right: Array) -> Array:
    return np.einsum("ij,ij->j", left, right)
