"""All that estimation knows of the error U, and how a known law provides it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol, cast, runtime_checkable

import numpy as np
import sympy as sp

from mellinsym.errors import AssumptionError
from mellinsym.estimation.data.empirical import LogScale
from mellinsym.estimation.data.fourier import Complexes
from mellinsym.estimation.data.influence import Influence, Part, Term, Units
from mellinsym.estimation.data.observations import Floats
from mellinsym.laws import Distribution, PointMass, as_distribution, as_error
from mellinsym.numerics import require_numbers
from mellinsym.theory import error_constant

EVERY_LINE = (-sp.oo, sp.oo)

_LARGEST_DENOMINATOR = 10**9  # of a rational line that is recovered from its float
_CLEAR_DROP = 1e-3  # of log |M|²: small enough for a parabola, and far above rounding
_ROUNDING = 1e-11


@runtime_checkable
class ErrorSpectrum(Protocol):
    """The Mellin transform M φ(z) = E U^(z-1) of the error, on lines z = c + 2πit.

    Any ``error=`` of the estimators may be one. A subclass must give `strip` and `log`.

    Examples
    --------
    >>> class Uniform(ErrorSpectrum):
    ...     strip = (0, np.inf)
    ...     def log(self, c, ts):
    ...         return -np.log(c + 2j * np.pi * ts)
    >>> Uniform().log(2.0, np.zeros(1)).real.round(3)
    array([-0.693])
    """

    assumption: str = ""
    """What the spectrum rests on that data cannot check. Results repeat it."""

    @property
    def strip(self) -> tuple[Any, Any]:
        """The two ends of the open range of c in which E U^(c-1) is finite."""

    def log(self, c: float, ts: Floats) -> Complexes:
        """A logarithm of M φ. Raise `AccuracyError` where it cannot be computed.

        Parameters
        ----------
        c : float
            The line.
        ts : ndarray
            A vector of frequencies t ≥ 0.

        Returns
        -------
        ndarray
            Complex, on any branch.

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Uniform(0, 1)).log(2.0, np.zeros(1)).real.round(3)
        array([-0.693])
        """

    def log_noise(self, c: float, ts: Floats) -> Floats:
        """The logarithm of the standard error of an estimated M φ.

        Parameters
        ----------
        c : float
            The line.
        ts : ndarray
            A vector of frequencies t ≥ 0.

        Returns
        -------
        ndarray
            By default -inf, for an exact transform.

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Uniform(0, 1)).log_noise(1.0, np.zeros(1))
        array([-inf])
        """
        return np.full(len(ts), -np.inf)

    def influence(self, c: float, ts: Floats, coefficients: Complexes) -> Influence:
        """How the noise of an estimated M φ moves Re Σ_t coefficient·log M φ.

        Parameters
        ----------
        c : float
            The line.
        ts : ndarray
            A vector of frequencies t ≥ 0.
        coefficients : ndarray
            One row for each statistic, and one column for each frequency.

        Returns
        -------
        Influence
            By default the worst case, in which `log_noise` is fully correlated.

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Uniform(0, 1)).influence(1.0, np.ones(3), np.ones((2, 3))).parts
        []
        """
        if (log_noise := self.log_noise(c, ts)).max() == -np.inf:
            return Influence([])
        worst = np.abs(coefficients) @ np.exp(log_noise - self.log(c, ts).real)
        one, first = np.ones(1), np.zeros(1, dtype=np.intp)
        return Influence([Part([Term(Units(one, 0.0, one, squares=one), first, worst[None])])])

    def trusted(self, c: float, up_to: float) -> float:
        """How far `log` may be used. No cut-off goes further.

        Parameters
        ----------
        c, up_to : float
            The line, and the largest frequency that is wanted on it.

        Returns
        -------
        float
            By default `up_to` itself, or else a lower frequency.

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Uniform(0, 1)).trusted(1.0, 50.0)
        50.0
        """
        return up_to

    def has_zeros(self, c: float) -> bool:
        """Whether M φ is known to vanish somewhere on a line, which curves then avoid.

        Parameters
        ----------
        c : float
            The line.

        Returns
        -------
        bool
            By default False.

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Reciprocal(0.5, 2)).has_zeros(1.0)
        True
        """
        return False

    def zeros(self, c: float, up_to: float) -> Floats:
        """Where M φ is known to vanish.

        Parameters
        ----------
        c, up_to : float
            The line, and the largest frequency on it.

        Returns
        -------
        ndarray
            Increasing frequencies; by default none.

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Reciprocal(0.5, 2)).zeros(1.0, 2.0).round(3)
        array([0.721, 1.443])
        """
        return np.empty(0)

    def peak(self, c: float) -> float:
        """The constant in the penalty of `GoldenshlugerLepski`, which alone needs it.

        Parameters
        ----------
        c : float
            The line.

        Returns
        -------
        float
            C_φ = max(1, sup φ(x)·x^(2c-1)/E U^(2c-2)).

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Beta(3, 1)).peak(1.0)
        3.0
        """
        raise AssumptionError(f"{self!r} has no peak(), which this cut-off rule needs.")

    def sample(self, size: Any, rng: np.random.Generator) -> Floats:
        """Independent draws of U. Only the goodness-of-fit test needs them.

        Parameters
        ----------
        size : int or tuple
            Their shape.
        rng : Generator
            The one source of randomness.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> import mellinsym as ms
        >>> known_law(ms.Uniform(0, 1)).sample((2, 3), np.random.default_rng(0)).shape
        (2, 3)
        """
        raise AssumptionError(f"{self!r} has no sample(), which this test needs.")


@dataclass(frozen=True, repr=False)
class KnownLaw(ErrorSpectrum):
    """The spectrum of a law, from its symbolic transform."""

    law: Distribution

    @property
    def strip(self) -> tuple[Any, Any]:
        return self.law.transform.strip.lower, self.law.transform.strip.upper

    def log(self, c: float, ts: Floats) -> Complexes:
        return self.law.transform.log(c + 2j * math.pi * ts)

    def has_zeros(self, c: float) -> bool:
        return bool(self.law.transform.has_zeros(_rational(c)))

    def zeros(self, c: float, up_to: float) -> Floats:
        return self.law.transform.zeros(_rational(c), up_to)

    def peak(self, c: float) -> float:
        if isinstance(self.law, PointMass):
            raise AssumptionError(
                "The Goldenshluger–Lepski penalty needs the density of an error, and there is "
                "none. Use the default rule, or a number."
            )
        return error_constant(self.law, _rational(c))

    def sample(self, size: Any, rng: np.random.Generator) -> Floats:
        return self.law.sample(size, rng)

    def __repr__(self) -> str:
        return repr(self.law)


def as_spectrum(error: object) -> ErrorSpectrum:
    """`error` itself if it is a spectrum, or else that of its law."""
    if isinstance(error, Distribution):
        return _of_law(error)
    if isinstance(error, type):
        raise ValueError(f"{error.__name__} needs its arguments: error={error.__name__}(...).")
    # Asking a protocol takes as long as a tenth of an estimate.
    if ErrorSpectrum in type(error).__mro__ or isinstance(error, ErrorSpectrum):
        return cast(ErrorSpectrum, error)
    return _of_law(as_error(error))


def known_law(given: object) -> KnownLaw:
    """The spectrum of a law that has no parameters left."""
    return _of_law(as_distribution(given))


@lru_cache(maxsize=128)
def _of_law(law: Distribution) -> KnownLaw:
    require_numbers(law)
    return KnownLaw(law)


def has_moments(spectrum: ErrorSpectrum, *lines: Any) -> bool:
    """Whether E U^(c-1) is finite for each c of `lines`."""
    lower, upper = spectrum.strip
    return (lower, upper) == EVERY_LINE or all(lower < c < upper for c in lines)


def default_line(*errors: ErrorSpectrum, others: Sequence[ErrorSpectrum] = ()) -> sp.Expr:
    """c = 1, unless an error's transform has zeros there and a line beside it has none.

    On c = 1 every term Y^(c-1+2πit) has modulus one, so the variance is finite for every law.
    Another line must keep it finite under the errors and the `others`.
    """
    laws = (*others, *errors)
    lines = [
        c
        for c in (sp.S.One, sp.Rational(3, 4), sp.Rational(5, 4))
        if all(has_moments(law, c, 2 * c - 1) for law in laws)
    ]
    if not lines:
        raise AssumptionError(
            f"The line c = 1 is not inside the strip of {' * '.join(map(repr, laws))}: "
            "its tails are heavier than any power. Choose the line yourself."
        )
    clear = (c for c in lines if not any(error.has_zeros(float(c)) for error in errors))
    return next(clear, lines[0])


def log_scale(spectrum: ErrorSpectrum, c: float) -> LogScale:
    """Of the law weighted by x^(c-1), from the slope and curvature of log M at t = 0."""

    def log(angular: float) -> complex:
        return spectrum.log(c, np.array([angular / (2 * math.pi)]))[0]

    at_zero, angular = log(0), 1e-5
    location = float(np.angle(np.exp(log(angular) - at_zero))) / angular
    while (drop := 2 * (at_zero - log(angular)).real) < _CLEAR_DROP and angular < 1e12:
        # The drop grows like the square, so the steps that cannot reach it are skipped.
        angular *= 4 ** max(int(math.log(_CLEAR_DROP / max(drop, _ROUNDING), 16)), 1)
    return LogScale(location, math.sqrt(max(drop, _CLEAR_DROP)) / angular)


def _rational(c: float) -> sp.Rational:
    """Zeros and edges lie on exact lines, such as 2/3, that a float just misses."""
    return sp.Rational(Fraction(c).limit_denominator(_LARGEST_DENOMINATOR))
