"""Gaps in the predictors, imputed several times."""

from .gappy import IMPUTATIONS
from .pooled_fit import PooledFit, costly, imputed, pool

__all__ = ["IMPUTATIONS", "PooledFit", "costly", "imputed", "pool"]
