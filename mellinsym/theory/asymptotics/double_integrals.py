"""The limits of ζ₁ and ζ₂, as double integrals over the frequencies.

With the kernel a, H = a·conj M g and m = M g on Re z = 2c - 1, both are made of
∬ p(t)·conj p(u)·q(t - u) dt du, which is one convolution.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import t, z
from mellinsym.numerics import Array, Compiled, compile_log, float_rule, refine
from mellinsym.symbolic import cached
from mellinsym.theory.asymptotics.constants import (
    TOLERANCE,
    Approximation,
    far_log,
    landmarks_of,
    settled,
    window,
    without_window,
)
from mellinsym.theory.asymptotics.spectra import Spectra
from mellinsym.theory.quantities.integrands import finest_scale, variance_integral

_FIRST_POINTS, _MAX_POINTS = 2**7, 2**18
_STEPS_PER_SCALE = 4
_CLEARANCE = 16  # a window this many times as wide as a frequency leaves that untouched
_MISSED = 1e-9  # the share of Λ or Δ that a grid may get wrong about the weight's landmarks

OnGrid = Callable[[float, float, int], Array]


class VarianceIntegral(sp.Function):
    """ζ₁ or ζ₂ over all frequencies: it prints as its double integral, and ``evalf`` computes it.

    The arguments are 1 or 2, the two transforms in z, the weight in t, and c.
    """

    is_positive = True

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(*self.args).free_symbols - {z, t}

    def doit(self, **_: Any) -> sp.Integral:
        order, signal, error, weight, c = self.args
        line = error.xreplace({z: c + 2 * sp.pi * sp.I * t})
        kernel = weight / (line * line.xreplace({t: -t}))
        return variance_integral(order, signal * error, kernel, c, sp.oo)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.doit())

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"\left({printer._print(self.doit())}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        return None if self.free_symbols else _value(*self.args)


def variance_limit(spectra: Spectra, order: int) -> sp.Expr:
    """The limit of ζ₂, or for `order` 1 Var h(Y), where h is h_k's limit under a smooth cut-off."""
    transforms = (spectra.transform(law) for law in (spectra.signal, spectra.error))
    parts = sp.Tuple(order, *transforms, spectra.on.put(spectra.weight), spectra.on.put(spectra.c))
    if parts.free_symbols - {z, t}:
        return spectra.standing_for(VarianceIntegral(*parts, evaluate=False))
    return _value(*parts)


@cached
def _value(order: int, signal: sp.Expr, error: sp.Expr, weight: sp.Expr, c: sp.Expr) -> sp.Expr:
    windowed = partial(
        _windowed, _on_grids(signal), _on_grids(error), compile_log(weight, t), float(c), order == 2
    )
    scale, end = finest_scale([signal, error], c), _CLEARANCE * max(landmarks_of(weight), default=0)
    follows = _follows((signal if order == 1 else 1 / error) / error, weight, float(c), end)
    return settled(_estimates(windowed, scale, end, follows), sp.Tuple(signal, error))


def _follows(quotient: sp.Expr, weight: sp.Expr, c: float, end: float) -> Callable[[float], bool]:
    """A test that a step sees the weight's bumps: it must give ∫ |quotient|²·w⁴ dt up to `end`."""
    if not end:
        return lambda step: True
    log, log_weight = far_log(quotient), compile_log(weight, t)

    def function(at: Array) -> Array:
        with np.errstate(under="ignore"):
            logs = log(c + 2j * np.pi * at) + log_weight(at)
            return np.exp(2 * logs.real) * window(at / end)

    edges = np.union1d([0, *landmarks_of(weight)], end / 2.0 ** np.arange(16))
    whole = 2 * sum(panel.integral for panel in refine(function, edges, float_rule()))
    return lambda step: (
        end / step < _MAX_POINTS
        and abs(step * _even_sum(function(np.arange(0, end, step))) / whole - 1) < _MISSED
    )


def _on_grids(transform: sp.Expr) -> OnGrid:
    """The transform's logarithm at line + 2πi·step·j for j < count. A longer grid reuses values."""
    log = far_log(transform)

    @cache
    def on_grid(line: float, step: float, count: int) -> Array:
        known = on_grid(line, step, count // 2) if count > _FIRST_POINTS else np.empty(0)
        return np.concatenate([known, log(line + 2j * np.pi * step * np.arange(known.size, count))])

    return on_grid


def _estimates(
    windowed: Callable[..., Any], scale: float, end: float, follows: Callable[[float], bool]
) -> Iterator[Approximation]:
    """By the trapezoid rule, whose step is halved until it is fine enough, on ever more points.

    It is fine enough only if it `follows` the weight, and the points must reach the `end`.
    """
    step, count = scale / _STEPS_PER_SCALE, _FIRST_POINTS
    while count <= _MAX_POINTS:
        integral = windowed(step, count)
        # Halving the step squares its error, once that is small.
        coarse = abs(integral(1, 2) / integral(1, 1) - 1) ** 1.5 > TOLERANCE or not follows(step)
        if coarse or step * count < end:
            step /= 2 if coarse else 1
            yield Approximation(np.inf, np.inf, count, extrapolated=False)  # work, but no value
        else:
            yield without_window(partial(integral, stride=1), count)
        count *= 2


def _windowed(
    signal: OnGrid,
    error: OnGrid,
    weight: Compiled,
    c: float,
    degenerate: bool,
    step: float,
    count: int,
) -> Callable[..., float]:
    line, lags = (c, step, count), (2 * c - 1, step, 2 * count)
    log_f, log_phi = signal(*line), error(*line)
    log_weight = weight(step * np.arange(count)).real
    with np.errstate(under="ignore"):
        gain = np.exp(log_weight + log_f.conj() - log_phi)
        theta = np.exp(log_weight + 2 * log_f.real)
        kernel = np.exp(log_weight - 2 * log_phi.real) if degenerate else None
        moments = np.exp(signal(*lags) + error(*lags))

    def integral(share: float, stride: int) -> float:
        """Under the given share of the widest window, from every `stride`-th point."""
        kept = slice(0, int(share * count), stride)
        taper = stride * step * window(np.arange(count)[kept] / (share * count))
        mean = _even_sum(theta[kept] * taper)
        square = _quadratic_form(gain[kept] * taper, moments[::stride])
        if kernel is None:
            return square - mean**2
        double = _quadratic_form(kernel[kept] * taper, abs(moments[::stride]) ** 2)
        return double - 2 * square + mean**2

    return integral


def _even_sum(values: Array) -> float:
    return float(2 * values.sum().real - values[0].real)


def _quadratic_form(p: Array, q: Array) -> float:
    """Σ p(t)·conj p(u)·q(t - u), from the halves at t ≥ 0 of two Hermitian sequences."""
    size = 1 << (4 * p.size - 1).bit_length()
    square = np.fft.rfft(np.fft.irfft(p, size) ** 2)[: 2 * p.size] * size
    return _even_sum(square * q[: 2 * p.size])
