"""The rate of one model: from its own decay, and with values from its own transforms."""

from dataclasses import dataclass, field
from functools import partial

import sympy as sp

from mellinsym.abc import t, x
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.laws import Distribution
from mellinsym.numerics import require_numbers, to_mpmath, working_precision
from mellinsym.symbolic import derived_property, exact
from mellinsym.theory import formulas
from mellinsym.theory.quantities.integrands import Setting
from mellinsym.theory.rates.balanced import positive
from mellinsym.theory.rates.engine.regimes import Solution
from mellinsym.theory.rates.problems import Ingredients
from mellinsym.theory.rates.result import Rate
from mellinsym.theory.rates.values import RateValues, rounded
from mellinsym.theory.risk.evaluation import evaluate
from mellinsym.theory.risk.oracles import crossing, oracle
from mellinsym.theory.risk.variance import RISK_DIGITS
from mellinsym.transforms import OrdinarySmooth

_CUTOFF_DIGITS = 6  # a flat minimum fixes no more; the values are then exact for this cut-off
_SEARCH_DIGITS = 10  # the root finder gives up three, and that leaves those
_SAFETY = 1 + 10.0 ** (1 - RISK_DIGITS)  # lifts an exact risk by more than its error
_SHIFT = 16  # of t in a weight: beyond it, a logarithm and its logarithm exceed 1

_PENALTY = formulas.PARTIAL_PENALTY / formulas.kappa


@dataclass(frozen=True, repr=False)
class ModelRate(Rate):
    """What `Model.rate` returns: the order of the model's own bound, powers of t included.

    `signal` and `error` name the classes that the first terms of the two decays give. If a class
    was chosen for the signal (`chosen`), the orders are the worst case over it.
    """

    setting: Setting = field(kw_only=True)
    conditions: tuple[sp.Basic, ...] = field(kw_only=True)
    chosen: bool = field(kw_only=True)

    def _check_classes(self) -> None:
        """A law may decay in a way that lies between the two kinds of class."""

    @derived_property
    def hypothesis(self) -> sp.Basic:
        """What the parameters must satisfy for the model's assumptions to hold."""
        # The conditions hold θ < ∞, which is s > a for the signal's own class.
        known = self.conditions and not self.chosen and self.problem != "pointwise"
        return sp.And(sp.true if known else super().hypothesis, *self.conditions)

    @property
    def remark(self) -> str | None:
        vague = " and the ".join(name for name, shape in self._decays.items() if shape is None)
        # A signal that beats every power has the rate 1/n under an ordinary smooth error anyway.
        if vague and (vague, self.row, self.problem) != ("signal", 3, "quadratic"):
            return (
                f"this is only a supremum over classes, and may not be attained, as the decay of "
                f"the {vague} is not known in full"
            )
        if self.chosen or not isinstance(self.signal, OrdinarySmooth):
            return None
        return (
            f"over classes this is a supremum, as the signal lies only in those below {self.signal}"
        )

    @derived_property
    def _decays(self) -> dict[str, sp.Expr | None]:
        laws = {"signal": self.setting.signal, "error": self.setting.error}
        names = ["error"] if self.chosen else list(laws)
        return {name: _inverse_modulus(laws[name], self.setting.c) for name in names}

    @derived_property
    def _weight(self) -> sp.Expr:
        """A function with the order of w², and with its logarithms if it has any."""
        last = self.setting.functional.weight_pieces[-1]
        if not last.expr.has(sp.log):
            logs = self.setting.functional.weight_tail[0].logs
            return (1 + t**2) ** self.a * sp.log(abs(t) + _SHIFT) ** logs
        return last.expr.xreplace({x: abs(t) + last.lower + _SHIFT})

    @property
    def _parameters(self) -> list[sp.Expr]:
        shapes = sp.Tuple(self._weight, *filter(None, self._decays.values()))
        return [*super()._parameters, sp.Tuple(*shapes.free_symbols - {t})]

    def _ingredients(self) -> Ingredients:
        signal, noise = self._decays.get("signal"), self._decays["error"]
        if signal is None or noise is None:
            return Ingredients(self._weight, self.signal.growth, noise or self.error.growth)
        return Ingredients(self._weight, signal, noise, of_one_signal=True)

    def _requirements(self) -> list[sp.Basic]:
        given = [*super()._requirements(), *self.setting.conditions]
        # A condition on other parameters, such as a scale, would only multiply the cases.
        parts = (part for condition in given for part in sp.And.make_args(condition))
        relevant = (part for part in parts if part.free_symbols <= self.free_symbols)
        return [*positive(sorted(self.free_symbols, key=str)), *relevant]

    def _misprinted(self, solutions: list[Solution]) -> tuple[str, ...]:
        return ()

    def _values(self, size: sp.Expr, dps: int) -> RateValues:
        require_numbers(self.setting)
        if self.problem not in ("quadratic", "density"):
            raise AssumptionError(
                f"The bound for problem={self.problem!r} is known only up to constants, so a model "
                "has no values for it. rate(signal, error, a, problem=...) has them for classes."
            )
        if self.problem == "density":
            return self._exact(size, "mise", dps)
        if self._has_constant():
            return self._bound(size, dps)
        if self.adaptive:
            raise AssumptionError(
                f"The penalty needs a finite supremum of x^(2c-1) times the density of "
                f"{self.setting.bounding}, and none is known. Without adaptive=True, the values "
                "are those of the exact risk."
            )
        return self._exact(size, "mse", dps)

    def _has_constant(self) -> bool:
        try:
            return bool(evaluate(self.setting, formulas.c_phi) < sp.oo)
        except (AssumptionError, AccuracyError):
            return False

    def _exact(self, size: sp.Expr, criterion: str, dps: int) -> RateValues:
        found = oracle(self.setting, size, criterion)
        with working_precision(2 * RISK_DIGITS) as mp:
            above = mp.convert(found.risk) * _SAFETY
        size, cutoff, total = rounded(2 * RISK_DIGITS, size, found.cutoff, above)
        source = f"The exact {criterion.upper()} of this model at its best cut-off"
        return RateValues(size, cutoff, total, None, total, min(dps, _CUTOFF_DIGITS), source=source)

    def _bound(self, size: sp.Expr, dps: int) -> RateValues:
        value = partial(evaluate, self.setting, size=size)
        if self.adaptive:  # the k ≥ 1 at which the penalty, with κ = 1, reaches the squared bias
            ratio = partial(value, _PENALTY / formulas.bias**2, dps=_SEARCH_DIGITS)
            best = crossing(lambda at: ratio(cutoff=at), sp.S.One, _SEARCH_DIGITS)
            variance = sp.Max(formulas.DEGENERATE_BOUND, _PENALTY, evaluate=False)
        else:
            best, variance = oracle(self.setting, size, "bound").cutoff, formulas.DEGENERATE_BOUND
        point = exact(float(f"{float(best):.{min(dps, _CUTOFF_DIGITS)}g}"))
        # At the cut-off 0 the estimate is 0, and its risk is θ².
        parts = (formulas.bias**2 + variance, formulas.LINEAR_BOUND)
        with working_precision(dps + 2) as mp:
            first, second = (
                mp.convert(value(part, cutoff=point, dps=mp.dps))
                for part in (parts if point else (formulas.theta**2, sp.S.Zero))
            )
            values = rounded(dps, size, to_mpmath(point, mp), first, second, first + second)
        size, cutoff, tradeoff, elbow, total = values
        source = "A bound on the MSE of this model at the fixed cut-off shown"
        return RateValues(size, cutoff, tradeoff, elbow, total, dps, True, self.adaptive, source)

    def __repr__(self) -> str:
        notes = [f"where {self.hypothesis}"] * (self.hypothesis is not sp.true)
        shown = self._shown(self.signal if self.chosen else self.setting.signal, self.setting.error)
        return f"Rate({'; '.join([shown, *notes, *filter(None, [self.remark])])})"


def _inverse_modulus(law: Distribution, c: sp.Expr) -> sp.Expr | None:
    """A function of t with the order of 1/|M|, or None if only its first terms are known."""
    envelope = law.transform.envelope(c)
    if envelope is None or sp.Tuple(*envelope, logs := law.transform.log_power(c)).has(sp.nan):
        return None
    exponent = envelope.gaussian * t**2 + envelope.exponential * abs(t)
    return sp.exp(exponent) * (1 + t**2) ** (envelope.power / 2) / sp.log(abs(t) + sp.E) ** logs
