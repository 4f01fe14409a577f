"""The terms of a pair, by whichever route serves, and the summaries that are read from them."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import sympy as sp

from mellinsym.abc import z
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.symbolic import (
    Pieces,
    Region,
    Scope,
    attempt,
    cached,
    exact_exponent,
    parameters_of,
    safely,
)
from mellinsym.transforms.line.decay.branches import Branch, Unknown, Values, over_branches
from mellinsym.transforms.line.decay.singularities import terms_of_function
from mellinsym.transforms.line.decay.stirling import terms_of_formula
from mellinsym.transforms.line.decay.terms import (
    CONSTANT,
    LINEAR,
    LOG,
    LOG_LOG,
    SQUARE,
    Growth,
    Wave,
    dominant,
    multiplied,
)
from mellinsym.transforms.line.smoothness import (
    IntermediateSmooth,
    OrdinarySmooth,
    Smoothness,
    SuperSmooth,
)

_SECONDS = 5.0  # for one route, which takes a tenth of that unless the function is monstrous


class Source(NamedTuple):
    """What a pair's behaviour along a line can be derived from."""

    expr: sp.Expr
    pieces: Pieces | None
    scale: sp.Expr
    factors: tuple[tuple["Source", sp.Expr], ...]
    components: tuple[tuple["Source", sp.Expr], ...]

    @classmethod
    def of(cls, pair: Any) -> "Source":
        """From a `MellinPair`."""
        factors = tuple((cls.of(factor), power) for factor, power in pair.factors)
        components = tuple((cls.of(part), weight) for weight, part in pair.components)
        return cls(pair.expr, pair.pieces, pair.scale, factors, components)

    def factors_on(self, c: sp.Expr) -> list[tuple["Source", sp.Expr, sp.Expr]]:
        """Each factor with its power, and the line on which the product's line c meets it."""
        return [(part, p, exact_exponent(p * (c - 1) + 1)) for part, p in self.factors]


class Derived(NamedTuple):
    """M(c + 2πit) as a sum of competing `terms`, the `largest` of them, and how they were found."""

    terms: list[Wave]
    largest: list[Wave]
    reason: str


def derived_terms(source: Source, c: sp.Expr, on: Branch) -> Derived:
    """How the transform behaves at c + 2πit as t → oo. Raises `AssumptionError` with the cause."""
    source, c = on.put((source, c))
    return _derived(source, c, on.region.conditions if parameters_of(source, c) else ())


@cached
def _derived(source: Source, c: sp.Expr, conditions: tuple[sp.Basic, ...]) -> Derived:
    on = Branch(Region.of(conditions))
    obstacle = AssumptionError("The transform is zero.")
    for reason, route in _routes(source, c, on):
        try:
            if (terms := attempt(_SECONDS, route, "deriving the decay")) is None:
                raise AssumptionError(f"The derivation ran out of its {_SECONDS:g} s.")
            return Derived(terms, dominant(terms, on), reason)
        except (AssumptionError, AccuracyError) as refusal:
            obstacle = AssumptionError(str(refusal))
    raise obstacle


def _routes(source: Source, c: sp.Expr, on: Branch) -> Iterator[tuple[str, Callable[[], Any]]]:
    expr, pieces, _, factors, components = source
    if expr == 0:
        return
    formula = "Stirling's formula" if expr.has(sp.gamma) else "the largest terms of the formula"
    yield formula, partial(terms_of_formula, expr, c, on)
    if factors:
        yield "the leading terms of the factors", partial(_of_product, source, c, on)
    if components:
        yield "the leading terms of the components", partial(_of_mixture, source, c, on)
    if pieces and not factors:
        yield "the singularities of the density", partial(terms_of_function, pieces, c, on)


def _of_product(source: Source, c: sp.Expr, on: Branch) -> list[Wave]:
    parts = [terms_of_formula(source.scale ** (z - 1), c, on)]
    for factor, power, line in source.factors_on(c):
        terms = derived_terms(factor, line, on).terms
        parts.append([term.stretched(power, on) for term in terms])
    return reduce(multiplied, parts)


def _of_mixture(source: Source, c: sp.Expr, on: Branch) -> list[Wave]:
    present = (part for part in source.components if not on.is_zero(part[1]))
    return [term * weight for part, weight in present for term in derived_terms(part, c, on).terms]


class Envelope(NamedTuple):
    """|M(c + 2πit)| ≍ exp(-gaussian·t² - exponential·|t|)·|t|**-power, up to logarithms.

    A part is ``nan`` where no such factor describes what is left, as for the exp(√t) that the
    Rice law has beside its exponential.
    """

    gaussian: sp.Expr
    exponential: sp.Expr
    power: sp.Expr


@cached
def envelope(source: Source, c: sp.Expr, conditions: tuple[sp.Basic, ...]) -> Envelope | None:
    """The envelope; None if the decay is not known, or starts with none of its three parts."""

    def parts(size: Growth, on: Branch) -> Values:
        if size.first(on)[0] not in (SQUARE, LINEAR, LOG, LOG_LOG, CONSTANT):
            raise AssumptionError("It is neither a power nor an exponential.")
        others = list(size.without(SQUARE, LINEAR, LOG))
        return tuple(
            sp.nan
            if size[part].has(Unknown) or any(other.compare(part, on) > 0 for other in others)
            else -size[part]
            for part in (SQUARE, LINEAR, LOG)
        )

    try:
        return safely(Envelope, *_read(parts, source, c, conditions))
    except (AssumptionError, AccuracyError):
        return None


@cached
def log_power(source: Source, c: sp.Expr, conditions: tuple[sp.Basic, ...]) -> sp.Expr:
    """The power of log t that the `envelope` leaves out; ``nan`` where it leaves out more."""

    def logs(size: Growth, _: Branch) -> Values:
        plain = not size.without(SQUARE, LINEAR, LOG, LOG_LOG) and Wave(size=size).is_known
        return (size[LOG_LOG] if plain else sp.nan,)

    try:
        return _read(logs, source, c, conditions)[0]
    except (AssumptionError, AccuracyError):
        return sp.nan


@cached
def decay(
    source: Source, c: sp.Expr, conditions: tuple[sp.Basic, ...]
) -> Smoothness | IntermediateSmooth:
    """The class of the first term of log |M(c + 2πit)|."""

    def first(size: Growth, on: Branch) -> Values:
        monomial, coefficient = size.first(on)
        if monomial.compare(LOG, on) < 0:
            monomial, coefficient = LOG, sp.S.Zero
        if on.sign(coefficient) > 0:
            raise AssumptionError("It grows along this line.")
        return monomial.power, monomial.logs, -coefficient

    exponent, logs, scale = _read(first, source, c, conditions)
    scale = exact_exponent(scale) if scale.is_Float else scale  # a numerical root stays a decimal
    kinds = {row.expr for row in logs.args} if isinstance(logs, sp.Piecewise) else {logs}
    if len(kinds - {sp.nan}) > 1:
        raise AssumptionError("Its kind depends on the parameters: give numbers for them.")
    if 0 in kinds:
        return SuperSmooth(exponent, scale)
    return OrdinarySmooth(scale) if 1 in kinds else IntermediateSmooth(exponent, scale, logs)


def _read(
    summary: Callable[[Growth, Branch], Values],
    source: Source,
    c: sp.Expr,
    conditions: tuple[sp.Basic, ...],
) -> Values:
    scope = Scope(source, c, given=conditions)

    def values(on: Branch) -> Values:
        inner, line = scope.inside
        return summary(derived_terms(inner, line, on).largest[0].size, on)

    found = scope.outside(over_branches(values, scope.region, least=True))
    return tuple(value.evalf() if value.has(sp.Float) else value for value in found)
