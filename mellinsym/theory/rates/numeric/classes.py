"""The minimum of a problem's bound for two classes, with every constant factor set to 1."""

from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import t
from mellinsym.numerics import Context, Real, increasing_root, to_mpmath, working_precision
from mellinsym.theory import formulas
from mellinsym.theory.rates.numeric.curves import Curve, Curves, least
from mellinsym.theory.rates.numeric.integrals import RunningIntegral
from mellinsym.theory.rates.numeric.profiles import Profile, logarithm
from mellinsym.theory.rates.problems import Ingredients, bounds, variance_formula
from mellinsym.theory.rates.values import RateValues, rounded
from mellinsym.transforms import OrdinarySmooth, Smoothness

_MAX_DECADES = 20  # of a parameter; each costs three digits of working precision
_ROUGH_DIGITS = 4
_NEARLY_EQUAL = 0.05  # in logarithms: far more than the error of a rough integral
_FAR_ABOVE = 100  # e-folds by which the variance exceeds the bias before its integral is skipped


class Classes(NamedTuple):
    """Those of the signal and the error, and the order of the weight, in numbers."""

    signal: Smoothness
    error: Smoothness
    a: sp.Expr

    def logarithms(self) -> list[sp.Expr]:
        """Of w, s and 1/|M φ|."""
        weight = self.a * logarithm(OrdinarySmooth(sp.S.One).growth)
        return [weight, logarithm(self.signal.growth), logarithm(self.error.growth)]


def quadratic_values(classes: Classes, adaptive: bool, size: sp.Expr, dps: int) -> RateValues:
    """Minimise (3.13) or (4.7) and maximise (3.11). The parameters must be numbers."""
    # Logarithms up to 1e5 are exponentiated, and an extreme parameter costs its decades twice:
    # in the size of the terms and in the flatness of their crossing.
    decades = _decades(*classes)
    digits = dps + 4 + decades
    with working_precision(-(-(digits + 9 + 2 * decades) // 10) * 10) as mp:
        bound = _Bound(classes, adaptive, to_mpmath(size, mp), digits, mp)
        log_cutoff, log_tradeoff = bound.minimum()
        bounds_bias = bound.bias.supremum(log_cutoff, mp.inf) <= log_tradeoff
        results = [mp.exp(log_cutoff), mp.exp(log_tradeoff), mp.exp(bound.elbow())]
    n, cutoff, tradeoff, elbow = rounded(dps, size, *results)
    return RateValues(n, cutoff, tradeoff, elbow, max(tradeoff, elbow), dps, bounds_bias, adaptive)


def neighbouring_values(classes: Classes, problem: str, size: sp.Expr, dps: int) -> RateValues:
    """Minimise the bound of another problem, with its suprema as they are."""
    _decades(*classes)
    bias, peak = sp.symbols("bias peak", cls=sp.Dummy, positive=True)
    parts = Ingredients((1 + t**2) ** classes.a, classes.signal.growth, classes.error.growth)
    risk = bounds(problem, False, parts, (bias, peak))["tradeoff"]
    weight, smoothness, noise = classes.logarithms()

    def build(curves: Curves) -> Curve:
        curves.given[bias] = Profile(2 * (weight - smoothness), curves.mp).envelope(-1)
        curves.given[peak] = Profile(4 * (weight + noise), curves.mp).envelope(1)
        return curves(risk)

    n, cutoff, total = rounded(dps, size, *least(build, size, sp.S.Zero, dps))
    return RateValues(n, cutoff, total, None, total, dps)


def _decades(signal: Smoothness, error: Smoothness, a: sp.Expr) -> int:
    """How many powers of ten the most extreme parameter is from 1."""
    parameters = [a, *vars(signal).values(), *vars(error).values()]
    if isinstance(signal, OrdinarySmooth):
        parameters.append(signal.exponent - a)
    with working_precision(15) as mp:
        sizes = [abs(to_mpmath(value, mp)) for value in parameters if value != 0]
        extreme = max(sizes, key=lambda size: abs(mp.log(size)))
        decades = int(mp.nint(abs(mp.log10(extreme))))
        if decades > _MAX_DECADES:
            raise ValueError(
                f"Exponents, scales, a and s - a must be 0 or between "
                f"1e-{_MAX_DECADES} and 1e{_MAX_DECADES} in size, "
                f"but one is {mp.nstr(extreme)}."
            )
    return decades


class _Bound:
    """The terms of the bound as functions of log k. All values are logarithms."""

    def __init__(self, classes: Classes, adaptive: bool, n: Real, digits: int, mp: Context) -> None:
        self.adaptive, self.n, self.log_n, self.mp = adaptive, n, mp.log(n), mp
        weight, smoothness, noise = classes.logarithms()
        self.bias = Profile(4 * (weight - smoothness), mp)
        self.kernel = Profile(4 * (weight + noise), mp)
        self.linear = Profile(4 * weight + 2 * (noise - smoothness), mp)
        self.switch = Profile(2 * (smoothness + noise), mp)
        self.precise, self.rough = self.kernel.integrals(digits, _ROUGH_DIGITS)

    def variance(self, log_k: Real, integral: RunningIntegral) -> Real:
        mp = self.mp
        delta, sup = 2 * mp.exp(integral(log_k)), mp.exp(self.kernel.supremum(mp.ninf, log_k))
        values = {"n": self.n, "k": mp.exp(log_k), "delta": delta, "delta_sup": sup}
        return mp.log(formulas.evaluate(variance_formula(self.adaptive), mp, **values))

    def minimum(self) -> tuple[Real, Real]:
        """The smallest minimiser of max(bias, variance), and the minimum.

        The variance never falls. So the candidates are the left end and, on each stretch where the
        bias falls, its crossing with the variance or else the end of the stretch.
        """
        mp = self.mp
        best = start = mp.zero if self.adaptive else mp.ninf
        least = max(self.bias(start), self.variance(start, self.precise))

        def excess(log_k: Real) -> Real:
            # Far from the crossing only the sign matters, and a cheap estimate has it.
            level = min(self.bias(log_k), least)
            floor = self.kernel.supremum(mp.ninf, log_k) - 2 * self.log_n - level
            if floor > _FAR_ABOVE:
                return floor
            if abs(rough := self.variance(log_k, self.rough) - level) > _NEARLY_EQUAL:
                return rough
            return self.variance(log_k, self.precise) - level

        ends = [start, *(turn for turn in self.bias.turns if turn > start), mp.inf]
        falling = list(pairwise(ends))[::-2][::-1]
        for low, high in falling:
            if excess(low) >= 0:
                break
            crosses = high == mp.inf or excess(high) > 0
            candidate = increasing_root(excess, low, high, mp) if crosses else high
            if self.bias(candidate) < least:
                best, least = candidate, self.bias(candidate)
        return best, least

    def elbow(self) -> Real:
        """(3.11). The linear term is the smaller up to s²/|M φ|² = n, and the bias beyond."""
        mp = self.mp
        if self.switch.expr == 0:
            return self.linear.supremum(mp.ninf, mp.inf) - self.log_n
        switch = increasing_root(lambda u: self.switch(u) - self.log_n, mp.ninf, mp.inf, mp)
        return max(
            self.linear.supremum(mp.ninf, switch) - self.log_n, self.bias.supremum(switch, mp.inf)
        )
