"""A small stand-in for a sample of any size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mellinsym.display import html_table
from mellinsym.estimation.data.binning import Codes, Layout, Points, choose_layout, compress, encode
from mellinsym.estimation.data.design import NEGLIGIBLE, checked_weights
from mellinsym.estimation.data.empirical import powers_of
from mellinsym.estimation.data.heaps import NO_TIES, Tally
from mellinsym.estimation.data.observations import (
    BLOCK,
    Floats,
    Observations,
    blocks,
    checked_observations,
    real_number,
)

MAX_POINTS = 1 << 25
"""The most points a summary may need: its table takes 8 bytes for each."""

DEFAULT_REACH = 400.0
"""Enough for cut-offs up to 63."""

_FINEST_REACH = 1e12  # beyond this a bin would be narrower than float64 allows
# Cut-offs scale like 1/(range of log Y), so concentrated data get more reach in the same space.
_REACH_TIMES_SPAN = 4000.0


def needed_reach(c: float, cutoff: float) -> float:
    """A bound on the estimator's exponents: c - 1 + 2πit, and 2c - 2 on the diagonal."""
    return math.hypot(2 * (c - 1), 2 * math.pi * cutoff)


def ample_reach(span: float) -> float:
    """A reach that serves nearly every sample whose log Y has the range `span`."""
    return _REACH_TIMES_SPAN / max(span, _REACH_TIMES_SPAN / _FINEST_REACH)


@dataclass(frozen=True, eq=False, repr=False)
class SampleSummary:
    """A compressed sample, accepted wherever observations are.

    Make one with `SampleSummary.of` and merge two with ``+``. It serves every error law and
    functional, and gives the estimates of the full sample to 1e-10 of the integrand's size. It
    can carry weights, but not groups or replicates, which need to know who was observed.

    Attributes
    ----------
    n : int
        The number of observations.
    extremes : tuple of float
        The smallest and the largest observation, kept exactly because either can dominate.
    codes, masses : ndarray
        The weighted points that stand for all other observations.
    reach : float
        The largest ``|2(c - 1) + 2πik|`` that is resolved. Larger cut-offs k are refused.

    Examples
    --------
    >>> y = np.random.default_rng(0).lognormal(size=10_000)
    >>> summary = sum(SampleSummary.of(chunk) for chunk in np.split(y, 4))
    >>> summary.n, summary.extremes == (y.min(), y.max())
    (10000, True)
    """

    n: int
    extremes: tuple[float, ...]
    codes: Codes
    masses: Floats
    reach: float
    _requested: float = 0.0
    _tally: Tally = NO_TIES
    _extreme_weights: tuple[float, ...] = (1.0, 1.0)

    @classmethod
    def of(
        cls, y: object, *, weights: object = None, reach: float = DEFAULT_REACH
    ) -> "SampleSummary":
        """Summarise one chunk of data.

        Parameters
        ----------
        y : array_like
            A vector of positive observations, which may be empty or memory-mapped.
        weights : array_like, optional
            One for each observation, in the same unit in every chunk.
        reach : float
            Allows cut-offs up to reach/(2π) or more. The summary's size grows in proportion.

        Returns
        -------
        SampleSummary

        Examples
        --------
        >>> SampleSummary.of([1, 2, 5]).extremes
        (1.0, 5.0)
        """
        requested = real_number(reach)
        if not 1 <= requested <= _FINEST_REACH:
            raise ValueError(f"reach must be a number from 1 to {_FINEST_REACH:g}, not {reach!r}.")
        data = checked_observations(y, at_least=0)
        kept = None
        if weights is not None:
            data, kept = _with_weight(data, weights)
        granted = _granted(requested, (data.smallest, data.largest)[: len(data.values)])
        summary = summarise(data, granted, affordable=0, weights=kept)
        tally = Tally.of(data.values, kept)
        return replace(summary, reach=granted, _requested=requested, _tally=tally)

    def __add__(self, other: "SampleSummary") -> "SampleSummary":
        if not isinstance(other, SampleSummary):
            return NotImplemented
        if not (self.n and other.n):
            return self if self.n else other
        if self.masses.ndim != other.masses.ndim:
            raise ValueError("One summary has weights and the other has none. Give both weights.")
        ends = [end for each in (self, other) for end in each.weighted_extremes]
        values, weights = np.transpose(sorted(ends))
        extremes = (float(values[0]), float(values[-1]))
        requested = min(self._requested, other._requested)
        reach = min(self.reach, other.reach, _granted(requested, extremes))
        codes = np.concatenate([self.codes, other.codes, encode(values[1:-1].copy(), extremes[0])])
        inner = powers_of(weights[1:-1]) if self.masses.ndim == 2 else weights[1:-1]
        masses = np.hstack([self.masses, other.masses, inner])
        points, tally = _thinned(codes, masses, reach), self._tally.merged(other._tally)
        return SampleSummary(
            self.n + other.n, extremes, *points, reach, requested, tally, (weights[0], weights[-1])
        )

    @property
    def weighted_extremes(self) -> list[tuple[float, float]]:
        """Each of the `extremes`, with its weight."""
        return list(zip(self.extremes, self._extreme_weights, strict=False))

    def __radd__(self, other: int) -> "SampleSummary":
        """Let the built-in ``sum`` start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def points(self, reach: float) -> tuple[Codes, Floats]:
        """As few codes and masses as resolve `reach`, without the extremes."""
        if reach > self.reach:
            raise ValueError(
                f"This SampleSummary resolves |2(c - 1) + 2πik| up to {self.reach:.4g}, but "
                f"{reach:.4g} is needed. Summarise the data again with "
                f"SampleSummary.of(y, reach={math.ceil(2 * reach)}), or use a smaller cut-off."
            )
        return _thinned(self.codes, self.masses, reach)

    def thinned(self) -> "SampleSummary":
        """The same summary in as few points as its reach allows."""
        codes, masses = self.points(self.reach)
        return replace(self, codes=codes, masses=masses)

    def __repr__(self) -> str:
        return f"SampleSummary(n={self.n}, points={len(self.codes)}, reach={self.reach:.4g})"

    def _repr_html_(self) -> str:
        rows = [("observations", self.n), ("points", len(self.codes)), ("reach", self.reach)]
        return html_table("Sample summary", rows)


def summarise(
    data: Observations, reach: float, affordable: float, weights: Floats | None = None
) -> SampleSummary:
    """Compress checked observations in one pass, unless they are few already.

    The pass is quicker the more points are `affordable`.
    """
    n = len(data.values)
    extremes = (data.smallest, data.largest)[:n]
    ends = encode(np.array(extremes), data.smallest)
    layout = choose_layout(reach, int(ends[0]), int(ends[1]), affordable) if n > 2 else None
    pieces = (encode(block, data.smallest) for block in blocks(data.values))
    if layout is None or n <= layout.size / 2:
        codes = np.concatenate([ends[:0], *pieces])
        order = codes.argsort()
        kept = np.ones(n) if weights is None else weights[order]
        masses = kept[1:-1] if weights is None else powers_of(kept[1:-1])
        own = (*kept[:1].tolist(), *kept[-1:].tolist())
        return SampleSummary(n, extremes, codes[order[1:-1]], masses, reach, _extreme_weights=own)
    if weights is None:
        kept, points = np.ones(2), chain(map(Points, pieces), [Points(ends, -np.ones(2))])
    else:
        lowest, highest = data.values.argmin(), data.values.argmax()
        kept = weights.take([int(lowest), int(highest) if highest != lowest else -1])
        weighted = map(Points, pieces, map(powers_of, blocks(weights)))
        points = chain(weighted, [Points(ends, -powers_of(kept))])
    compressed = compress(points, _limited(layout, reach), () if weights is None else (4,))
    return SampleSummary(n, extremes, *compressed, layout.reach, _extreme_weights=tuple(kept))


def _with_weight(data: Observations, weights: object) -> tuple[Observations, Floats]:
    """The observations of positive weight, and their weights, which no chunk may rescale."""
    given, least, most = checked_weights(weights, len(data.values))
    if not least:
        data, given = checked_observations(data.values[given > 0], at_least=0), given[given > 0]
    if len(given) and not NEGLIGIBLE <= given.min() <= most <= 1 / NEGLIGIBLE:
        raise ValueError(
            f"In a summary, weights other than 0 must lie between {NEGLIGIBLE:g} and "
            f"{1 / NEGLIGIBLE:g}. Rescale them, by the same factor in every chunk."
        )
    return data, given


def _granted(requested: float, extremes: tuple[float, ...]) -> float:
    span = math.log(extremes[-1]) - math.log(extremes[0]) if extremes else 0.0
    return max(requested, ample_reach(span))


def _thinned(codes: Codes, masses: Floats, reach: float) -> tuple[Codes, Floats]:
    """Weighted points compressed once more, unless they are few already."""
    if not len(codes):
        return codes, masses
    layout = choose_layout(reach, int(codes.min()), int(codes.max()), affordable=0)
    if len(codes) <= layout.size / 2:
        return codes, masses
    return compress(_pieces(codes, masses), _limited(layout, reach), masses.shape[:-1])


def _pieces(codes: Codes, masses: Floats) -> Iterator[Points]:
    for start in range(0, len(codes), BLOCK):
        yield Points(codes[start : start + BLOCK], masses[..., start : start + BLOCK])


def _limited(layout: Layout, reach: float) -> Layout:
    if layout.size > MAX_POINTS:
        raise ValueError(
            f"Resolving |2(c - 1) + 2πik| = {reach:.4g} over the range of these data takes "
            f"{layout.size:,} points, past the limit of {MAX_POINTS:,}. Use a smaller cut-off or "
            "reach, or a functional with c nearer to 1."
        )
    return layout
