"""The tail of the integral over t for a density with several jumps or kinks, from far out.

The transform is then Σ R_j(z)·x_j**z. In its squared modulus each cross term turns like
(x_i/x_j)**(2πit), ever more often. On a ray at right angles to the line it decays instead.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import t, z
from mellinsym.functionals.functional import Functional
from mellinsym.functionals.plancherel.frequency import weight_in_z
from mellinsym.functionals.plancherel.spectrum import integrand_decay
from mellinsym.numerics import (
    Array,
    Context,
    elementwise,
    precise_rule,
    precise_value,
    precise_values,
    refine,
    to_mpmath,
)
from mellinsym.symbolic import cached, opened
from mellinsym.transforms import MellinPair, Summand, powers_of_lines, terms_of

_LEAST_TURNS = 20  # of the fastest cross term; up to there, following the waves is as cheap
_CLEARANCE = 2  # the start, in distances of the farthest pole, so that the rays pass none
_EDGES = (0, 1 / 16, 1 / 4, 1 / 2, 1)  # of the first panels, along a path on which the terms decay
_SPARE_DIGITS = 4  # for a factor that grows like a power along a ray


def turned_tail(
    pair: MellinPair, functional: Functional, start: sp.Expr, mp: Context, digits: int
) -> Any:
    """The integral over |t| > start; None where this method does not apply."""
    c, weight = functional.line, functional.weight_squared
    if (found := _waves(pair.expr, weight)) is None:
        return None
    terms, fading, reach = found
    turns = start * sp.log(terms[0].base / terms[-1].base)
    if turns < _LEAST_TURNS or start < _CLEARANCE * reach:
        return None
    if (power := integrand_decay(pair, c, functional.weight_order)) is None or power <= 1:
        return None
    line, height = to_mpmath(c, mp), 2j * mp.pi * to_mpmath(start, mp)
    sizes = [abs(precise_value(part, z, line + height, mp)) for part in (fading, terms[0].expr)]
    if sizes[0] > sizes[1] * mp.mpf(10) ** -(digits + _SPARE_DIGITS):
        return None
    depth, rule = (digits + _SPARE_DIGITS) * mp.ln10, precise_rule(mp, digits)

    def upwards(logs: Array) -> tuple[Array, Any]:
        return line + (above := height * elementwise(mp.exp)(logs)), above

    def leftwards(distances: Array) -> tuple[Array, Any]:
        return line + height - distances, -1

    def along(path: Callable[[Array], tuple[Array, Any]], expr: sp.Expr, nodes: Array) -> Array:
        points, slopes = path(nodes)
        values = precise_values(expr, z, list(points), mp) * slopes / (2j * mp.pi)
        return elementwise(mp.re)(values)

    total = mp.zero
    for first, second in combinations_with_replacement(terms, 2):
        steady = first.base == second.base
        rate = to_mpmath(power - 1 if steady else sp.log(first.base / second.base), mp)
        product = first.expr * second.expr.xreplace({z: 2 * c - z}) * weight_in_z(weight, c)
        function = partial(along, upwards if steady else leftwards, product)
        panels = refine(
            function, [depth / rate * edge for edge in _EDGES], rule, settled_size=total
        )
        total += (1 if first is second else 2) * mp.fsum(panel.integral for panel in panels)
    return 2 * total


@cached
def _waves(transform: sp.Expr, weight: sp.Expr) -> tuple[list[Summand], sp.Expr, float] | None:
    """The terms by decreasing x_j; those that fade exponentially; and the farthest pole's |t|."""
    every = sorted(terms_of(transform), key=lambda term: -float(term.base))
    fading = [term for term in every if _fades(term)]
    terms = [term for term in every if term not in fading]
    if len(terms) < 2 or not weight.is_rational_function(t) or not all(map(_is_tame, terms)):
        return None
    denominators = [
        sp.denom(sp.together(part)) for part in (weight, *(term.rational for term in terms))
    ]
    factors = {
        f.as_base_exp()[0]
        for part in denominators
        for f in sp.Mul.make_args(sp.factor(opened(part)))
    }
    in_t = [abs(root) for f in factors if f.has(t) for root in _roots(f, t)]
    in_z = [abs(root.imag) / (2 * np.pi) for f in factors if f.has(z) for root in _roots(f, z)]
    return terms, sp.Add(*(term.expr for term in fading)), float(max([0, *in_t, *in_z]))


def _roots(polynomial: sp.Expr, variable: sp.Symbol) -> Array:
    return np.roots([float(value) for value in sp.Poly(polynomial, variable).all_coeffs()])


def _is_tame(term: Summand) -> bool:
    """Whether R stays like a power of z off the real axis, as a balanced ratio of gammas does."""
    balance: dict[sp.Expr, int] = {}
    for argument, count in term.gammas.items():
        balance[argument.diff(z)] = balance.get(argument.diff(z), 0) + count
    return powers_of_lines(term.other) and term.gaussian == 0 and not any(balance.values())


def _fades(term: Summand) -> bool:
    speed = sp.Add(*(abs(argument.diff(z)) * count for argument, count in term.gammas.items()))
    return term.other == 1 and bool(term.gaussian > 0 or (term.gaussian == 0 and speed > 0))
