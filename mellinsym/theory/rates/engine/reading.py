"""From a formula in k and n to its orders of magnitude, or to the term that has none."""

from collections.abc import Iterator
from typing import TypeVar

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.theory.rates.engine.bounds import Bound, combined, products, raised, variables_of
from mellinsym.theory.rates.engine.formulas import (
    as_integral,
    difference,
    integrand,
    is_monomial,
    is_nonnegative,
    operands,
    span,
    summands,
    value_at,
    varies,
)
from mellinsym.theory.rates.engine.orders import Calculus, K, Logarithm, N, Order, order_of, outside

AnyReader = TypeVar("AnyReader", bound="Reader")


class Divergent(Exception):
    """The integral in ``args[0]`` is infinite in this case."""


class Reader:
    """Reads formulas that are positive for all k > `start` and large n."""

    def __init__(self, calculus: Calculus, start: sp.Expr = sp.S.One) -> None:
        self.calculus, self.case, self.start = calculus, calculus.case, start
        self.assumed: list[sp.Basic] = []
        """The conditions under which the constant factors are positive."""
        self._known: dict[sp.Expr, Bound] = {k: order_of(K), n: order_of(N)}

    def __call__(self, node: sp.Expr) -> Bound:
        if node not in self._known:
            self._known[node] = self._read(node)
        return self._known[node]

    def _read(self, node: sp.Expr) -> Bound:
        if not varies(node):
            return self._constant(node)
        if node.is_Mul:
            return combined(sp.Mul, map(self, operands(node)), self.calculus)
        if node.is_Add:
            return self._sum(node)
        if isinstance(node, sp.Max | sp.Min):
            parts = [part for part in node.args if varies(part) or not part.is_nonpositive]
            parts = parts if isinstance(node, sp.Max) else list(node.args)
            return combined(type(node), map(self, parts), self.calculus)
        if node.is_Pow and not varies(node.exp):
            return raised(self(node.base), self.case.value(node.exp), self.calculus)
        if node.is_Pow or isinstance(node, sp.exp):
            base, exponent = node.as_base_exp()
            if not varies(base):
                self._constant(base)
            return self.exponential(node, exponent * sp.log(base))
        if isinstance(node, sp.Abs):
            return self(node.args[0])
        if isinstance(node, sp.log):
            return self._logarithm(node)
        if isinstance(node, sp.Integral):
            return self._integral(node)
        if isinstance(node, sp.Sum):
            return self(as_integral(node))
        if isinstance(node, sp.Piecewise) and not any(varies(pair.cond) for pair in node.args):
            return self(self.case.branch(node))
        raise outside(node, "it is no power, logarithm, exponential, integral, sum, Max or Min")

    def _constant(self, node: sp.Expr) -> Order:
        if node.is_positive is False:
            raise outside(node, "a bound is made of positive, finite terms")
        if not node.is_positive:
            powers = (factor.as_base_exp() for factor in sp.Mul.make_args(node))
            signed = (base if power.is_odd else base**power for base, power in powers)
            self.case.require(condition := sp.Mul(*(x for x in signed if not x.is_positive)) > 0)
            self.assumed.append(condition)
        return Order()

    def _sum(self, node: sp.Add) -> Bound:
        plus, minus = difference(node)
        if not minus:
            return combined(sp.Max, map(self, operands(node)), self.calculus)
        whole, less = self(plus) if plus else Order(), self(minus)
        if not (plus and isinstance(whole, Order) and isinstance(less, Order)) or (
            len(variables_of(whole) | variables_of(less)) > 1
            or self.calculus.trend(less / whole) >= 0
            or (node.has(k) and not is_nonnegative(self._floor(node)))
        ):
            raise outside(-minus, f"it is subtracted, so {node} may cancel or be negative")
        return whole

    def _floor(self, node: sp.Expr) -> sp.Expr:
        def trend(part: sp.Expr) -> int:
            return self.calculus.trend(products(self(part))[0])

        return span(node, self.start, self.case, trend)[0]

    def _logarithm(self, node: sp.log) -> Bound:
        argument = node.args[0]
        inner, least = self(argument), self._floor(argument)
        if least == 1 and 1 in sp.Add.make_args(argument):
            options = [self(argument - 1), self(sp.log(argument + 1))]
            return combined(sp.Min, options, self.calculus)
        # One that grows with k alone can vanish only at the edge, which is read separately.
        grows = (
            isinstance(inner, Order) and inner.variables == "k" and self.calculus.trend(inner) > 0
        )
        if (least - 1).is_extended_negative or (least == 1 and not grows):
            raise outside(node, f"it is not always positive; write log(2 + {argument})")
        if not grows and least != sp.oo:
            self._constant(least - 1)
        if isinstance(inner, Order) and not inner.only("kn").powers:
            parts = [inner.only("k"), inner.only("n")]
            if len(inner.variables) < 2 or min(map(self.calculus.trend, parts)) >= 0:
                logs = (self.calculus.logarithm([part]) for part in parts)
                return combined(sp.Max, logs, self.calculus)
        return order_of(Logarithm(inner, node))

    def exponential(self, node: sp.Expr, argument: sp.Expr) -> Order:
        """The order of `node`, which is exp(`argument`)."""
        result = Order()
        for factor, order in self._summands(node, argument):
            if order.variables == "kn" and list(order.only("k", "kn")) != [K]:
                raise outside(node, "beside n, an exponent may hold only a power of k")
            result *= self.calculus.exponential(order) ** self.case.value(factor)
        return result

    def _summands(self, node: sp.Expr, argument: sp.Expr) -> Iterator[tuple[sp.Expr, Order]]:
        """An exponent up to a bounded error, as constants times exact products of powers."""
        for factor, term in summands(argument):
            if self._is_bounded(order := self._order(term)):
                continue
            if is_monomial(term) and not any(self(x) == Order() for x in term.atoms(sp.exp)):
                yield factor, order
                continue
            sums = [x for x in sp.preorder_traversal(term) if x.is_Add and varies(x)]
            if not sums or term.has(sp.exp, sp.Integral, sp.Sum, sp.Max, sp.Min):
                raise outside(node, f"in an exponent, {term} must be a product of powers and logs")
            # Within a logarithm or a fractional power, a sum may give way to its largest part.
            inner, whole = sums[-1], self._order(sums[-1])
            sizes = {x: self._order(-x if difference(x)[1] else x) for x in operands(inner)}
            largest = next(part for part, size in sizes.items() if size == whole)
            effect = order / whole
            if term.has(sp.log(inner)) and term.count(inner) == 1:
                effect /= self._order(sp.log(inner))
            if not all(self._is_bounded(effect * sizes[x]) for x in sizes if x != largest):
                raise outside(node, f"the smaller part of {inner} matters; multiply it out")
            # That holds for large k, where the largest part alone has a positive logarithm too.
            far = self if term.has(n) else self._like(Reader(self.calculus, sp.oo))
            yield from far._summands(node, factor * term.xreplace({inner: largest}))

    def _order(self, node: sp.Expr) -> Order:
        if not isinstance(order := self(node), Order):
            raise outside(node, "a sum of terms in k and in n cannot stand in an exponent")
        return order

    def _is_bounded(self, order: Order) -> bool:
        parts = (order.only(name) for name in ("k", "n"))
        return not order.only("kn").powers and max(map(self.calculus.trend, parts)) <= 0

    def _integral(self, node: sp.Integral) -> Bound:
        parts = (
            combined(sp.Mul, [self(factor), self._area(node, *rest)], self.calculus)
            for factor, *rest in integrand(node)
        )
        return combined(sp.Max, parts, self.calculus)

    def _area(self, node: sp.Expr, function: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> Order:
        """The integral of a `function` of k. At most one limit varies, and then it grows."""
        tail, start = varies(lower), self.start if varies(lower) else lower
        edge = self._like(EdgeReader(self.calculus, lower))
        if not tail and self.calculus.trend(edge.near(function)) > 0:
            raise Divergent(node)
        order = self._like(Reader(self.calculus, start))._order(function)
        limit = lower if tail else upper
        if not varies(limit) and limit != sp.oo:
            return Order()
        variable = n if limit.has(n) else k
        if varies(limit) and limit != k:
            order = self._order(function.xreplace({k: limit}) * limit.diff(variable))
        area = self.calculus.antiderivative(order, variable.name)
        if (grows := self.calculus.trend(area) > 0) and upper == sp.oo:
            raise Divergent(node)
        return area if grows or tail else Order()

    def _like(self, reader: AnyReader) -> AnyReader:
        reader.assumed = self.assumed
        return reader


class EdgeReader(Reader):
    """Reads a formula just beyond k = `start`. In its orders, k stands for 1/(k - `start`)."""

    def __init__(self, calculus: Calculus, start: sp.Expr) -> None:
        super().__init__(calculus, start)
        self._known[k] = Order() if start else order_of(K) ** -1

    def near(self, function: sp.Expr) -> Order:
        """The order of the integral from the edge if that converges, and else of the rest."""
        return self.calculus.antiderivative(self._order(function) * order_of(K) ** -2, "k")

    def _read(self, node: sp.Expr) -> Bound:
        built = (
            isinstance(node, sp.Mul | sp.Max | sp.Min | sp.Sum)
            or (node.is_Pow and not node.exp.has(k))
            or (node.is_Add and not difference(node)[1])
        )
        if built or node.has(n) or not node.has(k):
            return super()._read(node)
        if (value := value_at(node, self.start)) == 0 and node.func is not sp.exp:
            return self.near(node.diff(k))
        if value.is_positive is False:
            raise outside(node, f"it is {value} at {self.start}")
        return Order()
