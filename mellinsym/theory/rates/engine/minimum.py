"""The order of the infimum of a bound over k, by cutting planes.

A falling and a rising product that both lie below the bound keep it above their crossing. If the
bound is no larger there, that is its infimum. Otherwise a product that is larger takes the place
of the one that goes its way, and the crossing climbs.
"""

from functools import reduce
from typing import NamedTuple, TypeAlias

import sympy as sp

from mellinsym.theory.rates.engine.bounds import (
    Bound,
    choices,
    direction,
    dominant,
    parts_of,
    products,
)
from mellinsym.theory.rates.engine.cutoffs import Crossing, Cutoff, crossing
from mellinsym.theory.rates.engine.orders import Calculus, Order, outside

Value: TypeAlias = Order | sp.Expr
"""An order in n, or else zero, infinity, or nan for the cut-off of an infinite bound."""

_MAX_EXCHANGES = 100  # each product is taken at most a few times
_NOT_MONOTONE = "it matters, and it neither rises nor falls with k"


class Minimum(NamedTuple):
    """The infimum, the k at which it is reached, and the products that cross there."""

    total: Value
    cutoff: Value
    falling: Order | None = None
    rising: Order | None = None
    divergent: sp.Expr | None = None
    """The integral that makes the bound infinite."""


def minimum(bound: Bound, calculus: Calculus) -> Minimum:
    """The infimum of `bound`. That of a Min is the least of those of its parts."""

    def better(first: Minimum, second: Minimum) -> Minimum:
        return second if compare(second.total, first.total, calculus) < 0 else first

    return reduce(better, (_minimum(choice, calculus) for choice in choices(bound, sp.Min)))


def compare(first: Value, second: Value, calculus: Calculus) -> int:
    """1 if `first` is of a larger order, -1 if of a smaller, and 0 if of the same."""
    if isinstance(first, Order) and isinstance(second, Order):
        return calculus.trend(first / second)
    one, other = (1 if isinstance(x, Order) else 2 * bool(x) for x in (first, second))
    return (one > other) - (one < other)


def _minimum(bound: Bound, calculus: Calculus) -> Minimum:
    terms, cutoff = parts_of(bound, sp.Max), Cutoff(calculus)
    candidates = [dominant(term, cutoff.trend) for term in terms]
    falling, rising = (_first(candidates, ways, calculus) for ways in ((-1,), (0, 1)))
    rising = rising or _first(products(bound), (0, 1), calculus)
    if rising is None:
        return _limit(bound, calculus)
    for _ in range(_MAX_EXCHANGES):
        if falling is not None:
            if (found := crossing(rising / falling, cutoff)) is None:
                reason = f"where it meets {calculus.expression(falling)} is out of reach"
                raise outside(calculus.expression(rising), reason)
            cutoff = found
        level = falling if falling and isinstance(cutoff, Crossing) else rising
        larger = _larger(terms, level, cutoff)
        if larger is None:
            if isinstance(cutoff, Crossing):
                crossed = map(cutoff.frozen, (level, rising))
                return Minimum(cutoff.settled(level), cutoff.cutoff(), *crossed)
            return Minimum(cutoff.settled(level), Order(), None, rising)
        if (way := direction(larger, calculus)) is None:
            raise outside(calculus.expression(larger), _NOT_MONOTONE)
        falling, rising = (larger, rising) if way < 0 else (falling, larger)
    raise outside(calculus.expression(rising), "no other term settles against it")


def _first(orders: list[Order], ways: tuple[int, ...], calculus: Calculus) -> Order | None:
    return next((x for x in sorted(orders, key=_mixes) if direction(x, calculus) in ways), None)


def _larger(terms: tuple[Bound, ...], level: Order, cutoff: Cutoff) -> Order | None:
    """A product of the bound that exceeds `level` at `cutoff`; a plain one if there is any."""
    orders = sorted((dominant(term, cutoff.trend) for term in terms), key=_mixes)
    return next((order for order in orders if cutoff.trend(order / level) > 0), None)


def _mixes(order: Order) -> bool:
    return bool(order.only("kn").powers)


def _limit(bound: Bound, calculus: Calculus) -> Minimum:
    """Nothing rises or stays, so the bound tends to 0 as k → ∞."""
    for order in products(bound):
        if direction(order, calculus) is None:
            raise outside(calculus.expression(order), _NOT_MONOTONE)
        if not calculus.trend(order.only("k")):
            raise outside(calculus.expression(order), "its limit as k grows is not known")
    return Minimum(sp.S.Zero, sp.oo)
