"""The density and the survival function of X, by the spectral cut-off."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from mellinsym.errors import AssumptionError
from mellinsym.estimation.checks.compatibility import require_compatible
from mellinsym.estimation.checks.rounding import distortion, refuse_rounding
from mellinsym.estimation.checks.tails import tail_stretch
from mellinsym.estimation.curves.inversion import Inversion, choose_cutoff
from mellinsym.estimation.curves.repair import Shape, density_shape, survival_shape
from mellinsym.estimation.curves.result import DensityCurve, SurvivalCurve
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.error_spectrum import (
    ErrorSpectrum,
    default_line,
    has_moments,
)
from mellinsym.estimation.kernel.kernel import Kernel, kernel_for
from mellinsym.estimation.kernel.quadrature import panels
from mellinsym.estimation.kernel.replicates import Replicates
from mellinsym.estimation.observed import Observed
from mellinsym.estimation.path import single_cutoff
from mellinsym.functionals import CdfNorm, DensityNorm, SurvivalNorm
from mellinsym.symbolic import exact, opened

_HEAD = 1.5  # standard errors of a probability, below which the density's shape is not trusted
_LARGEST_HEAD = 0.3  # however noisy the data, most of the curve is theirs
_ROUNDING_SHARE = 0.1  # of the density's norm, or in probability: more would mislead the eye


def estimate_density(
    y: ArrayLike | SampleSummary | Replicates,
    *,
    error: object = None,
    cutoff: float | None = None,
    c: float | None = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> DensityCurve:
    """Estimate the density of X from Y = X·U, by Mellin inversion up to a cut-off.

    The raw estimate is ∫ x^(-c-2πit) M̂(t)/M_c φ(t) dt over [-k, k], where M̂ is the mean of
    Y^(c-1+2πit). The curve is the nearest probability density to it, with a bounded exponential
    piece next to zero, where the raw estimate's noise grows without limit.

    Parameters
    ----------
    y, error, weights, groups
        The observations and what is known of their error, as for `estimate`.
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
    observed = Observed.of(y, error, weights, groups)
    sample, inversion = observed.sample, _inverted(observed, cutoff, c, tail=False)
    kernel, k = inversion.kernel, inversion.cutoff
    if sample.heaps is not None:
        change, whole, noise = np.ravel(distortion(sample, kernel, np.array([k])))
        if change > max(noise, whole + 2 * math.log(_ROUNDING_SHARE)):
            share = math.exp((change - whole) / 2)
            refuse_rounding(sample, f"can distort the density by {share:.0%}")
    shape = density_shape(*inversion.table(), kernel.c, _unresolved_mass(kernel, k, sample.size))
    return DensityCurve(*_fields(observed, inversion, shape))


def estimate_survival(
    y: ArrayLike | SampleSummary | Replicates,
    *,
    error: object = None,
    cutoff: float | None = None,
    c: float | None = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> SurvivalCurve:
    """Estimate P(X > x) from Y = X·U, by Mellin inversion up to a cut-off.

    The raw estimate is ∫ x^(1-z) M̂(t)/((z - 1) M_c φ(t)) dt over [-k, k], with z = c + 2πit and M̂
    the mean of Y^(z-1); plus 1 if c < 1, and plus 1/2 to the principal value if c = 1. The curve
    is the nearest decreasing function within [0, 1].

    Parameters
    ----------
    y, error, cutoff, c, weights, groups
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
    observed = Observed.of(y, error, weights, groups)
    sample, inversion = observed.sample, _inverted(observed, cutoff, c, tail=True)
    kernel = inversion.kernel
    shape = survival_shape(*inversion.table(), kernel.c)
    if sample.heaps is not None:
        spread = replace(inversion, transform=sample.heaps.spread(inversion.transform, kernel.c))
        other = survival_shape(*spread.table(), kernel.c)
        change = np.abs(np.interp(shape.logs, other.logs, other.values) - shape.values).max()
        if change > max(_ROUNDING_SHARE, _unresolved_mass(kernel, inversion.cutoff, sample.size)):
            refuse_rounding(sample, f"can move the survival function by {change:.2g}")
    return SurvivalCurve(*_fields(observed, inversion, shape))


def _fields(observed: Observed, inversion: Inversion, shape: Shape) -> tuple[Any, ...]:
    kernel, k, sample = inversion.kernel, inversion.cutoff, observed.sample
    public = k, kernel.c, sample.n, kernel.error, observed.spectrum.assumption
    return *public, observed.degrees_of_freedom, observed.noise(kernel.c, k), inversion, shape


def _inverted(observed: Observed, cutoff: object, c: object, *, tail: bool) -> Inversion:
    sample, law, _ = observed
    line = default_line(law) if c is None else _checked_line(c, law)
    kernel = kernel_for(law, DensityNorm(2 * line - 1))
    require_compatible(sample, kernel)
    tail_stretch(sample, kernel)
    if cutoff is None:
        k, kernel = choose_cutoff(sample, kernel)
    else:
        k = single_cutoff(cutoff, "None to have it chosen")
    if tail and line != 1:  # the quadrature must resolve the pole beside the line
        kernel = replace(kernel, functional=(SurvivalNorm if line > 1 else CdfNorm)(2 * line - 3))
    return Inversion.of(sample, kernel, k, tail=tail)


def _unresolved_mass(kernel: Kernel, cutoff: float, n: float) -> float:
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
