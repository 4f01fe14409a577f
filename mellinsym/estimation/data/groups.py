"""What the pairs within a group add to a sample's spectrum, which the estimators leave out."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from mellinsym.estimation.data.binning import compress_logs
from mellinsym.estimation.data.design import Design
from mellinsym.estimation.data.fourier import Complexes, SampledSums, fourier_sums
from mellinsym.estimation.data.observations import BLOCK, Floats, Indices
from mellinsym.symbolic import derived_property

_MOST_PAIRED = 20  # groups up to this size go pair by pair
_PER_LAG = 1000  # observations that it takes to pay for the calls of each further lag
_LEAST_BINNED = 15_000  # so large a group is quicker to bin than to sum
_AHEAD = 55  # times n^(1/12), the grid points that most samples need
_SPARE = 2  # times the frequencies asked for, which bins resolve to spare a second pass
_PER_POINT = 40  # a point costs about as much to finish as so many values do to bin
_SIZES_PER_OCTAVE = 4  # groups are padded to a few sizes, by a fifth at most

Rows = tuple[Floats, Floats, Floats]
"""Some groups: by how much each outweighs the lightest, and a row each of offsets and of terms."""


class WithinGroups:
    """Sums over the groups of S_g(t), a group's own sum of terms, and of its weight W_g.

    As in `EmpiricalTransform`, the heaviest observation is set apart and has the weight 1.

    Parameters
    ----------
    logs, span, design
        log Y up to a constant, group by group; a bound on its range; and the groups and weights.
    c, heaviest
        The line, and the place of the heaviest observation on it.
    log_heaviest, log_ratio
        The logarithm of the heaviest modulus, and of the terms' unit over it.
    """

    def __init__(
        self,
        logs: Floats,
        span: float,
        design: Design,
        c: float,
        heaviest: int,
        log_heaviest: float,
        log_ratio: float,
    ) -> None:
        assert design.bounds is not None and design.totals is not None
        self._logs, self._span, self._c, self._heaviest = logs, span, c, heaviest
        self._weights, self._bounds, self._totals = design.weights, design.bounds, design.totals
        self._unit = 1.0 if design.weights is None else float(design.weights[heaviest])
        self._least = float(design.totals.min())
        self._paired = min(_MOST_PAIRED, len(logs) // _PER_LAG)
        self._binned: tuple[float, list[tuple[Floats, Floats]], list[Rows]] = 0.0, [], []
        self._of_middle = np.empty((2, 0), dtype=np.complex128)
        home = int(np.searchsorted(design.bounds, heaviest, side="right")) - 1
        self._home = slice(design.bounds[home], design.bounds[home + 1])
        self._log_ratio, self.log_unit = log_ratio, log_heaviest + log_ratio
        self.least_total = self._least / self._unit
        self.home_total = float(design.totals[home]) / self._unit
        self.squares = float(design.totals @ design.totals) / self._unit**2

    def sampled(self) -> SampledSums:
        """Σ|S_g|² less its diagonal, Σ (W_g - `least_total`)·S_g, and the heaviest's own S_g."""
        # A large sample resolves more, and reading it a second time would cost the most.
        return SampledSums(self._sums, self._span, int(_AHEAD * len(self._logs) ** (1 / 12)))

    @derived_property
    def _terms(self) -> Floats:
        exponents = self._logs - self._logs[self._heaviest]
        exponents *= self._c - 1
        exponents -= self._log_ratio
        exponents[self._heaviest] = -np.inf
        terms = np.exp(exponents, out=exponents)
        return terms if self._weights is None else terms * (self._weights / self._unit)

    def _sums(self, step: float, count: int) -> Complexes:
        if self._binned[0] < (reach := 2 * math.pi * step * count):
            self._binned = _SPARE * reach, *self._bin(_SPARE * reach)
        _, of_small, large = self._binned
        sums = np.zeros((3, count), dtype=np.complex128)
        for row, points in enumerate(of_small):
            sums[row] = fourier_sums(*points, step, count)
        # Groups of middle size cost by the frequency, so none is computed twice.
        known = self._of_middle.shape[1]
        middle = self._batches(self._paired + 1, _LEAST_BINNED - 1, 2 * BLOCK // count + 1)
        self._of_middle = np.hstack([self._of_middle, _summed(middle, step, known, count)])
        sums[:2] += self._of_middle + _summed(large, step, 0, count)
        sums[0] = sums[0].real - self._terms @ self._terms
        offsets = self._logs[self._home] - self._logs[self._heaviest]
        sums[2] = fourier_sums(offsets, self._terms[self._home], step, count)
        return sums

    def _bin(self, reach: float) -> tuple[list[tuple[Floats, Floats]], list[Rows]]:
        """Points that give the first two sums over the small groups; and the large groups'."""
        large = []
        for excess, offsets, terms in self._batches(_LEAST_BINNED, len(self._logs), 1):
            whole = [(offsets[0], terms[0])]
            logs, masses = compress_logs(whole, -self._span, self._span, reach, affordable=0)
            large.append((excess, logs[None], masses[None]))
        if not self._paired or not (total := self._terms.sum()):
            return [], large
        # The pairs within small groups are a tiny share of all, so they need fewer digits.
        share = min(self._paired * (self._terms @ self._terms) / total**2, 1)
        binning = self._span, reach, len(self._logs) / _PER_POINT, share
        pairs = (_pairs(*rows[1:]) for rows in self._batches(1, self._paired, BLOCK))
        small = [compress_logs(chain.from_iterable(pairs), 0, *binning)]
        if self._totals.max() > self._least:
            rows = self._batches(1, self._paired, BLOCK)
            singles = ((logs.ravel(), (w[:, None] * terms).ravel()) for w, logs, terms in rows)
            small.append(compress_logs(singles, -self._span, *binning))
        return small, large

    def _batches(self, fewest: int, most: int, together: int) -> Iterator[Rows]:
        """The groups within a range of sizes, those of like size and so many `together` at most."""
        for first in range(0, len(self._totals), BLOCK):
            sizes = np.diff(self._bounds[first : first + BLOCK + 1])
            for alike in _like_sized(sizes, fewest, most):
                stride = max(min(BLOCK // int(sizes[alike].max()), together), 1)
                for start in range(0, len(alike), stride):
                    members = alike[start : start + stride]
                    yield self._rows(first + members, sizes[members])

    def _rows(self, groups: Indices, sizes: Indices) -> Rows:
        """Shorter groups are padded with terms of zero. Like neighbours need no gathering."""
        width, start, stop = sizes.max(), self._bounds[groups[0]], self._bounds[groups[-1] + 1]
        if sizes.min() == width and stop - start == len(groups) * width:
            logs, terms = (
                each[start:stop].reshape(-1, width) for each in (self._logs, self._terms)
            )
        else:
            places = self._bounds[groups, None] + np.arange(width)
            logs, terms = (each.take(places, mode="clip") for each in (self._logs, self._terms))
            terms *= np.arange(width) < sizes[:, None]
        excess = (self._totals[groups] - self._least) / self._unit
        return excess, logs - self._logs[self._heaviest], terms


def _like_sized(sizes: Indices, fewest: int, most: int) -> list[Indices]:
    """The places of those `sizes` that lie within a range, class by class."""
    smallest, largest = sizes.min(), sizes.max()
    if largest < fewest or smallest > most:
        return []
    if smallest == largest:
        return [np.arange(len(sizes))]
    inside = np.flatnonzero((sizes >= fewest) & (sizes <= most))
    classes = np.ceil(_SIZES_PER_OCTAVE * np.log2(sizes[inside])).astype(np.intp)
    return [inside[classes == each] for each in np.flatnonzero(np.bincount(classes))]


def _summed(batches: Iterable[Rows], step: float, start: int, stop: int) -> Complexes:
    """Σ|S_g|² and Σ excess·S_g, at a range of multiples of `step`."""
    sums = np.zeros((2, stop - start), dtype=np.complex128)
    for excess, offsets, terms in batches:
        own = fourier_sums(offsets, terms, step, stop - start, start)
        parts = np.ascontiguousarray(own).view(np.float64)
        sums[0] += np.einsum("gt,gt->t", parts, parts).reshape(-1, 2).sum(axis=1)
        sums[1] += (excess @ parts).view(np.complex128)
    return sums


def _pairs(offsets: Floats, terms: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The distances between the offsets within each row, with masses whose sums give |S_g|²."""
    offsets, terms = offsets.T.copy(), terms.T.copy()
    yield np.zeros(1), np.array([np.vdot(terms, terms)])
    doubled = 2 * terms
    for lag in range(1, len(offsets)):
        distances = offsets[lag:] - offsets[:-lag]
        yield np.abs(distances, out=distances).ravel(), (doubled[lag:] * terms[:-lag]).ravel()
