"""Whether a transform has zeros on a line, and where: from the formula, or from the function."""

from dataclasses import replace
from functools import partial

import numpy as np
import sympy as sp

from mellinsym.abc import x, z
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import Array, compile_log
from mellinsym.symbolic import (
    Piece,
    Region,
    Scope,
    UndecidedError,
    assume_nonnegative,
    attempt,
    cached,
    monomial,
    number_sign,
    parameters_of,
)
from mellinsym.transforms.line.decay.branches import Branch, over_branches
from mellinsym.transforms.line.decay.envelope import Source
from mellinsym.transforms.line.zeros.by_parts import is_free_of_zeros
from mellinsym.transforms.line.zeros.enclosure import enclosed_verdict
from mellinsym.transforms.line.zeros.exact import Zeros, exact_zeros, zeros_of_factor
from mellinsym.transforms.line.zeros.search import searched_zeros
from mellinsym.transforms.summands import collected, summands
from mellinsym.transforms.values import value_at

_MAX_LISTED = 2_000_000
_DECIMALS = 14  # two families may share a zero, and differ there by their rounding
_SECONDS = 5.0
_BESIDE, _DIP = 1e-3j, 10  # a fall of log |M| by this much over this step suggests a real zero


def zeros_on_line(source: Source, c: sp.Expr, up_to: float) -> Array:
    """The t in [0, up_to] at which the transform vanishes on z = c + 2πit, in increasing order."""
    found = [np.empty(0)]
    for factor, power, line in source.factors_on(c):
        stretch = float(abs(power))
        found.append(zeros_on_line(factor, line, up_to * stretch) / stretch)
    if not source.factors and (families := _families(source.expr, c)) is None:
        return searched_zeros(source.expr, float(c), up_to)
    for first, period in () if source.factors else families or ():
        if period and up_to / period > _MAX_LISTED:
            raise AccuracyError(f"There are too many zeros below t = {up_to:g} to list.")
        found.append(np.arange(first, up_to + period, period) if period else np.array([first]))
    zeros = np.unique(np.concatenate(found).round(_DECIMALS))
    return zeros[zeros <= up_to]


@cached
def _families(expr: sp.Expr, c: sp.Expr) -> list[tuple[float, float]] | None:
    """Each family of zeros as (first, period); None if they can only be searched for."""
    try:
        known = exact_zeros(collected(summands(expr)), c, Branch())
    except AssumptionError:
        return None
    if known is None or Zeros() in known:
        return None
    families = [(float(sp.S(first)), float(period)) for first, period in known]
    return families + [(0.0, 0.0)] * _is_zero_at(expr, c)


def _is_zero_at(expr: sp.Expr, c: sp.Expr) -> bool:
    at, beside = compile_log(expr, z)(float(c) + np.array([0, _BESIDE])).real
    if at > beside - _DIP:
        return False
    # Rounding, of c itself too, can both hide a zero and make one.
    sign = None if (value := value_at(expr, c)) is None else number_sign(value)
    if sign is None and at > -np.inf:
        raise UndecidedError(f"Whether the transform vanishes at z = {c} is undecided.")
    return not sign


@cached
def has_zeros(source: Source, c: sp.Expr, conditions: tuple[sp.Basic, ...]) -> bool | None:
    """True or False if that is proved for all values of the parameters, and otherwise None."""
    scope = Scope(source, c, given=conditions)

    def on_branch(on: Branch) -> tuple[sp.Expr]:
        inner, line = on.put(scope.inside)
        verdict = _verdict(inner, line, on)
        return (sp.nan if verdict is None else sp.S(int(verdict)),)

    try:
        found = attempt(
            _SECONDS, lambda: over_branches(on_branch, scope.region), "ruling out zeros"
        )
    except (AssumptionError, AccuracyError):
        return None
    return bool(found[0]) if found in ((0,), (1,)) else None


def _verdict(source: Source, c: sp.Expr, on: Branch) -> bool | None:
    if source.factors:
        answers = [_verdict(part, line, on) for part, _, line in source.factors_on(c)]
        return any(answers) or (None if None in answers else False)
    if source.expr == 0:
        return True
    if source.expr.has(sp.nan, sp.zoo):
        return None
    if (off_axis := _from_formula(source.expr, c, on)) is None and source.pieces:
        off_axis = _from_function(source.pieces, c, on.region)
    if not parameters_of(source, c):
        if off_axis is None and source.pieces and is_free_of_zeros(source.pieces, c):
            return False
        return _is_zero_at(source.expr, c) or off_axis
    if off_axis is False and not _is_positive(source, on.region):
        return False if on.region.known_sign(source.expr.xreplace({z: c})) else None
    return off_axis


def _from_formula(expr: sp.Expr, c: sp.Expr, on: Branch) -> bool | None:
    terms = collected(summands(expr))
    if (known := exact_zeros(terms, c, on)) is not None:
        return bool(known)
    shared = set.intersection(*(set(sp.Mul.make_args(term.other)) for term in terms))
    found = [zeros_of_factor(factor, c, on) for factor in shared]
    if any(found):
        return True
    if len(terms) == 1 or parameters_of(expr, c):
        return None
    rest = enclosed_verdict(
        [replace(term, other=term.other / sp.Mul(*shared)) for term in terms], c
    )
    return rest or (None if None in found else rest)


def _from_function(pieces: tuple[Piece, ...], c: sp.Expr, region: Region) -> bool | None:
    """False where a theorem about a positive function rules out zeros off the real axis."""
    if len(pieces) != 1 or not _holds(pieces[0], region):
        return None
    expr, lower, upper = piece = pieces[0]
    slope = sp.factor_terms(c + sp.Add(*(x * f.diff(x) / f for f in sp.Mul.make_args(expr))))
    if (lower, upper) == (0, sp.oo):
        # exp(b·u - a·u²) in u = x**p gives a parabolic cylinder function, with real zeros only.
        parts = [monomial(part) for part in sp.Add.make_args(sp.expand_mul(slope))]
        powers = list({part[1] if part else sp.nan for part in parts} - {0})
        return False if len(powers) == 2 and powers[0] / powers[1] in (2, sp.S.Half) else None
    # If x**c·f falls away from an end in log x, then its sine transform about that end is positive.
    sides = [-1] * (lower != 0) + [1] * (upper != sp.oo)
    falls = (_holds(piece._replace(expr=side * slope), region) for side in sides)
    return False if slope.has(x) and any(falls) else None


def _holds(piece: Piece, region: Region) -> bool:
    """Whether the piece is provably not negative, with no further assumption."""
    trial = region.copy()
    try:
        return assume_nonnegative((piece,), trial) and trial.conditions == region.conditions
    except (AssumptionError, AccuracyError):
        return False


def _is_positive(source: Source, region: Region) -> bool:
    """Whether the function is not negative, so that the transform is positive on the real axis."""
    if parts := source.factors or source.components:
        signs = all(region.is_nonnegative(weight) for _, weight in source.components)
        return signs and all(_is_positive(part, region) for part, _ in parts)
    return bool(source.pieces) and all(map(partial(_holds, region=region), source.pieces or ()))
