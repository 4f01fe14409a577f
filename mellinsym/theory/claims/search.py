"""The search over k and n for where a claim is tightest."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import flint
import numpy as np
import sympy as sp

from mellinsym.abc import k, n
from mellinsym.numerics import Array, as_ball, summits, zoom
from mellinsym.theory.claims.claim import Balls, Claim, Standing
from mellinsym.theory.claims.enclosures import precision_for
from mellinsym.theory.claims.survey import Survey
from mellinsym.theory.ranges import Range, rounded

_SMALL_DECADES = (4, 5, 6, 8, 12, 20, 40, 100)  # below the transforms' scale
_LARGE_DECADES = np.unique(np.r_[1:25, np.geomspace(25, 1000, 24).round()]).astype(int).tolist()
_SIZES = np.log([2, 3, 4, 6, 10, 20, 50]).tolist()
_LOG_SIZES = np.r_[_SIZES, np.log(10) * np.geomspace(2, 4000, 26)]
_EVEN_POINTS = (64, 1500)  # with and without a search over n at each
_PER_DECADE = 6
_LOG_WHOLE = 30  # below this log n, it matters that n is a whole number
_FLATNESS = 1e-5  # in the log of the ratio, at which a summit counts as found
_TIE = 1e-7
_SUMMITS = 3
_CUTOFF_DIGITS = 8
_MARGINS = (0.01, 0.5, 3.0)  # in the log of the ratio: wider ones are easier to confirm


class Row(NamedTuple):
    """The claim at one cut-off."""

    cutoff: sp.Expr
    values: Balls
    excess: dict[float, float]
    """`Standing.excess` at each log n that was tried."""
    known: set[float]
    """Those at which the values were good enough to tell."""

    @property
    def worst(self) -> float:
        return max(self.excess.values())


class Search:
    """A grid over the ranges, refined at its summits. For each k, the worst n is sought."""

    def __init__(self, claim: Claim, survey: Survey) -> None:
        self._claim, self._survey = claim, survey
        self._at = cache(lambda cutoff: claim.only_at(cutoff, n) if claim.has_steps else claim)
        self._sizes = claim.ranges.get(n, Range(*[claim.sizes.lower] * 2))
        self._ends = {float(as_ball(end).log()): end for end in self._sizes.closed_ends()}
        top = max(self._ends) if self._sizes.upper.is_finite else np.inf
        inside = _LOG_SIZES[(min(self._ends) < _LOG_SIZES) & (top > _LOG_SIZES)]
        self._log_sizes = np.union1d(inside, list(self._ends))
        self.rows: list[Row] = []
        self._heights(grid := self._cutoffs())
        self._refine({row.cutoff: row.worst for row in self.rows}, grid)
        self.rows.sort(key=lambda row: row.cutoff)

    @property
    def searched(self) -> dict[sp.Symbol, Range]:
        """The ranges over which the values were good enough to tell."""
        known = [row.cutoff for row in self.rows if len(row.known) == len(row.excess)]
        sizes = Range(*(self._size(self._log_sizes[end], 1) for end in (0, -1)))
        found = {k: Range(known[0], known[-1]), n: sizes} if known else {}
        return {symbol: span for symbol, span in found.items() if symbol in self._claim.ranges}

    def tightest(self) -> tuple[sp.Expr, sp.Expr, Standing] | None:
        """The plainest point (k, n) of those at which the claim is tightest, and how it stands."""
        points = [(row, at) for row in self.rows for at in row.known]
        top = max((row.excess[at] for row, at in points), default=None)
        if top is None:
            return None
        row, size = self._plainest(points, top - _TIE)
        return row.cutoff, size, self._standing(row.cutoff, row.values, as_ball(size))

    def suspects(self) -> Iterator[tuple[sp.Expr, sp.Expr]]:
        """Points (k, n) at which the claim seems to fail: the plainest for a few margins."""
        worst = max((row.worst for row in self.rows), default=0)
        wider = (margin for margin in _MARGINS[1:] if margin < worst)
        margins = min(worst / 2, _MARGINS[0]), *wider, worst * 0.99
        for margin in margins if worst > 0 else ():
            row, size = self._plainest(
                [(row, at) for row in self.rows for at in row.excess], margin
            )
            yield row.cutoff, size

    def _remoteness(self, row: Row, log_size: float) -> float:
        return abs(float((as_ball(row.cutoff) / self._survey.scale).log())) + log_size / 4

    def _cutoffs(self) -> list[sp.Expr]:
        span, survey = self._claim.cutoffs, self._survey
        if k not in self._claim.ranges or span.lower == span.upper:
            return [self._claim.any_point[0]]
        reach, count = float(survey.reach), _EVEN_POINTS[len(self._log_sizes) == 1]
        scale, start = min(survey.scale, reach), float(min(span.lower, survey.reach))
        decades = np.log10(1e3 * reach / scale)
        near = np.r_[
            scale * 10.0 ** -np.array(_SMALL_DECADES),
            np.geomspace(scale / 1e3, reach, int(_PER_DECADE * decades)),
            np.linspace(start, min(reach, start + count * scale / 2), count),
        ]
        digits = 3 if count == _EVEN_POINTS[0] else 4
        points = {survey.reach, *(sp.Rational(f"{point:.{digits}g}") for point in near)}
        if survey.zero < np.inf:
            points |= {rounded(survey.zero * (1 - 0.1**j), j + 2) for j in range(1, 7)}
            points.add(rounded(survey.zero * 1.01, 3))
        base = max(span.lower, survey.reach)
        points |= {rounded(base * factor, 1) for factor in (2, 4, 20, 40)}
        points |= {rounded(base, 1) * sp.S(10) ** decade for decade in _LARGE_DECADES}
        if span.upper.is_finite:
            points |= {Range(base, span.upper).middle, rounded(span.upper * 0.9, 2)}
        inside = {p for p in map(self._admitted, points) if span.lower < p < span.upper}
        return sorted(inside | set(span.closed_ends()))

    def _admitted(self, cutoff: sp.Expr) -> sp.Expr:
        return sp.floor(cutoff + sp.S.Half) if self._claim.whole_cutoffs else cutoff

    def _heights(self, cutoffs: list[sp.Expr]) -> dict[sp.Expr, float]:
        increasing = sorted(set(cutoffs))
        found = zip(increasing, self._survey.at(increasing), strict=True)
        rows = [self._row(cutoff, values) for cutoff, values in found if values is not None]
        self.rows += rows
        return {row.cutoff: row.worst for row in rows}

    def _refine(self, heights: dict[sp.Expr, float], grid: list[sp.Expr]) -> None:
        on_grid = np.array([heights.get(cutoff, -np.inf) for cutoff in grid])
        if not -np.inf < on_grid.max() < _MARGINS[0]:
            return
        found = (i for i in summits(on_grid, most=_SUMMITS) if 0 < i < len(grid) - 1)
        inner = [i for i in found if grid[i - 1] in heights and grid[i + 1] in heights]
        lower, upper = (
            np.array([float(as_ball(grid[i + side]).log()) for i in inner]) for side in (-1, 1)
        )

        def closer(log_cutoffs: Array) -> Array:
            plain = (rounded(sp.exp(sp.Float(log)), _CUTOFF_DIGITS) for log in log_cutoffs)
            cutoffs = list(map(self._admitted, plain))
            found = self._heights([c for c in cutoffs if grid[0] <= c <= grid[-1]])
            return np.array([found.get(cutoff, -np.inf) for cutoff in cutoffs])

        zoom(closer, lower, upper, _FLATNESS, 9)

    def _row(self, cutoff: sp.Expr, values: Balls) -> Row:
        standings: dict[float, Standing] = {}
        excess: dict[float, float] = {}

        def heights(log_sizes: Array) -> Array:
            for log_size in set(log_sizes.tolist()) - set(excess):
                whole = log_size < _LOG_WHOLE or log_size in self._ends
                size = self._ends.get(log_size) or (round(np.exp(log_size)) if whole else None)
                ball = as_ball(sp.S(size)) if whole else flint.arb(log_size).exp().mid()
                standings[log_size] = self._standing(cutoff, values, ball)
                excess[log_size] = standings[log_size].excess
            return np.array([excess[log_size] for log_size in log_sizes.tolist()])

        finite = all(value.is_finite() for value in values.values())
        on_grid = heights(grid := self._log_sizes if finite else self._log_sizes[:1])
        if 0 < (best := on_grid.argmax()) < len(grid) - 1 and np.isfinite(on_grid[best]):
            zoom(heights, grid[[best - 1]], grid[[best + 1]], _FLATNESS, 5)
        return Row(cutoff, values, excess, {at for at in standings if standings[at].is_known})

    def _standing(self, cutoff: sp.Expr, values: Balls, size: flint.arb) -> Standing:
        with precision_for(*(() if self._claim.is_algebraic else (as_ball(cutoff), size))):
            return self._at(cutoff).at({**values, k: as_ball(cutoff), n: size})

    def _size(self, log_size: float, digits: int) -> sp.Expr:
        if log_size in self._ends:
            return self._ends[log_size]
        size = sp.floor(rounded(sp.exp(sp.Float(log_size)), digits) + sp.S.Half)
        return min(max(size, self._sizes.lower), self._sizes.upper)

    def _plainest(self, points: list[tuple[Row, float]], least: float) -> tuple[Row, sp.Expr]:
        """Of the points whose excess is at `least`, the nearest, with an n of few digits."""
        enough = ((row, at) for row, at in points if row.excess[at] >= least)
        row, log_size = min(enough, key=lambda pair: self._remoteness(*pair))
        for digits in (1, 2, 3, 6, 12):
            size = self._size(log_size, digits)
            if self._standing(row.cutoff, row.values, as_ball(size)).excess >= least:
                break
        return row, size
