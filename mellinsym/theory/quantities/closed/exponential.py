"""Integrals from 0 of powers of u times exponentials, waves and hyperbolic functions.

A single term may be singular at 0 where the sum is not. Each then gives its finite part, and those
add up to the integral.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from mpmath.libmp import prec_to_dps

from mellinsym.functionals import normal_form
from mellinsym.numerics import from_mpmath
from mellinsym.symbolic import Region, Unsolved, number
from mellinsym.theory.quantities.closed.rational import powers_of_u, u

_MAX_POLYLOGARITHMS = 30  # one for each degree of the polynomial; more would be of use to nobody
_MAX_EXPONENTIALS = 200  # likewise


class lerchphi(sp.lerchphi):
    """Lerch's Φ on (-1, 1), evaluated by Arb: mpmath is slow, and adds imaginary noise.

    It keeps the name, because SymPy's printers go by that.
    """

    is_real = True

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        if self.free_symbols:
            return None
        digits = prec_to_dps(prec) + 1
        return from_mpmath(number(sp.lerchphi(*self.args), digits=digits).real, digits)


class _Rate(NamedTuple):
    """exp(gaussian·u² + real·u + i·imaginary·u)."""

    gaussian: sp.Expr = sp.S.Zero
    real: sp.Expr = sp.S.Zero
    imaginary: sp.Expr = sp.S.Zero


_Function = Callable[[sp.Expr], sp.Expr]
_Sum = dict[_Rate, sp.Expr]


def of_exponential(powers: sp.Expr, factors: list[sp.Expr], region: Region) -> sp.Expr:
    """∫ powers·Π factors du, where the factors are powers of exp, sin, cos, sinh and cosh."""
    terms: _Sum = {_Rate(): sp.S.One}
    below: dict[sp.Expr, int] = {}
    for factor in factors:
        base, exponent = (factor, 1) if isinstance(factor, sp.exp) else factor.as_base_exp()
        if not sp.S(exponent).is_Integer:
            raise Unsolved
        if exponent < 0:
            below[base] = -int(exponent)
        for _ in range(exponent):
            terms = _product(terms, _as_exponentials(base, region))
    polynomial = powers_of_u(powers)
    hyperbolic = not any(isinstance(factor, sp.exp) for factor in factors)
    parts = []
    for rate, weight in terms.items():
        if below:
            part = _over_hyperbolic(polynomial, rate, below, region)
        elif rate.gaussian != 0:
            part = sp.Add(*(c * _gaussian(m, rate, region) for m, c in polynomial.items()))
        else:
            part = sp.Add(*(c * _plain(m, rate, hyperbolic) for m, c in polynomial.items()))
        parts.append(weight * part)
    return sp.Add(*parts)


def _as_exponentials(function: sp.Expr, region: Region) -> _Sum:
    if function.func not in (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh):
        raise Unsolved
    # In normal form, so that rates such as log 4 and 2·log 2 are seen to cancel.
    rates, half = powers_of_u(function.args[0]), sp.S.Half
    parts = {m: sp.expand_mul(normal_form(c, region)) for m, c in rates.items()}
    if isinstance(function, sp.exp) and set(parts) <= {0, 1, 2}:
        level, linear, square = (parts.get(m, sp.S.Zero) for m in range(3))
        return {_Rate(square, linear): sp.exp(level)}
    if set(parts) != {1}:
        raise Unsolved
    if isinstance(function, sp.sinh | sp.cosh):
        sign = 1 if isinstance(function, sp.cosh) else -1
        return {_Rate(real=parts[1]): half, _Rate(real=-parts[1]): sign * half}
    weight = half if isinstance(function, sp.cos) else -sp.I * half
    return {_Rate(imaginary=parts[1]): weight, _Rate(imaginary=-parts[1]): weight.conjugate()}


def _product(first: _Sum, second: _Sum) -> _Sum:
    if len(first) * len(second) > _MAX_EXPONENTIALS:
        raise Unsolved
    total: _Sum = defaultdict(lambda: sp.S.Zero)
    for one, weight in first.items():
        for other, factor in second.items():
            total[_Rate(*(a + b for a, b in zip(one, other, strict=True)))] += weight * factor
    return total


def _plain(m: sp.Expr, rate: _Rate, hyperbolic: bool) -> sp.Expr:
    """∫ u**m·exp(λu) du. The imaginary units cancel between conjugate rates."""
    _, real, imaginary = rate
    if real == imaginary == 0:
        return sp.log(u) if m == -1 else u ** (m + 1) / (m + 1)
    if not m.is_Integer:
        if imaginary != 0:
            raise Unsolved
        return u ** (m + 1) / (m + 1) * sp.hyper([m + 1], [m + 2], real * u)
    size = _even_and_odd(sp.cosh, sp.sinh, 1, real) if hyperbolic else sp.exp(real * u)
    value = size * _even_and_odd(sp.cos, sp.sin, sp.I, imaginary)
    whole = real + sp.I * imaginary
    if m >= 0:
        inverse = (real - sp.I * imaginary) / (real**2 + imaginary**2) if imaginary else 1 / real
        steps = [sp.ff(m, j) * (-inverse) ** j * inverse for j in range(m + 1)]
        return value * sp.Add(*(step * u ** (m - j) for j, step in enumerate(steps))) - steps[-1]
    if m < -1:
        at_zero = whole ** (-m - 1) / sp.factorial(-m - 1)
        return (value * u ** (m + 1) - at_zero - whole * _plain(m + 1, rate, hyperbolic)) / (m + 1)
    if real != 0 and imaginary != 0:
        raise Unsolved
    even, odd, unit = (sp.Ci, sp.Si, sp.I) if real == 0 else (sp.Chi, sp.Shi, 1)

    def regular(argument: sp.Expr) -> sp.Expr:
        return even(abs(argument)) - sp.log(abs(argument / u)) - sp.EulerGamma

    return _even_and_odd(regular, odd, unit, real + imaginary)


def _even_and_odd(even: _Function, odd: _Function, unit: sp.Expr | int, rate: sp.Expr) -> sp.Expr:
    """even(rate·u) + unit·odd(rate·u), written alike for opposite rates."""
    sign = -1 if rate.could_extract_minus_sign() else 1
    return even(sign * rate * u) + sign * unit * odd(sign * rate * u)


def _gaussian(m: sp.Expr, rate: _Rate, region: Region) -> sp.Expr:
    """∫ u**m·exp(qu² + λu) du."""
    q, real, imaginary = rate
    sign = region.known_sign(q)
    if imaginary != 0 or (m.is_negative and m.is_Integer):
        raise Unsolved
    if not (sign and m.is_Integer):
        if real != 0:
            raise Unsolved
        return u ** (m + 1) / (m + 1) * sp.hyper([(m + 1) / 2], [(m + 3) / 2], q * u**2)
    root, centre = sp.sqrt(sp.factor(sign * q)), real / (2 * q)
    error = sp.erfi if sign > 0 else sp.erf
    scale = sp.sqrt(sp.pi) * sp.exp(-q * centre**2) / (2 * root)
    previous, current = sp.S.Zero, scale * (error(root * (u + centre)) - error(root * centre))
    for j in range(m):  # by parts
        ends = u**j * sp.exp(q * u**2 + real * u) - int(j == 0)
        previous, current = current, sp.expand_mul((ends - j * previous - real * current) / (2 * q))
    return current


def _over_hyperbolic(
    polynomial: dict[sp.Expr, sp.Expr], rate: _Rate, below: dict[sp.Expr, int], region: Region
) -> sp.Expr:
    """∫ polynomial·exp(λu)/(sinh(au)**p·cosh(au)**q) du, as a series in y = exp(-2au)."""
    arguments = {base.args[0] for base in below if isinstance(base, sp.sinh | sp.cosh)}
    if len(arguments) != 1 or rate.gaussian != 0 or rate.imaginary != 0:
        raise Unsolved
    a = (argument := arguments.pop()) / u
    p, q = below.get(sp.sinh(argument), 0), below.get(sp.cosh(argument), 0)
    least = 0 if p == 1 else p  # of the poles at 0, only a simple one has its finite part here
    simple = all(m.is_Integer and least <= m <= _MAX_POLYLOGARITHMS for m in polynomial)
    if a.has(u) or not region.is_positive(a) or p + q != sum(below.values()) or not simple:
        raise Unsolved
    # The integrand is polynomial·y**start·fraction, with the start in (0, 1].
    start, y, n = sp.cancel(sp.S(p + q) / 2 - rate.real / (2 * a)), sp.Dummy(), sp.Dummy()
    if not start.is_number and not region.is_positive(start):
        raise Unsolved
    steps = sp.ceiling(start) - 1 if start.is_number else 0
    start, fraction = start - steps, 2 ** (p + q) * y**steps / ((1 - y) ** p * (1 + y) ** q)
    total = sp.S.Zero
    for term in sp.Add.make_args(sp.apart(fraction, y)):
        weight, varying = term.as_independent(y, as_Add=False)
        base, power = varying.as_base_exp() if varying != 1 else (y, 0)
        if base == y:
            plain = _Rate(real=-2 * a * (start + power))
            total += weight * sp.Add(*(c * _plain(m, plain, False) for m, c in polynomial.items()))
            continue
        # 1/(1 - sign·y)**r = Σ C(j + r - 1, r - 1)·(sign·y)**j, in powers of n = j + start.
        origin = base.subs(y, 0)
        sign, binomial = -base.diff(y) / origin, sp.rf(n - start + 1, -power - 1)
        counts = sp.Poly(weight * origin**power * binomial / sp.factorial(-power - 1), n)
        for (degree,), count in counts.terms():
            total += count * _series(polynomial, -degree, sign, start, a)
    return total


def _series(
    polynomial: dict[sp.Expr, sp.Expr], order: int, sign: sp.Expr, start: sp.Expr, a: sp.Expr
) -> sp.Expr:
    """∫ polynomial·Σ sign**j·y**n/n**order du over n = j + start, by parts."""
    terms = []
    for m, coefficient in polynomial.items():
        weights = [coefficient * sp.ff(m, j) / (2 * a) ** (j + 1) for j in range(m + 1)]
        terms.append(weights[-1] * _lerch_at_one(sign, order + m + 1, start))
        for j, weight in enumerate(weights):
            terms.append(-weight * u ** (m - j) * _lerch(sign, order + j + 1, start, a))
    return sp.Add(*terms)


def _lerch(sign: sp.Expr, order: int, start: sp.Expr, a: sp.Expr) -> sp.Expr:
    """Σ sign**j·y**n/n**order, in the plainest functions that express it."""
    root = sp.exp(-a * u)
    if order < 0:
        return _lerch(sign, order + 1, start, a).diff(u) / (-2 * a)
    if start not in (1, sp.S.Half):
        rest = lerchphi(sign * root**2, order, start) if order else 1 / (1 - sign * root**2)
        return sp.exp(-2 * a * start * u) * rest
    if order == 0:
        if start == 1:
            return sign * ((sp.coth if sign == 1 else sp.tanh)(a * u) - 1) / 2
        return 1 / (2 * (sp.sinh if sign == 1 else sp.cosh)(a * u))
    if order == 1:
        inverse = sp.atanh if sign == 1 else sp.atan
        return -sign * sp.log(1 - sign * root**2) if start == 1 else 2 * inverse(root)
    if start != 1 and sign == 1:
        return 2 ** (order - 1) * root * (lerchphi(root, order, 1) + lerchphi(-root, order, 1))
    return root ** (2 * start) * lerchphi(sign * root**2, order, start)


def _lerch_at_one(sign: sp.Expr, order: sp.Expr, start: sp.Expr) -> sp.Expr:
    if order == sign == 1:  # less a logarithm that cancels between the terms
        return sp.digamma(1) - sp.digamma(start)
    if start == 1:
        return sp.zeta(order) if sign == 1 else sp.dirichlet_eta(order).rewrite(sp.zeta)
    if start == sp.S.Half and sign == 1:
        return (2**order - 1) * sp.zeta(order)
    if start == sp.S.Half and order % 2:  # Dirichlet's beta function
        return abs(sp.euler(order - 1)) * sp.pi**order / (2 * sp.factorial(order - 1))
    if order == 1:
        return (sp.digamma((start + 1) / 2) - sp.digamma(start / 2)) / 2
    return (sp.zeta(order, start / 2) + sign * sp.zeta(order, (start + 1) / 2)) / 2**order


def with_polylogarithms(expr: sp.Expr) -> sp.Expr:
    """Left to the last, because SymPy calls ``simplify`` whenever it builds a polylogarithm."""
    nodes = (node for node in expr.atoms(lerchphi) if node.args[2] == 1)
    return expr.xreplace(
        {n: sp.polylog(n.args[1], n.args[0], evaluate=False) / n.args[0] for n in nodes}
    )
