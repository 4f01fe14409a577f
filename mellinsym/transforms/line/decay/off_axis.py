"""The terms that come from poles and branch points off the positive axis.

In s = log x the transform is a Fourier integral, and a singularity at s adds a multiple of
exp(2πits). So the one with the smallest angle Im s > 0 decides.
"""

from collections.abc import Iterator
from functools import cmp_to_key
from typing import Any

import numpy as np
import sympy as sp

from mellinsym.abc import x
from mellinsym.errors import AssumptionError
from mellinsym.numerics import compile_log
from mellinsym.symbolic import Expander, Expansion, L, monomial, safely
from mellinsym.transforms.line.decay.branches import Branch, Unknown
from mellinsym.transforms.line.decay.complex_roots import s, zeros_above_axis
from mellinsym.transforms.line.decay.local import local_terms
from mellinsym.transforms.line.decay.saddles import in_exponentials
from mellinsym.transforms.line.decay.terms import BELOW_LINEAR, LINEAR, Wave

_ENTIRE = (sp.exp, sp.erf, sp.erfc, sp.erfi, sp.Si, sp.airyai, sp.fresnels, sp.fresnelc)
_BESSEL = (sp.besselj, sp.bessely, sp.besseli, sp.besselk)
_CUT_AT_ZERO = (*_BESSEL, sp.uppergamma, sp.lowergamma, sp.expint, sp.Ei, sp.Ci)
_IN_LOGARITHMS = {
    sp.atan: lambda u: (sp.log(1 + sp.I * u) - sp.log(1 - sp.I * u)) / (2 * sp.I),
    sp.acot: lambda u: (sp.log(u + sp.I) - sp.log(u - sp.I)) / (2 * sp.I),
    sp.asinh: lambda u: sp.log(u + sp.sqrt(u**2 + 1)),
    sp.acosh: lambda u: sp.log(u + sp.sqrt(u - 1) * sp.sqrt(u + 1)),
    sp.atanh: lambda u: (sp.log(1 + u) - sp.log(1 - u)) / 2,
    sp.asin: lambda u: -sp.I * sp.log(sp.I * u + sp.sqrt(1 - u**2)),
    sp.acos: lambda u: -sp.I * sp.log(u + sp.I * sp.sqrt(1 - u**2)),
}
# What is left of the way from the axis to a point, ever more finely towards the point.
_PATH = np.concatenate([np.linspace(1, 0.05, 400), np.geomspace(0.045, 1e-8, 60)])
_LAST_DECADES = 36  # of those points, over which a size changes by 1e4 at a simple zero or pole
_STEADY = 0.01  # a logarithm that changes by less over them has a finite limit
_TILT = 1e-3  # a path that ends on the negative axis has the angle π, from whichever side


def off_axis(expr: sp.Expr, c: sp.Expr, limit: sp.Expr, ties: bool, on: Branch) -> list[Wave]:
    """The terms of the nearest singularities below the angle `limit`, or with `ties` at it."""
    function = _in_logarithm(expr)
    candidates = zeros_above_axis(_critical(function), limit, on)
    by_angle: Any = cmp_to_key(lambda a, b: on.sign(a - b))
    candidates.sort(key=lambda point: by_angle(point[1]))
    terms: list[Wave] = []
    for position, angle in candidates:
        if limit != sp.oo and on.sign(angle - limit) >= ties:
            break
        wave = Wave.of(sp.exp(c * (position + sp.I * angle)))
        wave *= Wave.of(sp.S.One, [(LINEAR, 2 * sp.pi * (sp.I * position - angle))])
        if found := _at_point(function, position, angle, on):
            terms, limit, ties = [*terms, *(wave * term for term in found)], angle, True
    return terms


def _in_logarithm(expr: sp.Expr) -> sp.Expr:
    """`expr` as a function of s = log x, in which powers and logarithms of x have no cut."""

    def rewritten(node: sp.Expr) -> sp.Expr:
        if not node.has(x):
            return node
        if power := monomial(node):
            return power[0] * sp.exp(power[1] * s)
        if isinstance(node, sp.log) and (power := monomial(node.args[0])):
            return sp.log(power[0]) + power[1] * s
        return _IN_LOGARITHMS.get(node.func, node.func)(*map(rewritten, node.args))

    return rewritten(in_exponentials(expr))


def _critical(function: sp.Expr) -> Iterator[sp.Expr]:
    """Functions whose zeros include every singularity."""
    for node in dict.fromkeys(sp.postorder_traversal(function)):
        if node.is_Atom or node.is_Add or node.is_Mul or not node.has(s):
            continue
        if node.is_Pow:
            yield from [] if node.exp.is_integer and node.exp.is_nonnegative else [node.base]
        elif isinstance(node, (sp.log, *_CUT_AT_ZERO)) and not sp.Tuple(*node.args[:-1]).has(s):
            yield node.args[-1]
        elif not isinstance(node, _ENTIRE):
            raise AssumptionError(f"The complex singularities of {node.func} are not known.")


def _at_point(function: sp.Expr, position: sp.Expr, angle: sp.Expr, on: Branch) -> list[Wave]:
    """At a distance x below the point, x**p adds 2π·ω**(-p - 1)/Γ(-p); none if it is regular."""
    point, kinds = position + sp.I * angle, set[str]()
    if function.free_symbols == {s}:
        path = complex(point) - 1j * float(angle) * _PATH
        with np.errstate(all="ignore"):
            function = _continued(function, path, kinds)[0]
    else:
        kinds = (
            {"branch", "sheet"} if any(map(_has_cut, sp.preorder_traversal(function))) else kinds
        )
    if kinds & {"essential", "spiral"}:
        return [Wave.blurred({}, BELOW_LINEAR)]
    near = function.xreplace({s: point - sp.I * x}).replace(sp.exp, _split_exponential)

    def singular_part(expand: Expander) -> Expansion:
        terms, rest, growth = expand(near)
        if growth != 0:
            raise AssumptionError("It has an essential singularity off the axis.")
        parts = {p + 1: _weighted(b, p) for p, b in terms.items()}
        regular = "branch" not in kinds and expand.region.is_nonnegative(rest)
        return Expansion(parts, sp.oo if regular else rest + 1)

    unknown = Unknown() if "sheet" in kinds else sp.S.One
    return [part.in_frequency() * unknown for part in local_terms(singular_part, on)]


def _split_exponential(argument: sp.Expr) -> sp.Expr:
    """So that SymPy writes out exp(iπ) and exp(log 2)."""
    fixed, varying = sp.expand_mul(argument).as_independent(x, as_Add=True)
    return sp.Mul(*map(sp.exp, sp.Add.make_args(fixed))) * sp.exp(varying)


def _weighted(coefficient: sp.Expr, power: sp.Expr) -> sp.Expr:
    if power.is_integer and power.is_nonnegative:
        return 2 * sp.pi * (-1) ** power * sp.factorial(power) * coefficient.diff(L)
    if power.free_symbols and not power.is_negative:
        raise AssumptionError(f"Whether it has a branch point depends on whether {power} is whole.")
    return 2 * sp.pi * coefficient / safely(sp.gamma, -power)


def _has_cut(node: sp.Basic) -> bool:
    root = node.is_Pow and not node.exp.is_integer
    return bool((root or isinstance(node, (sp.log, *_CUT_AT_ZERO))) and node.has(s))


def _continued(node: sp.Expr, path: Any, kinds: set[str]) -> tuple[sp.Expr, Any]:
    """The formula whose principal value continues `node` along `path`, and its logarithm there.

    `kinds` collects what happens at the end: a "branch" point, an "essential" singularity, the
    "spiral" of a complex power, or a function of which the "sheet" is not known.
    """
    if node == s or not node.has(s):
        return node, np.log(path) if node == s else compile_log(node, s)(path)
    parts, logs = zip(*(_continued(argument, path, kinds) for argument in node.args), strict=True)
    inner = logs[0 if node.is_Pow else -1]
    change = inner[-1].real - inner[-_LAST_DECADES].real
    if isinstance(node, _ENTIRE) and change > 1:
        kinds.add("essential")
    if _has_cut(node) and abs(change) > _STEADY:
        kinds.update({"branch", "spiral"} if node.is_Pow and node.exp.has(sp.I) else {"branch"})
    if node.is_Add:
        top = np.max(np.real(logs), axis=0)
        return sp.Add(*parts), top + np.log(np.exp(logs - top).sum(axis=0))
    if node.is_Mul:
        return sp.Mul(*parts), np.sum(logs, axis=0)
    if isinstance(node, sp.exp):
        turn = abs(np.exp(inner[-1]).imag - np.exp(inner[-_LAST_DECADES]).imag)
        if "branch" in kinds and node.has(sp.log) and turn > _STEADY:
            kinds.add("spiral")
        return sp.exp(*parts), np.exp(inner)
    angles = np.unwrap(np.angle(np.exp(1j * inner.imag)))
    turns = 2 * sp.pi * sp.I * int(np.ceil((angles[-1] - np.pi - _TILT) / (2 * np.pi)))
    unwound = inner.real + 1j * angles
    if node.is_Pow:
        sheet = sp.exp(turns * node.exp)
        return sheet * sp.Pow(*parts), complex(node.exp) * unwound
    if isinstance(node, sp.log):
        return sp.log(*parts) + turns, np.log(unwound)
    if _has_cut(node) and (abs(angles) > np.pi - _TILT).any():
        kinds.add("sheet")
    return node.func(*parts), compile_log(node.func(*node.args[:-1], s), s)(np.exp(inner))
