"""What a rate and a trade-off share: orders by regime, a derivation, and a check of claims."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.display import Math, Plottable, Steps, latex
from mellinsym.numerics import progress
from mellinsym.symbolic import derived_property, exact
from mellinsym.theory.rates.checks import OrderCheck, verdicts
from mellinsym.theory.rates.engine.formulas import by_name
from mellinsym.theory.rates.engine.implicit import BalancePoint, told_apart
from mellinsym.theory.rates.engine.regimes import Derivation, Problem, Solution, derivation
from mellinsym.theory.rates.steps import balancing

BALANCED = {"cutoff": Math("k_*", "cutoff"), "total": Math("r_n", "total")}
"""The two orders that every bound has, and their notation."""


@dataclass(frozen=True, repr=False)
class Regime:
    """A `condition` on the parameters, and the orders under it.

    `tradeoff` and `elbow` belong to the rates of the quadratic functional, and are otherwise None.
    `misprinted` names the orders for which the arXiv preprint has another somewhere in the regime.
    """

    condition: sp.Basic
    cutoff: sp.Expr
    total: sp.Expr
    tradeoff: sp.Expr | None = None
    elbow: sp.Expr | None = None
    misprinted: tuple[str, ...] = ()

    def __repr__(self) -> str:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return f"Regime({', '.join(f'{name}={x}' for name, x in values if x not in (None, ()))})"

    def _repr_latex_(self) -> str:
        orders = rf"k_* \asymp {latex(self.cutoff)},\ r_n \asymp {latex(self.total)}"
        where = "" if self.condition is sp.true else rf" \text{{ for }} {latex(self.condition)}"
        return f"${orders}{where}$"


class Balanced(Plottable):
    """The infimum over k of a bound. Subclasses say which."""

    @property
    def _problem(self) -> Problem:
        raise NotImplementedError

    @property
    def labels(self) -> dict[str, Math]:
        """The name of each order, with its notation."""
        return BALANCED

    @property
    def hypothesis(self) -> sp.Basic:
        """What the parameters are taken to satisfy."""
        raise NotImplementedError

    @derived_property
    def cutoff(self) -> sp.Expr:
        """The order of the k that balances the bound; its leading term beside an exponential."""
        return self._order("cutoff")

    @derived_property
    def total(self) -> sp.Expr:
        """The order of the infimum: the rate."""
        return self._order("total")

    @derived_property
    def exponent(self) -> sp.Expr:
        """The γ for which `total` is n^(-γ) up to smaller factors, such as logarithms."""
        return self._derivation.order("total", Solution.exponent)

    @derived_property
    def regimes(self) -> tuple[Regime, ...]:
        """Disjoint conditions that cover the parameters, each with its orders."""
        return tuple(
            Regime(
                condition,
                **{name: self._outside(solutions[0].expression(name)) for name in self.labels},
                misprinted=self._misprinted(solutions),
            )
            for condition, solutions in self._derivation.regimes(list(self.labels))
        )

    @progress("checking the order")
    def check(self, order: object, column: str = "total") -> OrderCheck:
        """Whether a claimed order is the rate, a valid upper bound on it, or too small.

        Parameters
        ----------
        order : sympy.Expr
            A function of n and the parameters, which are matched by name. It may be ``Piecewise``.
        column : str
            The order to compare it with, if that is not `total`: such as "elbow" or "cutoff".

        Returns
        -------
        OrderCheck
            Its `verdict` is "sharp", "valid" or "refuted", and its `regimes` have one each.

        Examples
        --------
        >>> import mellinsym as ms
        >>> s = sp.Symbol("s", positive=True)
        >>> own = ms.balance(k ** (-2 * s) + k / n + 1 / sp.sqrt(n))
        >>> found = own.check(n ** (-2 * s / (2 * s + 1)))
        >>> found.verdict, [regime.condition for regime in found.failing]
        ('refuted', [s > 1/2])
        """
        if column not in self.labels:
            raise ValueError(f"column must be one of {', '.join(self.labels)}, not {column!r}.")
        claim = exact(order.expr if isinstance(order, sp.Order) else order, "The order")
        problem = self._problem
        inside = by_name(claim, known := (*problem.symbols, k, n))
        if k in inside.free_symbols:
            raise ValueError(f"An order is a function of n alone, but {claim} holds the cut-off k.")
        new = sorted(inside.free_symbols - set(known), key=str)
        requirements = (*problem.requirements, *positive(new))
        wider = Problem(problem.bounds, (*problem.symbols, *new), requirements)
        regimes, point = verdicts(wider, inside, column)
        return OrderCheck(claim, self._outside(tuple(regimes)), point)

    def steps(self) -> Steps:
        """The derivation: in each regime, the two terms that were balanced and what follows.

        Returns
        -------
        Steps
            Chains of orders. They render in Jupyter, and ``to_latex()`` sets them for an appendix.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.balance(k**-2 + k / n).steps()[2:]
        k_0 ≍ n**(1/3)    [the solution of Eq(k_0**(-2), k_0/n)]
        inf R_n(k) ≍ k_0**(-2)    [the largest term at k_0, and larger before it]
        ≍ k_0/n    [as large at k_0, and no smaller beyond it]
        ≍ n**(-2/3)    [by the equation for k_0]
        """
        return Steps(self._outside(tuple(balancing(self._derivation))))

    @property
    def _derivation(self) -> Derivation:
        return derivation(self._problem)

    def _order(self, column: str) -> sp.Expr:
        return self._outside(self._derivation.order(column))

    def _outside(self, content: Any) -> Any:
        """`content` in the user's own k and n."""
        return content

    def _misprinted(self, solutions: list[Solution]) -> tuple[str, ...]:
        return ()

    def _notes(self) -> list[str]:
        """LaTeX lines that say under what the orders hold."""
        conditions = told_apart([point.equation for point in self.roots], self.roots)
        conditions += [] if self.hypothesis is sp.true else [self.hypothesis]
        return [rf"\text{{where }} {latex(condition)}" for condition in conditions]

    @property
    def roots(self) -> list[BalancePoint]:
        """The implicit cut-offs T in the orders."""
        orders = (getattr(regime, name) for regime in self.regimes for name in self.labels)
        return sorted(sp.Tuple(*orders).atoms(BalancePoint), key=str)

    def _repr_latex_(self) -> str:
        orders = {x.latex: getattr(self, name) for name, x in self.labels.items()}
        lines = [rf"{x} &\asymp {latex(told_apart(y, self.roots))}" for x, y in orders.items()]
        lines += [f"&{note}" for note in self._notes()]
        return r"$\displaystyle\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"


def positive(symbols: Iterable[sp.Symbol]) -> list[sp.Basic]:
    """A symbol that was declared without any assumption stands for a positive number."""
    return [symbol > 0 for symbol in symbols if symbol.is_real is None]
