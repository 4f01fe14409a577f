"""The zeros and the sign of a function on an interval, exactly or not at all."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import sympy as sp

from mellinsym.abc import x
from mellinsym.symbolic.exact_numbers import opened
from mellinsym.symbolic.local.expansion import Unexpandable, limit_at_zero, sign_near_zero
from mellinsym.symbolic.pieces import (
    Piece,
    Pieces,
    coefficients,
    factored,
    is_exponential,
    monomial,
    monomials,
)
from mellinsym.symbolic.regions.feasibility import UndecidedError
from mellinsym.symbolic.regions.parameters import Region
from mellinsym.symbolic.time_limit import attempt

_SOLVER_SECONDS = 1.0
_MAX_DEGREE = 100  # of a polynomial whose roots are counted
_MAX_ROOT_SIZE = 25  # operations: nothing can be done with the radicals of a general cubic
_MAX_SLOPES = 2  # derivatives by which a function is shown to keep its sign
_KEEPING_POSITIVE = (sp.erf, sp.erfi, sp.besselk, sp.uppergamma, sp.expint, sp.atan, sp.asinh)

Form = tuple[sp.Expr, sp.Expr, sp.Expr]
"""(A, B, h) for A + B·h(x)."""


def on_interval(piece: Piece, region: Region) -> Region:
    """`region` with x as one more parameter, which lies inside the piece."""
    inner = region.copy()
    inner.assume(x - piece.lower, *([piece.upper - x] if piece.upper != sp.oo else []))
    return inner


def roots_inside(exprs: Iterable[sp.Expr], piece: Piece, region: Region) -> list[sp.Expr] | None:
    """The zeros and poles of `exprs` within the piece, in order; None unless all are known.

    A root that the parameters can put inside is assumed to lie there.
    """
    roots: list[sp.Expr] = []
    for expr in exprs:
        if (candidates := _candidates(expr, piece, region, _MAX_SLOPES)) is None:
            return None
        for root in candidates:
            if root not in roots and region.assume(root - piece.lower, piece.upper - root):
                sides = [region.sign(root - other) for other in roots]
                if 0 not in sides:
                    roots.insert(sides.count(1), root)
    return roots


def _candidates(expr: sp.Expr, piece: Piece, region: Region, slopes: int) -> list[sp.Expr] | None:
    """Positive numbers that include every zero and pole within the piece."""
    solved = partial(_candidates, piece=piece, region=region, slopes=slopes)
    if not expr.has(x) or expr.is_positive or expr.is_negative or expr.has(sp.oo, -sp.oo):
        return []
    if (scales := monomials(expr)) is not None and len(scales) <= 2:
        return _root_of_binomial(scales, region)
    if scales and _has_no_root(expr, piece):
        return []
    terms = sp.Add.make_args(expr)
    if len(terms) == 2 and all(term.has(x) and is_exponential(term) for term in terms):
        expr = 1 + sp.powsimp(terms[1] / terms[0])
    fixed, varying = expr.as_independent(x, as_Add=True)
    scale, inner = varying.as_independent(x, as_Add=False)
    if isinstance(inner, sp.log):
        return solved(inner.args[0] - sp.exp(-fixed / scale))
    if isinstance(inner, sp.exp):
        ratio = factored(-fixed / scale)
        return solved(inner.exp - sp.log(ratio)) if region.assume(ratio) else []
    if fixed == 0 and inner.is_Pow:
        return solved(inner.base)
    if (product := factored(expr).as_independent(x, as_Add=False)[1]).is_Mul or product.is_Pow:
        parts = [solved(factor.as_base_exp()[0]) for factor in sp.Mul.make_args(product)]
        return None if None in parts else [root for part in parts for root in part or ()]
    if on_interval(piece, region).known_sign(expr):
        return []
    if (
        slopes
        and (roots := _between_extremes(piece._replace(expr=expr), region, slopes)) is not None
    ):
        return roots
    return _by_solver(expr, piece) if expr.free_symbols == {x} else None


def _has_no_root(expr: sp.Expr, piece: Piece) -> bool:
    """For a polynomial with rational coefficients, by Sturm's theorem."""
    ends = [opened(end) for end in piece[1:] if end != sp.oo]
    polynomial = opened(expr).as_poly(x) if expr.free_symbols == {x} else None
    if (
        not polynomial
        or polynomial.domain not in (sp.ZZ, sp.QQ)
        or polynomial.degree() > _MAX_DEGREE
    ):
        return False
    if not all(end.is_Rational for end in ends):
        return False
    return polynomial.count_roots(*ends) == sum(polynomial.eval(end) == 0 for end in ends)


def _root_of_binomial(scales: dict[sp.Expr, sp.Expr], region: Region) -> list[sp.Expr]:
    if len(scales) < 2:
        return []
    (p, a), (q, b) = sorted(scales.items(), key=lambda term: term[0] != 0)
    if a == -b:
        return [sp.S.One]
    has_root = region.assume(-a / b) and region.assume_nonzero(q - p)
    return [(-a / b) ** (1 / (q - p))] if has_root else []


def sign_between_roots(piece: Piece, region: Region, expr: sp.Expr) -> int:
    """The sign of `expr` on an interval where it has no root."""
    value = expr.xreplace({x: piece.inside})
    if value.free_symbols and len(scales := monomials(expr) or {}) == 2:
        # From the side of its root, so that no condition mentions the arbitrary point.
        trial = region.copy()
        if (roots := _root_of_binomial(scales, trial)) and region.implies(trial):
            (p, _), (q, b) = sorted(scales.items(), key=lambda term: term[0] != 0)
            before = piece.lower == 0 or piece.upper == roots[0]
            if not before and piece.upper != sp.oo:
                before = region.sign(piece.lower - roots[0]) < 0
            return region.sign(q - p) * region.sign(b) * (-1 if before else 1)
    return region.sign(value)


def _between_extremes(piece: Piece, region: Region, slopes: int) -> list[sp.Expr] | None:
    """Between its turning points a function is monotone, so equal signs there leave no zero."""
    if (outline := _outline(piece, region, slopes - 1, sign_near_zero)) is None:
        return None
    ends, turns = outline
    inner = {turn: region.known_sign(piece.expr.xreplace({x: turn})) for turn in turns}
    if len(set(ends) | set(inner.values()) - {0}) > 1:
        return None
    return [turn for turn, sign in inner.items() if sign == 0]


def _outline(
    piece: Piece, region: Region, slopes: int, at_end: Callable[[sp.Expr, Region], Any]
) -> tuple[list[Any], list[sp.Expr]] | None:
    """What `at_end` finds at each end, and the turning points, if no assumption is needed."""
    if piece.expr.has(sp.Abs, sp.Min, sp.Max, sp.tan, sp.cot, sp.sec, sp.csc, sp.gamma(x)):
        return None
    trial = region.copy()
    try:
        found = _candidates(piece.expr.diff(x), piece, trial, slopes)
        turns = [r for r in found or () if trial.assume(r - piece.lower, piece.upper - r)]
        if found is None or trial.conditions != region.conditions:
            return None
        ends = [at_end(end, trial) for end in (piece.near_lower, piece.near_upper)]
    except (Unexpandable, UndecidedError):
        return None
    return (ends, turns) if region.implies(trial) else None


def _by_solver(expr: sp.Expr, piece: Piece) -> list[sp.Expr] | None:
    bounded = piece.upper.is_number and piece.upper != sp.oo
    functions = [node for node in expr.atoms(sp.Function) if node.has(x)]
    if functions and expr.xreplace(dict.fromkeys(functions, sp.Dummy())).has(x):
        return None  # x beside a transcendental function of x
    if expr.has(sp.tan, sp.cot, sp.sec, sp.csc) or (expr.has(sp.sin, sp.cos) and not bounded):
        return None

    powers = sorted(monomials(expr) or (), key=float)
    if len(powers) > 3 or (len(powers) == 3 and powers[0] + powers[2] != 2 * powers[1]):
        return None  # a general cubic, or worse

    def solutions() -> sp.Set | None:
        try:
            return sp.solveset(expr, x, sp.Interval.open(0, piece.upper if bounded else sp.oo))
        except Exception:  # it fails in many ways, and each means that the roots are unknown
            return None

    found = attempt(_SOLVER_SECONDS, solutions, f"solving {expr} = 0")
    if found is None or not isinstance(found, sp.FiniteSet | type(sp.EmptySet)):
        return None
    unwieldy = found.has(sp.I, sp.CRootOf) or any(sp.count_ops(r) > _MAX_ROOT_SIZE for r in found)
    return None if unwieldy else list(found)


def assume_nonnegative(pieces: Pieces, region: Region, *, strict: bool = False) -> bool:
    """Assume what keeps the function from being negative; False if provably nothing does.

    With `strict`, the values at which it only just is so are left out. Raises `UndecidedError`
    where no condition is found.

    >>> r, region = sp.Symbol("r", real=True), Region()
    >>> assume_nonnegative((Piece(1 + r * (2 * x - 1), 0, 1),), region), region.conditions
    (True, (1 >= r, r + 1 >= 0))
    """

    def keeps(trial: Region) -> bool | None:
        return all(_keeps_sign(piece.mapped(sp.S), trial, strict) for piece in pieces) or None

    return bool(region.attempt(keeps))


def _keeps_sign(piece: Piece, region: Region, strict: bool) -> bool:
    def assumed(value: sp.Expr) -> bool:
        return (strict and region.assume(value)) or region.assume(value, strict=False)

    if piece.expr.is_nonnegative or _is_plainly_positive(piece.expr, piece, region):
        return True
    if sp.Tuple(*piece).free_symbols <= {x}:
        moved = Piece(piece.near_lower, sp.S.Zero, piece.upper - piece.lower)
        if piece.lower != 0 and _is_plainly_positive(moved.expr, moved, region):
            return True  # SymPy knows the sign of x, but not that of x - lower
        if (roots := roots_inside([piece.expr], piece, region)) is None:
            raise _undecided(piece)
        points = (Piece(x, *ends).inside for ends in pairwise([piece.lower, *roots, piece.upper]))
        return all(assumed(piece.expr.xreplace({x: point})) for point in points)
    inner = on_interval(piece, region)
    constant, varying = sp.factor_terms(piece.expr).as_independent(x, as_Add=False)
    unknown: list[sp.Expr] = []
    for factor in sp.Mul.make_args(varying):
        base, power = factor.as_base_exp()
        if not power.is_even and not _is_plainly_positive(factor, piece, region):
            side = inner.known_sign(base)
            constant, unknown = constant * (side or 1), unknown + [base] * (not side)
    if not unknown:
        return assumed(constant)
    if len(unknown) > 1:  # each is kept positive, which is enough but may be too much
        parts = [constant * unknown[0], *unknown[1:]]
        if not all(_keeps_sign(piece._replace(expr=part), region, strict) for part in parts):
            raise _undecided(piece)
        return True
    expr = (inner.known_sign(constant) or constant) * unknown[0]
    for form in _affine_forms(expr, inner):
        if (values := _extreme_values(form, piece, region)) is not None:
            return all(map(assumed, values))
    if roots_inside([expr], piece, trial := region.copy()) == [] and region.implies(trial):
        return assumed(expr.xreplace({x: piece.inside}))
    groups = coefficients(expr)
    if all(map(inner.is_nonnegative, groups)) and all(map(assumed, groups.values())):
        return True
    raise _undecided(piece)


def _is_plainly_positive(expr: sp.Expr, piece: Piece, region: Region) -> bool:
    """Whether it is built from parts that are positive throughout the piece."""
    positive = partial(_is_plainly_positive, piece=piece, region=region)
    if expr.is_positive or not expr.has(x):
        return region.is_positive(expr)
    if expr.is_Mul or expr.is_Add:
        binomial = expr.is_Add and len(expr.args) == 2 and all(map(_is_simple, expr.args))
        if binomial and expr.free_symbols == {x}:
            return on_interval(piece, region).is_positive(expr)
        return all(map(positive, expr.args))
    if isinstance(expr, sp.besseli | sp.lowergamma):
        return positive(expr.args[0] + int(expr.func is sp.besseli)) and positive(expr.args[1])
    if isinstance(expr, sp.log):
        return positive(expr.args[0] - 1)
    if expr.is_Pow or isinstance(expr, _KEEPING_POSITIVE):
        return positive(expr.args[0 if expr.is_Pow else -1])
    return isinstance(expr, sp.erfc) and bool(expr.args[0].is_real)


def _is_simple(term: sp.Expr) -> bool:
    return is_exponential(term) or monomial(term) is not None


def _affine_forms(expr: sp.Expr, inner: Region) -> Iterator[Form]:
    """Ways to write a positive multiple of `expr` with its parameters outside one function."""
    groups = coefficients(expr)
    for first, scale in groups.items():
        if inner.is_positive(first):
            rest = (b * sp.powsimp(other / first) for other, b in groups.items() if other != first)
            yield scale, *sp.factor_terms(sp.Add(*rest)).as_independent(x, as_Add=False)
    for symbol in sorted(expr.free_symbols - {x}, key=str):
        if not (slope := expr.diff(symbol)).has(symbol):
            level = expr.xreplace({symbol: sp.S.Zero})
            if inner.is_positive(level):
                yield sp.S.One, symbol, slope / level


def _extreme_values(form: Form, piece: Piece, region: Region) -> list[sp.Expr] | None:
    """Constants that are all non-negative exactly if A + B·h(x) is so throughout the piece."""
    level, scale, function = form
    if (outline := _outline(piece._replace(expr=function), region, 0, limit_at_zero)) is None:
        return None
    values = outline[0] + [function.xreplace({x: turn}) for turn in outline[1]]
    return [sp.sign(v) * scale if v.is_infinite else level + scale * v for v in values]


def _undecided(piece: Piece) -> UndecidedError:
    return UndecidedError(
        f"It is undecided whether {piece.expr} is non-negative between {piece.lower} and "
        f"{piece.upper}. Give numbers for its parameters."
    )
