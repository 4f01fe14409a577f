"""SymPy's own integrator as a last symbolic resort: bounded in time, and checked numerically."""

from functools import cache, partial

import numpy as np
import sympy as sp
from scipy.special import loggamma

from mellinsym.abc import x, z
from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, compile_log, float_rule, refine
from mellinsym.symbolic import Pieces, Region, attempt, multiplied_out, oscillates
from mellinsym.transforms.forward.reading import read_term
from mellinsym.transforms.forward.rewriting import in_standard_functions
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral
from mellinsym.transforms.strip import Strip

SECONDS = 1.4
_CHECK_SECONDS = 15.0
_AGREEMENT = 1e-9
_ONLY_IN_SYMPY = (sp.besseli, sp.erfi, sp.Shi, sp.Chi, sp.fresnels, sp.fresnelc)


def transform_by_sympy(
    pieces: Pieces, absolute: Strip | None, region: Region
) -> tuple[sp.Expr, Strip] | None:
    """SymPy's transform and the strip it holds on, or None unless it passes the check.

    `absolute` is the strip of absolute convergence, if known. It overrules SymPy's, except that
    an oscillating function may converge beyond it.
    """
    if not _worth_asking(pieces):
        return None
    _fill_sympy_tables()
    if (answer := attempt(SECONDS, lambda: _ask_sympy(pieces), "SymPy's integrator")) is None:
        return None
    expr, strip, condition = answer
    if absolute is not None and not any(oscillates(piece.expr) for piece in pieces):
        strip = absolute
    elif absolute is not None:
        strip = Strip(sp.Min(strip.lower, absolute.lower), sp.Max(strip.upper, absolute.upper))
    needs = [] if condition == sp.true else sp.And.make_args(condition)
    if not all(need.is_Relational and need.rel_op[0] in "<>" for need in needs):
        return None
    trial = region.copy()
    positive = [need.gts - need.lts for need in needs] + [strip.upper - strip.lower]
    if not trial.assume(*positive):
        return None
    numeric = tuple(piece.at_point(trial) for piece in pieces)
    bounds = [trial.size(end) for end in strip]
    check = partial(agrees_with_quadrature, numeric, trial.at_point(expr, z), *bounds)
    if not attempt(_CHECK_SECONDS, check, "the check of SymPy's transform"):
        return None
    region.assume(*positive)
    return expr, strip


def _worth_asking(pieces: Pieces) -> bool:
    """SymPy multiplies two G-functions at most, as the rules do, but it knows a few more."""
    if not any(piece.expr.has(*_ONLY_IN_SYMPY) for piece in pieces):
        return False
    for piece in pieces:
        cuts = (piece.lower != 0) + (piece.upper != sp.oo)
        for summand in multiplied_out(in_standard_functions(piece.expr)):
            term = read_term(piece._replace(expr=summand), Region())
            if term is None or len(term.factors) + cuts > 2:
                return False
    return True


@cache
def _fill_sympy_tables() -> None:
    """SymPy fills them on first use, and would leave them half empty if stopped meanwhile."""
    sp.mellin_transform(sp.exp(-x), x, z)


def _ask_sympy(pieces: Pieces) -> tuple[sp.Expr, Strip, sp.Basic] | None:
    # SymPy understands Heaviside far better than Piecewise.
    function = sp.Add(
        *(
            expr
            * (sp.Heaviside(x - lower) if lower != 0 else 1)
            * (sp.Heaviside(upper - x) if upper != sp.oo else 1)
            for expr, lower, upper in pieces
        )
    )
    try:
        expr, strip, condition = sp.mellin_transform(function, x, z)
    except Exception:  # it fails in many ways, and quadrature stands behind it
        return None
    if expr.has(sp.Integral, sp.MellinTransform, sp.exp_polar, sp.Piecewise, sp.nan, sp.zoo):
        return None
    return expr, Strip(*map(sp.S, strip)), sp.S(condition)


def agrees_with_quadrature(pieces: Pieces, expr: sp.Expr, lower: float, upper: float) -> bool:
    """Test ∫ f(x) e^-x x^(s-1) dx = (1/2πi) ∫ M(z) Γ(s-z) dz near both edges of the strip.

    Both sides converge absolutely even if f oscillates, and a pole inside the strip breaks it.
    """
    if lower == -np.inf:
        lower = min(upper, 2) - 4
    upper = min(upper, lower + 8)
    damped = MellinIntegral.of(tuple(p._replace(expr=p.expr * sp.exp(-x)) for p in pieces), z)
    margin = min(0.2, (upper - lower) / 4)
    try:
        for line, s in ((lower + margin, upper + 0.5 + 1j), (upper - margin, upper + 1.5 - 2j)):

            def integrand(heights: Array, line: float = line, s: complex = s) -> Array:
                points = line + 1j * heights
                return np.exp(compile_log(expr, z)(points) + loggamma(s - points)) / (2 * np.pi)

            panels = refine(integrand, [-50, -16, -4, 0, 4, 16, 50], float_rule(), 100)
            expected = np.exp(compile_log(damped, z)(s))
            if not abs(sum(part.integral for part in panels) / expected - 1) < _AGREEMENT:
                return False
    except AccuracyError:
        return False
    return True
