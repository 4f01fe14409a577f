"""Float64 arithmetic on complex logarithms. A result that would have lost digits is NaN."""

from collections.abc import Callable
from functools import partial, reduce
from math import prod

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy import special

from mellinsym.numerics import error_function

Array = NDArray[np.complex128]

# Losing a factor of 1000 to cancellation leaves about 13 digits.
CANCELLATION = 1e3
_EXPONENT_CANCELLATION = 1e5  # in an exponent, which leaves an absolute error of 1e-11
_NEAR_POLE = 1e-6  # of gamma: closer, the rounding of the argument shows in the tenth digit
_HANKEL_ARGUMENT = 1e8  # the next term of his expansion is then below the rounding of u
_NEARLY_SUBNORMAL = 1e-290
_NEGLIGIBLE = 1e-18  # a term whose whole tail is below the rounding of a sum
_SLOWEST_RATIO, _MAX_TERMS, _BLOCK = 0.9, 512, 32  # 0.9**512 is negligible; terms come in blocks


def _unless(lost: NDArray[np.bool_], values: Array) -> Array:
    return np.where(lost, np.nan, values)


def checked_sum(*terms: Array) -> Array:
    """A sum that is going to be an exponent, where only absolute error counts."""
    total = reduce(np.add, terms)
    largest = reduce(np.maximum, (abs(term.real) for term in terms))
    return _unless(largest > _EXPONENT_CANCELLATION * np.maximum(1, abs(total.real)), total)


def scaled(exponent: Array, log: Array) -> Array:
    """log(base**exponent), with 0**positive = 0 where complex arithmetic would give NaN."""
    product = np.where((log.real == -np.inf) & (exponent.real > 0), -np.inf, exponent * log)
    # The base is rounded, so its logarithm is no better than 1e-16 however small it is.
    return _unless(abs(exponent) > _EXPONENT_CANCELLATION * np.maximum(1, abs(product)), product)


def log_sum(*logs: Array, cancellation: float = CANCELLATION) -> Array:
    """log(Σ exp(logs))."""
    largest = reduce(np.maximum, (log.real for log in logs))
    total = reduce(
        np.add, (np.where(log.real == -np.inf, 0, np.exp(log - largest)) for log in logs)
    )
    lost = (abs(total) * cancellation < 1) & (largest != -np.inf)
    return _unless(lost, np.add(largest, np.log(total), dtype=complex))


def log_extreme(choose: Callable[..., NDArray[np.intp]], *logs: Array) -> Array:
    """The logarithm of the real number that `choose`, as ``argmax``, picks."""
    stack = np.array(np.broadcast_arrays(*logs))
    ranks = np.sign(np.cos(stack.imag)) * np.exp(np.arcsinh(stack.real))  # in order, and in range
    return np.take_along_axis(stack, choose(ranks, axis=0, keepdims=True), axis=0)[0]


def principal(log: Array) -> Array:
    """The principal branch of a logarithm."""
    return log - 2j * np.pi * np.ceil(log.imag / (2 * np.pi) - 0.5 - 1e-15)


def log_if_large(values: Array) -> Array:
    """The logarithm of values that have only absolute accuracy, such as log u near u = 1."""
    return _unless(abs(values) * CANCELLATION < 1, np.log(values))


def log_log1p(log: Array, plain: Array) -> Array:
    """log(log(1 + u)), from log u and from log(1 + u) as computed without care for small u."""
    u = np.exp(log)
    series = log + np.log(1 - u * (1 / 2 - u * (1 / 3 - u * (1 / 4 - u / 5))))
    return np.where(abs(u) < 2 / CANCELLATION, series, log_if_large(plain))


def log_hypergeometric(count: int, *arguments: Array) -> Array:
    """log pFq of its `count` upper parameters, the lower ones and u, where its series is quick."""
    *parameters, u = (column[..., None] for column in np.broadcast_arrays(*arguments))
    upper, lower, factor = parameters[:count], parameters[count:], np.zeros_like(u)
    if (count, len(lower)) == (2, 1) and (u.real < 0).all():  # Pfaff's transformation
        a, b = sorted(upper, key=lambda parameter: abs(parameter).max())
        upper, factor, u = [a, lower[0] - b], -a * np.log(1 - u), u / (u - 1)
    term, total, size = np.ones_like(u), np.zeros_like(u), np.zeros(u.shape)
    done = np.zeros(u.shape, bool)
    hopeless = (count > len(lower) + 1) | ((count > len(lower)) & (abs(u) > _SLOWEST_RATIO))
    for ks in np.arange(_MAX_TERMS).reshape(-1, _BLOCK):
        if (done | hopeless).all():
            break
        ratios = u * prod(a + ks for a in upper) / prod(b + ks for b in lower) / (ks + 1)
        terms = np.cumprod(np.concatenate([term, ratios], axis=-1), axis=-1)
        total += terms[..., :-1].sum(axis=-1, keepdims=True)
        size += abs(terms[..., :-1]).sum(axis=-1, keepdims=True)
        term = terms[..., -1:]
        hopeless |= ~np.isfinite(size)
        done = (abs(term) < _NEGLIGIBLE * size) & (abs(ratios[..., -1:]) < 1)
        for b in lower:  # the terms rise again where b + k passes 0
            done &= b.real + ks[-1] > 0
    lost = hopeless | ~done | ~(size < CANCELLATION * abs(total))
    return _unless(lost, factor + np.log(total))[..., 0]


def _log_gamma(argument: Array) -> Array:
    near_pole = (argument.real < 0.5) & (abs(argument - argument.real.round()) < _NEAR_POLE)
    return _unless(near_pole, special.loggamma(argument))


def _log_erfc(argument: Array) -> Array:
    flipped = argument.real < 0
    right = np.where(flipped, -argument, argument)
    log = np.log(special.erfcx(right)) - right**2
    return np.where(flipped, log_sum(np.log(2 + 0j), log + 1j * np.pi), log)


def _real(function: Callable[..., NDArray[np.float64]]) -> Callable[..., Array]:
    """The logarithm of a function that SciPy has for real arguments only."""

    def log(*arguments: Array) -> Array:
        not_real = reduce(np.logical_or, (abs(a.imag) > 1e-14 * abs(a.real) for a in arguments))
        values = function(*(argument.real for argument in arguments))
        return _unless(not_real | (abs(values) < _NEARLY_SUBNORMAL), np.log(values + 0j))

    return log


def _log_bessel(sign: int, order: Array, u: Array) -> Array:
    """log I (sign 1) or log K (sign -1). Hankel's expansion takes over where SciPy gives up."""
    scaled = _real(special.ive if sign > 0 else special.kve)(order, u)
    hankel = (np.log(np.pi) * -sign - np.log(2 * u)) / 2 - sign * (4 * order**2 - 1) / (8 * u)
    far = (u.real > _HANKEL_ARGUMENT) & (abs(order) ** 2 < u.real)
    return np.where(far, hankel, scaled) + (abs(u.real) + 1j * u.imag if sign > 0 else -u)


EXPONENTIAL_SUMS = {sp.sin, sp.cos, sp.tan, sp.cot, sp.sinh, sp.cosh, sp.tanh, sp.coth}

LOGARITHMS: dict[type, Callable[..., Array]] = {
    sp.gamma: _log_gamma,
    sp.erfc: _log_erfc,
    error_function.erfc: _log_erfc,
    sp.polygamma: lambda order, u: _unless(order != 0, log_if_large(special.psi(u))),
    sp.erf: lambda u: np.log(special.erf(u)),
    sp.atan: lambda u: np.log(np.arctan(u)),
    sp.Abs: lambda u: np.log(abs(u) + 0j),
    sp.fresnels: _real(lambda u: special.fresnel(u)[0]),
    sp.fresnelc: _real(lambda u: special.fresnel(u)[1]),
    sp.besselj: _real(special.jv),
    sp.bessely: _real(special.yv),
    sp.besselk: partial(_log_bessel, -1),
    sp.besseli: partial(_log_bessel, 1),
    sp.uppergamma: lambda a, u: _real(special.gammaincc)(a, u) + _log_gamma(a),
    sp.lowergamma: lambda a, u: _real(special.gammainc)(a, u) + _log_gamma(a),
}
