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

import flint
import numpy as np
import sympy as sp
from flint import arb, arb_mat

from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, as_ball, ball_rule, elementwise, refine

Function = Callable[..., Array]
Term = tuple[sp.Expr, int]
"""The p and n of t**-p·(log t)**n."""

_MAX_POINTS = 10_000
_MAX_HEAD_PANELS = 400
# Of the window's fall: a rule resolves a quarter of it, and less near the poles beside t = 0.
_HEAD_EDGES = np.array([0, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 3 / 4, 1], object)
_NARROWEST = 0.6  # a narrower window would force the trapezoid rule to take more points
_MIN_WINDOWS, _DIGITS_PER_WINDOW = 5, 5  # as found to suffice, for each family of powers
_REFINEMENT = 1.6  # of the step, where two grids disagree
_EARLY_OCTAVES, _MAX_OCTAVES = 6, 60  # the series does not yet hold in the first few
_STEADY_DIGITS = 15  # far out, a transform by quadrature is tiny against its rounding errors

_falling = elementwise(lambda at: at.erfc() / 2)


@dataclass(frozen=True)
class _Handover:
    """The split of `function` between Gauss panels near `start` and the trapezoid rule beyond."""

    function: Function
    start: arb
    width: float
    length: float

    def falling(self, points: Array) -> Array:
        """The share of the panels: 1 at the start, and 0 from one `length` further on."""
        return _falling((points - self.start - self.length / 2) / self.width)

    def head(self, digits: int) -> arb:
        edges = _HEAD_EDGES * self.length + self.start
        panels = refine(
            lambda ts: self.function(ts) * self.falling(ts),
            edges,
            ball_rule(digits),
            _MAX_HEAD_PANELS,
        )
        return sum(panel.integral for panel in panels)

    def grid(self, step: float, first: float, count: int) -> Array:
        return (np.arange(count, dtype=object) + first) * arb(step) + self.start

    def terms(self, step: float, first: float, count: int) -> Array:
        """Terms of the trapezoid rule."""
        points = self.grid(step, first, count)
        return self.function(points) * (1 - self.falling(points)) * step

    def first_terms(self, step: float, shortest: float, tolerance: arb) -> tuple[float, Array]:
        """A step at which two interleaved grids agree over the first stretch, and its terms."""
        while step > shortest:
            count = math.ceil(1.5 * self.length / step)
            whole, half = (self.terms(step, first, count) for first in (1, 0.5))
            sums = [
                terms @ self.falling(self.grid(step, first, count) - self.length / 2)
                for first, terms in ((1, whole), (0.5, half))
            ]
            if abs(sums[0] - sums[1]) <= tolerance:
                return step, np.append(0, whole)
            step /= _REFINEMENT
        raise _not_converged()


def _not_converged() -> AccuracyError:
    return AccuracyError("The integral over t did not converge.")


def slow_tail(
    function: Function,
    start: arb,
    scale: float,
    terms: set[Term],
    frequencies: list[float],
    digits: int,
) -> arb:
    """∫ `function` from `start` to infinity.

    Well beyond `scale`, the function is a sum of `terms`, each also times 1/t², 1/t⁴, …, and of
    others that turn at `frequencies`.
    """
    families = len({(power % 2, logs) for power, logs in terms})
    windows = _MIN_WINDOWS + (1 + families) * digits // _DIGITS_PER_WINDOW
    working = digits + 2 + windows // 2  # extrapolation loses digits
    sharpness = math.sqrt(working * math.log(10))  # erfc of this is negligible
    narrow = max(_NARROWEST, scale, float(start) / 20)
    wide = max([narrow, *(sharpness / (math.pi * turn) for turn in frequencies)])
    with flint.ctx.workdps(working + 5):
        split = _Handover(function, start, narrow, 2 * sharpness * narrow)
        head, tolerance = split.head(digits + 2), arb(10) ** -digits
        # The aliasing test multiplies two windows, which widens the band by √2.
        step = 1 / (max(frequencies, default=0) + 1.42 * sharpness / (math.pi * narrow))
        shortest = 3 * (split.length + sharpness * wide) / _MAX_POINTS
        step, values = split.first_terms(step, shortest, tolerance * head)
        margin = math.ceil(sharpness * wide / step)
        first = max(margin + math.ceil(split.length / step), math.ceil(1.5 * margin))
        window = _falling(np.arange(-margin, margin, dtype=object) * arb(step) / wide)
        while 2 * first + margin < _MAX_POINTS:
            centres = [first + j * (first // (windows - 1)) for j in range(windows)]
            more = split.terms(step, len(values), centres[-1] + margin - len(values))
            values = np.append(values, more)
            sums = [
                head + values[: i - margin].sum() + values[i - margin : i + margin] @ window
                for i in centres
            ]
            positions = [start + i * arb(step) for i in centres]
            value, error = _extrapolated(positions, sums, terms)
            if error < tolerance * value:
                return value
            first = first * 3 // 2
    raise _not_converged()


def steady_tail(
    function: Function, start: arb, terms: set[Term], growth: float, digits: int
) -> arb:
    """∫ `function` from `start` to infinity, if far out it does not turn.

    There it is a sum of `terms`, as for `slow_tail`. So many powers and logarithms can
    be told apart only over many octaves, which no trapezoid rule could cover. The
    function's rounding errors have a weight that rises like t**(2·growth).
    """
    value = arb(0)
    with flint.ctx.workdps(digits + int(_STEADY_DIGITS * (1 + max(0, growth)))):
        rule, positions, sums = ball_rule(digits + 2), [start], [arb(0)]
        while len(sums) < _MAX_OCTAVES:
            positions.append(max(2 * positions[-1], start + _NARROWEST))
            panels = refine(function, positions[-2:], rule, _MAX_HEAD_PANELS, sums[-1])
            sums.append(sums[-1] + sum(panel.integral for panel in panels))
            if (count := len(sums) - _EARLY_OCTAVES - len(sums) // 8) > _MIN_WINDOWS:
                # A power that the series lacks shows only in the change from octave to octave.
                before = value
                value, error = _extrapolated(positions[-count:], sums[-count:], terms)
                if error + abs(value - before) < arb(10) ** -digits * value:
                    return value
    raise _not_converged()


def _extrapolated(positions: list[arb], sums: list[arb], terms: set[Term]) -> tuple[arb, arb]:
    """The limit of the sums, and how much it changes when the first is left out."""
    series = sorted({(power - 1 + 2 * j, logs) for power, logs in terms for j in range(len(sums))})
    used = [(as_ball(power), logs) for power, logs in series[: len(sums) - 1]]
    scaled = [(at / positions[0]).mid() for at in positions]
    plain = sums[-1], abs(sums[-1] - sums[0]) / (scaled[-1] ** used[0][0] - 1)
    # The powers are nearly dependent over a short range, which costs digits.
    with suppress(ZeroDivisionError), flint.ctx.workprec(3 * flint.ctx.prec):
        rows = [[1, *((-p * u).exp() * u**logs for p, logs in used)] for u in map(arb.log, scaled)]
        full, reduced = (
            arb_mat(left).solve(arb_mat(len(right), 1, right), algorithm="approx")[0, 0].mid()
            for left, right in ((rows, sums), ([row[:-1] for row in rows[1:]], sums[1:]))
        )
        return min(plain, (full, abs(full - reduced)), key=lambda result: result[1])
    return plain
