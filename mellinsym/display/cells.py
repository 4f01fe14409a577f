"""One cell of a table in each output format. Text stays text in all of them."""

import html
import numbers
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import mpmath
import sympy as sp

from mellinsym.display.escaping import latex_text
from mellinsym.display.printer import latex

# Markdown reads a formula before MathJax does. It would end the cell at a bar, make a link of
# [f](t), and drop the backslash before a punctuation mark.
_UNSEEN_BY_MARKDOWN = {
    "\\\\": r"\cr ", r"\|": r"\Vert ", "|": r"\vert ", "<": r"\lt ", ">": r"\gt ", "*": r"\ast ",
    "](": "]{}(", r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\,": r"\thinspace ", r"\;": r"\ ",
    r"\:": r"\ ", r"\!": "",
}  # fmt: skip


@dataclass(frozen=True)
class Math:
    """Notation that is no SymPy expression: trusted `latex`, and the `text` that CSV shows."""

    latex: str
    text: str


Cell = Any
"""Text, a number, a SymPy object, `Math`, None for a blank, or a tuple of these to be joined."""


def is_number(cell: Cell) -> bool:
    """Whether the cell is a single real number, of Python, NumPy, mpmath or SymPy."""
    return not isinstance(cell, bool) and (isinstance(cell, numbers.Real) or hasattr(cell, "_mpf_"))


def leaves(cell: Cell) -> list[Cell]:
    """The parts of a cell that are no tuples."""
    return sp.flatten([cell], cls=tuple)


def as_text(cell: Cell, digits: int) -> str:
    """The cell without markup."""
    return as_markup(cell, digits, str, lambda math: math.text)


def as_latex(cell: Cell, digits: int) -> str:
    """The cell for LaTeX's text mode."""
    return as_markup(cell, digits, latex_text, lambda math: f"${math.latex}$")


def as_markdown(cell: Cell, digits: int) -> str:
    """The cell on one line of GitHub's Markdown."""

    def dollars(math: Math) -> str:
        source = math.latex
        for markup, harmless in _UNSEEN_BY_MARKDOWN.items():
            source = source.replace(markup, harmless)
        # An underscore after a bracket can open emphasis, but not one between spaces.
        return f"${re.sub(r'(?<=[})])_', ' _ ', source).strip()}$"

    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", re.sub(r"\s+", " ", text))

    return as_markup(cell, digits, escaped, dollars, plain_numbers=True)


def as_html(cell: Cell, digits: int) -> str:
    """The cell as HTML in which MathJax sees the mathematics and nothing else."""
    return as_markup(
        cell,
        digits,
        lambda text: f'<span class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</span>',
        lambda math: f"${html.escape(math.latex)}$",
        plain_numbers=True,
    )


def as_csv(cell: Cell, digits: int) -> str:
    """The cell as text that a spreadsheet will not run as a formula."""
    text = as_text(cell, digits)
    start = unicodedata.normalize("NFKC", text).lstrip(" \n")[:1]
    return f"'{text}" if start in set("=+-@\t\r") and not is_number(cell) else text


def as_markup(
    cell: Cell,
    digits: int,
    text: Callable[[str], str],
    math: Callable[[Math], str],
    plain_numbers: bool = False,
) -> str:
    """The cell in any format, given how that format writes `text` and `math`."""
    if isinstance(cell, tuple):
        parts = (as_markup(part, digits, text, math, plain_numbers) for part in cell)
        # Two dollar signs in a row would open a displayed formula, and a backslash would hide one.
        return reduce(lambda x, y: x + " " * (x[-1:] + y[:1] in ("$$", "\\$")) + y, parts, "")
    if cell is None:
        return ""
    if isinstance(cell, Math):
        return math(cell)
    if is_number(cell):
        number = _number(cell, digits)
        return number.text if plain_numbers else math(number)
    if isinstance(cell, sp.Basic):
        return math(Math(latex(cell), str(cell)))
    return text(str(cell))


def _number(value: Any, digits: int) -> Math:
    if isinstance(value, numbers.Rational):
        return Math(str(value), str(value))
    raw = value._mpf_ if hasattr(value, "_mpf_") else mpmath.libmp.from_float(float(value))
    text = mpmath.libmp.to_str(raw, digits, strip_zeros=False, min_fixed=-4, max_fixed=digits)
    mantissa, _, exponent = text.lstrip("+").partition("e")
    mantissa = mantissa.rstrip(".")
    if exponent:
        return Math(rf"{mantissa} \times 10^{{{int(exponent)}}}", f"{mantissa}e{exponent}")
    return Math(mantissa.replace("inf", r"\infty").replace("nan", r"\mathrm{nan}"), mantissa)
