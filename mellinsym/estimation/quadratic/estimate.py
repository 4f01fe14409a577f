"""One estimate, with its cut-off chosen and its standard error."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from mellinsym.estimation.checks.compatibility import require_compatible
from mellinsym.estimation.checks.rounding import refuse_rounding, rounding_errors
from mellinsym.estimation.checks.tails import tail_stretch
from mellinsym.estimation.cutoffs import CutoffRule, NoiseFloor, Selection
from mellinsym.estimation.cutoffs.fixed import Fixed
from mellinsym.estimation.data.empirical import MAX_OSCILLATIONS
from mellinsym.estimation.data.observations import read_only
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.extent import Spectrum
from mellinsym.estimation.kernel.kernel import kernel_for, require_finite_variance
from mellinsym.estimation.kernel.replicates import Replicates
from mellinsym.estimation.observed import Observed
from mellinsym.estimation.path import require_representable, single_cutoff
from mellinsym.estimation.quadratic.result import Estimate
from mellinsym.estimation.quadratic.standard_error import log_standard_errors
from mellinsym.estimation.sample import Sample
from mellinsym.functionals import Functional

_ROUNDING_SHARE = 0.2  # of the estimate: up to here the first-order bias keeps intervals honest
_STEPS = 48  # of a spectrum that the rule has not computed


def estimate(
    y: ArrayLike | SampleSummary | Replicates,
    *,
    error: object = None,
    functional: Functional,
    cutoff: float | CutoffRule | None = None,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Estimate:
    """Estimate a quadratic functional of X's density from Y = X·U, with a standard error.

    Parameters
    ----------
    y : array_like, SampleSummary or Replicates
        At least two positive observations.
    error : law, ErrorSample or 1
        The law of U, in any form that `as_distribution` accepts; draws of U; or 1 for no noise.
        Only `Replicates`, which estimate it, leave it out.
    functional : Functional
        The target, such as ``DensityNorm()``.
    cutoff : float or rule, optional
        A number, or a rule such as ``GoldenshlugerLepski()``. The default is `NoiseFloor`, which
        is not the paper's rule and rests on simulation.
    weights : array_like, optional
        Sampling weights, one for each observation or subject. Only their ratios matter: they are
        not counts of repeated observations.
    groups : array_like, optional
        A label for each. Observations may depend on each other within a group, but not across.

    Returns
    -------
    Estimate
        The value of `estimate_path` at the cut-off, clipped at zero, with its intervals.

    Raises
    ------
    AssumptionError
        If the error law leaves the estimator undefined, or cannot have produced the data; if the
        variance is infinite; or if the data are too coarsely rounded.

    Examples
    --------
    >>> import mellinsym as ms
    >>> y = (ms.LogNormal(0, 1) * ms.Pareto(1, 1)).sample(5000, rng=1)
    >>> result = ms.estimate(y, error=ms.Pareto(1, 1), functional=ms.DensityNorm())
    >>> low, high = result.truncated_interval()
    >>> low < 0.3622 < high
    True
    """
    rule, observed = _as_rule(cutoff), Observed.of(y, error, weights, groups)
    sample, kernel = observed.sample, kernel_for(observed.spectrum, functional)
    require_finite_variance(kernel)
    require_compatible(sample, kernel)
    stretch = tail_stretch(sample, kernel)
    selection = rule.select(sample, kernel)
    kernel = selection.kernel or kernel
    rounding = rounding_errors(sample, kernel, selection.cutoffs)
    with np.errstate(over="ignore"):
        errors = np.exp(log_standard_errors(observed, kernel, selection))
        degenerate_errors = np.exp(selection.variance.log_degenerate / 2)
    chosen = selection.chosen
    value, standard_error = float(selection.path[chosen]), float(errors[chosen])
    require_representable(np.array([value, standard_error]), kernel, selection.cutoffs[[chosen]])
    if not rounding[chosen] <= max(standard_error, _ROUNDING_SHARE * abs(value)):
        refuse_rounding(sample, f"can move the estimate {value:.3g} by {rounding[chosen]:.2g}")
    errors = np.hypot(errors, rounding)
    read_only(selection.cutoffs, selection.path, errors, selection.contrast, selection.penalty)
    return Estimate(
        value=max(value, 0.0),
        raw_value=value,
        cutoff=float(selection.cutoffs[chosen]),
        standard_error=float(errors[chosen]),
        rounding_error=float(rounding[chosen]),
        tail_stretch=stretch,
        degenerate_error=float(degenerate_errors[chosen]),
        n=sample.n,
        degrees_of_freedom=observed.degrees_of_freedom,
        assumption=kernel.spectrum.assumption,
        error=kernel.error,
        functional=functional,
        rule=rule,
        cutoffs=selection.cutoffs,
        path=selection.path,
        standard_errors=errors,
        contrast=selection.contrast,
        penalty=selection.penalty,
        _spectrum=_spectrum(sample, kernel.c, selection),
    )


def _spectrum(sample: Sample, c: float, selection: Selection) -> Spectrum | Callable[[], Spectrum]:
    """For `Estimate.extrapolated_interval`: up to twice the cut-off, if the sample serves that."""
    if selection.spectrum is not None:
        return selection.spectrum
    top = 2 * float(selection.cutoffs[selection.chosen])
    if not (sample.resolves(c, top) and top * sample.span < MAX_OSCILLATIONS):
        top /= 2
    later = partial(Spectrum.of, transform := sample.transform(c, top), top / _STEPS, _STEPS)
    return later if transform.within is None else later()  # groups would keep all their data


def _as_rule(cutoff: object) -> CutoffRule:
    if cutoff is None:
        return NoiseFloor()
    if hasattr(cutoff, "select") and not isinstance(cutoff, type):
        return cast(CutoffRule, cutoff)
    return Fixed(single_cutoff(cutoff, "a rule such as NoiseFloor() (estimate_path takes several)"))
