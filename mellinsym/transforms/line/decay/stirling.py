"""The terms of a closed form far up a line, by Stirling's formula and its relatives."""

from functools import reduce

import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import EVERYWHERE, raised, substituted
from mellinsym.transforms.line.decay.branches import Branch, Unknown
from mellinsym.transforms.line.decay.singularities import terms_of_function
from mellinsym.transforms.line.decay.terms import (
    CONSTANT,
    LINEAR,
    LINEAR_LOG,
    LOG,
    SQUARE,
    Growth,
    Monomial,
    Wave,
    dominant,
    multiplied,
)
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral
from mellinsym.transforms.summands import Summand, collected, linear, summands


def terms_of_formula(expr: sp.Expr, c: sp.Expr, on: Branch) -> list[Wave]:
    """The terms of `expr` at z = c + 2πit, as t → oo."""
    if expr.has(sp.nan, sp.zoo):
        raise AssumptionError("The formula has no value for these parameters.")
    return [term for part in collected(summands(expr)) for term in _of_summand(part, c, on)]


def _of_summand(part: Summand, c: sp.Expr, on: Branch) -> list[Wave]:
    if on.is_zero(part.coefficient):
        return []
    line = 2 * sp.pi * sp.I
    exponent = [(SQUARE, part.gaussian * line**2), (LINEAR, 2 * part.gaussian * c * line)]
    exponent += [(LINEAR, line * sp.log(part.base)), (CONSTANT, part.gaussian * c**2)]
    term = Wave.of(part.coefficient * part.base**c, exponent)
    for argument, count in part.gammas.items():
        term *= _gamma(*_along(argument, c, on)) ** count
    factors = sp.Mul.make_args(part.rational) + sp.Mul.make_args(part.other)
    return reduce(multiplied, (_of_factor(factor, c, on) for factor in factors), [term])


def _along(argument: sp.Expr, c: sp.Expr, on: Branch) -> tuple[sp.Expr, sp.Expr, int]:
    """(a, b, ±1) for an argument a ± ibt with b > 0."""
    if not isinstance(argument, sp.Expr) or (parts := linear(argument)) is None:
        raise AssumptionError(f"{argument} is not linear in z.")
    slope, offset = parts
    side = on.sign(slope)
    return substituted(slope * z + offset, {z: c}), 2 * sp.pi * side * slope, side


def _linear_power(b: sp.Expr, side: int, exponent: sp.Expr) -> Wave:
    phase = Growth({CONSTANT: side * sp.pi * exponent / 2})
    return Wave(raised(b, exponent), Growth({LOG: exponent}), phase)


def _gamma(a: sp.Expr, b: sp.Expr, side: int) -> Wave:
    phase = Growth({LINEAR_LOG: side * b, LINEAR: side * b * (sp.log(b) - 1)})
    wave = Wave(sp.sqrt(2 * sp.pi), Growth({LINEAR: -sp.pi * b / 2}), phase)
    return wave * _linear_power(b, side, a - sp.S.Half)


def _of_factor(factor: sp.Expr, c: sp.Expr, on: Branch) -> list[Wave]:
    base, exponent = factor.as_base_exp()
    if not factor.has(z):
        return [Wave.of(factor)]
    if exponent.has(z):
        raise _no_formula(factor)
    if not exponent.is_Integer:
        return [_linear_power(*_along(base, c, on)[1:], exponent)]
    if base.is_polynomial(z):
        for degree, coefficient in base.as_poly(z).terms():
            if not on.is_zero(coefficient):
                leading = _linear_power(2 * sp.pi, 1, sp.S(degree[0])) * Wave.of(coefficient)
                return [leading**exponent]
        return []
    terms = terms_of_formula(base, c, on) if base.is_Add else _of_special(base, c, on)
    if exponent > 0:
        return reduce(multiplied, [terms] * int(exponent))
    if len(waves := dominant(terms, on)) > 1:
        raise _no_formula(factor)
    return [waves[0] ** exponent]


def _of_special(function: sp.Expr, c: sp.Expr, on: Branch) -> list[Wave]:
    if isinstance(function, MellinIntegral):
        a, b, side = _along(function.args[1], c, on)
        terms = terms_of_function(function.pieces, a, on)
        return [term.stretched(side * b / (2 * sp.pi), on) for term in terms]
    if isinstance(function, sp.hyper):
        return [_confluent(function, c, on)]
    varying = [argument for argument in function.args if argument.has(z)]
    if len(varying) != 1:
        raise _no_formula(function)
    w, (a, b, side) = varying[0], _along(varying[0], c, on)
    if isinstance(function, sp.sin | sp.cos):
        quarter = side * sp.pi / 2 if isinstance(function, sp.sin) else 0
        return [Wave(sp.S.Half, Growth({LINEAR: b}), Growth({CONSTANT: quarter - side * a}))]
    if isinstance(function, sp.zeta | sp.polylog | sp.lerchphi):
        return [_dirichlet_series(function, a, on)]
    if isinstance(function, sp.polygamma) and function.args[0] == 0:
        return [Wave.power(0, logs=1)]
    if (simpler := _equivalent(function, w)) is None:
        raise _no_formula(function)
    return terms_of_formula(simpler, c, on)


def _equivalent(function: sp.Expr, w: sp.Expr) -> sp.Expr | None:
    """A formula whose ratio to `function` tends to 1 as its argument `w` goes to ±i·oo."""
    last = function.args[-1]
    if isinstance(function, sp.tan | sp.cot):
        return EVERYWHERE[function.func](w)
    if isinstance(function, sp.erfc | sp.erf):
        return sp.exp(-(w**2)) / (w * sp.sqrt(sp.pi)) * (1 if isinstance(function, sp.erfc) else -1)
    if isinstance(function, sp.polygamma) and last == w and function.args[0].is_Integer:
        return -sp.factorial(function.args[0] - 1) * (-w) ** -function.args[0]
    if last == w:
        return None
    if isinstance(function, sp.besselk):
        return (sp.gamma(w) * (last / 2) ** -w + sp.gamma(-w) * (last / 2) ** w) / 2
    if isinstance(function, sp.lowergamma | sp.uppergamma):
        return last**w * sp.exp(-last) / w * (1 if isinstance(function, sp.lowergamma) else -1)
    return None


def _confluent(function: sp.hyper, c: sp.Expr, on: Branch) -> Wave:
    """₁F₁ of a large upper parameter w is like a Bessel I of 2√(w·u); DLMF 13.8(iii)."""
    if (len(function.ap), len(function.bq)) != (1, 1) or function.bq.has(z):
        raise _no_formula(function)
    (lower,), u = function.bq, function.argument
    _, b, side = _along(function.ap[0] * u, c, on)
    root = [(Monomial(sp.S.Half), sp.sqrt(2 * b) * (1 + side * sp.I))]
    bessel = Wave.of(sp.gamma(lower) * sp.exp(u / 2) / (2 * sp.sqrt(sp.pi)), root)
    return bessel * _linear_power(b, side, sp.Rational(1, 4) - lower / 2)


def _dirichlet_series(function: sp.Expr, a: sp.Expr, on: Branch) -> Wave:
    """Σ ratio^j (j + start)^-w has no limit. It is bounded where it converges absolutely."""
    ratio = {sp.zeta: sp.S.One, sp.polylog: function.args[-1], sp.lerchphi: function.args[0]}
    excess = on.sign(abs(ratio[function.func]) - 1)
    if excess > 0:
        raise _no_formula(function)
    if excess < 0 or on.sign(a - 1) > 0:
        return Wave(Unknown(), phase=Growth({LINEAR: Unknown()}))
    return Wave.blurred({}, LOG)


def _no_formula(factor: sp.Expr) -> AssumptionError:
    return AssumptionError(f"No asymptotic formula for {factor} is at hand.")
