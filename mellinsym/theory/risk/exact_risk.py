"""The exact risks and the bound along many cut-offs, as logarithms in float64.

Each function gives one row for the part of the risk that is bias and one for each part that is
variance, at increasing cut-offs. The last row never falls.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.errors import AccuracyError
from mellinsym.functionals import integrand_decay
from mellinsym.numerics import Array, exported, to_mpmath, working_precision
from mellinsym.symbolic import cached, exact, number
from mellinsym.theory import formulas
from mellinsym.theory.quantities import integrals
from mellinsym.theory.quantities.constants import observation_moment, precise_error_constant
from mellinsym.theory.quantities.integrands import DELTA, KERNEL, LAMBDA, THETA, Setting
from mellinsym.theory.quantities.running_integrals import running_integrals
from mellinsym.theory.risk.variance import log_forms

RISK_DIGITS = 9
"""The digits that these curves are good to."""

_DIGITS = 15
_ROUNDING = 1e-8  # by more than this share, θ_k cannot exceed θ through rounding
_SMALL_BIAS = 1e-5  # a smaller share of θ would lose its ninth digit as a difference
_LOG_NEGLIGIBLE = -20  # a stretch of the tail this far below the one before ends the sum
_LOG_LARGEST_FLOAT = 700


@cached
def second_moment(setting: Setting) -> sp.Expr:
    """E Y^(2c-2). The variance of either estimator is finite only if this is."""
    setting.pairs(LAMBDA)
    return setting.signal.moment(2 * setting.c - 2) * setting.error.moment(2 * setting.c - 2)


def log_risk_parts(setting: Setting, n: sp.Expr, cutoffs: Array) -> Array:
    """The squared bias and the linear and degenerate variance of the estimator of θ."""

    def variances(usable: Array) -> list[Array]:
        symbols, logs = (formulas.zeta1, formulas.zeta2), log_forms(setting, usable).components()
        return [
            _log_factor(formulas.MSE, s, setting, n) + log
            for s, log in zip(symbols, logs, strict=True)
        ]

    return _parts(setting, cutoffs, 2, variances, rows=2)


def log_bound_parts(setting: Setting, n: sp.Expr, cutoffs: Array) -> Array:
    """The squared bias, and the rest of ``formulas.RISK_BOUND``."""

    def variances(usable: Array) -> list[Array]:
        running = running_integrals(setting, usable, DELTA, LAMBDA)
        terms = (
            _log_factor(formulas.RISK_BOUND, symbol, setting, n) + running.up_to(integrand)
            for symbol, integrand in ((formulas.delta, DELTA), (formulas.lambda_, LAMBDA))
        )
        return [np.logaddexp(*terms)]

    return _parts(setting, cutoffs, 2, variances)


def log_mise_parts(setting: Setting, n: sp.Expr, cutoffs: Array) -> Array:
    """The integrated squared bias and variance of the raw density estimator."""

    def variances(usable: Array) -> list[Array]:
        running = running_integrals(setting, usable, KERNEL, THETA)
        raw = _log_factor(formulas.MISE, formulas.kernel_mass, setting, n) + running.up_to(KERNEL)
        mean = _log_factor(-formulas.MISE, formulas.truncated, setting, n) + running.up_to(THETA)
        with np.errstate(divide="ignore"):
            return [raw + np.log(-np.expm1(np.minimum(mean - raw, 0)))]

    return _parts(setting, cutoffs, 1, variances)


def _parts(
    setting: Setting,
    cutoffs: Array,
    power: int,
    variances: Callable[[Array], list[Array]],
    rows: int = 1,
) -> Array:
    """A `power` of the bias, above `rows` of variances, which are infinite beyond a zero of M φ."""
    parts = np.full((1 + rows, cutoffs.size), np.inf)
    limit = 0 if second_moment(setting) == sp.oo else setting.first_zero(cutoffs[-1])
    if (usable := cutoffs[cutoffs < limit]).size:
        parts[1:, : usable.size] = variances(usable)
    parts[0] = power * log_bias(setting, cutoffs)
    return parts


@cached
def _log_factor(formula: sp.Expr, symbol: sp.Symbol, setting: Setting, n: sp.Expr) -> float:
    """The logarithm of what multiplies `symbol`, in a `formula` that is linear in it."""
    factor = formula.diff(symbol)
    with working_precision(_DIGITS) as mp:
        values = {
            "moment": number(second_moment(setting)),
            "v": number(observation_moment(setting)),
        }
        if factor.has(formulas.c_phi):
            values["c_phi"] = precise_error_constant(setting.bounding, setting.c, _DIGITS)
        return _log(formulas.evaluate(factor, mp, n=to_mpmath(n, mp), **values))


def _log(value: Any) -> float:
    with working_precision(_DIGITS) as mp:
        return float(mp.log(value))


@cached
def _log_theta(setting: Setting) -> float:
    return _log(number(integrals.theta(setting)))


def log_bias(setting: Setting, cutoffs: Array) -> Array:
    """log(θ - θ_k), summed from the right so that a tiny bias keeps its digits."""
    if (log_theta := _log_theta(setting)) == np.inf:
        return np.full(cutoffs.size, np.inf)
    between = running_integrals(setting, cutoffs, THETA).between(THETA)
    share = -np.expm1(np.logaddexp.reduce(between) - log_theta)
    if share < -_ROUNDING:
        raise AccuracyError(f"θ_k came out above θ for {setting.signal}, so one of them is wrong.")
    if share > _SMALL_BIAS or not setting.signal.transform.closed_form:
        last = log_theta + np.log(share) if share > 0 else -np.inf
    else:
        last = _log_small_bias(setting, cutoffs[-1])
    return np.logaddexp.accumulate(np.append(last, between[:0:-1]))[::-1]


def _log_small_bias(setting: Setting, cutoff: float) -> float:
    functional = setting.functional
    power = integrand_decay(setting.signal.transform, setting.c, functional.weight_order)
    if power is None and not functional.weight_breaks:
        for steps in (3, 6):
            ends = cutoff * 1.5 ** np.arange(steps)
            stretches = running_integrals(setting, ends, THETA).between(THETA)[1:]
            if stretches[-1] < stretches[-2] + _LOG_NEGLIGIBLE:
                return float(np.logaddexp.reduce(stretches))
    return _log(integrals.bias(setting, exact(cutoff), RISK_DIGITS + 1))


def from_logs(logs: Array) -> Any:
    """An mpmath number for a single logarithm; else float64, or mpmath values if out of range."""
    if logs.ndim and (np.isinf(logs) | (logs < _LOG_LARGEST_FLOAT)).all():
        with np.errstate(under="ignore"):
            return np.exp(logs)
    with working_precision(_DIGITS) as mp:
        return np.vectorize(lambda log: exported(mp.exp(log)), [object])(logs)[()]
