"""Special functions at the fewest arguments that their recurrences allow."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import permutations

import sympy as sp

from mellinsym.symbolic import Region, elementary, expanded, opened, raised, safely

MAX_STEPS = 30
"""Of a recurrence: more would write out long polynomials."""
_MAX_RAISE = 4  # steps up from a possible pole; the weights of the norms shift by fewer
_MAX_BESSEL_ORDER = 16  # its recurrence doubles the work with each step
_MAX_DENOMINATOR = 12  # beyond it, stepping an argument down to (0, 1] gives long fractions

_Plain = Callable[[sp.Expr], sp.Expr]
_Split = Callable[[sp.Expr], tuple[sp.Expr, int]]
_Beta = sp.Function("B")
"""The integral of s**(p - 1)·(1 - s)**(q - 1) over (0, u), as B(p, q, u)."""


def with_recurrences(expr: sp.Expr, region: Region, plain: _Plain) -> sp.Expr:
    """`plain` writes an argument in its one form."""
    expr = elementary(expr).replace(sp.erfc, lambda u: 1 - sp.erf(u))
    expr = expr.replace(sp.beta, lambda p, q: sp.gamma(p) * sp.gamma(q) / sp.gamma(p + q))
    for function in (sp.erf, sp.atan, sp.asin, sp.asinh, sp.atanh):
        expr = expr.xreplace({f: function(plain(f.args[0])) for f in expr.atoms(function)})
    expr = expr.replace(sp.besselk, lambda order, u: _bessel(order, plain(u)))
    expr = expr.replace(sp.hyper, partial(_as_betas, region, plain))
    split = _lowest_among((s for node in expr.atoms(_Beta) for s in node.args[:2]), region)
    expr = expr.replace(_Beta, partial(_beta, split, plain))
    if expr.has(sp.lowergamma):
        upper = (node for node in expr.atoms(sp.uppergamma) if region.is_positive(node.args[0]))
        expr = expr.xreplace({f: sp.gamma(f.args[0]) - sp.lowergamma(*f.args) for f in upper})
    for function in (sp.lowergamma, sp.uppergamma):
        split = _lowest_among((node.args[0] for node in expr.atoms(function)), region)
        expr = expr.replace(function, partial(_incomplete, function, split, plain))
    split = _lowest_among((node.args[0] for node in expr.atoms(sp.gamma)), region)
    return expr.replace(sp.gamma, partial(_gamma, split))


def is_rational(expr: sp.Expr) -> bool:
    """Whether it is a rational function of π and the parameters, with rational coefficients."""
    if expr.is_Add or expr.is_Mul:
        return all(map(is_rational, expr.args))
    if expr.is_Pow:
        return bool(expr.exp.is_Integer) and is_rational(expr.base)
    return bool(expr.is_Rational or expr.is_Symbol or expr == sp.pi)


def canonical(expr: sp.Expr) -> sp.Expr:
    """One way to write an exponent: multiplied out, or factored where sums stand below the line."""
    if (expr := opened(expr)).is_Atom:
        return expr
    below = any(power.base.is_Add and power.exp.is_negative for power in expr.atoms(sp.Pow))
    if below and is_rational(expr) and sp.denom(expr := sp.factor(expr)).has(sp.Add):
        return expr
    return expanded(expr)


def _lowest_among(arguments: Iterable[sp.Expr], region: Region) -> _Split:
    """Writes an argument as start + steps, with the lowest start present that meets no pole."""
    present = list(map(canonical, arguments))

    def split(argument: sp.Expr) -> tuple[sp.Expr, int]:
        whole = canonical(argument)
        gaps = (whole - other for other in (whole, *present))
        steps = max(gap for gap in gaps if gap.is_Integer and gap <= MAX_STEPS)
        if whole.is_Rational and whole.q <= _MAX_DENOMINATOR and abs(whole) <= MAX_STEPS:
            steps = sp.ceiling(whole) - 1
        elif whole.free_symbols:
            raised = (j for j in range(_MAX_RAISE) if region.is_positive(whole - steps + j))
            steps -= next(raised, 0)
        return whole - steps, int(steps)

    return split


def _gamma(split: _Split, argument: sp.Expr) -> sp.Expr:
    start, steps = split(argument)
    return safely(sp.gamma, start) * sp.rf(start, steps)


def _incomplete(
    function: type, split: _Split, plain: _Plain, order: sp.Expr, u: sp.Expr
) -> sp.Expr:
    """By γ(s + 1, u) = s·γ(s, u) - u**s·exp(-u), and the same with a plus for Γ(s, u)."""
    (start, steps), u = split(order), plain(u)
    value, sign = safely(lambda s: function(s, u), start), -1 if function is sp.lowergamma else 1
    for s in (start + j for j in range(steps)):
        value = s * value + sign * raised(u, s) * sp.exp(-u)
    return value if steps >= 0 else function(order, u)


def _series(above: Iterable[sp.Expr], below: Iterable[sp.Expr], u: sp.Expr) -> sp.Expr:
    return sp.hyper(*(safely(sp.Tuple, *map(opened, row)) for row in (above, below)), u)


def _as_betas(
    region: Region, plain: _Plain, above: sp.Tuple, below: sp.Tuple, u: sp.Expr
) -> sp.Expr:
    """₂F₁(a, b; a + m; u) as m incomplete beta functions, by Euler's integral.

    Pfaff's transformation brings u into (0, 1), and Euler's turns ₂F₁(m, b; c; u) into this kind.
    """
    unchanged = _series(above, below, u := plain(u))
    if (len(above), len(below)) != (2, 1) or not region.is_positive(1 - u):
        return unchanged
    (c,), pairs = map(opened, below), list(permutations(map(opened, above)))
    forms = [(a, b, sp.S.Zero) for a, b in pairs] + [(c - a, c - b, c - a - b) for a, b in pairs]
    for a, b, power in forms:
        m, sign = c - a, region.known_sign(u)
        q, v, power = (1 - b, u, power) if sign == 1 else (1 - c + b, u / (u - 1), power - a)
        if sign and m in range(1, MAX_STEPS) and region.is_positive(a) and region.is_positive(q):
            v = plain(v)
            terms = (sp.binomial(m - 1, j) * (-v) ** -j * _Beta(a + j, q, v) for j in range(m))
            scale = raised(1 - u, power) * raised(v, -a) * sp.rf(a, m) / sp.gamma(m)
            return scale * sp.Add(*terms)
    return unchanged


def _beta(split: _Split, plain: _Plain, first: sp.Expr, second: sp.Expr, u: sp.Expr) -> sp.Expr:
    """By parts, from the lowest arguments; and of B(p, q, u) and B(q, p, 1 - u) only one."""
    (p, p_steps), (q, q_steps), rest = split(first), split(second), plain(1 - u)
    whole = safely(sp.gamma, p) * safely(sp.gamma, q) / safely(sp.gamma, p + q)
    own, mirrored = (
        raised(v, a) / a * _series([a, 1 - b], [a + 1], v) for a, b, v in ((p, q, u), (q, p, rest))
    )
    ranks = [sp.default_sort_key(key) for key in ((p, u), (q, rest))]
    value = whole / 2 if own == mirrored else own if ranks[0] <= ranks[1] else whole - mirrored
    for sign in (-1,) * p_steps + (1,) * q_steps:
        ends = raised(u, p) * raised(rest, q)
        value = ((p if sign < 0 else q) * value + sign * ends) / (p + q)
        p, q = (p + 1, q) if sign < 0 else (p, q + 1)
    return elementary(value)


def _bessel(order: sp.Expr, argument: sp.Expr) -> sp.Expr:
    order = -order if order.could_extract_minus_sign() else order
    if order == sp.S.Half:
        return sp.sqrt(sp.pi / (2 * argument)) * sp.exp(-argument)
    if not order.is_Rational or not 1 < order < _MAX_BESSEL_ORDER:
        return sp.besselk(order, argument)
    lower, lowest = (_bessel(order - step, argument) for step in (1, 2))
    return lowest + 2 * (order - 1) / argument * lower
