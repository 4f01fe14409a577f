"""Poles of rational functions, Laurent coefficients and the calculus of residues."""

from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from mellinsym.abc import x, z
from mellinsym.symbolic import Unsolved, opened, raised, roots, safely, substituted
from mellinsym.transforms.inverse.integrals.contour import Line, Solved
from mellinsym.transforms.summands import Summand, linear

_WITH_LATTICE = (sp.gamma, sp.lowergamma, sp.polygamma, sp.zeta, sp.sin, sp.cos)


def principal_part(term: Summand, point: Expr) -> list[Expr]:
    """The coefficients of 1/(z - point), 1/(z - point)², … in `term`. Some may be zero.

    There are none if no factor is seen to have a pole there.
    """
    numerator, denominator = term.rational.as_numer_denom()
    poles = roots(denominator, z)
    functions = [(safely(sp.gamma, a), S(count)) for a, count in term.gammas.items()]
    functions += [factor.as_base_exp() for factor in sp.Mul.make_args(term.other)]
    depths = [_depth(function, point) if power.is_Integer else 0 for function, power in functions]
    orders = [poles.pop(pole) for pole in list(poles) if opened(pole - point) == 0]
    orders += [depth * power for depth, (_, power) in zip(depths, functions, strict=True) if depth]
    if (order := sum(orders)) <= 0:
        return [S.Zero] if max(orders, default=0) > 0 else []
    # From here on z stands for z - point, and each factor is freed of its zero or pole at 0.
    moved = {z: z + point if order > 1 else point}
    factors = [term.coefficient / leading(denominator), numerator, sp.exp(term.gaussian * z**2)]
    factors += [(z - pole) ** -count for pole, count in poles.items()]
    factors = [substituted(factor, moved) for factor in (*factors, term.base**z)]
    for depth, (function, power) in zip(depths, functions, strict=True):
        factors.append(
            _regular(function, point, order) ** power
            if depth
            else substituted(function**power, moved)
        )
    regular, taylor = sp.Mul(*factors), []
    for n in range(order):
        regular = regular.diff(z) / n if n else regular
        at_zero = regular.subs if regular.has(sp.Derivative) else regular.xreplace
        taylor.append(at_zero({z: S.Zero}))
    if sp.Tuple(*taylor).has(sp.zoo, sp.nan):
        raise Unsolved  # a pole that hides inside some other function
    return taylor[::-1]


def degree(rational: Expr) -> int:
    """The power of z that a product of powers of polynomials is like, far out."""
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(rational) if factor.has(z))
    return int(sum(n * (1 if linear(base) else _degree_of_sum(base)) for base, n in powers))


def _degree_of_sum(rational: Expr) -> int:
    numerator, denominator = rational.as_numer_denom()
    return int(sp.degree(numerator, z) - sp.degree(denominator, z))


def leading(polynomial: Expr) -> Expr:
    """The leading coefficient of a product of polynomials in z."""
    total = S.One
    for base, power in (factor.as_base_exp() for factor in sp.Mul.make_args(polynomial)):
        line = linear(base) if base.has(z) else (base,)
        total *= (line[0] if line else sp.LC(base, z)) ** power
    return total


def _argument(function: Expr, point: Expr) -> tuple[Expr, Expr] | None:
    """The slope of `function`'s argument, if that is linear, and its value at `point`."""
    place = -1 if isinstance(function, sp.polygamma) else 0
    line = linear(function.args[place]) if isinstance(function, _WITH_LATTICE) else None
    if line is None:
        return None
    value = opened(sp.expand_mul(line[0] * point + line[1]))
    # With a slope such as 1/(a + 1), a whole number does not show as one by itself.
    hidden = not value.is_Rational and opened(line[0]).has(sp.Add, sp.log)
    return line[0], sp.cancel(sp.radsimp(sp.expand(value))) if hidden else value


def _depth(function: Expr, point: Expr) -> int:
    """The order of `function`'s pole at `point`: -1 at a zero of a sine, and else mostly 0."""
    if (argument := _argument(function, point)) is None:
        return 0
    start = argument[1]
    if isinstance(function, sp.gamma | sp.lowergamma | sp.polygamma):
        order = int(function.args[0]) + 1 if isinstance(function, sp.polygamma) else 1
        return order if start.is_Integer and start <= 0 else 0
    if isinstance(function, sp.sin | sp.cos):
        return -((start / sp.pi + (S.Half if isinstance(function, sp.cos) else 0)).is_Integer)
    return int(isinstance(function, sp.zeta) and start == 1)


def _regular(function: Expr, point: Expr, terms: int) -> Expr:
    """z**depth times `function` at z + point, right in the first `terms` of its series in z."""
    slope, start = _argument(function, point) or (S.One, S.One)
    step = slope * z
    if isinstance(function, sp.sin | sp.cos):
        series = ((-(step**2)) ** j / sp.factorial(2 * j + 1) for j in range((terms + 1) // 2))
        return function.func(start + sp.pi / 2) * slope * sp.Add(*series)
    if isinstance(function, sp.zeta):
        constants = (
            sp.stieltjes(j, *function.args[1:]) / sp.factorial(j) for j in range(terms - 1)
        )
        return 1 / slope + z * sp.Add(*(k * (-step) ** j for j, k in enumerate(constants)))
    others = [step - j for j in range(1, 1 - start)]
    if isinstance(function, sp.polygamma):
        n = function.args[0]
        weight = (-1) ** n * sp.factorial(n)
        rest = sp.polygamma(n, 1 + step) - weight * sp.Add(*(w ** (-n - 1) for w in others))
        return z ** (n + 1) * rest - weight / slope ** (n + 1)
    whole = sp.gamma(1 + step) / sp.Mul(slope, *others)
    if isinstance(function, sp.lowergamma):
        return whole - z * sp.uppergamma(start + step, function.args[1])
    return whole


def residue(term: Summand, u: Expr, pole: Expr) -> Expr:
    """The residue of `term`·u**-z, where `term` has no power in it; real for a conjugate pair.

    At a complex pole this is the mean of the two residues.
    """
    log = sp.expand_log(sp.log(u), force=True)
    real, height = pole.as_real_imag() if pole.has(sp.I) else (pole, S.Zero)
    total = S.Zero
    for n, weight in enumerate(principal_part(term, pole)):
        if height != 0 or weight.has(sp.I):
            parts = map(sp.factor, sp.expand_complex(weight).as_real_imag())
            weight = next(parts) * sp.cos(height * log) + next(parts) * sp.sin(height * log)
        total += weight * (-log) ** n / sp.factorial(n)
    return total * raised(u, -real)


def passed(term: Summand, u: Expr, poles: dict[Expr, int], line: Line) -> Solved:
    """What a change of contour adds: the residues at `poles`, each with its sign."""
    found = {pole: sign * residue(term, u, pole) for pole, sign in poles.items()}
    named = [pole for pole, value in found.items() if value != 0]
    reason = line.naming("the residues at ", named, ", passed in moving the contour")
    return Solved(sp.Add(*found.values()), (reason,) if named else ())


def partial_fractions(rational: Expr) -> tuple[sp.Poly, dict[tuple[Expr, int], Expr]]:
    """A rational function as a polynomial plus Σ weight/(z - pole)**order."""
    numerator, denominator = rational.as_numer_denom()
    fractions = {
        (pole, order): weight
        for pole in roots(denominator, z)
        for order, weight in enumerate(principal_part(Summand(rational=rational), pole), 1)
        if weight != 0
    }
    whole = sp.quo(numerator, denominator, z) if denominator.has(z) else rational
    return sp.Poly(whole, z), fractions


def rational_integral(term: Summand, u: Expr, line: Line) -> Solved:
    """Close the contour on the side where u^-z is small.

    A polynomial part is a distribution at u = 1, which cancels if the whole integrand decays.
    """
    rational = sp.factor(term.rational) if sp.numer(term.rational).has(z) else term.rational
    if u == 1 and degree(rational) >= 0:
        raise Unsolved
    sides: dict[bool, list[Expr]] = {True: [], False: []}
    for pole in sorted(roots(rational.as_numer_denom()[1], z), key=sp.default_sort_key):
        sides[line.is_right_of(pole)].append(pole)
    plain = replace(term, base=S.One, rational=rational)
    if u == 1 and degree(rational) < -1:
        side = 1 if len(sides[True]) <= len(sides[False]) else -1
    else:
        side = 0 if u.has(x) else line.region.sign(1 - u)
    # Each closing that is needed: to the left for u < 1, and to the right for u > 1.
    left, right = (
        sp.Add(*(residue(plain, u, pole) for pole in sides[sign > 0])) * sign
        if side != -sign
        else S.Zero
        for sign in (1, -1)
    )
    reasons = [
        line.naming(f"closing the contour to the {name}, the residues at ", sides[sign > 0])
        if sides[sign > 0]
        else f"closing the contour to the {name}, where there is no pole"
        for sign, name in ((1, "left"), (-1, "right"))
        if side != -sign
    ]
    return Solved(left + right if side else line.by_size(u, left, right), tuple(reasons))
