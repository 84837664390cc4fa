"""The regression analysis of a user's own table."""

from .analyzing import analyze
from .comparison import compare
from .result import Analysis

__all__ = ["Analysis", "analyze", "compare"]
