"""The verdict on a Plancherel identity, from two sides that were found independently."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import sympy as sp

from mellinsym.display import Steps, latex
from mellinsym.functionals.functional import Functional, as_functional
from mellinsym.functionals.plancherel.derivation import derivation
from mellinsym.functionals.plancherel.identity import Identity
from mellinsym.functionals.plancherel.verdict import Judgement, Verdict, judge
from mellinsym.laws import Distribution, as_distribution
from mellinsym.numerics import exclusive, progress
from mellinsym.symbolic import cached, exact, require_free_names, timeouts

Point = dict[sp.Symbol, sp.Expr]


@dataclass(frozen=True)
class PlancherelCheck:
    """The outcome of `check_plancherel`.

    Attributes
    ----------
    verdict
        "proved": the two closed forms were shown equal, and agree with a quadrature of the
        density. "confirmed": independent 30-digit values of the two sides agree. "divergent": the
        quantity is infinite. "inapplicable": a hypothesis fails. "refuted": the two sides differ,
        and each was found in two ways. "undecided": none of these could be established.
    space_side, frequency_side
        Each side as a closed form, a 30-digit float or ``oo``; None where it is not known.
    reason
        The grounds for the verdict, with any step that ran out of time.
    conditions
        What was assumed of symbolic parameters.
    counterexample
        The values of symbolic parameters at which the identity was refuted, or else None.
    """

    law: Distribution
    functional: Functional
    verdict: Verdict
    space_side: sp.Expr | None
    frequency_side: sp.Expr | None
    reason: str
    conditions: tuple[sp.Basic, ...] = ()
    counterexample: Point | None = field(default=None, hash=False)
    _derivation: Callable[[], Steps] = field(default=partial(Steps, ()), compare=False)

    @property
    def value(self) -> sp.Expr | None:
        """The common value; None without one. It is defined only where `conditions` hold."""
        best = Judgement(self.verdict, self.reason, self.space_side, self.frequency_side).value
        return None if best is None else sp.Piecewise((best, sp.And(*self.conditions)))

    @exclusive
    def steps(self) -> Steps:
        """The argument behind the verdict.

        Returns
        -------
        Steps
            A chain of equalities for the integral in x, one for the integral in t, and the
            conclusion. Each step names the rule, the residues or the quadrature that it rests on.

        Examples
        --------
        >>> import mellinsym as ms
        >>> steps = ms.check_plancherel(ms.Beta(2, 1), ms.DensityNorm()).steps()
        >>> steps[:2]
        ∫ f(x)² dx = Integral(4*x**2, (x, 0, 1))    [inserting the density]
        = 4/3    [direct integration (the power rule)]
        """
        return self._derivation()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derivation": partial(Steps, tuple(self.steps()))}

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
        body = r" \\[2ex] ".join(rf"\text{{{name}}} & \displaystyle {cell}" for name, cell in rows)
        return rf"$\begin{{array}}{{ll}} {body} \end{{array}}$"


@progress("Plancherel's identity")
def check_plancherel(law: object, functional: Functional, claim: object = None) -> PlancherelCheck:
    """Test that a functional's integral in x equals its integral over the frequency t.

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

    Returns
    -------
    PlancherelCheck
        The verdict with its reason, the value of each side, and the `steps` that led there.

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
    claim = functional if claim is None else claim
    right = claim if isinstance(claim, Functional) else exact(claim, "claim")
    distribution = as_distribution(law)
    require_free_names(distribution.free_symbols | right.free_symbols, "xzt")
    return _check(distribution, functional, right)


@cached
def _check(
    law: Distribution, functional: Functional, claim: Functional | sp.Expr
) -> PlancherelCheck:
    point = None
    with timeouts() as expired:
        identity = Identity(law, functional, claim)
        found = identity.scope.outside(judge(identity))
        if found.conditions is None:
            found = found._replace(conditions=identity.conditions)
        open_claim = not identity.own_weight and None in (found.space, found.frequency)
        if identity.symbols and (
            found.verdict == "refuted" or (found.verdict == "undecided" and open_claim)
        ):
            found, point = _with_numbers(found, (law, functional, claim), _trial_points(identity))
    late = [sentence for sentence in expired if sentence not in found.reason]
    found = found._replace(reason="; ".join([found.reason, *late]))
    steps = partial(derivation, identity, found, functional, claim)
    return PlancherelCheck(
        law,
        functional,
        found.verdict,
        found.space,
        found.frequency,
        found.reason,
        found.conditions or (),
        point,
        steps,
    )


def _with_numbers(
    found: Judgement, arguments: tuple[Any, ...], points: Iterator[Point]
) -> tuple[Judgement, Point | None]:
    """An identity in symbols is refuted only by refuting it for numbers."""
    for point in points:
        trial = _check(*(argument.subs(point) for argument in arguments))
        at = "at " + ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
        if trial.verdict == "refuted":
            return found._replace(verdict="refuted", reason=f"{at}, {trial.reason}"), point
        if found.verdict == "undecided":
            return found._replace(reason=f"{found.reason}; {at} it is {trial.verdict}"), None
    return found._replace(verdict="undecided", reason=f"{at}, {trial.reason}"), None


def _trial_points(identity: Identity) -> Iterator[Point]:
    """The region's point, after the shortest rounding of it that meets the conditions."""
    scope = identity.scope
    generic = scope.outside(identity.region.point(scope.enter(sorted(identity.symbols, key=str))))
    for digits in (2, 4):
        point = {s: sp.Rational(f"{float(value):.{digits}g}") for s, value in generic.items()}
        if all(condition.xreplace(point) == sp.true for condition in scope.conditions):
            yield point
            break
    yield generic
