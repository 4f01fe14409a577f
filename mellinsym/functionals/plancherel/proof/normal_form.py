"""A normal form for closed values: Σ rational function · product of powers and special functions.

Recurrences bring each special function to one argument of its kind, and powers are split into
powers of irreducible bases. Equal values then mostly look alike, with no search for a shorter form.
"""

from collections import defaultdict
from functools import partial

import sympy as sp

from mellinsym.functionals.plancherel.proof.recurrences import (
    MAX_STEPS,
    canonical,
    is_rational,
    with_recurrences,
)
from mellinsym.symbolic import Region, opened, raised

_MAX_POWER = 500  # of a number, to be multiplied out
_MAX_DIVISOR = 1000  # what trial division leaves stays whole: a fitted value's digits recur

_Powers = frozenset[tuple[sp.Expr, sp.Expr]]
_Terms = dict[_Powers, sp.Expr]
"""The rational coefficient of each product of (base, exponent)."""


def normal_form(expr: sp.Expr, region: Region) -> sp.Expr:
    """`expr`, where the parameters lie in `region`.

    >>> a = sp.Symbol("a", positive=True)
    >>> normal_form(4**a * sp.gamma(a + 1) - a * 2 ** (2 * a) * sp.gamma(a), Region())
    0
    """
    expr = expr.replace(sp.log, lambda argument: _logarithm(argument, region))
    terms = _terms(with_recurrences(expr, region, partial(normal_form, region=region)), region)
    return sp.Add(*(_product(sp.factor(weight), powers) for powers, weight in terms.items()))


def _product(weight: sp.Expr, powers: _Powers) -> sp.Expr:
    return weight * sp.Mul(*(raised(base, exponent) for base, exponent in powers))


def _terms(expr: sp.Expr, region: Region) -> _Terms:
    total: _Terms = defaultdict(lambda: sp.S.Zero)
    if is_rational(plain := opened(expr)):
        total[frozenset()] = plain
    elif expr.is_Add:
        for part in expr.args:
            for powers, weight in _terms(part, region).items():
                total[powers] += weight
    elif expr.is_Mul or (expr.is_Pow and expr.base.is_Add and expr.exp in range(2, MAX_STEPS)):
        total[frozenset()] = sp.S.One
        for factor in expr.args if expr.is_Mul else [expr.base] * expr.exp:
            total = _times(total, _terms(factor, region))
    else:
        base, exponent = expr.as_base_exp() if expr.is_Pow or expr.func is sp.exp else (expr, 1)
        weight, powers = _reduced(
            [(b, e * exponent) for b, e in _irreducible(base, exponent, region)]
        )
        total[powers] = weight
    return total


def _times(first: _Terms, second: _Terms) -> _Terms:
    total: _Terms = defaultdict(lambda: sp.S.Zero)
    for one, weight in first.items():
        for other, factor in second.items():
            extra, powers = _reduced([*one, *other]) if one and other else (1, one | other)
            total[powers] += weight * factor * extra
    return total


def _irreducible(base: sp.Expr, exponent: sp.Expr, region: Region) -> list[tuple[sp.Expr, sp.Expr]]:
    """`base` as a product of powers of bases that are positive, if `exponent` needs that."""
    if not base.args and not base.is_Rational:
        return [(base, sp.S.One)]
    found = []
    whole = opened(base)
    if base.is_Add or base.is_Mul or base.is_Pow:
        whole = normal_form(base, region)
        whole = sp.factor(whole) if is_rational(whole) else sp.together(whole)
    for factor in sp.Mul.make_args(whole):
        inner, count = (factor, sp.S.One) if factor.is_Rational else factor.as_base_exp()
        if not sp.S(exponent).is_Integer:
            if not (sign := region.known_sign(inner)) or (sign < 0 and not count.is_Integer):
                return [(base, sp.S.One)]
            inner *= sign  # the signs cancel, since the power is real
        if inner.is_Rational and inner > 0:
            primes = sp.factorrat(inner, limit=_MAX_DIVISOR, use_rho=False, use_pm1=False)
            found += [(sp.S(prime), count * n) for prime, n in primes.items()]
        else:
            found.append((inner, count))
    return found


def _reduced(factors: list[tuple[sp.Expr, sp.Expr]]) -> tuple[sp.Expr, _Powers]:
    """Like bases combined, and the whole powers of rational bases taken out."""
    exponents: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for base, exponent in factors:
        exponents[base] += exponent
    weight, powers = sp.S.One, set()
    for base, exponent in exponents.items():
        exponent = canonical(sp.S(exponent))
        whole = exponent.as_coeff_Add()[0] // 1
        if is_rational(base) and abs(whole) <= (_MAX_POWER if base.is_number else MAX_STEPS):
            weight, exponent = weight * base**whole, exponent - whole
        if exponent != 0 and base != 1:
            powers.add((base, exponent))
    return weight, frozenset(powers)


def _logarithm(argument: sp.Expr, region: Region) -> sp.Expr:
    factors = _irreducible(argument, sp.S.Half, region)
    return sp.Add(*(count * sp.log(base) for base, count in factors))
