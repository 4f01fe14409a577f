"""Integrals in x by quadrature of the density itself. No rule of the table is used here.

Parameters take their values from the region's point. Few digits are computed in float64.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import arb

from mellinsym.abc import x
from mellinsym.functionals.side import QUICK_DIGITS
from mellinsym.numerics import (
    Array,
    GaussRule,
    Panel,
    as_ball,
    ball_rule,
    float_rule,
    refine,
)
from mellinsym.symbolic import Piece, Pieces, Region
from mellinsym.transforms import Chart, survey

# Within a panel a power of x magnifies rounding errors by up to exp of this; guard digits cover it.
_MAX_LOG_GROWTH = 10
_MAX_PANELS = 2000


class _Sampled(NamedTuple):
    """A function as `scale` times the values on `panels`."""

    rule: GaussRule
    panels: list[Panel]
    scale: arb


def integral(pieces: Pieces, region: Region, digits: int) -> arb:
    """∫ f dx."""
    parts = (_sampled(Chart(piece.at_point(region)), 0, digits) for piece in pieces)
    return sum(part.scale * panel.integral for part in parts for panel in part.panels)


def nested_integral(pieces: Pieces, power: sp.Expr, tail: bool, region: Region, digits: int) -> arb:
    """∫ f·(S or F)·x**power dx.

    With g = f·x**(power/2) this is a double integral of g(x)·g(y) times a kernel below 1, so it is
    g that the panels resolve. Panels made for f leave F without relative accuracy where it is
    tiny, and there x**power is huge.
    """
    half = region.at_point(power) / 2
    exponent, direction = as_ball(half), -1 if tail else 1
    passed = total = arb(0)
    for piece in pieces[::direction]:
        density, lower, upper = piece.at_point(region)
        chart = Chart(Piece(density * x**half, lower, upper))
        rule, panels, scale = _sampled(chart, abs(float(exponent)), digits)
        for panel in panels[::direction]:
            first, growth = _powers(chart, panel.nodes, exponent)
            inner, outer = panel.values / growth, panel.weights * panel.values * growth
            within = rule.integrals_from_left(inner[::direction])[::direction]
            total += scale**2 * (outer @ within) * (panel.upper - panel.lower) / 2
            total += scale * first * passed * outer.sum()
            passed += scale / first * (panel.weights @ inner)
    return total


def _sampled(chart: Chart, steepness: float, digits: int) -> _Sampled:
    """Panels across each of which x**steepness changes but moderately."""
    ends, peak = survey(chart, 0.0, digits + 2)
    counts = np.ceil(steepness * np.diff(chart.log_position(np.array(ends))) / _MAX_LOG_GROWTH)
    stretches = zip(pairwise(ends), counts.clip(1, _MAX_PANELS).astype(int), strict=True)
    edges = np.unique(np.hstack([np.linspace(*pair, count + 1) for pair, count in stretches]))
    if digits > QUICK_DIGITS:
        rule = ball_rule(digits + 2)  # a wave leaves many panels, whose errors add up
        panels = refine(chart.integrands, edges, rule, _MAX_PANELS)
        return _Sampled(rule, panels, arb(1))
    rule = float_rule()._replace(tolerance=10.0**-digits)
    with np.errstate(under="ignore"):
        panels = refine(lambda ws: np.exp(chart.log_integrand(ws) - peak).real, edges, rule)
    return _Sampled(rule, panels, arb(peak).exp())


def _powers(chart: Chart, nodes: Array, exponent: arb) -> tuple[arb, Array]:
    """x**exponent at the first node, and at each node relative to that."""
    if nodes.dtype == object:
        powers = chart.positions(nodes) ** exponent
        return powers[0], powers / powers[0]
    logs = float(exponent) * chart.log_position(nodes)
    return arb(logs[0]).exp(), np.exp(logs - logs[0])
