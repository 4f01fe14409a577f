"""The density and the survival function of X, by the spectral cut-off."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from mellinsym.display import Plottable, html_table
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.estimation.checks.compatibility import require_compatible
from mellinsym.estimation.checks.rounding import distortion, refuse_rounding
from mellinsym.estimation.checks.tails import tail_stretch
from mellinsym.estimation.curves.inversion import Inversion, choose_cutoff
from mellinsym.estimation.curves.repair import Shape, density_shape, survival_shape
from mellinsym.estimation.data.observations import Floats, real_array
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.error_spectrum import (
    ErrorSpectrum,
    as_spectrum,
    default_line,
    has_moments,
)
from mellinsym.estimation.kernel.kernel import Kernel, kernel_for
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.path import single_cutoff
from mellinsym.estimation.sample import Sample
from mellinsym.functionals import CdfNorm, DensityNorm, SurvivalNorm
from mellinsym.laws import Distribution
from mellinsym.symbolic import exact, opened

_GRID_POINTS = 400  # enough for a smooth picture
_HEAD = 1.5  # standard errors of a probability, below which the density's shape is not trusted
_LARGEST_HEAD = 0.3  # however noisy the data, most of the curve is theirs
_ROUNDING_SHARE = 0.1  # of the density's norm, or in probability: more would mislead the eye


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Plottable):
    """An estimated curve: one fixed function of x. Call it at any points.

    Attributes
    ----------
    cutoff : float
        The cut-off k, given or chosen.
    c : float
        The line of the inversion.
    n : int
        The sample size.
    error : Distribution
        The law of U.
    """

    name: ClassVar[str]
    """What is estimated, in words."""
    _below_zero: ClassVar[float]

    cutoff: float
    c: float
    n: int
    error: Distribution | ErrorSpectrum
    _inversion: Inversion
    _shape: Shape

    def __call__(self, points: ArrayLike) -> Any:
        """The curve at any real `points`, in their shape. `estimate_density` has an example."""
        array = _checked_points(points)
        with np.errstate(divide="ignore"):
            values = np.interp(np.log(np.abs(array)), self._shape.logs, self._shape.values)
        return np.where(array < 0, self._below_zero, values)[()]

    def raw(self, points: ArrayLike) -> Any:
        """The inversion itself, before any repair. It oscillates around the truth.

        Parameters
        ----------
        points : array_like
            Positive, finite x.

        Returns
        -------
        float or ndarray
            In the shape of `points`.

        Examples
        --------
        >>> import mellinsym as ms
        >>> U = ms.Uniform(0, 1)
        >>> curve = ms.estimate_density((ms.Gamma(4, 1) * U).sample(5000, rng=0), error=U)
        >>> bool(curve.raw(curve.grid).min() < 0 <= curve(curve.grid).min())
        True
        """
        array = _checked_points(points)
        outside = (array <= 0) | (array == np.inf)
        if outside.any():
            raise ValueError(
                f"The raw inversion exists only for 0 < x < inf, not at {array[outside].flat[0]}. "
                "The curve itself can be called there."
            )
        values = self._inversion(np.log(array).ravel()).reshape(array.shape)
        with np.errstate(over="ignore"):
            values = values if self._inversion.tail else values / array
        if not np.isfinite(values).all():
            raise AccuracyError(f"The raw density overflows float64 at x = {array.min():g}.")
        return values[()]

    @property
    def grid(self) -> Floats:
        """Equally spaced positive x to draw on. A long right tail is left out."""
        logs, _, cumulative = self._shape
        places = np.searchsorted(cumulative, [0.05, 0.75, 0.95]).clip(max=len(logs) - 1)
        low, quartile, high = np.exp(logs[places].clip(-700, 700))
        high = min(high, low + 4 * (quartile - low))
        margin = max(high - low, 1e-9 * high) / 2
        start = low - margin if low > 1.5 * margin else 0
        return np.linspace(start, high + margin, _GRID_POINTS + 1)[1:]

    def __repr__(self) -> str:
        return f"{type(self).__name__}(cutoff={self.cutoff:.6g}, c={self.c:g}, n={self.n})"

    def _repr_html_(self) -> str:
        rows = [
            ("cut-off", self.cutoff),
            ("line c", self.c),
            ("observations", self.n),
            ("error law", repr(self.error)),
        ]
        return html_table(f"Estimate of the {self.name}", rows)


class DensityCurve(Curve):
    """What `estimate_density` returns: non-negative, bounded, and of mass one."""

    name = "density"
    _below_zero = 0.0


class SurvivalCurve(Curve):
    """What `estimate_survival` returns: it decreases from 1 at zero to 0 at infinity."""

    name = "survival function"
    _below_zero = 1.0


def estimate_density(
    y: ArrayLike | SampleSummary,
    *,
    error: object,
    cutoff: float | None = None,
    c: float | None = None,
) -> DensityCurve:
    """Estimate the density of X from Y = X·U, by Mellin inversion up to a cut-off.

    The raw estimate is ∫ x^(-c-2πit) M̂(t)/M_c φ(t) dt over [-k, k], where M̂ is the mean of
    Y^(c-1+2πit). The curve is the nearest probability density to it, with a bounded exponential
    piece next to zero, where the raw estimate's noise grows without limit.

    Parameters
    ----------
    y : array_like or SampleSummary
        At least two positive observations.
    error : law
        The law of U, in any form that `as_distribution` accepts.
    cutoff : float, optional
        k. The default minimises an estimate of ∫ (f̂ - f)² x^(2c-1) dx; it rests on simulation.
    c : float, optional
        The line. The default is 1, which needs no moment of X or U, or a line beside it if the
        error's transform has zeros there.

    Returns
    -------
    Curve
        Call it at any points, or `plot` it.

    Raises
    ------
    AssumptionError
        As `estimate` does.

    Examples
    --------
    >>> import mellinsym as ms
    >>> X, U = ms.Gamma(4, 1), ms.Uniform(0, 1)
    >>> density = ms.estimate_density((X * U).sample(5000, rng=0), error=U)
    >>> density([2, 3, 6]).round(2), X.pdf([2, 3, 6]).round(2)
    (array([0.18, 0.24, 0.08]), array([0.18, 0.22, 0.09]))
    """
    sample, inversion = _inverted(y, error, cutoff, c, tail=False)
    kernel, k = inversion.kernel, inversion.cutoff
    if sample.heaps is not None:
        change, whole, noise = np.ravel(distortion(sample, kernel, np.array([k])))
        if change > max(noise, whole + 2 * math.log(_ROUNDING_SHARE)):
            share = math.exp((change - whole) / 2)
            refuse_rounding(sample, f"can distort the density by {share:.0%}")
    shape = density_shape(*inversion.table(), kernel.c, _unresolved_mass(kernel, k, sample.n))
    return DensityCurve(k, kernel.c, sample.n, kernel.error, inversion, shape)


def estimate_survival(
    y: ArrayLike | SampleSummary,
    *,
    error: object,
    cutoff: float | None = None,
    c: float | None = None,
) -> SurvivalCurve:
    """Estimate P(X > x) from Y = X·U, by Mellin inversion up to a cut-off.

    The raw estimate is ∫ x^(1-z) M̂(t)/((z - 1) M_c φ(t)) dt over [-k, k], with z = c + 2πit and M̂
    the mean of Y^(z-1); plus 1 if c < 1, and plus 1/2 to the principal value if c = 1. The curve
    is the nearest decreasing function within [0, 1].

    Parameters
    ----------
    y, error, cutoff, c
        As for `estimate_density`, with the same defaults.

    Returns
    -------
    Curve
        Call it at any points, or `plot` it.

    Examples
    --------
    >>> import mellinsym as ms
    >>> X, U = ms.Gamma(4, 1), ms.Uniform(0, 1)
    >>> survival = ms.estimate_survival((X * U).sample(5000, rng=0), error=U)
    >>> bool(abs(survival(3) - X.sf(3)) < 0.03), survival([0, np.inf])
    (True, array([1., 0.]))
    """
    sample, inversion = _inverted(y, error, cutoff, c, tail=True)
    kernel = inversion.kernel
    shape = survival_shape(*inversion.table(), kernel.c)
    if sample.heaps is not None:
        spread = replace(inversion, transform=sample.heaps.spread(inversion.transform, kernel.c))
        other = survival_shape(*spread.table(), kernel.c)
        change = np.abs(np.interp(shape.logs, other.logs, other.values) - shape.values).max()
        if change > max(_ROUNDING_SHARE, _unresolved_mass(kernel, inversion.cutoff, sample.n)):
            refuse_rounding(sample, f"can move the survival function by {change:.2g}")
    return SurvivalCurve(inversion.cutoff, kernel.c, sample.n, kernel.error, inversion, shape)


def _inverted(
    y: object, error: object, cutoff: object, c: object, *, tail: bool
) -> tuple[Sample, Inversion]:
    law = as_spectrum(error)
    line = default_line(law) if c is None else _checked_line(c, law)
    kernel = kernel_for(law, DensityNorm(2 * line - 1))
    sample = Sample(y, searching=True)
    require_compatible(sample, kernel)
    tail_stretch(sample, kernel)
    if cutoff is None:
        k, kernel = choose_cutoff(sample, kernel)
    else:
        k = single_cutoff(cutoff, "None to have it chosen")
    if tail and line != 1:  # the quadrature must resolve the pole beside the line
        kernel = replace(kernel, functional=(SurvivalNorm if line > 1 else CdfNorm)(2 * line - 3))
    return sample, Inversion.of(sample, kernel, k, tail=tail)


def _unresolved_mass(kernel: Kernel, cutoff: float, n: int) -> float:
    """A few standard errors of a probability, from the mean amplification of the noise."""
    log_mean = panels(kernel, np.array([cutoff])).log_masses()[0] - math.log(2 * cutoff)
    log_variance = log_mean + kernel.log_gain(np.zeros(1))[0] - math.log(n)
    return min(_HEAD * math.exp(min(log_variance, 0) / 2), _LARGEST_HEAD)


def _checked_line(c: object, error: ErrorSpectrum) -> sp.Expr:
    line = opened(exact(c, "c"))
    if not (line.is_number and line.is_real):
        raise ValueError(f"c must be a finite real number, not {c!r}.")
    lower, upper = error.strip
    if not has_moments(error, line, 2 * line - 1):
        raise AssumptionError(
            f"c = {c} needs E[U^{2 * line - 2}] to be finite, but it is infinite for {error!r}, so "
            f"the estimator has infinite variance. Use {(lower + 1) / 2} < c < {(upper + 1) / 2}, "
            "or leave c out."
        )
    return line


def _checked_points(points: object) -> Floats:
    array = np.asarray(real_array(points, "points"), dtype=np.float64)
    if np.isnan(array).any():
        raise ValueError("The points must be numbers, but one is nan.")
    return array
