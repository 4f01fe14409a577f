"""What the pairs within a group add to a sample's spectrum, which the estimators leave out."""

from collections.abc import Iterator

import numpy as np

from mellinsym.estimation.data.fourier import Complexes, SampledSums, fourier_sums
from mellinsym.estimation.data.observations import Floats, Indices

_BATCH = 1 << 16  # observations, or values of their groups' sums, that are handled together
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

    def sampled(self, span: float) -> SampledSums:
        """Σ|S_g|², Σ W_g·S_g with each group's weight W_g, and S_g of the heaviest's group."""
        return SampledSums(self._sums, span)

    def _sums(self, step: float, count: int) -> Complexes:
        sums = np.zeros((3, count), dtype=np.complex128)
        for members, places, present in self._batches(max(_BATCH // count, 1)):
            each = fourier_sums(self._offsets[places], self._terms[places] * present, step, count)
            parts = np.ascontiguousarray(each).view(np.float64)
            sums[0] += np.einsum("gt,gt->t", parts, parts).reshape(count, 2).sum(axis=1)
            sums[1] += (self._totals[members] @ parts).view(np.complex128)
        sums[2] = fourier_sums(self._offsets[self._home], self._terms[self._home], step, count)
        return sums

    def _batches(self, most: int) -> Iterator[tuple[Indices, Indices, np.ndarray]]:
        """Groups of like size, the places of their observations in rows, and 0 for padding."""
        sizes = np.diff(self._bounds)
        classes = np.ceil(_SIZES_PER_OCTAVE * np.log2(sizes))
        for size_class in np.unique(classes):
            alike = np.flatnonzero(classes == size_class)
            columns = np.arange(sizes[alike].max())
            together = max(min(_BATCH // len(columns), most), 1)
            for start in range(0, len(alike), together):
                members = alike[start : start + together]
                present = columns < sizes[members, None]
                yield members, self._bounds[members, None] + columns * present, present
