"""The normal form of a Mellin–Barnes integrand: a ratio of gammas that all have slope ±1."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, product
from math import lcm
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from mellinsym.abc import z
from mellinsym.symbolic import Region, Unsolved, opened, raised, roots
from mellinsym.transforms.inverse.integrals.residues import leading
from mellinsym.transforms.summands import Summand, linear, whole_steps

_MAX_GAMMAS = 128  # a Meijer G with more parameters can be neither read nor evaluated


class Gamma(NamedTuple):
    """Γ(offset + side·z), whose poles run to the left if `side` is 1 and to the right if -1."""

    side: int
    offset: Expr

    @property
    def argument(self) -> Expr:
        return self.offset + self.side * z


@lru_cache(maxsize=4096)
def lattice(offset: Expr) -> tuple[Expr, int]:
    """`offset` as a representative of its class modulo 1, and a whole number."""
    value = opened(offset)
    number = value.as_coeff_Add(rational=True)[0]
    whole = number.p // number.q
    return value - whole, whole


Divisor = Counter[tuple[Expr, int]]
"""A product of linear factors z + e, by the changes in their power as e steps up its lattice."""


def divisor(gammas: Iterable[tuple[Gamma, int]]) -> Divisor:
    """The linear factors of gammas, as in Euler's product. In a quotient all but a few cancel."""
    changes: Divisor = Counter()
    for (side, offset), count in gammas:
        changes[lattice(offset if side > 0 else 1 - offset)] -= side * count
    return changes


def runs(changes: Iterable[tuple[int, int]]) -> Iterator[tuple[range, int]]:
    """From the places on one lattice and the changes there: each stretch, with its power."""
    power = 0
    for (place, change), (end, _) in pairwise(sorted(changes)):
        if power := power + change:
            yield range(place, end), power


@dataclass(frozen=True)
class Ratio:
    """polynomial · Π (z + e)**power · Π gamma**count."""

    polynomial: Expr
    factors: Counter[Expr]
    gammas: Counter[Gamma]

    @classmethod
    def of(cls, rational: Expr, gammas: Counter[Gamma]) -> "Ratio":
        """rational·gammas."""
        numerator, denominator = rational.as_numer_denom()
        factors = Counter({-pole: -order for pole, order in roots(denominator, z).items()})
        polynomial = 1 / leading(denominator)
        for factor in sp.Mul.make_args(numerator if linear(numerator) else sp.factor(numerator)):
            base, power = factor.as_base_exp()
            if base.has(z) and (line := linear(base)):
                factors[sp.expand(line[1] / line[0])] += int(power)
                factor = line[0] ** power
            polynomial *= factor
        return cls(polynomial, factors, gammas).cancelled

    @property
    def cancelled(self) -> "Ratio":
        """The same function, without the pairs of gammas that differ by a few whole steps."""
        kept = self.gammas.copy()
        for above, below in product(+self.gammas, -self.gammas):
            steps = whole_steps(opened(above.offset), opened(below.offset))
            if above.side == below.side and steps is not None:
                count = min(kept[above], -kept[below])
                kept.update({above: -count, below: count})
        return self.over(kept)

    @property
    def rational(self) -> Expr:
        return self.polynomial * sp.Mul(*((z + e) ** power for e, power in self.factors.items()))

    @property
    def summand(self) -> Summand:
        gammas = Counter({gamma.argument: count for gamma, count in self.gammas.items()})
        return Summand(rational=self.rational, gammas=gammas)

    @property
    def degree(self) -> int:
        """Of the numerator of the rational part."""
        rest = sp.degree(self.polynomial, z) if self.polynomial.has(z) else 0
        return int(rest) + (+self.factors).total()

    @property
    def divisor(self) -> Divisor:
        changes = divisor(self.gammas.items())
        for offset, power in self.factors.items():
            start, place = lattice(offset)
            changes.update({(start, place): power, (start, place + 1): -power})
        return changes

    @property
    def mirrored(self) -> "Ratio":
        """The ratio at -z."""
        return Ratio(
            self.polynomial.xreplace({z: -z}) * (-1) ** (self.factors.total() % 2),
            Counter({-e: power for e, power in self.factors.items()}),
            Counter({Gamma(-side, offset): n for (side, offset), n in self.gammas.items()}),
        )

    def count(self, side: int) -> int:
        """The number of gammas on one side, less those in the denominator."""
        return sum(count for gamma, count in self.gammas.items() if gamma.side == side)

    def over(self, gammas: Counter[Gamma]) -> "Ratio":
        """The same function, written with `gammas`, which differ from its own by whole steps."""
        changes = self.divisor
        changes.subtract(divisor(gammas.items()))
        # Numbers keep the form in which they came, as 1/1.2345678 is shorter than its fraction.
        offsets = [*self.factors, *(gamma.side * gamma.offset for gamma in self.gammas)]
        forms = {lattice(e)[0]: e - lattice(e)[1] for e in offsets}
        stretches = [
            (forms.get(start, start), places, power)
            for start in dict.fromkeys(start for start, _ in changes)
            for places, power in runs((n, k) for (e, n), k in changes.items() if e == start)
        ]
        if sum(len(places) for _, places, _ in stretches) > len(self.factors) + _MAX_GAMMAS:
            raise Unsolved  # as for large shapes, whose gammas lie hundreds of steps apart
        factors = {start + place: power for start, places, power in stretches for place in places}
        turns = sum(
            count * lattice(-gamma.offset)[1]
            for gamma, count in (*self.gammas.items(), *gammas.items())
            if gamma.side < 0
        )
        kept = Counter({gamma: count for gamma, count in gammas.items() if count})
        return Ratio(self.polynomial * (-1) ** (turns % 2), Counter(factors), kept)

    def stepped(self, gamma: Gamma, steps: int) -> "Ratio":
        """The same function, with one `gamma` written through Γ(its argument + steps)."""
        gammas, count = self.gammas.copy(), 1 if self.gammas[gamma] > 0 else -1
        gammas[gamma] -= count
        gammas[Gamma(gamma.side, gamma.offset + steps)] += count
        return self.over(gammas)

    def rising(self) -> list["Ratio"]:
        """A ratio without poles in its rational part, as a sum of ratios of gammas alone.

        The polynomial is expanded in rising factorials, each of which steps one gamma up.
        """
        if not self.degree:
            return [self]
        first = min(+self.gammas, key=lambda g: (-g.side, sp.default_sort_key(g.offset)))
        polynomial, parts = sp.Poly(self.rational, z), []
        for steps in range(self.degree + 1):
            polynomial, weight = sp.div(polynomial, sp.Poly(first.argument + steps, z))
            if not weight.is_zero:
                parts.append(Ratio(weight.as_expr(), Counter(), self.stepped(first, steps).gammas))
        return parts


def reflected(term: Summand) -> Summand:
    """Sines and cosines as gammas, by sin(πw) = π / (Γ(w) Γ(1 - w))."""
    coefficient, gammas, other = term.coefficient, term.gammas.copy(), S.One
    for factor in sp.Mul.make_args(term.other):
        wave, power = factor.as_base_exp()
        if isinstance(wave, sp.sin | sp.cos) and power.is_Integer and linear(wave.args[0]):
            w = sp.expand_mul(wave.args[0] / sp.pi) + (S.Half if isinstance(wave, sp.cos) else 0)
            coefficient *= sp.pi**power
            gammas.update({w: -int(power), 1 - w: -int(power)})
        else:
            other *= factor
    gammas = Counter({argument: count for argument, count in gammas.items() if count})
    return replace(term, coefficient=coefficient, gammas=gammas, other=other)


def joined_gammas(ratio: Ratio, n: int) -> Summand | None:
    """`ratio` with gammas of slope ±n, if its own come in sets that are spaced by 1/n."""
    offsets: dict[tuple[int, Expr], Expr] = {}
    counts: Counter[tuple[int, Expr]] = Counter()
    for (side, offset), count in ratio.gammas.items():
        counts[side, lattice(offset)[0]] += count
        offsets.setdefault((side, lattice(n * offset)[0]), offset)
    sets = {Gamma(side, b): counts[side, lattice(b)[0]] for (side, _), b in offsets.items()}
    split = Counter({Gamma(s, b + S(j) / n): k for (s, b), k in sets.items() for j in range(n)})
    if Counter({(side, lattice(b)[0]): count for (side, b), count in split.items()}) != counts:
        return None
    weight = sp.Mul(*(_gauss_constant(n, n * b) ** -count for (_, b), count in sets.items()))
    return Summand(
        weight,
        S(n) ** (-n * sum(side * count for (side, _), count in sets.items())),
        rational=ratio.over(split).rational,
        gammas=Counter({n * gamma.argument: count for gamma, count in sets.items() if count}),
    )


def _gauss_constant(n: int, offset: Expr) -> Expr:
    """Γ(n·s + offset) over n**(n·s) Π Γ(s + (offset + j)/n), by Gauss's multiplication formula."""
    return (2 * sp.pi) ** (S(1 - n) / 2) * raised(n, offset - S.Half)


def normal_form(term: Summand, region: Region) -> tuple[Ratio, Expr, Expr]:
    """`term`, without its power, as growth**s · ratio(s) in s = slope·z: (ratio, slope, growth).

    Steeper gammas are split by Gauss's multiplication formula.
    """
    lines = {argument: linear(argument) or (S.Zero, S.Zero) for argument in term.gammas}
    first = next((region.sign(slope) * slope for slope, _ in lines.values()), S.One)
    multiples = [opened(slope / first) for slope, _ in lines.values()]
    multiples = [sp.cancel(m) if m.free_symbols else m for m in multiples]
    if term.other != 1 or term.gaussian != 0 or not all(m.is_Rational for m in multiples):
        raise Unsolved
    common = lcm(*(multiple.q for multiple in multiples))
    if sum(abs(multiple) for multiple in multiples) * common > _MAX_GAMMAS:
        raise Unsolved
    constant, growth, slope = term.coefficient, S.One, first / common
    gammas: Counter[Gamma] = Counter()
    for (argument, count), multiple in zip(term.gammas.items(), multiples, strict=True):
        n, side, offset = abs(multiple) * common, 1 if multiple > 0 else -1, lines[argument][1]
        if n > 1:
            constant *= _gauss_constant(n, offset) ** count
            growth *= n ** (side * n * count)
        for j in range(n):
            gammas[Gamma(side, (offset + j) / n)] += count
    ratio = Ratio.of(term.rational.xreplace({z: z / slope}), gammas)
    return replace(ratio, polynomial=constant * ratio.polynomial), slope, growth
