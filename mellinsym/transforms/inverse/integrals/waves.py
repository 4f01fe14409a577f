"""A sine beside gammas turns the argument of the inverse in the complex plane."""

from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr, S

from mellinsym.symbolic import Unsolved
from mellinsym.transforms.inverse.integrals.barnes import V, barnes_integral, named
from mellinsym.transforms.inverse.integrals.contour import Line, Solved
from mellinsym.transforms.inverse.integrals.ratio import Ratio
from mellinsym.transforms.summands import Summand, linear

_SUM = sp.Dummy("sum", positive=True)  # stands for 1 + V


def rotated_integral(term: Summand, u: Expr, line: Line) -> Solved:
    """sin(θz + φ)·u^-z is the imaginary part of exp(iφ)·(u·exp(-iθ))^-z."""
    waves = [f for f in sp.Mul.make_args(term.other) if isinstance(f, sp.sin | sp.cos)]
    if len(waves) != 1 or (argument := linear(waves[0].args[0])) is None:
        raise Unsolved
    angle, phase = argument[0], argument[1] + (sp.pi / 2 if isinstance(waves[0], sp.cos) else 0)
    rest = replace(term, other=term.other / waves[0])
    if not rest.gammas and rest.other == 1:
        raise Unsolved
    solved = barnes_integral(rest, u, line, partial(_turned, angle, phase))
    return Solved(solved.value, solved.reasons)


def _turned(angle: Expr, phase: Expr, ratio: Ratio, u: Expr, line: Line) -> Solved:
    angle = angle * line.unit
    # The gammas must outweigh the sine's growth, and 1 + V must keep clear of its cut.
    widest = sp.pi * min(S(ratio.count(1) + ratio.count(-1)) / 2, 1)
    if not line.region.assume(widest - angle, widest + angle):
        raise Unsolved
    solved = named(ratio, V, line)
    function = solved.value.xreplace({1 + V: _SUM, 1 + 1 / V: _SUM / V})
    # |1 + V|², and 1 + V in polar form as radius·exp(-i·turn).
    square, radius = 1 + 2 * u * sp.cos(angle) + u**2, sp.Dummy("radius", positive=True)
    if line.region.is_nonnegative(sp.pi / 2 - abs(angle)):
        turn = sp.atan(u * sp.sin(angle) / (1 + u * sp.cos(angle)))
    else:
        turn = angle / 2 + sp.atan(sp.tan(angle / 2) * (u - 1) / (u + 1))
    function = function.replace(
        lambda node: node.is_Pow and node.base == _SUM and node.exp.is_Integer and node.exp < 0,
        lambda node: (radius**2 / (1 + u**2 / V)) ** node.exp,  # u²/V is the conjugate of V
    )
    polar = {V: (u, angle), _SUM: (sp.sqrt(square), turn)}
    terms = sp.Add.make_args(sp.expand(function, power_exp=False))
    value = sp.Add(*(_imaginary_part(term, phase, polar) for term in terms))
    reason = "the sine or cosine as exponentials, which rotate the argument"
    return Solved(value.xreplace({radius: sp.sqrt(square)}), (reason, *solved.reasons))


def _imaginary_part(product: Expr, phase: Expr, polar: dict[Expr, tuple[Expr, Expr]]) -> Expr:
    """Im exp(i·phase)·`product`, in which each key of `polar` is its modulus·exp(-i·angle)."""
    size, varying = product.as_independent(*polar, as_Add=False)
    logarithm = None
    for factor in sp.Mul.make_args(varying) if varying != 1 else ():
        base, power = factor.as_base_exp()
        if base in polar:
            size, phase = size * polar[base][0] ** power, phase - power * polar[base][1]
        elif isinstance(factor, sp.exp):
            real, imaginary = (_imaginary_part(power, turn, polar) for turn in (sp.pi / 2, S.Zero))
            size, phase = size * sp.exp(real), phase + imaginary
        elif isinstance(factor, sp.log) and factor.args[0] in polar and logarithm is None:
            logarithm = polar[factor.args[0]]
        else:
            raise Unsolved
    if logarithm is None:
        return size * sp.sin(phase)
    modulus, angle = logarithm
    return size * (sp.log(modulus**2) / 2 * sp.sin(phase) - angle * sp.cos(phase))
