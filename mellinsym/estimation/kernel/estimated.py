"""Error spectra that are estimated from data, and the one that an error sample gives."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from mellinsym.display import html_table
from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.empirical import MAX_OSCILLATIONS, LogScale, padded_span
from mellinsym.estimation.data.fourier import Complexes, SampledSums
from mellinsym.estimation.data.influence import Influence, Knots, Part
from mellinsym.estimation.data.observations import Floats, checked_observations
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.error_spectrum import EVERY_LINE, ErrorSpectrum
from mellinsym.estimation.sample import Sample

_FLOORS = 4.0  # below so many noise floors, dividing by |M φ|² adds more error than it removes
_SCAN = 8  # steps to the fastest oscillation: the spectrum is then nearly straight between them
_FIRST_STEPS = 168  # as far as the first grid of sums reaches
_ROUNDING = 1e-10  # of a mean of terms of modulus one, compressed or not
_NARROWEST = 1e-9  # range of log U that is told from a constant
LEAST_SPREAD = 1e-13
"""Stands for the spread of an error that is constant."""


class SampleMeans:
    """The mean of V^(c-1+2πit) over a sample that is kept small, at any c and t."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.span = sample.compact(), padded_span(max(sample.span, _NARROWEST), 1e99)
        self._lines: dict[float, tuple[SampledSums, float, float, float]] = {}

    def __call__(self, c: float, ts: Floats) -> tuple[Complexes, float, float]:
        """The means, and the mean of V^(2c-2), in units of the heaviest term; and its logarithm."""
        if c not in self._lines:
            transform = self.sample.transform(c, self.sample.ready_cutoff)
            unit = float(transform.log_heaviest)
            square = math.exp(transform.log_moment(2) - 2 * unit)
            sums = SampledSums(partial(self._means, c), self.span)
            self._lines[c] = sums, float(transform.origin), square, unit
        sums, origin, square, unit = self._lines[c]
        return sums(ts) * np.exp(2j * math.pi * origin * ts), square, unit

    def _means(self, c: float, step: float, count: int) -> Complexes:
        return self.sample.transform(c, step * count).means(step, count)

    def serves(self, c: float, frequency: float) -> bool:
        """Whether a grid up to twice this `frequency` is within the limits."""
        beyond = 2 * frequency
        return beyond * self.span < MAX_OSCILLATIONS and self.sample.resolves(c, beyond)


class EstimatedSpectrum(ErrorSpectrum):
    """A spectrum with sampling noise, trusted until it first sinks to four noise floors.

    `size` is the number of independent draws or subjects behind it.
    """

    strip = EVERY_LINE

    def __init__(self, means: SampleMeans, size: float) -> None:
        self._means, self.size = means, size
        self._trusted: dict[float, tuple[float, bool]] = {}

    def estimate(self, c: float, ts: Floats) -> tuple[Complexes, Floats]:
        """`log` and `log_noise`."""
        raise NotImplementedError

    def scale(self) -> LogScale:
        """The mean and spread of log U."""
        raise NotImplementedError

    def log(self, c: float, ts: Floats) -> Complexes:
        return self.estimate(c, ts)[0]

    def log_noise(self, c: float, ts: Floats) -> Floats:
        return self.estimate(c, ts)[1]

    def trusted(self, c: float, up_to: float) -> float:
        reached, has_ended = self._trusted.get(c, (0.0, False))
        step = 1 / (_SCAN * self._means.span)
        while reached < up_to and not has_ended:
            count = max(4 * round(reached / step), _FIRST_STEPS)
            clear = self._clear(c, step * np.arange(count + 1.0))
            if not clear[0]:
                raise AssumptionError(
                    f"{self!r} says too little of the error on the line c = {c:g}: it is too "
                    "small, or a few values outweigh the rest. Use more draws"
                    + ("." if c == 1 else ", or c nearer to 1.")
                )
            reached = step * (count if clear.all() else int(clear.argmin()))
            has_ended = not (clear.all() and self._means.serves(c, 4 * reached))
            self._trusted[c] = reached, has_ended
        return min(reached, up_to)

    def _clear(self, c: float, ts: Floats) -> np.ndarray:
        """For each step between `ts`, whether all of it stays clear of the noise."""
        logs, log_noise = self.estimate(c, ts)
        ratios = np.exp(np.minimum(logs.real - log_noise, 50) + 1j * logs.imag)
        # Without the turning that the error's scale causes, a zero shows as a chord through 0.
        ratios *= np.exp(-2j * math.pi * self._location(c) * ts)
        starts, chords = ratios[:-1], np.diff(ratios)
        along = -(starts * chords.conj()).real / np.maximum(np.abs(chords) ** 2, 1e-300)
        return np.abs(starts + along.clip(0, 1) * chords) ** 2 >= _FLOORS

    def _location(self, c: float) -> float:
        return 0.0

    def peak(self, c: float) -> float:
        raise AssumptionError(
            f"The Goldenshluger–Lepski penalty needs the error's density, which {self!r} does not "
            "give. Use the default rule, or a number."
        )


class ErrorSample(EstimatedSpectrum):
    """An unknown error, known through independent draws of U, such as calibration measurements.

    Pass it as ``error=``. The squared modulus of the error's transform is estimated without bias
    from the pairs of draws. A cut-off ends where that estimate falls to four times its noise
    floor, mean(U^(2c-2))/m, and the draws' own noise enters every standard error, band and test.

    Parameters
    ----------
    u : array_like or SampleSummary
        The m positive draws. They must be independent of each other and of the data.

    Attributes
    ----------
    n : int
        Their number.

    Examples
    --------
    >>> import mellinsym as ms
    >>> X, U = ms.Gamma(4, 1), ms.Beta(3, 1)
    >>> y, u = (X * U).sample(2000, rng=0), U.sample(2000, rng=1)
    >>> result = ms.estimate(y, error=ms.ErrorSample(u), functional=ms.DensityNorm())
    >>> low, high = result.truncated_interval()
    >>> low < 5 / 32 < high
    True
    """

    def __init__(self, u: ArrayLike | SampleSummary) -> None:
        draws = u if isinstance(u, SampleSummary) else checked_observations(u, name="u")
        sample = Sample(draws)
        super().__init__(SampleMeans(sample), sample.size)
        self.n = sample.n

    def estimate(self, c: float, ts: Floats) -> tuple[Complexes, Floats]:
        means, square, unit = self._means(c, ts)
        floor = square / self.size
        # Far below its floor the estimate is never used, and only has to stay finite.
        pairs = np.maximum((np.abs(means) ** 2 - floor) / (1 - 1 / self.size), floor / _FLOORS)
        logs = unit + np.log(pairs) / 2 + 1j * np.angle(means)
        return logs, np.full(len(ts), unit + math.log(floor) / 2)

    def scale(self) -> LogScale:
        location, spread = self._means.sample.log_scale(1.0)
        return LogScale(location, max(spread, LEAST_SPREAD))

    def influence(self, c: float, ts: Floats, coefficients: Complexes) -> Influence:
        sample, top = self._means.sample, float(ts.max())
        unit = float(sample.transform(c, top).log_heaviest)
        knots = Knots.across(sample.units(c, top), top)
        table = knots.waves(c, ts, coefficients * np.exp(unit - self.log(c, ts)), unit)
        return Influence([Part([knots.centred(table)])])

    def is_same(self, other: object) -> bool:
        """Whether `other` holds the same draws, so that its noise is the same too."""
        if not isinstance(other, ErrorSample):
            return False
        ts = np.geomspace(0.1, 10, 8) / self._means.span
        same = self.size == other.size and self._means.span == other._means.span
        return same and np.allclose(self._means(1, ts)[0], other._means(1, ts)[0], 0, _ROUNDING)

    def _location(self, c: float) -> float:
        return self._means.sample.log_scale(c).location

    def __repr__(self) -> str:
        return f"ErrorSample(n={self.n})"

    def _repr_html_(self) -> str:
        return html_table("Error sample", [("draws", self.n)])
