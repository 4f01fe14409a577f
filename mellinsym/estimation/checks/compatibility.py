"""Whether the error law can have produced the data at all.

Y = X·U has |E Y^(2πit)| ≤ |E U^(2πit)| = ρ(t), whatever the law of X. That is the necessary
condition on the line c = 1, where all terms have modulus one, so no tail of Y weighs on the test.

Let S be the sum of the n terms. Expanding exp(λ·cos) in Bessel functions and averaging over the
phase gives E I₀(λ|S|) ≤ mⁿ, with m = e^λ - 2·I₁(λ)·(1 - ρ(t)) - 2·I₂(λ)·(1 - ρ(2t)). So any mean of
I₀(λ|S|)/mⁿ over fixed t and λ passes a level E with probability at most 1/E, for every n.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.observations import BLOCK, Floats
from mellinsym.estimation.kernel.error_spectrum import has_moments
from mellinsym.estimation.kernel.kernel import Kernel, as_far_as_known, error_scale
from mellinsym.estimation.sample import Sample

# E: a right error law is refused at most once in so many samples. Larger samples have power to
# spare, so it rises as 10·n², and even a long simulation never meets a false refusal.
_LEAST_EVIDENCE, _MOST_EVIDENCE = 2e3, 1e7
_STEP, _STEPS = 0.25, 64  # in radians for each standard deviation of log U; ρ falls within a few
_TILTS = np.array([[9.0], [20.0]])  # λ·√n: the best for terms of full, and of low, variance
_LARGEST_TILT = 2.5  # beyond it the higher Bessel terms, which are bounded by 1, rule m
_NOISE_FLOORS = 4.0  # by which an estimated ρ may be too low
_RESAMPLING = 3.0  # a bootstrap sample has twice the noise of a fresh one, and should pass too


def require_compatible(sample: Sample, kernel: Kernel) -> None:
    """Refuse a sample whose spectrum stands above the error's, on strong evidence."""
    step, bounds = _error_moduli(kernel)
    if (count := min(len(bounds) // 2, int(sample.ready_cutoff / step))) < 1:
        return
    transform = sample.transform(1.0, count * step)
    means = transform.means(step, count + 1)[1:]
    moduli = np.abs(means)
    if sample.heaps is not None:  # rounding is not to be blamed on the error law
        spread = sample.heaps.spread(transform, 1.0).means(step, count + 1)[1:]
        moduli = (moduli - 2 * np.maximum.accumulate(np.abs(spread - means))).clip(0)
    n = _independent_observations(sample)
    tilts, log_moments = _log_moments(kernel, n)
    scaled = tilts * n * moduli
    evidence = np.log(special.i0e(scaled)) + scaled - log_moments[:, :count]
    level = min(max(10 * n**2, _LEAST_EVIDENCE), _MOST_EVIDENCE)
    if np.logaddexp.reduce(evidence, axis=None) > math.log(level * _STEPS * len(_TILTS)):
        worst = evidence.max(axis=0).argmax()
        heaped = f" Also, {sample.heaps.description}." if sample.heaps else ""
        raise AssumptionError(
            f"The error law {kernel.spectrum!r} cannot have produced these data: they are more "
            "concentrated than the error alone would leave them. For any X, |E Y^(2πit)| is at "
            f"most {bounds[worst]:.3g} at t = {(worst + 1) * step:.3g}, but the sample has "
            f"{abs(means[worst]):.3g}. Check the error law, and whether the data are rounded."
            + heaped
        )


def _independent_observations(sample: Sample) -> float:
    """n, discounted for repeated observations, of which a large sample's tally may not know.

    By Jensen's inequality, the bound holds for weights and groups if the heaviest unit counts as 1.
    """
    counts, n = sample.tally.counts, float(sample.n)
    repeats = counts @ (counts - 1) / n if n <= BLOCK else math.inf
    if (totals := sample.design.totals) is not None:
        n = math.floor(totals.sum() / totals.max())
    elif sample.size < n:  # a summary knows only the power sums of its weights
        transform = sample.transform(1.0, 0.0)
        n = math.floor(transform.n / transform.total(4) ** 0.25)
    return n / min(1 + 2 * float(repeats), _RESAMPLING)


@lru_cache(maxsize=128)
def _error_moduli(kernel: Kernel) -> tuple[float, Floats]:
    """A step in t, and bounds on ρ at its multiples, as far as they are known."""
    spectrum, step = kernel.spectrum, _STEP / (2 * math.pi * error_scale(kernel).spread)
    if not has_moments(spectrum, 1):
        return step, np.empty(0)

    def moduli(top: float) -> Floats:
        ts = step * np.arange(1, int(top / step) + 1, dtype=np.float64)
        noise = _NOISE_FLOORS * np.exp(spectrum.log_noise(1.0, ts))
        return np.minimum(np.exp(spectrum.log(1.0, ts).real) + noise, 1)

    return step, as_far_as_known(moduli, spectrum.trusted(1.0, (2 * _STEPS + 0.5) * step))


@lru_cache(maxsize=128)
def _log_moments(kernel: Kernel, n: float) -> tuple[Floats, Floats]:
    """A column of λ, and log mⁿ for each λ and t."""
    bounds = _error_moduli(kernel)[1]
    tilts = np.minimum(_TILTS / math.sqrt(n), _LARGEST_TILT)
    first, second = (
        2 * special.ive(order, tilts) * (1 - bounds[order - 1 :: order][: len(bounds) // 2])
        for order in (1, 2)
    )
    return tilts, n * (tilts + np.log1p(-first - second))
