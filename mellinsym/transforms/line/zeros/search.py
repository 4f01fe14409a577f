"""A search for the zeros up to some frequency. That it finds none proves nothing."""

from functools import lru_cache
from itertools import chain

import numpy as np
import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, Compiled, compile_log, progress, zoom
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral, tolerant

_MAX_POINTS = 200_000
_STEPS_PER_HALF_WIDTH = 8
_BLOCK = 32  # points; in fixed blocks, a longer search reuses a shorter one
_DIP = 0.5  # next to a zero, log|M| has a second difference of at least log 3 on every grid
_NOISE_DEPTH = 25  # this far below the peak in log|M|, quadrature is noise, with dips of its own
_FINEST, _FINEST_IN_NOISE = 1e-12, 1e-7  # relative steps on which a zero still has to be a dip
_OFF_AXIS = 1e-7j  # a closed form may have a removable singularity on the real axis
_WIDTHS = 2.0 ** np.arange(-12, 21)
_ZOOM_POINTS = 9  # few, since values next to a zero take the slow and careful route


@lru_cache(maxsize=256)
def half_width(log: Compiled, c: float) -> float:
    """The scale in t on which the transform changes: where log|M| has first moved by a half."""
    top = log(c + _OFF_AXIS).real
    moved = (width for width in _WIDTHS if not abs(log(c + 2j * np.pi * width).real - top) < 0.5)
    return float(next(moved, _WIDTHS[-1]))


@progress("searching for zeros")
def searched_zeros(expr: sp.Expr, c: float, up_to: float) -> Array:
    """The t in [0, up_to] at which `expr` has a dip on z = c + 2πit that no finer grid flattens."""
    log = compile_log(tolerant(expr), z)
    floor = float(log(c + _OFF_AXIS).real) - _NOISE_DEPTH if expr.has(MellinIntegral) else -np.inf
    step = half_width(log, c) / _STEPS_PER_HALF_WIDTH
    if up_to / step > _MAX_POINTS:
        raise AccuracyError(f"t = {up_to:g} is too far to search for zeros of {expr}.")
    blocks = (_block(log, c, step, i, floor) for i in range(int(up_to / step) // _BLOCK + 1))
    zeros: list[float] = []
    for centre in chain.from_iterable(blocks):
        if centre > up_to + 2 * step:
            break
        zero = _zero_near(log, c, step, centre, floor)
        if zero <= up_to and not any(abs(zero - known) < step / 4 for known in zeros[-2:]):
            zeros.append(zero)
    return np.array(zeros)


def _heights(log: Compiled, c: float, grid: Array) -> Array:
    return log(c + 2j * np.pi * grid).real.clip(np.finfo(float).min / 8)


def _dips(log: Compiled, c: float, grid: Array, floor: float) -> Array:
    heights = _heights(log, c, grid)
    return (np.diff(heights, 2) > _DIP) & (np.maximum(heights[:-2], heights[2:]) > floor)


@lru_cache(maxsize=16_384)
def _block(log: Compiled, c: float, step: float, index: int, floor: float) -> list[float]:
    grid = step * (np.arange(-1, _BLOCK + 1) + _BLOCK * index)
    return grid[1:-1][_dips(log, c, grid, floor)].tolist()


@lru_cache(maxsize=65_536)
def _zero_near(log: Compiled, c: float, step: float, centre: float, floor: float) -> float:
    """The zero under a dip, or inf if the dip has a floor."""
    ends = centre + np.array([-step, step])
    slope = np.diff(_heights(log, c, ends))[0] / (2 * step)
    depth = lambda at: slope * (at - centre) - _heights(log, c, at)  # noqa: E731
    bottom = zoom(depth, ends[:1], ends[1:], _DIP / 2, _ZOOM_POINTS)[0][0]
    finest = (_FINEST if floor == -np.inf else _FINEST_IN_NOISE) * max(centre, step)
    sharp = _dips(log, c, bottom + finest * np.arange(-1, 2), floor).all()
    return abs(float(bottom)) if sharp else np.inf
