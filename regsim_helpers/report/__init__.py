"""One page that says which slopes to trust, with a workbook and a notebook if they are asked for."""

from .build import write_report

__all__ = ["write_report"]
