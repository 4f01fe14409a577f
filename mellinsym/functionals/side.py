"""One side of a Plancherel identity."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import flint
import sympy as sp

from mellinsym.display import Cell, Step
from mellinsym.errors import AccuracyError
from mellinsym.numerics import as_ball, exclusive
from mellinsym.symbolic import Region, UndecidedError, attempt, derived_property

DIGITS = 30
QUICK_DIGITS = 10
"""Enough to expose a wrong formula, and within the reach of float64."""
QUADRATURE_SECONDS = 30.0
_GUARD_DIGITS = 6

Quadrature = Callable[[int], flint.arb]
"""Computes an integral to the given digits, while FLINT works with some more."""


Record = list[Callable[[], Iterable[Step]]]
"""The steps taken so far. Their formulas are built only when someone asks to see them."""


@dataclass(frozen=True)
class Side:
    """An integral, with a way to find its closed form and a way to compute it, as known."""

    solve: Callable[[Record], sp.Expr | None] = lambda _: None
    quadrature: Quadrature | None = None
    reason: Cell = ""
    """Why it diverges, or why nothing is known."""
    statement: Callable[[], Iterable[Step]] = tuple
    """The integral written out, for when `solve` records nothing."""
    record: Record = field(default_factory=list)

    @derived_property
    def closed(self) -> sp.Expr | None:
        """The closed form, or ``oo``. Finding it may narrow the region of the parameters."""
        with suppress(UndecidedError):
            return self.solve(self.record)
        return None

    def steps(self) -> list[Step]:
        """What `solve` did."""
        return [step for part in self.record or [self.statement] for step in part()]

    @exclusive
    def computed(self, digits: int = DIGITS) -> sp.Float | None:
        """The integral to `digits` digits, or None if quadrature fails or runs out of time."""

        def compute() -> sp.Float | None:
            with flint.ctx.workdps(digits + _GUARD_DIGITS), suppress(AccuracyError):
                if self.quadrature is not None:
                    return sp.Float(self.quadrature(digits).mid(), digits)
            return None

        return attempt(QUADRATURE_SECONDS * max(1, digits / DIGITS) ** 3, compute, "quadrature")


class Inapplicable(Side):
    """A side that does not exist, because a hypothesis fails."""


def given(value: sp.Expr, reason: Cell) -> Side:
    """A side that needs no working out."""
    return Side(lambda _: value, None, reason, lambda: [Step(value, reason)])


def divergent(*reason: Cell) -> Side:
    return given(sp.oo, reason)


def weighted_sum(terms: list[tuple[sp.Expr, Side]], why: Cell, region: Region) -> Side:
    """Σ weight·side. A divergent term makes the sum diverge."""
    for weight, side in terms:
        if side.quadrature is None:
            region.assume_nonzero(weight)
            return side

    def summed(index: int) -> sp.Expr:
        return sp.Add(*(weight * side.steps()[index].expr for weight, side in terms))

    def statement() -> list[Step]:
        return [Step(summed(0), why)]

    def termwise() -> list[Step]:
        reasons = dict.fromkeys(side.steps()[-1].reason for _, side in terms)
        return [*statement(), Step(summed(-1), "; ".join(reasons))]

    def solve(record: Record) -> sp.Expr | None:
        if any(side.closed is None for _, side in terms):
            return None
        record.append(termwise)
        return sp.Add(*(weight * side.closed for weight, side in terms))

    def quadrature(digits: int) -> flint.arb:
        return sum(
            as_ball(region.at_point(weight)) * side.quadrature(digits)
            for weight, side in terms
            if side.quadrature
        )

    return Side(solve, quadrature, statement=statement)
