"""The one way to evaluate a sample: Fourier sums on an equispaced grid, and values in between."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.observations import Floats, Indices, run_bounds

Complexes = NDArray[np.complex128]
Terms = Floats | Complexes

TAPS = 30
"""Interpolation reads this many grid points on either side."""

_TABLE = 1 << 17  # complex numbers in the tables of powers, so that they stay in the cache
_NUFFT_POINT, _NUFFT_PLAN = 200, 1e6  # its costs, in terms of the matrix product
_MOST_POWERS = 4096  # by repeated multiplication, each of which rounds
_DEGREE = 16  # of the interpolation between two grid points: exact to rounding, and a power of two
_AHEAD = 96  # grid points that serve most samples, so that the data are read once


def fourier_sums(
    offsets: Floats, weights: Terms, step: float, count: int, start: int = 0
) -> Complexes:
    """Σ_j weight_j exp(2πi·t·offset_j) along the last axis, at `count` steps of t from `start`.

    >>> fourier_sums(np.array([0.0, 1.0]), np.array([3.0, 1.0]), 0.25, 3).round(12)
    array([4.+0.j, 3.+1.j, 2.+0.j])
    """
    size, angles = offsets.shape[-1], (2 * math.pi * step) * offsets
    if start:
        weights = weights * _rotation(start * angles)
    if size * (count - _NUFFT_POINT) > _NUFFT_PLAN or count > _MOST_POWERS:
        sums = _by_nufft(angles.reshape(-1, size), weights.reshape(-1, size), count)
        return sums.reshape(*offsets.shape[:-1], count)
    return _by_matrix_product(_rotation(angles), weights, count)


def _by_matrix_product(rotations: Complexes, weights: Terms, count: int) -> Complexes:
    """Write m = p·width + q: then the sums of z^m are a product of the tables z^(p·width), z^q."""
    width = 4 * max(round(math.sqrt(count) / 4), 1)  # BLAS works in blocks of four
    height = -(-count // width)
    *samples, size = rotations.shape
    most = _TABLE // (width + height)

    def product(rotation: Complexes, weight: Terms, table: Complexes) -> Complexes:
        fine, coarse = table[: width + 1], table[width + 1 :]
        _fill_with_powers(fine, 1.0, rotation)
        _fill_with_powers(coarse, weight, fine[width])
        if rotation.ndim == 1:
            return coarse @ fine[:width].T
        return coarse.transpose(1, 0, 2) @ fine[:width].transpose(1, 2, 0)

    if rotations.size <= most:
        space = np.empty((width + height + 1, *rotations.shape), dtype=np.complex128)
        return product(rotations, weights, space).reshape(*samples, -1)[..., :count]
    rotations, weights = rotations.reshape(-1, size), weights.reshape(-1, size)
    columns = min(size, most)
    rows = min(len(rotations), most // columns)
    space = np.empty((width + height + 1, rows, columns), dtype=np.complex128)
    sums = np.zeros((len(rotations), height, width), dtype=np.complex128)
    for row in range(0, len(rotations), rows):
        for column in range(0, size, columns):
            part = np.s_[row : row + rows, column : column + columns]
            rotation = rotations[part]
            table = space[:, : rotation.shape[0], : rotation.shape[1]]
            sums[part[0]] += product(rotation, weights[part], table)
    return sums.reshape(*samples, -1)[..., :count]


def _rotation(angles: Floats) -> Complexes:
    """exp(i·angle) from the half-angle tangent, which is several times faster than exp."""
    tangent = np.tan(0.5 * angles)
    factor = 2 / (1 + tangent * tangent)
    rotation = np.empty(angles.shape, dtype=np.complex128)
    rotation.real, rotation.imag = factor - 1, factor * tangent
    return rotation


def _fill_with_powers(table: Complexes, start: Terms | float, ratio: Complexes) -> None:
    previous = table[0]
    previous[...] = start
    for row in table[1:]:
        previous = np.multiply(previous, ratio, row)


def _by_nufft(angles: Floats, weights: Terms, count: int) -> Complexes:
    import finufft

    # FINUFFT refuses a tolerance below the rounding of its own phases.
    tolerance = max(1e-13, 4e-16 * count)
    plan = finufft.Plan(1, (2 * count,), eps=tolerance, nthreads=1, spread_sort=0, upsampfac=2.0)
    sums = np.empty((len(angles), count), dtype=np.complex128)
    for row, (points, strengths) in enumerate(zip(angles, weights, strict=True)):
        plan.setpts(points)
        sums[row] = plan.execute(strengths.astype(np.complex128))[count:]
    return sums


def grid_step(span: float) -> float:
    """The step from which interpolation recovers sums whose offsets lie within ±`span`."""
    return 1 / (3 * span)


def spread(positions: Floats, masses: Terms, labels: Indices) -> tuple[Indices, Any, Indices]:
    """Σ mass·(the value at position·step), as coefficients on the grid.

    Neighbouring positions of one label share a row. Returns the rows' grid indices, of which some
    are negative, their coefficients, and their labels.
    """
    nearest, powers = _split(positions)
    starts = run_bounds(nearest + labels)[:-1]  # both only rise
    moments = np.add.reduceat(powers.T * masses, starts, axis=1)
    taps = nearest[starts, None] + np.arange(-TAPS, TAPS + 1)
    return taps, moments.T @ _kernel_polynomials(), labels[starts]


def _split(positions: Floats) -> tuple[Indices, Floats]:
    """The nearest grid indices, and the powers of twice the distances from them."""
    nearest, powers = np.rint(positions), np.empty((_DEGREE + 1, len(positions)))
    powers[0], powers[1] = 1, 2 * (positions - nearest)
    for known in 2 ** np.arange(_DEGREE.bit_length() - 1):
        np.multiply(powers[1 : known + 1], powers[known], out=powers[known + 1 : 2 * known + 1])
    return nearest.astype(np.intp), powers.T


@lru_cache(maxsize=1)
def _kernel_polynomials() -> Floats:
    """For each tap, its coefficient as a polynomial in what `_split` gives.

    The sums are band-limited and the grid is half as fine again as Nyquist's, so a windowed sinc is
    exact to rounding. The window is the exponential of a semicircle.
    """
    nodes = np.polynomial.chebyshev.chebpts2(_DEGREE + 1)
    distances = nodes[:, None] / 2 - np.arange(-TAPS, TAPS + 1)
    window = np.exp(math.pi * (TAPS + 1) / 3 * (np.sqrt(1 - (distances / (TAPS + 1)) ** 2) - 1))
    return np.linalg.solve(np.vander(nodes, increasing=True), window * np.sinc(distances))


class SampledSums:
    """Sums of real weights with offsets within ±`span`, at any frequency from zero up.

    They are computed on one grid, by ``compute(step, count)``, as far as they are asked for and
    at least to `ahead` points. Around each grid point they are then a polynomial.
    """

    def __init__(
        self, compute: Callable[[float, int], Complexes], span: float, ahead: int = _AHEAD
    ) -> None:
        self._compute, self._ahead, self.step = compute, ahead, grid_step(span)
        self._known = (np.empty(0, dtype=np.complex128),) * 2

    def __call__(self, ts: Floats) -> Complexes:
        """The sums at a vector of frequencies, along the last axis."""
        nearest, powers = _split(ts / self.step)
        local = self._up_to(int(nearest.max(initial=0)) + TAPS + 1)[1].take(nearest, axis=-2)
        return np.einsum("...tp,tp->...t", local, powers)

    def on_grid(self, step: float, count: int) -> Complexes:
        """The sums at `count` multiples of `step`, from zero."""
        if step == self.step:
            return self._up_to(count)[0][..., :count]
        return self(step * np.arange(count, dtype=np.float64))

    def _up_to(self, count: int) -> tuple[Complexes, ...]:
        if (size := (known := self._known)[0].shape[-1]) < count:
            sums = self._compute(self.step, max(count, size + size // 2, self._ahead, TAPS + 1))
            # The sum at -t is the conjugate of that at t.
            both = np.concatenate([sums[..., TAPS:0:-1].conj(), sums], axis=-1)
            around = np.lib.stride_tricks.sliding_window_view(both, 2 * TAPS + 1, axis=-1)
            known = self._known = sums, np.ascontiguousarray(around) @ _kernel_polynomials().T
        return known
