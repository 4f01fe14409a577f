"""The inverse transform, in closed form or numerically."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from mellinsym.abc import x, z
from mellinsym.display import Math, Step, Steps, latex
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import Array, exclusive, progress, real_values, require_numbers
from mellinsym.symbolic import Pieces, Scope, cached, exact, joined
from mellinsym.transforms.inverse.formula import Formula, closed_inverse
from mellinsym.transforms.inverse.integrals.routes import along
from mellinsym.transforms.inverse.integrals.standard_form import standard_terms
from mellinsym.transforms.inverse.numerical import numerical_inverse
from mellinsym.transforms.strip import Strip


@dataclass(frozen=True)
class Inverse:
    """The function that has a given Mellin transform. Made by `inverse_mellin` or a pair.

    Attributes
    ----------
    transform, strip
        The transform in ``abc.z``, and the strip on which it was inverted.
    pieces
        The function on its intervals. None without a closed form, or where parameters decide the
        order of its breakpoints.
    conditions
        What is assumed of symbolic parameters. A symbol without assumptions is taken positive.
    """

    transform: sp.Expr
    strip: Strip
    pieces: Pieces | None
    conditions: tuple[sp.Basic, ...] = ()
    unordered: sp.Expr | None = None
    """The closed form as a sum of Piecewise terms, where there are no `pieces` for that reason."""

    @property
    def closed_form(self) -> bool:
        """False where there is no formula, and values come from quadrature up a vertical line."""
        return self.pieces is not None or self.unordered is not None

    @property
    def expr(self) -> sp.Expr:
        """The function in ``abc.x``; without a closed form, an unevaluated inverse transform."""
        if not self.closed_form:
            return sp.InverseMellinTransform(self.transform, z, x, *self.strip)
        return self.unordered if self.pieces is None else joined(self.pieces)

    def __call__(self, points: ArrayLike) -> Any:
        """The function's values.

        Parameters
        ----------
        points
            Positive numbers, in an array of any shape.

        Returns
        -------
        float or numpy.ndarray
            One value for each point.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.inverse_mellin(sp.pi / sp.sin(sp.pi * z), strip=(0, 1))([1, 3]).round(12)
        array([0.5 , 0.25])
        """
        require_numbers(self.transform, *self.strip, besides=[z])
        array = np.asarray(points, float)
        if (bad := ~((array > 0) & (array < np.inf))).any():
            raise ValueError(f"x must be positive and finite, not {array[bad].flat[0]}.")
        flat = array.ravel()
        if self.pieces is None:
            values = numerical_inverse(self.transform, self.strip, flat)[0]
        else:
            values, left = np.zeros(flat.shape), np.ones(flat.shape, bool)
            if any(piece.expr.has(sp.meijerg) for piece in self.pieces):
                # G is that same integral, and quadrature is far quicker than its series.
                lower, upper = float(self.pieces[0].lower), float(self.pieces[-1].upper)
                left = (lower <= flat) & (flat <= upper)
                with suppress(AccuracyError):
                    found = numerical_inverse(self.transform, self.strip, flat[left])
                    values[left], left[left] = found
            values[left] = evaluate(self.pieces, flat[left])
        return values.reshape(array.shape)[()]

    def subs(self, *args: Any) -> "Inverse":
        """The inverse with values for parameters.

        Parameters
        ----------
        *args
            As for ``Expr.subs``. The values must meet `conditions`.

        Returns
        -------
        Inverse
            Derived again, so that special values get their own simpler form.

        Examples
        --------
        >>> import mellinsym as ms
        >>> a = sp.Symbol("a", positive=True)
        >>> ms.inverse_mellin(sp.gamma(z) * sp.gamma(a - z), strip=(0, a)).subs(a, 2)
        Inverse((x + 1)**(-2))
        """
        symbols = sorted(sp.Tuple(self.transform, *self.strip).free_symbols - {z}, key=str)
        signs = [sp.Gt(symbol, 0, evaluate=False) for symbol in symbols if symbol.is_positive]
        given = [*self.conditions, *signs]
        conditions = [condition.subs(*args) for condition in given]
        if sp.false in conditions:
            broken = given[conditions.index(sp.false)]
            raise AssumptionError(f"This inverse was derived for {broken}, which the values break.")
        transform, *ends = (exact(part.subs(*args)) for part in (self.transform, *self.strip))
        remaining = tuple(c for c in conditions[: len(self.conditions)] if c != sp.true)
        return invert(transform, Strip(*ends), remaining)

    @exclusive
    def steps(self) -> Steps:
        """The derivation, from Mellin's inversion integral to the closed form.

        Returns
        -------
        Steps
            A chain of equalities, each with its reason. It renders in Jupyter and as LaTeX.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.inverse_mellin(sp.gamma(z), strip=(0, sp.oo)).steps()[-1]
        = exp(-x)    [the Cahen–Mellin integral]
        """
        scope = Scope(self.transform, self.strip, given=self.conditions)
        transform, strip = scope.inside
        because = ("Mellin's inversion formula on the line Re ", z, " = ", strip.inside)
        opening = Step(along(transform * x**-z, strip.inside), because, Math("f(x)", "f(x)"))
        record: list[Step] = []
        found = closed_inverse(standard_terms(transform), strip, scope.region, record)
        solved = self.closed_form and found != Formula()
        steps = scope.outside([opening, *record] if solved else [opening])
        if self.closed_form and steps[-1].expr != self.expr:
            reason = "simplifying" if len(steps) > 1 else "the uniqueness of the transform"
            steps.append(Step(self.expr, reason))
        return Steps(tuple(steps))

    def __repr__(self) -> str:
        return f"Inverse({self.expr}{f', conditions={self.conditions}' if self.conditions else ''})"

    def _repr_latex_(self) -> str:
        where = r", \qquad " + r",\ ".join(map(latex, self.conditions)) if self.conditions else ""
        return rf"$\displaystyle {latex(self.expr)}{where}$"


def evaluate(pieces: Pieces, points: Array) -> Array:
    """The function at `points`; at a breakpoint, the piece that starts there or else ends there."""
    values = np.zeros(points.shape)
    for expr, lower, upper in pieces:
        require_numbers(expr, lower, upper, besides=[x])
        inside = (float(lower) <= points) & (points <= float(upper)) & (points < np.inf)
        if inside.any():
            values[inside] = _values(expr, points[inside])
    return values


def _values(expr: sp.Expr, points: Array) -> Array:
    """A G-function with p = q goes by its integral: its series crawl, or fail, near 1."""
    for node in expr.atoms(sp.meijerg):
        weight = expr.xreplace({node: (name := sp.Dummy())}).diff(name)
        if len(node.ap) != len(node.bq) or weight.has(name) or sp.Tuple(*node.args[:2]).has(x):
            continue
        strip = Strip(-min(node.bm, default=sp.oo), 1 - max(node.an, default=-sp.oo))
        if strip.lower < strip.upper:
            kernel = sp.meijerg(*node.args[:2], 1).integrand(-z)
            values = numerical_inverse(kernel, strip, real_values(node.argument, x, points))[0]
            return _values(weight, points) * values + _values(
                expr.xreplace({node: sp.S.Zero}), points
            )
    return real_values(expr, x, points)


@cached
@progress("the inverse transform")
def invert(expr: sp.Expr, strip: Strip, conditions: tuple[sp.Basic, ...] = ()) -> Inverse:
    """The inverse of `expr`, which is known to be a transform on `strip` under `conditions`."""
    scope = Scope(expr, strip, given=conditions)
    transform, inside = scope.inside
    scope.region.assume(inside.upper - inside.lower)
    found = closed_inverse(standard_terms(transform), inside, region := scope.region.copy())
    # A formula that needed a new assumption would not hold for all the parameters' values.
    if region.conditions != scope.region.conditions:
        return Inverse(expr, strip, None, conditions)
    pieces, unordered = scope.outside(found)
    return Inverse(expr, strip, pieces, conditions, unordered)
