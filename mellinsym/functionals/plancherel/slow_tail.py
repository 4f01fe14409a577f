"""Integrals to infinity of functions that decay like a power and may oscillate.

A wide, smooth window removes the oscillation. What it cuts off is then a series in powers of the
window's position, so a few positions extrapolate to infinity. Away from the start the windowed
function is practically band-limited, and the trapezoid rule needs few points; a narrow window
hands the start over to Gauss panels.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import flint
import numpy as np
import sympy as sp

from mellinsym.errors import AccuracyError
from mellinsym.numerics import (
    Array,
    Context,
    elementwise,
    exclusive,
    precise_rule,
    refine,
    to_mpmath,
)
from mellinsym.symbolic import opened

Function = Callable[[Array], Array]

_MAX_POINTS = 10_000
_MAX_HEAD_PANELS = 400
_HEAD_PANELS = 4  # to start with: a rule resolves about a quarter of the window's fall
_NARROWEST = 0.6  # a narrower window would force the trapezoid rule to take more points
_MIN_WINDOWS, _DIGITS_PER_WINDOW = 5, 5  # as found to suffice, for each family of powers
_REFINEMENT = 1.6  # of the step, where two grids disagree


@exclusive
def _falling(points: Array, mp: Context) -> Array:
    """erfc/2, by Arb, which is far faster at it than mpmath."""
    with flint.ctx.workprec(mp.prec):
        return elementwise(lambda at: mp.mpf(flint.arb(at).erfc().mid()) / 2)(points)


@dataclass(frozen=True)
class _Handover:
    """The split of `function` between Gauss panels near `start` and the trapezoid rule beyond."""

    function: Function
    start: Any
    width: float
    length: Any
    mp: Context

    def falling(self, points: Array) -> Array:
        """The share of the panels: 1 at the start, and 0 from one `length` further on."""
        near = points < self.start + self.length
        shares = np.zeros(len(points), object)
        shares[near] = _falling((points[near] - self.start - self.length / 2) / self.width, self.mp)
        return shares

    def head(self, digits: int) -> Any:
        edges = self.mp.linspace(self.start, self.start + self.length, _HEAD_PANELS + 1)
        rule = precise_rule(self.mp, digits)
        panels = refine(
            lambda ts: self.function(ts) * self.falling(ts), edges, rule, _MAX_HEAD_PANELS
        )
        return self.mp.fsum(panel.integral for panel in panels)

    def grid(self, step: Any, first: float, count: int) -> Array:
        return (np.arange(count, dtype=object) + first) * step + self.start

    def terms(self, step: Any, first: float, count: int) -> list[Any]:
        """Terms of the trapezoid rule."""
        points = self.grid(step, first, count)
        return list(self.function(points) * (1 - self.falling(points)) * step)

    def first_terms(self, step: Any, shortest: Any, tolerance: Any) -> tuple[Any, list[Any]]:
        """A step at which two interleaved grids agree over the first stretch, and its terms."""
        while step > shortest:
            count = math.ceil(1.5 * self.length / step)
            whole, half = (self.terms(step, first, count) for first in (1, 0.5))
            sums = [
                self.mp.fdot(terms, self.falling(self.grid(step, first, count) - self.length / 2))
                for first, terms in ((1, whole), (0.5, half))
            ]
            if abs(sums[0] - sums[1]) <= tolerance:
                return step, [self.mp.zero, *whole]
            step /= _REFINEMENT
        raise _not_converged()


def _not_converged() -> AccuracyError:
    return AccuracyError("The integral over t did not converge.")


def slow_tail(
    function: Function,
    start: Any,
    scale: float,
    powers: set[sp.Expr],
    frequencies: list[float],
    mp: Context,
    digits: int,
) -> Any:
    """∫ `function` from `start` to infinity.

    Well beyond `scale`, the function is a sum of terms t**-(power + 2j), and of others that turn
    at `frequencies`.
    """
    families = len({power % 2 for power in map(opened, powers)})
    windows = _MIN_WINDOWS + (1 + families) * digits // _DIGITS_PER_WINDOW
    working = digits + 2 + windows // 2  # extrapolation loses digits
    exponents = sorted({opened(power) - 1 + 2 * j for power in powers for j in range(windows)})
    sharpness = math.sqrt(working * math.log(10))  # erfc of this is negligible
    narrow = max(_NARROWEST, scale, float(start) / 20)
    wide = max([narrow, *(sharpness / (math.pi * turn) for turn in frequencies)])
    with mp.workdps(working + 5):
        split = _Handover(function, mp.mpf(start), narrow, mp.mpf(2 * sharpness * narrow), mp)
        head, tolerance = split.head(digits + 2), mp.mpf(10) ** -digits
        # The aliasing test multiplies two windows, which widens the band by √2.
        step = 1 / mp.mpf(max(frequencies, default=0) + 1.42 * sharpness / (math.pi * narrow))
        shortest = 3 * (split.length + sharpness * wide) / _MAX_POINTS
        step, terms = split.first_terms(step, shortest, tolerance * head)
        margin = math.ceil(sharpness * wide / step)
        first = max(margin + math.ceil(split.length / step), math.ceil(1.5 * margin))
        window = _falling(np.arange(-margin, margin, dtype=object) * step / wide, mp)
        while 2 * first + margin < _MAX_POINTS:
            centres = [first + j * (first // (windows - 1)) for j in range(windows)]
            terms += split.terms(step, len(terms), centres[-1] + margin - len(terms))
            sums = [
                head
                + mp.fsum(terms[: i - margin])
                + mp.fdot(terms[i - margin : i + margin], window)
                for i in centres
            ]
            positions = [(start + i * step) / (start + first * step) for i in centres]
            value, error = _extrapolated(positions, sums, exponents, mp)
            if error < tolerance * value:
                return value
            first = first * 3 // 2
    raise _not_converged()


@exclusive
def _extrapolated(
    positions: list[Any], sums: list[Any], exponents: list[sp.Expr], mp: Context
) -> tuple[Any, Any]:
    """The limit of the sums, and how much it changes when the first is left out."""
    powers = [to_mpmath(exponent, mp) for exponent in exponents[: len(sums) - 1]]
    plain = sums[-1], abs(sums[-1] - sums[0]) / (positions[-1] ** powers[0] - 1)

    def limit(skipped: int) -> Any:
        used = [0, *map(flint.arb, powers[: len(powers) - skipped])]
        rows = [[flint.arb(at) ** -power for power in used] for at in positions[skipped:]]
        column = flint.arb_mat([[flint.arb(value)] for value in sums[skipped:]])
        return mp.mpf(flint.arb_mat(rows).solve(column, algorithm="approx")[0, 0].mid())

    # The powers are nearly dependent over so short a range, which costs digits.
    with suppress(ZeroDivisionError), flint.ctx.workprec(3 * mp.prec):
        full, reduced = limit(0), limit(1)
        return min(plain, (full, abs(full - reduced)), key=lambda result: result[1])
    return plain
