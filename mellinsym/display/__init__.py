"""Text out: the LaTeX printer, tables and derivations."""

from mellinsym.display.cells import Cell, Math, as_latex, as_markup, as_text
from mellinsym.display.escaping import latex_text
from mellinsym.display.notebook import Plottable, html_table
from mellinsym.display.printer import latex
from mellinsym.display.steps import Step, Steps
from mellinsym.display.table import Row, Table

__all__ = [
    "Cell",
    "Math",
    "Plottable",
    "Row",
    "Step",
    "Steps",
    "Table",
    "as_latex",
    "as_markup",
    "as_text",
    "html_table",
    "latex",
    "latex_text",
]
