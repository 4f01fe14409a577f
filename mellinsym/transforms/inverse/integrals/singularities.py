"""Where a typed transform is not analytic, decided from its structure."""

from collections.abc import Iterator
from itertools import product

import sympy as sp
from sympy import Expr, S

from mellinsym.abc import z
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import Region, UndecidedError, Unsolved, number_sign, opened, roots
from mellinsym.transforms.inverse.integrals.contour import floor
from mellinsym.transforms.inverse.integrals.residues import principal_part
from mellinsym.transforms.strip import Strip
from mellinsym.transforms.summands import Summand, linear

MAX_LATTICE = 24  # poles of one factor that are looked at; a strip is cut short beyond them

_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc, sp.erfi, sp.airyai, sp.Si)
_ENTIRE_IN_ORDER = (
    sp.besseli, sp.besselj, sp.besselk, sp.bessely, sp.uppergamma, sp.expint, sp.polylog
)  # fmt: skip


def analytic_part(terms: list[Summand], strip: Strip, region: Region) -> Strip:
    """`strip`, shown to hold no singularity of the sum of `terms`; it may come back narrower.

    Raises
    ------
    AssumptionError
        If it holds one. Poles that cancel, within a term or between terms, do not count.
    """
    candidates = dict.fromkeys(opened(p) for t in terms for p in candidate_poles(t, *strip, region))
    for pole in candidates:
        if order := _order(terms, pole):
            kind = "a pole" if order == 1 else f"a pole of order {order}"
            raise AssumptionError(
                f"The transform has {kind} at z = {pole}, inside the strip {strip}. Each "
                "strip between poles has an inverse of its own: give one that ends there."
            )
    if len({sp.re(pole) for pole in candidates}) < MAX_LATTICE:
        return strip
    # These cancel, but there may be more. The inverse is the same on any part of the strip.
    reach = region.least([(strip.upper - strip.lower) / 4, MAX_LATTICE // 4])
    middle = Strip(strip.inside - reach, strip.inside + reach)
    return analytic_part(terms, strip.intersect(middle), region)


def next_pole(terms: list[Summand], edge: Expr, side: int, region: Region) -> Expr:
    """Re z at the first pole to the right of `edge` (`side` 1) or to its left (-1).

    After many that cancel, it is the last that was looked at.
    """
    ends = (edge, sp.oo) if side > 0 else (-sp.oo, edge)
    poles = {pole for term in terms for pole in candidate_poles(term, *ends, region)}
    for _ in range(MAX_LATTICE):
        if not poles:
            return side * sp.oo
        nearest = side * region.least(side * sp.re(pole) for pole in poles)
        there = {pole for pole in poles if sp.re(pole) == nearest}
        if not there or any(_order(terms, pole) for pole in there):
            break
        poles -= there
    return nearest


def _order(terms: list[Summand], pole: Expr) -> int:
    try:
        parts = [principal_part(term, pole) for term in terms]
    except Unsolved:
        parts = []
    if not any(parts):  # it may hide in a sum, such as one that is raised to a high power
        raise _uncancelled(pole)
    for order in range(max(map(len, parts)), 0, -1):
        weight = sp.Add(*(part[order - 1] for part in parts if len(part) >= order))
        if not _vanishes(weight, pole):
            return order
    return 0


def _vanishes(weight: Expr, pole: Expr) -> bool:
    if weight == 0 or (weight := sp.expand(weight)) == 0:
        return True
    if not weight.free_symbols:
        parts = weight.as_real_imag() if weight.has(sp.I) else (weight,)
        if None not in (signs := [number_sign(part) for part in parts]) or any(signs):
            return not any(signs)
    elif number_sign(abs(Region().at_point(weight))):
        return False  # not identically
    if sp.gammasimp(weight).equals(0):
        return True
    raise UndecidedError(f"Whether the poles at z = {pole} cancel is undecided.")


def candidate_poles(term: Summand, lower: Expr, upper: Expr, region: Region) -> Iterator[Expr]:
    """The poles of `term`'s factors with lower < Re z < upper. It refuses other singularities.

    Where parameters decide, it is assumed that there are none.
    """
    strip = Strip(lower, upper)
    yield from _zeros(term.rational.as_numer_denom()[1], strip, region)
    for argument in +term.gammas:
        yield from _integers(argument, strip, region, S.Zero)
    for factor in sp.Mul.make_args(term.other):
        yield from _poles(factor, strip, region)


def _poles(expr: Expr, strip: Strip, region: Region) -> Iterator[Expr]:
    if expr.is_polynomial(z):
        return
    varying = [argument for argument in expr.args if argument.has(z)]
    room = []
    if isinstance(expr, (*_ENTIRE_IN_ORDER, sp.lowergamma, sp.zeta)) and varying == [expr.args[0]]:
        room = [1 - end if isinstance(expr, sp.polylog) else end for end in expr.args[1:]]
    elif isinstance(expr, sp.lerchphi) and varying == [expr.args[1]]:
        room = [1 - expr.args[0], expr.args[2]]
    if room and not region.assume(*room):
        raise AssumptionError(f"{expr} is not real for real z, as a transform has to be.")
    if expr.is_Pow and expr.exp.is_Integer:
        yield from (_poles if expr.exp > 0 else _zeros)(expr.base, strip, region)
    elif expr.is_Add or expr.is_Mul:
        yield from (pole for part in varying for pole in _poles(part, strip, region))
    elif isinstance(expr, sp.gamma | sp.lowergamma | sp.polygamma) and len(varying) == 1:
        if isinstance(expr, sp.lowergamma) and expr.args[1].has(z):
            raise _undecided(expr)
        yield from _integers(varying[0], strip, region, S.Zero)
    elif isinstance(expr, sp.zeta) and varying == [expr.args[0]]:
        yield from _zeros(varying[0] - 1, strip, region)
    elif (
        isinstance(expr, _ENTIRE)
        or (expr.is_Pow and varying == [expr.exp])
        or (isinstance(expr, _ENTIRE_IN_ORDER) and varying == [expr.args[0]])
        or (isinstance(expr, sp.lerchphi) and varying == [expr.args[1]])
    ):
        for pole in _poles(varying[0], strip, region):
            raise _singular(f"an essential singularity at z = {pole}", expr, strip)
    else:
        for argument in _kept_positive(expr):
            _require_positive(argument, expr, strip, region)


def _kept_positive(expr: Expr) -> list[Expr]:
    """Functions of z such that `expr` is analytic wherever none of them is real and ≤ 0."""
    if isinstance(expr, sp.hyper) and not expr.argument.has(z):
        on_circle = expr.argument == 1 and len(expr.ap) > len(expr.bq)
        return [*expr.bq, *[sum(expr.bq) - sum(expr.ap)] * on_circle]
    if isinstance(expr, sp.meijerg) and not expr.argument.has(z):
        return [1 - a + b for a, b in product(expr.an, expr.bm)]
    if isinstance(expr, sp.log | sp.loggamma) or expr.is_Pow:
        return [expr.args[0]]
    if isinstance(expr, sp.uppergamma | sp.expint | sp.besselk):
        return [expr.args[1]]
    if isinstance(expr, sp.atan | sp.acot):
        return [1 + expr.args[0] ** (2 if isinstance(expr, sp.atan) else -2)]
    raise _undecided(expr)


def _require_positive(argument: Expr, expr: Expr, strip: Strip, region: Region) -> None:
    """Show that a rational `argument` is nowhere real and ≤ 0 in the strip."""
    if not argument.has(z):
        return
    if not argument.is_rational_function(z):
        raise _undecided(expr)
    top, bottom = sp.fraction(sp.together(argument))
    for point in (*_zeros(top, strip, region), *_zeros(bottom, strip, region)):
        if isinstance(expr, sp.hyper | sp.meijerg):
            raise _uncancelled(point)
        raise _singular(f"a singularity at z = {opened(point)}", expr, strip)
    if not region.assume(argument.xreplace({z: strip.inside})):
        raise _singular("a branch cut or poles on the real axis", expr, strip)
    # With two zeros and two poles at most, a cut joins them within their own range of Re z.
    if max(sp.degree(top, z), sp.degree(bottom, z)) > 2:
        raise _undecided(expr)


def _zeros(expr: Expr, strip: Strip, region: Region) -> Iterator[Expr]:
    """The zeros of `expr` in the strip, and what may be its poles."""
    if not expr.has(z) or isinstance(expr, sp.exp):
        return
    line = linear(expr.args[0]) if isinstance(expr, sp.sin | sp.cos | sp.zeta) else None
    if expr.is_polynomial(z):
        yield from (root for root in _all_roots(expr) if _is_inside(root, strip, region))
    elif isinstance(expr, sp.sin | sp.cos) and line:
        turns = expr.args[0] / sp.pi + (S.Half if isinstance(expr, sp.cos) else 0)
        yield from _integers(sp.expand_mul(turns), strip, region, sp.oo)
    elif isinstance(expr, sp.zeta) and line and len(expr.args) == 1:
        # Euler's product; to the left of 1, where the zeros lie is an open problem.
        if not region.assume(Strip.mapped(strip, *line).lower - 1, strict=False):
            raise _undecided(1 / expr)
    elif expr.is_Add and len(expr.args) == 2:
        yield from _of_binomial(expr, strip, region)
    else:
        raise _undecided(1 / expr)


def _of_binomial(expr: Expr, strip: Strip, region: Region) -> Iterator[Expr]:
    """1 - A·B**z vanishes at equal steps up one vertical line."""
    ratio = sp.powsimp(-expr.args[0] / expr.args[1])
    sign = -1 if ratio.could_extract_minus_sign() else 1
    line = linear(sp.expand_log(sp.log(sign * ratio.xreplace({z: (w := sp.Dummy(real=True))})))
                  .xreplace({w: z}))  # fmt: skip
    if line is None:
        raise _undecided(1 / expr)
    if _is_inside(real := sp.expand(-line[1] / line[0]), strip, region):
        first = real + (sp.pi * sp.I / line[0] if sign < 0 else 0)
        raise _singular(f"poles on Re z = {real}, starting from z = {first}", expr, strip)
    yield from ()


def _all_roots(polynomial: Expr) -> list[Expr]:
    try:
        return list(roots(polynomial, z))
    except Unsolved:
        whole = sp.Poly(opened(polynomial), z)
        if not (whole.domain.is_QQ or whole.domain.is_ZZ):
            raise _undecided(1 / polynomial) from None
        return whole.all_roots()


def _is_inside(point: Expr, strip: Strip, region: Region) -> bool:
    real = point if point.is_real else sp.re(point)
    gaps = [gap for gap in (strip.lower - real, real - strip.upper) if not gap.has(sp.oo, -sp.oo)]
    return not (
        any(map(region.is_nonnegative, gaps))
        or any(region.assume(gap, strict=False) for gap in gaps)
    )


def _integers(argument: Expr, strip: Strip, region: Region, most: Expr) -> Iterator[Expr]:
    """The z in the strip at which the linear `argument` is an integer of at most `most`."""
    if (line := linear(argument)) is None:
        raise _undecided(argument)
    slope, offset = line
    ends = [end if end.is_infinite else sp.expand(slope * end + offset) for end in strip]
    if region.sign(slope) < 0:
        ends = [-end if end.is_infinite else end for end in reversed(ends)]
    low, high = ends
    if most == 0 and not low.is_infinite and region.assume(low, strict=False):
        return
    first = -sp.oo if low.is_infinite else floor(low, region) + 1
    if not (low.is_infinite or high.is_infinite) and region.assume(first - high, strict=False):
        return
    beyond = high.is_infinite or (most == 0 and region.assume(high))
    last = most if beyond else min(most, -floor(-high, region) - 1)
    if low.is_infinite:
        last = 0 if last == sp.oo else last
        found = range(last, last - MAX_LATTICE, -1)
    else:
        found = range(first, min(last + 1, first + MAX_LATTICE))
    yield from (sp.expand((n - offset) / slope) for n in found)


def _singular(what: str, expr: Expr, strip: Strip) -> AssumptionError:
    return AssumptionError(
        f"Through {expr}, the transform has {what}, inside the strip {strip}. Give a strip in "
        "which it is analytic."
    )


def _uncancelled(pole: Expr) -> UndecidedError:
    where = pole.evalf(6) if pole.has(sp.CRootOf) else pole
    return UndecidedError(
        f"A factor of the transform has a pole at z = {where}, which cannot be shown to cancel. "
        "Give a strip that ends there."
    )


def _undecided(expr: Expr) -> UndecidedError:
    return UndecidedError(
        f"The singularities of {expr} cannot be located, so the strip cannot be shown to be free "
        "of them. Write the transform with gammas, sines and polynomials where that is possible."
    )
