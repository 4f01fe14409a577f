"""What `Model.check` returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

import mpmath
import sympy as sp

from mellinsym.display import Table
from mellinsym.numerics import working_precision
from mellinsym.theory.arguments import compact

Verdict = Literal["proved", "refuted", "unrefuted"]
Point = dict[sp.Symbol, sp.Expr]

_DIGITS = 20
_SHOWN_DIGITS = 6


@dataclass(frozen=True, repr=False)
class ClaimCheck:
    """The verdict on an inequality for one model. Made by `Model.check`.

    Attributes
    ----------
    claim
        The inequality.
    verdict
        "proved" by exact reasoning on closed forms, "refuted" by a counterexample, or "unrefuted".
    reason
        What the verdict rests on.
    counterexample
        If refuted, exact values for those of ``abc.k`` and ``abc.n`` that the claim depends on.
    tightest
        The counterexample, or else the point at which the claim came nearest to failing.
    ratio
        There, the side that is claimed to be the smaller, over the other. Where the reason
        speaks of bounds or leading terms, it is the least that this can be.
    searched
        For k and n, the ends of the range that was searched.
    """

    claim: sp.Basic
    verdict: Verdict
    reason: str
    counterexample: Point | None = field(default=None, hash=False)
    tightest: Point | None = field(default=None, hash=False)
    ratio: Any = None
    searched: dict[sp.Symbol, tuple[sp.Expr, sp.Expr]] = field(default_factory=dict, hash=False)

    def _details(self) -> list[tuple[str, str]]:
        rows = [("reason", self.reason)]
        if self.tightest:
            name = "counterexample" if self.counterexample else "tightest"
            rows.append((name, shown(self.tightest)))
        if self.ratio is not None:
            rows.append(("ratio", _ratio_text(self.ratio)))
        if self.verdict == "unrefuted" and self.searched:
            spans = (
                f"{symbol} = {short(low)}"
                if low == high
                else f"{short(low)} ≤ {symbol} ≤ {short(high)}"
                for symbol, (low, high) in self.searched.items()
            )
            rows.append(("searched", ", ".join(spans)))
        return rows

    def __repr__(self) -> str:
        lines = (f"  {name}: {text}" for name, text in self._details())
        return "\n".join([f"{self.verdict}: {self.claim}", *lines])

    def _repr_html_(self) -> str:
        return Table(self.claim, ("verdict", self.verdict), self._details())._repr_html_()


def short(number: sp.Expr) -> str:
    """An exact number as a decimal, such as 1e300."""
    return compact(number, 12).text


def shown(point: Point) -> str:
    """A point as text."""
    return ", ".join(f"{symbol} = {short(value)}" for symbol, value in point.items())


def _ratio_text(ratio: Any) -> str:
    """Near 1, the distance from 1 is what matters."""
    with working_precision(2 * _DIGITS) as mp:
        gap = mp.mpf(ratio) - 1
        if 0 < abs(gap) < 10**-4:
            return f"1 {'+' if gap > 0 else '-'} {mp.nstr(abs(gap), 2)}"
    return str(mpmath.nstr(ratio, _SHOWN_DIGITS)).lstrip("+")
