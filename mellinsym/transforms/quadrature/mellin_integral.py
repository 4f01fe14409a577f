"""Mellin transforms by quadrature, for functions that have no closed form."""

from typing import Any

import flint
import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.numerics import (
    Array,
    SelfEvaluating,
    as_mpmath,
    ball_log,
    exclusive,
    from_mpmath,
    progress,
    to_mpmath,
    working_precision,
)
from mellinsym.symbolic import Piece, Pieces, joined
from mellinsym.transforms.quadrature.float_sums import float_logs
from mellinsym.transforms.quadrature.precise_sums import GUARD_DIGITS, precise_sum

# Float64 sums are good to 1e-15 of ∫|integrand|, so this much cancellation leaves ten digits.
_SMALLEST_FLOAT_VALUE = 1e-5
_RESCUED_DIGITS = 12  # at the points where float64 cancels
_USUALLY_LOST, _MOST_LOST = 2, 28  # digits by which a value lies below ∫|integrand|
_MAX_RESCUED_POINTS = 2000  # about a second's work


class MellinIntegral(SelfEvaluating):
    """M[f](z) left as an integral. The arguments are the pieces of f, and z."""

    smallest = _SMALLEST_FLOAT_VALUE

    @classmethod
    def of(cls, pieces: Pieces, argument: sp.Expr) -> "MellinIntegral":
        return cls(sp.Tuple(*(sp.Tuple(*piece) for piece in pieces)), argument)

    @property
    def pieces(self) -> Pieces:
        return tuple(Piece(*piece) for piece in self.args[0])

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return (self.args[0].free_symbols - {x}) | self.args[1].free_symbols

    def as_integral(self) -> sp.Integral:
        return sp.Integral(joined(self.pieces) * x ** (self.args[1] - 1), (x, 0, sp.oo))

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.as_integral())

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = printer._print(self.as_integral())
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _eval_evalf(self, prec: int) -> sp.Expr | None:
        if self.free_symbols:
            return None
        digits = int(prec / 3.32) + 1
        with working_precision(digits + _MOST_LOST + GUARD_DIGITS) as mp:
            value = self._resolved(to_mpmath(self.args[1], mp), digits, _USUALLY_LOST, _MOST_LOST)
            return from_mpmath(as_mpmath(value, mp), digits)

    @progress("the transform by quadrature")
    def log_values(self, points: Array) -> Array:
        logs = np.empty_like(points)
        for line in np.unique(points.real):
            on_line = points.real == line
            logs[on_line] = float_logs(
                self.pieces, float(line), points.imag[on_line], self.smallest
            )
        lost = np.flatnonzero(np.isnan(logs))
        if lost.size > _MAX_RESCUED_POINTS:
            raise _too_small(points[lost[0]])
        for index in lost:
            value = self._resolved(complex(points[index]), _RESCUED_DIGITS, _MOST_LOST)
            logs[index] = ball_log(value)
        return logs

    @exclusive
    def _resolved(self, point: Any, digits: int, *losses: int) -> flint.acb:
        """The value to `digits` of its own, allowing in turn for `losses` by cancellation."""
        for lost in losses:
            with flint.ctx.workdps(digits + lost + GUARD_DIGITS):
                value, size = precise_sum(self.pieces, flint.acb(point))
                if abs(value) * 10**lost > size:
                    return value
        raise _too_small(complex(point))

    def ball(self, point: flint.acb) -> flint.acb:
        """The value, to FLINT's precision less the guard digits, relative to ∫|integrand|."""
        return precise_sum(self.pieces, point)[0]


class _TolerantIntegral(MellinIntegral):
    smallest = 0.0


def tolerant(expr: sp.Expr) -> sp.Expr:
    """`expr` for uses that need only absolute accuracy: tiny values are noise, not errors."""
    return expr.xreplace(
        {node: _TolerantIntegral(*node.args) for node in expr.atoms(MellinIntegral)}
    )


def _too_small(point: complex) -> AccuracyError:
    return AccuracyError(
        f"This transform has no closed form, and at z = {point:.6g} it is too small for "
        "quadrature to resolve. Stay closer to the real axis (use a smaller cut-off)."
    )
