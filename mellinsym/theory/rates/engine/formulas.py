"""What can be told from a bound as it is typed: its domain, its range and its integrands."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial

import sympy as sp

from mellinsym.abc import k, n
from mellinsym.symbolic import Case
from mellinsym.theory.rates.engine.orders import outside

_HYPERBOLIC = (sp.cosh, sp.sinh, sp.sech, sp.csch)


def substituted(node: sp.Basic, values: Mapping[sp.Basic, sp.Basic]) -> sp.Basic:
    """``xreplace``, without the slow search for the largest part of each ``Max``."""
    if node in values:
        return values[node]
    parts = tuple(substituted(part, values) for part in node.args)
    if parts == node.args:
        return node
    if isinstance(node, sp.Max | sp.Min) and sp.Tuple(*parts).free_symbols:
        return flat(node.func, *parts)
    return node.func(*parts)


def by_name(node: sp.Basic, symbols: Iterable[sp.Symbol]) -> sp.Basic:
    """`node` with each of `symbols` in the place of any other of its name."""
    known = {symbol.name: symbol for symbol in symbols}
    return substituted(node, {x: known.get(x.name, x) for x in node.free_symbols})


def flat(kind: type, *parts: sp.Basic | int) -> sp.Expr:
    """The unevaluated ``Max`` or ``Min`` of `parts`, with none of that `kind` directly inside."""
    inner = (x for part in map(sp.S, parts) for x in (part.args if part.func is kind else [part]))
    return kind(*inner, evaluate=False)


def normalised(risk: sp.Expr) -> sp.Expr:
    """cosh and sinh by exponentials, and Max(1, log x) as log(Max(e, x)), which is positive."""
    risk = substituted(risk, {x: x.rewrite(sp.exp) for x in risk.atoms(*_HYPERBOLIC)})

    def rewritten(*parts: sp.Expr) -> sp.Expr:
        if floors := [sp.exp(x) for x in parts if x.is_number and x.is_positive]:
            floored = partial(sp.Max, *floors, evaluate=False)
            parts = tuple(sp.log(floored(*x.args)) if x.func is sp.log else x for x in parts)
        return sp.Max(*parts, evaluate=False)

    return substituted(risk, {node: rewritten(*node.args) for node in risk.atoms(sp.Max)})


@lru_cache(maxsize=4096)
def varies(node: sp.Basic) -> bool:
    """Whether `node` is more than a constant factor. Any integral or sum is, as it may diverge."""
    return bool(node.has(k, n, sp.Integral, sp.Sum))


@lru_cache(maxsize=1024)
def operands(node: sp.Expr) -> list[sp.Expr]:
    """The arguments of a sum or a product, with the constant ones as one."""
    others, constants = sp.sift(node.args, varies, binary=True)
    return [node.func(*constants), *others] if constants else others


@lru_cache(maxsize=1024)
def difference(node: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """What a sum adds and what it subtracts. Its constants count as one term."""
    plus, minus = sp.S.Zero, sp.S.Zero
    for term in operands(node) if node.is_Add else [node]:
        factor = term.as_independent(k, n, sp.Integral, as_Add=False)[0]
        if factor.is_negative or (not factor.is_Add and factor.as_coeff_Mul()[0].is_negative):
            minus -= term
        else:
            plus += term
    return plus, minus


def is_nonnegative(constant: sp.Expr) -> bool:
    """Whether `constant` is surely at least 0. SymPy sees that of exp(p) - 1 only in logarithms."""
    minus, plus = sp.sift(sp.Add.make_args(constant), lambda x: bool(x.is_negative), binary=True)
    if constant.is_extended_nonnegative is not None or not minus or not sp.Add(*plus).is_positive:
        return bool(constant.is_extended_nonnegative)
    return bool(sp.expand_log(sp.log(-sp.Add(*plus) / sp.Add(*minus))).is_nonnegative)


def is_monomial(term: sp.Expr) -> bool:
    """Whether `term` is a product of powers of iterated logarithms and of exponentials of such."""
    if term.is_Mul:
        return all(factor.has(k, n) and is_monomial(factor) for factor in term.args)
    if term.is_Pow:
        return not term.exp.has(k, n) and is_monomial(term.base)
    if isinstance(term, sp.exp):
        return is_monomial(term.exp.as_independent(k, n, as_Add=False)[1])
    while isinstance(term, sp.log):
        term = term.args[0]
    return term in (k, n)


@lru_cache(maxsize=256)
def integrand(node: sp.Integral) -> list[tuple[sp.Expr, sp.Expr, sp.Expr, sp.Expr]]:
    """`node` as a sum of factor·∫ function(k) dk from lower to upper, in that order."""
    if len(node.limits) > 1 or len(node.limits[0]) < 3:
        raise outside(node, "an integral needs one variable and both its limits")
    variable, lower, upper = node.limits[0]
    point = sp.Dummy(positive=True)
    function = node.function.xreplace({variable: point})
    if lower == -upper:
        function, lower = function + node.function.xreplace({variable: -point}), sp.S.Zero
    elif upper.could_extract_minus_sign() and lower == -sp.oo:
        function, lower, upper = node.function.xreplace({variable: -point}), -upper, sp.oo
    moving = [limit for limit in (lower, upper) if limit.has(k, n)]
    if len(moving) > 1 or (lower in moving and upper != sp.oo) or any(map(_is_no_limit, moving)):
        raise outside(node, "it must run from a constant up to k or n, or from there to infinity")
    if lower.is_extended_negative or (upper - lower).is_extended_nonpositive:
        raise outside(node, "it must run upwards over positive numbers, or from -k to k")
    parts = [function.as_independent(point, as_Add=False)]
    if parts[0][1].has(k, n):
        terms = sp.Add.make_args(sp.expand(function, power_exp=False, log=False))
        parts = [term.as_independent(point, as_Add=False) for term in terms]
    if any(rest.has(k, n, sp.Integral) for _, rest in parts):
        raise outside(
            node, f"k and n may enter its integrand only as factors of functions of {variable}"
        )
    return [(factor, rest.xreplace({point: k}), lower, upper) for factor, rest in parts]


@lru_cache(maxsize=256)
def as_integral(node: sp.Sum) -> sp.Expr:
    """What has the order of a sum: its integral, and the term at its moving or its first end."""
    area = sp.Integral(node.function, *node.limits)
    integrand(area)  # refuses other limits
    index, lower, upper = node.limits[0]
    if node.function.xreplace({index: lower}).is_infinite:
        raise outside(node, "its first term is infinite")
    ends = [end for end in (lower, upper) if end.has(k, n)] or [lower]
    return sp.Add(area, *(node.function.xreplace({index: end}) for end in ends))


def _is_no_limit(limit: sp.Expr) -> bool:
    """Anything but a rising power of k or of n, give or take a constant."""
    variable = k if limit.has(k) else n
    factor, power = limit.as_independent(variable, as_Add=True)[1].as_coeff_exponent(variable)
    mixed = limit.has(k) and limit.has(n)
    return bool(mixed or factor.has(variable) or factor.is_negative or power.is_nonpositive)


@lru_cache(maxsize=1024)
def summands(exponent: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
    """The terms that vary once `exponent` is multiplied out, as constant factors and the rest."""
    nodes = (x for x in sp.preorder_traversal(exponent) if x.args and not varies(x))
    hidden = {x: sp.Dummy(positive=x.is_positive) for x in nodes}
    back = {dummy: constant for constant, dummy in hidden.items()}
    terms = sp.Add.make_args(sp.expand(exponent.xreplace(hidden), force=True))
    pairs = (term.as_independent(k, n, as_Add=False) for term in terms)
    return [(factor.xreplace(back), rest.xreplace(back)) for factor, rest in pairs if rest != 1]


@lru_cache(maxsize=1024)
def value_at(node: sp.Expr, point: sp.Expr) -> sp.Expr:
    """`node` at k = `point`. An integral counts as 1 unless it is empty."""
    if not isinstance(node, sp.Integral):
        return node.subs(k, point)
    *_, lower, upper = integrand(node)[0]
    return sp.S.Zero if (upper - lower).subs(k, point) == 0 else sp.S.One


def _fading(node: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Factors that may be zero or negative, inner ones first, each with a function of its sign."""
    if isinstance(node, sp.Sum):
        node = as_integral(node)
    if isinstance(node, sp.Integral):
        for _, function, lower, upper in integrand(node):
            if lower.has(k):
                yield from _fading(function.xreplace({k: lower}))
            elif upper.has(k):
                yield node, upper - lower
        return
    if not node.has(k):
        return
    for part in node.args:
        yield from _fading(part)
    if not node.has(n):
        if isinstance(node, sp.log):
            yield node, node.args[0] - 1
        elif node.is_Add and difference(node)[1]:
            yield node, node


@lru_cache(maxsize=256)
def domain(risk: sp.Expr) -> tuple[sp.Expr, tuple[sp.Expr, ...]]:
    """The k ≥ 1 from which no logarithm or integral is negative, and those that are 0 there."""
    start, fading = sp.S.One, list(_fading(risk))
    for gap in (gap for node, gap in fading if not node.is_Add):
        if gap.subs(k, start).is_negative and gap.free_symbols == {k} and gap.count(k) == 1:
            start = max([start, *sp.solve(gap, k)])
    return start, tuple(node for node, gap in fading if gap.subs(k, start) == 0)


def span(
    node: sp.Expr, start: sp.Expr, case: Case, trend: Callable[[sp.Expr], int]
) -> tuple[sp.Expr, sp.Expr]:
    """Bounds on `node` over k ≥ `start` as n → ∞, given the `trend` of a function of n."""

    def ends(*parts: sp.Expr) -> list[tuple[sp.Expr, ...]]:
        return list(zip(*(span(part, start, case, trend) for part in parts), strict=True))

    if not node.has(k, n):
        return node, node
    if node == k:
        return start, sp.oo
    if not node.is_Add and difference(node)[1]:
        low, high = span(-node, start, case, trend)
        return -high, -low
    if not node.has(k) and not node.is_Add and (way := trend(node)):
        return (sp.oo, sp.oo) if way > 0 else (sp.S.Zero, sp.S.Zero)
    if node.is_Mul:
        groups = node.as_independent(k, as_Add=False)
        lows, highs = ends(*(node.args if 1 in groups else groups))
        low, high = sp.Mul(*lows), sp.Mul(*highs)
    elif node.is_Pow and not node.exp.has(k, n):
        if not (side := case.settled_sign(case.value(node.exp))):
            return sp.S.Zero, sp.oo
        limits = {sp.S.Zero: sp.oo**-side, sp.oo: sp.oo**side}
        low, high = (limits.get(end, end**node.exp) for (end,) in ends(node.base)[::side])
    elif node.is_Pow and not node.base.has(k, n) and (node.base - 1).is_positive:
        low, high = (node.base**end for (end,) in ends(node.exp))
    elif node.is_Add or isinstance(node, sp.Max | sp.Min | sp.exp | sp.log):
        low, high = (node.func(*values) for values in ends(*node.args))
    else:
        return sp.S.Zero, sp.oo
    least = sp.S.Zero if node.is_Mul else -sp.oo
    return least if low in (sp.nan, sp.zoo) else low, sp.oo if high in (sp.nan, sp.zoo) else high
