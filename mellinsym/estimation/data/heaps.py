"""Tied observations, and the sample as it would be with each heap spread over its cell.

The model gives ties no chance, so they come from rounding. Spreading a heap over the values that
round to it is one more rounding error of the same size: whatever that changes is not to be trusted.
"""

from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.empirical import EmpiricalTransform
from mellinsym.estimation.data.observations import BLOCK, Floats, blocks, run_bounds
from mellinsym.numerics import float_rule

_MOST_VALUES = 4096  # in a tally: the rest each hold too little of the sample to matter
_FEWEST, _LEAST_SHARE = 4, 0.002  # in the largest heap; finer rounding moves θ by parts in 100,000
_NODES = 8  # of the Gauss rule that spreads a heap: exact until its cell spans two oscillations
_PROMINENCE = 3.0  # standard errors by which a favoured value stands above both its neighbours
_TOWERING = 3.0  # times both its neighbours: no mode of a smooth density is that sharp
_FEWEST_FAVOURED = 3  # values that make a coarser grid; fewer are just modes
_LEVELS = 3  # of favour, as for integers, then multiples of 5, then of 10


class Tally(NamedTuple):
    """The most frequent values of a sample, in increasing order, with their counts and weights."""

    values: Floats
    counts: Floats
    weights: Floats

    @classmethod
    def of(cls, observations: NDArray[Any], weights: Floats | None = None) -> "Tally":
        """A large sample is counted only if a small part of it shows heaps."""
        if len(observations) > BLOCK:
            part = observations[:: len(observations) // _MOST_VALUES]
            if not cls._counted(part).is_heaped(len(part)):
                return NO_TIES
        pieces = (blocks(each) for each in (observations, weights) if each is not None)
        return reduce(cls.merged, map(cls._counted, *pieces), NO_TIES)

    @classmethod
    def _counted(cls, observations: NDArray[Any], weights: Floats | None = None) -> "Tally":
        values = np.sort(observations)
        bounds = run_bounds(values)
        totals = counts = (bounds[1:] - bounds[:-1]).astype(float)
        if weights is not None:
            totals = np.add.reduceat(weights[observations.argsort()], bounds[:-1])
        return cls(values[bounds[:-1]], counts, totals)._pruned()

    def merged(self, other: "Tally") -> "Tally":
        """The tally of both samples."""
        if not len(self.values):
            return other
        values, *parts = np.hstack([self, other])
        values, places = np.unique(values, return_inverse=True)
        return Tally(values, *np.array([np.bincount(places, part) for part in parts]))._pruned()

    def is_heaped(self, n: int) -> bool:
        """Whether the ties among these `n` observations are more than stray ones."""
        return bool(self.counts.max(initial=0) >= max(_FEWEST, _LEAST_SHARE * n))

    def _pruned(self) -> "Tally":
        if len(self.values) <= _MOST_VALUES:
            return self
        kept = self.counts > np.sort(self.counts)[-_MOST_VALUES - 1]
        return Tally(*(part[kept] for part in self))


NO_TIES = Tally(*np.empty((3, 0)))


Direction = Literal["nearest", "centred", "down", "up"]
"""Which values a heap stands for: those nearest to it; as wide a range with it in the middle; or
those that are rounded down, or up, to it."""


class Heaps:
    """The heaps in the `tally` of `n` observations of some `total` weight, and a description."""

    def __init__(self, tally: Tally, n: int, total: float) -> None:
        self._total = total
        values, counts, weights = (part[tally.counts > 1] for part in tally)
        each = weights / counts
        self.description = (
            f"the data are rounded or heaped ({counts.sum():,.0f} of {n:,} observations share "
            f"{len(values):,} distinct value{'s' * (len(values) > 1)})"
        )
        self._all, self._grids = (values, weights), []
        for level in range(_LEVELS):
            excess, towering = _excess(counts)
            if np.count_nonzero(excess) < _FEWEST_FAVOURED or level + 1 == _LEVELS:
                break
            self._grids.append((values, each * (counts - excess)))
            values, counts, each = (part[excess > 0] for part in (values, excess, each))
        # Censored or imputed values have no cell. Leaving them out shows what they do.
        removed = towering * counts * min(n / 2 / max(float(towering @ counts), 1), 1)
        self._grids.append((values, each * (counts - removed)))
        self._removed = np.array([np.log(values), -each * removed])

    def spread(
        self, transform: EmpiricalTransform, c: float, cell: Direction = "nearest"
    ) -> EmpiricalTransform:
        """`transform`, which is on the line `c`, with each heap spread over its `cell`."""
        # Only the finest grid can have a direction: a favoured value draws from both sides.
        finest, *favoured = self._grids
        around: Direction = "centred" if cell == "centred" else "nearest"
        logs, masses = np.hstack(
            [
                _lost_zeros(*self._all, cell),
                _spread(*finest, cell),
                *(_spread(*grid, around) for grid in favoured),
                self._removed,
            ]
        )
        added, masses = logs - transform.origin, masses * (transform.n / self._total)
        kept, n = transform.weights(0), transform.n + masses.sum()
        if transform.is_weighted:  # the higher powers of the weights hardly matter here
            kept = transform.masses  # type: ignore[assignment]
            masses = np.outer([transform.total(p) / transform.n for p in range(1, 5)], masses)
        offsets = np.append(transform.offsets, added)
        return transform._replace(
            n=n,
            latest=None,
            offsets=offsets,
            amplitudes=np.append(
                transform.amplitudes, np.exp((c - 1) * added - transform.log_ratio)
            ),
            masses=np.append(kept, masses, axis=-1),
            span=max(float(np.ptp(offsets)), transform.span),
        )


def _spread(values: Floats, counts: Floats, cell: Direction) -> Floats:
    """Logs of Y, and masses at them, that take each heap away and put it back over its cell.

    A gap counts only if the next on that side is as wide. Otherwise a heap is missing from it.
    """
    gaps = np.diff(np.pad(values, 2, constant_values=np.nan))
    nearest = np.fmin(gaps[1:-2], gaps[2:-1])
    left, right = (
        np.fmin(np.fmax(np.minimum(*side), nearest), values) / values
        for side in [(gaps[:-3], gaps[1:-2]), (gaps[2:-1], gaps[3:])]
    )
    below, above = {
        "nearest": (left / 2, right / 2),
        "centred": ((left + right) / 4, (left + right) / 4),
        "down": (0 * right, right),
        "up": (left, 0 * left),
    }[cell]
    spread = _evenly(values, 1 - below, 1 + above, counts)
    return np.hstack([spread, [np.log(values), -counts]])


def _evenly(values: Floats, low: Floats | float, high: Floats | float, counts: Floats) -> Floats:
    """Each count spread from `low` to `high` times its value."""
    rule = float_rule(_NODES)
    factors = np.outer(low, (1 - rule.nodes) / 2) + np.outer(high, (1 + rule.nodes) / 2)
    return np.reshape(
        [np.log(values)[:, None] + np.log(factors), np.outer(counts, rule.weights / 2)], (2, -1)
    )


def _excess(counts: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """What each favoured value holds above its neighbours, and whether it towers over them."""
    left, right = np.append(0, counts[:-1]), np.append(counts[1:], 0)
    rival = np.maximum(left, right)
    favoured = counts - rival > _PROMINENCE * np.sqrt(counts + rival)
    return favoured * (counts - (left + right) / 2), favoured & (counts > _TOWERING * rival)


def _lost_zeros(values: Floats, counts: Floats, cell: Direction) -> Floats:
    """If the heaps reach down to the first step, the part of it that was rounded to zero."""
    if cell == "up" or len(values) < 2 or values[0] > values[1] / 1.9:
        return np.empty((2, 0))
    share = 1.0 if cell == "down" else 0.5
    lost = share * counts[:1] * min(counts[0] / counts[1], 1) ** 2  # the counts' trend goes on
    return _evenly(values[:1], 0.0, share, lost)
