"""The infima of some bounds in every case of their parameters, and the regimes that these form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeVar

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.errors import AssumptionError
from mellinsym.numerics import progress
from mellinsym.symbolic import Case, cached, derived_property, explore
from mellinsym.theory.rates.engine.bounds import Bound, dominant, survives_rounding
from mellinsym.theory.rates.engine.cutoffs import Cutoff, crossing
from mellinsym.theory.rates.engine.formulas import domain, substituted
from mellinsym.theory.rates.engine.grouping import grouped, may_hold
from mellinsym.theory.rates.engine.implicit import BalancePoint
from mellinsym.theory.rates.engine.minimum import Minimum, Value, compare, minimum
from mellinsym.theory.rates.engine.orders import (
    Calculus,
    Constant,
    Exponential,
    Iterated,
    N,
    Order,
    OutsideClassError,
    outside,
)
from mellinsym.theory.rates.engine.reading import Divergent, EdgeReader, Reader
from mellinsym.theory.rates.engine.roots import expanded

Result = TypeVar("Result")

_LOG_N = Iterated("n", 1)
_ROUNDING_MATTERS = (
    "it makes k an integer, and the bound both falls and rises faster than exponentially, so its "
    "minimum jumps about with n. For a real k, write an Integral"
)


@dataclass(frozen=True)
class Problem:
    """Named `bounds` in k and n. The total is the largest of their infima over k.

    The cut-off is that of the first. Conditions are solved for the first of the `symbols`.
    """

    bounds: tuple[tuple[str, sp.Expr], ...]
    symbols: tuple[sp.Symbol, ...]
    requirements: tuple[sp.Basic, ...]
    explicit: bool = True
    """Whether to write the orders without a `BalancePoint` where they can be."""

    def explore(self, derive: Callable[[Case], Result]) -> list[tuple[Case, Result]]:
        positive = [symbol for symbol in self.symbols if (symbol > 0) in self.requirements]
        return explore(derive, self.symbols, positive)


class Solution(NamedTuple):
    """What a problem comes to in one case."""

    calculus: Calculus
    bounds: dict[str, Bound | None]
    minima: dict[str, Minimum]
    values: dict[str, Value]
    """The cut-off, the infimum of each bound and the total."""
    assumed: list[sp.Basic]

    def expression(self, column: str) -> sp.Expr:
        return shown(self.values[column], self.calculus)

    def exponent(self, column: str) -> sp.Expr:
        """The limit of -log(order)/log n."""
        if not isinstance(order := self.values[column], Order):
            return -sp.oo if order else sp.oo
        order = self.calculus.pruned(order)
        if any(self.calculus.trend(scale.log / N.log) > 0 for scale in order):
            return -sp.oo * self.calculus.trend(order)
        return self.calculus.case.parameters.expression(-order[N])

    def agrees(self, other: "Solution", columns: Sequence[str]) -> bool:
        """Whether the values of `other` are right in this case too."""
        pairs = ((self.values[name], other.values[name]) for name in columns)
        return all(
            self.calculus.same(x, y) if type(x) is type(y) is Order else x is y for x, y in pairs
        )

    def excess(self, claim: sp.Expr, column: str) -> int:
        """1 if the order of `claim` is larger than that in `column`, -1 if smaller, and else 0."""
        if isinstance(claim, sp.Piecewise) and not any(pair.cond.has(n) for pair in claim.args):
            return self.excess(self.calculus.case.branch(claim), column)
        if not claim or claim in (sp.oo, sp.nan):
            return compare(claim, self.values[column], self.calculus)
        reader, cutoff = Reader(self.calculus), Cutoff(self.calculus)
        if len(roots := claim.atoms(BalancePoint)) > 1:
            raise outside(claim, "it holds more than one BalancePoint")
        for root in roots:
            claim = substituted(claim, {root: k})
            cutoff = crossing(dominant(reader(sp.exp(root.gap(k))), cutoff.trend), cutoff) or cutoff
        claimed = cutoff.settled(dominant(reader(claim), cutoff.trend))
        order = self.values[column]
        try:
            return compare(claimed, order, self.calculus)
        except OutsideClassError:  # a tie between exponents, which their smaller terms break
            if roots or not isinstance(order, Order):
                raise
            # Each other scale can cancel one term of a series, and the next term decides.
            count = len(claimed.powers) + len(order.powers)
            return compare(claimed, expanded(order, count, reader), self.calculus)


def solve(problem: Problem, case: Case) -> Solution:
    """The solution in `case`. A refusal that concerns only some parameters names them."""
    for condition in problem.requirements:
        case.require(condition)
    try:
        return _solved(problem, case)
    except OutsideClassError as refusal:
        where = case.parameters.condition(case.region - case.parameters.assumed())
        case.require(sp.S(may_hold(case.parameters.condition(case.region))))
        if not case.alternatives and where in (sp.true, *problem.requirements):
            raise
        raise OutsideClassError(f"{refusal} That is where {where}.") from None


def _solved(problem: Problem, case: Case) -> Solution:
    solution = Solution(calculus := Calculus(case, problem.explicit), {}, {}, {}, [])
    for name, risk in problem.bounds:
        reader = Reader(calculus, domain(risk)[0])
        try:
            solution.bounds[name] = bound = reader(risk)
            if (sums := risk.atoms(sp.Sum)) and not survives_rounding(bound, calculus):
                raise outside(min(sums, key=str), _ROUNDING_MATTERS)
            found = _with_edge(risk, minimum(bound, calculus), calculus)
        except Divergent as divergent:
            solution.bounds[name], found = None, Minimum(sp.oo, sp.nan, divergent=divergent.args[0])
        solution.minima[name], solution.values[name] = found, found.total
        solution.assumed.extend(reader.assumed)
    totals = reversed(solution.values.values())
    solution.values["total"] = reduce(lambda x, y: y if compare(y, x, calculus) > 0 else x, totals)
    solution.values["cutoff"] = solution.minima[problem.bounds[0][0]].cutoff
    return solution


def _with_edge(risk: sp.Expr, found: Minimum, calculus: Calculus) -> Minimum:
    """A factor that vanishes at the least k, such as log k, can make the bound smaller there."""
    start, vanishing = domain(risk)
    if not vanishing:
        return found
    edge = minimum(EdgeReader(calculus, start)(risk), calculus)
    if compare(edge.total, found.total, calculus) >= 0:
        return found
    if found.falling is None:
        return Minimum(edge.total, Order())
    raise OutsideClassError(
        f"{' and '.join(map(str, dict.fromkeys(vanishing)))} is 0 at k = {start}, so that the bound"
        f" has the order {shown(edge.total, calculus)} there, below its trade-off "
        f"{shown(found.total, calculus)}. If it is meant for large k, write log(k + 2) for log(k)."
    )


class Derivation:
    """The solutions of a problem. `derivation` remembers them."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cases = problem.explore(lambda case: solve(problem, case))
        if not self.cases:
            raise AssumptionError(
                "No values of the parameters make all the terms positive"
                + "".join(f" and satisfy {x}" for x in problem.requirements[-1:])
                + "."
            )
        if all(solution.values["total"] is sp.oo for _, solution in self.cases):
            integral = next(x.divergent for x in self.cases[0][1].minima.values() if x.divergent)
            raise outside(integral, "it diverges, so the bound is infinite")

    @derived_property
    def assumed(self) -> sp.Basic:
        """The conditions under which the constant factors are positive."""
        return sp.And(*(condition for _, solution in self.cases for condition in solution.assumed))

    def order(
        self, column: str, show: Callable[[Solution, str], sp.Expr] = Solution.expression
    ) -> sp.Expr:
        """One order, as a ``Piecewise`` if it depends on the regime."""
        *pieces, (last, _) = (
            (show(solutions[0], column), condition)
            for condition, solutions in self.regimes([column])
        )
        return sp.Piecewise(*pieces, (last, True)) if pieces else last

    def regimes(self, columns: Sequence[str]) -> list[tuple[sp.Basic, list[Solution]]]:
        """Disjoint conditions, each with the solutions in it, which agree in `columns`."""
        return list(grouped(self.cases, lambda first, other: other.agrees(first, columns)))


@cached
@progress("balancing the bound")
def derivation(problem: Problem) -> Derivation:
    return Derivation(problem)


def shown(value: Value, calculus: Calculus) -> sp.Expr:
    """An order in n as a paper would write it."""
    if not isinstance(value, Order):
        return value
    show, rest = calculus.case.parameters.expression, value
    factors = []
    for scale in value:
        if isinstance(scale, Constant) and not (rest[_LOG_N] + value[scale]):
            factors.append((sp.log(n) * show(1 / scale.value)) ** show(rest[_LOG_N]))
            rest = rest.without(scale, _LOG_N)
        elif isinstance(scale, Exponential) and scale.root and list(scale.root[1]) == [_LOG_N]:
            root, size = scale.root
            factors.append(root ** show(rest[_LOG_N] / size[_LOG_N]))
            rest = rest.without(_LOG_N)
    share = show(rest[_LOG_N] / rest[N]) if rest[N] else sp.S.Zero
    if share and share.is_Rational and not show(rest[N]).is_number:
        # (n²/log n)^γ reads better than the same long γ twice.
        factors.append((n**share.q * sp.log(n) ** share.p) ** show(rest[N] / share.q))
        rest = rest.without(N, _LOG_N)
    return sp.Mul(*factors, calculus.expression(rest))
