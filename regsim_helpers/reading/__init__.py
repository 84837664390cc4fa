"""From a user's file or DataFrame to typed columns."""

from .columns.levels import too_many_levels
from .dataset import Chunk, Column, Dataset, labels_key, times_key
from .options import ReadOptions
from .table import Table, open_table

__all__ = ["Chunk", "Column", "Dataset", "ReadOptions", "Table", "open_table"]
__all__ += ["labels_key", "times_key", "too_many_levels"]
