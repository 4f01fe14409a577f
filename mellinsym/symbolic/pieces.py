"""A function on (0, oo) as pieces on intervals, and the simplest forms that a piece can have."""

from collections.abc import Callable, Iterable
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import sympy as sp

from mellinsym.abc import x
from mellinsym.symbolic.exact_numbers import as_polynomial
from mellinsym.symbolic.regions.parameters import Region

_CUT_AT_ZERO = (sp.log, sp.loggamma, sp.besselk, sp.bessely, sp.uppergamma, sp.expint)
_BRANCH_BASES: dict[Any, Callable[..., list[sp.Expr]]] = {
    **dict.fromkeys((*_CUT_AT_ZERO, sp.Ci, sp.Chi), lambda *arguments: [arguments[-1]]),
    **dict.fromkeys((sp.besselj, sp.besseli, sp.lowergamma), lambda n, u: [u] * (not n.is_integer)),
    **dict.fromkeys((sp.asin, sp.acos, sp.atanh), lambda u: [1 - u, 1 + u]),
    **dict.fromkeys((sp.acoth, sp.asec, sp.acsc), lambda u: [u**2 - 1]),
    sp.acosh: lambda u: [u - 1],
    sp.asech: lambda u: [u, 1 - u],
    sp.polylog: lambda n, u: [] if n.is_integer and n.is_nonpositive else [1 - u],
    sp.elliptic_k: lambda u: [1 - u],
    sp.LambertW: lambda u, *_: [u + 1 / sp.E],
}
_MAX_TERMS = 400  # of a sum that is worth multiplying out
_MAX_FACTORED = 40  # terms: beyond it factoring takes seconds


class Piece(NamedTuple):
    """`expr`, a function of x, on the interval (lower, upper)."""

    expr: sp.Expr
    lower: sp.Expr = sp.S.Zero
    upper: sp.Expr = sp.oo

    @property
    def inside(self) -> sp.Expr:
        """A point inside the interval, away from the middle, where symmetry puts zeros."""
        if self.upper == sp.oo:
            return self.lower * sp.Rational(19, 11) if self.lower != 0 else sp.Rational(19, 11)
        return (10 * self.lower + 9 * self.upper) / 19

    @property
    def near_lower(self) -> sp.Expr:
        """The function at a distance x above the lower end."""
        return self.expr if self.lower == 0 else self.expr.xreplace({x: self.lower + x})

    @property
    def near_upper(self) -> sp.Expr:
        """The function at a distance x below the upper end, or at 1/x if there is none."""
        if self.upper == sp.oo:
            return self.expr.xreplace({x: 1 / x})
        return self.expr.xreplace({x: self.upper - x})

    @property
    def kinks(self) -> list[sp.Expr]:
        """Functions that vanish at the kinks whose positions could not be solved for."""
        nodes = self.expr.atoms(sp.Abs, sp.Min, sp.Max)
        found = [difference for node in nodes if node.has(x) for difference in differences(node)]
        # Under a root, a wave may touch zero again and again; its slope changes sign there.
        endless = branch_bases(self.expr) if self.upper == sp.oo else ()
        return found + [base.diff(x) for base in endless if base.has(sp.sin, sp.cos)]

    def mapped(self, function: Callable[[sp.Expr], sp.Expr]) -> "Piece":
        """The piece with `function` applied to its expression and its ends."""
        return Piece(*map(function, self))

    def replaced(self, values: dict[sp.Basic, sp.Basic]) -> "Piece":
        return self.mapped(lambda part: part.xreplace(values))

    def at_point(self, region: Region) -> "Piece":
        """The piece with generic values for its parameters."""
        return self.mapped(lambda part: region.at_point(part, x))


Pieces = tuple[Piece, ...]
"""A function on (0, oo): its non-zero pieces, in increasing order."""


def joined(pieces: Pieces) -> sp.Expr:
    """The pieces as one expression, zero between them."""
    branches = [(expr, upper == sp.oo or x < upper) for expr, _, upper in with_gaps(pieces)]
    return branches[0][0] if len(branches) == 1 else sp.Piecewise(*branches, evaluate=False)


def with_gaps(pieces: Pieces) -> Pieces:
    """The pieces together with the zero pieces between them, so that they tile (0, oo)."""
    tiles, reached = [], sp.S.Zero
    for piece in pieces:
        if piece.lower != reached:
            tiles.append(Piece(sp.S.Zero, reached, piece.lower))
        tiles.append(piece)
        reached = piece.upper
    return (*tiles, Piece(sp.S.Zero, reached)) if reached != sp.oo else tuple(tiles)


def adjoined(pieces: Iterable[Piece]) -> Pieces:
    """The pieces that are not zero, with neighbours that have one formula as one."""
    kept: list[Piece] = []
    for piece in pieces:
        if kept and (kept[-1].expr, kept[-1].upper) == (piece.expr, piece.lower):
            kept[-1] = kept[-1]._replace(upper=piece.upper)
        elif piece.expr != 0:
            kept.append(piece)
    return tuple(kept)


def branch_bases(expr: sp.Expr) -> list[sp.Expr]:
    """The functions that must not be negative, as under a root, and whose zeros are singular."""
    bases = [power.base for power in expr.atoms(sp.Pow) if not power.exp.is_integer]
    bases += [base for f in expr.atoms(*_BRANCH_BASES) for base in _BRANCH_BASES[f.func](*f.args)]
    # Inner ones first, since an outer one means nothing where they fail.
    return list(sp.ordered(base for base in bases if not base.is_positive))


def monomial(expr: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """(b, p) if `expr` is b·x**p."""
    if not expr.has(x):
        return expr, sp.S.Zero
    if expr == x:
        return sp.S.One, sp.S.One
    if expr.is_Pow and not expr.exp.has(x) and (inner := monomial(expr.base)):
        return inner[0] ** expr.exp, inner[1] * expr.exp
    if expr.is_Mul or expr.is_Add:
        parts = [part for part in map(monomial, expr.args) if part]
        if len(parts) < len(expr.args):
            return None
        scales, powers = zip(*parts, strict=True)
        if expr.is_Mul:
            return sp.Mul(*scales), sp.Add(*powers)
        if len(set(powers)) == 1:
            return sp.Add(*scales), powers[0]
    return None


def is_exponential(expr: sp.Expr) -> bool:
    """Whether x enters the product through exponentials alone."""
    return all(isinstance(factor, sp.exp) or not factor.has(x) for factor in sp.Mul.make_args(expr))


def expanded(expr: sp.Expr) -> sp.Expr:
    """``sympy.expand``, leaving powers and logarithms whole."""
    return sp.expand(expr, power_base=False, power_exp=False, log=False)


def monomials(expr: sp.Expr) -> dict[sp.Expr, sp.Expr] | None:
    """{p: b} if `expr` is a sum of terms b·x**p."""
    parts = [monomial(term) for term in sp.Add.make_args(expr)]
    if None in parts and not any(node.has(x) for node in expr.atoms(sp.Function)):
        parts = [monomial(term) for term in sp.Add.make_args(expanded(expr))]
    scales: dict[sp.Expr, sp.Expr] = {}
    for part in parts:
        if part is None:
            return None
        scales[part[1]] = scales.get(part[1], 0) + part[0]
    return {power: scale for power, scale in scales.items() if scale != 0}


def coefficients(expr: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """The coefficient of each function of x in a sum."""
    groups: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(expanded(expr)):
        scale, varying = term.as_independent(x, as_Add=False)
        groups[varying] = groups.get(varying, 0) + scale
    return groups


def multiplied_out(
    expr: sp.Expr, opens: Callable[[sp.Expr], bool] = lambda part: part.has(x)
) -> list[sp.Expr]:
    """The terms, from the sums and powers that `opens` picks outside denominators and functions."""
    if expr.is_Add and opens(expr):
        return [term for part in expr.args for term in multiplied_out(part, opens)]
    if expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp < _MAX_TERMS and opens(expr):
        factors = [multiplied_out(expr.base, opens)] * int(expr.exp)
    elif expr.is_Mul:
        factors = [multiplied_out(factor, opens) for factor in expr.args]
    else:
        return [expr]
    if prod(map(len, factors)) == 1:
        return [expr]
    total = [sp.S.One]
    for factor in factors:
        if len(total) * len(factor) > 2 * _MAX_TERMS:
            return [expr]
        total = list(sp.Add.make_args(sp.Add(*(a * b for a in total for b in factor))))
    return total


def factored(expr: sp.Expr) -> sp.Expr:
    """``sympy.factor`` over a common denominator, where that is quick."""
    if len(expr.args) > _MAX_FACTORED:
        return expr
    return as_polynomial(lambda safe: sp.factor(sp.together(safe)), expr)


def differences(switch: sp.Basic) -> list[sp.Expr]:
    """Functions whose signs decide the branch of a relation, Heaviside, sign, Min, Max or Abs."""
    if isinstance(switch, sp.Rel | sp.Min | sp.Max):
        return [first - second for first, second in combinations(switch.args, 2)]
    return [switch.args[0]]
