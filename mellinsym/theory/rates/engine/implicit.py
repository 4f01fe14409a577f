"""The cut-off that has no closed form, as when signal and error are both super smooth."""

from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import sympy as sp

from mellinsym.numerics import (
    Context,
    Real,
    compile_mpmath,
    exported,
    from_mpmath,
    increasing_root,
    working_precision,
)

_GUARD_DIGITS = 25  # the root may stand in an exponent
_MAX_DOUBLINGS = 60  # of log T, in the search for a bracket
_MAX_TERMS = 50  # SymPy wants the possible numbers of arguments listed
_ROOT = sp.Symbol("T", positive=True)


class BalancePoint(sp.Function):
    """``BalancePoint(level, α, r, β, σ, ...)`` is the T > 0 with α·T^r + β·T^σ + ... = level.

    Any other equation F(T) = level is ``BalancePoint(level, Lambda(T, F))``. It is shown as T in
    LaTeX, and works with ``subs``, ``evalf``, ``diff`` and, for scalars, ``lambdify``.

    >>> BalancePoint(12, 1, 2, 1, 1).evalf()
    3.00000000000000
    """

    nargs = (2, *range(3, 2 * _MAX_TERMS + 2, 2))
    is_positive = True

    @classmethod
    def of(cls, left: sp.Expr, variable: sp.Symbol, level: sp.Expr) -> "BalancePoint":
        """The value of `variable` at which `left`, which rises in the end, equals `level`."""
        terms = [term.as_independent(variable, as_Add=False) for term in sp.Add.make_args(left)]
        if all(power.as_base_exp()[0] == variable for _, power in terms):
            pairs = [[factor, power.as_base_exp()[1]] for factor, power in terms]
            return cls(level, *sp.flatten(sorted(pairs, key=sp.default_sort_key)))
        taken = _ROOT.name in map(str, left.free_symbols)
        root = sp.Dummy("T", positive=True) if taken else _ROOT
        return cls(level, sp.Lambda(root, left.xreplace({variable: root})))

    def gap(self, root: sp.Expr) -> sp.Expr:
        """The left side of its equation at `root`, less the right."""
        return _left_side(root, *self.args[1:]) - self.args[0]

    @property
    def equation(self) -> sp.Eq:
        """The equation that defines it."""
        left = _left_side(self, *self.args[1:])
        factor = 2 if any(term.as_coeff_Mul()[0].q == 2 for term in left.args) else 1
        return sp.Eq(factor * left, factor * self.args[0], evaluate=False)

    @property
    def definition(self) -> tuple[sp.Expr, str, sp.Eq]:
        """That T solves its equation, as a cell of a table."""
        return self, " solves ", self.equation.xreplace({self: _ROOT})

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        gap = self.gap(root := sp.Dummy(positive=True))
        return (-gap.diff(symbol) / gap.diff(root)).xreplace({root: self})

    def _eval_evalf(self, prec: int) -> sp.Float | None:
        if self.free_symbols:
            return None
        digits = mpmath.libmp.prec_to_dps(prec)
        with working_precision(digits + _GUARD_DIGITS) as mp:
            root = _solve(mp, compile_mpmath(self.gap(_ROOT), (_ROOT,), mp))
            return from_mpmath(root, digits + 2) if mp.isfinite(root) else None

    @staticmethod
    def _imp_(level: Any, *terms: Any) -> Any:
        precise = any(hasattr(argument, "_mpf_") for argument in (level, *terms))
        with working_precision((mpmath.mp.dps if precise else 15) + _GUARD_DIGITS) as mp:
            number = exported if precise else float
            if callable(terms[0]):
                return number(_solve(mp, lambda root: mp.convert(terms[0](number(root)) - level)))
            exact = list(map(mp.convert, terms))
            return number(_solve(mp, lambda root: _left_side(root, *exact) - level))

    def _pythoncode(self, printer: Any) -> str:
        texts = (
            f"lambda {printer._print(x.variables[0])}: {printer._print(x.expr)}"
            if isinstance(x, sp.Lambda)
            else printer._print(x)
            for x in self.args
        )
        return f"BalancePoint({', '.join(texts)})"

    _mpmathcode = _numpycode = _lambdacode = _pythoncode

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return "T" if exp is None else f"T^{{{exp}}}"


class _Numbered(sp.Function):
    """One of several roots in a display, and the symbol that LaTeX shows for it."""

    is_positive = True

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(self.args[0]))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return str(printer._print(self.args[1])) + ("" if exp is None else f"^{{{exp}}}")


def told_apart(content: Any, roots: Sequence[BalancePoint]) -> Any:
    """Formulas in nested lists and tuples, with several `roots` as T_1, T_2, ... in place of T."""
    if len(roots) < 2 or not isinstance(content, list | tuple | sp.Basic):
        return content
    symbols = {root: sp.Symbol(f"T_{i}", positive=True) for i, root in enumerate(roots, 1)}
    if isinstance(content, sp.Basic):
        return content.xreplace({root: _Numbered(root, name) for root, name in symbols.items()})
    for root, name in symbols.items():
        if content == root.definition:
            return _Numbered(root, name), content[1], root.equation.xreplace({root: name})
    return type(content)(told_apart(x, roots) for x in content)


def _left_side(root: Any, *terms: Any) -> Any:
    if len(terms) == 1:
        return terms[0](root)
    return sum(scale * root**power for scale, power in zip(terms[::2], terms[1::2], strict=True))


def _solve(mp: Context, gap: Callable[[Real], Real]) -> Real:
    """The last root of `gap`, or nan. The search comes down from where all logarithms are real."""
    high = mp.e
    while gap(mp.exp(high)) < 0 and high < 2**_MAX_DOUBLINGS:
        high *= 2
    for low in (high / 2, *(1 - mp.ldexp(1, power) for power in range(-2, _MAX_DOUBLINGS))):
        if mp.im(value := gap(mp.exp(low))) or mp.isnan(value):
            break
        if value < 0 <= gap(mp.exp(high)):
            return mp.exp(increasing_root(lambda u: mp.asinh(gap(mp.exp(u))), low, high, mp))
    return mp.nan
