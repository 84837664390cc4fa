"""Figures: one function each, in one theme. Each returns a Matplotlib figure whose label is its alt text.

The names here draw an analysis. They load on first use, so that the theme alone is quick to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .audit import sensitivity, specification_curve
    from .diagnostics import dependence, influence, qq, residuals
    from .effect_curves import effects, segments
    from .estimates import coefficients, correlations
    from .relations import added_variable, scatter
    from .shares import importance
    from .shrinkage import cross_validation, lasso_path

__all__ = [
    "added_variable",
    "coefficients",
    "correlations",
    "cross_validation",
    "dependence",
    "effects",
    "importance",
    "influence",
    "lasso_path",
    "qq",
    "residuals",
    "scatter",
    "segments",
    "sensitivity",
    "specification_curve",
]

_HOMES = {
    "audit": ["sensitivity", "specification_curve"],
    "diagnostics": ["dependence", "influence", "qq", "residuals"],
    "effect_curves": ["effects", "segments"],
    "estimates": ["coefficients", "correlations"],
    "relations": ["added_variable", "scatter"],
    "shares": ["importance"],
    "shrinkage": ["cross_validation", "lasso_path"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
