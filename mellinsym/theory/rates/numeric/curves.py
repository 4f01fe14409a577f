"""A bound as a function of u = log k at one n, and its minimum.

Cut-offs reach 10^100000 and exponentials go further, so values are logarithms. Each comes with its
slope, whose sign shows a minimum long after the values have become too flat to.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import sympy as sp

from mellinsym.abc import k, n
from mellinsym.errors import AccuracyError
from mellinsym.numerics import Context, Real, increasing_root, to_mpmath, working_precision
from mellinsym.theory.rates.engine.formulas import difference, integrand, operands
from mellinsym.theory.rates.numeric.integrals import RunningIntegral, clamped_exp

Curve = Callable[[Real], tuple[Real, Real]]
"""From u to the logarithm of a positive function of k = exp(u), and to its derivative in u."""

_NEAREST = -12  # the first v of the search, at a millionth or so beyond the least k
_ROUGH_DIGITS = 4  # of integrals, while only the sign of a slope is wanted
_FAR_DECADES = 40  # of log k, at the end of the search
_GUARD_DIGITS = 12
_STEP = 0.1  # of the search, in log log k: far finer than the features of a power or an exponential
_LARGEST_POWER = 100  # beyond k = n**this only logarithms of k can be at work, so steps grow


class Curves:
    """Compiles formulas at the present precision of `mp`, with the symbols in `given` as curves."""

    def __init__(self, size: sp.Expr, start: sp.Expr, digits: int, mp: Context) -> None:
        self.size, self.digits, self.mp, self.axis = size, digits, mp, Axis(start, size, mp)
        self.given: dict[sp.Expr, Curve] = {k: lambda u: (u, mp.one)}
        self.given[n] = self._constant(mp.log(to_mpmath(size, mp)))

    def __call__(self, node: sp.Expr) -> Curve:
        if node not in self.given:
            self.given[node] = self._compiled(node)
        return self.given[node]

    def exp(self, power: Real) -> Real:
        return clamped_exp(power, self.mp)

    def _constant(self, value: Real) -> Curve:
        return lambda _: (value, self.mp.zero)

    def _compiled(self, node: sp.Expr) -> Curve:
        mp = self.mp
        if not node.free_symbols and not node.has(sp.Integral):
            return self._constant(mp.log(max(to_mpmath(node, mp), 0)))
        if node.is_Add:
            parts = self._signed(node)
            return lambda u: self._sum([(sign, *part(u)) for sign, part in parts], node)
        if isinstance(node, sp.Integral):
            areas = [self._area(*piece) for piece in integrand(node)]
            return lambda u: self._sum([(1, *area(u)) for area in areas], node)
        if isinstance(node, sp.exp) or (node.is_Pow and node.exp.free_symbols):
            base, exponent = node.as_base_exp()
            return self._exponential(self._signed(sp.expand_mul(exponent * sp.log(base))))
        if node.is_Pow:
            inner, power = self(node.base), to_mpmath(node.exp, mp)
            return lambda u: tuple(power * x for x in inner(u))
        curves = [self(part) for part in node.args]
        if node.is_Mul:
            return lambda u: tuple(map(mp.fsum, zip(*(part(u) for part in curves), strict=True)))
        if isinstance(node, sp.Abs):
            return curves[0]
        if isinstance(node, sp.log):
            return lambda u: self._logarithm(*curves[0](u), node)
        choose = max if isinstance(node, sp.Max) else min
        return lambda u: choose(part(u) for part in curves)

    def _signed(self, node: sp.Expr) -> list[tuple[int, Curve]]:
        sides = zip((1, -1), difference(node), strict=True)
        terms = ((sign, side) for sign, side in sides if side)
        return [
            (sign, self(x))
            for sign, side in terms
            for x in (operands(side) if side.is_Add else [side])
        ]

    def _sum(self, terms: list[tuple[int, Real, Real]], node: sp.Expr) -> tuple[Real, Real]:
        mp = self.mp
        *rest, (side, top, _) = terms = sorted(terms, key=lambda term: term[1])
        if not mp.isfinite(top):
            return terms[-1][1:]
        others = mp.fsum(sign * self.exp(value - top) for sign, value, _ in rest)
        if (share := others + (side - 1)) <= -1:
            return self._logarithm(share + 1, mp.one, node)
        total = top + mp.log1p(share)
        return total, self._weighted(terms, total)

    def _weighted(self, terms: list[tuple[int, Real, Real]], unit: Real) -> Real:
        """The derivative of a sum, over exp(`unit`)."""
        mp = self.mp
        return mp.fsum(
            sign * mp.sign(slope) * self.exp(value - unit + mp.log(abs(slope)))
            for sign, value, slope in terms
            if slope and value > mp.ninf
        )

    def _exponential(self, parts: list[tuple[int, Curve]]) -> Curve:
        def curve(u: Real) -> tuple[Real, Real]:
            terms = [(sign, *part(u)) for sign, part in parts]
            value = self.mp.fsum(sign * self.exp(x) for sign, x, _ in terms)
            return value, self._weighted(terms, 0)

        return curve

    def _logarithm(self, value: Real, slope: Real, node: sp.Expr) -> tuple[Real, Real]:
        if value < -self.mp.sqrt(self.mp.eps):
            raise ValueError(
                f"{node} is negative at n = {sp.Float(self.size, 6):g}. Take a larger n."
            )
        return (self.mp.log(value), slope / value) if value > 0 else (self.mp.ninf, self.mp.inf)

    def _area(self, factor: sp.Expr, function: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> Curve:
        mp, height, scale = self.mp, self(function * k), self(factor)
        tail = upper == sp.oo
        moving, anchor = (self(lower), mp.inf) if tail else (self(upper), self(lower)(0)[0])
        axis = Axis(sp.S.One if lower.free_symbols else lower, self.size, mp)
        turns = [axis(axis.root(height, *bracket)) for bracket in axis.brackets(height)]
        running = RunningIntegral(lambda u: height(u)[0], turns, anchor, self.digits, mp)
        if tail and self.digits == _ROUGH_DIGITS:
            # The search runs upwards, and a tail builds up downwards.
            for v in reversed(self.axis.grid):
                running(moving(self.axis(v))[0])

        def curve(u: Real) -> tuple[Real, Real]:
            (end, speed), (log_factor, slope) = moving(u), scale(u)
            if (area := running(end)) == mp.ninf:
                return mp.ninf, mp.inf
            top, share = height(end)
            if abs(area) * mp.sqrt(mp.eps) < 1:  # beyond, the area is as steep as its integrand
                share = self.exp(top - area) * (-1) ** tail
            return log_factor + area, slope + speed * share

        return curve


class Axis:
    """k ≥ `start` as a function of v = log log(1 + k - `start`), on which a grid can be even."""

    def __init__(self, start: sp.Expr, size: sp.Expr, mp: Context) -> None:
        self.mp, self._shift = mp, to_mpmath(start, mp) - 1
        reach = float(mp.log(_LARGEST_POWER * (1 + mp.log(to_mpmath(size, mp)))))
        near, far = np.arange(_NEAREST, -2), np.linspace(reach, _FAR_DECADES * np.log(10), 25)
        self.grid = [mp.mpf(v) for v in (*near.astype(float), *np.arange(-2, reach, _STEP), *far)]

    def __call__(self, v: Real) -> Real:
        """log k."""
        width = self.mp.exp(v)
        return width + self.mp.log1p(self._shift * clamped_exp(-width, self.mp))

    def rises(self, curve: Curve, v: Real) -> bool:
        return bool(curve(self(v))[1] >= 0)

    def brackets(self, curve: Curve) -> Iterator[tuple[Real, Real]]:
        """Neighbours on the grid between which `curve` turns, the falling end first."""
        rising = ((v, self.rises(curve, v)) for v in self.grid)
        for (left, before), (right, after) in pairwise(rising):
            if before != after:
                yield (left, right) if after else (right, left)

    def root(self, curve: Curve, falling: Real, rising: Real) -> Real:
        """The v between these two at which `curve` stops falling."""
        side = 1 if falling < rising else -1

        def slope(v: Real) -> Real:
            return side * self.mp.asinh(curve(self(v))[1] or 1)

        return increasing_root(slope, min(falling, rising), max(falling, rising), self.mp)


def least(
    build: Callable[[Curves], Curve], size: sp.Expr, start: sp.Expr, dps: int
) -> tuple[Real, Real]:
    """The smallest minimiser over k ≥ `start` of the curve that `build` makes, and the minimum.

    The minimiser is inf if the curve only tends to its infimum.
    """

    def compiled(digits: int, mp: Context) -> tuple[Curve, Axis]:
        curves = Curves(size, start, digits, mp)
        return build(curves), curves.axis

    with working_precision(dps + _FAR_DECADES + _GUARD_DIGITS) as mp:
        rough, axis = compiled(_ROUGH_DIGITS, mp)
        valleys = [(low, high) for low, high in axis.brackets(rough) if low < high]
        nearest, farthest, edge = axis.grid[0], axis.grid[-1], axis(mp.ninf)
        if axis.rises(rough, nearest) and rough(edge)[0] == mp.inf:
            valleys.append((mp.ninf, nearest))
        found = [
            _valley(compiled, dps, rough(axis(low))[0] if low > mp.ninf else 0, low, high)
            for low, high in valleys
        ]
        precise = cache(lambda: compiled(dps + _GUARD_DIGITS // 2, mp)[0])
        if not found or axis.rises(rough, nearest):
            found.append((precise()(edge)[0], edge))
        if None in found or not axis.rises(rough, farthest):
            limit, slope = precise()(axis(farthest))
            if abs(slope) * axis(farthest) * 10**dps > 1:
                raise AccuracyError(f"The bound is still falling at log k = 1e{_FAR_DECADES}.")
            found.append((limit, mp.inf))
        log_total, log_cutoff = min(x for x in found if x and not mp.isnan(x[0]))
        if 10**_FAR_DECADES < abs(log_total) < mp.inf:
            raise AccuracyError("The minimum is too close to 0 to be written as a number.")
        return mp.exp(log_cutoff), mp.exp(log_total)


def _valley(
    compiled: Callable[..., tuple[Curve, Axis]], dps: int, depth: Real, low: Real, high: Real
) -> tuple[Real, Real] | None:
    """log(minimum) and log k near a bracket; None if the turn there was only rounding."""
    with working_precision(15) as mp:
        # The logs of k and of the minimum are exponentiated, and at a large k that is flat.
        decades = int(max(high, 0) / mp.ln10 + min(mp.log10(1 + abs(depth)), _FAR_DECADES))
    with working_precision(dps + _GUARD_DIGITS + 2 * decades) as mp:
        curve, axis = compiled(dps + _GUARD_DIGITS // 2 + decades, mp)
        low -= _STEP * axis.rises(curve, max(low, 2 * _NEAREST))
        high += _STEP * (not axis.rises(curve, high))
        if (low > mp.ninf and axis.rises(curve, low)) or not axis.rises(curve, high):
            return None
        point = axis(axis.root(curve, low, high))
        return curve(point)[0], point
