"""Values of SymPy expressions in Arb's ball arithmetic, where each number carries its error bound.

The precision is raised until the bound is small enough.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from operator import add, mul
from typing import Any

import flint
import sympy as sp
from flint import acb, arb
from mpmath.libmp import NoConvergence

from mellinsym.numerics import error_function
from mellinsym.numerics.locking import exclusive
from mellinsym.numerics.meijer import FINAL_NAN, meijer_g
from mellinsym.numerics.precision import working_precision
from mellinsym.numerics.zeta import zeta_derivative

Ball = Any
"""A ``flint.acb``."""

Symbols = tuple[sp.Symbol, ...]
Fallback = Callable[[sp.Expr, Symbols, Any], Callable[..., Any]]
"""Compiles an expression in some symbols for an mpmath context."""

_EXTRA_BITS = (30, 100, 300, 900, 2700, 8100)  # a value that cancels beyond these counts as zero
_LIMIT_BITS = 900  # the extra bits up to which a limit is sought
_TREND_BITS = 300  # and those from which a steady fall or rise counts as a zero or a pole
_BORROWED_SLACK = 16  # bits between the two precisions at which mpmath's functions are compared
_SLOWEST_RATIO = 0.99  # of the terms of a series that is still worth summing
_NAN = acb("nan")


def _last_first(method: Callable[..., Ball]) -> Callable[..., Ball]:
    """Arb takes a special function's argument first, and SymPy last."""
    return lambda *arguments: method(arguments[-1], *arguments[:-1])


def _on_reals(function: Callable[..., Any]) -> Callable[..., Ball]:
    return lambda *values: (
        acb(function(*(value.real for value in values)))
        if all(value.imag.contains(0) for value in values)
        else _NAN
    )


def _hypergeometric(count: int, whole: dict[str, bool], *arguments: Ball) -> Ball:
    upper, lower, u = arguments[:count], arguments[count:-1], arguments[-1]
    special = {(0, 1): u.hypgeom_0f1, (1, 1): u.hypgeom_1f1, (2, 1): u.hypgeom_2f1}
    if whole and abs(1 - u) < 1 - _SLOWEST_RATIO and _is_rough(1 - u):
        return FINAL_NAN  # only more bits can help
    method = special.get((len(upper), len(lower)))
    value = method(*upper, *lower, **whole) if method else _NAN
    if whole and not abs(u) < _SLOWEST_RATIO:  # more bits will serve, but no series
        return value
    # Arb allows a series terms in proportion to the precision, and large parameters need many.
    for multiple in (1, 2, 4, 8):
        if not value.is_finite():
            with flint.ctx.workprec(multiple * flint.ctx.prec):
                value = u.hypgeom(list(upper), list(lower))
    return value


def _is_rough(ball: Ball) -> bool:
    """Whether it has lost nearly half its bits, from where Arb turns to a slow integral."""
    return bool(ball.rel_accuracy_bits() < 0.6 * flint.ctx.prec)


def _whole_differences(series: sp.hyper) -> dict[str, bool]:
    """Which differences of a ₂F₁'s parameters are integers; rounded balls cannot show it."""
    if (len(series.ap), len(series.bq)) != (2, 1):
        return {}
    (a, b), (c,) = series.ap, series.bq
    gaps = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
    return {name: gap.is_Integer for name, gap in gaps.items()}


def _modified_bessel(method: Callable[..., Ball], cancels: bool, order: Ball, u: Ball) -> Ball:
    """I or K. Where it would lose half its bits, Arb turns to an integral, 100 times slower.

    That is so if u is large and inexact, or where the series of K `cancels` by exp(2u).
    """
    order, bits = -order if cancels and order.real < 0 else order, flint.ctx.prec
    if not (order.imag == u.imag == 0 and order.real >= 0 and u.real > 1):
        return method(u, order)
    lost = 3 * int(float(u.real)) + 10 if cancels and u.real < bits / 2 else 0
    with flint.ctx.workprec(max(bits, lost) + lost):
        value = method(u.mid(), order.mid())
    # In either argument, the slope of the logarithm is below order + 2.
    return value * (arb(0, u.rad() + order.rad()) * (order + 2)).exp()


def _power(base: Ball, exponent: Ball) -> Ball:
    return acb(0) if base.is_zero() and exponent.real > 0 else base**exponent


_SAME_NAME = """exp log sin cos tan cot sec csc sinc asin acos atan sinh cosh tanh coth sech csch
    asinh acosh atanh gamma erf erfc erfi arg conjugate"""
_FUNCTIONS: dict[Any, Callable[..., Ball]] = {
    **{getattr(sp, name): getattr(acb, name) for name in _SAME_NAME.split()},
    sp.Add: lambda *terms: reduce(add, terms),
    sp.Mul: lambda *factors: reduce(mul, factors),
    sp.Pow: _power,
    sp.Abs: lambda u: acb(abs(u)),
    sp.re: lambda u: acb(u.real),
    sp.im: lambda u: acb(u.imag),
    sp.Max: _on_reals(lambda *values: reduce(arb.max, values)),
    sp.Min: _on_reals(lambda *values: reduce(arb.min, values)),
    sp.floor: lambda u: acb(u.real.floor(), u.imag.floor()),
    sp.ceiling: lambda u: acb(u.real.ceil(), u.imag.ceil()),
    sp.acot: lambda u: (1 / u).atan(),
    sp.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sp.factorial: lambda u: (u + 1).gamma(),
    sp.loggamma: acb.lgamma,
    sp.zeta: acb.zeta,
    zeta_derivative: zeta_derivative.ball,
    sp.lerchphi: acb.lerch_phi,
    sp.Ei: acb.ei,
    sp.Si: acb.si,
    sp.Ci: acb.ci,
    sp.Shi: acb.shi,
    sp.Chi: acb.chi,
    sp.airyai: acb.airy_ai,
    sp.airybi: acb.airy_bi,
    sp.fresnels: acb.fresnel_s,
    sp.fresnelc: acb.fresnel_c,
    error_function.erfc: acb.erfc,
    sp.besseli: partial(_modified_bessel, acb.bessel_i, False),
    sp.besselj: _last_first(acb.bessel_j),
    sp.besselk: partial(_modified_bessel, acb.bessel_k, True),
    sp.bessely: _last_first(acb.bessel_y),
    sp.uppergamma: _last_first(acb.gamma_upper),
    sp.lowergamma: _last_first(acb.gamma_lower),
    sp.expint: _last_first(acb.expint),
    sp.polylog: _last_first(acb.polylog),
    sp.polygamma: _last_first(acb.polygamma),
}
_CONSTANTS: dict[sp.Expr, Callable[[], Any]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
    sp.I: lambda: 1j,
}


def _borrowed(fallback: Fallback, expr: sp.Expr, symbols: Symbols, *point: Ball) -> Ball:
    """mpmath's value of what Arb lacks. It has no bound, so two precisions stand in for one."""
    if any(part.rel_accuracy_bits() < flint.ctx.prec - _BORROWED_SLACK for part in point):
        return _NAN  # its value at the centre says nothing of a wide ball
    values = []
    for slack in (0, _BORROWED_SLACK):
        with working_precision(15) as mp, mp.workprec(flint.ctx.prec + slack):
            function = fallback(expr, symbols, mp)
            try:
                values.append(acb(mp.convert(function(*(as_mpmath(part, mp) for part in point)))))
            except (ZeroDivisionError, ValueError, OverflowError, NoConvergence):
                return _NAN
    error = (abs(values[1] - values[0]) + abs(values[1]) * arb(2) ** -flint.ctx.prec).upper()
    return values[1] + acb(arb(0, error), 0 if values[1].imag.is_zero() else arb(0, error))


class BallFunction:
    """An expression as a list of operations, with each subexpression once."""

    def __init__(self, expr: sp.Expr, symbols: Symbols, fallback: Fallback) -> None:
        self._symbols, self._fallback = symbols, fallback
        self._slots: dict[sp.Expr, int] = {symbol: slot for slot, symbol in enumerate(symbols)}
        self._fixed: list[tuple[int, Callable[..., Ball], list[int]]] = []
        self._varying: list[tuple[int, Callable[..., Ball], list[int]]] = []
        self._result = self._slot(error_function.complemented(expr))
        self._constants = lru_cache(maxsize=8)(self._constants_at)

    def _slot(self, expr: sp.Expr) -> int:
        if expr not in self._slots:
            function, arguments = self._operation(expr)
            inputs = [self._slot(argument) for argument in arguments]
            self._slots[expr] = len(self._slots)
            steps = self._varying if expr.has(*self._symbols) else self._fixed
            steps.append((self._slots[expr], function, inputs))
        return self._slots[expr]

    def _operation(self, expr: sp.Expr) -> tuple[Callable[..., Ball], Sequence[sp.Expr]]:
        if expr.is_Rational:
            return lambda: acb(expr.p) / expr.q, ()
        if expr.is_Float:
            return lambda: acb(arb(expr)), ()
        if expr in _CONSTANTS:
            return lambda: acb(_CONSTANTS[expr]()), ()
        if expr.is_Pow and expr.exp.is_Integer:
            return lambda base, power=int(expr.exp): base**power, [expr.base]
        if isinstance(expr, sp.log) and expr.args[0].is_Add and sp.S.One in expr.args[0].args:
            return acb.log1p, [expr.args[0] - 1]
        for kind in type(expr).__mro__:  # a subclass only changes how SymPy rewrites a function
            if kind in _FUNCTIONS:
                return _FUNCTIONS[kind], expr.args
        symbols = tuple(symbol for symbol in self._symbols if expr.has(symbol))
        borrowed = partial(_borrowed, self._fallback, expr, symbols)
        if isinstance(expr, sp.hyper):
            series = partial(_hypergeometric, len(expr.ap), _whole_differences(expr))
        elif isinstance(expr, sp.meijerg):
            series = partial(meijer_g, len(expr.bm), len(expr.an), len(expr.ap))
        else:
            return borrowed, symbols

        def summed(*inputs: Ball) -> Ball:
            point, arguments = inputs[: len(symbols)], inputs[len(symbols) :]
            # Arb gives up outside the unit disc, and where parameters differ by inexact integers.
            value = series(*arguments)
            final = value.is_finite() or value is FINAL_NAN or not arguments[-1].is_finite()
            return value if final else borrowed(*point)

        return summed, [*symbols, *expr.ap, *expr.bq, expr.argument]

    def _constants_at(self, bits: int) -> list[Ball]:
        return _run(self._fixed, [acb(0)] * len(self._slots))

    def __call__(self, *point: Ball) -> Ball:
        """The value at FLINT's present precision."""
        return _run(self._varying, [*point, *self._constants(flint.ctx.prec)[len(point) :]])[
            self._result
        ]

    @exclusive
    def accurate(self, points: Any, bits: int, *others: Any) -> list[Ball | None]:
        """Values to `bits` bits at exact points; a limit from the right where there is no value.

        `others` hold the further symbols' values at each point. A pole gives infinity, and None
        means that no precision was enough.
        """
        values: list[Any] = [None] * len(points)
        first: dict[int, Ball] = {}
        pending = list(range(len(points)))
        for extra in _EXTRA_BITS:
            with flint.ctx.workprec(bits + extra):
                for index in pending:
                    point = [acb(column[index]) for column in (points, *others)]
                    value = self(*point)
                    if value.is_finite() and value.rel_accuracy_bits() > bits:
                        values[index] = value
                    elif not value.is_finite() and extra <= _LIMIT_BITS:
                        values[index] = self._limit(bits, extra, *point)
                    elif extra == _EXTRA_BITS[-1] and _vanishes(first.get(index), value):
                        values[index] = acb(0)
                    elif value.is_finite():
                        first.setdefault(index, value)
            if not (pending := [index for index in pending if values[index] is None]):
                break
        return values

    def _limit(self, bits: int, extra: int, point: Ball, *others: Ball) -> Ball | None:
        # The precision grows faster than the steps shrink, for cancelling poles of any order.
        depth = bits + 20 + extra // 4
        with flint.ctx.workprec(4 * depth + 6 * extra):
            unit = 1 if point.is_zero() else abs(point)
            steps = [unit * arb(2) ** -(depth * half // 2) for half in (2, 3, 4)]
            far, middle, near = values = [self((point + step).mid(), *others) for step in steps]
            if not all(value.is_finite() and value.rel_accuracy_bits() > bits for value in values):
                return acb(0) if _underflows(near) else None
            if far.union(near).rel_accuracy_bits() > bits:
                return near
            if extra < _TREND_BITS:
                return None
            if 4 * abs(near) < 2 * abs(middle) < abs(far):
                return acb(0)
            # Towards a finite limit the changes shrink; even a logarithm's do not.
            rising = abs(near) > abs(middle) > abs(far) > 1
            return acb("inf") if rising and abs(near - middle) > 0.9 * abs(middle - far) else None


def _run(steps: list[tuple[int, Callable[..., Ball], list[int]]], slots: list[Ball]) -> list[Ball]:
    for slot, function, inputs in steps:
        slots[slot] = function(*[slots[index] for index in inputs])
    return slots


def _vanishes(first: Ball | None, last: Ball) -> bool:
    """Whether the balls close in on zero as the precision rises."""
    if first is None or not last.contains(0):
        return False
    return _underflows(last) or last.rad() < first.rad() * arb(2) ** -(_EXTRA_BITS[-1] // 8)


def _underflows(value: Ball) -> bool:
    """Whether it is so small that Arb gives up on its exponent, as for exp(-exp(1e30))."""
    return bool(value.contains(0) and value.rad() < arb(2) ** -(2**60))


def as_mpmath(ball: Ball, mp: Any) -> Any:
    """The centre of a ball in the context `mp`: a real number if the ball meets the real axis."""
    if not ball.is_finite():
        return mp.inf
    real = mp.mpf(ball.real)
    return real if ball.imag.contains(0) else mp.mpc(real, mp.mpf(ball.imag))
