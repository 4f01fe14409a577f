"""Confidence bands around the raw inversion, from the influence of each independent unit."""

import math

import numpy as np
from scipy import special

from mellinsym.estimation.curves.inversion import Inversion
from mellinsym.estimation.data.observations import Floats
from mellinsym.estimation.observed import Noise
from mellinsym.estimation.reporting import critical_value

_ROWS_TIMES_PERIODS = 1 << 14  # points that are followed together, times their oscillations
_MOST_ROWS = 256


def margins(
    inversion: Inversion,
    noise: Noise,
    logs: Floats,
    level: float,
    degrees_of_freedom: float,
    *,
    simultaneous: bool,
) -> Floats:
    """The half-width of a band at increasing `logs` of x, in the unit of the `inversion`."""
    errors, turns = np.empty(len(logs)), np.full(len(logs), math.pi)
    periods = 2 * inversion.radius * inversion.cutoff
    together = int(np.clip(_ROWS_TIMES_PERIODS / periods, 2, _MOST_ROWS))
    for part, waves in inversion.in_batches(logs, together):
        rows = waves.at(logs[part] - inversion.middle) * waves.weights
        if simultaneous:  # the difference of two neighbours gives their correlation
            rows = np.vstack([rows, np.diff(rows, axis=0)])
        variances = noise.influence(waves.frequencies, rows, waves.means).variances().clip(1e-300)
        own, apart = np.split(variances, [len(part)])
        errors[part] = inversion.scaled(logs[part], np.sqrt(own), waves)
        if simultaneous:
            correlations = (own[1:] + own[:-1] - apart) / (2 * np.sqrt(own[1:]) * np.sqrt(own[:-1]))
            turns[part[1:]] = np.arccos(np.abs(correlations).clip(max=1))
    if simultaneous and len(logs) > 1:
        level = _level_of_each(level, turns[1:].clip(max=math.pi / 2))
    return critical_value(level, degrees_of_freedom) * errors


def _level_of_each(level: float, turns: Floats) -> float:
    """The pointwise level at which all points are covered together with at least `level`.

    A normal path that leaves the band does so at its first point, or between two neighbours. The
    chance of that is Owen's T of the angle by which its direction `turns` (Hunter's bound).
    """
    from scipy.optimize import brentq

    def excess(height: float) -> float:
        leaving = 2 * special.ndtr(-height) + 4 * special.owens_t(height, np.tan(turns / 2)).sum()
        return float(leaving) - (1 - level)

    return float(1 - 2 * special.ndtr(-brentq(excess, 0, 40)))
