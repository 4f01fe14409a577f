"""Integrals and suprema over [-k, k], to any number of digits."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any

import flint
import mpmath
import numpy as np
import sympy as sp

from mellinsym.errors import AccuracyError
from mellinsym.functionals import (
    closed_value,
    computed_value,
    integrand_decay,
    spectral_tail,
    turned_tail,
)
from mellinsym.numerics import (
    Array,
    Context,
    as_ball,
    ball_rule,
    exported,
    maximum,
    precise_value,
    refine,
    summits,
    to_mpmath,
    working_precision,
    zoom,
)
from mellinsym.symbolic import cached, number
from mellinsym.theory.quantities.closed.quantities import (
    END,
    closed_bias,
    integral_to_end,
    supremum_to_end,
)
from mellinsym.theory.quantities.integrands import DELTA, THETA, Integrand, Setting, combined
from mellinsym.theory.quantities.running_integrals import running_integrals, weight_grid
from mellinsym.transforms import half_width

GUARD = 10
_FAR = 1e4  # from this cut-off on, deriving a closed form costs less than quadrature
_MAX_PANELS = 2000  # of a precise quadrature
_MAX_WIDTHS = 1e5  # of the transform's own scale: as far as a grid can be laid
_POINTS_PER_WIDTH = 16
_TIE = 1e-6  # summits whose logarithms are this close in float64 are compared precisely


def theta(setting: Setting, dps: int = 30) -> sp.Expr:
    """θ in closed form if either side of Plancherel has one, or else to `dps` digits."""
    setting.laws(THETA)
    signal, functional = setting.signal, setting.functional
    if (closed := closed_value(signal, functional)) is not None:
        return closed
    if signal.free_symbols or functional.free_symbols:
        return closed_bias(setting, sp.S.Zero)
    return computed_value(signal, functional, dps)


@contextmanager
def _precision(cutoff: sp.Expr, dps: int) -> Iterator[Context]:
    """For mpmath and FLINT. exp(t²) magnifies the rounding of t by t²."""
    digits = dps + GUARD + 2 * len(str(int(cutoff))) - 2
    with working_precision(digits) as mp, flint.ctx.workdps(digits):
        yield mp


def _closed_value(closed: sp.Expr, cutoff: sp.Expr, mp: Context) -> Any:
    return exported(precise_value(closed, END, to_mpmath(cutoff, mp), mp).real)


@cached
def integral(setting: Setting, integrand: Integrand, cutoff: sp.Expr, dps: int) -> Any:
    """The integral over [-cutoff, cutoff]; infinite if it passes a zero of M φ."""
    setting.laws(integrand)
    if setting.diverges_at_zero(integrand):
        return exported(np.inf)
    with _precision(cutoff, dps) as mp:
        if cutoff > _FAR and not (closed := integral_to_end(setting, integrand)).has(sp.Integral):
            return _closed_value(closed, cutoff, mp)
        if integrand == THETA and (whole := _less_turned_tail(setting, cutoff, mp, dps)):
            return exported(whole)
        if integrand.error and setting.first_zero(float(cutoff)) <= float(cutoff):
            return exported(mp.inf)
        if integrand.error and setting.closed_form and cutoff > _FAR * setting.scale:
            _require_few_waves(setting, integrand, cutoff)
        inner = [sp.S(2) ** j for j in range(-2, int(cutoff).bit_length())]
        inner += setting.functional.weight_landmarks
        edges = sorted({sp.S.Zero, cutoff, *(point for point in inner if point < cutoff)})
        function = partial(setting.precise, integrand)
        panels = refine(
            function, [as_ball(e).mid() for e in edges], ball_rule(dps + 2), _MAX_PANELS
        )
        with mp.workdps(dps + GUARD // 2):  # without the rounding, so that a whole number is one
            return exported(mp.mpf(2 * sum(panel.integral for panel in panels)))


def _require_few_waves(setting: Setting, integrand: Integrand, cutoff: sp.Expr) -> None:
    """Find out in float64, and so at once, that a precise quadrature would run out of panels."""
    reach = min(float(cutoff), _MAX_WIDTHS * setting.scale)
    try:
        running_integrals(setting, np.array([reach]), integrand, limit=2 * _MAX_PANELS)
    except AccuracyError:
        raise AccuracyError(
            f"The transforms oscillate too often below k = {sp.N(cutoff, 6)} to be integrated. "
            "Model.asymptotics() has the leading terms."
        ) from None


def _less_turned_tail(setting: Setting, cutoff: sp.Expr, mp: Context, dps: int) -> Any:
    """θ_k without following the waves that several jumps cause, where that is possible."""
    tail = turned_tail(setting.signal.transform, setting.functional, cutoff, mp, dps + GUARD // 2)
    return tail and mp.convert(number(theta(setting, max(30, dps + GUARD)), digits=mp.dps)) - tail


@cached
def bias(setting: Setting, cutoff: sp.Expr, dps: int) -> Any:
    """θ - θ_k, with all its digits also where it is tiny."""
    if theta(setting) == sp.oo:
        return mpmath.inf
    pair, functional = setting.signal.transform, setting.functional
    with _precision(cutoff, dps) as mp:
        if (tail := turned_tail(pair, functional, cutoff, mp, dps + 2)) is not None:
            return exported(tail)
    slow = integrand_decay(pair, setting.c, functional.weight_order) is not None
    attempts = (dps + 3, dps + 15, dps + 45) if slow or not pair.closed_form else (dps + 3,)
    if cutoff > _FAR and slow and not (closed := closed_bias(setting, END)).has(sp.Integral):
        with _precision(cutoff, dps) as mp:
            return _closed_value(closed, cutoff, mp)
    for digits in attempts if cutoff <= _FAR else ():
        with working_precision(digits + GUARD) as mp:
            whole = mp.convert(number(theta(setting, max(30, digits)), digits=digits + GUARD))
            difference = whole - integral(setting, THETA, cutoff, digits)
            if difference > whole * mp.mpf(10) ** (dps - digits):
                return exported(difference)
    if not pair.closed_form:
        raise AccuracyError(f"The bias at k = {cutoff} is too small for quadrature to resolve.")
    with _precision(cutoff, dps) as mp:
        return exported(spectral_tail(pair, functional, cutoff, mp, dps + 2))


@cached
def delta_sup(setting: Setting, cutoff: sp.Expr, dps: int) -> Any:
    """The supremum of w⁴/|M φ|⁴ over [-cutoff, cutoff]."""
    with _precision(cutoff, dps) as mp:
        if (closed := supremum_to_end(setting)) is not None:
            return _closed_value(closed, cutoff, mp)
        end = float(cutoff)
        if min(setting.first_zero(end), *setting.functional.weight_poles, np.inf) <= end:
            return exported(mp.inf)

        def function(at: Any) -> Any:
            return mp.mpf(setting.precise(DELTA, [flint.arb(at)])[0])

        def heights(points: Array) -> Array:
            return combined(DELTA, setting.logs(points, DELTA))

        width = half_width(setting.error.transform.log, float(setting.c))
        if end > _MAX_WIDTHS * width:
            raise AccuracyError(f"k = {end:g} is too far to search for the supremum Δ^∞.")
        breaks = [to_mpmath(b, mp) for b in setting.functional.weight_breaks if b <= cutoff]
        grid = _search_grid([0, *map(float, breaks), end], width)
        grid = np.union1d(grid, weight_grid(setting, end))
        # A minimum of |M φ| may be far narrower than the grid, so every summit is closed in on.
        inner = np.array(summits(heights(grid), most=grid.size)).clip(1, grid.size - 2)
        grid = np.union1d(grid, zoom(heights, grid[inner - 1], grid[inner + 1], _TIE / 10)[0])
        limits = [b * (1 + side * 100 * mp.eps) for b in breaks for side in (-1, 1)]
        ends = (mp.eps**4, *(at for at in limits if at <= end), to_mpmath(cutoff, mp))
        return exported(
            max(*map(function, ends), maximum(function, grid, heights(grid), mp, _TIE)[1])
        )


def _search_grid(edges: list[float], width: float) -> Array:
    """Even steps between the edges, and more close up to each from both sides."""
    near = np.geomspace(1e-14, 0.1, 60)
    stretches = []
    for lower, upper in pairwise(edges):
        steps = math.ceil(_POINTS_PER_WIDTH * (1 + (upper - lower) / width))
        even = np.arange(1, steps) / steps
        stretches.append(lower + (upper - lower) * np.r_[near, even, 1 - near[::10]])
    return np.unique(np.concatenate(stretches))
