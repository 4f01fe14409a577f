"""A Mellin pair: a transform with its strip, and what can be read off it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike, NDArray

from mellinsym.abc import t, z
from mellinsym.display import Plottable, latex
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.locking import derived_property, exclusive
from mellinsym.precision import Context, to_mpmath, working_precision
from mellinsym.transforms.anatomy import summands, tidied
from mellinsym.transforms.compile import compile_log, precise_value, precise_values
from mellinsym.transforms.decay import Envelope, envelope_of_formula, envelope_of_function
from mellinsym.transforms.exact import exact, sealed
from mellinsym.transforms.inverse import Inverse, invert
from mellinsym.transforms.pieces import Pieces, joined
from mellinsym.transforms.quadrature import GUARD_DIGITS, MellinIntegral
from mellinsym.transforms.region import Region, StandIns
from mellinsym.transforms.smoothness import Smoothness
from mellinsym.transforms.strip import PLANE, Strip
from mellinsym.transforms.values import value_at
from mellinsym.transforms.zeros import exact_zeros, zeros_on_line

_LOG_LARGEST_FLOAT = float(np.log(np.finfo(float).max))


@dataclass(frozen=True)
class MellinPair(Plottable):
    """M[f](z) = ∫ f(x) x^(z-1) dx on its strip. Made by `mellin`.

    Attributes
    ----------
    expr
        The transform, in ``abc.z``. Without a closed form it holds an unevaluated integral.
    strip
        The open strip of convergence; it unpacks as ``lower, upper``.
    pieces
        The function f on its intervals, or None where only its transform is known.
    derivation
        How the transform was found: the rules with their sources, SymPy, or quadrature.
    conditions
        What was assumed of symbolic parameters. A symbol without assumptions is taken positive.
    """

    expr: sp.Expr
    strip: Strip
    pieces: Pieces | None
    derivation: tuple[str, ...]
    conditions: tuple[sp.Basic, ...] = ()
    factors: tuple[tuple["MellinPair", sp.Expr], ...] = field(default=(), compare=False)
    """For the law of Π X**p, the pair of each X with its p."""

    @property
    def closed_form(self) -> bool:
        """False where only quadrature serves."""
        return not self.expr.has(MellinIntegral)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        """The parameters."""
        return sp.Tuple(self.expr, *self.strip).free_symbols - {z}

    def __call__(self, points: ArrayLike) -> Any:
        """M at complex `points` inside the strip."""
        logs = np.asarray(self.log(points))
        if (logs.real > _LOG_LARGEST_FLOAT).any():
            raise AccuracyError(
                f"The transform reaches exp({logs.real.max():.6g}), beyond float64. Use .log."
            )
        with np.errstate(under="ignore"):
            return np.where(np.imag(points) == 0, np.exp(logs).real, np.exp(logs))[()]

    def log(self, points: ArrayLike) -> Any:
        """A logarithm of M at complex `points` inside the strip; the branch is not specified."""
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

    def precise_moduli(self, c: sp.Expr, frequencies: Sequence[Any], mp: Context) -> Any:
        """|M(c + 2πit)| at neighbouring t, to the precision of the mpmath context `mp`."""
        line = to_mpmath(c, mp)
        return abs(precise_values(self.expr, z, [line + 2j * mp.pi * at for at in frequencies], mp))

    @exclusive
    def at(self, point: Any) -> sp.Expr:
        """M at one point of the strip: exact where a closed form allows, else to 30 digits."""
        point = sealed(exact(point, "z"))
        line = self._line(sp.re(point) if point.has(sp.I) else point)
        value = value_at(self.expr, point, Region.of(self.conditions, {}))
        if self.free_symbols or point.free_symbols:
            known = sp.Limit(self.expr, z, point) if value is None else value
            return sp.Piecewise((known, self.strip.condition(line)))
        if value is not None and self.closed_form:
            return value
        with working_precision(30 + GUARD_DIGITS) as mp:
            value = precise_value(self.expr, z, to_mpmath(point, mp), mp)
            return sp.Expr._from_mpmath(value, mp.prec).evalf(30)

    def along(self, c: object) -> sp.Expr:
        """The paper's M_c: the transform at z = c + 2πit, as an expression in ``abc.t``."""
        if t in self.free_symbols:
            raise ValueError("The name t is reserved for the frequency: rename that parameter.")
        return self.expr.xreplace({z: self._line(c) + 2 * sp.pi * sp.I * t})

    def decay(self, c: object = 1) -> Smoothness:
        """How |M(c + 2πit)| decays, in t: like |t|**-p, or like exp(-scale·|t|**σ).

        Logarithms beside a power, and powers beside an exponential, are not reported.
        """
        envelope = self.envelope(c)
        if envelope is None:
            raise AssumptionError(
                f"The decay of {self.expr} could not be derived. State it yourself, as "
                "OrdinarySmooth or SuperSmooth: to rate(), or as smoothness= for a signal."
            )
        if envelope[:2] == (0, 0) and envelope.power.is_negative:
            raise AssumptionError(f"{self.expr} grows along Re z = {c}; it does not decay.")
        return envelope.smoothness

    @exclusive
    def envelope(self, c: object) -> Envelope | None:
        """The decay along Re z = c in full, or None if it cannot be derived."""
        line, positive = self._line(c), StandIns(self.free_symbols)
        if self.factors:
            total = Envelope()
            for pair, power in self.factors:
                if (part := pair.envelope(power * (line - 1) + 1)) is None:
                    return None
                total = total.times(part.stretched(power))
            return total
        region = Region.of(self.conditions, positive)
        envelope = envelope_of_formula(
            self.expr.xreplace(positive), line.xreplace(positive), region
        )
        if envelope is None and self.pieces:
            envelope = envelope_of_function(
                tuple(p.replaced(positive) for p in self.pieces), region
            )
        return envelope and Envelope(*(part.xreplace(positive.undone) for part in envelope))

    def zeros(self, c: object, up_to: float = 10.0) -> NDArray[np.float64]:
        """The t in [0, up_to] at which M(c + 2πit) = 0. They are symmetric about t = 0."""
        line = self._line(c)
        compile_log(self.expr, z)  # refuses parameters
        if not 0 <= up_to < np.inf:
            raise ValueError(f"up_to must be finite and not negative, not {up_to}.")
        if not self.factors:
            return zeros_on_line(self.expr, line, float(up_to))
        parts = [
            pair.zeros(power * (line - 1) + 1, up_to * float(abs(power))) / float(abs(power))
            for pair, power in self.factors
        ]
        return np.unique(np.concatenate(parts))

    def has_zeros(self, c: object) -> bool | None:
        """Whether M vanishes anywhere on Re z = c; None if the closed form does not settle it."""
        line = self._line(c)
        compile_log(self.expr, z)  # refuses parameters
        if not self.factors:
            families = exact_zeros(self.expr, line)
            return None if families is None else bool(families)
        answers = [pair.has_zeros(power * (line - 1) + 1) for pair, power in self.factors]
        return any(answers) or (None if None in answers else False)

    def inverse(self) -> Inverse:
        """The function back, from the transform alone: in closed form, or else numerically."""
        if not self.closed_form and self.pieces:
            return Inverse(self.expr, self.strip, self.pieces)  # the integral names its integrand
        return invert(self.expr, self.strip, self.conditions)

    def subs(self, *args: Any) -> "MellinPair":
        """The pair with values for parameters, as in ``Expr.subs``."""
        from mellinsym.transforms.derive import derive  # it builds pairs, so it imports this file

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
        if self.pieces is not None and not self.factors:
            return derive((piece.mapped(put) for piece in self.pieces), remaining)
        factors = tuple((pair.subs(*args), put(power)) for pair, power in self.factors)
        strip = Strip(*map(put, self.strip))
        return MellinPair(put(self.expr), strip, None, self.derivation, remaining, factors)

    def _line(self, c: object) -> sp.Expr:
        line = sealed(exact(c, "c"))
        if line.is_real is False or self.strip.condition(line) == sp.false:
            raise self._outside(f"c = {c}")
        return line

    def _outside(self, what: str) -> AssumptionError:
        return AssumptionError(
            f"{what} is outside the strip {self.strip.lower} < Re z < {self.strip.upper}, "
            "where the transform converges. Choose a line inside it."
        )

    def __repr__(self) -> str:
        conditions = f", conditions={self.conditions}" if self.conditions else ""
        return f"MellinPair({self.expr}, strip={self.strip}{conditions})"

    def _repr_latex_(self) -> str:
        name = "f" if self.pieces is None else latex(joined(self.pieces))
        where = [rf"{latex(self.strip.lower)} < \operatorname{{Re}} z < {latex(self.strip.upper)}"]
        where += map(latex, self.conditions)
        body = rf"\mathcal{{M}}\left[{name}\right](z) = {latex(self.expr)}"
        return rf"$\displaystyle {body}, \qquad " + r",\ ".join(where) + "$"


@exclusive
def product_pair(scale: sp.Expr, factors: tuple[tuple[MellinPair, sp.Expr], ...]) -> MellinPair:
    """The pair of scale·Π X**p for independent X, by the convolution theorem (2.2)."""
    expr, strip = scale ** (z - 1), PLANE
    for pair, power in factors:
        expr *= pair.expr.xreplace({z: sp.expand_mul(power * (z - 1) + 1)})
        strip = strip.intersect(pair.strip.mapped(1 / power, 1 - 1 / power))
    pairs = [pair for pair, _ in factors]
    derivation = ("the convolution theorem", *(step for pair in pairs for step in pair.derivation))
    conditions = dict.fromkeys(condition for pair in pairs for condition in pair.conditions)
    simple = all(len(summands(pair.expr)) == 1 for pair in pairs)
    return MellinPair(
        tidied(expr) if simple else expr,
        strip,
        None,
        tuple(dict.fromkeys(derivation)),
        tuple(conditions),
        factors,
    )
