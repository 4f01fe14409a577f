"""A Mellin pair: a transform with its strip, and what can be read off it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from mellinsym.abc import z
from mellinsym.display import Plottable, Steps, latex
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import (
    compile_log,
    exclusive,
    from_mpmath,
    precise_value,
    to_mpmath,
    working_precision,
)
from mellinsym.symbolic import Piece, Pieces, Scope, derived_property, exact, joined
from mellinsym.transforms.chains import (
    DEFINITION,
    Chain,
    Link,
    Stage,
    as_steps,
    at_argument,
    merged_chains,
)
from mellinsym.transforms.forward.derive import find_transform
from mellinsym.transforms.forward.record import Record
from mellinsym.transforms.inverse.result import Inverse, invert
from mellinsym.transforms.line.methods import AlongLine
from mellinsym.transforms.quadrature.mellin_integral import GUARD_DIGITS, MellinIntegral
from mellinsym.transforms.strip import PLANE, Strip
from mellinsym.transforms.summands import summands, tidied
from mellinsym.transforms.values import value_at

_DIGITS = 30  # of a value that has no closed form
_LOG_LARGEST_FLOAT = float(np.log(np.finfo(float).max))


@dataclass(frozen=True)
class MellinPair(AlongLine, Plottable):
    """The Mellin transform M[f](z) = ∫ f(x) x^(z-1) dx of a function, on its strip.

    Pairs are made by `mellin`. Calling one gives its values.

    Attributes
    ----------
    expr : sympy.Expr
        The transform, in ``abc.z``. Without a closed form it holds an unevaluated integral.
    strip : Strip
        The open strip of convergence; it unpacks as ``lower, upper``.
    pieces : tuple of Piece, or None
        The function f on its intervals, or None where only its transform is known.
    derivation : tuple of str
        How the transform was found: the rules with their sources, SymPy, or quadrature.
    conditions : tuple of SymPy relations
        What was assumed of symbolic parameters; the pair holds for all values that meet them.
        A symbol without assumptions is taken positive.
    timeouts : tuple of str
        The steps that ran out of time. If there are any, the pair is right, but a closed form
        may have been missed; such a pair is not remembered, so asking again tries again.

    Examples
    --------
    >>> import mellinsym as ms
    >>> pair = ms.mellin(ms.Gamma(3, 1))
    >>> pair
    MellinPair(gamma(z + 2)/2, strip=(-2, oo))
    >>> pair.at(2), pair.closed_form
    (3, True)
    """

    expr: sp.Expr
    strip: Strip
    pieces: Pieces | None
    derivation: tuple[str, ...]
    conditions: tuple[sp.Basic, ...] = ()
    timeouts: tuple[str, ...] = ()
    record: Record | None = field(default=None, compare=False)
    scale: sp.Expr = field(default=sp.S.One, compare=False)
    factors: tuple[tuple["MellinPair", sp.Expr], ...] = field(default=(), compare=False)
    """For the law of scale·Π X**p, the pair of each X with its p."""
    components: tuple[tuple[sp.Expr, "MellinPair"], ...] = field(default=(), compare=False)
    """For a mixture, each weight with its pair."""

    @property
    def closed_form(self) -> bool:
        """False where only quadrature serves."""
        return not self.expr.has(MellinIntegral)

    def __call__(self, points: ArrayLike) -> Any:
        """The values of the transform, in float64.

        Parameters
        ----------
        points : array_like
            Complex numbers inside the strip.

        Returns
        -------
        complex or numpy.ndarray
            M at each point.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Exponential(1))([3, 4]).real.round(10)
        array([2., 6.])
        """
        logs = np.asarray(self.log(points))
        if (logs.real > _LOG_LARGEST_FLOAT).any():
            raise AccuracyError(
                f"The transform reaches exp({logs.real.max():.6g}), beyond float64. Use .log."
            )
        with np.errstate(under="ignore"):
            return np.where(np.imag(points) == 0, np.exp(logs).real, np.exp(logs))[()]

    def log(self, points: ArrayLike) -> Any:
        """A logarithm of the transform, which serves where its values are beyond float64.

        Parameters
        ----------
        points : array_like
            Complex numbers inside the strip.

        Returns
        -------
        complex or numpy.ndarray
            log M at each point. The branch is not specified.

        Examples
        --------
        >>> import mellinsym as ms
        >>> round(float(ms.mellin(ms.Exponential(1)).log(1000).real), 6)
        5905.220423
        """
        compiled = compile_log(self.expr, z)
        array = np.asarray(points, complex)
        lower, upper = self._bounds
        outside = ~((lower < array.real) & (array.real < upper) & np.isfinite(array))
        if outside.any():
            raise self._outside(f"z = {array[outside].flat[0]:g}")
        return compiled(array)[()]

    @derived_property
    def _bounds(self) -> tuple[float, float]:
        return float(self.strip.lower), float(self.strip.upper)

    @exclusive
    def at(self, point: Any) -> sp.Expr:
        """The transform at one point: exact where a closed form allows, else to 30 digits.

        Parameters
        ----------
        point : number or sympy.Expr
            A point of the strip.

        Returns
        -------
        sympy.Expr
            With symbols, a ``Piecewise`` that is defined where the point lies in the strip.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Exponential(1)).at(0.5)
        sqrt(pi)
        """
        scope = Scope(self.expr, given=self.conditions)
        point = exact(point, "z")
        line = self._line(sp.re(point) if point.has(sp.I) else point)
        value = scope.outside(value_at(scope.inside[0], scope.enter(point), scope.region))
        if self.free_symbols or point.free_symbols:
            known = sp.Limit(self.expr, z, point) if value is None else value
            return sp.Piecewise((known, self.strip.condition(line)))
        if not self.closed_form:
            value = self.expr.xreplace({z: point}).evalf(_DIGITS)
        if value is not None and not value.has(sp.nan, sp.zoo):
            return value
        with working_precision(_DIGITS + GUARD_DIGITS) as mp:
            return from_mpmath(precise_value(self.expr, z, to_mpmath(point, mp), mp), _DIGITS)

    def inverse(self) -> Inverse:
        """The function back, from the transform alone.

        Returns
        -------
        Inverse
            A callable, whose ``expr`` is a closed form where one is found.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.mellin(ms.Exponential(1)).inverse().expr
        exp(-x)
        """
        if not self.closed_form and self.pieces:
            return Inverse(self.expr, self.strip, self.pieces)  # the integral names its integrand
        return invert(self.expr, self.strip, self.conditions)

    def subs(self, *args: Any) -> "MellinPair":
        """The pair with values for its parameters.

        Parameters
        ----------
        *args
            As for ``sympy.Expr.subs``. Values that break `conditions` are refused.

        Returns
        -------
        MellinPair
            The pair that the function with these values has.

        Examples
        --------
        >>> import mellinsym as ms
        >>> a = sp.Symbol("a")
        >>> ms.mellin(ms.Pareto(1, a)).subs(a, 3).strip
        (-oo, 4)
        """

        def put(expr: sp.Basic) -> sp.Basic:
            result = expr.subs(*args)
            return exact(result) if isinstance(result, sp.Expr) else result

        conditions = [put(condition) for condition in self.conditions]
        if sp.false in conditions:
            broken = self.conditions[conditions.index(sp.false)]
            raise AssumptionError(
                f"This transform was derived for {broken}, which the values break. "
                "Substitute them in the function and transform that."
            )
        remaining = tuple(condition for condition in conditions if condition != sp.true)
        if self.factors:
            factors = tuple((pair.subs(*args), put(power)) for pair, power in self.factors)
            made = product_pair(put(self.scale), factors)
        elif self.components:
            made = mixture_pair(tuple((put(w), pair.subs(*args)) for w, pair in self.components))
        elif self.pieces is not None:
            return derive((piece.mapped(put) for piece in self.pieces), remaining)
        else:
            made = replace(self, expr=put(self.expr), strip=Strip(*map(put, self.strip)))
        pieces = self.pieces and tuple(piece.mapped(put) for piece in self.pieces)
        return replace(made, pieces=pieces, conditions=remaining)

    def steps(self) -> Steps:
        """The derivation, as a chain of equalities from the defining integral to `expr`.

        Returns
        -------
        Steps
            Each step has its formula and its reason, and holds throughout the strip.

        Examples
        --------
        >>> import mellinsym as ms
        >>> for step in ms.mellin(sp.exp(-ms.abc.x**2)).steps():
        ...     print(step.reason)
        the definition
        substituting u = x**2
        Euler's gamma integral (the exponential rule)
        """
        chain = self._chain()
        last = chain[max(chain)].expr
        return as_steps(chain, self.expr if self.closed_form else last)

    def _chain(self) -> Chain:
        if self.factors:
            arguments = [_argument(power) for _, power in self.factors]
            chain = merged_chains(
                [pair._chain() for pair, _ in self.factors],
                lambda *parts: sp.Mul(self.scale ** (z - 1), *map(at_argument, parts, arguments)),
            )
            how = "the convolution theorem" if len(arguments) > 1 else "a change of variable"
        elif self.components:
            weights = [weight for weight, _ in self.components]
            chain = merged_chains(
                [pair._chain() for _, pair in self.components],
                lambda *parts: sp.Add(*map(sp.Mul, weights, parts)),
            )
            how = "a mixture, by linearity"
        elif self.record:
            return self.record.chain()
        else:
            return {Stage.DEFINITION: Link(self.expr, ("as given",))}
        expr, reasons = chain[Stage.DEFINITION]
        inner = tuple(reason for reason in reasons if reason not in (how, DEFINITION))
        return chain | {Stage.DEFINITION: Link(expr, (how, *inner))}

    def __repr__(self) -> str:
        conditions = f", conditions={self.conditions}" if self.conditions else ""
        return f"MellinPair({self.expr}, strip={self.strip}{conditions})"

    def _repr_latex_(self) -> str:
        name = "f" if self.pieces is None else latex(joined(self.pieces))
        where = [rf"{latex(self.strip.lower)} < \operatorname{{Re}} z < {latex(self.strip.upper)}"]
        where += map(latex, self.conditions)
        body = rf"\mathcal{{M}}\left[{name}\right](z) = {latex(self.expr)}"
        return rf"$\displaystyle {body}, \qquad " + r",\ ".join(where) + "$"


def derive(pieces: Iterable[Piece], conditions: Iterable[sp.Basic] = ()) -> MellinPair:
    """The pair of a function given on intervals, where its parameters meet `conditions`."""
    return MellinPair(*find_transform(tuple(pieces), tuple(conditions)))


def _argument(power: sp.Expr) -> sp.Expr:
    """The transform of X**power at z is that of X here."""
    return sp.expand_mul(power * (z - 1) + 1)


@exclusive
def product_pair(scale: sp.Expr, factors: tuple[tuple[MellinPair, sp.Expr], ...]) -> MellinPair:
    """The pair of scale·Π X**p for independent X, by the convolution theorem."""
    expr, strip = scale ** (z - 1), PLANE
    for pair, power in factors:
        expr *= pair.expr.xreplace({z: _argument(power)})
        strip = strip.intersect(pair.strip.mapped(1 / power, 1 - 1 / power))
    pairs = [pair for pair, _ in factors]
    simple = all(len(summands(pair.expr)) == 1 for pair in pairs)
    made = _combined("the convolution theorem", pairs, expr, strip, tidy=simple)
    return replace(made, scale=scale, factors=factors)


@exclusive
def mixture_pair(parts: tuple[tuple[sp.Expr, MellinPair], ...]) -> MellinPair:
    """The pair of a mixture, from each weight with its pair."""
    parts = tuple((weight, pair) for weight, pair in parts if weight != 0)
    pairs = [pair for _, pair in parts]
    expr = sp.Add(*(weight * pair.expr for weight, pair in parts))
    strip = reduce(Strip.intersect, (pair.strip for pair in pairs))
    made = _combined("linearity", pairs, expr, strip, tidy=True)
    return replace(made, components=parts)


def _combined(
    method: str, pairs: list[MellinPair], expr: sp.Expr, strip: Strip, *, tidy: bool
) -> MellinPair:
    def gathered(name: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(item for pair in pairs for item in getattr(pair, name)))

    if tidy:
        scope = Scope(expr)
        expr = scope.outside(tidied(*scope.inside))
    methods = tuple(dict.fromkeys((method, *gathered("derivation"))))
    return MellinPair(expr, strip, None, methods, gathered("conditions"), gathered("timeouts"))
