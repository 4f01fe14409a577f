"""A model's quantities at many cut-offs, quickly: to find where a claim is worth examining."""

from contextlib import suppress

import flint
import numpy as np
import sympy as sp

from mellinsym.abc import k, t
from mellinsym.errors import AccuracyError
from mellinsym.numerics import Array, as_ball
from mellinsym.symbolic import attempt, exact
from mellinsym.theory import formulas
from mellinsym.theory.asymptotics.result import asymptotics
from mellinsym.theory.claims.claim import Balls, Claim
from mellinsym.theory.claims.enclosures import (
    Ball,
    closed_form,
    enclosure,
    far_linear,
    from_expression,
)
from mellinsym.theory.claims.result import short
from mellinsym.theory.quantities.integrands import DELTA, INTEGRANDS, Setting, combined
from mellinsym.theory.quantities.running_integrals import running_integrals
from mellinsym.theory.ranges import rounded
from mellinsym.theory.risk.evaluation import COMPONENTS, QUANTITIES
from mellinsym.theory.risk.exact_risk import log_bias
from mellinsym.theory.risk.variance import RISK_DIGITS, log_forms

_OF_THE_SIGNAL = (formulas.truncated, formulas.bias)  # these stay finite beyond a zero of M φ
_LEADING = {
    formulas.bias: "bias",
    formulas.kernel_mass: "kernel_mass",
    formulas.delta: "delta",
    formulas.delta_sup: "delta_sup",
    formulas.lambda_: "lambda_",
    formulas.zeta1: "linear",
    formulas.zeta2: "degenerate",
}

_REACH = 256  # times the transforms' scale: up to here the quantities are computed
_SLOW_REACH = 16  # the same where each value of a transform is itself a quadrature
_STRETCH = 16  # times as far, where the claim calls for it
_BEYOND = 1.5
_ZERO_REACH = 64  # times as far, for a zero that is known to exist
_SECONDS = 4.0  # for one distant cut-off; the first also derives the closed forms and leading terms
_ERROR = 1e-10  # of a logarithm in float64, to which its size adds
_ROUNDING = 1e-14


class Survey:
    """Up to `reach` the values are computed. Beyond it they are closed forms or leading terms.

    The reach passes the cut-off `wanted`, unless that lies beyond `farthest`.
    """

    def __init__(self, setting: Setting, claim: Claim, wanted: sp.Expr) -> None:
        self._terms: dict[sp.Symbol, tuple[sp.Expr, Ball] | None] = {}
        self.setting, self.scale = setting, setting.scale
        self._varying = [s for s in claim.quantities if QUANTITIES[s].needs_cutoff]
        self._fixed = {
            s: enclosure(setting, s, sp.S.One) for s in claim.quantities if s not in self._varying
        }
        usual = self.scale * (_REACH if setting.closed_form else _SLOW_REACH)
        upper, self.farthest = claim.cutoffs.upper, _STRETCH * usual
        reach = rounded(max(usual, _BEYOND * wanted) if wanted < self.farthest else usual, 3)
        self.zero, self._horizon = np.inf, sp.oo  # beyond the horizon, values could not be had
        self.reach = self._attainable(min(upper, reach), upper)
        self.uses_leading_terms = False

    def at(self, cutoffs: list[sp.Expr]) -> list[Balls | None]:
        """The quantities at increasing cut-offs; None where they cannot be had."""
        near = np.array([float(cutoff) for cutoff in cutoffs if cutoff <= self.reach])
        distinct, order = np.unique(near, return_inverse=True)
        rows = self._computed(distinct, self._varying) if near.size else []
        return [*(rows[index] for index in order), *map(self._distant, cutoffs[near.size :])]

    def _attainable(self, reach: sp.Expr, upper: sp.Expr) -> sp.Expr:
        """`reach`, or less if quadrature gives out before it."""
        setting = self.setting
        while True:
            try:
                if set(self._varying) - set(_OF_THE_SIGNAL):
                    farther = _ZERO_REACH if setting.error.transform.has_zeros(setting.c) else 1
                    self.zero = setting.first_zero(float(min(upper, farther * reach)))
                self._at_reach = self._computed(np.array([float(reach)]), self._varying)[0]
                return reach
            except AccuracyError:
                if reach < self.scale:
                    raise
                reach = rounded(reach / 2, 3)

    def is_infinite(self, symbol: sp.Symbol, cutoff: sp.Expr | float) -> bool:
        """Whether a zero of M φ, or an infinite moment, makes the quantity infinite there."""
        if symbol in COMPONENTS and not self.setting.has_variance:
            return True
        exposed = QUANTITIES[symbol].needs_cutoff and symbol not in _OF_THE_SIGNAL
        return exposed and bool(cutoff >= self.zero)

    def _computed(self, cutoffs: Array, symbols: list[sp.Symbol]) -> list[Balls]:
        columns, forms = {}, None
        for symbol in symbols:
            finite = cutoffs[: sum(not self.is_infinite(symbol, cutoff) for cutoff in cutoffs)]
            if not finite.size:
                balls = []
            elif symbol in COMPONENTS:
                forms = forms or log_forms(self.setting, finite)
                square, linear, degenerate = (np.array(_balls(logs, _ROUNDING)) for logs in forms)
                both = linear - square, degenerate - 2 * linear + square
                balls = list(both[COMPONENTS.index(symbol)])
            else:
                balls = _balls(self._logs(symbol, finite), _ERROR)
            columns[symbol] = balls + [flint.arb.pos_inf()] * (cutoffs.size - finite.size)
        return [self._fixed | {s: columns[s][row] for s in columns} for row in range(cutoffs.size)]

    def _logs(self, symbol: sp.Symbol, cutoffs: Array) -> Array:
        if symbol == formulas.bias:
            return log_bias(self.setting, cutoffs)
        running = running_integrals(self.setting, cutoffs, INTEGRANDS.get(symbol, DELTA))
        if symbol in INTEGRANDS:
            return running.up_to(INTEGRANDS[symbol])
        highest = np.maximum.accumulate(running.at_nodes(DELTA).max(axis=1))
        ends = combined(DELTA, self.setting.logs(cutoffs, DELTA))
        return np.maximum(highest[np.searchsorted(running.panels.upper, cutoffs)], ends)

    def _distant(self, cutoff: sp.Expr) -> Balls | None:
        def values() -> Balls:
            return self._fixed | {symbol: self._far(symbol, cutoff) for symbol in self._varying}

        if cutoff >= self._horizon:
            return None
        with suppress(ValueError):
            found = attempt(_SECONDS, values, f"the search at k = {short(cutoff)}")
            if found is not None:
                return found
        self._horizon = cutoff
        return None

    def _far(self, symbol: sp.Symbol, cutoff: sp.Expr) -> Ball:
        setting = self.setting
        if not QUANTITIES[symbol].needs_cutoff:
            return enclosure(setting, symbol, cutoff)
        if self.is_infinite(symbol, cutoff):
            return flint.arb.pos_inf()
        value = from_expression(closed_form(setting, symbol), cutoff, RISK_DIGITS)
        if value is not None:
            return value
        if symbol == formulas.truncated:
            return enclosure(setting, formulas.theta, cutoff) - self._far(formulas.bias, cutoff)
        if symbol == formulas.zeta1 and not self._leading(symbol):
            degenerate = self._far(formulas.zeta2, cutoff)
            return far_linear(setting, self.reach, lambda s: self._far(s, cutoff), degenerate)
        if symbol == formulas.delta_sup and not self._leading(symbol):
            value = from_expression(setting.expr(DELTA).subs(t, k), cutoff, RISK_DIGITS)
            return _required(value).max(self._at_reach[symbol])
        term, gap = _required(self._leading(symbol))
        self.uses_leading_terms = True
        # The gap between a term and its quantity is taken to close no faster than 1/√k.
        doubt = flint.arb(0, 2 * gap * as_ball(self.reach / cutoff).sqrt())
        return _required(from_expression(term, cutoff, RISK_DIGITS)) * doubt.exp()

    def _leading(self, symbol: sp.Symbol) -> tuple[sp.Expr, Ball] | None:
        """The leading term, and how far its log is from that of the truth at `reach`."""
        if symbol not in self._terms:
            self._terms[symbol] = None
            with suppress(ValueError):
                term = exact(getattr(asymptotics(self.setting), _LEADING[symbol]))
                truth = self._computed(np.array([float(self.reach)]), [symbol])[0][symbol]
                ratio = _required(from_expression(term, self.reach, RISK_DIGITS)) / truth
                self._terms[symbol] = term, abs(ratio.log()).upper()
        return self._terms[symbol]


def _required(value: Ball | None) -> Ball:
    if value is None:
        raise AccuracyError("This quantity has neither a closed form nor a leading term.")
    return value


def _balls(logs: Array, error: float) -> list[Ball]:
    return [
        flint.arb(log, error + _ROUNDING * abs(log)).exp()
        if np.isfinite(log)
        else flint.arb(np.exp(log))
        for log in logs.tolist()
    ]
