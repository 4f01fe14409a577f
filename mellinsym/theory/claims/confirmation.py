"""Both sides of a claim at one point, with error bounds, by routes that the search did not take."""

from contextlib import suppress
from functools import partial

import flint
import sympy as sp

from mellinsym.abc import k, n
from mellinsym.numerics import as_ball
from mellinsym.symbolic import attempt
from mellinsym.theory import formulas
from mellinsym.theory.claims.claim import Claim, Standing
from mellinsym.theory.claims.enclosures import (
    DIGITS,
    Ball,
    closed_form,
    enclosure,
    far_degenerate,
    far_linear,
    fast_component,
    precision_for,
)
from mellinsym.theory.claims.survey import Survey
from mellinsym.theory.risk.evaluation import COMPONENTS

_SECONDS = 10.0
_PRECISE_REACH = 32  # times the transforms' scale: up to here the exact risk is cheap to 20 digits
_CLEAR_OF_A_ZERO = 0.95  # and up to this share of the first zero of M φ
_IN_THE_BOUNDS = (formulas.kernel_mass, formulas.delta, formulas.lambda_)


def confirm(
    claim: Claim, survey: Survey, cutoff: sp.Expr, size: sp.Expr, suspected: bool
) -> tuple[Standing | None, str]:
    """How the claim stands, and by which route; or what kept every route from telling.

    Where it is `suspected` to fail, the exact risk takes its precise route whenever that is cheap.
    """
    setting, claim = survey.setting, claim.only_at(cutoff, size)
    near = cutoff <= min(_PRECISE_REACH * survey.scale, _CLEAR_OF_A_ZERO * survey.zero)
    components = [
        s for s in claim.quantities if s in COMPONENTS and not survey.is_infinite(s, cutoff)
    ]

    def value(symbol: sp.Symbol) -> Ball:
        infinite = survey.is_infinite(symbol, cutoff)
        return flint.arb.pos_inf() if infinite else enclosure(setting, symbol, cutoff)

    def bounded(symbol: sp.Symbol) -> Ball:
        degenerate = far_degenerate(setting, survey.reach, cutoff)
        if symbol == formulas.zeta2:
            return degenerate
        return far_linear(setting, survey.reach, value, degenerate)

    precise = value, f"Both sides were computed to {DIGITS} digits."
    fast = (
        partial(fast_component, setting, cutoff=cutoff),
        "The gap is over a thousand times the error of the exact risk.",
    )
    bounds = bounded, "The exact risk was enclosed between proven bounds."
    if not components:
        routes = [precise]
    elif cutoff > survey.reach:
        cheap = all(closed_form(setting, symbol) is not None for symbol in _IN_THE_BOUNDS)
        routes = [bounds, fast] if cheap else [fast, bounds]
    elif suspected:
        routes = [precise, fast] if near else [fast, precise]
    else:
        routes = [fast, precise] if near else [fast]

    def first_to_tell() -> tuple[Standing | None, str]:
        found: tuple[Standing | None, str] = None, "its sides cannot be computed there"
        for route, method in routes:
            with suppress(ValueError, OverflowError):
                values = {s: (route if s in components else value)(s) for s in claim.quantities}
                standing = claim.at({**values, k: as_ball(cutoff), n: as_ball(size)})
                if standing.holds or standing.fails:
                    return standing, method
                found = standing, "its sides cannot be told apart there"
        return found

    with precision_for(as_ball(cutoff), as_ball(size)):
        return attempt(_SECONDS, first_to_tell, "a confirmation") or (None, "that is unconfirmed")
