"""Meijer G-functions: most standard factors are one, and so is the transform of any two."""

from collections import Counter
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, gamma, oo, pi, sqrt

from mellinsym.abc import z
from mellinsym.symbolic import hypergeometric, larger, number_sign
from mellinsym.transforms.forward.rules.table import (
    ANY,
    BasePair,
    Effort,
    Support,
    rule,
    uncancelled,
)
from mellinsym.transforms.forward.terms import Factor

_PARSEVAL = "Parseval's formula, as a Mellin–Barnes integral"
_MAX_PARAMETERS = 8  # a G-function with more is slower to evaluate than the integral itself
_HALF = S.Half

Gammas = Counter[tuple[int, Expr]]
"""The power of each Γ(offset + slope·v), by slope and offset."""


class G(NamedTuple):
    """weight·G(size·u**degree), with the four lists of parameters in SymPy's order.

    Its transform converges absolutely on (lower, upper). A `wave` has mean zero at oo.
    """

    weight: Expr
    size: Expr
    degree: Expr
    parameters: tuple[list[Expr], list[Expr], list[Expr], list[Expr]]
    lower: Expr
    upper: Expr = oo
    wave: bool = False


def _hyper(f: Factor) -> G | None:
    above, below = map(list, f.order)
    if len(above) - len(below) not in (0, 1) or any(
        a.is_integer and a.is_nonpositive for a in above
    ):
        return None
    weight = sp.Mul(*map(gamma, below)) / sp.Mul(*map(gamma, above))
    an, bq = ([1 - value for value in values] for values in (above, below))
    upper = sp.Min(*uncancelled(above, below))
    return G(weight, -f.scale, S.One, (an, [], [S.Zero], bq), S.Zero, upper)


def _meijer(f: Factor) -> G | None:
    an, ap, bm, bq = map(list, f.order)
    if len(an) + len(bm) <= len(ap) + len(bq):  # it oscillates, or is singular at 1
        return None
    near, far = uncancelled(bm, ap), uncancelled((-a for a in an), (-b for b in bq))
    upper = 1 - sp.Max(*(-a for a in far))
    return G(S.One, f.scale, S.One, (an, ap, bm, bq), -sp.Min(*near), upper)


def _as_g(f: Factor) -> G | None:
    """The factor as a function of its own power of u."""
    b, nu, one, zero = f.scale, f.order, S.One, S.Zero
    square, two = b**2 / 4, S(2)
    match f.kind:
        case "exp":
            return G(one, -b, one, ([], [], [zero], []), zero)
        case "binomial" if not (f.exponent.is_integer and f.exponent.is_nonnegative):
            e = f.exponent
            return G(1 / gamma(-e), b, one, ([1 + e], [], [zero], []), zero, -e)
        case "log1p":
            return G(one, b, one, ([one, one], [], [one], [zero]), -one, zero)
        case "atan":
            return G(_HALF, b**2, two, ([_HALF, one], [], [_HALF], [zero]), -one, zero)
        case "uppergamma":
            return G(one, b, one, ([], [one], [zero, nu], []), larger(zero, -nu))
        case "besselk":
            return G(_HALF, square, two, ([], [], [nu / 2, -nu / 2], []), abs(nu))
        case "sin":
            return G(sqrt(pi), square, two, ([], [], [_HALF], [zero]), -one, zero, True)
        case "cos":
            return G(sqrt(pi), square, two, ([], [], [zero], [_HALF]), zero, zero, True)
        case "besselj":
            return G(one, square, two, ([], [], [nu / 2], [-nu / 2]), -nu, _HALF, True)
        case "bessely":
            extra = [-(nu + 1) / 2]
            return G(one, square, two, ([], extra, [nu / 2, -nu / 2], extra), abs(nu), _HALF, True)
        case "Si":
            return G(sqrt(pi) / 2, square, two, ([one], [], [_HALF], [zero, zero]), -one, zero)
        case "Ci":
            return G(
                -sqrt(pi) / 2, square, two, ([], [one], [zero, zero], [_HALF]), zero, one, True
            )
        case "hyper":
            return _hyper(f)
        case "meijerg":
            return _meijer(f)
    return None


def _gammas(g: G, start: Expr, slope: Expr) -> Gammas:
    """Those in the transform of G at start + slope·v."""
    found: Gammas = Counter()
    an, ap, bm, bq = g.parameters
    for values, side, count in ((bm, 1, 1), (an, -1, 1), (ap, 1, -1), (bq, -1, -1)):
        for value in values:
            offset = value + start if side > 0 else 1 - value - start
            found[int(side * slope), sp.expand(offset)] += count
    return found


def _positive(f: Factor, g: G) -> tuple[Expr, ...]:
    """Its scale, and what keeps the gammas in its weight from their poles."""
    arguments = (node.args[0] for node in g.weight.atoms(gamma) if node.free_symbols)
    return g.size if g.degree == 1 else f.scale, *sorted(arguments, key=sp.default_sort_key)


@rule(Support.WHOLE, ("hyper", 1), source="the Mellin–Barnes integral")
@rule(Support.WHOLE, ("meijerg", 1), source="the Mellin–Barnes integral")
def meijer_G(s: Expr, f: Factor) -> BasePair | None:
    if (g := _as_g(f)) is None:
        return None
    gammas = (gamma(offset) ** count for (_, offset), count in _gammas(g, s, S.One).items())
    return BasePair(g.weight * g.size**-s * sp.Mul(*gammas), g.lower, g.upper, (g.size,))


@rule(Support.WHOLE, (ANY, 1), (ANY, None), source=_PARSEVAL, effort=Effort.GENERAL)
def two_factors(s: Expr, first: Factor, second: Factor) -> BasePair | None:
    f, g = _as_g(first), _as_g(second)
    if f is None or g is None:
        return None
    return _convolved(s, f, g, second.power, (*_positive(first, f), *_positive(second, g)))


@rule(Support.UNIT, (ANY, None), source=_PARSEVAL, effort=Effort.GENERAL)
def truncated_factor(s: Expr, factor: Factor) -> BasePair | None:
    return beta_and_factor(s, Factor("binomial", -S.One, S.One, exponent=S.Zero), factor)


@rule(Support.UNIT, ("binomial", 1), (ANY, None), source=_PARSEVAL, effort=Effort.GENERAL)
def beta_and_factor(s: Expr, edge: Factor, factor: Factor) -> BasePair | None:
    if edge.scale != -1 or (g := _as_g(factor)) is None:
        return None
    shape = edge.exponent + 1
    kernel = G(gamma(shape), S.One, S.One, ([], [shape], [S.Zero], []), S.Zero)
    return _convolved(s, kernel, g, factor.power, (shape, *_positive(factor, g)))


def _convolved(s: Expr, f: G, g: G, power: Expr, positive: tuple[Expr, ...]) -> BasePair | None:
    """∫ f(u) g(u**power) u^(s-1) du, as (1/2πi) ∫ M[f](s - w) M[g(u**power)](w) dw."""
    degree = g.degree * power
    if not (ratio := degree / f.degree).is_Rational or abs(ratio.p) + ratio.q > _MAX_PARAMETERS:
        return None
    step = f.degree * abs(ratio.p)  # w = step·v gives every gamma a whole slope
    weight = f.weight * g.weight * f.size ** (-s / f.degree) * step / abs(f.degree * degree)
    argument = g.size ** (step / degree) / f.size ** (step / f.degree)
    gammas = _gammas(f, s / f.degree, -step / f.degree)
    gammas.update(_gammas(g, S.Zero, step / degree))
    unit: Gammas = Counter()
    for (slope, offset), count in gammas.items():  # Gauss's multiplication formula
        size = S(abs(slope))
        weight *= ((2 * pi) ** ((1 - size) / 2) * size ** (offset - _HALF)) ** count
        argument /= size ** (slope * count)
        for j in range(size):
            unit[slope // abs(slope), sp.expand((offset + j) / size)] += count
    if (value := _barnes(unit, argument)) is None:
        return None
    lower, upper = f.lower, f.upper
    near, far = (g.lower, g.upper) if power > 0 else (g.upper, g.lower)
    lower, upper = lower + power * near, upper + power * far
    # The faster wave at an end decides how far beyond absolute convergence the strip reaches.
    speeds = [S.Zero, *(speed for own, speed in ((f, S.One), (g, power)) if own.wave)]
    lower, upper = lower + min(speeds), upper + max(speeds)
    resonance = (abs(argument - 1),) if sum(unit.values()) == 0 and argument.free_symbols else ()
    below = [b for series in value.atoms(sp.hyper) for b in series.bq if not b.has(z)]
    regular = (b for b in below if b.free_symbols)
    return BasePair(weight * value, lower, upper, (*positive, *resonance, *regular))


def _barnes(gammas: Gammas, u: Expr) -> Expr | None:
    """(1/2πi) ∫ Π Γ(offset ± v) u**-v dv: one hypergeometric series, or else a G-function."""

    def listed(slope: int, sign: int) -> list[Expr]:
        own = Counter({offset: sign * n for (side, offset), n in gammas.items() if side == slope})
        return list(own.elements())

    left, right, left_below, right_below = (
        listed(1, 1),
        listed(-1, 1),
        listed(1, -1),
        listed(-1, -1),
    )
    for series in (
        _one_series(left, right, left_below, right_below, u),
        _one_series(right, left, right_below, left_below, 1 / u),
    ):
        if series is not None:
            return series
    p, q = len(right) + len(left_below), len(left) + len(right_below)
    if p + q > _MAX_PARAMETERS or (p == q and u == 1):
        return None
    return sp.meijerg([1 - a for a in right], left_below, left, [1 - b for b in right_below], u)


def _one_series(
    poles: list[Expr], facing: list[Expr], below: list[Expr], facing_below: list[Expr], u: Expr
) -> Expr | None:
    """Slater's sum over the poles of Γ(poles[0] + v), if it is the only gamma on its side."""
    excess = len(facing) + len(below) - len(facing_below) - 1
    if len(poles) != 1 or excess > 0:
        return None
    start, sign = poles[0], (-1) ** (len(below) + 1)
    upper = [start + a for a in facing] + [1 + start - a for a in below]
    lower = [start + b for b in facing_below]
    if any(b.is_integer and b.is_nonpositive for b in lower):
        return None
    inside = not u.free_symbols and number_sign(1 - u) == 1
    if excess == 0 and not inside and (sign > 0 or len(upper) > 2):
        return None
    weight = sp.Mul(*(gamma(start + a) for a in facing))
    weight /= sp.Mul(*map(gamma, lower), *(gamma(a - start) for a in below))
    return weight * u**start * hypergeometric(upper, lower, sign * u)
