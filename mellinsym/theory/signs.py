"""Proofs that a closed form is positive over ranges of its variables, which may be infinite.

The proof is Rolle's. A sum, divided by one of its terms, has a derivative with a term less. Where
that has a known sign, the sum is monotone and its two ends decide. Ball arithmetic settles what
is left, on ever shorter intervals. Nothing is concluded from samples but that a proof must fail.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import flint
import sympy as sp

from mellinsym.numerics import as_ball, compile_balls, exclusive
from mellinsym.symbolic import attempt, derived_property, number_sign, opened
from mellinsym.theory.ranges import Range

Ranges = Mapping[sp.Symbol, Range]


class Finding(NamedTuple):
    """Whether the sign was proved; if not, perhaps a point at which it provably fails."""

    proved: bool
    witness: dict[sp.Symbol, sp.Expr] | None = None


# These have the sign of their argument.
_ODD = (sp.sinh, sp.tanh, sp.atan, sp.asinh, sp.erf, sp.erfi, sp.Si, sp.Shi)
_POSITIVE = (sp.exp, sp.cosh, sp.erfc)
_SMOOTH = (*_ODD, *_POSITIVE, sp.sin, sp.cos)
_REMOVABLE = (sp.erf, sp.erfc, sp.erfi, sp.atan, sp.asinh, sp.log, sp.Si, sp.Shi)  # by a derivative
_SECONDS = 2.0  # proofs that succeed take a tenth of this
_MAX_DERIVATIVES = 12
_MAX_TERMS = 60  # a longer sum takes SymPy too long to differentiate and expand
_MAX_INTERVALS = 300
_MAX_DECADES = 4000  # how far out an interval is still split; Python prints no longer integer
_MAX_STEPS = 4  # derivatives in one variable while others remain
_BITS = 128
_FAR = 10**30


@exclusive
def is_positive(expr: sp.Expr, ranges: Ranges, *, strict: bool = True) -> Finding:
    """Try to prove `expr` > 0, or ≥ 0 unless `strict`, wherever its symbols lie in `ranges`.

    >>> from mellinsym.abc import k
    >>> is_positive(k - sp.atan(k), {k: Range()})
    Finding(proved=True, witness=None)
    >>> is_positive(10**9 - sp.log(k) ** 5, {k: Range()})
    Finding(proved=False, witness={k: 4000000000000000000000000000000000000000000})
    """
    fixed = {symbol: span.lower for symbol, span in ranges.items() if span.lower == span.upper}

    def prove() -> Finding:
        # Γ(a + 1) and Γ(a) are brought together, or terms that cancel could not be seen to.
        recurrences = {node: sp.expand_func(node) for node in expr.atoms(sp.gamma)}
        return _proof(opened(expr.xreplace(recurrences)).xreplace(fixed), ranges, strict)

    return attempt(_SECONDS, prove, "the proof of an inequality") or Finding(False)


def _proof(expr: sp.Expr, ranges: Ranges, strict: bool, steps: int = _MAX_STEPS) -> Finding:
    if not expr.free_symbols:
        sign = number_sign(expr)
        witness: dict[sp.Symbol, sp.Expr] | None = {} if sign in (-1, strict - 1) else None
        return Finding(sign is not None and sign >= strict, witness)
    if choice := next((e for e in sp.preorder_traversal(expr) if _is_choice(e)), None):
        return Finding(_by_cases(expr, choice, ranges, strict, steps))
    if not _is_smooth(expr, ranges):
        return Finding(False)
    if _is_plain(expr, strict):
        return Finding(True)
    expr = _essential(expr, ranges)
    if not expr.free_symbols or _is_plain(expr, strict):
        return _proof(expr, ranges, strict)
    if len(expr.free_symbols) == 1:
        (variable,) = expr.free_symbols
        return _in_one_variable(expr, variable, ranges[variable], strict)
    if (point := _negative_at(expr, ranges)) is not None:
        return Finding(False, point)
    return Finding(steps > 0 and _by_monotony(expr, ranges, strict, steps - 1))


def _is_plain(expr: sp.Expr, strict: bool = True) -> bool:
    """Whether a smooth `expr` is positive by its form. SymPy's own test may take minutes."""
    if not expr.free_symbols:
        return number_sign(expr) in (1, int(strict))
    if expr.is_Pow:
        return _is_plain(expr.base, strict) or (not strict and bool(expr.exp.is_even))
    if expr.is_Add or expr.is_Mul or isinstance(expr, _ODD):
        return all(_is_plain(argument, strict) for argument in expr.args)
    return bool(expr.is_Symbol and expr.is_positive) or isinstance(expr, _POSITIVE)


def _is_choice(node: sp.Basic) -> bool:
    return isinstance(node, sp.Max | sp.Min | sp.Abs)


def _by_cases(expr: sp.Expr, choice: sp.Expr, ranges: Ranges, strict: bool, steps: int) -> bool:
    """A ``Max`` equals one of its arguments, and is at least each of them."""
    options = choice.args if len(choice.args) > 1 else (choice.args[0], -choice.args[0])
    side = -1 if isinstance(choice, sp.Min) else 1
    value = sp.Dummy(real=True)
    slope = side * expr.xreplace({choice: value}).diff(value)
    helps = not slope.has(value) and _proof(slope, ranges, False).proved
    cases = (_proof(expr.xreplace({choice: o}), ranges, strict).proved for o in options)
    if any(cases) if helps else all(cases):
        return True
    # Which argument is the greatest may change along the range.
    variable, *others = expr.free_symbols
    (lower, upper), middle = ranges[variable], ranges[variable].middle
    halves = ({variable: half} for half in (Range(lower, middle), Range(middle, upper)))
    return bool(steps and not others) and all(
        _by_cases(expr, choice, half, strict, steps - 1) for half in halves
    )


def _is_smooth(expr: sp.Expr, ranges: Ranges) -> bool:
    """Whether it is provably real and differentiable throughout, as Rolle's theorem needs."""
    if not expr.free_symbols:
        return number_sign(expr) is not None
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        return _is_smooth(expr.base, ranges)
    if expr.is_Pow or isinstance(expr, sp.log):
        base, *exponent = expr.args
        sides = (1, -1) if exponent and exponent[0].is_Integer else (1,)
        return all(_is_smooth(e, ranges) for e in exponent) and any(
            _proof(side * base, ranges, True).proved for side in sides
        )
    plain = expr.is_Symbol or expr.is_Add or expr.is_Mul or isinstance(expr, _SMOOTH)
    return plain and all(_is_smooth(argument, ranges) for argument in expr.args)


def _essential(expr: sp.Expr, ranges: Ranges) -> sp.Expr:
    """An expression of the same sign, without denominator or factors of known sign."""
    top, bottom = sp.fraction(sp.together(expr.rewrite([sp.tanh], sp.exp)))
    top = sp.factor_terms(sp.expand(top))
    # Factoring treats k**(49/10) as a polynomial of degree 49, which is slow and gains nothing.
    if all(p.exp.is_Integer for p in top.atoms(sp.Pow) if p.free_symbols) and not top.has(sp.exp):
        top = sp.factor(top)
    unknown = [f for f in sp.Mul.make_args(top) if f.free_symbols and not _is_plain(f)]
    kept = []
    for factor in (*sp.Mul.make_args(top), *sp.Mul.make_args(bottom)):
        alone = unknown == [factor]
        sides = () if alone else (1, -1)
        signs = (side for side in sides if _proof(side * factor, ranges, True).proved)
        kept.append(1 if _is_plain(factor) else next(signs, factor))
    return sp.Mul(*kept)


def _negative_at(expr: sp.Expr, ranges: Ranges) -> dict[sp.Symbol, sp.Expr] | None:
    """A point, with one variable moved far from the middle, that shows any proof to be hopeless."""
    symbols = sorted(expr.free_symbols, key=str)
    function, middle = compile_balls(expr, *symbols), {s: ranges[s].middle for s in symbols}
    for symbol in symbols:
        lower, upper = ranges[symbol]
        for value in (lower or middle[symbol] / _FAR, min(upper, middle[symbol] * _FAR)):
            point = middle | {symbol: value}
            with flint.ctx.workprec(_BITS):
                if function(*(flint.acb(as_ball(point[s])) for s in symbols)).real < 0:
                    return point
    return None


def _by_monotony(expr: sp.Expr, ranges: Ranges, strict: bool, steps: int) -> bool:
    """Where it is monotone in one variable, the least value is at an end of that one's range."""
    for variable in sorted(expr.free_symbols, key=str, reverse=True):
        for side, end in zip((1, -1), ranges[variable], strict=True):
            if _proof(side * expr.diff(variable), ranges, False, steps).proved:
                least = _limit(expr, variable, end)
                finite = least is not None and not least.has(sp.oo, -sp.oo)
                if finite and _proof(least, ranges, strict).proved:
                    return True
    return False


def _limit(expr: sp.Expr, variable: sp.Symbol, end: sp.Expr) -> sp.Expr | None:
    if end not in (0, sp.oo):
        return expr.xreplace({variable: end})
    try:
        value = sp.limit(expr, variable, end)
    except Exception:  # limit fails in many ways, and then there is no proof
        return None
    return None if value.has(sp.Limit, sp.AccumBounds, sp.nan, sp.zoo) else value


def _in_one_variable(expr: sp.Expr, variable: sp.Symbol, span: Range, strict: bool) -> Finding:
    if expr.has(sp.sin, sp.cos) and span.upper == sp.oo:
        return Finding(False)  # it would be split for ever
    chain = _Chain(expr, variable, _MAX_DERIVATIVES)
    for end in span.closed_ends():
        if (sign := chain.sign_at(end)) is None or sign < strict:
            return Finding(False, None if sign is None else {variable: end})
    waiting = [span]
    for _ in range(_MAX_INTERVALS):
        if not waiting:
            return Finding(True)
        part = waiting.pop(0)
        if chain.sign_on(part) == 1:
            continue
        point = part.middle
        if abs(sp.log(sp.N(point), 10)) > _MAX_DECADES or (sign := chain.sign_at(point)) is None:
            break
        if sign < strict:
            return Finding(False, {variable: point})
        waiting += [Range(part.lower, point), Range(point, part.upper)]
    return Finding(False)


class _Chain:
    """A smooth function, followed by the derivative of its quotient by a positive one."""

    def __init__(self, expr: sp.Expr, variable: sp.Symbol, length: int) -> None:
        self._expr, self._variable, self._length = expr, variable, length
        self._balls = compile_balls(expr, variable)
        self._signs: dict[sp.Expr, int | None] = {}

    def sign_on(self, part: Range) -> int | None:
        """1 or -1 if that is provably the sign strictly between the ends of `part`."""
        if self._everywhere:
            return self._everywhere
        if len(part.closed_ends()) == 2 and (sign := self._enclosed(*part)):
            return sign
        if self._next is None or not (slope := self._next.sign_on(part)):
            return None
        if self.sign_at(part.lower) in (0, slope):
            return slope
        return -slope if self.sign_at(part.upper) in (0, -slope) else None

    def sign_at(self, point: sp.Expr) -> int | None:
        """The sign at a point; at 0 and oo, that of the quotient's limit."""
        if point not in self._signs:
            is_open = point in (0, sp.oo)
            sign = None if is_open else self._enclosed(point, point)
            if sign is None:
                value = _limit(self._quotient if is_open else self._expr, self._variable, point)
                sign = None if value is None else number_sign(value)
            self._signs[point] = sign
        return self._signs[point]

    def _enclosed(self, lower: sp.Expr, upper: sp.Expr) -> int | None:
        with flint.ctx.workprec(_BITS):
            value = self._balls(flint.acb(as_ball(lower).union(as_ball(upper))))
            return 1 if value.real > 0 else -1 if value.real < 0 else None

    @derived_property
    def _terms(self) -> dict[sp.Expr, sp.Expr]:
        """The constant coefficient of each function of the variable."""
        terms: dict[sp.Expr, sp.Expr] = {}
        for term in sp.Add.make_args(sp.expand(self._expr.rewrite([sp.sinh, sp.cosh], sp.exp))):
            constant, function = term.as_independent(self._variable, as_Add=False)
            function = sp.powsimp(function)
            terms[function] = terms.get(function, sp.S.Zero) + constant
        return {f: constant for f, constant in terms.items() if number_sign(constant) != 0}

    @derived_property
    def _everywhere(self) -> int | None:
        signs = {number_sign(c) if _is_plain(f) else None for f, c in self._terms.items()}
        return signs.pop() if len(signs) == 1 else None

    @derived_property
    def _quotient(self) -> sp.Expr:
        divisor = next(self._divisors(), sp.S.One)
        return sp.Add(*(c * sp.powsimp(f / divisor) for f, c in self._terms.items()))

    def _divisors(self) -> Iterator[sp.Expr]:
        """First what multiplies a function, such as log, that a derivative then removes."""
        for function in sorted(
            self._terms, key=lambda f: (not f.has(*_REMOVABLE), sp.count_ops(f))
        ):
            if function.has(*_REMOVABLE):
                alike = function.as_independent(*_REMOVABLE, as_Add=False)[1]
                whole = sp.Add(*(c * f / alike for f, c in self._terms.items() if _only(f, alike)))
                yield from (s * whole for s in (1, -1) if _is_plain(s * whole))
            if _is_plain(part := function.as_independent(*_REMOVABLE, as_Add=False)[0]):
                yield part

    @derived_property
    def _next(self) -> "_Chain | None":
        if not self._length or not 0 < len(self._terms) <= _MAX_TERMS:
            return None
        top, bottom = sp.fraction(sp.together(self._quotient.diff(self._variable)))
        slope = sp.expand(top) if _is_plain(bottom) else top / bottom
        return _Chain(slope, self._variable, self._length - 1)


def _only(function: sp.Expr, factor: sp.Expr) -> bool:
    """Whether `function` is `factor` times something free of what that is made of."""
    return function.has(factor) and not (function / factor).has(*factor.atoms(sp.Function))
