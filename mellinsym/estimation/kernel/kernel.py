"""The kernel w²/|M_c φ|² of the estimator: all that estimation knows of the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.error_spectrum import (
    ErrorSpectrum,
    KnownLaw,
    LogScale,
    as_spectrum,
    has_moments,
    log_scale,
)
from mellinsym.estimation.kernel.estimated import EstimatedSpectrum
from mellinsym.functionals import DensityNorm, Functional, SurvivalNorm, as_functional
from mellinsym.numerics import require_numbers

Result = TypeVar("Result")

_RETREAT, _MAX_RETREATS = 0.75, 40  # together they reach down by a factor of 100,000


class Bridges(NamedTuple):
    """A step function that multiplies the kernel: one row of `edges` for each bridge.

    `log_factors` holds its logarithm below the first edge, and then above each.
    """

    edges: Floats = np.empty((0, 2))
    log_factors: Floats = np.zeros(1)

    def log(self, ts: Floats) -> Floats:
        """The logarithm of the factor at `ts`."""
        return self.log_factors[np.searchsorted(self.edges.ravel(), ts)]

    def place_stops(self, cutoffs: Floats) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Move one of the `cutoffs` on each bridge to its middle, the one place to stop on it.

        Returns which cut-offs are no place to stop, and which are just before or amid a bridge.
        """
        barred, forced = np.zeros((2, len(cutoffs)), dtype=bool)
        for low, high in self.edges[:, [0, -1]].tolist():
            first, end = np.searchsorted(cutoffs[:-1], [low, high])
            barred[first:end] = True
            if first < end:
                middle = first + np.abs(cutoffs[first:end] - (low + high) / 2).argmin()
                cutoffs[middle], barred[middle] = (low + high) / 2, False
                forced[[max(first - 1, 0), middle]] = True
        return barred & ~forced, forced

    def beyond(self, frequency: float) -> float:
        """`frequency`, or the end of the bridge that it lies on."""
        return float(self.edges[self.edges[:, 0] < frequency, -1].max(initial=frequency))


_NO_BRIDGES = Bridges()


@dataclass(frozen=True, eq=False)
class Kernel:
    """a(t) = w²(t)/|M φ(c + 2πit)|², against which the sample's spectrum is integrated.

    A cut-off rule is handed one; `CutoffRule` has an example.

    Attributes
    ----------
    spectrum : ErrorSpectrum
        M φ, the error's transform.
    functional : Functional
        The target, which sets the weight w².
    c : float
        Its line.
    bridges : Bridges
        Over zeros of M φ. A rule is handed a kernel without any.
    """

    spectrum: ErrorSpectrum
    functional: Functional
    c: float
    bridges: Bridges = _NO_BRIDGES

    @property
    def error(self) -> Any:
        """The error's law, or its spectrum if no law is known."""
        return self.spectrum.law if isinstance(self.spectrum, KnownLaw) else self.spectrum

    def log_gain(self, ts: Floats) -> Floats:
        """How much of X's spectrum shows in Y's.

        Parameters
        ----------
        ts : ndarray
            A vector of frequencies t ≥ 0.

        Returns
        -------
        ndarray
            log |M φ(c + 2πit)|².

        Examples
        --------
        >>> import mellinsym as ms
        >>> kernel_for(ms.Uniform(0, 1), ms.DensityNorm(1)).log_gain(np.array([1.0])).round(3)
        array([-3.701])
        """
        if (trusted := self.spectrum.trusted(self.c, top := float(ts.max()))) < top:
            raise AccuracyError(
                f"{self.spectrum!r} can be trusted only up to t = {trusted:.6g}. "
                "Use a cut-off below that."
            )
        return 2 * self.spectrum.log(self.c, ts).real

    def log(self, ts: Floats) -> Floats:
        """The logarithm of the kernel.

        Parameters
        ----------
        ts : ndarray
            A vector of frequencies t ≥ 0.

        Returns
        -------
        ndarray
            log a(t); -inf where the weight vanishes.

        Examples
        --------
        >>> import mellinsym as ms
        >>> kernel_for(ms.Uniform(0, 1), ms.DensityNorm(1)).log(np.array([1.0])).round(3)
        array([3.701])
        """
        with np.errstate(invalid="ignore"):
            values = self.functional.log_weight_squared(ts) - self.log_gain(ts)
            factors = self.bridges.log(ts)
            values = np.where(factors > -np.inf, values + factors, factors)
        if not (values < np.inf).all():
            where = ts[~(values < np.inf)].min()
            raise AccuracyError(
                f"w²/|M φ|² is infinite or undefined at t = {where:.6g} for {self}. "
                "Use a cut-off below that."
            )
        return values

    def first_zero(self, up_to: float) -> float:
        """The first zero of M φ on the line, below which a cut-off must stay.

        Parameters
        ----------
        up_to : float
            How far to look.

        Returns
        -------
        float
            Its frequency t, or inf if there is none up to there.

        Examples
        --------
        >>> import mellinsym as ms
        >>> round(kernel_for(ms.Reciprocal(0.5, 2), ms.DensityNorm(1)).first_zero(5.0), 3)
        0.721
        """
        return _first_zero(self, up_to)

    def __str__(self) -> str:
        return f"{self.functional!r} under the error {self.spectrum!r}"


def kernel_for(error: object, functional: Functional) -> Kernel:
    """The kernel of a model. Equal laws share one kernel, and so its cached quadrature."""
    spectrum = as_spectrum(error)
    # A user's own spectrum may change, and need not be hashable.
    is_fixed = isinstance(spectrum, KnownLaw | EstimatedSpectrum)
    build: Any = _kernel if is_fixed else _kernel.__wrapped__
    return build(spectrum, as_functional(functional))


@lru_cache(maxsize=128)
def _kernel(spectrum: ErrorSpectrum, functional: Functional) -> Kernel:
    require_numbers(functional)
    if not has_moments(spectrum, functional.c):
        raise AssumptionError(
            f"{functional!r} has c = {functional.c}, outside the strip {spectrum.strip} of "
            f"{spectrum!r}, so the estimator does not exist. {_alternatives(spectrum, functional)}"
        )
    return Kernel(spectrum, functional, float(functional.c))


def as_far_as_known(compute: Callable[[float], Result], top: float) -> Result:
    """`compute` up to the frequency `top`, or a lower one if the error's transform gives out."""
    for _ in range(_MAX_RETREATS):
        try:
            return compute(top)
        except AccuracyError:
            top *= _RETREAT
    return compute(top)


@lru_cache(maxsize=128)
def error_scale(kernel: Kernel) -> LogScale:
    """The mean and spread of log U, or those on the kernel's line if it has none."""
    if isinstance(kernel.spectrum, EstimatedSpectrum):
        return kernel.spectrum.scale()
    return log_scale(kernel.spectrum, 1.0 if has_moments(kernel.spectrum, 1) else kernel.c)


@lru_cache(maxsize=256)
def _first_zero(kernel: Kernel, up_to: float) -> float:
    zeros = kernel.spectrum.zeros(kernel.c, up_to)
    return float(zeros[kernel.bridges.log(zeros) > -np.inf].min(initial=math.inf))


@lru_cache(maxsize=128)
def require_finite_variance(kernel: Kernel) -> None:
    """Refuse a functional for which E U^(2c-2) is infinite."""
    spectrum, functional = kernel.spectrum, kernel.functional
    if not has_moments(spectrum, 2 * functional.c - 1):
        raise AssumptionError(
            f"{functional!r} needs E[U^{2 * functional.c - 2}] to be finite, but it is infinite "
            f"for {spectrum!r}, so the estimator has infinite variance. "
            + _alternatives(spectrum, functional)
        )


def _alternatives(spectrum: ErrorSpectrum, functional: Functional) -> str:
    """A sentence that names functionals whose estimator has finite variance under this error."""
    lower, upper = ((edge + 1) / 2 for edge in spectrum.strip)
    powers = functional.powers_for(lower, upper)
    options = [_inequality("power", *powers)] if powers else []
    options += [
        name
        for name, other in [
            ("SurvivalNorm()", SurvivalNorm()),
            ("DensityNorm()", DensityNorm()),
            ("DensityNorm(power=1)", DensityNorm(power=1)),
        ]
        if lower < other.c < upper
    ][:1]
    return f"Use {', or '.join(options or [_inequality('c', lower, upper)])}."


def _inequality(name: str, low: float, high: float) -> str:
    if math.isinf(high):
        return f"{name} > {low}"
    return f"{name} < {high}" if math.isinf(low) else f"{low} < {name} < {high}"
