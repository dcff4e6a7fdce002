"""From a user's file to cases: `read_table` finds the cells, and `build` gives them meaning."""

from evalcore.datasets.builder import Draft, build
from evalcore.datasets.registry import FILE_TYPES, read_table, sheet_names
from evalcore.datasets.table import Table

__all__ = ["FILE_TYPES", "Draft", "Table", "build", "read_table", "sheet_names"]
