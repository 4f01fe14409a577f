"""Each independent unit's summed influence: the source of standard errors, bands and null laws.

To first order, a statistic errs by the mean of one function of log Y over the observations. That
function is tabulated once, for several statistics at a time. Its sums over groups are independent,
so their squares estimate the variance, and their sum with random signs imitates the error itself.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.fourier import Complexes, fourier_sums
from mellinsym.estimation.data.observations import Floats, Indices

_KNOTS_PER_PERIOD, _FEWEST_KNOTS = 64, 1024  # the nearest knot then adds 0.1% to a variance at most
_LARGEST_TABLE = 1 << 25  # numbers; a quarter of a gigabyte
_BATCH = 1 << 16  # numbers in the rows that are held at a time
_MOST_SIGNS = 2000  # a sum of more random signs is as good as normal


class Units(NamedTuple):
    """Observations of one kind, and the independent units that they belong to.

    Attributes
    ----------
    offsets, origin
        Their logarithms are `origin` + `offsets`.
    shares : ndarray or float
        The weight of each in their mean, or the one that all have.
    bounds : ndarray or None
        Where each unit starts, and where the last one ends. None if each observation is one.
    squares : ndarray or None
        For the points of a compressed sample, the sum of the squared shares that each stands for.
    """

    offsets: Floats
    origin: float
    shares: Floats | float
    bounds: Indices | None = None
    squares: Floats | None = None

    @property
    def size(self) -> int:
        """The number of units."""
        return len(self.offsets) if self.bounds is None else len(self.bounds) - 1

    def inside(self, start: int, stop: int) -> tuple[slice, Floats]:
        """The observations of a range of units, and their shares."""
        if self.bounds is not None:
            start, stop = self.bounds[start], self.bounds[stop]
        if isinstance(self.shares, float):
            return slice(start, stop), np.full(stop - start, self.shares)
        return slice(start, stop), self.shares[start:stop]

    def totals(self, start: int, stop: int) -> Floats:
        """The share of each unit in a range."""
        if self.bounds is None:
            return self.inside(start, stop)[1]
        bounds = self.bounds[start : stop + 1]
        if isinstance(self.shares, float):
            return self.shares * (bounds[1:] - bounds[:-1])
        return np.add.reduceat(self.inside(start, stop)[1], bounds[:-1] - bounds[0])


class Knots(NamedTuple):
    """Equally spaced logarithms, and the nearest of them to each observation of some `units`."""

    units: Units
    logs: Floats
    step: float
    places: NDArray[np.integer]

    @classmethod
    def across(cls, units: Units, frequency: float) -> "Knots":
        """Close enough for functions that oscillate with up to this `frequency`."""
        low, high = float(units.offsets.min()), float(units.offsets.max())
        count = max(math.ceil(_KNOTS_PER_PERIOD * frequency * (high - low)), _FEWEST_KNOTS)
        step = (high - low) / (count - 1) or 1e-100
        # In blocks and in 32 bits: for a large sample, fresh memory costs more than arithmetic.
        places = np.empty(len(units.offsets), dtype=np.int32)
        for start in range(0, len(places), _BATCH):
            shifted = units.offsets[start : start + _BATCH] - (low - step / 2)
            np.multiply(shifted, 1 / step, out=places[start : start + _BATCH], casting="unsafe")
        return cls(units, units.origin + low + step * np.arange(count), step, places)

    def waves(self, c: float, ts: Floats, coefficients: Complexes, log_unit: float = 0) -> Floats:
        """Re Σ_t coefficient·y^(c-1+2πit)/exp(`log_unit`), with a column for each row of them."""
        if len(self.logs) * len(coefficients) > _LARGEST_TABLE:
            raise ValueError(
                f"Log Y spans {np.ptp(self.logs) * ts.max():,.0f} oscillations at this cut-off: "
                "too many to follow each observation's influence. Use a smaller cut-off."
            )
        turned = coefficients * np.exp(2j * math.pi * self.logs[0] * ts)
        sums = fourier_sums(np.broadcast_to(ts, turned.shape), turned, self.step, len(self.logs))
        return np.ascontiguousarray(sums.real.T) * np.exp((c - 1) * self.logs - log_unit)[:, None]

    def centred(self, table: Floats) -> "Term":
        """The influence whose values at the knots are `table`, up to a constant."""
        return Term.centred(self.units, self.places, table)


class Term(NamedTuple):
    """The influence of one kind of observation: the rows of `table` at its `places`."""

    units: Units
    places: NDArray[np.integer]
    table: Floats

    @classmethod
    def centred(cls, units: Units, places: NDArray[np.integer], table: Floats) -> "Term":
        """With the mean over the observations taken off."""
        return cls(units, places, table - _totals(places, units.shares, len(table)) @ table)

    def variances_alone(self) -> Floats:
        """Of each statistic, if every observation were a unit of its own."""
        shares = self.units.shares
        return _totals(self.places, shares * shares / (1 - shares), len(self.table)) @ self.table**2

    def rows(self, start: int, stop: int) -> Floats:
        """The summed influence of each unit in a range, with a column for each statistic."""
        from scipy.sparse import csr_array

        units, (inside, shares) = self.units, self.units.inside(start, stop)
        if units.bounds is None:
            rows = self.table.take(self.places[inside].astype(np.intp), axis=0)
            return rows if units.squares is not None else rows * shares[:, None]
        bounds = np.subtract(
            units.bounds[start : stop + 1], inside.start, dtype=np.int32, casting="unsafe"
        )
        summing = csr_array((shares, self.places[inside], bounds), (stop - start, len(self.table)))
        return summing @ self.table


def _totals(places: NDArray[np.integer], masses: Floats | float, count: int) -> Floats:
    """The sum of the `masses` at each of `count` places."""
    totals = np.zeros(count)
    for start in range(0, len(places), _BATCH):
        part = slice(start, start + _BATCH)
        own = masses if isinstance(masses, float) else masses[part]
        np.add.at(totals, places[part].astype(np.intp), own)
    return totals


class Part(NamedTuple):
    """`terms` that share their units, and whether they are `centred` at their own mean."""

    terms: list[Term]
    centred: bool = True

    def batches(self) -> Iterator[tuple[Floats, Floats]]:
        """Rows of summed influence, and how often the square of each counts."""
        units, columns = self.terms[0].units, self.terms[0].table.shape[1]
        together = max(_BATCH // columns, 256)
        together = min(together, _BATCH * units.size // len(units.offsets) + 1)
        for start in range(0, units.size, together):
            stop = min(start + together, units.size)
            first, *others = (term.rows(start, stop) for term in self.terms)
            if units.squares is not None:
                masses = units.squares[start:stop]
            else:  # a unit pulls the mean towards itself, which is made up for
                masses = 1 / np.maximum(1 - self.centred * units.totals(start, stop), 1e-15)
            yield sum(others, first), masses


class Influence(NamedTuple):
    """The noise of several statistics, from independent `parts` such as data and error sample."""

    parts: list[Part]

    def variances(self) -> Floats:
        """Of each statistic."""
        return np.sum([masses @ rows**2 for p in self.parts for rows, masses in p.batches()], 0)

    def covariance(self) -> Floats:
        """Of each pair of statistics."""
        products = ((rows.T * masses) @ rows for p in self.parts for rows, masses in p.batches())
        return sum(products, np.zeros(1))

    def draws(self, count: int, rng: np.random.Generator) -> Iterator[Floats]:
        """`count` imitations of the statistics' errors, one a row, in batches."""
        signed, normal = [], []
        for part in self.parts:
            if (units := part.terms[0].units).size <= _MOST_SIGNS and units.squares is None:
                signed += [rows * np.sqrt(masses)[:, None] for rows, masses in part.batches()]
            else:
                normal.append(square_root(Influence([part]).covariance()))
        together = max(8 * _BATCH // sum(map(len, signed + normal)), 1)
        for start in range(0, count, together):
            size = min(together, count - start)
            errors = [(2.0 * rng.integers(2, size=(size, len(r))) - 1) @ r for r in signed]
            yield np.sum(errors + [rng.standard_normal((size, len(r))) @ r for r in normal], 0)


def square_root(covariance: Floats) -> Floats:
    """Rows that, multiplied by independent standard normals, add up to this `covariance`."""
    scales = np.sqrt(covariance.diagonal().clip(1e-300))
    values, vectors = np.linalg.eigh(covariance / np.outer(scales, scales))
    return (vectors * np.sqrt(values.clip(0))).T * scales
