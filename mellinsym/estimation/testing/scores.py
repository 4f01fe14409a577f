"""The squared size of a spectrum that is zero under the null, in units of its own noise.

A test holds such a residual as a real vector: its real parts at some frequencies, and then its
imaginary parts. The covariance of that vector comes from the data's influence.
"""

import math
from typing import NamedTuple

import numpy as np

from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import panels

HIGHEST = 32.0
"""The largest cut-off, in radians for each standard deviation of log Y. A covariance is then of
some 300 numbers."""

_FINEST, _MOST_CELLS = 0.125, 128  # radians: the residual then changes by little within a cell
_ALLOWED = 2  # times HIGHEST, for a user's cut-offs


def as_vector(values: Complexes) -> Floats:
    """The real parts and then the imaginary parts, along the last axis."""
    return np.concatenate([values.real, values.imag], axis=-1)


def components(factors: Complexes) -> Complexes:
    """The coefficients on a spectrum that give `as_vector` of it times `factors`."""
    return np.vstack([np.diag(factors), np.diag(-1j * factors)])


class Bands(NamedTuple):
    """Frequencies `ts`, and for each cut-off a row of their `masses` in a unit of its own."""

    ts: Floats
    masses: Floats
    log_units: Floats

    @classmethod
    def of(cls, kernel: Kernel, cutoffs: tuple[float, ...], spread: float) -> "Bands":
        """For integrals against `kernel`, on data whose logarithms have this `spread`."""
        unit = 1 / (2 * math.pi * spread)
        if cutoffs[-1] > _ALLOWED * HIGHEST * unit:
            raise ValueError(
                f"For these data this test takes cut-offs up to {_ALLOWED * HIGHEST * unit:.4g}, "
                f"not {cutoffs[-1]:g}."
            )
        width = max(_FINEST * unit, cutoffs[-1] / _MOST_CELLS)
        cells = panels(kernel, np.array(cutoffs), 0.5 / width).cells(width)
        found = cls(*cells.up_to(range(len(cutoffs))))
        if found.log_units[0] <= -1e300:
            raise ValueError(
                f"The weight of {kernel.functional!r} is zero up to the cut-off {cutoffs[0]:g}. "
                "Give larger cutoffs=."
            )
        return found

    def extended(self, ts: Floats) -> "Bands":
        """With further frequencies, which have no mass."""
        masses = np.pad(self.masses, [(0, 0), (0, len(ts))])
        return self._replace(ts=np.append(self.ts, ts), masses=masses)


class Scores(NamedTuple):
    """The mean and standard deviation, under the null, of the squared residual in each band."""

    masses: Floats
    means: Floats
    errors: Floats

    @classmethod
    def of(cls, bands: Bands, covariance: Floats) -> "Scores":
        """As they are for a normal residual of this `covariance`."""
        masses = np.tile(bands.masses, 2)
        errors = np.sqrt(2 * ((masses @ covariance**2) * masses).sum(axis=1))
        return cls(masses, masses @ covariance.diagonal(), errors)

    def __call__(self, residuals: Floats) -> Floats:
        """The score at each cut-off, along the last axis."""
        return (residuals**2 @ self.masses.T - self.means) / self.errors
