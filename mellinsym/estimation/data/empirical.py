"""The empirical Mellin transform Σ Y_j^(c-1+2πit), free of overflow and cancellation."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.errors import AccuracyError
from mellinsym.estimation.data.fourier import (
    Complexes,
    SampledSums,
    fourier_sums,
)
from mellinsym.estimation.data.groups import WithinGroups
from mellinsym.estimation.data.influence import Units
from mellinsym.estimation.data.observations import Floats

MAX_OSCILLATIONS = 100_000
"""The limit on cut-off × range of log Y. Time and memory grow in proportion to that product."""

_LOG_LARGEST = 700  # just below that of the largest float64
_LEAST_APART = 1e-6  # of the sum over all pairs: the difference then keeps ten digits


class LogScale(NamedTuple):
    """The mean and standard deviation of a logarithm, to a few digits."""

    location: float
    spread: float


class EmpiricalTransform(NamedTuple):
    """The terms Y_j^(c-1+2πit) of one sample, or of one sample in each row.

    The heaviest term is set apart. Left in, it could cancel |Σ|² - Σ|·|² to nothing. Phases are
    measured from it, and the other terms in units of the second heaviest, so nothing overflows.

    Attributes
    ----------
    n : float
        The sample size, or the sum of the weights. The heaviest term has the weight 1.
    origin : float or ndarray
        log Y of the heaviest term.
    offsets : ndarray
        log Y - `origin` of the other terms.
    amplitudes : ndarray
        Their moduli, over that of the second heaviest.
    masses : ndarray or None
        How many observations each stands for, in a compressed sample. A weighted one has a row
        for each of the first four powers of the weights.
    log_heaviest, log_ratio : float or ndarray
        The logarithm of the heaviest modulus, and of the second heaviest over it.
    span : float
        A bound on the range of log Y.
    within : tuple or None
        For a sample in groups, its `WithinGroups` and their sums.
    latest : list or None
        Holds the last `sums`, which the estimate and its variance both need.
    """

    n: Any
    origin: Any
    offsets: Floats
    amplitudes: Floats
    masses: Floats | None
    log_heaviest: Any
    log_ratio: Any
    span: float
    within: tuple[WithinGroups, SampledSums] | None = None
    latest: list[tuple[Any, ...]] | None = None

    @classmethod
    def of(
        cls, values: Floats, c: float, span: float, weights: Floats | None = None
    ) -> "EmpiricalTransform":
        """From checked observations of shape (n,), or without `weights` also (replicates, n)."""
        column = heaviest_of(values, c)
        heaviest = (np.arange(len(values)), column) if values.ndim == 2 else column
        reference = values[heaviest]
        origin = np.log(reference)
        offsets = log_offsets(values, reference, span)
        exponents = (c - 1) * offsets
        exponents[heaviest] = -np.inf
        log_ratio = exponents.max(axis=-1)
        exponents -= log_ratio[..., None]
        amplitudes = np.exp(exponents, out=exponents)
        n, masses = values.shape[-1], None
        if weights is not None:
            masses = powers_of(weights / weights[heaviest])
            n, masses[:, heaviest] = masses[0].sum(), 0
        return cls(n, origin, offsets, amplitudes, masses, (c - 1) * origin, log_ratio, span)

    @classmethod
    def of_points(
        cls, n: float, origin: float, offsets: Floats, masses: Floats, c: float
    ) -> "EmpiricalTransform":
        """From the heaviest observation and weighted points that stand for all others."""
        exponents = (c - 1) * offsets
        log_ratio = exponents.max()
        span = float(max(offsets.max(), 0) - min(offsets.min(), 0))
        amplitudes = np.exp(exponents - log_ratio)
        return cls(n, origin, offsets, amplitudes, masses, (c - 1) * origin, log_ratio, span)

    @property
    def is_weighted(self) -> bool:
        """Whether the observations' weights differ."""
        return self.masses is not None and self.masses.ndim == 2

    def total(self, power: int) -> float:
        """The sum of a `power` of the observations' weights."""
        return 1 + float(self.weights(0, power).sum()) if self.is_weighted else self.n

    @property
    def pairs(self) -> float:
        """The sum of w_j·w_l over the ordered pairs of independent observations."""
        return self.n**2 - (self.total(2) if self.within is None else self.within[0].squares)

    @property
    def log_pair_unit(self) -> Any:
        """The logarithm of the factor that turns `pair_sums` into a mean over pairs."""
        return 2 * self.log_heaviest + self.log_ratio - math.log(self.pairs)

    @property
    def log_noise_floor(self) -> float:
        """log(mean(Y^(2c-2))/n): what sampling noise alone adds to the squared transform."""
        return float(self.log_moment(2, weighting=2)) - math.log(self.n)

    def tempered(self) -> "EmpiricalTransform":
        """The same terms, with the heaviest made no heavier than the second."""
        log_heaviest = self.log_heaviest + self.log_ratio
        return self._replace(log_heaviest=log_heaviest, log_ratio=np.zeros_like(self.log_ratio))

    def weights(self, power: int = 1, weighting: int | None = None) -> Floats:
        """Amplitude^`power` times weight^`weighting`, for all terms but the heaviest.

        By default the weight has the amplitude's power, or counts once if that is zero.
        """
        masses = self.masses
        if masses is not None and masses.ndim == 2:
            masses = masses[(weighting or power or 1) - 1]
        if not power:
            return np.ones_like(self.amplitudes) if masses is None else masses
        weights = self.amplitudes if masses is None else masses * self.amplitudes
        for _ in range(power - 1):  # several times faster than a general power
            weights = weights * self.amplitudes
        return weights

    def sums(
        self, step: float, count: int, power: int = 1, weighting: int | None = None
    ) -> Complexes:
        """The sum of all terms but the heaviest, at `count` multiples of `step` from zero."""
        if power != 1 or weighting or self.latest is None:
            return fourier_sums(self.offsets, self.weights(power, weighting), step, count)
        if (found := self.latest[0])[:2] != (step, count):
            sums = fourier_sums(self.offsets, self.weights(), step, count)
            found = self.latest[0] = step, count, sums
        return found[2]

    def means(self, step: float, count: int) -> Complexes:
        """The mean of all terms, in units of the heaviest, at `count` multiples of `step`."""
        return (1 + np.exp(self.log_ratio)[..., None] * self.sums(step, count)) / self.n

    def pair_sums(self, sums: Complexes, power: int = 1, weighting: int | None = None) -> Floats:
        """Σ_{j≠l} (Y_j Y_l)^(power·(c-1)) (Y_j/Y_l)^(2πit), from the `sums` of that power.

        The unit is the product of the two heaviest moduli, raised to `power`.
        """
        diagonal = self.weights(2 * power, 2 * (weighting or power)).sum(axis=-1, keepdims=True)
        among_the_rest = sums.real**2 + sums.imag**2 - diagonal
        return 2 * sums.real + np.exp(power * self.log_ratio)[..., None] * among_the_rest

    def independent_pairs(self, step: float, count: int) -> Floats:
        """`pair_sums` at `count` multiples of `step`, without the pairs that share a group."""
        pair_sums = self.pair_sums(self.sums(step, count))
        if self.within is None:
            return pair_sums
        apart = pair_sums - self._in_groups(step, count)[0]
        if not apart[0] > _LEAST_APART * pair_sums[0]:
            raise AccuracyError(
                "One group holds nearly all of the weight Y^(c-1), so its pairs with the others "
                "are lost to rounding. Use a functional with c nearer to 1."
            )
        return apart

    def noise(self, step: float, count: int) -> tuple[Floats, Floats]:
        """The variance of the mean term over the noise floor, and what the groups add to that."""
        ratio, squares, mean = math.exp(self.log_ratio), self.total(2), self.means(step, count)
        floor = 1 + ratio**2 * self.weights(2).sum()

        def centred(moduli: Any, first: Complexes, squares: float) -> Floats:
            return (moduli - 2 * (first * mean.conj()).real + squares * np.abs(mean) ** 2) / floor

        assert self.within is not None
        own = 1 + ratio * self.sums(step, count, 1, 2) if self.is_weighted else self.n * mean
        alone = centred(floor, own, squares)
        pairs, first = self._in_groups(step, count)
        groups = self.within[0]
        first = groups.home_total + ratio * (first + groups.least_total * self.sums(step, count))
        together = centred(floor + ratio * pairs, first, groups.squares)
        return alone, together - alone

    def _in_groups(self, step: float, count: int) -> tuple[Floats, Complexes]:
        """The part of `pair_sums` within groups, and the second of the groups' `sampled` sums."""
        assert self.within is not None
        groups, sampled = self.within
        squared, first, home = sampled.on_grid(step, count)
        unit = math.exp(groups.log_unit - self.log_heaviest - self.log_ratio)
        among_the_rest = unit**2 * squared.real
        return 2 * unit * home.real + math.exp(self.log_ratio) * among_the_rest, unit * first

    def log_moment(self, power: int, weighting: int = 1) -> Any:
        """The logarithm of the mean of Y^(power·(c-1))."""
        rest = np.exp(power * self.log_ratio) * self.weights(power, weighting).sum(axis=-1)
        return power * self.log_heaviest + np.log1p(rest) - math.log(self.n)

    def units(self) -> Units:
        """The observations of one sample, or the points that stand for them, as independent."""
        if self.masses is None:  # the heaviest is among them, with no amplitude
            return Units(self.offsets, float(self.origin), 1 / self.n)
        shares, squares = (np.append(self.weights(0, p), 1.0) / self.n**p for p in (1, 2))
        return Units(np.append(self.offsets, 0.0), float(self.origin), shares, squares=squares)

    def at(self, ts: Floats) -> Complexes:
        """The mean of Y^(c-1+2πit) at a vector of any `ts`, in units of exp(`log_heaviest`).

        >>> transform = EmpiricalTransform.of(np.array([1.0, 4.0]), c=1.5, span=2.0)
        >>> (transform.at(np.array([0.0])) * np.exp(transform.log_heaviest)).real.round(12)
        array([1.5])
        """
        largest = float(np.abs(ts).max())
        check_oscillations(self.span, largest)
        rest = SampledSums(self.sums, padded_span(self.span, largest), ahead=0)(np.abs(ts))
        rest.imag *= np.sign(ts)
        phases = np.exp(2j * math.pi * np.multiply.outer(self.origin, ts))
        return phases * (1 + np.exp(self.log_ratio)[..., None] * rest) / self.n


def heaviest_of(values: NDArray[Any], c: float) -> Any:
    """The place of the largest Y^(c-1), along the last axis."""
    return values.argmin(axis=-1) if c < 1 else values.argmax(axis=-1)


def log_offsets(values: Floats, reference: Any, span: float) -> Floats:
    """log Y less that of the `reference` of its row."""
    if span < _LOG_LARGEST:  # a ratio keeps more digits than a difference, but it can overflow
        ratios = values / reference[..., None]
        return np.log(ratios, out=ratios)
    return np.log(values) - np.log(reference)[..., None]


def powers_of(weights: Floats) -> Floats:
    """The first four powers of `weights`, one a row: the variance needs them all."""
    powers = np.empty((4, len(weights)))
    powers[0] = weights
    for lower, higher in pairwise(powers):
        np.multiply(lower, weights, out=higher)
    return powers


def padded_span(span: float, cutoff: float) -> float:
    """`span` rounded up to one of a few values, so that similar samples share their quadrature."""
    return 2.0 ** (math.ceil(3 * math.log2(max(span, 0.25 / max(cutoff, 1e-100), 1e-100))) / 3)


def check_oscillations(span: float, cutoff: float) -> None:
    """Refuse a cut-off past `MAX_OSCILLATIONS`."""
    if span * cutoff > MAX_OSCILLATIONS:
        raise ValueError(
            f"The cut-off {cutoff:g} is past the limit: times the range of log Y, {span:.4g}, it "
            f"may be at most {MAX_OSCILLATIONS:,}. Use a cut-off below "
            f"{MAX_OSCILLATIONS / span:.4g}."
        )
