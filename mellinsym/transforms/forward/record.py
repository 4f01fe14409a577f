"""What a derivation did, kept as it went and turned into formulas only when asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import x, z
from mellinsym.numerics import differentiated
from mellinsym.symbolic import Piece, Pieces, Scope, joined, parameters_of
from mellinsym.transforms.chains import DEFINITION, Chain, Link, Stage, listed, merged_chains
from mellinsym.transforms.forward.rules import Rule
from mellinsym.transforms.forward.terms import Factor, Term
from mellinsym.transforms.quadrature.mellin_integral import MellinIntegral
from mellinsym.transforms.strip import Strip


class Substitution(NamedTuple):
    """u = (x/end)**power turns `term`·x**z dx/x into weight·`changed`·u**(z/power) du/u."""

    term: Term
    end: sp.Expr
    power: sp.Expr
    weight: sp.Expr
    changed: Term
    span: tuple[sp.Expr, sp.Expr]


class Match(NamedTuple):
    """The transform of one term. Its strip may be empty: the terms of a sum can cancel."""

    value: sp.Expr
    """The transform of the term without its `logs`."""
    strip: Strip
    rule: Rule
    substitution: Substitution
    singular: bool
    """Whether the term has a pole, so that `value` is a finite part: others must cancel it."""
    logs: tuple[Factor, ...] = ()
    typed: sp.Expr = sp.S.Zero

    @property
    def expr(self) -> sp.Expr:
        """The transform of the whole term."""
        return self.with_logs(self.value, differentiated)

    def with_logs(self, expr: sp.Expr, differentiate: Callable[..., sp.Expr]) -> sp.Expr:
        """`expr` after the operator that the logarithms stand for: log x is d/dz."""
        if not self.logs:
            return expr
        operator = sp.Mul(*((log.order + log.scale * z) ** log.exponent for log in self.logs))
        terms = sp.Poly(operator, z).terms()
        return sp.Add(*(c * (differentiate(expr, (z, j)) if j else expr) for (j,), c in terms))


class Finding(NamedTuple):
    """A transform, with the matches for each piece or else the method that stood in for them."""

    expr: sp.Expr
    strip: Strip
    pieces: Pieces
    matches: tuple[tuple[Piece, tuple[Match, ...]], ...] = ()
    method: str = ""


@dataclass(frozen=True)
class Record:
    """A finding, as it was made inside `scope`."""

    scope: Scope
    found: Finding

    def chain(self) -> Chain:
        """The derivation, in the user's symbols."""
        expr, _, pieces, matches, method = self.found
        pieces = tuple(piece for piece, _ in matches) or pieces
        whole = _integral(*pieces)
        chain = {Stage.DEFINITION: Link(whole, (DEFINITION,))}
        if matches:
            chain |= merged_chains([self._of_piece(*matched) for matched in matches], sp.Add)
        elif expr.has(MellinIntegral):
            chain[Stage.DEFINITION] = Link(whole, (DEFINITION, method))
        else:
            chain[Stage.RULE] = Link(expr, (method,))
        return self.scope.outside(chain)

    def _of_piece(self, piece: Piece, matches: tuple[Match, ...]) -> Chain:
        reasons = ("piece by piece",) if len(self.found.matches) > 1 else ()
        chain = {Stage.PIECES: Link(_integral(piece), reasons)}
        terms = merged_chains([self._of_term(piece, match) for match in matches], sp.Add)
        if all(map(self._converges_alone, matches)):
            how = "linearity" if len(matches) > 1 else "rewriting the integrand"
            split = terms[Stage.TERMS].expr
            reasons = (how,) if split != _integral(piece) else ()
            return chain | terms | {Stage.TERMS: Link(split, reasons)}
        # The terms have no integrals of their own on this strip, so none are shown.
        why = (
            ("the finite parts of the terms, whose poles cancel",)
            if any(match.singular for match in matches)
            else ("term by term, each continued analytically in ", z)
        )
        typed = listed(match.typed for match in matches)
        expr, rules = terms[Stage.RULE]
        return chain | {Stage.RULE: Link(expr, ((*why, ": ", *typed), *rules))}

    def _converges_alone(self, match: Match) -> bool:
        region, (lower, upper) = self.scope.region, self.found.strip
        return not match.singular and (lower, upper) == (
            region.greatest([lower, match.strip.lower]),
            region.least([upper, match.strip.upper]),
        )

    def _of_term(self, piece: Piece, match: Match) -> Chain:
        term, end, power, weight, changed, span = match.substitution
        chain = {Stage.TERMS: Link(_integral(piece._replace(expr=match.typed)))}
        forms: dict[Stage, tuple[sp.Expr, object]] = {Stage.RULE: (match.value, str(match.rule))}
        if match.logs:
            reason = ("each factor ", sp.log(x), " is a derivative in ", z)
            forms[Stage.LOGARITHMS] = _integral(piece._replace(expr=term.expr(x))), reason
        if term.factors and (end, power) != (1, 1):
            taken = {symbol.name for symbol in parameters_of(self.found.pieces)}
            u = sp.Symbol(next(name for name in "uvwyξη" if name not in taken), positive=True)
            scale, integrand = changed.expr(u).as_independent(u, as_Add=False)
            integral = sp.Integral(sp.powsimp(integrand * u ** (z / power - 1)), (u, *span))
            change = ("substituting ", u, " = ", (x / end) ** power)
            forms[Stage.SUBSTITUTION] = weight * scale * integral, change
        for stage, (expr, because) in forms.items():
            chain[stage] = Link(match.with_logs(expr, _derivative), (because,))
        return chain


def _derivative(expr: sp.Expr, order: tuple[sp.Symbol, int]) -> sp.Expr:
    constant, varying = expr.as_independent(z, as_Add=False)
    return constant * sp.Derivative(varying, order)


def _integral(*pieces: Piece) -> sp.Expr:
    """The defining integral over the pieces, with its powers of x gathered."""
    weighted = []
    for piece in pieces:
        factors = sp.Mul.make_args(piece.expr)
        powers = [factor for factor in factors if factor.as_base_exp()[0] == x]
        power = sum(factor.as_base_exp()[1] for factor in powers) + z - 1
        weighted.append(
            piece._replace(expr=sp.Mul(x**power, *(f for f in factors if f not in powers)))
        )
    expr, lower, upper = weighted[0] if len(pieces) == 1 else Piece(joined(tuple(weighted)))
    return sp.Integral(expr, (x, lower, upper))
