"""Leading terms amplitude·exp(size + i·phase) as t → oo, and which of several are the largest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cmp_to_key, partial
from typing import Any, NamedTuple

import sympy as sp

from mellinsym.errors import AssumptionError
from mellinsym.symbolic import opened, raised, safely
from mellinsym.transforms.line.decay.branches import ONLY_THE_ORDER, Branch, Unknown, may_be_complex


class Monomial(NamedTuple):
    """t**power · (log t)**logs · (log log t)**loglogs."""

    power: Any = sp.S.Zero
    logs: Any = sp.S.Zero
    loglogs: Any = sp.S.Zero

    def times(self, other: "Monomial", count: Any = 1) -> "Monomial":
        """This monomial times a power of another."""
        return Monomial(*(sp.cancel(a + count * b) for a, b in zip(self, other, strict=True)))

    def compare(self, other: "Monomial", on: Branch) -> int:
        """1, 0 or -1 as this one outgrows the other, equals it or is outgrown."""
        gaps = (a - b for a, b in zip(self, other, strict=True) if a != b)
        return next(filter(None, map(on.sign, gaps)), 0)

    def at(self, variable: sp.Expr) -> sp.Expr:
        """The monomial as an expression."""
        bases = variable, sp.log(variable), sp.log(sp.log(variable))
        return sp.Mul(*map(raised, bases, self))


CONSTANT = Monomial()
LINEAR = Monomial(sp.S.One)
SQUARE = Monomial(sp.S(2))
LOG = Monomial(logs=sp.S.One)
LOG_LOG = Monomial(loglogs=sp.S.One)
LINEAR_LOG = Monomial(sp.S.One, sp.S.One)
BELOW_LINEAR = Monomial(sp.S.One, -sp.S.One)
"""t/log t, which outgrows every power below t."""


class Growth(dict[Monomial, sp.Expr]):
    """A sum of monomials with real coefficients. It is never changed once made."""

    def __init__(self, parts: Mapping[Monomial, Any] | Iterable[tuple[Monomial, Any]] = ()) -> None:
        total: dict[Monomial, Any] = {}
        for monomial, coefficient in parts.items() if isinstance(parts, Mapping) else parts:
            total[monomial] = total.get(monomial, sp.S.Zero) + coefficient
        plain = ((monomial, _multiplied_out(value)) for monomial, value in total.items())
        super().__init__((monomial, value) for monomial, value in plain if value != 0)

    def __missing__(self, monomial: Monomial) -> sp.Expr:
        return sp.S.Zero

    def __add__(self, other: Mapping[Monomial, Any]) -> "Growth":
        return Growth([*self.items(), *other.items()])

    def __sub__(self, other: "Growth") -> "Growth":
        return Growth([*self.items(), *((monomial, -value) for monomial, value in other.items())])

    def __mul__(self, factor: Any) -> "Growth":
        return Growth((monomial, value * factor) for monomial, value in self.items())

    def without(self, *monomials: Monomial) -> "Growth":
        """The rest of the sum."""
        return Growth((key, value) for key, value in self.items() if key not in monomials)

    def first(self, on: Branch) -> tuple[Monomial, sp.Expr]:
        """The part that grows fastest; a constant 0 if there is none."""
        parts = ((monomial, self[monomial]) for monomial in self._ranked(on))
        return next((part for part in parts if not on.is_zero(part[1])), (CONSTANT, sp.S.Zero))

    def sign(self, on: Branch) -> int:
        """The sign of the sum for large t."""
        return next(filter(None, (on.sign(self[monomial]) for monomial in self._ranked(on))), 0)

    def _ranked(self, on: Branch) -> list[Monomial]:
        return sorted(self, key=cmp_to_key(partial(Monomial.compare, on=on)), reverse=True)

    def at(self, variable: sp.Expr) -> sp.Expr:
        """The sum as an expression."""
        return sp.Add(*(value * monomial.at(variable) for monomial, value in self.items()))

    def stretched(self, factor: sp.Expr) -> "Growth":
        """The sum at factor·t. Below any power of log t but the first, it is unknown anyway."""
        scaled = [(m, value * raised(factor, m.power)) for m, value in self.items()]
        logs = [(Monomial(m.power), value * sp.log(factor)) for m, value in scaled if m.logs == 1]
        return Growth(scaled + logs)


def _multiplied_out(value: sp.Expr) -> sp.Expr:
    value = opened(value)
    return sp.expand_mul(value, deep=False) if value.is_Mul or value.is_Add else value


@dataclass(frozen=True)
class Wave:
    """amplitude·exp(size + i·phase)·(1 + o(1)); with amplitude 0, anything that is o(exp(size)).

    The amplitude is real, and only the phase has a constant part. An `Unknown` coefficient marks
    where the derivation stopped: what grows more slowly than its monomial means nothing.
    """

    amplitude: sp.Expr = sp.S.One
    size: Growth = field(default_factory=Growth)
    phase: Growth = field(default_factory=Growth)

    @classmethod
    def of(cls, amplitude: sp.Expr, exponent: Iterable[tuple[Monomial, Any]] = ()) -> "Wave":
        """From a complex amplitude and an exponent with complex coefficients."""
        parts = [(monomial, real_and_imaginary(sp.S(value))) for monomial, value in exponent]
        size = Growth((monomial, value[0]) for monomial, value in parts)
        modulus, angle = polar(amplitude)
        phase = Growth([(CONSTANT, angle), *((monomial, value[1]) for monomial, value in parts)])
        return cls(modulus * safely(sp.exp, size[CONSTANT]), size.without(CONSTANT), phase)

    @classmethod
    def power(cls, exponent: Any, amplitude: Any = 1, logs: Any = 0) -> "Wave":
        """amplitude·t**exponent·(log t)**logs."""
        return cls(sp.S(amplitude), Growth({LOG: exponent, LOG_LOG: logs}))

    @classmethod
    def blurred(cls, size: Mapping[Monomial, Any], blur: Monomial) -> "Wave":
        """A term whose logarithm is `size` only to within a multiple of `blur`."""
        return cls(Unknown(), Growth(size) + {blur: Unknown()}, Growth({LINEAR: Unknown()}))

    def __mul__(self, other: "Wave | sp.Expr | int") -> "Wave":
        if not isinstance(other, Wave):
            return replace(self, amplitude=self.amplitude * other)
        size, phase = self.size + other.size, self.phase + other.phase
        return Wave(self.amplitude * other.amplitude, size, phase)

    def __pow__(self, exponent: Any) -> "Wave":
        """A whole power, or any power of a term with a positive amplitude."""
        amplitude = raised(self.amplitude, exponent)
        return Wave(amplitude, self.size * exponent, self.phase * exponent)

    def conjugate(self) -> "Wave":
        """The complex conjugate."""
        return replace(self, phase=self.phase * -1)

    def stretched(self, factor: sp.Expr, on: Branch) -> "Wave":
        """The term of a transform at factor·t, where the factor may be negative."""
        if factor == 1:
            return self
        if on.sign(factor) < 0:
            return self.conjugate().stretched(-factor, on)
        size = self.size.stretched(factor).without(CONSTANT)
        amplitude = self.amplitude * raised(factor, self.size[LOG])
        return Wave(amplitude, size, self.phase.stretched(factor))

    @property
    def is_known(self) -> bool:
        """Whether its modulus was derived in full."""
        return not any(part.has(Unknown) for part in (self.amplitude, *self.size.values()))

    def modulus_at(self, variable: sp.Expr) -> sp.Expr:
        """amplitude·exp(size) as an expression."""
        if not self.is_known:
            raise AssumptionError(ONLY_THE_ORDER)
        powers = Monomial(self.size[LOG], self.size[LOG_LOG]).at(variable)
        return self.amplitude * powers * sp.exp(self.size.without(LOG, LOG_LOG).at(variable))


def real_and_imaginary(value: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """The two parts of a constant, whose symbols are real."""
    if not may_be_complex(value):
        return value, sp.S.Zero
    real, imaginary = sp.expand_mul(value).as_independent(sp.I, as_Add=True)
    imaginary = sp.expand_mul(imaginary / sp.I)
    if may_be_complex(real) or may_be_complex(imaginary):
        return value.as_real_imag()
    return real, imaginary


def polar(value: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """A real amplitude, of either sign, and an angle."""
    modulus, angle = sp.S.One, sp.S.Zero
    for factor in sp.Mul.make_args(value):
        base, exponent = factor.as_base_exp()
        if not may_be_complex(factor):
            modulus *= factor
        elif base == sp.E:
            real, imaginary = real_and_imaginary(exponent)
            modulus, angle = modulus * sp.exp(real), angle + imaginary
        else:
            if may_be_complex(exponent):
                base, exponent = factor, sp.S.One
            real, imaginary = real_and_imaginary(base)
            modulus *= sp.sqrt(real**2 + imaginary**2) ** exponent
            angle += sp.atan2(imaginary, real) * exponent
    return modulus, angle


def principal(value: sp.Expr, on: Branch) -> tuple[sp.Expr, sp.Expr]:
    """The modulus of a constant other than 0, and its angle in (-π, π]."""
    real, imaginary = real_and_imaginary(value)
    right, up = on.sign(real), on.sign(imaginary)
    if not right or not up:
        return right * real + up * imaginary, up * sp.pi / 2 if up else (1 - right) * sp.pi / 2
    return sp.sqrt(real**2 + imaginary**2), sp.atan(imaginary / real) + up * (1 - right) * sp.pi / 2


def multiplied(first: list[Wave], second: list[Wave]) -> list[Wave]:
    """The product of two sums."""
    return [a * b for a in first for b in second]


def dominant(terms: list[Wave], on: Branch) -> list[Wave]:
    """The largest terms of a sum: they have one size, and turn at different speeds."""
    best: list[Wave] = []
    for term in terms:
        gap = term.size - best[0].size if best else Growth()
        if any(value.has(Unknown) for value in gap.values()):
            monomial, value = gap.first(on)
            if value.has(Unknown) and any(rival.amplitude != 0 for rival in (term, *best)):
                shared = {m: v for m, v in term.size.items() if m.compare(monomial, on) > 0}
                best = [Wave.blurred(shared, monomial)]
                continue
        side = gap.sign(on)
        best = [term] if side > 0 else best if side < 0 else [*best, term]
    if not (waves := merged(best, on)):
        raise AssumptionError("Its largest terms cancel.")
    return waves


def merged(terms: list[Wave], on: Branch) -> list[Wave]:
    """Terms of one size, with those added up that turn alike, and without those that vanish."""
    waves: list[Wave] = []
    for term in terms:
        for index, wave in enumerate(waves):
            gap = term.phase - wave.phase
            if gap.without(CONSTANT).first(on)[1] == 0:
                total = wave.amplitude + term.amplitude * sp.exp(sp.I * gap[CONSTANT])
                modulus, angle = (sp.S.Zero, 0) if on.is_zero(total) else polar(total)
                waves[index] = Wave(modulus, wave.size, wave.phase + {CONSTANT: angle})
                break
        else:
            waves.append(term)
    return [wave for wave in waves if wave.amplitude != 0]
