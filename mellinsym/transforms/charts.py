"""Laying quadrature panels over a piece of a function, wherever its mass lies."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.locking import derived_property
from mellinsym.precision import Context
from mellinsym.transforms.compile import compile_log, compile_mpmath, precise_values
from mellinsym.transforms.panels import Array, Panel, elementwise, float_rule, precise_rule, refine
from mellinsym.transforms.pieces import Piece

w = sp.Symbol("w", real=True)

FLOAT_DIGITS = 16
_REACH = 1e5
_SCAN = np.union1d(np.linspace(-8, 8, 129), np.linspace(-48, 48, 97)) + 0.0123


@dataclass(frozen=True)
class Chart:
    """A piece in a variable w that runs over the real line.

    Powers of x at 0 and oo, and singularities at finite ends, all become exponentials in w.
    """

    piece: Piece

    @derived_property
    def position(self) -> sp.Expr:
        """x as a function of w."""
        _, lower, upper = self.piece
        if upper == sp.oo:
            return sp.exp(w) if lower == 0 else lower * (1 + sp.exp(w))
        return lower + (upper - lower) / (1 + sp.exp(-w))

    @derived_property
    def integrand(self) -> sp.Expr:
        """f(x) dx/dw."""
        return self.piece.expr.xreplace({x: self.position}) * self.position.diff(w)

    def coordinate(self, points: Array) -> Array:
        """w at the given x; ±inf beyond the piece."""
        lower, upper = float(self.piece.lower), float(self.piece.upper)
        inside = np.clip(points, lower, upper)
        with np.errstate(divide="ignore"):
            return np.log(inside - lower) - np.log(upper - inside if upper < np.inf else lower or 1)

    def log_position(self, points: Array) -> Array:
        return compile_log(self.position, w)(points).real

    def log_integrand(self, points: Array, tilt: float = 0.0) -> Array:
        """A complex logarithm of f(x)·x**tilt·dx/dw."""
        return compile_log(self.integrand, w)(points) + tilt * self.log_position(points)

    def precise_position(self, points: Array, mp: Context) -> Array:
        return elementwise(compile_mpmath(self.position, (w,), mp))(points)

    def precise_integrand(self, points: Array, mp: Context) -> Array:
        return elementwise(mp.re)(precise_values(self.integrand, w, list(points), mp))

    def precise_panels(self, mp: Context, digits: int, edges: list[float]) -> list[Panel]:
        """Panels of f(x) dx/dw that integrate to `digits` digits."""
        return refine(
            lambda ws: self.precise_integrand(ws, mp), edges, precise_rule(mp, digits), 400
        )


@lru_cache(maxsize=256)
def float_panels(chart: Chart, tilt: float) -> tuple[list[Panel], float]:
    """Panels of f(x)·x**tilt·dx/dw / exp(peak), and that peak, which keeps them in range."""
    edges, peak = survey(chart, tilt, FLOAT_DIGITS)

    def scaled(points: Array) -> Array:
        return np.exp(chart.log_integrand(points, tilt) - peak).real

    with np.errstate(under="ignore"):
        return refine(scaled, edges, float_rule(), 1000), peak


@lru_cache(maxsize=256)
def survey(chart: Chart, tilt: float, digits: int) -> tuple[list[float], float]:
    """First edges, covering all but 10**-digits of the mass, and the log of the peak."""
    depth = digits * np.log(10) + 4
    # The terms of a mixture are surveyed one by one, so that no narrow component is missed.
    scale, varying = chart.piece.expr.as_independent(x, as_Add=False)
    terms = [scale * term for term in sp.Add.make_args(varying)]
    if len(terms) == 1 or not all(term.is_positive for term in terms):
        terms = [chart.piece.expr]
    found = [_survey_term(Chart(chart.piece._replace(expr=term)), tilt, depth) for term in terms]
    return sorted({edge for edges, _ in found for edge in edges}), max(peak for _, peak in found)


def _survey_term(chart: Chart, tilt: float, depth: float) -> tuple[list[float], float]:
    def height(points: Any) -> Array:
        return chart.log_integrand(np.asarray(points, float), tilt).real

    grid, heights = _SCAN, height(_SCAN)
    while (side := _open_side(heights, depth)) is not None:
        if abs(grid[side]) > _REACH:
            raise AccuracyError(
                f"The integral of {chart.piece.expr} times x**{tilt:g} converges too slowly for "
                "quadrature, or not at all. Stay further inside the strip."
            )
        further = grid[side] * np.linspace(1, 1.5, 17)[1:]
        grid, heights = np.append(grid, further), np.append(heights, height(further))
        grid, heights = np.sort(grid), heights[np.argsort(grid)]
    summits = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))
    highest = summits[np.argsort(-heights[summits])[:8]]
    modes = [_zoom(height, grid[index - 1], grid[index + 1]) for index in highest]
    if not modes:
        raise AccuracyError(f"Quadrature found no mass in {chart.piece.expr}.")
    peak = max(top for _, top in modes)
    relevant = np.flatnonzero(heights > peak - depth)
    edges = {grid[relevant[0] - 1], grid[relevant[-1] + 1]} if relevant.size else set()
    for mode, top in modes:
        for direction in (-1, 1) if top > peak - depth else ():
            points = mode + direction * 3.0 ** np.arange(-20, 11)
            points = points[(grid[0] < points) & (points < grid[-1])]
            drops = top - height(points)
            # One edge for each tripling of the distance, from where the peak starts to fall.
            last = np.searchsorted(np.maximum.accumulate(drops), depth) + 1
            edges.update(points[:last][(drops[:last] > 2) | (abs(points[:last] - mode) > 2)])
            edges.add(mode)
    return sorted(map(float, edges)), peak


def _open_side(heights: Array, depth: float) -> int | None:
    """An end of the scan at which the function has not yet died away."""
    for end, inner in ((0, 1), (-1, -2)):
        if heights[end] > heights.max() - depth or heights[end] > heights[inner]:
            return end
    return None


def _zoom(height: Any, lower: float, upper: float) -> tuple[float, float]:
    while True:
        points = np.linspace(lower, upper, 9)
        heights = height(points)
        best = int(np.clip(heights.argmax(), 1, 7))
        lower, upper = points[best - 1], points[best + 1]
        if np.ptp(heights[best - 1 : best + 2]) < 0.1 or upper - lower < 1e-9:
            return float(points[best]), float(heights[best])
