"""The integral from 0 of a function of t, by the route that its structure calls for.

Nothing is searched for, so a function without a route is known at once.
"""

import math
from collections import defaultdict
from collections.abc import Callable

import sympy as sp

from mellinsym.functionals import normal_form
from mellinsym.symbolic import Region, Unsolved, expanded, opened
from mellinsym.theory.quantities.closed.exponential import of_exponential
from mellinsym.theory.quantities.closed.rational import of_quadratic_power, of_rational, u

_MAX_TERMS = 400  # a longer sum takes seconds, and nobody would read it


def antiderivative(function: sp.Expr, variable: sp.Symbol, region: Region) -> sp.Expr | None:
    """∫ `function` from 0 to `variable` > 0; None if it has no closed form here.

    >>> from mellinsym.abc import t
    >>> antiderivative(2 * sp.cosh(t) ** 2, t, Region())
    t + sinh(2*t)/2
    """
    in_u = sp.expand_power_base(function.xreplace({variable: u / (2 * sp.pi)}))
    constant, varying = in_u.as_independent(u, as_Add=False)
    try:
        terms = _terms(varying, lambda part: part.is_rational_function(u), _MAX_TERMS)
        total = sp.Add(*(_of_product(term, region) for term in terms))
    except Unsolved:
        return None
    factors = sp.Mul.make_args(normal_form(constant, region))
    inside = sp.Mul(*filter(_may_cancel, factors))
    return sp.Mul(*factors) / inside * _gathered(inside * total / (2 * sp.pi), variable)


def _may_cancel(factor: sp.Expr) -> bool:
    """A plain power goes into the sum, and any other constant stays in front of it."""
    base, exponent = factor.as_base_exp()
    return bool(base.is_Atom and (exponent.is_Rational or base in (2, sp.pi)))


def _terms(expr: sp.Expr, stays_whole: Callable[[sp.Expr], bool], limit: float) -> list[sp.Expr]:
    """Multiply out the sums, other than those that stay whole."""
    if stays_whole(expr):
        return [expr]
    if expr.is_Add:
        return [term for part in expr.args for term in _terms(part, stays_whole, limit)]
    whole_power = expr.is_Pow and expr.exp.is_Integer and expr.exp > 0
    if not expr.is_Mul and not whole_power:
        return [expr]
    total = [sp.S.One]
    for factor in [expr.base] * expr.exp if whole_power else expr.args:
        total = [a * b for b in _terms(factor, stays_whole, limit) for a in total]
        if len(total) > limit:
            raise Unsolved
    return total


def _of_product(product: sp.Expr, region: Region) -> sp.Expr:
    constant, varying = product.as_independent(u, as_Add=False)
    factors = sp.Mul.make_args(varying)
    powers = [f for f in factors if f.is_rational_function(u) or f.as_base_exp()[0] == u]
    others, rest = [f for f in factors if f not in powers], opened(sp.Mul(*powers))
    if rest.is_rational_function(u) and sp.denom(rest).has(u):
        rest = sp.factor(rest)
    below = [f for f in sp.Mul.make_args(rest) if f.has(u) and sp.denom(f).has(sp.Add)]
    if below and not others and rest.is_rational_function(u):
        return constant * of_rational(rest, region)
    others, rest = others + below, rest / sp.Mul(*below)
    if len(others) == 1 and others[0].is_Pow and others[0].base.is_polynomial(u):
        return constant * of_quadratic_power(rest, others[0].base, others[0].exp, region)
    return constant * of_exponential(rest, others, region)


def _gathered(total: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """The sum over its functions of u, each with its polynomial, and back in `variable`."""
    groups: dict[sp.Expr, dict[sp.Expr, list[sp.Expr]]] = defaultdict(lambda: defaultdict(list))
    for term in _terms(total, lambda part: not part.has(u), math.inf):
        coefficient, varying = term.as_independent(u, as_Add=False)
        power = varying.as_powers_dict().get(u, sp.S.Zero)
        groups[varying / u**power][power].append(sp.powsimp(coefficient * 2**power * sp.pi**power))
    parts = []
    for function, powers in groups.items():
        polynomial = sp.Add(*(_summed(terms) * variable**m for m, terms in powers.items()))
        function = function.xreplace({u: 2 * sp.pi * variable})
        parts.append(polynomial if function == 1 else sp.factor_terms(polynomial * function))
    return sp.Add(*parts)


def _summed(terms: list[sp.Expr]) -> sp.Expr:
    total = sp.Add(*terms)
    if total.has(sp.I):
        real, imaginary = (total := expanded(total)).as_independent(sp.I, as_Add=True)
        total = real if sp.cancel(imaginary) == 0 else total
    return sp.factor(total) if total.free_symbols and total.is_rational_function() else total
