"""The frequency side: ∫ |M(c + 2πit)|² w²(t) dt, from the transform alone."""

from dataclasses import replace
from functools import partial

import sympy as sp
from flint import arb

from mellinsym.abc import t, x, z
from mellinsym.display import Cell, Math, Step
from mellinsym.functionals.conditions import assume_exact_order
from mellinsym.functionals.functional import Functional
from mellinsym.functionals.plancherel.spectrum import integrand_decay, whole_spectrum
from mellinsym.functionals.side import Record, Side, divergent
from mellinsym.symbolic import (
    LocalOrder,
    Piece,
    Region,
    cached,
    order_at_lower,
    order_at_upper,
)
from mellinsym.transforms import (
    MellinPair,
    line_integral,
    modulus_squared,
    tidied,
)

_INTEGRAND = Math(r"|\mathcal{M}[f]|^2 w^2", "|M[f]|² w²")


@cached
def weight_in_z(weight: sp.Expr, c: sp.Expr) -> sp.Expr:
    """A rational w², continued off the line z = c + 2πit."""
    return sp.factor(weight.xreplace({t: (z - c) / (2 * sp.pi * sp.I)}))


def _obstacle(pair: MellinPair, functional: Functional, region: Region) -> Side | None:
    """The side, if its integrand does not provably converge like a power or faster."""
    first, last = functional.weight_pieces[0], functional.weight_pieces[-1]
    if 0 in functional.weight_poles:
        order = order_at_lower(first, region)
        if not region.assume(order.power + 1):
            return _beyond_convergence(order, first.near_lower, (t, " = 0"), region)
    steep = functional.weight_order == sp.oo
    decay = integrand_decay(pair, functional.line, functional.weight_order)
    if not steep and (decay is None or region.assume(decay - 1)):
        return None
    if (envelope := pair.envelope(functional.line)) is None or sp.nan in envelope:
        return Side(reason=("it is not known whether ", _INTEGRAND, " is integrable"))
    gaussian, exponential, power = envelope
    spectrum = sp.exp(-2 * gaussian * x**2 - 2 * exponential * x) * x ** (-2 * power)
    # In y = 1/t, where dt brings the factor t².
    integrand = Piece(sp.powsimp(last.expr * spectrum * x**2), last.lower)
    if steep and order_at_upper(integrand, trial := region.copy()).power == -sp.oo:
        region.narrow_to(next(region.alternatives(trial), trial))  # convergence is of more use
    if region.assume((order := order_at_upper(integrand, region)).power + 1):
        return None
    logs = pair.log_power(functional.line)
    order = order._replace(logs=-sp.oo if logs.has(sp.nan) else order.logs + 2 * logs)
    return _beyond_convergence(order, integrand.near_upper, ("large ", t), region)


def _beyond_convergence(
    order: LocalOrder, function: sp.Expr, where: tuple[Cell, ...], region: Region
) -> Side:
    """For an integrand that is not below 1/y by a power, as y → 0."""
    if region.is_nonnegative(order.logs + 1) or region.assume(-1 - order.power):
        assume_exact_order(function, region)
        return divergent(_INTEGRAND, " is not integrable at ", *where)
    return Side(reason=("at ", *where, ", only logarithms can make ", _INTEGRAND, " integrable"))


def spectral_integral(pair: MellinPair, functional: Functional, region: Region) -> Side:
    """θ, for a functional whose line lies inside the strip."""
    c, weight, poles = functional.line, functional.weight_squared, functional.weight_poles
    if obstacle := _obstacle(pair, functional, region):
        return obstacle

    def statement() -> list[Step]:
        real = modulus_squared(pair.expr, c) * sp.factor_terms(weight, clear=True)
        why = (
            "the integrand is even, with ",
            Math(r"\mathcal{M}[f](z) = ", "M[f](z) = "),
            pair.expr,
        )
        weighted = (" and ", Math("w^2 = ", "w² = "), weight) if weight != 1 else ()
        return [Step(2 * sp.Integral(real, (t, 0, sp.oo)), (*why, *weighted))]

    def on_contour(integrand: sp.Expr) -> list[Step]:
        steps: list[Step] = []
        line_integral(integrand, c, region.copy(), steps)
        line = (Math("z = ", "z = "), c, Math(r"{} + 2\pi i t", " + 2πit"))
        contour = ("with ", *line, " the integrand is ", tidied(integrand), "; ")
        return [*statement(), replace(steps[0], because=(*contour, steps[0].because)), *steps[1:]]

    def solve(record: Record) -> sp.Expr | None:
        # The contour would pass a pole of the weight as if it were removable.
        if not pair.closed_form or not weight.is_rational_function(t) or poles:
            return None
        integrand = pair.expr * pair.expr.xreplace({z: 2 * c - z}) * weight_in_z(weight, c)
        if (value := region.attempt(partial(line_integral, integrand, c))) is not None:
            record.append(partial(on_contour, integrand))
        return value

    def quadrature(digits: int) -> arb:
        point = region.point(pair.free_symbols | functional.free_symbols)
        given = (pair.subs(point), functional.subs(point)) if point else (pair, functional)
        return whole_spectrum(*given, digits)

    return Side(solve, quadrature, statement=statement)
