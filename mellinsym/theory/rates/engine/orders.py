"""Orders of magnitude as the cut-off k and the sample size n grow, and how they compare.

An order is a product of powers of scales. The logarithm of a scale is again an order, so two
scales compare as their logarithms do, and an order follows its largest scale.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from typing import Any, NamedTuple

import flint
import sympy as sp

from mellinsym import abc
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import Case, Exponent

ONE = flint.fmpq(1)


class OutsideClassError(AssumptionError):
    """A bound has a term whose order the engine cannot derive."""


def outside(term: sp.Expr, reason: str) -> OutsideClassError:
    return OutsideClassError(f"No order can be derived for the term {term}: {reason}.")


class Iterated(NamedTuple):
    """The variable "k" or "n", under `depth` logarithms."""

    variables: str
    depth: int = 0

    @property
    def log(self) -> "Order":
        return Order({Iterated(self.variables, self.depth + 1): ONE})


class Exponential(NamedTuple):
    """exp(`log`), or else exp(`exact`) for a function of n that only has the order `log`."""

    variables: str
    log: "Order"
    exact: sp.Expr | None = None
    root: "tuple[sp.Expr, Order] | None" = None
    """The implicit cut-off in `exact`, and its order."""


@dataclass(frozen=True, eq=False)
class Logarithm:
    """log(2 + `inner`), for a bound in which k and n pull in opposite directions."""

    inner: Any
    expr: sp.Expr
    variables = "kn"


@dataclass(frozen=True)
class Constant:
    """A positive factor, kept only for the leading term of a cut-off."""

    value: Exponent
    variables = ""


Scale = Any
"""`Iterated`, `Exponential`, `Logarithm` or `Constant`."""

K, N = Iterated("k"), Iterated("n")


class Order:
    """A product of scales, given as the power of each."""

    def __init__(self, powers: dict[Scale, Exponent] | None = None) -> None:
        self.powers = {scale: x for scale, x in (powers or {}).items() if x}

    @property
    def variables(self) -> str:
        """What it depends on: "", "k", "n" or "kn"."""
        return "".join(sorted({name for scale in self.powers for name in scale.variables}))

    def only(self, *variables: str) -> "Order":
        """The part whose scales have just these `variables`."""
        return Order({s: x for s, x in self.powers.items() if s.variables in variables})

    def without(self, *scales: Scale) -> "Order":
        return Order({s: x for s, x in self.powers.items() if s not in scales})

    def __iter__(self) -> Iterator[Scale]:
        return iter(self.powers)

    def __getitem__(self, scale: Scale) -> Exponent:
        return self.powers.get(scale, 0)

    def __mul__(self, other: "Order") -> "Order":
        powers = dict(self.powers)
        for scale, x in other.powers.items():
            powers[scale] = powers[scale] + x if scale in powers else x
        return Order(powers)

    def __pow__(self, power: Exponent) -> "Order":
        return Order({scale: x * power for scale, x in self.powers.items()})

    def __truediv__(self, other: "Order") -> "Order":
        return self * Order({scale: -x for scale, x in other.powers.items()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Order) and self.powers == other.powers

    def __hash__(self) -> int:
        return hash(frozenset(self.powers))


def order_of(scale: Scale) -> Order:
    return Order({scale: ONE})


Substitution = Callable[[Order], Order]
"""Takes an order in k and n to what it is at some cut-off."""


def unchanged(order: Order) -> Order:
    return order


class Calculus:
    """Comparisons, exponentials, derivatives and integrals of orders, in one `case`.

    If `explicit`, a cut-off that has no closed form gives way to one that has, where it can.
    """

    def __init__(self, case: Case, explicit: bool = False) -> None:
        self.case, self.explicit = case, explicit
        self._exponentials: list[Exponential] = []

    def leading(self, order: Order, at: Substitution = unchanged) -> Scale | None:
        """The scale that decides an order in one variable, or one that `at` has returned."""

        def compare(first: Scale, second: Scale) -> int:
            if type(first) is type(second) is Iterated and first.variables == second.variables:
                return int(first.depth - second.depth)
            return self.trend(second.log / first.log, at)

        sign = self.case.sign
        ranked = sorted((scale for scale in order if scale.variables), key=cmp_to_key(compare))
        for index, scale in enumerate(ranked):
            if not sign(order[scale]):
                continue
            for rival in ranked[index + 1 :]:
                if compare(scale, rival):
                    break
                if sign(order[rival]) == -sign(order[scale]):
                    raise OutsideClassError(
                        f"{self.expression(order_of(scale))} and {self.expression(order_of(rival))}"
                        " have exponents of the same order, and their comparison is out of reach."
                    )
            return scale
        return None

    def trend(self, order: Order, at: Substitution = unchanged) -> int:
        """1 if `order` tends to infinity, -1 if to zero, and 0 if it is constant."""
        scale = self.leading(order := at(order), at)
        return 0 if scale is None else self.case.sign(order[scale])

    def logarithm(self, orders: Iterable[Order], at: Substitution = unchanged) -> Order:
        """The order of log(2 + the sum of `orders`)."""
        largest = Order()
        for order in map(at, orders):
            # No sign is asked that cannot matter, as each may split the case.
            if any(self.trend(scale.log / largest, at) > 0 for scale in order):
                top = self.leading(order, at)
                if top and self.case.sign(order[top]) > 0 and self.trend(top.log / largest, at) > 0:
                    largest = at(top.log)
        return largest

    def exponential(self, argument: Order) -> Order:
        """exp(`argument`), where that is exactly a product of powers."""
        argument = self.pruned(argument)
        if len(argument.variables) < 2:
            if self.trend(argument) < 1:
                return Order()
            scale = self.leading(argument)
            depth = scale.depth if isinstance(scale, Iterated) else 0
            if scale and depth and not self.trend(argument / order_of(scale)):
                return order_of(scale._replace(depth=scale.depth - 1))
        for known in self._exponentials:
            gaps = map(self.case.sign, (known.log / argument).powers.values())
            if known.variables == argument.variables and not any(gaps):
                return order_of(known)
        self._exponentials.append(Exponential(argument.variables, argument))
        return order_of(self._exponentials[-1])

    def slope(self, order: Order, variable: str = "k") -> Order:
        """The order of the derivative of log(`order`), which must not be constant."""
        scale: Scale = self.leading(order.only(variable))
        if isinstance(scale, Exponential):
            return scale.log * self.slope(scale.log, variable)
        return Order({Iterated(variable, depth): -ONE for depth in range(scale.depth + 1)})

    def antiderivative(self, order: Order, variable: str) -> Order:
        """The order of the integral up to `variable` if this grows, and of the rest if it falls."""
        tilted, depth = order, 0
        while True:  # substitute logarithms until the integrand is no longer near 1/t
            tilted *= order_of(scale := Iterated(variable, depth))
            top = self.leading(tilted)
            if top and self.trend(top.log / scale.log) >= 0:
                return self.pruned(order / self.slope(tilted, variable))
            depth += 1

    def pruned(self, order: Order) -> Order:
        """`order` without the powers that are zero in this case."""
        return order.without(*(scale for scale in order if self.case.vanishes(order[scale])))

    def same(self, first: Order, second: Order) -> bool:
        """Whether two orders agree throughout this case, although they may come from others."""

        def alike(one: Scale, other: Scale) -> bool:
            if type(one) is type(other) is Constant:
                return self.case.vanishes(one.value - other.value)
            both = type(one) is type(other) is Exponential
            return both and one.exact == other.exact and self.same(one.log, other.log)

        merged: dict[Scale, Exponent] = {}
        for scale, power in (first / second).powers.items():
            known = next((other for other in merged if alike(scale, other)), scale)
            merged[known] = merged.get(known, 0) + power
        return all(map(self.case.vanishes, merged.values()))

    def expression(
        self, order: Order, symbol: Callable[[Iterated], sp.Expr] | None = None
    ) -> sp.Expr:
        """`order` in SymPy, with a `symbol` of one's own for each iterated logarithm."""
        show, symbol = self.case.parameters.expression, symbol or iterated
        factors = []
        for scale, power in order.powers.items():
            if isinstance(scale, Exponential):
                inner = scale.exact or self.expression(scale.log, symbol)
                factors.append(sp.exp(show(power) * inner))
            elif isinstance(scale, Constant):
                factors.append(show(scale.value) ** show(power))
            else:
                base = symbol(scale) if isinstance(scale, Iterated) else scale.expr
                factors.append(base ** show(power))
        return sp.Mul(*factors)


@lru_cache
def iterated(scale: Iterated) -> sp.Expr:
    """k, log k, log log k, ..., or the same of n."""
    if scale.depth:
        return sp.log(iterated(scale._replace(depth=scale.depth - 1)))
    return getattr(abc, scale.variables)
