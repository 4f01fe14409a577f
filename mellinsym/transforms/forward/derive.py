"""From a function as typed to its transform: by the rules, by SymPy, or by quadrature."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef

from mellinsym import abc
from mellinsym.abc import z
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import progress
from mellinsym.symbolic import (
    Pieces,
    Region,
    Scope,
    cached,
    cut_at_singularities,
    exact,
    in_one_case,
    joined,
    oscillates,
    require_free_names,
    split,
    timeouts,
)
from mellinsym.transforms.forward.by_sympy import transform_by_sympy
from mellinsym.transforms.forward.convergence import (
    edge_of_sum,
    require_integrable_ends,
    require_quadrature,
    require_real,
    require_strip,
)
from mellinsym.transforms.forward.matching import transform_by_rules
from mellinsym.transforms.forward.record import Finding, Record
from mellinsym.transforms.forward.rules import Effort
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral
from mellinsym.transforms.strip import PLANE, Strip, absolute_strip
from mellinsym.transforms.summands import tidied

_MAX_REVISIONS = 2  # assumptions that are turned round before a function is refused
_NOT_FUNCTIONS = (sp.DiracDelta, AppliedUndef, sp.Derivative, sp.hankel1, sp.hankel2)


def in_x(function: Any, variable: sp.Symbol | None = None) -> sp.Expr:
    """A user's function as an exact expression in ``abc.x``."""
    if isinstance(function, sp.Lambda):
        function, variable = function.expr, function.variables[0]
    expr = exact(function, "The function")
    if variable is None:
        named_x = [symbol for symbol in expr.free_symbols if symbol.name == "x"]
        candidates = named_x or list(expr.free_symbols) or [abc.x]
        if len({symbol.name for symbol in candidates}) > 1:
            raise ValueError(f"{expr} has several symbols: name its variable with x=.")
        variable = candidates[0]
    if not isinstance(variable, sp.Symbol):
        raise ValueError(f"x= takes the SymPy symbol that is the variable, not {variable!r}.")
    # Symbol("x") and Symbol("x", positive=True) differ, but nobody means them to.
    same = {symbol for symbol in expr.free_symbols if symbol.name == variable.name}
    if expr.free_symbols and not same:
        raise ValueError(f"{expr} does not depend on {variable}.")
    require_free_names(expr.free_symbols - same, "xz")
    expr = expr.xreplace(dict.fromkeys(same - {abc.x}, abc.x))
    if expr.has(sp.Derivative):
        expr = expr.doit()
    implicit = any(abc.x in node.free_symbols for node in expr.atoms(sp.Integral))
    if implicit or expr.has(sp.I, sp.zoo) or expr.atoms(*_NOT_FUNCTIONS):
        raise ValueError(f"{expr} is not an explicit real function on (0, oo).")
    return expr


class Derivation(NamedTuple):
    """A transform with its strip, the pieces of its function, and how it was found."""

    expr: sp.Expr
    strip: Strip
    pieces: Pieces
    methods: tuple[str, ...]
    conditions: tuple[sp.Basic, ...]
    timeouts: tuple[str, ...]
    record: Record


@cached
@progress("deriving the transform")
def find_transform(typed: Pieces, conditions: tuple[sp.Basic, ...]) -> Derivation:
    """The transform of a function given on intervals, where its parameters meet `conditions`."""
    scope = Scope(typed, given=conditions)
    with timeouts() as expired:
        try:
            found = _in_some_case(scope.inside[0], scope.region, _MAX_REVISIONS)
        except (AssumptionError, AccuracyError) as error:
            notes = (f"Before that, {sentence}." for sentence in expired)
            raise type(error)(scope.worded(" ".join([str(error), *notes]))) from None
    late = tuple(map(scope.worded, expired))
    used = (match.rule for _, part in found.matches for match in part)
    rules = dict.fromkeys(f"rule '{rule.name}': {rule.source}" for rule in used)
    methods = (*(rules or [found.method]), *(f"time-out: {sentence}" for sentence in late))
    expr, strip, pieces = scope.outside(found[:3])
    return Derivation(expr, strip, pieces, methods, scope.conditions, late, Record(scope, found))


def _in_some_case(typed: Pieces, region: Region, revisions: int) -> Finding:
    """A refusal may be owed to an assumption made on the way, so the opposite is tried too."""
    trial = region.copy()
    try:
        found = _in_first_case(typed, trial)
    except AssumptionError:
        for other in region.alternatives(trial) if revisions else ():
            with suppress(AssumptionError, AccuracyError):
                found = _in_some_case(typed, other, revisions - 1)
                region.narrow_to(other)
                return found
        raise
    region.narrow_to(trial)
    return found


def _in_first_case(typed: Pieces, region: Region) -> Finding:
    typed = tuple(in_one_case(piece, region) for piece in typed)
    if not (pieces := split(typed, region)):
        return Finding(sp.S.Zero, PLANE, (), method="the function is zero")
    for piece in pieces:
        require_real(piece, region)
    # A modulus under a logarithm has rules of its own, which splitting it would hide.
    whole = typed if _has_only_log_moduli(typed) else ()
    tries = [(whole, Effort.PLAIN), (pieces, Effort.SERIES), (pieces, Effort.GENERAL)]
    results = (region.attempt(partial(_by_rules, *tried)) for tried in tries if tried[0])
    found = next(filter(None, results), None) or _without_rules(pieces, region)
    require_strip(pieces, found.strip, region)
    return found._replace(pieces=pieces)


def _has_only_log_moduli(typed: Pieces) -> bool:
    if len(typed) > 1 or typed[0][1:] != (0, sp.oo):
        return False
    expr = typed[0].expr
    logs = [node for node in expr.atoms(sp.log) if any(a.has(abc.x) for a in node.atoms(sp.Abs))]
    switches = (sp.Piecewise, sp.Heaviside, sp.sign, sp.Min, sp.Max)
    return bool(logs) and not expr.has(*switches)


def _by_rules(pieces: Pieces, effort: Effort, region: Region) -> Finding | None:
    """The transform by the rule table, whose strip may be empty."""
    found = []
    for piece in pieces:
        if (matches := transform_by_rules(piece, region, effort)) is None:
            return None
        found.append(matches)
    matches = [match for part in found for match in part]
    if any(match.singular for match in matches):
        parts = cut_at_singularities(split(pieces, region), region, poles=True)
        require_integrable_ends(parts, region)
    lower = edge_of_sum([match.strip for match in found[0]], pieces[0], region, 0)
    upper = edge_of_sum([match.strip for match in found[-1]], pieces[-1], region, 1)
    expr = tidied(sp.Add(*(match.expr for match in matches)))
    for node in sorted(expr.atoms(sp.Pow), key=sp.default_sort_key):
        if node.exp.is_negative and not node.has(z) and not node.base.has(sp.gamma):
            region.assume_nonzero(node.base)  # the formula has no value there
    matched = tuple(zip(pieces, map(tuple, found), strict=True))
    return Finding(expr, Strip(lower, upper), pieces, matched)


def _without_rules(pieces: Pieces, region: Region) -> Finding:
    parts = cut_at_singularities(pieces, region, poles=True)
    require_integrable_ends(parts, region)
    try:
        absolute, unknown = absolute_strip(pieces, region), None
    except AccuracyError as error:
        absolute, unknown = None, error
    waves = any(oscillates(piece.expr) for piece in pieces)
    if absolute and not waves:
        require_strip(pieces, absolute, region)
    if answer := transform_by_sympy(pieces, absolute, region):
        return Finding(*answer, pieces, method="SymPy's integrator, checked against quadrature")
    if absolute is None:
        raise unknown or AssertionError
    grows = sp.oo in (absolute.lower, -absolute.upper)
    if waves and not grows and not region.assume(absolute.upper - absolute.lower):
        raise AccuracyError(
            f"No closed form was found for the transform of {joined(pieces)}, and quadrature "
            "needs a strip of absolute convergence, which it does not have."
        )
    require_strip(pieces, absolute, region)
    require_quadrature(parts, absolute, region)
    expr = MellinIntegral.of(parts, z)
    return Finding(expr, absolute, pieces, method="quadrature: no closed form was found")
