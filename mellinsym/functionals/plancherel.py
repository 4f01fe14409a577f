"""The verdict on a Plancherel identity, from two sides that were found independently."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import sympy as sp

from mellinsym.display import latex
from mellinsym.errors import AccuracyError
from mellinsym.functionals.frequency import spectral_integral
from mellinsym.functionals.functional import Functional, as_functional
from mellinsym.functionals.proof import neat, shown_equal
from mellinsym.functionals.sides import DIGITS, Side
from mellinsym.laws import Distribution, as_distribution
from mellinsym.precision import working_precision
from mellinsym.transforms.deadline import attempt
from mellinsym.transforms.exact import exact, sealed
from mellinsym.transforms.region import Region, stand_ins
from mellinsym.transforms.values import number

Verdict = Literal["proved", "confirmed", "divergent", "inapplicable", "refuted", "undecided"]

QUADRATURE_SECONDS = 20.0
_AGREE, _DIFFER = 1e-28, 1e-20


@dataclass(frozen=True)
class PlancherelCheck:
    """The outcome of `check_plancherel`.

    Attributes
    ----------
    verdict
        "proved": the two closed forms were shown equal. "confirmed": two independent 30-digit
        quadratures agree. "divergent": the quantity is infinite. "inapplicable": a hypothesis
        fails. "refuted": the two sides differ. "undecided": none of these could be established.
    space_side, frequency_side
        Each side as a closed form, a 30-digit float or ``oo``; None where it is not known.
    reason
        The grounds for the verdict.
    conditions
        What was assumed of symbolic parameters.
    """

    law: Distribution
    functional: Functional
    verdict: Verdict
    space_side: sp.Expr | None
    frequency_side: sp.Expr | None
    reason: str
    conditions: tuple[sp.Basic, ...] = ()

    @property
    def value(self) -> sp.Expr | None:
        """The common value; None without one. It is defined only where `conditions` hold."""
        if self.verdict not in ("proved", "confirmed", "divergent"):
            return None
        known = [side for side in (self.space_side, self.frequency_side) if side is not None]
        best = min(known, key=lambda side: (side.is_Float, sp.count_ops(side)))
        return sp.Piecewise((best, sp.And(*self.conditions))) if self.conditions else best

    def __repr__(self) -> str:
        sides = f"space_side={self.space_side}, frequency_side={self.frequency_side}"
        conditions = f", conditions={self.conditions}" if self.conditions else ""
        return f"PlancherelCheck({self.verdict!r}, {sides}, reason={self.reason!r}{conditions})"

    def _repr_latex_(self) -> str:
        space, frequency = (
            r"\text{unknown}" if side is None else latex(side)
            for side in (self.space_side, self.frequency_side)
        )
        rows = [("verdict", rf"\textbf{{{self.verdict}}}"), ("space side", space)]
        rows += [("frequency side", frequency), *(("assuming", latex(c)) for c in self.conditions)]
        body = r" \\ ".join(rf"\text{{{name}}} & \displaystyle {cell}" for name, cell in rows)
        return rf"$\begin{{array}}{{ll}} {body} \end{{array}}$"


def check_plancherel(law: object, functional: Functional, claim: object = None) -> PlancherelCheck:
    """Test that a functional's integral in x equals its integral in t, (2.1) and (2.3).

    The space side is found from the density alone, and the frequency side from the transform alone.

    Parameters
    ----------
    law
        Anything that `as_distribution` takes. Parameters may be symbols.
    functional
        The quantity, such as ``SurvivalNorm()``.
    claim
        Your own right-hand side, to test in place of the functional's: a `SpectralNorm` with your
        weight and c, or an exact value.

    Examples
    --------
    >>> import mellinsym as ms
    >>> check = ms.check_plancherel(ms.Beta(2, 1), ms.SurvivalNorm())
    >>> check.verdict, check.value
    ('proved', 8/15)
    >>> printed = ms.SpectralNorm(ms.SurvivalNorm().weight_squared, c=0.5)
    >>> ms.check_plancherel(ms.Beta(2, 1), ms.SurvivalNorm(), claim=printed).verdict
    'refuted'
    """
    functional = as_functional(functional)
    if claim is not None and not isinstance(claim, Functional):
        claim = exact(claim, "claim")
    return _check(as_distribution(law), functional, functional if claim is None else claim)


@lru_cache(maxsize=256)
def _check(
    law: Distribution, functional: Functional, claim: Functional | sp.Expr
) -> PlancherelCheck:
    symbols = law.free_symbols | functional.free_symbols | claim.free_symbols
    positive = stand_ins(symbols)
    original = {stand_in: symbol for symbol, stand_in in positive.items()}
    named = law, functional
    if positive:
        law, functional, claim = (part.subs(positive) for part in (law, functional, claim))
    region = Region.of(law.transform.conditions, {})
    given = set(region.conditions)
    space = space_side(law, functional, region)
    frequency = frequency_side(law, claim, region) if isinstance(claim, Functional) else Side(claim)
    verdict, reason, sides = _judge(space, frequency, region, claim == functional, bool(symbols))
    space_value, frequency_value = (
        side if side is None else side.xreplace(original) for side in sides
    )
    assumed = tuple(c.xreplace(original) for c in region.conditions if c not in given)
    return PlancherelCheck(*named, verdict, space_value, frequency_value, reason, assumed)


def space_side(law: Distribution, functional: Functional, region: Region) -> Side:
    """The functional of a law, as an integral in x."""
    if law.pieces is None:
        return Side(reason="the density has no closed form")
    try:
        return functional.space_side(law.pieces, region)
    except AccuracyError as error:
        return Side(reason=str(error))


class _OutsideStrip(Side):
    """The frequency side does not exist."""


def frequency_side(law: Distribution, functional: Functional, region: Region) -> Side:
    """θ of (2.3) for a law."""
    pair, c = law.transform, functional.c
    if not region.assume(c - pair.strip.lower, pair.strip.upper - c):
        return _OutsideStrip(
            reason=f"c = {c} lies outside the strip {pair.strip}: E X^({c - 1}) is infinite"
        )
    weight = functional.weight_squared
    return spectral_integral(pair, sealed(c), weight, functional.weight_order, region)


def by_quadrature(side: Side, digits: int = DIGITS) -> sp.Float | None:
    """The side to `digits` digits, or None if quadrature fails or runs out of time."""

    def compute() -> sp.Float | None:
        with working_precision(digits + 6) as mp:
            try:
                value = side.quadrature and side.quadrature(mp, digits)
            except AccuracyError:
                return None
            return None if value is None else sp.Float(mp.mpf(value)._mpf_, digits)

    return attempt(QUADRATURE_SECONDS, compute)


def _gap(first: sp.Expr, second: sp.Expr, region: Region) -> float:
    a, b = (number(side, region, DIGITS + 5) for side in (first, second))
    return float(abs(a - b) / max(abs(a), abs(b))) if a != b else 0.0


def _judge(
    space: Side, frequency: Side, region: Region, own_weight: bool, symbolic: bool
) -> tuple[Verdict, str, list[Any]]:
    closed = [
        side.closed if side.closed is None else neat(side.closed) for side in (space, frequency)
    ]
    outside = isinstance(frequency, _OutsideStrip)
    if closed[0] == sp.oo and (
        closed[1] == sp.oo or (closed[1] is None and (outside or own_weight))
    ):
        return "divergent", space.reason, closed
    numeric = [
        None if symbolic or value == sp.oo or (outside and value is not None) else side
        for side, value in zip((space, frequency), closed, strict=True)
    ]
    if None not in closed and sp.oo not in closed and _gap(*closed, region) < _AGREE:  # type: ignore[call-arg]
        if shown_equal(*closed):
            return "proved", "the two closed forms are equal", closed
    computed = [side and by_quadrature(side) for side in numeric]
    sides = [
        value if value is not None else other for value, other in zip(closed, computed, strict=True)
    ]
    if outside:
        return "inapplicable", frequency.reason, sides
    if None in sides:
        unknown = (space, frequency)[sides.index(None)]
        if sides[1] == sp.oo and own_weight:
            return "divergent", frequency.reason, sides
        lack = (
            "has no closed form; give numbers for the parameters"
            if symbolic
            else "resisted quadrature"
        )
        name = "frequency" if unknown is frequency else "space"
        return "undecided", unknown.reason or f"the {name} side {lack}", sides
    if sp.oo in sides:
        return "refuted", f"only one side is infinite: {space.reason or frequency.reason}", sides
    for exact_value, value in zip(closed, computed, strict=True):
        if (
            exact_value is not None
            and value is not None
            and _gap(exact_value, value, region) > _DIFFER
        ):
            return (
                "undecided",
                f"the closed form {exact_value} disagrees with its quadrature",
                computed,
            )
    if (gap := _gap(*sides, region)) > _DIFFER:  # type: ignore[call-arg]
        where = " at trial values of the parameters" if symbolic else ""
        return "refuted", f"the two sides differ by {gap:.3g} of the larger{where}", sides
    independent = [
        value or side.closed
        for value, side in zip(computed, (space, frequency), strict=True)
        if value or not side.quadrature
    ]
    if len(independent) == 2 and _gap(*independent, region) < _AGREE:  # type: ignore[call-arg]
        return "confirmed", f"independent {DIGITS}-digit quadratures agree", sides
    return (
        "undecided",
        f"the sides agree to {gap:.1g}, but were neither proved nor confirmed equal",
        sides,
    )
