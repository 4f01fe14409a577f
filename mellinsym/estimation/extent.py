"""The sample's power spectrum against its noise, and how far the signal in it reaches."""

import math
from typing import Any, NamedTuple

import numpy as np

from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.empirical import MAX_OSCILLATIONS, EmpiricalTransform
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.path import CUTOFF_RANGE
from mellinsym.estimation.sample import Sample

_POINTS = 34  # up to the end of an octave; not a power of two, to stay clear of aliases
_NARROWEST = 1e-9  # range of log Y that the largest cut-off still resolves
_ONE_VALUE = 0.9  # of n, the ratio that a sample of equal values has at every frequency
_FINE_POINTS = 128  # in the search for the onset of rounding
_BAND = 1.25  # the ratio of its ends to its middle: wide enough not to take a dip for the end
_LOOK_AHEAD = 4  # times the extent, as far as a rule may still widen its search


class Extent(NamedTuple):
    """How far the spectrum stands above its noise.

    Attributes
    ----------
    cutoff : float
        The end of the first octave of frequencies that holds nothing but noise.
    plateau : float
        The signal-to-noise ratio of that noise. It is zero unless the data are heaped: ties keep
        the spectrum from ever falling to the floor that distinct values have.
    limit : float
        The largest cut-off that can be tried.
    """

    cutoff: float
    plateau: float
    limit: float


def signal_to_noise(transform: EmpiricalTransform, step: float, count: int) -> tuple[Floats, Any]:
    """The unbiased estimate of |M_c g|² over its noise floor at step, 2·step, …, count·step.

    Also the logarithm of that floor, which like observations in a group raise at some frequencies.
    """
    pair_sums, log_floor = (
        transform.independent_pairs(step, count + 1)[1:],
        transform.log_noise_floor,
    )
    ratios = pair_sums * math.exp(transform.log_pair_unit - log_floor)
    if transform.within is None:
        return ratios, log_floor
    raised = 1 + transform.noise(step, count + 1)[1][1:].clip(0)
    return ratios / raised, log_floor + np.log(raised)


def correlation_length(transform: EmpiricalTransform, step: float, count: int) -> float:
    """How many steps the spectrum's noise stays correlated, seen up to count·step.

    The noise at two frequencies has the squared correlation |M_(2c-1) g|² of their distance, up
    to its value at zero. The length is the integral of that over both signs of the distance.
    """
    sums = 1 + np.exp(2 * transform.log_ratio) * transform.sums(step, count + 1, power=2)
    return float(2 * np.trapezoid(np.abs(sums / sums[0]) ** 2))


class Spectrum(NamedTuple):
    """What `signal_to_noise` and `correlation_length` give, on steps from `step` on."""

    step: float
    ratios: Floats
    log_floors: Any
    correlation: float

    @classmethod
    def of(cls, transform: EmpiricalTransform, step: float, count: int) -> "Spectrum":
        """One far outlier is tempered: it would set the floor, though it all but cancels."""
        tempered = transform.tempered()
        ratios, log_floors = signal_to_noise(tempered, step, count)
        return cls(step, ratios, log_floors, correlation_length(tempered, step, count))


def find_extent(sample: Sample, c: float) -> Extent:
    """Scan the spectrum octave by octave. Nothing here depends on the unit of Y."""
    if sample.span < _NARROWEST:
        raise _too_concentrated(sample)
    limit = _power_of_two(min(MAX_OSCILLATIONS / sample.span, CUTOFF_RANGE[1]) / 2)
    end = _power_of_two(4 / sample.span)
    levels: dict[float, float] = {}
    while end <= limit:
        if (onset := _onset_of_rounding(sample, c, end)) < math.inf:
            return Extent(onset, 0.0, onset)
        # A summary refuses to go further. That is no loss if the spectrum has levelled off.
        if not sample.resolves(c, end) and _levelled_off(list(levels.values()), sample.size):
            break
        ratios = signal_to_noise(sample.transform(c, end), end / _POINTS, _POINTS)[0]
        levels[end] = float(ratios[_POINTS // 2 :].mean())
        if levels[end] < 1:
            return Extent(end, 0.0, min(limit, _onset_of_rounding(sample, c, _LOOK_AHEAD * end)))
        end *= 2
    plateau = min(levels.values(), default=math.inf)
    if plateau > _ONE_VALUE * sample.size:
        raise _too_concentrated(sample)
    return Extent(min(end for end in levels if levels[end] <= 2 * plateau), plateau, limit)


def _onset_of_rounding(sample: Sample, c: float, end: float) -> float:
    """The frequency from which half the spectrum is owed to the heaps; inf if not up to `end`."""
    if sample.heaps is None or not sample.resolves(c, end) or end * sample.span > MAX_OSCILLATIONS:
        return math.inf
    transform, step = sample.transform(c, end), end / _FINE_POINTS
    before, after = (
        each.means(step, _FINE_POINTS + 1)
        for each in (transform, sample.heaps.spread(transform, c))
    )
    floor = math.exp(transform.log_noise_floor - 2 * transform.log_heaviest)
    excess = np.cumsum(np.abs(after - before) ** 2 - np.maximum(np.abs(before) ** 2, 2 * floor) / 4)
    middles = np.arange(4, _FINE_POINTS / _BAND)
    owed = excess[(middles * _BAND).astype(int)] > excess[(middles / _BAND).astype(int)]
    return float(step * middles[owed.argmax()]) if owed.any() else math.inf


def _levelled_off(levels: list[float], n: float) -> bool:
    return len(levels) > 2 and min(levels[:-2]) / 2 < levels[-1] < _ONE_VALUE * n


def _power_of_two(value: float) -> float:
    return 2.0 ** math.floor(math.log2(value))


def _too_concentrated(sample: Sample) -> AssumptionError:
    return AssumptionError(
        f"No cut-off can be chosen from these {sample.n} observations: nearly all of their weight "
        "lies on one value, which a continuous error cannot produce unless the data are rounded."
    )
