"""The closed form of an inverse: readable, in pieces, and right for all its parameters."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from mellinsym.abc import x
from mellinsym.display import Step
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import Piece, Pieces, Region, adjoined, opened, worked_out
from mellinsym.transforms.inverse.integrals.contour import Line
from mellinsym.transforms.inverse.integrals.routes import integral_of_terms
from mellinsym.transforms.inverse.integrals.standard_form import standard_terms
from mellinsym.transforms.inverse.neatening import neat
from mellinsym.transforms.strip import Strip
from mellinsym.transforms.summands import Summand

_MAX_CASES = 4  # of poles that meet; one formula for all values is shorter than more cases


class Formula(NamedTuple):
    """A closed form in pieces, or else whole if parameters decide their order, or else neither."""

    pieces: Pieces | None = None
    unordered: Expr | None = None


def closed_inverse(
    terms: list[Summand], strip: Strip, region: Region, steps: list[Step] | None = None
) -> Formula:
    """The inverse of the sum of `terms`, for the parameters in `region`, which it may narrow.

    An empty list as `steps` receives the derivation.
    """
    line = Line(strip.inside, region)
    closed = _everywhere(terms, line, steps)
    return Formula() if closed is None or closed.has(sp.I) else _in_pieces(closed, region)


def _in_pieces(closed: Expr, region: Region) -> Formula:
    """Resolve the switches x < b that `Line.by_size` left, if the region decides their order."""
    switches = [node for node in closed.atoms(sp.Piecewise) if node.args[0].cond.has(x)]
    points, ranks = [node.args[0].cond.rhs for node in switches], []
    for point in points:
        signs = [region.known_sign(point - other) for other in points]
        if None in signs:
            return Formula(unordered=closed)
        ranks.append(signs.count(1))
    ends = dict(sorted(zip(ranks, points, strict=True), key=sp.default_sort_key))
    pieces: list[Piece] = []
    for (passed, lower), (_, upper) in pairwise([(-1, sp.S.Zero), *ends.items(), (0, sp.oo)]):
        sides = (node.args[rank <= passed].expr for node, rank in zip(switches, ranks, strict=True))
        expr = closed.xreplace(dict(zip(switches, sides, strict=True)))
        pieces.append(Piece(worked_out(neat(expr)), lower, upper))
    return Formula(adjoined(pieces))


def _everywhere(terms: list[Summand], line: Line, steps: list[Step] | None) -> Expr | None:
    """The inversion integral, with a case of its own wherever two symbolic poles meet."""
    closed, gaps = _generic(terms, line, steps)
    if not gaps:
        return closed
    cases = []
    for gap in gaps if len(gaps) <= _MAX_CASES else ():
        if (case := _case(terms, line, gap)) is None:
            break
        cases.append(case)
    if len(cases) == len(gaps):
        closed = sp.Piecewise(*cases, (closed, True), evaluate=False)
        if steps:
            steps[-1] = Step(closed, (*steps[-1].because, "; likewise where two poles meet"))
        return closed
    if steps:
        steps.clear()
    closed, gaps = _generic(terms, replace(line, merging=True), steps)
    return None if gaps else closed


def _generic(
    terms: list[Summand], line: Line, steps: list[Step] | None
) -> tuple[Expr | None, list[Expr]]:
    """The inversion integral, and the constants that must not be 0 for it to hold."""
    closed = integral_of_terms([replace(term, base=term.base / x) for term in terms], line, steps)
    return closed, [] if closed is None else _vanishing(closed, terms, line.region)


def _case(terms: list[Summand], line: Line, gap: Expr) -> tuple[Expr, Expr] | None:
    """The formula where `gap` vanishes, with that condition; None if it has cases of its own."""
    for symbol in sorted(gap.free_symbols, key=str):
        if (rate := gap.diff(symbol)).is_Rational:
            value = {symbol: sp.expand(symbol - gap / rate)}
            try:
                region = Region.of(given.xreplace(value) for given in line.region.conditions)
                region.assume(*(value.values() if symbol.is_positive else ()))
            except AssumptionError:
                return None
            known = region.conditions
            special = standard_terms(sp.Add(*(term.expr for term in terms)).xreplace(value))
            closed, gaps = _generic(special, Line(line.c.xreplace(value), region), None)
            if closed is None or gaps or region.conditions != known:
                return None
            return closed, sp.Eq(symbol, value[symbol], evaluate=False)
    return None


def _vanishing(closed: Expr, terms: list[Summand], region: Region) -> list[Expr]:
    """The constants that `closed` divides by and that may be 0, other than the transform's own."""
    if closed.free_symbols <= {x}:
        return []
    own = set().union(*(_divisors(term.coefficient) for term in terms))
    gaps = sorted(_divisors(closed) - own, key=sp.default_sort_key)
    return [gap for gap in gaps if not region.known_sign(gap)]


def _divisors(expr: Expr) -> set[Expr]:
    bases = (node.base for node in expr.atoms(sp.Pow) if node.exp.is_negative)
    constants = (opened(base) for base in bases if base.free_symbols and not base.has(x))
    factors = (f.as_base_exp()[0] for base in constants for f in sp.Mul.make_args(sp.factor(base)))
    kept = (f for f in factors if f.free_symbols and not (f.is_nonzero or isinstance(f, sp.gamma)))
    return {-factor if factor.could_extract_minus_sign() else factor for factor in kept}
