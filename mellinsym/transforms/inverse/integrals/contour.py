"""A vertical contour, and what an integral along it comes to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy as sp
from sympy import Expr

from mellinsym.abc import x, z
from mellinsym.display import Cell
from mellinsym.symbolic import Region, UndecidedError, Unsolved, opened, raised
from mellinsym.transforms.chains import listed


@dataclass(frozen=True)
class Solved:
    """The value of a contour integral, with the record of how it was found."""

    value: Expr
    reasons: tuple[Cell, ...] = ()
    rewritings: tuple[str, ...] = ()
    """The identities by which the integrand was first brought to a standard form."""
    form: Callable[[], Expr] | None = None
    """That form, which is built only for a derivation."""

    def __add__(self, other: "Solved") -> "Solved":
        return Solved(self.value + other.value, tuple(dict.fromkeys(self.reasons + other.reasons)))


def added(parts: Iterable[Solved]) -> Solved:
    """The sum of integrals."""
    return sum(parts, Solved(sp.S.Zero))


@dataclass(frozen=True)
class Line:
    """The contour Re z = c, moved infinitesimally to the right.

    Single terms may have poles on the line that cancel in their sum. Passing all of them on the
    same side leaves the sum's integral unchanged.
    """

    c: Expr
    region: Region
    merging: bool = False
    """Whether to avoid formulas that fail where two symbolic poles meet."""
    unit: Expr = sp.S.One
    """The caller's z at z = 1 here, after a change of variable."""

    def naming(self, opening: str, poles: Iterable[Expr], closing: str = "") -> Cell:
        """A reason that names poles, in the caller's variable."""
        return (opening, z, " = ", *listed(opened(pole * self.unit) for pole in poles), closing)

    def is_right_of(self, pole: Expr) -> bool:
        gap = sp.expand(self.c - (sp.re(pole) if pole.has(sp.I) else pole))
        return self.region.is_nonnegative(gap) or self.region.sign(gap) >= 0

    def by_size(self, u: Expr, below_one: Expr, above_one: Expr) -> Expr:
        """One formula for u < 1 and another for u > 1."""
        if u.has(x):
            scale, varying = u.as_independent(x, as_Add=False)
            base, power = varying.as_base_exp()
            if base != x:
                raise Unsolved
            left, right = (below_one, above_one)[:: self.region.sign(power)]
            before = sp.StrictLessThan(x, root(1 / scale, power), evaluate=False)
            return sp.Piecewise((left, before), (right, True), evaluate=False)
        side = self.region.sign(1 - u)
        return (below_one + above_one) / 2 if side == 0 else below_one if side > 0 else above_one

    def first(self, *routes: Callable[["Line"], Solved]) -> Solved:
        """The first of `routes` that succeeds. What the others assumed is forgotten."""

        def tried(route: Callable[[Line], Solved], region: Region) -> Any:
            try:
                return route(replace(self, region=region))
            except (Unsolved, UndecidedError):
                return None

        for route in routes:
            if (found := self.region.attempt(partial(tried, route))) is not None:
                return found
        raise Unsolved


def root(u: Expr, slope: Expr) -> Expr:
    """u**(1/slope), factor by factor: u^-z is this to the power -slope·z."""
    if slope == 1:
        return u
    factors = (factor.as_base_exp() for factor in sp.Mul.make_args(u))
    return sp.Mul(*(raised(base, exponent / slope) for base, exponent in factors))


def floor(value: Expr, region: Region) -> int:
    """The integer n with n ≤ `value` < n + 1; for symbols, the one that is then assumed."""
    value = opened(value)
    if value.is_Rational:
        return int(value.p // value.q)
    guess = int(region.size(value) // 1)
    for n in (guess, guess - 1):  # rounding may have reached the next integer
        if value.free_symbols and region.is_nonnegative(value - n):
            if region.assume(n + 1 - value):
                return n
        elif region.assume(value - n, n + 1 - value) or region.known_sign(value - n) == 0:
            return n
    raise UndecidedError(f"The integer part of {value} is undecided.")
