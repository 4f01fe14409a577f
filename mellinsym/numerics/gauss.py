"""The one adaptive quadrature: Gauss–Legendre panels, bisected until each is resolved.

`refine` takes values, in float64, mpmath or Arb. `log_panels` takes logarithms, for
integrands that span more decades than float64 does.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import flint
import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray

from mellinsym.errors import AccuracyError
from mellinsym.numerics.locking import exclusive
from mellinsym.numerics.precision import Context

Array = NDArray[Any]
"""Floats, or mpmath's or Arb's numbers in an array of objects."""

_FLOAT_TOLERANCE = 1e-13  # about the rounding error of a panel's coefficients
_MAX_NODES = 150  # beyond this, more panels are cheaper than building the rule
_LOG_ROUNDING = 1e-14  # a logarithm of size L is off by about this times L
_LOG_OF_ZERO = -1e300  # finite, so that an integrand may vanish on a whole panel


class GaussRule(NamedTuple):
    """A rule on [-1, 1], with the Legendre polynomials of degree 0 … size at its nodes."""

    nodes: Array
    weights: Array
    legendre: Array
    tolerance: Any
    """How small a panel's last Legendre coefficients must be, against the whole integral."""

    def coefficients(self, values: Array) -> Array:
        """The Legendre series of the polynomial through `values`."""
        degrees = np.arange(len(self.nodes))
        return (self.legendre[:-1] @ (self.weights * values)) * (degrees + 0.5)

    def integrals_from_left(self, values: Array) -> Array:
        """That polynomial's integral from -1 to each node."""
        series = self.legendre[:-1] @ (self.weights * values) / 2
        return series[0] * (self.nodes + 1) + series[1:] @ (self.legendre[2:] - self.legendre[:-2])

    def error(self, terms: Array) -> Array:
        """The size of the last two Legendre coefficients, for each row of weights·values."""
        return abs(terms @ self.legendre[-3:-1].T).sum(axis=-1)


class Panel(NamedTuple):
    """A function's values at the nodes of one interval, or of many with one row each."""

    lower: Any
    upper: Any
    nodes: Array
    weights: Array
    values: Array

    @property
    def integral(self) -> Any:
        return (self.weights * self.values).sum(axis=-1)


@lru_cache
def float_rule(size: int = 24) -> GaussRule:
    """A rule whose panels interpolate, and so also integrate, to about 13 digits."""
    nodes, weights = (np.array(column, float) for column in _nodes_and_weights(size, 64))
    return GaussRule(nodes, weights, legvander(nodes, size).T, _FLOAT_TOLERANCE)


def precise_rule(mp: Context, digits: int) -> GaussRule:
    """A rule that integrates to `digits` digits; `mp` must work with some more."""
    return _precise_rule(mp, mp.prec, digits)


def ball_rule(digits: int) -> GaussRule:
    """The same in Arb's numbers, which are ten times as fast; FLINT must work with some more."""
    return _ball_rule(flint.ctx.prec, digits)


@lru_cache(maxsize=32)
def _precise_rule(mp: Context, bits: int, digits: int) -> GaussRule:
    return GaussRule(*map(elementwise(mp.mpf), _ball_rule(bits, digits)))


@lru_cache(maxsize=32)
@exclusive
def _ball_rule(bits: int, digits: int) -> GaussRule:
    size = min(10 + digits * 4 // 3, _MAX_NODES)
    # Balls widen by a bit or two at each step of the recurrence, though their centres hold.
    with flint.ctx.workprec(bits + 2 * size):
        nodes, weights = _nodes_and_weights(size, flint.ctx.prec)
        legendre = legvander(nodes, size).T
    with flint.ctx.workprec(bits):
        # Gauss's rule is far better than the interpolant whose last coefficients are tested.
        tolerance = flint.arb(10) ** -max(digits - 3, 0.9 * digits)
        rounded = elementwise(lambda ball: (+ball).mid())
        return GaussRule(*map(rounded, (nodes, weights, legendre, tolerance)))


@exclusive
def _nodes_and_weights(size: int, bits: int) -> Array:
    with flint.ctx.workprec(bits):
        roots = [flint.arb.legendre_p_root(size, index, weight=True) for index in range(size)]
    return np.array(roots[::-1], object).T


def panel(function: Callable[[Array], Array], lower: Any, upper: Any, rule: GaussRule) -> Panel:
    """`function` on one interval, or on arrays of them."""
    start, half = np.asarray(lower)[..., None], np.asarray(upper - lower)[..., None] / 2
    nodes = start + half + half * rule.nodes
    return Panel(lower, upper, nodes, half * rule.weights, function(nodes))


def _bisected(
    function: Callable[[Array], Array],
    edges: Array,
    rule: GaussRule,
    measure: Callable[[Panel], tuple[Array, Array]],
    allowed: Callable[[Array, Array], Array],
    limit: int,
) -> Panel:
    """Panels whose errors are `allowed`, given their upper ends and sizes, in increasing order.

    `measure` gives the sizes and errors of new panels. Panels run along the last axis of those,
    and along the last but one of the values; any axes before that are integrands.
    """
    lower, upper = edges[:-1], edges[1:]
    rounds: list[Panel] = []
    ends, kept, tally = upper[:0], np.zeros(0, int), None
    while True:
        rounds.append(panel(function, lower, upper, rule))
        fresh = np.array(measure(rounds[-1]))
        tally = fresh if tally is None else np.concatenate([tally, fresh], axis=-1)
        kept = np.append(kept, len(ends) + np.arange(len(upper)))
        ends = np.append(ends, upper)
        kept = kept[np.argsort(ends[kept], kind="stable")]
        sizes, errors = tally[..., kept]
        split = ~np.atleast_2d(errors <= allowed(ends[kept], sizes)).all(axis=0)
        starts = np.append(edges[:1], ends[kept[:-1]])
        if not split.any():
            rows = (
                np.concatenate(part, axis=-2) for part in zip(*(r[2:] for r in rounds), strict=True)
            )
            return Panel(starts, ends[kept], *(part[..., kept, :] for part in rows))
        lower, upper = starts[split], ends[kept[split]]
        middle = (lower + upper) / 2
        if len(kept) + len(middle) > limit or not ((lower < middle) & (middle < upper)).all():
            worst = float(middle[np.argmin(upper - lower)])
            raise AccuracyError(f"Quadrature did not converge near {worst:.6g}.")
        lower, upper, kept = np.append(lower, middle), np.append(middle, upper), kept[~split]


def refine(
    function: Callable[[Array], Array],
    edges: Iterable[Any],
    rule: GaussRule,
    limit: int = 2000,
    settled_size: Any = 0,
) -> list[Panel]:
    """Bisect the intervals between `edges` until `function` is resolved on each.

    Errors are judged against ∫|function| plus `settled_size`, the part of it found elsewhere.

    >>> panels = refine(np.sqrt, [0.0, 1.0], float_rule())
    >>> round(float(sum(part.integral for part in panels)), 12)
    0.666666666667
    """

    def measure(fresh: Panel) -> tuple[Array, Array]:
        terms = fresh.weights * fresh.values
        if not (sizes := abs(terms).sum(axis=-1)).sum() < np.inf:
            raise AccuracyError("Quadrature met an integrand that is not finite.")
        return sizes, rule.error(terms)

    one = rule.weights[0] / rule.weights[0]  # edges take the rule's type, so halving is exact
    if len(ends := np.array([one * edge for edge in edges])) < 2:
        return []
    found = _bisected(
        lambda nodes: np.reshape(function(nodes.ravel()), nodes.shape),
        ends,
        rule,
        measure,
        lambda _, sizes: rule.tolerance * (settled_size + sizes.sum()),
        limit,
    )
    return [Panel(*row) for row in zip(*found, strict=True)]


def log_panels(
    function: Callable[[Array], Array],
    edges: Array,
    allowed: Callable[[Array, Array], Array],
    rule: GaussRule | None = None,
    limit: int = 100_000,
    integrands: Callable[[Array], Array] = np.real,
) -> Panel:
    """`refine` in float64 for the logarithms of positive integrands, as one `Panel` of many rows.

    Parameters
    ----------
    function
        From nodes, one row a panel, to values of that shape, or to a stack of such.
    allowed
        From the upper ends of all panels and the logs of their integrals, to the log of the error
        that each may have. `interval_totals` helps.
    integrands
        From the values to the integrands' logarithms, if they are not the same.

    Examples
    --------
    >>> within = lambda ends, logs: interval_totals(ends, logs, np.array([1000.0])) - 25
    >>> found = log_panels(lambda t: t, np.array([0.0, 1000.0]), within)
    >>> round(float(np.logaddexp.reduce(log_integrals(found.values, found.weights))), 9)
    1000.0
    """
    gauss = rule or float_rule()

    def measure(fresh: Panel) -> tuple[Array, Array]:
        logs = np.maximum(integrands(fresh.values), _LOG_OF_ZERO)
        sizes = log_integrals(logs, fresh.weights)
        shares = gauss.error(np.exp(logs - sizes[..., None]) * fresh.weights)
        exact = (shares <= _LOG_ROUNDING * abs(sizes)) | (sizes <= _LOG_OF_ZERO)
        return sizes, np.where(exact, -np.inf, sizes + np.log(np.where(exact, 1, shares)))

    with np.errstate(under="ignore"):
        return _bisected(function, edges, gauss, measure, allowed, limit)


def log_integrals(logs: Array, weights: Array) -> Array:
    """The logarithm of each panel's integral, from those of the values."""
    top = np.maximum(logs.max(axis=-1), _LOG_OF_ZERO)
    with np.errstate(divide="ignore", under="ignore"):
        return top + np.log((np.exp(logs - top[..., None]) * weights).sum(axis=-1))


def interval_totals(ends: Array, logs: Array, cutoffs: Array) -> Array:
    """For each panel, the log of the integral between the two `cutoffs` around it."""
    interval = np.searchsorted(cutoffs, ends)
    starts = np.searchsorted(interval, np.arange(interval[-1] + 1))
    return np.logaddexp.reduceat(logs, starts, axis=-1)[..., interval]


def elementwise(function: Callable[[Any], Any]) -> Callable[[Array], Array]:
    """A scalar function as a function of arrays."""
    return np.frompyfunc(function, 1, 1)
