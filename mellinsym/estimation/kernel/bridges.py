"""Bridges over the zeros of the error's transform, and over dips that are nearly zeros.

At a zero the data say nothing of |M_c f|², but that is smooth, so its values on either side do. A
bridge gives no weight to the frequencies next to the zero and more to those around them, such that
every cubic keeps its integral. Its bias is of the fifth order in its width, which shrinks with n.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.kernel.kernel import Bridges, Kernel, error_scale
from mellinsym.estimation.sample import Sample
from mellinsym.numerics import zoom

_HOLE, _FLANK = 0.25, 0.55  # where the two inner bands end, as shares of the half-width
_WIDTH = 3.0  # the half-width times n^(1/8), in radians for each standard deviation of log Y
_ROOM = 0.18  # the half-width at most, of the way to the next dip: a cut-off must fit in between
_WIDE = 2.5  # times both: nearly as far as the next bridge leaves room for
_GRID = 0.125  # radians for each standard deviation of log U: 14 steps between a uniform's dips
_BEND = 0.5  # the second difference of log |M φ|² is above 2 beside a zero, on any grid
_MOST_STEPS = 20_000  # a thousand dips out, the gain has fallen by a factor of ten million
_FLAT = 1e-3  # in log |M φ|², at the floor of a dip
_TWINS = 0.05  # of the first dip's frequency: dips that are closer share a bridge
_DEEP = math.log(2)  # a dip is worth a bridge if the gain doubles from its floor to the hole's rim

_EDGES = np.array([-1, -_FLANK, -_HOLE, _HOLE, _FLANK, 1])
_BANDS = np.linalg.solve([np.diff(_EDGES[3:]), np.diff(_EDGES[3:] ** 3)], np.ones(2))
_LOG_FACTORS = np.array([*np.log(_BANDS[::-1]), -np.inf, *np.log(_BANDS), 0.0])


def bridged(kernel: Kernel, sample: Sample, top: float, *, wide: bool = False) -> Kernel:
    """`kernel` with bridges over its dips up to `top`, as wide as suits this sample.

    `wide` ones have more bias and less variance, which beside a multiple zero is far larger.
    """
    stretch = _WIDE if wide else 1.0
    if not len(_dips(kernel, top, stretch * _ROOM)):
        return kernel
    width = _WIDTH / (2 * math.pi * sample.log_scale(1.0).spread * sample.size**0.125)
    # A few widths serve all samples, which then share their quadrature.
    return _bridged(kernel, top, 2 ** (round(2 * math.log2(width)) / 2), stretch)


@lru_cache(maxsize=128)
def _bridged(kernel: Kernel, top: float, width: float, stretch: float) -> Kernel:
    dips = _dips(kernel, top, stretch * _ROOM)
    groups = np.split(dips, np.flatnonzero(np.diff(dips) > _TWINS * dips[0]) + 1)
    lows, highs = np.transpose([group[[0, -1]] for group in groups])
    centres = (lows + highs) / 2
    gaps = np.diff(centres, prepend=0, append=np.inf)
    room = np.minimum(gaps[:-1], gaps[1:])
    widths = np.minimum(
        np.maximum(stretch * np.minimum(width, _ROOM * room), (highs - lows) / _HOLE), room / 2
    )
    rims = (kernel.log_gain(centres + side * _HOLE * widths) for side in (-1, 1))
    deep = (kernel.log_gain(lows) < sum(rims) / 2 - _DEEP) & (lows <= top)
    if not deep.any():
        return kernel
    edges = centres[deep, None] + widths[deep, None] * _EDGES
    log_factors = np.append(0.0, np.tile(_LOG_FACTORS, len(edges)))
    return replace(kernel, bridges=Bridges(edges, log_factors))


@lru_cache(maxsize=128)
def _dips(kernel: Kernel, top: float, room: float) -> Floats:
    """The zeros and sharp minima of the gain, up to where a bridge below `top` can end."""
    top = kernel.spectrum.trusted(kernel.c, top * (1 + room) / (1 - room)) / (1 + room)
    step = _GRID / (2 * math.pi * error_scale(kernel).spread)
    grid = step * np.arange(max(min(top / step, _MOST_STEPS), 1))
    zeros = kernel.spectrum.zeros(kernel.c, top)
    bends = np.diff(kernel.log_gain(grid).clip(-1e300), 2, prepend=np.nan, append=np.nan)
    sharp = grid[1:-1][(bends[1:-1] > _BEND) & ~(bends[1:-1] <= np.fmax(bends[:-2], bends[2:]))]
    if not len(sharp):
        return zeros
    found = zoom(lambda ts: -kernel.log_gain(ts), sharp - step, sharp + step, _FLAT)[0]
    found = found[(np.abs(found - sharp) < 0.99 * step)]
    nearest = np.abs(found[:, None] - zeros).min(axis=1, initial=np.inf)
    return np.union1d(zeros, found[nearest > step / 100])
