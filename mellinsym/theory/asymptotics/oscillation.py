"""The bounded factor that several jumps put into a modulus, with its mean and its harmonics."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.transforms import LINEAR, Branch, Monomial, Wave, beat, least_modulus, on_torus

_NEGLIGIBLE = 1e-14  # the share of the mean square that may lie in harmonics left out
_DIGITS = 12

Harmonics = list[tuple[sp.Expr, sp.Expr]]
"""The angular frequency in t of each harmonic, and its squared modulus."""


@dataclass(frozen=True)
class Oscillation:
    """|P|²/|Q|**power for two sums of waves P and Q. Of a `Wave` only amplitude and phase count."""

    above: list[Wave]
    below: list[Wave]
    power: int
    on: Branch

    @property
    def is_constant(self) -> bool:
        """Whether there is only one wave in each sum."""
        return len(self.above) == len(self.below) == 1

    def at(self, variable: sp.Expr) -> sp.Expr:
        """The factor as an expression."""
        return _squared(self.above, variable) / _squared(self.below, variable) ** (self.power // 2)

    def under_integral(self, scale: Monomial, rate: sp.Expr, variable: sp.Expr) -> sp.Expr:
        """What it becomes in an integral of exp(rate·scale) times it, that ends at `variable`.

        Faster waves leave their mean, and slower ones their value at the end.
        """
        pairs = _pairs(self.above) + _pairs(self.below)
        speeds = {beat(*pair).first(self.on)[0].compare(scale, self.on) for pair in pairs}
        if speeds <= {1}:
            return self.mean
        if -1 in speeds:
            require_no_dips(self.above, self.on)
        if speeds == {-1}:
            return self.at(variable)
        if len(self.below) > 1:
            if scale != LINEAR or speeds != {0}:
                raise AssumptionError("The transforms oscillate on several scales at once.")
            u = sp.Symbol("u", positive=True)
            back = self.at(variable - sp.sign(rate) * u)
            return abs(rate) * sp.Integral(sp.exp(-abs(rate) * u) * back, (u, 0, sp.oo))
        total = sp.Add(*(wave.amplitude**2 for wave in self.above))
        for first, second in _pairs(self.above):
            gap = first.phase - second.phase
            if beat(first, second).first(self.on)[0].compare(scale, self.on) <= 0:
                angle, speed = gap.at(variable), gap[scale]
                damped = rate * (rate * sp.cos(angle) + speed * sp.sin(angle))
                total += 2 * first.amplitude * second.amplitude * damped / (rate**2 + speed**2)
        return total / self.below[0].amplitude ** self.power

    @property
    def mean(self) -> sp.Expr:
        """The mean over t."""
        top = sp.Add(*(wave.amplitude**2 for wave in self.above))
        if len(self.below) == 1:
            return top / self.below[0].amplitude ** self.power
        if len(self.below) == 2 and len(self.above) == 1:  # Poisson's kernel, and its square
            large, small = self._two_squares()
            return (
                top * (large + small) ** (self.power // 2 - 1) / (large - small) ** (self.power - 1)
            )
        powers = self._on_torus(lambda p, q: p / q ** (self.power // 2))[0]
        return sp.Float(powers.sum(), _DIGITS)

    @property
    def peak(self) -> sp.Expr:
        """The supremum over t of 1/|Q|**power."""
        if len(self.below) > 2:
            raise AssumptionError("The error's transform has more than two waves of one size.")
        if len(self.below) == 1:
            return self.below[0].amplitude ** -self.power
        large, small = map(sp.sqrt, self._two_squares())
        return (large - small) ** -self.power

    def quotient_harmonics(self) -> Harmonics:
        """Those of 1/(conj P·Q) times |P|², which is P/Q with the phases of P reversed."""
        if len(self.below) == 1:
            (q,) = self.below
            return [
                (-p.phase[LINEAR] - q.phase[LINEAR], (p.amplitude / q.amplitude) ** 2)
                for p in self.above
            ]
        origin = -self.above[0].phase[LINEAR] - self.below[0].phase[LINEAR]
        powers, orders, basis = self._ranked(lambda p, q: p.conj() / q)
        return [
            (origin + sp.Add(*map(sp.Mul, order, basis)), sp.Float(power, _DIGITS + 3))
            for order, power in zip(orders.tolist(), powers, strict=True)
        ]

    def autocorrelation(self, lag: sp.Symbol) -> sp.Expr:
        """The mean over t of 1/|Q(t)·Q(t + lag)|²."""
        if len(self.below) == 1:
            return self.below[0].amplitude ** -4
        if any(beat(*pair).without(LINEAR) for pair in _pairs(self.below)):
            raise AssumptionError("The waves of the error's transform change their speed.")
        if len(self.below) > 2:
            powers, orders, basis = self._ranked(lambda _, q: abs(q) ** -2)
            return _cosine_series(powers, abs(orders @ np.array(basis, float)), lag)
        large, small = self._two_squares()
        wave = sp.cos(beat(*self.below)[LINEAR] * lag)
        return (large + small) / (large - small) / (large**2 + small**2 - 2 * large * small * wave)

    def _two_squares(self) -> tuple[sp.Expr, sp.Expr]:
        first, second = (wave.amplitude**2 for wave in self.below)
        return (first, second) if _larger(first, second, self.on) > 0 else (second, first)

    def _ranked(self, function: Callable[[Any, Any], Any]) -> tuple[Any, Any, list[sp.Expr]]:
        """The harmonics of `_on_torus` that are not negligible, from the largest."""
        powers, orders, basis = self._on_torus(function)
        ranked = np.argsort(-powers)
        kept = ranked[np.cumsum(powers[ranked][::-1])[::-1] > _NEGLIGIBLE * powers.sum()]
        return powers[kept], orders[kept], basis

    def _on_torus(self, function: Callable[[Any, Any], Any]) -> tuple[Any, Any, list[sp.Expr]]:
        """The squared Fourier coefficients of function(P, Q), their orders, and their basis."""
        for values, basis in on_torus([self.above, self.below]):
            shape = values[1].shape
            powers = abs(np.fft.fftn(function(*values)).ravel() / values[1].size) ** 2
            orders = np.array(np.unravel_index(np.arange(powers.size), shape)).T
            orders = np.where(2 * orders > shape, orders - shape, orders)
            if powers[(4 * abs(orders) > shape).any(axis=1)].sum() < _NEGLIGIBLE * powers.sum():
                return powers, orders, basis
        raise AccuracyError("The error's transform dips too deeply for its mean to be computed.")


def require_no_dips(waves: list[Wave], on: Branch) -> None:
    """Refuse a sum of waves that comes arbitrarily close to zero."""
    squares = [wave.amplitude**2 for wave in waves]
    if len(waves) == 1 or (len(waves) == 2 and _larger(squares[0], squares[1], on)):
        return
    if len(waves) > 2:
        sizes = [abs(wave.amplitude) for wave in waves]
        if any(on.region.is_positive(2 * size - sum(sizes)) for size in sizes):
            return
        if sp.Tuple(*sizes).free_symbols:
            raise AssumptionError("Whether these waves can cancel is undecided: give numbers.")
        if least_modulus(waves):
            return
    raise AssumptionError(
        "A transform comes ever closer to zero, against its own trend, so that no leading term "
        "describes this quantity. Another line c may avoid that."
    )


def _cosine_series(powers: Any, speeds: Any, lag: sp.Symbol) -> sp.Expr:
    """In floats and unevaluated, since SymPy takes seconds over hundreds of exact cosines."""
    speeds, places = np.unique(speeds, return_inverse=True)
    waves = (sp.cos(speed * lag, evaluate=False) if speed else 1 for speed in speeds.tolist())
    return sp.Add(*map(sp.Mul, np.bincount(places, powers).tolist(), waves))


def _larger(first: sp.Expr, second: sp.Expr, on: Branch) -> int:
    ratio = sp.powsimp(sp.cancel(first / second))
    return on.sign(sp.expand_log(sp.log(ratio), force=True) if ratio.free_symbols else ratio - 1)


def _pairs(waves: list[Wave]) -> list[tuple[Wave, Wave]]:
    return list(combinations(waves, 2))


def _squared(waves: list[Wave], variable: sp.Expr) -> sp.Expr:
    beats = (
        2 * a.amplitude * b.amplitude * sp.cos((a.phase - b.phase).at(variable))
        for a, b in _pairs(waves)
    )
    return sp.Add(*(wave.amplitude**2 for wave in waves), *beats)
