"""The estimator of a quadratic functional along a grid of cut-offs."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mellinsym.errors import AccuracyError
from mellinsym.estimation.data.empirical import EmpiricalTransform, check_oscillations, padded_span
from mellinsym.estimation.data.observations import Floats, checked_observations, real_array
from mellinsym.estimation.data.summary import SampleSummary
from mellinsym.estimation.kernel.kernel import Kernel, kernel_for
from mellinsym.estimation.kernel.quadrature import grid_rule
from mellinsym.estimation.kernel.replicates import Replicates
from mellinsym.estimation.observed import Observed, given_error
from mellinsym.estimation.sample import COMPRESS_FROM, Sample
from mellinsym.functionals import Functional

MAX_CUTOFFS = 20_000
"""The most cut-offs in one call."""

CUTOFF_RANGE = (1e-100, 1e11)
"""Above this range, the rounding of Y to float64 alone would turn the phases."""

_LOG_SMALLEST = math.log(1e-313)  # subnormals below this have fewer than ten digits
_LOG_HOPELESS = 800.0  # 1e39 times the largest float64: no cancellation undoes that
_LOG_ROUNDING = 1e-12  # of a difference of logarithms, each up to 700
_BATCH = 1 << 15  # numbers in the rows that are evaluated together


def estimate_path(
    y: ArrayLike | SampleSummary | Replicates,
    *,
    error: object = None,
    functional: Functional,
    cutoffs: ArrayLike,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Floats:
    """The unbiased estimate of θ_k, the part of a functional within the cut-off k, for each k.

    It is the mean over pairs j ≠ l of ∫ (Y_j Y_l)^(c-1) (Y_j/Y_l)^(2πit) w²/|M_c φ|² dt on [-k, k],
    (2.5) of the paper, in time linear in n. Nothing is clipped, and the data are not judged.

    Parameters
    ----------
    y : array_like, SampleSummary or Replicates
        Positive observations Y = X·U, of shape (n,), or (samples, n) for one sample a row.
    error : law, ErrorSample or 1
        As for `estimate`.
    functional : Functional
        The quadratic functional of X's density.
    cutoffs : array_like
        Positive cut-offs k, in any order.
    weights, groups : array_like, optional
        As for `estimate`, for one sample. Pairs count by their weights, and not within a group.

    Returns
    -------
    ndarray
        In the shape of `cutoffs`, after an axis of samples if `y` has one. The values are
        accurate to 1e-10 of the integral of the integrand's modulus.

    Raises
    ------
    AssumptionError
        If c is outside the error's strip, or its transform has a zero inside a cut-off.
    AccuracyError
        If a result is beyond float64.

    Examples
    --------
    >>> import mellinsym as ms
    >>> y = [0.21, 0.47, 0.93, 1.3, 2.75, 8.1]
    >>> ms.estimate_path(y, error=ms.Pareto(1, 1), functional=ms.DensityNorm(), cutoffs=[0.1, 0.5])
    array([ 0.438651  , -0.47226878])
    """
    increasing, places = checked_cutoffs(cutoffs)
    data: object = y
    if not isinstance(y, SampleSummary | Replicates):
        data = rows = checked_observations(y, replicates=weights is None and groups is None)
        if rows.values.ndim == 2:
            kernel = kernel_for(given_error(error), functional)
            return _replicated_paths(rows.values, kernel, increasing).take(places, axis=-1)
    sample, spectrum, _ = Observed.of(data, error, weights, groups, searching=False)
    kernel = kernel_for(spectrum, functional)
    path = checked_path(sample.transform(kernel.c, increasing[-1]), kernel, increasing)
    return path.take(places, axis=-1)


def checked_path(transform: EmpiricalTransform, kernel: Kernel, cutoffs: Floats) -> Floats:
    """The estimates at increasing `cutoffs`, refused if a value is beyond float64."""
    # Some transforms take a millisecond a point, so see first whether the overflow is certain.
    log_size = _log_size(kernel, float(cutoffs[-1]))
    if _LOG_HOPELESS < log_size < math.inf and (
        log_size + transform.log_pair_unit.max() > _LOG_HOPELESS
    ):
        require_representable(np.array([np.inf]), kernel, cutoffs[-1:])
    path = evaluate_path(transform, kernel, cutoffs)
    require_representable(path, kernel, cutoffs)
    return path


@lru_cache(maxsize=256)
def _log_size(kernel: Kernel, cutoff: float) -> float:
    """log(k·a(k)). It is inf or nan where M φ vanishes."""
    ts = np.array([cutoff])
    log_weight = float(kernel.functional.log_weight_squared(ts)[0])
    return math.log(cutoff) + log_weight - float(kernel.log_gain(ts)[0])


def evaluate_path(transform: EmpiricalTransform, kernel: Kernel, cutoffs: Floats) -> Floats:
    """The estimates at increasing `cutoffs`. A value beyond float64 comes back as inf or nan."""
    rule = grid_rule(kernel, cutoffs, padded_span(transform.span, cutoffs[-1]))
    increments = transform.independent_pairs(rule.step, rule.size) @ rule.weights
    with np.errstate(all="ignore"):
        logs = np.log(np.abs(increments)) + rule.log_units + transform.log_pair_unit[..., None]
        path = np.copysign(np.exp(logs), increments).cumsum(axis=-1)
    if logs.min() < _LOG_SMALLEST:
        largest = np.maximum.accumulate(logs, axis=-1)
        path[(largest < _LOG_SMALLEST) & (largest > -np.inf)] = np.nan
    return path


def require_representable(values: Floats, kernel: Kernel, cutoffs: Floats) -> None:
    """Refuse results of `evaluate_path` that left the range of float64."""
    if not np.isfinite(values).all():
        failed = ~np.isfinite(values).reshape(-1, len(cutoffs))
        column = failed.any(axis=0).argmax()
        overflow = np.isinf(values).any()
        raise AccuracyError(
            f"At the cut-off {cutoffs[column]:g} the estimate of {kernel} "
            f"{'overflows' if overflow else 'is beyond the range of'} float64. Use a smaller "
            "cut-off if the error's transform is tiny there, or a unit in which Y is nearer to 1."
        )


def checked_cutoffs(cutoffs: object) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct cut-offs in increasing order, and where each given one stands among them."""
    given = np.asarray(real_array(cutoffs, "cutoffs"), dtype=np.float64)
    if not 1 <= given.size <= MAX_CUTOFFS:
        raise ValueError(f"Give from 1 to {MAX_CUTOFFS:,} cut-offs, not {given.size:,}.")
    increasing, places = _sorted(given.tobytes())
    return increasing, places.reshape(given.shape)


def single_cutoff(cutoff: object, otherwise: str) -> float:
    """One checked cut-off. `otherwise` says what else would have been accepted."""
    if isinstance(cutoff, type | str) or np.asarray(cutoff, dtype=object).ndim:
        raise ValueError(f"cutoff must be one number or {otherwise}, not {cutoff!r}.")
    return float(checked_cutoffs(cutoff)[0][0])


@lru_cache(maxsize=64)
def _sorted(packed: bytes) -> tuple[Floats, NDArray[np.intp]]:
    given, (low, high) = np.frombuffer(packed), CUTOFF_RANGE
    allowed = (given >= low) & (given <= high)
    if not allowed.all():
        raise ValueError(
            f"A cut-off must be positive and within the limits {low:g} and {high:g}, not "
            f"{given[~allowed][0]:g}."
        )
    increasing, places = np.unique(given, return_inverse=True)
    increasing.flags.writeable = False
    return increasing, places


def _replicated_paths(samples: NDArray[np.number], kernel: Kernel, cutoffs: Floats) -> Floats:
    """One path a row. Small samples of like range share a grid and are evaluated together."""
    largest, n = float(cutoffs[-1]), samples.shape[1]
    if n >= COMPRESS_FROM:
        transforms = (Sample(row).transform(kernel.c, largest) for row in samples)
        return np.array([checked_path(transform, kernel, cutoffs) for transform in transforms])
    spans = np.log(samples.max(1), dtype=np.float64) - np.log(samples.min(1), dtype=np.float64)
    spans += _LOG_ROUNDING
    check_oscillations(spans.max(), largest)
    remaining = spans.argsort()
    paths = np.empty((len(samples), len(cutoffs)))
    while len(remaining):
        span = float(spans[remaining[-1]])
        together = max(int(_BATCH / (n + len(cutoffs) + 4 * span * largest)), 1)
        rows = remaining[-together:]
        rows = rows[spans[rows] >= span / 2]
        values = samples[rows].astype(np.float64, copy=False)
        paths[rows] = checked_path(EmpiricalTransform.of(values, kernel.c, span), kernel, cutoffs)
        remaining = remaining[: -len(rows)]
    return paths
