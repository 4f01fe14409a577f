"""Whether a typed transform is small enough, far up a line, to be that of a function."""

from contextlib import suppress

import numpy as np
import sympy as sp
from sympy import Expr, S

from mellinsym.abc import z
from mellinsym.errors import AssumptionError
from mellinsym.numerics import compile_log
from mellinsym.symbolic import Region, UndecidedError
from mellinsym.transforms.inverse.integrals.ratio import reflected
from mellinsym.transforms.inverse.integrals.residues import degree
from mellinsym.transforms.line.decay.envelope import Source, envelope
from mellinsym.transforms.strip import Strip
from mellinsym.transforms.summands import Summand

# Where an undecided decay is measured: over two octaves, since the modulus may oscillate.
_HEIGHTS = np.outer([1e2, 1e4], np.geomspace(1, 2, 24))
_SERIES_HEIGHTS = np.outer([4, 64], np.geomspace(1, 2, 4))  # a pFq or G is slow at high order
_LEAST_FALL = 0.5  # of log |F| from one to the other

_GROWS = "it grows exponentially up a vertical line"
_STAYS = (
    "it does not tend to 0 up a vertical line, so its inverse holds a point mass, a derivative of "
    "one or a principal value"
)


def convergent_part(terms: list[Summand], strip: Strip, region: Region) -> Strip:
    """The part of `strip` on which the sum of `terms` is the transform of a function.

    Raises
    ------
    AssumptionError
        If there is none.
    """
    doubtful = []
    for term in terms:
        plain = reflected(term)
        if plain.other == 1 and len(terms) == 1:
            return _of_gammas(plain, strip, region)
        if plain.other == 1:
            with suppress(AssumptionError):  # another term may cancel its growth
                strip = _of_gammas(plain, strip, region)
                continue
        doubtful.append(term.expr)
    if doubtful:
        _require_decay(sp.Add(*doubtful), strip.inside, region)
    return strip


def _of_gammas(term: Summand, strip: Strip, region: Region) -> Strip:
    """By Stirling's formula, |term| ≍ exp(-π·rate·|Im z|/2)·|Im z|**power.

    Where the power depends on Re z the function oscillates. Its Mellin integral then converges,
    if only conditionally, for as long as the power is below 1/2.
    """
    rate = sp.Add(*(count * abs(w.coeff(z)) for w, count in term.gammas.items()))
    for scale in (term.gaussian, rate):
        if sign := region.sign(scale):
            if sign < 0:
                raise _no_function(_GROWS)
            return strip
    power = sp.Add(*(count * (argument - S.Half) for argument, count in term.gammas.items()))
    power += degree(term.rational)
    if (slope := power.coeff(z)) == 0:
        if not region.assume(-power):
            raise _no_function(_STAYS)
        return strip
    (lower, upper), edge = strip, sp.expand(z + (S.Half - power) / slope)
    if region.sign(slope) > 0:
        upper = region.least([upper, edge])
    else:
        lower = region.greatest([lower, edge])
    if not region.assume(upper - lower):
        raise _no_function(f"the Mellin integral diverges beyond Re z = {edge}")
    return Strip(lower, upper)


def _require_decay(expr: Expr, c: Expr, region: Region) -> None:
    parts = envelope(Source(expr, None, S.One, (), ()), c, region.conditions) or (sp.nan,)
    for index, part in enumerate(parts):
        if part.has(sp.nan, sp.Piecewise):
            break
        if (sign := region.sign(part)) > 0:
            return
        if sign < 0 or index == len(parts) - 1:
            raise _no_function(_STAYS if index == len(parts) - 1 else _GROWS)
    # No asymptotic formula settles it, so values have to.
    log = compile_log(region.at_point(expr, z), z)
    heights = _SERIES_HEIGHTS if expr.has(sp.hyper, sp.meijerg) else _HEIGHTS
    low, high = log(region.size(c) + 1j * heights).real.max(axis=1)
    if not high < low - _LEAST_FALL:
        raise UndecidedError(
            f"{expr} is no smaller at Im z = {heights[1, 0]:g} than at {heights[0, 0]:g}, but the "
            "transform of a function tends to 0 up a vertical line."
        )


def _no_function(cause: str) -> AssumptionError:
    return AssumptionError(f"No function has this transform on this strip: {cause}.")
