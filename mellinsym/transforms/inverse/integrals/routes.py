"""Closed forms for (1/2πi) ∫ F(z) dz up a vertical line.

With F = M(z)·x^-z this is the inverse transform; with F = M(z)·M(2c - z)·w² it is the frequency
side of Plancherel's identity. Each route takes one summand, as u^-z times a kernel.
"""

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import Expr

from mellinsym.abc import t, x, z
from mellinsym.display import Step
from mellinsym.symbolic import Region, Unsolved
from mellinsym.transforms.chains import listed
from mellinsym.transforms.inverse.integrals.barnes import (
    barnes_integral,
    coarser,
    hypergeometric,
    meijer,
    named,
    periodic,
)
from mellinsym.transforms.inverse.integrals.contour import Line, Solved, added
from mellinsym.transforms.inverse.integrals.parametric import (
    by_euler,
    by_parameter,
    by_parseval,
    by_series,
)
from mellinsym.transforms.inverse.integrals.residues import rational_integral
from mellinsym.transforms.inverse.integrals.special import gaussian_integral, special_integral
from mellinsym.transforms.inverse.integrals.standard_form import (
    others,
    standard_terms,
    without_polygammas,
)
from mellinsym.transforms.inverse.integrals.waves import rotated_integral
from mellinsym.transforms.summands import Summand

_BY_PARTS = "integration by parts, since polygamma functions arise in the derivatives of gammas"


def line_integral(
    expr: Expr, c: Expr, region: Region, steps: list[Step] | None = None
) -> Expr | None:
    """(1/2πi) ∫ `expr` dz along Re z = c, which is ∫ expr(c + 2πit) dt; None if no route fits.

    On success `steps` is extended by the equalities that lead from the latter to the value.

    >>> line_integral(4 / ((z + 1) * (2 - z)), sp.S.Half, Region(), steps := [])
    4/3
    >>> steps[-1].reason
    'closing the contour to the left, the residues at z = -1'
    """
    return integral_of_terms(standard_terms(expr), Line(c, region), steps)


def integral_of_terms(terms: list[Summand], line: Line, steps: list[Step] | None) -> Expr | None:
    """`line_integral` of a sum of `standard_terms`."""
    try:
        reduced = without_polygammas(terms)
        parts = [_integral(term, line) for term in reduced]
    except Unsolved:
        return None
    solved = added(parts)
    if steps is not None:
        if reduced is not terms:
            steps.append(Step(along(sp.Add(*(r.expr for r in reduced)), line.c), _BY_PARTS))
        if rewritings := dict.fromkeys(name for part in parts for name in part.rewritings):
            forms = (p.form() if p.form else r.expr for p, r in zip(parts, reduced, strict=True))
            steps.append(Step(along(sp.Add(*forms), line.c), " and ".join(rewritings)))
        opening = ("term by term: ",) if len(parts) > 1 else ()
        reasons = listed(solved.reasons or ("it vanishes",), "; ")
        steps.append(Step(solved.value, (*opening, *reasons)))
    return solved.value


def along(expr: Expr, c: Expr) -> Expr:
    """∫ expr(c + 2πit) dt, unevaluated."""
    return sp.Integral(expr.xreplace({z: c + 2 * sp.pi * sp.I * t}), (t, -sp.oo, sp.oo))


def _integral(term: Summand, line: Line) -> Solved:
    u = sp.powsimp(1 / term.base) if not term.base.has(x) else 1 / term.base
    routes: list[Callable[[Line], Solved]]
    if term.gaussian != 0 and term.other == 1:
        routes = [partial(gaussian_integral, term, u)]
    elif term.other == 1 and not term.gammas and not line.merging:
        routes = [partial(rational_integral, term, u)]
    elif all(isinstance(f.as_base_exp()[0], sp.sin | sp.cos) for f in others(term)):
        routes = [
            lambda line: barnes_integral(term, u, line, named),
            partial(rotated_integral, term, u),
            lambda line: barnes_integral(term, u, line, coarser, periodic, hypergeometric, meijer),
        ]
    else:
        routes = [
            partial(route, term, u)
            for route in (special_integral, by_parameter, by_series, by_euler, by_parseval)
        ]
    return line.first(*routes)
