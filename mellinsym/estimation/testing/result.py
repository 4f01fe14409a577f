"""What the tests return."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.display import html_table
from mellinsym.errors import AccuracyError
from mellinsym.estimation.data.observations import Floats, read_only
from mellinsym.estimation.kernel.error_spectrum import ErrorSpectrum
from mellinsym.estimation.reporting import about_error, stated
from mellinsym.functionals import Functional
from mellinsym.laws import Distribution


@dataclass(frozen=True, eq=False, repr=False)
class _Outcome:
    statistic: float
    pvalue: float
    cutoff: float
    cutoffs: Floats
    distances: Floats
    standard_errors: Floats
    null_distribution: Floats
    n: Any
    functional: Functional
    assumption: str

    def __iter__(self) -> Iterator[float]:
        return iter((self.statistic, self.pvalue))

    def _repr(self, more: str = "") -> str:
        return (
            f"{type(self).__name__}(statistic={self.statistic:.6g}, pvalue={self.pvalue:.4g}, "
            f"n={self.n}{more}{stated(self.assumption)})"
        )

    def _html(self, caption: str, *more: tuple[str, object]) -> str:
        rows = [
            ("statistic", self.statistic),
            ("p-value", self.pvalue),
            ("most telling cut-off", self.cutoff),
            ("simulated samples", len(self.null_distribution)),
            ("observations", self.n),
            ("distance", repr(self.functional)),
        ]
        return html_table(caption, [*rows, *more])


def ranked(
    cutoffs: tuple[float, ...], scores: Floats, log_errors: Floats, simulated: Floats
) -> dict[str, Any]:
    """What every result holds, from the `scores` at each cut-off and the `simulated` maxima."""
    with np.errstate(over="ignore"):
        errors = np.exp(log_errors)
    if not ((errors > 0) & (errors < np.inf)).all():
        raise AccuracyError(
            f"Up to the cut-off {cutoffs[-1]:g}, the distance is beyond the range of float64. Use "
            "smaller cut-offs, or a unit in which Y is nearer to 1."
        )
    statistic = float(scores.max())
    pvalue = (1 + int((~(simulated < statistic)).sum())) / (1 + len(simulated))
    arrays = (np.array(cutoffs), scores * errors, errors, simulated)
    read_only(*arrays)
    values = statistic, pvalue, cutoffs[scores.argmax()], *arrays
    return {each.name: value for each, value in zip(fields(_Outcome), values, strict=False)}


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessOfFit(_Outcome):
    """The result of `goodness_of_fit`. It unpacks as ``statistic, pvalue``.

    Attributes
    ----------
    statistic : float
        The largest of `distances` / `standard_errors`.
    pvalue : float
        (1 + the number of simulated statistics at least as large)/(1 + replicates); never zero.
    cutoff : float
        The cut-off at which `statistic` is attained.
    cutoffs, distances, standard_errors : ndarray
        The cut-offs, the estimated squared distance to the null up to each, and its standard
        error under the null. An estimate may be negative.
    null_distribution : ndarray
        The simulated statistics.
    n : int
        The sample size.
    null, error, functional
        The hypothesis as it was given, the error, and the norm of the distance.
    fitted : dict
        The fitted value of each free symbol of the null, as ``null.subs`` takes them.
    assumption : str
        What an estimated error rests on that the data cannot check, if anything.
    """

    null: Distribution
    error: Distribution | ErrorSpectrum
    fitted: dict[sp.Symbol, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        values = ", ".join(f"{symbol}: {value:.6g}" for symbol, value in self.fitted.items())
        return self._repr(f", fitted={{{values}}}" if values else "")

    def _repr_html_(self) -> str:
        fitted = ((f"fitted {symbol}", value) for symbol, value in self.fitted.items())
        error = about_error(self.error, self.assumption)
        return self._html(f"Goodness of fit to {self.null!r}", *fitted, *error)


@dataclass(frozen=True, eq=False, repr=False)
class TwoSampleTest(_Outcome):
    """The result of `two_sample_test`. It unpacks as ``statistic, pvalue``.

    Attributes
    ----------
    statistic, pvalue, cutoff, cutoffs, distances, standard_errors, null_distribution
        As in `GoodnessOfFit`, for the squared distance between the two densities.
    n, errors : tuple
        The size and the error of each sample.
    functional, assumption
        As in `GoodnessOfFit`.
    """

    errors: tuple[Distribution | ErrorSpectrum, ...]

    def __repr__(self) -> str:
        return self._repr()

    def _repr_html_(self) -> str:
        return self._html("Two-sample test", *about_error(self.errors, self.assumption))
