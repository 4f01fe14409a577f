"""The functions of t that the theory integrates or maximises, each declared once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import flint
import numpy as np
import sympy as sp

from mellinsym.abc import t, z
from mellinsym.errors import AssumptionError
from mellinsym.functionals import Functional, assume_integrable, neat
from mellinsym.laws import Distribution, PointMass
from mellinsym.numerics import (
    Array,
    Compiled,
    accurate_balls,
    as_ball,
    compile_log,
    real_balls,
)
from mellinsym.symbolic import Region, derived_property, require_free_names
from mellinsym.theory import formulas
from mellinsym.transforms import half_width, modulus_squared, tolerant

_LOG_OF_ZERO = -1e5  # finite, so that a weight may vanish on a whole panel


class Integrand(NamedTuple):
    """|M f|**signal · |M φ|**error · w**weight."""

    signal: int
    error: int
    weight: int


THETA = Integrand(signal=2, error=0, weight=2)
"""(2.3)."""
KERNEL = Integrand(signal=0, error=-2, weight=2)
"""The weight of the estimator (2.5)."""
DELTA = Integrand(signal=0, error=-4, weight=4)
"""Δ of (3.5), and Δ^∞ of (3.10)."""
LAMBDA = Integrand(signal=2, error=-2, weight=4)
"""Λ of (3.5)."""
WEIGHT = Integrand(signal=0, error=0, weight=2)

INTEGRANDS = {
    formulas.truncated: THETA,
    formulas.kernel_mass: KERNEL,
    formulas.delta: DELTA,
    formulas.lambda_: LAMBDA,
}
"""The quantities that are integrals over [-k, k]."""


@dataclass(frozen=True)
class Setting:
    """A signal, an error and a functional, seen along the line Re z = c."""

    signal: Distribution
    error: Distribution
    functional: Functional

    @derived_property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.signal.free_symbols | self.error.free_symbols | self.functional.free_symbols

    @property
    def c(self) -> sp.Expr:
        return self.functional.line

    @derived_property
    def observed(self) -> sp.Expr:
        """The transform of Y."""
        return self.signal.transform.expr * self.error.transform.expr

    def log_observed(self, points: Any) -> Array:
        """Its logarithm in float64."""
        return log_of(self.signal.transform.expr)(points) + log_of(self.error.transform.expr)(
            points
        )

    @derived_property
    def moment(self) -> sp.Expr:
        """E Y^(2c-2)."""
        return self.signal.moment(2 * self.c - 2) * self.error.moment(2 * self.c - 2)

    @property
    def has_variance(self) -> bool:
        """Whether `moment` is finite, and with it the variance of either estimator."""
        self.laws(LAMBDA)
        return self.moment != sp.oo

    @property
    def closed_form(self) -> bool:
        """False where each value of a transform is itself a quadrature."""
        return self.signal.transform.closed_form and self.error.transform.closed_form

    @derived_property
    def scale(self) -> float:
        """The scale in t on which the signal's or the error's transform changes."""
        return finest_scale([law.transform.expr for law in (self.signal, self.error)], self.c)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the two laws assume of their parameters."""
        return (*self.signal.transform.conditions, *self.error.transform.conditions)

    @property
    def is_noiseless(self) -> bool:
        return isinstance(self.error, PointMass)

    @property
    def bounding(self) -> Distribution:
        """The law whose density stands for φ in C_φ: the error, or without noise the signal.

        The risk bound needs only sup g·y^(2c-1) ≤ C_φ·E Y^(2c-2), for the density g of Y. Either
        factor of Y gives that.
        """
        return self.signal if self.is_noiseless else self.error

    def require_distinct(self, *expressions: sp.Expr) -> None:
        """Refuse a parameter that would merge with a cut-off k or a size n in `expressions`."""
        names = {symbol.name for symbol in sp.Tuple(*expressions).free_symbols} & {"k", "n"}
        require_free_names(self.free_symbols, "".join(names))

    def laws(self, integrand: Integrand) -> list[tuple[Distribution, int]]:
        """The laws in the integrand, with their powers. Each transform must exist on the line."""
        laws = [(self.signal, integrand.signal), (self.error, integrand.error)]
        for law, power in laws:
            if power and law.transform.strip.condition(self.c) == sp.false:
                powers = self.functional.powers_for(*law.transform.strip)
                advice = " Use {} < power < {}.".format(*powers) if powers else ""
                raise AssumptionError(
                    f"{self.functional} has c = {self.c}, outside the strip "
                    f"{law.transform.strip} of {law}.{advice}"
                )
        return [(law, power) for law, power in laws if power]

    def expr(self, integrand: Integrand) -> sp.Expr:
        """The integrand as a real expression in ``abc.t``."""
        product = sp.factor_terms(self.functional.weight_squared, clear=True) ** (
            integrand.weight // 2
        )
        for law, power in self.laws(integrand):
            product *= modulus_squared(law.transform.expr, self.c) ** (power // 2)
        constant, varying = sp.powsimp(product, combine="exp").as_independent(t, as_Add=False)
        return neat(constant, Region()) * varying

    def precise(self, integrand: Integrand, frequencies: Sequence[Any]) -> Array:
        """The integrand at neighbouring t, as Arb's numbers of FLINT's precision."""
        values = real_balls(self.functional.weight_squared, t, frequencies)
        values **= integrand.weight // 2
        for law, power in self.laws(integrand):
            balls = balls_along(law.transform.expr, self.c, frequencies)
            values *= np.array([abs(value.mid()) for value in balls]) ** power
        return values

    def logs(self, frequencies: Array, *integrands: Integrand) -> tuple[Array, Array, Array]:
        """log M f, log M φ and log w in float64, or 0 for one that `integrands` do not need."""
        points, unused = float(self.c) + 2j * np.pi * frequencies, np.zeros(frequencies.shape)
        with_signal, with_error, _ = np.any(integrands, axis=0)
        return (
            log_of(self.signal.transform.expr)(points) if with_signal else unused,
            self.error.transform.log(points) if with_error else unused,
            self.functional.log_weight_squared(frequencies).clip(_LOG_OF_ZERO) / 2,
        )

    def diverges_at_zero(self, integrand: Integrand) -> bool:
        """Whether a pole of the weight makes the integral infinite for every cut-off."""
        order = self.functional.weight_poles.get(0)
        return order is not None and not assume_integrable(order, Region(), integrand.weight // 2)

    def first_zero(self, up_to: float) -> float:
        """The first t ≤ up_to at which M φ vanishes, or inf."""
        self.laws(KERNEL)
        return float(self.error.transform.zeros(self.c, up_to).min(initial=np.inf))


def balls_along(transform: sp.Expr, c: sp.Expr, frequencies: Iterable[Any]) -> list[Any]:
    """A transform at c + 2πit, to FLINT's precision."""
    line, turn = as_ball(c), 2 * flint.arb.pi()
    points = [flint.acb(line, turn * at).mid() for at in frequencies]
    return accurate_balls(transform, z, points, flint.ctx.prec)


def log_of(transform: sp.Expr) -> Compiled:
    """z ↦ its logarithm in float64, also where quadrature gives no more than noise."""
    return compile_log(tolerant(transform), z)


def finest_scale(transforms: list[sp.Expr], c: sp.Expr | float) -> float:
    """The shortest of the scales in t on which the transforms change."""
    return min(half_width(log_of(expr), float(c)) for expr in transforms)


def combined(integrand: Integrand, logs: tuple[Array, Array, Array]) -> Array:
    """The logarithm of an integrand, from `Setting.logs`."""
    return np.sum(
        [power * log.real for power, log in zip(integrand, logs, strict=True) if power], axis=0
    )


def variance_integral(
    order: int, observed: sp.Expr, kernel: sp.Expr, c: sp.Expr, cutoff: sp.Expr
) -> sp.Integral:
    """ζ₁ or ζ₂, by `order`, from the transform of Y in z and the kernel w²/|M φ|² in t."""
    taken = {symbol.name for symbol in sp.Tuple(observed, kernel, c, cutoff).free_symbols}
    u = (sp.Dummy if "u" in taken else sp.Symbol)("u", real=True)

    def along(line: sp.Expr, frequency: sp.Expr) -> sp.Expr:
        return observed.xreplace({z: line + 2 * sp.pi * sp.I * frequency})

    covariance = along(2 * c - 1, t - u) - along(c, t) * along(c, -u)
    if order == 1:
        term = along(c, -t) * covariance * along(c, u)
    else:
        term = sp.Abs(covariance, evaluate=False) ** 2
    integrand = kernel * kernel.xreplace({t: u}) * term
    return sp.Integral(integrand, (t, -cutoff, cutoff), (u, -cutoff, cutoff))
