"""Closed forms as a table would print them, without the cost of ``simplify``."""

from itertools import permutations

import sympy as sp
from sympy import Expr

from mellinsym.abc import x
from mellinsym.symbolic import factored

_MAX_OPERATIONS = 400  # in a formula that is still worth the time of rewriting
_BESSEL = (sp.besselj, sp.bessely, sp.besseli, sp.besselk)


def neat(expr: Expr) -> Expr:
    """The shortest of a few cheap rewritings."""
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((neat(part), where) for part, where in expr.args), evaluate=False)
    if any(node.has(sp.log) for node in expr.atoms(sp.exp)):
        return expr  # rewriting a Gaussian in log x makes SymPy build huge powers
    expr = expr.xreplace({node: _bessel(node) for node in expr.atoms(*_BESSEL)})
    if any(factor.is_Add for factor in sp.Mul.make_args(expr)):
        if sp.count_ops(expr) > _MAX_OPERATIONS:
            return expr
        forms = [expr, sp.factor_terms(sp.expand_mul(expr, deep=False))]
        if _has_fractions(expr):
            forms.append(factored(expr))
        expr = min(forms, key=sp.count_ops)
    if expr.has(sp.gamma):
        expr = min(expr, _reflected(expr), key=sp.count_ops)
    if expr.has(1 / x) and expr.is_Mul:
        cleared = sp.powsimp(sp.Mul(*map(_cleared, expr.args)), combine="exp")
        expr = min(expr, cleared, key=sp.count_ops)
    if expr.free_symbols <= {x}:
        return expr
    expr = sp.powsimp(expr, combine="exp")
    return expr.replace(sp.Pow, lambda base, power: base ** sp.expand_mul(power))


def _has_fractions(expr: Expr) -> bool:
    """Whether `expr` has denominators, and no more to it than factoring takes in its stride."""
    powers = [power for power in expr.atoms(sp.Pow) if power.base.has(x)]
    return (
        any(power.exp.is_negative and power.base.is_Add for power in powers)
        and all(power.exp.is_Integer for power in powers)
        and all(isinstance(f, sp.exp | sp.log) for f in expr.atoms(sp.Function) if f.has(x))
    )


def _cleared(factor: Expr) -> Expr:
    """(1 + b/x)**p as x**-p·(x + b)**p."""
    base, power = factor.as_base_exp()
    if not (base.is_Add and base.has(1 / x)):
        return factor
    return x**-power * sp.expand_mul(x * base) ** power


def _reflected(expr: Expr) -> Expr:
    """Γ(w)·Γ(1 - w) as π/sin(πw), and Γ(w + 1)/Γ(w) as w, where that takes gammas away."""
    for first, second in permutations(sorted(expr.atoms(sp.gamma), key=sp.default_sort_key), 2):
        v, w = first.args[0], second.args[0]
        sine = sp.sin(sp.expand_mul(sp.pi * v)) if v + w in (1, 2) else None
        # At v + w = 2 a symbolic sine must cancel, or it would bring a removable singularity.
        if sine is not None and (v + w == 1 or v.is_number or expr.has(*sine.atoms(sp.sin))):
            value = sp.pi / sine * (1 - v) ** (v + w - 1) / first
        elif w - v == 1:
            value = first * v
        else:
            continue
        expr = min(expr, sp.powsimp(expr.xreplace({second: value}), combine="exp"), key=_gammas)
    return expr


def _gammas(expr: Expr) -> int:
    return int(expr.count(sp.gamma))


def _bessel(node: Expr) -> Expr:
    """Order ±1/2 is elementary, and K is even in its order."""
    order, w = node.args
    if abs(order) != sp.S.Half:
        even = isinstance(node, sp.besselk) and order.could_extract_minus_sign()
        return sp.besselk(-order, w) if even else node
    if isinstance(node, sp.besselk):
        return sp.sqrt(sp.pi / 2) * sp.exp(-w) / sp.sqrt(w)
    waves = {
        sp.besselj: (sp.cos(w), sp.sin(w)),
        sp.bessely: (sp.sin(w), -sp.cos(w)),
        sp.besseli: (sp.cosh(w), sp.sinh(w)),
    }
    return sp.sqrt(2 / sp.pi) * waves[node.func][bool(order > 0)] / sp.sqrt(w)
