"""One side of a Plancherel identity."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy as sp

from mellinsym.precision import Context, to_mpmath

DIGITS = 30

Quadrature = Callable[[Context, int], Any]
"""Computes an integral to the given digits, in a context that works with some more."""


@dataclass(frozen=True)
class Side:
    """An integral: its closed form (``oo`` if it diverges) and a way to compute it, as known."""

    closed: sp.Expr | None = None
    quadrature: Quadrature | None = None
    reason: str = ""
    """Why it diverges, or why nothing is known."""


def divergent(reason: str) -> Side:
    return Side(sp.oo, None, reason)


def weighted_sum(terms: list[tuple[sp.Expr, Side]]) -> Side:
    """Σ weight·side. A divergent term makes the sum diverge."""
    for _, side in terms:
        if side.closed == sp.oo or (side.closed is None and side.quadrature is None):
            return side
    known = all(side.closed is not None for _, side in terms)

    def quadrature(mp: Context, digits: int) -> Any:
        return mp.fsum(
            to_mpmath(w, mp) * s.quadrature(mp, digits) for w, s in terms if s.quadrature
        )

    return Side(sp.Add(*(w * side.closed for w, side in terms)) if known else None, quadrature)
