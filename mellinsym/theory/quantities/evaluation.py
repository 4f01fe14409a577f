"""The symbols of ``formulas`` filled in for one model: in closed form, or as numbers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.numerics import exclusive, exported, from_mpmath, to_mpmath, working_precision
from mellinsym.symbolic import number
from mellinsym.theory import formulas
from mellinsym.theory.quantities import integrals
from mellinsym.theory.quantities.closed.quantities import (
    closed_bias,
    closed_delta_sup,
    closed_error_constant,
    closed_integral,
    substituted,
)
from mellinsym.theory.quantities.constants import observation_moment, precise_error_constant
from mellinsym.theory.quantities.integrands import DELTA, LAMBDA, THETA, Integrand, Setting

_DIGITS = 30


class Quantity(NamedTuple):
    """How a symbol's value at a cut-off is found: as an expression, and to some digits."""

    closed: Callable[[Setting, sp.Expr], sp.Expr]
    numeric: Callable[[Setting, sp.Expr, int], Any]
    needs_cutoff: bool = True


def _integral(integrand: Integrand) -> Quantity:
    return Quantity(
        lambda setting, cutoff: closed_integral(setting, integrand, cutoff),
        lambda setting, cutoff, dps: integrals.integral(setting, integrand, cutoff, dps),
    )


def _error_constant(setting: Setting, _: sp.Expr) -> sp.Expr:
    """Without a closed form, C_φ is a 30-digit number, or its own symbol beside parameters."""
    if (closed := closed_error_constant(setting)) is not None:
        return closed
    if setting.bounding.free_symbols or setting.c.free_symbols:
        return formulas.c_phi
    value = precise_error_constant(setting.bounding, setting.c, _DIGITS)
    return sp.S.One if value == 1 else from_mpmath(value, _DIGITS)


QUANTITIES = {
    formulas.truncated: _integral(THETA),
    formulas.delta: _integral(DELTA),
    formulas.lambda_: _integral(LAMBDA),
    formulas.delta_sup: Quantity(closed_delta_sup, integrals.delta_sup),
    formulas.bias: Quantity(closed_bias, integrals.bias),
    formulas.c_phi: Quantity(
        _error_constant,
        lambda setting, _, dps: precise_error_constant(setting.bounding, setting.c, dps),
        needs_cutoff=False,
    ),
    formulas.v: Quantity(
        lambda setting, _: observation_moment(setting),
        lambda setting, _, dps: number(observation_moment(setting), digits=dps + 5),
        needs_cutoff=False,
    ),
}


@exclusive
def evaluate(
    setting: Setting,
    formula: sp.Expr,
    size: sp.Expr,
    cutoff: sp.Expr,
    dps: int,
    exact: bool,
    quantities: Mapping[sp.Symbol, Quantity] = QUANTITIES,
) -> Any:
    """`formula` as an mpmath number, or as an expression if `exact` or if symbols remain."""
    needed = {s: quantity for s, quantity in quantities.items() if s in formula.free_symbols}
    used = formula.free_symbols | {k for quantity in needed.values() if quantity.needs_cutoff}
    given = {symbol: value for symbol, value in ((n, size), (k, cutoff)) if symbol in used}
    remaining = (used - set(needed) - set(given)) | sp.Tuple(*given.values()).free_symbols
    if exact or remaining or setting.free_symbols:
        setting.require_distinct(*given.values())
        closed = {symbol: quantity.closed(setting, cutoff) for symbol, quantity in needed.items()}
        return substituted(formula, given | closed)
    with working_precision(dps + integrals.GUARD) as mp:
        values = {
            s.name: quantity.numeric(setting, cutoff, dps + 1) for s, quantity in needed.items()
        }
        values |= {symbol.name: to_mpmath(value, mp) for symbol, value in given.items()}
        return exported(formulas.evaluate(formula, mp, **values))
