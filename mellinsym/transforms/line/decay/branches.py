"""A derivation run once for each way in which its comparisons can turn out, as one formula."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from operator import methodcaller
from typing import Any, TypeVar

import sympy as sp

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.symbolic import Region, UndecidedError, mapped, opened

_MAX_RUNS = 150  # a formula with more branches would take seconds, and nobody would read it

ONLY_THE_ORDER = "A transform has no leading term here, or only its order is known."

Result = TypeVar("Result")
Values = tuple[sp.Expr, ...]


class Unknown(sp.Dummy):
    """A real quantity that was not derived. No result may depend on one."""

    def __new__(cls, name: str = "unknown", dummy_index: int | None = None, **_: Any) -> "Unknown":
        return super().__new__(cls, name, dummy_index, real=True)


class _Fork(Exception):
    """The sign of `expr` is open."""

    def __init__(self, expr: sp.Expr) -> None:
        factors = sp.Mul.make_args(sp.factor(expr) if expr.is_polynomial() else expr)
        self.expr = sp.Mul(*(factor for factor in factors if not factor.is_positive))


@dataclass(frozen=True, eq=False)
class Branch:
    """A region of the parameters, some of which may be tied to the others by `values`."""

    region: Region = field(default_factory=Region)
    values: tuple[tuple[sp.Symbol, sp.Expr], ...] = ()

    def put(self, thing: Any) -> Any:
        """Any expressions as they are on this branch. Every input passes through here."""
        for tie in self.values:
            thing = mapped(thing, methodcaller("xreplace", dict([tie])))
        return thing

    def sign(self, expr: sp.Expr | int) -> int:
        """The sign of a real `expr`. Where it is open, the derivation starts again for each."""
        expr = opened(self.put(sp.S(expr)))
        if expr.has(Unknown):
            raise AssumptionError(ONLY_THE_ORDER)
        if expr.free_symbols and (known := self._sign_from_ranges(expr)):
            return known
        if (known := self.region.known_sign(expr)) is not None:
            return known
        if not expr.free_symbols:
            raise UndecidedError(f"The sign of {expr} is undecided.")
        raise _Fork(expr)

    def is_zero(self, expr: sp.Expr) -> bool:
        """Whether a real or complex `expr` vanishes."""
        if expr.is_zero is not None or expr.has(Unknown):
            return bool(expr.is_zero)
        if expr.is_Mul:
            return any(map(self.is_zero, expr.args))
        if expr.is_Pow or isinstance(expr, sp.exp | sp.gamma):
            return expr.is_Pow and not expr.exp.is_negative and self.is_zero(expr.base)
        parts = expr.as_real_imag() if may_be_complex(expr) else (expr,)
        return not any(map(self.sign, parts))

    def follow(self, derive: Callable[[Region], Result]) -> Result:
        """Run a derivation that assumes what it needs, and branch on whatever it assumed."""
        trial = self.region.copy()
        result = derive(trial)
        for condition in trial.conditions[len(self.region.conditions) :]:
            raise _Fork(condition.lhs - condition.rhs)
        return result

    def _sign_from_ranges(self, expr: sp.Expr) -> int | None:
        """The sign, if the ranges of the angles and sines in `expr` settle it."""
        stand_ins = {}
        for node in expr.atoms(sp.atan, sp.acos, sp.sin, sp.cos):
            share, u = 1 / (1 + sp.Dummy(positive=True)), node.args[0]
            if isinstance(node, sp.acos):
                stand_ins[node] = sp.pi * share
            elif isinstance(node, sp.atan) and (side := self.region.known_sign(u)):
                stand_ins[node] = side * sp.pi * share / 2
            elif all(map(self.region.is_positive, (u / sp.pi, sp.S.Half - u / sp.pi))):
                stand_ins[node] = share
        return self.region.known_sign(sp.factor(expr.xreplace(stand_ins))) if stand_ins else None

    def _narrowed(self, expr: sp.Expr, sign: int) -> "Branch | None":
        region = self.region.copy()
        return Branch(region, self.values) if region.assume(sign * expr) else None

    def _level(self, expr: sp.Expr) -> "Branch | None":
        """The branch on which `expr` is zero, by solving for one parameter."""
        for symbol in sorted(expr.free_symbols, key=str):
            if len(roots := _roots(expr, symbol)) != 1:
                continue
            tie = {symbol: roots[0]}
            bounds = [roots[0] > 0] * bool(symbol.is_positive)
            bounds += [roots[0] >= 0] * bool(symbol.is_nonnegative)
            try:
                region = Region.of([*bounds, *(c.xreplace(tie) for c in self.region.conditions)])
            except UndecidedError:
                raise
            except (AssumptionError, TypeError):  # the other conditions exclude it
                return None
            return Branch(region, (*self.values, (symbol, roots[0])))
        raise UndecidedError(f"The parameters for which {expr} = 0 could not be solved for.")


def may_be_complex(value: sp.Expr) -> bool:
    """Whether a constant holds i, or a root of a negative number."""
    roots = (node.base for node in value.atoms(sp.Pow) if not node.exp.is_integer)
    return value.has(sp.I) or any(base.is_negative for base in roots)


def _roots(expr: sp.Expr, symbol: sp.Symbol) -> list[sp.Expr]:
    """All roots, where `expr` is a polynomial in the symbol or in its logarithm; else none."""
    numerator = sp.numer(sp.together(sp.expand_log(expr)))
    for kernel, back in ((symbol, sp.S), (sp.log(symbol), sp.exp)):
        hidden = numerator.xreplace({kernel: (stand_in := sp.Dummy())})
        polynomial = None if hidden.has(symbol) else hidden.as_poly(stand_in)
        if polynomial is None or not 0 < polynomial.degree() <= 2:
            continue
        if polynomial.LC().is_nonzero:
            roots = [back(root) for root in sp.roots(polynomial)]
            return [r for r in roots if not (symbol.is_positive and r.is_nonpositive)]
    return []


def over_branches(
    derive: Callable[[Branch], Values], region: Region, *, least: bool = False
) -> Values:
    """The values that `derive` gives, each as one formula for the whole region.

    Where they differ it is a ``Piecewise``, or with `least` a ``Min`` if that says the same. It
    has no branch for parameters that `derive` refuses, unless it refuses all, which is raised.

    >>> a = sp.Symbol("a", positive=True)
    >>> over_branches(lambda on: (on.put(a if on.sign(2 - a) > 0 else sp.S(2)),), Region())
    (Piecewise((2, a >= 2), (a, True)),)
    """
    runs = count()

    def explored(branch: Branch) -> Values:
        if next(runs) > _MAX_RUNS:
            raise AccuracyError("The answer has too many cases: give numbers for some parameters.")
        try:
            return derive(branch)
        except _Fork as fork:
            expr = fork.expr
        found, refusals = {}, []
        for sign in (1, -1, 0):
            try:
                if part := branch._level(expr) if sign == 0 else branch._narrowed(expr, sign):
                    found[sign] = part, explored(part)
            except AssumptionError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[0]
        columns = zip(*(values for _, values in found.values()), strict=True)
        parts = [part for part, _ in found.values()]
        return tuple(
            _joined(expr, dict(zip(found, zip(parts, column, strict=True), strict=True)))
            if not refusals
            else sp.Piecewise(*zip(column, _relations(expr, found), strict=True))
            for column in columns
        )

    def _joined(expr: sp.Expr, found: dict[Any, tuple[Branch, sp.Expr]]) -> sp.Expr:
        edge = found.pop(0, None)
        sides = dict(zip(_relations(expr, found), found.values(), strict=True))
        # The formula of a side often holds on the edge between the sides too.
        closed = [r for r, (_, v) in sides.items() if edge and _same(edge[0].put(v), edge[1])]
        rows = [(edge[1], *_relations(expr, [0]))] if edge and not closed else []
        values = list(dict.fromkeys(value for _, value in sides.values()))
        if len(values) == 1 or (least and _is_least(list(sides.values()))):
            return sp.Piecewise(*rows, (region.least(values) if values[1:] else values[0], True))
        rows += [(v, r.weak if [r] == closed[-1:] else r) for r, (_, v) in sides.items()]
        rows.sort(key=lambda row: isinstance(row[1], sp.StrictGreaterThan | sp.StrictLessThan))
        return sp.Piecewise(*rows[:-1], (rows[-1][0], True))

    return tuple(map(_flattened, explored(Branch(region))))


def _relations(expr: sp.Expr, signs: Any) -> Iterator[sp.Basic]:
    terms = sp.Add.make_args(expr := sp.expand_mul(expr))
    right = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
    kinds = {1: sp.StrictGreaterThan, -1: sp.StrictLessThan, 0: sp.Eq}
    return (kinds[sign](expr + right, right, evaluate=False).canonical for sign in signs)


def _same(first: sp.Expr, second: sp.Expr) -> bool:
    if first == second or first.has(sp.Piecewise, sp.Integral, sp.nan, sp.zoo, sp.oo):
        return first == second
    return bool(sp.expand(first - second) == 0)


def _is_least(sides: list[tuple[Branch, sp.Expr]]) -> bool:
    values = [value for _, value in sides]
    return not sp.Tuple(*values).has(sp.Piecewise, sp.nan, sp.oo) and all(
        branch.region.is_nonnegative(other - own) for branch, own in sides for other in values
    )


def _flattened(expr: sp.Expr) -> sp.Expr:
    """One ``Piecewise`` for nested ones, in which parameters without a branch stay without."""
    if not isinstance(expr, sp.Piecewise):
        return expr
    rows = []
    for value, condition in expr.args:
        inner = _flattened(value)
        parts = (
            [*inner.args, (sp.nan, True)] if isinstance(inner, sp.Piecewise) else [(inner, True)]
        )
        rows += [(part, condition & also) for part, also in parts]
    rows = [tuple(row) for row in sp.Piecewise(*rows).args] if len(rows) > 1 else rows
    while rows[-1][0] is sp.nan and len(rows) > 1:
        rows.pop()
    return sp.Piecewise(*rows)
