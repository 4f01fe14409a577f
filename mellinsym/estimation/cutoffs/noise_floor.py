"""The default rule: stop where the signal sinks into the noise."""

import math
from dataclasses import dataclass
from functools import lru_cache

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

_LEVEL = 1 / 8  # of the threshold: the rule's one fitted constant
_STEPS = 64
_CENTRAL = range(8, 52)  # a stop here is finely resolved, and the fit has seen beyond it
_MAX_RETRIES = 40


@dataclass(frozen=True)
class NoiseFloor:
    """The default cut-off: the first k at which X's spectrum no longer stands clear of the noise.

    This rule is not the paper's. It has no oracle inequality, and rests on simulation.

    The signal is a decreasing fit to the unbiased estimate of |M_c f|², in units of the noise
    floor mean(Y^(2c-2))/(n·|M_c φ|²). The threshold that it must pass is typically 1 to 10, and
    higher where further frequencies would add much variance. Only ratios enter, so the choice
    does not depend on the unit of Y. The rule finds its own range of k, and stays short of a zero
    of M_c φ and of frequencies at which M_c φ cannot be computed.
    """

    def select(self, sample: Sample, kernel: Kernel) -> Selection:
        """Search on equal steps, and widen or narrow their range until the stop is central."""
        extent = find_extent(sample, kernel.c)
        top = extent.cutoff
        selection = _search_below(sample, kernel, top, extent.plateau)
        while selection.chosen >= _CENTRAL.stop and selection.cutoffs[-1] == top < extent.limit:
            top = min(2 * top, extent.limit)
            selection = _search_below(sample, kernel, top, extent.plateau)
        for _ in range(_MAX_RETRIES):
            if selection.chosen >= _CENTRAL.start:
                break
            selection = _search_below(sample, kernel, selection.cutoffs[-1] / 4, extent.plateau)
        return selection


def _search_below(sample: Sample, kernel: Kernel, top: float, plateau: float) -> Selection:
    """Search up to `top`, or as near to it as the error's transform is known and not zero."""
    for _ in range(_MAX_RETRIES):
        try:
            return _search(sample, kernel, min(top, 0.98 * kernel.first_zero(top / 0.98)), plateau)
        except AccuracyError as error:
            top, failure = 0.75 * top, error
    raise failure


def _search(sample: Sample, kernel: Kernel, top: float, plateau: float) -> Selection:
    cutoffs = np.linspace(0, top, _STEPS + 1)[1:]
    log_gain, log_kernel = _on_steps(kernel, cutoffs.tobytes())
    transform = sample.transform(kernel.c, top)
    path = evaluate_path(transform, kernel, cutoffs)
    variance = estimate_variance(transform, kernel, cutoffs, range(_STEPS))
    # Heaped data count as a sample that is smaller by the factor 1 + plateau.
    ratios = (signal_to_noise(transform, cutoffs[0], _STEPS) - plateau) / (1 + plateau)
    threshold = _threshold(transform, cutoffs, log_kernel, path, variance)
    signal = _decreasing_fit(ratios, log_gain)
    # Never drop a signal that is still half its peak, nor one of 2√n floors: that would cost a
    # bias of about twice the parametric standard error.
    ceiling = min(signal[0] / 2, 2 * math.sqrt(sample.n / (1 + plateau)))
    sunk = signal <= np.fmin(threshold, ceiling)
    chosen = int(sunk.argmax()) if sunk.any() else _STEPS - 1
    return Selection(chosen, cutoffs, path, variance)


@lru_cache(maxsize=128)
def _on_steps(kernel: Kernel, packed_cutoffs: bytes) -> tuple[Floats, Floats]:
    cutoffs = np.frombuffer(packed_cutoffs)
    return kernel.log_gain(cutoffs), kernel.log(cutoffs)


def _decreasing_fit(ratios: Floats, log_gain: Floats) -> Floats:
    """The ratios under a decreasing |M_c f|², fitted with weights of inverse variance."""
    from scipy.optimize import isotonic_regression

    # Where the gain is all but nil, so is the signal, and the fit would overflow.
    log_gain = log_gain - log_gain.max()
    gain = np.exp(np.maximum(log_gain, -100))
    fit = isotonic_regression(ratios / gain, weights=gain**2, increasing=False).x
    return np.where(log_gain > -100, gain * fit, 0)


def _threshold(
    transform: EmpiricalTransform,
    cutoffs: Floats,
    log_kernel: Floats,
    path: Floats,
    variance: Variance,
) -> Floats:
    """The signal-to-noise ratio that a frequency needs, to be worth the variance it adds.

    This product of unit-free factors was picked from many by simulation, not derived.
    """
    log_total = 2 * variance.log_standard_errors
    with np.errstate(all="ignore"):
        # What the noise floor at k would contribute over all of [-k, k], beside the estimate.
        log_noise = np.log(2 * cutoffs) + log_kernel + log_noise_floor(transform)
        log_share = log_noise - np.log(np.fmax.accumulate(path))
        share = np.exp(log_share + log_total - variance.log_degenerate)
        growth = np.sqrt(_elasticity(log_total) * _elasticity(variance.log_degenerate))
        return _LEVEL * growth * share * independent_frequencies(transform, cutoffs[0], _STEPS)


def _elasticity(logs: Floats) -> Floats:
    """d log V / d log k on equal steps from zero, held just above zero."""
    return np.maximum(np.gradient(logs) * np.arange(1, len(logs) + 1), 1e-3)
