"""Text and formulas as matplotlib's labels."""

import re
import textwrap

import matplotlib as mpl
import mpmath
from matplotlib.mathtext import MathTextParser

from mellinsym.display import Cell, Math, as_latex, as_markup

_DIGITS = 3
_LINE, _LINES = 36, 3  # characters and lines of text that a legend has room for in one column

# What the printer writes and mathtext lacks. Cases and matrices are set on one line.
_FOR_MATHTEXT = {
    r"\\limits|\\middle|\\(begin|end)\{matrix\}": "",
    r"\\begin\{cases\}": r"\\{",
    r"\\end\{cases\}": r"\\}",
    r"\\\\": r";\\ ",
    r"(?<!\\)&": r"\\ ",
    r"\\([lg]e)(?![a-z])": r"\\\1q",
    r"\\bmod": r"\\ \\mathrm{mod}\\ ",
    r"\{([][])\}": r"\1",
    r"\\omicron": "o",
    r"(\\math[a-z]+)(?: (\w)|(\\[A-Za-z]+))": r"\1{\2\3}",
    r"\\textbackslash\{\}": r"\\\\",
    r"\\textasciitilde\{\}": "~",
    r"\\textasciicircum\{\}": "^",
}
_STACKED_EXPONENT = re.compile(r"\^\{(-?) ?\\frac\{([^{}]+)\}\{([^{}]+)\}\}")


def typeset(*parts: Cell) -> str:
    """A label in which numbers and SymPy expressions are mathematics, and text stays text."""
    if mpl.rcParams["text.usetex"]:
        return as_latex(parts, _DIGITS)
    label = as_markup(parts, _DIGITS, _text, _mathtext)
    # A legend leaves out a label that starts with an underscore.
    return re.sub("^_", r"$\\_$", label)


def count(n: object) -> Math:
    """A sample size: 5,000, or with a power of ten from a million on."""
    size = mpmath.mpmathify(n)
    if size < 10**6:
        return Math(f"{float(size):,.0f}".replace(",", "{,}"), str(size))
    return Math(as_latex(size, _DIGITS).strip("$").removeprefix(r"1.00 \times "), str(size))


def _text(text: str) -> str:
    if len(text) > _LINE:
        text = textwrap.fill(text, _LINE, max_lines=_LINES, placeholder="…")
    return text.replace("$", r"\$")


def _mathtext(math: Math) -> str:
    source = _STACKED_EXPONENT.sub(_slashed, math.latex)
    for lacking, substitute in _FOR_MATHTEXT.items():
        source = re.sub(lacking, substitute, source)
    try:
        MathTextParser("path").parse(f"${source}$")
    except ValueError:
        return _text(math.text.replace("**", "^"))
    return f"${source}$"


def _slashed(exponent: re.Match[str]) -> str:
    """A fraction stacked in an exponent would be too small to read."""
    sign, top, bottom = exponent.groups()
    open_ended = re.search(r"[+-]|\\log", re.sub(r"\([^()]*\)", "", top))
    top, bottom = f"({top})" if open_ended else top, f"({bottom})" if " " in bottom else bottom
    return f"^{{{sign}{top}/{bottom}}}"
