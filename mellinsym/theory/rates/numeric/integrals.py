"""Integrals of functions that span any number of decades, on the axis u = log t."""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from mellinsym.errors import AccuracyError
from mellinsym.numerics import Context, Real, elementwise, precise_rule, refine

_MAX_PANELS = 200  # each four times as wide as the last, on the way along a tail
_SATURATION = 1000  # an exponent beyond 2**this is as good as infinite, and would be slow
_STEEP = 4  # e-folds across a panel that the smallest Gauss rule resolves
_FAR = 50  # a stretch shorter than this times its distance from u = 0 holds no change of form
_SLACK = 1000  # a tail may be this much more than its first value times the way to it


def clamped_exp(power: Real, mp: Context) -> Real:
    return mp.exp(power if mp.mag(power) < _SATURATION else mp.ldexp(mp.sign(power), _SATURATION))


class RunningIntegral:
    """The logarithm of the integral of exp(`log`(u)) between a fixed `anchor` and any other u.

    `log` is monotone between its `turns`. Values are remembered, so that the converging steps of a
    root search cost little. `scaled`(u, unit) is a faster way to exp(`log`(u) - unit).
    """

    def __init__(
        self,
        log: Callable[[Real], Real],
        turns: Sequence[Real],
        anchor: Real,
        digits: int,
        mp: Context,
        scaled: Callable[[Real, Real], Real] | None = None,
    ) -> None:
        self._scaled = scaled or (lambda u, unit: clamped_exp(log(u) - unit, mp))
        self._log, self._turns, self._digits, self._mp = log, turns, digits, mp
        self._side = -1 if anchor == mp.inf else 1
        self._known = [(self._side * anchor, mp.ninf)]

    def __call__(self, end: Real) -> Real:
        key = self._side * end
        start, total = self._known[max(bisect_right(self._known, (key, self._mp.inf)) - 1, 0)]
        if start >= key:
            return total
        low, high = sorted([self._side * start, end])
        ends = [low, *(turn for turn in self._turns if low < turn < high), high]
        if len(ends) == 2 and self._mp.isinf(low) and self._mp.isinf(high):
            ends.insert(1, self._mp.zero)
        for first, last in pairwise(ends):
            small, large = sorted([total, self._monotone(first, last, total)])
            total = large + self._mp.log1p(clamped_exp(small - large, self._mp))
        insort(self._known, (key, total))
        return total

    def _monotone(self, low: Real, high: Real, known: Real) -> Real:
        """The integral over a stretch, from its higher end down to where the rest cannot matter."""
        mp, log, negligible = self._mp, self._log, -self._digits * self._mp.ln10
        rises = low == mp.ninf or (high < mp.inf and log(high) >= log(low))
        top, bottom, side = (high, low, -1) if rises else (low, high, 1)
        height, width = log(top), high - low
        if mp.isfinite(height) and mp.mag(height) > mp.prec:
            return height  # the integral's logarithm differs only in digits that are lost
        if (area := self._straight(low, high)) and area[1] < max(known, area[0]) + negligible:
            return area[0]
        step = min(mp.one, width)
        while _STEEP + self._digits / 2 < (fall := height - log(top + side * step)) < mp.inf:
            unresolved = step < (1 + abs(top)) * mp.eps * _SLACK**3
            if unresolved or step * 10 ** (self._digits + 1) < min(1, width):
                return height + mp.log(step / fall)  # Laplace's approximation
            step *= max((_STEEP + self._digits / 3) / fall, _SLACK**-2)
        unit = height if mp.isfinite(height) else log(top + side * step / 2)
        floor = max(known, unit + mp.log(step)) + negligible
        edges = [top]
        for edge in self._edges(top, bottom, side * step):
            edges.append(edge)
            rest = abs(bottom - edge) if mp.isfinite(bottom) else _SLACK * abs(edge - top)
            if not rest or log(edge) + mp.log(rest) < floor:
                break
        # A short, gentle panel needs few nodes; if it needs more after all, it is bisected.
        gentle = width < 1 and abs(fall) < 1
        noise = abs(unit) * (1 + abs(top)) * mp.eps * _SLACK
        rule = precise_rule(mp, self._digits // (3 if gentle else 1))
        rule = rule._replace(tolerance=max(precise_rule(mp, self._digits).tolerance, noise))
        scaled = elementwise(lambda u: self._scaled(u, unit))
        panels = refine(scaled, sorted(edges), rule, settled_size=clamped_exp(known - unit, mp))
        return unit + mp.log(mp.fsum(mp.fdot(x.weights, x.values) for x in panels))

    def _straight(self, low: Real, high: Real) -> tuple[Real, Real] | None:
        """The integral if the logarithm is straight, and its error. Both are logarithms.

        It nearly is in the last steps of a root search, and far out along a power.
        """
        mp, width = self._mp, high - low
        if not width < max(1, _FAR * min(abs(low), abs(high))):
            return None
        left, middle, right = values = [self._log(u) for u in (low, low + width / 2, high)]
        drop, bend = abs(right - left), abs(middle - (left + right) / 2)
        if not (bend < 1 and max(map(mp.mag, values)) < mp.prec - _SLACK.bit_length()):
            return None
        area = max(left, right) + mp.log(width * (-mp.expm1(-drop) / drop if drop else 1))
        return area, area + mp.log(bend)

    def _edges(self, top: Real, bottom: Real, step: Real) -> Iterator[Real]:
        """Panels widen away from the top, and from u = 0, near which functions change form."""
        edge = top
        for _ in range(_MAX_PANELS):
            room = abs(edge) * (0.75 if edge * step < 0 else 3)
            edge += self._mp.sign(step) * min(max(abs(step), 3 * abs(edge - top)), max(1, room))
            if (bottom - edge) * step <= 0:
                yield bottom
                return
            yield edge
        raise AccuracyError("An integral in the bound converges too slowly to be computed.")
