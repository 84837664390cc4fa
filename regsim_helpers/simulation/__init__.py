"""Regression with a known truth: designs, studies of them, and exact theory."""

from .blocks import Blocks
from .design import Design
from .design_file import read_design
from .fixed import FixedDesign
from .paper_design import paper_scenarios
from .population import Population
from .run import simulate
from .scenario import Scenario
from .study import Study

__all__ = [
    "Blocks",
    "Design",
    "FixedDesign",
    "Population",
    "Scenario",
    "Study",
    "paper_scenarios",
    "read_design",
    "simulate",
]
