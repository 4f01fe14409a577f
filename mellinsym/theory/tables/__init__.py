"""Tables for papers, notebooks and spreadsheets."""

from mellinsym.theory.tables.cells import Cell, Math
from mellinsym.theory.tables.rate_tables import rate_table
from mellinsym.theory.tables.table import Table

__all__ = ["Cell", "Math", "Table", "rate_table"]
