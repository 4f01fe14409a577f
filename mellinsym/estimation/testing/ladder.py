"""The cut-offs over which a test takes its largest score."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.estimation.checks.rounding import refuse_rounding
from mellinsym.estimation.data.empirical import LogScale
from mellinsym.estimation.data.observations import Floats, whole_number
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.observed import Observed
from mellinsym.estimation.path import checked_cutoffs
from mellinsym.estimation.sample import Sample

MAX_DRAWS = 10**10
"""The limit on n × replicates, where samples are simulated. The time grows in proportion."""

MAX_REPLICATES = 10**7
MAX_CUTOFFS = 64

_FEWEST_GROUPS = 8  # whose signs have 128 patterns
_NARROWEST = 1e-10  # spread of log Y that a cut-off can resolve

# The default cut-offs, in radians for each standard deviation of log Y. Set by simulation.
_LOWEST = 0.5
_HIGHEST = 0.7  # times n^(2/5), the best order for a departure with one derivative and no error
_VISIBLE = 8.0  # noise floors that the largest departure must reach, after the error's damping
_ROUNDING_SCORE = 0.1  # standard errors that rounding may add; twice that lifts a 5% level to 8%


def default_cutoffs(
    spread: float,
    samples: Sequence[tuple[Kernel, float]],
    highest: float = math.inf,
    needs: Callable[[Floats], object] = len,
) -> tuple[float, ...]:
    """Each cut-off costs some power, so the ladder ends where no departure could show.

    `spread` is that of log Y, `samples` has the kernel and size of each, and `highest` is a limit
    in radians. `needs` raises AccuracyError at frequencies that the test cannot use.
    """
    unit = 1 / (2 * math.pi * spread)
    top = unit * min(_HIGHEST * min(n for _, n in samples) ** 0.4, highest)
    ladder = [min(kernel.spectrum.trusted(kernel.c, _LOWEST * unit) for kernel, _ in samples)]
    while (cutoff := math.sqrt(2) * ladder[-1]) <= top:
        try:
            between = np.linspace(ladder[-1], cutoff, 17)
            if not all(_shows(kernel, n, between) for kernel, n in samples):
                break
            needs(between)
        except AccuracyError:  # a transform has faded into its rounding, or into its noise
            break
        ladder.append(cutoff)
    return tuple(ladder)


def _shows(kernel: Kernel, n: float, ts: Floats) -> bool:
    if kernel.first_zero(float(ts[-1])) <= ts[-1]:
        return False
    faintest = kernel.log_gain(np.zeros(1))[0] + math.log(min(_VISIBLE / n, 0.5))
    return bool(kernel.log_gain(ts).min() >= faintest)


def given_cutoffs(cutoffs: object) -> tuple[float, ...]:
    """A user's cut-offs, checked and in increasing order."""
    increasing = checked_cutoffs(cutoffs)[0]
    if len(increasing) > MAX_CUTOFFS:
        raise ValueError(
            f"The test combines at most {MAX_CUTOFFS} cut-offs, not {len(increasing)}."
        )
    return tuple(increasing.tolist())


def require_weight(kernel: Kernel, cutoff: float, log_mass: float) -> None:
    """Refuse a `cutoff` below which the kernel has no mass, so that there is nothing to test."""
    if log_mass <= -1e300:
        raise ValueError(
            f"The weight of {kernel.functional!r} is zero up to the cut-off {cutoff:g}. "
            "Give larger cutoffs=."
        )


def clear_of_rounding(scores: Floats, samples: Sequence[Sample], thin: bool) -> NDArray[np.bool_]:
    """The cut-offs up to which the rounding alone would not pass for a departure from the null.

    `scores` are what it adds at each. Unless the ladder may be `thin`ned, all must be clear.
    """
    clear, heaped = scores < _ROUNDING_SCORE, [sample for sample in samples if sample.heaps]
    if heaped and not (clear.any() if thin else clear.all()):
        refuse_rounding(heaped[0], "the test would take for a departure from the null")
    return clear


def checked_scale(observed: Observed, c: float) -> LogScale:
    """That of log Y, for a test whose level is asymptotic and so needs enough to go on."""
    sample = observed.sample
    if sample.design.bounds is not None and sample.degrees_of_freedom < _FEWEST_GROUPS - 1.5:
        raise AssumptionError(
            f"These data count as {sample.degrees_of_freedom + 1:.0f} equal groups, and the test "
            f"needs {_FEWEST_GROUPS} to hold its level. Use smaller ones, if independent."
        )
    if not (scale := sample.log_scale(c)).spread > _NARROWEST:
        raise AssumptionError("The observations are all equal, which no continuous law explains.")
    return scale


def checked_replicates(replicates: object, draws: int = 1) -> int:
    """The number of simulated statistics, each of which takes so many `draws`."""
    limits = f" The limits are {MAX_REPLICATES:,} samples and {MAX_DRAWS:,} draws in all."
    most = min(MAX_REPLICATES, MAX_DRAWS // draws)
    return whole_number(replicates, "replicates", 1, most, limits)
