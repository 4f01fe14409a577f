"""The derivatives of the zeta function, which SymPy can write down but not evaluate."""

import math
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import acb, acb_series

from mellinsym.numerics.precision import from_mpmath, to_mpmath, working_precision


class zeta_derivative(sp.Function):
    """The n-th derivative in s of Hurwitz's ζ(s, a). The arguments are n, s and a."""

    @classmethod
    def eval(cls, n: sp.Expr, s: sp.Expr, a: sp.Expr) -> sp.Expr | None:
        return sp.zoo if s == 1 else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        n, s, a = self.args
        return zeta_derivative(n + 1, s, a) if argindex == 2 else super().fdiff(argindex)

    @staticmethod
    def ball(n: acb, s: acb, a: acb) -> acb:
        order = int(n.unique_fmpz())
        return acb_series([s, 1], prec=order + 1).zeta(a)[order] * math.factorial(order)

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        if self.free_symbols:
            return None
        with working_precision(prec // 3 + 1) as mp:
            s, a = (to_mpmath(argument, mp) for argument in self.args[1:])
            return from_mpmath(mp.zeta(s, a, int(self.args[0])), mp.dps)

    def _mpmathcode(self, printer: Any) -> str:
        n, s, a = map(printer._print, self.args)
        return f"{printer._module_format('mpmath.zeta')}({s}, {a}, {n})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        n, s, a = map(printer._print, self.args)
        text = rf"\zeta^{{({n})}}\left({s if a == '1' else f'{s}, {a}'}\right)"
        return text if exp is None else f"{{{text}}}^{{{exp}}}"


def differentiated(expr: sp.Expr, order: tuple[sp.Symbol, int]) -> sp.Expr:
    """``sympy.diff``, with a name for the derivatives of zeta."""
    names = {
        node: zeta_derivative(0, *(*node.args, 1)[:2])
        for node in expr.atoms(sp.zeta)
        if node.has(order[0])
    }
    expr = expr.xreplace(names)
    for _ in range(order[1]):  # asked for several at once, SymPy also tries to simplify
        expr = _derivative(expr, order[0])
    return expr.xreplace({new: old for old, new in names.items()})


@lru_cache(maxsize=4096)
def _derivative(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """Repeated derivatives meet the same factors again and again, so each is remembered."""
    if expr == symbol or not expr.has(symbol):
        return sp.S(int(expr == symbol))
    if isinstance(expr, sp.exp):
        return expr * _derivative(expr.exp, symbol)
    if expr.is_Pow and not expr.exp.has(symbol):
        return expr * (_derivative(expr.base, symbol) * expr.exp / expr.base)
    if not (expr.is_Add or expr.is_Mul):
        return expr.diff(symbol)
    slopes = [_derivative(part, symbol) for part in expr.args]
    if expr.is_Mul:
        slopes = [
            sp.Mul(*expr.args[:i], s, *expr.args[i + 1 :]) for i, s in enumerate(slopes) if s != 0
        ]
    return sp.Add(*slopes)
