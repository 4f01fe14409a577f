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
    shares : ndarray
        The weight of each in their mean.
    bounds : ndarray or None
        Where each unit starts, and where the last one ends. None if each observation is one.
    squares : ndarray or None
        For the points of a compressed sample, the sum of the squared shares that each stands for.
    """

    offsets: Floats
    origin: float
    shares: Floats
    bounds: Indices | None = None
    squares: Floats | None = None

    def totals(self) -> Floats:
        """The share of each unit."""
        return (
            self.shares if self.bounds is None else np.add.reduceat(self.shares, self.bounds[:-1])
        )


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
            part = slice(start, start + _BATCH)
            places[part] = (units.offsets[part] - (low - step / 2)) / step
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
        shares = np.zeros(len(table))
        np.add.at(shares, places, units.shares)
        return cls(units, places, table - shares @ table)

    def rows(self, start: int, stop: int) -> Floats:
        """The summed influence of each unit in a range, with a column for each statistic."""
        from scipy.sparse import csr_array

        units = self.units
        if units.bounds is None:
            rows = self.table.take(self.places[start:stop], axis=0)
            return rows if units.squares is not None else rows * units.shares[start:stop, None]
        bounds = units.bounds[start : stop + 1]
        inside, shape = slice(bounds[0], bounds[-1]), (len(bounds) - 1, len(self.table))
        summing = csr_array(
            (units.shares[inside].copy(), self.places[inside], bounds - bounds[0]), shape
        )
        return summing @ self.table


class Part(NamedTuple):
    """`terms` that share their units, and how often each unit's square counts."""

    terms: list[Term]
    masses: Floats

    @classmethod
    def of(cls, terms: list[Term], *, centred: bool = True) -> "Part":
        """A unit pulls the mean that it is `centred` at towards itself, which is made up for."""
        if (squares := terms[0].units.squares) is not None:
            return cls(terms, squares)
        totals = terms[0].units.totals()
        return cls(terms, 1 / (1 - totals).clip(1e-15) if centred else np.ones(len(totals)))

    def batches(self) -> Iterator[tuple[Floats, Floats]]:
        """Rows of summed influence, and their masses."""
        together = max(_BATCH // self.terms[0].table.shape[1], 256)
        for start in range(0, len(self.masses), together):
            first, *others = (term.rows(start, start + together) for term in self.terms)
            yield sum(others, first), self.masses[start : start + together]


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
            if len(part.masses) <= _MOST_SIGNS and part.terms[0].units.squares is None:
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
