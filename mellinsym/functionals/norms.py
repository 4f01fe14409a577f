"""The squared norms of a density, of its derivatives and of its integrals."""

import numbers
from dataclasses import dataclass
from functools import reduce

import numpy as np
import sympy as sp

from mellinsym.abc import t, x
from mellinsym.display import Math
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.functionals.functional import Functional, Norm
from mellinsym.functionals.plancherel.space import (
    cumulative_square_integral,
    roughness,
    square_integral,
)
from mellinsym.functionals.side import Side, weighted_sum
from mellinsym.numerics import compile_log, differentiated
from mellinsym.symbolic import (
    Piece,
    Pieces,
    Region,
    assume_nonnegative,
    attempt,
    exact,
    opened,
    split,
)
from mellinsym.transforms import DERIVATIVE, HEAD, IDENTITY, TAIL, Operator

MAX_ORDER = 100
_PROBES = np.geomspace(1e-3, 1e3, 2001) * 1.0371  # frequencies that are no round numbers
_POSITIVE = 0.999  # the cosine of the phase of a positive value, after rounding
_SIGN_SECONDS = 0.5
_AS_OPERATOR = (
    "each factor ",
    2 * sp.pi * t,
    " of the weight stands for ",
    Math(r"x\,\frac{d}{dx}", "x·d/dx"),
    " applied to ",
    Math("x^c f(x)", "x**c·f(x)"),
)


@dataclass(frozen=True)
class DensityNorm(Norm):
    """∫ f² x**power dx, the squared norm of the density. Its line is c = (power + 1)/2.

    Parameters
    ----------
    power
        The power of x in the integral: a real number or a symbol.

    Examples
    --------
    >>> DensityNorm().c, DensityNorm().weight_squared
    (1/2, 1)
    """

    power: sp.Expr = sp.S.Zero
    operator = IDENTITY
    symbol = "f"

    def space_side(self, density: Pieces, region: Region) -> Side:
        return square_integral(density, self.exponent, region, "inserting the density")


@dataclass(frozen=True)
class SurvivalNorm(Norm):
    """∫ S² x**power dx for the survival function S. Its line is c = (power + 3)/2.

    Parameters
    ----------
    power
        The power of x in the integral: a real number or a symbol, above -1.

    Examples
    --------
    >>> SurvivalNorm().c, SurvivalNorm().weight_squared
    (3/2, 1/(4*pi**2*t**2 + 1/4))
    """

    power: sp.Expr = sp.S.Zero
    powers = (-sp.S.One, sp.oo)
    operator = TAIL
    symbol = "S"

    def space_side(self, density: Pieces, region: Region) -> Side:
        return cumulative_square_integral(density, self.exponent, region, tail=True)


@dataclass(frozen=True)
class CdfNorm(Norm):
    """∫ F² x**power dx for the distribution function F. Its line is c = (power + 3)/2.

    Parameters
    ----------
    power
        The power of x in the integral: a real number or a symbol, below -1.

    Examples
    --------
    >>> CdfNorm(power=-2).c
    1/2
    """

    power: sp.Expr = -2 * sp.S.One
    powers = (-sp.oo, -sp.S.One)
    operator = HEAD
    symbol = "F"

    def space_side(self, density: Pieces, region: Region) -> Side:
        return cumulative_square_integral(density, self.exponent, region, tail=False)


@dataclass(frozen=True)
class DerivativeNorm(Norm):
    """∫ (f^(order))² x**power dx, with the derivative taken on all of (0, oo).

    A jump in f therefore makes it infinite, although the integral between the jumps is finite.

    Parameters
    ----------
    order
        How often to differentiate, from 0 to 100.
    power
        The power of x in the integral: a real number or a symbol.

    Examples
    --------
    >>> DerivativeNorm(2, power=5).c, DerivativeNorm(2, power=5).weight_squared
    (1, (4*pi**2*t**2 + 1)*(4*pi**2*t**2 + 4))
    """

    order: int = 1
    power: sp.Expr = sp.S.Zero

    def __post_init__(self) -> None:
        if not isinstance(self.order, numbers.Integral) or not 0 <= self.order <= MAX_ORDER:
            raise ValueError(f"order must be an integer from 0 to {MAX_ORDER}, not {self.order!r}.")
        object.__setattr__(self, "order", int(self.order))
        super().__post_init__()

    @property
    def operator(self) -> Operator:
        return reduce(Operator.after, [DERIVATIVE] * self.order, IDENTITY)

    @property
    def symbol(self) -> str:
        return f"f^{{({self.order})}}"

    def space_side(self, density: Pieces, region: Region) -> Side:
        # SymPy's own is slower, but it keeps the higher derivatives short.
        derivative = differentiated if self.order == 1 else sp.diff
        return roughness(density, self.order, region) or square_integral(
            tuple(p._replace(expr=derivative(p.expr, (x, self.order))) for p in density),
            self.exponent,
            region,
            "differentiating the density",
        )


@dataclass(frozen=True)
class SpectralNorm(Functional):
    """∫ |M f(c + 2πit)|² w²(t) dt, for a weight and a line of your own.

    Parameters
    ----------
    weight_squared
        w², an even and non-negative expression in ``abc.t``. A symbol named c stands for the line.
        One that is found not to be so is refused; where that cannot be decided, you vouch for it.
    c
        The real part of the line.

    Examples
    --------
    >>> SpectralNorm(weight_squared=1 + t**2, c=1).weight_order
    1
    """

    weight_squared: sp.Expr
    c: sp.Expr

    def __post_init__(self) -> None:
        weight, line = exact(self.weight_squared, "weight_squared"), opened(exact(self.c, "c"))
        weight = weight.xreplace({s: t for s in weight.free_symbols if s.name == "t"})
        weight = weight.xreplace({s: line for s in weight.free_symbols if s.name == "c"})
        if line.is_real is False:
            raise ValueError(f"c must be a finite real number, not {self.c}.")
        if wrong := {s.name for s in weight.free_symbols} & {"x", "z"}:
            raise ValueError(f"weight_squared is a function of t, but {weight} has {wrong.pop()}.")
        if weight == 0 or not _looks_even_and_positive(weight) or _is_negative_somewhere(weight):
            raise ValueError(
                f"weight_squared must be even in t and positive, which {weight} is not."
            )
        object.__setattr__(self, "weight_squared", weight)
        object.__setattr__(self, "c", line)

    def space_side(self, density: Pieces, region: Region) -> Side:
        """A factor (2πt)² in w² is the operator x·d/dx on x**c·f."""
        polynomial = self.weight_squared.as_poly(t)
        if polynomial is None:
            return Side(reason="only a polynomial weight stands for an integral of squares in x")
        if rough := roughness(density, polynomial.degree() // 2, region):
            region.assume(polynomial.LC())
            return rough
        pieces = tuple(piece._replace(expr=x**self.line * piece.expr) for piece in density)
        terms = []
        for degree in range(0, polynomial.degree() + 1, 2):
            if (coefficient := polynomial.nth(degree)) != 0:
                side = square_integral(pieces, -sp.S.One, region, "")
                terms.append((coefficient / (2 * sp.pi) ** degree, side))
            pieces = tuple(piece._replace(expr=x * piece.expr.diff(x)) for piece in pieces)
        return weighted_sum(terms, _AS_OPERATOR, region)


def _looks_even_and_positive(weight: sp.Expr) -> bool:
    log = compile_log(Region().at_point(weight, t), t)
    right, left = log(_PROBES), log(-_PROBES)
    return (
        np.allclose(right.real, left.real)
        and not (np.cos([right.imag, left.imag]) < _POSITIVE).any()
    )


def _is_negative_somewhere(weight: sp.Expr) -> bool:
    """Provably so, perhaps between the probes or beyond them."""

    def keeps_sign() -> bool:
        pieces = split([Piece(weight.xreplace({t: x}))], region := Region())
        return assume_nonnegative(pieces, region)

    if weight.free_symbols != {t} or weight.xreplace({t: x}).is_nonnegative:
        return False
    try:
        return attempt(_SIGN_SECONDS, keeps_sign, "finding the sign of the weight") is False
    except (AssumptionError, AccuracyError):
        return False
