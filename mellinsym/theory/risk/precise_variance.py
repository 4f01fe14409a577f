"""ζ₁ and ζ₂ at one cut-off to any number of digits, by a route that shares nothing with `variance`.

The midpoint rule, corrected at 0 and at ±k to a high order, keeps the lags t - u on one equal
grid. Each double integral is then a single product of two polynomials, which Arb does quickly.
The step is halved until the result stands.
"""

from functools import lru_cache
from typing import Any

import flint
import numpy as np
import sympy as sp

from mellinsym.errors import AccuracyError
from mellinsym.numerics import (
    Array,
    as_ball,
    exported,
    working_precision,
)
from mellinsym.symbolic import cached
from mellinsym.theory.quantities.integrands import KERNEL, Setting, balls_along, finest_scale
from mellinsym.theory.quantities.running_integrals import from_logs
from mellinsym.theory.risk.variance import RISK_DIGITS, log_forms

_MAX_STEPS = 2**14  # in (0, k); these take a few seconds
_MAX_SLOW_STEPS = 2**9  # where each value of a transform is itself a quadrature
_STEPS_PER_SCALE = 4
_LOG_CANCELLATION = 7  # if ζ is further below the form it is taken from, float64 is not enough
_MAX_EXTRA_DIGITS = 2000  # lost to cancellation, which grows as k falls to 0


@cached
def components(setting: Setting, cutoff: sp.Expr, dps: int) -> tuple[Any, Any]:
    """ζ₁ and ζ₂: from `variance` if that has the digits, and otherwise by this route."""
    if not setting.has_variance or setting.first_zero(float(cutoff)) <= float(cutoff):
        return exported(np.inf), exported(np.inf)
    if dps <= RISK_DIGITS + 1:
        forms = log_forms(setting, np.array([float(cutoff)]))
        first, second = logs = np.ravel(forms.components())
        if (np.ravel(forms[1:]) - logs < _LOG_CANCELLATION).all():
            return from_logs(first), from_logs(second)
    functional, order, extra = setting.functional, dps + 10, 0
    if any(point < cutoff for point in functional.weight_breaks) or 0 in functional.weight_poles:
        raise _out_of_reach(cutoff, "the weight is not smooth")
    scale = finest_scale([setting.observed], 2 * setting.c - 1)
    steps, before = int(max(order, min(_STEPS_PER_SCALE * cutoff / scale, _MAX_STEPS))), None
    while (1 if before else 2) * steps <= (_MAX_STEPS if setting.closed_form else _MAX_SLOW_STEPS):
        # The corrections alternate in sign, and grow as 2**order in each of the two integrals.
        with working_precision(dps + order + extra) as mp, flint.ctx.workprec(mp.prec):
            found = _on_grid(setting, cutoff, steps, order)
            tolerance = flint.arb(10) ** -dps
            if not all(zeta.rad() < tolerance * abs(zeta) / 10 for zeta in found):
                if (extra := 2 * extra + dps) > _MAX_EXTRA_DIGITS:
                    break
            elif before and all(abs(np.divide(before, found) - 1) < tolerance):
                return exported(mp.mpf(found[0])), exported(mp.mpf(found[1]))
            else:
                steps, before = 2 * steps, found
    raise _out_of_reach(cutoff, "it would take too fine a grid")


def _out_of_reach(cutoff: sp.Expr, cause: str) -> AccuracyError:
    return AccuracyError(
        f"The exact risk at k = {sp.N(cutoff, 6)} cannot be had to so many digits: {cause}. "
        f"Ask for dps={RISK_DIGITS}."
    )


def _on_grid(setting: Setting, cutoff: sp.Expr, steps: int, order: int) -> list[Any]:
    step, blur = as_ball(cutoff).mid() / steps, flint.arb(1, flint.arb(2) ** (4 - flint.ctx.prec))
    nodes, lags = [step * (j + 0.5) for j in range(steps)], [step * j for j in range(2 * steps)]
    weights = np.full(steps, step * blur)
    weights[:order] += _end_corrections(order) * step
    weights[: -order - 1 : -1] += _end_corrections(order) * step
    a = weights * setting.precise(KERNEL, nodes)
    m = [value * blur for value in balls_along(setting.observed, setting.c, nodes)]
    lagged = [value * blur for value in balls_along(setting.observed, 2 * setting.c - 1, lags)]
    square = (2 * sum(a * [abs(value) ** 2 for value in m])) ** 2
    linear = _form(list(a * [value.conjugate() for value in m]), lagged)
    degenerate = _form(list(map(flint.acb, a)), [abs(value) ** 2 for value in lagged])
    return [linear - square, degenerate - 2 * linear + square]


def _form(half: list[Any], kernel: list[Any]) -> Any:
    """Σ p_i·p̄_j·H(i - j) for Hermitian p and H, from their values on the positive side."""
    # Read backwards, p̄ is p itself.
    whole = flint.acb_poly([value.conjugate() for value in half[::-1]] + half)
    correlations = (whole * whole).coeffs()[len(kernel) - 1 :]
    terms = [(a * b).real for a, b in zip(correlations, kernel, strict=True)]
    return 2 * sum(terms) - terms[0]


@lru_cache(maxsize=8)
def _end_corrections(order: int) -> Array:
    """What the first weights gain, so that the Euler–Maclaurin terms up to `order` vanish."""
    half, powers = flint.fmpq(1, 2), range(order)
    matrix = flint.fmpq_mat([[(index + half) ** power for index in powers] for power in powers])
    terms = [[flint.fmpq_poly.bernoulli_poly(power + 1)(half) / (power + 1)] for power in powers]
    return np.array(matrix.solve(flint.fmpq_mat(terms)).entries())
