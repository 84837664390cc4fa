"""From a user's file or DataFrame to typed columns."""

from .dataset import Chunk, Column, Dataset, labels_key, times_key
from .options import ReadOptions
from .table import Table, open_table

__all__ = ["Chunk", "Column", "Dataset", "ReadOptions", "Table", "labels_key", "open_table", "times_key"]
