"""The oracle cut-offs: for the exact risks, for the bound, and for the worst case."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import mpmath
import numpy as np
import sympy as sp

from mellinsym.abc import t
from mellinsym.display import html_table
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import (
    Array,
    Context,
    compile_log,
    compile_mpmath,
    exported,
    from_mpmath,
    increasing_root,
    maximum,
    summits,
    to_mpmath,
    working_precision,
    zoom,
)
from mellinsym.theory import formulas
from mellinsym.theory.quantities import integrals
from mellinsym.theory.quantities.integrands import Setting
from mellinsym.theory.quantities.running_integrals import from_logs, weight_grid
from mellinsym.theory.risk.evaluation import evaluate
from mellinsym.theory.risk.exact_risk import RISKS, log_parts
from mellinsym.theory.risk.variance import RISK_DIGITS

Parts = Callable[[Array], Array]
"""Logs of the bias term and then of the variance terms, one row each, at some cut-offs."""

_MAX_CUTOFF = 1e100
_SHORT_OF_A_ZERO = 1e-6  # the share by which the search stops before a zero of M φ
_LOG_HUGE = 50  # a variance this far above the best risk need not be told from a larger one
_GRID_POINTS = (200, 4000)  # the fewest and the most
_PER_SCALE = 12  # grid points within the scale on which the transforms change
_SHARES = np.geomspace(1e-6, 1, 40)  # of the way from one landmark of the weight to the next
_NEIGHBOURS = 20
_POWER_LAW = 32  # times the transforms' scale: from there on the parts are extrapolated
_GROWTH = 1.5
_LONGEST_LEAP = 256  # from that reach, a leap that was needless costs under a second
_LEAP_MARGIN = 1.1  # going a little too far costs less than a second pass
_RIVAL_MARGIN = 0.02  # a dip this near the lowest on the grid, in log risk, may be the deeper
_FLATNESS = 1e-11  # log risks that differ by less are equal, to within their error
_LEAST_CUTOFF = sp.Float(1e-13)  # below it, the worst-case oracle counts as 0
_LOG_HIGHEST_CUTOFF = 600  # still within float64
_LARGEST_FLOAT = np.finfo(float).max
_FREQUENCIES = np.append(np.geomspace(1e-13, 1e6, 1000), np.geomspace(2e6, _MAX_CUTOFF, 300))
_LAST_WAVE = 16.0  # the bias follows a weight's waves this far, or to twice its last landmark


@dataclass(frozen=True)
class Oracle:
    """The cut-off that minimises a criterion at sample size `n`, and the least `risk`.

    If `flat`, a whole range of cut-offs has that risk to ten digits, and `cutoff` is just one.
    """

    criterion: str
    n: Any
    cutoff: Any
    risk: Any
    flat: bool = False

    def __repr__(self) -> str:
        numbers = f"cutoff={mpmath.nstr(self.cutoff, 6)}, risk={mpmath.nstr(self.risk, 6)}"
        return f"Oracle({self.criterion!r}, n={self.n}, {numbers}{', flat=True' * self.flat})"

    def _repr_html_(self) -> str:
        label = "one of many cut-offs" if self.flat else "cut-off"
        rows = [(label, self.cutoff), ("risk", self.risk)]
        return html_table(f"Oracle for {self.criterion!r} at n = {self.n}", rows)


def oracle(setting: Setting, n: sp.Expr, criterion: str) -> Oracle:
    """The global minimiser of one of `RISKS`, and the minimum."""
    parts = partial(log_parts, setting, criterion, n)
    grid, risk = _scan(setting, parts)
    if risk.argmin() == 0:  # no cut-off beats the estimate 0
        formula, symbols = RISKS[criterion]
        at_zero = formula.xreplace(dict.fromkeys(symbols, 0) | {formulas.bias: formulas.theta})
        return Oracle(criterion, n, exported(0.0), evaluate(setting, at_zero))
    cutoff, least = _refined(parts, grid, risk, setting.scale / _PER_SCALE)
    flat = bool(np.count_nonzero(risk < least + _FLATNESS) > 1)
    return Oracle(criterion, n, exported(float(cutoff)), from_logs(least), flat)


def _refined(parts: Parts, grid: Array, risk: Array, spacing: float) -> tuple[Any, Any]:
    """The deepest dip of the log risk. A grid of the given `spacing` sees every dip."""

    def depth(cutoffs: Array) -> Array:
        return -np.logaddexp.reduce(parts(cutoffs))

    while True:
        best = risk.argmin()
        around = risk[max(best - _NEIGHBOURS, 0) : best + _NEIGHBOURS + 1]
        if np.ptp(risk[max(best - 1, 0) : best + 2]) < _FLATNESS:
            return grid[best], risk[best]
        if grid[-1] - grid[-2] < 2 * spacing:
            break
        # Ripples that the grid steps over show as roughness, and may hide a deeper dip nearby.
        ripple = abs(np.diff(around, 2)).max()
        first, last = np.flatnonzero(risk <= risk[best] + 2 * ripple)[[0, -1]]
        if last - first > len(grid) / 2:
            break
        grid = np.linspace(
            grid[max(first - 1, 0)], grid[min(last + 1, len(grid) - 1)], _GRID_POINTS[1]
        )
        risk = -depth(grid)
    dips = np.array(summits(-risk, _RIVAL_MARGIN))
    brackets = grid[np.maximum(dips - 1, 0)], grid[np.minimum(dips + 1, grid.size - 1)]
    # Far out, a pass costs much the same for many cut-offs as for few.
    cutoffs, depths = zoom(depth, *brackets, _FLATNESS, max(41, grid.size // 10))
    return cutoffs[depths.argmax()], -depths.max()


def _scan(setting: Setting, parts: Parts) -> tuple[Array, Array]:
    """The log risk on a fine grid, up to where the variance alone exceeds the least risk."""
    reach = scale = setting.scale
    grid_to = partial(_grid, scale=scale, landmarks=setting.functional.weight_landmarks)
    best = np.inf
    while reach < _MAX_CUTOFF:
        if (zero := setting.first_zero(reach)) <= reach:
            grid = grid_to(zero * (1 - _SHORT_OF_A_ZERO))
            return grid, np.logaddexp.reduce(parts(grid))
        far, octave = reach > _POWER_LAW * scale, reach * np.linspace(0.5, 1, 12)
        grid = np.union1d(octave, grid_to(reach)) if far else octave
        risk = np.logaddexp.reduce(logs := parts(grid))
        best, logs = min(best, risk.min()), logs[:, np.searchsorted(grid, octave)]
        *linear, growing = np.exp(np.minimum(logs[1:] - best, _LOG_HUGE))
        # The last term only grows. The linear part may yet fall, by about as much as it has moved.
        floor = growing[-1] + sum(max(0, part[-1] - 2 * np.ptp(part)) for part in linear)
        if floor >= 1 - 10.0**-RISK_DIGITS:
            grid = grid if far else grid_to(reach)
            return grid, risk if far else np.logaddexp.reduce(parts(grid))
        reach *= _leap(logs) if far and np.isfinite(logs).all() else _GROWTH
    raise AccuracyError(f"The risk is still falling at k = {_MAX_CUTOFF:g}: no oracle was found.")


def _grid(reach: float, scale: float, landmarks: list[sp.Expr]) -> Array:
    count = int(np.clip(_PER_SCALE * reach / scale, *_GRID_POINTS))
    small = np.geomspace(1e-6 * min(scale, reach / count), reach / count, 40)[:-1]
    # The risk may dip inside a band of the weight, however narrow, and just after its start.
    marks = np.array(landmarks, float)
    bands = (marks + np.outer(_SHARES, np.diff(marks, append=marks[-1:] + scale))).ravel()
    return np.union1d([*small, *bands[bands < reach]], np.linspace(0, reach, count + 1)[1:])


def _leap(logs: Array) -> float:
    """The factor to a sufficient reach, if each part went on as the power it was over an octave."""
    steps = np.linspace(0, np.log(_LONGEST_LEAP), 1000)
    parts = logs[:, -1:] + (logs[:, -1:] - logs[:, :1]) / np.log(2) * steps
    enough = np.logaddexp.reduce(parts[1:]) >= np.logaddexp.reduce(parts).min() - _RIVAL_MARGIN
    return max(_GROWTH, _LEAP_MARGIN * float(np.exp(steps[enough].min(initial=steps[-1]))))


def worst_case(setting: Setting, n: sp.Expr, growth: sp.Expr, dps: int) -> tuple[Any, Any]:
    """Where the bias over the class s = `growth` meets the rising variance, and their value."""
    functional = setting.functional
    if functional.weight_poles:
        raise AssumptionError("The weight is unbounded, so R_n is infinite at every cut-off.")
    ratio = functional.weight_squared**2 / growth**4
    grid = _grid_for_bias(setting, ratio)
    variance = partial(evaluate, setting, formulas.ORACLE_VARIANCE, n, dps=dps + 1)
    with working_precision(dps + integrals.GUARD) as mp:
        bias = partial(_largest_beyond, ratio, grid, functional.weight_breaks, mp=mp)

        def share(at: sp.Expr) -> Any:
            return mp.convert(variance(at)) / left if (left := bias(at)) else mp.inf

        cutoff = crossing(share, _LEAST_CUTOFF, dps + 5)
        if cutoff == _LEAST_CUTOFF:
            return exported(0.0), variance(cutoff)
        risk, step = bias(cutoff), sp.Rational(1, 10 ** (dps + 1))
        for edge in functional.weight_breaks:
            if abs(cutoff / edge - 1) < step:  # either term may jump past the other there
                cutoff, risk = edge, min(bias(edge * (1 - step)), variance(edge * (1 + step)))
        return exported(to_mpmath(cutoff, mp)), exported(risk)


def crossing(ratio: Callable[[sp.Expr], Any], least: sp.Expr, digits: int) -> sp.Expr:
    """The first cut-off from `least` on at which a rising `ratio` reaches 1."""
    if ratio(least) >= 1:
        return least
    with working_precision(digits) as mp:

        def excess(log_cutoff: Any) -> Any:
            value = ratio(from_mpmath(mp.exp(log_cutoff), digits + integrals.GUARD))
            return mp.asinh(max(min(mp.log(value), _LARGEST_FLOAT), -_LARGEST_FLOAT))

        lowest, highest = mp.log(to_mpmath(least, mp)), mp.mpf(_LOG_HIGHEST_CUTOFF)
        return from_mpmath(mp.exp(increasing_root(excess, lowest, highest, mp)), digits)


def _grid_for_bias(setting: Setting, ratio: sp.Expr) -> Array:
    """Frequencies among which to seek the largest w⁴/s⁴."""
    before, last = compile_log(ratio, t)(_FREQUENCIES[-2:]).real
    if last > -np.inf and not last < before:
        raise AssumptionError(
            f"w/s has not begun to fall at t = {_MAX_CUTOFF:g}: no cut-off makes the bias small "
            "over that class."
        )
    end = max([_LAST_WAVE, *(2 * float(at) for at in setting.functional.weight_landmarks)])
    return np.union1d(_FREQUENCIES, weight_grid(setting, end))


def _largest_beyond(
    ratio: sp.Expr, grid: Array, breaks: list[sp.Expr], cutoff: sp.Expr, mp: Context
) -> Any:
    """sup of w⁴/s⁴ over t ≥ k. Under A2 that is its value at k; the bias needs the supremum."""
    function, start = compile_mpmath(ratio, (t,), mp), to_mpmath(cutoff, mp)
    grid = np.append(first := float(cutoff) * (1 + 1e-12), grid[grid > first])
    beyond = maximum(function, grid, compile_log(ratio, t)(grid).real, mp)[1]
    limits = (to_mpmath(b, mp) * (1 + side * 100 * mp.eps) for b in breaks for side in (-1, 1))
    return max(beyond, *(function(at) for at in (start, *limits) if at >= start))
