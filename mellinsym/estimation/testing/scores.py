"""The squared size of a spectrum that is zero under the null, in units of its own noise.

A test holds such a residual as a real vector: its real parts at some frequencies, and then its
imaginary parts.
"""

import math
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.influence import Influence
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.testing.ladder import require_weight
from mellinsym.estimation.testing.result import ranked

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
        require_weight(kernel, cutoffs[0], found.log_units[0])
        return found

    def sizes(self, residuals: Floats, floors: Floats | float = 0.0) -> Floats:
        """Their squares, less the noise `floors`, integrated up to each cut-off."""
        noise = np.multiply.outer(floors, self.masses.sum(axis=1))
        return residuals**2 @ np.tile(self.masses, 2).T - noise

    def extended(self, ts: Floats) -> "Bands":
        """With further frequencies, which have no mass."""
        masses = np.pad(self.masses, [(0, 0), (0, len(ts))])
        return self._replace(ts=np.append(self.ts, ts), masses=masses)


class Scores(NamedTuple):
    """Squared residuals in their `errors` under the null: the data's row, then simulated ones."""

    values: Floats
    errors: Floats

    @classmethod
    def by_spread(cls, sizes: Floats) -> "Scores":
        """By the mean and spread of all rows of `sizes`, so that the data count as any other."""
        errors = sizes.std(axis=0)
        return cls((sizes - sizes.mean(axis=0)) / errors, errors)

    @classmethod
    def by_influence(
        cls,
        bands: Bands,
        residual: Floats,
        influence: Influence,
        count: int,
        rng: np.random.Generator,
        left: Floats,
    ) -> "Scores":
        """By the moments that normal noise would have. The matrix `left` is applied to it first."""
        covariance, masses = left @ influence.covariance() @ left.T, np.tile(bands.masses, 2)
        errors = np.sqrt(2 * ((masses @ covariance**2) * masses).sum(axis=1))
        rows = chain([residual], influence.draws(count, rng))
        sizes = np.vstack([bands.sizes(each @ left.T) for each in rows])
        return cls((sizes - masses @ covariance.diagonal()) / errors, errors)

    def ranked(
        self, cutoffs: tuple[float, ...], log_units: Floats, kept: NDArray[np.bool_]
    ) -> dict[str, Any]:
        """The fields of a result, over those of the `cutoffs` that are `kept`."""
        scores, log_errors = self.values[:, kept], (np.log(self.errors) + log_units)[kept]
        return ranked(tuple(compress(cutoffs, kept)), scores[0], log_errors, scores[1:].max(axis=1))
