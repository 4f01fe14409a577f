"""Exact values of closed forms, and numerical tests of identities between them."""

from contextlib import suppress

import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AccuracyError
from mellinsym.numerics import SelfEvaluating, precise_value, to_mpmath, working_precision
from mellinsym.symbolic import Region, attempt, elementary, number, substituted
from mellinsym.transforms.summands import tidied

_LIMIT_SECONDS = 2.0
_DIGITS = 30


def value_at(expr: sp.Expr, point: sp.Expr, region: Region | None = None) -> sp.Expr | None:
    """`expr` at z = `point`, exactly, also where that is a removable singularity.

    None if such a limit could not be found, or did not pass a numerical check.

    >>> value_at((4 ** (z - 1) - 1) / (z - 1), sp.S.One)
    2*log(2)
    """
    with suppress(ValueError):  # as SymPy reports the pole of a G-function
        value = elementary(substituted(expr, {z: point}))
        if not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo) and not _has_hidden_pole(value):
            return value
    if expr.has(SelfEvaluating, sp.meijerg):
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
