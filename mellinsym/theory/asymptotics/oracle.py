"""The cut-off that minimises bias² + 4ζ₁/n + 2ζ₂/n², and that minimum, for large n.

Terms in n are `Wave`s in L = log n, so that a power of n is a linear size.
"""

from dataclasses import replace
from itertools import count

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.display import Cell, Math
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import raised
from mellinsym.theory.asymptotics.linear_part import linear_part
from mellinsym.theory.asymptotics.quantities import growing_degenerate
from mellinsym.theory.asymptotics.spectra import Spectra, Trend, is_steep, neat, slope
from mellinsym.theory.asymptotics.variance import is_degenerate, variance
from mellinsym.theory.quantities.integrands import DELTA, KERNEL, LAMBDA, THETA
from mellinsym.transforms import (
    CONSTANT,
    LINEAR,
    LOG,
    LOG_LOG,
    Branch,
    Growth,
    Monomial,
    Unknown,
    Wave,
)

_CUTOFF, _RISK = Math("k^*", "k*"), Math(r"\mathrm{MSE}(k^*)", "MSE(k*)")
_MAX_ROOT = 30  # under a higher root the whole numbers grow long
_MAX_TERMS = 12  # of an exponent in powers of log n; only nearly equal orders need more


def cutoff(spectra: Spectra) -> sp.Expr:
    """The oracle cut-off."""
    on, steepness = spectra.on, _steepness(spectra)
    if is_steep(steepness, on):
        gain = spectra.size(LAMBDA)
        if gain.first(on)[0].compare(LINEAR, on) > 0 and gain.sign(on) < 0:
            raise AssumptionError(
                "The way in which the linear part approaches its limit sets it, and that has no "
                "formula. The risk is the same, to first order, for a wide range of cut-offs."
            )
        value = _in_n(_at_root(Wave.power(1), Wave(size=steepness), 1, on), on)
        scale, rate = steepness.first(on)
        balance = rate * scale.at(k)
        reason: Cell = ("bias and kernel balance where ", balance, " is ", sp.log(n))
    else:
        if not spectra.diverges(DELTA) or on.is_zero(spectra.size(DELTA)[LOG] + 1):
            raise AssumptionError(
                "The degenerate variance hardly grows with k, so the way in which the linear part "
                "approaches its limit sets it, and that has no formula."
            )
        squared_bias, degenerate = _squared_bias(spectra), _degenerate(spectra)
        value = _in_n(_at_root(Wave.power(1), _balance(squared_bias, degenerate, on), 2, on), on)
        total = Trend(squared_bias).at(k) + Trend(degenerate).at(k) / n**2
        reason = ("it minimises ", total, ", beside which the linear part changes too little")
    spectra.note(lambda: value, reason, _CUTOFF)
    return value


def risk(spectra: Spectra) -> sp.Expr:
    """The oracle risk."""
    on, steepness = spectra.on, _steepness(spectra)
    theta, kernel = spectra.size(THETA), spectra.size(KERNEL)
    if is_steep(kernel, on) and not is_steep(theta, on):
        term = _at_root(_squared_bias(spectra), Wave(size=steepness), 1, on)
        return _noted(
            spectra, [term], "the squared bias at k*: just below k* both variances vanish"
        )
    # Where bias²·ζ₂ tends to 0, some k makes both the bias² and ζ₂/n² small against 1/n.
    steep = is_steep(steepness, on)
    margin = spectra.size(LAMBDA) + ({} if steep else {LOG: sp.Rational(3, 2)})
    clear = margin.sign(on) < 0 and (not steep or is_steep(margin, on))
    has_linear_part = not is_degenerate(spectra)
    if has_linear_part and (clear or not spectra.diverges(DELTA)):
        return _noted(spectra, [_parametric(spectra)], "only the linear part 4ζ₁/n is left")
    squared_bias, degenerate = _squared_bias(spectra), _degenerate(spectra)
    parts, terms = [(squared_bias, 0), (degenerate, 2)], []
    balance, order = _balance(squared_bias, degenerate, on), 2
    if has_linear_part and (steep or margin.without(LOG_LOG).sign(on) <= 0):
        bounded, growth = linear_part(spectra)
        if growth and not bounded:
            parts.append((linear := growth() * 4, 1))
            balance, order = _earlier(_balance(squared_bias, linear, on), balance, on)
        else:
            terms.append(_parametric(spectra))
    # At the root n is a power of the balance, so the parts can be added up as terms in k.
    in_k = _largest([part * balance ** -sp.Rational(j, order) for part, j in parts], on)
    terms.append(_at_root(in_k, balance, order, on))
    total = sp.Add(*(Trend(part).at(k) / n**j for part, j in parts))
    linear_limit = ", plus the limit of 4ζ₁ over n" * (len(terms) > 1)
    return _noted(spectra, terms, ("the minimum over k of ", total, linear_limit))


def as_one_root(term: sp.Expr) -> sp.Expr:
    """For display, a growing power of n under one root with its constant, if that is shorter.

    SymPy's own form spreads the root over the factors, and would do so again at the next operation.
    """
    constant, power = term.as_independent(n, as_Add=False)
    base, exponent = power.as_base_exp()
    if base != n or not (exponent.is_Rational and exponent > 0 and constant.is_number):
        return term
    if exponent.q > _MAX_ROOT or constant.has(sp.Float):
        return term
    root = sp.Pow(term**exponent.q, sp.Rational(1, exponent.q), evaluate=False)
    return root if len(str(root)) < len(str(term)) else term


def _steepness(spectra: Spectra) -> Growth:
    """The logarithm of the kernel over the integrand of θ, if an oracle exists."""
    if spectra.diverges(THETA):
        raise AssumptionError("θ is infinite.")
    if not spectra.has_finite_moment:
        raise AssumptionError("E Y^(2c-2) is infinite, and so is the risk at every cut-off.")
    kernel = spectra.size(KERNEL)
    if is_steep(kernel, spectra.on) and kernel.sign(spectra.on) < 0:
        raise AssumptionError(
            "The weight falls faster than the error's transform: no cut-off is needed."
        )
    return kernel - spectra.size(THETA)


def _steady(leading: Trend) -> Wave:
    if leading.wobble != 1:
        raise AssumptionError(
            "The bias or the variance oscillates in k, and so the risk does in n."
        )
    return leading.term


def _squared_bias(spectra: Spectra) -> Wave:
    return _steady(spectra.integral(THETA)) ** 2


def _degenerate(spectra: Spectra) -> Wave:
    return _steady(growing_degenerate(spectra)) * 2


def _parametric(spectra: Spectra) -> Wave:
    return _power_of_n(-1) * variance(spectra)


def _power_of_n(exponent: sp.Expr | int) -> Wave:
    return Wave(size=Growth({LINEAR: exponent}))


def _balance(falling: Wave, rising: Wave, on: Branch) -> Wave:
    """The ratio of their slopes, which is n**j where falling + rising/n**j is least."""
    return rising * slope(rising.size, on) * (falling * slope(falling.size, on)) ** -1


def _earlier(linear: Wave, degenerate: Wave, on: Branch) -> tuple[Wave, int]:
    """The root of linear/n + degenerate/n² = 1, as a term that equals a power of n there."""
    if side := (linear.size * 2 - degenerate.size).sign(on):
        return (linear, 1) if side > 0 else (degenerate, 2)
    a, b = linear.amplitude, degenerate.amplitude
    return replace(linear, amplitude=(a + sp.sqrt(a**2 + 4 * b)) / 2), 1


def _at_root(target: Wave, balance: Wave, order: int, on: Branch) -> Wave:
    """`target` at the k where `balance` equals n**order, as a term in L = log n.

    The largest part of log target is replaced by a function of log balance = order·L, and what
    that leaves over is treated likewise, until nothing that grows is left.
    """
    scale, rate = balance.size.first(on)
    result, rest, ratio = Wave(target.amplitude), target.size, order / rate
    for _ in range(_MAX_TERMS):
        monomial, value = rest.without(CONSTANT).first(on)
        if value == 0:
            return result * sp.exp(rest[CONSTANT])
        if value.has(Unknown) or (monomial != scale and scale != LOG and scale.power == 0):
            break
        if monomial == scale:
            share = sp.factor(value / rate)
            rest -= balance.size * share
            result *= (
                _power_of_n(order * share) * Wave(neat(balance.amplitude, on.region)) ** -share
            )
        elif monomial == LOG:  # log k = (log(L·ratio) - logs·log log k)/power
            share = value / scale.power
            rest -= Growth({LOG: value, LOG_LOG: share * scale.logs})
            result *= Wave.power(1, ratio) ** share
        elif monomial == LOG_LOG:
            log = Wave.power(1, ratio) if scale == LOG else Wave.power(0, 1 / scale.power, 1)
            rest, result = rest.without(LOG_LOG), result * log**value
        elif monomial.logs == scale.logs == 0:
            share = sp.cancel(monomial.power / scale.power)
            rest -= _power(balance.size, share, on) * value
            result *= Wave(size=Growth({Monomial(share): value * raised(ratio, share)}))
        else:
            break
    raise AssumptionError("It depends on more terms of the transforms' logarithms than are known.")


def _power(size: Growth, exponent: sp.Expr, on: Branch) -> Growth:
    """(size/its first coefficient)**exponent by the binomial series, but for what tends to 0."""
    scale, rate = size.first(on)
    small = [(m.times(scale, -1), value / rate) for m, value in size.without(scale).items()]
    total = term = Growth({CONSTANT.times(scale, exponent): 1})
    for j in count():
        products = ((a.times(b), u * v) for a, u in term.items() for b, v in small)
        term = Growth(part for part in products if part[0].compare(CONSTANT, on) >= 0)
        term *= (exponent - j) / (j + 1)
        if not term or j > _MAX_TERMS:
            break
        total += term
    if term:
        raise AssumptionError("Its exponent has too many terms to be written out.")
    return total


def _in_n(term: Wave, on: Branch) -> sp.Expr:
    power = sp.factor(term.size[LINEAR])
    slow = Wave(neat(term.amplitude, on.region), term.size.without(LINEAR))
    return slow.modulus_at(sp.log(n)) * raised(n, power)


def _largest(terms: list[Wave], on: Branch) -> Wave:
    """The leading term of a sum of positive terms."""
    top = terms[0]
    for term in terms[1:]:
        top = term if (term.size - top.size).sign(on) > 0 else top
    level = (term for term in terms if not (term.size - top.size).sign(on))
    shares = (neat(term.amplitude / top.amplitude, on.region) for term in level)
    return top * sp.together(sp.Add(*shares))


def _noted(spectra: Spectra, terms: list[Wave], reason: Cell) -> sp.Expr:
    value = _in_n(_largest(terms, spectra.on), spectra.on)
    spectra.note(lambda: value, reason, _RISK)
    return value
