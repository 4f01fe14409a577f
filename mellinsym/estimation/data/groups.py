"""What the pairs within a group add to a sample's spectrum, which the estimators leave out."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from mellinsym.estimation.data.binning import compress_logs
from mellinsym.estimation.data.fourier import Complexes, SampledSums, fourier_sums
from mellinsym.estimation.data.observations import Floats, Indices

_BATCH = 1 << 16  # observations, or values of their groups' sums, that are handled together
_MANY, _MOST_PAIRED = 50_000, 12  # in so large a sample, groups up to this size go pair by pair
_AHEAD = 32  # times n^(1/8), the grid points that most samples need
_SIZES_PER_OCTAVE = 4  # groups are padded to a few sizes, by a fifth at most


class WithinGroups:
    """Sums over the groups of S_g(t), a group's own sum of terms, as functions of t.

    As in `EmpiricalTransform`, the heaviest observation is set apart and has the weight 1.

    Parameters
    ----------
    offsets, terms : ndarray
        Group by group, log Y less that of the heaviest, and weight times amplitude (0 for it).
    log_unit : float
        The logarithm of the amplitudes' unit.
    bounds, totals : ndarray
        Where the groups start and end, and the weight of each.
    heaviest : int
        The place of the heaviest observation.
    """

    def __init__(
        self,
        offsets: Floats,
        terms: Floats,
        log_unit: float,
        bounds: Indices,
        totals: Floats,
        heaviest: int,
    ) -> None:
        self._offsets, self._terms, self._bounds, self._totals = offsets, terms, bounds, totals
        home = int(np.searchsorted(bounds, heaviest, side="right")) - 1
        self._home = slice(bounds[home], bounds[home + 1])
        self.log_unit, self.home_total = log_unit, float(totals[home])
        self.squares, self.diagonal = float(totals @ totals), float(terms @ terms)
        sizes = np.diff(bounds)
        is_paired = (sizes <= _MOST_PAIRED) & (len(offsets) >= _MANY)
        self._paired, self._summed = np.flatnonzero(is_paired), np.flatnonzero(~is_paired)

    def sampled(self, span: float) -> SampledSums:
        """Σ|S_g|², Σ W_g·S_g with each group's weight W_g, and S_g of the heaviest's group."""
        # A large sample resolves more, and reading it a second time would cost the most.
        return SampledSums(
            partial(self._sums, span), span, int(_AHEAD * len(self._offsets) ** 0.125)
        )

    def _sums(self, span: float, step: float, count: int) -> Complexes:
        sums = np.zeros((3, count), dtype=np.complex128)
        for totals, offsets, terms in self._batches(self._summed, max(_BATCH // count, 1)):
            parts = np.ascontiguousarray(fourier_sums(offsets, terms, step, count)).view(np.float64)
            sums[0] += np.einsum("gt,gt->t", parts, parts).reshape(count, 2).sum(axis=1)
            sums[1] += (totals @ parts).view(np.complex128)
        if len(self._paired):
            reach, affordable = 2 * math.pi * step * count, len(self._offsets) / _MOST_PAIRED
            batches = partial(self._batches, self._paired, _BATCH)
            singles = ((logs.ravel(), (w[:, None] * t).ravel()) for w, logs, t in batches())
            pairs = (pair for _, logs, terms in batches() for pair in _pairs(logs, terms))
            for row, pieces in enumerate([pairs, singles]):
                sums[row] += fourier_sums(
                    *compress_logs(pieces, span, reach, affordable), step, count
                )
            sums[0].imag = 0
        sums[2] = fourier_sums(self._offsets[self._home], self._terms[self._home], step, count)
        return sums

    def _batches(self, groups: Indices, most: int) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Some `groups` of like size at a time: their weights, and rows of offsets and of terms."""
        starts = self._bounds[groups]
        sizes = self._bounds[groups + 1] - starts
        classes = np.ceil(_SIZES_PER_OCTAVE * np.log2(sizes)).astype(np.intp)
        for size_class in np.flatnonzero(np.bincount(classes)):
            alike = np.flatnonzero(classes == size_class)
            columns = np.arange(sizes[alike].max())
            together = max(min(_BATCH // len(columns), most), 1)
            for start in range(0, len(alike), together):
                members = alike[start : start + together]
                places = starts[members, None] + columns
                terms = self._terms.take(places, mode="clip")
                if sizes[members].min() < len(columns):
                    terms *= columns < sizes[members, None]
                yield self._totals[groups[members]], self._offsets.take(places, mode="clip"), terms


def _pairs(offsets: Floats, terms: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The differences of the offsets within each row, with masses whose sums give |S_g|²."""
    offsets, terms = offsets.T.copy(), terms.T.copy()
    yield np.zeros(1), np.array([np.vdot(terms, terms)])
    for lag in range(1, len(offsets)):
        yield (offsets[lag:] - offsets[:-lag]).ravel(), (2 * terms[lag:] * terms[:-lag]).ravel()
