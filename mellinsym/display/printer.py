"""The one LaTeX printer: formulas as a paper would set them, and orders such as n⁻²(log n)³."""

import re

import sympy as sp
from sympy.printing.latex import LatexPrinter, greek_letters_set

from mellinsym.abc import n
from mellinsym.display.escaping import latex_text_in_math

# Commands that only shape a letter. A name made of these is notation; any other is text.
_LETTERS = "|".join(sorted(greek_letters_set)) + (
    "|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
    "|varepsilon|vartheta|varrho|varphi|ell|ast|star|infty|prime"
)
_ATOM = rf"(?:[A-Za-z0-9*]|\\(?:{_LETTERS})(?![A-Za-z]) ?)"
_SHAPE = r"\\(?:hat|widehat|tilde|widetilde|bar|mathrm|mathcal|mathbf)"
_WORD = rf"(?:{_ATOM}|{_SHAPE}(?:\{{{_ATOM}+\}}| {_ATOM}|(?=\\){_ATOM}))"
_SCRIPT = rf"(?:{_ATOM}|\{{(?:{_WORD}|,)+\}})"
_NAME = rf"{_WORD}+(?:_{_SCRIPT}(?:\^{_SCRIPT})?|\^{_SCRIPT}(?:_{_SCRIPT})?)?"
_HOLE = sp.Symbol("HOLE")
_OPERATORS = (sp.Integral, sp.Sum, sp.Derivative)


def latex(expr: sp.Basic) -> str:
    r"""`expr` for math mode. The name of a symbol is text, not LaTeX to be run.

    >>> print(latex(sp.log(n) ** sp.Rational(5, 2) / n**2))
    n^{-2} (\log n)^{5/2}
    """
    return str(_Printer().doprint(expr))


class _Printer(LatexPrinter):
    _crowded: tuple[sp.Expr, ...] = ()
    """The factors of the product being set, among which a logarithm needs its brackets."""

    def _print_Symbol(self, expr: sp.Symbol, style: str = "plain") -> str:
        name = expr.name
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", name):
            return str(super()._print_Symbol(expr, style))
        if re.fullmatch(_NAME, name):
            return f"{{{name}}}" if "^" in name else name
        return latex_text_in_math(name)

    _print_Dummy = _print_Symbol

    def _print_log(self, expr: sp.Expr, exp: str | None = None) -> str:
        argument = expr.args[0]
        inner = self._print(argument)
        bare = (argument.is_Atom or isinstance(argument, sp.log)) and expr not in self._crowded
        shown = rf"\log {inner}" if bare else rf"\log{_bracketed(inner)}"
        return shown if exp is None else f"{_bracketed(shown)}^{{{exp}}}"

    def _print_exp(self, expr: sp.Expr, exp: str | None = None) -> str:
        argument = self._print(expr.args[0])
        if expr.has(n) or exp or re.search(r"\\frac|\\sqrt|\\left|\^\{[^\d]", argument):
            return rf"\exp{_bracketed(argument)}" + (f"^{{{exp}}}" if exp else "")
        return f"e^{{{argument}}}"

    def _print_Pow(self, expr: sp.Expr) -> str:
        base, exponent = expr.args
        # Roots and fractions suit a formula; an order keeps its exponents in a line.
        plain = exponent in (-1, sp.S.Half, -sp.S.Half) or (exponent.is_Integer and base.args)
        if (base.is_number and exponent.is_number) or (plain and not base.has(n, sp.log)):
            return str(super()._print_Pow(expr))
        top, bottom = sp.fraction(base)
        if bottom.has(sp.log) and not (bottom.is_Add or bottom.is_Mul or top.is_Add):
            shown = f"({self._print(top)}/{self._print(bottom)})"
        elif (
            base.is_Symbol
            or _is_bare_number(base)
            or isinstance(base, sp.Abs)
            or hasattr(base, "_latex")
        ):
            shown = self._print(base)
        else:
            shown = _bracketed(self._print(base))
        return f"{shown}^{{{self._exponent(exponent)}}}"

    def _print_polygamma(self, expr: sp.Expr, exp: str | None = None) -> str:
        order, argument = map(self._print, expr.args)
        shown = r"\psi" + f"^{{({order})}}" * (order != "0") + _bracketed(argument)
        return shown if exp is None else f"{shown}^{{{exp}}}"

    def _print_Derivative(self, expr: sp.Derivative) -> str:
        if not expr.expr.is_Mul:
            return str(super()._print_Derivative(expr))
        frame = super()._print_Derivative(sp.Derivative(_HOLE, *expr.variable_count))
        return str(frame.replace(_HOLE.name, rf"\left[{self._print(expr.expr)}\right]"))

    def _print_Mul(self, expr: sp.Expr) -> str:
        *others, last = sorted(expr.args, key=lambda factor: isinstance(factor, _OPERATORS))
        if isinstance(last, _OPERATORS) and not any(f.has(*_OPERATORS) for f in others):
            # An integral follows its coefficient, rather than stand in a numerator.
            coefficient = sp.Mul(*others)
            shown = "-" if coefficient == -1 else self._print(coefficient)
            open_ended = coefficient.is_Add or re.search(r"\\log [^{}]+$", shown)
            return f"{_bracketed(shown) if open_ended else shown} {self._print(last)}"
        is_order = any(node.has(n) for node in expr.atoms(sp.log))
        if is_order and expr.as_coeff_Mul()[0] > 0 and not any(f.is_Add for f in expr.args):
            return self._order(expr) or self._product(expr)
        return self._product(expr)

    def _product(self, expr: sp.Expr) -> str:
        outer, numerator = self._crowded, sp.Mul.make_args(sp.numer(expr))
        self._crowded = numerator if sum(not factor.is_Number for factor in numerator) > 1 else ()
        shown = str(super()._print_Mul(expr))
        self._crowded = outer
        return shown

    def _order(self, expr: sp.Expr) -> str | None:
        """Powers of n, then its logarithms, on one line; None where that would be unclear."""

        def rank(factor: sp.Expr) -> float:
            base = factor.base if factor.is_Pow else factor
            return 1.5 if isinstance(base, sp.exp) else int(base.count(sp.log))

        constant, order = expr.as_independent(n, as_Add=False)
        factors = list(map(self._print, sorted(order.as_ordered_factors(), key=rank)))
        if any(factor[0].isdigit() for factor in factors):  # it would run into its neighbour
            return None
        if constant == 1:
            return " ".join(factors)
        if constant.has(sp.log) or constant.is_Add:
            return None
        return " ".join([self._constant(constant), *factors])

    def _constant(self, expr: sp.Expr) -> str:
        top, bottom = map(self._print, sp.fraction(expr))
        return top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}"

    def _print_Add(self, expr: sp.Expr, order: str | None = None) -> str:
        terms = sorted(expr.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
        return str(super()._print_Add(sp.Add(*terms, evaluate=False), order="none"))

    def _print_And(self, expr: sp.Basic) -> str:
        if not all(part.is_Relational for part in expr.args):
            return str(super()._print_And(expr))
        parts = sorted(expr.args, key=lambda part: (not part.is_Equality, str(part)))
        return ",\\ ".join(map(self._print, parts))

    def _print_Min(self, expr: sp.Expr, exp: str | None = None) -> str:
        shown = rf"\min({', '.join(map(self._exponent, expr.args))})"
        return shown if exp is None else f"{shown}^{{{exp}}}"

    def _exponent(self, expr: sp.Expr) -> str:
        """A short fraction with a slash and a long one stacked. Neither is multiplied out."""
        number, factors = expr.as_coeff_mul()
        if expr.is_Add and any(term.as_numer_denom()[1] != 1 for term in expr.args):
            terms = sorted(expr.as_ordered_terms(), key=lambda t: t.could_extract_minus_sign())
            return " + ".join(map(self._exponent, terms)).replace("+ -", "- ")
        above = [abs(number).numerator, *(f for f in factors if not _is_reciprocal(f))]
        below = [number.denominator, *(1 / f for f in factors if _is_reciprocal(f))]

        def product(parts: list[sp.Expr]) -> str:
            parts = [sp.S(part) for part in parts if part != 1] or [sp.S.One]
            if len(parts) == 1:
                return str(self._print(parts[0]))
            return " ".join(f"({self._print(x)})" if x.is_Add else self._print(x) for x in parts)

        sign, top, bottom = "-" * bool(number < 0), product(above), product(below)
        if bottom == "1":
            return str(self._print(expr))
        if " " in bottom or any(factor.is_Add for factor in factors):
            return rf"{sign}\frac{{{top}}}{{{bottom}}}"
        return f"{sign}{top}/{bottom}"


def _is_reciprocal(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Integer and factor.exp < 0)


def _is_bare_number(base: sp.Expr) -> bool:
    return bool(base.is_NumberSymbol or (base.is_Integer and base > 0))


def _bracketed(source: str) -> str:
    """In parentheses, which grow only around something tall."""
    tall = re.search(r"\\(frac|int|sum)", re.sub(r"\^\{.*", "", source))
    return rf"\left({source}\right)" if tall else f"({source})"
