"""The bounds of the four problems, as formulas in k and n for the engine."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import sympy as sp

from mellinsym.abc import k, n, t
from mellinsym.theory import formulas
from mellinsym.theory.rates.engine.formulas import flat, substituted

PROBLEMS = {
    "quadratic": "the mean squared error",
    "density": "the integrated squared error",
    "pointwise": "the squared error of a linear functional",
    "testing": "the squared separation radius",
}
"""What is bounded in each problem."""

_max = partial(flat, sp.Max)


class Ingredients(NamedTuple):
    """w², the weight s of a class of signals, and 1/|M φ|, as functions of t."""

    weight: sp.Expr
    smoothness: sp.Expr
    noise: sp.Expr
    of_one_signal: bool = False
    """Whether s is 1/|M f| itself. The worst case over a class then gives way to integrals."""


@cache
def variance_formula(adaptive: bool) -> sp.Expr:
    """The variance term of (3.13), or of (4.7) as printed.

    k_opt is sought in k ≥ 1, where Ω ≥ 2, so log Ω needs no floor here.
    """
    if not adaptive:
        return formulas.ORACLE_VARIANCE
    return formulas.penalty(sp.S.Zero, sp.log(formulas.OMEGA)) / formulas.kappa


def bounds(
    problem: str, adaptive: bool, parts: Ingredients, suprema: Sequence[sp.Expr] = ()
) -> dict[str, sp.Expr]:
    """The trade-off and, for the quadratic functional, the elbow.

    The bias over a class and Δ^∞ are written by their orders, unless `suprema` stand for them.
    """
    weight, smoothness, noise, own = parts
    ratio, kernel, beyond = weight / smoothness**2, weight * noise**2, (t, k, sp.oo)
    if problem == "pointwise":
        tail = sp.Integral(sp.sqrt(weight) / smoothness if own else ratio, beyond)
        return {"tradeoff": (tail**2 if own else tail) + sp.Integral(kernel, (t, 0, k)) / n}
    bias = sp.Integral(ratio, beyond) if own else ratio.xreplace({t: k})
    bias, peak = suprema or (bias, _max(1, kernel.xreplace({t: k}) ** 2))
    if problem == "density":
        return {"tradeoff": bias + sp.Integral(kernel, (t, 0, k)) / n}
    spread = {formulas.delta: sp.Integral(kernel**2, (t, -k, k)), formulas.delta_sup: peak}
    if problem == "testing":
        return {"tradeoff": bias + sp.sqrt(_max(*spread.values())) / n}
    gain = ratio * kernel
    lambda_ = sp.Integral(gain, (t, -k, k)) if own else _max(1, gain.xreplace({t: k}))
    return {
        "tradeoff": _max(bias**2, substituted(variance_formula(adaptive), spread)),
        # The elbow is a supremum of minima in (3.11), which is this infimum of maxima.
        "elbow": _max(bias**2, lambda_ / n),
    }
