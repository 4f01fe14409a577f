"""What `estimate_density` and `estimate_survival` return."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mellinsym.display import Plottable, html_table
from mellinsym.errors import AccuracyError
from mellinsym.estimation.curves.bands import margins
from mellinsym.estimation.curves.inversion import Inversion
from mellinsym.estimation.curves.repair import Shape
from mellinsym.estimation.data.observations import Floats, real_array
from mellinsym.estimation.kernel.error_spectrum import ErrorSpectrum
from mellinsym.estimation.observed import Noise
from mellinsym.estimation.reporting import about_error, critical_value, stated
from mellinsym.laws import Distribution

MAX_BAND_POINTS = 20_000

_GRID_POINTS = 400  # enough for a smooth picture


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
    error : Distribution or ErrorSpectrum
        The law of U, or its estimate.
    assumption : str
        What that estimate rests on that the data cannot check, if anything.
    degrees_of_freedom : float
        Of Student's t in the band: finite under groups, weights or an estimated error.
    """

    name: ClassVar[str]
    """What is estimated, in words."""
    _below_zero: ClassVar[float]

    cutoff: float
    c: float
    n: int
    error: Distribution | ErrorSpectrum
    assumption: str
    degrees_of_freedom: float
    _noise: Noise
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

    def band(
        self, points: ArrayLike, level: float = 0.95, *, simultaneous: bool = False
    ) -> tuple[Any, Any]:
        """A confidence band for the curve as it shows through the cut-off, not for the true one.

        It covers the mean of `raw`: the true curve with its frequencies above k removed, and held
        within the values that such a curve can take. Blurred jumps and merged modes are the same
        in every sample, so no band shows them. It always holds the repaired curve too.

        Towards zero, the ripple that the cut-off leaves in a density is divided by x, and can look
        like a mode. So left of the median the band is widened by that growth of the ripple.

        Parameters
        ----------
        points : array_like
            Any real x.
        level : float
            The confidence level.
        simultaneous : bool
            Whether that level holds at all `points` at once, and not at each one alone.

        Returns
        -------
        low, high : float or ndarray
            In the shape of `points`.

        Examples
        --------
        >>> import mellinsym as ms
        >>> X, U = ms.Gamma(4, 1), ms.Uniform(0, 1)
        >>> low, high = ms.estimate_density((X * U).sample(5000, rng=0), error=U).band([2, 6])
        >>> low.round(2), X.pdf([2, 6]).round(2), high.round(2)
        (array([0.14, 0.08]), array([0.18, 0.09]), array([0.22, 0.09]))
        """
        array, inversion = _checked_points(points), self._inversion
        critical_value(level)  # refuses a bad level even if no point needs it
        if array.size > MAX_BAND_POINTS:
            raise ValueError(
                f"A band takes at most {MAX_BAND_POINTS:,} points, not {array.size:,}."
            )
        inner = (array > 0) & (array < math.inf)
        xs, places = np.unique(array[inner], return_inverse=True)
        logs, freedom = np.log(xs), self.degrees_of_freedom
        half = margins(inversion, self._noise, logs, level, freedom, simultaneous=simultaneous)
        if not inversion.tail:
            median = np.interp(0.5, self._shape.cumulative, self._shape.logs)
            half += inversion.ripple(logs) * -np.expm1(abs(self.c) * (logs - median).clip(max=0))
        with np.errstate(over="ignore"):
            ends = (inversion(logs) + np.outer([-1, 1], half)) / (1 if inversion.tail else xs)
        low, high = np.array(self(array)), np.array(self(array))
        ends = ends.clip(0, 1 if inversion.tail else None)[:, places]
        low[inner], high[inner] = np.minimum(ends[0], low[inner]), np.maximum(ends[1], high[inner])
        if not inversion.tail:  # the data say nothing of the density at zero itself
            low[array == 0], high[array == 0] = 0, math.inf
        return low[()], high[()]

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
        fields = f"cutoff={self.cutoff:.6g}, c={self.c:g}, n={self.n}{stated(self.assumption)}"
        return f"{type(self).__name__}({fields})"

    def _repr_html_(self) -> str:
        rows = [
            ("cut-off", self.cutoff),
            ("line c", self.c),
            ("observations", self.n),
            *about_error(self.error, self.assumption),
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


def _checked_points(points: object) -> Floats:
    array = np.asarray(real_array(points, "points"), dtype=np.float64)
    if np.isnan(array).any():
        raise ValueError("The points must be numbers, but one is nan.")
    return array
