"""What a rule is.

A rule gives ∫ u^(s-1) g(u) du for one product g of standard factors. Scaling, x^a, x → x^p,
log factors, sums and pieces are applied to every rule by ``forward.matching``.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import TypeVar

import sympy as sp

from mellinsym.symbolic import opened
from mellinsym.transforms.forward.terms import Factor


class Support(Enum):
    """The range of u."""

    WHOLE = "(0, oo)"
    UNIT = "(0, 1)"
    BETWEEN = "(start, 1)"


class Effort(IntEnum):
    """How late a rule is tried, since its results are less familiar or slower to evaluate."""

    PLAIN = 0
    SERIES = 1
    """Hypergeometric results, once expanding has found nothing simpler."""
    GENERAL = 2
    """Results that may be G-functions, once everything else has failed."""


ANY = "any"
"""In a pattern, a factor of any kind."""


@dataclass(frozen=True)
class BasePair:
    """A transform in s, valid for lower < Re s < upper if all of `positive` are."""

    expr: sp.Expr
    lower: sp.Expr = -sp.oo
    upper: sp.Expr = sp.oo
    positive: tuple[sp.Expr, ...] = ()
    pole: sp.Expr | None = None
    """Where `expr` is only the finite part: the weight of log(1/ε), if |log u| < ε is left out."""


Formula = TypeVar("Formula", bound=Callable[..., BasePair | None])


@dataclass(frozen=True)
class Rule:
    """A base pair."""

    name: str
    support: Support
    pattern: tuple[tuple[str, int | None], ...]
    """The kind of each factor, and the power of u in it: 0 for log u, and None for any."""
    formula: Callable[..., BasePair | None]
    """Takes s and the factors, then `start` for Support.BETWEEN; None if it does not apply."""
    source: str
    effort: Effort

    def fits(self, factors: Sequence[Factor], *, powers: bool = True) -> bool:
        """Whether the factors, in this order, have the kinds and the `powers` of the pattern."""
        return len(factors) == len(self.pattern) and all(
            kind in (ANY, factor.kind) and (not powers or power in (None, factor.power))
            for (kind, power), factor in zip(self.pattern, factors, strict=True)
        )

    def __str__(self) -> str:
        return f"{self.source} (the {self.name} rule)"


RULES: list[Rule] = []


def rule(
    support: Support, *pattern: tuple[str, int | None], source: str, effort: Effort = Effort.PLAIN
) -> Callable[[Formula], Formula]:
    """Enter the decorated formula in the table, under its own name."""

    def register(formula: Formula) -> Formula:
        name = formula.__name__.replace("_", " ")
        RULES.append(Rule(name, support, pattern, formula, source, effort))
        return formula

    return register


def uncancelled(above: Iterable[sp.Expr], below: Iterable[sp.Expr]) -> list[sp.Expr]:
    """The a at which Π Γ(a + s) / Π Γ(b + s) starts a row of poles, and so may end a strip.

    Where a - b is 0, 1, 2, … the two gammas make a polynomial, and the function lacks that power.
    """
    kept = list(above)
    for b in below:
        steps = {gap: a for a in kept if (gap := opened(a - b)).is_Integer and gap >= 0}
        if steps:
            kept.remove(steps[min(steps)])
    return kept


def beta(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """The beta function as gammas, which the later steps can combine."""
    return sp.gamma(a) * sp.gamma(b) / sp.gamma(sp.expand(a + b))
