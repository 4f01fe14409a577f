"""Integrals against the kernel. Nothing here depends on the data, so all of it is cached."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.estimation.data.fourier import TAPS, grid_step, spread
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Kernel
from mellinsym.numerics import float_rule, interval_totals, log_integrals, log_panels

_NODES = 32
_PERIODS = 4  # of the fastest oscillation in a panel; with the kernel that fills degree 2·_NODES
_FEWER_NODES = ((0.5, 12), (1, 16))  # for so many periods at most, if the panels are many
_MANY = 16
_TOLERANCE = 1e-11  # of the integral so far: a tenth of what the estimates promise
_NEGLIGIBLE = 1e-22  # leaves room for a pair sum that is n times larger there than elsewhere
_MAX_ADDED_PANELS = 4000  # by bisection; a kernel that needs more has a pole or is noise
_NEAREST_TO_ZERO = 1e-150  # far below the smallest cut-off: only a pole draws the nodes there
_NODES_AT_ONCE = 2048  # their coefficients then stay in the cache
_MAX_DENSE = 1 << 15  # entries in the weights of a rule


class Panels(NamedTuple):
    """Gauss–Legendre panels, one a row, on each of which the kernel is a polynomial to 1e-11.

    Attributes
    ----------
    nodes, log_weights, log_kernel : ndarray
        The frequencies t > 0, their weights for an even integrand on [-k, k], and log a(t).
    interval : ndarray
        For each panel, the index of the first cut-off that includes it.
    """

    nodes: Floats
    log_weights: Floats
    log_kernel: Floats
    interval: NDArray[np.intp]

    @property
    def starts(self) -> NDArray[np.intp]:
        """The first panel of each interval between cut-offs."""
        return np.searchsorted(self.interval, np.arange(self.interval[-1] + 1))

    def log_masses(self, power: int = 1) -> Floats:
        """The logarithm of ∫ a^`power` over both signs of t, in each interval."""
        logs = log_integrals(power * self.log_kernel, np.exp(self.log_weights))
        return np.logaddexp.reduceat(logs, self.starts)

    def cells(self, width: float) -> "Cells":
        """A coarser rule, for variances: one node for all that lie within about `width`."""
        nodes, interval = self.nodes.ravel(), np.repeat(self.interval, self.nodes.shape[1])
        logs = (self.log_weights + self.log_kernel).ravel().clip(-1e300)
        firsts = nodes[self.starts * self.nodes.shape[1]][interval]
        is_new = np.diff([interval, (nodes - firsts) // width], prepend=-1).any(axis=0)
        starts = np.flatnonzero(is_new)
        peaks = np.maximum.reduceat(logs, starts)
        shares = np.exp(logs - peaks[is_new.cumsum() - 1])
        masses, moments = np.add.reduceat([shares, shares * nodes], starts, axis=1)
        return Cells(moments / masses, peaks + np.log(masses), interval[starts])


class Cells(NamedTuple):
    """Short ranges of t, each in one interval: where their ∫ a is centred, and its logarithm."""

    centres: Floats
    log_masses: Floats
    interval: NDArray[np.intp]

    def up_to(self, indices: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """The centres, a row of masses up to each of some cut-offs, and the logs of their units."""
        inside = self.interval <= np.array(indices)[:, None]
        needed = inside.any(axis=0)
        logs = np.where(inside, self.log_masses, -np.inf)[:, needed]
        log_units = logs.max(axis=1).clip(-1e300)
        return self.centres[needed], np.exp(logs - log_units[:, None]), log_units


class GridRule(NamedTuple):
    """∫ a(t) P(t) dt between successive cut-offs, as weights on P(0), P(step), P(2·step), ….

    It holds for every even P whose frequencies lie within the span that the rule was made for.
    Column i of `weights` serves interval i, in the unit ``exp(log_units[i])``. The matrix is
    banded, and stored as sparse once it is large.
    """

    step: float
    size: int
    weights: Any
    log_units: Floats

    def up_to(self, indices: Sequence[int]) -> tuple[Floats, Floats]:
        """Weights for the whole integral up to each of some cut-offs, and their units' logs."""
        chosen = np.array(indices)[:, None]
        log_units = np.maximum.accumulate(self.log_units)[chosen]
        included = np.arange(len(self.log_units)) <= chosen
        factors = np.exp(np.where(included, self.log_units - log_units, -np.inf))
        return factors @ self.weights.T, log_units[:, 0]


def panels(kernel: Kernel, cutoffs: Floats, span: float = 0.0) -> Panels:
    """Panels up to increasing `cutoffs`, for a(t) times oscillations exp(2πitu), |u| ≤ `span`."""
    ends = np.concatenate([[0.0], cutoffs])
    parts = np.maximum(np.ceil((widths := np.diff(ends)) * span / _PERIODS), 1).astype(np.intp)
    periods = widths.max() * span if span and len(cutoffs) >= _MANY else math.inf
    nodes = next((count for most, count in _FEWER_NODES if periods <= most), _NODES)
    return _panels(kernel, ends.tobytes(), parts.tobytes(), nodes)


def grid_rule(kernel: Kernel, cutoffs: Floats, span: float) -> GridRule:
    """The rule up to increasing `cutoffs`, for samples whose log Y has a range within `span`."""
    return _grid_rule(kernel, cutoffs.tobytes(), span)


@lru_cache(maxsize=64)
def _grid_rule(kernel: Kernel, packed_cutoffs: bytes, span: float) -> GridRule:
    """Fold the interpolation from the grid to the Gauss nodes into the Gauss weights."""
    cutoffs, step = np.frombuffer(packed_cutoffs), grid_step(span)
    gauss = panels(kernel, cutoffs, span)
    logs = gauss.log_weights + gauss.log_kernel
    log_units = np.maximum.reduceat(logs.max(axis=1), gauss.starts)
    log_units[log_units == -np.inf] = -1e300  # the weight vanishes on the whole interval
    scaled = np.exp(logs - log_units[gauss.interval, None])

    ends = np.rint(np.concatenate([[0.0], cutoffs]) / step).astype(np.intp)
    first, last = np.maximum(ends[:-1] - TAPS, 0), ends[1:] + TAPS
    lengths = last - first + 1
    starts = np.cumsum(lengths) - lengths
    weights = np.zeros(lengths.sum())
    positions, intervals = gauss.nodes.ravel() / step, gauss.interval.repeat(scaled.shape[1])
    for begin in range(0, scaled.size, _NODES_AT_ONCE):
        part = slice(begin, begin + _NODES_AT_ONCE)
        taps, coefficients, own = spread(positions[part], scaled.ravel()[part], intervals[part])
        places = np.abs(taps) + (starts - first)[own, None]
        np.add.at(weights, places.ravel(), coefficients.ravel())
    rows = np.arange(len(weights)) - np.repeat(starts - first, lengths)
    if math.prod(shape := (int(last[-1]) + 1, len(cutoffs))) > _MAX_DENSE:
        from scipy.sparse import csc_array

        matrix = csc_array((weights, rows, np.append(starts, len(weights))), shape=shape)
    else:
        matrix = np.zeros(shape, order="F")
        matrix[rows, np.arange(len(cutoffs)).repeat(lengths)] = weights
    return GridRule(step, shape[0], matrix, log_units)


@lru_cache(maxsize=32)
def _panels(kernel: Kernel, packed_ends: bytes, packed_parts: bytes, size: int) -> Panels:
    """Bisect the panels until the kernel is resolved on each, or negligible there."""
    ends, parts = np.frombuffer(packed_ends), np.frombuffer(packed_parts, dtype=np.intp)
    if (zero := kernel.first_zero(float(ends[-1]))) < math.inf:
        raise AssumptionError(
            f"The Mellin transform of {kernel.spectrum!r} has a zero at t = {zero:.6g} on the line "
            f"c = {kernel.functional.c}, inside the cut-off {ends[-1]:g}, so the estimator does "
            f"not exist. Use a cut-off below {zero:.6g}, another power, or the default cut-off, "
            "which bridges zeros."
        )
    edges = np.interp(np.arange(parts.sum() + 1), np.concatenate([[0], parts.cumsum()]), ends)
    breaks = np.append(np.array(kernel.functional.weight_breaks, float), kernel.bridges.edges)
    edges = np.union1d(edges, breaks[breaks < ends[-1]])  # bisection could miss a narrow band

    def log_kernel(nodes: Floats) -> Floats:
        if nodes[0, 0] < _NEAREST_TO_ZERO:
            raise AccuracyError("Quadrature did not converge near t = 0.")
        return kernel.log(nodes.ravel()).reshape(nodes.shape)

    def allowed(uppers: Floats, logs: Floats) -> Floats:
        negligible = interval_totals(uppers, logs, ends[1:]) + math.log(_NEGLIGIBLE)
        return np.maximum(np.logaddexp.accumulate(logs) + math.log(_TOLERANCE), negligible)

    try:
        limit = len(edges) + _MAX_ADDED_PANELS
        found = log_panels(log_kernel, edges, allowed, float_rule(size), limit)
    except AccuracyError as failure:
        raise AccuracyError(
            f"w²/|M φ|² cannot be integrated up to the cut-off {ends[-1]:g} for {kernel}: it has a "
            f"pole, or is too irregular, or is not known that far. {failure}"
        ) from failure
    interval = np.searchsorted(ends[1:], found.upper)
    return Panels(found.nodes, np.log(2 * found.weights), found.values, interval)
