"""The two transforms and the weight for large t, and the integrals of their products."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import sympy as sp
from mpmath.libmp import prec_to_dps

from mellinsym.abc import k, t, x, z
from mellinsym.display import Cell, Math, Step
from mellinsym.errors import AssumptionError
from mellinsym.numerics import SelfEvaluating, compile_log, require_numbers
from mellinsym.symbolic import Piece, Region, derived_property, opened, raised, split
from mellinsym.theory.asymptotics.oscillation import Oscillation, require_no_dips
from mellinsym.theory.quantities.integrands import Integrand
from mellinsym.transforms import (
    CONSTANT,
    LOG,
    LOG_LOG,
    ONLY_THE_ORDER,
    Branch,
    Derived,
    Growth,
    Source,
    Strip,
    Wave,
    derived_terms,
    modulus_squared,
    term_at_infinity,
    value_at,
)

NO_MOMENT = (Math(r"\mathrm{E}\,Y^{2c-2}", "E Y^(2c-2)"), " is infinite")
_DIGITS = 12
_MAX_FACTORED = 10**12  # larger whole numbers may take long to factor
_MAX_OPERATIONS = 30  # a number with a longer formula is easier to read as a decimal


class Law(NamedTuple):
    """A transform, its strip, and the name that messages and steps give it."""

    source: Source
    strip: Strip
    name: str
    on_closed_edge: bool
    """Whether 2c - 1 is an edge of the strip at which a logarithm keeps the moment finite."""


class Trend(NamedTuple):
    """term·wobble, where the wobble is an expression in k that stays between positive bounds."""

    term: Wave
    wobble: sp.Expr = sp.S.One

    def at(self, variable: sp.Expr) -> sp.Expr:
        """The expression."""
        plain = replace(self.term, amplitude=neat(self.term.amplitude)).modulus_at(variable)
        return plain * self.wobble.xreplace({k: variable})


def neat(constant: sp.Expr, region: Region | None = None) -> sp.Expr:
    """A positive product with each of its bases once; a decimal if it is a long number."""
    exponents: dict[sp.Expr, sp.Expr] = defaultdict(int)

    def collect(factor: sp.Expr, outer: sp.Expr) -> None:
        base, exponent = factor.as_base_exp()
        if isinstance(base, sp.Abs) and region and region.is_positive(base.args[0]):
            base = base.args[0]
        base = sp.factor_terms(base) if base.is_Add else base
        if isinstance(base, sp.Pow) and base.exp == -1:
            collect(base.base, -outer * exponent)
        elif not (outer.is_Integer or exponent == 1 or base.is_positive):
            exponents[factor] += outer
        elif base.is_Mul and ((outer * exponent).is_Integer or base.args[0].is_positive):
            for inner in base.args:
                collect(inner, outer * exponent)
        elif base.is_Rational and base > 0 and max(base.p, base.q) < _MAX_FACTORED:
            for prime, count in sp.factorrat(base).items():
                exponents[sp.S(prime)] += count * outer * exponent
        else:
            exponents[base] += outer * exponent

    collect(constant, sp.S.One)
    plain = sp.Mul(*(raised(base, sp.cancel(opened(e))) for base, e in exponents.items()))
    long = plain.is_number and (plain.has(sp.Float) or sp.count_ops(plain) > _MAX_OPERATIONS)
    digits = (prec_to_dps(number._prec) for number in plain.atoms(sp.Float))
    return plain.evalf(min([_DIGITS, *digits])) if long else plain


def is_steep(size: Growth, on: Branch) -> bool:
    """Whether exp(size) changes faster than any power of t."""
    return size.first(on)[0].compare(LOG, on) > 0


def _with_waves(term: Wave, waves: Oscillation) -> Trend:
    return Trend(term * waves.at(k)) if waves.is_constant else Trend(term, waves.at(k))


def slope(size: Growth, on: Branch) -> Wave:
    """The leading term of the derivative of a sum of monomials, without its sign."""
    (power, logs, loglogs), value = size.first(on)
    value = sp.expand_mul(value * on.sign(value))
    if power != 0:
        return Wave.power(power - 1, value * power, logs)
    return Wave.power(-1, value * (logs or loglogs), logs - 1)


@dataclass(frozen=True)
class Spectra:
    """A model on one branch of its parameters. It records the steps that are taken with it."""

    signal: Law
    error: Law
    weight: sp.Expr
    c: sp.Expr
    on: Branch
    steps: list[Callable[[], Step]] = field(default_factory=list)
    integrals: dict[sp.Symbol, sp.Expr] = field(default_factory=dict)
    """The unevaluated integrals for which symbols stand, so that no algebra looks into them."""

    def standing_for(self, integral: sp.Expr) -> sp.Symbol:
        """A symbol for an integral whose value is positive."""
        self.integrals[symbol := sp.Dummy(positive=True)] = integral
        return symbol

    def note(
        self,
        expr: Callable[[], sp.Expr],
        because: Cell,
        subject: Math | None = None,
        relation: str = "~",
    ) -> None:
        """Record a step, whose expression is built only if it is asked for."""
        self.steps.append(lambda: Step(expr(), because, subject, relation))

    def infinite(self, because: Cell, subject: Math) -> sp.Expr:
        """Record why a quantity is infinite, or tends to be."""
        self.note(lambda: sp.oo, because, subject)
        return sp.oo

    @derived_property
    def f(self) -> Derived:
        """The terms of the signal's transform."""
        return self._derived(self.signal, "f", "f")

    @derived_property
    def phi(self) -> Derived:
        """The terms of the error's transform, which has to stay clear of zero."""
        found = self._derived(self.error, r"\varphi", "φ")
        if not found.largest[0].is_known and not found.largest[0].size.without(LOG, LOG_LOG):
            raise AssumptionError(f"The transform of {self.error.name} has no leading term.")
        require_no_dips(found.largest, self.on)
        return found

    def _derived(self, law: Law, latex: str, text: str) -> Derived:
        try:
            found = derived_terms(law.source, self.c, self.on)
        except AssumptionError as obstacle:
            raise AssumptionError(f"The decay for {law.name} is not known. {obstacle}") from None
        if (first := found.largest[0]).is_known:
            waves = Oscillation(found.largest, [Wave()], 0, self.on)
            steady = _with_waves(Wave(sp.S.One, first.size * 2), waves)
            subject = Math(rf"|\mathcal{{M}}_c[{latex}](t)|^2", f"|M_c {text}(t)|²")
            self.note(lambda: steady.at(t), f"by {found.reason}", subject)
        return found

    @derived_property
    def w(self) -> Wave:
        """The leading term of the squared weight."""
        weight = self.on.put(self.weight).xreplace({t: x})
        last = self.on.follow(lambda region: split([Piece(weight)], region))[-1]
        if last.upper != sp.oo:
            raise AssumptionError(
                f"The weight vanishes beyond t = {last.upper}, so nothing changes there."
            )
        return term_at_infinity(last.expr, self.on)

    def size(self, integrand: Integrand) -> Growth:
        """The logarithm of the integrand's order."""
        size = self.w.size * sp.Rational(integrand.weight, 2)
        size += self.f.largest[0].size * integrand.signal if integrand.signal else {}
        return size + (self.phi.largest[0].size * integrand.error if integrand.error else {})

    def trend(self, integrand: Integrand) -> Wave:
        """The integrand without its `oscillation`."""
        return Wave(self.w.amplitude ** (integrand.weight // 2), self.size(integrand))

    def oscillation(self, integrand: Integrand) -> Oscillation:
        """What the amplitudes and phases of the transforms put into the integrand."""
        above = self.f.largest if integrand.signal else [Wave()]
        below = self.phi.largest if integrand.error else [Wave()]
        return Oscillation(above, below, -integrand.error, self.on)

    def diverges(self, integrand: Integrand) -> bool:
        """Whether the integral over all t is infinite."""
        size = self.size(integrand) + {LOG: 1}
        return (size.without(LOG_LOG).sign(self.on) or self.on.sign(size[LOG_LOG] + 1)) >= 0

    def integral(self, integrand: Integrand) -> Trend:
        """The integral over [-k, k] if it `diverges`, and otherwise that over the rest."""
        term, waves = self.trend_of_integral(integrand), self.oscillation(integrand)
        if not all(wave.is_known for wave in waves.above + waves.below):
            raise AssumptionError(ONLY_THE_ORDER)
        factor = waves.under_integral(*(self.size(integrand) + {LOG: 1}).first(self.on), k)
        return Trend(term, factor) if factor.has(k) else Trend(term * factor)

    def trend_of_integral(self, integrand: Integrand) -> Wave:
        """That integral for the `trend`: its end value over the slope of a logarithm, twice."""
        size = self.size(integrand) + {LOG: 1}
        if size.first(self.on)[0] in (LOG_LOG, CONSTANT):  # 1/t times a power of log t
            size += {LOG_LOG: 1}
            if self.on.is_zero(size[LOG_LOG]):
                raise AssumptionError("The integral grows like log log k.")
        return self.trend(integrand) * slope(size, self.on) ** -1 * 2

    def leading_integrand(self, integrand: Integrand) -> sp.Expr:
        """The integrand's leading term, in ``abc.t``."""
        return _with_waves(self.trend(integrand), self.oscillation(integrand)).at(t)

    def exact_integrand(self, integrand: Integrand) -> sp.Expr:
        """The integrand itself, in ``abc.t``."""
        product, line = self.on.put(self.weight) ** (integrand.weight // 2), self.on.put(self.c)
        for law, power in ((self.signal, integrand.signal), (self.error, integrand.error)):
            product *= modulus_squared(self.transform(law), line) ** (power // 2) if power else 1
        return product

    def transform(self, law: Law | None = None, at: sp.Expr = z) -> sp.Expr:
        """The transform of one law, or else of the observations, at a point."""
        expr = law.source.expr if law else self.signal.source.expr * self.error.source.expr
        return self.on.put(expr).xreplace({z: self.on.put(at)})

    @derived_property
    def margins(self) -> tuple[list[sp.Expr], list[sp.Expr]]:
        """How far 2c - 1 lies above each finite lower edge of the strips, and below each upper."""
        line, strips = opened(2 * self.c - 1), (self.signal.strip, self.error.strip)
        below = [line - strip.lower for strip in strips if strip.lower != -sp.oo]
        return below, [strip.upper - line for strip in strips if strip.upper != sp.oo]

    @derived_property
    def moment(self) -> sp.Expr:
        """E Y^(2c-2), where it is finite."""
        point = self.on.put(2 * self.c - 1)
        value = sp.S.One if point == 1 else value_at(self.transform(), point, self.on.region)
        if value is None or value.has(SelfEvaluating):
            require_numbers(self.transform(), point, besides=[z])
            return sp.Float(
                float(np.exp(compile_log(self.transform(), z)(float(point)).real)), _DIGITS
            )
        return value

    @property
    def has_finite_moment(self) -> bool:
        """Whether E Y^(2c-2) is finite, without which no variance is."""
        if self.signal.on_closed_edge or self.error.on_closed_edge:
            raise AssumptionError("2c - 1 is on the edge of a strip, where logarithms decide it.")
        return all(self.on.sign(margin) > 0 for side in self.margins for margin in side)
