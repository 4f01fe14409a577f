"""The one way to evaluate a sample: Fourier sums on an equispaced grid, and values in between."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.observations import Floats

Complexes = NDArray[np.complex128]
Terms = Floats | Complexes

TAPS = 30
"""Interpolation reads this many grid points on either side."""

_TABLE = 1 << 17  # complex numbers in the tables of powers, so that they stay in the cache
_NUFFT_POINT, _NUFFT_PLAN = 200, 1e6  # its costs, in terms of the matrix product
_MOST_POWERS = 4096  # by repeated multiplication, each of which rounds
_AHEAD = 96  # grid points that serve most samples, so that the data are read once


def fourier_sums(offsets: Floats, weights: Terms, step: float, count: int) -> Complexes:
    """Σ_j weight_j exp(2πi·t·offset_j) along the last axis, for t = 0, step, …, (count - 1)·step.

    >>> fourier_sums(np.array([0.0, 1.0]), np.array([3.0, 1.0]), 0.25, 3).round(12)
    array([4.+0.j, 3.+1.j, 2.+0.j])
    """
    size = offsets.shape[-1]
    angles = (2 * math.pi * step) * offsets.reshape(-1, size)
    weights = weights.reshape(-1, size)
    quicker = size * (count - _NUFFT_POINT) > _NUFFT_PLAN
    method = _by_nufft if quicker or count > _MOST_POWERS else _by_matrix_product
    return method(angles, weights, count).reshape(*offsets.shape[:-1], count)


def _by_matrix_product(angles: Floats, weights: Terms, count: int) -> Complexes:
    """Write m = p·width + q: then the sums of z^m are a product of the tables z^(p·width), z^q."""
    width = 4 * max(round(math.sqrt(count) / 4), 1)  # BLAS works in blocks of four
    height = -(-count // width)
    samples, size = angles.shape
    columns = min(size, _TABLE // (width + height))
    rows = min(samples, _TABLE // (width + height) // columns)
    rotations = _rotation(angles)
    space = np.empty((width + height + 1, rows, columns), dtype=np.complex128)
    sums = np.zeros((samples, height, width), dtype=np.complex128)
    for row in range(0, samples, rows):
        for column in range(0, size, columns):
            part = np.s_[row : row + rows, column : column + columns]
            rotation = rotations[part]
            table = space[:, : rotation.shape[0], : rotation.shape[1]]
            fine, coarse = table[: width + 1], table[width + 1 :]
            _fill_with_powers(fine, 1.0, rotation)
            _fill_with_powers(coarse, weights[part], fine[width])
            sums[part[0]] += coarse.transpose(1, 0, 2) @ fine[:width].transpose(1, 2, 0)
    return sums.reshape(samples, -1)[:, :count]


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
    """The step from which `interpolation` recovers sums whose offsets lie within ±`span`."""
    return 1 / (3 * span)


def interpolation(positions: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Grid indices, some negative, and their coefficients for values at `positions`·step.

    The sums are band-limited and the grid is half as fine again as Nyquist's, so a windowed sinc is
    exact to rounding. The window is the exponential of a semicircle.
    """
    nearest = np.rint(positions)
    shifts = np.arange(-TAPS, TAPS + 1)
    fractions = (positions - nearest)[:, None]
    fractions[fractions == 0] = 1e-30
    distances = fractions - shifts
    window = np.exp(math.pi * (TAPS + 1) / 3 * (np.sqrt(1 - (distances / (TAPS + 1)) ** 2) - 1))
    sines = np.sin(math.pi * fractions) / math.pi * (-1.0) ** shifts
    return nearest.astype(np.intp)[:, None] + shifts, window * sines / distances


def between(sums: Complexes, positions: Floats) -> Complexes:
    """Sums of real weights at any `positions`·step, from their values on the grid."""
    columns, coefficients = interpolation(positions)
    nearby = np.take(sums, np.abs(columns), axis=-1)
    # The sum at -t is the conjugate of that at t.
    odd = np.einsum("...pt,pt->...p", nearby.imag, np.sign(columns) * coefficients)
    return np.einsum("...pt,pt->...p", nearby.real, coefficients) + 1j * odd


class SampledSums:
    """Sums whose offsets lie within ±`span`, computed on one grid as far as they are asked for."""

    def __init__(self, compute: Callable[[float, int], Complexes], span: float) -> None:
        self._compute, self.step = compute, grid_step(span)
        self._known: Complexes = np.empty(0, dtype=np.complex128)

    def __call__(self, ts: Floats) -> Complexes:
        """The sums at a vector of frequencies, along the last axis."""
        positions = ts / self.step
        return between(self._up_to(math.ceil(np.abs(positions).max()) + TAPS + 1), positions)

    def on_grid(self, step: float, count: int) -> Complexes:
        """The sums at `count` multiples of `step`, from zero."""
        if step == self.step:
            return self._up_to(count)[..., :count]
        return self(step * np.arange(count, dtype=np.float64))

    def _up_to(self, count: int) -> Complexes:
        if (known := self._known).shape[-1] < count:
            known = self._known = self._compute(self.step, max(count, 2 * known.shape[-1], _AHEAD))
        return known
