"""∫ |M(c + 2πit)|² w²(t) dt by quadrature, in Arb's numbers."""

from contextlib import suppress
from functools import partial
from itertools import combinations, product
from typing import Any

import flint
import numpy as np
import sympy as sp
from flint import acb, arb

from mellinsym.abc import t, z
from mellinsym.errors import AccuracyError
from mellinsym.functionals.functional import Functional
from mellinsym.functionals.plancherel.slow_tail import Function, Term, slow_tail, steady_tail
from mellinsym.functionals.side import QUICK_DIGITS
from mellinsym.numerics import (
    Array,
    Context,
    accurate_balls,
    as_ball,
    ball_rule,
    exclusive,
    real_balls,
    refine,
)
from mellinsym.symbolic import (
    Expander,
    L,
    Pieces,
    Region,
    Unexpandable,
    cut_at_singularities,
    is_analytic,
    opened,
    oscillates,
    singularities,
)
from mellinsym.transforms import Chart, MellinIntegral, MellinPair, half_width, survey, terms_of

_MAX_FREQUENCY = 2.0**24
_MAX_PANELS = 400
_FIRST_WIDTH = 0.25  # about the scale on which a gamma function changes
_FEWEST_DIGITS = 6  # a smaller rule could not tell whether it has resolved a panel
_DIGIT_STEP = 6  # digits are given up in such steps as the integrand falls, so rules are reused
_TEST_HEIGHTS = (0.1, 1.3, 4.7)  # of Im z, where most of the integral lies
_STEEPEST_WEIGHT = 3  # a higher power of t would magnify the errors of a transform by quadrature
_LOCAL_DEPTH = 4  # Taylor terms, among which every kind of power and logarithm shows


def integrand_decay(pair: MellinPair, c: sp.Expr, weight_order: sp.Expr) -> sp.Expr | None:
    """The p with |M|²·w² ≍ |t|**-p; None if it decays faster, or is not known."""
    envelope = pair.envelope(c)
    if envelope is None or envelope[:2] != (0, 0) or weight_order == -sp.oo:
        return None
    return sp.expand(2 * envelope.power - 2 * weight_order)


def whole_spectrum(pair: MellinPair, functional: Functional, digits: int) -> arb:
    """The integral over all t.

    A closed form in pFq or G costs a hundred times as much as the integral that it stands for, so
    that takes its place if the two agree.
    """
    transform, pieces = pair.expr, pair.pieces or ()
    dear = digits > QUICK_DIGITS and any(n.has(z) for n in transform.atoms(sp.hyper, sp.meijerg))
    tame = functional.weight_order <= _STEEPEST_WEIGHT and not any(
        oscillates(p.expr) for p in pieces
    )
    if dear and pieces and tame:
        with suppress(AccuracyError):
            forms = (
                transform,
                MellinIntegral.of(cut_at_singularities(pieces, Region(), poles=True), z),
            )
            points = [acb(as_ball(functional.line), height).mid() for height in _TEST_HEIGHTS]
            closed, computed = np.array(
                [accurate_balls(f, z, points, flint.ctx.prec) for f in forms]
            )
            transform = forms[all(abs(closed - computed) < abs(closed[0]) / 10**digits)]
    return _beyond(pair, transform, functional, sp.S.Zero, digits)


@exclusive
def spectral_tail(
    pair: MellinPair, functional: Functional, start: sp.Expr, mp: Context, digits: int
) -> Any:
    """The integral over |t| > start."""
    with flint.ctx.workprec(mp.prec):
        return mp.mpf(_beyond(pair, pair.expr, functional, start, digits))


def _beyond(
    pair: MellinPair, transform: sp.Expr, functional: Functional, start: sp.Expr, digits: int
) -> arb:
    c = functional.line

    def spectrum(frequencies: Array, spare_digits: int = 0) -> Array:
        line, turn = as_ball(c), 2 * arb.pi()
        points = [acb(line, turn * at).mid() for at in frequencies]
        # A transform by quadrature is made once for the whole line, so fewer bits save nothing.
        bits = flint.ctx.prec - (0 if transform.has(MellinIntegral) else 3 * spare_digits)
        squares = [abs(value.mid()) ** 2 for value in accurate_balls(transform, z, points, bits)]
        return 2 * real_balls(functional.weight_squared, t, frequencies) * squares

    edges = [as_ball(end).mid() for end in (start, *functional.weight_landmarks) if end >= start]
    total = sum((panel.integral for panel in refine(spectrum, edges, ball_rule(digits))), arb(0))
    if (found := _power_law(pair, functional, digits)) is None:
        return _with_fast_tail(spectrum, edges[-1], total, digits)
    terms, frequencies = found
    if len(terms) > 1 and not frequencies:
        return total + steady_tail(
            spectrum, edges[-1], terms, float(functional.weight_order), digits
        )
    scale = half_width(pair.log, float(c))
    return total + slow_tail(spectrum, edges[-1], scale, terms, frequencies, digits)


def _with_fast_tail(function: Function, start: arb, total: arb, digits: int) -> arb:
    lower, width, needed = start, _FIRST_WIDTH, digits
    while lower < _MAX_FREQUENCY * (1 + start):
        rule, settled = ball_rule(needed), total * arb(10) ** (needed - digits)
        rough = partial(function, spare_digits=digits - needed)
        panels = refine(rough, [lower, lower + width], rule, _MAX_PANELS, settled)
        if (part := sum(panel.integral for panel in panels)) > settled and needed < digits:
            needed = digits  # it has risen again
            continue
        total += part
        # Widen slowly, so as not to run far past the point where the decay has ended.
        lower, width = lower + width, max(width, float(lower) / 2)
        last = panels[-1].values
        if (rest := max(last[-len(last) // 4 :]) * lower) <= arb(10) ** -digits * total:
            return total
        spare = min(float((total / rest).log_base(10)), digits - _FEWEST_DIGITS)
        needed = digits - _DIGIT_STEP * int(max(0, spare) / _DIGIT_STEP)
    raise AccuracyError("The integral over t did not converge.")


def _power_law(
    pair: MellinPair, functional: Functional, digits: int
) -> tuple[set[Term], list[float]] | None:
    """The terms with which the integrand decays, and the frequencies at which it turns.

    They come from the density's singularities, and only steer the quadrature, whose convergence
    is checked regardless.
    """
    c, weight_order, local = functional.line, opened(functional.weight_order), set()
    if (power := integrand_decay(pair, c, weight_order)) is not None:
        if [term.other for term in terms_of(pair.expr)] == [1]:  # a ratio of gammas does not turn
            return {(opened(power), 0)}, []
        pieces = pair.pieces or pair.inverse().pieces or ()
        found = singularities(pieces, Region()).items()
        orders = {point: opened(order.power) for point, order in found if order.power.is_finite}
        excess = opened(power) - 2 * min(orders.values(), default=0)
        local = _local_terms(pieces, *orders, *orders.values()) if len(orders) == 1 else set()
    elif weight_order.is_finite and (orders := _unsolved_kinks(pair.pieces or (), c, digits)):
        excess = 2 - 2 * weight_order
    else:
        return None
    terms = {(excess + 2 * order, 0) for order in orders.values() or [0]}
    if len(local) > 1:  # only in the square of a single series do the odd powers of 1/t cancel
        pairs = product(local, local, (0, 1))
        terms = {(excess + p + q + odd, m + n) for (p, m), (q, n), odd in pairs}
    return terms, [abs(float(sp.log(b / a))) for a, b in combinations(orders, 2)]


def _unsolved_kinks(pieces: Pieces, c: sp.Expr, digits: int) -> dict[sp.Expr, sp.Expr]:
    """Kinks that only numbers locate, with the order 1; then also the ends, taken for jumps."""
    orders: dict[sp.Expr, sp.Expr] = {}
    for chart in (Chart(piece) for piece in pieces if piece.kinks):
        edges = survey(chart, float(c) - 1, digits)[0]
        logs = chart.log_position(chart.kinks(edges[0], edges[-1]))
        orders |= {sp.exp(log): sp.S.One for log in logs}
    ends = {end for piece in pieces for end in piece[1:]} - {0, sp.oo}
    return orders and orders | dict.fromkeys(ends, sp.S.Zero)


def _local_terms(pieces: Pieces, point: sp.Expr, order: sp.Expr) -> set[Term]:
    """The term that leads each series in the distance from `point`, from the power `order` on."""
    expand, terms = Expander(Region(), _LOCAL_DEPTH), {(order, 0)}
    for piece in cut_at_singularities(pieces, Region()):
        if point in piece[1:] and not is_analytic(piece.expr, point, Region()):
            side = piece.near_lower if point == piece.lower else piece.near_upper
            side = side.replace(sp.besselk, _both_series).replace(sp.bessely, _both_series)
            with suppress(Unexpandable, sp.PolynomialError):
                for power, value in expand.algebraic(expand(side)).terms.items():
                    terms |= {(opened(power), n) for n in range(max(0, sp.degree(value, L)) + 1)}
    falling = sorted((term for term in terms if term[0] >= order), reverse=True)
    return set({(power % 1, logs): (power, logs) for power, logs in falling}.values())


def _both_series(order: sp.Expr, u: sp.Expr) -> sp.Expr:
    """The kinds of term in a Bessel function of the second kind, whose expansion shows only one."""
    return u ** -abs(order) + u ** abs(order) * (sp.log(u) if order.is_integer else 1)
