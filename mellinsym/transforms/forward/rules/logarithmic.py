"""Functions of log u: the log-normal and log-gamma families."""

import sympy as sp
from sympy import Expr, S, erfc, pi, sqrt

from mellinsym.transforms.forward.rules.table import BasePair, Effort, Support, rule
from mellinsym.transforms.forward.terms import Factor

WHOLE, UNIT = Support.WHOLE, Support.UNIT
_GAUSS = "the Gaussian integral in log u"


def _tilted_mean(s: Expr, g: Factor) -> Expr:
    """The mean of log u under the normal law u^s·g."""
    return s / (2 * g.scale**2) - g.order / g.scale


@rule(WHOLE, ("gauss", 0), source=_GAUSS)
def log_normal(s: Expr, g: Factor) -> BasePair:
    exponent = s**2 / (4 * g.scale**2) - s * g.order / g.scale
    return BasePair(sqrt(pi) / abs(g.scale) * sp.exp(exponent))


@rule(WHOLE, ("gauss", 0), ("log_sin", 0), source="the characteristic function of a normal law")
def wavy_log_normal(s: Expr, g: Factor, w: Factor) -> BasePair:
    wave = sp.sin(sp.expand(w.order + w.scale * _tilted_mean(s, g)))
    return BasePair(log_normal(s, g).expr * sp.exp(-((w.scale / (2 * g.scale)) ** 2)) * wave)


@rule(UNIT, ("gauss", 0), source=_GAUSS)
def truncated_log_normal(s: Expr, g: Factor) -> BasePair:
    return BasePair(log_normal(s, g).expr * erfc(sp.expand(abs(g.scale) * _tilted_mean(s, g))) / 2)


@rule(WHOLE, ("gauss", 0), ("log_erfc", 0), source="the law of a difference of two normals")
def skew_log_normal(s: Expr, g: Factor, e: Factor) -> BasePair:
    argument = (e.order + e.scale * _tilted_mean(s, g)) / sqrt(1 + (e.scale / g.scale) ** 2)
    return BasePair(log_normal(s, g).expr * erfc(sp.expand(argument)))


@rule(WHOLE, ("log_erfc", 0), source=f"{_GAUSS}, by parts")
def log_normal_tail(s: Expr, e: Factor) -> BasePair:
    expr = 2 * e.scale / (sqrt(pi) * s) * log_normal(s, e).expr
    if e.scale.is_negative:
        return BasePair(expr, upper=S.Zero)
    return BasePair(expr, S.Zero, positive=(e.scale,))


@rule(UNIT, ("log", 0), source="Euler's gamma integral in -log u")
def log_gamma(s: Expr, g: Factor) -> BasePair | None:
    if sp.expand(g.order) != 0:
        return None
    if g.exponent == -1:
        return BasePair((sp.log(s) + S.EulerGamma) / g.scale, S.Zero, pole=-1 / g.scale)
    shape = g.exponent + 1
    expr = (-g.scale) ** g.exponent * sp.gamma(shape) * s**-shape
    return BasePair(expr, S.Zero, positive=(-g.scale, shape))


@rule(UNIT, ("log", 0), source="the incomplete gamma integral in -log u", effort=Effort.SERIES)
def truncated_log_gamma(s: Expr, g: Factor) -> BasePair:
    shape, start = g.exponent + 1, -g.order / g.scale
    tail = sp.exp(s * start) * sp.uppergamma(shape, s * start) * s**-shape
    return BasePair((-g.scale) ** g.exponent * tail, S.Zero, positive=(-g.scale, g.order))


@rule(UNIT, ("log_sin", 0), source="the Laplace transform of a wave in -log u")
def wave_in_the_logarithm(s: Expr, w: Factor) -> BasePair:
    expr = (s * sp.sin(w.order) - w.scale * sp.cos(w.order)) / (s**2 + w.scale**2)
    return BasePair(expr, S.Zero)
