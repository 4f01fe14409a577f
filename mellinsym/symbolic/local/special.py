"""Special functions in elementary terms, where their Taylor series does not serve."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import sympy as sp
from sympy import EulerGamma, Expr, S, cos, exp, gamma, log, pi, sin, sqrt


class Remainder(sp.Function):
    """Anything of the order of its argument, which tends to zero."""


def _nearly_one(u: Expr) -> Expr:
    return 1 + Remainder(u)


def _wave(phase: Expr, u: Expr) -> Expr:
    return sqrt(2 / (pi * u)) * (cos(u - phase) + Remainder(1 / u))


EVERYWHERE: dict[Any, Callable[..., Expr]] = {
    sp.tan: lambda u: sin(u) / cos(u),
    sp.cot: lambda u: cos(u) / sin(u),
    sp.sec: lambda u: 1 / cos(u),
    sp.csc: lambda u: 1 / sin(u),
    sp.sinc: lambda u: sin(u) / u,
    sp.acot: lambda u: sp.atan(1 / u),
    sp.asec: lambda u: sp.acos(1 / u),
    sp.asech: lambda u: sp.acosh(1 / u),
    sp.acsch: lambda u: sp.asinh(1 / u),
    sp.acosh: lambda u: log(u + sqrt(u**2 - 1)),
    sp.atanh: lambda u: (log(1 + u) - log(1 - u)) / 2,
    sp.acoth: lambda u: log((u + 1) / (u - 1)) / 2,
    sp.factorial: lambda u: gamma(u + 1),
    sp.Max: lambda u, *rest: (u + sp.Max(*rest) + abs(u - sp.Max(*rest))) / 2,
    sp.Min: lambda u, *rest: (u + sp.Min(*rest) - abs(u - sp.Min(*rest))) / 2,
    sp.sinh: lambda u: (exp(u) - exp(-u)) / 2,
    sp.cosh: lambda u: (exp(u) + exp(-u)) / 2,
    sp.tanh: lambda u: 1 - 2 / (exp(2 * u) + 1),
    sp.coth: lambda u: 1 + 2 / (exp(2 * u) - 1),
    sp.sech: lambda u: 2 / (exp(u) + exp(-u)),
    sp.csch: lambda u: 2 / (exp(u) - exp(-u)),
}
"""Functions in terms of commoner ones, for all arguments."""

WAVES = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.sinc)
HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.coth, sp.sech, sp.csch)


def by_identities(
    expr: Expr, identities: Mapping[Any, Callable[..., Expr]], variable: Expr
) -> Expr:
    """`expr` with the `identities` applied to its functions of `variable`, from the inside out."""
    if not expr.has(*identities):
        return expr
    return expr.replace(
        lambda node: node.func in identities and node.has(variable),
        lambda node: identities[node.func](*node.args),
    )


def _small_bessel(sign: int, order: Expr, u: Expr, depth: int) -> Expr:
    terms = ((sign * u**2 / 4) ** j / (gamma(j + 1) * gamma(order + j + 1)) for j in range(depth))
    return (u / 2) ** order * (sp.Add(*terms) + Remainder(u ** (2 * depth)))


def _small_bessel_k(order: Expr, u: Expr, depth: int) -> Expr:
    if order == 0:
        return -log(u / 2) - EulerGamma + Remainder(u**2)
    return (
        gamma(abs(order)) / 2 * (2 / u) ** abs(order) * _nearly_one(u ** sp.Min(2, 2 * abs(order)))
    )


def bessel_y(order: Expr, u: Expr) -> Expr:
    """Bessel Y. At the orders -1/2, -3/2, … it has no singular part, and is a multiple of J."""
    regular = order.is_negative and cos(pi * order) == 0
    return -sin(pi * order) * sp.besselj(-order, u) if regular else sp.bessely(order, u)


def _small_bessel_y(order: Expr, u: Expr, depth: int) -> Expr:
    if not isinstance(regular := bessel_y(order, u), sp.bessely):
        return regular
    turn = cos(pi * (abs(order) - order) / 2)  # 1 unless the order is negative
    return -2 / pi * turn * _small_bessel_k(order, u, depth)


def _small_lower_gamma(order: Expr, u: Expr, depth: int) -> Expr:
    terms = ((-u) ** j / (gamma(j + 1) * (order + j)) for j in range(depth))
    return u**order * (sp.Add(*terms) + Remainder(u**depth))


def _small_upper_gamma(order: Expr, u: Expr, depth: int) -> Expr:
    if order == 0:
        return -log(u) - EulerGamma + Remainder(u)
    if order.is_integer and order.is_negative:
        return -(u**order) / order * _nearly_one(u)
    return gamma(order) - _small_lower_gamma(order, u, depth)


def _small_sine_integral(sign: int, u: Expr, depth: int) -> Expr:
    terms = ((sign * u**2) ** j / ((2 * j + 1) * gamma(2 * j + 2)) for j in range(depth))
    return u * (sp.Add(*terms) + Remainder(u ** (2 * depth)))


NEAR: dict[tuple[Any, Expr], Any] = {
    (sp.besselj, S.Zero): partial(_small_bessel, -1),
    (sp.besseli, S.Zero): partial(_small_bessel, 1),
    (sp.besselk, S.Zero): _small_bessel_k,
    (sp.bessely, S.Zero): _small_bessel_y,
    (sp.lowergamma, S.Zero): _small_lower_gamma,
    (sp.uppergamma, S.Zero): _small_upper_gamma,
    (sp.expint, S.Zero): lambda a, u, depth: u ** (a - 1) * _small_upper_gamma(1 - a, u, depth),
    (sp.Ei, S.Zero): lambda u, _: EulerGamma + log(abs(u)) + u + Remainder(u**2),
    (sp.Si, S.Zero): partial(_small_sine_integral, -1),
    (sp.Shi, S.Zero): partial(_small_sine_integral, 1),
    (sp.Chi, S.Zero): lambda u, _: EulerGamma + log(u) + Remainder(u**2),
    (sp.Ci, S.Zero): lambda u, _: EulerGamma + log(u) + Remainder(u**2),
    (sp.gamma, S.Zero): lambda u, _: gamma(u + 1) / u,
    (sp.acos, S.One): lambda u, _: 2 * sp.asin(sqrt((1 - u) / 2)),
    (sp.asin, S.One): lambda u, _: pi / 2 - sp.acos(u),
    (sp.acos, -S.One): lambda u, _: pi - 2 * sp.asin(sqrt((1 + u) / 2)),
    (sp.asin, -S.One): lambda u, _: pi / 2 - sp.acos(u),
}
"""By function and the limit of its last argument. Each takes the arguments and a depth."""


def branch_power(function: Expr) -> Expr | None:
    """The power of 1 - u in the singular part of a series whose disc ends at u = 1."""
    if isinstance(function, sp.polylog):
        return function.args[0] - 1
    if isinstance(function, sp.hyper) and len(function.ap) > len(function.bq):
        return sum(function.bq) - sum(function.ap)
    if isinstance(function, sp.meijerg) and len(function.ap) == len(function.bq):
        return sum(function.ap) - sum(function.bq) - 1 if function.delta <= 0 else None
    return None


def _large_erfc(u: Expr) -> Expr:
    return exp(-(u**2)) / (sqrt(pi) * u) * _nearly_one(u**-2)


def _large_upper_gamma(order: Expr, u: Expr) -> Expr:
    return u ** (order - 1) * exp(-u) * (1 + (order - 1) / u + Remainder(u**-2))


def _stirling(u: Expr) -> Expr:
    return (u - S.Half) * log(u) - u + log(2 * pi) / 2 + Remainder(1 / u)


def _airy_phase(u: Expr) -> Expr:
    return 2 * u ** (S(3) / 2) / 3


FAR: dict[tuple[Any, int], Callable[..., Expr]] = {
    (sp.atan, 1): lambda u: pi / 2 - sp.atan(1 / u),
    (sp.asinh, 1): lambda u: log(u + sqrt(u**2 + 1)),
    (sp.erfc, 1): _large_erfc,
    (sp.erf, 1): lambda u: 1 - _large_erfc(u),
    (sp.erfi, 1): lambda u: exp(u**2) / (sqrt(pi) * u) * _nearly_one(u**-2),
    (sp.uppergamma, 1): _large_upper_gamma,
    (sp.lowergamma, 1): lambda a, u: gamma(a) - _large_upper_gamma(a, u),
    (sp.expint, 1): lambda a, u: u ** (a - 1) * _large_upper_gamma(1 - a, u),
    (sp.Ei, 1): lambda u: exp(u) / u * _nearly_one(1 / u),
    (sp.Shi, 1): lambda u: sp.Ei(u) / 2,
    (sp.Chi, 1): lambda u: sp.Ei(u) / 2,
    (sp.Ei, -1): lambda u: -_large_upper_gamma(S.Zero, u),
    (sp.besselk, 1): lambda _, u: sqrt(pi / (2 * u)) * exp(-u) * _nearly_one(1 / u),
    (sp.besseli, 1): lambda _, u: exp(u) / sqrt(2 * pi * u) * _nearly_one(1 / u),
    (sp.besselj, 1): lambda a, u: _wave(pi * (2 * a + 1) / 4, u),
    (sp.bessely, 1): lambda a, u: _wave(pi * (2 * a + 3) / 4, u),
    (sp.Si, 1): lambda u: pi / 2 - cos(u) / u + Remainder(u**-2),
    (sp.Ci, 1): lambda u: sin(u) / u + Remainder(u**-2),
    (sp.fresnels, 1): lambda u: S.Half - cos(pi * u**2 / 2) / (pi * u) + Remainder(u**-3),
    (sp.fresnelc, 1): lambda u: S.Half + sin(pi * u**2 / 2) / (pi * u) + Remainder(u**-3),
    (sp.airyai, 1): lambda u: sqrt(u / 3) / pi * FAR[sp.besselk, 1](0, _airy_phase(u)),
    (sp.airyai, -1): lambda u: sqrt(u / 3) * _wave(pi / 4, _airy_phase(u)),
    (sp.airybi, 1): lambda u: 2 * sqrt(u / 3) * FAR[sp.besseli, 1](0, _airy_phase(u)),
    (sp.airybi, -1): lambda u: sqrt(u / 3) * _wave(-pi / 4, _airy_phase(u)),
    (sp.loggamma, 1): _stirling,
    (sp.gamma, 1): lambda u: exp(_stirling(u)),
}
"""By function and the sign of its infinite last argument. Each takes that argument's size."""


def far_form(function: Expr, side: int) -> Expr | None:
    """`function` in elementary terms, as its last argument tends to side·oo; None if unknown."""
    *orders, u = function.args
    if far := FAR.get((function.func, side)):
        return far(*orders, side * u)
    if side > 0 or (function.func, 1) not in FAR:
        return None
    # SymPy knows the reflections, such as erfc(-v) = 2 - erfc(v).
    v = sp.Dummy("v", positive=True)
    mirror = {function.func(*orders, v): FAR[function.func, 1](*orders, -u)}
    return None if (far := function.func(*orders, -v).xreplace(mirror)).has(v) else far
