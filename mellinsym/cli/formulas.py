"""Laws, functionals and numbers from command-line text, which is parsed and never run."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import sympy as sp

from mellinsym.functionals import (
    CdfNorm,
    DensityNorm,
    DerivativeNorm,
    Functional,
    SpectralNorm,
    SurvivalNorm,
)
from mellinsym.laws import FAMILIES, Distribution, Mixture
from mellinsym.parsing import parse
from mellinsym.symbolic import attempt

Result = TypeVar("Result")

SECONDS = 60

_NORMS: dict[str, Any] = {
    norm.__name__: norm
    for norm in (CdfNorm, DensityNorm, DerivativeNorm, SpectralNorm, SurvivalNorm)
}
_SHORT_NAMES = {
    name.removesuffix("Norm").lower(): name for name in _NORMS if name != "SpectralNorm"
}


def law_or_function(text: str) -> Distribution | sp.Expr:
    """A law built from the families, or a function of one variable."""
    value = parse(text, {**FAMILIES, "Mixture": Mixture})
    if isinstance(value, sp.Symbol) and value.name in FAMILIES:
        raise ValueError(f"{value} needs its parameters, as in Gamma(2, 1).")
    if not isinstance(value, Distribution | sp.Expr):
        raise ValueError(f"{text!r} is neither a law nor a function of x.")
    if any(symbol.name == "e" for symbol in value.free_symbols):
        raise ValueError(f"In {text!r}, e would be a parameter: write exp(...) or E.")
    return value


def number(text: str) -> sp.Expr:
    """An exact number, or a symbol."""
    if not isinstance(value := parse(text), sp.Expr):
        raise ValueError(f"{text!r} is not a number.")
    return value


def real(text: str, option: str, others: str = "") -> float:
    """The number that an `option` was given, which also takes some `others`."""
    if not (value := number(text)).is_comparable:
        raise ValueError(f"{option} must be a number{others}, not {text!r}.")
    return float(value)


def bound(text: str) -> sp.Expr:
    """A formula in k and n, which may hold integrals and sums."""
    names = {kind.__name__: partial(_with_limits, kind) for kind in (sp.Integral, sp.Sum)}
    if not isinstance(value := parse(text, names), sp.Expr):
        raise ValueError(f"{text!r} is not a formula in k and n.")
    return value


def _with_limits(kind: type, integrand: object, limits: object) -> sp.Expr:
    match integrand, limits:
        case sp.Expr(), (sp.Symbol(), sp.Expr(), sp.Expr()):
            return kind(integrand, limits)
    raise ValueError(f"write it as {kind.__name__}(t^2, (t, 1, k))")


def claim(text: str) -> object:
    """A value or a functional."""
    return parse(text, _NORMS)


def functional(arguments: Namespace, default: str = "density") -> Functional:
    """The functional that --functional, --power and --order describe."""
    text, options = (arguments.functional or default).strip(), {}
    if arguments.power is not None:
        options["power"] = number(arguments.power)
    if arguments.order is not None:
        options["order"] = arguments.order
    if name := _SHORT_NAMES.get(text.lower(), text if text in _SHORT_NAMES.values() else None):
        if "order" in options and name != "DerivativeNorm":
            raise ValueError("--order goes with --functional derivative.")
        return _NORMS[name](**options)
    if not isinstance(value := claim(text), Functional):
        raise ValueError(f"--functional must be one of {', '.join(_SHORT_NAMES)}, not {text!r}.")
    if options:
        raise ValueError(f"Put --power and --order inside the call {text!r}, or use a short name.")
    return value


def in_time(derive: Callable[[], Result]) -> Result:
    """The result, unless the symbolic work runs past the limit."""
    if (result := attempt(SECONDS, derive)) is None:
        raise ValueError(f"The expression is too hard: no result within {SECONDS} seconds.")
    return result
