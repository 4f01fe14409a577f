"""The rate of convergence for a class of signals, a class of errors and a weight."""

from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from mellinsym.abc import k, n, t
from mellinsym.display import Math, latex_text
from mellinsym.errors import AssumptionError
from mellinsym.numerics import progress
from mellinsym.symbolic import Case, derived_property, exact
from mellinsym.theory.arguments import sample_size
from mellinsym.theory.rates.balanced import BALANCED, Balanced
from mellinsym.theory.rates.engine.orders import Calculus
from mellinsym.theory.rates.engine.regimes import Problem, Solution
from mellinsym.theory.rates.numeric.classes import Classes, neighbouring_values, quadratic_values
from mellinsym.theory.rates.printed import printed_orders, row_of
from mellinsym.theory.rates.problems import PROBLEMS, Ingredients, bounds
from mellinsym.theory.rates.values import RateValues, wanted_digits
from mellinsym.transforms import OrdinarySmooth, Smoothness, SuperSmooth

_NOTATION = {
    "cutoff": (r"k_*", r"k_{\mathrm{opt}}"),
    "tradeoff": (r"R_n(k_*)", r"R_n^{\mathrm{fd}}(k_{\mathrm{opt}})"),
    "elbow": (r"R_n^{\mathrm{elbow}}",) * 2,
    "total": ("r^2", "R^2"),
}
"""The paper's notation for the four orders, without and with adaptation."""

_STAND_INS = sp.symbols("s p a", cls=sp.Dummy, real=True)


@dataclass(frozen=True, repr=False)
class Rate(Balanced):
    """The order in n of an upper bound on the risk. See `rate`, and `Model.rate`.

    Orders are SymPy expressions in ``abc.n``, up to constant factors. They hold under
    `hypothesis`, and are ``Piecewise`` where symbolic parameters leave the regime open.

    Attributes
    ----------
    cutoff, total
        The order of the best cut-off, and the rate.
    tradeoff, elbow
        The two orders of which `total` is the larger.
    regimes
        Disjoint conditions on the parameters, each with these orders.
    """

    signal: Smoothness
    error: Smoothness
    a: sp.Expr = sp.S.Zero
    adaptive: bool = False
    problem: str = "quadratic"

    def __post_init__(self) -> None:
        if not isinstance(self.adaptive, bool | np.bool_):
            raise ValueError(f"adaptive must be True or False, not {self.adaptive!r}.")
        object.__setattr__(self, "adaptive", bool(self.adaptive))
        if not isinstance(self.problem, str) or self.problem not in PROBLEMS:
            raise ValueError(f"problem must be one of {', '.join(PROBLEMS)}, not {self.problem!r}.")
        if self.adaptive and self.problem != "quadratic":
            raise ValueError(
                f"adaptive=True is for the quadratic functional, not problem={self.problem!r}. "
                "Give the penalised bound of that problem to balance()."
            )
        object.__setattr__(self, "a", exact(self.a, "a"))
        if self.a.is_real is False:
            raise ValueError(f"a must be real and finite, not {self.a}.")
        self._check_classes()
        if taken := set(map(str, self.free_symbols)) & set(map(str, (n, k, t))):
            raise ValueError(
                f"The parameters must not contain {min(taken)}, which is a variable of "
                "the rate itself. Use a symbol of another name."
            )
        if self.hypothesis is sp.false:
            needs, fault = "s > a", "w/s does not tend to 0"
            if self.problem == "pointwise":
                needs, fault = "s > a + 1/2", "w²/s² is not integrable"
            raise AssumptionError(
                f"The bound needs {needs}, but s = {self.signal.exponent} and a = {self.a}. Then "
                f"{fault}, so no cut-off makes the bias small over the class. "
                "Use a smoother class or a smaller a."
            )

    def _check_classes(self) -> None:
        for name in ("signal", "error"):
            if not isinstance(given := getattr(self, name), OrdinarySmooth | SuperSmooth):
                raise ValueError(
                    f"{name} must be OrdinarySmooth(...) or SuperSmooth(...), not {given!r}. "
                    "For laws, use Model(...).rate()."
                )

    @derived_property
    def free_symbols(self) -> set[sp.Symbol]:
        """The symbols in the parameters."""
        return set().union(*(value.free_symbols for value in self._parameters))

    @property
    def hypothesis(self) -> sp.Basic:
        """What symbolic parameters are taken to satisfy: s > a, for an ordinary smooth signal.

        The pointwise problem needs s > a + 1/2.
        """
        if not isinstance(self.signal, OrdinarySmooth):
            return sp.true
        least = self.a + (sp.S.Half if self.problem == "pointwise" else 0)
        decided = sp.Gt(sp.expand(self.signal.exponent - least), 0)
        return decided if decided.is_Atom else sp.Gt(self.signal.exponent, least)

    @property
    def remark(self) -> str | None:
        """For a model, in what sense its class or its rate is only a supremum. Otherwise None."""
        return None

    @property
    def row(self) -> int:
        """1: both ordinary smooth; 2: the error super smooth; 3: the signal; 4: both."""
        return row_of(self.signal, self.error)

    @property
    def labels(self) -> dict[str, Math]:
        return labels(self.problem, self.adaptive)

    @derived_property
    def tradeoff(self) -> sp.Expr:
        """The order of the least sum of the squared bias and the degenerate variance, or penalty.

        That is R_n(k*) of (3.13), or R_fd(k_opt) of (4.7). In the other problems it is `total`.
        """
        return self._order("tradeoff")

    @derived_property
    def elbow(self) -> sp.Expr | None:
        """The order that the linear variance allows, R_elbow of (3.11); None in other problems."""
        return self._order("elbow") if "elbow" in self.labels else None

    @progress("minimising the bound")
    def at(self, n: object, dps: int = 15) -> RateValues:
        """The best cut-off and the minimum at one sample size.

        For two classes, w(t) = (1 + t²)^(a/2), s(t) and 1/|M φ|(t) equal their ``growth``, and
        every constant factor is 1. So the values are no bound on the risk of any model. The rate of
        a `Model` takes its own transforms and constants instead, and its `total` is such a bound.

        Parameters
        ----------
        n : number or str
            From 2 to 1e10000: a number, or decimal text such as ``"1e4000"``.
        dps : int
            The significant digits wanted, at most 200.

        Returns
        -------
        RateValues

        Examples
        --------
        >>> rate(OrdinarySmooth(2), OrdinarySmooth(2)).at("1e50", dps=6)
        RateValues(n=1.0e+50, cutoff=833254.0, tradeoff=4.30311e-48, elbow=1.0e-50,
                   total=4.30311e-48)
        """
        return self._values(sample_size(n), wanted_digits(dps))

    def _values(self, size: sp.Expr, dps: int) -> RateValues:
        if self.free_symbols:
            names = ", ".join(sorted(map(str, self.free_symbols)))
            raise ValueError(f"Values need numbers for {names}. Give them to rate(...) instead.")
        classes = Classes(self.signal, self.error, self.a)
        if self.problem == "quadratic":
            return quadratic_values(classes, self.adaptive, size, dps)
        return neighbouring_values(classes, self.problem, size, dps)

    @property
    def _parameters(self) -> list[sp.Expr]:
        """Conditions are solved for the first of these."""
        classes = [vars(self.signal), vars(self.error)]
        others = (value for given in classes for name, value in given.items() if name != "exponent")
        return [*(given["exponent"] for given in classes), self.a, *others]

    def _ingredients(self) -> Ingredients:
        return Ingredients((1 + t**2) ** self.a, self.signal.growth, self.error.growth)

    def _requirements(self) -> list[sp.Basic]:
        valid = (
            value > 0 if isinstance(given, SuperSmooth) else value >= 0
            for given in (self.signal, self.error)
            if isinstance(given, OrdinarySmooth | SuperSmooth)
            for value in vars(given).values()
        )
        return [*valid, self.hypothesis]

    @derived_property
    def _problem(self) -> Problem:
        requirements = [x for x in self._requirements() if x is not sp.true]
        sources = (*self._parameters, *requirements)
        symbols = dict.fromkeys(x for value in sources for x in sorted(value.free_symbols, key=str))
        risks = bounds(self.problem, self.adaptive, self._ingredients())
        return Problem(tuple(risks.items()), tuple(symbols), tuple(requirements), explicit=False)

    def _misprinted(self, solutions: list[Solution]) -> tuple[str, ...]:
        if self.problem != "quadratic" or self.row == 4:
            return ()
        names = dict(zip(_STAND_INS, self._parameters, strict=False))
        s, p, a = _STAND_INS
        signal, error = replace(self.signal, exponent=s), replace(self.error, exponent=p)
        claims = printed_orders(signal, error, a, self.adaptive)

        def differs(solution: Solution, column: str) -> bool:
            def excess(case: Case) -> int:
                named = solution._replace(calculus=Calculus(case.naming(names)))
                return named.excess(claims[column], column)

            return any(found for _, found in solution.calculus.case.explore(excess))

        return tuple(name for name in claims if any(differs(x, name) for x in solutions))

    def _notes(self) -> list[str]:
        return super()._notes() + ([rf"\text{{{latex_text(self.remark)}}}"] if self.remark else [])

    def __repr__(self) -> str:
        return f"Rate({self._shown(self.signal, self.error)})"

    def _shown(self, signal: object, error: object) -> str:
        kind = "adaptive" if self.problem == "quadratic" else "problem"
        return f"{signal}, {error}, a={self.a}, {kind}={getattr(self, kind)!r}, total={self.total}"


def labels(problem: str, adaptive: bool) -> dict[str, Math]:
    """The orders that a problem has, each with its notation."""
    own = {name: Math(both[bool(adaptive)], name) for name, both in _NOTATION.items()}
    return own if problem == "quadratic" else BALANCED


def rate(
    signal: Smoothness,
    error: Smoothness,
    a: object = 0,
    adaptive: bool = False,
    *,
    problem: str = "quadratic",
) -> Rate:
    """The order in n of an upper bound on the risk, over a class of signals and one of errors.

    Parameters
    ----------
    signal : OrdinarySmooth or SuperSmooth
        The weight s(t) of the class: the integral of |M f|²·s² is bounded.
    error : OrdinarySmooth or SuperSmooth
        The decay of the error's transform.
    a : number or sympy.Expr
        The weight is w(t) ~ t^a: 0 for the density, -1 for the survival function and β for the
        derivative of order β. Like the classes' parameters it may be symbolic.
    adaptive : bool
        The data-driven cut-off in place of the oracle, for the quadratic functional.
    problem : {"quadratic", "density", "pointwise", "testing"}
        What is bounded: the mean squared error for the quadratic functional (Corollaries 3.5 and
        4.4 of the paper), the integrated squared error of the density estimator, the squared error
        of a linear functional, or the squared separation radius of a test.

    Returns
    -------
    Rate

    Raises
    ------
    AssumptionError
        If the signal is ordinary smooth with s ≤ a, or with s ≤ a + 1/2 for "pointwise".

    Examples
    --------
    >>> rate(OrdinarySmooth(0.5), OrdinarySmooth(1)).total
    n**(-4/7)
    >>> s, sigma = sp.symbols("s sigma", positive=True)
    >>> rate(OrdinarySmooth(s), SuperSmooth(sigma)).total
    log(n)**(-4*s/sigma)
    >>> rate(OrdinarySmooth(s), OrdinarySmooth(1), problem="density").total
    n**(-2*s/(2*s + 3))
    """
    return Rate(signal, error, a, adaptive, problem)
