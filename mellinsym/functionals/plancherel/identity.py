"""The two sides of Plancherel's identity for one law, and the value that they stand for."""

from collections.abc import Iterable

import sympy as sp

from mellinsym.abc import x, z
from mellinsym.display import Cell, Step
from mellinsym.errors import AccuracyError
from mellinsym.functionals.conditions import assume_exact_order, conditions_to_report
from mellinsym.functionals.functional import Functional
from mellinsym.functionals.plancherel.audit import UNCHECKED, against_density, against_quadrature
from mellinsym.functionals.plancherel.frequency import spectral_integral
from mellinsym.functionals.plancherel.proof.equality import best_form, neat
from mellinsym.functionals.side import Inapplicable, Side, given
from mellinsym.laws import Distribution
from mellinsym.symbolic import (
    Piece,
    Pieces,
    Scope,
    UndecidedError,
    cached,
    derived_property,
    opened,
    parameters_of,
    split,
)

_UNSOLVED = (sp.Integral, sp.InverseMellinTransform)


class Identity:
    """`functional` of `law` as an integral in x, against `claim`: an integral in t, or a value."""

    def __init__(
        self, law: Distribution, functional: Functional, claim: Functional | sp.Expr
    ) -> None:
        self.symbols = parameters_of(law, functional, claim)
        self.own_weight = claim == functional
        self.scope = Scope(law, functional, claim, given=law.transform.conditions)
        self.law, self.functional, self.claim = self.scope.inside
        self.region, self._typed = self.scope.region, law
        self.region.assume(*self.functional.margins)
        if isinstance(claim, Functional):
            self.region.assume(*self.claim.margins)
        else:
            self.claim = opened(self.claim)

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What has been assumed of the parameters so far, in the user's symbols."""
        return conditions_to_report(self.scope, self._typed)

    @derived_property
    def space(self) -> Side:
        try:
            if self.law.pieces is None and self.law.density.has(*_UNSOLVED):
                return Side(reason="the density has no closed form")
            pieces = self._pieces()
            tail = pieces[-1].expr if pieces[-1].upper == sp.oo else sp.S.Zero
            if any(node.has(x) for node in tail.atoms(sp.meijerg)):
                return Side(reason="the density's tail is a Meijer G, too slow for quadrature")
            return self.functional.space_side(pieces, self.region)
        except ValueError as error:
            return Side(reason=self.scope.worded(str(error)))

    def _pieces(self) -> Pieces:
        """A density in symbols may have cases, of which the general one is assumed."""
        pieces = self.law.pieces or (Piece(self.law.density),)
        cases = {case for piece in pieces for case in piece.expr.atoms(sp.Eq) if not case.has(x)}
        apart = {
            case: sp.false for case in cases if self.region.assume_nonzero(case.lhs - case.rhs)
        }
        general = tuple(piece.replaced(apart) for piece in pieces)
        return general if self.law.pieces else split(general, self.region)

    @derived_property
    def frequency(self) -> Side:
        if not isinstance(self.claim, Functional):
            return given(self.claim, "as claimed")
        pair, c = self.law.transform, self.claim.c
        try:
            if self.region.assume(c - pair.strip.lower, pair.strip.upper - c):
                return spectral_integral(pair, self.claim, self.region)
            if pair.pieces:  # the strip is wider where the density's leading term vanishes
                above = self.region.is_nonnegative(c - pair.strip.upper)
                end = pair.pieces[-1].near_upper if above else pair.pieces[0].near_lower
                assume_exact_order(end, self.region)
        except (AccuracyError, UndecidedError) as error:
            return Side(reason=self.scope.worded(str(error)))
        c, strip = self.scope.outside((c, pair.strip))
        return Inapplicable(
            reason=f"c = {c} lies outside the strip {strip}: E X^({c - 1}) is infinite"
        )

    def text(self, reason: Cell) -> str:
        """A side's reason in the user's symbols."""
        return Step(sp.S.Zero, self.scope.outside(reason)).reason

    def objection(self, value: sp.Expr) -> str:
        """The check of the functional's `value` that uses no rule.

        It is a quadrature of the density. Where that fails, or is dear, it is one of the transform,
        which is first compared with the density of each factor.
        """
        names = (name for name in self._cheapest_first if name == "space" or self.own_weight)
        return _first_made(
            self._objection_to_rules(name)
            or against_quadrature("the closed form", value, getattr(self, name), self.region)
            for name in names
        )

    def objection_to_transform(self) -> str:
        """On the line; or at z = 1, if the line is too near an edge of the strip for quadrature."""
        functional = self.claim if isinstance(self.claim, Functional) else self.functional
        line = () if isinstance(self.frequency, Inapplicable) else (functional.line,)
        pair = self.law.transform
        return _first_made(against_density(pair, c, self.region) for c in (*line, sp.S.One))

    def _objection_to_rules(self, name: str) -> str:
        """The frequency side rests on the transform, and so does the density of a product."""
        by_rules = name == "frequency" or len(self.law.transform.factors) > 1
        return self.objection_to_transform() if by_rules else ""

    @property
    def _cheapest_first(self) -> tuple[str, str]:
        """The density of a product is often a sum of special functions that cancel."""
        pair = self.law.transform
        dear = len(pair.factors) > 1 and not pair.expr.is_rational_function(z)
        return ("frequency", "space") if dear else ("space", "frequency")

    def checked_closed_form(self) -> sp.Expr | None:
        """The first closed form of either side that passes a check without rules."""
        objection = ""
        for name in ("frequency", "space"):
            if (closed := getattr(self, name).closed) is None:
                continue
            if closed == sp.oo:
                return closed
            value = best_form([neat(closed, self.region)], self.region)
            if not (objection := self.objection(value)):
                return value
        if objection and self.symbols:
            raise self._unknown(objection)
        return None

    def computed(self, digits: int) -> sp.Float:
        """The functional by quadrature, of a transform only if that agrees with its density."""
        for name in self._cheapest_first:
            if objection := self._objection_to_rules(name):
                raise self._unknown(objection)
            if (value := getattr(self, name).computed(digits)) is not None:
                return value
        raise self._unknown(self.text(self.frequency.reason) or "it resisted quadrature")

    def _unknown(self, why: str) -> AccuracyError:
        functional = self.scope.outside(self.functional)
        return AccuracyError(f"{functional} of {self._typed} is not known: {why}.")


def _first_made(checks: Iterable[str]) -> str:
    """The outcome of the first check that could be made, or else of the last."""
    for objection in checks:
        if not objection.endswith(UNCHECKED):
            break
    return objection


@cached
def closed_value(law: Distribution, functional: Functional) -> sp.Expr | None:
    """The functional in closed form, defined where its conditions hold; None without one."""
    identity = Identity(law, functional, functional)
    if (value := identity.checked_closed_form()) is None:
        return None
    return sp.Piecewise((identity.scope.outside(value), sp.And(*identity.conditions)))


@cached
def computed_value(law: Distribution, functional: Functional, digits: int) -> sp.Float:
    """The functional by quadrature of the density, or failing that of the transform."""
    return Identity(law, functional, functional).computed(digits)
