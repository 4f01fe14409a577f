"""The frequency side: ∫ |M(c + 2πit)|² w²(t) dt, from the transform alone."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import t, z
from mellinsym.errors import AccuracyError
from mellinsym.functionals.sides import Side, divergent
from mellinsym.precision import Context, to_mpmath
from mellinsym.transforms import MellinPair
from mellinsym.transforms.compile import compile_mpmath
from mellinsym.transforms.contour import line_integral
from mellinsym.transforms.growth import singularities
from mellinsym.transforms.panels import Array, GaussRule, Panel, elementwise, precise_rule, refine
from mellinsym.transforms.region import Region

Spectrum = Callable[[Array], Array]

_MAX_FREQUENCY = 2.0**24
_WINDOWS = 13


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
        closed = line_integral(pair.expr * pair.expr.xreplace({z: 2 * c - z}) * weight, c, region)

    def quadrature(mp: Context, digits: int) -> Any:
        return spectral_tail(pair, c, weight_squared, power, 0, mp, digits)

    return Side(closed, quadrature)


def spectrum(pair: MellinPair, c: sp.Expr, weight_squared: sp.Expr, mp: Context) -> Spectrum:
    """t ↦ 2·|M(c + 2πit)|² w²(t) in `mp`. The factor 2 stands for the negative t."""
    weight, line = compile_mpmath(weight_squared, (t,), mp), to_mpmath(c, mp)
    return elementwise(
        lambda at: 2 * abs(pair.precise(line + 2j * mp.pi * at, mp)) ** 2 * weight(at)
    )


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
    extra = 0 if power is None else 4 + digits // 5  # extrapolation magnifies the error
    with mp.workdps(mp.dps + extra):
        function, rule = spectrum(pair, c, weight_squared, mp), precise_rule(mp, digits + extra)
        tolerance = mp.mpf(10) ** -digits
        tail = None if power is None else _SlowTail(pair, power, mp, digits + extra)
        lower, width, total = mp.mpf(start), mp.mpf(0.25), mp.zero
        while lower < _MAX_FREQUENCY:
            panels = refine(function, [lower, lower + width], rule, 400, total)
            total += mp.fsum(panel.integral for panel in panels)
            # Widen slowly, so as not to run far past the point where a fast decay has ended.
            lower, width = lower + width, max(width, lower / 2)
            last = panels[-1].values
            if total and max(last[-len(last) // 4 :]) * lower < tolerance * total:
                return total
            if tail and lower >= tail.start:
                estimate, error = tail.beyond(lower, function, rule, total)
                if error < tolerance * (total + estimate):
                    return total + estimate
    raise AccuracyError("The integral over t did not converge.")


class _SlowTail:
    """The tail of an integrand that decays like a power and may oscillate.

    A smooth window removes the oscillation. What it cuts off is then a series in powers of the
    window's position, so a few positions extrapolate to infinity.
    """

    def __init__(self, pair: MellinPair, power: sp.Expr, mp: Context, digits: int):
        # The breakpoints only tell where to put the windows; convergence is checked regardless.
        orders = singularities(pair.pieces, Region()) if pair.pieces else {}
        orders = {point: order.power for point, order in orders.items() if order.power.is_finite}
        gaps = [float(sp.log(b / a)) for a, b in combinations(orders, 2)]
        self.mp, self.sharpness = mp, float(np.sqrt(digits * np.log(10)))
        self.width = self.sharpness / (np.pi * min(gaps)) if gaps else 0.0
        self.period = 1 / max(gaps) if gaps else np.inf
        self.start = max(12.0, 0.5 * self.sharpness * self.width)
        leading = min(orders.values(), default=0)
        families = {power - 1 + 2 * (order - leading) for order in orders.values()} or {power - 1}
        exponents = sorted({family + 2 * j for family in families for j in range(_WINDOWS)})
        self.exponents = [to_mpmath(exponent, mp) for exponent in exponents[: _WINDOWS - 1]]

    def beyond(
        self, lower: Any, function: Spectrum, rule: GaussRule, scale: Any
    ) -> tuple[Any, Any]:
        """The integral from `lower` to infinity, and an estimate of its error."""
        mp, margin = self.mp, self.sharpness * self.width
        centres = [(lower + margin) * (1 + mp.mpf(j) / (_WINDOWS - 1)) for j in range(_WINDOWS)]
        upper = centres[-1] + margin
        count = int(
            (upper - lower) / min(len(rule.nodes) * self.period / 12, 4 * self.width or np.inf)
        )
        edges = mp.linspace(lower, upper, count + 2) if self.width else centres
        panels = refine(function, edges, rule, 600, scale)
        sums = [mp.fsum(self._windowed(panel, centre) for panel in panels) for centre in centres]
        full, reduced = (self._extrapolated(centres[j:], sums[j:]) for j in (0, 1))
        return full, abs(full - reduced)

    def _windowed(self, panel: Panel, centre: Any) -> Any:
        margin = self.sharpness * self.width
        if panel.upper <= centre - margin or panel.lower >= centre + margin:
            return panel.integral if panel.lower < centre else 0
        window = elementwise(self.mp.erfc)((panel.nodes - centre) / self.width) / 2
        return panel.weights @ (panel.values * window)

    def _extrapolated(self, centres: list[Any], sums: list[Any]) -> Any:
        exponents = self.exponents[: len(centres) - 1]
        rows = [[1, *((centre / centres[0]) ** -e for e in exponents)] for centre in centres]
        return self.mp.lu_solve(rows, sums)[0]
