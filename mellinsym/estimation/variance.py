"""The standard error of the estimator, from both parts of its Hoeffding decomposition.

It is the mean over pairs j ≠ l of h_jl = (Y_j Y_l)^(c-1) H(log Y_j - log Y_l), where H is the
Fourier transform of the kernel on [-k, k]. Its variance, 4ζ₁/n + 2ζ₂/(n(n-1)), is estimated from
three sums: of h, of its squared row sums, and of h². On the grid of the quadrature H is a
trigonometric polynomial, so all three follow from Fourier sums of the sample, with no pairs.

Weights multiply h_jl by w_j·w_l. Groups only scale both parts here, by how much they add to the
spectrum's noise; `estimate` then takes the linear part from each group's summed influence.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mellinsym.estimation.data.empirical import EmpiricalTransform, padded_span
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import grid_rule

_BATCH = 1 << 16  # numbers in the FFTs that are done together
_LEAST_EFFECT = 1e-3  # groups that are all alike by design still leave some noise


class Variance(NamedTuple):
    """The logarithms of the estimator's linear and degenerate variance, at each cut-off.

    >>> np.exp(Variance(np.log([9.0]), np.log([16.0])).log_standard_errors).round(12)
    array([5.])
    """

    log_linear: Floats
    log_degenerate: Floats
    log_design_effect: Any = 0.0
    """The factor by which groups have scaled the first, and whose square the second."""

    @property
    def log_standard_errors(self) -> Floats:
        """The logarithm of the root of their sum."""
        return np.logaddexp(self.log_linear, self.log_degenerate) / 2


def estimate_variance(
    transform: EmpiricalTransform, kernel: Kernel, cutoffs: Floats, indices: Sequence[int]
) -> Variance:
    """The variance for one sample, at those of the increasing `cutoffs` that `indices` name."""
    from scipy.fft import next_fast_len

    rule = grid_rule(kernel, cutoffs, padded_span(transform.span, cutoffs[-1]))
    alone = transform if transform.within is None else transform._replace(within=None)
    pairs = _PairSums(alone, rule.step, rule.size, next_fast_len(4 * rule.size, real=True))
    together = max(_BATCH // pairs.length, 1)
    noise = None if transform.within is None else transform.noise(rule.step, rule.size)
    logs, log_effects = [], []
    for start in range(0, len(indices), together):
        weights, log_units = rule.up_to(indices[start : start + together])
        parts = pairs(weights)
        log_effects.append(np.zeros(len(weights)))
        with np.errstate(divide="ignore", invalid="ignore"):
            if noise is not None:
                effect = np.fmax(1 + (weights @ noise[1]) / (weights @ noise[0]), _LEAST_EFFECT)
                parts, log_effects[-1] = parts * [effect, effect**2], np.log(effect)
            logs.append(np.log(parts) + 2 * log_units)
    linear, degenerate = np.hstack(logs) + 2 * alone.log_pair_unit
    return Variance(linear, degenerate, np.hstack(log_effects))


class _PairSums:
    """Both parts of the variance of Σh, for any H(u) = Σ weight_m·cos(2π·m·step·u), m < size."""

    def __init__(self, transform: EmpiricalTransform, step: float, size: int, length: int) -> None:
        self.length, self.transform = length, transform
        self.ratio = np.exp(transform.log_ratio)
        self.first, self.third = transform.sums(step, size), transform.sums(step, size, 3)
        self.fourth = transform.weights(4).sum()
        self.pair_sums = transform.pair_sums(self.first)
        # By Parseval, a polynomial's square is summed over the sample, or over its pairs, by
        # weighting its values at `length` angles with these.
        second = transform.sums(step, 2 * size, 2)
        self.over_sample = self._values(second.conj(), doubled=True) / length
        self.over_pairs = self._values(transform.pair_sums(second, 2), doubled=True) / length
        if transform.is_weighted:
            self.reweighted = [transform.sums(step, size, 1, weighting) for weighting in (2, 3)]

    def __call__(self, weights: Floats) -> Floats:
        # Row j sums to amplitude_j·(B(offset_j) - amplitude_j·own), and B has these coefficients.
        coefficients = weights * (1 + self.ratio * self.first.conj())
        own = self.ratio * weights.sum(axis=1)
        rows = (
            (weights @ self.first.real) ** 2  # the row of the heaviest observation
            + self._values(coefficients) ** 2 @ self.over_sample
            - 2 * own * (coefficients @ self.third).real
            + own**2 * self.fourth
        )
        total, squares = weights @ self.pair_sums, self._values(weights) ** 2 @ self.over_pairs
        transform, n = self.transform, self.transform.n
        size = n * (n / transform.total(2))
        if not transform.is_weighted or size < 4:
            return _parts(size, total, rows, squares)
        # The estimate is a ratio, so its variance is that of the sum of h_jl - θ·w_j·w_l.
        theta, (second, third, fourth) = total / transform.pairs, map(transform.total, (2, 3, 4))
        once, twice = (
            weights @ self.first.real + (coefficients @ sums).real - own * self._diagonal(power)
            for power, sums in enumerate(self.reweighted, 3)
        )
        rows += theta * (theta * (n * n * second - 2 * n * third + fourth) - 2 * (n * once - twice))
        both = weights @ transform.pair_sums(self.reweighted[0], 1, 2)
        squares += theta * (theta * (second**2 - fourth) - 2 * both)
        return _parts(size, 0 * total, rows, squares)

    def _diagonal(self, weighting: int) -> float:
        return float(self.transform.weights(2, weighting).sum())

    def _values(self, coefficients: Floats | Complexes, doubled: bool = False) -> Floats:
        """Re Σ coefficient_m·exp(imθ) around the circle; `doubled` counts each m > 0 twice."""
        if not doubled:
            coefficients = coefficients / 2
            coefficients[..., 0] *= 2
        return np.fft.irfft(coefficients, self.length, norm="forward")


def _parts(n: float, total: Floats, rows: Floats, squares: Floats) -> Floats:
    """Both parts of the variance of Σh. Each ζ is estimated without bias, then held at zero."""
    if n < 4:  # θ_k² has no unbiased estimate, so Hoeffding's bound 2·E[h²]/n stands in
        return np.maximum([0 * squares, 2 * (n - 1) * squares], 0)
    pairs = n * (n - 1.0)
    theta_squared = (total**2 - 4 * rows + 2 * squares) / (pairs * (n - 2) * (n - 3))
    linear = (rows - squares) / (pairs * (n - 2)) - theta_squared
    degenerate = squares / pairs - theta_squared - 2 * linear
    return pairs * np.maximum([4 * (n - 1) * linear, 2 * degenerate], 0)
