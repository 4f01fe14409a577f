"""An integrand in the few functions that the routes know: gammas, sines and exponentials."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr

from mellinsym.abc import z
from mellinsym.symbolic import EVERYWHERE, HYPERBOLIC, WAVES, by_identities
from mellinsym.transforms.summands import Summand, collected, summands, whole_steps

_MAX_PARTS = 12  # integrations by parts, each of which takes away one product of polygammas

_IDENTITIES: dict[type, Callable[..., Expr]] = {
    **{f: EVERYWHERE[f] for f in (*WAVES, *HYPERBOLIC, sp.factorial) if f in EVERYWHERE},
    sp.beta: lambda a, b: sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b),
    sp.binomial: lambda n, k: sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1)),
    sp.RisingFactorial: lambda a, k: sp.gamma(a + k) / sp.gamma(a),
    sp.FallingFactorial: lambda a, k: sp.gamma(a + 1) / sp.gamma(a - k + 1),
    sp.harmonic: lambda w, m=1: sp.harmonic(w, m).rewrite(sp.polygamma),
    sp.dirichlet_eta: lambda w: (1 - 2 ** (1 - w)) * sp.zeta(w),
    sp.lerchphi: lambda ratio, w, a: sp.zeta(w, a) if ratio == 1 else sp.lerchphi(ratio, w, a),
}


def standard_terms(expr: Expr) -> list[Summand]:
    """The summands of `expr` in standard functions, with like ones added up."""
    return collected(summands(in_standard_functions(expr)))


def in_standard_functions(expr: Expr) -> Expr:
    """`expr` in gammas, sines, cosines and exponentials rather than their kin."""
    expr = by_identities(expr, _IDENTITIES, z)
    sums = (node.base for node in expr.atoms(sp.Pow) if node.exp.is_negative and node.base.is_Add)
    return expr.xreplace({node: _as_product(node) for node in sums if node.has(sp.sin, sp.cos)})


def _as_product(node: sp.Add) -> Expr:
    """cos θ + cos w as 2·cos((w + θ)/2)·cos((w - θ)/2), and any other sum as it is."""
    constant, varying = node.as_independent(z, as_Add=True)
    scale, wave = varying.as_independent(z, as_Add=False)
    level = constant / scale
    if not isinstance(wave, sp.sin | sp.cos):
        return node
    if isinstance(cosine := level.as_independent(sp.cos, as_Add=False)[1], sp.cos) and (
        abs(level / cosine) == 1
    ):
        angle = cosine.args[0] if level == cosine else sp.pi - cosine.args[0]
    elif level.is_number and abs(level) <= 1:
        angle = sp.acos(level)
    else:
        return node
    w = wave.args[0] - (sp.pi / 2 if isinstance(wave, sp.sin) else 0)
    return 2 * scale * sp.cos(sp.expand((w + angle) / 2)) * sp.cos(sp.expand((w - angle) / 2))


def others(term: Summand) -> tuple[Expr, ...]:
    """The factors of `term` that are not gammas, powers or rational."""
    return sp.Mul.make_args(term.other) if term.other != 1 else ()


def without_polygammas(terms: list[Summand]) -> list[Summand]:
    """Take away exact derivatives, whose integrals vanish, until no polygamma is left.

    This turns a derivative of the transform into a factor log x. If it fails, nothing changes.
    """
    if not any(term.gammas and term.other.has(sp.polygamma) for term in terms):
        return terms
    current, expr = terms, sp.Add(*(term.expr for term in terms))
    for _ in range(_MAX_PARTS):
        if not (current := collected(summands(_lowest_polygammas(expr)))):
            break
        options = [
            (sum(f.as_base_exp()[1] for f in others(term)), term, digamma, count * w.coeff(z))
            for term in current
            for digamma in (f.as_base_exp()[0] for f in others(term))
            for w, count in sorted(term.gammas.items(), key=sp.default_sort_key)[:1]
            if isinstance(digamma, sp.polygamma) and digamma.args[0] == 0
            if whole_steps(w, sp.expand_mul(digamma.args[1])) is not None
        ]
        if not options:
            break
        _, term, digamma, rate = max(options, key=lambda option: option[0])
        expr = sp.Add(*(term.expr for term in current)) - (term.expr / digamma / rate).diff(z)
    return terms if any(term.other.has(sp.polygamma) for term in current) else current


def _lowest_polygammas(expr: Expr) -> Expr:
    """Polygammas whose arguments differ by whole numbers, all at the lowest of them."""
    nodes = [node for node in expr.atoms(sp.polygamma) if node.has(z)]
    arguments, lowered = [sp.expand_mul(node.args[1]) for node in nodes], {}
    for node, w in zip(nodes, arguments, strict=True):
        n, steps = node.args[0], max(whole_steps(other, w) or 0 for other in arguments)
        poles = sp.Add(*((w - j) ** (-n - 1) for j in range(1, steps + 1)))
        lowered[node] = sp.polygamma(n, w - steps) + (-1) ** n * sp.factorial(n) * poles
    return expr.xreplace(lowered)
