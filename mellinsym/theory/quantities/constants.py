"""The constant C_φ of the risk bound, (3.6)."""

from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AccuracyError
from mellinsym.laws import Distribution, PointMass, as_error
from mellinsym.numerics import (
    Context,
    compile_log,
    exported,
    maximum,
    precise_value,
    to_mpmath,
    working_precision,
)
from mellinsym.symbolic import (
    Piece,
    Region,
    Scope,
    cached,
    cut_at_singularities,
    exact,
    order_at_lower,
    order_at_upper,
)
from mellinsym.transforms import Chart, float_panels, w


def error_constant(error: object, c: object) -> float:
    """C_φ = max(1, sup φ·x^(2c-1) / E U^(2c-2)) as a float; inf where A1 (iv) fails."""
    if isinstance(law := as_error(error), PointMass):
        return np.inf
    law, line = Scope(law, exact(c, "c")).inside
    return float(precise_error_constant(law, line, 15))


@cached
def precise_error_constant(error: Distribution, c: sp.Expr, dps: int) -> Any:
    """C_φ to `dps` digits."""
    moment = error.moment(2 * c - 2)
    with working_precision(dps + 5) as mp:
        if moment == sp.oo or not is_bounded(error, 2 * c - 1):
            return exported(mp.inf)
        return exported(max(mp.one, _supremum(error, 2 * c - 1, mp) / to_mpmath(moment, mp)))


def weighted_density(error: Distribution, power: sp.Expr) -> list[Piece]:
    """φ(x)·x**power."""
    if error.pieces is None:
        raise AccuracyError(
            f"The density of {error} has no closed form, so its supremum is unknown."
        )
    return [piece._replace(expr=piece.expr * x**power) for piece in error.pieces]


def is_bounded(error: Distribution, power: sp.Expr, region: Region | None = None) -> bool:
    """Whether φ(x)·x**power is bounded. What that needs of parameters is assumed in `region`."""
    return assume_bounded(weighted_density(error, power), region or Region())


def assume_bounded(pieces: list[Piece], region: Region) -> bool:
    """Assume that the function is bounded; False if provably it is not."""
    for piece in cut_at_singularities(tuple(pieces), region):
        for power, logs in (order_at_lower(piece, region), order_at_upper(piece, region)):
            if not region.assume(power, strict=not region.is_nonnegative(-logs)):
                return False
    return True


def _supremum(error: Distribution, power: sp.Expr, mp: Context) -> Any:
    best = mp.zero
    for piece in weighted_density(error, power):
        chart = Chart(piece)
        function = piece.expr.xreplace({x: chart.position})
        # The panels that resolve the mass also resolve the peak; the ends are limits.
        grid = np.concatenate([panel.nodes for panel in float_panels(chart, -1.0)[0]])
        far = 3.0 * mp.dps + abs(grid).max()
        grid = np.concatenate([[-far], grid, [far]])
        heights = compile_log(function, w)(grid).real
        top = maximum(lambda at, f=function: abs(precise_value(f, w, at, mp)), grid, heights, mp)[1]  # type: ignore[misc]
        best = max(best, top)
    return best
