"""The default rule: stop where the signal sinks into the noise."""

import math
from dataclasses import dataclass

import numpy as np

from mellinsym.errors import AccuracyError
from mellinsym.estimation.cutoffs.rule import Selection
from mellinsym.estimation.empirical import EmpiricalTransform
from mellinsym.estimation.kernel import Kernel
from mellinsym.estimation.observations import Floats
from mellinsym.estimation.path import evaluate_path
from mellinsym.estimation.sample import Sample
from mellinsym.estimation.spectrum import (
    find_extent,
    independent_frequencies,
    log_noise_floor,
    signal_to_noise,
)
from mellinsym.estimation.variance import Variance, estimate_variance

_STEPS = 64
_LEVEL = 0.38


@dataclass(frozen=True)
class NoiseFloor:
    """The default choice of the cut-off."""

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """Search on 64 equal steps, whose range is doubled or halved until the stop is central."""
        extent = find_extent(sample, kernel.c)
        top, tried = extent.cutoff, set()
        while True:
            tried.add(top)
            selection = _search_within_accuracy(sample, kernel, top, extent.plateau)
            reached = selection.cutoffs[-1]
            if selection.chosen < _STEPS / 8 and len(tried) < 4:
                top = reached / 4
            elif selection.chosen > 0.8 * _STEPS and reached == top:
                top = min(2 * top, extent.limit)
            if top in tried or (2 * top in tried and top > reached):
                return selection


def _search_within_accuracy(
    sample: Sample, kernel: Kernel, top: float, plateau: float
) -> Selection:
    """Search up to `top`, or as near to it as the error's transform is non-zero and known."""
    top = min(top, 0.98 * kernel.first_zero(top / 0.98))
    for _ in range(60):
        try:
            return _search(sample, kernel, top, plateau)
        except AccuracyError:
            top *= 0.8
    return _search(sample, kernel, top, plateau)


def _search(sample: Sample, kernel: Kernel, top: float, plateau: float) -> Selection:
    cutoffs = np.arange(1, _STEPS + 1) * (top / _STEPS)
    log_gain, log_kernel = kernel.log_gain(cutoffs), kernel.log(cutoffs)
    transform = sample.transform(kernel.c, top)
    path = evaluate_path(transform, kernel, cutoffs)
    variance = estimate_variance(transform, kernel, cutoffs, range(_STEPS))
    ratios = (signal_to_noise(transform, cutoffs[0], _STEPS) - plateau) / (1 + plateau)
    threshold = _threshold(transform, cutoffs, log_kernel, path, variance)
    sunk = ~(_decreasing_fit(ratios, log_gain) > threshold)
    chosen = int(sunk.argmax()) if sunk.any() else _STEPS - 1
    return Selection(chosen, cutoffs, path, variance.log_standard_errors)


def _decreasing_fit(ratios: Floats, log_gain: Floats) -> Floats:
    from scipy.optimize import isotonic_regression

    gain = np.exp(np.maximum(log_gain - log_gain.max(), -200))
    return gain * isotonic_regression(ratios / gain, weights=gain, increasing=False).x


def _threshold(
    transform: EmpiricalTransform,
    cutoffs: Floats,
    log_kernel: Floats,
    path: Floats,
    variance: Variance,
) -> Floats:
    with np.errstate(all="ignore"):
        log_total = np.logaddexp(variance.log_linear, variance.log_degenerate + math.log(3))
        growth = np.maximum(np.gradient(log_total) * np.arange(1, len(cutoffs) + 1), 1e-3)
        log_noise = np.log(2 * cutoffs) + log_kernel + log_noise_floor(transform)
        log_share = log_noise - np.log(np.fmax.accumulate(path))
        cells = independent_frequencies(transform, cutoffs[0], len(cutoffs))
        return (
            _LEVEL
            * np.sqrt(growth)
            * cells
            * np.exp(log_share + log_total - variance.log_degenerate)
        )
