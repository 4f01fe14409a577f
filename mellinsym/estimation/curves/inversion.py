"""The inverse Mellin transform of the sample's spectrum over the error's, cut off at k."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mellinsym.errors import AccuracyError
from mellinsym.estimation.data.empirical import MAX_OSCILLATIONS, EmpiricalTransform, padded_span
from mellinsym.estimation.data.fourier import Complexes, fourier_sums
from mellinsym.estimation.data.observations import Floats, Indices
from mellinsym.estimation.extent import find_extent, signal_to_noise
from mellinsym.estimation.kernel.bridges import bridged
from mellinsym.estimation.kernel.kernel import Kernel, as_far_as_known, error_scale
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.sample import Sample

_STEPS = 256  # cut-offs that are tried
_PRICE = 1.5  # of a frequency, in noise floors; set by simulation
_NODES_AT_ONCE, _TERMS_AT_ONCE = 1 << 14, 1 << 18  # bound the memory
_KNOTS_PER_PERIOD, _FEWEST_KNOTS = 32, 4096  # straight lines then miss a ripple by 0.5% of it
_LAST = 0.1  # of the frequencies, which show how strong the spectrum is at the cut-off
_LOG_LARGEST = 600.0  # sums of such terms stay within float64


class Waves(NamedTuple):
    """The integral as exp(`log_unit`)·Re Σ weight·mean·exp(-2πi·frequency·(log x - middle))."""

    frequencies: Floats
    weights: Complexes
    means: Complexes
    log_unit: float

    def at(self, offsets: Floats) -> Complexes:
        """The exponentials, with a row for each log x - middle."""
        return np.exp(-2j * math.pi * np.outer(offsets, self.frequencies))


@dataclass(frozen=True, eq=False)
class Inversion:
    """∫ x^(-c-2πit) M̂(t)/M_c φ(t) dt over [-k, k], or with `tail` its integral from x on.

    Attributes
    ----------
    transform : EmpiricalTransform
        M̂, the mean of Y^(c-1+2πit).
    kernel : Kernel
        That of the squared norm of the curve, whose quadrature resolves this integrand too.
    cutoff : float
        k.
    tail : bool
        Whether the curve is the survival function.
    middle, radius : float
        The range of log x in which the data can place X.
    """

    transform: EmpiricalTransform
    kernel: Kernel
    cutoff: float
    tail: bool
    middle: float
    radius: float

    @classmethod
    def of(cls, sample: Sample, kernel: Kernel, cutoff: float, *, tail: bool) -> "Inversion":
        """The range is that of log Y, moved back by the error and widened by both blurs."""
        transform = sample.transform(kernel.c, cutoff)
        location, spread = error_scale(kernel)
        # The origin is the heaviest observation: the smallest if c < 1, or else the largest.
        middle = float(transform.origin) + (sample.span if kernel.c < 1 else -sample.span) / 2
        radius = sample.span / 2 + spread + 0.5 / cutoff
        return cls(transform, kernel, cutoff, tail, middle - location, radius)

    def __call__(self, logs: Floats) -> Floats:
        """The survival function, or x times the density, at a vector of finite log x."""
        values = np.empty(len(logs))
        for part, waves in self.in_batches(logs):
            sums = waves.at(logs[part] - self.middle) @ (waves.weights * waves.means)
            values[part] = self._finished(logs[part], sums.real, waves)
        return values

    def in_batches(self, logs: Floats, most: int = 1 << 30) -> Iterator[tuple[Indices, Waves]]:
        """Some places in `logs` of x at a time, in order, with a quadrature that serves them."""
        octaves = np.ceil(np.log2(np.maximum(np.abs(logs - self.middle) / self.radius, 1)))
        # A far point needs a finer quadrature, which must not change the value at a near one.
        for octave in np.unique(octaves)[::-1]:
            waves = self._waves(self.radius * 2**octave)
            members = np.flatnonzero(octaves == octave)
            together = min(max(_TERMS_AT_ONCE // len(waves.frequencies), 1), most)
            for start in range(0, len(members), together):
                yield members[start : start + together], waves

    def table(self) -> tuple[Floats, Floats]:
        """Equal steps of log x across the range, fine enough for straight lines, and the values."""
        periods = 2 * self.radius * self.cutoff
        count = 2 ** math.ceil(math.log2(max(_KNOTS_PER_PERIOD * periods, _FEWEST_KNOTS)))
        logs = self.middle + np.linspace(-self.radius, self.radius, count)
        waves = self._waves(self.radius)
        amplitudes = waves.weights * waves.means * waves.at(np.array([-self.radius]))[0]
        sums = fourier_sums(-waves.frequencies, amplitudes, 2 * self.radius / (count - 1), count)
        return logs, self._finished(logs, sums.real, waves)

    def ripple(self, logs: Floats) -> Floats:
        """About how far the frequencies beyond the cut-off would move the curve.

        They are taken to go on as strong as the last ones kept, for a third of k.
        """
        waves = self._waves(self.radius)
        last = waves.frequencies > (1 - _LAST) * self.cutoff
        amplitude = np.abs(waves.weights * waves.means) @ last / (3 * _LAST)
        return self.scaled(logs, amplitude, waves)

    def _waves(self, radius: float) -> Waves:
        """The quadrature for log x within `radius` of the middle."""
        c, span = self.kernel.c, radius + self.radius
        if span * self.cutoff > 2 * MAX_OSCILLATIONS:
            raise ValueError(
                f"With the cut-off {self.cutoff:g}, the inversion at a distance of {radius:.4g} in "
                f"log x from the data takes more than {2 * MAX_OSCILLATIONS:,} oscillations. Ask "
                "for points nearer to the data, or use a smaller cut-off."
            )
        gauss = panels(self.kernel, np.array([self.cutoff]), padded_span(span, self.cutoff))
        ts = gauss.nodes.ravel()
        line = c + 2j * math.pi * ts
        logs = (
            gauss.log_weights.ravel()
            + self.kernel.bridges.log(ts)
            - self.kernel.spectrum.log(c, ts)
        )
        logs -= 2j * math.pi * self.middle * ts + (np.log(line - 1) if self.tail else 0)
        peak = float(logs.real.max())
        parts = np.array_split(ts, math.ceil(len(ts) / _NODES_AT_ONCE))
        spectrum = np.concatenate([self.transform.at(part) for part in parts])
        return Waves(ts, np.exp(logs - peak), spectrum, peak + self.transform.log_heaviest)

    def scaled(self, logs: Floats, sums: Floats, waves: Waves) -> Floats:
        """`sums` of `waves`, in the unit of the curve."""
        with np.errstate(over="ignore", invalid="ignore"):
            return sums * np.exp(waves.log_unit + (1 - self.kernel.c) * logs)

    def _finished(self, logs: Floats, sums: Floats, waves: Waves) -> Floats:
        c, values = self.kernel.c, self.scaled(logs, sums, waves)
        if not np.isfinite(values).all():
            raise AccuracyError(
                f"The inversion with c = {c:g} and the cut-off {self.cutoff:g} overflows float64 "
                f"at log x = {logs[~np.isfinite(values)][0]:.6g}. Use a smaller cut-off, or a c "
                "nearer to 1."
            )
        # The tail's transform has a pole at c = 1. Left of it the integral is S - 1, and on it the
        # principal value is S - 1/2.
        return values + (1 - np.sign(c - 1)) / 2 if self.tail else values


def choose_cutoff(sample: Sample, kernel: Kernel) -> tuple[float, Kernel]:
    """The k that minimises an estimate of the integrated squared error, and the kernel for it.

    A frequency removes a(t)·|M_c g|² of squared bias and adds a(t) noise floors of variance, so it
    pays where the signal-to-noise ratio passes 1. But a(t) can explode, and then one lucky peak of
    noise outweighs all the signal. Such a peak passes a price p with probability e^-p, so the price
    rises by log a(t). For the same reason k stays below the best cut-off for equal weights.
    """
    extent = find_extent(sample, kernel.c)
    step = 4 * kernel.spectrum.trusted(kernel.c, extent.cutoff / 4) / _STEPS
    ratios = signal_to_noise(sample.transform(kernel.c, extent.cutoff), step, _STEPS)[0]
    ratios = (ratios - extent.plateau) / (1 + extent.plateau)
    half_the_peak = ratios[0] / 2  # even a handful of observations gives a curve
    count = _best_count(ratios - min(_PRICE, half_the_peak))

    def steps(top: float) -> tuple[Kernel, Floats, Floats]:
        cutoffs = step * np.arange(1, max(int(top / step + 1e-9), 1) + 1, dtype=np.float64)
        crossing = bridged(kernel, sample, cutoffs[-1])
        return crossing, cutoffs, panels(crossing, cutoffs).log_masses()

    top = kernel.spectrum.trusted(kernel.c, count * step)
    kernel, cutoffs, log_masses = as_far_as_known(steps, top)
    log_amplification = (log_masses - log_masses[0]).clip(max=_LOG_LARGEST)
    prices = np.minimum(_PRICE + log_amplification.clip(0), half_the_peak)
    profits = ratios[: len(cutoffs)] - prices
    barred = np.where(kernel.bridges.place_stops(cutoffs)[0], -np.inf, 0)
    count = _best_count(profits)
    totals = np.cumsum(np.exp(log_amplification) * profits) + barred
    return float(cutoffs[totals[:count].argmax()]), kernel


def _best_count(profits: Floats) -> int:
    return int(np.cumsum(profits).argmax()) + 1
