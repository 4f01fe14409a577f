"""Splitting a function, however it is typed, into smooth pieces on (0, oo)."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import pairwise

import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.symbolic.pieces import (
    Piece,
    Pieces,
    adjoined,
    branch_bases,
    differences,
    factored,
    monomial,
)
from mellinsym.symbolic.regions.feasibility import UndecidedError
from mellinsym.symbolic.regions.parameters import Region
from mellinsym.symbolic.signs import assume_nonnegative, roots_inside, sign_between_roots

_SWITCHES = (sp.Rel, sp.Heaviside, sp.sign, sp.Min, sp.Max, sp.Abs)
_JUMPS = (sp.Piecewise, sp.Heaviside, sp.sign, sp.floor, sp.ceiling, sp.frac, sp.Mod)


def split(pieces: Iterable[Piece], region: Region) -> Pieces:
    """Resolve every Piecewise, Heaviside, sign, Min, Max and Abs of x.

    >>> split([Piece(sp.Max(0, 1 - abs(x - 1)))], Region())
    (Piece(expr=x, lower=0, upper=1), Piece(expr=2 - x, lower=1, upper=2))
    """
    return adjoined(part for whole in pieces for part in _resolved(_explicit(whole), region))


def in_one_case(piece: Piece, region: Region) -> Piece:
    """The piece with its conditions on parameters alone decided, by assumption if need be."""
    for node in sorted(piece.expr.atoms(sp.Rel), key=sp.default_sort_key):
        if node.has(x) or not piece.expr.has(node):
            continue
        if isinstance(node, sp.Eq | sp.Ne):
            holds = node.func(int(region.assume_nonzero(node.lhs - node.rhs)), 0)
        else:
            holds = _branch(node, piece, region)
        piece = piece._replace(expr=piece.expr.xreplace({node: holds}))
    return piece


def cut_at_singularities(pieces: Pieces, region: Region, *, poles: bool = False) -> Pieces:
    """The pieces, divided at their branch points, and with `poles` also at those.

    Where the parameters decide whether there is such a point, they are assumed to avoid it.
    """
    parts = []
    for piece in pieces:
        bases = branch_bases(piece.expr)
        bases += [p.base for p in piece.expr.atoms(sp.Pow) if poles and p.exp.is_negative]
        solved = [
            base
            for base in sorted(bases, key=sp.default_sort_key)
            if base.has(x) and not _kept_from_zero(piece._replace(expr=base), region)
            if roots_inside([base], piece, region)
        ]
        edges = [piece.lower, *(roots_inside(solved, piece, region) or ()), piece.upper]
        parts += [Piece(piece.expr, lower, upper) for lower, upper in pairwise(edges)]
    return tuple(parts)


def _kept_from_zero(base: Piece, region: Region) -> bool:
    if sp.Tuple(*base).free_symbols == {x}:
        return False
    with suppress(UndecidedError):
        sides = (base._replace(expr=side * base.expr) for side in (1, -1))
        if any(assume_nonnegative((side,), region, strict=True) for side in sides):
            return roots_inside([base.expr], base, region.copy()) == []
    return False


def analytic_parts(pieces: Pieces, region: Region) -> Pieces:
    """`cut_at_singularities`, refusing a branch point that could not be solved for."""
    parts = cut_at_singularities(pieces, region)
    for part in parts:
        for base in branch_bases(part.expr):
            if base.has(x) and roots_inside([base], part, region) is None:
                raise AccuracyError(f"{base} may vanish at points that could not be located.")
    return parts


def _explicit(piece: Piece) -> Piece:
    """Spell out what hides a switch: missing branches, sets, and roots of squares."""

    def rewritten(node: sp.Basic) -> sp.Basic:
        if isinstance(node, sp.Piecewise) and node.args[-1].cond != sp.true:
            return sp.Piecewise(*node.args, (0, True))
        if isinstance(node, sp.Contains):
            return node.args[1].as_relational(node.args[0])
        if isinstance(node, sp.Min | sp.Max) and node.free_symbols > {x}:
            return _extreme_monomial(node)
        if node.is_Pow and node.base.is_Add and len(node.base.args) > 2 and not node.exp.is_integer:
            powers = [factor.as_base_exp() for factor in sp.Mul.make_args(factored(node.base))]
            squares = sp.Mul(*(base ** (power // 2) for base, power in powers if power.is_even))
            rest = sp.Mul(*(base**power for base, power in powers if not power.is_even))
            return abs(squares) ** (2 * node.exp) * rest**node.exp if squares.has(x) else node
        return node

    return piece._replace(expr=piece.expr.replace(lambda node: bool(node.args), rewritten))


def _extreme_monomial(node: sp.Expr) -> sp.Expr:
    """Move a Min or Max onto the parameters, so that their order need not be assumed."""
    parts = [part for part in map(monomial, node.args) if part]
    if len(parts) < len(node.args):
        return node
    scales, powers = zip(*parts, strict=True)
    if len(set(powers)) == 1:
        return node.func(*scales) * x ** powers[0]
    if len(set(scales)) > 1 or not (scales[0].is_positive or scales[0].is_negative):
        return node
    near, far = sp.Min(*powers), sp.Max(*powers)
    if isinstance(node, sp.Max) != scales[0].is_positive:
        near, far = far, near
    return scales[0] * sp.Piecewise((x**near, x < 1), (x**far, True))


def _resolved(piece: Piece, region: Region) -> list[Piece]:
    for switch in _innermost_switches(piece.expr):
        roots = roots_inside(differences(switch), piece, region)
        if roots is None:
            continue
        parts: list[Piece] = []
        # From the right, so that symbolic breakpoints are assumed to increase as they are typed.
        for lower, upper in reversed(list(pairwise([piece.lower, *roots, piece.upper]))):
            branch = _branch(switch, Piece(piece.expr, lower, upper), region)
            parts[:0] = _resolved(
                Piece(piece.expr.xreplace({switch: branch}), lower, upper), region
            )
        return parts
    for jump in filter(_jumps_in_x, piece.expr.atoms(*_JUMPS)):
        raise ValueError(
            f"The jumps of {jump} could not be located, and quadrature would miss them. "
            "Write the function as a Piecewise with explicit breakpoints."
        )
    return [piece]


def _jumps_in_x(node: sp.Expr) -> bool:
    """A Piecewise may only tell cases of the parameters apart."""
    return any(branch.cond.has(x) for branch in node.args) if node.is_Piecewise else node.has(x)


def _innermost_switches(expr: sp.Expr) -> Iterator[sp.Basic]:
    """Conditions come first: outside its own branch an Abs may not even be real."""
    if not expr.has(*_SWITCHES):
        return
    nodes = [n for n in sp.preorder_traversal(expr) if isinstance(n, _SWITCHES) and n.has(x)]
    for kind in _SWITCHES:
        for node in nodes:
            nested = any(other is not node and other != node and node.has(other) for other in nodes)
            if isinstance(node, kind) and not nested:
                yield node


def _branch(switch: sp.Basic, between: Piece, region: Region) -> sp.Basic:
    """The value of `switch` on an interval between two of its roots."""
    sign = partial(sign_between_roots, between, region)
    if isinstance(switch, sp.Min | sp.Max):
        side = 1 if isinstance(switch, sp.Max) else -1
        return reduce(lambda a, b: a if sign(side * (a - b)) >= 0 else b, switch.args)
    if isinstance(switch, sp.Rel):
        side = -1 if switch.rel_op[0] == "<" else 1  # where it is open, assume that it holds
        return switch.func(side * sign(side * (switch.lhs - switch.rhs)), 0)
    argument, *rest = switch.args
    if isinstance(switch, sp.Abs):
        return argument * sign(argument)
    return switch.func(sign(argument), *rest)
