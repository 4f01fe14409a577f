"""The leading term of a function as x → 0+, with complex coefficients and on one branch."""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AssumptionError
from mellinsym.symbolic import (
    Expander,
    Expansion,
    L,
    Leading,
    Unexpandable,
    Unsettled,
    in_logarithm,
    raised,
)
from mellinsym.transforms.line.decay.branches import Branch, Unknown, may_be_complex
from mellinsym.transforms.line.decay.terms import LOG, Growth, Monomial, Wave

_DIGITS = (30, 90)  # a coefficient whose value changes between these precisions is rounding of 0
_AGREEMENT = 1e-10
_ROUNDING = 1e-80  # a point without a formula is known to far more digits than this


class NoExpansion(AssumptionError):
    """The function could not be expanded at one of its singular points."""

    def __init__(self, *_: object) -> None:
        super().__init__("The function could not be expanded at one of its singular points.")


class Local(NamedTuple):
    """coefficient·x**power·(-log x)**logs·exp(growth)."""

    coefficient: sp.Expr
    power: sp.Expr
    logs: sp.Expr = sp.S.Zero
    growth: sp.Expr = sp.S.Zero

    def in_frequency(self) -> Wave:
        """The term in which 1/x is the angular frequency 2πt."""
        if self.coefficient.has(Unsettled):
            return Wave.blurred({}, LOG)
        scale = raised(2 * sp.pi, -self.power)
        return Wave.of(self.coefficient) * Wave.power(-self.power, scale, self.logs)


class _ComplexExpander(Expander):
    def vanishes(self, coefficient: sp.Expr) -> bool:
        if coefficient.has(sp.Float) and not coefficient.has(Unknown):
            return bool(abs(self.region.at_point(coefficient).evalf(_DIGITS[1])) < _ROUNDING)
        if coefficient.is_zero is not None or coefficient.has(Unknown):
            return bool(coefficient.is_zero)
        if not may_be_complex(coefficient):
            return super().vanishes(coefficient)
        value = self.region.at_point(coefficient)
        rough, fine = (value.evalf(digits, maxn=digits).as_real_imag() for digits in _DIGITS)
        if not all(part.is_Number for part in fine):
            raise Unexpandable
        return not any(b and abs(a / b - 1) < _AGREEMENT for a, b in zip(rough, fine, strict=True))


def local_terms(build: Callable[[Expander], Expansion], on: Branch) -> list[Local]:
    """The terms of the expansion that `build` makes, other than those that others exceed."""

    def read(expand: Expander) -> tuple[Leading, sp.Expr]:
        terms, rest, growth = build(expand)
        return expand.leading(Expansion(terms, rest)), growth

    try:
        lowest, growth = on.follow(lambda region: _ComplexExpander.deep_enough(region, read))
    except Unexpandable:
        raise NoExpansion from None
    terms = []
    for power, value in lowest.terms.items():
        coefficient, logs, *slower = (
            local(in_logarithm(value), on) if value.has(L) else Local(value, sp.S.Zero)
        )
        if any(part != 0 for part in slower):
            raise AssumptionError("A factor such as log log t or exp(√log t) is no power of log t.")
        if not coefficient.has(Unsettled) and coefficient.free_symbols:
            on.is_zero(coefficient)  # where it is, the derivation starts again
        terms.append(Local(coefficient, power, -logs, growth))
    return terms


def local(expr: sp.Expr, on: Branch) -> Local:
    """The leading term of `expr`."""
    if not (terms := local_terms(lambda expand: expand(expr), on)):
        return Local(sp.S.Zero, sp.oo)
    best = terms[0]
    for term in terms[1:]:
        best = term if on.sign(term.power - best.power) < 0 else best
    return best


def term_at_infinity(expr: sp.Expr, on: Branch) -> Wave:
    """The leading term of a real function of x as x → oo."""
    found = local(expr.xreplace({x: 1 / x}), on)
    parts = [local(part, on) for part in sp.Add.make_args(found.growth) if part != 0]
    if found.coefficient.has(Unsettled) or any(part.growth != 0 for part in parts):
        raise AssumptionError(f"{expr} has no leading term in powers and exponentials.")
    size = Growth((Monomial(-part.power, part.logs), part.coefficient) for part in parts)
    return Wave(sp.S.One, size) * Wave.power(-found.power, found.coefficient, found.logs)
