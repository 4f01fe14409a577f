"""A cut-off as a way to take k out of an order: k = 1, or where two terms cross."""

from functools import cache, reduce
from operator import mul

import sympy as sp

from mellinsym.symbolic import derived_property
from mellinsym.theory.rates.engine.bounds import Compound, choices, dominant, products
from mellinsym.theory.rates.engine.orders import (
    ONE,
    Calculus,
    Constant,
    Exponential,
    Iterated,
    K,
    Logarithm,
    Order,
    OutsideClassError,
    Scale,
    order_of,
)
from mellinsym.theory.rates.engine.roots import Root

_ROUNDS = 5  # a logarithm that is held fixed changes the crossing less each time; two settle most


class Cutoff:
    """A bounded k."""

    def __init__(self, calculus: Calculus) -> None:
        self.calculus = calculus
        self._logarithm = cache(self._evaluated)

    def at(self, order: Order) -> Order:
        """`order` here. Of k there remain only scales that its order in n does not determine."""
        order = self._reduced(self.frozen(order))
        return order.without(*(scale for scale in order.only("kn") if self.trend(scale.log) < 1))

    def frozen(self, order: Order) -> Order:
        """`order` with each logarithm that mixes k and n at its value here."""
        for scale in order.only("kn"):
            if isinstance(scale, Logarithm):
                order = order.without(scale) * self._logarithm(scale) ** order[scale]
        return order

    def trend(self, order: Order) -> int:
        return self.calculus.trend(order, self.at)

    def settled(self, order: Order) -> Order:
        """`order` here, in n alone."""
        return self.at(order)

    def _evaluated(self, scale: Logarithm) -> Order:
        options = (
            self.calculus.logarithm(products(x), self.at) for x in choices(scale.inner, sp.Min)
        )
        return dominant(Compound(sp.Min, tuple(options)), self.trend)

    def _reduced(self, order: Order) -> Order:
        reduced = order.only("n", "")
        for scale in order.only("kn"):
            reduced *= self.calculus.exponential(scale.log.only("n")) ** order[scale]
        return reduced


class Crossing(Cutoff):
    """The k → ∞ at which `ratio` is 1. That equation removes the scale `pivot`.

    The logarithms of `pivot` and of its `rival` are then of one order. That is a `deeper`
    crossing, which removes the next scale.
    """

    def __init__(self, calculus: Calculus, ratio: Order, pivot: Scale, rival: Scale) -> None:
        super().__init__(calculus)
        self.ratio, self.pivot, self.rival = ratio, pivot, rival

    @derived_property
    def deeper(self) -> "Crossing":
        ratio = self.pivot.log / self.rival.log
        rising = self.calculus.trend(ratio.only("k")) > 0
        found = _plain_crossing(self.calculus, ratio if rising else ratio**-1)
        assert isinstance(found, Crossing), "both logarithms grow"
        return found

    def _reduced(self, order: Order) -> Order:
        if power := order[self.pivot]:
            order /= self.ratio ** (power / self.ratio[self.pivot])
        return self.deeper._reduced(order) if self._goes_deeper(order) else order

    def _goes_deeper(self, order: Order) -> bool:
        if isinstance(self.pivot, Exponential):
            return "k" in order.variables
        return any(isinstance(x, Iterated) and x.depth > self.pivot.depth for x in order.only("k"))

    def trend(self, order: Order) -> int:
        try:
            return super().trend(order)
        except OutsideClassError:  # a tie, which the value of k may break
            return self.calculus.trend(self.settled(order))

    def settled(self, order: Order) -> Order:
        # With symbolic exponents, how much of the equation matters would take further regimes.
        powers = (power for scale in self._steep for power in scale.log.powers.values())
        numeric = not any(self.calculus.case.parameters.expression(x).free_symbols for x in powers)
        return self._at_root(self.at(order), self.calculus.explicit and numeric)

    def cutoff(self) -> Order:
        """k itself. Beside an exponential its constant matters, and beside two, its equation."""
        order = order_of(K)
        if self.pivot in self._steep and len(self._steep) > 1:
            return self._at_root(order, False)
        if self.pivot not in self._steep or "k" in self.at(order).variables:
            return self.settled(order)
        level = self
        while "k" in order.variables:
            # rival.log/pivot.log tends to this constant, where `deeper` takes it for 1.
            share, level = -level.ratio[level.pivot] / level.ratio[level.rival], level.deeper
            power = order[level.pivot] / level.ratio[level.pivot]
            order *= (level.ratio * order_of(Constant(share))) ** -power
        return order.without(Constant(ONE))

    @property
    def _steep(self) -> list[Exponential]:
        return [scale for scale in self.ratio.only("k") if isinstance(scale, Exponential)]

    def _at_root(self, order: Order, shortest: bool) -> Order:
        """Put in for k the root of as much of the equation as the scales of `order` can feel.

        Unless the `shortest` equation is wanted, it keeps all its exponentials.
        """
        calculus = self.calculus
        if not (remaining := list(calculus.pruned(order.only("k", "kn")))):
            return order.only("n")

        def matters(scale: Scale) -> bool:
            if scale in (self.pivot, self.rival) or (scale in self._steep and not shortest):
                return True
            shift = scale.log / self._speed(self.pivot)
            return any(self.trend(shift * self._speed(other)) > 0 for other in remaining)

        ratio = calculus.pruned(self.ratio)
        equation = ratio.without(*(x for x in ratio if not matters(x)))
        root = Root(calculus, equation, self.at(order_of(K)))
        values = (root.value(x, self.settled(x.log)) ** order[x] for x in remaining)
        return reduce(mul, values, order.only("n"))

    def _speed(self, scale: Scale) -> Order:
        """The order of the derivative in k of the logarithm of `scale`."""
        if scale.variables == "k":
            return self.calculus.slope(order_of(scale))
        return scale.log / order_of(K)


def crossing(ratio: Order, near: Cutoff) -> Cutoff | None:
    """Where `ratio`, which rises with k, is of order 1; None if that is beyond this algebra.

    Logarithms that mix k and n are held at their value `near` the answer, until that repeats.
    """
    calculus = near.calculus
    for _ in range(_ROUNDS):
        frozen = near.frozen(ratio)
        found = _plain_crossing(calculus, frozen.only("k", "n"))
        if frozen.only("kn").powers and (found is None or not _balances(found, frozen)):
            found = _mixed_crossing(calculus, frozen)
        if found is None or frozen == ratio or _balances(found, ratio):
            return found
        near = found
    # At k ≍ n, log(2 + n/k) would pass through log n, log log n, ... and never reach its constant.
    found = _plain_crossing(calculus, ratio.only("k", "n"))
    return found if found and _balances(found, ratio) else None


def _balances(cutoff: Cutoff, ratio: Order) -> bool:
    trend = cutoff.trend(ratio)
    return trend == 0 if isinstance(cutoff, Crossing) else trend >= 0


def _plain_crossing(calculus: Calculus, ratio: Order) -> Cutoff | None:
    rival = calculus.leading(ratio.only("n"))
    if rival is None or calculus.case.sign(ratio[rival]) > 0:
        return Cutoff(calculus)
    if (pivot := calculus.leading(ratio.only("k"))) is None:
        return None
    return Crossing(calculus, calculus.pruned(ratio.only("k")) * ratio.only("n"), pivot, rival)


def _mixed_crossing(calculus: Calculus, ratio: Order) -> Cutoff | None:
    """Try each scale as the rival of an exponential such as exp(-n/k)."""
    sign = calculus.case.sign
    for pivot in ratio.only("kn"):
        for rival in ratio.without(pivot):
            balance = pivot.log / rival.log
            trends = [calculus.trend(balance.only(name)) for name in ("k", "n")]
            if sign(ratio[pivot]) * sign(ratio[rival]) >= 0 or trends[0] * trends[1] >= 0:
                continue
            found = Crossing(calculus, ratio, pivot, rival)
            rest = found.deeper.at(ratio.without(pivot))
            top = calculus.leading(rest, found.deeper.at)
            opposed = top is not None and sign(rest[top]) == -sign(ratio[pivot])
            if top and opposed and not found.deeper.trend(top.log / pivot.log):
                return found
    return None
