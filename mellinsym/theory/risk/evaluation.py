"""The symbols of ``formulas`` filled in for one model: in closed form, or as numbers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flint
import mpmath
import numpy as np
import sympy as sp

from mellinsym.abc import k, n
from mellinsym.errors import AccuracyError
from mellinsym.numerics import (
    compile_balls,
    exclusive,
    exported,
    from_mpmath,
    to_mpmath,
    working_precision,
)
from mellinsym.symbolic import number
from mellinsym.theory import formulas
from mellinsym.theory.quantities import integrals
from mellinsym.theory.quantities.closed.quantities import (
    Max,
    closed_bias,
    closed_delta_sup,
    closed_error_constant,
    closed_integral,
)
from mellinsym.theory.quantities.constants import precise_error_constant
from mellinsym.theory.quantities.integrands import (
    INTEGRANDS,
    KERNEL,
    Integrand,
    Setting,
    variance_integral,
)
from mellinsym.theory.risk.precise_variance import components
from mellinsym.theory.risk.variance import RISK_DIGITS

COMPONENTS = (formulas.zeta1, formulas.zeta2)

DIGITS, CONSTANT_DIGITS = 15, 30
_MORE_DIGITS = (0, 10, 40, 160)  # for a formula that cancels; beyond these it counts as 0


class Quantity(NamedTuple):
    """How a symbol's value at a cut-off is found: as an expression, and to some digits."""

    closed: Callable[[Setting, sp.Expr], sp.Expr]
    numeric: Callable[[Setting, sp.Expr, int], Any]
    needs_cutoff: bool = True


@exclusive
def evaluate(
    setting: Setting,
    formula: sp.Expr,
    size: sp.Expr = n,
    cutoff: sp.Expr = k,
    dps: int | None = None,
    exact: bool = False,
) -> Any:
    """`formula` as an mpmath number, or as an expression if `exact` or if symbols remain.

    Without `dps`, it has the digits that come quickly.
    """
    formula = formula.xreplace(formulas.DEFINITIONS)
    needed = {s: quantity for s, quantity in QUANTITIES.items() if s in formula.free_symbols}
    used = symbols_behind(formula)
    given = {symbol: value for symbol, value in ((n, size), (k, cutoff)) if symbol in used}
    remaining = (used - set(needed) - set(given)) | sp.Tuple(*given.values()).free_symbols
    if exact or remaining or setting.free_symbols:
        setting.require_distinct(*given.values())
        closed = {symbol: quantity.closed(setting, cutoff) for symbol, quantity in needed.items()}
        return formula.replace(sp.Max, Max).xreplace(given | closed)
    dps, before = dps or (RISK_DIGITS if formula.has(*COMPONENTS) else DIGITS), None
    for extra in _MORE_DIGITS:
        digits = dps + extra + 1
        with working_precision(digits + integrals.GUARD) as mp, flint.ctx.workprec(mp.prec):
            values = {
                s: quantity.numeric(setting, cutoff, digits) for s, quantity in needed.items()
            }
            values |= {symbol: to_mpmath(value, mp) for symbol, value in given.items()}
            value = exported(formulas.evaluate(formula, mp, **{s.name: values[s] for s in values}))
            if formula.is_Atom or not mp.isfinite(value):
                return value
            errors = dict.fromkeys(given, mp.eps) | dict.fromkeys(needed, mp.mpf(10) ** -digits)
            balls = (flint.acb(values[s]) * flint.arb(1, errors[s]) for s in values)
            ball = compile_balls(formula, *values)(*balls)
        if ball.is_finite():
            if ball.rel_accuracy_bits() > (dps - 1) * np.log2(10):
                return value
        elif before is not None and mpmath.almosteq(value, before, mpmath.mpf(10) ** -dps, 0):
            return value  # Arb lacks a function, or a quantity is infinite
        before = value
    if ball.is_finite() and ball.contains(0):
        return mpmath.mpf(0)
    raise AccuracyError(f"{formula} loses more than {extra} digits here. Try exact=True.")


def symbols_behind(formula: sp.Basic) -> set[sp.Symbol]:
    """Those of `formula`, with k if a quantity depends on it."""
    own = formula.free_symbols
    return own | {k for symbol in own & set(QUANTITIES) if QUANTITIES[symbol].needs_cutoff}


def _integral(integrand: Integrand) -> Quantity:
    return Quantity(
        lambda setting, cutoff: closed_integral(setting, integrand, cutoff),
        lambda setting, cutoff, dps: integrals.integral(setting, integrand, cutoff, dps),
    )


def _constant(value: Callable[[Setting, int], sp.Expr]) -> Quantity:
    """From a `value` that is exact, or has the digits that it is asked for."""
    return Quantity(
        lambda setting, _: value(setting, CONSTANT_DIGITS),
        lambda setting, _, dps: number(value(setting, max(dps, CONSTANT_DIGITS)), digits=dps + 5),
        needs_cutoff=False,
    )


def _component(index: int) -> Quantity:
    def double_integral(setting: Setting, cutoff: sp.Expr) -> sp.Expr:
        if not setting.has_variance:
            return sp.oo
        kernel = setting.expr(KERNEL)
        return variance_integral(index + 1, setting.observed, kernel, setting.c, cutoff)

    return Quantity(double_integral, lambda *arguments: components(*arguments)[index])


def _error_constant(setting: Setting, _: sp.Expr) -> sp.Expr:
    """Without a closed form, C_φ is a decimal, or its own symbol beside parameters."""
    if (closed := closed_error_constant(setting)) is not None:
        return closed
    if setting.bounding.free_symbols or setting.c.free_symbols:
        return formulas.c_phi
    value = precise_error_constant(setting.bounding, setting.c, CONSTANT_DIGITS)
    return sp.S.One if value == 1 else from_mpmath(value, CONSTANT_DIGITS)


QUANTITIES = {
    **{symbol: _integral(integrand) for symbol, integrand in INTEGRANDS.items()},
    formulas.delta_sup: Quantity(closed_delta_sup, integrals.delta_sup),
    formulas.bias: Quantity(closed_bias, integrals.bias),
    formulas.c_phi: Quantity(
        _error_constant,
        lambda setting, _, dps: precise_error_constant(setting.bounding, setting.c, dps),
        needs_cutoff=False,
    ),
    formulas.v: _constant(lambda setting, _: sp.Max(1, setting.moment)),
    formulas.theta: _constant(integrals.theta),
    formulas.moment: _constant(lambda setting, _: setting.moment),
    formulas.zeta1: _component(0),
    formulas.zeta2: _component(1),
}
