"""The one search for a maximum: summits on a grid, closed in on by ever finer grids."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mellinsym.numerics.gauss import Array
from mellinsym.numerics.precision import Context

_MAX_CANDIDATES = 6
_FLOAT_POINTS = 33  # in each finer grid: a float64 call costs little more for many than for one
_PRECISE_POINTS = 7
_FLOAT_FLATNESS = 1e-13  # heights that differ by less are at the top, to within their rounding
_MAX_ROUNDS = 2000  # a cusp stays sharp until the grid reaches the last digit


def summits(heights: Array, margin: float = np.inf, most: int = _MAX_CANDIDATES) -> list[int]:
    """The highest local maxima of `heights`, ends included, within `margin` of the best."""
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    local = (heights > padded[:-2]) & (heights >= padded[2:])
    if margin < np.inf:
        local &= heights >= heights.max() - margin
    indices = np.flatnonzero(local)
    return indices[np.argsort(-heights[indices], kind="stable")][:most].tolist() or [0]


def zoom(
    function: Callable[[Array], Array],
    lower: Array,
    upper: Array,
    flatness: Any = _FLOAT_FLATNESS,
    points: int = _FLOAT_POINTS,
) -> tuple[Array, Array]:
    """The position and height of the maximum in each bracket, in float64 or in mpmath numbers.

    `function` takes the grids of all open brackets at once, as one flat array. A bracket closes
    when its best height is within `flatness` of its neighbours', or when it can shrink no more.
    Of equal heights the leftmost is taken.
    """
    lower, upper = lower.copy(), upper.copy()
    positions, heights, unfinished = lower.copy(), lower.copy(), np.arange(len(lower))
    for _ in range(_MAX_ROUNDS):
        if not unfinished.size:
            break
        low, high = lower[unfinished, None], upper[unfinished, None]
        grid = np.hstack([low + (high - low) * np.arange(points - 1) / (points - 1), high])
        values = np.reshape(function(grid.ravel()), grid.shape)
        rows, best = np.arange(len(grid)), values.argmax(axis=1)
        left, right = np.maximum(best - 1, 0), np.minimum(best + 1, points - 1)
        positions[unfinished], heights[unfinished] = grid[rows, best], values[rows, best]
        lower[unfinished], upper[unfinished] = grid[rows, left], grid[rows, right]
        steep = np.minimum(values[rows, left], values[rows, right]) < values[rows, best] - flatness
        unfinished = unfinished[steep & (grid[:, 1:] > grid[:, :-1]).all(axis=1)]
    return positions, heights


def supremum(
    function: Callable[[Array], Array], grid: Array, heights: Array | None = None
) -> tuple[float, float]:
    """Where a float64 `function` is largest, and its value, from an increasing, fine enough `grid`.

    Each of the highest summits is examined, unless it is an end of the grid.

    >>> round(supremum(np.sin, np.arange(4.0))[1], 12)
    1.0
    """
    heights = function(grid) if heights is None else heights
    found = np.array(summits(heights))
    positions, tops = grid[found], heights[found]
    if (inner := found[(found > 0) & (found < len(grid) - 1)]).size:
        closer = zoom(function, grid[inner - 1], grid[inner + 1])
        positions, tops = np.append(positions, closer[0]), np.append(tops, closer[1])
    return float(positions[tops.argmax()]), float(tops.max())


def maximum(
    function: Callable[[Any], Any],
    grid: Array,
    log_heights: Array,
    mp: Context,
    margin: float = 0.1,
) -> tuple[Any, Any]:
    """`supremum` to the precision of `mp`, for a scalar `function` and its log on the grid."""
    candidates = []
    for index in summits(log_heights, margin):
        height = function(mp.mpf(grid[index]))
        candidates.append((height, -mp.mpf(grid[index])))
        if 0 < index < len(grid) - 1:
            lower, upper = (np.array([mp.mpf(grid[index + side])]) for side in (-1, 1))
            if end := _rising_end(function, lower[0], upper[0], height, mp):
                candidates.append(end)
                continue
            flatness = 64 * mp.eps * abs(height)
            found = zoom(np.frompyfunc(function, 1, 1), lower, upper, flatness, _PRECISE_POINTS)
            candidates.append((found[1][0], -found[0][0]))
    value, position = max(candidates)
    return -position, value


def _rising_end(
    function: Callable[[Any], Any], lower: Any, upper: Any, height: Any, mp: Context
) -> tuple[Any, Any] | None:
    """The end that a bracket rises to, if its summit in float64 was only rounding."""
    step = min((upper - lower) / 2, abs(upper) * mp.sqrt(mp.eps))
    for end, inside in (upper, upper - step), (lower, lower + step):
        if (value := function(end)) >= height and value >= function(inside):
            return value, -end
    return None
