"""The linear part ζ₁, the asymptotic variance 4·Var h(Y), and the influence function h."""

import sympy as sp

from mellinsym.abc import k, t, x, z
from mellinsym.display import Cell, Math
from mellinsym.errors import AssumptionError
from mellinsym.functionals import weight_in_z
from mellinsym.symbolic import joined, monomial, raised
from mellinsym.theory.asymptotics.double_integrals import variance_limit
from mellinsym.theory.asymptotics.linear_part import H_K, linear_part
from mellinsym.theory.asymptotics.spectra import NO_MOMENT, Spectra, Trend, neat
from mellinsym.theory.quantities.integrands import LAMBDA, Integrand
from mellinsym.transforms import Strip, invert, tidied

_ERROR = Integrand(signal=0, error=1, weight=0)
_VARIANCE = Math(r"4\zeta_1(k)", "4ζ₁(k)")


def linear(spectra: Spectra) -> sp.Expr:
    """ζ₁."""
    if not spectra.has_finite_moment:
        return sp.oo
    if is_degenerate(spectra):
        raise AssumptionError("h(Y) is constant, so ζ₁ tends to 0, at a speed that has no formula.")
    bounded, term = linear_part(spectra)
    return Trend(term()).at(k) if term and not bounded else variance(spectra) / 4


def variance(spectra: Spectra) -> sp.Expr:
    """The limit of 4ζ₁."""
    if not spectra.has_finite_moment or not (part := linear_part(spectra)).bounded:
        cause = "ζ₁ grows without bound" if spectra.has_finite_moment else NO_MOMENT
        return spectra.infinite(cause, _VARIANCE)
    if is_degenerate(spectra):
        spectra.note(lambda: sp.S.Zero, (H_K, " converges to h, and h(Y) is constant"), _VARIANCE)
        return sp.S.Zero
    value = 4 * variance_limit(spectra, 1)
    reason: Cell = (H_K, " converges to h, and this is 4 Var h(Y)")
    if part.term:
        recorded = len(spectra.steps)
        value += neat(4 * part.term().amplitude)
        del spectra.steps[recorded:]  # the ripple is not all of ζ₁
        reason = "4 Var h(Y), and four times the mean square of the ripple that the cut-off leaves"
    spectra.note(lambda: value, reason, _VARIANCE)
    return value


def is_degenerate(spectra: Spectra) -> bool:
    """Whether Var h(Y) is 0. Without noise h is f·x^(2c-1), which is flat for a uniform signal."""
    on, pieces = spectra.on, spectra.on.put(spectra.signal.source.pieces)
    if spectra.size(_ERROR) or spectra.weight.has(t) or not pieces:
        return False
    terms = [h for piece in pieces if (h := monomial(piece.expr * x ** on.put(2 * spectra.c - 1)))]
    flat = (on.is_zero(power) and on.is_zero(height - terms[0][0]) for height, power in terms)
    return len(terms) == len(pieces) and all(flat)


def influence(spectra: Spectra) -> sp.Expr:
    """h(x), which is x^(2c-1) times the inverse transform of w²·M f(z)/M φ(2c - z)."""
    on, c = spectra.on, spectra.on.put(spectra.c)
    if spectra.diverges(LAMBDA) and (not (part := linear_part(spectra)).bounded or part.term):
        raise AssumptionError("h_k has no limit in the mean square.")
    weight = on.put(spectra.weight)
    quotient = spectra.transform(spectra.signal) / spectra.transform(spectra.error, 2 * c - z)
    along = weight * (quotient * x ** (2 * c - 1 - z)).xreplace({z: c + 2 * sp.pi * sp.I * t})
    integral = sp.Integral(along, (t, -sp.oo, sp.oo))
    subject = Math("h(x)", "h(x)")
    spectra.note(lambda: integral, ("the limit of ", H_K), subject, "=")
    if not weight.is_rational_function(t):
        return integral
    # The quotient's strip ends at zeros of M φ, so only the line itself is known to lie in it.
    pieces = invert(
        tidied(quotient * weight_in_z(weight, c)), Strip(c, c), on.region.conditions
    ).pieces
    if pieces is None:
        return integral
    value = joined(tuple(p._replace(expr=_times_power(p.expr, 2 * c - 1)) for p in pieces))
    spectra.note(lambda: value, "an inverse Mellin transform", relation="=")
    return value


def _times_power(expr: sp.Expr, power: sp.Expr) -> sp.Expr:
    product = expr * raised(x, power)
    return min(sp.powsimp(product), sp.powsimp(sp.expand_mul(product)), key=sp.count_ops)
