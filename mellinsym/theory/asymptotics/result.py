"""The leading terms of one model, each derived when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.display import Math, Step, Steps, latex
from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.laws import Distribution
from mellinsym.numerics import progress
from mellinsym.symbolic import Scope, attempt, cached, derived_property, mapped, parameters_of
from mellinsym.theory.asymptotics import oracle, quantities, variance
from mellinsym.theory.asymptotics.spectra import Law, Spectra
from mellinsym.theory.quantities.integrands import DELTA, KERNEL, LAMBDA, Setting
from mellinsym.transforms import Branch, Source, over_branches


class _Quantity(NamedTuple):
    symbol: Math
    derive: Callable[[Spectra], sp.Expr]
    weights: int = 1
    """The power of w² that it needs to be integrable; 0 if it needs w² to be bounded."""


def _running(integrand: Any, symbol: Math) -> _Quantity:
    derive = partial(quantities.running, integrand=integrand, subject=symbol)
    return _Quantity(symbol, derive, integrand.weight // 2)


_QUANTITIES = {
    "bias": _Quantity(Math(r"\theta - \theta_k", "the bias"), quantities.bias),
    "delta": _running(DELTA, Math(r"\Delta(k)", "Δ(k)")),
    "lambda_": _running(LAMBDA, Math(r"\Lambda(k)", "Λ(k)")),
    "degenerate": _Quantity(quantities.ZETA_2, quantities.degenerate),
    "variance": _Quantity(Math(r"4\zeta_1(k)", "the asymptotic variance"), variance.variance),
    "cutoff": _Quantity(Math("k^*", "the oracle cut-off"), oracle.cutoff),
    "risk": _Quantity(Math(r"\mathrm{MSE}(k^*)", "the oracle risk"), oracle.risk),
    "delta_sup": _Quantity(Math(r"\Delta^\infty(k)", "Δ^∞(k)"), quantities.delta_sup, 0),
    "kernel_mass": _running(KERNEL, Math(r"\int_{-k}^k a(t)\,dt", "∫ a(t) dt")),
    "linear": _Quantity(Math(r"\zeta_1(k)", "ζ₁(k)"), variance.linear),
    "influence": _Quantity(Math("h(x)", "the influence function"), variance.influence),
}
_SECONDS = 30.0  # for one term, which as a rule takes a hundredth of that
_SHOWN = tuple(_QUANTITIES)[:7]


def _derived(name: str, doc: str) -> Any:
    return property(lambda self: _derive(self.setting, name)[0], doc=doc)


@dataclass(frozen=True, repr=False)
class Asymptotics:
    """Leading terms with their constants: the ratio of each to the true quantity tends to 1.

    Made by `Model.asymptotics`. Each attribute is a SymPy expression, derived when it is first
    asked for. One that cannot be derived raises `AssumptionError` with the cause, and leaves the
    others available. A quantity that converges is given by its limit, and an infinite one is
    ``oo``. Where the form depends on parameters it is a ``Piecewise``.

    Below, w² is the functional's weight, φ the error's density, a = w²/|M φ|² the estimator's
    kernel, and the mean squared error is bias² + 4ζ₁/n + 2ζ₂/(n(n - 1)).

    Examples
    --------
    >>> import mellinsym as ms
    >>> limit = ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).asymptotics()
    >>> limit.bias, limit.degenerate, limit.variance
    (2/(pi**2*k), 32*pi**4*k**5/15, oo)
    >>> limit.cutoff**7
    3*n**2/(8*pi**8)
    >>> limit.steps("cutoff")[-1].expr
    (3*n**2/(8*pi**8))**(1/7)
    """

    setting: Setting = field(repr=False)

    bias = _derived("bias", "θ - θ_k, the part of θ beyond the cut-off, for large ``abc.k``.")
    delta = _derived("delta", "Δ(k), the integral of a² over [-k, k].")
    delta_sup = _derived("delta_sup", "Δ^∞(k), the supremum of a² over [-k, k].")
    lambda_ = _derived("lambda_", "Λ(k), the integral of a·w²·|M f|² over [-k, k].")
    kernel_mass = _derived("kernel_mass", "The integral of a over [-k, k].")
    linear = _derived("linear", "ζ₁(k), the variance of the estimator's linear part.")
    degenerate = _derived("degenerate", "ζ₂(k), the variance of its degenerate part.")
    variance = _derived("variance", "The limit of 4ζ₁, which is n times the variance; or ``oo``.")
    influence = _derived("influence", "h, in ``abc.x``: the estimate errs by 2·(mean h(Y) - θ).")
    cutoff = _derived("cutoff", "The cut-off of least mean squared error, for large ``abc.n``.")
    risk = _derived("risk", "That least mean squared error.")

    @derived_property
    def conditions(self) -> tuple[sp.Basic, ...]:
        """What the terms assume of the parameters: that both transforms exist on the line."""
        return _scope(self.setting).conditions

    def steps(self, *names: str) -> Steps:
        """How the terms were derived.

        Parameters
        ----------
        *names : str
            The attributes to show, such as ``"bias"``. By default those of the bias, Δ, Λ, ζ₂,
            the variance and the oracle that can be derived.

        Returns
        -------
        Steps
            One chain for each transform and each quantity, and for each case of the parameters.

        Examples
        --------
        >>> import mellinsym as ms
        >>> ms.Model(ms.Beta(2, 1), ms.Pareto(1, 1)).asymptotics().steps("bias")[-1]
        ~ 2/(pi**2*k)    [integrating the power of t]
        """
        if unknown := set(names) - set(_QUANTITIES):
            raise ValueError(f"There is no term {unknown.pop()!r}. Use {', '.join(_QUANTITIES)}.")
        chains: dict[tuple[Step, ...], None] = {}
        for name in names or self._available():
            chains |= dict.fromkeys(_derive(self.setting, name)[1]())
        return Steps(tuple(step for chain in chains for step in chain))

    def _available(self) -> dict[str, sp.Expr]:
        found = {}
        for name in _SHOWN:
            try:
                found[name] = oracle.as_one_root(getattr(self, name))
            except (AssumptionError, AccuracyError):
                continue
        return found

    def __repr__(self) -> str:
        found = self._available()
        lines = (f"    {name}={found.get(name, '<not derived>')},\n" for name in _SHOWN)
        return f"Asymptotics(\n{''.join(lines)})"

    def _repr_latex_(self) -> str:
        rows = (
            rf"{_QUANTITIES[name].symbol.latex} &{relation} {latex(value)}"
            for name, value in self._available().items()
            for relation in [r"\sim" if value.has(k, n) else r"\to"]
        )
        return "$\\displaystyle \\begin{aligned}" + r" \\ ".join(rows) + "\\end{aligned}$"


def asymptotics(setting: Setting) -> Asymptotics:
    """The leading terms of a model whose transforms exist on its line."""
    setting.require_distinct(k, n)
    setting.laws(LAMBDA)
    return Asymptotics(setting)


def _scope(setting: Setting) -> Scope:
    laws = setting.signal, setting.error
    parts = [
        Law(Source.of(law.transform), law.transform.strip, str(law), _on_closed_edge(law, setting))
        for law in laws
    ]
    given = [*setting.conditions, *(law.transform.strip.condition(setting.c) for law in laws)]
    if setting.functional.free_symbols:
        given += setting.functional.weight_conditions
    return Scope(*parts, setting.functional.weight_squared, setting.c, given=given)


def _on_closed_edge(law: Distribution, setting: Setting) -> bool:
    on_edge = (line := 2 * setting.c - 1) in tuple(law.transform.strip)
    return on_edge and not law.free_symbols and law.moment(line - 1) != sp.oo


@cached
@progress("deriving a leading term")
def _derive(setting: Setting, name: str) -> tuple[sp.Expr, Callable[[], list[tuple[Step, ...]]]]:
    """The term, and a function that gives the chains of its derivation."""
    (symbol, derive, weights), scope, finished = _QUANTITIES[name], _scope(setting), []

    def on_branch(on: Branch) -> tuple[sp.Expr]:
        signal, error, weight, c = scope.inside
        for at, order in setting.functional.weight_poles.items():
            if on.sign(scope.enter(weights * order.power + 1 if weights else order.power)) <= 0:
                raise AssumptionError(
                    f"The weight has a pole at t = {at}, which may make it infinite."
                )
        value = derive(spectra := Spectra(signal, error, weight, c, on))
        finished.append(spectra)
        return (value.xreplace(spectra.integrals),)

    try:
        if name != "bias":
            _require_no_zero(setting)
        found = attempt(_SECONDS, lambda: over_branches(on_branch, scope.region), symbol.text)
        if found is None:
            raise AccuracyError(f"The derivation ran out of its {_SECONDS:g} s.")
    except (AssumptionError, AccuracyError) as obstacle:
        raise type(obstacle)(f"No leading term was derived for {symbol.text}. {obstacle}") from None
    return scope.outside(found[0]), lambda: [c for s in finished for c in _chains(s, scope)]


def _require_no_zero(setting: Setting) -> None:
    if (known := setting.error.transform.has_zeros(setting.c)) is not False:
        finding = "has a zero" if known else "has not been shown to be free of zeros"
        raise AssumptionError(
            f"The transform of {setting.error} {finding} on the line c = {setting.c}, and beyond "
            "a zero the estimator does not exist."
        )


def _chains(spectra: Spectra, scope: Scope) -> list[tuple[Step, ...]]:
    """The recorded steps, chain by chain. Each chain says on which branch it holds."""
    on = spectra.on
    case = [sp.Eq(*tie, evaluate=False) for tie in on.values]
    case += [c for c in on.region.conditions if c not in scope.region.conditions]
    chains: list[tuple[Step, ...]] = []
    for make in spectra.steps:
        step = mapped(make(), lambda formula: formula.xreplace(spectra.integrals))
        if step.subject is None:
            chains[-1] += (step,)
            continue
        named = case and parameters_of(step.expr, on.values, on.region.conditions)
        because = (step.because, ", where ", sp.And(*case)) if named else step.because
        chains.append((replace(step, because=because),))
    return [
        tuple(replace(step, expr=oracle.as_one_root(step.expr)) for step in chain)
        for chain in scope.outside(chains)
    ]
