"""Functions with z in a parameter, whose inverses come from those of ratios of gammas."""

from collections import Counter, defaultdict
from dataclasses import replace

import sympy as sp
from sympy import Expr, S

from mellinsym.abc import x, z
from mellinsym.symbolic import Unsolved, elementary
from mellinsym.transforms.inverse.integrals.barnes import barnes_integral, hypergeometric, named
from mellinsym.transforms.inverse.integrals.contour import Line, Solved, root
from mellinsym.transforms.strip import PLANE, Strip
from mellinsym.transforms.summands import Summand, collected, linear, summands, whole_steps


def by_parameter(term: Summand, u: Expr, line: Line) -> Solved:
    """Γ(w)·ψ(w) is the derivative of Γ(w + ε) at ε = 0."""
    if not isinstance(term.other, sp.polygamma) or term.other.args[0] != 0:
        raise Unsolved
    w, nudge = sp.expand_mul(term.other.args[1]), sp.Dummy(positive=True)
    kin = [a for a in term.gammas if whole_steps(a, w) is not None]
    if not kin:
        raise Unsolved
    moved = term.shifted(kin[0], int(w - kin[0]))
    power, gammas = 1 if moved.gammas[w] > 0 else -1, moved.gammas.copy()
    gammas.update({w: -power, w + nudge: power})
    varied = replace(moved, gammas=Counter({a: n for a, n in gammas.items() if n}), other=S.One)
    solved = barnes_integral(varied, u, line, named)
    value = power * solved.value.diff(nudge).xreplace({nudge: 0})
    assumed = sp.Tuple(*line.region.conditions)
    if assumed.has(nudge) or value.has(sp.Derivative, sp.Subs, sp.meijerg, sp.nan, sp.zoo):
        raise Unsolved
    return Solved(value, (*solved.reasons, "differentiation with respect to a parameter"))


def by_series(term: Summand, u: Expr, line: Line) -> Solved:
    """A pFq whose parameters in z are the arguments of the term's gammas, summed term by term.

    Its n-th term steps those gammas up by n, which multiplies their inverse by a power of u.
    """
    series = term.other
    if not isinstance(series, sp.hyper) or series.argument.has(z):
        raise Unsolved
    upper, lower = ([sp.expand_mul(a) for a in row if a.has(z)] for row in (series.ap, series.bq))
    slopes = {(linear(argument) or (z,))[0] for argument in (*upper, *lower)}
    gammas = Counter(upper)
    gammas.subtract(lower)
    own = Summand(gammas=gammas).expr
    if len(slopes) != 1:
        raise Unsolved
    (rest,) = collected(summands(replace(term, base=S.One, other=S.One).expr / own))
    if sp.cancel(rest.expr).has(z) or not all(
        line.region.assume(argument.xreplace({z: line.c})) for argument in upper
    ):
        raise Unsolved
    solved = barnes_integral(replace(term, other=S.One), u, line, named, hypergeometric)
    ap, bq = ([a for a in row if not a.has(z)] for row in (series.ap, series.bq))
    if len(ap) > len(bq) and not line.region.assume(1 - series.argument):
        raise Unsolved
    factor = elementary(sp.hyper(ap, bq, series.argument * root(u, slopes.pop())))
    return Solved(solved.value * factor, (*solved.reasons, "the series of pFq, term by term"))


def by_euler(term: Summand, u: Expr, line: Line) -> Solved:
    """2F1(-s, b; c; w) is the mean of (1 - wT)**s, where T has the law Beta(b, c - b)."""
    series = term.other
    if not isinstance(series, sp.hyper) or term.gammas or term.rational != 1:
        raise Unsolved
    fixed = [parameter for parameter in series.ap if not parameter.has(z)]
    if (len(series.ap), len(fixed), len(series.bq)) != (2, 1, 1):
        raise Unsolved
    (b,), (c,), w = fixed, series.bq, series.argument
    if sp.Tuple(c, w).has(z) or not (s := linear(b - sum(series.ap))):
        raise Unsolved
    if not line.region.assume(b, c - b, 1 - w):
        raise Unsolved
    v, side = root(u, s[0]), line.region.sign(w)
    density = ((1 - v) / w) ** (b - 1) * ((v + w - 1) / w) ** (c - b - 1) * sp.gamma(c)
    density *= term.coefficient * v ** (s[1] + 1) / (sp.gamma(b) * sp.gamma(c - b) * abs(s[0] * w))
    lower, upper = (1 - w, S.One)[::side]
    value = (
        density * line.by_size(v / lower, S.Zero, S.One) * line.by_size(v / upper, S.One, S.Zero)
    )
    return Solved(value, ("Euler's integral for 2F1",))


def by_parseval(term: Summand, u: Expr, line: Line) -> Solved:
    """A G whose gammas depend on s + ρz for just two ρ is the transform of a product."""
    function = term.other
    if not isinstance(function, sp.meijerg) or term.gammas or term.rational != 1 or not u.has(x):
        raise Unsolved
    kernels: defaultdict[Expr, Counter[Expr]] = defaultdict(Counter)
    rows = ((function.bm, 1, 1), (function.an, -1, 1), (function.aother, 1, -1))
    for row, side, power in (*rows, (function.bother, -1, -1)):
        for slope, offset in (linear(parameter) or (z, z) for parameter in row):
            kernels[slope][z + offset if side > 0 else 1 - offset - z] += power
    w = function.argument
    if len(kernels) != 2 or sp.Tuple(w, *kernels).has(z) or not line.region.assume(w):
        raise Unsolved
    first, second = kernels
    y = root(u / w**first, gap := first - second)
    # The two lines must lie clear of their kernels' poles, and gap·c apart.
    strips = [_clear(kernel) for kernel in kernels.values()]
    common = strips[0].intersect(strips[1].mapped(S.One, gap * line.c))
    if not line.region.assume(common.upper - common.lower):
        raise Unsolved
    factors = [
        barnes_integral(Summand(gammas=kernels[rho]), v, replace(line, c=c), named)
        for rho, v, c in (
            (first, w * y, common.inside),
            (second, 1 / y, common.inside - gap * line.c),
        )
    ]
    value = term.coefficient * factors[0].value * factors[1].value / abs(gap)
    return Solved(value, ("Parseval's formula, for the G-function of a product",))


def _clear(gammas: Counter[Expr]) -> Strip:
    """The strip between the poles of gammas of slope ±1."""
    strip = PLANE
    for argument in +gammas:
        edge = argument.xreplace({z: S.Zero})
        strip = strip.intersect(
            Strip(-edge, sp.oo) if argument - edge == z else Strip(-sp.oo, edge)
        )
    return strip
