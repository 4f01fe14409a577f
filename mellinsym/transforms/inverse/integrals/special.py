"""Integrands with more in them than gammas and sines: Gaussians, and special functions of z."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import sympy as sp
from sympy import Expr, S, gamma

from mellinsym.abc import z
from mellinsym.symbolic import Unsolved, hypergeometric, opened, raised, roots, safely, substituted
from mellinsym.transforms.inverse.integrals.barnes import DIFFERENTIATED, V, multiplied
from mellinsym.transforms.inverse.integrals.contour import Line, Solved, root
from mellinsym.transforms.inverse.integrals.residues import (
    partial_fractions,
    passed,
    principal_part,
)
from mellinsym.transforms.inverse.integrals.singularities import MAX_LATTICE, candidate_poles
from mellinsym.transforms.inverse.integrals.table import Sides
from mellinsym.transforms.summands import Summand, linear


def gaussian_integral(term: Summand, u: Expr, line: Line) -> Solved:
    """The saddle point makes z normal, and each pole leaves an error function."""
    q, log_u = term.gaussian, sp.expand_log(sp.log(u), force=True)
    polynomial, fractions = partial_fractions(term.rational)
    if term.gammas or any(pole.has(sp.I) for pole, _ in fractions):
        raise Unsolved
    if not line.region.assume(q) or (line.merging and len(fractions) > 1):
        raise Unsolved
    mean = log_u / (2 * q)
    moments = [S.One, mean]
    for order in range(1, polynomial.degree() if polynomial else 0):
        moments.append(mean * moments[order] - order * moments[order - 1] / (2 * q))
    average = sp.Add(*(weight * moments[order] for (order,), weight in polynomial.terms()))
    total = average * sp.exp(-(log_u**2) / (4 * q)) / (2 * sp.sqrt(sp.pi * q))

    def simple(side: int, pole: Expr) -> Expr:
        tail = sp.erfc(sp.expand(side * sp.sqrt(q) * (mean - pole))) / 2
        return side * sp.exp(q * pole**2) * u**-pole * tail

    for (pole, order), weight in fractions.items():
        at = partial(simple, 1 if line.is_right_of(pole) else -1)
        value = substituted(at(z).diff(z, order - 1), {z: pole}) if order > 1 else safely(at, pole)
        total += weight * value / sp.factorial(order - 1)
    reasons = ["the Gaussian integral"]
    if poles := dict.fromkeys(pole for pole, _ in fractions):
        reasons.append(line.naming("an error function for the poles at ", poles))
    return Solved(term.coefficient * total, tuple(reasons))


@dataclass(frozen=True)
class _Base:
    """A pair in s = slope·z + offset, which holds for Re s > edge.

    The integrand is its transform times `multiplier`, which must be a polynomial in z.
    """

    function: Expr | Sides
    """Of V. Its sides meet at V = `end`."""
    source: str
    argument: Expr
    multiplier: Expr
    edge: Expr = -sp.oo
    end: Expr = S.One


def special_integral(term: Summand, u: Expr, line: Line) -> Solved:
    """One special function with a pair of its own, or at u = 1 two that run opposite ways."""
    first, *others = sp.Mul.make_args(term.other)
    if isinstance(first, sp.erfc):
        # Complete the square, so that the Gaussian is the one that goes with erfc.
        slope, offset = _line_of(first.args[0])
        scale, gaussian = term.coefficient * sp.exp(-(offset**2)), term.gaussian - slope**2
        term = replace(term, coefficient=scale, gaussian=sp.expand(gaussian))
        u = sp.powsimp(u * sp.exp(sp.expand(2 * slope * offset)))
    if term.gaussian != 0 or len(others) > 1:
        raise Unsolved
    if others:
        return _opposed(term, _read(first), _read(others[0]), u)
    reader = next((found for kind, found in _BASES if isinstance(first, kind)), None)
    if reader is None:
        raise Unsolved
    base = reader(first, term, line)
    slope, offset = _line_of(base.argument)
    polynomial = sp.cancel(base.multiplier.xreplace({z: (z - offset) / slope}))
    sides = base.function if isinstance(base.function, Sides) else (base.function,)
    v = root(u, slope)
    if not polynomial.is_polynomial(z) or (len(sides) > 1 and v == base.end):
        raise Unsolved
    scale = term.coefficient * raised(v, offset) / abs(slope)
    values = [scale * multiplied(side, polynomial, v) for side in sides]
    value = line.by_size(v / base.end, *values) if len(sides) > 1 else values[0]
    solved = Solved(value, (base.source, *((DIFFERENTIATED,) if polynomial.has(z) else ())))
    if base.edge == -sp.oo or line.region.is_positive(slope * line.c + offset - base.edge):
        return solved
    # The line lies outside the pair's own strip.
    side, inside = line.region.sign(slope), (base.edge + S.Half - offset) / slope
    ends = (line.c, inside) if side > 0 else (inside, line.c + S.Half)
    plain = replace(term, base=S.One)
    between = list(candidate_poles(plain, *ends, line.region))
    if len(between) >= MAX_LATTICE or not all(principal_part(plain, pole) for pole in between):
        raise Unsolved  # some residues would be missed
    poles = [pole for pole in between if line.is_right_of(pole) == (side < 0)]
    return solved + passed(plain, u, dict.fromkeys(poles, -side), line)


def _line_of(argument: Expr) -> tuple[Expr, Expr]:
    if not (parts := linear(argument)) or parts[0] == 0:
        raise Unsolved
    return parts


def _of_order(function: Expr, term: Summand, line: Line) -> _Base:
    """Bessel K and the incomplete gamma functions, of order s."""
    order, end = function.args
    if term.gammas or end.has(z) or not line.region.assume(end):
        raise Unsolved
    if isinstance(function, sp.besselk):
        inverse = sp.exp(-end * (V + 1 / V) / 2) / 2
        return _Base(inverse, "the integral that defines Bessel K", order, term.rational)
    if isinstance(function, sp.uppergamma):
        inverse, edge = Sides(S.Zero, sp.exp(-V)), -sp.oo
    else:
        inverse, edge = Sides(sp.exp(-V)), S.Zero
    return _Base(inverse, "the incomplete gamma integral", order, term.rational, edge, end)


def _of_error_function(function: Expr, term: Summand, line: Line) -> _Base:
    """erfc(s), whose factor exp(s²) has been taken out of `term`."""
    if term.gammas:
        raise Unsolved
    inverse = sp.exp(-(sp.log(V) ** 2) / 4) / sp.sqrt(sp.pi)
    return _Base(Sides(inverse), "the Gaussian integral", function.args[0], term.rational)


def _of_power(function: Expr, term: Summand, line: Line) -> _Base:
    """s**-p, over at most one linear factor."""
    s, shape, log = function.base, -function.exp, -sp.log(V)
    if term.gammas or shape.has(z) or not line.region.assume(s.xreplace({z: line.c})):
        raise Unsolved
    _line_of(s)
    source, poles = "Hankel's integral for 1/Γ", roots(sp.denom(term.rational), z)
    if len(poles) != 1:
        return _Base(Sides(log ** (shape - 1) / gamma(shape)), source, s, term.rational)
    ((pole, order),) = poles.items()
    place = sp.expand(substituted(s, {z: pole}))
    if place == 0:
        shape += order
        return _Base(Sides(log ** (shape - 1) / gamma(shape)), source, s, term.rational * s**order)
    inverse = log**shape / gamma(shape + 1) * hypergeometric([S.One], [shape + 1], place * log)
    edge = place if line.region.sign(place) > 0 else -sp.oo
    return _Base(Sides(inverse), source, s, term.rational * (s - place), edge)


def _of_polygamma(function: Expr, term: Summand, line: Line) -> _Base:
    n, s = function.args
    if term.gammas or not n.is_Integer:
        raise Unsolved
    source, poles = "Gauss's integral for the digamma function", roots(sp.denom(term.rational), z)
    if not poles:
        inverse = -(sp.log(V) ** n) / (1 - V)
        return _Base(Sides(inverse), source, s, term.rational, S.Zero)
    place = sp.expand(substituted(s, {z: next(iter(poles))}))
    if n != 0 or place not in (0, 1):
        raise Unsolved
    inverse = (-sp.log(1 - V) - S.EulerGamma + (1 - place) * sp.log(V)) / V**place
    return _Base(Sides(inverse), source, s, term.rational * (s - place), place)


def _of_dirichlet_series(function: Expr, term: Summand, line: Line) -> _Base:
    """Γ(s) Σ ratio^j (j + start)^-(s + m) is the transform of a series in exp(-V)."""
    if isinstance(function, sp.zeta):
        ratio, order, start, scale = S.One, *(*function.args, S.One)[:2], S.One
    elif isinstance(function, sp.polylog):
        (order, ratio), start, scale = function.args, S.One, function.args[1]
    else:
        (ratio, order, start), scale = function.args, S.One
    if list(term.gammas.values()) != [1] or sp.Tuple(ratio, start).has(z):
        raise Unsolved
    (s,), multiplier = term.gammas, scale * term.rational
    while sp.denom(multiplier).xreplace({z: -_line_of(s - 1)[1] / _line_of(s)[0]}).expand() == 0:
        s, multiplier = s - 1, sp.cancel(multiplier * (s - 1))
    m = opened(sp.expand(order - s))
    if m.has(z) or not (line.region.assume(start) and line.region.assume(1 - ratio, strict=False)):
        raise Unsolved
    if m.is_Integer and m <= 0:
        series = sp.exp((1 - start) * V) / (sp.exp(V) - ratio)
        series = sp.factor((-1) ** m * series.diff(V, -m)) if m else series
    elif start == 1:
        w = ratio * sp.exp(-V)
        series = (-sp.log(1 - w) if m == 1 else sp.polylog(m, w)) / ratio
    else:
        series = sp.exp(-start * V) * sp.lerchphi(ratio * sp.exp(-V), m, start)
    edge = line.region.greatest([S.Zero, 1 - m]) if ratio == 1 else S.Zero
    return _Base(series, "the Cahen–Mellin integral, term by term", s, multiplier, edge)


_BASES: tuple[tuple[type, Callable[[Expr, Summand, Line], _Base]], ...] = (
    (sp.besselk | sp.uppergamma | sp.lowergamma, _of_order),
    (sp.erfc, _of_error_function),
    (sp.Pow, _of_power),
    (sp.polygamma, _of_polygamma),
    (sp.zeta | sp.polylog | sp.lerchphi, _of_dirichlet_series),
)


@dataclass(frozen=True)
class _Special:
    """function(slope·z + offset, parameter); for a power, the parameter is its exponent."""

    function: type
    slope: Expr
    offset: Expr
    parameter: Expr


def _read(factor: Expr) -> _Special:
    if not (factor.is_Pow or isinstance(factor, sp.besselk | sp.uppergamma | sp.lowergamma)):
        raise Unsolved
    argument, parameter = factor.args
    if parameter.has(z):
        raise Unsolved
    return _Special(factor.func, *_line_of(argument), parameter)


def _opposed(term: Summand, first: _Special, second: _Special, u: Expr) -> Solved:
    """Two factors of one kind that run in opposite directions, times a polynomial."""
    polynomial, fractions = partial_fractions(term.rational)
    if u != 1 or fractions or term.gammas:
        raise Unsolved
    if second.function != first.function or second.slope != -first.slope:
        raise Unsolved
    # In s = slope·z + offset of the first factor.
    weight = sp.Poly(polynomial.as_expr().xreplace({z: (z - first.offset) / first.slope}), z)
    total = sum(count * _pair(part, second) for part, count in _absorbed(first, weight).items())
    sources = {sp.Pow: "Cauchy's beta integral", sp.besselk: "Ramanujan's integral for Bessel K"}
    source = sources.get(first.function, "Parseval's formula for the incomplete gamma integral")
    return Solved(term.coefficient * total / abs(first.slope), (source,))


def _absorbed(factor: _Special, weight: sp.Poly) -> dict[_Special, Expr]:
    """weight(s)·factor as a combination of the same function with shifted parameters."""
    total: Counter[_Special] = Counter()
    for coefficient in weight.all_coeffs():  # Horner's scheme
        previous, total = total, Counter({factor: coefficient})
        for part, count in previous.items():
            if part.function is sp.Pow:
                total[replace(part, parameter=part.parameter + 1)] += count
            elif part.function is sp.besselk:
                # s·K_s = X/2·(K_(s+1) - K_(s-1)), and this part's order is s + shift.
                total[part] -= count * (part.offset - factor.offset)
                for step in (1, -1):
                    total[replace(part, offset=part.offset + step)] += (
                        count * step * part.parameter / 2
                    )
            else:
                raise Unsolved
    return dict(total)


def _pair(first: _Special, second: _Special) -> Expr:
    """Two factors that run in opposite directions."""
    gap = sp.expand(first.offset + second.offset)
    if first.function is sp.besselk:
        return sp.besselk(gap, first.parameter + second.parameter) / 2
    if first.function is sp.Pow:  # Cauchy's beta integral
        a, b = -first.parameter, -second.parameter
        return gamma(a + b - 1) / (gamma(a) * gamma(b)) * gap ** (1 - a - b)
    upper = first.function is sp.uppergamma
    limit = (sp.Max if upper else sp.Min)(first.parameter, second.parameter)
    return 2**-gap * first.function(gap, 2 * limit)
