"""Integrals from 0 of rational functions and of powers of a quadratic."""

import sympy as sp

from mellinsym.abc import x
from mellinsym.symbolic import Region, Unsolved, expanded, monomials, roots

u = sp.Dummy("u", positive=True)
"""The variable of integration and its upper limit. It stands for 2πt, which keeps π out."""


def powers_of_u(expr: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """`expr` as Σ coefficient·u**power."""
    if (found := monomials(expanded(expr.xreplace({u: x})))) is None:
        raise Unsolved
    return found


def of_rational(function: sp.Expr, region: Region) -> sp.Expr:
    """By partial fractions in u², in which the poles of a squared modulus are real."""
    numerator, denominator = sp.fraction(sp.factor(function))
    uneven = sp.Mul(*(f for f in sp.Mul.make_args(denominator) if f.xreplace({u: -u}) != f))
    if uneven != 1:  # as in the weight 1/(1 + |t|)
        fractions = _fractions(numerator * uneven / denominator, uneven, u, region)
        rest = sp.cancel(function - sp.Add(*(w / (u + s) ** r for w, s, r in fractions)))
        return of_rational(rest, region) + sp.Add(*(w * _of_line(u, s, r) for w, s, r in fractions))
    square = sp.Dummy(positive=True)
    denominator = denominator.xreplace({u: sp.sqrt(square)})
    total = sp.S.Zero
    for odd in (0, 1):
        terms = (c * square ** (m // 2) for m, c in powers_of_u(numerator).items() if m % 2 == odd)
        if (part := sp.Add(*terms)) == 0:
            continue
        for (m,), coefficient in sp.Poly(sp.quo(part, denominator, square), square).terms():
            total += coefficient * u ** (2 * m + odd + 1) / (2 * m + odd + 1)
        for weight, shift, order in _fractions(part, denominator, square, region):
            total += weight * (_of_line(u**2, shift, order) / 2 if odd else _of_even(shift, order))
    return total


def _fractions(
    numerator: sp.Expr, denominator: sp.Expr, v: sp.Symbol, region: Region
) -> list[tuple[sp.Expr, sp.Expr, int]]:
    """The (weight, shift, order) of each partial fraction weight/(v + shift)**order."""
    poles, found = _poles(denominator, v, region), []
    for shift, order in poles.items():
        others = sp.Mul(*((v + s) ** count for s, count in poles.items() if s != shift))
        regular = numerator / (sp.LC(denominator, v) * others)
        for j in range(order):
            weight = sp.diff(regular, v, j).xreplace({v: -shift}) / sp.factorial(j)
            surd = weight.is_number and not weight.has(sp.pi)
            weight = sp.expand(sp.radsimp(weight)) if surd else sp.factor(weight)
            found.append((weight, shift, order - j))
    return found


def _poles(denominator: sp.Expr, v: sp.Symbol, region: Region) -> dict[sp.Expr, int]:
    """Each s for which v + s divides the denominator, with its multiplicity."""
    found = {sp.factor(-root): count for root, count in roots(denominator, v).items()}
    if any(s == 0 or s.has(sp.I) or not region.is_nonnegative(s) for s in found):
        raise Unsolved
    return found


def _of_even(shift: sp.Expr, order: int) -> sp.Expr:
    """∫ (u² + shift)**-order du."""
    if order == 1:
        root = sp.sqrtdenest(sp.sqrt(shift)).replace(sp.Abs, lambda inner: inner)  # even in it
        return sp.atan(u / root) / root
    lower = (2 * order - 3) * _of_even(shift, order - 1) + u / (u**2 + shift) ** (order - 1)
    return lower / (2 * shift * (order - 1))


def _of_line(v: sp.Expr, shift: sp.Expr, order: int) -> sp.Expr:
    """∫ (v + shift)**-order dv."""
    if order == 1:
        return sp.log(1 + v / shift)
    return (shift ** (1 - order) - (v + shift) ** (1 - order)) / (order - 1)


def of_quadratic_power(
    rest: sp.Expr, quadratic: sp.Expr, exponent: sp.Expr, region: Region
) -> sp.Expr:
    """∫ rest·quadratic**exponent du for powers of u in `rest`, by Euler's integral for ₂F₁."""
    parts = powers_of_u(quadratic)
    if set(parts) != {0, 2} or not all(map(region.is_nonnegative, parts.values())):
        raise Unsolved  # a root of the quadratic would put ₂F₁ on its branch cut
    total = sp.S.Zero
    for m, coefficient in powers_of_u(rest).items():
        if m.is_odd and m.is_negative:
            raise Unsolved  # it leaves a logarithm
        series = sp.hyper([-exponent, (m + 1) / 2], [(m + 3) / 2], -parts[2] * u**2 / parts[0])
        if (2 * exponent).is_Integer and m.is_Integer:
            series = sp.factor(sp.hyperexpand(series))
        total += coefficient * parts[0] ** exponent * u ** (m + 1) / (m + 1) * series
    return total
