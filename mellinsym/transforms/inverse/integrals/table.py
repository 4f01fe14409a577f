"""The Meijer G-functions that have names.

An entry gives (1/2πi) ∫ kernel(s) u^-s ds, along a contour that separates the poles of the gammas
in +s from those of the gammas in -s. Its kernel is Π Γ(left + s) Γ(right - s) over
Π Γ(under_left + s) Γ(under_right - s). A pole 1/s is written Γ(s)/Γ(1 + s), and -1/s is
Γ(-s)/Γ(1 - s). Shifts of s, s → -s and whole steps of each gamma are left to ``matching``.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S, besseli, besselj, besselk, bessely, cos, exp, gamma, pi, sin, sqrt

from mellinsym.symbolic import Unsolved, hypergeometric

SHIFT, a, b, c = UNKNOWNS = sp.symbols("shift a b c", cls=sp.Dummy)
HALF = S.Half


class Sides(NamedTuple):
    """One formula for u < 1 and another for u > 1."""

    below: Expr
    above: Expr = S.Zero


@dataclass(frozen=True, eq=False)
class Entry:
    """A kernel, and its integral as a function of u and of the kernel's a, b and c."""

    gammas: tuple[tuple[int, int, Expr], ...]
    """The side, the power ±1 and the offset of each."""
    formula: Callable[..., Expr | Sides]
    source: str


def F(upper: list[Expr], lower: list[Expr], u: Expr) -> Expr:
    """pFq, unless it is infinite: the factor 1/Γ(lower) beside it would hide that."""
    if any(parameter.is_Integer and parameter <= 0 for parameter in lower):
        raise Unsolved
    return hypergeometric(upper, lower, u)


def _upper(u: Expr, a: Expr) -> Expr:
    """Γ(a, u), which at a = 0 SymPy would write as -Ei(-u)."""
    return sp.expint(1, u) if a == 0 else sp.uppergamma(a, u)


def _entry(
    source: str,
    formula: Callable[..., Expr | Sides],
    left: Sequence[Any],
    right: Sequence[Any] = (),
    under_left: Sequence[Any] = (),
    under_right: Sequence[Any] = (),
) -> Entry:
    kinds = ((1, 1, left), (-1, 1, right), (1, -1, under_left), (-1, -1, under_right))
    gammas = tuple((side, power, S(offset)) for side, power, row in kinds for offset in row)
    return Entry(gammas, formula, source)


# fmt: off
_ELEMENTARY = (
    _entry("the Cahen–Mellin integral", lambda u: exp(-u), [0]),
    _entry("the beta integral on the half-line", lambda u, a: gamma(a) * (1 + u) ** -a, [0], [a]),
    _entry("Euler's beta integral",
           lambda u, a: Sides((1 - u) ** (a - 1) / gamma(a)), [0], [], [a]),
    _entry("Euler's beta integral on each side of 1",
           lambda u, a, b: Sides(gamma(a) * sin(pi * b) / pi * (1 - u) ** -a,
                                 gamma(a) * sin(pi * (a + b)) / pi * (u - 1) ** -a),
           [0], [a], [b], [1 - b]),
    _entry("the beta integral for a power of 1 + √(1 + u)",
           lambda u, a: sqrt(pi) / a * (1 + sqrt(1 + u)) ** (-2 * a),
           [0], [a, a + HALF], [], [2 * a + 1]),
    _entry("the beta integral for a power of 1 + √(1 + u)",
           lambda u, a: sqrt(pi) * (1 + sqrt(1 + u)) ** (1 - 2 * a) / sqrt(1 + u),
           [0], [a, a + HALF], [], [2 * a]),
    _entry("the beta integral for powers of 1 ± √(1 - u)",
           lambda u, a: Sides(((1 + sqrt(1 - u)) ** (2 * a) + (1 - sqrt(1 - u)) ** (2 * a))
                              / (2 * sqrt(pi) * sqrt(1 - u))),
           [0, 2 * a], [], [a, a + HALF]),
    _entry("Cauchy's cosine integral",
           lambda u, a: Sides(cos(2 * a * sp.acos(sqrt(u))) / (sqrt(pi) * sqrt(1 - u))),
           [0, HALF], [], [HALF + a, HALF - a]),
)

_BESSEL = (
    _entry("Heaviside's integral for Bessel K",
           lambda u, a: 2 * u ** (a / 2) * besselk(a, 2 * sqrt(u)), [0, a]),
    _entry("Weber's integral for Bessel J",
           lambda u, a: u ** (-a / 2) * besselj(a, 2 * sqrt(u)), [0], [], [], [1 + a]),
    _entry("Weber's integral for Bessel J and Y",
           lambda u, a, b: u ** (a / 2) * (cos(pi * b) * besselj(a, 2 * sqrt(u))
                                           - sin(pi * b) * bessely(a, 2 * sqrt(u))),
           [0, a], [], [b], [1 - b]),
    _entry("the Laplace transform of Bessel I",
           lambda u, a: sqrt(pi) * u**-a * exp(-u / 2) * besseli(a, u / 2),
           [0], [a + HALF], [], [2 * a + 1]),
    _entry("the Laplace transform of Bessel K",
           lambda u, a: u**a * exp(-u / 2) * besselk(a, u / 2) / sqrt(pi),
           [0, 2 * a], [], [a + HALF]),
    _entry("the Laplace transform of Bessel K",
           lambda u, a: gamma(HALF + a) * gamma(HALF - a) / sqrt(pi)
                        * u**a * exp(u / 2) * besselk(a, u / 2),
           [0, 2 * a], [HALF - a]),
    _entry("the Weber–Schafheitlin integral",
           lambda u, a, b: sqrt(pi) * besselj(a + b, sqrt(u)) * besselj(a - b, sqrt(u)),
           [a], [HALF, 1], [], [1 + a, 1 + b, 1 - b]),
    _entry("the Weber–Schafheitlin integral for Bessel J and Y",
           lambda u, a, b: -sqrt(pi) * besselj(a + b, sqrt(u)) * bessely(a - b, sqrt(u)),
           [a, b], [HALF, 1], [HALF + b], [1 + a, 1 + b, HALF - b]),
    _entry("the Weber–Schafheitlin integral for Bessel J and Y",
           lambda u, a: -sqrt(pi) * besselj(a, sqrt(u)) * bessely(a, sqrt(u)),
           [0, a], [], [HALF], [1 + a]),
    _entry("the integral for a product of Bessel I and K",
           lambda u, a, b: 2 * sqrt(pi) * besseli(a + b, sqrt(u)) * besselk(a - b, sqrt(u)),
           [a, b], [HALF, 1], [], [1 + a, 1 + b]),
    _entry("the integral for a product of two Bessel K",
           lambda u, a, b: 2 / sqrt(pi) * besselk(a + b, sqrt(u)) * besselk(a - b, sqrt(u)),
           [a, -a, b, -b], [], [0, HALF]),
    _entry("the integral for a product of Bessel J and K",
           lambda u, a: 4 * sqrt(pi) * besselj(2 * a, sqrt(8) * sp.root(u, 4))
                                     * besselk(2 * a, sqrt(8) * sp.root(u, 4)),
           [0, HALF, a], [], [], [1 + a]),
    _entry("Nicholson's integral",
           lambda u, a: sqrt(pi) ** 3 * gamma(HALF + a) * gamma(HALF - a) / 2
                        * (besselj(a, sqrt(u)) ** 2 + bessely(a, sqrt(u)) ** 2),
           [0, a, -a], [HALF]),
)

_INTEGRALS = (
    _entry("the upper incomplete gamma integral",
           _upper, [0, a], [], [1]),
    _entry("the lower incomplete gamma integral",
           lambda u, a: sp.lowergamma(a, u), [a], [0], [], [1]),
    _entry("the Stieltjes transform of the gamma density",
           lambda u, a: gamma(1 + a) * u**a * exp(u) * _upper(u, -a), [0, a], [1]),
    _entry("the Hilbert transform of the exponential",
           lambda u: -exp(-u) * sp.Ei(u) / pi, [0, 0], [1], [HALF], [HALF]),
    _entry("the Stieltjes transform of the sine",
           lambda u: 2 * sqrt(pi) * (sp.Ci(2 * sqrt(u)) * sin(2 * sqrt(u))
                                     + (pi / 2 - sp.Si(2 * sqrt(u))) * cos(2 * sqrt(u))),
           [0, HALF, HALF], [HALF]),
    _entry("the integral that defines Dawson's function",
           lambda u: exp(-u) * sp.erfi(sqrt(u)), [HALF], [HALF], [], [1]),
    _entry("the integral that defines Si",
           lambda u: 2 * sp.Si(2 * sqrt(u)) / sqrt(pi), [HALF], [0], [], [1, 1]),
    _entry("the integral that defines Ci",
           lambda u: -2 * sp.Ci(2 * sqrt(u)) / sqrt(pi), [0, 0], [], [1], [HALF]),
    _entry("Fresnel's sine integral", lambda u: 2 * sp.fresnels(2 * sp.root(u, 4) / sqrt(pi)),
           [HALF * 3 / 2], [0], [], [HALF * 3 / 2, 1]),
    _entry("Fresnel's cosine integral", lambda u: 2 * sp.fresnelc(2 * sp.root(u, 4) / sqrt(pi)),
           [HALF / 2], [0], [], [HALF / 2, 1]),
    _entry("the logarithmic series", lambda u: sp.log(1 + u), [1], [0, 0], [], [1]),
    *(_entry("the series of the polylogarithm", lambda u, n=n: -sp.polylog(n, -u),
             [1], [0] * (n + 1), [], [1] * n) for n in (2, 3, 4)),
    _entry("the logarithmic series", lambda u: Sides(sp.log(1 - u) / pi, sp.log(u - 1) / pi),
           [1], [0, 0], [HALF], [HALF, 1]),
    _entry("the logarithmic series",
           lambda u: Sides(sp.log((1 + sqrt(u)) / (1 - sqrt(u))) / pi,
                           sp.log((sqrt(u) + 1) / (sqrt(u) - 1)) / pi),
           [HALF], [HALF], [1], [1]),
    _entry("the series of the arctangent",
           lambda u: 2 * sp.atan(sqrt(u)), [HALF], [0, HALF], [], [1]),
    _entry("the beta integral on the half-line, by parts",
           lambda u: 2 * sqrt(pi) * sp.asinh(sqrt(u)), [HALF], [0, 0], [], [1]),
    _entry("Euler's beta integral, by parts",
           lambda u: Sides(2 * sp.acos(sqrt(u)) / sqrt(pi)), [0, HALF], [], [1, 1]),
    _entry("Euler's beta integral, by parts",
           lambda u: Sides(2 * sp.acosh(1 / sqrt(u)) / sqrt(pi)), [0, 0], [], [HALF, 1]),
)

NAMED = (*_ELEMENTARY, *_BESSEL, *_INTEGRALS)

HYPERGEOMETRIC = (
    _entry("the incomplete beta integral",
           lambda u, a, b: gamma(a + b) * (1 + u) ** -b * F([b, 1 - a], [b + 1], 1 / (1 + u)) / b,
           [0, a], [b], [1]),
    _entry("Barnes' integral for 1F1",
           lambda u, a, b: gamma(a) / gamma(b) * F([a], [b], -u), [0], [a], [], [b]),
    _entry("Barnes' integral for 2F1",
           lambda u, a, b, c: gamma(a) * gamma(b) / gamma(c) * F([a, b], [c], -u),
           [0], [a, b], [], [c]),
    _entry("Euler's integral for 2F1",
           lambda u, a, b, c: Sides((1 - u) ** (b + c - a - 1) / gamma(b + c - a)
                                    * F([b - a, c - a], [b + c - a], 1 - u)),
           [0, a], [], [b, c]),
    _entry("Barnes' integral for 2F1 about 1",
           lambda u, a, b, c: gamma(b) * gamma(c) * gamma(a + b) * gamma(a + c) / gamma(a + b + c)
                              * F([b, c], [a + b + c], 1 - u),
           [0, a], [b, c]),
    _entry("the series of 2F1 on each side of 1",
           lambda u, a, b, c: Sides(gamma(a) / (gamma(b) * gamma(c)) * F([a, 1 - b], [c], u),
                                    gamma(a) / (gamma(a + b) * gamma(c - a)) * u**-a
                                    * F([a, 1 + a - c], [a + b], 1 / u)),
           [0], [a], [b], [c]),
)

AT_ONE = (
    _entry("Barnes' first lemma",
           lambda u, a, b, c: gamma(b) * gamma(c) * gamma(a + b) * gamma(a + c) / gamma(a + b + c),
           [0, a], [b, c]),
    _entry("closing the contour, Gauss's sum of 2F1 at 1",
           lambda u, a, b, c: gamma(a) * gamma(b + c - a - 1)
                              / (gamma(b + c - 1) * gamma(b) * gamma(c - a)),
           [0], [a], [b], [c]),
    _entry("closing the contour where there is no pole", lambda u, a: S.Zero, [0], [], [a]),
    _entry("closing the contour where there is no pole",
           lambda u, a, b, c: S.Zero, [0, a], [], [b, c]),
)
"""Values at u = 1 alone, for integrals that converge absolutely."""
# fmt: on
