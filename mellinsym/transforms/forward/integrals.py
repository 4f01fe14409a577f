"""Ordinary integrals in x: exact by the rule table, or tabulated by quadrature."""

from functools import lru_cache

import numpy as np
import sympy as sp
from numpy.polynomial import legendre

from mellinsym.abc import x
from mellinsym.numerics import Array, float_rule
from mellinsym.symbolic import Piece, Pieces, Region, derived_property, with_gaps
from mellinsym.transforms.forward.matching import transform_by_rules
from mellinsym.transforms.quadrature.substitution import Chart, float_panels
from mellinsym.transforms.values import value_at

_QUANTILE_STEPS = 2048


def exact_integral(
    pieces: Pieces, power: sp.Expr, region: Region, used: list[str] | None = None
) -> sp.Expr | None:
    """∫ f x**power dx, which the caller knows to converge; None if the rules do not reach.

    The rules that served are added to `used`, each with its source.

    >>> exact_integral((Piece(sp.exp(-x)),), sp.S(3), Region())
    6
    """
    total = sp.S.Zero
    for piece in pieces:
        matches = transform_by_rules(piece, region)
        if matches is None:
            return None
        value = value_at(sp.Add(*(match.expr for match in matches)), power + 1, region)
        if value is None:
            return None
        total += value
        if used is not None:
            used += dict.fromkeys(str(m.rule) for m in matches if str(m.rule) not in used)
    return total


def cumulative(
    pieces: Pieces, region: Region, *, tail: bool, used: list[str] | None = None
) -> Pieces | None:
    """∫ f over (x, oo) if `tail`, else over (0, x), on every interval; None as above."""
    tiles, passed, result = with_gaps(pieces), sp.S.Zero, []
    ordered = tiles[::-1] if tail else tiles
    for piece in ordered:
        part = _partial(piece, region, tail, used) if piece.expr != 0 else sp.S.Zero
        if part is None:
            return None
        result.append(piece._replace(expr=passed + part))
        if piece.expr != 0 and piece is not ordered[-1]:
            if (mass := exact_integral((piece,), sp.S.Zero, region, used)) is None:
                return None
            passed += mass
    return tuple(result[::-1] if tail else result)


def _partial(piece: Piece, region: Region, tail: bool, used: list[str] | None) -> sp.Expr | None:
    end, inner = sp.Dummy("end", positive=True), region.copy()
    inner.assume(end - piece.lower, piece.upper - end)
    whole = inner.copy()
    part = piece._replace(lower=end) if tail else piece._replace(upper=end)
    value = exact_integral((part,), sp.S.Zero, inner, used)
    # The formula is of no use if it holds for some x, or some parameters, only.
    return value.xreplace({end: x}) if value is not None and whole.implies(inner) else None


class CumulativeTable:
    """The integral of a non-negative function up to any x, to 1e-13 of its total."""

    def __init__(self, pieces: Pieces) -> None:
        self._charts = [Chart(piece) for piece in pieces]
        rule, self._panels = float_rule(), []
        for index, chart in enumerate(self._charts):
            panels, peak = float_panels(chart, 0.0)
            for part in panels:
                series = (
                    rule.coefficients(part.values) * np.exp(peak) * (part.upper - part.lower) / 2
                )
                self._panels.append(
                    (index, part.lower, part.upper, legendre.legint(series, lbnd=-1))
                )

    def __call__(self, points: Array) -> Array:
        coordinates = [chart.coordinate(points) for chart in self._charts]
        total = np.zeros(points.shape)
        for index, lower, upper, series in self._panels:
            local = 2 * (coordinates[index] - lower) / (upper - lower) - 1
            inside = abs(local) < 1
            total[inside] += legendre.legval(local[inside], series)
            total[local >= 1] += series.sum()
        return total

    @derived_property
    def quantiles(self) -> tuple[Array, Array]:
        """Probabilities and log x, close enough to interpolate linearly between."""
        local = np.linspace(-1, 1, _QUANTILE_STEPS)
        passed, levels, logs = 0.0, [], []
        for index, lower, upper, series in self._panels:
            levels.append(passed + legendre.legval(local, series))
            logs.append(self._charts[index].log_position(lower + (upper - lower) * (local + 1) / 2))
            passed += series.sum()
        return np.maximum.accumulate(np.concatenate(levels)) / passed, np.concatenate(logs)


cumulative_table = lru_cache(maxsize=64)(CumulativeTable)
