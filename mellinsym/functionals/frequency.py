"""The frequency side: ∫ |M(c + 2πit)|² w²(t) dt, from the transform alone."""

from functools import partial
from itertools import combinations
from typing import Any

import sympy as sp

from mellinsym.abc import t, z
from mellinsym.errors import AccuracyError
from mellinsym.functionals.sides import Side, divergent
from mellinsym.functionals.slow_tail import slow_tail
from mellinsym.precision import Context
from mellinsym.transforms import MellinPair
from mellinsym.transforms.compile import compile_mpmath
from mellinsym.transforms.contour import line_integral
from mellinsym.transforms.growth import singularities
from mellinsym.transforms.panels import Array, elementwise, precise_rule, refine
from mellinsym.transforms.region import Region
from mellinsym.transforms.zeros import half_width

_MAX_FREQUENCY = 2.0**24


def integrand_decay(pair: MellinPair, c: sp.Expr, weight_order: sp.Expr) -> sp.Expr | None:
    """The p with |M|²·w² ≍ |t|**-p; None if it decays faster, or is not known."""
    envelope = pair.envelope(c)
    if envelope is None or envelope[:2] != (0, 0) or weight_order == -sp.oo:
        return None
    return sp.expand(2 * envelope.power - 2 * weight_order)


def spectral_integral(
    pair: MellinPair, c: sp.Expr, weight_squared: sp.Expr, weight_order: sp.Expr, region: Region
) -> Side:
    """θ of (2.3), for a line c inside the strip and a weight w that grows like t**weight_order."""
    power = integrand_decay(pair, c, weight_order)
    if power is not None and not region.assume(power - 1):
        return divergent(f"|M|²·w² behaves like |t|**{-power}, which is not integrable")
    closed = None
    if pair.closed_form and weight_squared.is_rational_function(t):
        weight = sp.factor(weight_squared.xreplace({t: (z - c) / (2 * sp.pi * sp.I)}))
        closed = region.attempt(
            partial(line_integral, pair.expr * pair.expr.xreplace({z: 2 * c - z}) * weight, c)
        )

    def quadrature(mp: Context, digits: int) -> Any:
        return spectral_tail(pair, c, weight_squared, power, 0, mp, digits)

    return Side(closed, quadrature)


def spectral_tail(
    pair: MellinPair,
    c: sp.Expr,
    weight_squared: sp.Expr,
    power: sp.Expr | None,
    start: Any,
    mp: Context,
    digits: int,
) -> Any:
    """The integral over |t| > start, where the integrand decays like t**-power or faster."""
    weight = elementwise(compile_mpmath(weight_squared, (t,), mp))

    def spectrum(frequencies: Array) -> Array:
        return 2 * pair.precise_moduli(c, list(frequencies), mp) ** 2 * weight(frequencies)

    if power is not None:
        return slow_tail(
            spectrum, start, half_width(pair.log, float(c)), *_asymptotics(pair, power), mp, digits
        )
    lower, width, total = mp.mpf(start), mp.mpf(0.25), mp.zero
    while lower < _MAX_FREQUENCY:
        panels = refine(spectrum, [lower, lower + width], precise_rule(mp, digits), 400, total)
        total += mp.fsum(panel.integral for panel in panels)
        # Widen slowly, so as not to run far past the point where the decay has ended.
        lower, width = lower + width, max(width, lower / 2)
        last = panels[-1].values
        if total and max(last[-len(last) // 4 :]) * lower < mp.mpf(10) ** -digits * total:
            return total
    raise AccuracyError("The integral over t did not converge.")


def _asymptotics(pair: MellinPair, power: sp.Expr) -> tuple[set[sp.Expr], list[float]]:
    """The powers of t with which the integrand decays, and the frequencies at which it turns.

    These only steer the quadrature, whose convergence is checked regardless.
    """
    pieces = pair.pieces or pair.inverse().pieces or ()
    orders = {b: o.power for b, o in singularities(pieces, Region()).items() if o.power.is_finite}
    leading = min(orders.values(), default=0)
    powers = {power + 2 * (order - leading) for order in orders.values()} or {power}
    return powers, [float(sp.log(b / a)) for a, b in combinations(orders, 2)]
