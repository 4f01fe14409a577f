"""Exact values of closed forms, and numerical tests of identities between them."""

from typing import Any

import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AccuracyError
from mellinsym.precision import to_mpmath, working_precision
from mellinsym.transforms.anatomy import tidied
from mellinsym.transforms.compile import SelfEvaluating, precise_value
from mellinsym.transforms.deadline import attempt
from mellinsym.transforms.region import Region

_LIMIT_SECONDS = 2.0
_DIGITS = 30


def number(expr: sp.Expr, region: Region | None = None, digits: int = _DIGITS) -> Any:
    """`expr` as an mpmath number, with generic values for its parameters."""
    with working_precision(digits) as mp:
        if expr == sp.oo:
            return mp.inf
        return precise_value((region or Region()).at_point(expr), z, 1j, mp)


def value_at(expr: sp.Expr, point: sp.Expr, region: Region | None = None) -> sp.Expr | None:
    """`expr` at z = `point`, exactly, also where that is a removable singularity.

    None if such a limit could not be found, or did not pass a numerical check.

    >>> value_at((4 ** (z - 1) - 1) / (z - 1), sp.S.One)
    2*log(2)
    """
    value = elementary(expr.xreplace({z: point}))
    if not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo) and not _has_hidden_pole(value):
        return value
    if expr.has(SelfEvaluating):
        return None
    limit = attempt(_LIMIT_SECONDS, lambda: _limit(tidied(expr), point))
    if limit is None or limit.has(sp.Limit, sp.Subs, sp.Derivative, sp.nan, sp.zoo, sp.oo):
        return None
    region = region or Region()
    with working_precision(_DIGITS) as mp:
        try:
            at = to_mpmath(region.at_point(point), mp)
            expected = precise_value(region.at_point(expr, z), z, at, mp)
            return limit if mp.almosteq(number(limit, region), expected, 1e-25, 1e-60) else None
        except AccuracyError:
            return None


def _has_hidden_pole(value: sp.Expr) -> bool:
    """Poles that SymPy does not turn into zoo."""
    parameters = [b for node in value.atoms(sp.hyper) for b in node.bq]
    parameters += [node.args[0] for node in value.atoms(sp.lowergamma)]
    return any(b.is_integer and b.is_nonpositive for b in parameters)


def _limit(expr: sp.Expr, point: sp.Expr) -> sp.Expr | None:
    step = sp.Dummy(positive=True)
    try:
        series = sp.series(expr.xreplace({z: point + step}), step, 0, 1).removeO()
        return sp.expand(series).as_independent(step, as_Add=True)[0]
    except Exception:  # series fails in many ways; the caller falls back on numbers
        return None


def elementary(expr: sp.Expr) -> sp.Expr:
    """Replace the hypergeometric functions that are finite sums in disguise."""
    if not expr.has(sp.hyper):
        return expr
    return expr.replace(lambda node: isinstance(node, sp.hyper), _finite_sum)


def _terminating(upper: list[sp.Expr], lower: list[sp.Expr], u: sp.Expr) -> sp.Expr | None:
    lengths = [-a for a in upper if a.is_Integer and -30 <= a <= 0]
    if not lengths:
        return None
    return sp.Add(
        *(
            sp.Mul(*(sp.rf(a, j) for a in upper))
            / sp.Mul(*(sp.rf(b, j) for b in (*lower, 1)))
            * u**j
            for j in range(min(lengths) + 1)
        )
    )


def _finite_sum(node: sp.hyper) -> sp.Expr:
    upper, lower, u = (
        [sp.expand(a) for a in node.ap],
        [sp.expand(b) for b in node.bq],
        node.argument,
    )
    if (direct := _terminating(upper, lower, u)) is not None:
        return direct
    if (len(upper), len(lower)) == (0, 0):
        return sp.exp(u)
    if (len(upper), len(lower)) == (1, 0):
        return (1 - u) ** -upper[0]
    if (len(upper), len(lower)) == (1, 1):
        kummer = _terminating([lower[0] - upper[0]], lower, -u)
        return node if kummer is None else sp.exp(u) * kummer
    if (len(upper), len(lower)) != (2, 1):
        return node
    (a, b), (c,) = upper, lower
    if (euler := _terminating([c - a, c - b], lower, u)) is not None:
        return (1 - u) ** (c - a - b) * euler
    for whole, other in ((a, b), (b, a)):
        if whole.is_Integer and 0 < whole <= 30 and c == whole + 1:
            # whole·u^-whole·∫ v^(whole-1) (1-v)^-other dv over (0, u), in powers of 1 - v.
            terms = (
                sp.binomial(whole - 1, j) * (-1) ** j * _power_integral(1 - u, j + 1 - other)
                for j in range(whole)
            )
            return whole * u**-whole * sp.Add(*terms)
    return node


def _power_integral(start: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """∫ v^(exponent-1) dv from `start` to 1."""
    return -sp.log(start) if exponent == 0 else (1 - start**exponent) / exponent
