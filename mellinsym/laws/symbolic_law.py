"""The formulas that every law on (0, oo) derives from its Mellin pair."""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from operator import attrgetter
from typing import Any, ClassVar, Self

import sympy as sp

from mellinsym.abc import x
from mellinsym.display import latex
from mellinsym.symbolic import (
    Pieces,
    Scope,
    cached,
    derived_property,
    exact,
    forget_timeouts,
    joined,
    opened,
    order_at_lower,
    order_at_upper,
    worked_out,
)
from mellinsym.transforms import MellinPair, cumulative


class SymbolicLaw:  # no ABC, whose metaclass would hide the families' docstrings from help()
    """The exact side of a `Distribution`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]  # every law is a frozen dataclass

    @property
    @abstractmethod
    def transform(self) -> MellinPair:
        """M(z) = E X^(z-1)."""

    @abstractmethod
    def _replaced(self, put: Any) -> Any:
        """The law with `put` applied to each of its expressions."""

    @property
    def pieces(self) -> Pieces | None:
        """The density on its intervals, or None if it has no closed form."""
        return self.transform.pieces

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The parameters that are still symbols."""
        return set().union(*(getattr(part, "free_symbols", ()) for part in self._contents)) - {x}

    @derived_property
    def density(self) -> sp.Expr:
        """The density in ``abc.x``; without a closed form, an unevaluated inverse transform."""
        return self.transform.inverse().expr if self.pieces is None else joined(self.pieces)

    @derived_property
    def support(self) -> sp.Interval:
        """The smallest interval that holds all the mass."""
        assert self.pieces is not None
        return sp.Interval(opened(self.pieces[0].lower), opened(self.pieces[-1].upper))

    @derived_property
    def survival(self) -> sp.Expr:
        """P(X > x) in ``abc.x``; an unevaluated integral where it has no closed form."""
        if self.pieces and (closed := closed_cumulative(self.pieces, self._conditions, True)):
            return self._completed(joined(closed), attrgetter("survival"))
        variable = sp.Dummy("u", positive=True)
        return sp.Integral(self.density.xreplace({x: variable}), (variable, x, sp.oo))

    def moment(self, order: object) -> sp.Expr:
        """E X**order, exactly.

        Parameters
        ----------
        order
            A real number of either sign, or a SymPy expression.

        Returns
        -------
        sympy.Expr
            ``oo`` where it diverges, and a ``Piecewise`` where that depends on parameters.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Pareto(1, 3).moment(2), ms.Pareto(1, 3).moment(3)
        (3, oo)
        """
        power = exact(order, "order")
        if power.is_real is False:
            raise ValueError(f"order must be a finite real number, not {order}.")
        finite = self.transform.strip.condition(power + 1)
        value = sp.oo if finite == sp.false else self.transform.at(power + 1)
        if value.has(sp.Limit):
            value = sp.Integral(self.density * x**power, (x, 0, sp.oo))
        elif value.is_Piecewise and finite != sp.true:
            value = value.args[0].expr
        if finite != sp.true:
            value = sp.Piecewise((value, finite), *self._on_edges(power), (sp.oo, True))
        return self._completed(value, SymbolicLaw.moment, power)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle f(x) = {latex(self.density)}$"

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields: what is cached is derived again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def _contents(self) -> list[Any]:
        """The expressions and the laws that this one is built from."""
        return sp.flatten(self.__getstate__().values())

    @property
    def _conditions(self) -> tuple[sp.Basic, ...]:
        return self.transform.conditions

    def _with(self, *args: Any) -> Any:
        def put(expr: sp.Expr) -> sp.Expr:
            if (value := expr.subs(*args)).has(sp.nan, sp.zoo):
                raise ValueError(f"{self} does not admit these values: {expr} is undefined there.")
            return exact(value)

        return self._replaced(put)

    def _renewed(self) -> Self:
        """This law, without what it derived while it ran out of time."""
        for part in self._contents:
            if isinstance(part, SymbolicLaw):
                part._renewed()
        forget_timeouts(self)
        return self

    def _completed(
        self, value: sp.Expr, derive: Callable[..., sp.Expr], *arguments: sp.Expr
    ) -> sp.Expr:
        """`value`, with a case for each admitted parameter at which its formula fails.

        That can be at a zero of a denominator or, for an infinite value, on the boundary of a
        condition. There the value is ``derive(law, *arguments)`` after substituting.
        """
        symbols = sorted(value.free_symbols - {x} | self.free_symbols, key=str)
        gaps = {power.base for power in value.atoms(sp.Pow) if symbols and power.exp.is_negative}
        if symbols and value.has(sp.oo):
            gaps |= {c.lhs - c.rhs for c in self._conditions if c.rel_op in (">=", "<=")}
        cases: dict[sp.Basic, sp.Expr] = {}
        for gap in sorted((g for g in gaps if g.free_symbols <= {*symbols}), key=str):
            symbol, root = sp.solve_linear(opened(gap), symbols=symbols)
            is_new = symbol in symbols and sp.Eq(symbol, root) not in (sp.false, *cases)
            if is_new and all(c.subs(symbol, root) != sp.false for c in self._conditions):
                with suppress(ValueError):  # the law does not admit that value
                    given = (argument.subs(symbol, root) for argument in arguments)
                    special = derive(self._with(symbol, root), *given)
                    if special != value.subs(symbol, root):
                        cases[sp.Eq(symbol, root)] = special
        branches = [(special, equation) for equation, special in cases.items()]
        return sp.Piecewise(*branches, (value, True)) if cases else value

    def _on_edges(self, order: sp.Expr) -> list[tuple[sp.Expr, sp.Basic]]:
        """On an edge of the strip a logarithm can still make the moment finite."""
        if order == 0:
            return [(sp.S.One, sp.true)]
        cases = []
        for index, edge in zip((0, -1), self.transform.strip, strict=True):
            on_edge = sp.false if edge.is_infinite else sp.Eq(order + 1, edge)
            if on_edge != sp.false and self.pieces and self.pieces[index].expr.has(sp.log):
                scope = Scope(self.pieces[index], given=self._conditions)
                found = (order_at_upper if index else order_at_lower)(scope.inside[0], scope.region)
                integral = sp.Integral(self.density * x**order, (x, 0, sp.oo))
                cases.append((integral, on_edge & (scope.outside(found.logs) < -1)))
        return [case for case in cases if case[1] != sp.false]


@cached
def closed_cumulative(
    pieces: Pieces, conditions: tuple[sp.Basic, ...], tail: bool
) -> Pieces | None:
    """P(X > x) if `tail`, else P(X ≤ x), wherever `conditions` hold; None without a formula."""
    scope = Scope(pieces, given=conditions)
    (density,) = scope.inside
    closed = cumulative(density, scope.region, tail=tail)
    if closed is None or scope.assumed:
        return None
    # Past the support the accumulated mass is 1, whether or not SymPy can see that.
    tiles, index = list(closed), 0 if tail else -1
    if tiles[index][1:] != density[index][1:]:
        tiles[index] = tiles[index]._replace(expr=sp.S.One)
    return scope.outside(tuple(piece.mapped(worked_out) for piece in tiles if piece.expr != 0))
