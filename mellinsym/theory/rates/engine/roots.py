"""Solving for k where its order is too coarse, because an exponential of it remains."""

import sympy as sp

from mellinsym.abc import k
from mellinsym.symbolic import Exponent
from mellinsym.theory.rates.engine.implicit import BalancePoint
from mellinsym.theory.rates.engine.orders import (
    ONE,
    Calculus,
    Exponential,
    Iterated,
    K,
    N,
    Order,
    OutsideClassError,
    Scale,
    iterated,
    order_of,
)
from mellinsym.theory.rates.engine.reading import Reader


class Root:
    """The k, of the order `size`, at which `equation` equals 1 exactly."""

    def __init__(self, calculus: Calculus, equation: Order, size: Order) -> None:
        self._calculus, self._size = calculus, size
        self._known = {K: k}
        self._known = self._explicit(equation) or {K: self._implicit(equation)}

    def value(self, scale: Scale, size: Order) -> Order:
        """`scale` here, given the `size` of its logarithm: in plain scales of n if possible."""
        # SymPy does not know that log n is positive.
        exact, root = self._written(scale.log).replace(sp.Abs, lambda x: x), self._known[K]
        if isinstance(root, BalancePoint):
            return order_of(Exponential("n", size, exact, (root, self._size)))
        try:
            return Reader(self._calculus).exponential(sp.exp(exact), exact)
        except OutsideClassError:
            return order_of(Exponential("n", size, exact))

    def _explicit(self, equation: Order) -> dict[Iterated, sp.Expr] | None:
        """k and its logarithms, if the equation says that a power of one of these is given."""
        (first, *others), fixed = equation.only("k", "kn"), equation.only("n")
        if len(others) + bool(fixed.powers) > 1:
            return None
        balance = first.log / others[0].log if others else first.log
        scale, *more = balance.only("k", "kn")
        if more or not isinstance(scale, Iterated):
            return None
        show = self._calculus.case.parameters.expression
        unit = equation[first]
        level = show(equation[others[0]] / unit) if others else self._log(fixed, unit)
        value, known = (-level / self._written(balance.only("n"))) ** show(1 / balance[scale]), {}
        for depth in range(scale.depth, -1, -1):
            known[Iterated("k", depth)], value = value, sp.exp(value)
        return known

    def _implicit(self, equation: Order) -> BalancePoint:
        fixed = equation.only("n")
        unit = -2 * fixed[N] if list(fixed) == [N] else ONE  # the paper's level is (log n)/2
        left = self._log(equation.only("k", "kn"), unit)
        return BalancePoint.of(left, k, -self._log(fixed, unit))

    def _log(self, order: Order, unit: Exponent) -> sp.Expr:
        """log(`order`)/`unit`."""
        show = self._calculus.case.parameters.expression
        return sp.Add(*(show(order[scale] / unit) * self._written(scale.log) for scale in order))

    def _written(self, order: Order) -> sp.Expr:
        return self._calculus.expression(order, self._symbol)

    def _symbol(self, part: Iterated) -> sp.Expr:
        if part.variables == "n":
            return iterated(part)
        if part in self._known:
            return self._known[part]
        return sp.log(self._symbol(part._replace(depth=part.depth - 1)))


def expanded(order: Order, count: int, reader: Reader) -> Order:
    """`order` with exp(T^m) by the first `count` terms of T^m, if αT^r + βT^σ is given.

    With r > σ, y = αT^r/level solves y + x·y^ρ = 1 for ρ = σ/r and a small x. Lagrange's inversion
    theorem gives its powers as series in x, in which no term that grows has the coefficient 0.
    """
    case, implicit = reader.case, [x for x in order if getattr(x, "root", None)]
    if len(implicit) != 1:
        return order
    root, m = (scale := implicit[0]).exact.as_base_exp()
    if not isinstance(root, BalancePoint) or len(root.args) != 5:
        return order
    level, alpha, r, beta, sigma = root.args
    if case.sign(case.value(r - sigma)) < 0:
        alpha, r, beta, sigma = beta, sigma, alpha, r
    mu, rho = m / r, sigma / r
    series = sp.S.Zero
    for j in range(count):
        weight = sp.prod(mu + j * rho - i if i else mu for i in range(j)) / sp.factorial(j)
        series += weight * (-beta / alpha) ** j * (level / alpha) ** (mu + j * (rho - 1))
    return order.without(scale) * reader.exponential(sp.exp(scale.exact), series) ** order[scale]
