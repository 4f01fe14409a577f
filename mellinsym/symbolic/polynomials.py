"""The roots of a product of polynomials."""

from collections import Counter
from functools import lru_cache

import sympy as sp

from mellinsym.symbolic.exact_numbers import opened


class Unsolved(Exception):
    """No closed form is known."""


def roots(product: sp.Expr, variable: sp.Symbol) -> Counter[sp.Expr]:
    """Each with its multiplicity. Raises `Unsolved` unless all are found, and plainly real or not.

    >>> v = sp.Symbol("v")
    >>> roots((2 * v + 1) ** 3 * (v**2 + 4), v)
    Counter({-1/2: 3, -2*I: 1, 2*I: 1})
    """
    found: Counter[sp.Expr] = Counter()
    forms: dict[sp.Expr, sp.Expr] = {}  # one root may be written in two ways
    for factor in (factor for factor in sp.Mul.make_args(product) if factor.has(variable)):
        base, multiplicity = factor.as_base_exp()
        for root, count in _roots(base, variable).items():
            found[forms.setdefault(sp.expand(opened(root)), root)] += count * int(multiplicity)
    return found


@lru_cache(maxsize=4096)
def _roots(expr: sp.Expr, variable: sp.Symbol) -> dict[sp.Expr, int]:
    if not (slope := expr.diff(variable)).has(variable):
        degree, found = 1, {-expr.xreplace({variable: 0}) / slope: 1}
    else:
        polynomial = sp.Poly(opened(expr), variable)
        degree, found = polynomial.degree(), sp.roots(polynomial, cubics=False, quartics=False)
    found = {sp.expand(root): count for root, count in found.items()}
    plain = all(root.has(sp.I) or root.is_real for root in found)  # no discriminant of either sign
    if not plain or sum(found.values()) < degree:
        raise Unsolved
    return found
