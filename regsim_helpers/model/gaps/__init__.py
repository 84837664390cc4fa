"""Gaps in the predictors, imputed several times."""

from .pooled_fit import IMPUTATIONS, PooledFit, costly, imputed

__all__ = ["IMPUTATIONS", "PooledFit", "costly", "imputed"]
