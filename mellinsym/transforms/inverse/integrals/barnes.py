"""Mellin–Barnes integrals: a ratio of gammas along a line, by the table or as Meijer's G."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import gcd

import sympy as sp
from sympy import Expr, S

from mellinsym.abc import x, z
from mellinsym.symbolic import Unsolved, elementary, opened, raised, safely
from mellinsym.transforms.inverse.integrals.contour import Line, Solved, added, floor, root
from mellinsym.transforms.inverse.integrals.matching import Match, matches
from mellinsym.transforms.inverse.integrals.ratio import (
    Gamma,
    Ratio,
    joined_gammas,
    lattice,
    normal_form,
    reflected,
)
from mellinsym.transforms.inverse.integrals.residues import (
    partial_fractions,
    passed,
    rational_integral,
    residue,
)
from mellinsym.transforms.inverse.integrals.table import AT_ONE, HYPERGEOMETRIC, NAMED, Entry, Sides
from mellinsym.transforms.summands import Summand

_EXTRA_DEGREE = 2  # more derivatives of a named function are harder to read than a 2F1 or a G
_MAX_POLES = 48  # to split into partial fractions, or to pass with the contour
_MAX_SPLITS = 2  # one for the ratio's own poles, and one for those that an entry's gammas bring
_COMMON_SIZE = 4  # gammas in an entry

V = sp.Dummy("v", positive=True)
"""The argument of a function that is still to be differentiated or rotated."""

DIFFERENTIATED = "differentiation under the integral for the polynomial factor"

Route = Callable[[Ratio, Expr, Line], Solved]


def barnes_integral(term: Summand, u: Expr, line: Line, *routes: Route) -> Solved:
    """(1/2πi) ∫ u^-z · `term` dz, by the first of `routes` that takes its normal form."""
    ratio, slope, growth = normal_form(gammas := reflected(term), line.region)
    v = root(u, slope) / growth
    inner = replace(line, c=line.c * slope, unit=line.unit / slope)
    if ratio.gammas and any(e.has(sp.I) for e in ratio.factors):
        raise Unsolved  # no real formula names this
    if ratio.gammas or line.merging:
        solved = inner.first(*(partial(route, ratio, v) for route in routes))
    else:
        solved = rational_integral(ratio.summand, v, inner)
    rewritings = {
        "the reflection formula": term.other != 1,
        "Gauss's multiplication formula": any(abs(a.coeff(z)) != slope for a in gammas.gammas),
    }
    return Solved(
        elementary(solved.value) / slope,
        solved.reasons,
        tuple(name for name, used in rewritings.items() if used),
        lambda: (growth**z * ratio.summand.expr).xreplace({z: slope * z}) * u**-z,
    )


def named(ratio: Ratio, u: Expr, line: Line) -> Solved:
    """In elementary and named functions."""
    return _by_table(_entries(NAMED, u), _MAX_SPLITS, ratio, u, line)


def coarser(ratio: Ratio, u: Expr, line: Line) -> Solved:
    """In those, once Gauss's formula has put gammas together."""
    common = gcd(ratio.count(1), ratio.count(-1), (-ratio.gammas).total())
    for n in sp.divisors(common)[:0:-1]:
        if (term := joined_gammas(ratio, n)) is not None:
            solved = barnes_integral(term, u / term.base, line, named)
            return Solved(solved.value, ("Gauss's multiplication formula", *solved.reasons))
    raise Unsolved


def hypergeometric(ratio: Ratio, u: Expr, line: Line) -> Solved:
    """In those and 1F1 and 2F1."""
    splits = 0 if u.has(x) else _MAX_SPLITS  # one G reads better than a sum of 2F1
    return _by_table(_entries(NAMED + HYPERGEOMETRIC, u), splits, ratio, u, line)


def _entries(table: Sequence[Entry], u: Expr) -> Sequence[Entry]:
    if u.has(x, V):
        return table
    # A constant is a norm, whose other side comes in the commoner functions.
    return [*(AT_ONE if u == 1 else ()), *(e for e in table if len(e.gammas) <= _COMMON_SIZE)]


def _by_table(entries: Sequence[Entry], splits: int, ratio: Ratio, u: Expr, line: Line) -> Solved:
    routes: list[Callable[[Line], Solved]] = []
    seen: set[frozenset[tuple[Gamma, int]]] = set()
    for match in matches(ratio, entries, line):
        if match.cost.degree > ratio.degree + _EXTRA_DEGREE or match.cost.poles > _MAX_POLES:
            continue
        there = ratio.mirrored if match.mirrored else ratio
        if not match.cost.poles:
            routes.append(partial(_by_entry, match, there.over(match.gammas), u))
        elif len(seen) < splits and not line.merging:
            # With the entry's gammas, so that the part at its own pole is that entry.
            there = there.over(match.gammas).cancelled
            whole = there.mirrored if match.mirrored else there
            if (key := frozenset(whole.gammas.items())) not in seen:
                seen.add(key)
                routes.append(partial(_by_parts, entries, splits, whole, u))
    return line.first(*routes)


def _by_parts(entries: Sequence[Entry], splits: int, ratio: Ratio, u: Expr, line: Line) -> Solved:
    polynomial, fractions = partial_fractions(ratio.rational)
    parts = [Ratio(w, Counter({-pole: -n}), ratio.gammas) for (pole, n), w in fractions.items()]
    if not polynomial.is_zero:
        parts.append(Ratio.of(polynomial.as_expr(), ratio.gammas))
    if len(parts) < 2:
        raise Unsolved
    # The highest poles come first, since they are the likeliest to fail.
    parts.sort(key=lambda part: part.factors.total())
    solved = (_by_table(entries, splits - 1, part, u, line) for part in parts)
    return Solved(S.Zero, ("partial fractions",)) + added(solved)


def _by_entry(match: Match, ratio: Ratio, u: Expr, line: Line) -> Solved:
    """`ratio` is the entry's kernel times a polynomial, at -z if the match is mirrored."""
    whole = ratio.mirrored if match.mirrored else ratio
    shift, *parameters = match.values
    if match.entry in AT_ONE:
        if ratio.degree:
            return added(_by_table(AT_ONE, 0, part, u, line) for part in whole.rising())
        if ratio.count(1) + ratio.count(-1) == 0 and not line.region.assume(
            -1 - sp.Add(*(gamma.offset * count for gamma, count in ratio.gammas.items()))
        ):
            raise Unsolved  # the integrand decays no faster than 1/t
    astray = _astray(whole, line)
    v = 1 / u if match.mirrored else u
    formula = safely(partial(match.entry.formula, V if ratio.degree else v), *parameters)
    sides = formula if isinstance(formula, Sides) else (formula,)
    if (len(sides) > 1 and u == 1) or not all(_is_regular(side, line) for side in sides):
        raise Unsolved
    if ratio.degree:
        values = [multiplied(raised(V, shift) * side, ratio.rational, v) for side in sides]
    else:
        values = [ratio.polynomial * raised(v, shift) * side for side in sides]
    value = line.by_size(v, *values) if len(sides) > 1 else values[0]
    reasons = (match.entry.source, *((DIFFERENTIATED,) if ratio.degree else ()))
    solved = Solved(value, reasons)
    return solved + passed(whole.cancelled.summand, u, astray, line) if astray else solved


def multiplied(function: Expr, polynomial: Expr, v: Expr) -> Expr:
    """At V = `v`, the function whose transform is `polynomial` times that of `function`."""
    total = S.Zero
    for coefficient in sp.Poly(polynomial, z).all_coeffs():  # Horner's scheme in -V d/dV
        total = coefficient * function - sp.expand_mul(V * total.diff(V), deep=False)
    return total.xreplace({sp.log(V): sp.expand_log(sp.log(v), force=True), V: v})


def _is_regular(formula: Expr, line: Line) -> bool:
    """Whether an entry's formula holds at its parameters, rather than only as a limit."""
    lower = [opened(b) for node in formula.atoms(sp.hyper) for b in node.bq]
    above = (factor.as_base_exp() for factor in sp.Mul.make_args(formula))
    lower += [
        opened(f.args[0]) for f, n in above if isinstance(f, sp.gamma | sp.lowergamma) and n > 0
    ]
    return not formula.has(sp.zoo, sp.nan) and all(
        line.region.is_positive(b) or b.is_integer is False or _is_between(b, line) for b in lower
    )


def _is_between(value: Expr, line: Line) -> bool:
    """Whether `value` provably lies between two neighbouring integers."""
    whole = int(line.region.size(value) // 1)
    return line.region.is_positive(value - whole) and line.region.is_positive(whole + 1 - value)


def _steps_to_side(gamma: Gamma, line: Line) -> int:
    """How many of a gamma's poles lie on the wrong side of the line."""
    on_line = sp.expand(gamma.offset + gamma.side * line.c)
    if line.region.is_positive(on_line) or (on_line.free_symbols and line.region.assume(on_line)):
        return 0
    # A pole on the line counts as lying to its left.
    steps = -floor(on_line, line.region) if gamma.side > 0 else floor(-on_line, line.region) + 1
    if steps > _MAX_POLES:
        raise Unsolved
    return steps


def _astray(ratio: Ratio, line: Line) -> dict[Expr, int]:
    """The poles between the line and a contour that separates them, with their residues' signs."""
    poles: dict[Expr, int] = {}
    for gamma in +ratio.gammas:
        if ratio.gammas[Gamma(gamma.side, gamma.offset + 1)] < 0 and ratio.gammas[gamma] == 1:
            steps = int(line.is_right_of(-gamma.side * gamma.offset) != (gamma.side > 0))
        else:
            steps = _steps_to_side(gamma, line)
        poles |= {-gamma.side * (gamma.offset + n): gamma.side for n in range(steps)}
    distinct = {opened(pole): pole for pole in poles}
    return {pole: -poles[pole] for pole in distinct.values()}


def periodic(ratio: Ratio, u: Expr, line: Line) -> Solved:
    """A polynomial times sines: the residues in one period, summed as a geometric series."""
    # Each sine vanishes once in the period that ends at the line.
    sines = {
        start - floor(start + line.c, line.region) * (count > 0): count
        for start, count in _paired(ratio).items()
    }
    gammas = Counter({g: n for a, n in sines.items() for g in (Gamma(1, a), Gamma(-1, 1 - a))})
    most = ratio.degree + _EXTRA_DEGREE
    ratio, order = ratio.over(gammas), sum(sines.values())
    if u == 1 or line.merging or order < 0 or -ratio.factors or ratio.degree > most:
        raise Unsolved
    if order == 2 and ratio.degree > 1 and not -ratio.gammas:
        raise Unsolved  # a 2F1 is shorter, and has no removable singularity at u = 1
    waves = sp.Mul(*(sp.sin(sp.pi * (z + a), evaluate=False) ** -n for a, n in sines.items()))
    poles = [-a for a, count in sines.items() if count > 0]
    one = sp.Add(*(residue(Summand(sp.pi**order, other=waves), V, pole) for pole in poles))
    value = multiplied(one / (1 - (-1) ** order * V), ratio.rational, u)
    return Solved(value, (line.naming("the residues at ", poles, " and in each further period"),))


def _paired(ratio: Ratio) -> Counter[Expr]:
    """The powers n of Γ(a + z) Γ(1 - a - z), for a modulo 1, if the gammas pair up so."""
    left: Counter[Expr] = Counter()
    right: Counter[Expr] = Counter()
    for (side, offset), count in ratio.gammas.items():
        (left if side > 0 else right)[lattice(side * offset)[0]] += count
    if left != right:
        raise Unsolved
    return left


def meijer(ratio: Ratio, u: Expr, line: Line) -> Solved:
    """Meijer's G names the integral, once each gamma's poles lie on one side of the line."""
    if not u.has(x) or ratio.count(1) + ratio.count(-1) < 0:
        raise Unsolved  # a constant gains nothing by the name, and a growing term has none
    for gamma, count in (+ratio.gammas).items():
        steps = _steps_to_side(gamma, line)
        for _ in range(count if steps else 0):
            ratio = ratio.stepped(gamma, steps)
    ratio = _absorbed(ratio, line)
    gammas = ratio.gammas.copy()
    for e, order in (-ratio.factors).items():
        side = 1 if line.is_right_of(-e) else -1
        gammas.update({Gamma(side, side * e): order, Gamma(side, side * e + 1): -order})
    if not +gammas:
        raise Unsolved
    parts = ratio.over(gammas).rising()
    value = sp.Add(*(part.polynomial * _meijer(part, u, line) for part in parts))
    return Solved(value, ("the definition of Meijer's G-function",))


def _absorbed(ratio: Ratio, line: Line) -> Ratio:
    """Take linear factors into the gammas, as in Γ(s + 1)/s = Γ(s), keeping poles on their side."""
    for gamma, count in ratio.gammas.items():
        for steps in (1, -1):
            factor = gamma.offset + min(steps, 0)
            power = sum(n for e, n in ratio.factors.items() if opened(gamma.side * e - factor) == 0)
            kept = count < 0 or steps > 0 or line.region.is_positive(factor + gamma.side * line.c)
            if power * count * steps > 0 and kept:
                return _absorbed(ratio.stepped(gamma, steps), line)
    return ratio


def _meijer(ratio: Ratio, u: Expr, line: Line) -> Expr:
    """With p ≤ q, and for |u| < 1 if the two sides of 1 are different analytic functions."""

    def function(ratio: Ratio, u: Expr) -> Expr:
        def offsets(side: int, gammas: Counter[Gamma]) -> list[Expr]:
            found = (g.offset if side > 0 else 1 - g.offset for g in gammas.elements()
                     if g.side == side)  # fmt: skip
            return sorted(safely(sp.Tuple, *found), key=sp.default_sort_key)

        above, below = +ratio.gammas, -ratio.gammas
        rows = (offsets(-1, above), offsets(1, below), offsets(1, above), offsets(-1, below))
        return sp.meijerg(*rows, u) if rows[2] else S.Zero

    left, right = ratio.count(1), ratio.count(-1)
    if left == right == 0:
        return line.by_size(u, function(ratio, u), function(ratio.mirrored, 1 / u))
    return function(ratio, u) if left >= right else function(ratio.mirrored, 1 / u)
