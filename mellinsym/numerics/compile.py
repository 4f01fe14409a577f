"""The one place where SymPy expressions become numerical functions.

`compile_log` works in log space in float64. Where that would lose digits (a cancelling sum, a
removable singularity) the value is marked NaN and then recomputed in ball arithmetic, as are all
the values of `precise_value`.
"""

import builtins
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial, reduce
from operator import itemgetter
from typing import Any

import flint
import numpy as np
import sympy as sp
from numpy.typing import ArrayLike, NDArray
from sympy.printing.pycode import MpmathPrinter

from mellinsym.errors import AccuracyError, AssumptionError
from mellinsym.numerics import logspace
from mellinsym.numerics.balls import Ball, BallFunction, Symbols, as_mpmath
from mellinsym.numerics.error_function import complemented
from mellinsym.numerics.interpolation import interpolated
from mellinsym.numerics.locking import exclusive
from mellinsym.numerics.precision import Context, to_mpmath, working_precision
from mellinsym.numerics.waiting import progress

Compiled = Callable[..., NDArray[np.complex128]]
Step = Callable[[list[NDArray[np.complex128]]], Any]
"""A part of a formula, as a function of an array for each symbol."""

_LARGEST_PLAIN_POWER = 4  # a higher one could overflow, and so goes by its logarithm
_FLOAT_BITS = 53
_NO_SYMBOL = sp.Dummy()


class SelfEvaluating(sp.Function):
    """A function f(data, argument) that has no formula, and so evaluates itself."""

    def log_values(self, points: NDArray[np.complex128]) -> NDArray[np.complex128]:
        raise NotImplementedError

    def ball(self, point: Ball) -> Ball:
        """The value at FLINT's precision, without a bound: the function judges its own accuracy."""
        raise NotImplementedError

    @exclusive
    def precise(self, point: Any, mp: Context) -> Any:
        with flint.ctx.workprec(mp.prec):
            return as_mpmath(self.ball(flint.acb(mp.convert(point))), mp)


class _Printer(MpmathPrinter):
    def _print_Integer(self, number: sp.Integer) -> str:
        # Hexadecimal, because Python limits the length of decimal literals.
        return str(number.p) if abs(number.p) < 2**63 else f"mpf({number.p:#x})"

    def _print_Rational(self, number: sp.Rational) -> str:
        return f"(mpf({number.p:#x})/{number.q:#x})"

    def _print_beta(self, node: sp.beta) -> str:
        return self._print(node.rewrite(sp.gamma))

    def _print_log(self, node: sp.log) -> str:
        if _is_one_plus(node.args[0]):
            return f"log1p({self._print(node.args[0] - 1)})"
        return f"log({self._print(node.args[0])})"


def _is_one_plus(expr: sp.Expr) -> bool:
    return bool(expr.is_Add and sp.S.One in expr.args)


def _guarded_exp(mp: Context, argument: Any) -> Any:
    """exp, without mpmath's attempt to write down the exponent of exp(exp(1e30))."""
    if mp.isfinite(argument) and mp.mag(argument) > 20_000:
        if mp.re(argument) < 0:
            return mp.zero
        raise OverflowError
    return mp.exp(argument)


@lru_cache(maxsize=64)
def _mpmath_namespace(mp: Context) -> dict[str, Any]:
    namespace = {name: getattr(mp, name) for name in dir(mp) if not name.startswith("_")}
    return namespace | {
        "exp": partial(_guarded_exp, mp),
        "Abs": abs,
        "Ei": mp.ei,
        "Si": mp.si,
        "Ci": mp.ci,
        "LambertW": mp.lambertw,
        "dirichlet_eta": mp.altzeta,
        "airyaiprime": partial(mp.airyai, derivative=1),
        "ceiling": mp.ceil,
    }


@lru_cache(maxsize=1024)
def compile_mpmath(
    expr: sp.Expr, symbols: tuple[sp.Symbol, ...], mp: Context
) -> Callable[..., Any]:
    """`expr` as a scalar function that works at whatever precision `mp` has when it is called."""
    namespace = dict(_mpmath_namespace(mp))
    calls = {}
    for index, node in enumerate(expr.atoms(SelfEvaluating)):
        namespace[f"node{index}"] = partial(node.precise, mp=mp)
        calls[node] = sp.Function(f"node{index}")(node.args[-1])
    printer = _Printer(
        {"fully_qualified_modules": False, "inline": True, "allow_unknown_functions": True}
    )
    plain = complemented(expr.xreplace(calls))
    function = sp.lambdify(symbols, plain, [namespace], printer=printer, docstring_limit=0)
    if missing := set(function.__code__.co_names) - set(namespace) - set(vars(builtins)):
        raise AccuracyError(f"The function {missing.pop()} has no numerical implementation.")
    return function


@lru_cache(maxsize=1024)
def compile_balls(expr: sp.Expr, *symbols: sp.Symbol) -> BallFunction:
    """`expr` as a function of Arb's balls."""
    require_numbers(expr, besides=symbols)
    return BallFunction(expr, symbols, compile_mpmath)


@progress("values in ball arithmetic")
@exclusive
def accurate_balls(
    expr: sp.Expr, symbol: sp.Symbol, points: Sequence[Any], bits: int
) -> list[Ball]:
    """`expr` at exact `points`, as balls that are accurate to `bits` bits."""
    if nodes := list(expr.atoms(SelfEvaluating)):
        names = sp.symbols(f"_node:{len(nodes)}")
        outer = compile_balls(expr.xreplace(dict(zip(nodes, names, strict=True))), symbol, *names)
        with flint.ctx.workprec(bits):
            arguments = ((n, accurate_balls(n.args[-1], symbol, points, bits)) for n in nodes)
            columns = [[node.ball(point).mid() for point in at] for node, at in arguments]
        # The formula around them may cancel, or have a removable singularity.
        found = outer.accurate(points, bits, *columns)
        values = [value if value is not None and value.is_finite() else None for value in found]
    else:
        values = compile_balls(expr, symbol).accurate(points, bits)
    for point, value in zip(points, values, strict=True):
        if value is None:
            shown = flint.acb(point).str(8, radius=False)
            raise AccuracyError(f"{expr} cannot be evaluated at {symbol} = {shown}.")
    return values


def real_balls(expr: sp.Expr, symbol: sp.Symbol, points: Iterable[Any]) -> NDArray[Any]:
    """A real `expr` at the centres of `points`, as Arb's numbers of FLINT's precision."""
    centres = [flint.acb(point).mid() for point in points]
    balls = accurate_balls(expr, symbol, centres, flint.ctx.prec)
    return np.array([ball.real.mid() for ball in balls], object)


def as_ball(number: sp.Expr) -> flint.arb:
    """An exact real number at FLINT's present precision."""
    if number.is_Rational:
        return flint.arb(number.p) / number.q
    return compile_balls(number, _NO_SYMBOL)(flint.acb(0)).real


def precise_values(expr: sp.Expr, symbol: sp.Symbol, points: Sequence[Any], mp: Context) -> Any:
    """`expr` at `points`, correct to the precision of `mp`; a limit where it is removable."""
    balls = accurate_balls(expr, symbol, points, mp.prec)
    return np.array([as_mpmath(ball, mp) for ball in balls], object)


def precise_value(expr: sp.Expr, symbol: sp.Symbol, point: Any, mp: Context) -> Any:
    """`precise_values` at one point."""
    return precise_values(expr, symbol, [point], mp)[0]


def _precise_logs(
    expr: sp.Expr, symbols: Symbols, points: NDArray[np.complex128], *values: NDArray[Any]
) -> NDArray[np.complex128]:
    if values:
        balls = compile_balls(expr, *symbols).accurate(points, _FLOAT_BITS, *values)
    else:
        balls = accurate_balls(expr, symbols[0], points.tolist(), _FLOAT_BITS)
    return np.array([np.nan if ball is None else ball_log(ball) for ball in balls], complex)


@exclusive
def ball_log(ball: Ball) -> complex:
    """The logarithm of a ball's centre, in float64."""
    if ball.is_zero() or not ball.is_finite():
        return -np.inf if ball.is_zero() else np.inf
    with flint.ctx.workprec(_FLOAT_BITS):
        log = complex(ball.mid().log())
    # The logarithm of exp(-exp(1000)) is itself beyond float64.
    return log if abs(log.real) < 1e300 else np.sign(log.real) * np.inf


def _call(function: Callable[..., Any], *steps: Step) -> Step:
    return lambda inputs: function(*[step(inputs) for step in steps])


@lru_cache(maxsize=4096)
def _constant(number: sp.Expr, log: bool = False) -> Step:
    with working_precision(20) as mp:
        exact = to_mpmath(number, mp)
        value = np.complex128(complex(mp.log(exact) if log else exact))
    return lambda _: value


def _apart(expr: sp.Expr, symbols: Symbols) -> list[sp.Expr]:
    """The terms of a sum or the factors of a product, with the constant ones taken together."""
    varying, fixed = sp.sift(expr.args, lambda part: part.has(*symbols), binary=True)
    return [expr.func(*fixed), *varying] if fixed else varying


def _is_linear(expr: sp.Expr, symbols: Symbols) -> bool:
    factors = (factor for term in sp.Add.make_args(expr) for factor in sp.Mul.make_args(term))
    return all(factor in symbols or not factor.has(*symbols) for factor in factors)


def _value(expr: sp.Expr, symbols: Symbols) -> Step:
    if not expr.has(*symbols):
        return _constant(expr)
    if expr in symbols:
        return itemgetter(symbols.index(expr))
    if expr.is_Add or expr.is_Mul:
        parts = [_value(part, symbols) for part in _apart(expr, symbols)]
        if expr.is_Add and not _is_linear(expr, symbols):
            return _call(logspace.checked_sum, *parts)
        return reduce(partial(_call, np.add if expr.is_Add else np.multiply), parts)
    if expr.is_Pow and expr.exp.is_Integer and abs(power := int(expr.exp)) <= _LARGEST_PLAIN_POWER:
        return _call(lambda base: base**power, _value(expr.base, symbols))
    if isinstance(expr, sp.log):
        return _call(logspace.principal, _log(expr.args[0], symbols))
    return _call(np.exp, _log(expr, symbols))


def _log(expr: sp.Expr, symbols: Symbols, cancellation: float = logspace.CANCELLATION) -> Step:
    """A logarithm of `expr`, as calls to the functions of `logspace`."""
    value = partial(_value, symbols=symbols)
    log = partial(_log, symbols=symbols, cancellation=cancellation)
    if not expr.has(*symbols):
        return _constant(expr, log=True)
    if isinstance(expr, SelfEvaluating):
        require_numbers(expr, besides=expr.args[-1].free_symbols)
        return _call(lambda at: expr.log_values(at.ravel()).reshape(at.shape), value(expr.args[-1]))
    if expr.is_Mul:
        return _call(logspace.checked_sum, *map(log, _apart(expr, symbols)))
    if isinstance(expr, sp.exp):
        return value(expr.exp)
    if expr.is_Pow and not expr.base.has(*symbols):
        return _call(np.multiply, value(expr.exp), log(expr.base))
    if expr.is_Pow:
        base = log(expr.base) if expr.exp.is_Integer else _call(logspace.principal, log(expr.base))
        return _call(logspace.scaled, value(expr.exp), base)
    if _is_linear(expr, symbols):
        return _call(np.log, value(expr))
    if expr.is_Add and (whole := complemented(expr)) != expr:
        return log(whole)
    if expr.is_Add:
        return _call(partial(logspace.log_sum, cancellation=cancellation), *map(log, expr.args))
    if isinstance(expr, sp.log) and _is_one_plus(expr.args[0]):
        return _call(logspace.log_log1p, log(expr.args[0] - 1), value(expr))
    if isinstance(expr, sp.log):
        return _call(np.log if expr.args[0] in symbols else logspace.log_if_large, value(expr))
    if isinstance(expr, sp.Max | sp.Min):
        choose = np.argmax if isinstance(expr, sp.Max) else np.argmin
        return _call(partial(logspace.log_extreme, choose), *map(log, expr.args))
    if isinstance(expr, sp.hyper):
        arguments = map(value, (*expr.ap, *expr.bq, expr.argument))
        return _call(partial(logspace.log_hypergeometric, len(expr.ap)), *arguments)
    if expr.func in logspace.EXPONENTIAL_SUMS:
        return log(expr.rewrite(sp.exp, deep=False))
    if expr.func in logspace.LOGARITHMS:
        return _call(logspace.LOGARITHMS[expr.func], *map(value, expr.args))
    return lambda _: np.complex128(np.nan)  # SciPy lacks it, as Γ(z, a) of complex order


@lru_cache(maxsize=512)
def compile_log(
    expr: sp.Expr,
    symbol: sp.Symbol,
    *parameters: sp.Symbol,
    cancellation: float = logspace.CANCELLATION,
) -> Compiled:
    """A logarithm of `expr`, on any branch, as a vectorised function of `symbol`.

    Values of any `parameters` follow the points, and are broadcast with them. With parameters,
    the result is NaN where there is no value. A sum may lose the factor `cancellation` before
    ball arithmetic takes over.

    >>> from mellinsym.abc import z
    >>> float(compile_log(sp.gamma(z + 299) / sp.gamma(300), z)(2).real.round(9))  # log 300
    5.703782475
    >>> compile_log(sp.gamma(z + (a := sp.Symbol("a"))), z, a)([1, 2], [[1], [2]]).real.round(3)
    array([[0.   , 0.693],
           [0.693, 1.792]])
    """
    require_numbers(expr, besides=(symbols := (symbol, *parameters)))
    fast, precise = _log(expr, symbols, cancellation), partial(_precise_logs, expr, symbols)
    slow = precise if symbol.is_real or parameters else partial(interpolated, precise)

    def log(*values: ArrayLike) -> NDArray[np.complex128]:
        inputs = [np.array(value, complex, ndmin=1) for value in values]
        with np.errstate(all="ignore"):
            logs = fast(inputs) + np.zeros(np.broadcast(*inputs).shape, complex)
        logs[logs.real == -np.inf] = -np.inf
        doubtful = ~np.isfinite(logs) & (logs.real != -np.inf)
        if doubtful.any():
            logs[doubtful] = slow(*(column[doubtful] for column in np.broadcast_arrays(*inputs)))
        return logs.reshape(np.broadcast(*values).shape)

    return log


def compile_numpy(expr: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> Callable[..., Any]:
    """An elementary `expr` of moderate size, as a plain NumPy function."""
    return sp.lambdify(symbols, expr, "numpy", docstring_limit=0)


def real_values(expr: sp.Expr, symbol: sp.Symbol, points: ArrayLike) -> NDArray[np.float64]:
    """A real-valued `expr` at `points`."""
    logs = compile_log(expr, symbol)(points)
    with np.errstate(over="ignore", under="ignore"):
        return np.exp(logs.real) * np.sign(np.cos(logs.imag))


def require_numbers(*things: Any, besides: Iterable[sp.Symbol] = ()) -> None:
    """Refuse expressions, laws or functionals that have symbols in them, `besides` these."""
    if symbols := set().union(*(thing.free_symbols for thing in things)) - set(besides):
        names = ", ".join(sorted(map(str, symbols)))
        raise AssumptionError(f"Numbers are needed for {names}: substitute them with .subs first.")
