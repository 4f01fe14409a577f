"""Exact expansions as x → 0+, in powers of x whose exponents may be symbolic.

A coefficient may depend on L = -log x. Its own size follows by expanding it again, in 1/L.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from typing import NamedTuple, TypeVar

import sympy as sp
from sympy import Expr, S, oo

from mellinsym.abc import x
from mellinsym.symbolic.exact_numbers import opened, raised, sealed
from mellinsym.symbolic.local.special import EVERYWHERE, NEAR, Remainder, branch_power, far_form
from mellinsym.symbolic.regions.feasibility import is_identically_zero, number_sign
from mellinsym.symbolic.regions.parameters import Region

Result = TypeVar("Result")

L = sp.Dummy("L", positive=True)

_DEPTHS = (1, 2, 4, 8, 14)  # Taylor terms, until the leading ones no longer cancel
_SUSPICIOUS_DEPTH = 8  # what needs this many may well be zero
_MAX_TERMS = 200
_MAX_COMPARISONS = 400  # of symbolic powers: a millisecond each, and far more with a Min
_INDEFINITE = (sp.nan, sp.zoo, oo, -oo, sp.Derivative, sp.Subs, sp.AccumBounds)


class Unexpandable(Exception):
    """No expansion is known."""


class _TooShort(Unexpandable):
    """All terms have cancelled, so more are needed."""


class Unsettled(sp.Dummy):
    """A bounded quantity without a known limit, such as the phase of a wave."""


class Expansion(NamedTuple):
    """exp(growth)·(Σ terms[p]·x**p + O(x**rest)), where the remainder may hide logarithms.

    `growth` is 0, or else a function of x that outgrows log x.
    """

    terms: dict[Expr, Expr]
    rest: Expr = oo
    growth: Expr = S.Zero


class Leading(NamedTuple):
    """The terms that no other provably exceeds. Beyond all powers, the one power is ±oo."""

    terms: dict[Expr, Expr]
    power: Expr


def leading(expr: Expr, region: Region) -> Leading:
    """The leading terms of `expr`.

    >>> leading(sp.exp(-x) - 1 + sp.sin(x), Region())
    Leading(terms={2: 1/2}, power=2)
    """

    def read(expand: Expander) -> Leading:
        if expand.depth == _SUSPICIOUS_DEPTH and is_identically_zero(expr):
            return Leading({}, oo)
        return expand.leading(expand(expr))

    return Expander.deep_enough(region, read)


def sign_near_zero(expr: Expr, region: Region) -> int:
    """The sign of `expr` for small x, which is assumed of the parameters where it is open."""
    terms = leading(expr, region).terms
    if not terms:
        raise Unexpandable
    return _sign(terms[_first(terms, region)], region)


def limit_at_zero(expr: Expr, region: Region) -> Expr:
    """The limit as x → 0+, which may be ±oo."""
    terms, power = leading(expr, region)
    if side := region.sign(power):
        return S.Zero if side > 0 else sign_near_zero(expr, region) * oo
    if (value := terms[_first(terms, region)]).has(Unsettled):
        raise Unexpandable
    return limit_at_zero(in_logarithm(value), region) if value.has(L) else value


def in_logarithm(coefficient: Expr) -> Expr:
    """A coefficient as a function of x = 1/L."""
    return coefficient.xreplace({L: 1 / x})


def _sign(coefficient: Expr, region: Region) -> int:
    if coefficient.has(L):
        return sign_near_zero(in_logarithm(coefficient), region)
    sign = (
        region.known_sign(coefficient) if coefficient.has(Unsettled) else region.sign(coefficient)
    )
    if not sign:
        raise Unexpandable
    return sign


def _first(powers: Iterable[Expr], region: Region) -> Expr:
    return reduce(lambda p, q: p if region.sign(q - p) >= 0 else q, powers)


class Expander:
    """Expands with `depth` terms of each Taylor series."""

    def __init__(self, region: Region, depth: int) -> None:
        self.region, self.depth = region, depth
        self.phases: list[Expr] = []  # of the waves met so far
        self._unsettled: dict[Expr, Expr] = {}
        self._comparisons = 0

    @classmethod
    def deep_enough(cls, region: Region, read: Callable[["Expander"], Result]) -> Result:
        """What `read` gives with the first expander whose terms do not all cancel."""
        for depth in _DEPTHS:
            with suppress(_TooShort):
                return read(cls(region, depth))
        raise Unexpandable

    def __call__(self, expr: Expr) -> Expansion:
        if not expr.has(x):
            return Expansion({S.Zero: expr} if expr != 0 else {})
        if expr == x:
            return Expansion({S.One: S.One})
        if expr.is_Add or expr.is_Mul:
            return reduce(self._sum if expr.is_Add else self._product, map(self, expr.args))
        if isinstance(expr, sp.exp):
            return self._exponential(expr.exp)
        if expr.is_Pow and expr.exp.has(x):
            return self._exponential(expr.exp * sp.log(expr.base))
        if expr.is_Pow:
            return self._power(self(expr.base), expr.exp)
        if isinstance(expr, sp.Abs):
            return self._power(self._power(self(expr.args[0]), S(2)), S.Half)
        if isinstance(expr, sp.log):
            return self._logarithm(self(expr.args[0]))
        if expr.func in EVERYWHERE:
            return self(EVERYWHERE[expr.func](*expr.args))
        if not expr.is_Function or sp.Tuple(*expr.args[:-1]).has(x) or expr.is_Piecewise:
            raise Unexpandable
        return (
            self._remainder(expr.args[0]) if isinstance(expr, Remainder) else self._function(expr)
        )

    def leading(self, series: Expansion) -> Leading:
        """The leading terms, if they stand out from the remainder."""
        if (direction := self._direction(series)) < 0 and not series.terms:
            return Leading({}, oo)
        if direction:
            return Leading({-direction * oo: self._factored(series)[1]}, -direction * oo)
        terms = self._lowest(series)
        if not terms and series.rest != oo:
            raise _TooShort
        return Leading(terms, self._least(terms))

    def algebraic(self, series: Expansion) -> Expansion:
        """The expansion in powers alone, which a function that outgrows them does not have."""
        if self._direction(series) > 0:
            raise Unexpandable
        return series if series.growth == 0 else Expansion({})

    def _direction(self, series: Expansion) -> int:
        return 0 if series.growth == 0 else sign_near_zero(series.growth, self.region)

    def _least(self, powers: Iterable[Expr]) -> Expr:
        listed = [power for power in powers if power != oo]
        if all(power.is_Number for power in listed):
            return min(listed, default=oo)
        self._spend(listed)
        return self.region.least(listed)

    def _spend(self, powers: Iterable[Expr]) -> None:
        self._comparisons += sum(
            8 ** len(p.atoms(sp.Min, sp.Max)) for p in powers if p.free_symbols
        )
        if self._comparisons > _MAX_COMPARISONS:
            raise Unexpandable

    def _lowest(self, series: Expansion) -> dict[Expr, Expr]:
        lowest: dict[Expr, Expr] = {}
        for power in sorted(series.terms, key=self.region.size):
            dominated = any(self.region.is_positive(power - other) for other in lowest)
            if not dominated and not self.vanishes(series.terms[power]):
                lowest[power] = series.terms[power]
        margin = series.rest - self._least(lowest) if lowest and series.rest != oo else S.One
        if not self.region.is_positive(margin):
            raise _TooShort
        return lowest

    def vanishes(self, coefficient: Expr) -> bool:
        """Whether a coefficient is zero for all values of the parameters."""
        if coefficient.is_zero is not None:
            return coefficient.is_zero
        sign = number_sign(self.region.at_point(coefficient))
        if sign or (sign == 0 and not coefficient.free_symbols):
            return not sign
        if not is_identically_zero(coefficient):
            raise Unexpandable
        return True

    def _collected(self, terms: Iterable[tuple[Expr, Expr]], rest: Expr) -> dict[Expr, Expr]:
        total: dict[Expr, Expr] = {}
        for power, coefficient in terms:
            total[power] = total.get(power, 0) + coefficient
        if len(total) > _MAX_TERMS:
            raise Unexpandable
        self._spend(total)
        return {
            power: coefficient
            for power, coefficient in total.items()
            if coefficient != 0 and (rest == oo or not self.region.is_nonnegative(power - rest))
        }

    def _sum(self, a: Expansion, b: Expansion) -> Expansion:
        if a.growth != b.growth:
            ratio = self._exponential(b.growth - a.growth)
            if direction := self._direction(ratio):
                return b if direction > 0 else a
            b = self._product(ratio, b._replace(growth=S.Zero))
        rest = self._least([a.rest, b.rest])
        return Expansion(
            self._collected([*a.terms.items(), *b.terms.items()], rest), rest, a.growth
        )

    def _product(self, a: Expansion, b: Expansion) -> Expansion:
        rest = self._least(
            p + one.rest for one, other in ((a, b), (b, a)) for p in (*other.terms, other.rest)
        )
        terms = ((p + q, c * d) for p, c in a.terms.items() for q, d in b.terms.items())
        result = Expansion(self._collected(terms, rest), rest)
        if a.growth != 0 and b.growth != 0:
            return self._product(result, self._exponential(a.growth + b.growth))
        return result._replace(growth=a.growth + b.growth)

    def _composed(self, weights: list[Expr], small: Expansion) -> Expansion:
        """Σ weights[j]·small**j, where the last weight stands for the remainder."""
        total, power = Expansion({}), Expansion({S.Zero: S.One})
        gap = self._least([*small.terms, small.rest])
        for weight in weights[:-1]:
            total = self._sum(total, self._product(power, self(weight))) if weight != 0 else total
            power = self._product(
                power, small._replace(rest=self._least([small.rest, self.depth * gap]))
            )
        return self._sum(total, Expansion({}, (len(weights) - 1) * gap))

    def _factored(self, series: Expansion) -> tuple[Expr, Expr, Expansion]:
        """(p, c, small) for exp(growth)·c·x**p·(1 + small)."""
        if not (lowest := self._lowest(series)):
            raise Unexpandable if series.rest == oo else _TooShort
        power = _first(lowest, self.region)
        scale = lowest[power]
        if not scale.has(L, Unsettled):
            self.region.assume_nonzero(scale)
        higher = {p - power: c / scale for p, c in series.terms.items() if p != power}
        small = {p: c for p, c in higher.items() if self.region.is_positive(p)}
        return power, scale, Expansion(small, series.rest - power)

    def _power(self, series: Expansion, exponent: Expr) -> Expansion:
        if exponent in (2, 3, 4):
            return reduce(self._product, [series] * int(exponent))
        power, scale, small = self._factored(series)
        weights = [S.One]
        for j in range(self.depth):
            weights.append(weights[-1] * (exponent - j) / (j + 1))
        first = {sp.expand(power * opened(exponent)): scale**exponent}
        growth = series.growth * exponent
        return self._product(Expansion(first, oo, growth), self._composed(weights, small))

    def _logarithm(self, series: Expansion) -> Expansion:
        power, scale, small = self._factored(series)
        weights = [S(-1) ** (j + 1) / j for j in range(1, self.depth + 1)]
        constant = sp.log(scale) - sealed(power) * L  # its exponential is a power
        return self._sum(self._composed([constant, *weights], small), self(series.growth))

    def _parts(self, series: Expansion) -> tuple[dict[Expr, Expr], Expr, Expansion]:
        """The terms with negative powers, the coefficient of x**0, and all that tends to 0."""
        if not self.region.is_positive(series.rest):
            raise _TooShort
        signs = {power: self.region.sign(power) for power in series.terms}
        large = {p: c for p, c in series.terms.items() if signs[p] < 0 and not self.vanishes(c)}
        small = {p: c for p, c in series.terms.items() if signs[p] > 0}
        constant = sp.Add(*(c for p, c in series.terms.items() if signs[p] == 0))
        return large, constant, Expansion(small, series.rest)

    def _exponential(self, argument: Expr) -> Expansion:
        series = self(argument)
        if self._direction(series) > 0:
            return Expansion({S.Zero: S.One}, oo, argument)
        large, constant, small = self._parts(self.algebraic(series))
        growth, power = sp.Add(*(c * raised(x, p) for p, c in large.items())), S.Zero
        if constant.has(L):
            terms = sp.Add.make_args(sp.expand(constant, log=False))
            power = -sp.Add(*(term / L for term in terms if not (term / L).has(L)))
            constant = sp.Add(*(term for term in terms if (term / L).has(L)))
            order = leading(in_logarithm(constant), self.region)
            side = self.region.sign(order.power + 1)
            if side < 0 or (side == 0 and (order.terms[order.power] / L).is_finite and large):
                growth, constant = growth + constant, S.Zero
            elif side == 0:
                raise Unexpandable
        first = Expansion({opened(power): sp.exp(constant)}, oo, growth.xreplace({L: -sp.log(x)}))
        weights = [1 / sp.factorial(j) for j in range(self.depth + 1)]
        return self._product(first, self._composed(weights, small))

    def _remainder(self, size: Expr) -> Expansion:
        order = leading(size, self.region)
        if order.power != 0:
            return Expansion({}, opened(order.power))
        return self(self._bounded(size) * order.terms[S.Zero])

    def _bounded(self, key: Expr) -> Expr:
        return self._unsettled.setdefault(key, Unsettled(f"w{len(self._unsettled)}", real=True))

    def _function(self, expr: Expr) -> Expansion:
        *orders, argument = expr.args
        order = leading(argument, self.region)
        if order.power == 0 and order.terms[S.Zero].has(L):
            order = leading(in_logarithm(order.terms[S.Zero]), self.region)
        if self.region.sign(order.power) >= 0:
            _, constant, small = self._parts(self.algebraic(self(argument)))
            if near := NEAR.get((expr.func, sp.expand(constant))):
                return self(near(*orders, argument, self.depth))
            singular = Expansion({})
            if constant == 1 and (power := branch_power(expr)) is not None:
                # Only the first derivatives are finite, whatever values SymPy gives the others.
                if not self.region.assume(power + 1 - self.depth):
                    raise Unexpandable
                singular = Expansion({}, opened(power) * self._least([*small.terms, small.rest]))
            derivatives = [expr.func(*orders, u := sp.Dummy("u", real=True))]
            for j in range(1, self.depth + 1):
                derivatives.append(derivatives[-1].diff(u) / j)
            if derivatives[-1].has(sp.Derivative):  # SymPy has no formula for it
                raise Unexpandable
            weights = [derivative.xreplace({u: constant}) for derivative in derivatives]
            if any(weight.has(*_INDEFINITE) for weight in weights):
                raise Unexpandable
            series = self._composed(weights, small)
            return series if singular.rest == oo else self._sum(series, singular)
        if expr.func in (sp.sin, sp.cos):
            shift, phase = argument.as_independent(x, as_Add=True)
            speed, phase = phase.as_independent(x, as_Add=False)
            self.phases.append(phase)
            return self(expr.func(speed * self._bounded(phase) + shift))
        if (far := far_form(expr, sign_near_zero(argument, self.region))) is None:
            raise Unexpandable
        return self(far)
