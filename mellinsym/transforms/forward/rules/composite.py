"""Functions of 1 + u, its root and inverse trigonometric functions, with their natural weights."""

from functools import reduce

import sympy as sp
from sympy import Expr, S, gamma, pi

from mellinsym.symbolic import larger
from mellinsym.transforms.forward.rules.table import BasePair, Support, beta, rule, uncancelled
from mellinsym.transforms.forward.terms import Factor

WHOLE, UNIT = Support.WHOLE, Support.UNIT
_ROTATED = "the beta integral along the imaginary axis"


def _weight(radicand: Factor, weights: tuple[Factor, ...]) -> Expr | None:
    """The exponent of 1 + u beside a function of it."""
    if any(weight.scale != radicand.scale for weight in weights):
        return None
    return sp.Add(*(weight.exponent for weight in weights))


@rule(WHOLE, ("besselk of root", 1), source="Sonine's integral")
@rule(WHOLE, ("besselk of root", 1), ("binomial", 1), source="Sonine's integral")
@rule(WHOLE, ("besselj of root", 1), source="Sonine's integral")
@rule(WHOLE, ("besselj of root", 1), ("binomial", 1), source="Sonine's integral")
def bessel_of_a_root(s: Expr, f: Factor, *weights: Factor) -> BasePair | None:
    (size, order), regular = f.order, f.kind.startswith("besselj")
    weight = _weight(f, weights)
    if weight == order / 2 and not regular:
        order = -order  # K is even in its order
    if weight != -order / 2:
        return None
    function, upper = (sp.besselj, order / 2 + S(3) / 4) if regular else (sp.besselk, sp.oo)
    expr = (2 / (size * f.scale)) ** s * gamma(s) * function(order - s, size)
    return BasePair(expr, S.Zero, upper, (size, f.scale))


@rule(UNIT, ("besselj of root", 1), source="Sonine's first finite integral")
@rule(UNIT, ("besselj of root", 1), ("binomial", 1), source="Sonine's first finite integral")
def bessel_of_a_semicircle(s: Expr, f: Factor, *weights: Factor) -> BasePair | None:
    size, order = f.order
    if f.scale != -1 or _weight(f, weights) != order / 2:
        return None
    expr = (2 / size) ** s * gamma(s) * sp.besselj(order + s, size)
    return BasePair(expr, S.Zero, positive=(size, order + 1))


@rule(WHOLE, ("sin of atan", 1), ("binomial", 2), source=_ROTATED)
@rule(WHOLE, ("cos of atan", 1), ("binomial", 2), source=_ROTATED)
def power_of_a_complex_binomial(s: Expr, f: Factor, b: Factor) -> BasePair | None:
    (multiple,), decay = f.order, -2 * b.exponent
    if b.scale != f.scale**2 or multiple != decay:
        return None
    wave, lower = (sp.sin, -S.One) if f.kind.startswith("sin") else (sp.cos, S.Zero)
    expr = f.scale**-s * beta(s, decay - s) * wave(pi * s / 2)
    # Far out the wave tends to its value at decay·π/2, which may be zero.
    return BasePair(expr, lower, decay + int(wave(pi * decay / 2) == 0), (f.scale,))


@rule(UNIT, ("cos of acos", 1), ("binomial", 2), source="Cauchy's cosine integral")
def chebyshev_function(s: Expr, f: Factor, b: Factor) -> BasePair | None:
    if (f.scale, b.scale, b.exponent) != (1, -1, -S.Half):
        return None
    below = (gamma((1 + s + side * f.order[0]) / 2) for side in (1, -1))
    lower = -S.One if f.order[0].is_odd else S.Zero  # an odd multiple vanishes at u = 0
    return BasePair(pi * 2**-s * gamma(s) / sp.Mul(*below), lower)


@rule(UNIT, ("hyper1p", 1), source="Gauss's sum, term by term")
@rule(UNIT, ("hyper1p", 1), ("binomial", 1), source="Gauss's sum, term by term")
def product_of_beta_kernels(s: Expr, f: Factor, *weights: Factor) -> BasePair | None:
    if f.scale != -1 or tuple(map(len, f.order)) != (2, 1):
        return None
    (a, b), (c,) = f.order
    if _weight(f, weights) != c - 1:
        return None
    expr = gamma(c) * gamma(s) * gamma(s + c - a - b) / (gamma(s + c - a) * gamma(s + c - b))
    edges = (-offset for offset in uncancelled([S.Zero, c - a - b], [c - a, c - b]))
    return BasePair(expr, reduce(larger, edges, -sp.oo), positive=(c,))
