"""Other ways to write a function, in which the rules may recognise it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp
from sympy.simplify.fu import TR8, TR10

from mellinsym.abc import x
from mellinsym.symbolic import (
    EVERYWHERE,
    Piece,
    Region,
    as_polynomial,
    bessel_y,
    by_identities,
    cached,
    factored,
    monomial,
    multiplied_out,
)
from mellinsym.transforms.forward.reading import read_term, without_moduli
from mellinsym.transforms.forward.terms import Factor

_MAX_DENOMINATOR = 12  # the degree up to which partial fractions are quick
_MAX_DEGREE = 40  # and that of any one power in them
_SYMMETRIC = (sp.sin, sp.cos, sp.atan, sp.Si, sp.fresnels, sp.fresnelc, sp.asinh)


def in_standard_functions(expr: sp.Expr) -> sp.Expr:
    """Rewrite functions in terms of those that the rules know."""
    return by_identities(expr, _STANDARD, x)


def _erfc(u: sp.Expr) -> sp.Expr:
    return sp.erfc(u) if not monomial(u) or not u.is_negative else 2 - sp.erfc(-u)


def _unsigned(function: Callable[[sp.Expr], sp.Expr], u: sp.Expr, even: bool = False) -> sp.Expr:
    """An odd or `even` function of u, with the sign of a real parameter taken out."""
    scale, rest = u.as_independent(x, as_Add=False)
    return (1 if even else sp.sign(scale)) * function(abs(scale) * rest)


_STANDARD: dict[Any, Callable[..., sp.Expr]] = {
    sp.erf: partial(_unsigned, lambda u: 1 - _erfc(u)),
    sp.erfc: _erfc,
    sp.lowergamma: lambda a, u: sp.gamma(a) - sp.uppergamma(a, u),
    sp.asin: lambda u: sp.pi / 2 - sp.acos(u),
    **{f: EVERYWHERE[f] for f in (sp.acot, sp.asec, sp.sinc, sp.atanh, sp.asech, sp.acsch)},
    sp.acoth: lambda u: (sp.log(1 + 1 / u) - sp.log(1 - 1 / u)) / 2,
    sp.jn: lambda n, u: sp.sqrt(sp.pi / (2 * u)) * sp.besselj(n + sp.S.Half, u),
    sp.yn: lambda n, u: sp.sqrt(sp.pi / (2 * u)) * bessel_y(n + sp.S.Half, u),
    sp.bessely: bessel_y,
    sp.elliptic_k: lambda u: sp.pi / 2 * sp.hyper([sp.S.Half, sp.S.Half], [1], u),
    sp.elliptic_e: lambda *u: (
        sp.elliptic_e(*u) if u[1:] else sp.pi / 2 * sp.hyper([-sp.S.Half, sp.S.Half], [1], *u)
    ),
    sp.zeta: lambda n, *a: (
        (-1) ** n * sp.polygamma(n - 1, *a) / sp.gamma(n) if n.is_Integer else sp.zeta(n, *a)
    ),
    sp.Shi: lambda u: (sp.Ei(u) - sp.Ei(-u)) / 2,
    sp.Chi: lambda u: (sp.Ei(u) + sp.Ei(-u)) / 2,
    **{f: partial(_unsigned, EVERYWHERE[f]) for f in (sp.sinh, sp.tanh, sp.coth)},
    sp.cosh: partial(_unsigned, EVERYWHERE[sp.cosh], even=True),
    sp.sech: lambda u: 1 / _STANDARD[sp.cosh](u),
    sp.csch: lambda u: 1 / _STANDARD[sp.sinh](u),
}


def rewritings(piece: Piece, region: Region) -> Iterator[sp.Expr]:
    """Other ways to write the piece's function, as sums to be tried term by term."""
    expr = piece.expr
    rewrites: tuple[Callable[[sp.Expr], sp.Expr], ...] = (factored,)
    if expr.is_Add:
        yield expr  # and then factored, as its terms may have a transform only together
    else:
        logarithms = partial(_split_logarithms, piece, region)
        rewrites = (
            _multiplied_out,
            _partial_fractions,
            _single_waves,
            logarithms,
            _by_symmetry,
            _as_bessel,
            _exponentials_of_roots,
        )
    for rewrite in rewrites:
        if (rewritten := rewrite(expr)) != expr:
            yield rewritten


def _multiplied_out(expr: sp.Expr) -> sp.Expr:
    return sp.Add(*multiplied_out(expr))


def _partial_fractions(expr: sp.Expr) -> sp.Expr:
    """In x, or else in the exponential of which the others in a denominator are powers."""
    below = [node.base for node in sp.Mul.make_args(expr) if node.is_Pow and node.exp.is_negative]
    rates = sorted((e.exp for e in sp.Tuple(*below).atoms(sp.exp) if e.has(x)), key=str)
    if not rates or len(below) < 2:
        return _apart(expr, x)
    if not all((rate / rates[0]).is_Rational for rate in rates):
        return expr
    unit = rates[0] / sp.ilcm(1, *((rate / rates[0]).q for rate in rates))
    y = sp.Dummy("y", positive=True)
    powers = {e: y**power for e in expr.atoms(sp.exp) if (power := e.exp / unit).is_Integer}
    in_y = expr.xreplace(powers)
    return expr if (split := _apart(in_y, y)) == in_y else split.xreplace({y: sp.exp(unit)})


def _apart(expr: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    factors = sp.Mul.make_args(expr)
    chosen = [
        f for f in factors if f.free_symbols == {variable} and f.is_rational_function(variable)
    ]
    numerator, denominator = sp.Mul(*chosen).as_numer_denom()
    degrees = [abs(node.exp) for node in sp.Mul(*chosen).atoms(sp.Pow) if node.has(variable)]
    if max(degrees, default=0) > _MAX_DEGREE or not denominator.has(sp.Add):
        return expr
    if not 0 < sp.degree(denominator, variable) <= _MAX_DENOMINATOR:
        return expr
    rest = sp.Mul(*(factor for factor in factors if factor not in chosen))
    fractions = _fractions(numerator / denominator, variable)
    return sp.Add(*(rest * fraction for fraction in fractions)) if fractions else expr


@cached
def _fractions(rational: sp.Expr, variable: sp.Symbol) -> tuple[sp.Expr, ...]:
    try:
        return sp.Add.make_args(as_polynomial(lambda safe: sp.apart(safe, variable), rational))
    except (sp.PolynomialError, NotImplementedError):
        return ()


def _single_waves(expr: sp.Expr) -> sp.Expr:
    """Products and shifts of sines and cosines as sums of plain ones."""
    return _multiplied_out(TR10(TR8(expr))) if expr.has(sp.sin, sp.cos) else expr


def _split_logarithms(piece: Piece, region: Region, expr: sp.Expr) -> sp.Expr:
    """The logarithm of a product of standard factors as the sum of theirs."""

    def split(node: sp.log) -> sp.Expr:
        trial = region.copy()
        term = read_term(piece._replace(expr=without_moduli(node.args[0])), trial)
        parts = [_logarithm(factor) for factor in term.factors] if term else []
        if term is None or None in parts or not region.implies(trial):
            return node
        return sp.Add(sp.expand_log(sp.log(abs(term.coefficient))), term.power * sp.log(x), *parts)

    logs = (node for node in expr.atoms(sp.log) if not monomial(node.args[0]))
    return _multiplied_out(expr.xreplace({node: split(node) for node in logs}))


def _logarithm(factor: Factor) -> sp.Expr | None:
    u, base = factor.scale * x**factor.power, replace(factor, exponent=sp.S.One).expr(x)
    if factor.kind == "surd":
        return factor.exponent * (sp.asinh(1 / sp.sqrt(u)) + sp.expand_log(sp.log(u)) / 2)
    if factor.kind == "binomial":
        return factor.exponent * sp.log(abs(base))
    if factor.kind in ("quadratic", "exp_binomial"):
        return factor.exponent * sp.log(base)
    return u if factor.kind == "exp" else None


def _exponentials_of_roots(expr: sp.Expr) -> sp.Expr:
    """exp(-√w) as a Bessel K of order 1/2, and exp(asinh u) as a surd."""

    def rewritten(node: sp.exp) -> sp.Expr:
        size, inner = node.exp.as_independent(x, as_Add=False)
        if isinstance(inner, sp.asinh):
            return (inner.args[0] + sp.sqrt(inner.args[0] ** 2 + 1)) ** size
        if inner.is_Pow and inner.exp == sp.S.Half and inner.base.is_Add and size.is_negative:
            return sp.sqrt(-2 * node.exp / sp.pi) * sp.besselk(sp.S.Half, -node.exp)
        return node

    return expr.xreplace({node: rewritten(node) for node in expr.atoms(sp.exp)})


def _as_bessel(expr: sp.Expr) -> sp.Expr:
    """Airy's functions, Y and 0F1, so that they have all the rules of Bessel's J and K."""

    def rewritten(node: sp.Expr) -> sp.Expr:
        u, third = node.args[-1], sp.Rational(1, 3)
        phase = 2 * abs(u) ** sp.Rational(3, 2) / 3
        if isinstance(node, sp.hyper):
            if node.ap or len(node.bq) != 1 or not u.is_negative:
                return node
            order = node.bq[0] - 1
            return sp.gamma(order + 1) * (-u) ** (-order / 2) * sp.besselj(order, 2 * sp.sqrt(-u))
        if isinstance(node, sp.bessely):
            order, angle = node.order, sp.pi * node.order
            regular = sp.besselj(order, u) * sp.cos(angle) - sp.besselj(-order, u)
            return regular / sp.sin(angle) if order.is_integer is False else node
        if isinstance(node, sp.airybi):
            waves = sp.besselj(-third, phase) - sp.besselj(third, phase)
            return sp.sqrt(-u / 3) * waves if u.is_negative else node
        if isinstance(node, sp.airyaiprime):
            return (
                -u * sp.besselk(2 * third, phase) / (sp.pi * sp.sqrt(3)) if u.is_positive else node
            )
        if u.is_negative:
            return sp.sqrt(-u) * (sp.besselj(third, phase) + sp.besselj(-third, phase)) / 3
        return sp.sqrt(u / 3) * sp.besselk(third, phase) / sp.pi if u.is_positive else node

    nodes = expr.atoms(sp.airyai, sp.airyaiprime, sp.airybi, sp.bessely, sp.hyper)
    return _multiplied_out(expr.xreplace({n: rewritten(n) for n in nodes})) if nodes else expr


def _by_symmetry(expr: sp.Expr) -> sp.Expr:
    """Even and odd functions with the sign of a real parameter taken out."""
    nodes = (node for node in expr.atoms(*_SYMMETRIC) if node.has(x))
    return expr.xreplace({n: _unsigned(n.func, n.args[0], n.func is sp.cos) for n in nodes})
