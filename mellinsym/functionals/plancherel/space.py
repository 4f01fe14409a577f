"""The space side: integrals of squares in x, from the density alone.

Nothing here sees the density's transform. The rule table serves only as a table of integrals, for
products such as f² that the frequency side never forms.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import sympy as sp

from mellinsym.abc import x
from mellinsym.display import Math, Step
from mellinsym.functionals.conditions import assume_exact_order, assume_integrable
from mellinsym.functionals.plancherel.proof.equality import neat
from mellinsym.functionals.plancherel.quadrature import integral, nested_integral
from mellinsym.functionals.side import Record, Side, divergent
from mellinsym.numerics import as_ball
from mellinsym.symbolic import (
    LocalOrder,
    Piece,
    Pieces,
    Region,
    cached,
    cut_at_singularities,
    order_at_lower,
    order_at_upper,
    parameters_of,
    singularities,
)
from mellinsym.transforms import cumulative, exact_integral


def square_integral(pieces: Pieces, power: sp.Expr, region: Region, why: str) -> Side:
    """∫ f² x**power dx; `why` says where the function comes from."""
    pieces = sum(map(_by_pfaff, cut_at_singularities(pieces, region)), ())
    ends = [(piece, end) for piece in pieces for end in (piece.lower, piece.upper)]
    for piece, end in sorted(ends, key=lambda pair: pair[1] not in (0, sp.oo)):
        if _diverges_at(end, piece, power, region):
            fault = "is not integrable at " if end in (0, sp.oo) else "blows up at x = "
            return divergent(f"the integrand {fault}", end)
    squares = _squared(pieces, power)

    def statement() -> list[Step]:
        return [Step(_written_out(squares), why)]

    def solve(record: Record) -> sp.Expr | None:
        record.append(statement)
        if (moved := tuple(map(_from_zero, squares))) != squares:
            shift = Step(_written_out(moved), "measuring x from the start of the support")
            if (value := _by_table(moved, sp.S.One, region, record)) is not None:
                record.insert(-1, lambda: [shift])
                return value
        return _by_table(squares, sp.S.One, region, record)

    return Side(solve, partial(integral, squares, region), statement=statement)


def _squared(pieces: Pieces, power: sp.Expr) -> Pieces:
    return tuple(piece._replace(expr=piece.expr**2 * x**power) for piece in pieces)


def _by_pfaff(piece: Piece) -> Pieces:
    """₂F₁ of 1 - x as one of 1 - 1/x, for near x = 0 the first needs ever more digits of x."""
    ends = {piece.lower, piece.upper} & {0, sp.oo}
    turned = {}
    for node in piece.expr.atoms(sp.hyper):
        rest = sp.expand(1 - node.argument)
        vanishes = not rest.is_Add and any(rest.subs(x, end) == 0 for end in ends)
        if vanishes and rest.has(x) and (len(node.ap), len(node.bq)) == (2, 1):
            (a, b), (c,) = node.ap, node.bq
            turned[node] = rest**-a * sp.hyper((a, c - b), (c,), 1 - 1 / rest)
    if turned and len(ends) == 2:  # the new form has the same fault at the other end
        halves = (piece._replace(upper=sp.S.One), piece._replace(lower=sp.S.One))
        return sum(map(_by_pfaff, halves), ())
    return (piece.replaced(turned),)


def _from_zero(piece: Piece) -> Piece:
    """The piece moved to start at 0, if that undoes a shift."""
    if piece.lower == 0:
        return piece
    moved = Piece(piece.near_lower, sp.S.Zero, piece.upper - piece.lower)
    return moved if sp.count_ops(moved.expr) < sp.count_ops(piece.expr) else piece


def _written_out(pieces: Iterable[Piece]) -> sp.Expr:
    parts = (sp.Integral(_tidy(expr), (x, *ends)) for expr, *ends in pieces if expr != 0)
    return sp.Add(*parts)


def _tidy(expr: sp.Expr) -> sp.Expr:
    """The same sums and products, with their constants reduced and their powers of x joined."""
    if not expr.has(x):
        return neat(expr, Region())
    if expr.is_Add:
        return sp.Add(*map(_tidy, expr.args))
    if expr.is_Mul:
        constant, varying = expr.as_independent(x, as_Add=False)
        factors = map(_tidy, sp.Mul.make_args(varying))
        return _tidy(constant) * sp.powsimp(sp.Mul(*factors), combine="exp")
    return _tidy(expr.base) ** expr.exp if expr.is_Pow else expr


def _by_table(pieces: Pieces, factor: sp.Expr, region: Region, record: Record) -> sp.Expr | None:
    """factor·∫ f dx."""
    used: list[str] = []
    value = region.attempt(lambda trial: exact_integral(pieces, sp.S.Zero, trial, used))
    if value is None:
        return None
    record.append(lambda: [Step(factor * value, "; ".join(used))])
    return factor * value


def _diverges_at(end: sp.Expr, piece: Piece, power: sp.Expr, region: Region) -> bool:
    """Whether ∫ f² x**power dx is infinite at that end of the piece, throughout the region."""
    lower = end == piece.lower
    find = order_at_lower if lower else order_at_upper
    order = find(piece, region) if parameters_of(piece) else _numeric_order(find, piece)
    if _square_converges(order, {0: power, sp.oo: -power - 2}.get(end, 0), region):
        return False
    assume_exact_order(piece.near_lower if lower else piece.near_upper, region)
    return True


@cached
def _numeric_order(find: Callable[[Piece, Region], LocalOrder], piece: Piece) -> LocalOrder:
    return find(piece, Region())


def _square_converges(order: LocalOrder, power: sp.Expr | int, region: Region) -> bool:
    """Whether ∫ f² y**power dy converges at y = 0, for f of the given order."""
    return assume_integrable(LocalOrder(2 * order.power + power, 2 * order.logs), region)


def roughness(pieces: Pieces, order: int, region: Region) -> Side | None:
    """Why the `order`-th derivative is not square-integrable across a breakpoint, if so."""
    if order and any(piece.kinks for piece in pieces):
        return Side(reason="the kinks of the density could not be located")
    for point, singular in singularities(pieces, region).items() if order else ():
        if not _square_converges(singular._replace(power=singular.power - order), 0, region):
            kind = {LocalOrder(0): "a jump", LocalOrder(1): "a kink"}.get(singular)
            return divergent(
                "the density has ",
                kind or ("a singularity of order ", singular.power),
                " at x = ",
                point,
                f", so its derivative of order {order} is not square-integrable there",
            )
    return None


def cumulative_square_integral(
    pieces: Pieces, power: sp.Expr, region: Region, *, tail: bool
) -> Side:
    """∫ S² x**power dx if `tail`, else ∫ F² x**power dx.

    By parts, both are 2/|power + 1| · ∫ f·(S or F)·x**(power + 1) dx.
    """
    if not region.assume((power + 1) * (1 if tail else -1)):
        return divergent("the weight is not integrable at ", sp.S.Zero if tail else sp.oo)
    pieces = sum(map(_by_pfaff, pieces), ())
    name, end, piece = ("S", sp.oo, pieces[-1]) if tail else ("F", sp.S.Zero, pieces[0])
    # Where it vanishes, S or F has the order of x·f.
    if end in (piece.lower, piece.upper) and _diverges_at(end, piece, power + 2, region):
        fault = "survival function decays" if tail else "distribution function vanishes"
        return divergent(f"the {fault} too slowly at ", end)
    factor = 2 / (power + 1) * (1 if tail else -1)
    slope = "S' = -f" if tail else "F' = f"
    by_parts = ("by parts, since ", Math(slope, slope))

    def statement() -> list[Step]:
        return [Step(factor * _written_out(_nested(pieces, power + 1, tail)), by_parts)]

    def solve(record: Record) -> sp.Expr | None:
        used: list[str] = []
        if (tiles := cumulative(pieces, region, tail=tail, used=used)) is None:
            return None
        inner = {(tile.lower, tile.upper): tile.expr * x ** (power + 1) for tile in tiles}
        products = tuple(p._replace(expr=p.expr * inner[p.lower, p.upper]) for p in pieces)
        found = (Math(name, name), " from the density, by ", "; ".join(used))
        record.append(
            lambda: [
                Step(_written_out(_squared(tiles, power)), found),
                Step(factor * _written_out(products), by_parts),
            ]
        )
        return _by_table(products, factor, region, record)

    def quadrature(digits: int) -> Any:
        nested = nested_integral(pieces, power + 1, tail, region, digits)
        return as_ball(region.at_point(factor)) * nested

    return Side(solve, quadrature, statement=statement)


def _nested(pieces: Pieces, power: sp.Expr, tail: bool) -> Iterator[Piece]:
    """f·(S or F)·x**power, with S or F as integrals."""
    taken = {symbol.name for symbol in parameters_of(pieces, power)}
    y = sp.Symbol(next(name for name in "yuvw" if name not in taken), positive=True)
    for index, (density, lower, upper) in enumerate(pieces):
        partly = Piece(density, x, upper) if tail else Piece(density, lower, x)
        parts = (partly, *(pieces[index + 1 :] if tail else pieces[:index]))
        mass = sp.Add(*(sp.Integral(expr.xreplace({x: y}), (y, *ends)) for expr, *ends in parts))
        yield Piece(density * x**power * mass, lower, upper)
