"""What a quadratic functional is: a line c, a weight w², and the integral in x it stands for."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike, NDArray

from mellinsym.abc import t, x, z
from mellinsym.display import Math, latex
from mellinsym.functionals.conditions import assume_exact_order
from mellinsym.functionals.landmarks import landmarks
from mellinsym.functionals.side import Side
from mellinsym.numerics import compile_log
from mellinsym.symbolic import (
    LocalOrder,
    Piece,
    Pieces,
    Region,
    Scope,
    UndecidedError,
    cut_at_singularities,
    derived_property,
    exact,
    exact_exponent,
    opened,
    order_at_lower,
    order_at_upper,
    split,
)
from mellinsym.transforms import Operator


class Functional(ABC):
    """A quadratic functional θ = ∫ |M f(c + 2πit)|² w²(t) dt. Subclasses are frozen dataclasses.

    Attributes
    ----------
    c
        The line on which the transform is taken.
    weight_squared
        w², an expression in ``abc.t``.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    c: sp.Expr
    weight_squared: sp.Expr

    @abstractmethod
    def space_side(self, density: Pieces, region: Region) -> Side:
        """The same quantity as an integral in x."""

    @derived_property
    def line(self) -> sp.Expr:
        """`c`, in a form that is safe in an exponent."""
        return exact_exponent(self.c)

    def _split_weight(self) -> tuple[Pieces, Scope]:
        scope = Scope(self.weight_squared.xreplace({t: x}), given=[m > 0 for m in self.margins])
        pieces = split([Piece(*scope.inside)], scope.region)
        pieces = cut_at_singularities(pieces, scope.region, poles=True)
        if self.free_symbols:
            with suppress(UndecidedError):
                assume_exact_order(sp.denom(pieces[0].near_lower), scope.region)
        return pieces, scope

    @derived_property
    def weight_pieces(self) -> Pieces:
        """w² for t > 0, as a function of x."""
        pieces, scope = self._split_weight()
        return scope.outside(pieces)

    @derived_property
    def weight_conditions(self) -> tuple[sp.Basic, ...]:
        """What the pieces assume of the parameters: the order of breaks, or no pole at 0."""
        return self._split_weight()[1].assumed if self.free_symbols else ()

    @derived_property
    def weight_tail(self) -> tuple[LocalOrder, tuple[sp.Basic, ...]]:
        """The order of w² in 1/t, and the conditions under which it has that and those pieces."""
        pieces, scope = self._split_weight()
        last, region = pieces[-1], scope.region
        order = order_at_upper(last, region) if last.upper == sp.oo else LocalOrder(sp.oo)
        if self.free_symbols and not order.power.is_infinite:
            assume_exact_order(last.near_upper, region)
        return scope.outside(order), scope.assumed

    @derived_property
    def weight_order(self) -> sp.Expr:
        """The a of w(t) ~ |t|**a; ±oo for a weight that outruns every power."""
        return -self.weight_tail[0].power / 2

    @derived_property
    def weight_breaks(self) -> list[sp.Expr]:
        """The t > 0 at which w changes its formula. Quadrature panels must end there."""
        ends = (end for piece in self.weight_pieces for end in (piece.lower, piece.upper))
        return [end for end in dict.fromkeys(ends) if end not in (0, sp.oo)]

    @derived_property
    def weight_landmarks(self) -> list[sp.Expr]:
        """The breaks, and the t > 0 near which a part of the formula for w² vanishes, in order.

        A bump or a late rise lies there, which a quadrature must not step over or stop short of.
        """
        return sorted(set(self.weight_breaks).union(*map(landmarks, self.weight_pieces)))

    @derived_property
    def weight_poles(self) -> dict[sp.Expr, LocalOrder]:
        """The t ≥ 0 near which w² may be unbounded, each with its order in the distance."""
        region, poles = Region(), {}
        for piece in self.weight_pieces:
            for end, order in ((piece.lower, order_at_lower), (piece.upper, order_at_upper)):
                power, logs = order(piece, region) if end != sp.oo else (sp.oo, sp.S.Zero)
                vanishing = region.is_positive(power) or region.is_nonnegative(-logs)
                if not (region.is_nonnegative(power) and vanishing):
                    poles[end] = LocalOrder(power, logs)
        return poles

    @property
    def margins(self) -> tuple[sp.Expr, ...]:
        """What must be positive for the functional to be defined."""
        return ()

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The parameters that are still symbols."""
        return sp.Tuple(self.c, self.weight_squared).free_symbols - {t}

    def log_weight_squared(self, frequencies: ArrayLike) -> NDArray[np.float64]:
        """The logarithm of the weight, which stays in range where the weight would overflow.

        Parameters
        ----------
        frequencies
            Values of t.

        Returns
        -------
        ndarray
            log w² at each.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.SurvivalNorm().log_weight_squared([0, 1]).round(3)
        array([ 1.386, -3.682])
        """
        if not self.weight_squared.has(sp.Piecewise, sp.Heaviside, sp.Max, sp.Min):
            return compile_log(self.weight_squared, t)(frequencies).real
        # Floats cannot follow a switch, so the formula as typed serves only at the ends of pieces.
        at = abs(np.asarray(frequencies, float))
        logs, ends = np.full(at.shape, -np.inf), np.isin(at, [0, *map(float, self.weight_breaks)])
        for expr, lower, upper in self.weight_pieces:
            inside = (float(lower) < at) & (at < float(upper))
            logs[inside] = compile_log(expr, x)(at[inside]).real
        logs[ends] = compile_log(self.weight_squared, t)(at[ends]).real
        return logs

    def powers_for(self, lower: sp.Expr, upper: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        """The values of ``power`` that put the line c inside a strip.

        Parameters
        ----------
        lower, upper
            The edges of the strip.

        Returns
        -------
        tuple or None
            The ends of the open range; None if no power does, or if there is no ``power``.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.DensityNorm().powers_for(*ms.mellin(ms.Pareto(1, 1)).strip)
        (-oo, 3)
        """
        return None

    def subs(self, *args: Any) -> "Functional":
        """The functional with values for its parameters.

        Parameters
        ----------
        *args
            As for ``sympy.Expr.subs``.

        Returns
        -------
        Functional

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.DensityNorm(sp.Symbol("q")).subs("q", 2)
        DensityNorm(power=2)
        """
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        return replace(self, **{name: sp.S(value).subs(*args) for name, value in values.items()})

    @property
    def space_notation(self) -> Math:
        """The integral in x, for any density f."""
        return Math(r"\theta", "θ")

    def spectral_notation(self, weight: str = "w^2(t)") -> Math:
        """The integral in t, with `weight` in LaTeX."""
        modulus = rf"\left|\mathcal{{M}}_{{{latex(self.c)}}}[f](t)\right|^2"
        return Math(rf"\int {modulus} {weight}\,dt", f"∫ |M[f]({self.c} + 2πit)|² w² dt")

    def _spectral_latex(self) -> str:
        weight = "" if self.weight_squared == 1 else rf"\left[{latex(self.weight_squared)}\right]"
        return self.spectral_notation(weight).latex

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self._spectral_latex()}$"


class Norm(Functional):
    """∫ (Tf)² x**power dx for an operator T. Its c and w² follow from T's action on transforms."""

    power: sp.Expr
    powers: ClassVar[tuple[sp.Expr, sp.Expr]] = (-sp.oo, sp.oo)
    """The open range of `power` in which the identity can hold."""

    @property
    @abstractmethod
    def operator(self) -> Operator:
        """T."""

    @property
    @abstractmethod
    def symbol(self) -> str:
        """Tf in LaTeX."""

    def __post_init__(self) -> None:
        derived = _on_line(type(self), self.operator, exact(self.power, "power"))
        for name, value in zip(("power", "c", "weight_squared"), derived, strict=True):
            object.__setattr__(self, name, value)

    @property
    def exponent(self) -> sp.Expr:
        """`power`, in a form that is safe in an exponent."""
        return exact_exponent(self.power)

    @property
    def margins(self) -> tuple[sp.Expr, ...]:
        gaps = (self.power - self.powers[0], self.powers[1] - self.power)
        return tuple(gap for gap in gaps if not gap.has(sp.oo))

    def powers_for(self, lower: sp.Expr, upper: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
        low, high = (2 * (sp.S(end) - self.operator.shift) - 1 for end in (lower, upper))
        low, high = sp.Max(low, self.powers[0]), sp.Min(high, self.powers[1])
        return None if (high - low).is_extended_nonpositive or low == high else (low, high)

    @property
    def space_notation(self) -> Math:
        weight, name = x**self.exponent, self.symbol.replace("{", "").replace("}", "")
        factors = ("", "") if weight == 1 else (latex(weight), f" {weight}")
        return Math(
            rf"\int_0^\infty {self.symbol}(x)^2\, {factors[0]}\,dx", f"∫ {name}(x)²{factors[1]} dx"
        )

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.space_notation.latex} = {self._spectral_latex()}$"


@lru_cache(maxsize=256)
def _on_line(
    norm: type[Norm], operator: Operator, power: sp.Expr
) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """The power, c and w², by Plancherel's identity for Tf on the line Re z = (power + 1)/2."""
    power, (lower, upper) = opened(power), norm.powers
    if power.is_real is False or (power - lower).is_nonpositive or (upper - power).is_nonpositive:
        raise ValueError(
            f"{norm.__name__} needs {lower} < power < {upper}, not {power}: "
            "otherwise the integral diverges for every law."
        )
    line, weight = (power + 1) / 2, sp.S.One
    for factor in sp.Mul.make_args(operator.multiplier):
        base, exponent = factor.as_base_exp()
        slope = base.diff(z)  # each factor is linear
        weight *= (
            sp.expand(base.xreplace({z: line})) ** 2 + (2 * sp.pi * slope * t) ** 2
        ) ** exponent
    return power, line + operator.shift, weight


def as_functional(functional: object) -> Functional:
    """`functional` itself, if it is one."""
    if not isinstance(functional, Functional):
        raise ValueError(
            f"{functional!r} is not a functional. Use, with the parentheses, DensityNorm(), "
            "SurvivalNorm(), CdfNorm(), DerivativeNorm(order) or SpectralNorm(weight_squared, c)."
        )
    return functional
