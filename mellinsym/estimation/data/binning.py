"""The one way to compress a sample: replace it by a few weighted points.

The bits of a positive float64, read as an integer (its *code*), grow with its value. The top
bits name a narrow bin and the rest give the position inside it, with no logarithm taken. Each
bin keeps the first few power sums of those positions, and then becomes as many Chebyshev points,
weighted to have the same power sums. The points sum any polynomial of that degree exactly as the
observations do, and so they sum y^s to 1e-12 for every complex s up to a *reach* in modulus.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.observations import BLOCK, Floats, blocks

Codes = NDArray[np.int64]

_MANTISSA = 52
_TOLERANCE = 1e-12  # a hundredth of what the estimates promise
_ORDERS = (2, 4, 6, 8, 10)  # even, because power sums travel in pairs
_NARROW_ORDER = 6  # bins up to this order span a tenth of a radian at most
_NARROWEST = 8  # a bin must hold enough floats for its Chebyshev points to differ
_SMALLEST_NORMAL = float(np.finfo(np.float64).smallest_normal)


class Points(NamedTuple):
    """Weighted points. Masses may be negative, and come in several rows; None means all ones."""

    codes: Codes
    masses: Floats | None = None


class Layout(NamedTuple):
    """Bins number `first` to `first + bins - 1`, of 2^`shift` codes and `order` power sums each.

    Widths are powers of two, so the `reach` that they resolve can be twice that asked for.
    """

    order: int
    shift: int
    first: int
    bins: int
    reach: float

    @property
    def size(self) -> int:
        """The most points that binning can leave."""
        return self.order * self.bins


def encode(values: Floats, smallest: float) -> Codes:
    """The codes of values no less than `smallest`; subnormals get exponents below zero."""
    if smallest >= _SMALLEST_NORMAL:
        return values.view(np.int64)
    mantissas, exponents = np.frexp(values)
    return mantissas.view(np.int64) + (exponents.astype(np.int64) << _MANTISSA)


def log_ratios(codes: Codes, reference: float) -> Floats:
    """log(y/`reference`) for coded y, to full precision however large or small both are."""
    mantissa, exponent = math.frexp(reference)
    mantissas = 0.5 + (codes & ((1 << _MANTISSA) - 1)) * 2.0 ** -(_MANTISSA + 1)
    return np.log(mantissas / mantissa) + ((codes >> _MANTISSA) - 1022 - exponent) * math.log(2)


def choose_layout(
    reach: float, lowest: int, highest: int, affordable: float, share: float = 1.0
) -> Layout:
    """The lowest order that resolves `reach` within `affordable` points, or else the highest.

    A low order is quick for each observation, but needs many bins. A sum that is only a `share` of
    the result needs fewer digits.
    """
    for order in _ORDERS:
        # Chebyshev interpolation errs by 2 (width/4)^order max|derivative| / order!.
        product = 4 * (_TOLERANCE / share * math.factorial(order) / 2) ** (1 / order)
        shift = max(_MANTISSA + math.floor(math.log2(product / (reach + order / 2))), _NARROWEST)
        resolved = product * 2.0 ** (_MANTISSA - shift) - order / 2
        first, last = lowest >> shift, highest >> shift
        layout = Layout(order, shift, first, last - first + 1, max(resolved, reach))
        if resolved >= reach and layout.size <= affordable:
            break
    return layout


def compress(
    pieces: Iterable[Points], layout: Layout, rows: tuple[int, ...] = ()
) -> tuple[Codes, Floats]:
    """The codes and masses that stand for all of `pieces`, each one `BLOCK` or less.

    `rows` is the shape of the masses before their last axis.
    """
    half = 1 << (layout.shift - 1)
    # An even and an odd power travel as one complex number, which halves the scattering.
    sums = np.zeros((math.prod(rows), layout.order // 2, layout.bins), dtype=np.complex128)
    # Further rows only serve a variance, for which narrow bins need no higher powers.
    tables = [sums[0], *sums[1:, : 1 if layout.order <= _NARROW_ORDER else None]]
    # Fresh arrays for each piece would cost more than the arithmetic.
    integers = np.empty((2, BLOCK), dtype=np.int64)
    complexes = np.zeros((3, BLOCK), dtype=np.complex128)
    complexes[0] = 1
    for codes, masses in pieces:
        bins, positions = integers[:, : len(codes)]
        lowest, squares, higher = complexes[:, : len(codes)]
        np.right_shift(codes, layout.shift, out=bins)
        bins -= layout.first
        np.bitwise_and(codes, 2 * half - 1, out=positions)
        positions -= half
        lowest.imag = positions
        if layout.order > _ORDERS[0]:
            np.square(lowest.imag, out=squares.real)
        for table, mass in zip(tables, masses if rows else [masses], strict=True):  # type: ignore[arg-type]
            powers = lowest if mass is None else np.multiply(lowest, mass, out=higher)
            np.add.at(table[0], bins, powers)
            for row in table[1:]:
                powers = np.multiply(powers, squares, out=higher)
                np.add.at(row, bins, powers)
    occupied = np.flatnonzero(sums[0, 0].real != 0)
    nodes, to_masses = _chebyshev_points(layout.order, half)
    power_sums = np.ascontiguousarray(sums.take(occupied, axis=2).swapaxes(1, 2)).view(np.float64)
    starts = (occupied + layout.first) << layout.shift
    return (starts[:, None] + nodes).ravel(), (power_sums @ to_masses).reshape(*rows, -1)


def compress_logs(
    pieces: Iterable[tuple[Floats, Floats]],
    low: float,
    high: float,
    reach: float,
    affordable: float,
    share: float = 1.0,
) -> tuple[Floats, Floats]:
    """`compress` for logarithms from `low` to `high`, and their masses, in pieces of any size."""
    unit = 2.0**_MANTISSA  # as many codes as a factor of two has, or more
    layout = choose_layout(reach, int(low * unit) - 1, int(high * unit) + 1, affordable, share)
    parts = (pair for both in pieces for pair in zip(*map(blocks, both), strict=True))
    points = (Points((logs * unit).astype(np.int64), masses) for logs, masses in parts)
    codes, masses = compress(points, layout)
    return codes / unit, masses


@lru_cache(maxsize=256)
def _chebyshev_points(order: int, half: int) -> tuple[Codes, Floats]:
    """The points of a bin, and the matrix that turns its power sums into their masses."""
    positions = np.rint(half * np.polynomial.chebyshev.chebpts1(order))
    inverse = np.linalg.inv(np.vander(positions / half, increasing=True))
    return positions.astype(np.int64) + half, inverse / float(half) ** np.arange(order)[:, None]
