"""Whether inequalities in real parameters can hold together: a witness, a proof, or neither.

A system is split into cases until no ``Max``, product or quotient is left on top. Each case is
then read as linear in its monomials, which can only make it easier to satisfy, so that
Fourier–Motzkin elimination refutes it soundly. A witness is constructed, and checked exactly.
"""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement, islice, pairwise, product
from math import lcm, prod
from typing import NamedTuple

import flint
import sympy as sp
from mpmath import mp

from mellinsym.abc import z
from mellinsym.errors import AssumptionError
from mellinsym.numerics import SelfEvaluating, compile_balls
from mellinsym.symbolic.caching import cached
from mellinsym.symbolic.exact_numbers import as_polynomial, in_primes, opened, sealed
from mellinsym.symbolic.regions.inequalities import Inequality, Polyhedron, feasible
from mellinsym.symbolic.time_limit import attempt

_GENERIC_DENOMINATOR = 10007  # a prime, so that generic values satisfy no simple equation
_GENERIC_SHARE = sp.Rational(4729, _GENERIC_DENOMINATOR)  # near a half, for bisection
_MAX_DIGITS = 1000  # of cancellation, before a number is suspected of being zero
_SLOW_IN_MPMATH = (sp.besselk, sp.bessely, sp.expint)  # it takes limits at whole orders
_BALL_BITS = 128
_ENCLOSURE = sp.Rational(1, 10**30)  # the relative width of bounds on an irrational number
_ZERO_PROOF_SECONDS = 0.5
_SEARCH_SECONDS = 2.0  # towers of powers can take long to evaluate at far points
_MAX_CASES = 256
_MAX_DEGREE = 40  # of a polynomial that is worth solving
_MAX_BISECTIONS = 400  # reaches an interval of relative width 1e-100
_RESTARTS = 12  # of the search for a witness of nonlinear conditions
_DECADES = (1, 2, 3, 5, 9, 17)  # how far that search moves one parameter

Point = dict[sp.Symbol, sp.Expr]


class UndecidedError(AssumptionError):
    """A condition could be neither established nor refuted, so nothing follows from it."""


class Fact(NamedTuple):
    """`expr` > 0, or ≥ 0 if not `strict`."""

    expr: sp.Expr
    strict: bool = True

    def holds_at(self, point: Point) -> bool:
        sign = number_sign(self.expr.xreplace(point))
        return sign is not None and sign >= self.strict


Facts = tuple[Fact, ...]


@cached
def number_sign(number: sp.Expr) -> int | None:
    """The exact sign of a number; None if it is not real, or is too near 0 to tell.

    >>> number_sign(sp.exp(-5000)), number_sign(sp.log(6) - sp.log(2) - sp.log(3))
    (1, 0)
    """
    number = opened(number)
    if number.is_Rational or number in (sp.oo, -sp.oo):
        return int(sp.sign(number))
    if number.has(sp.nan, sp.zoo):
        return None
    if number.has(*_SLOW_IN_MPMATH) and number.is_number and not number.has(SelfEvaluating):
        with flint.ctx.workprec(_BALL_BITS):
            ball = compile_balls(number, z)(flint.acb(0))
        if ball.imag.is_zero() and (sign := (ball.real > 0) - (ball.real < 0)):
            return sign
    # evalf trusts a function's rounded argument, so only a value that repeats itself counts.
    for digits in (20, _MAX_DIGITS):
        try:
            rough, fine = (number.evalf(d, maxn=2 * d) for d in (digits, 2 * digits))
        except (ArithmeticError, ValueError, mp.NoConvergence):  # a pole, or beyond mpmath
            return None
        if fine.is_Float and fine.is_comparable and fine and abs(rough / fine - 1) < 1e-10:
            return 1 if fine > 0 else -1
        if (imaginary := sp.im(fine)).is_comparable and imaginary:
            return None
        if digits < _MAX_DIGITS and is_identically_zero(number):
            return 0
        number = sp.expand(number)  # large terms may cancel exactly
    return None


def is_identically_zero(expr: sp.Expr) -> bool:
    """Whether `expr` can be shown to vanish. False proves nothing."""

    def vanishes() -> bool:
        return in_primes(sp.expand(expr, func=True)) == 0 or as_polynomial(sp.simplify, expr) == 0

    return expr == 0 or bool(attempt(_ZERO_PROOF_SECONDS, vanishes, "a proof that a term is zero"))


@lru_cache(maxsize=4096)
def generic_value(symbol: sp.Symbol, restart: int = 0) -> sp.Rational:
    """A reproducible value that respects the symbol's assumptions; restarts range wider."""
    generator = random.Random(f"{symbol.name} {restart}")
    reach = 0.5 + restart / 2

    def draw() -> sp.Rational:
        size = 2 ** (1.2 + generator.uniform(-reach, reach))
        negative = symbol.is_nonpositive or (restart > 2 and generator.random() < 0.3)
        denominator = 1 if symbol.is_integer else _GENERIC_DENOMINATOR
        return sp.Rational((int(size * denominator) + 1) * (-1 if negative else 1), denominator)

    for value in islice(iter(draw, None), 200):
        if _respects(symbol, value):
            return value
    raise ValueError(f"The parameter {symbol} must be able to take real, non-zero values.")


def _respects(symbol: sp.Symbol, value: sp.Rational) -> bool:
    declared = symbol.assumptions0.items()
    return all(getattr(value, f"is_{f}") == holds for f, holds in declared if "rational" not in f)


@cached
def refuted(facts: Facts) -> bool:
    """Whether the facts provably contradict each other. False proves nothing."""
    return next(_open_cases((), facts), None) is None


@cached
def witness(facts: Facts) -> Point | None:
    """Values of the parameters at which all facts hold, or None if provably there are none."""
    symbols = sorted(set().union(*(fact.expr.free_symbols for fact in facts)), key=str)
    cases = list(islice(_open_cases((), facts), _MAX_CASES))
    if not cases:
        return None

    def search() -> Point | None:
        for restart, case in product(range(_RESTARTS), cases):
            for point in _candidates(case, symbols, restart):
                safe = {symbol: sealed(value) for symbol, value in point.items()}
                allowed = all(map(_respects, point, point.values()))
                if allowed and all(fact.holds_at(safe) for fact in facts):
                    return safe
        return None

    if (
        found := attempt(_SEARCH_SECONDS, search, "the search for values of parameters")
    ) is not None:
        return found
    listed = " and ".join(f"{fact.expr} {'>' if fact.strict else '>='} 0" for fact in facts)
    raise UndecidedError(
        f"It is undecided whether {listed} can hold. Give numbers for the parameters, or "
        "declare more about their symbols."
    )


def _open_cases(plain: Facts, waiting: Facts) -> Iterator[Facts]:
    """The cases that elimination does not refute. Every solution lies in one of them."""
    if not feasible(_linearised(plain)[1]):
        return
    if not waiting:
        yield plain
        return
    first, rest = waiting[0], waiting[1:]
    alternatives = _alternatives(first)
    if alternatives is None:
        yield from _open_cases((*plain, first), rest)
    for alternative in alternatives or ():
        kept = tuple(fact for fact in alternative if fact == first)
        fresh = tuple(fact for fact in alternative if fact != first)
        yield from _open_cases(plain + kept, fresh + rest)


@cached
def _alternatives(fact: Fact) -> list[Facts] | None:
    """Simpler systems, one of which holds wherever `fact` does; None if it is as simple as any."""
    expr, strict = opened(fact.expr), fact.strict
    if not expr.free_symbols:
        sign = number_sign(expr)
        return [()] if sign is None or sign >= strict else []
    for node in sp.postorder_traversal(expr):
        if isinstance(node, sp.Max | sp.Min | sp.Abs):
            options = node.args if len(node.args) > 1 else (node.args[0], -node.args[0])
            side = -1 if isinstance(node, sp.Min) else 1
            return [
                (
                    *(Fact(side * (best - other), False) for other in options if other != best),
                    Fact(expr.xreplace({node: best}), strict),
                )
                for best in options
            ]
    if expr.has(sp.oo, -sp.oo):
        return [()] if expr.is_extended_nonpositive is not True else []
    if all(monomial.is_Symbol or monomial.is_number for monomial in _terms(expr)):
        return None
    if (simpler := of_the_same_sign(expr)) is not None:
        return [(Fact(simpler, strict),)]
    return _by_factors(expr, strict) or _between_roots(fact)


def of_the_same_sign(expr: sp.Expr) -> sp.Expr | None:
    """Compare powers through their logarithms, and logarithms through their arguments."""
    terms = sp.Add.make_args(expr)
    powers = [node for node in expr.atoms(sp.Pow, sp.exp) if not node.exp.is_Integer]
    if len(terms) == 2 and any(node.free_symbols for node in powers):
        for plus, minus in (terms, terms[::-1]):
            if plus.is_positive and minus.is_negative and not expr.has(sp.log):
                return as_polynomial(sp.factor, sp.expand_log(sp.log(plus) - sp.log(-minus)))
    constant, varying = expr.as_independent(*expr.free_symbols, as_Add=True)
    logs = varying.as_coefficients_dict()
    if all(isinstance(node, sp.log) and node.args[0].is_positive for node in logs):
        scale = lcm(*(weight.q for weight in logs.values()))
        if scale * max(map(abs, logs.values())) <= _MAX_DEGREE:
            ratio = prod(node.args[0] ** (scale * weight) for node, weight in logs.items())
            simpler = ratio - sp.exp(-scale * constant)
            return simpler if simpler.is_rational_function(*expr.free_symbols) else None
    return None


def _by_factors(expr: sp.Expr, strict: bool) -> list[Facts] | None:
    """One case for each way in which the signs of the factors give a positive product."""
    factors = sp.Mul.make_args(as_polynomial(sp.factor, expr))
    sign, unknown = 1, []
    for factor in factors:
        base, power = factor.as_base_exp()
        if factor.is_positive or factor.is_negative:
            sign *= 1 if factor.is_positive else -1
        else:
            unknown += [base] * (2 - power % 2) if power.is_Integer else [factor]
    if len(unknown) == 1 and _terms(unknown[0]).keys() == _terms(expr).keys():
        return None
    signs = (choice for choice in product((1, -1), repeat=len(unknown)) if prod(choice) == sign)
    cases = [tuple(Fact(s * f, strict) for s, f in zip(c, unknown, strict=True)) for c in signs]
    return cases or [(Fact(sp.S.NegativeOne),)]


def _between_roots(fact: Fact) -> list[Facts] | None:
    """A polynomial in one parameter is positive on intervals, which are enclosed here."""
    symbol, *others = fact.expr.free_symbols
    steep = any(abs(n.exp) > _MAX_DEGREE for n in fact.expr.atoms(sp.Pow) if n.exp.is_Rational)
    polynomial = None if others or steep else opened(fact.expr).as_poly(symbol)
    if polynomial is None or not polynomial.domain.is_Exact or not polynomial.domain.is_Numerical:
        return None
    roots = [ends for ends, _ in polynomial.intervals(eps=_ENCLOSURE)]
    far = max((abs(end) for ends in roots for end in ends), default=0) + 1
    spans = [
        (left[0] if left[0] != -far else -sp.oo, right[1] if right[1] != far else sp.oo)
        for left, right in pairwise([(-far, -far), *roots, (far, far)])
        if polynomial.eval((left[1] + right[0]) / 2) > 0
    ]
    return [
        (fact, Fact(symbol - low, False), Fact(high - symbol, False))
        for low, high in spans + ([] if fact.strict else roots)
    ]


@lru_cache(maxsize=4096)
def _terms(expr: sp.Expr) -> dict[sp.Expr, sp.Rational]:
    """The rational coefficient of each monomial."""
    terms: dict[sp.Expr, sp.Rational] = {}
    for term in sp.Add.make_args(sp.expand(opened(expr), power_exp=False, log=False, deep=True)):
        weight, monomial = term.as_coeff_Mul(rational=True)
        terms[monomial] = terms.get(monomial, 0) + weight
    return terms


def _known_of(monomial: sp.Expr) -> Iterator[Fact]:
    """What holds of a monomial whatever else is assumed."""
    number, rest = monomial.as_independent(*monomial.free_symbols, as_Add=False)
    if monomial.is_number:
        number, rest = monomial, sp.S.One
    if number != 1 and (value := number.evalf(40)).is_Float and 1e-100 < abs(value) < 1e100:
        side = 1 if rest.is_nonnegative else -1 if rest.is_nonpositive else 0
        middle, margin = sp.Rational(value), abs(sp.Rational(value)) * _ENCLOSURE
        for direction in (1, -1) if side else ():
            yield Fact(side * (direction * (monomial - middle * rest) + margin * rest), False)
    for side in (1, -1):
        if (side * monomial).is_nonnegative:
            strict = bool(monomial.is_nonzero)
            whole = strict and bool(monomial.is_integer)
            yield Fact(side * monomial - int(whole), strict and not whole)


@lru_cache(maxsize=4096)
def _linearised(facts: Facts) -> tuple[list[sp.Expr], Polyhedron]:
    """The monomials, and the facts as linear inequalities in them."""

    def monomials_in(rows: Iterable[Fact]) -> set[sp.Expr]:
        return {m for row in rows for m in (*_terms(row.expr), *row.expr.free_symbols)} - {1}

    rows = [*facts, *(known for m in monomials_in(facts) for known in _known_of(m))]
    present = monomials_in(rows) | {sp.S.One}
    if not all(monomial.is_Symbol or monomial.is_number for monomial in present):
        # Products of facts are facts too. Those with new monomials would only slow elimination.
        for a, b in combinations_with_replacement(list(rows), 2):
            if present >= {p * q for p in _terms(a.expr) for q in _terms(b.expr)}:
                rows.append(Fact(a.expr * b.expr, a.strict and b.strict))
    monomials = sorted(monomials_in(rows), key=sp.default_sort_key)
    return monomials, frozenset(_row(_terms(r.expr), monomials, r.strict) for r in rows)


def _row(terms: dict[sp.Expr, sp.Rational], monomials: list[sp.Expr], strict: bool) -> Inequality:
    weights = [Fraction(terms.get(monomial, 0)) for monomial in (*monomials, sp.S.One)]
    scale = lcm(*(weight.denominator for weight in weights))
    return Inequality(tuple(int(weight * scale) for weight in weights), strict)


def _candidates(case: Facts, symbols: list[sp.Symbol], restart: int) -> Iterator[Point]:
    """Points that are a witness if the case is linear, and are likely ones otherwise."""
    start = {symbol: generic_value(symbol, restart) for symbol in symbols}
    yield start
    order = symbols[restart % len(symbols) :] + symbols[: restart % len(symbols)] if symbols else []
    point: Point = {}
    for symbol in order:
        # With the earlier parameters fixed, a product of two has become linear.
        fixed = {known: sealed(value) for known, value in point.items()}
        rest = tuple(Fact(fact.expr.xreplace(fixed), fact.strict) for fact in case)
        point[symbol] = _admitted(next(_open_cases((), rest), ()), symbol, start[symbol])
    yield point
    for decades, symbol, side in product(_DECADES, order, (1, -1)):
        yield point | {symbol: point[symbol] * sp.S(10) ** (side * decades)}


def _admitted(case: Facts, symbol: sp.Symbol, value: sp.Rational) -> sp.Rational:
    """`value`, or else a generic one well inside what the linearised case leaves to `symbol`."""
    monomials, rows = _linearised(case)
    if symbol not in monomials:
        return value

    def reaches(side: int, bound: sp.Expr, strict: bool = True) -> bool:
        return feasible(rows | {_row({symbol: side, sp.S.One: -side * bound}, monomials, strict)})

    low = high = None
    for step in range(_MAX_BISECTIONS):
        above, below = reaches(1, value, False), reaches(-1, value, False)
        if above and below:
            break
        low, high = (value, high) if above else (low, value)
        if low is not None and high is not None:
            value = low + (high - low) * _GENERIC_SHARE
            value = sp.Rational(Fraction(value).limit_denominator(int(10**4 / (high - low)) + 1))
        else:
            value += (1 if above else -1) * 2**step / _GENERIC_SHARE
        if symbol.is_integer:
            value = sp.floor(value + sp.S.Half)
    return value
