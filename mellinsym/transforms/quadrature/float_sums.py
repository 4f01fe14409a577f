"""A Mellin integral along a line, in float64."""

from functools import lru_cache, partial

import numpy as np

from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, Panel, float_rule, panel
from mellinsym.symbolic import Pieces
from mellinsym.transforms.quadrature.substitution import Chart, float_panels

_MAX_NODES = 1_000_000
_RADIANS = 16  # that x**(iy) may turn in a panel: 24 nodes then integrate it to rounding
_BLOCK = 2**20  # entries of the largest temporary array


def _frequency_bound(frequency: float) -> float:
    """Rounded up, so that one set of nodes serves many calls."""
    return float(2 ** np.ceil(np.log2(max(frequency, 1)))) if frequency else 0.0


def _subdivided(chart: Chart, panels: list[Panel], frequency: float) -> Array:
    """Edges, so close that x**(i·frequency) turns but moderately between two."""
    edges = np.array([*(part.lower for part in panels), panels[-1].upper])
    # log x changes fastest at one end of a panel or in its middle, and never faster than w.
    probes = np.linspace(edges[:-1], edges[1:], 9)
    turns = 8 * np.diff(chart.log_position(probes), axis=0).max(axis=0) * frequency
    counts = np.ceil(turns / _RADIANS).clip(1)
    if counts.sum() * len(panels[0].nodes) > _MAX_NODES:
        raise AccuracyError(
            f"This transform has no closed form, and |Im z| near {frequency:g} is too large "
            "for quadrature. Stay closer to the real axis (use a smaller cut-off)."
        )
    return np.interp(np.arange(counts.sum() + 1), np.append(0, counts.cumsum()), edges)


@lru_cache(maxsize=64)
def _float_nodes(pieces: Pieces, line: float, frequency: float) -> tuple[Array, Array, float]:
    """log x and weights such that M(line + iy) = exp(peak)·Σ weights·x**(iy)."""
    rule, charts = float_rule(), [Chart(piece) for piece in pieces]
    plans = [float_panels(chart, line - 1) for chart in charts]
    peak = max(top for _, top in plans)
    positions, weights = [], []
    for chart, (panels, _) in zip(charts, plans, strict=True):
        edges = _subdivided(chart, panels, frequency)
        fine = panel(partial(chart.log_integrand, tilt=line - 1), edges[:-1], edges[1:], rule)
        positions.append(chart.log_position(fine.nodes).ravel())
        with np.errstate(under="ignore"):
            weights.append((fine.weights * np.exp(fine.values - peak).real).ravel())
    return np.concatenate(positions), np.concatenate(weights), peak


def float_logs(pieces: Pieces, line: float, heights: Array, smallest: float) -> Array:
    """log M(line + i·heights), NaN where cancellation leaves too few digits."""
    positions, weights, peak = _float_nodes(pieces, line, _frequency_bound(abs(heights).max()))
    blocks = np.array_split(heights, 1 + heights.size * positions.size // _BLOCK)
    sums = np.concatenate([np.exp(1j * np.outer(block, positions)) @ weights for block in blocks])
    resolved = abs(sums) > smallest * abs(weights).sum()
    return np.where(resolved, peak + np.log(np.where(resolved, sums, 1)), np.nan)
