"""A Mellin integral along a line, at FLINT's precision and at any height.

With u = log x it is ∫ g(u)·exp(iyu) du. As in Filon's rule, g is replaced by a polynomial on each
panel, and that is integrated exactly: by parts, it leaves one series in 1/y at each edge. So the
cost does not grow with y. A finite end may be singular; next to it the wave hardly turns, and its
Taylor series in y serves.
"""

import math
from collections import defaultdict
from functools import lru_cache, partial
from typing import NamedTuple

import flint
import numpy as np
import sympy as sp
from flint import acb, arb, arb_mat, arb_poly

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, GaussRule, Panel, ball_rule, real_balls, refine
from mellinsym.symbolic import Pieces
from mellinsym.transforms.quadrature.substitution import Chart, survey

GUARD_DIGITS = 5
_MAX_PANELS = 400
_HEIGHT_STEP = 1024  # the ends are laid out for heights up to a power of this
_MAX_HEIGHT = 2.0**70  # higher up, an end would be shorter than the rounding of log x
_END_RADIANS = 16  # that the wave may turn within an end
_END_BITS = 40  # cover the cancellation of exp(16) in its series, and its length
_SNAP = 0.5  # in w: an end may be this much longer or shorter, to spare a sliver of a panel
_END_EDGES = np.array([0, 1, 3, 7, 15])  # in w: on these panels a rule follows so short a wave

_exp, _log = (np.frompyfunc(function, 1, 1) for function in (arb.exp, arb.log))


class _Series(NamedTuple):
    """exp(iy·place)·Σ coefficient·(iv)**k, in its even and odd part; v is y or 1/y."""

    place: arb
    even: arb_poly
    odd: arb_poly

    @classmethod
    def of(cls, place: arb, coefficients: list[arb]) -> "_Series":
        return cls(place, arb_poly(coefficients[::2]), arb_poly(coefficients[1::2]))


def _summed(series: list[_Series], y: arb, v: arb) -> acb:
    square, total = -v * v, acb(0)
    for place, even, odd in series:
        total += acb(0, y * place).exp() * acb(even(square), v * odd(square))
    return total


def precise_sum(pieces: Pieces, point: acb) -> tuple[acb, arb]:
    """M(point), and ∫|integrand|. The first has all but the guard digits of the second."""
    y, height = point.imag.mid(), _HEIGHT_STEP
    if not abs(y) < _MAX_HEIGHT:
        raise AccuracyError(f"Quadrature does not reach beyond |Im z| = {_MAX_HEIGHT:.0e}.")
    while abs(y) > height:
        height *= _HEIGHT_STEP
    line = _line(pieces, point.real.mid().man_exp(), height, flint.ctx.prec)
    return line.value(y), line.size


class _Line:
    """The integral on one vertical line, up to a `height`."""

    def __init__(self, pieces: Pieces, real: tuple[int, int], height: int, bits: int) -> None:
        self._real, self._height, self._bits = arb(real), height, bits
        self.size, self._mass = arb(0), arb(0)
        self._ends: list[_Series] = []
        self._panels: list[tuple[arb, arb, list[arb]]] = []
        for piece in pieces:
            self._add(Chart(piece), flint.ctx.dps - GUARD_DIGITS)
        self._edges = lru_cache(maxsize=8)(self._edges_at)
        self._shapes = [(len(slopes) // 2, float(b - a) / 2) for a, b, slopes in self._panels]

    def value(self, y: arb) -> acb:
        if (height := abs(float(y))) == 0:
            return acb(self._mass)
        # The series at the edges cancel, the more so the less the wave turns in a panel.
        losses = (
            n * (math.log2(height + n / half) - math.log2(height)) for n, half in self._shapes
        )
        with flint.ctx.workprec(bits := self._bits + int(max(losses, default=0))):
            total = _summed(self._edges(2 ** bits.bit_length()), y, 1 / y)
        with flint.ctx.workprec(self._bits + _END_BITS):
            return (total + _summed(self._ends, y, y)).mid()

    def _add(self, chart: Chart, digits: int) -> None:
        edges = np.array(survey(chart, float(self._real - 1), digits)[0])
        first, last = _inner_ends(chart, _END_RADIANS / self._height, edges)
        rule = ball_rule(digits)
        inner = _log(chart.positions(np.unique(edges.clip(first, last))))
        # Here the polynomials themselves must be accurate, and not just their integrals.
        strict = rule._replace(tolerance=arb(10) ** -digits)
        panels = self._refined(partial(self._in_log, chart), inner, strict)
        small = strict.tolerance * self.size / 100
        for part in panels:
            self._panels.append((part.lower.mid(), part.upper.mid(), _slopes(part, rule, small)))
        for outer in (
            np.union1d(edges[edges < first], first - _END_EDGES),
            np.union1d(edges[edges > last], last + _END_EDGES),
        ):
            if len(outer := np.unique(outer.clip(edges[0], edges[-1]))) > 1:
                panels = self._refined(partial(self._in_chart, chart), outer, rule)
                self._ends.append(self._end(chart, panels))

    def _refined(self, function: partial, edges: Array, rule: GaussRule) -> list[Panel]:
        panels = refine(function, edges, rule, _MAX_PANELS, self.size)
        self.size += sum(part.weights @ abs(part.values) for part in panels)
        self._mass += sum(part.integral for part in panels)
        return panels

    def _in_log(self, chart: Chart, logs: Array) -> Array:
        return real_balls(chart.piece.expr, x, _exp(logs)) * _exp(logs * self._real)

    def _in_chart(self, chart: Chart, points: Array) -> Array:
        return chart.integrands(points) * chart.positions(points) ** (self._real - 1)

    def _end(self, chart: Chart, panels: list[Panel]) -> _Series:
        """The Taylor series of Σ mass·exp(iyu) over the nodes of `panels`."""
        nodes, weights, values = np.hstack([part[2:] for part in panels])
        with flint.ctx.workprec(self._bits + _END_BITS):
            logs, terms = _log(chart.positions(nodes)), weights * values
            place = ((logs[0] + logs[-1]) / 2).mid()
            offsets, reach = logs - place, float(logs[-1] - place) * self._height
            bound = arb(1)
            coefficients: list[arb] = []
            while bound > arb(2) ** -self._bits:
                coefficients.append((terms.sum() / math.factorial(len(coefficients))).mid())
                terms, bound = terms * offsets, bound * reach / len(coefficients)
            return _Series.of(place, coefficients)

    def _edges_at(self, bits: int) -> list[_Series]:
        """∫ p·exp(iyu) du = -exp(iyu)·Σ (i/y)**(k + 1)·D**k p, summed where panels meet."""
        found: dict[tuple[int, int], arb_poly] = defaultdict(arb_poly)
        with flint.ctx.workprec(bits):
            for lower, upper, slopes in self._panels:
                scales = np.cumprod([arb(1), *[2 / (upper - lower)] * (len(slopes) // 2 - 1)])
                for place, row in zip((lower, upper), np.reshape(slopes, (2, -1)), strict=True):
                    found[place.man_exp()] += arb_poly([0, *(row * scales)])
            return [_Series.of(arb(place), jumps.coeffs()) for place, jumps in found.items()]


_line = lru_cache(maxsize=32)(_Line)


def _inner_ends(chart: Chart, distance: float, edges: Array) -> Array:
    """The w at which log x is about `distance` from each finite end: one of `edges`, if near."""
    _, lower, upper = chart.piece
    width = lower if upper == sp.oo else upper - lower
    first = min(math.log(distance * float(lower / width)), 0) if lower != 0 else -np.inf
    last = max(-math.log(distance * float(upper / width)), 0) if upper != sp.oo else np.inf
    cuts = np.clip([first, last], edges[0], edges[-1])
    nearest = edges[abs(edges[:, None] - cuts).argmin(axis=0)]
    return np.where(abs(nearest - cuts) < _SNAP, nearest, cuts)


def _slopes(part: Panel, rule: GaussRule, small: arb) -> list[arb]:
    """All derivatives of the panel's polynomial on [-1, 1], exactly: at -1, then negated at 1.

    Its last terms are left out, where their integrals are `small`.
    """
    series = rule.coefficients(part.values)
    size = 1 + np.flatnonzero(abs(series) * (part.upper - part.lower) > small).max(initial=0)
    top = max(abs(value).mid() for value in series)  # all get its last digit, so sums are exact
    rounded = arb_mat([[((value + top).mid() - top).mid()] for value in series[:size]])
    with flint.ctx.workprec(2 * (flint.ctx.prec + math.factorial(size).bit_length())):
        return (_legendre_slopes(int(size)) * rounded).entries()


@lru_cache(maxsize=256)
def _legendre_slopes(size: int) -> arb_mat:
    """The k-th derivative of the n-th Legendre polynomial at -1, then minus that at 1."""
    orders = range(size)
    right = [[math.comb(n + k, k) * math.perm(n, k) >> k for n in orders] for k in orders]
    left = [[(-1) ** (n + k) * right[k][n] for n in orders] for k in orders]
    return arb_mat(left + [[-slope for slope in row] for row in right])
