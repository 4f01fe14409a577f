"""What `estimate` returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from mellinsym.display import Plottable, html_table
from mellinsym.estimation.cutoffs import CutoffRule
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.extent import Spectrum
from mellinsym.estimation.kernel.error_spectrum import ErrorSpectrum
from mellinsym.estimation.kernel.kernel import kernel_for
from mellinsym.estimation.quadratic.bias import worst_bias
from mellinsym.estimation.quadratic.tail import tail_quantile
from mellinsym.estimation.reporting import about_error, critical_value, stated
from mellinsym.functionals import Functional
from mellinsym.laws import Distribution
from mellinsym.transforms import Smoothness

# d(variance)/dθ_k over the degenerate error. Set by simulation, for coverage near the best cut-off.
_VARIANCE_SLOPE = 0.6
_TAIL_SHARE = 0.42  # of 1 - level; small, because jumps are the edge of the bells that are weighed


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(Plottable):
    """An estimate of a quadratic functional, with the path it was chosen from.

    Attributes
    ----------
    value : float
        The estimate at `cutoff`, clipped at zero.
    raw_value : float
        The same before clipping.
    cutoff : float
        The cut-off k, given or chosen.
    standard_error : float
        The standard error at that k. It leaves out the bias θ - θ_k, and the
        randomness of a chosen k.
    degenerate_error : float
        The part of it that is due to the degenerate U-statistic; the parts add in squares.
    rounding_error : float
        The part of it that stands for the bias from rounding; zero unless the data are heaped.
    tail_stretch : float
        The factor on the upper arm of the intervals; 1 unless the weights Y^(c-1) are heavy-tailed.
    n : int
        The number of observations, or of subjects, that have a weight above zero.
    degrees_of_freedom : float
        Of Student's t in the intervals: finite under groups, weights or an estimated error.
    assumption : str
        What an estimated error rests on that the data cannot check, if anything.
    error, functional, rule
        The error law, the target, and the rule that chose k.
    cutoffs, path, standard_errors : ndarray
        Increasing cut-offs that include k, with the unclipped estimate and its standard error at
        each. Beyond k they may be too large for float64, and then are not finite.
    contrast, penalty : ndarray or None
        A(k) and V(k) at `cutoffs`, under the Goldenshluger–Lepski rule; inf beyond float64.
    """

    value: float
    raw_value: float
    cutoff: float
    standard_error: float
    degenerate_error: float
    n: int
    error: Distribution | ErrorSpectrum
    functional: Functional
    rule: CutoffRule
    cutoffs: Floats
    path: Floats
    standard_errors: Floats
    _spectrum: Spectrum | Callable[[], Spectrum]
    contrast: Floats | None = None
    penalty: Floats | None = None
    rounding_error: float = 0.0
    tail_stretch: float = 1.0
    degrees_of_freedom: float = math.inf
    assumption: str = ""

    def truncated_interval(self, level: float = 0.95) -> tuple[float, float]:
        """An interval for θ_k, the part of θ within the cut-off. It is not one for θ.

        It is the normal interval where the linear part rules the variance. The degenerate part is
        a sum of squares: it is skewed, and a low estimate comes with a low standard error. So, as
        in Wilson's interval, the variance is taken to grow with θ_k, which moves both ends up.

        Parameters
        ----------
        level : float
            The confidence level.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> import mellinsym as ms
        >>> y = (ms.LogNormal(0, 1) * ms.Pareto(1, 1)).sample(5000, rng=1)
        >>> result = ms.estimate(y, error=ms.Pareto(1, 1), functional=ms.DensityNorm(), cutoff=0.1)
        >>> low, high = result.truncated_interval(0.99)
        >>> low < 0.2267 < high  # θ_k; θ is 0.3622
        True
        """
        quantile = critical_value(level, self.degrees_of_freedom)
        shift = _VARIANCE_SLOPE * self.degenerate_error * quantile**2 / 2
        centre, margin = self.raw_value + shift, math.hypot(quantile * self.standard_error, shift)
        high = self.raw_value + self.tail_stretch * (shift + margin)
        return max(centre - margin, 0.0), max(high, 0.0)

    def confidence_interval(
        self,
        level: float = 0.95,
        *,
        within: Smoothness | tuple[Smoothness, float] | None = None,
        radius: float | None = None,
    ) -> tuple[float, float]:
        """An interval for θ itself.

        θ exceeds θ_k by a bias that no sample reveals, so the upper end is infinite unless the
        smoothness of X's density is bounded. The lower end is that of the two-sided normal
        interval either way: the unused tail pays for having chosen k from the same data.

        Parameters
        ----------
        level : float
            The confidence level.
        within : OrdinarySmooth or SuperSmooth, optional
            The weight s(t) of a class that holds the density, or the pair (class, radius).
        radius : float, optional
            An L with ∫ s²|M_c f|² dt ≤ L². The upper end gains L²·sup w²/s² over |t| ≥ k.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> import mellinsym as ms
        >>> y = (ms.LogNormal(0, 1) * ms.Pareto(1, 1)).sample(5000, rng=1)
        >>> result = ms.estimate(y, error=ms.Pareto(1, 1), functional=ms.DensityNorm())
        >>> low, high = result.confidence_interval(within=ms.SuperSmooth(2, scale=10), radius=0.8)
        >>> low < 0.3622 < high < result.confidence_interval()[1]
        True
        """
        quantile = critical_value(level, self.degrees_of_freedom)
        low = max(self.raw_value - quantile * self.standard_error, 0.0)
        if isinstance(within, tuple) and len(within) == 2 and radius is None:
            within, radius = within
        if within is None and radius is None:
            return low, math.inf
        bias = worst_bias(self.functional, within, radius, self.cutoff)
        return low, self.truncated_interval(level)[1] + bias

    def extrapolated_interval(self, level: float = 0.95) -> tuple[float, float]:
        """A two-sided interval for θ itself, under an assumption on what lies beyond the cut-off.

        **It assumes that the density is nothing rougher than jumps, and hides nothing beyond the
        cut-off**: no narrow spike, and no modes closer than the data resolve. For a derivative's
        norm the jumps are that derivative's. The data cannot check this.

        The upper end of `truncated_interval` gains a high quantile of θ - θ_k, among smooth
        continuations of the sample's spectrum. It is infinite if that has hardly begun to fall
        at the cut-off. The level rests on simulation.

        Parameters
        ----------
        level : float
            The confidence level.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> import mellinsym as ms
        >>> y = (ms.Beta(2, 1) * ms.Pareto(1, 1)).sample(5000, rng=1)  # its density has a jump
        >>> result = ms.estimate(y, error=ms.Pareto(1, 1), functional=ms.DensityNorm(), cutoff=1)
        >>> low, high = result.extrapolated_interval()
        >>> result.truncated_interval()[1] < 4 / 3 < high < 2
        True
        """
        low, high = self.truncated_interval(level)
        kernel, chance = kernel_for(self.error, self.functional), _TAIL_SHARE * (1 - float(level))
        spectrum = self._spectrum() if callable(self._spectrum) else self._spectrum
        return low, high + tail_quantile(spectrum, kernel, self.cutoff, 1 - chance)

    def __repr__(self) -> str:
        heavy = f", tail_stretch={self.tail_stretch:.3g}" if self.tail_stretch > 1 else ""
        return (
            f"Estimate(value={self.value:.6g}, standard_error={self.standard_error:.3g}, "
            f"cutoff={self.cutoff:.6g}, n={self.n}{heavy}{stated(self.assumption)})"
        )

    def _repr_html_(self) -> str:
        rows = [
            ("value", self.value),
            ("standard error", self.standard_error),
            *[("stretch of the upper bound", self.tail_stretch)] * (self.tail_stretch > 1),
            ("95% lower bound", self.confidence_interval()[0]),
            ("cut-off", self.cutoff),
            ("rule", type(self.rule).__name__),
            ("observations", self.n),
            *about_error(self.error, self.assumption),
        ]
        return html_table(f"Estimate of {self.functional!r}", rows)
