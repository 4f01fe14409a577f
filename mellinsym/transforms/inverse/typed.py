"""A transform as a user types it: checked to be one, and inverted."""

from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from mellinsym import abc
from mellinsym.errors import AssumptionError
from mellinsym.numerics import progress
from mellinsym.symbolic import Scope, cached, exact, mapped, require_free_names
from mellinsym.transforms.inverse.existence import convergent_part
from mellinsym.transforms.inverse.formula import closed_inverse
from mellinsym.transforms.inverse.integrals.singularities import analytic_part, next_pole
from mellinsym.transforms.inverse.integrals.standard_form import standard_terms
from mellinsym.transforms.inverse.result import Inverse
from mellinsym.transforms.strip import Strip


def inverse_mellin(transform: object, strip: object, z: sp.Symbol | None = None) -> Inverse:
    """The function f on (0, oo) whose Mellin transform ∫ f(x) x^(z-1) dx is `transform`.

    The answer is in named functions where the table has them, a Meijer G for any other ratio of
    gammas and sines with rational slopes, and otherwise numerical.

    Parameters
    ----------
    transform
        A SymPy expression, which may hold floats and symbolic parameters.
    strip
        ``(lower, upper)``, for lower < Re z < upper. Either end may be infinite or symbolic, and
        one may be None, for as far as the next pole. Different strips give different functions.
    z
        The variable, if there are also parameters. By default the one named z, or else s.

    Returns
    -------
    Inverse
        Callable on positive points, with the formula in ``abc.x`` as ``expr``, what was assumed
        of the parameters as ``conditions``, and the derivation as ``steps()``.

    Raises
    ------
    AssumptionError
        If the strip holds a singularity, or no function has this transform.

    Examples
    --------
    >>> s = sp.Symbol("s")
    >>> inverse_mellin(sp.pi / sp.sin(sp.pi * s), strip=(0, 1))
    Inverse(1/(x + 1))
    >>> inverse_mellin(sp.gamma(s), strip=(-1, 0))
    Inverse(-1 + exp(-x))
    >>> inverse_mellin(sp.gamma(s), strip=(-1, 1))
    Traceback (most recent call last):
    mellinsym.errors.AssumptionError: The transform has a pole at z = 0, inside the strip (-1, 1)...
    """
    ends = _ends(strip)
    return _inverse(_in_z(transform, z, ends), ends)


def _ends(strip: Any) -> tuple[Expr | None, Expr | None]:
    ends = (strip.inf, strip.sup) if isinstance(strip, sp.Interval) else strip
    if not isinstance(ends, tuple | list | np.ndarray | sp.Tuple) or np.shape(ends) != (2,):
        raise ValueError(f"strip must be a pair (lower, upper), such as (0, oo), not {strip!r}.")
    lower, upper = (None if end is None else exact(end, "An end of the strip") for end in ends)
    if lower is upper is None:
        raise ValueError("Give at least one end of the strip: each strip has its own inverse.")
    if any(end is not None and end.is_extended_real is False for end in (lower, upper)):
        raise ValueError(f"The ends of the strip must be real, but they are {lower} and {upper}.")
    return lower, upper


def _in_z(transform: Any, variable: sp.Symbol | None, ends: tuple[Expr | None, ...]) -> Expr:
    """A user's transform as an exact expression in ``abc.z``."""
    if isinstance(transform, sp.Lambda):
        transform, variable = transform.expr, transform.variables[0]
    expr = exact(transform, "The transform")
    parameters = set().union(*(end.free_symbols for end in ends if end is not None))
    names = {symbol.name for symbol in expr.free_symbols - parameters}
    if variable is None:
        names = names & {"z"} or names & {"s"} or names or {"z"}
        if len(names) > 1:
            raise ValueError(f"{expr} has several symbols: name its variable with z=.")
    elif not isinstance(variable, sp.Symbol):
        raise ValueError(f"z= takes the SymPy symbol that is the variable, not {variable!r}.")
    elif variable.name not in names:
        raise ValueError(f"The transform must depend on {variable}, and its strip must not.")
    name = names.pop() if variable is None else variable.name
    same = {symbol for symbol in expr.free_symbols if symbol.name == name}
    require_free_names((expr.free_symbols - same) | parameters, "xz")
    expr = expr.xreplace(dict.fromkeys(same - {abc.z}, abc.z))
    if expr.has(sp.Derivative):
        expr = expr.doit()
    if expr.has(sp.I) and expr.is_rational_function(abc.z):
        expr = sp.cancel(expr)  # conjugate poles, written out
    if expr.has(sp.I, sp.zoo, sp.oo, -sp.oo, sp.nan, sp.Piecewise, sp.Integral, sp.Sum):
        raise ValueError(f"{expr} is not an explicit formula that is real for real z.")
    return expr


@cached
@progress("the inverse transform")
def _inverse(expr: Expr, ends: tuple[Expr | None, Expr | None]) -> Inverse:
    scope = Scope(expr, *ends)
    transform, lower, upper = scope.inside
    region, terms = scope.region, standard_terms(transform)
    for term in terms:
        if not region.assume(term.base):
            raise AssumptionError(f"({term.base})**z is not real: its base must be positive.")
    lower = next_pole(terms, upper, -1, region) if lower is None else lower
    upper = next_pole(terms, lower, 1, region) if upper is None else upper
    if lower == sp.oo or upper == -sp.oo or not region.assume(upper - lower):
        return _with_real_parameters(expr, ends)
    given = Strip(lower, upper)
    strip = convergent_part(terms, analytic_part(terms, given, region), region)
    pieces, unordered = scope.outside(closed_inverse(terms, strip, region))
    return Inverse(expr, scope.outside(strip), pieces, scope.conditions, unordered)


def _with_real_parameters(expr: Expr, ends: tuple[Expr | None, Expr | None]) -> Inverse:
    """A strip such as (0, -a) shows that its plain symbols are not meant to be positive."""
    given = sp.Tuple(*(end for end in ends if end is not None))
    real = {s: sp.Dummy(s.name, real=True) for s in given.free_symbols if s.is_real is None}
    if not real:
        raise ValueError(f"The strip {ends} is empty: its lower end must be below its upper end.")
    lower, upper = (None if end is None else end.xreplace(real) for end in ends)
    found, back = _inverse(expr.xreplace(real), (lower, upper)), {b: a for a, b in real.items()}
    return replace(mapped(found, lambda part: part.xreplace(back)), transform=expr)
