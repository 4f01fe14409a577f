"""The standard error of the estimator, from both parts of its Hoeffding decomposition.

It is the mean over pairs j ≠ l of h_jl = (Y_j Y_l)^(c-1) H(log Y_j - log Y_l), where H is the
Fourier transform of the kernel on [-k, k]. Its variance, 4ζ₁/n + 2ζ₂/(n(n-1)), is estimated from
three sums: of h, of its squared row sums, and of h². On the grid of the quadrature H is a
trigonometric polynomial, so all three follow from Fourier sums of the sample, with no pairs.

Weights multiply h_jl by w_j·w_l. Groups only scale both parts here, by how much they add to the
spectrum's noise; `estimate` then takes the linear part from each group's summed influence.
"""

from collections.abc import Sequence
from functools import lru_cache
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
    key = kernel, cutoffs.tobytes(), padded_span(transform.span, cutoffs[-1])
    rule = grid_rule(kernel, cutoffs, key[2])
    alone = transform if transform.within is None else transform._replace(within=None)
    pairs = _PairSums(alone, rule.step, rule.size)
    together = max(_BATCH // _angles(rule.size), 1)
    noise = None if transform.within is None else transform.noise(rule.step, rule.size)
    logs, log_effects = np.zeros((2, len(indices))), np.zeros(len(indices))
    for start in range(0, len(indices), together):
        batch = slice(start, start + together)
        weights, log_units, squared = _polynomials(*key, tuple(indices[batch]))
        parts = pairs(weights, squared)
        with np.errstate(divide="ignore", invalid="ignore"):
            if noise is not None:
                effect = np.fmax(1 + (weights @ noise[1]) / (weights @ noise[0]), _LEAST_EFFECT)
                parts, log_effects[batch] = parts * [effect, effect**2], np.log(effect)
            logs[:, batch] = np.log(parts) + 2 * (log_units + alone.log_pair_unit)
    return Variance(logs[0], logs[1], log_effects)


@lru_cache(maxsize=16)
def _polynomials(
    kernel: Kernel, packed_cutoffs: bytes, span: float, indices: tuple[int, ...]
) -> tuple[Floats, Floats, Floats]:
    """For some of the cut-offs: the coefficients of H, the logs of their units, and H²."""
    weights, log_units = grid_rule(kernel, np.frombuffer(packed_cutoffs), span).up_to(indices)
    return weights, log_units, _on_circle(weights) ** 2


def _angles(size: int) -> int:
    """Enough to hold the square of a polynomial with `size` coefficients."""
    from scipy.fft import next_fast_len

    return next_fast_len(4 * size, real=True)


def _on_circle(coefficients: Floats | Complexes) -> Floats:
    """Re Σ coefficient_m·exp(imθ), at the `_angles`."""
    halves = coefficients / 2
    halves[..., 0] *= 2
    return np.fft.irfft(halves, _angles(halves.shape[-1]), norm="forward")


class _PairSums:
    """Both parts of the variance of Σh, for any H(u) = Σ weight_m·cos(2π·m·step·u), m < size."""

    def __init__(self, transform: EmpiricalTransform, step: float, size: int) -> None:
        self.transform, self.ratio = transform, np.exp(transform.log_ratio)
        self.first, self.third = transform.sums(step, size), transform.sums(step, size, 3)
        self.fourth = transform.weights(4).sum()
        self.pair_sums = transform.pair_sums(self.first)
        # By Parseval, a polynomial's square is summed over the sample, or over its pairs, by
        # weighting its values at the `_angles` with these.
        second = transform.sums(step, 2 * size, 2)
        both = [second.conj(), transform.pair_sums(second, 2)]
        self.over_sample, self.over_pairs = np.fft.irfft(both, _angles(size))
        if transform.is_weighted:
            self.reweighted = [transform.sums(step, size, 1, weighting) for weighting in (2, 3)]

    def __call__(self, weights: Floats, squared: Floats) -> Floats:
        # Row j sums to amplitude_j·(B(offset_j) - amplitude_j·own), and B has these coefficients.
        coefficients = weights * (1 + self.ratio * self.first.conj())
        own = self.ratio * weights.sum(axis=1)
        rows = (
            (weights @ self.first.real) ** 2  # the row of the heaviest observation
            + _on_circle(coefficients) ** 2 @ self.over_sample
            - 2 * own * (coefficients @ self.third).real
            + own**2 * self.fourth
        )
        total, squares = weights @ self.pair_sums, squared @ self.over_pairs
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


def _parts(n: float, total: Floats, rows: Floats, squares: Floats) -> Floats:
    """Both parts of the variance of Σh. Each ζ is estimated without bias, then held at zero."""
    if n < 4:  # θ_k² has no unbiased estimate, so Hoeffding's bound 2·E[h²]/n stands in
        return np.maximum([0 * squares, 2 * (n - 1) * squares], 0)
    pairs = n * (n - 1.0)
    theta_squared = (total**2 - 4 * rows + 2 * squares) / (pairs * (n - 2) * (n - 3))
    linear = (rows - squares) / (pairs * (n - 2)) - theta_squared
    degenerate = squares / pairs - theta_squared - 2 * linear
    return pairs * np.maximum([4 * (n - 1) * linear, 2 * degenerate], 0)
