"""The numbers that every law on (0, oo) gives: densities, probabilities and draws."""

import numbers
from contextlib import suppress
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike, NDArray

from mellinsym.abc import x, z
from mellinsym.errors import AccuracyError
from mellinsym.laws.symbolic_law import SymbolicLaw, closed_cumulative
from mellinsym.numerics import require_numbers
from mellinsym.symbolic import Pieces
from mellinsym.transforms import (
    HEAD,
    TAIL,
    Inverse,
    Strip,
    cumulative_table,
    evaluate,
)

Size = int | tuple[int, ...]
Seed = np.random.Generator | np.random.SeedSequence | int | None
Floats = NDArray[np.float64]

_NOISE = 1e-13  # of a table, relative to its mass
_SMALL_SHARE = 1e-3  # below it a table has under ten digits, and a closed form takes over
# Without a closed form each refinement costs a new table, so it waits until seven are left.
_TINY_SHARE = 1e-6


class NumericalLaw(SymbolicLaw):
    """The numerical side of a `Distribution`."""

    def pdf(self, points: ArrayLike) -> Any:
        """The density. The law's parameters must be numbers.

        Parameters
        ----------
        points
            A number or an array.

        Returns
        -------
        float or ndarray
            Of the shape of `points`; 0 outside the support.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Beta(2, 1).pdf([0.25, 2])
        array([0.5, 0. ])
        """
        array = self._points(points)
        values, inside = np.zeros(array.shape), (array >= 0) & (array < np.inf)
        values[inside] = self._pdf(array[inside])
        return values[()]

    def sf(self, points: ArrayLike) -> Any:
        """The survival function P(X > x), which keeps the digits that ``1 - cdf`` loses.

        Parameters
        ----------
        points
            A number or an array.

        Returns
        -------
        float or ndarray
            Of the shape of `points`.

        Examples
        --------
        >>> import mellinsym as ms
        >>> print(f"{ms.Pareto(1, 3).sf(1e10):.6g}")
        1e-30
        """
        return self._probability(self._points(points), tail=True)[()]

    def cdf(self, points: ArrayLike) -> Any:
        """The distribution function P(X ≤ x).

        Parameters
        ----------
        points
            A number or an array.

        Returns
        -------
        float or ndarray
            Of the shape of `points`.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Beta(2, 1).cdf([0.5, 2])
        array([0.25, 1.  ])
        """
        return self._probability(self._points(points), tail=False)[()]

    def sample(self, size: Size, rng: Seed = None) -> Floats:
        """Independent draws.

        Parameters
        ----------
        size
            Their number, or the shape of the array.
        rng
            A NumPy generator, or a seed for one.

        Returns
        -------
        ndarray
            Positive, finite numbers.

        Examples
        --------
        >>> import mellinsym as ms
        >>> (ms.Beta(2, 1) * ms.Pareto(1, 1)).sample((3, 500), rng=0).shape
        (3, 500)
        """
        shape = size if isinstance(size, tuple) else (size,)
        if not all(isinstance(length, numbers.Integral) and length >= 0 for length in shape):
            raise ValueError(f"size must be a whole number, or a tuple of them, not {size!r}.")
        require_numbers(self)
        with np.errstate(over="ignore", under="ignore", divide="ignore", invalid="ignore"):
            draws = self._draw(size, np.random.default_rng(rng))
        if draws.size and not 0 < draws.min() <= draws.max() < np.inf:
            raise AccuracyError(f"{self} puts mass beyond the range of float64: cannot sample it.")
        return draws

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        """By inverting the tabulated distribution function, to within 1e-7 in probability."""
        assert self.pieces is not None
        return np.exp(np.interp(rng.random(size), *cumulative_table(self.pieces).quantiles))

    def _points(self, points: ArrayLike) -> Floats:
        require_numbers(self)
        array = np.asarray(points, float)
        if np.isnan(array).any():
            raise ValueError("The points must be numbers, but one is nan.")
        return array

    def _interior(self, points: Floats) -> NDArray[np.bool_]:
        return (float(self.support.inf) < points) & (points < float(self.support.sup))

    @property
    def _plain_pieces(self) -> Pieces | None:
        """The density, unless it needs Meijer's G, which is too slow for arrays and quadrature."""
        pieces = self.pieces
        found = (node for piece in pieces or () for node in piece.expr.atoms(sp.meijerg))
        return None if any(node.has(x) for node in found) else pieces

    def _pdf(self, points: Floats) -> Floats:
        if pieces := self._plain_pieces:
            return evaluate(pieces, points)
        values, inside = np.zeros(points.shape), self._interior(points)
        if inside.any():
            values[inside] = self.transform.inverse()(points[inside]).clip(0)
        return values

    def _probability(self, points: Floats, *, tail: bool) -> Floats:
        beyond, inside = points >= float(self.support.sup), self._interior(points)
        values = np.array(beyond != tail, float)
        if inside.any():
            values[inside] = self._inner_probability(points[inside], tail)
        return values.clip(0, 1)

    def _inner_probability(self, points: Floats, tail: bool) -> Floats:
        if pieces := self._plain_pieces:
            return _probabilities(pieces, points, tail=tail)
        return self._inverted_probability(points, tail)

    def _inverted_probability(self, points: Floats, tail: bool) -> Floats:
        expr, (lower, upper) = self.transform.expr.xreplace({z: z + 1}), self.transform.strip
        if tail:
            return Inverse(TAIL.multiplier * expr, Strip(sp.S.Zero, upper - 1), None)(points)
        return Inverse(HEAD.multiplier * expr, Strip(lower - 1, sp.S.Zero), None)(points)


def _probabilities(pieces: Pieces, points: Floats, *, tail: bool) -> Floats:
    """P(X > x) if `tail`, else P(X ≤ x), at points inside the support."""
    values, mass = _tabulated(pieces, points, tail)
    if (small := values < _SMALL_SHARE).any() and (closed := closed_cumulative(pieces, (), tail)):
        with suppress(AccuracyError):
            values[small] = evaluate(closed, points[small])
            return values
    small = values < _TINY_SHARE * mass
    vanished = values < _NOISE
    vanished[vanished] = evaluate(pieces, points[vanished]) == 0  # beyond the range of float64
    values[vanished] = 0
    small &= ~vanished
    while small.any() and mass > 0:
        # The next table covers only the tail, from the innermost point that is still in doubt.
        edge = points[small].min() if tail else points[small].max()
        rest = _beyond(pieces, edge, tail)
        values[small], mass = _tabulated(rest, points[small], tail) if rest else (0, 0)
        small &= (values < _TINY_SHARE * mass) & (points != edge)
    return values


def _tabulated(pieces: Pieces, points: Floats, tail: bool) -> tuple[Floats, float]:
    below = cumulative_table(pieces)(np.append(points, np.inf))
    return (below[-1] - below[:-1] if tail else below[:-1]), float(below[-1])


def _beyond(pieces: Pieces, edge: float, tail: bool) -> Pieces:
    cut = sp.Rational(edge)
    if tail:
        return tuple(p._replace(lower=sp.Max(p.lower, cut)) for p in pieces if p.upper > cut)
    return tuple(p._replace(upper=sp.Min(p.upper, cut)) for p in pieces if p.lower < cut)
