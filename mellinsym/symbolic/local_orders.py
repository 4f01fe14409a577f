"""How a function behaves at 0, at oo and at its breakpoints, from the function alone."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy.simplify.fu import TR8

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.symbolic.exact_numbers import safely
from mellinsym.symbolic.local.expansion import (
    Expander,
    Expansion,
    L,
    Leading,
    Unexpandable,
    Unsettled,
    in_logarithm,
    leading,
)
from mellinsym.symbolic.local.measured import measured_order
from mellinsym.symbolic.pieces import Piece, Pieces, with_gaps
from mellinsym.symbolic.regions.feasibility import UndecidedError
from mellinsym.symbolic.regions.parameters import Region
from mellinsym.symbolic.switches import analytic_parts
from mellinsym.symbolic.time_limit import attempt

_MEASURING_SECONDS = 2.0  # a special function of order exp(40) may never be evaluated
_WAVE_DEPTH = 4
_WAVES = (sp.sin, sp.cos, sp.sinc, sp.besselj, sp.bessely, sp.Si, sp.Ci, sp.fresnels, sp.fresnelc)
_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.erf, sp.erfc, sp.atan, sp.tanh, sp.Si)
_ANALYTIC_OFF_ZERO = (sp.log, sp.besselj, sp.bessely, sp.besseli, sp.besselk, sp.uppergamma, sp.Ei)


class LocalOrder(NamedTuple):
    """f ≍ y**power · |log y|**logs as y → 0+. The power is ±oo beyond all powers."""

    power: sp.Expr
    logs: sp.Expr = sp.S.Zero


def order_at_lower(piece: Piece, region: Region) -> LocalOrder:
    """The order of the piece in y = x - lower; of its envelope, if it oscillates.

    At exceptional values of the parameters the leading coefficient may vanish.

    >>> order_at_lower(Piece(sp.exp(-x) - sp.exp(-2 * x)), Region())
    LocalOrder(power=1, logs=0)
    """
    return _order(piece.near_lower, region)


def order_at_upper(piece: Piece, region: Region) -> LocalOrder:
    """The order of the piece in y = upper - x, or in y = 1/x if it is unbounded."""
    return _order(piece.near_upper, region)


def conditional_order(expr: sp.Expr, region: Region) -> sp.Expr:
    """The p for which ∫ f x**(-s-1) dx converges at 0 if Re s < p, though only conditionally.

    A wave of mean zero gains the power by which its phase grows.

    >>> conditional_order(sp.sin(1 / x), Region()), conditional_order(sp.sin(1 / x) ** 2, Region())
    (1, 0)
    """
    power = _order(expr, region).power
    if not oscillates(expr) or power.is_infinite:
        return power
    expand = Expander(region, _WAVE_DEPTH)
    try:
        series = expand.algebraic(expand(expr))
    except Unexpandable:
        return power
    if not expand.phases:
        return power
    gain = region.least(-_order(phase, region).power for phase in expand.phases)
    steady = (p for p, coefficient in series.terms.items() if not _is_wave(coefficient))
    return region.least([power + gain, series.rest, *steady])


def _is_wave(coefficient: sp.Expr) -> bool:
    """Whether it is a sum of sines and cosines, and so has mean zero."""
    terms = sp.Add.make_args(sp.expand(TR8(sp.expand(coefficient))))
    waves = (term.as_independent(*term.atoms(Unsettled), as_Add=False)[1] for term in terms)
    return terms == (0,) or all(isinstance(w, sp.sin | sp.cos) and w.has(Unsettled) for w in waves)


def oscillates(expr: sp.Expr) -> bool:
    """Whether the function contains a wave, so that integrals may converge conditionally."""
    airy = (node for node in expr.atoms(sp.airyai, sp.airybi) if not node.args[0].is_positive)
    return any(node.has(x) for node in (*expr.atoms(*_WAVES), *airy))


def singularities(pieces: Pieces, region: Region) -> dict[sp.Expr, LocalOrder]:
    """For each breakpoint b, the exact order of the part of f that is not smooth across b.

    A jump has power 0, however small it is, a kink 1, and 1/√(b - x) has -1/2. If that part
    vanishes for some values of the parameters, `region` comes to exclude them.

    >>> singularities((Piece(1 + sp.exp(-x**2), 0, sp.S(99)), Piece(sp.S.One, sp.S(99))), Region())
    {99: LocalOrder(power=0, logs=0)}
    """
    tiles = with_gaps(analytic_parts(pieces, region))
    return {left.upper: _mismatch(left, right, region) for left, right in pairwise(tiles)}


def _mismatch(left: Piece, right: Piece, region: Region) -> LocalOrder:
    point, gap = left.upper, right.expr - left.expr
    try:
        if is_analytic(left.expr, point, region):
            found = leading(right._replace(expr=gap).near_lower, region)
        elif is_analytic(right.expr, point, region):
            found = leading(left._replace(expr=gap).near_upper, region)
        else:
            found = Expander.deep_enough(region, partial(_unmatched, left, right))
        for power, coefficient in found.terms.items():
            if power.is_finite and not coefficient.has(L, Unsettled):
                region.assume_nonzero(coefficient)
        return _as_order(found, region)
    except (Unexpandable, UndecidedError):
        raise AccuracyError(
            f"How smoothly {left.expr} joins {right.expr} at x = {point} could not be established."
        ) from None


def is_analytic(expr: sp.Expr, point: sp.Expr, region: Region) -> bool:
    """Whether it provably has a Taylor series at `point`."""
    for node in sp.preorder_traversal(expr):
        if node.is_Atom or node.is_Add or node.is_Mul or isinstance(node, _ENTIRE):
            continue
        if not node.has(x) or (node.is_Pow and node.exp.is_integer and node.exp.is_nonnegative):
            continue
        if not node.is_Pow and not isinstance(node, _ANALYTIC_OFF_ZERO):
            return False
        if not region.known_sign(node.args[0 if node.is_Pow else -1].xreplace({x: point})):
            return False
    return True


def _unmatched(before: Piece, after: Piece, expand: Expander) -> Leading:
    """The terms of two sides, in the distance from their border, that share no Taylor series."""
    left, right = (expand.algebraic(expand(side)) for side in (before.near_upper, after.near_lower))
    terms = {}
    for power in left.terms.keys() | right.terms.keys():
        a, b = (side.terms.get(power, sp.S.Zero) for side in (left, right))
        if a == 0 or b == 0:
            terms[power] = a + b
        elif a.has(L) or b.has(L) or power.is_negative or power.is_integer is False:
            terms[power] = sp.sqrt(a**2 + b**2)
        else:  # zero only where the power is whole and the two sides continue each other
            terms[power] = abs(a * sp.sin(sp.pi * power)) + abs(b - a * sp.cos(sp.pi * power))
    return expand.leading(Expansion(terms, expand.region.least([left.rest, right.rest])))


def _order(expr: sp.Expr, region: Region) -> LocalOrder:
    """Factor by factor where possible, which assumes no order among symbolic powers."""
    if not expr.has(x):
        return LocalOrder(sp.oo if expr == 0 else sp.S.Zero)
    if expr == x:
        return LocalOrder(sp.S.One)
    if expr.is_Mul:
        powers, logs = zip(*(_order(factor, region) for factor in expr.args), strict=True)
        if not (total := LocalOrder(sp.Add(*powers), sp.Add(*logs))).count(sp.nan):
            return total
    elif expr.is_Pow and not expr.exp.has(x):
        base = _order(expr.base, region)
        exponent = region.sign(expr.exp) if base.power.is_infinite else expr.exp
        return LocalOrder(sp.expand(base.power * exponent), base.logs * expr.exp)
    elif expr.is_Add and expr.free_symbols > {x} and (order := _order_of_sum(expr, region)):
        return order
    try:
        return _as_order(leading(expr, region), region)
    except (Unexpandable, UndecidedError):
        plain = expr.free_symbols == {x}
        if plain and not oscillates(expr):
            task = f"measuring the order of {expr}"
            if measured := attempt(_MEASURING_SECONDS, partial(measured_order, expr), task):
                return LocalOrder(*measured)
    advice = "Write it as a product of simpler factors" if plain else "Give numbers for parameters"
    raise AccuracyError(
        f"The order of {expr} as x → 0 could not be established, so the strip of convergence "
        f"is unknown. {advice}."
    )


def _order_of_sum(expr: sp.Expr, region: Region) -> LocalOrder | None:
    """Where the terms cannot cancel, they need not be ranked."""
    trial = region.copy()
    try:
        orders = {term: _order(term, trial) for term in expr.args}
    except AccuracyError:
        return None
    felt = {term: order for term, order in orders.items() if order.power != sp.oo}
    signs = {region.known_sign(term) for term in felt} if len(felt) > 1 else {1}
    if signs not in ({1}, {-1}):
        return _order(sp.Add(*felt), region) if len(felt) < len(orders) else None
    region.narrow_to(trial)
    power = region.least([sp.oo, *(order.power for order in felt.values())])
    logs = [
        o.logs for o in felt.values() if o.power == power or not region.is_positive(o.power - power)
    ]
    return LocalOrder(power, region.greatest(logs) if logs else sp.S.Zero)


def _as_order(found: Leading, region: Region) -> LocalOrder:
    if found.power.is_infinite:
        return LocalOrder(found.power)
    logs = (-leading(in_logarithm(c), region).power for c in found.terms.values())
    return safely(LocalOrder, found.power, region.greatest(logs))
