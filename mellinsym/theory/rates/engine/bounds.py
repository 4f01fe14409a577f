"""A bound up to constant factors: products, maxima and minima of orders."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import mul

import sympy as sp

from mellinsym.symbolic import Exponent
from mellinsym.theory.rates.engine.orders import (
    Calculus,
    Exponential,
    Iterated,
    K,
    Logarithm,
    Order,
    Scale,
    order_of,
)


@dataclass(frozen=True)
class Compound:
    """The ``sympy.Mul``, ``Max`` or ``Min`` of several bounds. A sum has the order of its Max."""

    kind: type
    parts: tuple["Bound", ...]


Bound = Order | Compound
Trend = Callable[[Order], int]

_OPPOSITE = {sp.Mul: sp.Mul, sp.Max: sp.Min, sp.Min: sp.Max}


def combined(kind: type, bounds: Iterable[Bound], calculus: Calculus) -> Bound:
    """The Mul, Max or Min of `bounds`. That is an order if they are in one variable."""
    parts = list(bounds)
    if kind is not sp.Mul:
        parts = list(dict.fromkeys(part for bound in parts for part in parts_of(bound, kind)))
    orders = [part for part in parts if isinstance(part, Order)]
    whole = Compound(kind, tuple(parts))
    if len(orders) == len(parts) and (kind is sp.Mul or len(variables_of(whole)) < 2):
        return dominant(whole, calculus.trend)
    return parts[0] if len(parts) == 1 else whole


def parts_of(bound: Bound, kind: type) -> tuple[Bound, ...]:
    """The parts of `bound` if it is of this `kind`, and else just itself."""
    return bound.parts if isinstance(bound, Compound) and bound.kind is kind else (bound,)


def variables_of(bound: Bound) -> set[str]:
    if isinstance(bound, Order):
        return set(bound.variables)
    return set().union(*map(variables_of, bound.parts))


def raised(bound: Bound, power: Exponent, calculus: Calculus) -> Bound:
    if isinstance(bound, Order):
        return bound**power
    kind = bound.kind if calculus.case.sign(power) >= 0 else _OPPOSITE[bound.kind]
    return Compound(kind, tuple(raised(part, power, calculus) for part in bound.parts))


def dominant(bound: Bound, trend: Trend) -> Order:
    """The product that `bound` equals where orders have this `trend`. Of equals, the first."""
    if isinstance(bound, Order):
        return bound
    orders = [dominant(part, trend) for part in bound.parts]
    if bound.kind is sp.Mul:
        return reduce(mul, orders)
    side = 1 if bound.kind is sp.Max else -1
    return reduce(lambda x, y: y if trend(y / x) == side else x, orders)


def choices(bound: Bound, kind: type) -> Iterator[Bound]:
    """`bound` with each Max, or each Min, replaced by one of its parts in every possible way."""
    if isinstance(bound, Order):
        yield bound
    elif bound.kind is kind:
        for part in bound.parts:
            yield from choices(part, kind)
    else:
        for parts in product(*(choices(part, kind) for part in bound.parts)):
            yield Compound(bound.kind, parts)


def products(bound: Bound) -> list[Order]:
    """Every product that `bound` can equal."""
    if isinstance(bound, Order):
        return [bound]
    lists = map(products, bound.parts)
    if bound.kind is sp.Mul:
        return [reduce(mul, factors) for factors in product(*lists)]
    return [order for orders in lists for order in orders]


def direction(bound: Bound, calculus: Calculus) -> int | None:
    """1 if `bound` rises with k at every n, -1 if it falls, 0 if it is constant; or else None.

    All this is up to constant factors, so that k²·exp(-k) falls.
    """
    if isinstance(bound, Compound):
        return _common(direction(order, calculus) for order in products(bound))
    sign, plain = calculus.case.sign, bound.only("k")
    directions: list[int | None] = [calculus.trend(plain)]
    for scale in bound.only("kn"):
        if isinstance(scale, Logarithm) and _outweighs(plain, scale, calculus):
            continue
        inner = direction(scale.inner if isinstance(scale, Logarithm) else scale.log, calculus)
        directions.append(inner and inner * sign(bound[scale]))
    return _common(directions)


def survives_rounding(bound: Bound, calculus: Calculus) -> bool:
    """Whether a step of 1 in k, up or else down, costs `bound` at most a constant factor."""

    def is_steep(scale: Scale) -> bool:
        return isinstance(scale, Exponential) and (
            scale.variables == "kn" or calculus.trend(scale.log.only("k") / order_of(K)) > 0
        )

    ways = {direction(x, calculus) for x in products(bound) if any(map(is_steep, x))}
    return len(ways) < 2 and None not in ways


def _outweighs(plain: Order, logarithm: Logarithm, calculus: Calculus) -> bool:
    """Whether a power of k, or more, stands beside a logarithm that varies slowly."""
    top = calculus.leading(plain)
    slow = all(isinstance(scale, Iterated) for x in products(logarithm.inner) for scale in x)
    return slow and (
        top == K or (isinstance(top, Exponential) and calculus.trend(top.log / K.log) > 0)
    )


def _common(directions: Iterable[int | None]) -> int | None:
    distinct = set(directions) - {0}
    return None if len(distinct) > 1 else next(iter(distinct), 0)


def written(bound: Bound, calculus: Calculus) -> sp.Expr:
    """`bound` in SymPy."""
    if isinstance(bound, Order):
        return calculus.expression(bound)
    parts = [written(part, calculus) for part in bound.parts]
    return sp.Mul(*parts) if bound.kind is sp.Mul else bound.kind(*parts, evaluate=False)
