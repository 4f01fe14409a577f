"""How each hypothesis is decided: exactly, in a region of the parameters that it may narrow."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import t, x
from mellinsym.errors import AssumptionError
from mellinsym.functionals import DensityNorm, Functional, assume_integrable
from mellinsym.laws import Distribution
from mellinsym.symbolic import Piece, Region, Scope, order_at_upper, roots_inside, split, with_gaps
from mellinsym.theory.quantities.constants import is_bounded
from mellinsym.theory.quantities.integrands import Setting
from mellinsym.theory.ranges import Range
from mellinsym.theory.signs import Finding, is_positive
from mellinsym.transforms import (
    IntermediateSmooth,
    MellinPair,
    OrdinarySmooth,
    Smoothness,
    Strip,
    half_width,
)

SignalClass = Smoothness | IntermediateSmooth

FINITE_THETA, NO_ZERO, BOUNDED_ERROR = "A1(ii)", "A1(iii)", "A1(iv) bounded"
SQUARE_INTEGRABLE_ERROR = "A1(i) error"
FINITE_VARIANCE = ("A1(iv) signal", "A1(iv) error")

_ZERO_SEARCH = 16  # times the scale on which the transform changes


class _Outcome(NamedTuple):
    """Whether an item holds in the region that its examination has narrowed; None if not known."""

    holds: bool | None
    reason: str
    lines: Strip | None = None
    """The range of c in which it holds, if that is known."""


def signal_class(setting: Setting) -> SignalClass:
    """The supremum of the classes that hold the signal: s < γ - 1/2 if |M| ~ t**-γ."""
    decay = setting.signal.transform.decay(setting.c)
    if not isinstance(decay, OrdinarySmooth):
        return decay
    if (decay.exponent - sp.S.Half).is_nonpositive:
        raise AssumptionError(
            f"The transform of {setting.signal} decays like |t|**-{decay.exponent}, too slowly "
            "to be square-integrable, so it lies in no smoothness class."
        )
    return OrdinarySmooth(decay.exponent - sp.S.Half)


def _assume_inside(scope: Scope, strip: Strip, line: sp.Expr) -> bool:
    margins = (line - strip.lower, strip.upper - line)
    return scope.region.assume(*(scope.enter(m) for m in margins if not m.has(sp.oo, -sp.oo)))


def _moment(setting: Setting, scope: Scope, multiple: int, *laws: Distribution) -> _Outcome:
    order, share = multiple * (setting.functional.c - 1), sp.Rational(1, multiple)
    lines = laws[0].transform.strip.intersect(laws[-1].transform.strip).mapped(share, 1 - share)
    outside = [law for law in laws if not _assume_inside(scope, law.transform.strip, order + 1)]
    # On the edge of a strip, a logarithm may still make the moment finite.
    infinite = [str(law) for law in outside if law.free_symbols or law.moment(order) == sp.oo]
    size = f"infinite for {' and '.join(infinite)}" if infinite else "finite"
    return _Outcome(not infinite, f"The moment of order {order} is {size}", lines)


def _finite_norm(scope: Scope, law: Distribution, functional: Functional) -> _Outcome:
    pair, c, region = law.transform, functional.c, scope.region
    inside = _assume_inside(scope, pair.strip, c)
    line, outside = c if inside else pair.strip.inside, f"c = {c} is outside the strip {pair.strip}"
    try:
        power = _integrand_order(scope, pair, line, functional)
    except AssumptionError:
        if not inside:
            return _Outcome(False, outside)
        side = law.pieces and scope.enter(functional).space_side(scope.enter(law.pieces), region)
        if not side or (side.closed is None and side.quadrature is None):
            return _Outcome(None, f"How the transform of {law} decays against w² is not known")
        return _Outcome(side.closed != sp.oo, side.reason or "The integral in x converges")
    if power != sp.oo and not region.assume(scope.enter(power - 1)):
        behaves = f"The integrand in t behaves like |t|^({-power})"
        on_edge = region.known_sign(scope.enter(power - 1)) == 0
        logs = functional.weight_tail[0].logs + 2 * pair.log_power(line) if on_edge else sp.S.Zero
        if logs.has(sp.nan):
            return _Outcome(None, f"{behaves}, times a slower factor that is not known")
        if not region.assume(scope.enter(-logs - 1)):
            return _Outcome(False, f"{behaves}, for every power")
    if not inside:
        return _Outcome(False, outside, pair.strip)
    for pole, order in functional.weight_poles.items():
        if not assume_integrable(scope.enter(order), region):
            certain = pole == 0 or pair.has_zeros(c) is False
            return _Outcome(False if certain else None, f"w² is not integrable at t = {pole}")
    for piece in scope.enter(functional.weight_pieces):
        if not _has_known_peaks(piece, region):
            return _Outcome(None, "A denominator of w² may come close to 0")
    reason = f"c = {c} is in the strip {pair.strip}, and the transform decays fast enough"
    return _Outcome(True, reason, pair.strip)


def _has_known_peaks(piece: Piece, region: Region) -> bool:
    """Whether each denominator's zeros are among the poles, and no wave spoils its order."""
    expr = piece.expr.rewrite([sp.tan, sp.cot, sp.sec, sp.csc], "sincos")
    for base in (power.base for power in expr.atoms(sp.Pow) if power.exp.is_negative):
        if (waves := [w for w in base.atoms(sp.sin, sp.cos) if w.has(x)]) and piece.upper == sp.oo:
            span = base.xreplace(dict.fromkeys(waves, sp.AccumBounds(-1, 1)))
            terms = [term for term in sp.Add.make_args(span) if isinstance(term, sp.AccumBounds)]
            low, high = (span.xreplace({term: term.args[end] for term in terms}) for end in (0, 1))
            if low.has(sp.AccumBounds) or not region.is_positive(low):
                return False
            if order_at_upper(Piece(low), region) != order_at_upper(Piece(high), region):
                return False
        elif base.has(x) and roots_inside([base], piece, region.copy()) is None:
            return False
    return True


def _integrand_order(scope: Scope, pair: MellinPair, c: sp.Expr, functional: Functional) -> sp.Expr:
    """The p with |M|²·w² ≍ |t|**-p, or oo if it falls faster. Refuses if that is not known."""
    if functional.weight_order != sp.oo:
        decay = pair.decay(c)
        ordinary = isinstance(decay, OrdinarySmooth) and functional.weight_order != -sp.oo
        return sp.expand(2 * (decay.exponent - functional.weight_order)) if ordinary else sp.oo
    envelope = pair.envelope(c)
    if envelope is None or sp.Tuple(*envelope).has(sp.nan):
        raise AssumptionError("The weight outgrows every power.")
    squared = sp.exp(-2 * (envelope.gaussian * x**2 + envelope.exponential * x))
    integrand = scope.enter(functional.weight_squared.xreplace({t: x}) * squared)
    last = split([Piece(integrand)], scope.region)[-1]
    return order_at_upper(last, scope.region).power + 2 * envelope.power


def _finite_theta(setting: Setting, scope: Scope) -> _Outcome:
    conditions, region = setting.functional.weight_tail[1], scope.region
    region.narrow_to(Region.of([*region.conditions, *scope.enter(conditions)]))
    return _finite_norm(scope, setting.signal, setting.functional)


def _square_integrable(setting: Setting, scope: Scope, law: Distribution) -> _Outcome:
    return _finite_norm(scope, law, DensityNorm(2 * setting.functional.c - 1))


def _no_zero(setting: Setting, scope: Scope) -> _Outcome:
    pair, c = setting.error.transform, setting.c
    if not _assume_inside(scope, pair.strip, c):
        return _Outcome(False, f"c = {c} is outside the strip {pair.strip}", pair.strip)
    if (known := pair.has_zeros(c)) is False:
        return _Outcome(True, "The transform has no zero on this line")
    if pair.free_symbols or c.free_symbols:
        if known:
            return _Outcome(False, "It has zeros")
        return _Outcome(None, "Give numbers to decide it")
    reach = _ZERO_SEARCH * half_width(pair.log, float(c))
    while not (zeros := pair.zeros(c, reach)).size and known:
        reach *= 4
    if zeros.size and not known:
        return _Outcome(None, f"At t = {zeros[0]:.8g} it cannot be told from zero")
    if zeros.size:
        return _Outcome(False, f"It vanishes at t = {zeros[0]:.8g}; smaller cut-offs are safe")
    return _Outcome(None, f"A search found no zero up to t = {reach:g}, and cannot see beyond")


def _bounded(setting: Setting, scope: Scope) -> _Outcome:
    error, power = setting.bounding, 2 * setting.functional.c - 1
    law, half = scope.enter(error), sp.S.Half
    bounded = is_bounded(law, scope.enter(power), scope.region)
    inside = scope.region.copy()
    # Inside the support, the power makes no difference.
    always = is_bounded(law, sp.S.One, inside) and inside.conditions == scope.region.conditions
    lines = error.transform.strip.mapped(half, half) if always else None
    product = f"{'f' if setting.is_noiseless else 'φ'}·x^({power})"
    return _Outcome(bounded, f"{product} is {'bounded' if bounded else 'unbounded'}", lines)


def _own_class(setting: Setting, scope: Scope) -> SignalClass:
    _assume_inside(scope, setting.signal.transform.strip, setting.c)
    return signal_class(setting)


def _increases(scope: Scope, smoothness: SignalClass) -> _Outcome:
    ordinary = isinstance(smoothness, OrdinarySmooth)
    grows = not ordinary or scope.region.assume(scope.enter(smoothness.exponent))
    return _Outcome(grows, f"s is {smoothness}" if grows else "s is constant")


def _decreases(functional: Functional, scope: Scope, smoothness: SignalClass) -> _Outcome:
    region = scope.region
    weight, growth = (
        scope.enter(e.xreplace({t: x})) for e in (functional.weight_squared, smoothness.growth)
    )
    pieces = with_gaps(split([Piece(weight)], region))
    last = pieces[-1]._replace(expr=pieces[-1].expr / growth**2)
    outrun = functional.weight_order != sp.oo and not isinstance(smoothness, OrdinarySmooth)
    power = sp.oo if outrun or last.expr == 0 else order_at_upper(last, region).power
    if power != sp.oo and not region.assume(power):
        return _Outcome(False, f"w/s does not tend to 0 for {smoothness}")
    rises = f"For {smoothness} it tends to 0, as the rates need, but rises at t ="
    unproved = _Outcome(None, f"For {smoothness} it tends to 0; that it never rises is unproved")
    for left, right in pairwise(pieces):
        drop = (left.expr - right.expr).subs(x, left.upper)
        if not region.is_nonnegative(drop):
            if drop.is_negative and left.upper.is_number:
                return _Outcome(False, f"{rises} {float(left.upper):.3g}")
            return unproved
    slope = sp.expand_log(sp.log(growth), force=True).diff(x)
    for piece in pieces:
        if all(_never_negative(e, piece, region).proved for e in (-piece.expr.diff(x), slope)):
            continue  # w never rises and s never falls, which is quicker to show
        proved, witness = _never_negative(
            2 * piece.expr * slope - piece.expr.diff(x), piece, region
        )
        if witness is not None:
            return _Outcome(False, f"{rises} {float(witness.get(x, piece.lower)):.3g}")
        if not proved:
            return unproved
    return _Outcome(True, f"It does for {smoothness}")


def _never_negative(expr: sp.Expr, piece: Piece, region: Region) -> Finding:
    if sp.Tuple(expr, piece.lower, piece.upper).free_symbols - {x}:
        return Finding(region.is_nonnegative(expr))
    return is_positive(expr, {x: Range(piece.lower, piece.upper)}, strict=False)


ITEMS: dict[str, tuple[str, Callable[[Setting, Scope, Smoothness | None], _Outcome]]] = {
    "A1(i) signal": (
        "f ∈ L²(x^(2c-1))",
        lambda m, scope, _: _square_integrable(m, scope, m.signal),
    ),
    SQUARE_INTEGRABLE_ERROR: (
        "φ ∈ L²(x^(2c-1))",
        lambda m, scope, _: _square_integrable(m, scope, m.bounding),
    ),
    FINITE_THETA: ("θ < ∞", lambda m, scope, _: _finite_theta(m, scope)),
    NO_ZERO: ("M_c φ has no zero", lambda m, scope, _: _no_zero(m, scope)),
    FINITE_VARIANCE[0]: ("E X^(2c-2) < ∞", lambda m, scope, _: _moment(m, scope, 2, m.signal)),
    FINITE_VARIANCE[1]: ("E U^(2c-2) < ∞", lambda m, scope, _: _moment(m, scope, 2, m.error)),
    BOUNDED_ERROR: ("φ·x^(2c-1) is bounded", lambda m, scope, _: _bounded(m, scope)),
    "A2(i)": ("s increases to ∞", lambda m, scope, s: _increases(scope, s or _own_class(m, scope))),
    "A2(ii)": (
        "w/s decreases to 0",
        lambda m, scope, s: _decreases(m.functional, scope, s or _own_class(m, scope)),
    ),
    "Theorem 4.1": (
        "E Y^(4(c-1)) < ∞",
        lambda m, scope, _: _moment(m, scope, 4, m.signal, m.error),
    ),
    "Theorem 4.7": (
        "E Y^(8(c-1)) < ∞",
        lambda m, scope, _: _moment(m, scope, 8, m.signal, m.error),
    ),
}
"""For each name in the preprint, what it asks and how that is examined."""
