"""Balls that hold a model's quantities at one cut-off, however large."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

import flint
import numpy as np
import sympy as sp

from mellinsym.abc import k
from mellinsym.errors import AccuracyError
from mellinsym.functionals import DensityNorm
from mellinsym.numerics import as_ball, compile_balls
from mellinsym.symbolic import cached
from mellinsym.theory import formulas
from mellinsym.theory.quantities.integrands import Setting
from mellinsym.theory.risk.evaluation import QUANTITIES
from mellinsym.theory.risk.variance import RISK_DIGITS
from mellinsym.transforms import half_width

Ball = Any
"""A ``flint.arb``."""

DIGITS = 20

_BITS = 127
_RISK_MARGIN = 3  # digits: the exact risk in float64 is trusted a thousand times less than it earns
_MAX_BITS = 2**14
_MORE_BITS = (4, 16)  # multiples of the precision, for a closed form that cancels
_WINDOW = 1.3  # times the kernel's effective width; near the best for powers and exponentials


def precision_for(*numbers: Ball) -> AbstractContextManager[Any]:
    """A precision at which even the exponential of the cube of these numbers keeps its digits."""
    return flint.ctx.workprec(_bits(*numbers))


def _bits(*numbers: Ball) -> int:
    """A power of two, so that the constants of a formula are found at few precisions."""
    extra = sum(3 * abs(int(float(number.log()) / np.log(2))) for number in numbers)
    return 1 << (_BITS + extra).bit_length()


@cached
def closed_form(setting: Setting, symbol: sp.Symbol) -> sp.Expr | None:
    """A quantity as an exact and finite expression in ``abc.k``, if it has one."""
    try:
        found = QUANTITIES[symbol].closed(setting, k)
    except ValueError:
        return None
    inexact = found.has(sp.Integral, sp.Float, sp.Piecewise, sp.oo, sp.nan, formulas.c_phi)
    return None if inexact else found


def from_expression(expr: sp.Expr | None, cutoff: sp.Expr, digits: int) -> Ball | None:
    """`expr` at k = `cutoff`, unless it cancels too deeply to give `digits` digits."""
    if expr is None:
        return None
    least = _bits(as_ball(cutoff))
    for bits in sorted({_bits(), least, *(min(least * more, _MAX_BITS) for more in _MORE_BITS)}):
        with flint.ctx.workprec(bits):
            value = compile_balls(expr, k)(flint.acb(as_ball(cutoff))).real
            if value.is_finite() and value.rel_accuracy_bits() > 4 * digits:
                return value
    return None


def enclosure(setting: Setting, symbol: sp.Symbol, cutoff: sp.Expr, digits: int = DIGITS) -> Ball:
    """One quantity to `digits` digits, from its closed form or else by quadrature."""
    if (value := from_expression(closed_form(setting, symbol), cutoff, digits)) is not None:
        return value
    return _with_error(QUANTITIES[symbol].numeric(setting, cutoff, digits + 1), digits)


def fast_component(setting: Setting, symbol: sp.Symbol, cutoff: sp.Expr) -> Ball:
    """ζ₁ or ζ₂ by the route of `Model.risk`, with a radius far beyond its error."""
    value = QUANTITIES[symbol].numeric(setting, cutoff, RISK_DIGITS)
    return _with_error(value, RISK_DIGITS - _RISK_MARGIN)


def _with_error(value: Any, digits: int) -> Ball:
    if value == np.inf:
        return flint.arb.pos_inf()
    return flint.arb(value) * flint.arb(1, flint.arb(10) ** -digits)


def far_linear(
    setting: Setting, anchor: sp.Expr, quantity: Callable[[sp.Symbol], Ball], degenerate: Ball
) -> Ball:
    """ζ₁ at a cut-off beyond `anchor`, given ζ₂ and any other `quantity` there.

    √ζ₁ is a standard deviation, so it moves by at most that of the band between the two cut-offs.
    The band's variance is at most √ζ₂ times its share of θ, and C_φ·v times its share of Λ.
    """

    def band(symbol: sp.Symbol) -> Ball:
        return quantity(symbol) - enclosure(setting, symbol, anchor, RISK_DIGITS)

    bounds = [_root(degenerate.upper()) * band(formulas.truncated)]
    with suppress(AccuracyError):
        bounds.append(quantity(formulas.c_phi) * quantity(formulas.v) * band(formulas.lambda_))
    start, move = _root(fast_component(setting, formulas.zeta1, anchor)), _root(_least(bounds))
    return _between((start - move).lower().max(0) ** 2, (start + move).upper() ** 2)


def far_degenerate(setting: Setting, anchor: sp.Expr, cutoff: sp.Expr) -> Ball:
    """ζ₂ at a cut-off beyond `anchor`, between bounds that need only single integrals.

    In the notation of `variance`, (√D - θ_k)² ≤ ζ₂ ≤ D. From above, D ≤ G(0)²·(∫ a)², and
    D ≤ Δ·∫ |G|² by Young's inequality. From below, |G(d)|² ≥ G(0)²·(1 - |d|/δ), and under that
    triangle a window of length L and mass M on each side of 0 gives D ≥ 2·G(0)²·δ·M²/(L + δ).
    """
    symbols = formulas.moment, formulas.kernel_mass, formulas.delta, formulas.truncated
    peak, mass, delta, truncated = (enclosure(setting, symbol, cutoff) for symbol in symbols)
    window = _exactly((_WINDOW * mass**2 / (2 * delta)).mid())
    inside = enclosure(setting, symbols[1], cutoff - window) if window < cutoff else 0
    base = _coherence(setting)
    least = peak**2 * base * (mass - inside) ** 2 / (2 * (as_ball(min(window, cutoff)) + base))
    bounds = [(peak * mass) ** 2]
    with suppress(ValueError):
        norm = DensityNorm(4 * setting.functional.c - 3)
        observed = Setting(setting.signal * setting.error, setting.error, norm)
        bounds.append(delta * enclosure(observed, formulas.theta, cutoff))
    lower = (_root(least) - truncated).lower().max(0) ** 2
    return _between(
        lower.max(fast_component(setting, formulas.zeta2, anchor).lower()), _least(bounds)
    )


def _coherence(setting: Setting) -> float:
    """δ = 1/(2πσ), for a bound σ² on the variance of log Y when Y is weighted by Y^(2c-2).

    The bound is from cosh(h·u) ≥ 1 + (h·u)²/2, for the difference u of two such logarithms.
    """
    log, line = setting.log_observed, float(2 * setting.c - 1)
    strip = setting.signal.transform.strip.intersect(setting.error.transform.strip)
    step = min(half_width(log, line), *(abs(float(edge) - line) / 4 for edge in strip))
    before, middle, after = log(line + step * np.array([-1, 0, 1])).real
    return float(step / (2 * np.pi * np.sqrt(np.expm1(before + after - 2 * middle))))


def _exactly(point: Ball) -> sp.Rational:
    mantissa, exponent = map(int, point.man_exp())
    return mantissa * sp.S(2) ** exponent


def _root(ball: Ball) -> Ball:
    return ball.nonnegative_part().sqrt()


def _least(bounds: list[Ball]) -> Ball:
    return min(bound.upper() for bound in bounds if bound.is_finite())


def _between(lower: Ball, upper: Ball) -> Ball:
    return lower.lower().union(upper.upper())
