"""The terms of a transform far up a line, from the singularities of the function itself."""

from collections.abc import Callable
from itertools import pairwise

import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import (
    Expander,
    Expansion,
    L,
    LocalOrder,
    Piece,
    Pieces,
    Region,
    Unsettled,
    analytic_parts,
    is_analytic,
    order_at_lower,
    order_at_upper,
    oscillates,
    raised,
    safely,
    substituted,
    with_gaps,
)
from mellinsym.transforms.line.decay.branches import Branch, Unknown
from mellinsym.transforms.line.decay.local import NoExpansion, local_terms
from mellinsym.transforms.line.decay.off_axis import off_axis
from mellinsym.transforms.line.decay.saddles import at_flat_end, at_infinity
from mellinsym.transforms.line.decay.terms import BELOW_LINEAR, LINEAR, LOG, LOG_LOG, Wave


def terms_of_function(pieces: Pieces, c: sp.Expr, on: Branch) -> list[Wave]:
    """The terms of the transform at c + 2πit as t → oo, among them the largest.

    Breakpoints make it decay like a power, or at least more slowly than an exponential. Without
    them it decays exponentially, as fast as the sector in which the function is tame is wide.
    """
    pieces = tuple(piece for piece in pieces if piece.lower != piece.upper)
    if any(node.has(x) for piece in pieces for node in piece.expr.atoms(sp.Abs, sp.Min, sp.Max)):
        raise AssumptionError("The function has kinks that could not be located.")
    parts = on.follow(lambda region: analytic_parts(pieces, region))
    terms = [term for sides in pairwise(with_gaps(parts)) for term in _at_break(*sides, c, on)]
    rough = any(not term.size.without(LOG, LOG_LOG) for term in terms)
    first, last = parts[0], parts[-1]
    if last.upper == sp.oo and not (rough and _is_tame(last, order_at_upper, on)):
        terms += at_infinity(last.expr, c, on)
    if first.lower == 0 and not (rough and _is_tame(first, order_at_lower, on)):
        terms += [term.conjugate() for term in at_infinity(first.expr.subs(x, 1 / x), -c, on)]
    angles = [-term.size[LINEAR] / (2 * sp.pi) for term in terms]
    if 0 not in angles:
        limit = on.region.least(angles) if angles else sp.oo
        edge = (term for term, angle in zip(terms, angles, strict=True) if angle == limit)
        blurred = any(term.size[BELOW_LINEAR].has(Unknown) for term in edge)
        terms += off_axis(first.expr, c, limit, not blurred, on)
    if not terms:
        raise AssumptionError("The function has no singularity, at any angle, to go by.")
    return terms


def _is_tame(piece: Piece, order: Callable[[Piece, Region], LocalOrder], on: Branch) -> bool:
    """Whether the end adds less than any power: only a wave that dies out slowly adds more."""
    if not oscillates(piece.expr):
        return True
    waves = (node.args[-1] for node in piece.expr.atoms(sp.Function) if oscillates(node))
    speeds = [order(piece._replace(expr=argument), on.region.copy()).power for argument in waves]
    if all(speed.is_extended_nonnegative for speed in speeds):
        return True
    return -sp.oo not in speeds and order(piece, on.region.copy()).power == sp.oo


def _at_break(left: Piece, right: Piece, c: sp.Expr, on: Branch) -> list[Wave]:
    """At a distance x in log x from the breakpoint b, x**p adds Γ(p + 1)·(∓iω)**(-p - 1)·b**z."""
    point = left.upper
    smooth = _shared_part(left.expr, right.expr, point, on)
    before, after = (
        (piece.expr - smooth).xreplace({x: point * sp.exp(side * x)})
        for side, piece in ((-1, left), (1, right))
    )

    def mismatch(expand: Expander) -> Expansion:
        sides = {side: expand.algebraic(expand(e)) for side, e in ((-1, before), (1, after))}
        terms: dict[sp.Expr, sp.Expr] = {}
        for side, series in sides.items():
            quarter = side * sp.I * sp.pi / 2
            for power, value in series.terms.items():
                if value.has(Unsettled):
                    raise NoExpansion
                turned = value.xreplace({L: L - quarter}) * substituted(
                    sp.exp(quarter * x), {x: power + 1}
                )
                terms[power + 1] = terms.get(power + 1, 0) + turned
        return Expansion(terms, expand.region.least(side.rest for side in sides.values()) + 1)

    try:
        found = local_terms(mismatch, on)
    except NoExpansion:
        if not any(side.has(sp.exp) for side in (left.expr, right.expr)):
            raise
        found = []  # it may yet be flat there
    terms = [part.in_frequency() * safely(sp.gamma, part.power) for part in found] or [
        term
        for side, expr in ((-1, before), (1, after))
        if expr != 0
        for term in at_flat_end(expr, side, on)
    ]
    wave = Wave.of(raised(point, c), [(LINEAR, 2 * sp.pi * sp.I * sp.log(point))])
    return [wave * term for term in terms]


def _shared_part(left: sp.Expr, right: sp.Expr, point: sp.Expr, on: Branch) -> sp.Expr:
    """A function that is analytic at the point, and so can be taken from both sides."""
    for side in sorted((left, right), key=sp.count_ops):
        if is_analytic(side, point, on.region):
            return side
    shared = set(sp.Add.make_args(left)) & set(sp.Add.make_args(right))
    return sp.Add(*(term for term in shared if is_analytic(term, point, on.region)))
