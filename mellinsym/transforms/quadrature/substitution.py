"""Laying quadrature panels over a piece of a function, wherever its mass lies."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.numerics import (
    Array,
    Panel,
    compile_log,
    float_rule,
    real_balls,
    refine,
    summits,
    zoom,
)
from mellinsym.symbolic import Piece, derived_property, monomial, multiplied_out

w = sp.Symbol("w", real=True)
Height = Callable[[Array], Array]
"""The logarithm of a function's size, at points w."""

FLOAT_DIGITS = 16
_REACH = 1e5  # in w: a tail that is still there falls more slowly than x**-0.0004
_KINK_GRID, _KINK_CENTRE = 8001, 4  # points; and the |w| from which they thin out
_LARGEST_LOG = 300
_MAX_FLOAT_PANELS = 1000  # more means a pole or an endless wave
_MAX_COMPONENTS = 24
_MAX_SUMMITS = 10
_ROUGH_TOP = 0.1  # in the logarithm: a summit only has to lie inside its own peak
# Off the round numbers, at which a function is most likely to vanish or be undefined.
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
        expr, lower, upper = self.piece
        if upper == sp.oo:
            slope = (lower or 1) * sp.exp(w)
        else:
            slope = (upper - lower) * sp.exp(-w) / (1 + sp.exp(-w)) ** 2
        return expr.xreplace({x: self.position}) * slope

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
        logs = compile_log(self.integrand, w)(points)
        return logs + tilt * self.log_position(points) if tilt else logs

    def kinks(self, lower: float, upper: float) -> Array:
        """The w in a range at which there is a kink that could not be solved for."""
        switches = (kink.xreplace({x: self.position}) for kink in self.piece.kinks)
        return np.unique([at for switch in switches for at in _sign_changes(switch, lower, upper)])

    def positions(self, points: Array) -> Array:
        """x, at FLINT's precision."""
        return real_balls(self.position, w, points)

    def integrands(self, points: Array) -> Array:
        """f(x) dx/dw, at FLINT's precision."""
        return real_balls(self.integrand, w, points)


@lru_cache(maxsize=256)
def float_panels(chart: Chart, tilt: float) -> tuple[list[Panel], float]:
    """Panels of f(x)·x**tilt·dx/dw / exp(peak), and that peak, which keeps them in range."""
    edges, peak = survey(chart, tilt, FLOAT_DIGITS)

    def scaled(points: Array) -> Array:
        return np.exp(chart.log_integrand(points, tilt) - peak).real

    with np.errstate(under="ignore"):
        return refine(scaled, edges, float_rule(), _MAX_FLOAT_PANELS), peak


@lru_cache(maxsize=256)
def survey(chart: Chart, tilt: float, digits: int) -> tuple[list[float], float]:
    """First edges, covering all but 10**-digits of the mass, and the log of the peak."""
    depth = digits * np.log(10) + 4
    height = _height(chart, tilt)
    grid, heights = _scan(height, depth)
    if _open_side(heights, depth) is not None:
        raise AccuracyError(
            f"The integral of {chart.piece.expr} times x**{tilt:g} converges too slowly for "
            "quadrature, or not at all. Stay further inside the strip."
        )
    edges = _around_summits(height, grid, heights, depth)
    # A narrow component can hide between the points of the scan, so each is also sought alone.
    terms = multiplied_out(chart.piece.expr)
    components = [Chart(chart.piece._replace(expr=term)) for term in terms[:_MAX_COMPONENTS]]
    parts = [_height(component, tilt) for component in components] if len(terms) > 1 else []
    parts += [
        _size(node.xreplace({x: chart.position}))
        for node in chart.piece.expr.atoms(sp.exp)
        if node.has(x)
        and not monomial(node.exp)
        and (len(terms) > 1 or node not in sp.Mul.make_args(terms[0]))
    ]
    wide = np.union1d(grid, _SCAN)
    for part in parts:
        with suppress(AccuracyError):
            edges += _around_summits(part, wide, part(wide), depth)
    points = np.union1d(grid, [edge for _, edge in edges])
    heights = height(points)
    if not np.isfinite(peak := float(heights.max())):
        raise AccuracyError(f"Quadrature found no finite mass in {chart.piece.expr}.")
    relevant = np.flatnonzero(heights > peak - depth)
    lower, upper = points[max(relevant[0] - 1, 0)], points[min(relevant[-1] + 1, points.size - 1)]
    kept = [lower, upper]
    # Components propose nearly the same edges, and a sliver costs as much as any panel.
    for width, edge in sorted(edges):
        if lower < edge < upper and min(abs(edge - other) for other in kept) > width / 3:
            kept.append(edge)
    # A kink between a panel's last node and its edge would go unnoticed, so kinks become edges.
    return np.union1d(kept, chart.kinks(lower, upper)).tolist(), peak


def _height(chart: Chart, tilt: float) -> Height:
    return lambda points: chart.log_integrand(points, tilt).real


def _size(expr: sp.Expr) -> Height:
    return lambda points: compile_log(expr, w)(points).real


def _scan(height: Height, depth: float) -> tuple[Array, Array]:
    """A grid that reaches past the mass on both sides, if any does, and the heights on it."""
    grid = _SCAN[abs(_SCAN) < 2]
    heights = height(grid)
    # Outward, and only while it matters: far tails can cancel beyond any precision.
    for outward in (_SCAN[_SCAN <= -2][::-1], _SCAN[_SCAN >= 2]):
        for further in np.array_split(outward, 11):
            found = height(further)
            grid, heights = np.append(grid, further), np.append(heights, found)
            if found[-1] < heights.max() - depth - 100 and found[-1] <= found[-2]:
                break
    grid, heights = np.sort(grid), heights[np.argsort(grid)]
    while (side := _open_side(heights, depth)) is not None and abs(grid[side]) <= _REACH:
        further = grid[side] * np.linspace(1, 1.5, 17)[1:]
        grid, heights = np.append(grid, further), np.append(heights, height(further))
        grid, heights = np.sort(grid), heights[np.argsort(grid)]
    return grid, heights


def _around_summits(
    height: Height, grid: Array, heights: Array, depth: float
) -> list[tuple[float, float]]:
    """Each summit, and an edge for each tripling of the distance from where it starts to fall.

    Each edge follows the width of the panels about it.
    """
    inner = np.array([i for i in summits(heights, most=_MAX_SUMMITS) if 0 < i < grid.size - 1], int)
    edges = []
    modes = zoom(height, grid[inner - 1], grid[inner + 1], _ROUGH_TOP, points=9)
    for mode, top in zip(*modes, strict=True):
        own = []
        for direction in (-1, 1):
            points = mode + direction * 3.0 ** np.arange(-20, 11)
            points = points[(grid[0] < points) & (points < grid[-1])]
            drops = top - height(points)
            last = np.searchsorted(np.maximum.accumulate(drops), depth) + 1
            own.extend(points[:last][(drops[:last] > 2) | (abs(points[:last] - mode) > 2)])
        widths = [abs(edge - mode) for edge in own]
        edges += [(min(widths, default=0), mode), *zip(widths, own, strict=True)]
    return edges


def _sign_changes(expr: sp.Expr, lower: float, upper: float) -> Array:
    first, last = np.arcsinh(np.array([lower, upper]) / _KINK_CENTRE)
    grid = _KINK_CENTRE * np.sinh(np.linspace(first, last, _KINK_GRID))

    def values(points: Array) -> Array:
        logs = compile_log(expr, w)(points)  # held within float64, which keeps signs and zeros
        return np.exp(logs.real.clip(-_LARGEST_LOG, _LARGEST_LOG)) * np.sign(np.cos(logs.imag))

    signs = values(grid) > 0
    changes = np.flatnonzero(signs[:-1] != signs[1:])
    if not changes.size:
        return grid[:0]
    from scipy.optimize.elementwise import find_root

    return find_root(values, (grid[changes], grid[changes + 1])).x


def _open_side(heights: Array, depth: float) -> int | None:
    """An end of the scan at which the function has not yet died away."""
    for end, inner in ((0, 1), (-1, -2)):
        if heights[end] > heights.max() - depth or heights[end] > heights[inner]:
            return end
    return None
