"""Which coefficients of a linear regression can I trust?

Names load on first use, so that importing the package, or `regsim --help`, loads no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import AnalysisWarning, InputError

if TYPE_CHECKING:
    from . import datasets, plots
    from .analysis import Analysis, analyze, compare
    from .core.moments import Moments
    from .core.ols import OLS
    from .core.selection.rules import selecting
    from .reading import ReadOptions
    from .report.side_by_side import side_by_side
    from .simulation import (
        Blocks,
        FixedDesign,
        Population,
        Scenario,
        Study,
        paper_scenarios,
        read_design,
        simulate,
    )

__version__ = "0.2.0"
__all__ = [
    "OLS",
    "Analysis",
    "AnalysisWarning",
    "Blocks",
    "FixedDesign",
    "InputError",
    "Moments",
    "Population",
    "ReadOptions",
    "Scenario",
    "Study",
    "analyze",
    "compare",
    "datasets",
    "paper_scenarios",
    "plots",
    "read_design",
    "selecting",
    "side_by_side",
    "simulate",
]

_HOMES = {
    "analysis": ["Analysis", "analyze", "compare"],
    "core.moments": ["Moments"],
    "core.ols": ["OLS"],
    "core.selection.rules": ["selecting"],
    "reading": ["ReadOptions"],
    "report.side_by_side": ["side_by_side"],
    "simulation": [
        "Blocks",
        "FixedDesign",
        "Population",
        "Scenario",
        "Study",
        "paper_scenarios",
        "read_design",
        "simulate",
    ],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f".{module}", __name__), name)
            return globals()[name]
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
