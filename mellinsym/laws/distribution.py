"""Laws on (0, oo), and new ones from old: products, ratios, powers, multiples and shifts."""

import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce, singledispatch
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.laws.numerical_law import Floats, NumericalLaw, Size
from mellinsym.symbolic import Piece, Pieces, Scope, derived_property, exact, exact_exponent, opened
from mellinsym.transforms import MellinPair, derive, product_pair


class Distribution(NumericalLaw):
    """A law on (0, oo): a family such as `Gamma`, or what `as_distribution` returns.

    ``X * U`` and ``X / U`` are the laws of the product and ratio of *independent* variables, so
    ``X * X`` is not ``X**2``. Numbers scale a law, and ``X + a`` shifts it.

    Examples
    --------
    >>> import mellinsym as ms
    >>> (ms.Beta(2, 1) * ms.Pareto(1, 1)).density
    Piecewise((2*x/3, x < 1), (2/(3*x**2), True))
    """

    __array_ufunc__ = None  # so that np.float64(3) * X reaches __rmul__

    def subs(self, *args: Any) -> "Distribution":
        """The law with values for its parameters.

        Parameters
        ----------
        *args
            A symbol and its value, or a dict of them, as for ``Expr.subs``.

        Returns
        -------
        Distribution
            A new law. Values that it does not admit raise a ValueError.

        Examples
        --------
        >>> import mellinsym as ms
        >>> a = sp.Symbol("a", positive=True)
        >>> ms.Gamma(a, 1).subs(a, 3)
        Gamma(3, 1)
        """
        return self._with(*args)

    def __mul__(self, other: object) -> "Distribution":
        return product(self, other)

    def __rmul__(self, other: object) -> "Distribution":
        return product(other, self)

    def __truediv__(self, other: object) -> "Distribution":
        return product(self, other, -1)

    def __rtruediv__(self, other: object) -> "Distribution":
        return product(other, self, -1)

    def __pow__(self, power: object) -> "Distribution":
        return product(1, self, power)

    def __add__(self, offset: object) -> "Distribution":
        return shifted(self, offset)

    __radd__ = __add__

    def __sub__(self, offset: object) -> "Distribution":
        return self + -exact(offset, "A shift")


@singledispatch
def law_of(value: object) -> Distribution:
    """`value` as a law. Each adapter registers the type that it reads."""
    if isinstance(value, Distribution):
        return value
    hint = ": give it its parameters" if isinstance(value, type) else ""
    raise ValueError(
        f"{value!r} is not a law{hint}. Use a family such as Gamma(2, 1), a SymPy density, "
        "a sympy.stats variable or a SciPy law."
    )


def _is_constant(value: object) -> bool:
    if isinstance(value, sp.Expr):
        return all(
            symbol.is_Symbol and symbol.name != "x" for symbol in value.atoms() if symbol.is_symbol
        )
    return isinstance(value, numbers.Number)


def product(first: object, second: object, power: object = 1) -> Distribution:
    """The law of first·second**power, for independent laws or positive constants."""
    exponent = exact_exponent(power, "The power")
    if not (exponent.is_positive or exponent.is_negative):
        raise ValueError(
            f"The power of a law must be real, non-zero and of known sign, not {power}."
        )
    scale, factors = sp.S.One, []
    for operand, count in ((first, sp.S.One), (second, exponent)):
        if _is_constant(operand):
            if (constant := exact(operand, "A scale")).is_positive is False:
                raise ValueError(f"A law can be scaled by a positive number only, not {operand}.")
            scale *= constant**count
        elif isinstance(law := law_of(operand), Product):
            scale *= law.scale**count
            factors += [(inner, inner_power * count) for inner, inner_power in law.factors]
        else:
            factors.append((law, count))
    if scale == 1 and len(factors) == 1 and factors[0][1] == 1:
        return factors[0][0]
    return Product(scale, tuple(factors))


@dataclass(frozen=True, repr=False)
class Product(Distribution):
    """scale·Π X**p, for independent X."""

    scale: sp.Expr
    factors: tuple[tuple[Distribution, sp.Expr], ...]

    @derived_property
    def transform(self) -> MellinPair:
        pair = product_pair(self.scale, tuple((law.transform, p) for law, p in self.factors))
        pair = replace(pair, conditions=narrowed(pair.conditions, self.scale))
        if len(self.factors) != 1 or (pieces := self.factors[0][0].pieces) is None:
            return pair
        return replace(pair, pieces=_changed_variable(pieces, self.scale, self.factors[0][1]))

    @derived_property
    def pieces(self) -> Pieces | None:
        return self.transform.pieces or self.transform.inverse().pieces

    def _inner_probability(self, points: Floats, tail: bool) -> Floats:
        # The formula of a smooth product cancels far out, and a hypergeometric one is slow there.
        # One smooth factor makes it smooth, which is seen without deriving its density.
        laws = [*(law for law, _ in self.factors), self]
        if len(self.factors) > 1 and (
            any(p[1:] == (0, sp.oo) for law in laws for p in law.pieces or ())
            or any(piece.expr.has(sp.hyper) for piece in self.pieces or ())
        ):
            return self._inverted_probability(points, tail)
        return super()._inner_probability(points, tail)

    def _on_edges(self, order: sp.Expr) -> list[tuple[sp.Expr, sp.Basic]]:
        moments = [law.moment(order * power) for law, power in self.factors]
        return finite_on_edge(moments, lambda parts: sp.Mul(self.scale**order, *parts))

    @derived_property
    def support(self) -> sp.Interval:
        ends = [_powers(law.support.start, law.support.end, power) for law, power in self.factors]
        sides = zip(*ends, strict=True)
        return sp.Interval(
            *(sp.oo if sp.oo in side else sp.Mul(self.scale, *side) for side in sides)
        )

    def _replaced(self, put: Any) -> Distribution:
        law: Any = put(self.scale)
        for factor, power in self.factors:
            law = product(law, factor._replaced(put), put(power))
        return law

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        draws = (law._draw(size, rng) ** float(power) for law, power in self.factors)
        return float(self.scale) * reduce(np.multiply, draws)

    def __repr__(self) -> str:
        parts = [] if self.scale == 1 else [_bracketed(self.scale)]
        for law, power in self.factors:
            parts.append(_operand(law) + (f"**{_bracketed(power)}" if power != 1 else ""))
        return " * ".join(parts)


def finite_on_edge(
    moments: list[sp.Expr], combined: Callable[[list[sp.Expr]], sp.Expr]
) -> list[tuple[sp.Expr, sp.Basic]]:
    """The case for a moment outside the open strip, from the moments of the law's parts."""
    if sp.oo in moments or not any(moment.has(sp.Integral) for moment in moments):
        return []
    return [(combined(moments), sp.true)]


def _bracketed(constant: sp.Expr) -> str:
    expr = exact_exponent(constant)
    return str(expr) if expr.is_Symbol or expr.is_Integer or expr.is_Function else f"({expr})"


def _operand(law: Distribution) -> str:
    """The name of a law, in brackets unless it is one word, one call or one bracket."""
    outline, count = str(law), 1
    while count:
        outline, count = re.subn(r"\([^()]*\)", "_", outline)
    return str(law) if re.fullmatch(r"\w+", outline) else f"({law})"


def narrowed(conditions: tuple[sp.Basic, ...], *positive: sp.Expr) -> tuple[sp.Basic, ...]:
    """`conditions`, and those that make these positive."""
    if all(expr.is_positive for expr in positive):
        return conditions
    scope = Scope(*positive, given=conditions)
    if not scope.region.assume(*scope.inside):
        raise ValueError(f"No values of the parameters make {list(positive)} positive.")
    return tuple(dict.fromkeys(conditions + scope.conditions))


def _powers(lower: sp.Expr, upper: sp.Expr, power: sp.Expr) -> list[sp.Expr]:
    """The image of an interval under x → x**power."""
    if power.is_positive:
        return [end if end in (0, sp.oo) else end**power for end in (lower, upper)]
    return [{sp.S.Zero: sp.oo, sp.oo: sp.S.Zero}.get(end, end**power) for end in (upper, lower)]


def _changed_variable(pieces: Pieces, scale: sp.Expr, power: sp.Expr) -> Pieces:
    original = scale ** (-1 / power) * x ** (1 / power)
    changed = [
        Piece(
            expr.xreplace({x: original}) * original / (abs(power) * x),
            *(end if end == sp.oo else scale * end for end in _powers(lower, upper, power)),
        )
        for expr, lower, upper in pieces
    ]
    return tuple(changed if power.is_positive else changed[::-1])


def shifted(law: Distribution, offset: object) -> Distribution:
    """The law of X + offset."""
    if not _is_constant(offset):
        raise ValueError("Laws can be multiplied but not added: only a number can shift a law.")
    amount = exact(offset, "A shift")
    if isinstance(law, Shifted):
        return shifted(law.law, law.offset + amount)
    if amount == 0:
        return law
    if (start := opened(law.support.start + amount)).is_nonnegative is False:
        raise ValueError(
            f"{law} shifted by {amount} starts at {start}, but a law must have no mass at or "
            "below 0."
        )
    if law._plain_pieces is None:
        raise ValueError(f"{law} has no density in named functions, so it cannot be shifted.")
    return Shifted(law, amount)


@dataclass(frozen=True, repr=False)
class Shifted(Distribution):
    """X + offset."""

    law: Distribution
    offset: sp.Expr

    @derived_property
    def transform(self) -> MellinPair:
        return derive(self.pieces, self._conditions)

    @derived_property
    def pieces(self) -> Pieces:
        return tuple(
            Piece(
                expr.xreplace({x: x - self.offset}),
                lower + self.offset,
                upper + self.offset if upper != sp.oo else upper,
            )
            for expr, lower, upper in self.law.pieces or ()
        )

    @derived_property
    def _conditions(self) -> tuple[sp.Basic, ...]:
        start = self.support.start  # where it is a symbol, the strip is that of a positive one
        return narrowed(self.law._conditions, *[start] * (start != 0))

    def _pdf(self, points: Floats) -> Floats:
        return self.law.pdf(points - float(self.offset))

    def _probability(self, points: Floats, *, tail: bool) -> Floats:
        return self.law._probability(np.asarray(points - float(self.offset)), tail=tail)

    def _replaced(self, put: Any) -> Distribution:
        return shifted(self.law._replaced(put), put(self.offset))

    def _draw(self, size: Size, rng: np.random.Generator) -> Floats:
        return self.law._draw(size, rng) + float(self.offset)

    def __repr__(self) -> str:
        return f"({self.law} + {_bracketed(self.offset)})"
