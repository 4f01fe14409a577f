"""The exact risks and the bound along many cut-offs, as logarithms in float64."""

from typing import Any

import numpy as np
import sympy as sp

from mellinsym.errors import AccuracyError
from mellinsym.functionals import integrand_decay
from mellinsym.numerics import Array, working_precision
from mellinsym.symbolic import cached, exact
from mellinsym.theory import formulas
from mellinsym.theory.quantities import integrals
from mellinsym.theory.quantities.integrands import (
    DELTA,
    INTEGRANDS,
    KERNEL,
    THETA,
    Setting,
    combined,
)
from mellinsym.theory.quantities.running_integrals import running_integrals
from mellinsym.theory.risk.evaluation import COMPONENTS, DIGITS, evaluate
from mellinsym.theory.risk.variance import RISK_DIGITS, log_forms
from mellinsym.transforms import terms_of

RISKS = {
    "mse": (formulas.MSE, COMPONENTS),
    "bound": (formulas.RISK_BOUND, (formulas.delta, formulas.lambda_)),
    "mise": (formulas.MISE, (formulas.kernel_mass, formulas.truncated)),
}
"""Each is a power of the bias, plus multiples of two quantities."""

_ROUNDING = 1e-8  # by more than this share, θ_k cannot exceed θ through rounding
_SMALL_BIAS = 1e-5  # a smaller share of θ would lose its ninth digit as a difference
_LOG_NEGLIGIBLE = -35  # a stretch of the tail this far below the highest ends it
_STRETCH = 1.5 ** np.linspace(0, 1, 8)  # several points, as any one may lie at a zero
_MAX_STRETCHES = 100


def log_parts(setting: Setting, criterion: str, n: sp.Expr, cutoffs: Array) -> Array:
    """One of `RISKS` at an array of cut-offs: a row for its bias, and then its variance.

    That has two rows for "mse", the linear and the degenerate part. The last row never falls, and
    is infinite beyond a zero of M φ.
    """
    rising, order = np.unique(cutoffs, return_inverse=True)
    parts = np.full((2 + (criterion == "mse"), rising.size), np.inf)
    finite = not setting.diverges_at_zero(DELTA if criterion == "bound" else KERNEL)
    limit = setting.first_zero(rising[-1]) if setting.has_variance and finite else 0
    if (usable := rising[rising < limit]).size:
        parts[1:, : usable.size] = _log_variance(setting, criterion, n, usable)
    parts[0] = (1 if criterion == "mise" else 2) * log_bias(setting, rising)
    return parts[:, order.reshape(cutoffs.shape)]


def _log_variance(setting: Setting, criterion: str, n: sp.Expr, cutoffs: Array) -> Array:
    symbols, factors = RISKS[criterion][1], _log_factors(setting, criterion, n)
    if criterion == "mse":
        return factors + log_forms(setting, cutoffs).components()
    running = running_integrals(setting, cutoffs, *(INTEGRANDS[symbol] for symbol in symbols))
    first, second = factors + [running.up_to(INTEGRANDS[symbol]) for symbol in symbols]
    if criterion == "bound":
        return np.logaddexp(first, second)
    with np.errstate(divide="ignore"):
        return first + np.log(-np.expm1(np.minimum(second - first, 0)))


@cached
def _log_factors(setting: Setting, criterion: str, n: sp.Expr) -> Array:
    """What multiplies each of the two quantities, as a column."""
    formula, symbols = RISKS[criterion]
    return np.array([[_log_size(evaluate(setting, formula.diff(s), n))] for s in symbols])


def _log_size(value: Any) -> float:
    with working_precision(DIGITS) as mp:
        return float(mp.log(abs(value)))


def log_bias(setting: Setting, cutoffs: Array) -> Array:
    """log(θ - θ_k), summed from the right so that a tiny bias keeps its digits."""
    setting.laws(THETA)
    if _falls_steadily(setting):  # this spares the derivation of θ
        return _log_tails(setting, cutoffs)
    if (log_theta := _log_size(evaluate(setting, formulas.theta))) == np.inf:
        return np.full(cutoffs.size, np.inf)
    between = running_integrals(setting, cutoffs, THETA).between(THETA)
    share = -np.expm1(np.logaddexp.reduce(between) - log_theta)
    if share < -_ROUNDING:
        raise AccuracyError(f"θ_k came out above θ for {setting.signal}, so one of them is wrong.")
    if share > _SMALL_BIAS or not setting.signal.transform.closed_form:
        last = log_theta + np.log(share) if share > 0 else -np.inf
    elif _is_steep(setting):
        last = _log_tails(setting, cutoffs[-1:])[0]
    else:
        last = _log_size(integrals.bias(setting, exact(cutoffs[-1]), RISK_DIGITS + 1))
    return np.logaddexp.accumulate(np.append(last, between[:0:-1]))[::-1]


def _is_steep(setting: Setting) -> bool:
    """Whether the integrand of θ falls faster than any power, with no late bump in the weight."""
    pair, functional = setting.signal.transform, setting.functional
    known = pair.envelope(setting.c) is not None and not functional.weight_landmarks
    return known and integrand_decay(pair, setting.c, functional.weight_order) is None


@cached
def _falls_steadily(setting: Setting) -> bool:
    """Whether it is steep, finite, and one product of gamma functions, which cannot revive."""
    functional, (term, *others) = setting.functional, terms_of(setting.signal.transform.expr)
    finite = functional.weight_order != sp.oo and not functional.weight_poles
    return finite and not others and term.other == 1 and _is_steep(setting)


def _log_tails(setting: Setting, cutoffs: Array) -> Array:
    """The bias as the integral up to where a steep integrand has become negligible."""
    end, top = cutoffs[-1], -np.inf
    for _ in range(_MAX_STRETCHES):
        points = end * _STRETCH
        highest = (combined(THETA, setting.logs(points, THETA)) + np.log(points)).max()
        if highest < (top := max(top, highest)) + _LOG_NEGLIGIBLE:
            between = running_integrals(setting, np.append(cutoffs, end), THETA).between(THETA)
            return np.logaddexp.accumulate(between[:0:-1])[::-1]
        end = max(points[-1], setting.scale)
    raise AccuracyError(f"The transform of {setting.signal} falls too slowly to sum its tail.")
