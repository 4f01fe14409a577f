"""The frequency side: ∫ |M(c + 2πit)|² w²(t) dt, from the transform alone."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import Any

import flint
import numpy as np
import sympy as sp
from flint import acb, arb

from mellinsym.abc import t, x, z
from mellinsym.display import Cell, Math, Step
from mellinsym.errors import AccuracyError
from mellinsym.functionals.conditions import assume_exact_order
from mellinsym.functionals.functional import Functional
from mellinsym.functionals.plancherel.slow_tail import Function, Term, slow_tail, steady_tail
from mellinsym.functionals.side import QUICK_DIGITS, Record, Side, divergent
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
    LocalOrder,
    Piece,
    Pieces,
    Region,
    Unexpandable,
    cached,
    cut_at_singularities,
    is_analytic,
    opened,
    order_at_lower,
    order_at_upper,
    oscillates,
    singularities,
)
from mellinsym.transforms import (
    MellinIntegral,
    MellinPair,
    half_width,
    line_integral,
    modulus_squared,
    terms_of,
    tidied,
)

_MAX_FREQUENCY = 2.0**24
_MAX_PANELS = 400
_INTEGRAND = Math(r"|\mathcal{M}[f]|^2 w^2", "|M[f]|² w²")
_TEST_HEIGHTS = (0.1, 1.3, 4.7)  # of Im z, where most of the integral lies
_SECOND_KIND = (sp.besselk, sp.bessely)
_LOCAL_DEPTH = 4  # Taylor terms, among which every kind of power and logarithm shows
_FIRST_WIDTH = 0.25  # about the scale on which a gamma function changes
_FEWEST_DIGITS = 6  # a smaller rule could not tell whether it has resolved a panel
_DIGIT_STEP = 6  # digits are given up in such steps as the integrand falls, so rules are reused


def integrand_decay(pair: MellinPair, c: sp.Expr, weight_order: sp.Expr) -> sp.Expr | None:
    """The p with |M|²·w² ≍ |t|**-p; None if it decays faster, or is not known."""
    envelope = pair.envelope(c)
    if envelope is None or envelope[:2] != (0, 0) or weight_order == -sp.oo:
        return None
    return sp.expand(2 * envelope.power - 2 * weight_order)


@cached
def weight_in_z(weight: sp.Expr, c: sp.Expr) -> sp.Expr:
    """A rational w², continued off the line z = c + 2πit."""
    return sp.factor(weight.xreplace({t: (z - c) / (2 * sp.pi * sp.I)}))


def _obstacle(pair: MellinPair, functional: Functional, region: Region) -> Side | None:
    """The side, if its integrand does not provably converge like a power or faster."""
    first, last = functional.weight_pieces[0], functional.weight_pieces[-1]
    if 0 in functional.weight_poles:
        order = order_at_lower(first, region)
        if not region.assume(order.power + 1):
            return _beyond_convergence(order, first.near_lower, (t, " = 0"), region)
    steep = functional.weight_order == sp.oo
    decay = integrand_decay(pair, functional.line, functional.weight_order)
    if not steep and (decay is None or region.assume(decay - 1)):
        return None
    if (envelope := pair.envelope(functional.line)) is None or sp.nan in envelope:
        return Side(reason=("it is not known whether ", _INTEGRAND, " is integrable"))
    gaussian, exponential, power = envelope
    spectrum = sp.exp(-2 * gaussian * x**2 - 2 * exponential * x) * x ** (-2 * power)
    # In y = 1/t, where dt brings the factor t².
    integrand = Piece(sp.powsimp(last.expr * spectrum * x**2), last.lower)
    if steep and order_at_upper(integrand, trial := region.copy()).power == -sp.oo:
        region.narrow_to(next(region.alternatives(trial), trial))  # convergence is of more use
    if region.assume((order := order_at_upper(integrand, region)).power + 1):
        return None
    logs = pair.log_power(functional.line)
    order = order._replace(logs=-sp.oo if logs.has(sp.nan) else order.logs + 2 * logs)
    return _beyond_convergence(order, integrand.near_upper, ("large ", t), region)


def _beyond_convergence(
    order: LocalOrder, function: sp.Expr, where: tuple[Cell, ...], region: Region
) -> Side:
    """For an integrand that is not below 1/y by a power, as y → 0."""
    if region.is_nonnegative(order.logs + 1) or region.assume(-1 - order.power):
        assume_exact_order(function, region)
        return divergent(_INTEGRAND, " is not integrable at ", *where)
    return Side(reason=("at ", *where, ", only logarithms can make ", _INTEGRAND, " integrable"))


def spectral_integral(pair: MellinPair, functional: Functional, region: Region) -> Side:
    """θ, for a functional whose line lies inside the strip."""
    c, weight, poles = functional.line, functional.weight_squared, functional.weight_poles
    if obstacle := _obstacle(pair, functional, region):
        return obstacle

    def statement() -> list[Step]:
        real = modulus_squared(pair.expr, c) * sp.factor_terms(weight, clear=True)
        why = (
            "the integrand is even, with ",
            Math(r"\mathcal{M}[f](z) = ", "M[f](z) = "),
            pair.expr,
        )
        weighted = (" and ", Math("w^2 = ", "w² = "), weight) if weight != 1 else ()
        return [Step(2 * sp.Integral(real, (t, 0, sp.oo)), (*why, *weighted))]

    def on_contour(integrand: sp.Expr) -> list[Step]:
        steps: list[Step] = []
        line_integral(integrand, c, region.copy(), steps)
        line = (Math("z = ", "z = "), c, Math(r"{} + 2\pi i t", " + 2πit"))
        contour = ("with ", *line, " the integrand is ", tidied(integrand), "; ")
        return [*statement(), replace(steps[0], because=(*contour, steps[0].because)), *steps[1:]]

    def solve(record: Record) -> sp.Expr | None:
        # The contour would pass a pole of the weight as if it were removable.
        if not pair.closed_form or not weight.is_rational_function(t) or poles:
            return None
        integrand = pair.expr * pair.expr.xreplace({z: 2 * c - z}) * weight_in_z(weight, c)
        if (value := region.attempt(partial(line_integral, integrand, c))) is not None:
            record.append(partial(on_contour, integrand))
        return value

    def quadrature(digits: int) -> arb:
        point = region.point(pair.free_symbols | functional.free_symbols)
        given, norm = (pair.subs(point), functional.subs(point)) if point else (pair, functional)
        with suppress(AccuracyError):
            if digits > QUICK_DIGITS and (quick := _as_integral(given, norm, digits)):
                return _beyond(given, norm, sp.S.Zero, digits, quick)
        return _beyond(given, norm, sp.S.Zero, digits, given.expr)

    return Side(solve, quadrature, statement=statement)


def _as_integral(pair: MellinPair, functional: Functional, digits: int) -> sp.Expr | None:
    """The defining integral in place of a closed form that is far dearer, if the two agree."""
    dear = any(node.has(z) for node in pair.expr.atoms(sp.hyper, sp.meijerg))
    if not (dear and pair.pieces and functional.weight_order.is_finite):
        return None
    if any(oscillates(piece.expr) for piece in pair.pieces):
        return None
    integral = MellinIntegral.of(cut_at_singularities(pair.pieces, Region(), poles=True), z)
    points = [acb(as_ball(functional.line), height).mid() for height in _TEST_HEIGHTS]
    closed, computed = (
        np.array(accurate_balls(form, z, points, flint.ctx.prec)) for form in (pair.expr, integral)
    )
    return integral if all(abs(closed - computed) < abs(closed[0]) / 10**digits) else None


@exclusive
def spectral_tail(
    pair: MellinPair, functional: Functional, start: sp.Expr, mp: Context, digits: int
) -> Any:
    """The integral over |t| > start."""
    with flint.ctx.workprec(mp.prec):
        return mp.mpf(_beyond(pair, functional, start, digits, pair.expr))


def _beyond(
    pair: MellinPair, functional: Functional, start: sp.Expr, digits: int, transform: sp.Expr
) -> arb:
    c = functional.line

    def spectrum(frequencies: Array, spare_bits: int = 0) -> Array:
        line, turn = as_ball(c), 2 * arb.pi()
        points = [acb(line, turn * at).mid() for at in frequencies]
        values = accurate_balls(transform, z, points, flint.ctx.prec - spare_bits)
        squares = np.array([abs(value.mid()) ** 2 for value in values])
        return 2 * squares * real_balls(functional.weight_squared, t, frequencies)

    edges = [as_ball(end).mid() for end in (start, *functional.weight_landmarks) if end >= start]
    total = sum((panel.integral for panel in refine(spectrum, edges, ball_rule(digits))), arb(0))
    lower, width = edges[-1], _FIRST_WIDTH
    if (power := integrand_decay(pair, c, functional.weight_order)) is not None:
        return total + _power_tail(spectrum, lower, pair, c, opened(power), digits)
    needed = digits
    while lower < _MAX_FREQUENCY * (1 + edges[-1]):
        # A transform by quadrature is made once for the whole line, so it has no digits to spare.
        function = partial(
            spectrum, spare_bits=0 if transform.has(MellinIntegral) else 3 * (digits - needed)
        )
        rule, settled = ball_rule(needed), total * arb(10) ** (needed - digits)
        panels = refine(function, [lower, lower + width], rule, _MAX_PANELS, settled)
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


def _power_tail(
    function: Function, start: arb, pair: MellinPair, c: sp.Expr, power: sp.Expr, digits: int
) -> arb:
    """The density's singularities give the powers of t, and the frequencies at which it turns.

    These only steer the quadrature, whose convergence is checked regardless.
    """
    gammas = [term.other for term in terms_of(pair.expr)] == [1]  # their ratio does not turn
    pieces = () if gammas else pair.pieces or pair.inverse().pieces or ()
    found = singularities(pieces, Region())
    orders = {point: opened(order.power) for point, order in found.items() if order.power.is_finite}
    least = min(orders.values(), default=0)
    local = _local_terms(pieces, *orders) if len(orders) == 1 else set()
    if any(logs or (p - least) % 1 for p, logs in local):
        terms = {(power + p + q - 2 * least, m + n) for (p, m), (q, n) in product(local, local)}
        return steady_tail(function, start, terms, digits)
    powers = {power + 2 * (order - least) for order in orders.values()} or {power}
    frequencies = [float(sp.log(b / a)) for a, b in combinations(orders, 2)]
    return slow_tail(function, start, half_width(pair.log, float(c)), powers, frequencies, digits)


def _local_terms(pieces: Pieces, point: sp.Expr) -> set[Term]:
    """The first powers of the distance from `point`, each with the power of its logarithm."""
    expand, terms = Expander(Region(), _LOCAL_DEPTH), set()
    for piece in cut_at_singularities(pieces, Region()):
        if point in piece[1:] and not is_analytic(piece.expr, point, Region()):
            with suppress(Unexpandable, sp.PolynomialError):
                side = piece.near_lower if point == piece.lower else piece.near_upper
                side = side.xreplace({b: _both_series(*b.args) for b in side.atoms(*_SECOND_KIND)})
                found = expand.algebraic(expand(side)).terms.items()
                terms |= {(opened(p), int(max(0, sp.degree(value, L)))) for p, value in found}
    return terms


def _both_series(order: sp.Expr, u: sp.Expr) -> sp.Expr:
    """The kinds of term in a Bessel function of the second kind, whose expansion shows only one."""
    return u ** -abs(order) + u ** abs(order) * (sp.log(u) if order.is_integer else 1)
