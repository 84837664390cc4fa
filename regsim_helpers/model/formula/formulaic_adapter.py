"""All that is asked of formulaic: the algebra of terms, and the bases of polynomials and splines."""

from typing import Any

import numpy as np


def expand(skeleton: str) -> list[tuple[str, ...]]:
    """The terms of a right side of plain names, by degree. `()` is the intercept.

    Raises:
        ValueError: With the reason, if it cannot be read.
    """
    from formulaic import Formula
    from formulaic.errors import FormulaicError

    try:
        parsed: Any = Formula(f"y ~ {skeleton}")
    except FormulaicError as error:
        raise ValueError(str(error).strip().splitlines()[0].partition(". ")[0].rstrip(".")) from None
    return [tuple(factor.expr for factor in term.factors if factor.expr != "1") for term in parsed.rhs]


def transformed(
    name: str, state: dict[str, Any], x: np.ndarray, *arguments: Any, **keywords: Any
) -> np.ndarray:
    """One of formulaic's stateful transforms. An empty `state` learns from these rows, for later ones."""
    from formulaic.transforms import TRANSFORMS

    transform: Any = TRANSFORMS[name]
    result = transform(x, *arguments, _state=state, **keywords)
    result = getattr(result, "__wrapped__", result)
    return np.column_stack(list(result.values())) if isinstance(result, dict) else np.asarray(result)
