"""Exponentials, incomplete gammas and trigonometric functions."""

import sympy as sp
from sympy import Expr, S, gamma, pi, sqrt

from mellinsym.symbolic import hypergeometric, larger
from mellinsym.transforms.forward.rules.table import BasePair, Effort, Support, beta, rule
from mellinsym.transforms.forward.terms import Factor

WHOLE, UNIT = Support.WHOLE, Support.UNIT


@rule(WHOLE, ("exp", 1), source="Euler's gamma integral")
def exponential(s: Expr, e: Factor) -> BasePair:
    return BasePair(gamma(s) * (-e.scale) ** -s, S.Zero, positive=(-e.scale,))


@rule(UNIT, ("exp", 1), source="the lower incomplete gamma integral")
def truncated_exponential(s: Expr, e: Factor) -> BasePair:
    return BasePair(sp.lowergamma(s, -e.scale) * (-e.scale) ** -s, S.Zero, positive=(-e.scale,))


@rule(UNIT, ("exp", -1), source="the upper incomplete gamma integral")
def exponential_tail(s: Expr, e: Factor) -> BasePair:
    return BasePair(sp.uppergamma(-s, -e.scale) * (-e.scale) ** s, positive=(-e.scale,))


@rule(UNIT, ("exp", 1), source="the exponential series, term by term", effort=Effort.SERIES)
def truncated_growth(s: Expr, e: Factor) -> BasePair:
    return BasePair(hypergeometric([s], [s + 1], e.scale) / s, S.Zero)


@rule(WHOLE, ("exp", 1), ("exp", -1), source="the integral that defines Bessel K")
def inverse_gaussian(s: Expr, e: Factor, inverse: Factor) -> BasePair:
    a, b = -e.scale, -inverse.scale
    return BasePair(2 * (b / a) ** (s / 2) * sp.besselk(s, 2 * sqrt(a * b)), positive=(a, b))


@rule(WHOLE, ("exp", 2), ("exp", 1), source="the series of the linear exponential, term by term")
def shifted_gaussian(s: Expr, square: Factor, linear: Factor) -> BasePair:
    a, b = -square.scale, linear.scale
    even, odd = (
        gamma((s + j) / 2) * hypergeometric([(s + j) / 2], [j + S.Half], b**2 / (4 * a))
        for j in (0, 1)
    )
    return BasePair(a ** (-s / 2) * (even + b / sqrt(a) * odd) / 2, S.Zero, positive=(a,))


@rule(
    WHOLE, ("exp", 1), ("binomial", 1), source="the integral for Tricomi's U", effort=Effort.SERIES
)
def damped_binomial(s: Expr, e: Factor, b: Factor) -> BasePair | None:
    if b.exponent.is_integer and b.exponent.is_nonnegative:
        return None
    rate, decay = -e.scale / b.scale, -b.exponent
    if decay.is_positive or decay.is_integer is False:
        tricomi = sp.meijerg([1 - s], [], [0, decay - s], [], rate) / gamma(decay)
    else:  # this form holds at the poles of gamma(decay) too
        tricomi = gamma(s) * sp.exp(rate) * sp.meijerg([], [decay], [0, decay - s], [], rate)
    return BasePair(b.scale**-s * tricomi, S.Zero, positive=(-e.scale, b.scale))


@rule(WHOLE, ("uppergamma", 1), source="the gamma integral, by parts")
def incomplete_gamma(s: Expr, g: Factor) -> BasePair:
    return BasePair(
        g.scale**-s * gamma(s + g.order) / s, larger(S.Zero, -g.order), positive=(g.scale,)
    )


@rule(WHOLE, ("exp", 1), ("uppergamma", 1), source="the incomplete beta integral")
def damped_incomplete_gamma(s: Expr, e: Factor, g: Factor) -> BasePair:
    total, lower = g.scale - e.scale, larger(S.Zero, -g.order)
    if total == 0:
        expr = g.scale**-s * gamma(s + g.order) * beta(s, 1 - g.order - s)
        return BasePair(expr, lower, 1 - g.order, (g.scale,))
    series = hypergeometric([s, 1 - g.order], [s + 1], -e.scale / total)
    expr = gamma(s + g.order) * total**-s * series / s
    return BasePair(expr, lower, positive=(g.scale, total))


@rule(WHOLE, ("exp", 1), ("Ei", 1), source="the convolution of exp(-u) with 1/(u - 1)")
def damped_exponential_integral(s: Expr, e: Factor, g: Factor) -> BasePair | None:
    if e.scale != -g.scale:
        return None
    expr = -pi * g.scale**-s * gamma(s) * sp.cos(pi * s) / sp.sin(pi * s)
    return BasePair(expr, S.Zero, S.One, (g.scale,))


@rule(WHOLE, ("exp", 2), ("erfi", 1), source="the Mellin–Barnes integral for 1F1")
def dawson_integral(s: Expr, e: Factor, g: Factor) -> BasePair | None:
    if e.scale != -(g.scale**2):
        return None
    expr = g.scale**-s * gamma((1 + s) / 2) * gamma((1 - s) / 2) / (2 * gamma(1 - s / 2))
    return BasePair(expr, -S.One, S.One, (g.scale,))


@rule(WHOLE, ("sin", 1), source="the gamma integral along the imaginary axis")
def sine(s: Expr, w: Factor) -> BasePair:
    return BasePair(w.scale**-s * gamma(s) * sp.sin(pi * s / 2), -S.One, S.One, (w.scale,))


@rule(WHOLE, ("cos", 1), source="the gamma integral along the imaginary axis")
def cosine(s: Expr, w: Factor) -> BasePair:
    return BasePair(w.scale**-s * gamma(s) * sp.cos(pi * s / 2), S.Zero, S.One, (w.scale,))


@rule(WHOLE, ("exp", 1), ("sin", 1), source="the gamma integral with a complex rate")
@rule(WHOLE, ("exp", 1), ("cos", 1), source="the gamma integral with a complex rate")
def damped_wave(s: Expr, e: Factor, w: Factor) -> BasePair:
    wave, lower = (sp.sin, -S.One) if w.kind == "sin" else (sp.cos, S.Zero)
    size, angle = e.scale**2 + w.scale**2, sp.atan(-w.scale / e.scale)
    return BasePair(gamma(s) * size ** (-s / 2) * wave(s * angle), lower, positive=(-e.scale,))


@rule(UNIT, ("sin", 1), source="the sine series, term by term")
@rule(UNIT, ("cos", 1), source="the cosine series, term by term")
def truncated_wave(s: Expr, w: Factor) -> BasePair:
    j = S.One if w.kind == "sin" else S.Zero
    series = hypergeometric([(s + j) / 2], [j + S.Half, (s + j) / 2 + 1], -(w.scale**2) / 4)
    return BasePair(w.scale**j * series / (s + j), -j)


@rule(WHOLE, ("uppergamma", 1), ("uppergamma", 1), source="the incomplete beta integral, by parts")
def two_incomplete_gammas(s: Expr, first: Factor, second: Factor) -> BasePair:
    total = S.Zero
    for a, b in ((first, second), (second, first)):
        part = damped_incomplete_gamma(s + a.order, Factor("exp", -a.scale, S.One), b)
        total += a.scale**a.order * part.expr / s
    lower = larger(S.Zero, -first.order) + larger(S.Zero, -second.order)
    return BasePair(total, lower, positive=(first.scale, second.scale))
