"""Where on [0, k] the kernel w²/|M φ|² is largest, if its factors settle that.

In u = 2πt the kernel is exp(q·u²)·Π (r² + u²)**count, for |Γ(a + iy)|**-2 is such a product over
r = a, a + 1, …, by Weierstrass. Its slope in u² is Σ count/(r² + u²), which changes sign no more
often than the running sum of the counts does, taken in the order of r.
"""

from typing import NamedTuple

import sympy as sp

from mellinsym.abc import t, z
from mellinsym.symbolic import Region, Unsolved, roots
from mellinsym.transforms import Summand, terms_of


class _Factor(NamedTuple):
    """(square + u²)**count, for a square that is not negative."""

    square: sp.Expr
    count: sp.Expr


class Ends(NamedTuple):
    """Which ends of [0, k] may hold the supremum."""

    origin: bool
    cutoff: bool


def highest_ends(
    transform: sp.Expr, weight_squared: sp.Expr, c: sp.Expr, region: Region
) -> Ends | None:
    """None if the supremum may lie inside."""
    term, *others = terms_of(transform)
    try:
        if others:
            raise Unsolved
        gaussian, factors = _of_weight(weight_squared, region)
        factors += _of_lines(term, c)
        signs = [region.known_sign(factor.count) for factor in factors]
        rising = [factor for factor, sign in zip(factors, signs, strict=True) if sign == 1]
        falling = [_Factor(f.square, -f.count) for f in factors if f not in rising]
        rungs, steady = _of_gammas(term, c, len(falling), region)
    except Unsolved:
        return None
    if None in signs:
        return None
    gaussian, rising = gaussian + 2 * term.gaussian, rising + rungs
    rational = not term.gammas and region.is_nonnegative(-gaussian)
    if rational and not _unmatched(rising, falling, region):
        return Ends(origin=True, cutoff=False)
    if not region.is_nonnegative(gaussian):
        return None
    if not (unmatched := _unmatched(falling, rising, region)):
        return Ends(origin=False, cutoff=True)
    first = unmatched[0]
    valley = (
        steady
        and len(unmatched) == 1
        and all(region.is_nonnegative(other.square - first.square) for other in falling)
        and all(region.is_nonnegative(other.count - first.count) for other in rising)
    )
    return Ends(origin=True, cutoff=True) if valley else None


def _unmatched(factors: list[_Factor], against: list[_Factor], region: Region) -> list[_Factor]:
    """The factors at which the running sum of their counts may exceed that of the others."""
    found = []
    for factor in factors:
        own = (f.count for f in factors if not region.is_positive(f.square - factor.square))
        rivals = (f.count for f in against if region.is_nonnegative(factor.square - f.square))
        if not region.is_nonnegative(sp.Add(*rivals) - sp.Add(*own)):
            found.append(factor)
    return found


def _of_weight(weight_squared: sp.Expr, region: Region) -> tuple[sp.Expr, list[_Factor]]:
    gaussian, factors = sp.S.Zero, []
    for factor in sp.Mul.make_args(weight_squared):
        base, count = factor.as_base_exp()
        if not factor.has(t):
            continue
        if base in (t, abs(t)):
            base, count = t**2, count / 2
        polynomial = (count if base == sp.E else base).as_poly(t)
        if polynomial is None or polynomial.degree() != 2 or (base != sp.E and count.has(t)):
            raise Unsolved
        leading = polynomial.nth(2) / (2 * sp.pi) ** 2
        if base == sp.E:
            gaussian += leading
            continue
        square = sp.factor(polynomial.nth(0) / leading)
        if polynomial.nth(1) != 0 or not region.is_nonnegative(square):
            raise Unsolved  # it turns, or vanishes, at some t > 0
        factors.append(_Factor(square, count))
    return gaussian, factors


def _of_lines(term: Summand, c: sp.Expr) -> list[_Factor]:
    """The factors (z - root)**power of the transform."""
    factors = []
    for factor in (*sp.Mul.make_args(sp.factor(term.rational)), *sp.Mul.make_args(term.other)):
        base, power = factor.as_base_exp()
        if not factor.has(z):
            continue
        if power.has(z) or not base.is_polynomial(z):
            raise Unsolved
        for root, repeats in roots(base, z).items():
            if not root.is_real:
                raise Unsolved
            factors.append(_Factor((c - root) ** 2, -power * repeats))
    return factors


def _of_gammas(
    term: Summand, c: sp.Expr, needed: int, region: Region
) -> tuple[list[_Factor], bool]:
    """Up to `needed` factors from each gamma function, such that what is left of them rises.

    The flag says that the running sum of their counts never returns to 0.
    """
    above: list[tuple[sp.Expr, sp.Expr]] = []
    below: list[tuple[sp.Expr, sp.Expr]] = []
    for argument, count in term.gammas.items():
        slope = argument.diff(z)
        if not region.is_positive(start := argument.xreplace({z: c})):
            raise Unsolved
        (above if count > 0 else below).extend([(start, abs(slope))] * abs(count))
    lengths = []
    for end, speed in below:
        matching = (g for g in above if g[1] == speed and region.is_nonnegative(end - g[0]))
        if (partner := next(matching, None)) is None:
            raise Unsolved
        above.remove(partner)
        whole = sum(region.is_nonnegative(end - partner[0] - j - 1) for j in range(needed))
        lengths.append((partner, whole))
    lengths += [(gamma, needed) for gamma in above]
    rungs = [
        _Factor(((start + j) / speed) ** 2, sp.S.One)
        for (start, speed), length in lengths
        for j in range(length)
    ]
    return rungs, all(length for _, length in lengths)
